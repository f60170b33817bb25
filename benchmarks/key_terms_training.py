"""Trains the shipped weights of the built-in key terms.

    python -m benchmarks.key_terms_training DATA

It learns from the two thirds of CUAD that are not set aside, and from the fictional wordings and
contracts in key_terms_data/.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz
from scipy import sparse

from benchmarks import key_terms_wordings
from benchmarks.key_terms_labels import OWN, Labelled, comparable, cuad, english_training
from clausebook.documents.document import Document
from clausebook.extractors.fields import specs
from clausebook.extractors.offline import decision
from clausebook.extractors.offline.any_field.learning import minimise
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText
from clausebook.extractors.offline.cues import (
    IN_A_SHORT_CONTRACT,
    NO_TOPIC_WORD,
    Candidate,
    Mention,
    Ranker,
    candidates,
)
from clausebook.extractors.offline.fields.fees import FEES
from clausebook.extractors.offline.parties.english import PARTY
from clausebook.facts import Finding, Json, Span
from clausebook.text.durations import Duration

WEIGHTS = Path(__file__).parents[1] / "extractors/offline/key_term_weights.json"
WRITTEN = {"en": 3000, "zh": 1200}
WRITTEN_WEIGHT = {"en": 0.15, "zh": 0.55}
"""Written contracts repeat their wordings, so each counts for less than a real one. Chinese has no real ones."""
WHOLE_WEIGHT = 2.0
"""Of a whole fictional contract. Theirs are the most varied wordings."""
CUE_SPREAD, WORD_SPREAD = 2.0, 0.6
"""How far a weight is expected to lie from zero."""
_WITHOUT_WORDS, _WITHOUT_A_CUE, _WITH_REAL_RIVALS = 0.4, 0.12, 0.6
"""How often a written contract is made harder in each way. These and the above were set by cross-validation."""
_FEWEST_CONTRACTS = 5
_SAME_NAME = 85
_NAME_STARTS = re.compile(r"^|[;,/)] ?| and |\b(?:[Tt]he|Dr\.|M[rs]\.) ")
_SMALLEST_WEIGHT = 0.03
_NO_RIVALS = ("start", "fee")
_LABELS = {"notice to stop a renewal": "stop", "notice to terminate": "terminate"}
_FIELDS = {
    "title": "title",
    "start": "effective_date",
    "end": "expiry_date",
    "renewal": "renewal_term",
    "law": "governing_law",
}
_GOVERNED = frozenset({"governed, then the place", "labelled", "under its heading", "they apply"})
"""Cues of a law that is chosen, if only for an attached paper."""
_FIELDS_OF_A_WHOLE = _FIELDS | {
    "party": "parties",
    "term": "term",
    "price": "contract_value",
    "ending": "term_kind",
    "notice to terminate": "termination_notice",
    "notice to stop a renewal": "notice_period",
}

IsRight = Callable[[Mention], bool]


@dataclass(frozen=True)
class Group:
    """One contract's candidates for one ranker. If none is right, "none" is."""

    candidates: Sequence[Candidate]
    right: Sequence[bool]
    weight: float = 1.0
    file: str = ""


def rankers() -> list[Ranker]:
    """The term comes first, since a renewal may be "of the same length"."""
    every = {ranker.name: ranker for spec in specs().values() for ranker in spec.rankers}
    every |= {ranker.name: ranker for ranker in (FEES, PARTY)}
    return sorted(every.values(), key=lambda ranker: (ranker.name != "term", ranker.name))


def case_of(document: Document) -> Case:
    # With no start known, no end is ruled out by it, so that the end's weights do not depend on the start's.
    return Case(document, known={"effective_date": Finding.absent()})


@dataclass(frozen=True)
class Sources:
    real: Sequence[tuple[Case, Labelled]]
    whole: Sequence[tuple[Case, Labelled]]
    english: Sequence[tuple[Case, key_terms_wordings.Written]]
    chinese: Sequence[tuple[Case, key_terms_wordings.Written]]
    varied: Sequence[tuple[Case, key_terms_wordings.Written]]


