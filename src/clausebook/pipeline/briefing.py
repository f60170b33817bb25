"""Hands a document's missing fields to a model, with what to read and what to remember."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clausebook.documents.document import Document
from clausebook.extractors.engine import Field, Task
from clausebook.facts import Finding
from clausebook.job import Job
from clausebook.pipeline.call_log import Line, RecordingDesk
from clausebook.pipeline.consult import Outcome
from clausebook.pipeline.tally import Watcher
from clausebook.pipeline.teaching import Recall
from clausebook.search.embedder import Meaning
from clausebook.store.database import Database
from clausebook.store.files import File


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
