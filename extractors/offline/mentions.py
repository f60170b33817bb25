"""The candidates of the built-in fields: every date, period and sum, and every gap left for one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import BLANK, ContractText, Layout, layout
from clausebook.extractors.offline.cues import Mention
from clausebook.facts import Json, Span
from clausebook.text.blanks import redactions
from clausebook.text.dates import MONTH, date_order_of, dates
from clausebook.text.durations import durations
from clausebook.text.money import amounts, currencies
from clausebook.text.normalise import fold
from clausebook.text.patterns import HintedPattern, lazy

_GAP = rf"[{BLANK} ]{{0,6}}"
_YEAR_SLOT = rf"(?:(?:19|20)\d?\d?{_GAP}|{BLANK})"
_DATE_SLOT = lazy(
    rf"(?:{BLANK}(?:st|nd|rd|th)? ?|(?<=this )|(?<=the ))day of{_GAP}(?:{MONTH})?{_GAP},? ?{_YEAR_SLOT}?"
    rf"|(?:{MONTH} ?)?{BLANK}[{BLANK} /]{{0,6}}, ?{_YEAR_SLOT}"
    rf"|(?:\d{{2,4}}{BLANK}?|{BLANK}) ?年{_GAP}月{_GAP}日"
    rf"|(?:as of|dated|effective) (?P<rest>(?:{MONTH} )?, ?{_YEAR_SLOT})"
    rf"|(?:(?:as of|dated?|effective|\bon|until|from)[ :|]{{1,3}}|[自至从]|日期:|时间:)(?P<whole>{BLANK})"
    rf"(?! ?(?:day|年|,))"
)
_SIGN_OF_A_SLOT = lazy(rf"{BLANK}|day of| , ?[12]")
_WRITTEN_OUT = "Read in the order that matches the same date written out elsewhere in the contract."
_ON_SIGNING = lazy(
    r"date (?:of (?:the )?)?(?:last|latest|later|signed"
    r"|(?:set forth|written|stated|indicated|shown) (?:below|on the sig))"
    r"|(?:last|latest|later) (?:date|signature)"
    r"|(?:签字|[盖蓋]章|签署|签订|签章|签名|捺印|用印)[^,。]{0,12}?(?:,[^,。]{0,4})?生效"
)
_SIGNATURE_DATE = lazy(r"(?:(?<!effective )\bdate|\bdated:|^dated|日期|时间)[ :|_]*\Z|/s/")
_IN_A_SENTENCE = lazy("[。;]|日[起止至前]|期限")
_NAMED_DAY = lazy(r"(?:effective|commencement|start|end|expir\w+|termination) date|生效|到期")
_ATTESTING = lazy(r"in witness|\b(?:executed|signed|accepted|agreed|acknowledged)\b[^.]{0,90}\Z")


_BLANK_LENGTH = HintedPattern(
    rf"{BLANK}\)?[ -]?(?:(?:calendar |business )?(?:year|month|week|day(?! of))|个?月(?! ?[{BLANK}\d日])"
    rf"|年(?! ?[{BLANK}\d月])|个?工作日|天|(?<![月]{BLANK})日)"
    rf"|(?:(?:term|period)(?: of this agreement)?(?: of| is| shall be|:)? |期限为)(?P<whole>{BLANK})"
    r"(?!\)?[ -]?(?:year|month|week|day|calendar|business|[个年月日天]))",
    hints=BLANK,
    reach=40,
)
_SUGGESTION = lazy(r"\[[^\[\]]{1,30}\]")
"""A length that a form proposes, still in its brackets."""
_BLANK_SUM = HintedPattern(
    rf"(?:[$€£¥]|人民币|[大小]写\)?:?) ?{BLANK}|{BLANK} ?万?元|(?<=price: ){BLANK}|(?<=fees: ){BLANK}",
    hints=BLANK,
    reach=10,
)
_ALL_SUMS_IN = lazy(
    r"(?:amounts|sums|payments|prices|fees|currency|references)[^.]{0,80}? (?:in|to) ([a-z ]{3,14} dollars)"
)


def days(case: Case) -> list[Mention]:
    """Every date, and every blank left for one, marked with its place in the contract."""
    contract, parts = case.once(ContractText), case.once(layout)
    found = dates(contract.low)
    if any(each.other for each in found):
        found = dates(contract.low, date_order_of(contract.low) or case.preferences.date_order)
    certain = {each.value for each in found if not each.other}
    mentions = []
    for each in found:
        mention = Mention(each.start, each.end, each.value)
        if each.other and len(written_out := certain & {each.value, each.other}) == 1:
            mention = replace(
                mention, value=written_out.pop(), marks=frozenset({"derived"}), note=_WRITTEN_OUT
            )
        elif each.other:
            note = (
                f"{contract.text[each.start : each.end]} can be read month first or day first, and the "
                "contract does not show which. Set date_order to settle it."
            )
            mention = replace(mention, other=each.other, note=note)
        mentions.append(mention)
    filled = {offset for each in found for offset in range(each.start, each.end)}
    mentions += [slot for slot in _slots(contract.low) if filled.isdisjoint(range(slot.start, slot.end))]
    mentions += _hidden(
        case,
        before=r"(?<=until )|(?<=as of )|(?<=\bon )|(?<=through )|(?<=date: )|(?<=date. means )|(?<=[至自])",
    )
    return _placed(contract, parts, sorted(mentions, key=lambda mention: mention.start))


def lengths(case: Case) -> list[Mention]:
    """Every duration, and every blank left for one."""
    contract = case.once(ContractText)
    mentions = [Mention(*blank.span(blank.lastgroup or 0)) for blank in _BLANK_LENGTH.finditer(contract.low)]
    mentions += _hidden(
        case,
        before=r"(?<=terms of )|(?<=term of )|(?<=agreement is )|(?<=term is )|(?<=period of )|(?<=periods of )"
        r"|(?<=continues for )|(?<=continue for )|(?<=effect for )|(?<=期限为)|(?<=有效期为)",
        after=r"\)?(?: ?\(\W{1,7}\))?[ -]?(?:(?:calendar |business )?"
        r"(?:year|month|week|day)s?|anniversary|个?月|[年天日]"
        r"|(?='? ?(?:(?:prior|advance|written) ){0,2}notice|prior to|before the|(?:renewal )?(?:period|term)s?\b))",
    )
    for length in durations(contract.low):
        start, end = length.start, length.end
        if not contract.chinese and (suggested := _SUGGESTION.match(contract.low, max(0, start - 1))):
            mentions.append(Mention(suggested.start(), max(end, suggested.end())))
            continue
        short = re.fullmatch(r"P(?:T\d+H|\d\d?D|\dW)", length.value)
        note = "Counted in business days." if length.working_days else None
        if length.other:
            note = f"The words and the figures disagree: {contract.text[start:end]}."
        marks = frozenset({"short"} if short else ())
        mentions.append(Mention(start, end, length.value, length.other, marks, note, length.doubt))
    return mentions


def sums(case: Case) -> list[Mention]:
    """Every sum of money, and every gap left for one."""
    contract = case.once(ContractText)
    low = contract.low
    declared = _ALL_SUMS_IN.search(low) if " dollars" in low else None
    dollars = currencies(declared[1]) if declared else set()
    mentions = []
    for money in filter(lambda money: money.amount, amounts(contract.text)):
        currency, written = money.currency, contract.text[money.start : money.end]
        if len(dollars) == 1 and dollars < currencies(written):
            (currency,) = dollars
        mention = Mention(money.start, money.end, _sum(money.amount, currency), doubt=money.doubt)
        if money.other is not None:
            note = f"The words and the figures disagree: {written}."
            mention = replace(mention, other=_sum(money.other, currency), note=note)
        mentions.append(mention)
    mentions += _hidden(
        case,
        before=r"(?:us)?[$€£¥] ?|人民币|\b(?:usd|eur|gbp|rmb) ?|(?<=price is )|(?<=price of )|(?<=fee is )|(?<=fee of )"
        r"|(?<=sum of )|(?<=price: )|(?<=price shall be )",
        after=r" ?万?元| (?:u\.?s\.? )?dollars| euros?",
    )
    return mentions + [Mention(*blank.span()) for blank in _BLANK_SUM.finditer(low)]


def _sum(amount: Decimal, currency: str | None) -> Json:
    return {"amount": float(amount) if amount % 1 else int(amount), "currency": currency}


def _redactions(case: Case) -> list[Span]:
    return redactions(case.once(ContractText).text)


def _hidden(case: Case, before: str, after: str = "") -> Iterator[Mention]:
    """The redactions that have these words just before or just after them. The words are taken in."""
    low, marks = case.once(ContractText).low, frozenset({"redacted"})
    for start, end in case.once(_redactions):
        if unit := after and re.compile(after).match(low, end):
            yield Mention(start, end + len(unit[0].rstrip()), marks=marks)
        elif sign := re.compile(rf"(?:{before})\Z").search(low, max(0, start - 6), start):
            yield Mention(sign.start(), end, marks=marks)


def _slots(low: str) -> Iterator[Mention]:
    taken = 0
    for sign in _SIGN_OF_A_SLOT.finditer(low):
        if sign.start() >= taken and (
            slot := _DATE_SLOT.search(low, max(taken, sign.start() - 20), sign.end() + 40)
        ):
            start, taken = slot.span(slot.lastgroup or 0)
            yield Mention(start, taken, marks=frozenset({"blank"}))


def _placed(contract: ContractText, parts: Layout, mentions: list[Mention]) -> list[Mention]:
    marks = {mention: {*mention.marks, *_place(contract, parts, mention)} for mention in mentions}
    if signed := [mention for mention in mentions if "signature" in marks[mention]]:
        # Later signature blocks belong to exhibits.
        block = [mention for mention in signed if mention.start < signed[0].start + 1500]
        last = max(block, key=lambda mention: (mention.value, not mention.other))
        marks[last].add("last signature")
        if _ON_SIGNING.search(contract.low, 0, len(contract.low) if contract.chinese else parts.preamble.end):
            marks[last].add("pointed to")
    return [replace(mention, marks=frozenset(marks[mention])) for mention in mentions]


def _place(contract: ContractText, parts: Layout, mention: Mention) -> tuple[str, ...]:
    start, end = mention.start, mention.end
    line = fold(contract.text[max(0, start - 40) : start].rpartition("\n")[2])
    ends_line = len(contract.text[end : end + 4].partition("\n")[0]) < 3
    alone = len(line.strip()) < 8 and ends_line
    signed_below = (
        start > len(contract.low) / 2 and parts.is_signature(start) and _SIGNATURE_DATE.search(line)
    )
    if start >= parts.preamble.end and _NAMED_DAY.search(line):
        return ()
    if contract.chinese and mention.value and start > len(contract.low) / 2:
        # A Chinese signature block often has only names, and a date that is in no sentence.
        whole_line = contract.text[contract.text.rfind("\n", 0, start) + 1 : end + 30].partition("\n")[0]
        if len(contract.low) - end < 200 and not _IN_A_SENTENCE.search(fold(whole_line)):
            return ("signature",)
    if start < parts.preamble.end and not signed_below:
        if start < (parts.greeting or 0) or (alone and start < 1000):
            return "opening", "head"
        return ("opening", "preamble") if start >= parts.preamble.start else ("opening",)
    if mention.value and (parts.is_signature(start) or len(contract.low) - end < 300):
        attested = _ATTESTING.search(contract.low, max(0, start - 200), start)
        if (
            attested
            or _SIGNATURE_DATE.search(line)
            or (ends_line and "source:" not in line and len(line) < 30)
        ):
            return ("signature",)
    return ("exhibit",) if start > parts.exhibits and not mention.value else ()
