"""Patterns that several fields share among their `FieldSpec.signs`."""

from clausebook.text.dates import MONTH
from clausebook.text.legal_forms import UNMISTAKABLE_FORMS

_AGREEMENT = r"\b(?:agreement|contract|amendment|letter|term|obligations?)\b"
PERIOD = r"(?:\b(?:days?|months?|years?|anniversary)\b|\*\*|[年月日天])"
DATE = rf"(?:\b{MONTH}\.?,? ?\d|\d\d?[/.-]\d\d?[/.-]\d\d|\d ?年)"
_LEGAL_FORM = "|".join(sorted(UNMISTAKABLE_FORMS))
PREAMBLE = (
    rf"\b(?:between|among)\b~~(?:[(\"“]|\b(?:{_LEGAL_FORM})\b)"
    rf"|(?:made|entered into|dated)~{DATE}|[甲乙]方~[:：]"
)
_CONTINUES = r"\b(?:terminate|expire|continue|remain|in (?:full )?(?:force|effect))"
TERM = (
    rf"\bterm of this|\b(?:initial|the) term\b~~{PERIOD}|(?:有效|合同|租赁|服务|合作|委托)期",
    rf"{_AGREEMENT}~~{_CONTINUES}~~(?:{PERIOD}|{DATE})",
)
RENEWAL = (
    rf"\b(?:renew|extend)~~{PERIOD}|{PERIOD}~\brenew|续[约期签租展]|顺延",
    r"automatic~(?:renew|exten)",
)
