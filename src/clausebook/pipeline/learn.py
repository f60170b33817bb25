"""Before an offline run: get its local models, freeze its examples, and learn from them if there is work."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from clausebook.corrections.examples import Examples, examples_for
from clausebook.corrections.learning import Learner
from clausebook.errors import ClausebookError
from clausebook.extractors.engine import Field
from clausebook.extractors.fields import spec_of
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.job import Job
from clausebook.pipeline.progress import Watcher
from clausebook.process_pool import Pool, WorkerLostError
from clausebook.store import results
from clausebook.store.database import Database, Transaction
from clausebook.summary import Learning, ValueChange
from clausebook.workspace import Workspace

if TYPE_CHECKING:
    from clausebook.extractors.offline.any_field.reading import Learned

_MOST_CHANGES_TOLD = 3


@dataclass(frozen=True)
class Lessons:
    """What the run's examples taught, by field."""

    learned: Mapping[str, "Learned"] = field(default_factory=dict)
    failures: Mapping[str, str] = field(default_factory=dict)
    """Why a field could not be learned. It then fails, and its earlier results stay."""

    def failure_of(self, wanted: Field) -> str | None:
        return next(filter(None, map(self.failures.get, (wanted.name, *spec_of(wanted.name).inputs))), None)

    def bearing_on(self, fields: Sequence[Field]) -> dict[str, "Learned"]:
        names = {name for each in fields for name in (each.name, *spec_of(each.name).inputs)}
        return {name: learned for name, learned in self.learned.items() if name in names}


def with_models(job: Job, workspace: Workspace, watcher: Watcher, download: bool = True) -> Job:
    """`workspace` keeps the models' outputs, so that a new example costs no second reading."""
    if not isinstance(job.engine, OfflineEngine):
        return job
    engine = job.engine.with_models(job.fields, job.settings.local_models, watcher.note, download)
    return replace(job, engine=replace(engine, cache=workspace.model_outputs))


def frozen_examples(database: Database, job: Job, without: Collection[str | None] = ()) -> Examples:
    """Those of the fields that the job's engine learns. `without` holds the hashes of files to leave out."""
    if not job.learnable:
        return {}
    with database.transaction() as tx:
        examples = examples_for(tx, job, without)
    return {each.name: examples[each.name] for each in job.learnable if each.name in examples}


def lessons(
    database: Database, job: Job, examples: Examples, pool: Pool, watcher: Watcher, scope: str
) -> Lessons:
    if not examples or not isinstance(job.engine, OfflineEngine):
        return Lessons()
    learner = Learner(database, job.engine, pool, job.read_options.max_seconds, scope)
    learned, failures = {}, {}
    taught = [each for each in job.fields if each.name in examples]
    # One at a time: the fields share their examples' texts, so later ones find the models' outputs cached.
    for finished, each in enumerate(taught):
        watcher.advanced("Learning", finished, len(taught), each.name)
        try:
            learned[each.name] = learner.learned(each, examples[each.name])
        except WorkerLostError as error:
            failures[each.name] = f"Learning {each.name} from its examples {error}."
        except ClausebookError:
            raise
        except Exception as error:  # One field's examples must not cost the run its other fields.
            failures[each.name] = f"Learning {each.name} broke down: {type(error).__name__}: {error}"
    watcher.advanced("Learning", len(taught), len(taught))
    return Lessons(learned, failures)


def outcome(tx: Transaction, run_id: int, job: Job, reread: Collection[str]) -> tuple[Learning, ...]:
    """For the summary: each field that was read with examples, or whose values they have changed."""
    changes: dict[str, list[ValueChange]] = {}
    for name, *change in results.changed_by_learning(tx, run_id):
        changes.setdefault(name, []).append(ValueChange(*change))
    return tuple(
        Learning(each.name, len(job.taught(each.name)), len(own), tuple(own[:_MOST_CHANGES_TOLD]))
        for each in job.fields
        if (own := changes.get(each.name, [])) or (each.name in reread and job.taught(each.name))
    )
