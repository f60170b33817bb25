"""What Prefect is told of tasks and runs: counts alone. A file's name or a failure's reason may quote a contract."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from clausebook.summary import Summary

_SEE_STATUS = "`clausebook status` has the reasons."
_LABELS = {
    "read_ahead": "of them before this task began",
    "known": "read by an earlier run",
    "needs_review": "to review",
    "skipped": "skipped for want of a text",
}


class RunFailedError(Exception):
    """Makes Prefect show the run as failed."""


def task_state(counts: Any) -> Any:
    """A batch's counts as its task's state: failed, unless every file of it was finished."""
    from prefect.states import Completed, Failed

    told = ", ".join(f"{n} {_LABELS.get(name, name)}" for name, n in asdict(counts).items() if n) + "."
    if counts.failed or counts.pending:
        return Failed(message=f"{told} {_SEE_STATUS}", data=counts)
    return Completed(message=told, data=counts)


def publication_state(summary: Summary, published: bool) -> Any:
    from prefect.states import Completed, Failed

    if published:
        return Completed(message=f"{summary.documents} documents published.", data=summary.documents)
    return Failed(message="The results could not be published. What was committed is kept.", data=0)


def report(summary: Summary) -> None:
    """Leave the summary in Prefect's UI, and raise if the run failed."""
    from prefect.artifacts import create_markdown_artifact

    cost = "unknown" if summary.cost is None else f"${summary.cost:,.4f}"
    rows = {
        "Documents": summary.documents,
        "Done": summary.done,
        "To review": summary.needs_review,
        "Failed": summary.failed,
        "Pending": summary.pending,
        "Reused": summary.reused,
        "Stale": summary.stale,
        "Removed": summary.removed,
        "Calls": summary.calls,
        "Tokens in": summary.prompt_tokens,
        "Tokens out": summary.completion_tokens,
        "Cost": cost,
        "Seconds": summary.seconds,
    }
    verdict = "stopped early" if summary.stopped else "finished"
    lines = [f"Run {summary.run_id} {verdict}.", "", "| | |", "|---|--:|"]
    lines += [f"| {label} | {value} |" for label, value in rows.items()]
    # The results are published by now, so a server that has gone away must not undo the run.
    with suppress(Exception):
        create_markdown_artifact("\n".join(lines), key="clausebook-summary")
    if not summary.ok:
        raise RunFailedError(
            f"Run {summary.run_id} {verdict}: {summary.failed} failed and {summary.pending} pending, of "
            f"{summary.documents}. {_SEE_STATUS}"
        )
