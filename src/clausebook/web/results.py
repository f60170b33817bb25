"""A workspace's results as the front end asks for them. It follows each new publication by itself."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar, cast

from pydantic import BaseModel, Field, FiniteFloat

from clausebook.corrections.own_party import propose
from clausebook.digest import digest
from clausebook.errors import UsageError
from clausebook.export.display import harmless
from clausebook.facts import Json
from clausebook.store import results, sides
from clausebook.store.database import Database
from clausebook.store.public.grid import SIDES, STANDING, STATUS, Filter, Grid, View, Worded
from clausebook.store.public.publish import publish_changes
from clausebook.store.public.results_file import ResultsFile
from clausebook.store.public.review_reader import Row, reviewing, row_id
from clausebook.store.public.sides import parties_by_path
from clausebook.store.results import StoredSchema
from clausebook.text.normalise import comparable
from clausebook.web import cells, details
from clausebook.web.columns import Column, columns_of, described, sources_of

T = TypeVar("T")

PAGE_SIZE = 50
_MOST_WORDS = 20


class NotFoundError(UsageError):
    pass


class TableRequest(BaseModel):
    search: str = ""
    filters: list[
        tuple[str, Literal["is", "has", "look"], list[str]]
        | tuple[str, Literal["min", "max"], list[FiniteFloat]]
    ] = []
    sort: str = View.sort
    descending: bool = False
    page: Annotated[int, Field(ge=0, le=10**6)] = 0

    def view(self) -> View:
        filters = [
            Filter(key, test, [comparable(str(each)) for each in values] if test == "has" else values)
            for key, test, values in self.filters
            if values
        ]
        words = [[*{word.lower(), comparable(word)}] for word in self.search.split()[:_MOST_WORDS]]
        return View(words, filters, self.sort, self.descending, self.page * PAGE_SIZE, PAGE_SIZE)


class Results:
    def __init__(self, database: Database, schema: str | None = None, day: date | None = None) -> None:
        """With no schema, the columns of all. With no day, it is always today."""
        self.database, self.workspace = database, database.workspace
        self._schema, self._day = schema, day
        self._forms: dict[str, Json] = {}
        self._grid = Grid(self.workspace, self.word)
        self._guard = threading.RLock()
        self._cache: dict[str, object] = {}
        self._revision = ""
        self.stored: Mapping[str, StoredSchema] = {}
        self.columns: Mapping[str, Column] = {}
        self._described: list[Json] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._grid.close()

    @property
    def today(self) -> date:
        return self._day or date.today()

    def word(self, key: str, values: Sequence[Json]) -> Worded:
        return cells.worded(self._forms, key, values)

    def revision(self) -> str:
        """Catches up with the published file, and names what is shown now."""
        with self._guard:
            if ResultsFile(self.workspace).is_due():
                publish_changes(self.database)
            status = self.workspace.results.stat()
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, self.workspace.added_columns.exists())
            revision = digest(stamp, str(self.today))[:12]
            if revision != self._revision:
                self._load_columns()
                self._grid.refresh(sources_of(self.columns), self.today)
                self._revision, self._cache = revision, {}
            return revision

    def about(self) -> dict[str, Json]:
        revision = self.revision()
        return {
            "revision": revision,
            "folder": harmless(Path(self._grid.root).name),
            "columns": self._described,
            "today": self.today.isoformat(),
            "pageSize": PAGE_SIZE,
        }

    def all_rows(self) -> Sequence[Json]:
        self.revision()
        return self._grid.all_rows()

    def paths(self) -> list[str]:
        self.revision()
        return self._grid.paths()

    def table(self, asked: TableRequest) -> dict[str, Json]:
        revision, view = self.revision(), asked.view()
        page = self._grid.page(view)
        return {"revision": revision, "matching": page.matching, "total": page.total, "rows": page.rows}

    def choices(self, key: str, containing: str = "") -> list[tuple[str, int]]:
        self.revision()
        return self._grid.choices(key, containing)

    def path_of(self, id_: str) -> str:
        self.revision()
        if re.fullmatch("[0-9a-f]{16}", id_) and (path := self._grid.path_of(int(id_, 16))):
            return path
        raise NotFoundError("That file is not in this workspace. It may have been moved or removed.")

    def details(self, id_: str) -> dict[str, Json]:
        path = self.path_of(id_)

        def load() -> dict[str, Json]:
            with reviewing(self.workspace, self.today) as reader:
                return dict(details.details_of(reader, self.columns, [path]))[path]

        return self.cached(f"details {id_}", load)

    def deadlines(self, id_: str | None = None) -> list[Json]:
        paths = [self.path_of(id_)] if id_ else None

        def load() -> list[Json]:
            with reviewing(self.workspace, self.today) as reader:
                return [*map(details.deadline, reader.deadlines(paths))]

        return self.cached(f"deadlines {id_}", load)

    def doubts(self) -> int:
        def count() -> int:
            with reviewing(self.workspace, self.today) as reader:
                return reader.doubts()

        return self.cached("doubts", count)

    def overview(self) -> dict[str, Json]:
        return self.cached("overview", self._overview)

    def cached(self, name: str, load: Callable[[], T]) -> T:
        """Until the next publication."""
        self.revision()
        cache = self._cache
        if name not in cache:
            cache[name] = load()
        return cast(T, cache[name])

    def _load_columns(self) -> None:
        with self.database.transaction() as tx:
            stored = results.stored_schemas(tx)
        if not self.workspace.added_columns.exists():  # The last of them was removed.
            stored.pop(self.workspace.added_columns.stem, None)
        if not stored:
            raise UsageError("This workspace has no results yet. Start with `clausebook run FOLDER`.")
        if stored != self.stored:
            self.stored, self.columns = stored, columns_of(_chosen(stored, self._schema))
            self._described = described(self.columns)
            self._forms = {each["key"]: each["form"] for each in self._described}

    def _overview(self) -> dict[str, Json]:
        with reviewing(self.workspace, self.today) as reader:
            troubles, runs = reader.troubles(), reader.runs()
        with self.database.transaction() as tx:
            accepted = sides.own_parties(tx)
        fixed = [
            *dict.fromkeys(name for each in self.stored.values() for name in each.settings["own_parties"])
        ]
        proposal = propose(self.workspace, {*parties_by_path(self.workspace)}, [*accepted, *fixed])
        by_rule: dict[str, dict[str, int]] = defaultdict(dict)
        for item, count in self.choices(SIDES):
            rule, _, side = item.rpartition(": ")
            by_rule[rule][side] = count
        counts = {name: dict(self.choices(key)) for name, key in _COUNTED.items()}
        return counts | {
            "contracts": self._grid.page(View(limit=0)).total,
            "rules": [{"rule": rule, "sides": each} for rule, each in by_rule.items()],
            "sides": [*cells.SIDES_IN_WORDS.values()],
            "deadlines": self.deadlines(),
            "troubles": [*map(_trouble, troubles)],
            "doubts": self.doubts(),
            "own": [{"name": harmless(name), "fixed": name in fixed} for name in (*accepted, *fixed)],
            "proposal": proposal and {"name": proposal.name, "contracts": proposal.contracts},
            "runs": [*map(_run, runs)],
        }


_COUNTED = {"standings": STANDING, "statuses": STATUS, "levels": "risk_level"}


def _chosen(stored: Mapping[str, StoredSchema], wanted: str | None) -> Mapping[str, StoredSchema]:
    if not wanted:
        return stored
    for name in (wanted, Path(wanted).stem):
        if name in stored:
            return {name: stored[name]}
    raise UsageError(f"Nothing has been run under the schema {wanted}. Use one of: {', '.join(stored)}.")


def _trouble(row: Row) -> dict[str, Json]:
    """Messages begin with the file's name. Here the cause comes first, so that like failures stand together."""
    said = (row["reason"] if row["status"] == "failed" else row["notes"]) or row["reason"] or ""
    if said.startswith(f"{row['name']} "):
        said = "It" + said.removeprefix(row["name"])
    sentences = re.split(r"(?<=\.) (?=[A-Z])", details.for_readers(said))
    sentences.sort(key=lambda sentence: sentence.startswith(("OCR gave", "Struck-through", "Hidden text")))
    return {
        "file": row_id(row["path"]),
        "name": harmless(row["name"]),
        "status": row["status"],
        "cause": sentences[0],
        "advice": " ".join(sentences[1:]),
    }


def _run(row: Row) -> dict[str, Json]:
    texts = {name: harmless(row[name] or "") for name in ("folder", "schema", "model", "outcome", "reason")}
    return texts | {"when": f"{row['started_at']:%Y-%m-%dT%H:%M:%S}Z", "documents": row["documents"]}
