"""The report: one HTML file that needs no network. Its script only ever sets text, never markup."""

import hashlib
import json
from base64 import b64encode
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment

from clausebook.errors import UsageError
from clausebook.export.report.content import content_of
from clausebook.store.public.reader import Published
from clausebook.workspace import replacing

_SCRIPTS = ("parts.js", "evidence.js", "charts.js", "table.js")


def write_report(results: Published, file: Path) -> int:
    """Returns the number of files in it."""
    if file.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{file.name} must end in .html.")
    with replacing(file) as draft:
        content = content_of(results)
        style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
        # With no "<" in it, nothing in the data can end its element.
        data = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
        page = Environment(autoescape=True).from_string(_asset("page.j2"))
        parts = page.generate(
            content, style=style, script=script, data=data, style_hash=_hash(style), script_hash=_hash(script)
        )
        with draft.open("w", encoding="utf-8", newline="\n") as out:
            out.writelines(parts)
    return len(content["contracts"])


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _hash(source: str) -> str:
    return b64encode(hashlib.sha256(source.encode()).digest()).decode()
