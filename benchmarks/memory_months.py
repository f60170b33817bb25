"""Six simulated months of notes, updates and noise: this memory against plain top-5 similarity.

python -m benchmarks.memory_months [--tuning 1|2|3] [--words] [--seed N]
"""

import argparse
import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.memory_notes import TUNING, Office
from benchmarks.memory_unseen import UNSEEN
from clausebook.memory import Memory
from clausebook.search.embedder import Embedder, load_embedder
from clausebook.search.faiss_index import Vectors
from clausebook.store.database import Database
from clausebook.text.normalise import is_han
from clausebook.workspace import Workspace

START = datetime(2026, 1, 1)
DAYS = 182
UPDATES_A_DAY = 1
NOISE_A_DAY = 3


@dataclass(frozen=True)
class Note:
    day: int
    text: str
    subject: str | None = None
    """The party and the matter, for a note that gives a value. A later one on it is the current one."""
    guess: bool = False
    """A model's wrong guess, which must neither lead nor displace anything."""


def in_chinese(wording: str) -> bool:
    return any(map(is_han, wording))


def simulate(office: Office, seed: int) -> tuple[list[Note], list[tuple[str, str]]]:
    """The notes in order, and every question about every party and matter with its subject."""
    draw = random.Random(seed)
    facts = [(party, matter) for party in office.parties for matter in office.matters]
    days = [(draw.randrange(DAYS // 3), fact) for fact in facts]
    days += [(draw.randrange(DAYS // 3, DAYS), draw.choice(facts)) for _ in range(DAYS * UPDATES_A_DAY)]
    notes: list[Note] = []
    questions: dict[str, str] = {}
    held: dict[str, tuple[str, str]] = {}
    for day, (party, matter) in sorted(days, key=lambda each: each[0]):
        subject = f"{party[0]} {matter.name}"
        wordings = matter.wordings.split("|")
        guess = subject in held and draw.random() < 0.1
        usable = [w for w in wordings if "{v}" in w and (w[0] != "!" or subject in held)]
        wording = draw.choice(usable).lstrip("!")
        value = draw.choice([each for each in matter.values if each != held.get(subject)])
        held[subject] = held[subject] if guess else value
        chinese = in_chinese(wording)
        notes.append(Note(day, wording.format(p=party[chinese], v=value[chinese]), subject, guess))
        questions |= {w.format(p=party[in_chinese(w)]): subject for w in wordings if "{v}" not in w}
    for _ in range(DAYS * NOISE_A_DAY):
        wording = draw.choice(office.noise)
        text = wording.format(
            p=draw.choice(office.parties)[in_chinese(wording)], n=draw.randrange(1000, 1900)
        )
        notes.append(Note(draw.randrange(DAYS), text))
    return sorted(notes, key=lambda note: note.day), [*questions.items()]


Answer = list[tuple[Note, bool]]
"""The notes that came back, and whether each was marked as being in conflict."""


def by_similarity(embedder: Embedder, notes: Sequence[Note], questions: Sequence[str]) -> Iterator[Answer]:
    vectors = embedder.embed([note.text for note in notes])
    for vector in embedder.embed(questions):
        yield [(notes[row], False) for row in np.argsort(-(vectors @ vector), kind="stable")[:5]]


def by_memory(
    embedder: Embedder | None, office: Office, notes: Sequence[Note], questions: Sequence[str], subjects: bool
) -> Iterator[Answer]:
    now, written = START, {}
    with tempfile.TemporaryDirectory() as folder:
        (workspace := Workspace(Path(folder))).create()
        with Database(workspace) as database:
            memory = Memory(database, embedder, lambda: now)
            for english, chinese in office.parties:
                memory.add(english, collection="aliases", subject=chinese, source="user", author="person")
            for number, note in enumerate(notes):
                now = START + timedelta(note.day, number)
                source, author = ("model", "model") if note.guess else ("user", "person")
                subject = note.subject if subjects else None
                added = memory.add(note.text, source=source, author=author, subject=subject)
                if added.entry or (added.duplicate_of and not note.guess):
                    written[(added.entry or added.duplicate_of).id] = note
            memory.prune()
            print(harm(memory, notes, written))
            for question in questions:
                yield [(written[entry.id], bool(entry.conflicts)) for entry in memory.recall(question)]


def harm(memory: Memory, notes: Sequence[Note], written: Mapping[int, Note]) -> str:
    """What the rules did to notes that are still true."""
    listed = [entry for entry in memory.listed() if entry.id in written]
    current = {note.subject: note.text for note in notes if note.subject and not note.guess}
    lost = {*current.values()} - {entry.text for entry in listed}
    false = sum(written[e.id].subject != written[id_].subject for e in listed for id_ in e.conflicts) // 2
    return f"({len(lost)} of {len(current)} current notes lost; {false} conflicts between different matters)"


COLUMNS = ("current first", "current absent", "outdated, same matter", "unmarked", "outdated, any matter")


def report(
    name: str, answers: Iterator[Answer], notes: Sequence[Note], questions: Sequence[tuple[str, str]]
) -> list[str]:
    """Prints the share of questions for each of `COLUMNS`, and gives the misses."""
    current = {note.subject: note for note in notes if note.subject and not note.guess}
    counts, misses = np.zeros(len(COLUMNS)), []
    for found, (question, subject) in zip(answers, questions, strict=True):
        texts, wanted = [note.text for note, _ in found], current[subject].text
        outdated = [
            (note, marked)
            for note, marked in found
            if note.subject and not note.guess and note.text != current[note.subject].text
        ]
        marks = [marked for note, marked in outdated if note.subject == subject]
        counts += (texts[:1] == [wanted], wanted not in texts, bool(marks), not all(marks), bool(outdated))
        if texts[:1] != [wanted]:
            misses.append(f"{question} -> {texts[:1]}, not {wanted}")
    shares = (
        f"{n / len(questions):>{len(column) + 2}.1%}" for n, column in zip(counts, COLUMNS, strict=True)
    )
    print(f"{name:<26}{''.join(shares)}", flush=True)
    return misses


class Remembering:
    """The three contenders embed many of the same texts."""

    def __init__(self, real: Embedder) -> None:
        self.name, self._real = real.name, real
        self._known: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = [*{*texts} - self._known.keys()]
        self._known |= zip(new, self._real.embed(new), strict=True)
        return np.array([self._known[text] for text in texts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tuning", type=int, choices=(1, 2, 3), help="use an office that the rules were made on"
    )
    parser.add_argument("--words", action="store_true", help="give the memory no embedder")
    parser.add_argument("--seed", type=int, help="default: 1 for tuning, else 4177")
    arguments = parser.parse_args()
    office, seed = (TUNING[arguments.tuning - 1], 1) if arguments.tuning else (UNSEEN, 4177)
    notes, questions = simulate(office, seed if arguments.seed is None else arguments.seed)
    asked = [question for question, _ in questions]
    embedder = None if arguments.words else Remembering(load_embedder())
    print(f"{len(notes)} notes, {sum(bool(n.subject) for n in notes)} with values; {len(asked)} questions")
    print(f"{'':<26}  {'  '.join(COLUMNS)}")
    if embedder:
        report("plain top-5 similarity", by_similarity(embedder, notes, asked), notes, questions)
    for name, subjects in (("memory, subjects given", True), ("memory, subjects inferred", False)):
        misses = report(name, by_memory(embedder, office, notes, asked, subjects), notes, questions)
        if arguments.tuning:
            print(*(f"    {miss}\n" for miss in misses), sep="", end="")


if __name__ == "__main__":
    main()
