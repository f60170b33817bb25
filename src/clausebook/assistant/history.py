"""A named conversation in the workspace, and what it leaves in long-term memory."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace

from filelock import FileLock, Timeout

from clausebook.assistant.instructions import statements
from clausebook.assistant.state_block import ConversationState
from clausebook.digest import digest
from clausebook.errors import UsageError
from clausebook.memory import Entry, Memory
from clausebook.memory.note_parser import statement
from clausebook.store import conversations
from clausebook.store.conversations import Turn
from clausebook.store.database import Database
from clausebook.store.memory import Author, Source

_REFERENCE = re.compile(r"⟦memory (\d+)⟧")
_SUPPOSING = re.compile(
    r"\b(?:if|suppos\w+|assum\w+|imagine|maybe|perhaps|might|let'?s say|wonder\w*|i (?:think|guess))\b"
    r"|假[设如]|如果|也许|可能",
    re.IGNORECASE,
)
_TO_REMEMBER = re.compile(
    r"^\W*(?:please )?(?:remember|note|keep in mind|fyi)\b(?: that)?\W*|^请?记住\W*", re.IGNORECASE
)
_LONGEST_TYPED = 500
_SHORTEST_REFERRED = 12


class History:
    def __init__(self, database: Database, memory: Memory, name: str) -> None:
        self._database = database
        self._memory = memory
        self._name = name
        self._sifted = 0

    def load(self) -> tuple[ConversationState, list[Turn]]:
        with self._database.transaction() as tx:
            stored = conversations.load(tx, self._name)
        if stored is None:
            return ConversationState(), []
        self._sifted = stored.sifted
        texts = {str(entry.id): entry.text for entry in self._memory.listed(history=True)}

        def spelt_out(text: str) -> str:
            return _REFERENCE.sub(lambda match: texts.get(match[1], "[forgotten]"), text)

        turns = [replace(t, question=spelt_out(t.question), answer=spelt_out(t.answer)) for t in stored.turns]
        return ConversationState.from_json(stored.state), turns

    def save(self, state: ConversationState, turn: Turn | None = None) -> None:
        with self._database.transaction() as tx:
            conversations.save_state(tx, self._name, asdict(state), self._sifted)
            if turn:
                conversations.add_turn(tx, self._name, turn)

    def end(self, state: ConversationState, turns: Sequence[Turn]) -> list[Entry]:
        """Offers the user's new statements to memory, and returns those that it kept."""
        if len(turns) == self._sifted:
            return []
        kept, said = [], {}
        for sentence in (each for turn in turns[self._sifted :] for each in worth_keeping(turn.question)):
            # The words are the user's, but nobody chose to keep them: they may not replace a person's note.
            added = self._memory.add(sentence, source=Source.USER, author=Author.MODEL)
            kept += [added.entry] if added.entry else []
            if entry := added.entry or added.duplicate_of:
                said[sentence] = entry.id
        self._refer({entry.text: entry.id for entry in self._memory.listed()} | said)
        self._sifted = len(turns)
        self.save(state)
        return kept

    def _refer(self, ids: Mapping[str, int]) -> None:
        """Memory's sentences become references, so that forgetting one takes it out of the conversation too."""
        with self._database.transaction() as tx:
            stored = conversations.load(tx, self._name)
            for turn in stored.turns[self._sifted :] if stored else ():
                question, answer = turn.question, turn.answer
                for text, id_ in ids.items():
                    if len(text) >= _SHORTEST_REFERRED:
                        question, answer = (
                            each.replace(text, f"⟦memory {id_}⟧") for each in (question, answer)
                        )
                if (question, answer) != (turn.question, turn.answer):
                    conversations.reword_turn(tx, self._name, replace(turn, question=question, answer=answer))


def worth_keeping(message: str) -> Iterator[str]:
    """What the user asked to have remembered, or stated of a party. A long message is likely a pasted one."""
    for sentence in statements(message) if len(message) <= _LONGEST_TYPED else ():
        if asked := _TO_REMEMBER.match(sentence):
            if rest := sentence[asked.end() :]:
                yield rest
        elif not _SUPPOSING.search(sentence):
            said = statement(sentence)
            if said.party and said.topics and (said.values or said.negated):
                yield sentence


@contextmanager
def locked(database: Database, name: str) -> Iterator[None]:
    """Two processes in one conversation would each overwrite the other's instructions."""
    if not name.strip() or not name.isprintable():
        raise UsageError("A conversation's name needs some plain text.")
    lock = FileLock(database.workspace.private / f"conversation-{digest(name)[:16]}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UsageError(f"The conversation {name} is open in another process. End it there first.") from None
    try:
        yield
    finally:
        lock.release()
