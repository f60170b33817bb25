"""What the workspace adds to a turn: its conventions, and what memory lets through."""

from collections.abc import Sequence

from clausebook.facts import Convention
from clausebook.llm.tokens import estimate_tokens
from clausebook.memory import Entry, Memory, as_line
from clausebook.memory.release import released
from clausebook.store import conventions
from clausebook.store.database import Database

_LONGEST_QUERY = 2000


class Recall:
    def __init__(self, database: Database, memory: Memory, tokens: int) -> None:
        self._database = database
        self._memory = memory
        self._tokens = tokens

    def for_question(self, question: str, instructions: Sequence[str]) -> tuple[list[str], list[str]]:
        """The conventions, and the memories that bear on the question and contradict nothing pinned."""
        with self._database.transaction() as tx:
            pinned = conventions.pinned(tx)
        binding: list[Convention | str] = [*pinned, *instructions]
        found = [*released(self._memory.look_up(question), binding, self._tokens)]
        if (room := self._tokens - sum(estimate_tokens(as_line(entry)) for entry in found)) > 0:
            found += self._memory.recall(question[:_LONGEST_QUERY], instructions=binding, tokens=room)
        self._memory.used([entry.id for entry in found])
        return [*map(_convention, pinned)], [*map(_memory, found)]


def _convention(convention: Convention) -> str:
    scope = ".".join(filter(None, (convention.schema, convention.field)))
    return f"For {scope}: {convention.text}" if scope else convention.text


def _memory(entry: Entry) -> str:
    disputed = ", disputed by another note" if entry.conflicts else ""
    return f"({entry.affirmed_at:%Y-%m-%d}, kept by a {entry.author}{disputed}) {as_line(entry)}"
