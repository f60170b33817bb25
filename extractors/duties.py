"""Every party's duties as either engine gave them, ranked; and party B's part of them, which is `obligations`."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clausebook.extractors.duty_topics import Topic, is_boilerplate, topic_of
from clausebook.extractors.engine import Field
from clausebook.extractors.schema import built_in_fields
from clausebook.extractors.sides import parties_meant, party_called
from clausebook.facts import REVIEW_BELOW, Fact, Finding, Json, State, pointer_to, steps_of
from clausebook.text.normalise import fold
from clausebook.text.patterns import lazy

KEY_DUTIES = 10
"""For each party."""
IMPORTANCE = ("key", "normal", "routine")
DOUBTFUL = REVIEW_BELOW - 0.1

_OF_AN_OBLIGATION = ("text", "kind", "deadline")
_ALWAYS_MATTERS = 3.5
"""A duty with a figure, on a topic of this weight, is no boilerplate, whatever stock words it also has."""
_SAME_TOPIC_AGAIN = 0.9
_LAST_OF_ALL = 0.5
_FIGURE = lazy(r"[$€£¥%]|percent|\[\*|元|分之")
_TURNS_ON_A_FIGURE = (
    "payment",
    "minimum_commitment",
    "insurance",
    "quality",
    "delivery",
    "marketing",
    "indemnity",
)
_LIMITS_THE_BUSINESS = ("exclusivity", "minimum_commitment")
_THE_BARGAIN = lazy(
    r"^(?:in|as) (?:full )?(?:consideration|compensation|exchange)|\b(?:shall|will|agrees to) (?:use [a-z ]{4,30} to )?"
    r"(?:(?:provide|perform|render|furnish)\b[^.;]{0,50}\b(?:services|work)\b|(?:sell|supply|manufacture|purchase|buy)\b"
    r"|(?:promote|market|develop|construct|host|lend|repay)\b)"
)
"""What the contract is for."""
_THE_PRICE = lazy(
    r"[$€£¥%]|percent|penalt|liquidated|\b(?:(?<!' )(?<!'s )fees?|royalt"
    r"|price|rent|commission|compensation|salary|invoice|principal|interest"
    r"|charges|revenue)|[元款金]|报酬|工资|服务费"
)
"""A payment without one of these is mostly of costs or taxes."""
_ONLY_IF = lazy(
    r"(?:[^,.;]{0,30}, )?(?:if|in the event|in case|should|to the extent|where|(?:up)?on (?:\S+ ){0,3}"
    r"(?:request|receipt))\b"
    r"|(?:such|said|these|any such) |\S+ (?:\S+ )?acknowledges that|[如若因]"
)
"""A duty that may never arise, or a detail of the one before it."""
_NO_MARKS = dict.fromkeys(map(ord, f"{string.punctuation} 。、"))
_SAYS_NOT = lazy(
    r"\b(?:shall|will|may|must|should|agrees?|undertakes?|covenants?)\b[^.;:]{0,120}?\b(?:not|never|no|neither)\b"
    r"|^\W*(?:to )?(?:not?|never)\b|n't\b|\b(?:neither|cannot|refrain|prohibited|forbidden|barred"
    r"|in no event|at no time|no party)\b"
    r"|不得|不准|不应|不可|禁止|严禁|无权"
)
_IS_A_SENTENCE = lazy(r"\b(?:shall|will|may|must|requires?)\b|应|须")
_LEAD_IN_REACH = 2500
_LONGEST_LEAD_IN = 200


class _Weighed(NamedTuple):
    topic: Topic
    weight: float | None
    """None for boilerplate."""
    wording: str


def ranked(facts: Iterable[Fact], if_empty: State = State.NOT_FOUND) -> Finding:
    """Gives each duty its topic and importance. Key duties come first; within a party's, the contract's order holds."""
    facts = list(facts)
    duties = [fact for fact in facts if fact.state.supported]
    shared = Counter(fact.value["text"] for fact in duties)
    weighed = {fact.value["text"]: fact for fact in duties}
    weights = {text: _weigh(fact, mutual=shared[text] > 1) for text, fact in weighed.items()}
    by_party: dict[str, list[Fact]] = {}
    for fact in duties:
        by_party.setdefault(fact.value["party"], []).append(fact)
    rated = [
        replace(
            fact,
            value=fact.value | {"topic": weights[fact.value["text"]].topic.name, "importance": importance},
        )
        for own in by_party.values()
        for fact, importance in zip(
            own, _importances([weights[each.value["text"]] for each in own]), strict=True
        )
    ]
    rated.sort(key=lambda fact: IMPORTANCE.index(fact.value["importance"]))
    return Finding.of_items([*rated, *(fact for fact in facts if not fact.state.supported)], if_empty)


def described(text: str) -> Json:
    """A duty that a person adds. That they took the trouble makes it a key one."""
    words = " ".join(fold(text).split())
    kind = "prohibition" if _SAYS_NOT.search(words) else "duty"
    return {"kind": kind, "deadline": None, "topic": topic_of(words)[0].name, "importance": "key"}


def key_first(duties: Finding) -> Finding:
    """The duties in order again, after a person has changed one. A member's own fact follows its item."""
    items = [fact for fact in duties.facts if fact.pointer.count("/") == 1]
    items.sort(key=lambda f: IMPORTANCE.index(f.value.get("importance", "key")) if f.state.supported else 3)
    moved = {fact.pointer: pointer_to(index) for index, fact in enumerate(items)}
    members = (
        replace(fact, pointer=moved[pointer_to(steps[0])] + pointer_to(*steps[1:]))
        for fact in duties.facts
        if len(steps := steps_of(fact.pointer)) > 1
    )
    ordered = Finding.of_items(items)
    return Finding(ordered.value, (*ordered.facts, *members))


