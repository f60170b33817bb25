"""Trains the shipped weights for own fields: `python -m benchmarks.own_fields_training DATA --cache FOLDER`."""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
SHARED_SPREAD, GROUP_SPREAD, BIAS_SPREAD = 0.6, 0.4, 3.0
WRITTEN_WEIGHT = 0.5
"""Written wordings are easier than real ones, and would make the weights too sure."""
UNTAUGHT_SHARE = 0.3
"""The weights for taught fields are mixed with the others, so that the description still counts."""
SILENT_WEIGHT = 2
"""Most contracts lack any one kind of clause."""
EXAMPLE_COUNTS = (2, 5, 10, 10, 20)
SAMPLE = {"clause": (11, 13), "yes_or_no": (9, 7)}
"""How many contracts that state a field, and that do not, are drawn for it."""
FOR = {
    *("coverage", "coverage_behind", "title_coverage", "heading", "title_heading", "phrase", "title_phrase"),
    *("with_context", "meaning", "meaning_behind", "near_before", "near_after", "around", "title_near"),
    *("next_to", "closest", "called_so", "same_use", "same_period", "role_asked", "place_asked"),
    *("option_words", "option_behind", "option_near", "relevance", "relevance_behind", "relevant"),
    *("answer", "answer_above_none", "answer_share", "answer_exact", "answer_behind", "option_borne_out"),
    *(name for name in rank.FEATURES if name.startswith("like_")),
}
AGAINST = {
    *(
        "rank",
        "rarest_term",
        "absent_terms",
        "absent_title",
        "called_otherwise",
        "excluded",
        "other_use",
        "use_missing",
    ),
    *("other_period", "other_role", "cut_short", "source_part_of_name", "source_other_quantity"),
}
"""These may count only for a candidate, or only against it. Features that go together would otherwise be given
opposite weights, which fit the training fields and no others."""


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
        others = [other for other in range(len(labels)) if other != at]
        # Examples of a clause are mostly contracts that have it.
        others = [
            other for other in others if placed.places[other] or chance.random() > 0.8 * (group == "clause")
        ]
        if passages := placed.passages(
            chance.sample(others, min(len(others), chance.choice(EXAMPLE_COUNTS)))
        ):
            yield group, placed.row(at, passages)
        placed.examples[at][0].outputs.save()


def fit(rows: list[tuple[str, Row, float]], by_models: bool) -> np.ndarray:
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
    signs = [(0 if name in FOR else None, 0 if name in AGAINST else None) for name in rank.FEATURES]
    found = minimise(matrix, np.zeros(matrix.shape[0]), right, np.array(weights), signs * (len(GROUPS) + 1))
    parts = found.reshape(-1, count)
    return parts[0] * SHARED_SPREAD + parts[1:] * own_spread


def indexer(cache_folder: Path | None, models: LocalModels | None = None):
    """Indexes each text once."""
    reader = Reader(models=models or LocalModels.load(MODELS, None, print), cache=cache_folder)

    @cache
    def index(text: str) -> IndexedContract:
        return indexed(Case(Document(text)), reader)

    return index


def training_rows(data: Path, index) -> Iterator[tuple[str, str, Row, float]]:
    """Each row with its field's name, its group and its weight."""
    for source, weight in (
        (sets.written_training, WRITTEN_WEIGHT),
        (sets.party_training, 1),
        (sets.duty_training, WRITTEN_WEIGHT),
        (sets.cuad_training, 1),
        (sets.labelled_training, 1),
    ):
        for labelled in source(data):
            for group, row in rows_of(labelled, index, random.Random(labelled.field.name)):
                plain = replace(row, table=replace(row.table, words=()))
                yield (
                    labelled.field.name,
                    group,
                    plain,
                    SILENT_WEIGHT if group == "clause" and row.right[-1] else weight,
                )


def write_weights(rows: Iterable[tuple[str, str, Row, float]]) -> None:
    by_set = defaultdict(list)
    for _, group, row, weight in rows:
        for by_models in {False, row.table.by_models}:
            by_set[by_models, row.table.taught].append((group, row, weight))
    fitted = {key: fit(own, key[0]) for key, own in sorted(by_set.items())}
    weights = {}
    for (by_models, taught), found in fitted.items():
        mixed = (1 - UNTAUGHT_SHARE) * found + UNTAUGHT_SHARE * fitted[by_models, False]
        weights[rank.weight_set(by_models, taught)] = {
            group: {
                name: weight
                for name, weight in zip(rank.FEATURES, row.round(3).tolist(), strict=True)
                if weight
            }
            for group, row in zip(GROUPS, mixed, strict=True)
        }
    Path(rank.__file__).with_name("weights.json").write_text(json.dumps(weights, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cuad/")
    parser.add_argument("--cache", type=Path, help="a folder for the models' outputs")
    arguments = parser.parse_args()
    write_weights(training_rows(arguments.data, indexer(arguments.cache)))


if __name__ == "__main__":
    main()
