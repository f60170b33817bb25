"""Opens a run, starts Prefect only if there is work, and sees the run to its summary however it ends."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from clausebook.errors import RunStoppedError
from clausebook.flows import extraction
from clausebook.flows.added_columns import fill_added_columns
from clausebook.flows.prefect_server import PrefectServer
from clausebook.llm.errors import redact
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import INTERRUPTED, Order, Run, open_run
from clausebook.settings import Settings
from clausebook.summary import Summary


def launch(
    folder: Path, settings: Settings, watcher: Watcher, refresh: bool = False, redo: bool = False
) -> Summary:
    order = Order.for_folder(folder, settings, refresh, redo)
    # The server takes seconds to start. It does so while this process imports litellm and Prefect.
    with PrefectServer() as server, open_run(order, watcher, before_work=server.start) as run:
        try:
            if run.outstanding:
                _in_prefect(run, server)
        except RunStoppedError as error:
            run.stop(str(error))
        except Exception as error:
            run.stop(f"Prefect could not carry the run: {redact(str(error))}. Finished work is kept.")
        except BaseException:  # Ctrl-C, or Prefect's word for SIGTERM.
            run.stop(INTERRUPTED)
    return replace(run.end(), added_columns=fill_added_columns(folder, settings, run.end(), watcher))


def _in_prefect(run: Run, server: PrefectServer) -> None:
    with ExitStack() as stack:
        # Reading overlaps with the server's start, and leaves it a core: extraction has to wait for it.
        with run.pools.local.one_fewer():
            if not run.job.settings.scheduler:
                run.reader.start(run.outstanding)
            stack.enter_context(server.connected(if_lost=run.stop))
        extraction.as_flow(run)
