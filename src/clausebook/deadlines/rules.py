"""From a contract's facts to the rule for each of its deadlines. The `deadlines` view applies it to a day.

MERGED: What the sentence around a period says of it, in English and Chinese.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from clausebook.deadlines.inputs import Contract, Input
from clausebook.facts import BY_A_PERSON, REVIEW_BELOW, State
from clausebook.text.durations import Duration

_STOP = re.compile(r"[.;](?:\s|$)|[。；\n]")
_UNIT = r"(?:years?|months?|weeks?|days?|anniversary)\b\W{0,3}(?:period |term )?"
_ANCHOR = re.compile(
    rf"{_UNIT}(?:from|after|following|of|(?:commenc|beginn|start|runn)ing \w+) (?P<counted>[^,;]{{1,60}})"
    r"|(?:commenc\w+|begin\w*|start\w*|effective|effect|force) (?:on|upon|from|when|as of) (?P<starts>[^,;]{1,60})"
    r"|[自从](?!动)(?P<chinese>[^,。]{1,30}?)(?:起|开始|后)"
)
_THE_START = re.compile(
    r"(?:the |its |such |that |this )?(?:effective|agreement\b|execution|sign|last sign"
    r"|date (?:hereof|first|set forth|above|written|of (?:this|its|the last|last|execution|sign))|date$)"
    r"|.{0,12}(?:生效|签[订署字]|盖章)"
)
_UNCOUNTED_FIRST_DAY = re.compile(rf"anniversary|{_UNIT}(?:from|after|following|thereafter)\b")
_OTHER_END = re.compile(
    r"(?:earlier|earliest|later|latest|first) (?:to occur|of)\b|whichever|以先|以较[早晚]|先到"
)

_AGAINST_RENEWAL = re.compile(
    r"(?:before|prior to|in advance of|preceding|ahead of)\b[^.;]{0,60}?"
    r"(?:\bend\b|expir|anniversary|renew|last day|conclusion|termination date)"
    r"|non-?renew|not (?:to |wish to |intend to )?(?:renew|extend)|at the end of|[期届]满|到期|不再?续"
)
_AT_WILL = re.compile(r"any ?time|convenience|(?:without|for) cause|any reason|breach|default|随时|违约|解除")
_RENEWS = re.compile(r"renew|extend|extension|续|顺延|延长")
_BY_ITSELF = re.compile(r"automatic|evergreen|自动")
_ENDS_BY_ITSELF = re.compile(
    r"automatically (?:\w+ )?(?:terminat|expir|laps|end\b)\w*|(?:terminat|expir|laps|\bend)\w* automatically"
    r"|automatic (?:terminat|expir)\w+|自动(?:终止|失效|解除)"
)
_DENIED = re.compile(r"\b(?:not|no|never)(?: be| \w+)? automatic|不会?自动")
_AGAIN = re.compile(
    r"successive|consecutive|subsequent|\beach\b|every|(year|month)[ -]to[ -]\1|annual|yearly|monthly"
    r"|\b(?:terms|periods|renewals|extensions)\b|类推|每[次年]|逐年|不限"
)
_LIMITED = re.compile(
    r"up to|maximum|(?:not?|never) (?:more than|to exceed|exceed) \S+ (?:\(\d+\) )?(?!days)|\bonce\b|最多|至多|仅"
    r"|\b(?:one|two|three|four|five|\d)\)? (?:\(\d\) )?(?:additional|further|successive|consecutive|renewal)"
)
_WORKING_DAYS = re.compile(r"(\d+)\)? (?:business|working) days")
_ANY_WORKING_DAYS = re.compile(r"(?:business|working) days|工作日")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"\b(?P<m>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY, _YEAR = r"\b(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<y>\d{4})\b"
_DIGITS = "〇一二三四五六七八九"
_HAN = rf"[\d{_DIGITS}零十]"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_DAY} (?:day )?(?:of )?{_MONTH},? {_YEAR}",
        r"\b(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)\b",
        rf"{_DAY}[-/.](?P<m>\d\d?)[-/.]{_YEAR}",
        rf"\b(?P<m>\d\d?)[-/.]{_DAY}[-/.]{_YEAR}",
        rf"(?P<y>{_HAN}{{4}}) ?年 ?(?P<m>{_HAN}{{1,2}}) ?月 ?(?P<d>{_HAN}{{1,3}}) ?日",
    )
]


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def sentence_of(fact: Input) -> str:
    quote = fact.quote or ""
    before = _STOP.split(fact.lead_in or "")[-1]
    after = "" if _STOP.match(quote[-1:]) else _STOP.split(fact.lead_out or "")[0]
    return folded(before + quote + after)


def runs_from(sentence: str, effective: date) -> str | None:
    """What a term runs from, if that is something other than the effective date."""
    for match in _ANCHOR.finditer(_without_survival(sentence)):
        anchor = match[match.lastgroup or 0].strip(" .")
        if not _THE_START.match(anchor) and effective not in days_in(
            sentence[match.start() : match.end() + 8]
        ):
            return anchor
    return None


def counts_first_day(sentence: str) -> bool:
    """A term "commencing on" a day includes it; one that runs "from" or "after" a day does not."""
    return not _UNCOUNTED_FIRST_DAY.search(_without_survival(sentence))


def _without_survival(sentence: str) -> str:
    """A term's sentence may go on to say for how long some duties outlast it."""
    before = sentence.partition(" surviv")[0]
    return before if re.search(_UNIT, before) else sentence


