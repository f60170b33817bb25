"""What reading any field needs besides the document. Importing this loads no model and no numerical library."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from clausebook.extractors.engine import Field, Preferences
from clausebook.extractors.offline.any_field.questions import Kind, questions
from clausebook.models.catalogue import ANSWERS, EMBEDDER, ENTAILMENT, MODELS, RELEVANCE, Model
from clausebook.models.fetch import LocalModels


@dataclass(frozen=True)
class Reader:
    preferences: Preferences = field(default_factory=Preferences)
    models: LocalModels = field(default_factory=LocalModels)
    cache: Path | None = None
    """A folder for the models' outputs."""


def models_for(fields: Iterable[Field]) -> list[Model]:
    needed = set()
    for question in (question for each in fields for question in questions(each)):
        needed.add(EMBEDDER)
        if question.is_english:
            needed |= {RELEVANCE, ENTAILMENT if question.kind in (Kind.YES_OR_NO, Kind.CHOICE) else ANSWERS}
    return [model for model in MODELS if model in needed]
