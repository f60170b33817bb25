"""What a question's examples say about the passages of another contract."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from clausebook.extractors.offline.any_field.indexed import IndexedContract, hashed, unit
from clausebook.extractors.offline.any_field.model_outputs import Floats

_NEIGHBOURS = 3
_SURROUNDINGS_WIDTH = 512
_MARKED_WEIGHT = 3
_SOLVER_STEPS = 12
_LEAST_WEIGHT = 0.002


@dataclass(frozen=True)
class PassageScorer:
    """A weight for each hashed word. A passage like those that hold the values scores up to 1, and others 0."""

    hashes: Any
    """In order."""
    weights: Floats

    def scores(self, contract: IndexedContract) -> Floats:
        rows, hashes, strengths = contract.all_terms
        weights = weights_of(hashes, self.hashes, self.weights)
        return np.bincount(rows, weights * strengths, len(contract.passages)).astype(np.float32)


@dataclass(frozen=True)
class MarkedPassages:
    """Every passage of the examples. Those that hold no value show which words say nothing."""

    hashes: Any
    matrix: Any
    examples: Any
    """The example that each passage is from."""
    marks: Floats
    """Above 0 for a passage that holds a value."""

    @classmethod
    def of(cls, examples: Sequence[tuple[IndexedContract, Sequence[int]]]) -> Self:
        """From each contract, with its passages that hold a value."""
        sizes = [len(contract.passages) for contract, _ in examples]
        firsts = np.cumsum([0, *sizes])
        marks, terms = np.zeros(firsts[-1], np.float32), []
        for first, (contract, marked) in zip(firsts, examples, strict=False):
            marks[first + np.array(marked, int)] = _MARKED_WEIGHT / np.sqrt(max(len(marked), 1))
            rows, hashes, strengths = contract.all_terms
            terms.append((first + rows, hashes, strengths))
        rows, hashes, strengths = map(np.concatenate, zip(*terms, strict=True))
        known, columns = np.unique(hashes, return_inverse=True)
        matrix = sparse.csr_array((strengths, (rows, columns)), (len(marks), len(known)))
        return cls(known, matrix, np.repeat(np.arange(len(sizes)), sizes), marks)

    def scorer(self, examples: Sequence[int]) -> PassageScorer:
        """A ridge regression over these examples' passages."""
        rows = np.flatnonzero(np.isin(self.examples, examples))
        matrix, marks = self.matrix[rows], self.marks[rows]
        transposed, importance = matrix.T, np.where(marks > 0, marks, np.float32(1))
        normal = LinearOperator(
            (len(self.hashes),) * 2, lambda v: transposed @ (importance * (matrix @ v)) + v, dtype=np.float32
        )
        weights, _ = cg(normal, transposed @ marks, maxiter=_SOLVER_STEPS)
        kept = np.abs(weights) > _LEAST_WEIGHT
        return PassageScorer(self.hashes[kept], weights[kept])


@dataclass(frozen=True)
class ExamplePassages:
    """The places where the examples' values stand. Each array has a row for each place."""

    vectors: Floats
    """The passage's hashed words."""
    surroundings: Floats
    """The words just around the value."""
    values: Any
    """A hash of the value."""
    sizes: Floats
    """See `size_of`."""
    positions: Floats
    """See `IndexedContract.position`."""
    examples: int
    """How many examples they are from."""
    scorer: PassageScorer

    def likeness(self, contract: IndexedContract) -> Floats:
        """For each passage: to the nearest example's passage, to the nearest few, and by the scorer."""
        import faiss

        faiss.omp_set_num_threads(1)
        index = faiss.IndexFlatIP(self.vectors.shape[1])
        index.add(self.vectors)
        count = min(_NEIGHBOURS, index.ntotal)
        nearest = np.concatenate([index.search(block, count)[0] for block in contract.blocks()])
        # A scrap such as a heading has few words, and so scores high on any that it shares.
        fullness = (np.diff(contract.edges) / 35).clip(0, 2) ** 0.25
        return np.column_stack([nearest[:, 0], nearest.mean(axis=1), self.scorer.scores(contract) * fullness])


def weights_of(wanted: Any, hashes: Any, weights: Floats) -> Floats:
    """Zero for a hash that is not among `hashes`, which are in order."""
    if not len(hashes):
        return np.zeros(len(wanted), np.float32)
    at = np.searchsorted(hashes, wanted).clip(max=len(hashes) - 1)
    found: Floats = weights[at] * (hashes[at] == wanted)
    return found


def surroundings(contract: IndexedContract, start: int, end: int) -> Sequence[tuple[int, float]]:
    """Hashes of the words just before and after a value, with weights that fall with distance."""
    inside = contract.word_range(start, end - contract.is_chinese)
    before = contract.stems[contract.words[max(inside.start - 8, 0) : inside.start]][::-1].tolist()
    after = contract.stems[contract.words[inside.stop : inside.stop + 5]].tolist()
    if contract.is_chinese:
        # The nearest pairs of characters reach into the value, and what a name is called stands further off.
        ahead = contract.word_range(end, end + 24)
        before, after = before[1:], contract.stems[contract.words[ahead]].tolist()
    fading = 0.92 if contract.is_chinese else 0.8
    marks = contract.text[max(start - 3, 0) : start].strip()[-1:], contract.text[end : end + 3].strip()[:1]
    return [
        *((word ^ 0x1111, 0.85**far) for far, word in enumerate(before)),
        *((word ^ 0x2222, 0.8 * fading**far) for far, word in enumerate(after)),
        *((hashed(f"{side}{mark}"), 1 if contract.is_chinese else 0.5) for side, mark in enumerate(marks)),
    ]


def surroundings_vector(contract: IndexedContract, start: int, end: int) -> Floats:
    vector = np.zeros(_SURROUNDINGS_WIDTH, np.float32)
    for word, strength in surroundings(contract, start, end):
        vector[word % _SURROUNDINGS_WIDTH] += strength
    return unit(vector)
