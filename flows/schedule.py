"""Serves the scheduled flows as Prefect deployments, on the user's server or on one that is kept alive here."""

import json
import os
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

from clausebook.digest import digest
from clausebook.errors import RunStoppedError, UsageError
from clausebook.flows.prefect_server import (
    ServerProcess,
    bypass_proxies_for_loopback,
    configured_server,
    prefect_server,
    quieten_prefect,
)
from clausebook.job import job_for
from clausebook.llm.errors import redact
from clausebook.pipeline.discover import list_folder
from clausebook.pipeline.extract import check_engine
from clausebook.pipeline.progress import Watcher
from clausebook.settings import Settings, load_settings
from clausebook.workspace import Workspace

_VARIABLE = "_CLAUSEBOOK_SCHEDULE"


@dataclass(frozen=True)
class ScheduleOptions:
    """What `clausebook schedule` was given. It reaches each run through the environment, never through Prefect."""

    folder: Path
    flags: dict[str, Any]
    directory: Path = field(default_factory=Path.cwd)
    server_pid: int = field(default_factory=os.getpid)

    def to_environment(self) -> None:
        os.environ[_VARIABLE] = json.dumps(asdict(self), default=str)

    @classmethod
    def from_environment(cls) -> Self:
        if _VARIABLE not in os.environ:
            raise UsageError("This deployment runs only under `clausebook schedule`. Start that.")
        given = json.loads(os.environ[_VARIABLE])
        return cls(Path(given["folder"]), given["flags"], Path(given["directory"]), given["server_pid"])

    def settings(self) -> Settings:
        """Read afresh for each run, so that an edit to clausebook.toml needs no restart."""
        os.chdir(self.directory)
        return load_settings(**self.flags)


_SECONDS_BETWEEN_CHECKS = 2.0


@dataclass(frozen=True)
class Timetable:
    extraction: str
    maintenance: str
    timezone: str


def serve_schedule(options: ScheduleOptions, timetable: Timetable, port: int, watcher: Watcher) -> None:
    """Returns on Ctrl-C. What a run would refuse is refused now, and not in the night."""
    quieten_prefect()
    _check(timetable)
    settings = options.settings()
    workspace, job = Workspace(settings.workspace), job_for(settings)
    list_folder(options.folder, workspace)
    check_engine(job, watcher)
    workspace.create()
    options.to_environment()
    with ExitStack() as stack:
        if address := configured_server():
            watcher.note(f"Prefect's server: {redact(address)}")
        else:
            stack.enter_context(_own_server(workspace, port, watcher.note))
        stack.enter_context(prefect_server())
        # The name is the same at each start, so that it updates the deployments and adds none.
        name = f"{job.schema.name}-{digest(socket.gethostname(), str(options.folder), str(workspace.folder))[:8]}"
        _serve(name, timetable, watcher)


def _check(timetable: Timetable) -> None:
    from prefect.schedules import Cron

    try:
        ZoneInfo(timetable.timezone)
    except (KeyError, ValueError, OSError):
        raise UsageError(
            f'There is no time zone "{timetable.timezone}". Give a name such as Europe/London or Asia/Shanghai.'
        ) from None
    for expression in (timetable.extraction, timetable.maintenance):
        try:
            Cron(expression, timezone=timetable.timezone)
        except ValueError:
            raise UsageError(
                f'"{expression}" is no cron expression. Give minute, hour, day, month and weekday in quotes, '
                'such as "0 2 * * *" for 02:00 each night.'
            ) from None


def _serve(name: str, timetable: Timetable, watcher: Watcher) -> None:
    from prefect import serve
    from prefect.schedules import Cron
    from prefect.types.entrypoint import EntrypointType

    from clausebook.flows import scheduled

    deployments = [
        served.to_deployment(
            name, schedule=Cron(cron, timezone=timetable.timezone), entrypoint_type=EntrypointType.MODULE_PATH
        )
        for served, cron in (
            (scheduled.extraction, timetable.extraction),
            (scheduled.maintenance, timetable.maintenance),
        )
    ]
    now = datetime.now(ZoneInfo(timetable.timezone))
    watcher.note(
        f'Serving {name}: extraction at "{timetable.extraction}" and maintenance at "{timetable.maintenance}", '
        f"in {timetable.timezone}, where it is {now:%H:%M}. Ctrl-C stops."
    )
    serve(*deployments, limit=1, print_starting_message=False)  # type: ignore[arg-type]


@contextmanager
def _own_server(workspace: Workspace, port: int, say: Callable[[str], None]) -> Iterator[None]:
    """Whoever can write to a Prefect server can run code through it, so even on loopback it has a password."""
    file = workspace.private / "prefect-password"
    if not file.exists():
        file.touch(0o600)
        file.write_text(f"clausebook:{secrets.token_hex(16)}\n")
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise UsageError(
            f"Port {port} cannot be used ({error}). Choose another with --port, or set PREFECT_API_URL if a "
            "Prefect server is there."
        ) from None
    server, leaving = (
        ServerProcess(file.read_text().strip(), port, workspace.private / "prefect"),
        threading.Event(),
    )

    def supervise() -> None:
        nonlocal server
        while not leaving.wait(_SECONDS_BETWEEN_CHECKS):
            if not server.alive:
                say("Prefect's server stopped. Starting it again.")
                server.close()
                server = ServerProcess(server.credentials, port, server.home)
                try:
                    server.wait_until_ready()
                except RunStoppedError as error:
                    say(str(error))

    try:
        port = server.wait_until_ready()
        os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{port}/api"
        os.environ["PREFECT_API_AUTH_STRING"] = server.credentials
        bypass_proxies_for_loopback()
        threading.Thread(target=supervise, daemon=True).start()
        say(f"Prefect's UI: http://127.0.0.1:{port} (the password is in {file})")
        yield
    finally:
        leaving.set()
        server.close()
