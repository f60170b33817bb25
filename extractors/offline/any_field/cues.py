"""What a quantity is used for, as a description asks for it and as the words next to it show."""

import re
from dataclasses import dataclass
from functools import lru_cache

from clausebook.facts import Span
from clausebook.text.normalise import fold
from clausebook.text.rates import period_after, period_before


@dataclass(frozen=True)
class _Use:
    asked: str
    before: str
    after: str = "(?!)"


_USES = {
    "notice": _Use(
        r"notice|warning|ahead|in advance|提前|通知期",
        r"(?:notice(?: period)?(?: of| is|:)(?: \w+){0,3}|提前)\W*$",
        r"^\W*(?:\w+\W+){0,3}notice|^\W*(?:prior|before|in advance)",
    ),
    "deadline": _Use(
        r"deadline|within|how (?:soon|quickly|fast)|\b(?:has|have|time|days|allowed) to\b|\bdue\b|by which|[天日]内",
        r"\b(?:within|later than|on or before|net|due|payable|by)\W*$",
        r"^[之以]?[内前]",
    ),
    "length": _Use(
        r"\b(?:lasts?|runs?|length|duration|term|continues?)\b|for how long|期限|多长",
        r"\b(?:for|(?:period|term) (?:of|is|shall be)|successive|additional|subsequent)\W*$|期限?为?[:：]?$",
        r"^\W*(?:period|term|thereafter)",
    ),
    "most": _Use(
        r"\b(?:max\w*|cap|capped|most|ceiling|exceed|limit)\b|上限|最[高多]",
        r"(?:exceed\w*|up to|maximum|limited to|no more than|capped|不得?超过|最[高多])[^\d.;]{0,30}$",
    ),
    "least": _Use(
        r"\b(?:min\w*|least|lowest|floor)\b|下限|最[低少]",
        r"(?:at least|minimum|not? less than|不得?[低少]于|最[低少])[^\d.;]{0,30}$",
    ),
    "threshold": _Use(
        r"threshold|above which|below which|trigger",
        r"(?<!not )(?<!no )(?:(?:more|greater|less) than|in excess of|exceeds)\W*$",
        r"^\W*or (?:more|less|greater)|^以[上下]",
    ),
    "whole": _Use(
        r"\b(?:total|whole|aggregate|overall|entire)\b|总[额价金计]|合计",
        r"(?:total\w*|aggregate|总[额价金计]|[合共]计)[^\d.;]{0,40}$",
    ),
    "start": _Use(
        r"\b(?:start|begin|commence|effect)|开始|起始|生效",
        r"(?:commenc|begin|start|effective|from)\w*(?: \w+){0,3}\W*$|[自从]$",
        r"^起",
    ),
    "end": _Use(
        r"\b(?:ends?|expir\w+|matur\w+|complet\w+)\b|到期|届满|截止",
        r"(?:\bend|expir|terminat|conclud|matur|until|through)\w*(?: on)?\W*$|[至到]$",
        r"^止",
    ),
}
_PERIODS_ASKED = {
    "hour": r"hourly|(?:per|an|each) hour|每小时",
    "day": r"daily|(?:per|a|each|every) day|每[日天]",
    "week": r"weekly|(?:per|a|each|every) week|每周",
    "month": r"monthly|(?:per|a|each|every) month|每月|月[租工薪]",
    "quarter": r"quarterly|(?:per|a|each|every) quarter|每季",
    "year": r"annual|yearly|(?:per|a|each|every) (?:year|annum)|每年|年[租薪]",
    "once": r"one.(?:time|off)|up.?front|total|whole|lump|一次性|总[额价金]",
}
_REACH = 60


def use_features(wording: str, text: str, span: Span) -> dict[str, float]:
    """Whether the quantity at `span` is used as the wording asks, or in some other way."""
    before = " ".join(fold(text[max(span.start - 2 * _REACH, 0) : span.start]).split())[-_REACH:]
    after = " ".join(fold(text[span.end : span.end + 2 * _REACH]).split())[:_REACH]
    uses, periods = _asked(wording)
    shown = {
        name for name, use in _USES.items() if re.search(use.before, before) or re.search(use.after, after)
    }
    period = period_after(f" {after}", 0) or period_after(after, 0) or period_before(before, len(before))
    return {
        "same_use": bool(uses & shown),
        "other_use": bool(shown and not uses & shown),
        "use_missing": bool(uses and not uses & shown),
        "same_period": period in periods,
        "other_period": bool(period and periods and period not in periods),
    }


@lru_cache(maxsize=1000)
def _asked(wording: str) -> tuple[set[str], set[str]]:
    words = wording.lower()
    return (
        {name for name, use in _USES.items() if re.search(use.asked, words)},
        {name for name, cue in _PERIODS_ASKED.items() if re.search(cue, words)},
    )
