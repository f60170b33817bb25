"""Drops contracts from a workspace: their rows, what people said of them, and their text in every file."""

import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clausebook.corrections.own_party import follow_bases
from clausebook.corrections.reviewer import Reviewer
from clausebook.errors import UsageError
from clausebook.families.amendment import IN_FORCE
from clausebook.memory import Memory
from clausebook.memory.glossary import CORRECTIONS
from clausebook.search.clauses import drop_unused_vectors
from clausebook.settings import Settings
from clausebook.store import conversations, corrections, memory, paths
from clausebook.store.database import Database, Transaction
from clausebook.store.memory import Author, Source
from clausebook.store.public.publish import publish_afresh
from clausebook.store.public.results_file import ResultsFile
from clausebook.text.normalise import HAN
from clausebook.workspace import Workspace, storable

_CACHES = ("pages", "learned", "unpacked", "spill-*", "draft.spill", "mcp-run.log")
"""In the private folder. They cannot be told apart by contract, so they go whole."""
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_WORDS_OF_A_QUOTE = 8
_DROPPED = "[dropped]"


@dataclass(frozen=True)
class Selection:
    paths: Sequence[str]
    corrections: int
    """How many corrections, labels and links go with them."""
    copies: Sequence[str]
    """Other files with the same text, for which it is kept."""


def is_unfinished(workspace: Workspace) -> bool:
    return _mark(workspace).exists()


def select(database: Database, names: Sequence[str]) -> Selection:
    """Each is a path, or a file's name. It need not be on the disk any more."""
    known: set[str] = set()
    for each in _with_its_evaluation(database):
        with each.transaction() as tx:
            known.update(paths.known(tx))
    chosen = set()
    for name in names:
        if not (found := _named(name, known)) and not is_unfinished(database.workspace):
            raise UsageError(
                f"This workspace has nothing at {storable(name)}. Give a path as in `documents`."
            )
        chosen |= found
    with database.transaction() as tx:
        others = paths.having(tx, paths.hashes_of(tx, chosen))
        copies = [path for path, is_there in others.items() if is_there and path not in chosen]
        chosen |= others.keys() - copies  # The names that they had before.
        inherited = paths.hashes_of(tx, copies)
        said = paths.correction_ids(tx, chosen)
        lost = [c for c in corrections.standing(tx) if c.id in said and c.text_sha not in inherited]
    return Selection(sorted(chosen), len(lost), copies)


def drop(database: Database, settings: Settings, chosen: Collection[str]) -> None:
    """The caller holds the workspace, as a run does. If this is cut short, doing it again finishes it."""
    _mark(database.workspace).touch()
    with database.transaction() as tx:
        paths.hand_over_corrections(tx, chosen)
        ids = paths.correction_ids(tx, chosen)
    reviewer = Reviewer(database, settings)
    with reviewer.batch():
        # Undone first, so that the other contracts that they sent to review come back.
        while standing := _standing_among(database, ids):
            reviewer.take_back(standing)
    for each in _with_its_evaluation(database):
        _erase(each, chosen)
    follow_bases(database, settings)
    _mark(database.workspace).unlink()


def _standing_among(database: Database, ids: Collection[int]) -> list[corrections.Correction]:
    with database.transaction() as tx:
        return [each for each in corrections.standing(tx) if each.id in ids and each.schema != IN_FORCE]


def _erase(database: Database, chosen: Collection[str]) -> None:
    workspace = database.workspace
    with database.transaction() as tx:
        said = paths.correction_ids(tx, chosen)
        paths.delete(tx, chosen)
        _erase_quotes(tx, said, paths.unused_texts(tx))
        paths.delete_unused_texts(tx)
        kept = paths.text_hashes(tx)
        ResultsFile(workspace).request()
    outputs = [file for file in workspace.model_outputs.glob("*") if file.name.partition(".")[0] not in kept]
    for cache in (*outputs, *(each for name in _CACHES for each in workspace.private.glob(name))):
        shutil.rmtree(cache) if cache.is_dir() else cache.unlink()
    drop_unused_vectors(database)
    Memory(database).erase_forgotten()
    publish_afresh(database)


def _erase_quotes(tx: Transaction, correction_ids: Collection[int], texts: Iterable[str]) -> None:
    """From memory and conversations. A note in a person's own words stays."""
    entries = memory.listed(tx, tx.now, history=True)
    notes = [
        e
        for e in entries
        if (e.source, e.author) != (Source.USER, Author.PERSON) and e.collection != CORRECTIONS
    ]
    talks = {
        each.name: talk for each in conversations.listed(tx) if (talk := conversations.load(tx, each.name))
    }
    said = [words for talk in talks.values() for turn in talk.turns for words in (turn.question, turn.answer)]
    said += [
        words for talk in talks.values() for words in (*talk.state["plan"], *talk.state["key_facts"].values())
    ]
    quoting = _quoting([*said, *(entry.text for entry in notes)], texts)
    examples = [e for e in entries if isinstance(e.data, dict) and e.data.get("correction") in correction_ids]
    memory.blank(tx, [entry.id for entry in (*examples, *(e for e in notes if e.text in quoting))])
    for name, talk in talks.items():
        plan = [step for step in talk.state["plan"] if step not in quoting]
        key_facts = {key: fact for key, fact in talk.state["key_facts"].items() if fact not in quoting}
        if (state := talk.state | {"plan": plan, "key_facts": key_facts}) != talk.state:
            conversations.save_state(tx, name, state, talk.sifted)
        for turn in talk.turns:
            question, answer = (
                _DROPPED if each in quoting else each for each in (turn.question, turn.answer)
            )
            if (question, answer) != (turn.question, turn.answer):
                conversations.reword_turn(tx, name, replace(turn, question=question, answer=answer))


def _quoting(candidates: Sequence[str], texts: Iterable[str]) -> set[str]:
    """Those that have a run of words from any of the texts."""
    by_run: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for each in candidates:
        for run in _runs(each):
            by_run[run].append(each)
    return (
        {each for text in texts for run in _runs(text) for each in by_run.get(run, ())} if by_run else set()
    )


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = _WORD.findall(text.casefold())
    return zip(*(words[start:] for start in range(_WORDS_OF_A_QUOTE)), strict=False)


def _named(name: str, known: Collection[str]) -> set[str]:
    if not name.strip():
        return set()
    given = Path(name).expanduser()
    places = [Path(storable(each)) for each in (given.parent.resolve() / given.name, given.resolve())]
    for place in places:
        if found := {path for path in known if Path(path).is_relative_to(place)}:
            return found
    ending = Path(storable(given)).parts
    files = sorted(path for path in known if ending and Path(path).parts[-len(ending) :] == ending)
    if len(files) > 1:
        raise UsageError(
            f"Several files are called {storable(name)}. Give one path of: {', '.join(files[:10])}"
        )
    return {path for path in known for file in files if Path(path).is_relative_to(file)}


def _with_its_evaluation(database: Database) -> Iterator[Database]:
    yield database
    if database.workspace.evaluation.database.exists():
        with Database(database.workspace.evaluation) as evaluation:
            yield evaluation


def _mark(workspace: Workspace) -> Path:
    return workspace.private / "dropping"
