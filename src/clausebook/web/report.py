"""The report: the review app's front end in one HTML file, read-only, with its data inside it."""

import hashlib
import json
import os
import re
import zlib
from base64 import b64encode
from datetime import date
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from clausebook.errors import UsageError
from clausebook.facts import Json
from clausebook.store.database import Database
from clausebook.store.public.review_reader import reviewing, row_id
from clausebook.web.details import details_of
from clausebook.web.results import Results
from clausebook.workspace import Workspace, replacing

_FILES_AT_A_TIME = 200
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w.]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function|const|class) (\w+))", re.MULTILINE)
_STYLE = re.compile(r'<link rel="stylesheet" href="static/([\w.]+)">\n')
_ONLY_FOR_EDITING = ("seen", "undo", "schema", "value", "span", "pointer", "state")


def write_report(workspace: Workspace, file: Path, schema: str | None = None, day: date | None = None) -> int:
    """Returns the number of files in it. With no day, its deadlines count from the day on which it is opened."""
    if file.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{file.name} must end in .html or .xlsx.")
    workspace.require()
    with replacing(file) as draft, Database(workspace) as database, Results(database, schema, day) as results:
        content = _content(results, draft.parent)
        content["about"] |= {"fixedDay": day is not None}
        draft.write_text(_page(content), "utf-8", newline="\n")
    return len(content["files"])


def _content(results: Results, folder: Path) -> dict[str, Json]:
    about, rows = results.about(), results.all_rows()
    paths, packed = results.paths(), {}
    with reviewing(results.workspace, results.today) as reader:
        for start in range(0, len(paths), _FILES_AT_A_TIME):
            some = paths[start : start + _FILES_AT_A_TIME]
            for path, details in details_of(reader, results.columns, some, in_context=True):
                packed[row_id(path)] = _packed(details | {"link": _link(Path(path), folder)})
    overview = {name: each for name, each in results.overview().items() if name not in ("runs", "proposal")}
    return {"about": about, "rows": rows, "files": packed, "overview": overview}


def _packed(details: dict[str, Json]) -> str:
    """Quotes in their context are most of the report, so each file's stay packed until they are asked for."""
    for cell in details["cells"].values():
        for each in (cell, *cell["facts"], *cell["signed"]):
            for name in _ONLY_FOR_EDITING:
                each.pop(name, None)
    return b64encode(
        zlib.compress(json.dumps(details, ensure_ascii=False, separators=(",", ":")).encode())
    ).decode()


def _link(path: Path, folder: Path) -> dict[str, Json]:
    """To the file, or to the one that it is inside: from the disk, and from where the report is."""
    outer = next((each for each in path.parents if each.is_file()), path)
    try:
        relative = quote(Path(os.path.relpath(outer, folder)).as_posix())
    except ValueError:  # It is on another drive.
        relative = None
    return {"absolute": outer.as_uri(), "relative": relative, "inside": outer.name if outer != path else None}


def _page(content: Json) -> str:
    page = _static("index.html")
    style, script = "".join(map(_static, _STYLE.findall(page))), _bundle("start_report.js")
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; connect-src 'self'; img-src data:; "
        f"style-src 'sha256-{_hash(style)}'; script-src 'sha256-{_hash(script)}'"
    )
    # With no "<" in it, nothing in the data can end its element.
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    icon = b64encode(_static("icon.svg").encode()).decode()
    return (
        _STYLE.sub("", page)
        .replace("static/icon.svg", f"data:image/svg+xml;base64,{icon}")
        .replace("<title>", f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<title>')
        .replace("</head>", f"<style>{style}</style>\n</head>")
        .replace(
            '<script type="module" src="static/start_served.js"></script>',
            f'<script id="data" type="application/json">{data}</script>\n<script type="module">{script}</script>',
        )
    )


def _bundle(entry: str) -> str:
    """The modules as one script, each in a function of its own, after those that it imports."""
    parts: dict[str, str] = {}

    def add(name: str) -> None:
        source = _static(name)
        for _, imported in _IMPORT.findall(source):
            if imported not in parts:
                add(imported)
        body = _EXPORT.sub("", _IMPORT.sub(r'const \1 = modules["\2"];', source))
        parts[name] = (
            f'modules["{name}"] = (() => {{\n{body}\nreturn {{ {", ".join(_EXPORT.findall(source))} }};\n}})();'
        )

    add(entry)
    return "\n".join(["const modules = {};", *parts.values()])


def _static(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text("utf-8")


def _hash(source: str) -> str:
    return b64encode(hashlib.sha256(source.encode()).digest()).decode()
