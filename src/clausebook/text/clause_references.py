"""References to clauses by number: "Sections 4.1 and 5(b)", 第三条第二款."""

import re
from dataclasses import dataclass

from clausebook.text.numbers import HAN_NUMBER, value_of

_NUMBER = r"\d+(?:\.\d+)*"
_ITEMS = r"(?: ?\([a-z\d]{1,4}\))*"
_REFERENCE = re.compile(
    rf"(?:\b(?:(?:sub)?(?:sections?|clauses?|paragraphs?)|articles?)|§) ?((?:{_NUMBER}{_ITEMS}(?:, and |, | and )?)+)"
    rf"|第({HAN_NUMBER}|{_NUMBER})条(?:第({HAN_NUMBER}|{_NUMBER})款)?"
)


@dataclass(frozen=True, slots=True)
class ClauseReference:
    start: int
    end: int
    clauses: tuple[str, ...]
    """In figures, such as 4.1(b)."""


def clause_references(folded: str) -> list[ClauseReference]:
    found = []
    for match in _REFERENCE.finditer(folded):
        if match[1]:
            clauses = re.findall(_NUMBER + _ITEMS, match[1].replace(" (", "("))
        else:
            parts = [
                each if each[0].isdigit() else str(value_of(each)) for each in match.groups()[1:] if each
            ]
            clauses = [parts[-1] if "." in parts[-1] else ".".join(parts)]
        found.append(ClauseReference(*match.span(), tuple(clauses)))
    return found


def is_within(clause: str | None, outer: str | None) -> bool:
    """Whether a clause is the outer one, or under it. 第五条 is 5, and a schedule's clauses are in none."""
    own, named = _levels(clause), _levels(outer)
    return bool(own and named) and own[: len(named)] == named


def _levels(clause: str | None) -> list[str]:
    if not clause or not re.match(rf"(?i)(?:article |section |clause |第)?(?:\d|{HAN_NUMBER})", clause):
        return []
    found = re.findall(rf"\d+|(?<=\()[a-z]+|{HAN_NUMBER}", clause.lower())
    return [each if each.isascii() else str(value_of(each)) for each in found]
