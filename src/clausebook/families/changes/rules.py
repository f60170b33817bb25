"""Reads what an amendment changes, sentence by sentence, in English and Chinese.

A sentence that touches a term gives a change even if its value cannot be read. That change is `UNCLEAR`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from clausebook.families.amendment import ENDED, Action, Change, Kind, Quote, Recital
from clausebook.families.changes import scope, unread
from clausebook.families.changes.cues import CHANGES, CUES, OTHER_MATTER, THE_CONTRACT
from clausebook.families.changes.ends import IMPLIED, early_end_in, new_end_in
from clausebook.families.changes.instructions import (
    LEADS_IN,
    QUOTED,
    InContext,
    changes_nothing,
    in_context,
    is_background,
    quote_of,
    replacements_in,
    rewrites_in,
    sections_in,
)
from clausebook.families.changes.parties import parties_in
from clausebook.families.changes.periods import periods_in
from clausebook.families.changes.statement import Statement, statements_in
from clausebook.families.changes.sums import sums_in
from clausebook.families.wording import CONTRACT, sentences_of
from clausebook.text.dates import DateOrder, date_order_of
from clausebook.text.patterns import lazy

_LONGEST_SENTENCE = 2000
_LONGEST_LABEL = 60
_LONGEST_BACKGROUND = 8000
_AGREED = lazy(
    r"now,? therefore|agree[sd]? as follows|it is (?:hereby )?agreed|agreed terms|达成如下|协议如下|约定如下"
)
_ITS_OWN_PRICE = lazy(r"\bfor [^$,]{1,60} under this (?:amendment|addendum) (?:is|shall be)")
_MEANS_TO_EXTEND = lazy(
    rf"(?:wish|desire|would like|agreed|requested)\w* (?:[\w,]+ ){{0,8}}?(?:extend|renew) (?:the term\b|{THE_CONTRACT})"
    rf"|^(?:{CONTRACT} )?(?:extension|renewal)(?: agreement| letter)?$"
    rf"|^(?:re|subject): (?:[\w ]{{0,40}} )?(?:extension|renewal)\b|^.{{0,16}}(?:续[签约租]|[延展]期)协议书?$"
)
_THE_END = ("expiry_date", "term", ENDED)
_ALWAYS_ON_A_CONDITION = ("notice_period", "termination_notice", "renewal_term", "automatic_renewal")


def changes_in(text: str, recital: Recital, order: DateOrder | None = None) -> list[Change]:
    """In the order of the text. Their quotes have no page or clause yet."""
    order = order or date_order_of(text)
    said = [
        each for each in sentences_of(text) if len(each.low) <= _LONGEST_SENTENCE or CHANGES.search(each.low)
    ]
    if not said:
        return []
    starts = (
        each.span.start for each in said if each.span.start < _LONGEST_BACKGROUND and _AGREED.search(each.low)
    )
    agreed = next(starts, 0)
    body = [*in_context(text, [each for each in said if each.span.start >= agreed])]
    found: list[Change] = []
    own_end = None
    for each in body:
        sentence = each.sentence
        if not each.instruction and is_background(sentence.low):
            continue
        if not each.instruction and scope.ends_itself(sentence.low):
            own_end = own_end or scope.own_last_day(Statement(sentence.text, sentence.low, order), recital)
        else:
            found += _of_sentence(each, quote_of(text, sentence.span), recital, order)
    first = quote_of(text, body[0].sentence.span)
    if recital.kind is Kind.TERMINATION:
        return _of_a_termination(found, first)
    if not found:
        found += _figures(text, body, order)
    if not any(each.field in (*_THE_END, "renewal_term") for each in found):
        meant = (
            each
            for each in said
            if each.span.start < _LONGEST_BACKGROUND and _MEANS_TO_EXTEND.search(each.low)
        )
        found += [
            Change(Action.UNCLEAR, "expiry_date", quote=quote_of(text, each.span), partial=True)
            for each in meant
        ][:1]
    if recital.kind is Kind.ASSIGNMENT and not any(each.field == "parties" for each in found):
        found.append(Change(Action.UNCLEAR, "parties", quote=first))
    return [_until(each, own_end) for each in (*_with_its_own_day(found), *rewrites_in(text, body, order))]


def _figures(text: str, body: Sequence[InContext], order: DateOrder | None) -> Iterator[Change]:
    for sentence in (each.sentence for each in body if not each.instruction):
        low = sentence.low
        if not (
            is_background(low) or changes_nothing(low) or scope.ends_itself(low) or _ITS_OWN_PRICE.search(low)
        ):
            quote, sections = quote_of(text, sentence.span), sections_in(low)
            for each in unread.figures(Statement(sentence.text, low, order)):
                yield replace(each, quote=quote, sections=sections)


def _of_a_termination(found: Sequence[Change], first: Quote) -> list[Change]:
    """Its sums settle accounts, and its periods are those of the notice that it gives."""
    ends = [each for each in found if each.field == ENDED]
    dated = [
        replace(each, field=ENDED)
        for each in found
        if each.field == "expiry_date" and each.action is Action.SET and not (each.partial or each.tentative)
    ]
    if dated and not any(each.value and not each.doubt for each in ends):
        ends = dated
    if not ends and (
        lapses := [each for each in found if each.field == "automatic_renewal" and not each.value]
    ):
        return lapses
    in_part = [each for each in found if each.field == "expiry_date" and each.partial]
    return _with_its_own_day(ends) or in_part or [Change(Action.UNCLEAR, ENDED, quote=first)]


def _with_its_own_day(found: Sequence[Change]) -> list[Change]:
    """An end "with immediate effect" is on the document's own day, unless it also gives another."""
    if len({each.value for each in found if each.field == ENDED and each.value}) != 1:
        return [*found]
    return [replace(each, doubt=None) if each.doubt == IMPLIED else each for each in found]


