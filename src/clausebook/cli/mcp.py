"""`clausebook mcp`."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from clausebook.cli import options
from clausebook.cli.terminal import complain
from clausebook.errors import UsageError

AllowWrite = Annotated[
    bool, Option("--allow-write", help="Add the tools that correct a fact, pin a convention and start a run.")
]
Folders = Annotated[
    list[Path] | None,
    Option("--folder", metavar="FOLDER", help="A folder in which runs may be started. Repeat for more."),
]
_PORT = 8765


def mcp(
    http: Annotated[bool, Option("--http", help="Serve on 127.0.0.1, behind a bearer token.")] = False,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help=f"For --http. [default: {_PORT}]")
    ] = None,
    socket: Annotated[
        Path | None, Option(metavar="PATH", help="Serve HTTP on a private Unix socket instead.")
    ] = None,
    allow_write: AllowWrite = False,
    folders: Folders = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Serve the workspace to an assistant by the Model Context Protocol, on stdio unless told otherwise."""
    from clausebook.mcp_server.app import open_server
    from clausebook.mcp_server.http import Token, on_loopback, on_unix_socket, serve
    from clausebook.search.embedder import Meaning

    if socket and port is not None:
        raise UsageError("Choose one of --port and --socket.")
    with options.opened(workspace, create=bool(allow_write and folders)) as (settings, database):
        token = Token(settings) if http or socket or port is not None else None
        meaning = Meaning.from_settings(settings, complain)
        with open_server(
            database, settings, meaning, allow_write=allow_write, folders=folders or (), verifier=token
        ) as server:
            if token is None:
                with suppress(KeyboardInterrupt):
                    server.run()
                return
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            place = on_unix_socket(socket) if socket else on_loopback(_PORT if port is None else port)
            with place as (listener, address):
                complain(f"Serving {address}\nThe bearer token is in {token.file or 'the setting mcp_token'}")
                serve(server, listener)
