"""Decides whether a quote supports a single value, as a statement of it or as a fair paraphrase."""

import re
import unicodedata
from dataclasses import astuple, dataclass
from decimal import Decimal

from rapidfuzz import fuzz

from clausebook.extractors import schema_types
from clausebook.extractors.fields import spec_of
from clausebook.extractors.grounding.locate import Evidence, letters_and_digits
from clausebook.extractors.validation import is_duration
from clausebook.facts import Json, Span, State
from clausebook.text.blanks import blanks, redactions
from clausebook.text.dates import dates
from clausebook.text.durations import Duration, durations, same_duration
from clausebook.text.money import amounts, currencies
from clausebook.text.normalise import HAN, comparable
from clausebook.text.numbers import NumberMention, numbers
from clausebook.text.patterns import lazy
from clausebook.text.renewal import renewal_limit

_HAN = lazy(f"[{HAN}]")
_WORD = lazy(rf"[^\W\d_{HAN}]{{4,}}|(?=([{HAN}]{{2}}))")
_FIGURES = lazy(r"\d+(?:\.\d+)?")
_NAME_FIELD = lazy(r"name|part(?:y|ies)|title|address|law|jurisdiction|名称|地址", re.IGNORECASE)
_CHINESE_SENTENCE = lazy(r"[，。；]|应|须|不得|负责|有权|支付|之日|内")
_NEGATION = lazy(r"\b(?:not|no|never|neither|nor|cannot|without)\b|n[’']t|[不无未]|禁止", re.IGNORECASE)
_NEAR_COPY = 85
_LEAST_OVERLAP = 0.5
_IN_EVERY_CLAUSE = {
    *("shall", "must", "will", "party", "parti", "agree", "with", "that", "this", "from", "such", "other"),
    *("甲方", "乙方", "双方", "应当", "合同"),
}
_PASSAGE_LENGTH = 40


_ISO_DATE = lazy(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d):(\d\d).*)?")
_CURRENCY_CODE = lazy(r"[A-Z]{3}")
_UNIT_NAMES = {"Y": "year|年", "M": "month|月", "W": "week|周", "D": "day|天"}
_ASKS_FOR_JUDGEMENT = lazy(
    r"\b(?:summar\w+|own words|paraphras\w+|describe|explain|explanation|rationale|assess|classify"
    r"|classification|category|categori[sz]e|translat\w+|in english|in chinese)\b"
    r"|摘要|概括|总结|概述|翻译",
    re.IGNORECASE,
)
_ASKS_FOR_A_SCORE = lazy(r"\b(?:score|rating|rate from|scale)\b|评分|打分", re.IGNORECASE)
_NEGATED = lazy(r"(?:\b(?:non[-‑\s]?|not\s)|[非不])$", re.IGNORECASE)
_EVERYDAY_OPTIONS = {
    *(
        "low",
        "medium",
        "high",
        "yes",
        "no",
        "none",
        "other",
        "unknown",
        "both",
        "either",
        "neither",
        "all",
        "any",
    ),
    *("fixed", "hour", "day", "week", "month", "quarter", "year"),
    *("duty", "prohibition", "高", "中", "低", "是", "否", "无", "其他"),
}
"""A contract has these words for other reasons than to name an option."""
_PART_OF_LONGER_PLACE = lazy(r"\b(?:New|West|North|South|Northern)\s$", re.IGNORECASE)


_TOPIC_REACH = 150
_ENGLISH_OR_CHINESE = lazy(r"\b(?:the|this|and)\b|[的方]", re.IGNORECASE)


def is_prose(value: str, field: str) -> bool:
    """Whether a string reads as a statement, which may be reworded, and not as a name, which may not."""
    if _NAME_FIELD.search(field):
        return False
    if len(_HAN.findall(value)) >= 6:
        return _CHINESE_SENTENCE.search(value) is not None
    long_words = re.findall(r"[^\W\d_]{3,}", value)
    return len(value.split()) >= 4 and 2 * sum(word.islower() for word in long_words) > len(long_words)


def is_passage(value: str) -> bool:
    """Whether a string is long enough to be its own quote."""
    return len(letters_and_digits(value)) + 2 * len(_HAN.findall(value)) >= _PASSAGE_LENGTH


