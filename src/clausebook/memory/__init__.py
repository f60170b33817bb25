"""Search over clauses, and the long-term memory of notes, corrections and exact things."""

from clausebook.memory.admission import Added
from clausebook.memory.archive import as_line
from clausebook.memory.frozen import ALIKE, Example, Frozen
from clausebook.memory.memory import Memory
from clausebook.memory.words import likeness
from clausebook.store.memory.entries import Entry

__all__ = ["ALIKE", "Added", "Entry", "Example", "Frozen", "Memory", "as_line", "likeness"]
