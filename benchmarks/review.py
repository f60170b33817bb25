"""The review app among 10,000 contracts and among 100: `python -m benchmarks.review FOLDER`.

FOLDER holds at most 100 contracts, some of them PDFs. They are run offline and multiplied to each size. The two
servers are asked in turn. Each job is timed in a browser, by the clock, and over HTTP, in the server's CPU.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import pypdfium2 as pdfium
from PIL import Image

from benchmarks.correction import CONTRACT, NAME
from benchmarks.report import multiplied
from clausebook.flows.extraction import without_prefect
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, open_run
from clausebook.settings import load_settings
from clausebook.store.public.query import query
from clausebook.store.public.review_reader import row_id
from clausebook.workspace import Workspace
from tests.export.browser import chromium_page
from tests.web.app import App

_WIDTH = 1200
_CORRECTIONS = {"correction": ("Ohio", "Maine"), "correction to other words of the contract": ("Nevada",)}
"""The second kind also has the archive searched for the sentence that was overlooked."""
_WORDS = ("indemnify", "arbitration", "insurance", "audit", "dredger")
_SHOWN = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


@dataclass(frozen=True)
class Server:
    app: App
    process: psutil.Process
    workspace: Workspace

    def cpu(self) -> float:
        """Seconds, with its workers'. Linux counts them to the nanosecond."""
        processes = (self.process, *self.process.children(recursive=True))
        return sum(time.clock_gettime((~each.pid << 3) | 2) for each in processes)


def _run(folder: Path, workspace: Path) -> Workspace:
    with open_run(Order.for_folder(folder, load_settings(workspace=workspace)), Watcher()) as run:
        without_prefect(run)
    return Workspace(workspace)


def prepared(folder: Path, scratch: Path, size: int) -> Workspace:
    """With one more contract, which is not multiplied, to correct."""
    if (workspace := Workspace(scratch / str(size))).results.exists():
        return workspace
    multiplied(_run(folder, scratch / "source"), workspace.folder, size)
    (scratch / "one").mkdir(exist_ok=True)
    (scratch / "one" / NAME).write_text(CONTRACT)
    return _run(scratch / "one", workspace.folder)


