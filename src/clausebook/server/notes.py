"""The tools that read and add to long-term memory."""

from typing import Annotated

from pydantic import Field

from clausebook.errors import UsageError
from clausebook.memory import Entry, Memory, as_line
from clausebook.memory.archive import RECALLED
from clausebook.server.paging import Offset, Result, brief, filled, page_of, paged
from clausebook.store import conventions
from clausebook.store.database import Database
from clausebook.store.memory.entries import Author, Source

_PAGE = 10
_MOST_RECALLED = 50


class Notes:
    def __init__(self, database: Database, memory: Memory) -> None:
        self._database = database
        self._memory = memory

    def search_memory(
        self, query: str = "", id: Annotated[int, Field(ge=0)] = 0, offset: Offset = 0
    ) -> Result:
        """Notes, decisions, glossary terms and past corrections. Use it for what people have said or settled
        that is not in a contract's text. Give a query, or an entry's id, or neither for the most recent.
        """
        if id:
            for entry in self._memory.listed(history=True):
                if entry.id == id:
                    return _shown(entry) | filled(status=entry.status, replaced_by=entry.replaced_by)
            raise UsageError(f"Memory has no entry {id}.")
        if not query.strip():
            recent = sorted(self._memory.listed(), key=lambda each: (each.affirmed_at, each.id), reverse=True)
            return page_of("memories", [*map(_shown, recent)], offset)
        with self._database.transaction() as tx:
            pinned = conventions.pinned(tx)
        recalled = self._memory.recall(query, collections=RECALLED, limit=_MOST_RECALLED, instructions=pinned)
        found = [*self._memory.look_up(query), *recalled][offset:]
        page = paged("memories", [*map(_shown, found)], offset, _PAGE)
        self._memory.used([each["id"] for each in page["memories"]])
        return page

    def save_note(self, text: str) -> Result:
        """Keep one lasting fact for later conversations, in a sentence that names whom it is about. Use it when
        the user tells you something worth remembering; not for instructions, or for what a contract states.
        """
        # Whatever a client claims, a model wrote this: it must not outrank or replace a person's words.
        added = self._memory.add(text, source=Source.MODEL, author=Author.MODEL)
        if added.entry is None:
            return {"saved": False, "reason": added.refused}
        return {"saved": True} | filled(
            id=added.entry.id,
            text=added.entry.text,
            replaces=[entry.id for entry in added.superseded],
            may_contradict=[*map(_shown, added.conflicts[:3])],
        )


def _shown(entry: Entry) -> Result:
    return filled(
        id=entry.id,
        text=brief(as_line(entry), 4200),
        collection=entry.collection,
        field=entry.scope,
        details=brief(entry.data, 600),
        author=entry.author,
        date=f"{entry.affirmed_at:%Y-%m-%d}",
        may_contradict=[*entry.conflicts],
    )
