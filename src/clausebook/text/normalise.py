"""Characters in one plain form.

`plain` and `tidy` clean the text that is stored. `fold` is for patterns whose matches must keep their offsets.
`caseless` and `comparable` are for comparing texts, and may change their length.
"""

import re
import unicodedata
from functools import lru_cache

from clausebook.text.patterns import lazy

HAN = "\u3400-\u9fff"
"""The Chinese characters, as a range to put in a character class."""
FULL_WIDTH = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
"""Each full-width character, with the ASCII one that it stands for."""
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
_ODD = lazy(rf"[{_INVISIBLE}\ud800-\udfff\u2f00-\u2fd5{''.join(_REPLACEMENTS)}]")
_SPACES = lazy(r"  +")

_FOLDED = {
    **FULL_WIDTH,
    **dict.fromkeys("\u2002\u2003\u2007\u3000\t\r\f\u200b", " "),
    **dict.fromkeys("\u202f\u2009", "\u00a0"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
    **dict(zip("’‘“”￥￡", "''\"\"¥£", strict=True)),
    # The traditional forms of the characters that numbers and key terms are stated in.
    **dict(zip("萬億貳參陸兩圓個週幣總額價費計", "万亿贰叁陆两圆个周币总额价费计", strict=True)),
    **dict(
        zip("約協議賃務為滿續終屆動簽訂適轄華國區別", "约协议赁务为满续终届动签订适辖华国区别", strict=True)
    ),
    "İ": "i",  # The one letter whose lower case is two code points.
}
_FOLDABLE = lazy(f"[{re.escape(''.join(_FOLDED))}]")


def plain(text: str) -> str:
    """Spells out ligatures, makes odd spaces plain, and drops controls and lone surrogates."""
    return text if text.isascii() and text.isprintable() else _ODD.sub(_replacement, text)


def tidy(text: str) -> str:
    """A plain paragraph with single spaces."""
    text = plain(text).strip()
    return _SPACES.sub(" ", text) if "  " in text else text


def fold(text: str) -> str:
    """The text in lower case, with full-width forms, odd spaces, dashes and quotes made plain."""
    return _fold_a_document(text) if len(text) > _A_DOCUMENT else _fold(text)


def _fold(text: str) -> str:
    return _FOLDABLE.sub(lambda match: _FOLDED[match[0]], text).lower()


_A_DOCUMENT = 3000
_fold_a_document = lru_cache(4)(_fold)
"""Each parser folds the whole text again."""


def caseless(text: str) -> str:
    """The text without case or compatibility forms (Unicode's NFKC)."""
    return unicodedata.normalize("NFKC", text).casefold()


def comparable(text: str) -> str:
    """Caseless, on one line and with single spaces."""
    return " ".join(caseless(text).split())


def is_han(word: str) -> bool:
    """Whether it starts with a Chinese character."""
    return HAN[0] <= word[:1] <= HAN[-1]


def is_wide(character: str) -> bool:
    """Whether this is Chinese writing or punctuation, which takes no space at a line's end."""
    return "\u2e80" <= character <= "\u9fff" or "\uff00" <= character <= "\uff60" or character >= "\U00020000"


def _replacement(found: re.Match[str]) -> str:
    if "\u2f00" <= found[0] <= "\u2fd5":
        return unicodedata.normalize("NFKC", found[0])
    return _REPLACEMENTS.get(found[0], "")
