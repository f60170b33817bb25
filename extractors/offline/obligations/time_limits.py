"""The time limit of a duty, together with the event that starts it running."""

import re

from clausebook.extractors.offline.obligations.party_references import SIGN
from clausebook.facts import Span
from clausebook.text.dates import MONTH
from clausebook.text.numbers import HAN_ONE_TO_TEN
from clausebook.text.patterns import lazy

_UNIT = r"(?:hours?|days?|weeks?|months?|years?|minutes?|period of time|reasonable (?:time|period))\b'?"
_REDACTED = r"\[[*\s]{1,20}\]"
_COUNT = rf"(?:{_REDACTED}(?:\s*{_UNIT})?|(?:[\w()\[\]*.-]{{1,30}}\s+){{0,7}}?\(?{_UNIT}\)?)"
_DAY = (
    rf"(?:{MONTH}\.?\s+\d|\d\d?(?:st|nd|rd|th)?\s+{MONTH}|\d\d?/\d|\d{{4}}-\d"
    r"|the\s+(?:[\w()-]+\s+){1,4}?(?:day|date)\b|the\s+(?:end|\d))"
)
_AFTER = r"(?:after|of|from|following|before|prior\s+to|in\s+advance\s+of|upon|on|thereafter|thereof)\b"
_SOON = (
    r"(?:promptly|immediately|forthwith|without\s+(?:undue\s+)?delay"
    r"|as\s+(?:soon|promptly)\s+as\s+(?:\w+\s+){0,2}?(?:practica\w+|possible))"
)
_EVENT = (
    rf"(?:(?:the|any|its|an?|such|{SIGN}\s*'s|written|earlier\s+of)\s+){{0,4}}"
    r"(?:time\s+of|termination|expiration|expiry|request|demand|completion|receipt|execution|signing|delivery)"
)

# From the most exact to the least. `trigger` is set when the words run on to an event or a date.
_WITHIN = lazy(rf"\bwithin\s+{_COUNT}(?P<trigger>\s*{_AFTER})?")
_BY_A_DAY = lazy(
    rf"\b(?:not?\s+later\s+than|on\s+or\s+(?:before|prior\s+to)|(?:by|before|prior\s+to)(?=\s+{_DAY}))(?P<trigger>)"
)
_AHEAD = lazy(
    rf"\b(?:at\s+least|not?\s+(?:less|fewer)\s+than)\s+{_COUNT}"
    r"(?P<trigger>\s+(?:before|prior|in\s+advance|(?:advance\s+|written\s+){0,2}notice))"
)
_SOON_AFTER = lazy(rf"\b{_SOON}(?P<trigger>,?\s+(?:upon|after|following|on(?=\s+{_EVENT})))")
_ON_AN_EVENT = lazy(rf"\b(?:upon|on|at(?!\s+(?:the\s+)?deliver))\s+{_EVENT}\b(?!\s+date)(?P<trigger>)")
_RECURRING = lazy(
    r"\b(?:(?:at\s+least|not\s+less\s+than)\s+)?(?:(?:once|twice|\w+\s+(?:\(\d+\)\s+)?times)\s+"
    rf"(?:a|per|(?:in\s+)?(?:each|every))\s+(?:\w+\s+)?(?:{_UNIT}|quarter)|every\s+{_COUNT}|annually"
    r"|on\s+an?\s+(?:daily|weekly|monthly|quarterly|annual)\s+basis|(?:monthly|quarterly)\s+in\s+a\w+)"
)
_AT_ONCE = lazy(rf"\b{_SOON}")
_BEFORE = lazy(r"(?:^|(?<=,)\s+)(?:before|prior\s+to)\b(?P<trigger>)")
_SOON_WORDS = ("promptly", "immediately", "forthwith", "delay", "soon")
_ENGLISH = (
    (_WITHIN, ("within",)),
    (_BY_A_DAY, ("later", "before", "prior", "by ", "by\n")),
    (_AHEAD, ("least", "than")),
    (_SOON_AFTER, _SOON_WORDS),
    (
        _ON_AN_EVENT,
        (
            "time",
            "terminat",
            "expir",
            "request",
            "demand",
            "completion",
            "receipt",
            "execut",
            "signing",
            "delivery",
        ),
    ),
    (_RECURRING, ("once", "twice", "times", "every", "annual", "basis", "monthly", "quarterly")),
    (_AT_ONCE, _SOON_WORDS),
    (_BEFORE, ("before", "prior")),
)
"""Each with the words that it needs one of, which are far quicker to look for."""
_VERBS = (
    r"(?:shall|will|must|provide|deliver|return|destroy|pay|notify|submit|certify|erase|cease|make|give|furnish"
    r"|send|report|promptly|immediately|use|take|at|in|to|if|for)\b"
)
_TRIGGER_END = lazy(
    rf"(?<!\d),|,(?!\s*\d)|[;:]|(?<![ap]\.m)\.(?=\s|$)|\s\((?![\d$]+\))|\s(?:and|or|but)\s+(?={_VERBS})"
    rf"|\s(?:{SIGN}\s+)?(?:shall|will|must|agrees)\b|\s(?:unless|provided|except|if|so\s+that|in\s+the\s+amount"
    r"|in\s+accordance|in\s+order|pursuant|by\s+wire|together\s+with|return|destroy|deliver|provide|pay|notify)\b|\)(?<!\d\))"
)
_CONDITION = lazy(
    r"\b(?:if|unless|in\s+(?:the\s+)?(?:event|case)|should|provided\s+that|where|fails?\s+to)\b[^,;]*"
)
_OPENING_EVENT = lazy(r"\s*(?:upon|on|after|following|if|when|in\s+(?:the\s+)?(?:event|case)|at\s+the)\b")
_LONGEST = 220

