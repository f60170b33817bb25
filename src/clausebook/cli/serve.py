"""`clausebook serve`."""

import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import Annotated

from typer import Option

from clausebook.cli import options
from clausebook.cli.terminal import complain, say


def serve(
    port: Annotated[
        int | None,
        Option(
            "--port", metavar="N", min=0, max=65535, help="0 takes a free one. [default: 8765, if it is free]"
        ),
    ] = None,
    no_open: Annotated[bool, Option("--no-open", help="Only print the address.")] = False,
    model: options.ModelOption = None,
    api_base: options.ApiBaseOption = None,
    context_window: options.WindowOption = None,
    max_cost: options.MaxCostOption = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Review in the browser: the table, each value on its page, corrections and new columns."""
    from clausebook.settings import load_settings
    from clausebook.web.server import serving

    settings = load_settings(
        workspace=workspace, model=model, api_base=api_base, context_window=context_window, max_cost=max_cost
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(settings, port) as served:
        say(served.address)
        sys.stdout.flush()
        complain(
            "Open this address to review. Whoever has it on this machine can read and correct. Ctrl-C stops."
        )
        if not no_open:
            threading.Thread(target=webbrowser.open, args=(served.address,), daemon=True).start()
        served.run()
