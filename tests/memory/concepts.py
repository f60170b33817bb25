"""A scripted embedder: texts are near when they have words of the same group, in either language."""

import zlib

import numpy as np
import pytest

from clausebook.models.fetch import ModelUnavailableError
from clausebook.search.embedder import load_embedder

GROUPS = [
    ("confidential", "secret", "保密"),
    ("laws", "法律"),
    ("deliver", "交付"),
    ("flood", "洪水"),
    ("zebra", "斑马"),
]
_WIDTH = 256


class Concepts:
    def __init__(self, name="concepts"):
        self.name = name
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        vectors = np.zeros((len(texts), _WIDTH), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            read = text[:450].lower()  # As with a real model, the rest of a long text is lost.
            vector[:] = np.random.default_rng(zlib.crc32(read.encode())).normal(0, 0.02, _WIDTH)
            vector[: len(GROUPS)] = [any(word in read for word in group) for group in GROUPS]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def take(self):
        taken, self.seen = self.seen, []
        return taken


def real_embedder():
    try:
        return load_embedder(download=False)
    except ModelUnavailableError:
        pytest.skip("the default embedding model has not been downloaded")
