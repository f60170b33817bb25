"""Whether a quote is about its field at all.

"Delaware" stands in most contracts that name a Delaware corporation, whatever law governs them. This can be
known only of the built-in fields, and only in English and Chinese.
"""

import re

from clausebook.facts import Span

_REACH = 150
_CUES = {
    "governing_law": r"\blaws?\b|govern|constru|法律|适用|法规|管辖|法》",
    "term": r"\bterm|period|expir|continu|remain|anniversar|duration|effect|force|valid|until|last|end|surviv|期",
    "renewal_term": r"renew|exten|successive|additional|further|thereafter|continu|续|延",
    "notice_period": r"noti[cf]|inform|prior|before|advance|通知|告知|提前|提出",
}
_TOPICS = {field: re.compile(cues, re.IGNORECASE) for field, cues in _CUES.items()}
_ENGLISH_OR_CHINESE = re.compile(r"\b(?:the|this|and)\b|[的方]", re.IGNORECASE)


def is_on_topic(field: str, quote: Span, text: str) -> bool:
    around = text[max(quote.start - _REACH, 0) : quote.end + _REACH]
    if field not in _TOPICS or not _ENGLISH_OR_CHINESE.search(around):
        return True
    return _TOPICS[field].search(around) is not None
