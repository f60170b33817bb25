"""`clausebook run`, and the summary that it prints.

MERGED: `clausebook schedule`.

MERGED: Shows a run's progress on stderr: bars on a terminal, plain lines elsewhere.
"""

import shlex
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Column
from rich.text import Text
from typer import Argument, Exit, Option

from clausebook.cli import options
from clausebook.cli.terminal import complain, counted, one_line, say, say_json
from clausebook.pipeline.tally import Watcher
from clausebook.summary import Estimate, Summary


class Lines(Watcher):
    def __init__(self) -> None:
        self._guard = threading.Lock()

    def advanced(self, stage: str, finished: int, total: int, detail: str = "") -> None:
        self.note(f"{stage} {finished}/{total} {detail}".rstrip())

    def note(self, message: str) -> None:
        with self._guard:
            complain(one_line(message))


class _Bars(Watcher):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._guard = threading.Lock()
        self._bars: dict[str, TaskID] = {}

    def advanced(self, stage: str, finished: int, total: int, detail: str = "") -> None:
        with self._guard:
            if stage not in self._bars:
                self._bars[stage] = self._progress.add_task(stage, detail="")
            self._progress.update(self._bars[stage], completed=finished, total=total, detail=one_line(detail))

    def note(self, message: str) -> None:
        self._progress.console.print(Text(one_line(message)))


@contextmanager
def watching() -> Iterator[Watcher]:
    console = Console(stderr=True)
    if not (sys.stderr.isatty() and console.is_interactive):
        yield Lines()
        return
    detail = TextColumn("{task.fields[detail]}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = (
        TextColumn("{task.description}"),
        BarColumn(24),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        detail,
    )
    with Progress(*columns, console=console, expand=True, redirect_stdout=False) as progress:
        yield _Bars(progress)


_MOST_FAILURES = 20