def same_figures(value: str, around: str, matched: str) -> bool:
    """For two strings with the same letters and digits: whether their decimal points and signs agree."""

    def plain(text: str) -> str:
        return unicodedata.normalize("NFKC", text).replace(",", "")

    def decimals(text: str) -> list[str]:
        return [figure for figure in _FIGURES.findall(plain(text)) if "." in figure]

    signs = {sign for sign in plain(value) if unicodedata.category(sign) == "Sc"}
    return decimals(value) == decimals(matched) and signs <= set(plain(around))


def overlap(value: str, quote: str) -> float:
    """The share of a value's words that a quote has, by their stems."""
    wanted = _stems(value)
    return len(wanted & _stems(quote)) / len(wanted) if wanted else 0.0


@dataclass(frozen=True)
class Slot:
    """Where a value stands in the schema."""

    name: str
    form: schema_types.Shape
    about: str = ""
    """The description of the value, or of the list that holds it."""

    @property
    def asks_for_judgement(self) -> bool:
        return self.asks_for_a_score or _ASKS_FOR_JUDGEMENT.search(self._words) is not None

    @property
    def asks_for_a_score(self) -> bool:
        return _ASKS_FOR_A_SCORE.search(self._words) is not None

    @property
    def _words(self) -> str:
        return f"{self.name.replace('_', ' ')} {self.about}"


@dataclass(frozen=True)
class Verdict:
    state: State
    span: Span
    reason: str | None = None


def judge(value: Json, slot: Slot, quote: Span, evidence: Evidence) -> Verdict:
    """`found` if the quote states the value, `derived` if the value is a fair judgement of it."""
    if slot.form.get("x-judgement"):
        return Verdict(State.DERIVED, quote)
    if isinstance(value, str):
        verdict = _string(value, slot, quote, evidence)
        if verdict.state is State.FOUND and not is_on_topic(slot.name, quote, evidence.text):
            return _unverified(quote, "it is about something else")
        return verdict
    if isinstance(value, bool):
        return Verdict(State.DERIVED, quote)
    if slot.name == "max_renewals" and value == renewal_limit(comparable(quote.of(evidence.text))):
        return Verdict(State.DERIVED, quote)  # "A further year" has no figure for its one renewal.
    verdict = _number(Decimal(str(value)), slot, quote, evidence)
    options = schema_types.options_of(slot.form)
    stated = {float(number.value) for number, _ in evidence.mentions(numbers, quote)}
    is_judgement = slot.asks_for_a_score or (options is not None and not any(o in stated for o in options))
    return Verdict(State.DERIVED, quote) if verdict.state is State.UNVERIFIED and is_judgement else verdict


def is_on_topic(field: str, quote: Span, text: str) -> bool:
    """Whether a quote is about its field: "Delaware" is in many contracts that another law governs.

    This can be told only for built-in fields, and only in English and Chinese.
    """
    topic, around = spec_of(field).topic, text[max(quote.start - _TOPIC_REACH, 0) : quote.end + _TOPIC_REACH]
    if not topic or not _ENGLISH_OR_CHINESE.search(around):
        return True
    return re.search(topic, around, re.IGNORECASE) is not None


def _is_a_term(value: str) -> bool:
    return len(value.split()) < 3 and len(_HAN.findall(value)) <= 6


def _is_only_a_blank(value: str) -> bool:
    found = blanks(value)
    return bool(found) and letters_and_digits(
        "".join(blank.of(value) for blank in found)
    ) == letters_and_digits(value)


def _flaw_in_summary(value: str, quote: str, close: bool) -> str | None:
    """Why a reworded value cannot rest on this quote. `close` asks that it share the quote's words."""
    stated = {number.value for number in numbers(quote)}
    stated_dates = {day for date in dates(quote) for day in (date.value, date.other)}
    stated_periods = [period.value for period in durations(quote)]
    days, periods = dates(value), durations(value)
    missing = [value[date.start : date.end] for date in days if date.value not in stated_dates]
    missing += [
        value[period.start : period.end]
        for period in periods
        if not any(same_duration(period.value, other) for other in stated_periods)
    ]
    covered = [(date.start, date.end) for date in days] + [(p.start, p.end) for p in periods]
    missing += [
        value[number.start : number.end]
        for number in numbers(value)
        # A lone "one" or "一" is more often a word than a count.
        if number.value not in stated
        and (number.value != 1 or value[number.start].isdigit())
        and not any(start <= number.start < end for start, end in covered)
    ]
    if missing:
        return f'it does not have "{missing[0]}"'
    if close and overlap(value, quote) < _LEAST_OVERLAP:
        return "it is about something else"
    if _negation_differs(value, quote):
        return "one of the two has a negation that the other lacks"
    return None


