"""Hands a document's missing fields to the engine. The rules run in a worker; briefing.py has the model's side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.engine import Field, Recalled, Task
from clausebook.facts import Finding, State
from clausebook.job import Job
from clausebook.pipeline.crew import Crew
from clausebook.pipeline.tally import Watcher
from clausebook.store.files import File


@dataclass(frozen=True)
class Outcome:
    findings: dict[str, Finding]
    focused: bool = False
    recalled: Sequence[Recalled] = ()

    @classmethod
    def failure(cls, fields: Sequence[Field], reason: str) -> "Outcome":
        return cls({each.name: Finding.absent(State.FAILED, reason) for each in fields})


class Consult(Protocol):
    def __call__(
        self, file: File, document: Document, fields: Sequence[Field], known: Mapping[str, Finding]
    ) -> Outcome: ...


@dataclass(frozen=True)
class ConsultRules:
    job: Job
    crew: Crew

    def __call__(
        self, file: File, document: Document, fields: Sequence[Field], known: Mapping[str, Finding]
    ) -> Outcome:
        # The rules work everything out afresh: what is known may be in a user's shape and not in theirs.
        extract, timeout = self.job.engine.extract, self.job.read_options.max_seconds
        return Outcome(self.crew.pool.call(extract, document, Task(fields), None, timeout=timeout))


def check_the_engine(job: Job, watcher: Watcher) -> None:
    """What can be known of a model only by importing litellm, and so is put off until there is work."""
    if (client := job.client) is None:
        if job.conventions:
            watcher.note("The offline engine does not follow pinned conventions; a model does.")
        return
    job.engine.check(job.task)
    if job.settings.max_cost is not None and client.price(1, 1) is None:
        raise UsageError(
            f"--max-cost cannot hold, since the price of {client.model.name} is not known. "
            "Set input_price and output_price, or use --max-tokens."
        )
    if not (client.model.context_window or client.listing.get("max_input_tokens")):
        watcher.note(
            f"The window of {client.model.name} is not known, so {client.window().total:,} tokens are "
            "assumed. Set it with --context-window."
        )
