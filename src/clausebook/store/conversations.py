"""Named conversations: their state, their turns, and what each turn cost."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from clausebook.facts import Json
from clausebook.store.database import Transaction, as_json


@dataclass(frozen=True)
class Turn:
    number: int
    question: str
    answer: str
    calls: int = 0
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost: float | None = None


@dataclass(frozen=True)
class StoredConversation:
    state: Json
    sifted: int
    """How many turns have been offered to memory."""
    turns: Sequence[Turn]


@dataclass(frozen=True)
class Listed:
    name: str
    turns: int
    prompt_tokens: int | None
    completion_tokens: int | None
    cost: float | None
    updated_at: datetime


def load(tx: Transaction, name: str) -> StoredConversation | None:
    for state, sifted in tx.rows("SELECT state, sifted FROM conversations WHERE name = ?", name):
        sql = "SELECT * EXCLUDE (conversation, answered_at) FROM conversation_turns WHERE conversation = ?"
        turns = [Turn(*row) for row in tx.rows(f"{sql} ORDER BY number", name)]
        return StoredConversation(json.loads(state), sifted, turns)
    return None


def save_state(tx: Transaction, name: str, state: Json, sifted: int) -> None:
    tx.run("DELETE FROM conversations WHERE name = ?", name)
    tx.run("INSERT INTO conversations VALUES (?, ?, ?, ?)", name, as_json(state), sifted, tx.now)


def add_turn(tx: Transaction, name: str, turn: Turn) -> None:
    tx.insert("conversation_turns", [asdict(turn) | {"conversation": name, "answered_at": tx.now}])


def reword_turn(tx: Transaction, name: str, turn: Turn) -> None:
    sql = "UPDATE conversation_turns SET question = ?, answer = ? WHERE conversation = ? AND number = ?"
    tx.run(sql, turn.question, turn.answer, name, turn.number)


def listed(tx: Transaction) -> list[Listed]:
    sql = (
        "SELECT name, count(number), sum(prompt_tokens)::BIGINT, sum(completion_tokens)::BIGINT, sum(cost), "
        "updated_at FROM conversations LEFT JOIN conversation_turns ON conversation = name "
        "GROUP BY name, updated_at ORDER BY updated_at DESC"
    )
    return [Listed(*row) for row in tx.rows(sql)]


def delete(tx: Transaction, name: str) -> bool:
    tx.run("DELETE FROM conversation_turns WHERE conversation = ?", name)
    return bool(tx.rows("DELETE FROM conversations WHERE name = ? RETURNING name", name))