def may_end_otherwise(sentence: str) -> bool:
    return bool(_OTHER_END.search(sentence))


def is_about_renewal(sentence: str) -> bool:
    """Whether a notice period counts back from the end of a term, unlike one that may be given any day."""
    return bool(
        _AGAINST_RENEWAL.search(sentence) or (_RENEWS.search(sentence) and not _AT_WILL.search(sentence))
    )


def renews_by_itself(sentence: str) -> bool:
    return bool(_BY_ITSELF.search(_ENDS_BY_ITSELF.sub("", sentence)) and not _DENIED.search(sentence))


def renews_without_limit(sentence: str) -> bool:
    return bool(_AGAIN.search(sentence) and not _LIMITED.search(sentence))


def in_working_days(sentence: str, days: int) -> bool:
    """A sentence may have several periods, so figures decide where there are any."""
    figures = [int(number) for number in _WORKING_DAYS.findall(sentence) if len(number) < 6]
    return days in figures if figures else bool(_ANY_WORKING_DAYS.search(sentence))


def days_in(text: str) -> set[date]:
    """Every day that folded text may name: 03/04/2024 gives both."""
    days = set()
    for pattern in _DATES:
        for match in pattern.finditer(text):
            with suppress(ValueError):
                days.add(date(*(_number(match[part]) for part in "ymd")))
    return days


def _number(written: str) -> int:
    if written in _MONTHS:
        return _MONTHS.index(written) + 1
    figures = written.translate(str.maketrans(_DIGITS + "零", "01234567890"))
    tens, ten, units = figures.partition("十")
    return 10 * int(tens or 1) + int(units or 0) if ten else int(figures)


_NONE = Duration()


@dataclass(frozen=True, slots=True)
class Rule:
    kind: str
    cited: Input
    first_end: date | None
    """The last day of the initial term. None if no date can be given."""
    basis: str = ""
    doubts: tuple[str, ...] = ()
    renews: bool = False
    """It does, or may, go on after `first_end`."""
    every: Duration = _NONE
    unlimited: bool = False
    ahead: Duration = _NONE
    working_days: bool = False

    def undated(self, why: str) -> "Rule":
        return replace(self, first_end=None, doubts=(why,))

    def doubting(self, *doubts: str) -> "Rule":
        return replace(self, doubts=self.doubts + doubts) if doubts and self.first_end else self


def rules_for(contract: Contract, is_amendment: bool = False) -> Iterator[Rule]:
    automatic, length, notice = _is_automatic(contract), contract["renewal_term"], contract["notice_period"]
    expiry = _expiry(contract, is_amendment)
    if expiry is None and not automatic:
        return
    expiry = expiry or Rule("expiry", length, None).undated("No term or expiry date was found.")
    expiry = expiry.doubting(*_about_the_record(contract))
    # A person who gives a renewal term may mean an option to renew, so that too is only a maybe.
    maybe = length.state.unresolved or (
        length.value is not None and (length.corrected or contract["automatic_renewal"].state.unresolved)
    )
    every = _length(length)
    unlimited = renews_without_limit(sentence_of(length)) or (length.corrected and not length.quote)
    expiry = replace(expiry, renews=automatic or maybe)
    if automatic and every:
        expiry = replace(expiry, every=every, unlimited=unlimited)
    yield expiry
    if expiry.renews:
        yield _renewal(expiry, contract, automatic)
    about_renewal = notice.value is not None and is_about_renewal(sentence_of(notice))
    if automatic or about_renewal or (maybe and notice.state.unresolved):
        yield _notice(expiry, notice, about_renewal or notice.corrected, automatic)


