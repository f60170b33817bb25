"""Long-term memory: notes, corrections, glossary terms, party aliases and decisions."""

from clausebook.memory.admission import Added
from clausebook.memory.glossary import as_line
from clausebook.memory.memory import Memory
from clausebook.memory.snapshot import ALIKE, Example, MemorySnapshot
from clausebook.store.memory import Entry

__all__ = ["ALIKE", "Added", "Entry", "Example", "Memory", "MemorySnapshot", "as_line"]