def _negation_differs(value: str, quote: str) -> bool:
    """Only where the value is nearly a copy, of the quote or of a stretch of it, can the words tell."""
    negated = _NEGATION.search(value) is not None
    if fuzz.ratio(letters_and_digits(value), letters_and_digits(quote), score_cutoff=_NEAR_COPY):
        return negated != bool(_NEGATION.search(quote))
    copy = fuzz.partial_ratio_alignment(value.lower(), quote.lower(), score_cutoff=_NEAR_COPY)
    if copy is None or len(value) > len(quote):
        return False
    found = [each.start() for each in _NEGATION.finditer(quote)]
    # A negation elsewhere in the quote may govern the stretch, so only its absence counts against the value.
    return not found if negated else any(copy.dest_start <= at < copy.dest_end for at in found)


def _stems(text: str) -> set[str]:
    return {match[1] or match[0][:5] for match in _WORD.finditer(text.casefold())} - _IN_EVERY_CLAUSE


def _string(value: str, slot: Slot, quote: Span, evidence: Evidence) -> Verdict:
    words = quote.of(evidence.text)
    if _ISO_DATE.fullmatch(value):
        return _date(value, quote, evidence)
    if is_duration(value):
        return _duration(value, quote, evidence)
    if _CURRENCY_CODE.fullmatch(value):
        meant = currencies(words)
        if value in meant:
            return Verdict(State.FOUND, quote)
        if meant and currencies(value):
            return _unverified(quote, f"its currency is not {value}")
    if (options := schema_types.options_of(slot.form)) is not None:
        return _choice(value, options, quote, evidence)
    if _is_only_a_blank(value):
        return Verdict(State.BLANK, quote)
    if redactions(value) == [Span(0, len(value))] and redactions(words):
        return Verdict(State.REDACTED, quote)
    if _stated(value, quote, evidence):
        return Verdict(State.FOUND, quote)
    if restated := _restated(value, quote, evidence):
        return restated
    if slot.asks_for_judgement or is_prose(value, slot.name):
        flaw = _flaw_in_summary(value, words, close=not slot.asks_for_judgement)
        return _unverified(quote, flaw) if flaw else Verdict(State.DERIVED, quote)
    return _unverified(quote, "it does not have these words")


def _stated(value: str, quote: Span, evidence: Evidence) -> bool:
    text = evidence.text
    return any(
        # "Virginia" is not stated by "West Virginia", nor "1.5%" by "15%".
        not (len(value.split()) < 3 and _PART_OF_LONGER_PLACE.search(text, max(at.start - 10, 0), at.start))
        # Nor "exclusive" by "non-exclusive". A longer value may be a prohibition's words after "shall not".
        and not (_is_a_term(value) and _NEGATED.search(text, max(at.start - 5, 0), at.start))
        and same_figures(value, text[max(at.start - 1, 0) : at.end + 1], at.of(text))
        for at in evidence.locator.occurrences(value, quote)
    )


def _restated(value: str, quote: Span, evidence: Evidence) -> Verdict | None:
    """A date or a period in a plain text field: "30 days" for "thirty (30) days"."""
    whole = letters_and_digits(value)
    for date in dates(value):
        if letters_and_digits(value[date.start : date.end]) == whole:
            return _date(date.value, quote, evidence)
    for period in durations(value):
        if letters_and_digits(value[period.start : period.end]) == whole:
            return _duration(period.value, quote, evidence)
    for sum_ in amounts(value):
        if letters_and_digits(value[sum_.start : sum_.end]) == whole:
            for stated, span in evidence.mentions(amounts, quote):
                if (stated.amount, stated.currency, stated.other) == (sum_.amount, sum_.currency, None):
                    return Verdict(State.FOUND, span)
    return None


def _choice(value: str, options: list[Json], quote: Span, evidence: Evidence) -> Verdict:
    """A choice is a judgement, unless the quote names another: "monthly" is no reading of "paid quarterly"."""
    if not _stated(value, quote, evidence):
        for option in options:
            named = isinstance(option, str) and option.lower() not in _EVERYDAY_OPTIONS
            # "US" is not named by "us".
            if (
                named
                and (not option.isupper() or option in quote.of(evidence.text))
                and _stated(option, quote, evidence)
            ):
                return _unverified(quote, f"it names {option}")
    return Verdict(State.DERIVED, quote)


