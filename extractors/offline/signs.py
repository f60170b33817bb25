"""Patterns that several fields share among their `FieldSpec.signs`."""

_AGREEMENT = r"\b(?:agreement|contract|amendment|letter|term|obligations?)\b"
PERIOD = r"(?:\b(?:days?|months?|years?|anniversary)\b|\*\*|[年月日天])"
_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = rf"(?:{_MONTH}\.?,? ?\d|\d\d?[/.-]\d\d?[/.-]\d\d|\d ?年)"
PREAMBLE = (
    r"\b(?:between|among)\b~~(?:[(\"“]|\b(?:inc|ltd|llc|corp))"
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
