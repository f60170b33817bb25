"""What to ask a person next: the doubts of the whole table, or the examples that one column needs."""

from clausebook.corrections.queue import in_teaching_order
from clausebook.export.display import harmless
from clausebook.facts import Json
from clausebook.pipeline.accuracy import field_standings
from clausebook.pipeline.progress import Watcher
from clausebook.settings import Settings
from clausebook.store.public.review_reader import Row, reviewing, row_id
from clausebook.web.columns import Column
from clausebook.web.details import for_readers
from clausebook.web.results import NotFoundError, Results

_AT_A_TIME = 300
_EXAMPLES = 5


def doubts(results: Results, settings: Settings) -> dict[str, Json]:
    """One stop for each cell in doubt, and for each file that is in doubt as a whole."""
    stops = _stops(results, settings)
    return {"total": len(stops), "stops": stops[:_AT_A_TIME]}


def examples(results: Results, settings: Settings, key: str) -> dict[str, Json]:
    """The column's doubts that would teach it most, and then the values that it is least sure of."""
    column = _column(results, key)
    stops = [each for each in _stops(results, settings) if each["key"] == key][:_EXAMPLES]
    with reviewing(results.workspace, results.today) as reader:
        more = reader.least_sure(column.schemas[0], column.field.name, _EXAMPLES)
    asked = {each["file"] for each in stops}
    stops += [_stop(row | {"problem": "example"}, key) for row in more if row_id(row["path"]) not in asked]
    return {"total": len(stops[:_EXAMPLES]), "stops": stops[:_EXAMPLES]}


def accuracy(results: Results, settings: Settings, key: str) -> dict[str, Json]:
    column = _column(results, key)
    standings = results.cached("accuracy", lambda: field_standings(results.database, settings, Watcher()))
    for each in standings:
        if each.field == column.field.name and each.schema in column.schemas:
            return {"examples": each.examples, "right": each.right, "note": each.note and harmless(each.note)}
    return {"examples": 0, "right": None, "note": None}


def _column(results: Results, key: str) -> Column:
    results.revision()
    if key not in results.columns:
        raise NotFoundError("That column is not in the table yet.")
    return results.columns[key]


def _stops(results: Results, settings: Settings) -> list[Json]:
    def load() -> list[Json]:
        keys = {
            (schema, each.field.name): key for key, each in results.columns.items() for schema in each.schemas
        }
        stops: dict[tuple[str, str | None], Json] = {}
        for row in in_teaching_order(results.database, settings, None):
            key = row["field"] if row["problem"] == "in_force" else keys.get((row["schema"], row["field"]))
            if key in results.columns or row["field"] is None:
                stops.setdefault((row["path"], key), _stop(row, key))
        return [*stops.values()]

    return results.cached("queue", load)


def _stop(row: Row, key: str | None) -> Json:
    stop = {"file": row_id(row["path"]), "name": harmless(row["name"]), "key": key, "problem": row["problem"]}
    return stop if key else stop | {"reason": for_readers(row["reason"])}
