"""Reads what an amendment changes, sentence by sentence, in English and Chinese.

A sentence that touches a term gives a change even if its value cannot be read. That change is `UNCLEAR`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

from clausebook.families.amendment import ENDED, Action, Change, Kind, Recital
from clausebook.families.changes.ends import IMPLIED, early_end_in, new_end_in
from clausebook.families.changes.instructions import (
    BACKGROUND,
    LEADS_IN,
    NOTHING_ELSE,
    QUOTED,
    in_context,
    quote_of,
    replacements_in,
    rewrites_in,
    sections_in,
)
from clausebook.families.changes.parties import parties_in
from clausebook.families.changes.periods import ONLY_STATED, periods_in
from clausebook.families.changes.scope import PARTIAL, is_partial, own_last_day, time_of
from clausebook.families.changes.statement import (
    CHANGES,
    CONDITIONAL,
    CUE,
    CUES,
    FROM,
    OLD,
    OPTIONAL,
    OTHER_MATTER,
    Statement,
    is_a_deadline,
)
from clausebook.families.changes.sums import PER_UNIT, fee_period, sums_in
from clausebook.families.wording import (
    CONTRACT,
    ITSELF,
    Sentence,
    ends_with,
    sentences_of,
)
from clausebook.text.blanks import redactions
from clausebook.text.dates import DateOrder, date_order_of, dates
from clausebook.text.durations import durations
from clausebook.text.money import amounts

_LONGEST_SENTENCE = 2000
_ANEW = re.compile(r"\b(?:now|further|additional|another|instead)\b")
_AGREED = re.compile(
    r"now,? therefore|agree[sd]? as follows|it is (?:hereby )?agreed|达成如下|协议如下|约定如下"
)
_OWN_END = re.compile(
    rf"(?:term of (?:{ITSELF})|(?:{ITSELF})(?:(?!{CONTRACT}|原合同).){{0,120}}?(?:expire|terminate|\bends?\b|until"
    r"|through|cease|lapse|有效期|终止|失效))"
)
_LAW = re.compile(
    r"laws? of (?:the )?(?:(?:State|Commonwealth|Province) of )?([A-Z][a-z]+(?: (?:and )?[A-Z][a-z]+){0,2})"
    r"|适用(.{2,16}?)的?法律"
)
_READ_WITH = {
    "expiry_date": {"term", "renewal_term", "automatic_renewal", "notice_period"},
    "renewal_term": {"automatic_renewal", "notice_period", "expiry_date"},
    "notice_period": {"termination_notice", "automatic_renewal"},
    "fees": {"contract_value"},
    "contract_value": {"fees"},
}
"""The words for one term turn up in a change of these others."""


def changes_in(text: str, recital: Recital, order: DateOrder | None = None) -> list[Change]:
    """In the order of the text. Their quotes have no page or clause yet."""
    order = order or date_order_of(text)
    said = [
        each for each in sentences_of(text) if len(each.low) <= _LONGEST_SENTENCE or CHANGES.search(each.low)
    ]
    agreed = next(
        (each.span.start for each in said if each.span.start < 6000 and _AGREED.search(each.low)), 0
    )
    body = [each for each in said if each.span.start >= agreed]
    found: list[Change] = []
    own_end = None
    for sentence, lead, heading in in_context(text, body):
        if (
            BACKGROUND.search(sentence.low)
            and not lead
            and "agree" not in sentence.low.replace("agreement", "")
        ):
            continue
        if not lead and _OWN_END.search(sentence.low) and not re.search(r"extend|延长", sentence.low):
            own_end = own_end or own_last_day(sentence, recital, order)
            continue
        found += _of_sentence(text, sentence, lead, heading, recital, order)
    found += rewrites_in(text, body)
    if recital.kind is Kind.TERMINATION and not any(
        each.field in (ENDED, "automatic_renewal") for each in found
    ):
        found.append(Change(Action.UNCLEAR, ENDED, quote=quote_of(text, (body or said)[0].span)))
    if recital.kind is Kind.ASSIGNMENT and not any(each.field == "parties" for each in found):
        found.append(Change(Action.UNCLEAR, "parties", quote=quote_of(text, (body or said)[0].span)))
    if len(implied := [each for each in found if each.field == ENDED and each.value]) == 1:
        found = [
            replace(each, doubt=None) if each is implied[0] and each.doubt == IMPLIED else each
            for each in found
        ]
    lasting = ("expiry_date", "term", ENDED)
    return [each if each.until or each.field in lasting else replace(each, until=own_end) for each in found]


def _of_sentence(
    text: str,
    sentence: Sentence,
    lead: Sentence | None,
    heading: str,
    recital: Recital,
    order: DateOrder | None,
) -> Iterator[Change]:
    quote = quote_of(text, sentence.span)
    sections = sections_in(sentence.low) or (sections_in(lead.low) if lead else ())
    topic = f"{heading} {lead.low if lead else ''}"
    pairs = replacements_in(sentence)
    if pairs:
        since, until = time_of(
            Statement(sentence.text, QUOTED.sub(lambda m: " " * len(m[0]), sentence.low), order, True, "")
        )
        for old, new in pairs:
            yield Change(
                Action.REPLACE,
                None,
                new,
                quote,
                old,
                sections,
                since,
                until,
                bool(PARTIAL.search(sentence.low)),
            )
    offsets = [
        0,
        *(
            m.end()
            for m in re.finditer(
                r";|,(?= (?:provided|but|except that|save that)\b)|,(?=但|其[他余])", sentence.low
            )
        ),
        len(sentence.low),
    ]
    for start, end in pairwise(offsets):
        low = sentence.low[start:end]
        if (
            NOTHING_ELSE.search(low)
            and not lead
            and not re.search(r"(?:is|are|be) (?:hereby )?(?:extended|increased|reduced)", low)
        ):
            continue
        statement = Statement(
            sentence.text[start:end],
            low,
            order,
            bool(lead or CHANGES.search(low) or _ANEW.search(low)),
            topic,
        )
        ended = [] if lead else [*early_end_in(statement, recital)]
        read = ended or [
            *new_end_in(statement, recital),
            *periods_in(statement),
            *sums_in(statement),
            *_law(statement),
            *parties_in(statement),
        ]
        if not read and not pairs:
            read = [*_from_to(statement)]
        if not ended and statement.amending and not LEADS_IN.search(low):
            read += _unread(statement, read, bool(lead))
        if not read and not pairs and CHANGES.search(low):
            read = [*_stray(statement, recital)]
        conditional = "It depends on a condition." if CONDITIONAL.search(low) else None
        for each in read:
            if each.doubt == ONLY_STATED and (recital.kind is not Kind.AMENDMENT or re.search(ITSELF, low)):
                continue
            since, until = (
                (None, None) if each.field in ("expiry_date", "term", ENDED) else time_of(statement)
            )
            yield replace(
                each,
                quote=quote,
                sections=sections,
                since=since,
                until=until,
                partial=each.partial or is_partial(each, statement, lead, timed=bool(until)),
                doubt=each.doubt or conditional,
            )


def _law(statement: Statement) -> Iterator[Change]:
    if (
        statement.amending
        and statement.is_about("governing_law", len(statement.low))
        and not re.search(ITSELF, statement.low)
    ):
        places = [m for m in _LAW.finditer(statement.text) if not ends_with(OLD, statement.low, m.start())]
        if places:
            yield Change(Action.SET, "governing_law", places[-1][1] or places[-1][2])


def _from_to(statement: Statement) -> Iterator[Change]:
    """ "The period in Section 12 goes from 90 days to 60": the old value tells which term that is."""
    for mentions in (
        dates(statement.text, statement.order),
        durations(statement.text),
        amounts(statement.text),
    ):
        if statement.amending and len(mentions) == 2 and not OTHER_MATTER.search(statement.low):
            old, new = mentions if statement.is_old(mentions[0].start, mentions[0].end) else mentions[::-1]
            if statement.is_old(old.start, old.end):
                yield Change(
                    Action.REPLACE,
                    None,
                    statement.text[new.start : new.end],
                    old=statement.text[old.start : old.end],
                )


def _unread(statement: Statement, read: Sequence[Change], is_new_wording: bool) -> list[Change]:
    """The terms that a clause touches, and of which no value was read."""
    low, unread = statement.low, []
    hidden = redactions(statement.text)
    fields = {each.field for each in read}
    if None in fields or (QUOTED.search(low) and len(QUOTED.findall(low)) > 1):
        return []
    for field in CUES:
        cue = CUE[field].search(low)
        is_read = field in fields or fields & _READ_WITH.get(field, set())
        if (
            not cue
            or is_read
            or not statement.is_about(field, cue.end())
            or (field == "governing_law" and re.search(ITSELF, low))
        ):
            continue
        if any(
            span.end > cue.start() - 30
            and statement.is_about(field, max(span.start, cue.end()))
            and span.start < cue.end() + 120
            for span in hidden
        ):
            unread.append(Change(Action.REDACTED, field))
        elif (
            not is_new_wording
            and not OPTIONAL.search(low)
            and CHANGES.search(low, max(0, cue.start() - 40), cue.end() + 90)
            and len(low) > (30 if low.isascii() else 10)
        ):
            unread.append(Change(Action.UNCLEAR, field))
    return unread


def _stray(statement: Statement, recital: Recital) -> Iterator[Change]:
    """A value in a sentence that changes something, where no term was recognised. It may be that of any."""
    low = statement.low
    if OTHER_MATTER.search(low) or OPTIONAL.search(low):
        return
    days = [
        each
        for each in dates(statement.text)
        if date.fromisoformat(each.value) > (recital.day or date.min)
        and not (ends_with(FROM, low, each.start) or is_a_deadline(low, each))
    ]
    lengths = durations(statement.text)
    if days or (lengths and re.search(r"exten|renew|延|续", low)):
        yield Change(Action.UNCLEAR, "expiry_date", partial=True)
    elif lengths and re.search(r"notice|通知", low):
        yield Change(Action.UNCLEAR, "notice_period", partial=True)
    if any(not PER_UNIT.match(low, each.end) for each in amounts(statement.text)):
        yield Change(Action.UNCLEAR, "fees" if fee_period(statement.text) else "contract_value", partial=True)
