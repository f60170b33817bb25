"""What people said, as examples for other contracts: which count, and their copies in memory for a model."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from clausebook.extractors.validation import allows
from clausebook.job import Job
from clausebook.store import corrections, files
from clausebook.store.corrections import Correction
from clausebook.store.database import Database, Transaction
from clausebook.text.passages import passages

if TYPE_CHECKING:
    from clausebook.memory import Memory

Examples: TypeAlias = Mapping[str, Sequence[Correction]]
"""By field, oldest first."""


def examples_for(tx: Transaction, job: Job, without: Collection[str | None] = ()) -> Examples:
    """For each field that an engine reads and for each text, the latest word on it. `without` holds files' hashes."""
    fields = {field.name: field for field in job.fields}
    latest: dict[tuple[str, str], Correction] = {}
    for each in corrections.standing(tx):
        if each.field in fields and job.shares_field(each):
            latest.setdefault((each.field, each.text_sha), each)
    examples: dict[str, list[Correction]] = {}
    for each in reversed(latest.values()):
        value = each.finding.value
        fits = value in (None, []) or allows(fields[each.field].definition, value)
        if fits and not each.forgotten and each.sha256 not in without:
            examples.setdefault(each.field, []).append(each)
    return examples


def update_memory(database: Database) -> None:
    """Bring memory in step with the fields that were corrected or undone, also by a process that was then killed."""
    with database.transaction() as tx:
        if not (waiting := corrections.unremembered(tx)):
            return
    from clausebook.memory import Memory
    from clausebook.memory.glossary import CORRECTIONS

    memory, subjects = Memory(database), {*waiting.values()}
    for subject in subjects:
        for entry in memory.current(CORRECTIONS, subject):
            memory.retract(entry.id)
    with database.transaction() as tx:
        now = [each for each in corrections.standing(tx) if each.subject in subjects and not each.forgotten]
    by_text: dict[str, list[Correction]] = {}
    for each in reversed(now):
        if each.overlooked or each.misread:
            by_text.setdefault(each.text_sha, []).append(each)
    for text_sha, said in by_text.items():
        with database.transaction() as tx:
            text = files.load_text(tx, text_sha)
        _remember(memory, said, text)
    with database.transaction() as tx:
        corrections.note_remembered(tx, max(waiting))


def _remember(memory: "Memory", said: Sequence[Correction], text: str) -> None:
    from clausebook.memory.glossary import CORRECTIONS

    parts = passages(text)
    for each in said:
        sentence = [*each.overlooked, *each.misread][0]
        at = text.find(sentence)
        memory.add(
            next((text[p.start : p.end] for p in parts if p.start <= at < p.end), sentence),
            collection=CORRECTIONS,
            source="contract",
            author="person",
            importance=0.8,
            subject=each.subject,
            scope=each.field,
            data={"correction": each.id},
        )