def _weigh(fact: Fact, mutual: bool) -> _Weighed:
    words = " ".join(fold(fact.value["text"]).split())
    topic, is_plain = topic_of(words)
    has_figure = bool(_FIGURE.search(words)) and topic.name in _TURNS_ON_A_FIGURE
    weight = (
        topic.weight + has_figure + 0.3 * bool(fact.value["deadline"]) - 0.7 * mutual - 1.2 * (not is_plain)
    )
    weight += 1.3 * bool(
        _THE_BARGAIN.search(words, 0, 500) or (is_plain and topic.name in _LIMITS_THE_BUSINESS)
    )
    weight -= 1.5 * (topic.name == "payment" and not _THE_PRICE.search(words))
    weight -= 1.3 * bool(_ONLY_IF.match(words))
    # A duty that names nobody is mostly a detail of the one before it.
    weight += 4 * (min(fact.confidence or 1, 0.8) - 0.8)
    routine = is_boilerplate(words) and not (topic.weight >= _ALWAYS_MATTERS and has_figure)
    return _Weighed(topic, None if routine else weight, words.translate(_NO_MARKS))


def _importances(duties: Sequence[_Weighed]) -> list[str]:
    """Each further duty on a topic counts for less, so that the key ones cover the contract."""
    first = {each.wording: index for index, each in reversed(list(enumerate(duties)))}
    weights = {
        index: weight for index in sorted(first.values()) if (weight := duties[index].weight) is not None
    }
    # A contract states its main duties first.
    weights = {index: weight - _LAST_OF_ALL * index / len(duties) for index, weight in weights.items()}
    taken: Counter[Topic] = Counter()
    for index in sorted(weights, key=lambda index: -weights[index]):
        weights[index] -= _SAME_TOPIC_AGAIN * taken[duties[index].topic]
        taken[duties[index].topic] += 1
    key = set(sorted(weights, key=lambda index: -weights[index])[:KEY_DUTIES])
    return [
        "key" if index in key else "normal" if index in weights else "routine" for index in range(len(duties))
    ]


def obligations_of(party_b: str | None, duties: Finding, roles: Mapping[str, str], amends: bool) -> Finding:
    """Party B's duties. An amendment may well give it none; in any other contract that is flagged."""
    if not any(isinstance(fact.value, dict) for fact in duties.facts) and duties.unresolved:
        return duties
    names = {fact.value["party"] for fact in _items(duties)}
    if party_b is None:
        reason = "Party B is not known. See `duties`, or correct party_b." if names else None
        return Finding([], (Fact(State.NOT_FOUND, reason=reason),))
    meant = party_called(party_b, dict.fromkeys(sorted(names), "") | dict(roles)) or party_b
    ours = {name for name in names if meant in (name, party_called(name, roles))}
    if facts := [fact for fact in _items(duties) if fact.value["party"] in ours]:
        narrowed = (replace(f, value={name: f.value[name] for name in _OF_AN_OBLIGATION}) for f in facts)
        return Finding.of_items(narrowed)
    if amends:
        return Finding([], (Fact(State.NOT_FOUND),))
    others = f" Those found are of {', '.join(sorted(names)[:4])}." if names else ""
    reason = f"No duty of party B, {party_b}, was found.{others} Check party_b."
    return Finding([], (Fact(State.NOT_FOUND, confidence=DOUBTFUL, reason=reason),))


