"""How many examples each field has, and how well the offline engine reads them with each left out in turn."""

import math
import time
from dataclasses import dataclass, replace

from clausebook.corrections.examples import examples_for
from clausebook.corrections.learning import Learner
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.job import Job, stored_job
from clausebook.pipeline.learn import with_models
from clausebook.pipeline.progress import Watcher
from clausebook.process_pool import Pool, ProcessPool, WorkerLostError
from clausebook.settings import Settings
from clausebook.store import results, runs
from clausebook.store.database import Database

FEWEST_EXAMPLES = 2
"""With one left out, another must remain to learn from."""


@dataclass(frozen=True)
class FieldStanding:
    schema: str
    field: str
    examples: int
    right: int | None = None
    accuracy: float | None = None
    note: str | None = None
    """Why there is no estimate."""


def field_standings(
    database: Database, settings: Settings, watcher: Watcher, patience: float = math.inf
) -> list[FieldStanding]:
    """Of the fields that are learned or have examples. No new estimate is begun after `patience` seconds."""
    deadline = time.monotonic() + patience
    with database.transaction() as tx:
        schemas, models = results.stored_schemas(tx), runs.latest_models(tx)
    with ProcessPool(1) as pool:
        return [
            standing
            for name, stored in schemas.items()
            for standing in _under(
                stored_job(stored, settings), models.get(name), database, pool, watcher, deadline
            )
        ]


def _under(
    job: Job, model: str | None, database: Database, pool: Pool, watcher: Watcher, deadline: float
) -> list[FieldStanding]:
    with database.transaction() as tx:
        examples = examples_for(tx, job)
    learned = job.learnable if model in (None, OfflineEngine.name) else ()
    if any(len(examples.get(each.name, ())) >= FEWEST_EXAMPLES for each in learned):
        job = with_models(job, database.workspace, watcher, download=False)
    assert isinstance(job.engine, OfflineEngine)
    learner = Learner(database, job.engine, pool, job.read_options.max_seconds, job.schema.name)
    standings = []
    for field in [each for each in job.fields if each in learned or each.name in examples]:
        own = examples.get(field.name, ())
        standing = FieldStanding(job.schema.name, field.name, len(own))
        if field not in learned:
            note = "its rules do not learn" if model in (None, OfflineEngine.name) else f"read by {model}"
        elif len(own) < FEWEST_EXAMPLES:
            note = "too few examples to tell" if own else "read from its description alone"
        elif not (ready := learner.has_estimate(field, own)) and time.monotonic() > deadline:
            note = "not worked out yet; ask again"
        else:
            if not ready:
                watcher.note(f"Estimating the accuracy of {field.name} from {len(own):,} examples, once.")
            try:
                right, note = learner.read_rightly(field, own), None
                standing = replace(standing, right=right, accuracy=round(right / len(own), 3))
            except WorkerLostError as error:
                note = f"the estimate {error}"
        standings.append(replace(standing, note=note))
    return standings
