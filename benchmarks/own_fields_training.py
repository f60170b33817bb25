"""Trains the shipped weights for own fields: `python -m benchmarks.own_fields_training DATA --cache FOLDER`."""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks import own_fields_data as sets
from clausebook.documents.document import Document
from clausebook.extractors.offline.any_field import rank
from clausebook.extractors.offline.any_field.indexed import IndexedContract
from clausebook.extractors.offline.any_field.learning import Placed, Row, minimise
from clausebook.extractors.offline.any_field.questions import questions
from clausebook.extractors.offline.any_field.reader import Reader
from clausebook.extractors.offline.any_field.reading import indexed
from clausebook.extractors.offline.case import Case
from clausebook.models.catalogue import MODELS
from clausebook.models.fetch import LocalModels

GROUPS = ("quantity", "text", "name", "clause", "yes_or_no", "choice")
SHARED_SPREAD, GROUP_SPREAD, BIAS_SPREAD = 0.7, 0.4, 3.0
WRITTEN_WEIGHT = 0.5
"""Written wordings are easier than real ones, and would make the weights too sure."""
SAMPLE = {"clause": (8, 10), "yes_or_no": (9, 7)}
"""How many contracts that state a field, and that do not, are drawn for it."""


def rows_of(labelled: sets.LabelledField, index, chance: random.Random) -> Iterator[tuple[str, Row]]:
    """Each drawn contract with no example, and then with the passages of a few of the others."""
    (question,) = questions(labelled.field)
    stated, silent = SAMPLE.get(rank.group_of(question), (14, 14))
    labels = [one for one in labelled.labels if one.values][:stated]
    labels += [one for one in labelled.labels if not one.values][:silent]
    placed = Placed(question, [(index(one.text), one.example) for one in labels])
    placed.values = [list(one.values) for one in labels]
    group = rank.group_of(placed.question)
    for at in range(len(labels)):
        if placed.places[at] is None:
            continue
        yield group, placed.row(at, None)
        others = placed.passages and placed.passages.without(at)
        while others and len(left := sorted(set(others.examples.tolist()))) > 1 and chance.random() < 0.7:
            others = others.without(chance.choice(left))
        if others:
            yield group, placed.row(at, others)
        placed.examples[at][0].outputs.save()


def fit(rows: list[tuple[str, Row, float]], by_models: bool) -> dict[str, dict[str, float]]:
    """Each group's weights are the shared ones, and a difference of its own."""
    count = len(rank.FEATURES)
    used = np.array([by_models or name not in rank.FROM_MODELS for name in rank.FEATURES])
    own_spread = np.array([BIAS_SPREAD if name == "any" else GROUP_SPREAD for name in rank.FEATURES]) * used
    blocks, right, weights = [], [], []
    for group, row, weight in rows:
        # A span that only a model proposed is no candidate by words alone.
        sources = row.table.features[:, [name.startswith("source_") for name in rank.FEATURES] & used]
        kept = sources.any(axis=1) | by_models | (group not in ("text", "name"))
        if not (is_right := np.append(row.right[:-1][kept], row.right[-1])).any():
            continue
        block = np.zeros((kept.sum() + 1, len(GROUPS) + 1, count), np.float32)
        block[:-1, 0] = row.table.features[kept] * used * SHARED_SPREAD
        block[:-1, 1 + GROUPS.index(group)] = row.table.features[kept] * own_spread
        blocks.append(sparse.csr_array(block.reshape(len(block), -1)))
        right.append(is_right)
        weights.append(weight)
    matrix = sparse.vstack(blocks, format="csr")
    shared, *own = minimise(matrix, np.zeros(matrix.shape[0]), right, np.array(weights)).reshape(-1, count)
    return {
        group: {
            name: round(float(weight), 3)
            for name, weight in zip(
                rank.FEATURES, shared * SHARED_SPREAD + difference * own_spread, strict=True
            )
            if weight
        }
        for group, difference in zip(GROUPS, own, strict=True)
    }


def indexer(cache_folder: Path | None, models: LocalModels | None = None):
    """Indexes each text once."""
    reader = Reader(models=models or LocalModels.load(MODELS, None, print), cache=cache_folder)

    @cache
    def index(text: str) -> IndexedContract:
        return indexed(Case(Document(text)), reader)

    return index


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cuad/")
    parser.add_argument("--cache", type=Path, help="a folder for the models' outputs")
    arguments = parser.parse_args()
    index, chance = indexer(arguments.cache), random.Random(0)
    by_set = defaultdict(list)
    for source, weight in (
        (sets.written_training, WRITTEN_WEIGHT),
        (sets.party_training, 1),
        (sets.cuad_training, 1),
    ):
        for labelled in source(arguments.data):
            rows = list(rows_of(labelled, index, chance))
            for group, row in rows:
                for by_models in {False, row.table.by_models}:
                    by_set[by_models, row.table.taught].append(
                        (group, replace(row, table=replace(row.table, words=())), weight)
                    )
            print(
                labelled.field.name,
                rows and rows[0][0],
                f"{sum(row.right.any() for _, row in rows)} of {len(rows)} proposed",
                flush=True,
            )
    weights = {rank.weight_set(*key): fit(rows, key[0]) for key, rows in sorted(by_set.items())}
    Path(rank.__file__).with_name("weights.json").write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
