"""Keeps each correction in memory, as an example for contracts with a clause like its own."""

from clausebook.memory import Memory
from clausebook.memory.glossary import CORRECTIONS
from clausebook.store import corrections, files
from clausebook.store.corrections import Correction
from clausebook.store.database import Database
from clausebook.text.passages import passages


def update_example(database: Database, changed: Correction) -> None:
    """Bring memory in step with whatever now stands for the field that was corrected, or undone."""
    memory, subject = Memory(database), changed.subject
    for entry in memory.current(CORRECTIONS, subject):
        memory.retract(entry.id)
    with database.transaction() as tx:
        now = next((c for c in corrections.standing(tx) if c.subject == subject), None)
        if now is None or not (clauses := [*now.overlooked, *now.misread]):
            return
        text = files.load_text(tx, now.text_sha)
    at = text.find(clauses[0])
    clause = next((text[p.start : p.end] for p in passages(text) if p.start <= at < p.end), clauses[0])
    memory.add(
        clause,
        collection=CORRECTIONS,
        source="contract",
        author="person",
        importance=0.8,
        subject=subject,
        scope=now.field,
        data={"correction": now.id},
    )
