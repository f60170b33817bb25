"""`clausebook schedule`."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from clausebook.cli import options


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

    from clausebook.cli.progress import Lines
    from clausebook.flows.orders import Orders
    from clausebook.flows.serving import Timetable, serve_schedule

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
