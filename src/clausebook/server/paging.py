"""Keeps every result small, and says how to get the rest."""

import json
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from clausebook.facts import Json
from clausebook.llm.tokens import estimate_tokens

PAGE_TOKENS = 1500

Result = dict[str, Json]
Offset = Annotated[int, Field(ge=0, le=10**9)]


def compact(result: Json) -> str:
    return json.dumps(result, ensure_ascii=False, separators=(",", ":"), default=str)


def paged(name: str, onwards: Sequence[Json], offset: int, most: int = 100) -> Result:
    """`onwards` holds the items from `offset` on. A page has at least one, so that paging always advances."""
    kept: list[Json] = []
    room = PAGE_TOKENS
    for item in onwards[:most]:
        room -= estimate_tokens(compact(item))
        if kept and room < 0:
            break
        kept.append(item)
    if len(kept) == len(onwards):
        return {name: kept, "more": False}
    return {name: kept, "more": True, "next_offset": offset + len(kept)}


def page_of(name: str, items: Sequence[Json], offset: int) -> Result:
    return {"total": len(items)} | paged(name, items[offset:], offset)


def filled(**members: Json) -> Result:
    return {name: value for name, value in members.items() if value not in (None, "", [], ())}


def brief(value: Json, longest: int = 1200) -> Json:
    text = value if isinstance(value, str) else compact(value)
    return value if len(text) <= longest else f"{text[:longest]}…[cut at {longest} of {len(text)} characters]"
