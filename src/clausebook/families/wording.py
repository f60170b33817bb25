"""A sentence as the patterns of this package read it, the words for a contract, and the values that words state."""

import re
from dataclasses import dataclass

from clausebook.facts import Json, Span
from clausebook.text.dates import dates
from clausebook.text.durations import Duration, durations
from clausebook.text.money import amounts
from clausebook.text.normalise import HAN, fold
from clausebook.text.numbers import numbers
from clausebook.text.sentences import sentences

CONTRACT = (
    r"(?:agreement|contract|(?:sub)?lease|licen[cs]e|msa|nda|sow|statement of work|(?:purchase|work) order"
    r"|order form|note|deed of trust|guarant(?:y|ee)|facility letter|offer letter|tenancy)"
)
CHINESE_CONTRACT = r"(?:合同|协议|合约)书?"
SUBSIDIARY = re.compile(
    r"\b(?:sow|statement of work|(?:purchase|work|task) order|(?<!change )order form|guarant(?:y|ee)(?! max))\b"
    r"|工作说明书|订单|任务书"
)
"""Documents that are made under a contract."""
ITSELF = (
    r"\bthis (?:\w+ ){0,2}?(?:amendment|addendum|(?:side )?letter|variation|modification|supplement"
    r"|change order|deed|notice|waiver|(?:extension|renewal|termination|assignment|novation) agreement)\b"
    r"|本(?:补充|变更|解除|终止|续签|转让)?(?:协议|函|通知)"
)
"""What an amendment calls itself."""

_BESIDE_CHINESE = re.compile(rf"(?<=[{HAN}，、（《]) | (?=[{HAN}，、）》])")


@dataclass(frozen=True, slots=True)
class Sentence:
    span: Span
    text: str
    """On one line."""
    low: str
    """`text` folded, at the same offsets."""


def one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isascii() else _BESIDE_CHINESE.sub("", text)


def sentences_of(text: str, end: int | None = None) -> list[Sentence]:
    lines = ((span, one_line(span.of(text))) for span in sentences(text, 0, end))
    return [Sentence(span, line, fold(line)) for span, line in lines]


def values_in(words: str, like: Json) -> list[Json]:
    """The values that some words state, of the same type as `like`. Nothing for a text."""
    if isinstance(like, dict) and "amount" in like:
        return [like | as_sum(each.amount, each.currency or like.get("currency")) for each in amounts(words)]
    if Duration.parse(like) is not None:
        return [each.value for each in durations(words)]
    if isinstance(like, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", like):
        return [each.value for each in dates(words)]
    if type(like) in (int, float):
        # "Thirty (30)" is one number.
        return [*dict.fromkeys(as_sum(each.value, None)["amount"] for each in numbers(words))]
    return []


def as_sum(amount: Json, currency: str | None) -> dict[str, Json]:
    return {"amount": int(amount) if amount == int(amount) else float(amount), "currency": currency}


def ends_with(pattern: re.Pattern[str], text: str, end: int, reach: int = 90) -> re.Match[str] | None:
    """For a pattern that ends in \\Z: whether it comes just before an offset."""
    return pattern.search(text, max(0, end - reach), end)
