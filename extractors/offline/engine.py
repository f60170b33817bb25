"""The offline engine: the same interface as a model's, and nothing leaves the machine."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clausebook import extractors, text
from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.engine import Field, ModelCaller, Preferences, Task
from clausebook.extractors.fields import conform, is_built_in
from clausebook.extractors.offline.case import Case, Extractor
from clausebook.extractors.schema import built_in_fields
from clausebook.facts import Convention, Finding, State


@cache
def all_extractors() -> dict[str, Extractor]:
    from clausebook.extractors.offline import clauses, fields, obligations

    return fields.EXTRACTORS | obligations.EXTRACTORS | clauses.EXTRACTORS


@cache
def rules_version() -> str:
    """A hash of the rules and weights themselves, so that no change to them can leave old results standing."""
    folders = Path(extractors.__file__).parent, Path(text.__file__).parent
    version = hashlib.sha256()
    for path in (path for folder in folders for path in sorted(folder.rglob("*.*"))):
        if "__pycache__" not in path.parts:
            version.update(path.read_bytes())
    return version.hexdigest()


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

    def extract(self, document: Document, task: Task, desk: ModelCaller | None = None) -> dict[str, Finding]:
        case = Case(document, all_extractors(), self.preferences, task.known)
        return {field.name: _finding(case, field) for field in task.fields}


def _finding(case: Case, field: Field) -> Finding:
    try:
        return conform(case.finding(field.name), field)
    except Exception as error:  # A fault in one rule must not cost the document its other fields.
        return Finding.absent(State.FAILED, f"The offline extractor failed: {type(error).__name__}: {error}")
