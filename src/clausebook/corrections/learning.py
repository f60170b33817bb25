"""Has the offline engine learn a field from its examples, or estimate how well it does, and keeps the outcome.

Both run in a worker, where they can be timed out. What is kept is only a cache: numbers, named by the examples
and the engine that gave them.
"""

import io
import pickle
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from clausebook.digest import digest
from clausebook.errors import ClausebookError
from clausebook.extractors.engine import Field
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.process_pool import Pool
from clausebook.store import corrections, search
from clausebook.store.corrections import Correction
from clausebook.store.database import Database
from clausebook.workspace import Workspace, replacing

if TYPE_CHECKING:
    from clausebook.extractors.offline.any_field.learning import Example, Learned

T = TypeVar("T")

_EXAMPLES_A_TIME_LIMIT = 20
_NUMPY_NAMES = ("ndarray", "dtype", "_reconstruct", "_frombuffer", "scalar")


@dataclass(frozen=True)
class Learner:
    database: Database
    """The one that holds the examples."""
    engine: OfflineEngine
    pool: Pool
    seconds: float
    """The time limit for reading one file."""
    scope: str
    """Names the caches, so that one field's under two schemas do not push each other out."""

    def learned(self, field: Field, examples: Sequence[Correction]) -> "Learned":
        return self._cached(_learn, field, examples)

    def read_rightly(self, field: Field, examples: Sequence[Correction]) -> int:
        """How many of the examples the engine gets right when it has learned from the others."""
        return self._cached(_estimate, field, examples)

    def has_estimate(self, field: Field, examples: Sequence[Correction]) -> bool:
        return self._file(_estimate, field, examples).exists()

    def _cached(self, work: Callable[..., T], field: Field, examples: Sequence[Correction]) -> T:
        file = self._file(work, field, examples)
        with suppress(Exception):  # Whatever is wrong with it, it is made again.
            return cast(T, _PlainUnpickler(io.BytesIO(file.read_bytes())).load())
        with self.database.transaction() as tx:
            texts = search.texts(tx, [each.text_sha for each in examples])
        given = [(texts[each.text_sha], each.finding.value, tuple(each.pointed_at)) for each in examples]
        timeout = self.seconds * (1 + len(examples) / _EXAMPLES_A_TIME_LIMIT)
        outcome = self.pool.call(work, field, given, self.engine, timeout=timeout)
        shutil.rmtree(file.parent, ignore_errors=True)
        with suppress(ClausebookError), replacing(file) as draft, draft.open("wb") as stream:
            _PlainPickler(stream).dump(outcome)
        return outcome

    def _file(self, work: Callable[..., object], field: Field, examples: Sequence[Correction]) -> Path:
        said = [(each.text_sha, each.finding.value, each.pointed_at) for each in examples]
        key = digest(field.definition, self.engine.context(field, ()), said)
        return _folder(self.database.workspace, field.name) / digest(self.scope, work.__name__)[:16] / key


def forget(database: Database, id_: int) -> None:
    """A correction stops being an example. It still stands for its own contract."""
    with database.transaction() as tx:
        forgotten = corrections.forget(tx, id_)
    discard(database.workspace, [forgotten] if forgotten else [])


def discard(workspace: Workspace, gone: Sequence[Correction]) -> None:
    """Delete all that was worked out from examples that have been taken out."""
    for each in gone:
        shutil.rmtree(_folder(workspace, each.field), ignore_errors=True)
        (workspace.model_outputs / f"{each.text_sha}.npz").unlink(missing_ok=True)


def _folder(workspace: Workspace, field: str) -> Path:
    return workspace.private / "learned" / digest(field)[:16]


# These run in a worker, so that only it imports the numerical libraries.
def _learn(field: Field, given: Sequence[Any], engine: OfflineEngine) -> "Learned":
    from clausebook.extractors.offline.any_field.learning import learn

    return learn(field, _examples(given), engine.reader)


def _estimate(field: Field, given: Sequence[Any], engine: OfflineEngine) -> int:
    from clausebook.extractors.offline.any_field.learning import estimate

    return estimate(field, _examples(given), engine.reader).right


def _examples(given: Sequence[Any]) -> list["Example"]:
    from clausebook.extractors.offline.any_field.learning import Example

    return [Example(*each) for each in given]


class _PlainPickler(pickle.Pickler):
    def reducer_override(self, obj: object) -> Any:
        # Some versions of Python would load an enum's member through `getattr`, which is not allowed below.
        return (type(obj), (obj.value,)) if isinstance(obj, Enum) else NotImplemented


class _PlainUnpickler(pickle.Unpickler):
    """Makes only arrays and the engine's plain types, since a workspace may have come from someone else."""

    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "numpy" and name in _NUMPY_NAMES:
            return super().find_class(module, name)
        if module.startswith("clausebook.extractors.offline."):
            found = super().find_class(module, name)
            if (
                isinstance(found, type)
                and found.__module__ == module
                and (is_dataclass(found) or issubclass(found, Enum))
            ):
                return found
        raise pickle.UnpicklingError(f"{module}.{name}")
