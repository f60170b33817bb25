"""`clausebook run` with the summary that it prints, and `clausebook schedule`."""

import shlex
import shutil
import signal
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

from clausebook.cli import family, options
from clausebook.cli.terminal import complain, counted, one_line, say, say_json
from clausebook.export.display import in_words, shortened
from clausebook.summary import Estimate, Summary

_MOST_AMENDMENTS = 5
_MOST_FAILURES = 20
_WIDEST_VALUE = 40
_SETTING_FLAGS = (
    "schema", "model", "api_base", "concurrency", "context_window", "reading", "max_cost", "max_tokens",
    "scheduler", "workspace",
)  # fmt: skip


def run(
    context: Context,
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
    from clausebook.cli.progress import watching
    from clausebook.flows.launch import launch
    from clausebook.settings import load_settings

    settings = load_settings(**setting_flags(context))
    if dry_run:
        from clausebook.pipeline.dry_run import estimate
        from clausebook.workspace import Workspace

        with watching() as watcher:
            expected = estimate(folder, settings, watcher, refresh, redo)
        if (added := Workspace(settings.workspace).added_columns).exists() and expected.schema != added.stem:
            complain(
                f"A run also fills in the added columns. Count those with --schema {shlex.quote(str(added))}."
            )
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


def setting_flags(context: Context) -> dict[str, Any]:
    """Those flags of `run`, `schedule` or `evaluate` that override a setting. None where one is not given."""
    given = context.params
    return {name: given.get(name) for name in _SETTING_FLAGS} | {"ocr": False if given["no_ocr"] else None}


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
        ("moved", summary.moved, "came here from another folder, with their history"),
        ("removed", summary.removed, "no longer in the folder"),
    ]
    lines = [
        "",
        f"{counted(summary.documents, 'document')}, {summary.schema}, {summary.model}, {summary.seconds:g} s",
    ]
    lines += [
        f"  {label:<10}{n:>6,}  {hint}".rstrip() for label, n, hint in counts + [c for c in seldom if c[1]]
    ]
    lines += _learning_lines(summary) + _amendment_lines(summary)
    if summary.weak_values:
        weak = counted(summary.weak_values, "value")
        lines += ["", f"{weak} of low confidence: `clausebook review` asks first what would teach the most."]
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
    if proposal := summary.proposal:
        name = one_line(proposal.name)
        lines += [
            "",
            f"{name} is a party to {proposal.contracts:,} of {counted(proposal.of, 'contract')}. If that is you, "
            "say so once, and party B and the risks are read from your side:",
            f"  {_command(summary, 'own')} {'-- ' * name.startswith('-')}{shlex.quote(name)}",
        ]
    found = [f"Results  {_short(summary.results)}", f"Try      {_query_to_try(summary)}"]
    return [*lines, "", *spending_lines(summary), *_added_column_lines(summary.added_columns), *found]


def _added_column_lines(added: Summary | None) -> list[str]:
    if added is None:
        return []
    read = counted(added.done + added.needs_review - added.reused, "contract")
    cost = f", in {counted(added.calls, 'more call')} costing {_dollars(added.cost)}" if added.calls else ""
    return [
        one_line(
            f"Columns  those added in the app were filled in for {read}{cost}. {added.stopped or ''}".strip()
        )
    ]


def _amendment_lines(summary: Summary) -> list[str]:
    lines = [f"  {line}" for each in summary.amended[:_MOST_AMENDMENTS] for line in family.lines_of(each)]
    if (more := summary.new_amendments - _MOST_AMENDMENTS) > 0:
        lines.append(f"  and {more:,} more: see the tables amendments and in_force")
    return ["", "Amendments:", *lines] if lines else []


def _learning_lines(summary: Summary) -> list[str]:
    lines = []
    for each in summary.learned:
        examples = counted(each.examples, "example") if each.examples else "its examples taken out"
        changed = f", which changed {counted(each.changed, 'contract')}" if each.changed else ""
        lines.append(f"  {each.field}: read with {examples}{changed}")
        for change in each.first_changes:
            old, new = (shortened(in_words(v), _WIDEST_VALUE) or "none" for v in (change.old, change.new))
            lines.append(f"    {change.name}: {old} → {new}")
    if any(each.changed > len(each.first_changes) for each in summary.learned):
        lines.append("  All are in the changes table, with the cause 'learning'.")
    return ["", "Learned:", *map(one_line, lines)] if lines else []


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
    return f'{_command(summary, "sql")} "{query}"'


def _command(summary: Summary, name: str) -> str:
    # `make run` works without the virtual environment being active, and so should this.
    script = Path(sys.executable).with_name("clausebook")
    program = (
        "clausebook" if shutil.which("clausebook") or not script.exists() else shlex.quote(_short(script))
    )
    return f"{program} {name} --workspace {shlex.quote(_short(summary.results.parent))}"


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def schedule(
    context: Context,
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

    from clausebook.cli.progress import Lines
    from clausebook.flows.schedule import ScheduleOptions, Timetable, serve_schedule

    timetable = Timetable(cron, prune_cron, timezone or get_localzone_name() or "UTC")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve_schedule(
            ScheduleOptions(folder.expanduser().resolve(), setting_flags(context)), timetable, port, Lines()
        )
