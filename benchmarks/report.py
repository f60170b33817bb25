"""How publishing, the report and the exports scale: `python -m benchmarks.report FOLDER`.

FOLDER holds contracts, which are run offline, or is a workspace. Either is copied and multiplied.
"""

import argparse
import os
import resource
import shutil
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from clausebook.export.formats import export
from clausebook.flows.extraction import without_prefect
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, open_run
from clausebook.settings import load_settings
from clausebook.store.database import Database
from clausebook.store.public.publish import publish
from clausebook.store.public.query import query
from clausebook.store.public.reader import published
from clausebook.web.report import write_report
from clausebook.workspace import Workspace
from tests.export.browser import chromium_page

_SHIFT = "copy * 100000000"
_COPIES = {
    "files": "path || copy AS path, name || copy AS name, sha256 || copy AS sha256, text_sha || copy AS text_sha",
    "readings": "sha256 || copy AS sha256, text_sha || copy AS text_sha",
    "texts": "text_sha || copy AS text_sha, text || copy AS text",
    "findings": f"id + {_SHIFT} AS id, text_sha || copy AS text_sha",
    "results": f"id + {_SHIFT} AS id, path || copy AS path, sha256 || copy AS sha256, text_sha || copy AS text_sha",
    "facts": f"result_id + {_SHIFT} AS result_id",
    "shown": f"path || copy AS path, result_id + {_SHIFT} AS result_id, "
    f"list_transform(finding_ids, lambda id: id + {_SHIFT}) AS finding_ids",
}
_DRAWN = "do await new Promise((done) => setTimeout(done, 20)); while (table.ariaBusy)"
_ACTIONS = {
    "sort": f"table.rows[0].cells[4].click(); {_DRAWN}",
    "filter": f"location.hash = 'contracts?has.parties=' + (location.hash.endsWith('a') ? 'e' : 'a'); {_DRAWN}",
    "evidence": "table.rows[1].cells[4].click(); await new Promise((done) => setTimeout(done, 300)); "
    "panel.querySelector('[aria-label=Close]').click()",
}


def multiplied(source: Workspace, folder: Path, wanted: int) -> Workspace:
    workspace = Workspace(folder)
    workspace.create()
    shutil.copy(source.database, workspace.database)
    with Database(workspace) as database, database.session() as session:
        session.run("SET enable_progress_bar = false")
        times = -(-wanted // session.value("SELECT count(*) FROM files"))
        for table, changed in _COPIES.items():
            session.run(f"CREATE OR REPLACE TEMP TABLE original AS FROM {table}")
            for copy in range(1, times):
                session.run(
                    f"INSERT INTO {table} SELECT original.* REPLACE ({changed}) "
                    f"FROM original, (SELECT {copy}::BIGINT AS copy)"
                )
    return workspace


def _publish(workspace: Workspace) -> None:
    with Database(workspace) as database:
        publish(database)


def _deadlines(workspace: Workspace) -> None:
    query(workspace, "FROM deadlines")


def _report(workspace: Workspace) -> None:
    write_report(workspace, workspace.folder / "report.html")


def _xlsx(workspace: Workspace) -> None:
    with published(workspace, None) as results:
        export(results, workspace.folder / "results.xlsx")


def _cost(work: Callable[[Workspace], None], workspace: Workspace) -> tuple[float, int]:
    began = time.process_time()
    work(workspace)
    status = Path("/proc/self/status")
    # On Linux, the figure from getrusage includes the parent's peak.
    peak = (
        int(status.read_text().split("VmHWM:")[1].split()[0]) << 10
        if status.exists()
        else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    )
    return time.process_time() - began, peak >> 20


def in_the_browser(file: Path) -> dict[str, float]:
    """Milliseconds of the page's own thread, layout included."""
    with chromium_page() as page:
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent(action: Callable[[], object]) -> float:
            def busy() -> float:
                page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
                metrics = session.send("Performance.getMetrics")["metrics"]
                return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")

            before = busy()
            action()
            return busy() - before

        times = {"open": spent(lambda: (page.goto(file.as_uri()), page.wait_for_selector("tbody tr")))}
        for name, script in _ACTIONS.items():
            runs = [
                spent(lambda script=script: page.evaluate(f"async () => {{ {script} }}")) for _ in range(5)
            ]
            times[name] = statistics.median(runs)
        return times


def _measure(workspace: Workspace, publish_only: bool) -> None:
    costs = {}
    for work in (_publish,) if publish_only else (_publish, _deadlines, _report, _xlsx):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            costs[work.__name__[1:]] = fresh.submit(_cost, work, workspace).result()
    print(f"{query(workspace, 'SELECT count(*) FROM documents').rows[0][0]:,} contracts")
    for name, (seconds, megabytes) in costs.items():
        print(f"  {name}: {seconds:.2f} CPU s, {megabytes} MB at most", flush=True)
    if not publish_only:
        report = workspace.folder / "report.html"
        times = ", ".join(f"{name} {spent:.0f} ms" for name, spent in in_the_browser(report).items())
        print(f"  report of {report.stat().st_size / 1e6:.1f} MB in the browser: {times}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 2000])
    parser.add_argument("--publish-only", action="store_true")
    arguments = parser.parse_args()
    os.environ.setdefault("CLAUSEBOOK_EMBEDDER", "words")
    with TemporaryDirectory() as scratch:
        source = Workspace(arguments.folder)
        if not source.database.exists():
            source = Workspace(Path(scratch, "source"))
            with open_run(
                Order.for_folder(arguments.folder, load_settings(workspace=source.folder)), Watcher()
            ) as run:
                without_prefect(run)
        for size in arguments.sizes:
            workspace = multiplied(source, Path(scratch, str(size)), size)
            _measure(workspace, arguments.publish_only)
            shutil.rmtree(workspace.folder)


if __name__ == "__main__":
    main()