def sources(data: Path) -> Sources:
    def written(language: str, varied: bool = False) -> list[tuple[Case, key_terms_wordings.Written]]:
        made = key_terms_wordings.contracts(language, WRITTEN[language], varied)
        return [(case_of(Document(each.text)), each) for each in made]

    return Sources(
        [(case_of(each.document), each) for each in cuad(data, aside=False)],
        [(case_of(each.document), each) for each in english_training()],
        written("en"),
        written("zh"),
        written("en", varied=True),
    )


def weight_sets(ranker: Ranker, given: Sources) -> Iterator[tuple[str, list[Group]]]:
    """The varied wordings would make a long contract's many rivals too likely, so they train the short ones alone."""
    real, whole = [*cuad_groups(ranker, given.real)], [*whole_groups(ranker, given.whole)]
    if ranker is PARTY or ranker.name == "title":
        yield ranker.name, real + whole
        return
    english, chinese, varied = (
        [*written_groups(ranker, cases)] for cases in (given.english, given.chinese, given.varied)
    )
    yield ranker.name, [*filter(None, map(_on_topic, _made_harder(ranker, english + chinese, real) + real))]
    yield decision.weights_for_short(ranker), _made_harder(ranker, varied + english, real) + real + whole


def _on_topic(group: Group) -> Group | None:
    """With the candidates that a long contract would have, unless that loses the right one."""
    kept = [at for at, each in enumerate(group.candidates) if NO_TOPIC_WORD not in each.cues]
    right = [group.right[at] for at in kept]
    if any(right) != any(group.right):
        return None
    return replace(group, candidates=[group.candidates[at] for at in kept], right=right)


def _made_harder(ranker: Ranker, written: Iterable[Group], from_cuad: Sequence[Group]) -> list[Group]:
    """Written contracts are too easy as they stand, so most are made harder."""
    chance = random.Random(0)
    all_wrong = [group for group in from_cuad if group.candidates and not any(group.right)]

    def harder(group: Group) -> Group:
        # A wording that is new has other words, and misses a cue or two.
        has_words = chance.random() > _WITHOUT_WORDS
        thinned = [
            Candidate(
                each.mention,
                [
                    cue
                    for at, cue in enumerate(each.cues)
                    if not at or cue == NO_TOPIC_WORD or chance.random() > _WITHOUT_A_CUE
                ],
                each.words if has_words else (),
            )
            for each in group.candidates
        ]
        group = replace(group, candidates=thinned)
        if (
            chance.random() < _WITH_REAL_RIVALS
            and any(group.right)
            and all_wrong
            and ranker.name not in _NO_RIVALS
        ):
            rivals = chance.choice(all_wrong)
            both = [*group.candidates, *rivals.candidates], [*group.right, *rivals.right]
            group = Group(*both, group.weight, rivals.file)
        return group

    return list(map(harder, written))


def whole_groups(ranker: Ranker, cases: Iterable[tuple[Case, Labelled]]) -> Iterator[Group]:
    """These are labelled by value, so each mention of it is taken to be right."""
    field = _FIELDS_OF_A_WHOLE.get(ranker.name, "")
    for case, contract in cases:
        if (labels := _labels_for(ranker.name, field, contract.expected)) is None:
            continue
        found, wanted = candidates(case, ranker), {comparable(field, label) for label in labels}
        right = [
            any(
                value and comparable(field, value) in wanted
                for value in (each.mention.value, each.mention.other)
            )
            for each in found
        ]
        if ranker is PARTY:
            for each, is_party in zip(found, right, strict=True):
                yield Group([replace(each, words=())], [is_party], WHOLE_WEIGHT, contract.file)
        elif any(right) or not wanted:
            yield Group(found, right, WHOLE_WEIGHT, contract.file)


def _labels_for(name: str, field: str, expected: dict[str, list[str]]) -> list[str] | None:
    labels = expected.get(field)
    if name == "ending" and labels == ["fixed"]:
        return []
    if name == "notice to stop a renewal" and labels and labels == expected.get("termination_notice"):
        # The field has fallen back on the notice to terminate, unless the two are equally long.
        return None if expected.get("renewal_term") else []
    return labels


