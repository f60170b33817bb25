"""Raised characters. A reader gives them as Unicode superscripts, and `spelt` decides what they mean."""

import re

_PLAIN, _RAISED = "0123456789abc", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜ"
_RAISE, _LOWER = str.maketrans(_PLAIN, _RAISED), str.maketrans(_RAISED, _PLAIN)
_MARK = re.compile(r"\s?(?:\d{1,3}(?:, ?\d{1,3})*\)?|[abc])\s?")
_RUN = re.compile(f"[{_RAISED}]+(?:, ?[{_RAISED}]+)*")
_UNIT = re.compile(r"(?:(?<![A-Za-z])(?:[kcm]?m|M|ft|yd|mi|(?<=\d )in|(?<=\d)in)|米)\Z")
_DENOMINATOR = re.compile(r" ?[/⁄] ?\d")
_POWER = re.compile(r"[×x*] ?10\Z")


def raised(text: str) -> str:
    """Words that a file draws raised. Those that can be no footnote mark, such as "rd", stay as they are."""
    return text.translate(_RAISE) if _MARK.fullmatch(text) else text


def is_raised(character: str) -> bool:
    return character in _RAISED


def spelt(text: str) -> str:
    """A footnote mark becomes "[1]", so that it joins no figure. The raised figure of m² stays."""
    if text.isascii():
        return text

    def meaning(found: re.Match[str]) -> str:
        before, mark = text[max(found.start() - 8, 0) : found.start()], found[0].translate(_LOWER)
        if (mark in ("2", "3") and _UNIT.search(before)) or _POWER.search(before):
            return found[0]
        if _DENOMINATOR.match(text, found.end()):
            return f" {mark}" if before[-1:].isdigit() else mark
        if len(mark) == 2 and mark[0] == "0" and before.rstrip(".")[-1:].isdigit():
            return mark if before.endswith(".") else f".{mark}"  # Cents.
        return f"[{mark}]"

    return _RUN.sub(meaning, text)
