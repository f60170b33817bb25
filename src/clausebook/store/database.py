"""The private database: short transactions, shared in turn between processes and in groups between threads."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, Generic, Self, TypeVar

import duckdb
from filelock import FileLock, Timeout

from clausebook.errors import ClausebookError, UsageError
from clausebook.store.migrations import FORMAT_VERSION, MIGRATIONS
from clausebook.workspace import Workspace, cause_of, way_out

NO_DOWNLOADS: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
CONFIG = NO_DOWNLOADS | {"threads": 1, "python_enable_replacements": False}
_IDLE_SECONDS = 1.0
_LONGEST_WAIT = 600
_SESSIONS_BETWEEN_MEMORY_CHECKS = 200
_MOST_BYTES_HELD = 128 * 2**20
_LONGEST_GATHER = 0.3

T = TypeVar("T")
R = TypeVar("R")


class StoreError(ClausebookError):
    """The workspace could not be read or written."""


TEXTS = "from_json(?, '[\"VARCHAR\"]')"
"""A list that is passed as `as_json(values)`."""
AMONG = f"IN (SELECT unnest({TEXTS}))"


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def among(column: str, values: Sequence[object]) -> str:
    """A test for a few values, which follow as parameters. Unlike `AMONG`, it spares reading the other rows."""
    return f"{column} IN ({', '.join('?' * len(values)) or 'NULL'})"


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Transaction:
    def __init__(self, connection: duckdb.DuckDBPyConnection, now: datetime, layouts: dict[str, str]) -> None:
        self._connection = connection
        self._layouts = layouts
        self.now = now

    def run(self, sql: str, *parameters: object) -> None:
        self._connection.execute(sql, parameters)

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def new_ids(self, count: int = 1) -> list[int]:
        return sorted(id_ for (id_,) in self.rows("SELECT nextval('ids') FROM range(?)", count))

    def insert(self, table: str, rows: Sequence[Mapping[str, object]]) -> None:
        """All rows travel as one JSON parameter, which is many times quicker than `executemany`."""
        if not rows:
            return
        if table not in self._layouts:
            self._layouts[table] = json.dumps([{c[0]: c[1] for c in self.rows(f"DESCRIBE {table}")}])
        parsed = f"SELECT unnest(from_json(?, '{self._layouts[table]}')) AS r"
        self.run(f"INSERT INTO {table} SELECT r.* FROM ({parsed})", as_json(rows))


class Database:
    """DuckDB allows one writing process, so each holds the file only while it is busy.

    Opening is slow, so the connection lingers between transactions. A process that wants its turn holds
    a second lock, and whoever has the file then lets go at the end of the current transaction.
    """

    def __init__(self, workspace: Workspace, clock: Callable[[], datetime] = utc_now) -> None:
        self.workspace = workspace
        self.clock = clock
        self._guard = threading.RLock()
        self._file = FileLock(workspace.private / "store.lock", _LONGEST_WAIT, thread_local=False)
        self._waiting_lock = FileLock(
            workspace.private / "store.turnstile", _LONGEST_WAIT, thread_local=False
        )
        self._connection: duckdb.DuckDBPyConnection | None = None
        self._layouts: dict[str, str] = {}
        self._used = threading.Event()
        self._read_only = False
        self._sessions = 0
        self._openings = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self.session() as session:
            session.run("BEGIN")
            try:
                yield session
            except BaseException:
                self.close()  # Closing rolls back, whatever state the error left the connection in.
                raise
            session.run("COMMIT")

    @contextmanager
    def session(self) -> Iterator[Transaction]:
        """The connection with no transaction begun."""
        with self._guard, self.explaining_failures():
            try:
                if self._has_grown():
                    self.close()
                yield Transaction(self._connect(), self.clock(), self._layouts)
            finally:
                self._used.set()
                if self._connection is not None and self._someone_waits():
                    self.close()

    @contextmanager
    def lent_to(self, other: Transaction) -> Iterator[None]:
        """Lets an in-memory connection read the private tables, as its default database `store`."""
        with self._guard:
            try:
                self._connect().close()
                path = str(self.workspace.database).replace("'", "''")
                other.run(f"ATTACH '{path}' AS store (READ_ONLY); USE store")
                try:
                    yield
                except BaseException:
                    with suppress(duckdb.Error):
                        other.run("ROLLBACK")
                    raise
                finally:
                    other.run("USE memory; DETACH store")
            finally:
                self.close()

    @contextmanager
    def closed_to_all(self) -> Iterator[None]:
        """No process has the file open meanwhile, so it can be replaced."""
        with self._guard:
            self.close()
            with self._waiting_lock, self._file:
                yield

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            try:
                yield
            except duckdb.Error as error:
                if "read-only" in str(error):
                    self.workspace.require_writable()
                raise
        except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException, OSError) as error:
            self.close()
            raise StoreError(
                f"The workspace {self.workspace.folder} could not be used: {cause_of(error)}. "
                f"{way_out(error, 'has its private database open')} What was committed is kept."
            ) from None

    def close(self) -> None:
        with self._guard:
            connection, self._connection = self._connection, None
            try:
                if connection is not None:
                    connection.close()
            finally:
                self._file.release(force=True)

    def _has_grown(self) -> bool:
        """DuckDB keeps all that it has read or written in memory, until the connection closes."""
        self._sessions += 1
        if self._connection is None or self._sessions % _SESSIONS_BETWEEN_MEMORY_CHECKS:
            return False
        held = self._connection.execute("SELECT sum(memory_usage_bytes) FROM duckdb_memory()").fetchall()
        return bool(held[0][0] > _MOST_BYTES_HELD)

    def _connect(self) -> duckdb.DuckDBPyConnection:
        if self._connection is None:
            self._read_only = self.workspace.is_read_only
            if not self._read_only:
                with self._waiting_lock:
                    self._file.acquire(poll_interval=0.01)
            try:
                connection = duckdb.connect(self.workspace.database, self._read_only, CONFIG)
                self._connection = connection
                connection.execute("SET enable_progress_bar = false")
                self._migrate(connection)
            except BaseException:
                self.close()
                raise
            self._openings += 1
            threading.Thread(target=self._close_when_idle, args=(self._openings,), daemon=True).start()
        return self._connection

    def _migrate(self, connection: duckdb.DuckDBPyConnection) -> None:
        if not self._read_only:
            connection.execute("CREATE TABLE IF NOT EXISTS format (version INTEGER NOT NULL)")
        version = connection.execute("SELECT coalesce(max(version), 0) FROM format").fetchall()[0][0]
        if version > FORMAT_VERSION:
            raise UsageError(
                f"The workspace {self.workspace.folder} has format {version}, from a newer Clausebook; "
                f"this one reads up to {FORMAT_VERSION}. Upgrade Clausebook. Nothing was changed."
            )
        for number, migration in enumerate(MIGRATIONS[version:], version + 1):
            connection.execute(f"BEGIN; {migration}\n; INSERT INTO format VALUES ({number}); COMMIT")

    def _someone_waits(self) -> bool:
        if self._read_only:  # It cannot take the locks, and so lets go of the file at once.
            return True
        try:
            with self._waiting_lock.acquire(timeout=0):
                return False
        except Timeout:
            return True

    def _close_when_idle(self, opening: int) -> None:
        """It keeps no hold of the connection: a daemon thread that frees one at exit aborts the process."""
        while self._connection is not None and self._openings == opening:
            self._used.clear()
            if not self._used.wait(_IDLE_SECONDS):
                with self._guard:
                    if self._openings == opening and not self._used.is_set():
                        self.close()


class GroupCommit(Generic[T, R]):
    """Lets many threads share a transaction, since DuckDB takes about as long for one row as for fifty.

    Call it with an item. It returns that item's result once the item is committed.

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
                self._arrived.wait_for(lambda: len(self._waiting) >= self._gather, _LONGEST_GATHER)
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
