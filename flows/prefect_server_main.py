"""A Prefect server on loopback, as a process that ends when its parent does.

The temporary server that Prefect starts by itself outlives a `kill -9`. This is the same application. Given a
port, it is the whole server instead, with its scheduler and UI. It prints its port when it is ready, and exits
when its input closes.
"""

import gc
import os
import socket
import sys
import threading
import time
from typing import Any

_LONGEST_GOODBYE = 3.0


def main(port: int | None) -> None:
    gc.set_threshold(50_000, 20, 50)  # Its start is mostly imports, which leave no garbage.
    listener = socket.create_server(("127.0.0.1", port or 0))
    servers: list[Any] = []

    def exit_with_the_parent() -> None:
        while os.read(0, 1):
            pass
        for server in servers:
            server.should_exit = True
            time.sleep(_LONGEST_GOODBYE)
        os._exit(0)

    threading.Thread(target=exit_with_the_parent, daemon=True).start()

    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            # Two first runs would otherwise migrate Prefect's database at the same moment.
            with FileLock(home / "clausebook-start.lock"):
                await super().startup(sockets)
            if self.started:
                servers.append(self)
                print(listener.getsockname()[1], file=port_pipe, flush=True)

    port_pipe, sys.stdout = sys.stdout, sys.stderr
    home = get_current_settings().home
    home.mkdir(parents=True, exist_ok=True)
    app = create_app(ephemeral=port is None)
    Server(uvicorn.Config(app, log_level="error", lifespan="on")).run([listener])
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else None)