def with_obligations(duties: Finding, party_b: str, corrected: Finding, roles: Mapping[str, str]) -> Finding:
    """The duties, with party B's as a person corrected them in `obligations`."""
    # Party B may have changed since, so the list is taken to be of the party that it has most in common with.
    texts = {fact.value["text"] for fact in _items(corrected)}
    shared = Counter(fact.value["party"] for fact in _items(duties) if fact.value["text"] in texts)
    meant = max([party_called(party_b, roles) or party_b, *shared], key=shared.__getitem__)
    theirs = [fact for fact in _items(duties) if fact.value["party"] != meant]
    ours = [replace(fact, value={"party": meant} | fact.value) for fact in _items(corrected)]
    return ranked(sorted([*theirs, *ours], key=_place))


def as_asked(field: Field) -> Field:
    """What a model is asked for. The topic and importance of a duty are worked out afterwards."""
    if field.name != "duties" or field.definition != built_in_fields()["duties"].definition:
        return field
    item = field.definition["items"]
    members = {name: item["properties"][name] for name in item["required"]}
    return replace(field, definition=field.definition | {"items": item | {"properties": members}})


def from_a_model(duties: Finding, roles: Mapping[str, str], text: str) -> Finding:
    """A model's duties with one item for each party bound, under its name in `parties`."""
    if not (items := sorted(_items(duties), key=_place)):
        return duties
    named = {
        (f.value["party"], f.value["text"], f.span): f for item in items for f in _named(item, roles, text)
    }
    finding = ranked(named.values())
    # A member with evidence or a doubt of its own, such as a deadline, follows its item.
    moved = {fact.span: fact.pointer for fact in reversed(finding.facts)}
    spans = {item.pointer: item.span for item in items}
    members = [
        replace(fact, pointer=moved[spans[pointer_to(steps[0])]] + pointer_to(*steps[1:]))
        for fact in duties.facts
        if len(steps := steps_of(fact.pointer)) > 1 and spans.get(pointer_to(steps[0]), ()) in moved
    ]
    rest = [fact for fact in duties.facts if fact.value is None and fact.state.unresolved]
    return Finding(finding.value, (*finding.facts, *members, *rest))


def under_its_lead_in(lead_in: str, item: str) -> str:
    """ "Supplier shall not: reuse a sack". Alone, the item would read as a duty to do it."""
    lead = " ".join(lead_in.split()).rstrip(":： ")
    if len(lead) > _LONGEST_LEAD_IN:
        negation = [match.start() for match in _SAYS_NOT.finditer(lead.lower())] or [len(lead)]
        lead = "…" + lead[lead.rfind(" ", 0, max(negation[-1] - 60, 0)) + 1 :]
    return f"{lead}{'：' if lead[-1:] >= '⺀' else ': '}{item}"


def _named(duty: Fact, roles: Mapping[str, str], text: str) -> Iterator[Fact]:
    value, said = duty.value, duty.value["party"]
    if duty.state.supported and duty.span and value["kind"] == "prohibition":
        up_to_it = text[max(0, duty.span.start - _LEAD_IN_REACH) : duty.span.end]
        value = value | {"text": _with_its_not(value["text"], up_to_it)}
    parties = parties_meant(said, roles)
    if not parties and duty.state.supported:
        duty = replace(duty, confidence=DOUBTFUL, reason=f"{said} is not among the parties that were found.")
    for party in parties or [said]:
        yield replace(duty, value=value | {"party": party})


def _with_its_not(item: str, up_to_it: str) -> str:
    if _SAYS_NOT.search(fold(item[:600])):
        return item
    before = up_to_it[: up_to_it.rfind(item[:20])]
    if (colon := max(before.rfind(":"), before.rfind("："))) > 0:
        lead_in = re.split(r"\.\s|[。;；]|\n\n", before[:colon])[-1]
        if _SAYS_NOT.search(fold(lead_in)):
            return under_its_lead_in(lead_in, item)
    if _IS_A_SENTENCE.search(item) and not item[0].islower():
        return item
    return under_its_lead_in("不得" if item[0] >= "⺀" else "Must not", item)


def _items(finding: Finding) -> Iterator[Fact]:
    return (fact for fact in finding.facts if isinstance(fact.value, dict) and "text" in fact.value)


def _place(fact: Fact) -> Json:
    return fact.span or (float("inf"),)
