"""Step 3: a linear score for each candidate, from features that no field's name enters. "None" scores zero."""

import json
import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources
from typing import Any

import numpy as np

from clausebook.extractors.offline.any_field import candidates as propose
from clausebook.extractors.offline.any_field.candidates import Candidate
from clausebook.extractors.offline.any_field.indexed import hashed, unit
from clausebook.extractors.offline.any_field.model_outputs import Floats
from clausebook.extractors.offline.any_field.questions import Kind, Question
from clausebook.extractors.offline.any_field.shortlist import Shortlist, WordMatch, surroundings
from clausebook.extractors.offline.ranker import same
from clausebook.facts import Json
from clausebook.models.catalogue import ANSWERS, ENTAILMENT, RELEVANCE

JUDGED = (Kind.YES_OR_NO, Kind.CHOICE)
WHOLE_PASSAGE = (*JUDGED, Kind.CLAUSE)
_GROUPS = {
    Kind.TEXT: "text",
    Kind.NAME: "name",
    Kind.CLAUSE: "clause",
    Kind.YES_OR_NO: "yes_or_no",
    Kind.CHOICE: "choice",
}
_READ_CLOSELY = 3
_MOST_OPTIONS_TESTED = 6
_SURROUNDINGS_WIDTH = 512

FROM_MODELS = (
    *(
        "relevance",
        "relevance_behind",
        "relevant",
        "read_closely",
        "answer",
        "answer_above_none",
        "answer_share",
    ),
    *("answer_exact", "source_answer", "borne_out", "denied", "yes_borne_out", "yes_denied", "settled"),
)
FROM_EXAMPLES = (
    *("like_nearest", "like_few", "like_centre", "like_behind", "like_best", "like_surroundings"),
    *("like_usual_surroundings", "like_same_value", "share_same_value"),
)
FEATURES = (
    *(
        "any",
        "coverage",
        "coverage_behind",
        "title_coverage",
        "heading",
        "title_heading",
        "previous",
        "rank",
        "place_asked",
    ),
    *("short", "length", "opening", "position", "crowded", "repeated", "near_before", "near_after", "around"),
    *(
        "title_near",
        "next_to",
        "closest",
        "first_in_passage",
        "largest",
        "smallest",
        "own_words",
        "value_length",
    ),
    *(
        "value_frequency",
        "role_asked",
        "yes",
        "negated_term",
        "negated_passage",
        "option_words",
        "option_behind",
    ),
    *(
        f"source_{name}"
        for name in ("party", "role", "organisation", "capitals", "place", "labelled", "phrase")
    ),
    *("source_part_of_name", "source_other_quantity", "source_working_days"),
    *FROM_MODELS,
    *FROM_EXAMPLES,
)
_COLUMNS = {name: at for at, name in enumerate(FEATURES)}
_NEGATION = re.compile(
    r"\b(?:not|no|never|neither|nor|cannot|nothing|non|prohibit\w*|waive\w*)\b|[不无非]|禁止", re.I
)


_ASKS_FOR_A_PLACE = re.compile(r"\b(?:where|place|city|town|country|location|address)\b|地[点址]|哪里", re.I)
_BEFORE_A_PLACE = re.compile(r"(?:\b(?:in|at|to|be)\s+(?:the\s+)?|[:：为在于至]\s*)$", re.I)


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
            at = np.searchsorted(self.hashes, hashes).clip(max=len(self.hashes) - 1)
            scores[row] += (self.words[at] * (self.hashes[at] == hashes)) @ strengths
        return scores


def scores(table: Table, question: Question, shift: Shift | None = None) -> Floats:
    prior: Floats = table.features @ shipped_weights(group_of(question), table.by_models, table.taught)
    return prior + shift.scores(table) if shift else prior


