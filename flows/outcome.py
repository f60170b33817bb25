"""What Prefect is told of a run: counts alone. A file's name or a failure's reason may quote a contract."""

from contextlib import suppress

from prefect.artifacts import create_markdown_artifact

from clausebook.summary import Summary


class RunFailedError(Exception):
    """Makes Prefect show the run as failed."""


def tell_prefect(summary: Summary) -> None:
    """Leave the summary in Prefect's UI, and raise if the run failed."""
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
            f"{summary.documents}. `clausebook status` has the reasons."
        )
