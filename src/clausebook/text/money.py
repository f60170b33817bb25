"""Sums of money as people write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from clausebook.text.normalise import HAN, fold
from clausebook.text.numbers import HAN_DIGIT, HAN_NUMBER, SCALED_FIGURES, WORDS, value_of

_NAMES = {
    "USD": r"u\.?s\.?\s?\$|\$\s?us\b|(?:u\.?s\.?|united\sstates|american)\sdollars?|美元|美金",
    "CAD": r"(?:c|ca|can|cdn)\s?\$|cdn|canadian\sdollars?|加元|加拿大元",
    "AUD": r"au?\$|australian\sdollars?|澳元",
    "NZD": r"nz\$|new\szealand\sdollars?",
    "HKD": r"hk\s?\$|hong\skong\sdollars?|港元|港币",
    "SGD": r"sg?\$|singapore\sdollars?|新加坡元|新元",
    "TWD": r"nt\$|new\staiwan\sdollars?|新[台臺]币",
    "EUR": r"€|euros?|欧元",
    "GBP": r"£|(?:british\s)?pounds?\ssterling|british\spounds?|sterling|英镑",
    "CNY": r"rmb|renminbi|(?:chinese\s)?yuan|人民币",
    "JPY": r"(?:japanese\s)?yen|日元|円",
    "CHF": r"swiss\sfrancs?|瑞士法郎",
    "INR": r"₹|rs\.|(?:indian\s)?rupees?",
    "KRW": r"₩|korean\swon|韩元",
    "BRL": r"r\$",
    "ILS": r"₪|nis|shekels?",
    "MYR": r"ringgit",
    **dict.fromkeys(("SEK", "NOK", "DKK", "PLN", "CZK", "MXN", "ZAR", "AED", "SAR", "THB", "IDR"), ""),
}
# Signs that several currencies share, the likeliest first.
_SHARED = {
    r"\$|dollars?": ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN"),
    r"¥": ("CNY", "JPY"),
    r"[元圆]": ("CNY", "HKD", "TWD"),
    r"pounds?": ("GBP",),
}
_MEANINGS = [
    *((re.compile(f"{code.lower()}|{names}".rstrip("|")), (code,)) for code, names in _NAMES.items()),
    *((re.compile(sign), codes) for sign, codes in _SHARED.items()),
]
_SIGN = re.compile(
    rf"(?<![a-z](?=[a-z]))(?=[^\s,.\d])(?:{'|'.join(pattern.pattern for pattern, _ in _MEANINGS)})"
    r"(?:(?![a-z])|(?<![a-z]))"
)

_TRAILING = re.compile(r"dollar|pound|^[元圆円]")

_GAP = r"\s{0,60}+[\s_\[\]【】]{0,8}"
_SPACED = r"(?<![\d.,])\d{1,3}(?: \d{3}){1,4}(?:[.,]\d\d)?(?!\d)"
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "bn": 10**9}
_NUMBER = (
    rf"(?P<number>{_SPACED}|{SCALED_FIGURES}|{WORDS}|{HAN_NUMBER})(?P<scale>(?:k|m[mn]?|bn)\b)?"
    r"(?:\s+and\s+(?P<hundredths>\d\d|no)/100(?:ths)?)?"
)
_LABEL = r"(?:\(?[大小]写\)?)?\s?:?"
_NUMBER_AFTER = re.compile(rf"{_LABEL}{_GAP}{_NUMBER}")
_NUMBER_BEFORE = re.compile(rf"{_NUMBER}(?:[.,]-)?{_GAP}\Z")
_CENTS = re.compile(
    rf"\s+and\s+(?:(?P<cents>{WORDS}|\d\d?)\s+(?:cents?|pence)|(?P<hundredths>\d\d)/100)"
    rf"|零?(?:(?P<jiao>{HAN_DIGIT})角)?零?(?:(?P<fen>{HAN_DIGIT})分(?!之))?[整正]?"
)
_RESTATED = re.compile(
    r"(?:\sonly)?[\s,;)]{0,4}(?:\(|\(?(?:即|(?:金额|人民币)?\(?[大小]写\)?)[为:]{0,2})\s{0,3}"
)


@dataclass(frozen=True, slots=True)
class AmountMention:
    start: int
    end: int
    amount: Decimal
    currency: str | None
    """For a shared sign, the likeliest: USD for a bare "$"."""
    other: Decimal | None = None
    """The second reading, where words and figures disagree."""


@dataclass(frozen=True, slots=True)
class _Sum:
    start: int
    end: int
    amount: Decimal
    codes: tuple[str, ...]
    in_words: bool
    other: Decimal | None = None


def amounts(text: str) -> list[AmountMention]:
    """Every sum with a currency's sign or name. One given in both words and figures is one mention."""
    folded = fold(text)
    sums: list[_Sum] = []
    for this in _sums(folded):
        if sums and _restates(sums[-1], this, folded):
            first = sums.pop()
            closed = this.end + (folded[this.end : this.end + 1] == ")")
            other = this.amount if this.amount != first.amount else None
            this = replace(first, end=closed, codes=_narrowed(first.codes, this.codes), other=other)  # noqa: PLW2901
        sums.append(this)
    # A lone ¥ is the yuan in Chinese text, and could be either in any other.
    unsettled = () if re.search(f"[{HAN}]", folded) else _SHARED["¥"]
    return [
        AmountMention(s.start, s.end, s.amount, None if s.codes == unsettled else s.codes[0], s.other)
        for s in sums
    ]