def _until(change: Change, own_end: date | None) -> Change:
    return change if change.until or change.field in _THE_END else replace(change, until=own_end)


def _of_sentence(
    said: InContext, quote: Quote, recital: Recital, order: DateOrder | None
) -> Iterator[Change]:
    sentence, instruction = said.sentence, said.instruction.low if said.instruction else ""
    if said.is_old_wording:
        return
    sections = sections_in(instruction) or sections_in(sentence.low)
    pairs = replacements_in(sentence)
    unquoted = QUOTED.sub(lambda words: " " * len(words[0]), sentence.low) if pairs else ""
    for old, new in pairs:
        since, until = scope.time_of(Statement(unquoted, unquoted, order))
        partial, tentative = scope.is_for_a_part(unquoted), bool(OTHER_MATTER.search(unquoted))
        yield Change(Action.REPLACE, None, new, quote, old, sections, since, until, partial, tentative)
    parts = statements_in(sentence.low, said.starts)
    # A condition at either end of the sentence holds for all of it.
    conditions = [parts[0].of(sentence.low), *([] if instruction else [parts[-1].of(sentence.low)])]
    for span in parts:
        statement = Statement(
            span.of(sentence.text),
            span.of(sentence.low),
            order,
            f"{said.heading} {instruction}",
            bool(instruction),
        )
        if not instruction and changes_nothing(statement.low):
            continue
        conditional = any(map(scope.is_conditional, (*conditions, statement.low)))
        for each in _of_statement(statement, recital, bool(pairs)):
            if _is_beside_the_point(each, statement, said, sections):
                continue
            since, until = (None, None) if each.field in _THE_END else scope.time_of(statement)
            doubted = conditional and each.field not in _ALWAYS_ON_A_CONDITION
            yield replace(
                each,
                quote=quote,
                sections=sections,
                since=since,
                until=until,
                partial=each.partial or scope.is_partial(each, statement, instruction, timed=bool(until)),
                doubt=each.doubt or (scope.ON_A_CONDITION if doubted else None),
                with_the_extension=each.field == "fees"
                and not since
                and scope.starts_with_the_extension(statement.low),
            )


def _is_beside_the_point(
    change: Change, statement: Statement, said: InContext, sections: Sequence[str]
) -> bool:
    """Long amendments are full of dates and sums. A tentative change needs some sign that a term is meant."""
    if (
        change.field == "contract_value"
        and change.action is Action.SET
        and _ITS_OWN_PRICE.search(statement.low)
    ):
        return True
    if said.only_adds:
        return change.tentative or change.field in ("contract_value", None)
    if not change.tentative or change.field is None:
        return False
    if statement.is_new_wording:
        is_a_definition = re.search(r'["\'] (?:shall )?means?\b', statement.low)
        return bool(is_a_definition) or not (
            sections or any(cue.search(statement.topic) for cue in CUES.values())
        )
    cue = "expiry_date" if change.field == "term" else change.field
    is_a_label = len(statement.low) < _LONGEST_LABEL or (cue in CUES and statement.is_subject(cue))
    starts_anew = any(map(statement.starts_on, statement.days))
    return not (statement.changes or is_a_label or starts_anew or change.action is not Action.SET)


def _of_statement(statement: Statement, recital: Recital, replaces_words: bool) -> list[Change]:
    if ended := [] if statement.is_new_wording else [*early_end_in(statement, recital)]:
        return ended
    read = [
        *new_end_in(statement, recital),
        *periods_in(statement),
        *sums_in(statement),
        *parties_in(statement),
    ]
    if replaces_words:
        return read
    if not LEADS_IN.search(statement.low):
        read += unread.touched(statement, read)
    if statement.is_new_wording or any(each.value is not None and not each.tentative for each in read):
        return read
    return [*unread.one_for_another(statement), *(read or unread.stray(statement, recital))]
