"""Lengths of time: found in text, read and written as ISO 8601 or in words, and counted on a calendar."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Self

from clausebook.facts import Json
from clausebook.text.normalise import fold
from clausebook.text.numbers import FIGURES, FRACTION, HAN_NUMBER, ORDINAL, WORDS, value_of
from clausebook.text.patterns import lazy

_GAP = r"\s{0,60}+[\s_\[\]-]{0,6}"
_QUALIFIER = (
    r"(?:calendar|business|working|banking|trading|clear|full|whole|complete|consecutive|successive"
    r"|additional|further|more|extra|contract|fiscal|lease)"
)
_COUNT = rf"(?:{FIGURES}|{WORDS})"
_UNITS = {
    **dict.fromkeys(("year", "yr"), ("Y", 1)),
    **dict.fromkeys(("month", "mth", "mo"), ("M", 1)),
    **dict.fromkeys(("week", "wk"), ("W", 1)),
    **dict.fromkeys(("hour", "hr"), ("H", 1)),
    **{"day": ("D", 1), "fortnight": ("W", 2), "quarter": ("M", 3), "decade": ("Y", 10)},
    "anniversary": ("A", 1),
}
_UNIT = lazy(rf"({'|'.join(_UNITS)})s?\b")
_COUNT_BEFORE = lazy(
    rf"(?<![a-z\d/.$])(?=[(\dzotfsena½¼¾])"
    rf"(?:\(?(?P<first>{_COUNT})\)?(?:{_GAP}[(\[]\s?(?P<second>{_COUNT})\s?[)\]]|\s?\([il]\))?"
    rf"(?:\sand\s(?P<part>{FRACTION})(?:\s?\({FRACTION}\))?)?|(?P<article>an?|another|a single)\s)"
    rf"(?P<qualifiers>(?:{_GAP}{_QUALIFIER}){{0,3}}){_GAP}\Z"
)
_PART_AFTER = lazy(
    rf"[\s-]and[\s-](?:(?P<part>{FRACTION})(?![\s-](?:of\b|{_UNIT.pattern}))|(?P<day>a\sday\b))"
)
_RANGE_BEFORE = lazy(
    rf"(?:(?<![\d.,/-])\d{{1,3}}|{WORDS}|{HAN_NUMBER})\)?(?:\s(?:to|or)\s|\s?[~至到或]\s?|(?<=\d)-)\Z"
)
_UNREAD_BEFORE = lazy(
    r"(?:\d[.,/]|\b(?:hundred|thousand|point|twenty|(?:thir|for|fif|six|seven|eigh|nine)ty)[\s-])\Z"
)
_FIGURES_AFTER = lazy(r"\s?\((\d{1,3})(?:\s(?:year|month|week|day)s?)?\)")
_ORDINAL_BEFORE = lazy(
    rf"(?:(?P<first>{ORDINAL})(?:\s?\((?P<second>\d{{1,2}})\s?(?:st|nd|rd|th)?\s?\))?"
    rf"|(?<!\d)(?P<figures>\d{{1,2}})\s?(?:st|nd|rd|th))\s+(?:annual\s+|yearly\s+|year\s+)?\Z"
)
_ROLLING = lazy(r"(year|month|week)[\s-]{1,3}to[\s-]{1,3}\1\b")
_PART_OF_A = lazy(
    rf"(?:(?<![a-z\d/])(?P<part>{FRACTION}|half)(?:\s?\({FRACTION}\))?|(?P<quarter>quarter(?=\sof)))"
    r"(?:\sof)?[\s-](?:(?:an?|one)\s)?\Z"
)
_WHOLE_BEFORE = lazy(r"(?:\band[\s-](?:a\s|one[\s-])?|\d[ -]?|\()\Z")

_HAN_GAP = r"[\s_\[\]【】]{0,8}"
_HAN_COUNT = rf"(?:{FIGURES}|{HAN_NUMBER})"
_HAN_PERIOD = lazy(
    rf"(?:(?P<first>{_HAN_COUNT})(?:{_HAN_GAP}\((?:大写:?)?(?P<second>{_HAN_COUNT})\))?|(?=半)){_HAN_GAP}"
    r"(?P<piece>个)?\s?(?P<half>半)?个?(?P<kind>工作|营业|自然|日历|公历|完整|交易)?"
    r"(?P<unit>周年|整?年|季度|月|星期|礼拜|周|天|日|小[时時])(?P<and_half>半)?"
)
_HAN_UNITS = {
    **dict.fromkeys(("周年", "整年", "年"), "Y"),
    **dict.fromkeys(("月", "季度"), "M"),
    **dict.fromkeys(("星期", "礼拜", "周"), "W"),
    **dict.fromkeys(("天", "日"), "D"),
    **dict.fromkeys(("小时", "小時"), "H"),
}
_HAN_NOT_A_COUNT = lazy(r"(?:[第同每上下]|民国\s?|(?<!个)月[\s_]{0,8})\Z")

_SMALLER = {"Y": ("M", 12), "M": ("D", 30), "W": ("D", 7), "D": ("H", 24)}
_DAYS_IN = {"year": 365.25, "month": 365.25 / 12, "week": 7, "day": 1, "hour": 1 / 24}
ISO_DURATION = lazy(
    r"P(?=T?\d)(?:{n}Y)?(?:{n}M)?(?:{n}W)?(?:{n}D)?(?:T(?=\d)(?:{n}H)?(?:{n}M)?(?:{n}S)?)?".format(
        n=r"(\d+(?:\.\d+)?)"
    ),
    re.ASCII,
)
_MOST_DIGITS = 6


@dataclass(frozen=True, slots=True)
class Duration:
    """A length of time in the writer's own units. One of no length is false."""

    years: int = 0
    months: int = 0
    weeks: int = 0
    days: int = 0
    hours: int = 0

    @classmethod
    def parse(cls, value: Json) -> Self | None:
        """None for anything but an ISO 8601 duration in whole units, of which the smallest is the hour."""
        if not (isinstance(value, str) and (match := ISO_DURATION.fullmatch(value))):
            return None
        *counts, minutes, seconds = match.groups("")
        if minutes or seconds or any("." in count or len(count) > _MOST_DIGITS for count in counts):
            return None
        return cls(*(int(count or 0) for count in counts))

    def __bool__(self) -> bool:
        return bool(self.total_months or self.total_hours)

    @property
    def iso(self) -> str:
        days = "".join(f"{n}{unit[0].upper()}" for unit, n in self._counts().items() if unit != "hour")
        return f"P{days}T{self.hours}H" if self.hours else f"P{days or '0D'}"

    @property
    def words(self) -> str:
        return " ".join(f"{n} {unit}{'s' * (n != 1)}" for unit, n in self._counts().items()) or "0 days"

    @property
    def total_months(self) -> int:
        """The years and months: the part whose length depends on the calendar."""
        return 12 * self.years + self.months

    @property
    def total_hours(self) -> int:
        """The weeks, days and hours: the part whose length is fixed."""
        return 24 * (7 * self.weeks + self.days) + self.hours

    @property
    def total_days(self) -> int:
        """The fixed part, rounded up to days."""
        return -(-self.total_hours // 24)

    @property
    def approximate_days(self) -> float:
        """The whole length, with years and months of average length. For sorting."""
        return sum(_DAYS_IN[unit] * n for unit, n in self._counts().items())

    def last_day(self, start: date, counts_first_day: bool = True) -> date | None:
        """A year from 1 March ends on the last day of February, and so does a month from 31 January."""
        try:
            end = plus_months(start, self.total_months)
            return end + timedelta(self.total_days - (counts_first_day and end.day == start.day))
        except (ValueError, OverflowError):  # Past the year 9999.
            return None

    def _counts(self) -> dict[str, int]:
        return {unit: n for unit, n in zip(_DAYS_IN, astuple(self), strict=True) if n}


@dataclass(frozen=True, slots=True)
class DurationMention:
    start: int
    end: int
    value: str
    """In ISO 8601, in the writer's own unit."""
    other: str | None = None
    """The second reading, where words and figures disagree: "thirty (60) days"."""
    working_days: bool = False
    """Whether only business days count, which ISO 8601 cannot say."""
    doubt: str | None = None
    """Why the period may have been misread, as a sentence for a reviewer. None if all of it was understood."""


def durations(text: str) -> list[DurationMention]:
    """Every length of time in the text, "second anniversary" and "year to year" among them."""
    folded = fold(text)
    joined: list[DurationMention] = []
    for mention in sorted([*_english(folded), *_chinese(folded)], key=lambda mention: mention.start):
        if joined and _continues(joined[-1], mention, folded):
            first = joined.pop()
            joined.append(DurationMention(first.start, mention.end, first.value + mention.value[1:]))
        elif not joined or mention.start >= joined[-1].end:
            joined.append(mention)
    return [
        replace(each, doubt=f"{doubt}: {' '.join(text[each.start : each.end].split())}.")
        if (doubt := _doubt(each, folded))
        else each
        for each in joined
    ]


def plus_months(day: date, months: int) -> date:
    """The same day of a later month, or that month's last day if it is too short."""
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def months_and_hours(iso: str) -> tuple[int, int] | None:
    """What equal durations have in common, whatever their units. None if it is not a duration."""
    duration = Duration.parse(iso)
    return None if duration is None else (duration.total_months, duration.total_hours)


def same_duration(a: str, b: str) -> bool:
    """P12M equals P1Y, and P2W equals P14D. P30D does not equal P1M."""
    return (months_and_hours(a) or a) == (months_and_hours(b) or b)


def _doubt(mention: DurationMention, text: str) -> str | None:
    before = max(0, mention.start - 30), mention.start
    if mention.other:
        return "The words and the figures disagree"
    if _RANGE_BEFORE.search(text, *before):
        return "The period is one end of a range"
    if _UNREAD_BEFORE.search(text, *before):
        return "What stands before the period may be part of it"
    return "The period is not exact" if text.startswith(("多", "余", "左右"), mention.end) else None


def _continues(first: DurationMention, rest: DurationMention, text: str) -> bool:
    """Whether two mentions are one, as in "two years, six months and ten days"."""
    units = first.value[-1] + rest.value[-1]
    limit = {"YM": 12, "YD": 366, "MW": 5, "MD": 31, "WD": 7}.get(units, 0)
    if (
        first.other
        or rest.other
        or rest.working_days
        or first.end > rest.start
        or not rest.value[1:-1].isdigit()
    ):
        return False
    between = text[first.end : rest.start]
    is_joined = between.strip() in ("and", ", and", "plus", "零", "又") or not between
    return int(rest.value[1:-1]) < limit and (is_joined or (units == "YM" and between.strip() in ("", ",")))


def _iso(count: Decimal, unit: str) -> str | None:
    if count % 1 and unit in _SMALLER:
        unit, factor = _SMALLER[unit]
        count = round(count * factor, 6)  # A third has no exact decimal.
    if count % 1 or not 0 < count < (1000 if unit == "Y" else 10_000):
        return None
    return f"P{'T' if unit == 'H' else ''}{int(count)}{unit}"


def _mention(
    start: int, end: int, unit: str, counts: list[Decimal], working_days: bool = False
) -> Iterator[DurationMention]:
    value, other = _iso(counts[0], unit), _iso(counts[-1], unit)
    if value:
        yield DurationMention(start, end, value, other if other != value else None, working_days)


def _counts(*written: str | None) -> list[Decimal]:
    return [value_of(count) for count in written if count]


def _english(text: str) -> Iterator[DurationMention]:
    taken = 0
    for word in _UNIT.finditer(text):
        start, end = word.span()
        window, (unit, size) = (max(taken, start - 120), start), _UNITS[word[1]]
        if word[1] == "quarter" and not _counts_quarters(text, word):
            continue
        taken = end
        if unit == "A":
            if ordinal := _ORDINAL_BEFORE.search(text, *window):
                yield from _mention(ordinal.start(), end, "Y", _counts(*ordinal.groups()))
        elif rolling := _ROLLING.match(text, start):
            yield DurationMention(start, rolling.end(), f"P1{unit}")
        elif (part := _PART_OF_A.search(text, *window)) and not _WHOLE_BEFORE.search(
            text, window[0], part.start()
        ):
            yield from _mention(part.start(), end, unit, [size * value_of(part["part"] or part["quarter"])])
        elif count := _COUNT_BEFORE.search(text, *window):
            yield from _counted(count, word, text)


def _counts_quarters(text: str, word: re.Match[str]) -> bool:
    """ "Four calendar quarters" is a period, and "three quarters of the votes" is not."""
    is_qualified = text.endswith(("calendar ", "fiscal ", "consecutive ", ") "), 0, word.start())
    is_a_kind = text.endswith((" a calendar ", " a fiscal "), 0, word.start())
    return is_qualified and not is_a_kind


def _counted(count: re.Match[str], word: re.Match[str], text: str) -> Iterator[DurationMention]:
    (unit, size), end = _UNITS[word[1]], word.end()
    counts = _counts(count["first"], count["second"]) or [Decimal(1)]
    more = _PART_AFTER.match(text, end)
    if count["article"] and not more and (unit in "DH" or word[0].endswith("s")):
        return  # "A business day" is far more often a kind of day than a length.
    if more and more["day"] and unit in "YM" and not counts[0] % 1:
        yield DurationMention(count.start(), more.end(), f"P{int(counts[0] * size)}{unit}1D")
        return
    if part := count["part"] or (more and more["part"]):
        counts, end = [each + value_of(part) for each in counts], more.end() if more else end
    if count["first"] and not count["second"] and (figures := _FIGURES_AFTER.match(text, end)):
        in_words = not count["first"][0].isdigit()
        if in_words and (figures[0][-2].isdigit() or word[0][:3] in figures[0]):
            counts, end = [*counts, Decimal(figures[1])], figures.end()
    working = bool(re.search("business|working|banking|trading", count["qualifiers"]))
    yield from _mention(count.start(), end, unit, [each * size for each in counts], working)


def _chinese(text: str) -> Iterator[DurationMention]:
    if not any(unit in text for unit in _HAN_UNITS):
        return
    for match in _HAN_PERIOD.finditer(text):
        start, end = match.span()
        if _HAN_NOT_A_COUNT.search(text, max(0, start - 9), start) and not match["piece"]:
            continue
        is_month_name = match["unit"] == "月" and "个" not in match[0] and text[end : end + 1] != "内"
        is_year_name = match["unit"] == "年" and re.match(
            r"[\s_]{0,8}(?:\d\d?\s?月|度)", text[end : end + 12]
        )
        is_quarter_name = match["unit"] == "季度" and not match["piece"]
        if is_month_name or is_year_name or is_quarter_name:
            continue
        half = Decimal("0.5") if match["half"] or match["and_half"] else 0
        size = 3 if match["unit"] == "季度" else 1
        counts = [size * (count + half) for count in _counts(match["first"], match["second"]) or [Decimal(0)]]
        working = match["kind"] in ("工作", "营业", "交易")
        yield from _mention(start, end, _HAN_UNITS[match["unit"]], counts, working)