def run(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A folder of contracts, or one file.")],
    schema: options.SchemaOption = None,
    model: options.ModelOption = None,
    api_base: options.ApiBaseOption = None,
    concurrency: options.ConcurrencyOption = None,
    context_window: options.WindowOption = None,
    reading: options.ReadingOption = None,
    max_cost: options.MaxCostOption = None,
    max_tokens: options.MaxTokensOption = None,
    refresh: Annotated[bool, Option("--refresh", help="Redo paid results that are stale.")] = False,
    redo: options.RedoOption = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Count documents, calls, tokens and cost. Make no call.")
    ] = False,
    no_ocr: options.NoOcrOption = False,
    scheduler: options.SchedulerOption = None,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Extract facts from the contracts in a folder. Finished work is never done twice."""
    from clausebook.flows.launch import launch
    from clausebook.settings import load_settings

    settings = load_settings(
        schema=schema,
        model=model,
        api_base=api_base,
        concurrency=concurrency,
        context_window=context_window,
        reading=reading,
        max_cost=max_cost,
        max_tokens=max_tokens,
        ocr=False if no_ocr else None,
        scheduler=scheduler,
        workspace=workspace,
    )
    if dry_run:
        from clausebook.pipeline.dry_run import estimate

        with watching() as watcher:
            expected = estimate(folder, settings, watcher, refresh, redo)
        return say_json(asdict(expected)) if as_json else say("\n".join(_estimate_lines(expected)))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with watching() as watcher:
        summary = launch(folder, settings, watcher, refresh, redo)
    if as_json:
        say_json(asdict(summary))
    else:
        say("\n".join(summary_lines(summary)))
    if summary.stopped:
        sys.stdout.flush()
        complain(f"\nThe run stopped early. {summary.stopped}")
    raise Exit(0 if summary.ok else 1)


def summary_lines(summary: Summary) -> list[str]:
    counts = [
        ("done", summary.done, ""),
        ("to review", summary.needs_review, "see the review_queue table" if summary.needs_review else ""),
        ("failed", summary.failed, ""),
        ("reused", summary.reused, "of these, served from checkpoints" if summary.reused else ""),
    ]
    seldom = [
        ("pending", summary.pending, "left for the next run"),
        ("stale", summary.stale, "outdated and kept; --refresh redoes them"),
        ("removed", summary.removed, "no longer in the folder"),
    ]
    lines = [
        "",
        f"{counted(summary.documents, 'document')}, {summary.schema}, {summary.model}, {summary.seconds:g} s",
    ]
    lines += [
        f"  {label:<10}{n:>6,}  {hint}".rstrip() for label, n, hint in counts + [c for c in seldom if c[1]]
    ]
    if summary.failures:
        lines += ["", "Failed:"]
        for failure in summary.failures[:_MOST_FAILURES]:
            named = (
                failure.reason
                if failure.reason.startswith(failure.name)
                else f"{failure.name}: {failure.reason}"
            )
            lines.append(f"  {one_line(named)}")
        if len(summary.failures) > _MOST_FAILURES:
            lines.append(f"  and {len(summary.failures) - _MOST_FAILURES:,} more: see `clausebook status`")
    found = [f"Results  {_short(summary.results)}", f"Try      {_query_to_try(summary)}"]
    return [*lines, "", *spending_lines(summary), *found]


def spending_lines(summary: Summary) -> list[str]:
    tokens = (
        f"{summary.prompt_tokens:,} in, {summary.completion_tokens:,} out, {counted(summary.calls, 'call')}"
    )
    unseen = (
        f", and whatever {counted(summary.unanswered, 'unanswered call')} cost" if summary.unanswered else ""
    )
    return [f"Tokens   {tokens}", f"Cost     {_dollars(summary.cost)}{unseen}"]


def _estimate_lines(expected: Estimate) -> list[str]:
    counts = (
        ("to extract", expected.to_extract),
        ("reused", expected.reused),
        ("unreadable", expected.unreadable),
    )
    tokens = f"about {expected.prompt_tokens:,} in and {expected.completion_tokens:,} out"
    cost = _dollars(expected.cost)
    if expected.calls:
        tokens += f"; {expected.most_tokens:,} with the longest replies"
    if expected.cost:
        cost = f"about {cost}; {_dollars(expected.most_cost)} with the longest replies"
    return [
        "",
        f"Dry run: {counted(expected.documents, 'document')}, {expected.schema}, {expected.model}",
        *(f"  {label:<11}{n:>6,}" for label, n in counts),
        "",
        f"Calls    {expected.calls:,}" + (", and any repairs and retries" if expected.calls else ""),
        f"Tokens   {tokens if expected.calls else 0}",
        f"Cost     {cost}",
    ]


def _dollars(cost: float | None) -> str:
    return "unknown (set input_price and output_price)" if cost is None else f"${cost:,.4f}"


def _query_to_try(summary: Summary) -> str:
    query = "SELECT name, field, value, page FROM facts WHERE value IS NOT NULL LIMIT 20"
    if summary.schema == "contract":
        query = "SELECT name, party_b, effective_date, term, risk_level FROM contract"
    # `make run` works without the virtual environment being active, and so should this.
    script = Path(sys.executable).with_name("clausebook")
    program = (
        "clausebook" if shutil.which("clausebook") or not script.exists() else shlex.quote(_short(script))
    )
    return f'{program} sql --workspace {shlex.quote(_short(summary.results.parent))} "{query}"'


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def schedule(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A folder of contracts.")],
    cron: Annotated[str, Option("--cron", metavar="EXPR", help='When to extract, such as "0 2 * * *".')],
    timezone: Annotated[
        str | None,
        Option("--timezone", metavar="ZONE", help="Such as Asia/Shanghai. [default: this machine's]"),
    ] = None,
    prune_cron: Annotated[
        str, Option("--prune-cron", metavar="EXPR", help="When to prune memory.")
    ] = "30 4 * * 0",
    port: Annotated[int, Option("--port", help="For Prefect's server, where none is configured.")] = 4200,
    schema: options.SchemaOption = None,
    model: options.ModelOption = None,
    api_base: options.ApiBaseOption = None,
    concurrency: options.ConcurrencyOption = None,
    context_window: options.WindowOption = None,
    reading: options.ReadingOption = None,
    max_cost: options.MaxCostOption = None,
    max_tokens: options.MaxTokensOption = None,
    no_ocr: options.NoOcrOption = False,
    scheduler: options.SchedulerOption = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Run on a timetable, through Prefect, until stopped. A cap holds for each run."""
    from tzlocal import get_localzone_name

    from clausebook.flows.schedule import Orders, Timetable, serve_schedule

    flags = {
        "schema": schema,
        "model": model,
        "api_base": api_base,
        "concurrency": concurrency,
        "context_window": context_window,
        "reading": reading,
        "max_cost": max_cost,
        "max_tokens": max_tokens,
        "ocr": False if no_ocr else None,
        "scheduler": scheduler,
        "workspace": workspace,
    }
    timetable = Timetable(cron, prune_cron, timezone or get_localzone_name() or "UTC")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve_schedule(Orders(folder.expanduser().resolve(), flags), timetable, port, Lines())
