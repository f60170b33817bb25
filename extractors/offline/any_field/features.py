"""Describes a question's candidates in one contract by features that no field's name enters."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import Any

import numpy as np

from clausebook.extractors.offline.any_field import candidates as propose
from clausebook.extractors.offline.any_field.candidates import Candidate
from clausebook.extractors.offline.any_field.cues import use_features
from clausebook.extractors.offline.any_field.indexed import hashed
from clausebook.extractors.offline.any_field.model_outputs import Floats
from clausebook.extractors.offline.any_field.questions import Kind
from clausebook.extractors.offline.any_field.rank import (
    FEATURES,
    JUDGED,
    WHOLE_PASSAGE,
    Table,
    size_of,
    value_hash,
)
from clausebook.extractors.offline.any_field.recall import surroundings, surroundings_vector
from clausebook.extractors.offline.any_field.shortlist import Shortlist, WordMatch
from clausebook.extractors.offline.ranker import same
from clausebook.facts import Json
from clausebook.models.catalogue import ANSWERS, ENTAILMENT, RELEVANCE

_READ_CLOSELY = 3
_MOST_OPTIONS_TESTED = 6
_MOST_MENTIONS = 4
_COLUMNS = {name: at for at, name in enumerate(FEATURES)}
_NEGATION = re.compile(
    r"\b(?:not|no|never|neither|nor|cannot|nothing|non|prohibit\w*|waive\w*)\b|[不无非]|禁止", re.I
)


_ASKS_FOR_A_PLACE = re.compile(
    r"\b(?:where|place|city|town|county|state|country|location|address)\b|地[点址]|哪里", re.I
)
_ASKS_FOR_PART_OF_A_PLACE = re.compile(r"\b(?:city|town|county|state|country)\b", re.I)
_BEFORE_A_PLACE = re.compile(r"(?:\b(?:in|at|to|be|of)\s+(?:the\s+)?|[:：为在于至]\s*)$", re.I)
_CALLED = re.compile(r"""[^()（）.;。；]{0,45}?\)?\s*[(（][^()（）"“]{0,40}["“]([^()（）]{2,60})["”]""")
_LABEL = re.compile(
    r"""(?:["“]([^"“”]{2,40})["”]\s(?:shall\s)?(?:means?|is|be)\b[^.;]{0,50}|([^\n.,;:：，。、]{2,40})[:：\t]\s*)$"""
)
_CONDITION = re.compile(
    r"\b(?:if|unless|in the event|provided|except)\b[^,;.]*$|(?:如果?|若)[^，,。；]*$", re.I
)
_EXCEPTION = re.compile(r"\b(?:except|provided|notwithstanding|unless|however)\b|但|除非", re.I)


def table(shortlist: Shortlist, only: Sequence[int] | None = None, with_words: bool = False) -> Table:
    """`only` names the passages to read, in place of the shortlist's."""
    return _Describer(shortlist, only).table(with_words)


def _closeness(known: Floats, value: float) -> float:
    """How many of the known logarithms are near this one, itself as a logarithm: 0 for all of them."""
    return math.log(0.1 + 0.9 * float(np.exp(-np.abs(known - value) / 1.2).mean()))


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
        if question.kind is Kind.NAME and contract.is_chinese and not only:
            found += propose.organisations(contract)
        self.passages = list(dict.fromkeys(listed + [candidate.passage for candidate in found]))
        self.relevance = dict.fromkeys(self.passages, 0.0)
        self.close: list[int] = []
        self.answers: dict[int, Floats] = {}
        if self.by_models:
            self.relevance = {
                at: self.outputs.relevance(question.asked, contract.headed_text(at)) for at in self.passages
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
        if question.kind is Kind.NAME:
            # "The Licensor" is proposed as the party that it stands for.
            roles = {one.span for one in found if one.source == "role"}
            found = [one for one in found if one.source == "role" or one.span not in roles]
        if question.kind is Kind.TEXT and not _ASKS_FOR_PART_OF_A_PLACE.search(question.wording):
            # "Cook County, Illinois" is one place.
            wholes = [one.span for one in found if one.source == "place"]
            found = [
                one
                for one in found
                if not any(
                    one.span != whole and whole.start <= one.span.start < one.span.end <= whole.end
                    for whole in wholes
                )
            ]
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
            options, entailed, answer = (
                rows[:, _COLUMNS[name]] for name in ("option_words", "borne_out", "answer")
            )
            if self.answers:
                rows[:, _COLUMNS["answer_behind"]] = (answer - answer.max()).clip(-2)
            passages = np.array([candidate.passage for candidate in self.candidates])
            for own_rows in (passages == at for at in set(passages.tolist())):
                rows[own_rows, _COLUMNS["closest"]] = nearness[own_rows] - nearness[own_rows].max()
                rows[own_rows, _COLUMNS["option_behind"]] = options[own_rows] - options[own_rows].max()
                if self.question.kind is Kind.CHOICE:
                    rows[own_rows, _COLUMNS["option_borne_out"]] = (
                        entailed[own_rows] - entailed[own_rows].mean()
                    )
        words = [self._words(candidate) for candidate in self.candidates] if with_words else []
        return Table(self.candidates, rows, self.by_models, self.shortlist.examples is not None, words)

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
        match = shortlist.match
        if match.terms:
            nearby = match.by_passage[:, max(at - 2, 0) : at + 2].max(axis=1)
            features |= {
                "phrase": match.phrases[at],
                "title_phrase": shortlist.title_match.phrases[at],
                "with_context": 2 * match.weights @ nearby,
                "rarest_term": (match.weights * (1 - nearby)).max() / match.weights.max(),
                "absent_terms": self._absent_terms[0],
                "absent_title": self._absent_terms[1],
            }
        if shortlist.meaning is not None:
            meaning = 4 * shortlist.meaning[at]
            features |= {"by_meaning": 1, "meaning": meaning - 2}
            features["meaning_behind"] = meaning - 4 * shortlist.meaning.max()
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
            nearest, few, marked = 4 * shortlist.likeness[at]
            most = shortlist.by_examples.max()
            features |= {"like_nearest": nearest, "like_few": few, "like_marked": 2 * marked}
            features["like_neighbours"] = (
                2 * shortlist.likeness[max(at - 2, 0) : at + 3, 2].sum() - marked / 2
            )
            features["examples"] = math.log(min(shortlist.examples.examples, 12) / 5)
            features["like_position"] = _closeness(shortlist.examples.positions, contract.position(start))
            features["like_behind"] = shortlist.by_examples[at] / max(most, 1e-6) - 1
            features["like_best"] = shortlist.by_examples[at] == most
        return features

    @cached_property
    def _absent_terms(self) -> list[float]:
        """The share of the question's terms, and of its name's, that are nowhere in the contract."""
        matches = (self.shortlist.match, self.shortlist.title_match)
        return [2 * float(each.weights @ (1 - each.by_word.max(axis=1, initial=0))) for each in matches]

    @cached_property
    def _excluded(self) -> WordMatch:
        wanted = f"{self.question.title} {self.question.wording}"
        return WordMatch(self.contract, self.question.excluded, without=wanted)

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
        features |= self._of_label(candidate)
        if self.question.excluded:
            features["excluded"] = np.maximum(*self._nearness(self._excluded, candidate, 60)).max(initial=0)
        if self.question.kind in (Kind.TEXT, Kind.NAME):
            features["cut_short"] = any(
                one.span.start == candidate.span.start and one.span.end > candidate.span.end
                for one in rivals
                if one.source in ("place", "organisation", "party")
            )
            features["own_words"] = match.of_text(value)[1]
            features["value_length"] = math.log(len(value) * contract.width / 20)
            features["value_frequency"] = math.log(max(contract.text.count(value, 0, 100_000), 1)) / 2
            lead = contract.text[max(candidate.span.start - 16, 0) : candidate.span.start]
            is_place = _BEFORE_A_PLACE.search(lead) and sources & {
                "capitals",
                "place",
                "labelled",
                "phrase",
            }
            features["place_asked"] = (1 if is_place else -0.5) * bool(
                _ASKS_FOR_A_PLACE.search(self.question.wording)
            )
            features["role_asked"] = self._roles.get(same(value), 0)
            features["other_role"] = max(self._roles.values(), default=0) - features["role_asked"]
            features["no_role_asked"] = "party" in sources and max(self._roles.values(), default=0) < 0.3
        else:
            asked = f"{self.question.title} {self.question.wording}"
            features |= use_features(asked, contract.text, candidate.span)
        if self.question.kind is Kind.SUM and isinstance(size := same(value), float):
            sizes = [each for each in self._repeats if isinstance(each, float)]
            features |= {"largest": size == max(sizes), "smallest": size == min(sizes)}
        if (read := self.answers.get(candidate.passage)) is not None:
            features |= self._of_answer(candidate, read)
        return features

    def _of_label(self, candidate: Candidate) -> dict[str, float]:
        """The contract may name the value: `Rent: $900`, `"Rent" means $900` or `$900 (the "Rent")`."""
        text, (start, end) = self.contract.text, candidate.span
        before = text[max(self.contract.passages[candidate.passage].span.start, start - 120) : start]
        found = (_LABEL.search(before), _CALLED.match(text, end, end + 160))
        labels = [label[label.lastindex or 0] for label in found if label]
        matches = (self.shortlist.match, self.shortlist.title_match)
        fit = max((sum(sum(match.of_text(label)) for match in matches) / 2 for label in labels), default=0)
        return {
            "called_so": fit,
            "called_otherwise": bool(labels) and fit < 0.2,
            "conditional": bool(_CONDITION.search(before)),
        }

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
            coverage = self._option_matches[candidate.value].coverage
            features["option_words"] = 2 * coverage[at]
            features["option_near"] = 2 * coverage[max(at - 1, 0) : at + 3].max()
        elif question.kind is Kind.YES_OR_NO:
            agrees = sign * (-1 if _NEGATION.search(question.statement().replace("是否", "")) else 1)
            term, passage = self._negations(at)
            features |= {"yes": sign, "negated_term": agrees * term, "negated_passage": agrees * passage}
            features["exception"] = agrees * bool(_EXCEPTION.search(self.contract.passage_text(at)))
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
            likeness = examples.surroundings @ surroundings_vector(self.contract, *candidate.span)
            features |= {
                "like_size": _closeness(examples.sizes, size_of(candidate.value)),
                "like_elsewhere": self._like_elsewhere(candidate),
                "like_surroundings": 2 * likeness.max(),
                "like_usual_surroundings": 4 * likeness.mean(),
            }
        return features

    def _like_elsewhere(self, candidate: Candidate) -> float:
        """How like the examples' are the surroundings of the name's best mention."""
        examples = self.shortlist.examples
        if examples is None or self.question.kind is not Kind.NAME:
            return 0
        mentions = [surroundings_vector(self.contract, *span) for span in self._mentions(candidate)]
        return 4 * float((examples.surroundings @ np.array(mentions).T).mean(axis=0).max())

    def _mentions(self, candidate: Candidate) -> list[tuple[int, int]]:
        """Where it stands, and the first other places with the same name."""
        found = re.finditer(re.escape(str(candidate.value)), self.contract.text[:100_000])
        others = (one.span() for one in islice(found, _MOST_MENTIONS))
        return list(dict.fromkeys([(candidate.span.start, candidate.span.end), *others]))

    def _words(self, candidate: Candidate) -> tuple[Any, Floats]:
        hashes, strengths = self.contract.terms(candidate.passage)
        own = (
            []
            if self.question.kind is Kind.CLAUSE or candidate.value is None
            else [(value_hash(candidate.value), 0.5)]
        )
        if self.question.kind in JUDGED:
            hashes, strengths = np.concatenate([hashes, hashes ^ own[0][0]]), np.tile(strengths, 2)
            # An exception to a rule stands in the sentences after it.
            for later in range(
                candidate.passage + 1, min(candidate.passage + 3, len(self.contract.passages))
            ):
                own += [
                    (word ^ own[0][0], 0.7 * strength)
                    for word, strength in zip(*self.contract.terms(later), strict=True)
                ]
        elif own:
            own += [(word, strength / 2) for word, strength in surroundings(self.contract, *candidate.span)]
            if self.question.kind is Kind.NAME:
                elsewhere = self._mentions(candidate)
                around = {
                    word
                    for span in elsewhere
                    for word, near in surroundings(self.contract, *span)
                    if near > 0.6
                }
                own += [(word ^ 0x4444, 0.25) for word in sorted(around)]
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
