"""Tells a name from a sentence, and a fair paraphrase from one that the text does not bear out."""

import re
import unicodedata

from rapidfuzz import fuzz

from clausebook.extractors import values
from clausebook.extractors.grounding.locate import fold

_HAN = re.compile(r"[\u3400-\u9fff]")
_WORD = re.compile(r"[^\W\d_\u3400-\u9fff]{4,}|(?=([\u3400-\u9fff]{2}))")
_FIGURES = re.compile(r"\d+(?:\.\d+)?")
_NAME_FIELD = re.compile(r"name|part(?:y|ies)|title|address|law|jurisdiction|名称|地址", re.IGNORECASE)
_CHINESE_SENTENCE = re.compile(r"[，。；]|应|须|不得|负责|有权|支付|之日|内")
_NEGATION = re.compile(r"\b(?:not|no|never|neither|nor|cannot|without)\b|n[’']t|[不无未]|禁止", re.IGNORECASE)
_NEAR_COPY = 85
_LEAST_OVERLAP = 0.5
_IN_EVERY_CLAUSE = {
    *("shall", "must", "will", "party", "parti", "agree", "with", "that", "this", "from", "such", "other"),
    *("甲方", "乙方", "双方", "应当", "合同"),
}
_PASSAGE_LENGTH = 40


def is_prose(value: str, field: str) -> bool:
    """Whether a string reads as a statement, which may be reworded, and not as a name, which may not."""
    if _NAME_FIELD.search(field):
        return False
    if len(_HAN.findall(value)) >= 6:
        return _CHINESE_SENTENCE.search(value) is not None
    long_words = re.findall(r"[^\W\d_]{3,}", value)
    return len(value.split()) >= 4 and 2 * sum(word.islower() for word in long_words) > len(long_words)


def is_a_term(value: str) -> bool:
    return len(value.split()) < 3 and len(_HAN.findall(value)) <= 6


def is_passage(value: str) -> bool:
    """Whether a string is long enough to be its own quote."""
    return len(fold(value)) + 2 * len(_HAN.findall(value)) >= _PASSAGE_LENGTH


def is_only_a_blank(value: str) -> bool:
    blanks = values.blanks(value)
    return bool(blanks) and fold("".join(blank.of(value) for blank in blanks)) == fold(value)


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


def flaw_in_summary(value: str, quote: str, close: bool) -> str | None:
    """Why a reworded value cannot rest on this quote. `close` asks that it share the quote's words."""
    stated = {number.value for number in values.numbers(quote)}
    stated_dates = {day for date in values.dates(quote) for day in (date.value, date.other)}
    stated_periods = [period.value for period in values.durations(quote)]
    dates, periods = values.dates(value), values.durations(value)
    missing = [value[date.start : date.end] for date in dates if date.value not in stated_dates]
    missing += [
        value[period.start : period.end]
        for period in periods
        if not any(values.same_duration(period.value, other) for other in stated_periods)
    ]
    covered = [(date.start, date.end) for date in dates] + [(p.start, p.end) for p in periods]
    missing += [
        value[number.start : number.end]
        for number in values.numbers(value)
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
    if fuzz.ratio(fold(value), fold(quote), score_cutoff=_NEAR_COPY):
        return negated != bool(_NEGATION.search(quote))
    copy = fuzz.partial_ratio_alignment(value.lower(), quote.lower(), score_cutoff=_NEAR_COPY)
    if copy is None or len(value) > len(quote):
        return False
    found = [each.start() for each in _NEGATION.finditer(quote)]
    # A negation elsewhere in the quote may govern the stretch, so only its absence counts against the value.
    return not found if negated else any(copy.dest_start <= at < copy.dest_end for at in found)


def _stems(text: str) -> set[str]:
    return {match[1] or match[0][:5] for match in _WORD.finditer(text.casefold())} - _IN_EVERY_CLAUSE