def _date(value: str, quote: Span, evidence: Evidence) -> Verdict:
    day = value[:10]
    stated = evidence.mentions(evidence.dates, quote)
    for date, span in sorted(stated, key=lambda pair: pair[0].other is not None):
        if date.other and day in (date.value, date.other):
            reason = f"The date can be read as {date.value} or {date.other}. Set date_order to settle it."
            return Verdict(State.CONFLICTING, span, reason)
        if day == date.value:
            return Verdict(State.FOUND if value == day else State.DERIVED, span)
    return _mismatch(quote, "date", [date.value for date, _ in stated], evidence)


def _duration(value: str, quote: Span, evidence: Evidence) -> Verdict:
    stated = evidence.mentions(durations, quote)
    for period, span in sorted(stated, key=lambda pair: pair[0].other is not None):
        if any(same_duration(value, reading) for reading in (period.value, period.other) if reading):
            return _words_against_figures(span) if period.other else Verdict(State.FOUND, span)
    return _mismatch(quote, "period", [period.value for period, _ in stated], evidence)


def _number(value: Decimal, slot: Slot, quote: Span, evidence: Evidence) -> Verdict:
    for sum_, span in evidence.mentions(amounts, quote):
        if sum_.other is not None and value in (sum_.amount, sum_.other):
            return _words_against_figures(span)
    units = [
        unit for unit, names in _UNIT_NAMES.items() if re.search(rf"(?:^|_)(?:{names})s(?:_|$)", slot.name)
    ]
    units = units or [
        unit
        for unit, names in _UNIT_NAMES.items()
        if re.search(rf"\b(?:how many|number of|in) (?:{names})s\b", slot.about, re.IGNORECASE)
    ]
    if units and evidence.mentions(durations, quote):
        # `notice_days: 3` is not what "three months" says, and `term_months: 24` is what "two years" does.
        return _duration(f"P{value.normalize():f}{units[0]}", quote, evidence)
    for period, span in evidence.mentions(durations, quote):
        readings = filter(None, map(Duration.parse, (period.value, period.other)))
        if period.other and any(value == count for each in readings for count in astuple(each) if count):
            return _words_against_figures(span)
    stated = _numbers_and_sums(quote, evidence)
    for number, span in stated:
        if number.value == value:
            return Verdict(State.FOUND, span)
    words = quote.of(evidence.text)
    for number, span in stated:
        as_fraction = number.value == value * 100 and re.search(r"[%％]|per\s?cent|百分之", words)
        as_negative = number.value == -value and re.search(r"[-−(]\D?\d|minus|negative|负", words)
        if as_fraction or as_negative:
            return Verdict(State.DERIVED, span)
    return _mismatch(quote, "number", [f"{number.value:f}" for number, _ in stated], evidence)


def _numbers_and_sums(quote: Span, evidence: Evidence) -> list[tuple[NumberMention, Span]]:
    """A sum stands for the figures in it, so "$1.2 bln" does not state 1.2. One in doubt states either."""
    sums = evidence.mentions(amounts, quote)
    sure = [sum_ for sum_, _ in sums if not sum_.doubt]
    return [(NumberMention(sum_.start, sum_.end, sum_.amount), span) for sum_, span in sums] + [
        (number, span)
        for number, span in evidence.mentions(numbers, quote)
        if not any(sum_.start <= number.start < sum_.end for sum_ in sure)
    ]


def _words_against_figures(span: Span) -> Verdict:
    return Verdict(State.CONFLICTING, span, "The words and the figures disagree.")


def _mismatch(quote: Span, kind: str, stated: list[str], evidence: Evidence) -> Verdict:
    if stated:
        return _unverified(quote, f"it says {', '.join(list(dict.fromkeys(stated))[:4])}")
    if blanks(quote.of(evidence.text)):
        return _unverified(quote, f"it has a blank, and no {kind}")
    return _unverified(quote, f"it has no {kind}")


def _unverified(quote: Span, because: str) -> Verdict:
    return Verdict(State.UNVERIFIED, quote, f"The quote does not support the value: {because}.")
