"""Tells from the base which term a change is meant for: by the clause that it names, or the old value."""

import re
from collections.abc import Iterator
from dataclasses import replace

from clausebook.facts import Json
from clausebook.families.amendment import ENDED, Action, Change
from clausebook.families.apply.step import AS_SIGNED, BUILT_IN, NOTICE, THE_END, Step, same_value
from clausebook.families.changes.scope import is_for_a_part
from clausebook.families.changes.sums import MAY_BE_ANOTHER_SUM
from clausebook.families.terms import value_of
from clausebook.families.wording import SUBSIDIARY, one_line, values_in
from clausebook.text.blanks import redactions
from clausebook.text.normalise import HAN, comparable

_KIND_OF_FEE = re.compile(
    r"\b(?!(?:the|an?|its|such|said|new|current|fixed|flat|base|total|recurring|annual|of|and|\w+ly)\b)([a-z]+) "
    rf"(?:fee|charge)|((?!月|年|的)[{HAN}](?![月年的])[{HAN}])费(?!用)"
)
_DEFINED_END = re.compile(r"\b(?!The )(?:[A-Z][a-z]+ ){2,4}Date\b")
_WORD_EDGE = r"(?!(?<=[a-z\d])[a-z\d])"
_SUBJECT = 100
_COMMON = frozenset(
    {"shall", "agreement", "section", "party", "parties", "days", "month", "year", "within", "under"}
)
_DISTINCTIVE = ("expiry_date", "contract_value", "fees")
"""Unlike "30 days", a date or a sum that the base has is seldom that of something else."""


def aimed(step: Step, change: Change) -> Change | None:
    """None if the base shows that it is of another matter. It is partial if that cannot be told."""
    if change.origin != "correction" and _is_of_another_document(step, change):
        return replace(
            change, partial=True, field="expiry_date" if change.field in (ENDED, "term") else change.field
        )
    if change.partial and change.field == "expiry_date" and _is_the_contracts_own_name(step, change):
        return replace(change, partial=False)
    if change.origin == "correction" or change.partial:
        return change
    if change.doubt == MAY_BE_ANOTHER_SUM:
        return _total_or_fee(step, change)
    if change.field == "governing_law" and change.action is Action.UNCLEAR:
        stated = [
            each
            for each in step.amendment.terms.get("governing_law", ())
            if each.quote.overlaps(change.quote)
        ]
        law = value_of(tuple(stated))
        return replace(change, action=Action.SET, value=law) if law else change
    if change.field == "fees" and not step.value("fees") and "per" not in (change.value or {}):
        change = replace(change, field="contract_value")
    if change.field in NOTICE:
        named = [name for name in NOTICE if step.is_named(change, name)]
        as_it_was = [name for name in NOTICE if step.is_old(change, step.value(name))]
        if fitting := next((each for each in (named, as_it_was) if len(each) == 1), None):
            change = replace(change, field=fitting[0])
    if change.tentative or (change.field == "fees" and _is_another_fee(step, change)):
        return _confirmed(step, change)
    return change


def replaced_words(step: Step, change: Change) -> Iterator[Change]:
    """A change to each term that the old words state."""
    if change.action is not Action.REPLACE or not change.old:
        return
    found: list[tuple[bool, Change]] = []
    for name, term in step.terms.items():
        value = value_of(term)
        if value is None or name in AS_SIGNED or (isinstance(value, list) and name != "fees"):
            continue
        quotes = [one_line(each.quote.text or "") for each in (*term, *step.base.terms.get(name, ()))]
        quoted = any(comparable(change.old) in comparable(each) for each in quotes)
        elsewhere = step.is_elsewhere(change, name)
        is_meant = step.is_named(change, name) or (not elsewhere and _is_meant(step, change, name, quoted))
        if not (is_meant or (name in _DISTINCTIVE and not change.tentative)):
            continue
        for each in value if name == "fees" else [value]:
            if new := _with_words(each, change, quotes[0] if is_meant else ""):
                doubt = new.doubt or (
                    "It names another clause than that which states it." if elsewhere else None
                )
                old = change.old if name != "fees" or values_in(change.old, each) else None
                found.append((quoted, replace(new, field=name, tentative=False, doubt=doubt, old=old)))
    with_values = [each for each in found if each[1].action is not Action.UNCLEAR] or found
    for built_in in (True, False):
        own = [each for each in with_values if (each[1].field in BUILT_IN) == built_in]
        changes = [each for quoted, each in own if quoted] or [each for _, each in own]
        fields = {str(each.field) for each in changes if each.value}
        several = built_in and len(fields) > 1 and not fields <= {*NOTICE}
        yield from (
            replace(each, doubt="The same words state another term too.") if several else each
            for each in changes
        )


def _is_of_another_document(step: Step, change: Change) -> bool:
    """A statement of work can end, or cost more, while the contract over it stays as it is."""
    named = SUBSIDIARY.search(comparable(change.quote.text or "")[:_SUBJECT])
    own = SUBSIDIARY.search(comparable(step.base.identity.title or "")) or step.base.identity.is_related
    return (
        bool(named)
        and not own
        and change.field in (*THE_END, ENDED, "contract_value")
        and not step.is_named(change, str(change.field))
    )


