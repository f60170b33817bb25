"""Step 3: a linear score for each candidate, from its features. "None" scores zero."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

import numpy as np

from clausebook.extractors.offline.any_field.candidates import Candidate
from clausebook.extractors.offline.any_field.indexed import hashed
from clausebook.extractors.offline.any_field.model_outputs import Floats
from clausebook.extractors.offline.any_field.questions import Kind, Question
from clausebook.extractors.offline.any_field.recall import weights_of
from clausebook.extractors.offline.ranker import same
from clausebook.facts import Json

JUDGED = (Kind.YES_OR_NO, Kind.CHOICE)
WHOLE_PASSAGE = (*JUDGED, Kind.CLAUSE)
_GROUPS = {
    Kind.TEXT: "text",
    Kind.NAME: "name",
    Kind.CLAUSE: "clause",
    Kind.YES_OR_NO: "yes_or_no",
    Kind.CHOICE: "choice",
}

FROM_MODELS = (
    *("relevance", "relevance_behind", "relevant", "read_closely", "source_answer"),
    *("answer", "answer_above_none", "answer_share", "answer_exact", "answer_behind"),
    *("borne_out", "denied", "yes_borne_out", "yes_denied", "settled", "option_borne_out"),
)
FEATURES = (
    # Of the passage.
    *("any", "coverage", "coverage_behind", "title_coverage", "heading", "title_heading", "previous", "rank"),
    *(
        "phrase",
        "title_phrase",
        "with_context",
        "rarest_term",
        "absent_terms",
        "absent_title",
        "short",
        "length",
        "opening",
    ),
    *("position", "by_meaning", "meaning", "meaning_behind"),
    # Of a value in it.
    *("crowded", "repeated", "near_before", "near_after", "around", "title_near", "next_to", "closest"),
    *("first_in_passage", "called_so", "called_otherwise", "excluded", "conditional", "largest", "smallest"),
    *("same_use", "other_use", "use_missing", "same_period", "other_period"),
    *(
        "own_words",
        "value_length",
        "value_frequency",
        "role_asked",
        "other_role",
        "no_role_asked",
        "place_asked",
        "cut_short",
    ),
    *("source_party", "source_role", "source_organisation", "source_capitals", "source_place"),
    *(
        "source_labelled",
        "source_phrase",
        "source_part_of_name",
        "source_other_quantity",
        "source_working_days",
    ),
    # Of a judgement.
    *("yes", "negated_term", "negated_passage", "exception", "option_words", "option_behind", "option_near"),
    # From examples.
    *("like_nearest", "like_few", "like_marked", "like_behind", "like_best", "like_neighbours", "examples"),
    *("like_position", "like_size", "like_surroundings", "like_usual_surroundings", "like_elsewhere"),
    *("like_same_value", "share_same_value"),
    *FROM_MODELS,
)


def group_of(question: Question) -> str:
    """Kinds of a group share their shipped weights."""
    return _GROUPS.get(question.kind, "quantity")


@cache
def shipped_weights(group: str, by_models: bool, taught: bool) -> Floats:
    """`python -m benchmarks.own_fields_training` makes the file."""
    sets = json.loads(resources.files(__package__).joinpath("weights.json").read_text("utf-8"))
    weights = sets[weight_set(by_models, taught)][group]
    return np.array([weights.get(name, 0) for name in FEATURES], np.float32)


def weight_set(by_models: bool, taught: bool) -> str:
    return f"{'models' if by_models else 'words'}, {'taught' if taught else 'untaught'}"


def value_hash(value: Json) -> int:
    return hashed(repr(same(value)))


def size_of(value: Json) -> float:
    """The logarithm of a figure, of a period in hours, or of the length of a text."""
    plain: Any = same(value)
    if isinstance(plain, tuple):
        plain = 730 * plain[0] + plain[1]
    return math.log(abs(len(plain) if isinstance(plain, str) else float(plain or 0)) + 0.1)


@dataclass(frozen=True)
class Table:
    """A question's candidates in one contract, with a row of features for each."""

    candidates: Sequence[Candidate]
    features: Floats
    by_models: bool
    taught: bool
    """Whether it was compared with any example's passage."""
    words: Sequence[tuple[Any, Floats]] = ()
    """For each candidate, hashed words and their strengths. Only examples give these a weight."""


@dataclass(frozen=True)
class Shift:
    """What examples add to the shipped weights."""

    features: Floats
    hashes: Any
    """In order."""
    words: Floats

    def scores(self, table: Table) -> Floats:
        scores: Floats = table.features @ self.features
        for row, (hashes, strengths) in enumerate(table.words if len(self.hashes) else ()):
            scores[row] += weights_of(hashes, self.hashes, self.words) @ strengths
        return scores


def scores(table: Table, question: Question, shift: Shift | None = None) -> Floats:
    prior: Floats = table.features @ shipped_weights(group_of(question), table.by_models, table.taught)
    return prior + shift.scores(table) if shift else prior