def written_groups(
    ranker: Ranker, cases: Iterable[tuple[Case, key_terms_wordings.Written]]
) -> Iterator[Group]:
    for case, written in cases if ranker.name not in ("title", "party") else ():
        spans, found = written.labels[_LABELS.get(ranker.name, ranker.name)], candidates(case, ranker)
        right = [_within(case, each.mention, spans) for each in found]
        weight = WRITTEN_WEIGHT["zh" if case.once(ContractText).chinese else "en"]
        if ranker is FEES:
            yield from (Group([each], [is_fee], weight) for each, is_fee in zip(found, right, strict=True))
        elif any(right) or not spans:
            yield Group(found, right, weight)


def cuad_groups(ranker: Ranker, cases: Iterable[tuple[Case, Labelled]]) -> Iterator[Group]:
    """A contract whose labels do not say which candidate is right is left out."""
    for case, contract in cases:
        found = candidates(case, ranker)
        mentions = [each.mention for each in found]
        if ranker is PARTY:
            # CUAD's names have slips of typing, and "and its affiliates".
            starts = _NAME_STARTS.finditer(answer := contract.answers["parties"])
            typed = [comparable("parties", answer[start.end() :]) for start in starts]
            for each in found:
                name = comparable("parties", each.mention.value)
                is_party = any(fuzz.ratio(name, rest[: len(name)]) >= _SAME_NAME for rest in typed)
                yield Group([replace(each, words=())], [is_party], file=contract.file)
        elif ranker is FEES:
            labels = _labels("cuad-fees.json").get(Path(contract.file).stem, {"fees": [], "others": []})
            for each in found:
                amount = each.mention.value and each.mention.value["amount"]
                if amount in labels["fees"] + labels["others"]:
                    yield Group([each], [amount in labels["fees"]], 3 / max(3, len(found)), contract.file)
        elif (right := _right_in_cuad(ranker.name, case, contract, mentions)) is not None:
            # CUAD seldom says whether a redaction hides the answer.
            kept = [each for each in found if each.mention in right or "redacted" not in each.mention.marks]
            yield Group(kept, [each.mention in right for each in kept], file=contract.file)
            if ranker.name == "law" and right:
                # Nearly all of CUAD chooses a law, so it shows what silence looks like only with that cut out.
                rest = [
                    each for each in kept if each.mention not in right and _GOVERNED.isdisjoint(each.cues)
                ]
                yield Group(rest, [False] * len(rest), file=contract.file)


def _right_in_cuad(
    name: str, case: Case, contract: Labelled, mentions: list[Mention]
) -> list[Mention] | None:
    def within(*clauses: str) -> list[Mention]:
        spans = [Span(*span) for clause in clauses for span in contract.spans[clause]]
        return [mention for mention in mentions if _within(case, mention, spans)]

    def equal(field: str, among: list[Mention]) -> list[Mention]:
        wanted = {comparable(field, value) for value in contract.expected[field]}
        return [each for each in among if each.value and comparable(field, each.value) in wanted]

    if name == "price":
        amount = _labels("cuad-prices.json").get(Path(contract.file).stem, 0)
        right = [each for each in mentions if each.value and each.value["amount"] == amount]
        return right if right or amount == 0 else None
    if name == "term":
        return _term_in_cuad(case, contract, within("expiration_date"))
    if name == "ending":
        # CUAD calls a term perpetual whether it has no end or runs until an event.
        perpetual = contract.answers["expiration_date"].lower() == "perpetual"
        return within("expiration_date") or (None if perpetual or contract.spans["expiration_date"] else [])
    if name == "notice to terminate":
        labelled = contract.spans["termination_for_convenience"]
        return within("termination_for_convenience") or (None if labelled else [])
    if name == "notice to stop a renewal":
        if not contract.spans[clause := "notice_period_to_terminate_renewal"]:
            return []
        stated = equal("notice_period", within(clause)) if "notice_period" in contract.expected else []
        return stated or [each for each in within(clause) if not each.value] or None
    field = _FIELDS.get(name, "")
    if field not in contract.expected:
        return None
    if name == "end":
        # An end that was worked out from the term is no candidate, so "none" is right.
        return equal(field, mentions) or (None if within("expiration_date") else [])
    if not contract.expected[field]:
        # A redacted value and an option to renew have no answer either, so only a contract with no such clause counts.
        clauses = {"start": ("effective_date", "agreement_date"), "renewal": (field,)}.get(name, ())
        return [each for each in within(*clauses) if not each.value] or (None if within(*clauses) else [])
    if name == "title":
        # Some answers have a stray letter or two from the text that follows.
        typed = comparable(field, contract.expected[field][0])
        return [each for each in mentions if comparable(field, each.value) in (typed, typed[:-1], typed[:-2])]
    if name == "start":
        return equal(field, mentions)
    return equal(field, within(field) if name == "renewal" else mentions) or None


