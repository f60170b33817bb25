"""The review app's addresses. Each handler runs in a thread, and gives data for the front end."""

import json
import re
from collections.abc import Awaitable, Callable
from importlib.resources import files
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from clausebook.errors import ClausebookError, UsageError
from clausebook.export.display import harmless
from clausebook.extractors.schema import parse_schema
from clausebook.facts import Json, Span
from clausebook.job import offline_job, read_options
from clausebook.settings import Settings
from clausebook.web import added_columns, queue
from clausebook.web.added_columns import Question
from clausebook.web.edits import ChangedMeanwhileError, Edit, Edits, FamilyEdit, Place
from clausebook.web.originals import Originals
from clausebook.web.results import NotFoundError, Results, TableRequest
from clausebook.web.runs import OFFLINE, Runs, Task

_MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_LARGEST_BODY = 2**20
_STATUSES: dict[type, int] = {NotFoundError: 404, ChangedMeanwhileError: 409}

Handler = Callable[[Request, bytes], Json]


class OwnCompany(BaseModel):
    name: str
    undo: bool = False


class Go(BaseModel):
    confirmed: bool = False
    """The estimate has been seen."""


class Removal(Go):
    key: str


class ReviewApp:
    def __init__(self, results: Results, settings: Settings) -> None:
        self._results, self._settings = results, settings
        self.originals = Originals(results, read_options(settings))
        self._edits = Edits(results, self.originals, settings)
        self._runs = Runs(results, settings)
        self._static = {
            each.name: each.read_bytes() for each in files(__package__).joinpath("static").iterdir()
        }

    def close(self) -> None:
        for each in (self._runs, self._edits, self.originals):
            each.close()

    def routes(self) -> list[Route]:
        results, originals, settings = self._results, self.originals, self._settings
        handlers: dict[str, Handler] = {
            "GET /": lambda r, _: self._file("index.html"),
            "GET /static/{name}": lambda r, _: self._file(r.path_params["name"]),
            "GET /api/about": lambda r, _: self._about(),
            "GET /api/state": lambda r, _: self._runs.state() | {"revision": results.revision()},
            "GET /api/table": lambda r, _: results.table(
                TableRequest.model_validate_json(r.query_params.get("view", "{}"))
            ),
            "GET /api/choices": lambda r, _: results.choices(_key(r), r.query_params.get("has", "")),
            "GET /api/overview": lambda r, _: results.overview(),
            "GET /api/doubts": lambda r, _: results.doubts(),
            "GET /api/queue": lambda r, _: queue.doubts(results, settings),
            "GET /api/examples": lambda r, _: queue.examples(results, settings, _key(r)),
            "GET /api/accuracy": lambda r, _: queue.accuracy(results, settings, _key(r)),
            "GET /api/files/{id}": lambda r, _: results.details(_id(r)),
            "GET /api/files/{id}/deadlines": lambda r, _: results.deadlines(_id(r)),
            "GET /api/files/{id}/outline": lambda r, _: originals.outline(_id(r)),
            "GET /api/files/{id}/text": lambda r, _: originals.text(_id(r)),
            "GET /api/files/{id}/marks": self._marks,
            "GET /api/files/{id}/pages/{page:int}": self._picture,
            "GET /api/files/{id}/pages/{page:int}/words": lambda r, _: originals.words(
                _id(r), r.path_params["page"]
            ),
            "GET /api/files/{id}/original": self._original,
            "POST /api/read": lambda r, body: self._edits.read(Place.model_validate_json(body)),
            "POST /api/files/{id}/cells": self._change,
            "POST /api/files/{id}/family": self._change_family,
            "POST /api/own": self._own,
            "POST /api/columns": self._add_column,
            "POST /api/columns/remove": self._remove_column,
            "POST /api/runs": self._run,
            "POST /api/runs/stop": lambda r, _: self._runs.stop(),
        }
        return [
            Route(path, _endpoint(handler), methods=[method])
            for (method, path), handler in zip(map(str.split, handlers), handlers.values(), strict=True)
        ]

    def _file(self, name: str) -> Response:
        if name not in self._static:
            raise NotFoundError("There is no such file.")
        return Response(self._static[name], media_type=_MEDIA_TYPES[name.rpartition(".")[2]])

    def _about(self) -> Json:
        about, file = self._results.about(), self._results.workspace.added_columns
        added = [key for key, column in self._results.columns.items() if column.schemas == [file.stem]]
        return about | {
            "model": harmless(self._settings.model),
            "added": added,
            "addedFile": harmless(str(file)),
        }

    def _marks(self, request: Request, _: bytes) -> Json:
        return self.originals.marks(_id(request), Span(_count(request, "start"), _count(request, "end")))

    def _picture(self, request: Request, _: bytes) -> Response:
        width = _count(request, "width")
        picture = self.originals.picture(_id(request), request.path_params["page"], width)
        return Response(picture, media_type="image/jpeg")

    def _original(self, request: Request, _: bytes) -> Response:
        """Only a PDF is opened in the browser. Any other file might be a page with scripts."""
        name, data = self.originals.original(_id(request))
        is_pdf = data.startswith(b"%PDF-")
        disposition = (
            f"{'inline' if is_pdf else 'attachment'}; filename*=UTF-8''{quote(harmless(name), safe='')}"
        )
        media_type = "application/pdf" if is_pdf else "application/octet-stream"
        return Response(data, media_type=media_type, headers={"Content-Disposition": disposition})

    def _change(self, request: Request, body: bytes) -> Json:
        edit = Edit.model_validate_json(body)
        outcome = self._edits.change(_id(request), edit)
        column = self._results.columns[edit.key]
        # The offline engine is free, and reads one field again quickly.
        if learns := bool(outcome.get("teaches") and column.is_own):
            self._runs.start(Task(f"Learning {column.heading}", (outcome["teaches"],), OFFLINE))
        return outcome | {"learns": learns, "file": self._results.details(_id(request))}

    def _change_family(self, request: Request, body: bytes) -> Json:
        self._edits.change_family(_id(request), FamilyEdit.model_validate_json(body))
        return {"file": self._results.details(_id(request))}

    def _own(self, _: Request, body: bytes) -> Json:
        asked = OwnCompany.model_validate_json(body)
        return {"contracts": self._edits.own(asked.name, asked.undo)}

    def _add_column(self, _: Request, body: bytes) -> Json:
        asked, workspace = Question.model_validate_json(body), self._results.workspace
        self._results.revision()
        field, schema = added_columns.with_question(self._results, asked)
        task = self._runs.task(f"Filling in {harmless(asked.name)}", [workspace.added_columns.stem])
        if not self._runs.is_paid:
            job = offline_job(self._settings, parse_schema(workspace.added_columns.stem, schema))
            job.engine.check(job.task)
        elif not asked.confirmed:
            return {"estimate": self._runs.estimate(task, schema)}
        added_columns.save(workspace, schema)
        self._runs.start(task)
        return {"key": field}

    def _remove_column(self, _: Request, body: bytes) -> Json:
        workspace = self._results.workspace
        asked = Removal.model_validate_json(body)
        schema = added_columns.without(workspace, asked.key)
        if not schema["properties"]:
            added_columns.save(workspace, schema)
            return {}
        # The other columns' records are made again, and any new file is read.
        task = self._runs.task("Removing the column", [workspace.added_columns.stem])
        if (
            self._runs.is_paid
            and not asked.confirmed
            and (cost := self._runs.estimate(task, schema))["calls"]
        ):
            return {"estimate": cost}
        added_columns.save(workspace, schema)
        self._runs.start(task)
        return {}

    def _run(self, _: Request, body: bytes) -> Json:
        self._results.revision()
        task = self._runs.task("Reading the folder")
        if self._runs.is_paid and not Go.model_validate_json(body).confirmed:
            return {"estimate": self._runs.estimate(task)}
        self._runs.start(task)
        return {}


def _id(request: Request) -> str:
    return str(request.path_params["id"])


def _key(request: Request) -> str:
    return request.query_params.get("key", "")


def _count(request: Request, name: str) -> int:
    if not re.fullmatch("[0-9]{1,12}", given := request.query_params.get(name, "")):
        raise UsageError(f"The request needs a whole number for {name}.")
    return int(given)


def _endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    def respond(request: Request, body: bytes) -> Response:
        try:
            answer = handler(request, body)
        except ClausebookError as error:
            status = _STATUSES.get(type(error), 400 if isinstance(error, UsageError) else 422)
            return _json({"error": harmless(str(error))}, status)
        except ValidationError as error:
            problem = error.errors()[0]
            return _json({"error": f"The request is wrong at {problem['loc']}: {problem['msg']}."}, 400)
        return answer if isinstance(answer, Response) else _json(answer)

    async def endpoint(request: Request) -> Response:
        body = b""
        async for part in request.stream():
            if len(body := body + part) > _LARGEST_BODY:
                return _json({"error": "That is too long to save."}, 413)
        return await run_in_threadpool(respond, request, body)

    return endpoint


def _json(value: Json, status: int = 200) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), status, media_type="application/json")
