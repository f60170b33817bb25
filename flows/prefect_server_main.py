"""A Prefect server on loopback, as a process that ends when its parent does.

The temporary server that Prefect starts by itself outlives a `kill -9`. This is the same application. Given a
port, it is the whole server instead, with its scheduler and UI. It prints its port when it is ready, and exits
when its input closes.

The temporary one has a `PREFECT_HOME` that lasts as long as it does. Building Prefect's database takes seconds, so
an empty one is kept in the user's cache.
"""

import gc
import os
import shutil
import socket
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

_LONGEST_GOODBYE = 3.0


def main(port: int | None) -> None:
    gc.set_threshold(50_000, 20, 50)  # Its start is mostly imports, which leave no garbage.
    listener = socket.create_server(("127.0.0.1", port or 0))
    servers: list[Any] = []
    home = Path(os.environ["PREFECT_HOME"])
    home.mkdir(mode=0o700, exist_ok=True)
    database = home / "prefect.db"
    empty = user_cache_path("clausebook", appauthor=False) / f"prefect-{version('prefect')}.db"
    is_built = port is None and _copied(empty, database)
    os.environ["PREFECT_SERVER_DATABASE_MIGRATE_ON_START"] = str(not is_built)

    def end() -> None:
        if port is None:
            shutil.rmtree(home, ignore_errors=True)
        os._exit(0)

    def exit_with_the_parent() -> None:
        while os.read(0, 1):
            pass
        for server in servers:
            server.should_exit = True
            time.sleep(_LONGEST_GOODBYE)
        end()

    threading.Thread(target=exit_with_the_parent, daemon=True).start()

    import uvicorn
    from prefect.server.api.server import create_app

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                if port is None and not is_built:
                    _copied(database, empty)
                servers.append(self)
                print(listener.getsockname()[1], file=port_pipe, flush=True)

    port_pipe, sys.stdout = sys.stdout, sys.stderr
    app = create_app(ephemeral=port is None)
    Server(uvicorn.Config(app, log_level="error", lifespan="on")).run([listener])
    end()


def _copied(source: Path, target: Path) -> bool:
    """False, with no target made, if the source is missing or damaged or the target cannot be written."""
    draft = target.with_suffix(f".{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("SELECT version_num FROM alembic_version")
            connection.execute("VACUUM INTO ?", [str(draft)])
        draft.replace(target)
    except (OSError, sqlite3.Error):
        with suppress(OSError):
            draft.unlink()
        return False
    return True


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else None)