def _term_in_cuad(case: Case, contract: Labelled, in_clause: list[Mention]) -> list[Mention] | None:
    """CUAD has no term. It is the period in the clause on expiry that leads from the start to the end."""
    start, end = (contract.expected.get(name) for name in ("effective_date", "expiry_date"))
    if not in_clause:
        # The clause may give the last day alone, and another sentence the period.
        return None if end else []
    if contract.answers["expiration_date"].lower() == "perpetual":
        return [] if all("short" in each.marks for each in in_clause) else None
    if start and end:
        days = (date.fromisoformat(end[0]) - date.fromisoformat(start[0])).days
        lengths = [(each, Duration.parse(each.value)) for each in in_clause]
        if fitting := [
            each for each, length in lengths if length and abs(length.approximate_days - days) < 35
        ]:
            return fitting
    first = in_clause[0]
    return [first] if len(in_clause) == 1 and "short" not in first.marks else None


@cache
def _labels(name: str) -> dict[str, Json]:
    """CUAD has no prices or fees either, so a model read the likeliest sums. A null price is unclear."""
    return dict(json.loads((OWN / name).read_text("utf-8")))


def _within(case: Case, mention: Mention, spans: Iterable[Span]) -> bool:
    start, end = case.once(ContractText).span(mention.start, mention.end)
    return any(span.start < end and start < span.end for span in spans)


def fit(groups: Sequence[Group]) -> dict[str, float]:
    groups = [group for group in groups if group.candidates]
    seen = Counter(word for group in groups for word in {w for each in group.candidates for w in each.words})
    spreads = {word: WORD_SPREAD for word, count in seen.items() if count >= _FEWEST_CONTRACTS}
    spreads |= {cue: CUE_SPREAD for group in groups for each in group.candidates for cue in each.cues}
    spreads.pop(IN_A_SHORT_CONTRACT, None)
    columns = {feature: at for at, feature in enumerate(sorted(spreads))}
    rows = [
        row
        for group in groups
        for row in (
            *([columns[f] for f in (*c.cues, *c.words) if f in columns] for c in group.candidates),
            [],
        )
    ]
    spread = np.array([spreads[feature] for feature in columns])
    used = np.array([column for row in rows for column in row])
    matrix = sparse.csr_array(
        (spread[used], used, np.cumsum([0, *map(len, rows)])), (len(rows), len(columns))
    )
    right = [np.array([*group.right, not any(group.right)]) for group in groups]
    found = spread * minimise(
        matrix, np.zeros(len(rows), np.float32), right, np.array([g.weight for g in groups])
    )
    return {
        name: round(float(found[at]), 2) for name, at in columns.items() if abs(found[at]) >= _SMALLEST_WEIGHT
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds cuad/")
    given, weights = sources(parser.parse_args().data), decision.shipped_weights()
    weights.clear()
    for ranker in rankers():
        for name, groups in weight_sets(ranker, given):
            weights[name] = fit(groups)
            print(f"{name}: {len(groups)} groups, {len(weights[name])} weights")
    WEIGHTS.write_text(json.dumps(weights, ensure_ascii=False, indent=0, sort_keys=True) + "\n", "utf-8")


if __name__ == "__main__":
    main()
