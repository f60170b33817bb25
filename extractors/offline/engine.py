"""The offline engine: the same interface as a model's, and nothing leaves the machine.

A pattern can take very long on odd text, and a thread cannot be stopped, so call `extract` in a worker process.
"""

import dataclasses
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Self

from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.engine import Field, ModelCaller, Preferences, Task
from clausebook.extractors.fields import conform, is_built_in, spec_of
from clausebook.extractors.offline.any_field.questions import UnreadableShapeError, questions
from clausebook.extractors.offline.any_field.reader import Reader, models_for
from clausebook.extractors.offline.case import Case
from clausebook.facts import Convention, Finding, State
from clausebook.models.fetch import Announce, LocalModels

if TYPE_CHECKING:
    from clausebook.extractors.offline.any_field.reading import Learned

_VERSIONED = (
    *("extractors.offline", "extractors.engine", "extractors.fields", "extractors.schema"),
    *("extractors.schema_types", "extractors.sides", "extractors.validation", "schemas", "text"),
    *("extractors.duties", "extractors.duty_topics", "extractors.schema_limits"),
    *("documents", "digest", "errors", "facts", "messages", "extractors.grounding", "models"),
)
"""The modules and whole packages that the offline engine imports or reads. A test fails if one is missing."""


def versioned_files() -> list[Path]:
    files = []
    for name in _VERSIONED:
        spec = find_spec(f"clausebook.{name}")
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError(f"clausebook.{name}")
        source = Path(spec.origin)
        files += sorted(source.parent.rglob("*")) if spec.submodule_search_locations else [source]
    # The playbook is applied after the checkpoint, and has a digest of its own.
    return [
        path for path in files if path.is_file() and path.suffix != ".pyc" and path.name != "playbook.toml"
    ]


@cache
def rules_version() -> str:
    """A hash of the code, schemas and weights, so that no change to them can leave old results standing."""
    return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in versioned_files()])


@dataclass(frozen=True)
class OfflineEngine:
    preferences: Preferences
    models: LocalModels = dataclasses.field(default_factory=LocalModels)
    learned: Mapping[str, "Learned"] = dataclasses.field(default_factory=dict)
    """What examples taught, by field."""
    cache: Path | None = None
    """A folder for the local models' outputs."""
    name = "offline"
    identity = "offline"
    paid = False

    @property
    def reader(self) -> Reader:
        return Reader(self.preferences, self.models, self.cache)

    def learns(self, field: Field) -> bool:
        """Whether examples change how a field is read."""
        return not is_built_in(field) or bool(spec_of(field.name).rankers)

    def with_models(
        self, fields: Sequence[Field], setting: str | None, announce: Announce, download: bool = True
    ) -> Self:
        """With the local models that these fields need. Built-in fields need none."""
        needed = models_for(field for field in fields if not is_built_in(field))
        return dataclasses.replace(self, models=LocalModels.load(needed, setting, announce, download))

    def context(self, field: Field, conventions: Sequence[Convention]) -> str:
        # Rules cannot follow a convention, so none applies.
        rules = digest(rules_version(), self.preferences.own_parties, self.preferences.date_order)
        if is_built_in(field) or _refusal(field):
            return rules
        ready, learned = self.models.prepared, self.learned.get(field.name)
        models = [ready[model].fingerprint for model in models_for([field]) if model in ready]
        return digest(rules, models, learned and learned.digest)

    def check(self, task: Task) -> None:
        own = (field for field in task.fields if not is_built_in(field))
        if refused := [f"{field.name} ({why})" for field in own if (why := _refusal(field))]:
            raise UsageError(
                f"The offline engine cannot read: {'; '.join(refused)}. "
                "Change the shape, or choose a language model with --model, which can read any field."
            )

    def extract(
        self, document: Document, task: Task, caller: ModelCaller | None = None
    ) -> dict[str, Finding]:
        own = [field for field in task.fields if not is_built_in(field)]
        case = Case(document, self.preferences, task.known, self.learned)
        found = self._own_findings(document, own) if own else {}
        return {
            field.name: found.get(field.name) or _guarded(partial(_built_in, case, field))
            for field in task.fields
        }

    def _own_findings(self, document: Document, fields: Sequence[Field]) -> dict[str, Finding]:
        from clausebook.extractors.offline.any_field.reading import indexed, read_field

        contract = indexed(Case(document, self.preferences), self.reader)
        found = {
            field.name: _guarded(partial(read_field, contract, field, self.learned.get(field.name)))
            for field in fields
        }
        contract.outputs.save()
        return found


def _refusal(field: Field) -> str | None:
    try:
        questions(field)
    except UnreadableShapeError as error:
        return str(error)
    return None


def _built_in(case: Case, field: Field) -> Finding:
    return conform(case.finding(field.name), field)


def _guarded(read: Callable[[], Finding]) -> Finding:
    try:
        return read()
    except Exception as error:  # A fault in one field must not cost the document its others.
        return Finding.absent(State.FAILED, f"The offline extractor failed: {type(error).__name__}: {error}")
