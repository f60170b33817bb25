"""Six simulated months of notes, updates and noise: this memory against plain top-5 similarity.

python -m benchmarks.memory_months [--tuning] [--words] [--seed N]
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.memory_notes import ASIDES, CHATTER, MATTERS, PARTIES
from clausebook.memory import Memory
from clausebook.memory.embedder import Embedder, load_embedder
from clausebook.memory.words import is_chinese
from clausebook.store.database import Database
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
    return any(map(is_chinese, wording))


def simulate(unseen: bool, seed: int) -> tuple[list[Note], list[tuple[str, str]]]:
    """The notes in order, and every question about every party and matter with its subject."""
    draw = random.Random(seed)
    facts = [(party, matter) for party in PARTIES for matter in MATTERS]
    days = [(draw.randrange(DAYS // 3), fact) for fact in facts]
    days += [(draw.randrange(DAYS // 3, DAYS), draw.choice(facts)) for _ in range(DAYS * UPDATES_A_DAY)]
    notes: list[Note] = []
    questions: dict[str, str] = {}
    held: dict[str, tuple[str, str]] = {}
    for day, (party, matter) in sorted(days, key=lambda each: each[0]):
        subject = f"{party[0]} {matter.name}"
        wordings = (matter.unseen if unseen else matter.tuning).split("|")
        guess = subject in held and draw.random() < 0.1
        usable = [w for w in wordings if "{v}" in w and (w[0] != "!" or subject in held)]
        wording = draw.choice(usable).lstrip("!")
        value = draw.choice([each for each in matter.values if each != held.get(subject)])
        held[subject] = held[subject] if guess else value
        chinese = in_chinese(wording)
        notes.append(Note(day, wording.format(p=party[chinese], v=value[chinese]), subject, guess))
        questions |= {w.format(p=party[in_chinese(w)]): subject for w in wordings if "{v}" not in w}
    for _ in range(DAYS * NOISE_A_DAY):
        wording = draw.choice(CHATTER + ASIDES)
        text = wording.format(p=draw.choice(PARTIES)[in_chinese(wording)], n=draw.randrange(1000, 1900))
        notes.append(Note(draw.randrange(DAYS), text))
    return sorted(notes, key=lambda note: note.day), [*questions.items()]


def by_similarity(
    embedder: Embedder, notes: Sequence[Note], questions: Sequence[str]
) -> Iterator[list[Note]]:
    vectors = embedder.embed([note.text for note in notes])
    for vector in embedder.embed(questions):
        yield [notes[row] for row in np.argsort(-(vectors @ vector), kind="stable")[:5]]


def by_memory(
    embedder: Embedder | None, notes: Sequence[Note], questions: Sequence[str], with_subjects: bool
) -> Iterator[list[Note]]:
    now, written = START, {}
    with tempfile.TemporaryDirectory() as folder:
        (workspace := Workspace(Path(folder))).create()
        with Database(workspace) as database:
            memory = Memory(database, embedder, lambda: now)
            for english, chinese in PARTIES:
                memory.add(english, collection="aliases", subject=chinese, source="user", author="person")
            for number, note in enumerate(notes):
                now = START + timedelta(note.day, number)
                source, author = ("model", "model") if note.guess else ("user", "person")
                subject = note.subject if with_subjects else None
                added = memory.add(note.text, source=source, author=author, subject=subject)
                if added.entry or (added.duplicate_of and not note.guess):
                    written[(added.entry or added.duplicate_of).id] = note
            memory.prune()
            for question in questions:
                yield [written[entry.id] for entry in memory.recall(question)]


def report(
    name: str, answers: Iterator[list[Note]], notes: Sequence[Note], questions: Sequence[tuple[str, str]]
) -> Counter[str]:
    current = {note.subject: note.text for note in notes if note.subject and not note.guess}
    counts: Counter[str] = Counter()
    for found, (question, subject) in zip(answers, questions, strict=True):
        stale = [
            note for note in found if note.subject and not note.guess and note.text != current[note.subject]
        ]
        counts["first"] += (first := bool(found) and found[0].text == current[subject])
        counts["missing"] += all(note.text != current[subject] for note in found)
        counts["stale"] += bool(stale)
        if not first or stale:
            counts[f"{question} -> {[note.text for note in stale or found[:1]]}, not {current[subject]}"] += 1
    shares = (
        f"{counts[key] / len(questions):>{width}.1%}"
        for key, width in (("first", 14), ("missing", 16), ("stale", 20))
    )
    print(f"{name:<28}{''.join(shares)}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tuning", action="store_true", help="use the wordings that the rules were developed on"
    )
    parser.add_argument("--words", action="store_true", help="give the memory no embedder")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    notes, questions = simulate(not arguments.tuning, arguments.seed)
    asked = [question for question, _ in questions]
    embedder = None if arguments.words else load_embedder()
    print(
        f"{len(notes)} notes, {sum(bool(note.subject) for note in notes)} with values; {len(asked)} questions"
    )
    print(f"{'':<28}{'current first':>14}{'current absent':>16}{'superseded returned':>20}")
    if embedder:
        report("plain top-5 similarity", by_similarity(embedder, notes, asked), notes, questions)
    for name, with_subjects in (("memory, subjects given", True), ("memory, subjects inferred", False)):
        counts = report(name, by_memory(embedder, notes, asked, with_subjects), notes, questions)
        if arguments.tuning:
            print(*(f"    {miss}\n" for miss in counts if "->" in miss), sep="", end="")


if __name__ == "__main__":
    main()
