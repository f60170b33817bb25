"""The trained model: a linear scorer of units, and a ranker that turns the best of them into probabilities.

`python -m benchmarks.clauses_training` rebuilds the weights from CUAD (The Atticus Project, CC BY 4.0).
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import IO, Self

import numpy as np
from numpy.typing import NDArray

from clausebook.extractors.offline.clauses.features import Keys

Floats = NDArray[np.float32]

WEIGHTS_FILE = "weights.npz"


@dataclass(frozen=True)
class Model:
    keys: NDArray[np.uint32]
    """The features that the scorer knows, sorted."""
    rarity: NDArray[np.float16]
    weights: NDArray[np.int8]
    """A row per feature and a column per type, to be multiplied by `scales`."""
    scales: Floats
    biases: Floats
    ranker: Floats
    """A row per type: a weight for each piece of a candidate's evidence, then a bias."""

    @classmethod
    def read(cls, file: Path | IO[bytes]) -> Self:
        with np.load(file, allow_pickle=False) as arrays:
            return cls(**arrays)

    def write(self, file: Path) -> None:
        np.savez_compressed(file, allow_pickle=False, **vars(self))

    def scores(self, rows: Keys, keys: Keys, count: int) -> Floats:
        """The margin of each of `count` units for each type; above zero is a likely clause."""
        columns = np.searchsorted(self.keys, keys.astype(np.uint32)).clip(max=len(self.keys) - 1)
        known = self.keys[columns] == keys
        order = np.argsort(rows[known], kind="stable")
        rows, columns = rows[known][order], columns[known][order]
        values = self.rarity[columns].astype(np.float32)
        sums = np.zeros((count, len(self.biases)), np.float32)
        edges = np.searchsorted(rows, np.arange(count + 1))
        for row in np.flatnonzero(np.diff(edges)):
            own = slice(edges[row], edges[row + 1])
            sums[row] = values[own] @ self.weights[columns[own]] / np.linalg.norm(values[own])
        return sums * self.scales + self.biases

    def probabilities(self, column: int, evidence: Floats) -> Floats:
        odds = evidence @ self.ranker[column, :-1] + self.ranker[column, -1]
        return np.asarray(1 / (1 + np.exp(-odds)), np.float32)


@cache
def shipped() -> Model:
    with files(__package__).joinpath(WEIGHTS_FILE).open("rb") as file:
        return Model.read(file)
