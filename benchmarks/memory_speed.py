"""Search time at 10,000 and 100,000 entries, against a bare FAISS search plus the query's embedding.

python -m benchmarks.memory_speed [SIZE ...]

Queries are embedded by the real model. The entries' vectors are random, which a flat index takes just as long over.
Times are medians of CPU time.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from benchmarks.memory_months import START, in_chinese
from benchmarks.memory_notes import MATTERS
from clausebook.memory import Entry, Memory
from clausebook.memory.topics import take_topics
from clausebook.search.embedder import Embedder, load_embedder
from clausebook.store import memory as entries
from clausebook.store.database import Database
from clausebook.store.memory import Author, Source
from clausebook.workspace import Workspace

QUERIES = 60
SYLLABLES = ("ba", "do", "fi", "gu", "ka", "lo", "mi", "nu", "pa", "ro", "vi", "zu")
WORDINGS = [(matter, wording.lstrip("!")) for matter in MATTERS for wording in matter.wordings.split("|")]


class RealForQueries:
    def __init__(self, real: Embedder) -> None:
        self.name, self._real = real.name, real
        self.width = real.embed([""]).shape[1]

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._real.embed(texts) if len(texts) == 1 else random_vectors(len(texts), self.width)


def random_vectors(count: int, width: int) -> NDArray[np.float32]:
    vectors = np.random.default_rng().standard_normal((count, width), np.float32)
    faiss.normalize_L2(vectors)
    return vectors


def written(draw: random.Random, parties: int, with_value: bool) -> tuple[str, str]:
    """A note or a question, and its party."""
    matter, wording = draw.choice([each for each in WORDINGS if ("{v}" in each[1]) == with_value])
    number = draw.randrange(parties)
    party = "".join(SYLLABLES[number // 12**place % 12] for place in range(4)).title()
    return wording.format(p=party, v=draw.choice(matter.values)[in_chinese(wording)]), party


def note(id_: int, text: str, party: str) -> Entry:
    when = START + timedelta(minutes=id_)
    members = (id_, text, "notes", Source.USER, Author.PERSON, None, None, None, None, 1.0, 0.5, when, when)
    return Entry(*members, party=party.lower(), topics=tuple(take_topics(text)[0]), units=("time",))


def cpu_ms(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - started)


def measure(size: int, embedder: RealForQueries, database: Database) -> None:
    draw, parties = random.Random(size), size // len(MATTERS)
    with database.transaction() as tx:
        entries.save(tx, [note(n, *written(draw, parties, True)) for n in range(1, size + 1)])
    Memory(database, embedder).recall("builds the index")
    memory = Memory(database, embedder)
    first = cpu_ms(memory.recall, "loads the entries and the index")
    index = faiss.IndexFlatIP(embedder.width)
    index.add(random_vectors(size, embedder.width))
    questions = [written(draw, parties, False) for _ in range(QUERIES)]
    kinds = {"names a party": [text for text, _ in questions]}
    kinds["names none"] = [text.replace(party, "anyone") for text, party in questions]

    def bare_search(query: str) -> None:
        index.search(embedder.embed([query]), 5)

    for kind, queries in kinds.items():
        times = [(cpu_ms(bare_search, query), cpu_ms(memory.recall, query)) for query in queries]
        bare, recall = map(statistics.median, zip(*times, strict=True))
        print(
            f"{size:,} entries, query {kind}: {recall:.1f} ms against {bare:.1f} ms, ratio {recall / bare:.2f}"
        )
    print(f"{size:,} entries, first search of a process: {first / 1000:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000])
    sizes = parser.parse_args().sizes
    embedder = RealForQueries(load_embedder())
    faiss.omp_set_num_threads(1)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            (workspace := Workspace(Path(folder))).create()
            with Database(workspace) as database:
                measure(size, embedder, database)


if __name__ == "__main__":
    main()
