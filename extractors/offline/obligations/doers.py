"""Who bears a duty that names nobody, going by what the contract has said so far."""

import re

from clausebook.extractors.offline.obligations.binding import SIGN, Binding
from clausebook.extractors.offline.obligations.sides import Sides
from clausebook.facts import Span

_PAID = re.compile(r"\b(?:be|is|are)\s+(?:paid|payable|reimbursed|remitted|made|due)", re.IGNORECASE)
_PAYS = re.compile(
    rf"(?:({SIGN})\s+)?(?:shall|will|must|agrees\s+to)\s+(?:\w+ly\s+)?pay\b|paid\s+by\s+({SIGN})"
)
_SERVED = re.compile(r"Services\b[^.;]{0,60}\bbe\s+(?:performed|provided|conducted|carried)")
_SERVES = re.compile(
    rf"({SIGN})\s+(?:shall|will|agrees\s+to)\s+(?:perform|provide|render)\b[^.;]{{0,40}}services"
)
_SAME_TOPIC = 400
"""How far back a passive that names nobody looks for the side that is acting."""


class Doers:
    def __init__(self, named: Sides) -> None:
        self._named = named
        self._payers: set[str] = set()
        self._servers: set[str] = set()
        self._last: tuple[str, str, Span] | None = None

    def note(self, words: str, span: Span, found: list[Binding]) -> None:
        if stated := [each.side for each in found if each.side]:
            self._last = stated[-1], words, span
            masked = self._named.mask(words)
            if pays := _PAYS.search(masked):
                self._payers.add(pays[1] or pays[2] or stated[0])
            if "services" in masked and (serves := _SERVES.search(masked)):
                self._servers.add(serves[1])

    def of(self, words: str, span: Span) -> str | None:
        acting, said = None, ""
        if self._last and span.start - self._last[2].end <= _SAME_TOPIC:
            acting, said, _ = self._last
        # After "Supplier shall send invoices", it is not the supplier by whom "invoices shall be paid".
        if _PAID.search(words) and "pay " not in said:
            return _only(self._payers)
        return (_SERVED.search(words) and _only(self._servers)) or acting


def _only(sides: set[str]) -> str | None:
    return next(iter(sides)) if len(sides) == 1 else None
