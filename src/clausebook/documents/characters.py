"""Brings the characters of every format to one plain form."""

import re
import unicodedata

BLANK = "______"
"""Stands for a place to write that the file only draws."""

_REPLACEMENTS = {
    **dict.fromkeys("\xa0\u1680\u202f\u205f\u3000", " "),
    **dict.fromkeys(map(chr, range(0x2000, 0x200B)), " "),
    **dict.fromkeys("\x0b\x0c\x85\u2028\u2029", "\n"),
    **dict.fromkeys("\u2010\u2011", "-"),
    **dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True)),
    # Symbol and Wingdings glyphs, which Word stores in the private use area.
    **dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf076", "•"),
    **dict.fromkeys("\uf0a8\uf06f\uf071\uf0a3", "☐"),
    **dict.fromkeys("\uf0fe\uf0fd\uf078\uf052\uf053\uf054", "☒"),
    "\uf0fc": "✓",
    "\uf020": " ",
    # Simplified radicals that fonts put in place of characters, and that Unicode does not decompose.
    **dict(
        zip(
            "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻥⻦⻨⻩⻬⻮⻰⻣⻤⻁",
            "民西见角贝车长门青韦页风飞食马鱼鸟麦黄齐齿龙骨鬼虎",
            strict=True,
        )
    ),
}
_INVISIBLE = r"\x00-\x08\x0d-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufffe\uffff"
_ODD = re.compile(rf"[{_INVISIBLE}\ud800-\udfff\u2f00-\u2fd5{''.join(_REPLACEMENTS)}]")
_SPACES = re.compile(r"  +")


def plain(text: str) -> str:
    """Spells out ligatures, makes odd spaces plain, and drops controls and lone surrogates."""
    return text if text.isascii() and text.isprintable() else _ODD.sub(_replacement, text)


def tidy(text: str) -> str:
    """A plain paragraph with single spaces."""
    text = plain(text).strip()
    return _SPACES.sub(" ", text) if "  " in text else text


def is_wide(character: str) -> bool:
    """Whether this is Chinese writing or punctuation, which takes no space at a line's end."""
    return "\u2e80" <= character <= "\u9fff" or "\uff00" <= character <= "\uff60" or character >= "\U00020000"


def _replacement(found: re.Match[str]) -> str:
    if "\u2f00" <= found[0] <= "\u2fd5":
        return unicodedata.normalize("NFKC", found[0])
    return _REPLACEMENTS.get(found[0], "")
