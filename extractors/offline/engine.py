"""The offline engine: the same interface as a model's, and nothing leaves the machine.

A pattern can take very long on odd text, and a thread cannot be stopped, so call `extract` in a worker process.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.engine import Field, ModelCaller, Preferences, Task
from clausebook.extractors.fields import conform, is_built_in
from clausebook.extractors.offline.case import Case
from clausebook.extractors.schema import built_in_fields
from clausebook.facts import Convention, Finding, State

_VERSIONED = (
    *("extractors.offline", "extractors.engine", "extractors.fields", "extractors.schema"),
    *("extractors.schema_types", "extractors.sides", "extractors.validation", "schemas", "text"),
    *("documents", "digest", "errors", "facts", "messages"),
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
    name = "offline"
    identity = "offline"
    paid = False

    def context(self, field: Field, conventions: Sequence[Convention]) -> str:
        # Rules cannot follow a convention, so none applies.
        return digest(rules_version(), self.preferences.own_parties, self.preferences.date_order)

    def check(self, task: Task) -> None:
        unknown = [
            f"{field.name} (in this shape)" if field.name in built_in_fields() else field.name
            for field in task.fields
            if not is_built_in(field)
        ]
        if unknown:
            raise UsageError(
                f"The offline engine has no extractor for: {', '.join(unknown)}. "
                "Choose a language model with --model, which can read any field."
            )

    def extract(
        self, document: Document, task: Task, caller: ModelCaller | None = None
    ) -> dict[str, Finding]:
        case = Case(document, self.preferences, task.known)
        return {field.name: _finding(case, field) for field in task.fields}


def _finding(case: Case, field: Field) -> Finding:
    try:
        return conform(case.finding(field.name), field)
    except Exception as error:  # A fault in one rule must not cost the document its other fields.
        return Finding.absent(State.FAILED, f"The offline extractor failed: {type(error).__name__}: {error}")
