"""Trains the clause model on the CUAD contracts that are not set aside, and writes its weights.

python -m benchmarks.clauses_training DATA
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from benchmarks.clauses_data import ENOUGH_OVERLAP, Labelled, Outcome, cuad, located_f1
from clausebook.extractors.offline.clauses import FIRST_FROM
from clausebook.extractors.offline.clauses.english import TYPES, Scored, unit_features
from clausebook.extractors.offline.clauses.features import Keys
from clausebook.extractors.offline.clauses.model import WEIGHTS_FILE, Floats, Model
from clausebook.extractors.offline.clauses.units import units

SEED = 0
FOLDS = 6
FEWEST_CONTRACTS = 6
KIND_WEIGHTS = np.array([1, 0.7, 0.5, 1])
"""For words, bigrams, near pairs and headings."""
PLAIN_SHARE = 0.25
"""The share of unlabelled units that the scorer is trained on."""
OWN_FREEDOM = 0.15
"""How far one type's ranker may depart from the ranker that all types share."""


@dataclass(frozen=True)
class Example:
    contract: Labelled
    rows: Keys
    keys: Keys
    labels: np.ndarray
    """A row per unit and a column per type."""

    def scored(self, model: Model) -> Scored:
        return Scored(self.contract.document, model.scores(self.rows, self.keys, len(self.labels)))


def example(contract: Labelled) -> Example:
    starts, ends = np.array([(unit.start, unit.end) for unit in units(contract.document)]).T
    labels = np.zeros((len(starts), len(TYPES)), bool)
    for column, name in enumerate(TYPES):
        for start, end in contract.spans[name]:
            enough = np.minimum(min(ENOUGH_OVERLAP, (end - start) / 2), (ends - starts) * 0.8)
            labels[:, column] |= np.minimum(ends, end) - np.maximum(starts, start) >= enough
    return Example(contract, *unit_features(contract.document), labels)


def train_scorer(examples: Sequence[Example]) -> Model:
    """A linear SVM per type on TF-IDF, each feature scaled by its naive Bayes log ratio."""
    keys, contracts = np.unique(np.concatenate([np.unique(one.keys) for one in examples]), return_counts=True)
    keys = keys[contracts >= FEWEST_CONTRACTS]
    present = sparse.vstack([_presence(one, keys) for one in examples], format="csr")
    rarity = np.log((present.shape[0] + 1) / present.sum(axis=0)) * KIND_WEIGHTS[keys & 3]
    labels = np.vstack([one.labels for one in examples])
    used = labels.any(axis=1) | (np.random.default_rng(SEED).random(len(labels)) < PLAIN_SHARE)
    present, labels = present[used], labels[used]
    inputs = normalize(present @ sparse.diags_array(rarity))
    ratios = np.log((present.T @ labels + 1) / (np.outer(present.sum(axis=0), labels.mean(axis=0)) + 1))
    emphasis = 0.3 + 0.7 * np.abs(ratios)
    importance = np.where(labels.any(axis=1), 1, PLAIN_SHARE**-0.5)
    weights, biases = np.zeros_like(emphasis), np.full(len(TYPES), -1.0)
    for column in np.flatnonzero(labels.any(axis=0)):
        scaled = inputs.copy()
        scaled.data *= emphasis[scaled.indices, column]
        svm = LinearSVC(C=0.5, dual=True, tol=0.05, class_weight={True: 3}, random_state=SEED)
        svm.fit(scaled, labels[:, column], sample_weight=importance)
        weights[:, column], biases[column] = svm.coef_[0] * emphasis[:, column], svm.intercept_[0]
    scales = np.maximum(np.abs(weights).max(axis=0), 1e-6) / 127
    return Model(
        keys.astype(np.uint32),
        rarity.astype(np.float16),
        np.rint(weights / scales).astype(np.int8),
        scales.astype(np.float32),
        biases.astype(np.float32),
        ranker=np.empty(0, np.float32),
    )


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
                found.append(Candidates(fold, column, labelled, scored.evidence(name, rows), hits))
    return found


def train_ranker(candidates: Sequence[Candidates]) -> Floats:
    """One logistic regression for all types, plus a restrained departure from it for each."""
    evidence = np.vstack([some.evidence for some in candidates]).astype(float)
    columns = np.concatenate([[some.column] * len(some.hits) for some in candidates])
    mean, spread = evidence.mean(axis=0), evidence.std(axis=0) + 1e-6
    shared = np.c_[(evidence - mean) / spread, np.ones(len(evidence))]
    freedom = np.r_[np.full(len(mean), OWN_FREEDOM), 1]
    own = [sparse.csr_array(shared * freedom * (columns == column)[:, None]) for column in range(len(TYPES))]
    regression = LogisticRegression(max_iter=1000)
    regression.fit(sparse.hstack([shared, *own]), np.concatenate([some.hits for some in candidates]))
    blocks = regression.coef_.reshape(len(TYPES) + 1, -1)
    ranker = blocks[0] + blocks[1:] * freedom
    ranker[:, :-1] /= spread
    ranker[:, -1] += regression.intercept_ - ranker[:, :-1] @ mean
    return ranker.astype(np.float32)


def cross_validated(scorer: Model, candidates: Sequence[Candidates]) -> list[Outcome]:
    outcomes = []
    for fold in range(FOLDS):
        model = replace(scorer, ranker=train_ranker([some for some in candidates if some.fold != fold]))
        for some in (some for some in candidates if some.fold == fold):
            chances = model.probabilities(some.column, some.evidence)
            outcome = Outcome(TYPES[some.column], some.labelled)
            if chances.max() >= FIRST_FROM:
                outcome = replace(outcome, confidence=float(chances.max()), hit=some.hits[chances.argmax()])
            outcomes.append(outcome)
    return outcomes


def train(contracts: Sequence[Labelled]) -> tuple[Model, list[Outcome]]:
    examples = [example(contract) for contract in contracts]
    scorer, candidates = train_scorer(examples), unseen_candidates(examples)
    return replace(scorer, ranker=train_ranker(candidates)), cross_validated(scorer, candidates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cuad/")
    default = Path(__file__).parents[1] / "extractors" / "offline" / "clauses" / WEIGHTS_FILE
    parser.add_argument("--output", type=Path, default=default)
    arguments = parser.parse_args()
    model, outcomes = train(cuad(arguments.data, aside=False))
    model.write(arguments.output)
    print(f"Cross-validated: {located_f1(outcomes)}")
    print(f"Wrote {arguments.output} ({arguments.output.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    main()