def _expiry(contract: Contract, is_amendment: bool) -> Rule | None:
    stated, start, term = contract["expiry_date"], contract["effective_date"], contract["term"]
    if stated.day:
        rule = Rule("expiry", stated, stated.day, f"expiry_date {stated.day}")
        rule = rule.doubting(*_weak(stated), *_other_end(stated))
        if stated.state is State.DERIVED and stated.origin == "offline" and stated.reason:
            basis = f"{rule.basis} ({stated.reason[0].lower()}{stated.reason[1:].rstrip('.')})"
            return replace(rule, basis=basis).doubting(*_recounted(contract), *_weak(start), *_weak(term))
        return rule
    if stated.state.unresolved or stated.state is State.BLANK:
        return Rule("expiry", stated, None).undated(_lacking(stated))
    if term.value is None and not term.state.unresolved and term.state is not State.BLANK:
        return None
    rule = Rule("expiry", term, None)
    if stated.corrected:
        return rule.undated("A person removed the expiry date.")
    if not (length := _length(term)):
        return rule.undated(_lacking(term))
    if not start.day:
        return rule.undated(f"The term is {term.value}, but {_lacking(start)}")
    if stated.origin == "offline" and stated.reason:
        return rule.undated(stated.reason)
    if is_amendment:
        return rule.undated("An amendment's term may run from a date in the contract that it amends.")
    sentence = sentence_of(term)
    if anchor := runs_from(sentence, start.day):
        return rule.undated(f"The term runs from “{anchor}”, which is not known to be the effective date.")
    if not (end := length.last_day(start.day, counts_first_day(sentence))):
        return rule.undated(f"The term {term.value} ends beyond the calendar.")
    rule = replace(rule, first_end=end, basis=f"effective_date {start.day} + term {term.value}")
    return rule.doubting(*_other_end(term), *_weak(start), *_weak(term))


def _length(fact: Input) -> Duration | None:
    """A fact's duration in months and days alone, which is how the view counts."""
    length = Duration.parse(fact.value)
    return Duration(months=length.total_months, days=length.total_days) if length else None


def _other_end(fact: Input) -> Sequence[str]:
    otherwise = fact.origin not in BY_A_PERSON and may_end_otherwise(sentence_of(fact))
    return ["The term may end at another event instead."] if otherwise else []


def _recounted(contract: Contract) -> Sequence[str]:
    """Whether a term's first day counts is a matter of wording, and one sentence may point both ways."""
    start, end, term = contract["effective_date"].day, contract["expiry_date"].day, contract["term"]
    length = _length(term)
    other = start and length and length.last_day(start, counts_first_day(sentence_of(term)))
    return [f"Its last day may be {other}."] if other and end and abs((other - end).days) == 1 else []


def _is_automatic(contract: Contract) -> bool:
    said, length = contract["automatic_renewal"], contract["renewal_term"]
    if length.corrected and length.value is None:
        return False
    if said.value is not None:
        return bool(said.value)
    return length.value is not None and renews_by_itself(sentence_of(length))


def _renewal(expiry: Rule, contract: Contract, automatic: bool) -> Rule:
    length = contract["renewal_term"]
    rule = replace(expiry, kind="renewal", cited=length if length.quote else expiry.cited)
    if length.state.unresolved:
        return rule.undated(_lacking(length))
    if not automatic:
        return rule.doubting("It is not known whether it renews automatically.")
    return rule.doubting(*_weak(length), *_weak(contract["automatic_renewal"]))


def _notice(expiry: Rule, notice: Input, about_renewal: bool, automatic: bool) -> Rule:
    rule = replace(expiry, kind="notice", cited=notice)
    if not (ahead := _length(notice)):
        return rule.undated(_lacking(notice))
    if not about_renewal:
        return rule.undated(f"The notice period found, {notice.value}, does not appear to be about renewal.")
    working = not ahead.months and in_working_days(sentence_of(notice), ahead.days)
    rule = replace(rule, ahead=ahead, working_days=working).doubting(*_weak(notice))
    if working:
        rule = rule.doubting("Counted in business days, Monday to Friday. A public holiday makes it earlier.")
    if not automatic:
        rule = rule.doubting("No automatic renewal was found, so this notice may be to ask for one.")
    return rule


def _about_the_record(contract: Contract) -> Sequence[str]:
    return [
        *(["The result is stale: `clausebook run --refresh` redoes it."] if contract.stale else []),
        *(["Some pages could not be read."] if contract.partly_read else []),
    ]


def _weak(fact: Input) -> Sequence[str]:
    weak = fact.value is not None and fact.confidence is not None and fact.confidence < REVIEW_BELOW
    return [f"{fact.field} has low confidence."] if weak else []


def _lacking(fact: Input) -> str:
    if fact.value is not None:
        return f"{fact.field} {fact.value} cannot be counted in days."
    if fact.state is State.FAILED:
        return f"{fact.field} failed."
    if fact.state.unresolved or fact.state is State.BLANK:
        return f"{fact.field} is {fact.state}."
    return f"{fact.field} was not found."