def surroundings_vector(shortlist: Shortlist, start: int, end: int) -> Floats:
    vector = np.zeros(_SURROUNDINGS_WIDTH, np.float32)
    for word, strength in surroundings(shortlist.contract, start, end):
        vector[word % _SURROUNDINGS_WIDTH] += strength
    return unit(vector)


def table(shortlist: Shortlist, only: Sequence[int] | None = None, with_words: bool = False) -> Table:
    """`only` names the passages to read, in place of the shortlist's."""
    return _Describer(shortlist, only).table(with_words)


class _Describer:
    def __init__(self, shortlist: Shortlist, only: Sequence[int] | None) -> None:
        self.shortlist, self.contract, self.question = shortlist, shortlist.contract, shortlist.question
        contract, question = self.contract, self.question
        self.outputs = contract.outputs
        needed = {
            RELEVANCE,
            *([ENTAILMENT] if question.kind in JUDGED else [ANSWERS] * (question.kind is not Kind.CLAUSE)),
        }
        # The models that read pairs of texts know only English.
        self.by_models = (
            question.is_english and not contract.is_chinese and needed <= self.outputs.models.prepared.keys()
        )
        phrases = question.kind in (Kind.TEXT, Kind.NAME)
        offered = cache(lambda passage: propose.candidates(contract, question, passage))

        def usable(passage: int) -> object:
            # A model can find an answer where no pattern proposes one, and a party may go by its role.
            return (phrases and not contract.is_chinese) or offered(passage)

        described, recalled = (list(only), []) if only else shortlist.best(usable, not self.by_models)
        if not only and phrases:
            described.append(0)  # Titles and names are often given with no word about what they are.
        listed = list(dict.fromkeys(described + recalled))
        found = [candidate for passage in listed for candidate in offered(passage)]
        if phrases:
            found += [one for one in propose.parties(contract, listed) if not only or one.passage in only]
        self.passages = list(dict.fromkeys(listed + [candidate.passage for candidate in found]))
        self.relevance = dict.fromkeys(self.passages, 0.0)
        self.close: list[int] = []
        self.answers: dict[int, Floats] = {}
        if self.by_models:
            self.relevance = {
                at: self.outputs.relevance(question.asked, self._headed(at)) for at in self.passages
            }
            ranked = sorted(described, key=lambda at: -self.relevance[at] - 8 * shortlist.by_words[at])
            self.close = list(
                dict.fromkeys(ranked[: _READ_CLOSELY - (question.kind is Kind.CHOICE)] + recalled[:1])
            )
        if question.kind not in WHOLE_PASSAGE:
            self.answers = {
                at: self.outputs.answer(question.asked, contract.passage_text(at)) for at in self.close
            }
        if phrases:
            found += [one for at, read in self.answers.items() for one in propose.answers(contract, at, read)]
        self.sources: dict[tuple[Hashable, int], set[str]] = {}
        unique: dict[tuple[Hashable, int], Candidate] = {}
        for candidate in found:
            key = same(candidate.value), candidate.span.start
            self.sources.setdefault(key, set()).add(candidate.source)
            if key not in unique or candidate.source == "party":
                unique[key] = candidate
        self.candidates = list(unique.values())

    def table(self, with_words: bool) -> Table:
        rows = np.zeros((len(self.candidates), len(FEATURES)), np.float32)
        of_passage = {at: self._of_passage(at) for at in self.passages}
        for row, candidate in zip(rows, self.candidates, strict=True):
            own = (
                self._of_judgement(candidate)
                if self.question.kind in WHOLE_PASSAGE
                else self._of_span(candidate)
            )
            for name, value in (of_passage[candidate.passage] | own | self._of_examples(candidate)).items():
                row[_COLUMNS[name]] = value
        if len(rows):
            nearness = rows[:, [_COLUMNS[name] for name in ("near_before", "near_after", "around")]].sum(
                axis=1
            )
            options = rows[:, _COLUMNS["option_words"]]
            passages = np.array([candidate.passage for candidate in self.candidates])
            for own_rows in (passages == at for at in set(passages.tolist())):
                rows[own_rows, _COLUMNS["closest"]] = nearness[own_rows] - nearness[own_rows].max()
                rows[own_rows, _COLUMNS["option_behind"]] = options[own_rows] - options[own_rows].max()
        words = [self._words(candidate) for candidate in self.candidates] if with_words else []
        return Table(self.candidates, rows, self.by_models, self.shortlist.examples is not None, words)

    def _headed(self, passage: int) -> str:
        heading, text = (
            self.contract.passages[passage].heading,
            " ".join(self.contract.passage_text(passage).split()),
        )
        return text if heading in text else f"{heading}. {text}"

    def _of_passage(self, at: int) -> dict[str, float]:
        shortlist, contract = self.shortlist, self.contract
        start, end = contract.passages[at].span
        # Measured against the whole contract: if its best passage offers no value, the others seldom have it.
        best = shortlist.by_words.max()
        features = {
            "any": 1,
            "coverage": 2 * shortlist.match.coverage[at],
            "coverage_behind": shortlist.by_words[at] / max(best, 1e-6) - 1,
            "rank": math.log1p((shortlist.by_words > shortlist.by_words[at]).sum()) / 2,
            "title_coverage": shortlist.title_match.coverage[at],
            "heading": 2 * shortlist.match.heading_coverage[at],
            "title_heading": shortlist.title_match.heading_coverage[at],
            "previous": 2 * shortlist.match.coverage[at - 1] if at else 0,
            "length": math.log((end - start + 20) * contract.width / 300),
            "short": contract.text[end - 1] not in '.。;；"”)',
            "opening": math.exp(-start * contract.width / 1000),
            "position": start / len(contract.text) - 0.5,
        }
        if self.by_models:
            relevance = self.relevance[at]
            behind = relevance - max(self.relevance.values())
            features |= {
                "relevance": relevance / 5,
                "relevant": max(relevance, 0) / 5,
                "relevance_behind": behind / 5,
            }
            features["read_closely"] = at in self.close and self.question.kind is not Kind.CLAUSE
        if shortlist.examples:
            nearest, few, centre = 4 * shortlist.likeness[at]
            most = shortlist.by_examples.max()
            features |= {"like_nearest": nearest, "like_few": few, "like_centre": centre}
            features["like_behind"] = shortlist.by_examples[at] / max(most, 1e-6) - 1
            features["like_best"] = shortlist.by_examples[at] == most
        return features

    @cached_property
    def _by_passage(self) -> dict[int, list[Candidate]]:
        return {at: [one for one in self.candidates if one.passage == at] for at in self.passages}

    @cached_property
    def _repeats(self) -> Counter[Hashable]:
        return Counter(value for value, _ in {(same(one.value), one.passage) for one in self.candidates})

    def _of_span(self, candidate: Candidate) -> dict[str, float]:
        contract, match, value = self.contract, self.shortlist.match, candidate.value
        rivals = self._by_passage[candidate.passage]
        before, after = self._nearness(match, candidate, 40)
        title = np.maximum(*self._nearness(self.shortlist.title_match, candidate, 40))
        sources = self.sources[same(value), candidate.span.start]
        features: dict[str, Any] = {f"source_{source}": 1 for source in sources if source}
        features |= {
            "near_before": 3 * match.weights @ before,
            "near_after": 3 * match.weights @ after,
            "around": 2 * match.weights @ np.maximum(*self._nearness(match, candidate, 150)),
            "title_near": self.shortlist.title_match.weights @ title,
            "next_to": (np.maximum(*self._nearness(match, candidate, 15)) * match.weights).max(initial=0)
            / max(match.weights.max(initial=0), 1e-6),
            "crowded": math.log(len(rivals)),
            "repeated": math.log(self._repeats[same(value)]),
            "first_in_passage": candidate.span.start == min(one.span.start for one in rivals),
        }
        if self.question.kind in (Kind.TEXT, Kind.NAME):
            features["own_words"] = match.of_text(value)[1]
            features["value_length"] = math.log(len(value) * contract.width / 20)
            features["value_frequency"] = math.log(max(contract.text.count(value, 0, 100_000), 1)) / 2
            lead = contract.text[max(candidate.span.start - 8, 0) : candidate.span.start]
            is_place = _BEFORE_A_PLACE.search(lead) and sources & {
                "capitals",
                "place",
                "labelled",
                "phrase",
            }
            features["place_asked"] = bool(is_place and _ASKS_FOR_A_PLACE.search(self.question.wording))
            features["role_asked"] = self._roles.get(same(value), 0)
        elif self.question.kind is Kind.SUM and isinstance(size := same(value), float):
            sizes = [each for each in self._repeats if isinstance(each, float)]
            features |= {"largest": size == max(sizes), "smallest": size == min(sizes)}
        if (read := self.answers.get(candidate.passage)) is not None:
            features |= self._of_answer(candidate, read)
        return features

    @cached_property
    def _roles(self) -> dict[Hashable, float]:
        """For each party: how far the question names the role that the contract gives it."""
        match, title = self.shortlist.match, self.shortlist.title_match
        asked: dict[Hashable, float] = {}
        for party in self.contract.case.finding("parties").value or ():
            # A label often says more than the role does: "甲方（买方）：…".
            label = re.search(
                rf"([^\n。，：:]{{2,16}})[:：]\s*{re.escape(party['name'])}", self.contract.text[:3000]
            )
            roles = [party["role"] or "", *re.findall(r"\w+", label[1] if label else "")]
            asked[same(party["name"])] = max(
                title.of_text(role)[1] + match.of_text(role)[1] / 2 for role in roles
            )
        return asked

    def _nearness(self, match: WordMatch, candidate: Candidate, reach: int) -> tuple[Floats, Floats]:
        """For each term, its best match before the candidate and after it, fading with distance."""
        contract, (start, end) = self.contract, candidate.span
        passage = contract.passages[candidate.passage].span
        sides = []
        for words, edge in (
            (contract.word_range(passage.start, start), start),
            (contract.word_range(end, passage.end), end + 6 // contract.width),
        ):
            fading = np.exp(-np.abs(contract.offsets[words] - edge) * contract.width / reach)
            sides.append((match.by_word[:, contract.words[words]] * fading).max(axis=1, initial=0))
        return sides[0], sides[1]

    def _of_answer(self, candidate: Candidate, read: Floats) -> dict[str, float]:
        base = self.contract.passages[candidate.passage].span.start
        own = np.flatnonzero(
            (read[:, 1] > candidate.span.start - base) & (read[:, 0] < candidate.span.end - base)
        )
        if not len(own):
            return {}
        first, last = own[0], own[-1]
        starts, ends = read[:, 2], read[:, 3]
        around = starts[max(first - 4, 0) : last + 1].max() + ends[first : last + 5].max()
        start_shares, end_shares = (np.exp(s - np.logaddexp.reduce(s)) for s in (starts, ends))
        return {
            "answer": max(around, -20) / 10 + 1,
            "answer_above_none": 1 / (1 + math.exp(-around / 2)),
            "answer_share": start_shares[max(first - 12, 0) : last + 1].sum()
            * end_shares[first : last + 13].sum(),
            "answer_exact": math.sqrt(start_shares[first] * end_shares[last]),
        }

    @cached_property
    def _option_matches(self) -> dict[Json, WordMatch]:
        return {value: WordMatch(self.contract, words) for value, words in self.question.options}

    def _of_judgement(self, candidate: Candidate) -> dict[str, float]:
        question, at = self.question, candidate.passage
        features: dict[str, float] = {}
        option, sign = "", -1 if candidate.value is False else 1
        if question.kind is Kind.CHOICE:
            option = dict(question.options)[candidate.value]
            features["option_words"] = 2 * self._option_matches[candidate.value].coverage[at]
        elif question.kind is Kind.YES_OR_NO:
            agrees = sign * (-1 if _NEGATION.search(question.statement().replace("是否", "")) else 1)
            term, passage = self._negations(at)
            features |= {"yes": sign, "negated_term": agrees * term, "negated_passage": agrees * passage}
        if question.kind in JUDGED and at in self.close and len(question.options) <= _MOST_OPTIONS_TESTED:
            verdict = self.outputs.entailment(
                " ".join(self.contract.passage_text(at).split()), question.statement(option)
            )
            against, for_, neither = np.exp(verdict / 2 - np.logaddexp.reduce(verdict / 2))
            features |= {
                "borne_out": 2 * (for_ if sign > 0 else against),
                "denied": 2 * (against if sign > 0 else for_),
            }
            features |= {"yes_borne_out": sign * for_, "yes_denied": sign * against, "settled": 1 - neither}
        return features

    def _negations(self, passage: int) -> tuple[float, float]:
        """How far the question's terms follow closely on a negation, and whether the passage has one at all."""
        contract, match = self.contract, self.shortlist.match
        start, end = contract.passages[passage].span
        negations = np.array([found.end() for found in _NEGATION.finditer(contract.text, start, end)])
        words = contract.word_range(start, end)
        if not (len(negations) and match.terms and words.stop > words.start):
            return 0, 0
        gaps = (contract.offsets[words, None] - negations) * contract.width
        fading = np.where(gaps >= 0, np.exp(-np.abs(gaps) / 40), 0).max(axis=1)
        negated = (match.by_word[:, contract.words[words]] * fading).max(axis=1)
        return 2 * float(match.weights @ negated) / max(float(match.coverage[passage]), 0.1), 1

    def _of_examples(self, candidate: Candidate) -> dict[str, float]:
        examples, kind = self.shortlist.examples, self.question.kind
        if examples is None or kind is Kind.CLAUSE:
            return {}
        alike = examples.values == value_hash(candidate.value)
        features = {"share_same_value": 2 * alike.sum() / (len(alike) + 1)}
        if kind in JUDGED:
            likeness = examples.vectors @ self.contract.vectors(candidate.passage, candidate.passage + 1)[0]
            features["like_same_value"] = 4 * (likeness[alike].max(initial=0) - likeness.max())
        else:
            likeness = examples.surroundings @ surroundings_vector(self.shortlist, *candidate.span)
            features |= {
                "like_surroundings": 2 * likeness.max(),
                "like_usual_surroundings": 4 * likeness.mean(),
            }
        return features

    def _words(self, candidate: Candidate) -> tuple[Any, Floats]:
        hashes, strengths = self.contract.terms(candidate.passage)
        own = (
            []
            if self.question.kind is Kind.CLAUSE or candidate.value is None
            else [(value_hash(candidate.value), 0.5)]
        )
        if self.question.kind in JUDGED:
            hashes, strengths = np.concatenate([hashes, hashes ^ own[0][0]]), np.tile(strengths, 2)
        elif own:
            own += [(word, strength / 2) for word, strength in surroundings(self.contract, *candidate.span)]
            if isinstance(candidate.value, str):
                own += [(hashed(f"<{candidate.value[:2]}"), 0.4), (hashed(f"{candidate.value[-2:]}>"), 0.4)]
                first = self.contract.text.find(candidate.value) * self.contract.width
                lines = min(candidate.span.of(self.contract.text).count("\n"), 2)
                own += [
                    (hashed(f"first at {(first // 200).bit_length()}"), 0.4),
                    (hashed(f"lines {lines}"), 0.4),
                ]
        extra = np.array(own, np.float64).reshape(-1, 2)
        return np.append(hashes, extra[:, 0].astype(np.int64)), np.append(strengths, extra[:, 1]).astype(
            np.float32
        )
