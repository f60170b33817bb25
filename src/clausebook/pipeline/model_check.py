"""`clausebook models check`: one request for the real schema, about a fictional contract of three sentences."""

from contextlib import closing
from dataclasses import dataclass, field

from clausebook.errors import UsageError
from clausebook.extractors.duties import as_asked
from clausebook.extractors.engine import Progress, Working
from clausebook.extractors.model.reply import read_reply
from clausebook.extractors.model.request import WindowShares
from clausebook.extractors.state_block import Pinned
from clausebook.job import job_for
from clausebook.llm.dialect import Format
from clausebook.llm.model import Model
from clausebook.llm.tokens import estimate_tokens
from clausebook.messages import Reply, Request, Usage
from clausebook.settings import Settings

_CONTRACT = (
    "SUPPLY AGREEMENT (fictional)\n\n"
    'This agreement is between Quillfeather Stores LLC ("Buyer") and Birchwood Tools, Inc. ("Supplier"). '
    "It starts on 3 March 2026. It is governed by the laws of Oregon."
)
_MOST_ATTEMPTS = 2


@dataclass
class ModelCheck:
    model: Model
    schema: str
    reply_format: Format = Format.TEXT
    problems: dict[str, str] = field(default_factory=dict)
    """What was wrong with the reply, by field."""
    notes: list[str] = field(default_factory=list)
    billed: list[Usage] = field(default_factory=list)

    def opened(self, request: Request) -> None:
        pass

    def closed(self, outcome: str, usage: Usage, reply: Reply | None) -> None:
        if usage.prompt_tokens:
            self.billed.append(usage)


def check_model(settings: Settings) -> ModelCheck:
    """Raises what a run would stop with. No workspace is opened."""
    job = job_for(settings.model_copy(update={"attempts": min(settings.attempts, _MOST_ATTEMPTS)}))
    if job.client is None:
        raise UsageError("No model is set. Give the one to check with --model.")
    job.engine.check(job.task)
    check = ModelCheck(job.client.model, job.schema.name)
    pinned = Pinned([as_asked(each) for each in job.fields], goal=job.schema.goal)
    shares = WindowShares(check.model.window(), pinned).groups(estimate_tokens(_CONTRACT))[0]
    with closing(job.client) as client:
        client.announce = check.notes.append
        reply = client.complete(shares.request(_CONTRACT, Working("read the contract"), Progress()), check)
    check.reply_format, check.problems = client.last_format, read_reply(reply, shares.pinned.fields).problems
    return check
