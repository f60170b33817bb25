"""Lets many threads share a transaction. A statement costs DuckDB about as much for one row as for fifty."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from clausebook.store.database import Database, Transaction

T = TypeVar("T")
R = TypeVar("R")

_LONGEST_WAIT = 0.3


class Batcher(Generic[T, R]):
    """Call it with an item. It returns that item's result once the item is committed.

    The first thread to come does the work, for all that have come by the time that it has the database.
    It first waits a moment for `gather` of them.
    """

    def __init__(
        self, database: Database, work: Callable[[Transaction, Sequence[T]], Sequence[R]], gather: int = 1
    ) -> None:
        self._database = database
        self._work = work
        self._gather = gather
        self._arrived = threading.Condition()
        self._waiting: list[tuple[T, Future[R]]] = []

    def __call__(self, item: T) -> R:
        result: Future[R] = Future()
        with self._arrived:
            self._waiting.append((item, result))
            self._arrived.notify()
            if leads := len(self._waiting) == 1:
                self._arrived.wait_for(lambda: len(self._waiting) >= self._gather, _LONGEST_WAIT)
        if leads:
            self._serve()
        return result.result()

    def _serve(self) -> None:
        batch: list[tuple[T, Future[R]]] = []
        try:
            with self._database.transaction() as tx:
                batch = self._take()
                outcomes = list(zip(batch, self._work(tx, [item for item, _ in batch]), strict=True))
        except BaseException as error:
            for _, result in batch or self._take():
                result.set_exception(error)
        else:
            for (_, result), outcome in outcomes:
                result.set_result(outcome)

    def _take(self) -> list[tuple[T, Future[R]]]:
        with self._arrived:
            batch, self._waiting = self._waiting, []
        return batch
