"""Trains the clause model on the CUAD contracts that are not set aside, and writes its weights.

python -m benchmarks.clauses_training DATA
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.ensemble import GradientBoostingClassifier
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

SEED = 0
FOLDS = 6
TREES = 400
FEWEST_CONTRACTS = 8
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
    importance = np.where(labels, 3 * (2 / alike.clip(min=1)) ** 0.5 * scarcity, 1)
    present = inputs.sign()
    ratios = np.log((present.T @ labels + 1) / (np.outer(present.sum(axis=0), labels.mean(axis=0)) + 1))
    emphasis = 0.3 + 0.7 * np.abs(ratios)
    weights, biases = np.zeros_like(emphasis), np.full(len(TYPES), -1, np.float32)
    for column in np.flatnonzero(labels.any(axis=0)):
        scaled = sparse.csr_array(
            (inputs.data * emphasis[:, column][inputs.indices], inputs.indices, inputs.indptr), inputs.shape
        )
        svm = LinearSVC(C=0.3, dual=True, tol=0.05, random_state=SEED)
        svm.fit(scaled, labels[:, column], sample_weight=importance[:, column])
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

    fold: int
    column: int
    labelled: bool
    evidence: Floats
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
                labelled = bool(one.contract.spans[name])
                evidence, floors = scored.evidence(name, rows), scored.floors(name, rows)
                found.append(Candidates(fold, column, labelled, evidence, floors, hits))
    return found


def train_ranker(candidates: Sequence[Candidates]) -> Ranker:
    """One set of trees for all types, so that the rare ones borrow from the common."""
    boosted = GradientBoostingClassifier(
        init="zero", n_estimators=TREES, learning_rate=0.03, max_depth=5, min_samples_leaf=20,
        max_features=0.2, subsample=0.6, random_state=SEED,
    )  # fmt: skip
    candidates = [some for some in candidates if some.hits]
    boosted.fit(
        np.vstack([some.evidence for some in candidates]), np.hstack([some.hits for some in candidates])
    )
    trees = [estimator.tree_ for estimator in boosted.estimators_[:, 0]]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = []
    for root, tree in zip(roots, trees, strict=True):
        pairs = np.c_[tree.children_left, tree.children_right]
        children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
    return Ranker(
        roots.astype(np.int32),
        np.hstack([tree.feature for tree in trees]).clip(min=0).astype(np.int32),
        np.hstack([tree.threshold for tree in trees]),
        np.vstack(children).astype(np.int32),
        np.hstack([tree.value[:, 0, 0] * boosted.learning_rate for tree in trees]).astype(np.float32),
    )


def cross_validated(candidates: Sequence[Candidates]) -> list[Outcome]:
    outcomes = []
    for third in range(3):
        ranker = train_ranker([some for some in candidates if some.fold % 3 != third])
        for some in (some for some in candidates if some.fold % 3 == third):
            outcome = Outcome(TYPES[some.column], some.labelled)
            chances = (
                np.maximum(ranker.probabilities(some.evidence), some.floors) if some.hits else np.zeros(1)
            )
            if chances.max() >= FIRST_FROM:
                outcome = replace(outcome, confidence=float(chances.max()), hit=some.hits[chances.argmax()])
            outcomes.append(outcome)
    return outcomes


def train(contracts: Sequence[Labelled]) -> tuple[ClauseModel, list[Candidates]]:
    examples = [example(contract) for contract in contracts]
    candidates = unseen_candidates(examples)
    return ClauseModel(train_scorer(examples), train_ranker(candidates)), candidates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cuad/")
    default = Path(__file__).parents[1] / "extractors" / "offline" / "clauses" / WEIGHTS_FILE
    parser.add_argument("--output", type=Path, default=default)
    arguments = parser.parse_args()
    model, candidates = train(cuad(arguments.data, aside=False))
    model.write(arguments.output)
    print(f"Cross-validated: {located_f1(cross_validated(candidates))}")
    print(f"Wrote {arguments.output} ({arguments.output.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    main()
