"""Keeps text from contracts and file names as text, in a terminal, a spreadsheet or a calendar."""

import re

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
LONGEST_CELL = 32_767
_FORMULA = re.compile(r"[\t\n]|\s*[=+\-@＝＋－＠]")
_CUT = " […cut: too long for a cell]"


def harmless(text: str) -> str:
    """Control characters, and those that reverse the writing, are spelt out rather than obeyed."""
    return CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def no_formula(text: str) -> str:
    """CSV cannot say that a cell is text. Spreadsheets take a leading apostrophe to mean it."""
    return "'" + text if _FORMULA.match(text) else text


def within_a_cell(text: str) -> str:
    """Excel counts in UTF-16, where a rare character or an emoji is two."""
    if len(text) * 2 <= LONGEST_CELL or len(units := text.encode("utf-16-le")) <= 2 * LONGEST_CELL:
        return text
    return units[: 2 * (LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
