"""Hands a document's missing fields to the engine: in a worker for the rules, at a desk for a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.engine import Field, Recalled, Task
from clausebook.facts import Finding, State
from clausebook.memory.meaning import Meaning
from clausebook.pipeline.crew import Crew
from clausebook.pipeline.desk import Line, RecordingDesk
from clausebook.pipeline.job import Job
from clausebook.pipeline.tally import Watcher
from clausebook.pipeline.teaching import Recall
from clausebook.store.database import Database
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


@dataclass(frozen=True)
class Briefing:
    """Makes a model's task: what to read, and what to remember."""

    job: Job
    recall: Recall
    meaning: Meaning

    def task(self, document: Document, fields: Sequence[Field], known: Mapping[str, Finding]) -> Task:
        job, recalled, chosen = self.job, self.recall.for_document(document, fields), None
        if job.focused:
            from clausebook.pipeline.focus import excerpts

            chosen = excerpts(document, fields, self.meaning, [r.at for r in recalled if r.at is not None])
        return Task(fields, known, job.conventions, job.schema.goal, chosen, recalled)


@dataclass(frozen=True)
class ConsultModel:
    briefing: Briefing
    line: Line

    def __call__(
        self, file: File, document: Document, fields: Sequence[Field], known: Mapping[str, Finding]
    ) -> Outcome:
        task, desk = self.briefing.task(document, fields, known), RecordingDesk(self.line, file)
        findings = self.briefing.job.engine.extract(document, task, desk)
        shown = [each for each in task.recalled if each.name in desk.shown]
        self.briefing.recall.used(shown)
        return Outcome(findings, task.excerpts is not None, shown)


def briefing_for(job: Job, database: Database, watcher: Watcher) -> Briefing:
    recall = Recall(database, job, watcher)
    if recall.withheld:
        watcher.note(
            f"Corrections of contracts that were only ever read offline ({recall.withheld}) are not shown to "
            f"{job.engine.name} as examples. Set share_offline_examples to allow it."
        )
    return Briefing(job, recall, Meaning.from_settings(job.settings, watcher.note))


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
