"""A FAISS index in a file. It is only a cache: whatever is wrong with the file, it starts again empty."""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

Keys = NDArray[np.int64]
Vectors = NDArray[np.float32]


class VectorFile:
    """Vectors by the keys of their slices. With no `embedder` named, it takes any embedder's file."""

    def __init__(self, path: Path, embedder: str | None) -> None:
        self._path = path
        self._embedder = embedder
        self._index: Any = None
        self._stamp: tuple[int, int] | None = None
        self._unsaved = False
        self.keys: Keys = np.empty(0, np.int64)
        """In the index's order. A new array takes its place at each change."""
        self.discarded: str | None = None
        """Why the file that was there could not be used."""

    def refresh(self) -> None:
        """Take up what another process has saved."""
        with suppress(FileNotFoundError):
            if (stamp := self._stamp_now()) != self._stamp:
                self._stamp = stamp
                self._load()

    def positions(self, keys: Keys) -> Keys:
        """Where each key's vector is, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        order = np.argsort(self.keys)
        nearest = order[np.searchsorted(self.keys[order], keys).clip(max=len(order) - 1)]
        return np.where(self.keys[nearest] == keys, nearest, -1)

    def add(self, keys: Keys, vectors: Vectors) -> None:
        if self._index is None:
            self._index = _faiss().IndexIDMap(_faiss().IndexFlatIP(vectors.shape[1]))
        self._index.add_with_ids(vectors, keys)
        self.keys, self._unsaved = np.concatenate([self.keys, keys]), True

    def keep_only(self, keys: Keys) -> None:
        if len(gone := self.keys[~np.isin(self.keys, keys)]):
            self._index.remove_ids(gone)
            self.keys, self._unsaved = _faiss().vector_to_array(self._index.id_map), True

    def fits(self, vector: Vectors) -> bool:
        return self._index is None or self._index.d == len(vector)

    def clear(self) -> None:
        self._index, self.keys = None, np.empty(0, np.int64)

    def nearest(self, query: Vectors, count: int, among: NDArray[np.bool_]) -> Keys:
        """The positions of the nearest vectors, of those that `among` marks."""
        if self._index is None:
            return np.empty(0, np.int64)
        faiss, bitmap = _faiss(), np.packbits(among, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        _, found = self._index.index.search(query[None], count, params=faiss.SearchParameters(sel=selector))
        positions: Keys = found[0]
        return positions[positions >= 0]

    def at(self, positions: Keys) -> Vectors:
        vectors: Vectors = self._index.index.reconstruct_batch(positions)
        return vectors

    def save(self) -> None:
        if not self._unsaved or not os.access(self._path.parent, os.W_OK):
            return
        body = _faiss().serialize_index(self._index)
        header = json.dumps({"embedder": self._embedder, "crc": zlib.crc32(body)})
        partial = self._path.with_suffix(".partial")
        with FileLock(self._path.with_suffix(".lock")):
            try:
                with partial.open("wb") as file:
                    file.write(header.encode() + b"\n")
                    file.write(body)
                partial.replace(self._path)
            finally:
                partial.unlink(missing_ok=True)
            self._stamp, self._unsaved = self._stamp_now(), False

    def _load(self) -> None:
        self.clear()
        try:
            with self._path.open("rb") as file:
                header, body = json.loads(file.readline(4096)), file.read()
            # FAISS trusts the sizes that it reads, so it is given nothing that has not been checked.
            if header["crc"] != zlib.crc32(body):
                raise ValueError
            if self._embedder not in (None, header["embedder"]):
                self.discarded = "was made by another embedder"
                return
            self._embedder = header["embedder"]
            self._index = _faiss().deserialize_index(np.frombuffer(body, np.uint8))
            self.keys = _faiss().vector_to_array(self._index.id_map)
        except (OSError, ValueError, LookupError, TypeError, RuntimeError):
            self.discarded = "is damaged"

    def _stamp_now(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_mtime_ns, status.st_size


def keep_only(path: Path, keys: Keys) -> None:
    """Takes every other vector out of the file, whichever embedder made it."""
    vectors = VectorFile(path, None)
    vectors.refresh()
    vectors.keep_only(keys)
    path.unlink() if vectors.discarded else vectors.save()
    path.with_suffix(".partial").unlink(missing_ok=True)


def _faiss() -> Any:
    import faiss

    return faiss
