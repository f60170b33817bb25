"""A sentence as the patterns of this package read it, and the wording that both of its readers look for."""

import re
from dataclasses import dataclass

from clausebook.facts import Span
from clausebook.text.normalise import HAN, fold
from clausebook.text.sentences import sentences

CONTRACT = (
    r"(?:agreement|contract|(?:sub)?lease|licen[cs]e|msa|nda|sow|statement of work|(?:purchase|work) order"
    r"|order form|note|deed of trust|guarant(?:y|ee)|facility letter|offer letter|tenancy)"
)
CHINESE_CONTRACT = r"(?:合同|协议|合约)书?"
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


def ends_with(pattern: re.Pattern[str], text: str, end: int, reach: int = 90) -> re.Match[str] | None:
    """For a pattern that ends in \\Z: whether it comes just before an offset."""
    return pattern.search(text, max(0, end - reach), end)
