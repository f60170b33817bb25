"""Sums of money as people write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from clausebook.text.currencies import CROWNS, YEN_OR_YUAN, Sign, currencies, signs
from clausebook.text.normalise import HAN, fold
from clausebook.text.numbers import FRACTION, HAN_DIGIT, HAN_NUMBER, SCALED_FIGURES, WORDS, value_of
from clausebook.text.patterns import lazy

__all__ = ["AmountMention", "amounts", "currencies"]

_TRAILING = lazy(r"dollar|pound|^[元圆円]")
_DECIMAL_COMMA = {
    *("EUR", "BRL", "IDR", "VND", "TRY", "ARS", "CLP", "COP", "PLN", "CZK", "HUF", "RON", "RUB", *CROWNS)
}
_THREE_DECIMALS = {"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"}

_SCALES: dict[str, int] = {
    word: 10**power
    for power, words in {
        3: "k thousand thousands thou ths tsd",
        5: "l lakh lakhs lac lacs",
        6: "m mm mn mln mlns mil mill mio million millions millionen millones milhões milioni miljoen",
        7: "cr crs crore crores",
        9: "b bn bln blns bil billion billions mrd mld mia milliard milliards milliarden",
        12: "t tn trn tln trillion trillions",
    }.items()
    for word in words.split()
}
# After a space, a lone "b", "l" or "t" more often opens a list item or a name.
_SCALE = (
    rf"(?:(?!\s[blt]\b|\s*\n\s*[a-z]\b|(?<=,\d{{3}})\s+[a-z]\.\s)[\s-]{{0,2}}(?P<scale>{'|'.join(_SCALES)})(?![a-z\d&²³]|-[a-z]|\.[a-z]\.)"
    r"(?:\.(?=,))?)"
)
_GAP = r"\s{0,60}+[\s_\[\]【】]{0,8}"
_SPACED = r"(?<![\d.,])\d{1,3}(?: \d{3}){1,4}(?:[.,]\d\d)?(?!\d)(?:\s?[万亿])?"
_NUMBER = (
    rf"(?P<number>{_SPACED}|{FRACTION} (?:million|billion)|{SCALED_FIGURES}|(?<=[$€£])\.\d{{1,6}}|{WORDS}|{HAN_NUMBER})"
    rf"(?P<about>[余多])?(?:{_GAP}(?P<han_scale>[万亿]))?{_SCALE}?"
    r"(?:\s+and\s+(?P<hundredths>\d\d|no|xx)/100(?:ths)?)?(?:[.,]-{1,2}(?!\d)|/[-=])?"
)
_LABEL = r"(?:\(?[大小]写\)?)?\s?[:.]??"
_NUMBER_AFTER = lazy(rf"{_LABEL}{_GAP}{_NUMBER}")
_NUMBER_BEFORE = lazy(rf"{_NUMBER}(?(scale)\.?)[余多]?{_GAP}(?:of\s)?\Z")
_SCALE_AFTER = lazy(_SCALE)
_SCALED_CODE = lazy(r"[KkTM](?<!\w.)(?=EUR|USD|CHF|GBP|[SND][EOK]K|(?<!T)€)")
_HAN_UNIT_LABEL = lazy(r"\((?:单位:)?(?:人民币)?(?P<scale>[万亿])?\Z")
_NUMBER_AFTER_LABEL = lazy(rf"\)\s?[:为]{_GAP}{_NUMBER}")
_FIRST_THREE = lazy(r"[1-9]\d{0,2}([.,])\d{3}(?![.,]?\d)")
_A_RATE = lazy(r"\s?(?:per\b|/|an? share|each\b|par\b)")
_UNREAD = lazy(
    r"[.,']?\d|(?!(?:per|only|and|plus|p[acm]|net|each|for|to|in)(?![a-z]))[a-z]{1,3}\b"
    r"|\)?\s?(?:[a-z]*ill?i?(?:[oó]n|ard|hõe|hão)[a-z]*|mi+l+[a-z]?|bi+l+[nos]|hundreds?|grand|arab|[bt](?![.)]))\b"
    r"|\s?\(?(?:in (?:thousands|millions|billions|lakhs|crores)|'?000s?\))"
    r"|\s?(?:-|to|or|and|~|至|到)\s?[$€£¥]?[\d.,]+\s?(?:[mb]illion|[mb]l?n\b|[mk]\b|lakh|crore|[万亿])"
)
_SHORT_WORD = lazy(
    r"\s(?!(?:a|an|and|as|at|by|each|for|from|if|in|is|net|of|on|only|or|par|per|plus|the|to|upon|was|will|with)\b)"
    r"[a-z]{1,4}\b"
)
_RANGE_BEFORE = lazy(r"\d\s?(?:-|~|至|到)\s?\Z")
_CENTS = lazy(
    rf"\s+and\s+(?:(?P<cents>{WORDS}|\d\d?)\s+(?:cents?|pence)|(?P<hundredths>\d\d)/100)"
    rf"|零?(?:(?P<jiao>{HAN_DIGIT})角)?零?(?:(?P<fen>{HAN_DIGIT})分(?!之))?[整正]?"
)
_RESTATED = lazy(r"(?:\sonly)?[\s,;)]{0,4}(?:\(|\(?(?:即|(?:金额|人民币)?\(?[大小]写\)?)[为:]{0,2})\s{0,3}")


@dataclass(frozen=True, slots=True)
class AmountMention:
    start: int
    end: int
    amount: Decimal
    currency: str | None
    """For a shared sign, the likeliest: USD for a bare "$"."""
    other: Decimal | None = None
    """The second reading, where words and figures disagree."""
    doubt: str | None = None
    """Why the sum may have been misread, as a sentence for a reviewer. None if all of it was understood."""


@dataclass(frozen=True, slots=True)
class _Sum:
    start: int
    end: int
    amount: Decimal
    codes: tuple[str, ...]
    in_words: bool
    other: Decimal | None = None
    doubt: str | None = None


def amounts(text: str) -> list[AmountMention]:
    """Every sum with a currency's sign or name. One given in both words and figures is one mention.

    Give it the text in its own letter case, which is all that tells "TRY 500" from "try 500".
    """
    folded = fold(text)
    sums: list[_Sum] = []
    for this in _sums(folded, _signs(text)):
        if sums and _restates(sums[-1], this, folded):
            sums.append(_restated(sums.pop(), this, folded))
        else:
            sums.append(this)
    # A lone ¥ is the yuan in Chinese text, and could be either in any other.
    unsettled = (CROWNS,) if re.search(f"[{HAN}]", folded) else (CROWNS, YEN_OR_YUAN)
    return [
        AmountMention(
            s.start,
            s.end,
            s.amount,
            None if s.codes in unsettled else s.codes[0],
            s.other,
            s.doubt and f"{s.doubt}: {' '.join(text[s.start : s.end].split())}.",
        )
        for s in sums
    ]


def _signs(text: str) -> list[Sign]:
    """The signs, where one such as KEUR or M€ starts after its scale."""
    return list(signs(_SCALED_CODE.sub(" ", text)))


def _restated(first: _Sum, second: _Sum, text: str) -> _Sum:
    agree = first.amount == second.amount
    return replace(
        first,
        end=second.end + (text[second.end : second.end + 1] == ")"),
        codes=_narrowed(first.codes, second.codes),
        other=None if agree else second.amount,
        doubt=None if agree else "The words and the figures disagree",
    )


def _narrowed(codes: tuple[str, ...], by: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(code for code in codes if code in by) or codes


def _restates(first: _Sum, second: _Sum, text: str) -> bool:
    return (
        first.in_words != second.in_words
        and bool(set(first.codes) & set(second.codes))
        and bool(_RESTATED.fullmatch(text, first.end, second.start))
    )


def _sums(text: str, found: list[Sign]) -> Iterator[_Sum]:
    taken = 0
    for index, sign in enumerate(found):
        if sign.start < taken or not (read := _number_of(sign, text, taken)):
            continue
        number, start, end, scale = read
        if sign.may_be_a_word and scale == 1 and not re.search(r"\d[ ,.']\d\d|\d00|[a-z]", number["number"]):
            continue
        codes = sign.codes
        before = found[index - 1] if index else None
        if before and taken <= before.start < start and not text[before.end : start].strip(" :"):
            codes, start = _narrowed(codes, before.codes), before.start
        for after in found[index + 1 : index + 3]:
            between = text[end : after.start].strip(" _]】整")
            bracketed = between == "(" and text.startswith(")", after.end)
            if after.start >= end and (bracketed or not between) and not _leads(after, text):
                # In 8万元欧元, 元 is only the unit.
                only_a_unit = text[end - 1] in "元圆" and end == sign.end == sign.start + 1
                codes = after.codes if only_a_unit else _narrowed(codes, after.codes)
                end = after.end + bracketed
        amount, doubt = _amount(number, scale, codes[0], text[start:end], text[end : end + 40])
        if _RANGE_BEFORE.search(text, max(0, start - 5), start) and start == number.start():
            doubt = "The sum is one end of a range"
        if cents := _CENTS.match(text, end):
            amount, end = amount + _cents(cents), cents.end()
        taken = end
        yield _Sum(start, end, amount, codes, not re.match(r"[\d.]", number["number"]), doubt=doubt)


def _leads(sign: Sign, text: str) -> re.Match[str] | None:
    """The number that follows a sign which may stand before one."""
    if _TRAILING.search(text[sign.start : sign.end]):
        return None
    number = _NUMBER_AFTER.match(text, sign.end)
    ends_a_sentence = (
        number and text[sign.end] == "." and text[sign.start : sign.end] not in ("rp", "kr", "$")
    )
    return None if ends_a_sentence else number


def _number_of(sign: Sign, text: str, taken: int) -> tuple[re.Match[str], int, int, int] | None:
    """The sign's number, where the two start and end together, and what the number is multiplied by."""
    letter = text[sign.start - 1 : sign.start]
    prefix = {"k": 10**3, "t": 10**3, "m": 10**6}.get(letter, 1)
    if number := _leads(sign, text):
        return number, sign.start - (prefix > 1), number.end(), _scale(number) * prefix
    if label := _HAN_UNIT_LABEL.search(text, max(taken, sign.start - 9), sign.start):
        number = _NUMBER_AFTER_LABEL.match(text, sign.end)
        scale = int(value_of(f"1{label['scale'] or ''}")) if number and number[0][-1].isdigit() else 1
        return number and (number, label.start(), number.end(), scale)
    window = max(taken, sign.start - 160), sign.start - (letter == "t")
    if not (number := _NUMBER_BEFORE.search(text, *window)):
        return None
    if number[0].rstrip().endswith(" of") and not re.search(r"illion|thousand", number[0]):
        return None
    if _scale(number) == 1 and (after := _SCALE_AFTER.match(text, sign.end)):
        return number, number.start(), after.end(), _SCALES[after["scale"]]
    return number, number.start(), sign.end, _scale(number) * (prefix if letter == "t" else 1)


