"""Starts a run, and sees it to its summary however it ends."""

from contextlib import ExitStack
from pathlib import Path

from clausebook.errors import RunStoppedError
from clausebook.flows.prefect_server import prefect_server
from clausebook.llm.errors import redact
from clausebook.pipeline.run import INTERRUPTED, open_run
from clausebook.pipeline.tally import Watcher
from clausebook.settings import Settings
from clausebook.summary import Summary


def launch(
    folder: Path, settings: Settings, watcher: Watcher, refresh: bool = False, redo: bool = False
) -> Summary:
    with open_run(folder, settings, watcher, refresh, redo) as run:
        # Prefect takes seconds to start, so a run with nothing to do goes without it.
        if run.outstanding:
            try:
                with ExitStack() as stack:
                    # Reading overlaps with Prefect's start, and must not slow it: extraction waits for it.
                    with run.crew.local.one_fewer():
                        if not settings.scheduler:
                            run.read_ahead()
                        stack.enter_context(prefect_server())
                    from clausebook.flows.extraction import extract_contracts

                    return extract_contracts(run)
            except RunStoppedError as error:
                run.stop(str(error))
            except Exception as error:
                run.stop(f"Prefect could not carry the run: {redact(str(error))}. Finished work is kept.")
            except BaseException:  # Ctrl-C, or Prefect's word for SIGTERM.
                run.stop(INTERRUPTED)
        return run.publish()
