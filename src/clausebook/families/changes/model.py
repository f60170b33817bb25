"""Turns a model's reading of an amendment into changes. It copies words, and their values are parsed here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from clausebook.facts import Fact, Finding, Json
from clausebook.families.amendment import ENDED, Action, Change, Kind, Quote, Recital
from clausebook.families.changes.scope import ON_A_CONDITION, ends_itself
from clausebook.families.changes.statement import Statement
from clausebook.families.changes.sums import fee_period
from clausebook.families.recitals import references_in
from clausebook.families.wording import one_line, values_in
from clausebook.text.blanks import redactions
from clausebook.text.dates import DateOrder
from clausebook.text.durations import durations
from clausebook.text.normalise import fold
from clausebook.text.rates import percentages

_FIELDS = {
    "end_of_term": "expiry_date",
    "early_end": ENDED,
    "renewal_length": "renewal_term",
    "notice_to_stop_renewal": "notice_period",
    "notice_to_terminate": "termination_notice",
    "total_value": "contract_value",
    "recurring_fee": "fees",
    "chosen_law": "governing_law",
    "new_party": "parties",
    "other_words": None,
}
"""The options of schemas/amendment.json. They are no plain words, which grounding would look for in a quote."""
_THE_END = ("expiry_date", "term", ENDED)
_ACTIONS = {"new_value": Action.SET, "more_by": Action.INCREASE, "less_by": Action.DECREASE}


def with_recital(recital: Recital | None, finding: Finding) -> Recital | None:
    """What the rules read of the base, and what the model adds. Its values have been grounded."""
    said = finding.value or {}
    if recital is None and not (said.get("changes") and said.get("base_title")):
        return None
    recital = recital or Recital(Kind.AMENDMENT)
    day = [date.fromisoformat(said["base_date"])] if said.get("base_date") else []
    return replace(
        recital,
        days=tuple(dict.fromkeys([*day, *recital.days])),
        titles=tuple(dict.fromkeys(filter(None, [fold(said.get("base_title") or ""), *recital.titles]))),
        references=tuple(
            dict.fromkeys([*recital.references, *references_in(f"ref {said.get('base_number') or ''}")])
        ),
    )


def changes_from(finding: Finding, origin: str, text: str, order: DateOrder | None) -> Iterator[Change]:
    for fact in finding.facts:
        if (
            fact.pointer.count("/") == 2
            and fact.pointer.startswith("/changes/")
            and isinstance(fact.value, dict)
        ):
            quote = Quote(fact.span.of(text), *fact.span) if fact.span else Quote()
            change = _change(fact, quote, order)
            since, until = (
                date.fromisoformat(day) if (day := fact.value.get(name)) else None
                for name in ("since", "until")
            )
            if change.field in _THE_END:
                since = until = None
            partial = bool(fact.value.get("only_for"))
            yield replace(change, quote=quote, since=since, until=until, partial=partial, origin=origin)


def checked(changes: Iterable[Change], by_the_rules: Sequence[Change]) -> list[Change]:
    """A model may overlook that a change is for a part or on a condition, or that an end is the amendment's own."""
    kept = []
    for change in changes:
        if change.field in _THE_END and ends_itself(fold(one_line(change.quote.text or ""))):
            continue
        fields = _THE_END if change.field in _THE_END else (change.field,)
        same = [each for each in by_the_rules if each.field in fields and each.quote.overlaps(change.quote)]
        partial = change.partial or any(each.partial and each.value == change.value for each in same)
        doubt = next((each.doubt for each in same if each.doubt == ON_A_CONDITION), None)
        kept.append(replace(change, partial=partial, doubt=change.doubt or doubt))
    return kept


def _change(fact: Fact, quote: Quote, order: DateOrder | None) -> Change:
    field, action = _FIELDS[fact.value["term"]], _ACTIONS[fact.value["action"]]
    words, old = fact.value.get("new") or "", fact.value.get("old")
    if field and redactions(words or quote.text or ""):
        return Change(Action.REDACTED, field)
    if not (fact.state.supported and words):
        return Change(Action.UNCLEAR, field)
    if field is None or field == "parties":
        return Change(Action.INCREASE if field and not old else Action.REPLACE, field, words, old=old)
    if field == "governing_law":
        return Change(Action.SET, field, words)
    values: list[Json]
    if field in ("contract_value", "fees"):
        per = (
            {"per": period}
            if field == "fees" and (period := fee_period(words) or fee_period(quote.text or ""))
            else {}
        )
        values = [each | per for each in values_in(words, {"amount": 0})]
        shares = percentages(words) if action is not Action.SET else []
        values = values or [{"percent": float(each.value)} for each in shares]
    elif field in ("expiry_date", ENDED) and (days := Statement(words, fold(words), order).days):
        action, values = Action.SET, [*filter(None, (days[-1].value, days[-1].other))]
    else:
        values = [each.value for each in durations(words)] if field != ENDED else []
        field = "term" if field == "expiry_date" and action is Action.SET and values else field
    if len(values) != 1:
        return Change(Action.UNCLEAR, field)
    return Change(action, field, values[0], old=None if field == "expiry_date" else old)
