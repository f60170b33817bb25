"""Reads and writes numbers in figures, English words and Chinese numerals.

The patterns expect folded text.
"""

import math
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from clausebook.text.normalise import fold
from clausebook.text.patterns import lazy

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINAL_ONES = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_SMALL = {word: n for n, word in enumerate(_ONES.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_ORDINALS = {word: n for n, word in enumerate(_ORDINAL_ONES.split(), 1)} | {"thirtieth": 30}
_SCALES = {
    **{"thousand": 10**3, "lakh": 10**5, "lac": 10**5, "million": 10**6, "crore": 10**7},
    **{"billion": 10**9, "milliard": 10**9, "trillion": 10**12},
}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4}

_HAN_DIGITS = {
    sign: n
    for n, signs in enumerate(
        ("零〇○oο", "一壹", "二贰两", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖")
    )
    for sign in signs
}
HAN_ONE_TO_TEN = "一二三四五六七八九十"
"""The numerals that clauses and list items are counted in."""
_HAN_PLACES = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_HAN_GROUPS = {"万": 10**4, "亿": 10**8}

_JOIN = r"[\s-]{1,4}"
_DIGIT_WORD = "(?:one|two|three|four|five|six|seven|eight|nine)"
_TENS_WORD = f"(?:{'|'.join(_TENS.split())})"
_UNDER_100 = rf"(?:{_TENS_WORD}(?:[\s-]{{0,4}}{_DIGIT_WORD})?|{'|'.join(_ONES.split())})\b"
_UNDER_1000 = rf"{_UNDER_100}(?:{_JOIN}hundred\b(?:{_JOIN}(?:and{_JOIN})?{_UNDER_100})?)?"
_SCALE = rf"(?:{'|'.join(_SCALES)})s?\b"
_PART = (
    rf"(?:(?:an?|one){_JOIN}(?:half|third|quarter|fourth)|(?:two|three){_JOIN}(?:third|quarter|fourth)s)\b"
)
_DECIMALS = rf"{_JOIN}point(?:{_JOIN}(?:zero|{_DIGIT_WORD})\b){{1,4}}"
_LESS_THAN_ONE = rf"(?:{_PART}|half\b|quarter\b)(?:{_JOIN}of)?(?:{_JOIN}(?:a|one)\b)?"

NUMBER_WORD = f"(?:{'|'.join(_SMALL)}|hundred)"
FRACTION = rf"(?:{_PART}|[½¼¾⅓⅔]|(?:1/[234]|2/3|3/4)(?![\d/]))"
WORDS = (
    rf"\b(?:(?:{_LESS_THAN_ONE}|a)(?={_JOIN}{_SCALE})"
    rf"|(?:{_UNDER_1000}|a{_JOIN}hundred\b(?:{_JOIN}(?:and{_JOIN})?{_UNDER_100})?)"
    rf"(?:{_JOIN}and{_JOIN}{_PART}|{_DECIMALS})?)"
    rf"(?:{_JOIN}{_SCALE}(?:,?{_JOIN}(?:and{_JOIN})?{_UNDER_1000})?){{0,4}}"
)
ORDINAL = rf"\b(?:{_TENS_WORD}{_JOIN})?(?:{'|'.join(_ORDINALS)})\b"
FIGURES = (
    r"(?<!\d)(?:"
    r"(?:\d{1,3}(?:[ -]| and )?)?[½¼¾⅓⅔]|\d{1,3}(?:[ -]| and )(?:1/[234]|2/3|3/4)(?!/)"  # 1½ and 2 1/2
    r"|\d{1,3}(?:,\d{2}){0,4}(?:,\d{3}){1,6}(?:\.\d{1,6})?"  # 1,234.56 and 12,34,567
    r"|\d{1,3}(?:\.\d{3}){1,6},\d{1,2}|\d{1,3}(?:\.\d{3}){2,6}"  # 1.234,56 and 1.234.567
    r"|\d{1,3}(?:['\u00a0]\d{3}){1,6}(?:[.,]\d{1,2})?"  # 1'234.56, and no-break spaces
    r"|\d{1,18}(?:\.\d{1,6}|,\d{1,2}(?![,.]?\d))?"
    r")(?!\d)"
)
_HAN_SCALE = r"(?:[十百千佰仟万]?[万亿]|[千仟](?![克米瓦]))"
SCALED_FIGURES = (
    rf"{FIGURES}(?:[\s-]{{0,2}}(?:hundred{_JOIN})?{_SCALE}(?:{_JOIN}{_SCALE})?"
    rf"(?:(?<=illion),? (?:and )?\d{{1,3}} (?:million|thousand)\b){{0,2}}"  # 2 million 500 thousand
    rf"|\s{{0,2}}{_HAN_SCALE}(?:零?\d{{1,4}}(?:{_HAN_SCALE}|[百佰]|(?=[元圆]))){{0,3}})?"  # 1亿2000万
)
HAN_DIGIT = "[零〇○一壹二贰两三叁四肆五伍六陆七柒八捌九玖]"
_HAN_SIGN = f"[{HAN_DIGIT[1:-1]}十拾百佰千仟万亿廿卅]"
HAN_NUMBER = rf"(?:{HAN_DIGIT}|[十拾廿卅]){_HAN_SIGN}{{0,30}}(?:点{HAN_DIGIT}{{1,6}}[万亿]?)?"

_NUMBER = lazy(rf"{SCALED_FIGURES}|{ORDINAL}|{WORDS}|{HAN_NUMBER}")
_TOKEN = lazy("|".join(sorted([*_SMALL, *_ORDINALS, *_SCALES, "hundred", "point"], key=len)[::-1]))
_LEADING_FIGURES = lazy(r"[\d.,'\s]*\d")
_WITH_FRACTION = lazy(rf"(.*?)(?:\band\b)?[\s-]*({FRACTION}|\bhalf\b|\bquarter\b)(.*)", re.DOTALL)
_HAN_TERM = lazy(r"([\d.,'\s]*\d)\s*([^\d零]*)")

_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"),
    (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
}
_LARGEST = 9999


@dataclass(frozen=True, slots=True)
class NumberMention:
    start: int
    end: int
    value: Decimal


def numbers(text: str) -> list[NumberMention]:
    """Every number in the text. "30%" is 30, and "1.5 million" is one number."""
    return [NumberMention(*match.span(), value_of(match[0])) for match in _NUMBER.finditer(fold(text))]


def value_of(number: str) -> Decimal:
    """The value of a number that one of this module's patterns matched."""
    if parts := _WITH_FRACTION.fullmatch(number):
        whole, fraction, rest = parts.groups()
        scale = _scale(" ".join(word for word in _TOKEN.findall(rest) if word in _SCALES))
        return ((value_of(whole.strip()) if whole.strip() else 0) + _of_fraction(fraction)) * scale
    if _LEADING_FIGURES.match(number):
        return _of_scaled_figures(number)
    return _of_words(number) if "a" <= number[0] <= "z" else _of_han(number)


def han_digits(signs: str) -> int:
    """A year written digit by digit, where typists put any round letter for zero: 二O二四."""
    return int("".join(str(_HAN_DIGITS.get(sign, sign)) for sign in signs if not sign.isspace()))


def written(number: int, form: str) -> str:
    """`form` is one of Word's number formats. Any that is not known gives plain figures."""
    if form == "none":
        return ""
    if not 0 < number <= _LARGEST:
        return str(number)
    if number <= len(_SERIES.get(form, "")):
        return _SERIES[form][number - 1]
    match form:
        case "lowerLetter" | "upperLetter":
            letters = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
            return letters.upper() if form == "upperLetter" else letters
        case "lowerRoman":
            return _roman(number)
        case "upperRoman":
            return _roman(number).upper()
        case "decimalZero":
            return f"{number:02}"
        case "decimalFullWidth" | "decimalFullWidth2":
            return _digit_by_digit(number, "０１２３４５６７８９")
        case "ordinal":
            ending = (
                "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
            )
            return f"{number}{ending}"
        case "cardinalText" | "ordinalText" if number < 100:
            return _english(number, ordinal=form == "ordinalText").capitalize()
        case "ideographDigital" | "taiwaneseDigital":
            return _digit_by_digit(number, "〇" + HAN_ONE_TO_TEN)
        case "chineseCounting" | "taiwaneseCounting" if number > 99:
            return _digit_by_digit(number, "〇" + HAN_ONE_TO_TEN)
        case "chineseLegalSimplified":
            return _chinese(number, "零壹贰叁肆伍陆柒捌玖", "拾佰仟")
        case "ideographLegalTraditional":
            return _chinese(number, "零壹貳參肆伍陸柒捌玖", "拾佰仟")
    if form.startswith(("chineseCounting", "taiwaneseCounting", "japaneseCounting")):
        counted = _chinese(number, "零" + HAN_ONE_TO_TEN, "十百千")
        return counted[1:] if 10 <= number < 20 else counted
    return str(number)


def _scale(words: str) -> int:
    scales = _SCALES | _HAN_PLACES | _HAN_GROUPS | {"hundred": 100}
    return math.prod(scales.get(word, 1) for word in re.findall(f"{_TOKEN.pattern}|.", words))


def _of_fraction(fraction: str) -> Decimal:
    if len(fraction) == 1:
        fraction = unicodedata.normalize("NFKC", fraction)
    if fraction[0].isdigit():
        return Decimal(fraction[0]) / Decimal(fraction[-1])
    words = re.split(_JOIN, fraction)
    return Decimal(_SMALL.get(words[0], 1)) / _PARTS[words[-1].removesuffix("s")]


def _of_scaled_figures(number: str) -> Decimal:
    terms: list[tuple[Decimal, int]] = []
    for figures, words in _HAN_TERM.findall(number):
        scale, group = _scale(words), _HAN_GROUPS.get(words[-1:], 1)
        # In 3千5百万, the 万 counts for the 3千 too.
        terms = [(count, place * group if place < group else place) for count, place in terms]
        terms.append((_of_figures(figures.lstrip(", ")), scale))
    if len(terms) > 1 and terms[-1][1] == 1 and terms[-1][0] < 10 and "零" not in number:
        terms[-1] = terms[-1][0], terms[-2][1] // 10  # 3万5 is 35,000.
    return sum((count * scale for count, scale in terms), Decimal(0))


def _of_figures(figures: str) -> Decimal:
    figures = re.sub(r"['\s]", "", figures)
    if re.search(r",\d{1,2}$", figures) or figures.count(".") > 1:
        return Decimal(figures.replace(".", "").replace(",", "."))
    return Decimal(figures.replace(",", ""))


def _of_words(words: str) -> Decimal:
    total = group = Decimal(0)
    place = Decimal(1)
    for word in _TOKEN.findall(re.sub(r"^a\b", "one", words)):
        if word in _SCALES:
            scale = _SCALES[word]
            # A larger scale multiplies all before it: "two thousand five hundred crore".
            total = (total + group) * scale if total < scale or not group else total + group * scale
            group, place = Decimal(0), Decimal(1)
        elif word == "hundred":
            group *= 100
        elif word == "point":
            place /= 10
        else:
            group += place * (_SMALL.get(word) or _ORDINALS.get(word, 0))
            place /= 10 if place < 1 else 1
    return total + group


def _of_han(signs: str) -> Decimal:
    whole, _, fraction = signs.replace("廿", "二十").replace("卅", "三十").partition("点")
    if fraction:
        digits = "".join(str(_HAN_DIGITS[sign]) for sign in fraction if sign in _HAN_DIGITS)
        return (_of_han(whole) + Decimal(f"0.{digits}")) * _HAN_GROUPS.get(fraction[-1], 1)
    if all(sign in _HAN_DIGITS for sign in whole):
        return Decimal("".join(str(_HAN_DIGITS[sign]) for sign in whole))
    total = group = digit = 0
    for sign in whole:
        if sign in _HAN_PLACES:
            group, digit = group + (digit or 1) * _HAN_PLACES[sign], 0
        elif sign == "万":
            total, group, digit = total + (group + digit) * 10**4, 0, 0
        elif sign == "亿":
            total, group, digit = (total + group + digit) * 10**8, 0, 0
        else:
            digit = _HAN_DIGITS.get(sign, 0)
    # A last digit straight after a place takes the next place down: 一万五 is 15,000.
    last_place = (_HAN_PLACES | _HAN_GROUPS).get(whole[-2:-1], 10)
    return Decimal(total + group + digit * last_place // 10)


def _roman(number: int) -> str:
    letters = ""
    for worth, numeral in _ROMAN:
        times, number = divmod(number, worth)
        letters += numeral * times
    return letters


def _english(number: int, ordinal: bool) -> str:
    ones, tens = (_ORDINAL_ONES if ordinal else _ONES).split(), _TENS.split()
    if number < 20:
        return ones[number - ordinal]
    ten, one = tens[number // 10 - 2], number % 10
    if one:
        return f"{ten}-{ones[one - ordinal]}"
    return f"{ten[:-1]}ieth" if ordinal else ten


def _digit_by_digit(number: int, digits: str) -> str:
    return "".join(digits[int(digit)] for digit in str(number))


def _chinese(number: int, digits: str, units: str) -> str:
    text = ""
    for place, digit in reversed(list(enumerate(map(int, reversed(str(number)))))):
        if digit:
            text += digits[digit] + ("", *units)[place]
        elif not text.endswith(digits[0]):
            text += digits[0]
    return text.rstrip(digits[0])