@contextmanager
def _served(workspace: Workspace) -> Iterator[Server]:
    command = [sys.executable, "-m", "clausebook", "serve", "--port=0", "--no-open"]
    with subprocess.Popen(
        [*command, f"--workspace={workspace.folder}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        try:
            assert process.stdout
            server = Server(App(process.stdout.readline().strip()), psutil.Process(process.pid), workspace)
            megabytes = server.process.memory_info().rss >> 20
            print(
                f"{workspace.folder.name} contracts: ready after {server.cpu():.1f} CPU s, in {megabytes} MB"
            )
            yield server
        finally:
            process.terminate()


def _compare(name: str, costs: Sequence[Callable[[int], float]], repeats: int) -> None:
    """The first turn warms up, and is not counted."""
    turns = [[cost(turn) for cost in costs] for turn in range(repeats + 1)][1:]
    small, large = (1000 * statistics.median(each) for each in zip(*turns, strict=True))
    print(f"  {name}: {large:.0f} ms / {small:.0f} ms = {large / small:.2f}", flush=True)


def _one(server: Server) -> str:
    return row_id(str(server.workspace.folder.parent / "one" / NAME))


def _edit(server: Server, **edit: str) -> dict[str, str]:
    seen = server.app.api(f"files/{_one(server)}")["cells"]["governing_law"]["seen"]
    return {"key": "governing_law", "seen": seen} | edit


def _undo(server: Server) -> None:
    server.app.api(f"files/{_one(server)}/cells", _edit(server, action="undo"))


def _over_http(server: Server) -> dict[str, Callable[[int], float]]:
    app = server.app

    def timed(work: Callable[[], object]) -> float:
        before = server.cpu()
        work()
        return server.cpu() - before

    def correct(laws: Sequence[str], turn: int) -> float:
        edit = _edit(server, action="correct", value=laws[turn % len(laws)])
        cost = timed(lambda: (app.api(f"files/{_one(server)}/cells", edit), app.api("about"), app.rows()))
        _undo(server)
        return cost

    def filtered(turn: int) -> float:
        filters = [["risk_level", "is", ["Low", "Medium", "High"]], ["parties", "has", ["aeino"[turn % 5]]]]
        return timed(lambda: app.rows(filters=filters, sort="effective_date"))

    return {
        "open": lambda _: timed(lambda: (app.send(""), app.api("about"), app.rows())),
        "filter": filtered,
        "search": lambda turn: timed(lambda: app.rows(search=_WORDS[turn % len(_WORDS)])),
        **{name: partial(correct, laws) for name, laws in _CORRECTIONS.items()},
    }


def _in_a_browser(server: Server, page: Any) -> dict[str, Callable[[int], float]]:
    def timed(action: Callable[[], object], done: str) -> float:
        began = time.perf_counter()
        action()
        page.wait_for_selector(done, state="attached")
        page.evaluate(_SHOWN)
        return time.perf_counter() - began

    def open_(view: str = "") -> float:
        page.goto("about:blank")
        return timed(lambda: page.goto(f"{server.app.address}#contracts?{view}"), "#count")

    def change_view(view: str) -> float:
        open_()
        script = f"table.tBodies[0].id = 'old'; location.hash = {json.dumps(f'contracts?{view}')}"
        return timed(lambda: page.evaluate(script), "#table tbody:not(#old)")

    def correct(laws: Sequence[str], turn: int) -> float:
        open_(f"has.@name={NAME}&file={_one(server)}&cell=governing_law")
        page.get_by_role("button", name="Edit").click()
        page.get_by_label("The right value").fill(law := laws[turn % len(laws)])
        cost = timed(lambda: page.keyboard.press("Enter"), f'td:has-text("{law}")')
        page.goto("about:blank")
        _undo(server)
        return cost

    return {
        "open": lambda _: open_(),
        "filter": lambda turn: change_view(f"has.parties={'aeino'[turn % 5]}&sort=effective_date"),
        "search": lambda turn: change_view(f"q={_WORDS[turn % len(_WORDS)]}"),
        **{name: partial(correct, laws) for name, laws in _CORRECTIONS.items()},
    }


def _pages(server: Server) -> None:
    """A page that has not been drawn before, with its highlight, against pdfium loading and drawing that page."""
    sql = (
        "SELECT path, page, min(char_start), arg_min(char_end, char_start) FROM facts "
        "WHERE lower(name) LIKE '%.pdf' AND page IS NOT NULL GROUP BY ALL ORDER BY ALL LIMIT 150"
    )
    ours, bare, opening, last = [], [], [], None
    for path, number, start, end in query(server.workspace, sql).rows:
        file, before = f"files/{row_id(path)}", server.cpu()
        if path != last:
            server.app.api(f"{file}/outline")
            pdf, last = pdfium.PdfDocument(path), path
            opening.append(server.cpu() - before)
        before = server.cpu()
        server.app.api(f"{file}/marks", start=start, end=end)
        picture = server.app.api(f"{file}/pages/{number}", width=_WIDTH)
        ours.append(server.cpu() - before)
        began = time.process_time()
        page = pdf[number - 1]
        drawn = page.render(scale=_WIDTH / page.get_width())
        bare.append(time.process_time() - began)
        assert abs(Image.open(BytesIO(picture)).height - drawn.height) <= 1
    print(
        f"  {len(ours)} pages with a highlight, {_WIDTH} pixels wide: {1000 * statistics.mean(ours):.1f} ms / "
        f"pdfium's {1000 * statistics.mean(bare):.1f} ms = {sum(ours) / sum(bare):.2f}; "
        f"opening a file first takes {1000 * statistics.median(opening):.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs=2, default=[100, 10_000])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="A folder in which to keep the multiplied workspaces.")
    arguments = parser.parse_args()
    os.environ.setdefault("CLAUSEBOOK_EMBEDDER", "words")
    with TemporaryDirectory() as temporary, ExitStack() as stack:
        scratch = (arguments.keep or Path(temporary)).resolve()
        workspaces = [prepared(arguments.folder, scratch, size) for size in arguments.sizes]
        servers = [stack.enter_context(_served(each)) for each in workspaces]
        print("The server's CPU, large / small")
        jobs = [_over_http(each) for each in servers]
        for name in jobs[0]:
            _compare(name, [each[name] for each in jobs], arguments.repeats)
        _pages(servers[1])
        print("In Chromium, by the clock, large / small")
        page = stack.enter_context(chromium_page())
        page.context.set_offline(False)
        jobs = [_in_a_browser(each, page) for each in servers]
        for name in jobs[0]:
            _compare(name, [each[name] for each in jobs], arguments.repeats)


if __name__ == "__main__":
    main()