def currencies(text: str) -> set[str]:
    """Every ISO 4217 code that the signs and names in the text could mean."""
    return {code for sign in _SIGN.finditer(fold(text)) for code in _codes(sign[0])}


def _codes(sign: str) -> tuple[str, ...]:
    return next(codes for pattern, codes in _MEANINGS if pattern.fullmatch(sign))


def _narrowed(codes: tuple[str, ...], by: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(code for code in codes if code in by) or codes


def _restates(first: _Sum, second: _Sum, text: str) -> bool:
    return (
        first.in_words != second.in_words
        and bool(set(first.codes) & set(second.codes))
        and bool(_RESTATED.fullmatch(text, first.end, second.start))
    )


def _sums(text: str) -> Iterator[_Sum]:
    signs = list(_SIGN.finditer(text))
    taken = 0
    for index, sign in enumerate(signs):
        if sign.start() < taken:
            continue
        codes, start = _codes(sign[0]), sign.start()
        number = None if _TRAILING.search(sign[0]) else _NUMBER_AFTER.match(text, sign.end())
        if number:
            end = number.end()
            before = signs[index - 1] if index else None
            if before and before.start() >= taken and not text[before.end() : start].strip(" :"):
                codes, start = _narrowed(codes, _codes(before[0])), before.start()
        elif number := _NUMBER_BEFORE.search(text, max(taken, start - 160), start):
            start, end = number.start(), sign.end()
        else:
            continue
        for after in signs[index + 1 : index + 3]:
            leads_next_sum = not _TRAILING.search(after[0]) and _NUMBER_AFTER.match(text, after.end())
            if not text[end : after.start()].strip(" _]】") and not leads_next_sum:
                codes, end = _narrowed(codes, _codes(after[0])), after.end()
        amount, in_words = _amount(number, codes), not number["number"][0].isdigit()
        if cents := _CENTS.match(text, end):
            amount, end = amount + _cents(cents), cents.end()
        taken = end
        yield _Sum(start, end, amount, codes, in_words)


def _amount(number: re.Match[str], codes: tuple[str, ...]) -> Decimal:
    written = number["number"]
    if codes[0] in ("EUR", "BRL", "DKK", "IDR") and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written):
        written = written.replace(".", "")  # Where the comma marks decimals, 1.500 is fifteen hundred.
    amount = value_of(written) * _SHORT_SCALES.get(number["scale"], 1)
    hundredths = number["hundredths"] or ""
    return amount + Decimal(hundredths) / 100 if hundredths.isdigit() else amount


def _cents(match: re.Match[str]) -> Decimal:
    worth = {"cents": "0.01", "hundredths": "0.01", "jiao": "0.1", "fen": "0.01"}
    return sum((value_of(match[part]) * Decimal(worth[part]) for part in worth if match[part]), Decimal(0))