_NUMBER = rf"[\d零〇两{HAN_ONE_TO_TEN}百半_]+\s*"
_CHINESE_LIMIT = (
    rf"(?:{_NUMBER})?个?\s*(?:工作日|自然日|日历日|日|天|月|年|周|小时|分钟)\s*[之以]?内(?<!年内)|{_NUMBER}年[之以]?内"
    rf"|(?:[\d_{HAN_ONE_TO_TEN}]|起租|交付|到期)\s*[日号]\s*[之以]?前|(?:月底|月末|年底|期满|届满)[之以]?前"
    rf"|提前\s*{_NUMBER}个?\s*(?:工作日|日|天|月|周|小时)|前\s*{_NUMBER}个?(?:工作日|日|天|月)(?![之以]?内)"
)
_CHINESE = [
    lazy(_CHINESE_LIMIT),
    lazy(r"(?:终止|解除|届满|期满)(?:时(?!间)|后)|立即|每(?:月|季度|周|年|学期)"),
]
_CHINESE_OPENER = lazy(
    rf"[,;:。]|(?:应当?|必?须|需要?|承诺|保证|负责|并)(?:[在于])?|(?:^|(?<=[,;])|(?<={SIGN}))\s*[在于]"
)
_CHINESE_EVENT = lazy(r"[^,;:。]{1,60}[后时起的],[^,;:。]{0,12}$")


def english_deadline(sentence: str, start: int, end: int) -> Span | None:
    """The deadline between two offsets of a masked sentence."""
    for pattern, words in _ENGLISH:
        for match in pattern.finditer(sentence, start, end) if any(map(sentence.__contains__, words)) else ():
            clause = max(
                start, sentence.rfind(",", start, match.start()), sentence.rfind(";", start, match.start())
            )
            condition = _CONDITION.search(sentence, clause, end)
            if (
                condition
                and condition.start() <= match.start()
                and not _has_modal(sentence, range(*condition.span()), match)
            ):
                continue
            if match.groupdict().get("trigger") is not None:
                stop = _TRIGGER_END.search(sentence, match.end(), end)
                last = stop.start() if stop else end
                if last - match.start() > _LONGEST:
                    last = sentence.rfind(" ", match.end(), match.start() + _LONGEST)
                return Span(match.start(), max(last, match.end()))
            # "On termination, Supplier shall within ten days": the trigger came first.
            recurs = pattern is _RECURRING
            if not recurs and _OPENING_EVENT.match(sentence, start) and match.end() - start <= _LONGEST:
                return Span(start, match.end())
            return Span(*match.span())
    return None


def chinese_deadline(sentence: str, start: int, end: int) -> Span | None:
    """Chinese puts the trigger first, so the deadline runs back to the modal or the comma."""
    for pattern in _CHINESE:
        for match in pattern.finditer(sentence, start, end):
            if re.match(r"[^,;。]*的,", sentence[match.end() : end]):
                continue  # Part of a condition.
            if match[0].startswith(("每", "立即")):
                return Span(*match.span())
            openers = list(_CHINESE_OPENER.finditer(sentence, start, match.start()))
            first = openers[-1].end() if openers else start
            if first == match.start() and (event := _CHINESE_EVENT.search(sentence, start, first)):
                first = event.start()
            return Span(max(first, match.end() - _LONGEST), match.end())
    return None


def _has_modal(sentence: str, condition: range, match: re.Match[str]) -> bool:
    """A condition with no comma after it ends where the duty begins."""
    return bool(re.search(r"\b(?:shall|will|must|agrees)\b", sentence[condition.start : match.start()]))
