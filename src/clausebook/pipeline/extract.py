"""Step 5: ask the engine for a document's missing fields. What it gives back is validated and grounded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from clausebook.documents.document import Document
from clausebook.errors import ClausebookError, UsageError
from clausebook.extractors.engine import Field, Recalled, Task
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.facts import Finding, Span, State
from clausebook.job import Job, ships_with_clausebook
from clausebook.pipeline import second_reader
from clausebook.pipeline.call_log import RecordedCalls
from clausebook.pipeline.plan import Plan
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.read import Stored
from clausebook.process_pool import WorkerLostError
from clausebook.text.passages import passages

if TYPE_CHECKING:
    from clausebook.pipeline.run import Run


@dataclass(frozen=True)
class Extracted:
    findings: dict[str, Finding]
    focused: bool = False
    """Only excerpts were read."""
    shown: Sequence[Recalled] = ()
    """What was recalled and found room in a request."""


def check_engine(job: Job, watcher: Watcher) -> None:
    """What can be known of a model only by importing litellm, and so is put off until there is work."""
    if (client := job.client) is None:
        if job.conventions:
            watcher.note("The offline engine does not follow pinned conventions; a model does.")
        return
    client.announce = watcher.note
    job.engine.check(job.task)
    if job.settings.max_cost is not None and client.model.price(1, 1) is None:
        raise UsageError(
            f"--max-cost cannot hold, since the price of {client.model.name} is not known. "
            "Set input_price and output_price, or use --max-tokens."
        )
    if not client.model.known_window:
        watcher.note(
            f"The window of {client.model.name} is not known, so {client.model.window().total:,} tokens are "
            "assumed. Set it with --context-window."
        )


def fields(run: "Run", stored: Stored, plan: Plan, recalled: Sequence[Recalled]) -> Extracted:
    """A fault that one document sets off fails its fields, and costs the other documents nothing."""
    try:
        if run.call_log is None:
            return _offline(run, stored.document, plan.missing)
        task, calls = task_for(run, stored.document, plan, recalled), RecordedCalls(run.call_log, stored.file)
        findings = run.job.engine.extract(stored.document, task, calls)
        shown = [each for each in recalled if each.name in calls.shown]
        if run.recall:
            run.recall.mark_used(shown)
        findings = second_reader.compared(run, stored.document, plan.missing, findings, shown)
        return Extracted(findings, task.excerpts is not None, shown)
    except WorkerLostError as error:
        reason = f"The offline engine {error}."
    except ClausebookError:
        raise
    except Exception as error:
        reason = f"Extraction broke down: {type(error).__name__}: {error}"
    return Extracted({field.name: Finding.absent(State.FAILED, reason) for field in plan.missing})


def task_for(run: "Run", document: Document, plan: Plan, recalled: Sequence[Recalled]) -> Task:
    """What a model is to find, read and bear in mind."""
    job = run.job
    excerpts = _excerpts(run, document, plan.missing, recalled) if job.focused else None
    return Task(plan.missing, plan.known, job.conventions, job.schema.goal, excerpts, recalled)


def _offline(run: "Run", document: Document, missing: Sequence[Field]) -> Extracted:
    assert isinstance(run.job.engine, OfflineEngine)
    lessons, timeout = run.lessons, run.job.read_options.max_seconds
    failed = {f.name: Finding.absent(State.FAILED, why) for f in missing if (why := lessons.failure_of(f))}
    # The rules are told nothing that is known: it may be in a user's shape and not in theirs.
    task = Task([field for field in missing if field.name not in failed])
    engine = replace(run.job.engine, learned=lessons.bearing_on(task.fields))
    return Extracted(
        failed | run.pools.processes.call(OfflineEngine.extract, engine, document, task, timeout=timeout)
    )


def _excerpts(
    run: "Run", document: Document, missing: Sequence[Field], recalled: Sequence[Recalled]
) -> tuple[Span, ...] | None:
    """What `--reading focused` shows a model. None where that is the whole text, which is then a full reading."""
    from clausebook.extractors.excerpts import choose

    # Only a user's own fields are matched by meaning, so the embedder is not loaded for the others.
    embedder = (
        run.recall.meaning.embedder if run.recall and not all(map(ships_with_clausebook, missing)) else None
    )
    embed, timeout = embedder.embed if embedder else None, run.job.read_options.max_seconds
    spans = choose(document, missing, embed, run.pools.processes, timeout)
    # A passage like one that a person corrected is always read.
    if corrected_at := {each.at for each in recalled if each.at is not None}:
        spans += [Span(p.start, p.end) for p in passages(document.text) if p.start in corrected_at]
    joined: list[Span] = []
    for span in sorted(spans):
        touching = joined.pop() if joined and span.start <= joined[-1].end else span
        joined.append(Span(touching.start, max(touching.end, span.end)))
    return None if joined in ([], [Span(0, len(document.text))]) else tuple(joined)