def _is_the_contracts_own_name(step: Step, change: Change) -> bool:
    """A "Revolving Credit Maturity Date" is the end of a contract whose end was read from those words."""
    text = one_line(change.quote.text or "")
    signed = one_line(" ".join(each.quote.text or "" for each in step.base.terms.get("expiry_date", ())))
    names = _DEFINED_END.findall(text)
    return bool(names) and all(name in signed for name in names) and not is_for_a_part(comparable(text))


def _is_meant(step: Step, change: Change, name: str, quoted: bool) -> bool:
    """Where no clause number tells."""
    if name in BUILT_IN:
        return quoted and not change.tentative
    if any(each.quote.overlaps(change.quote) for each in step.amendment.terms.get(name, ())):
        return True
    signed = " ".join([name.replace("_", " "), *(each.quote.text or "" for each in step.terms[name])])
    return (quoted and '"' in comparable(change.quote.text or "").replace("“", '"')) or bool(
        _stems(signed) & _stems(change.quote.text or "")
    )


def _stems(text: str) -> set[str]:
    words = re.findall(r"\b(?:pay|[a-z]{5,})", re.sub(r"\b[A-Z]\w+", "", text))
    return {word[:6] for word in words if word not in _COMMON and not values_in(word, 0)}


def _confirmed(step: Step, change: Change) -> Change | None:
    name = str(change.field)
    names = THE_END if name in THE_END else (name,)
    values = step.value(name) or [] if name == "fees" else [step.value(name)]
    if (
        change.action is Action.UNCLEAR
        and change.value
        and change.value <= str(step.end and step.end.first_end)
    ):
        return None  # A day within the term is no sign of an extension.
    is_confirmed = any(step.is_named(change, each) for each in names) or any(
        step.is_old(change, v) for v in values
    )
    if change.action is Action.SET and any(same_value(each, change.value) for each in values):
        return change
    if is_confirmed and change.action is not Action.UNCLEAR:
        return replace(change, tentative=False)
    if not is_confirmed and any(step.is_elsewhere(change, each) for each in names):
        return None
    if change.old and step.value(name) is None:
        return replace(
            change, doubt=MAY_BE_ANOTHER_SUM if name == "contract_value" else "It may be of another matter."
        )
    return replace(change, partial=True, field="expiry_date" if name == "term" else name)


def _total_or_fee(step: Step, change: Change) -> Change | None:
    """For "the price" or "the fee", with no period."""
    fees, total, sure = (
        step.value("fees") or [],
        step.value("contract_value"),
        replace(change, doubt=None, tentative=False),
    )
    if step.is_old(change, total) or step.is_named(change, "contract_value"):
        return sure
    meant = [fee for fee in fees if step.is_old(change, fee)]
    if not (meant or change.old) and (
        step.is_named(change, "fees") or (total is None and not change.tentative)
    ):
        meant = fees
    if len(meant) == 1:
        return replace(sure, field="fees", value=change.value | {"per": meant[0]["per"]})
    if total and not (fees or change.old or change.tentative or step.is_elsewhere(change, "contract_value")):
        return sure
    field = "contract_value" if total else "fees"
    return (
        None
        if change.tentative and step.is_elsewhere(change, field)
        else replace(change, field=field, partial=True)
    )


def _is_another_fee(step: Step, change: Change) -> bool:
    """A storage fee is not the service fee."""
    kinds = {each[1] or each[2] for each in _KIND_OF_FEE.finditer(comparable(change.quote.text or ""))}
    signed = comparable(" ".join(each.quote.text or "" for each in step.terms.get("fees", ())))
    return bool(kinds and signed) and not any(kind in signed for kind in kinds)


def _with_words(value: Json, change: Change, quote: str) -> Change | None:
    """The change to a value, if the old words state it or are part of the words that do."""
    old_words, new_words = change.old or "", change.value
    states_it = any(same_value(each, value) for each in values_in(old_words, value))
    is_a_text = (
        isinstance(value, str) and not values_in(value, value) and comparable(value) in comparable(old_words)
    )
    if (states_it or is_a_text) and redactions(new_words):
        return replace(change, action=Action.REDACTED)
    if not new_words and (
        states_it or is_a_text or (quote and comparable(quote) in comparable(f"{old_words}."))
    ):
        return replace(change, action=Action.SET, value=None)
    if is_a_text:
        before, _, after = re.split(f"(?i)({re.escape(value)}|$)", old_words, maxsplit=1)
        if new_words.startswith(before) and new_words.endswith(after):
            return replace(
                change, action=Action.SET, value=new_words.removeprefix(before).removesuffix(after)
            )
    elif not states_it:
        # The words may be a piece of the value, such as its year.
        piece = re.compile(f"{_WORD_EDGE}{re.escape(old_words)}{_WORD_EDGE}", re.IGNORECASE)
        if not piece.search(quote) or values_in(old_words, value):
            return None
        old_words, new_words = quote, piece.sub(lambda _: new_words, quote)
    old, new = (values_in(words, value) for words in (old_words, new_words))
    place = next((index for index, each in enumerate(old) if same_value(each, value)), None)
    if place is not None and len(new) == len(old):
        return None if same_value(new[place], value) else replace(change, action=Action.SET, value=new[place])
    if place is None and not is_a_text:
        return None
    return replace(change, action=Action.REDACTED if redactions(change.value) else Action.UNCLEAR)