def _scale(number: re.Match[str]) -> int:
    return _SCALES.get(number["scale"], 1) * int(value_of(f"1{number['han_scale'] or ''}"))


def _amount(
    number: re.Match[str], scale: int, code: str, whole: str, after: str
) -> tuple[Decimal, str | None]:
    written, doubt = number["number"], None
    if three := _FIRST_THREE.match(written):
        scaled = scale > 1 or three[0] != written
        groups, sure = _separator_groups(three[0], code, scaled, whole, after)
        written = written.replace(three[1], "" if groups else ".", 1)
        doubt = None if sure else "The separator may mark thousands or decimals"
    amount = value_of(f"0{written}" if written[0] == "." else written) * scale
    if (number["hundredths"] or "").isdigit():
        amount += Decimal(number["hundredths"]) / 100
    # Nobody writes a price as 1.2: whatever follows is likely a scale.
    lacks_a_scale = scale == 1 and re.fullmatch(r"\d+[.,]\d", written) and _SHORT_WORD.match(after)
    unread = _UNREAD.match(after)
    if unread and (unread[0][0] in " )-~" or whole[-1].isdigit()) and (amount < 10**4 or unread[0][0] != " "):
        return amount, f'What follows the sum ("{unread[0].strip()}") may be part of it'
    if lacks_a_scale:
        return amount, f'What follows the sum ("{lacks_a_scale[0].strip()}") may be part of it'
    return amount, "The sum is not exact" if re.search("[余多]", number[0]) else doubt


def _separator_groups(figures: str, code: str, scaled: bool, whole: str, after: str) -> tuple[bool, bool]:
    """Whether the separator in 1.500 or 1,500 marks thousands, and whether that is sure."""
    if "," in figures:
        return True, not (scaled and code in _DECIMAL_COMMA)
    if scaled or code in _THREE_DECIMALS:
        return False, code not in _DECIMAL_COMMA
    if code in _DECIMAL_COMMA or whole.endswith(",-"):
        return True, True
    if _A_RATE.match(after) and not figures.endswith("00"):
        return False, True
    return figures.endswith("0") or not re.match(r"[$£¥]|.*元", whole), False


def _cents(match: re.Match[str]) -> Decimal:
    worth = {"cents": "0.01", "hundredths": "0.01", "jiao": "0.1", "fen": "0.01"}
    return sum((value_of(match[part]) * Decimal(worth[part]) for part in worth if match[part]), Decimal(0))
