"""Where the answers to the built-in fields may be: the offline engine's candidates, and others like them."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from clausebook.documents.document import Document
from clausebook.extractors.focus.described import Worth
from clausebook.extractors.offline import clauses
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.clauses.english import TYPES
from clausebook.extractors.offline.clauses.patterns import compiled
from clausebook.extractors.offline.clauses.units import units
from clausebook.extractors.offline.engine import all_extractors
from clausebook.facts import Span

OPENING_CHARACTERS = 1000
SIGNATURE_CHARACTERS = 500
MOST_PER_SIGN = 2

AGREEMENT = r"\b(?:agreement|contract|amendment|letter|term|obligations?)\b"
PERIOD = r"(?:\b(?:days?|months?|years?|anniversary)\b|\*\*|[年月日天])"
MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = rf"(?:{MONTH}\.?,? ?\d|\d\d?[/.-]\d\d?[/.-]\d\d|\d ?年)"
PREAMBLE = (
    r"\b(?:between|among)\b~~(?:[(\"“]|\b(?:inc|ltd|llc|corp))"
    rf"|(?:made|entered into|dated)~{DATE}|[甲乙]方~[:：]"
)
CONTINUES = r"\b(?:terminate|expire|continue|remain|in (?:full )?(?:force|effect))"
TERM = (
    rf"\bterm of this|\b(?:initial|the) term\b~~{PERIOD}|(?:有效|合同|租赁|服务|合作|委托)期",
    rf"{AGREEMENT}~~{CONTINUES}~~(?:{PERIOD}|{DATE})",
)
RENEWAL = (
    rf"\b(?:renew|extend)~~{PERIOD}|{PERIOD}~\brenew|续[约期签租展]|顺延",
    r"automatic~(?:renew|exten)",
)

SIGNS: dict[str, tuple[str, ...]] = {
    "title": (),
    "parties": (PREAMBLE,),
    "party_b": (PREAMBLE,),
    "effective_date": (
        rf"effective date~~{DATE}|{DATE}~~effective date|(?:effective|commence)~{DATE}|生效",
        PREAMBLE,
    ),
    "expiry_date": TERM,
    "term": TERM,
    "renewal_term": RENEWAL,
    "automatic_renewal": RENEWAL,
    "notice_period": (*RENEWAL, rf"terminat~~{PERIOD}~notice|notice~{PERIOD}~~terminat|提前~通知"),
    "governing_law": (
        r"\b(?:govern|constru|interpret)~~\blaws?\b|\blaws?\b~~\b(?:govern|appl(?:y|ies))\b|适用~法",
    ),
    "contract_value": (
        r"\b(?:total|aggregate|sum of)\b~~[$€£¥]|(?:总|合同)(?:价|金额|额)|合计",
        r"\b(?:price|fees?|pay|rent|consideration)\b~~(?:[$€£¥]|\b(?:usd|eur|gbp|rmb)\b)|人民币",
    ),
    "contract_kind": (r"\bwhereas\b|鉴于",),
    "blank_form": (),
}
"""Where else a key term may be, should the offline engine have missed it or got it wrong."""

IN_OPENING = {"title", "parties", "party_b", "effective_date", "contract_kind", "blank_form", "obligations"}
IN_SIGNATURES = {"parties", "party_b", "effective_date", "blank_form"}

_SIGNATURE = re.compile(r"in witness whereof|\bby ?:|/s/|\bsigned (?:by|for)|盖章|签字|签章")
_DUTY = re.compile(r"\b(?:shall|must|will|agrees?|undertakes?|may not|responsible)\b|应|须|不得|负责")


def worth(document: Document, names: Sequence[str]) -> Worth:
    sheet = _Sheet(document)
    if types := [name for name in names if name in TYPES]:
        sheet.add_clauses(types)
    case = Case(document, all_extractors())
    for name in names:
        if name in SIGNS or name == "obligations":
            sheet.add_finding(case, name)
        for sign in SIGNS.get(name, ()):
            sheet.add_sign(sign)
    if "obligations" in names:
        sheet.worth += [0.02 * bool(_DUTY.search(text)) for text in sheet.texts]
    if IN_OPENING.intersection(names):
        sheet.add(Span(0, OPENING_CHARACTERS), 0.5)
    if IN_SIGNATURES.intersection(names):
        sheet.add_signatures()
    return sheet.worth


class _Sheet:
    """The worth of each sentence of a document, added up field by field."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.starts, self.ends = np.array([(unit.start, unit.end) for unit in units(document)]).T
        self.texts = [" ".join(unit.of(document.text).lower().split()) for unit in units(document)]
        self.worth = np.zeros(len(self.texts))

    def add(self, span: Span, worth: float) -> None:
        self.worth[(self.starts < span.end) & (self.ends > span.start)] += worth

    def add_finding(self, case: Case, name: str) -> None:
        # A fault in a rule must not stop the model from reading: the signs still show it where.
        with suppress(Exception):
            for fact in case.finding(name).facts:
                if fact.span:
                    self.add(fact.span, 0.2 if name == "obligations" else 2)

    def add_sign(self, sign: str) -> None:
        pattern, found = compiled(sign), 0
        for row, text in enumerate(self.texts):
            if pattern.search(text):
                found += 1
                self.worth[row] += 0.5 / found
                if found == max(MOST_PER_SIGN, len(self.texts) // 60):
                    break

    def add_signatures(self) -> None:
        rows = [row for row, text in enumerate(self.texts) if _SIGNATURE.search(text)]
        start = self.starts[rows[0]] if rows else self.ends[-1] - SIGNATURE_CHARACTERS
        self.add(Span(start, start + SIGNATURE_CHARACTERS), 0.2)

    def add_clauses(self, names: Sequence[str]) -> None:
        reading = clauses.read(self.document)
        for name in names:
            for span, confidence in reading.candidates(name):
                self.add(span, confidence / (1 + (span.end - span.start) / 500))
        if reading.english:
            scores = reading.english.scores[:, [TYPES.index(name) for name in names]]
            chances = 1 / (1 + np.exp(-6 * scores))
            # The third clause of a type adds less than the first of another.
            self.worth += (chances / np.maximum(1, chances.sum(axis=0))).sum(axis=1)
        self.worth += 1e-6  # Any room that is left is better spent than not.
