"""One spelling of the characters that values are written in, with every offset kept."""

import re

HAN = r"\u4e00-\u9fff"

_PLAIN = {
    **{chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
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
_ODD = re.compile(f"[{re.escape(''.join(_PLAIN))}]")


def fold(text: str) -> str:
    """The text in lower case, with full-width forms, odd spaces, dashes and quotes made plain."""
    return _ODD.sub(lambda match: _PLAIN[match[0]], text).lower()
