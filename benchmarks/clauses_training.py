"""Trains the clause model on CUAD, scores it by cross-validation, and writes its weights.

python -m benchmarks.clauses_training DATA [--hold-out]
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.svm import LinearSVC

from benchmarks.clauses_data import ENOUGH_OVERLAP, Labelled, Outcome, cuad, located_f1
from clausebook.extractors.offline.clauses.classifier import (
    NEIGHBOURS,
    WEIGHTS_FILE,
    WORD,
    ClauseModel,
    Floats,
    Keys,
    Ranker,
    Scorer,
)
from clausebook.extractors.offline.clauses.english import TYPES, Scored, unit_features, units
from clausebook.extractors.offline.fields.clauses import FIRST_FROM
from clausebook.facts import REVIEW_BELOW

SEED = 0
FOLDS = 6
TREES = 300
FEWEST_CONTRACTS = 8
SAMPLED = 0.08
KIND_WEIGHTS = np.array([1, 0.7, 0.5, 1])
"""For words, bigrams, near pairs and headings."""


@dataclass(frozen=True)
class Example:
    contract: Labelled
    rows: Keys
    keys: Keys
    labels: np.ndarray
    """A row per unit and a column per type."""

    def scored(self, scorer: Scorer) -> Scored:
        return Scored(self.contract.document, scorer.scores(self.rows, self.keys, len(self.labels)))


def example(contract: Labelled) -> Example:
    starts, ends = np.array([(unit.start, unit.end) for unit in units(contract.document)]).T
    labels = np.zeros((len(starts), len(TYPES)), bool)
    for column, name in enumerate(TYPES):
        for start, end in contract.spans[name]:
            enough = np.minimum(min(ENOUGH_OVERLAP, (end - start) / 2), (ends - starts) * 0.8)
            labels[:, column] |= np.minimum(ends, end) - np.maximum(starts, start) >= enough
    return Example(contract, *unit_features(contract.document), labels)


def train_scorer(examples: Sequence[Example]) -> Scorer:
    """A linear SVM per type on TF-IDF, each feature scaled by its naive Bayes log ratio."""
    keys, contracts = np.unique(np.concatenate([np.unique(one.keys) for one in examples]), return_counts=True)
    keys = keys[contracts >= FEWEST_CONTRACTS]
    labels = np.vstack([one.labels for one in examples])
    rarity, inputs = _inputs(sparse.vstack([_presence(one, keys) for one in examples], format="csr"), keys)
    # A contract with many clauses of a type should not outweigh many contracts with one.
    alike = np.vstack([np.broadcast_to(one.labels.sum(axis=0), one.labels.shape) for one in examples])
    scarcity = (150 / labels.sum(axis=0).clip(min=1)) ** 0.3
    # CUAD often leaves a second clause of a type unlabelled, so a contract with none gives surer negatives.
    importance = np.where(labels, 3 * (2 / alike.clip(min=1)) ** 0.5 * scarcity, np.where(alike, 1, 2))
    present = inputs.sign()
    ratios = np.log((present.T @ labels + 1) / (np.outer(present.sum(axis=0), labels.mean(axis=0)) + 1))
    emphasis = 0.3 + 0.7 * np.abs(ratios)
    weights, biases = np.zeros_like(emphasis), np.full(len(TYPES), -1, np.float32)
    likeness = inputs @ ratios.clip(min=0) ** 2
    random = np.random.default_rng(SEED)
    for column in np.flatnonzero(labels.any(axis=0)):
        # Most units are nothing like the type. A sample of those stands for them all, in a sixth of the time.
        near = labels[:, column] | (likeness[:, column] >= np.quantile(likeness[:, column], 1 - SAMPLED))
        kept = near | (random.random(len(near)) < SAMPLED)
        some = inputs[kept]
        scaled = sparse.csr_array(
            (some.data * emphasis[:, column][some.indices], some.indices, some.indptr), some.shape
        )
        svm = LinearSVC(C=0.3, dual=True, tol=0.05, random_state=SEED)
        svm.fit(
            scaled, labels[kept, column], sample_weight=(importance[:, column] * np.where(near, 1, 6))[kept]
        )
        weights[:, column], biases[column] = svm.coef_[0] * emphasis[:, column], svm.intercept_[0]
    weights = np.hstack(np.vsplit(weights, 2))
    scales = np.maximum(np.abs(weights).max(axis=0), 1e-6).astype(np.float32) / 127
    return Scorer(keys.astype(np.uint32), rarity, np.rint(weights / scales).astype(np.int8), scales, biases)


def _inputs(present: sparse.csr_array, keys: Keys) -> tuple[np.ndarray, sparse.csr_array]:
    """Each feature's rarity, and for each unit its own features followed by its neighbours' words."""
    count = present.shape[0]
    rarity = np.sqrt(np.log((count + 1) / present.sum(axis=0))) * KIND_WEIGHTS[keys & 3]
    rarity /= np.median(np.sqrt(present @ rarity**2))
    lengths = np.sqrt(present @ rarity**2).clip(min=1e-9)
    own = sparse.diags_array(lengths**-0.5) @ present @ sparse.diags_array(rarity)
    words = own @ sparse.diags_array((keys & 3 == WORD).astype(float))
    nearness = sparse.diags_array(list(NEIGHBOURS.values()), offsets=list(NEIGHBOURS), shape=(count, count))
    return rarity.astype(np.float16), sparse.hstack([own, nearness @ words], format="csr")


def _presence(one: Example, keys: Keys) -> sparse.csr_array:
    known = np.isin(one.keys, keys)
    places = one.rows[known].astype(np.int32), np.searchsorted(keys, one.keys[known]).astype(np.int32)
    return sparse.csr_array((np.ones(known.sum()), places), shape=(len(one.labels), len(keys)))


@dataclass(frozen=True)
class Candidates:
    """Those of one contract and type, from a scorer that never saw the contract."""

    contract: Labelled
    fold: int
    column: int
    evidence: Floats | None
    """None where there is none worth ranking."""
    floors: list[float]
    hits: list[bool]


def unseen_candidates(examples: Sequence[Example]) -> list[Candidates]:
    folds = np.random.default_rng(SEED).permutation(len(examples)) % FOLDS
    found = []
    for fold in range(FOLDS):
        scorer = train_scorer([examples[index] for index in np.flatnonzero(folds != fold)])
        for one in (examples[index] for index in np.flatnonzero(folds == fold)):
            scored = one.scored(scorer)
            for column, name in enumerate(TYPES):
                rows = scored.candidates(name)
                hits = [one.contract.is_hit(name, scored.clause(row)) for row in rows]
                evidence = scored.evidence(name, rows) if rows and scored.is_hopeful(name) else None
                found.append(
                    Candidates(one.contract, fold, column, evidence, scored.floors(name, rows), hits)
                )
    return found


def train_ranker(candidates: Sequence[Candidates]) -> Ranker:
    """One set of trees for all types, so that the rare ones borrow from the common."""
    boosted = HistGradientBoostingClassifier(
        max_iter=TREES, learning_rate=0.04, max_depth=5, min_samples_leaf=20, max_features=0.2,
        l2_regularization=3, early_stopping=False, random_state=SEED,
    )  # fmt: skip
    evidence = [some.evidence for some in candidates if some.evidence is not None]
    boosted.fit(
        np.vstack(evidence), np.hstack([some.hits for some in candidates if some.evidence is not None])
    )
    # scikit-learn has no public view of these trees. A test checks that the copy ranks as it should.
    trees = [predictors[0].nodes for predictors in boosted._predictors]
    roots = np.cumsum([0, *map(len, trees[:-1])])
    nodes = np.concatenate(trees)
    children = np.c_[nodes["left"], nodes["right"]] + np.repeat(roots, [*map(len, trees)])[:, None]
    return Ranker(
        roots.astype(np.int32),
        nodes["feature_idx"].astype(np.int32),
        nodes["num_threshold"],
        np.where(nodes["is_leaf"][:, None], np.arange(len(nodes))[:, None], children).astype(np.int32),
        (nodes["value"] + boosted._baseline_prediction.item() / len(trees)).astype(np.float32),
    )


def cross_validated(candidates: Sequence[Candidates], aside: Sequence[Labelled]) -> dict[bool, list[Outcome]]:
    """The outcomes of the contracts that are set aside, and of the rest. Neither model saw the one that it scores."""
    outcomes: dict[bool, list[Outcome]] = {True: [], False: []}
    is_aside = set(map(id, aside))
    for third in range(3):
        ranker = train_ranker([some for some in candidates if some.fold % 3 != third])
        for some in (some for some in candidates if some.fold % 3 == third):
            outcome = Outcome(TYPES[some.column], bool(some.contract.spans[TYPES[some.column]]))
            chances = np.array(some.floors or [0.0])
            if some.evidence is not None:
                chances = np.maximum(chances, ranker.probabilities(some.evidence))
            if chances.max() >= FIRST_FROM:
                outcome = replace(outcome, confidence=float(chances.max()), hit=some.hits[chances.argmax()])
            outcomes[id(some.contract) in is_aside].append(outcome)
    return outcomes


def report(found: Sequence[Outcome]) -> None:
    for name in TYPES:
        print(f"  {name:34} {located_f1(one for one in found if one.field == name)}")
    for low, high in pairwise((0, REVIEW_BELOW, 0.7, 0.9, 1.01)):
        hits = [one.hit for one in found if one.confidence is not None and low <= one.confidence < high]
        print(f"  confidence from {low}: {sum(hits) / max(len(hits), 1):.2f} of {len(hits)} are hits")


def train(contracts: Sequence[Labelled]) -> tuple[ClauseModel, list[Candidates]]:
    examples = [example(contract) for contract in contracts]
    candidates = unseen_candidates(examples)
    return ClauseModel(train_scorer(examples), train_ranker(candidates)), candidates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cuad/")
    default = Path(__file__).parents[1] / "extractors" / "offline" / "clauses" / WEIGHTS_FILE
    parser.add_argument("--output", type=Path, default=default)
    parser.add_argument("--hold-out", action="store_true", help="leave out the contracts that are set aside")
    arguments = parser.parse_args()
    aside = [] if arguments.hold_out else cuad(arguments.data, aside=True)
    model, candidates = train([*cuad(arguments.data, aside=False), *aside])
    model.write(arguments.output)
    outcomes = cross_validated(candidates, aside)
    print(f"Cross-validated, the contracts tuned on: {located_f1(outcomes[False])}")
    if aside:
        print(f"Cross-validated, the {len(aside)} set aside: {located_f1(outcomes[True])}")
    report(outcomes[bool(aside)])
    print(f"Wrote {arguments.output} ({arguments.output.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    main()
