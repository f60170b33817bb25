"""The kinds of value that a note can give, and the kind that a question asks for."""

import re

from clausebook.memory.topics import whole_words

_SPELLED = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fourteen|fifteen|eighteen|twenty|thirty"
    "|forty|fifty|sixty|seventy|eighty|ninety|hundred"
)
_FIGURE = r"\d{1,15}(?:[.,]\d{1,6}){0,5}"
_N = (
    rf"(?:(?<!\d){_FIGURE}|(?:{_SPELLED})(?:[ -](?:{_SPELLED})){{0,2}}|[一二两三四五六七八九十百千半]{{1,6}})"
)
_SUM = rf"{_N} ?(?:million|thousand|[km](?![a-z])|[万亿])?"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
_CURRENCY = (
    r"usd|eur|gbp|rmb|cny|jpy|chf|(?:us )?dollars?|euros?|pounds|sterling|yuan|人民币|[美欧日港]元|英镑"
)
_UNITS = {
    "date": rf"\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{2,4}}|(?:\d\d? {_MONTH}|{_MONTH} \d\d?(?!\d))(?:,? \d{{4}})?"
    r"|(?:\d{4}年)?\d\d?月\d\d?[日号]",
    "time": rf"(?:(?<=net)|(?<=net[ -]))\d{{1,3}}(?: days)?|{_N}[ -]?(?:\(\d+\) )?(?:(?:business|working|calendar) )?"
    rf"(?:minute|hour|day|week|month|year)s?'?|(?!\d{{4}}年){_N} ?个?(?:工作日|小时|分钟|[天日周月年])",
    "share": rf"{_N} ?(?:%|per ?cent|折)|百分之{_N}",
    "money": rf"(?:[$€£¥]|{_CURRENCY}) ?{_SUM}元?|{_SUM} ?(?:{_CURRENCY}|元)",
    "currency": _CURRENCY,
    "frequency": r"(?:dai|week|month|quarter|year|annual)ly|(?:per|a|every|each) (?:day|week|month|quarter|year)"
    r"|[按每](?:季度|[天周月年])",
    "weekday": r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|(?:星期|周)[一二三四五六日]",
    # A year, or the number of a thing, says what the note is about.
    "label": r"(?:(?:clause|section|article|schedule|invoice|order|po|sow|lot|tier|phase|no\.) #?|[#第]|订单|发票)"
    rf"{_FIGURE}|(?:19|20)\d\d(?!\d)|[a-z]{{1,20}}(?<!net)-?\d{{1,12}}",
    "number": _FIGURE,
}
VALUE = whole_words("|".join(f"(?P<{unit}>{pattern})" for unit, pattern in _UNITS.items()))
_ASKS = (
    ({"time", "date", "frequency"}, r"how (?:long|soon|fast|quickly|often|many (?:hour|day|week|month|year)s)"
        r"|多久|多长|(?:多少|几)个?(?:小时|[天日周月年])"),
    ({"money"}, r"多少钱"),
    ({"time", "share", "money", "number"}, r"how (?:much|many|big|large|high)|多少|多大|多高"),
    ({"name"}, r"who|whom|谁|哪位"),
)  # fmt: skip
_QUESTIONS = [(frozenset(units), whole_words(pattern)) for units, pattern in _ASKS]
_ASKING = whole_words(r"what|which|do|does|什么|[吗呢?？]")
_PERIODS = {
    "hour": "minute|hour|小时|分钟",
    "week": "week|周",
    "month": "month|月",
    "quarter": "quarter|季",
    "year": "year|annual|年",
}
_SCALES = {"week": "day", "quarter": "month", "year": "month"}


def asked_for(question: str) -> frozenset[str]:
    """The units that an answer may have. Empty if the question does not say."""
    return next((units for units, pattern in _QUESTIONS if pattern.search(question)), frozenset())


def without_asking(question: str) -> str:
    for _, pattern in _QUESTIONS:
        question = pattern.sub(" ", question)
    return _ASKING.sub(" ", question)


def period_of(value: str) -> str:
    return next((period for period, pattern in _PERIODS.items() if re.search(pattern, value)), "day")


def scale_of(value: str) -> str:
    """Hours, days or months. One matter is seldom counted in two of them."""
    return _SCALES.get(period := period_of(value), period)


def without_values(text: str) -> str:
    return VALUE.sub(lambda match: match[0] if match.lastgroup == "label" else " ", text)
