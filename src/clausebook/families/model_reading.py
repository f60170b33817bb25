"""Turns a model's reading of an amendment into changes. It copies words, and their values are parsed here."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from clausebook.facts import Fact, Finding, Json
from clausebook.families.amendment import ENDED, Action, Change, Kind, Quote, Recital
from clausebook.families.changes import fee_period, percent_in, values_in
from clausebook.families.recitals import references_in
from clausebook.text.blanks import redactions
from clausebook.text.dates import DateOrder, dates
from clausebook.text.normalise import fold

_MONEY = {"amount": 0, "currency": None}
_LIKE: dict[str, Json] = {
    **dict.fromkeys(("expiry_date", ENDED), "2000-01-01"),
    **dict.fromkeys(("term", "renewal_term", "notice_period", "termination_notice"), "P1D"),
    **dict.fromkeys(("contract_value", "fees"), _MONEY),
}
"""A value of each term's type."""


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
            if change.field in ("expiry_date", "term", ENDED):
                since = until = None
            partial = bool(fact.value.get("only_for"))
            yield replace(change, quote=quote, since=since, until=until, partial=partial, origin=origin)


def _change(fact: Fact, quote: Quote, order: DateOrder | None) -> Change:
    field, words, old = fact.value.get("term"), fact.value.get("new") or "", fact.value.get("old")
    field = {"early_end": ENDED, "other": None}.get(field, field)
    action = Action(fact.value.get("action", "set"))
    if not (fact.state.supported and words):
        return Change(Action.UNCLEAR, field)
    if field is None or field == "parties":
        joins = field == "parties" and not old
        return Change(Action.INCREASE if joins else Action.REPLACE, field, words, old=old)
    if redactions(words):
        return Change(Action.REDACTED, field)
    if field == "governing_law":
        return Change(Action.SET, field, words)
    if field in ("expiry_date", "term") and (action is not Action.SET or dates(words)):
        field = "expiry_date"
    like = "P1D" if field == "expiry_date" and action is not Action.SET else _LIKE[field]
    values: list[Json] = (
        [each.value for each in dates(words, order)] if like == _LIKE[ENDED] else values_in(words, like)
    )
    if not values and like == _MONEY and action is not Action.SET and (percent := percent_in(fold(words))):
        values = [{"percent": percent}]
    per = fee_period(fold(f"{words} {quote.text or ''}")) if field == "fees" else None
    if len(values) != 1:
        return Change(Action.UNCLEAR, field)
    return Change(
        action,
        field,
        values[0] | {"per": per} if per else values[0],
        old=None if field == "expiry_date" else old,
    )
