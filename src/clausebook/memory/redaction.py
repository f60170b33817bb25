"""Hides emails, phone, ID and bank numbers and keys. Dates, sums and clause numbers stay."""

import re
from collections.abc import Callable

from clausebook.text.normalise import FULL_WIDTH

# Chinese text has no space before a number, so `\b` will not do.
_START, _END = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"
_NOT_A_SUM = r"(?<![$€£¥])(?<![$€£¥] )(?<!\d[.,])(?<!USD )(?<!EUR )(?<!GBP )(?<!RMB )(?<!CNY )(?<!人民币)"
_NUMBER = _START + _NOT_A_SUM
_NO_UNIT = _END + r"(?![.,]\d| ?(?:元|万|美元|%|dollars|euros|yuan|shares|units))"
_LEAD_IN = r"(?i:[ .]{0,2}(?:number|no\b\.?|#|code|号码|号)?\s{0,3}(?:is\b|[:=是为])?\s{0,3})"
_SAME_WIDTH = str.maketrans(
    FULL_WIDTH | dict.fromkeys("\xa0\u3000", " ") | dict.fromkeys("\u2010\u2011\u2012\u2013", "-")
)
_DATE = re.compile(r"\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4}")


def _after(labels: str, value: str) -> str:
    return rf"(?<![A-Za-z])(?i:{labels})(?![A-Za-z]){_LEAD_IN}(?P<it>{value})"


def _digits(least: int) -> Callable[[str], bool]:
    return lambda found: sum(map(str.isdigit, found)) >= least and not _DATE.fullmatch(found)


def _looks_random(found: str) -> bool:
    return _digits(3)(found) and max(map(len, re.split("[-_/]", found))) >= 16 and not found.isdigit()


def _is_no_word(found: str) -> bool:
    return not found.rstrip(".").replace("-", "").isalpha() or not (found.islower() or found.istitle())


_GROUPS = r"\d{1,30}(?:[ -]\d{2,10}){0,7}"
_CODE = rf"[A-Z]{{0,4}}{_GROUPS}[A-Z]{{0,2}}(?:\(\w\))?{_NO_UNIT}"
_SECRET = r"[!#-&(-+\--:<-~]{4,200}(?<![.)])"
_PASSWORDS = "password|passwd|passcode|密码|口令"
_KEYS = "api[ _-]?key|(?:secret|access|private)[ _-](?:access[ _-])?key|client[ _-]secret|token|密钥|令牌"
_RULES: tuple[tuple[str, str, Callable[[str], bool]], ...] = (
    (
        "key",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[A-Za-z0-9+/=\s]*+(?:-----END [A-Z ]{1,45}-----)?",
        bool,
    ),
    ("key", r"(?<=://)[^\s/@:]{1,100}:[^\s/@]{1,200}(?=@)", bool),
    ("email", r"(?a:(?<![\w.+%-])[\w.+%-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++)", bool),
    (
        "key",
        _START + r"(?a:(?:[sprw]k[-_]|gh[pousr]_|github_pat_|glpat-|hf_|xox[a-z]-|AIza)[\w-]{10,})",
        bool,
    ),
    ("key", _START + r"(?a:A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,2000}+\.[\w-]{8,}+\.[\w-]*+)", bool),
    ("key", rf"(?i:{_PASSWORDS}|{_KEYS}) ?[:=是为] ?[\"']?(?P<it>{_SECRET})", bool),
    ("key", rf"(?i:{_PASSWORDS}) is [\"']?(?P<it>{_SECRET})", _is_no_word),
    (
        "key",
        _after(f"{_PASSWORDS}|{_KEYS}|bearer", _SECRET),
        lambda found: len(found) > 5 and _digits(1)(found),
    ),
    ("id", _NUMBER + r"\d{6} ?(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d ?\d{3}[\dXx]" + _END, bool),
    (
        "id",
        _START + r"(?:\d{3}-\d\d-\d{4}|[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|[19]\d{7}[0-9A-Z]{10})" + _END,
        bool,
    ),
    (
        "id",
        _after(
            "passport|ssn|social security|national insurance|(?:tax|national|taxpayer) id|ein|id(?: card)?"
            "|driver'?s licen[cs]e|身份证|护照|证件|纳税人识别|税号|信用代码",
            _CODE,
        ),
        _digits(6),
    ),
    (
        "account",
        _START + r"[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?\d{1,3}|[A-Z0-9]{1,3})?" + _END,
        _digits(10),
    ),
    (
        "account",
        _after("account|acct|a/c|routing|aba|sort|card|iban|账号|帐号|账户|帐户|卡号|银行卡", _CODE),
        _digits(6),
    ),
    ("account", _after("swift|bic", r"[A-Z]{6}[A-Z0-9]{2}(?:[A-Z0-9]{3})?" + _END), bool),
    ("phone", _START + r"\+\d{1,3}(?:[ .-]{0,2}\(?\d{1,4}\)?){2,6}" + _END, _digits(8)),
    (
        "phone",
        _after(
            "phone|telephone|tel|mobile|cell|fax|call|whatsapp|电话|手机|传真|致电",
            r"\(?\d{1,15}\)?(?:[ .-]?\d{2,8}){0,5}" + _NO_UNIT,
        ),
        _digits(7),
    ),
    ("phone", _NUMBER + r"(?:86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}" + _NO_UNIT, bool),
    (
        "account",
        _NUMBER + r"(?:\d{13,30}|\d{4}(?:[ -]\d{4,6}){2,4}(?:[ -]\d{1,3}(?! [a-z]))?)" + _NO_UNIT,
        _digits(15),
    ),
    ("phone", _NUMBER + r"(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}" + _NO_UNIT, bool),
    ("phone", _NUMBER + r"(?:\(0\d{2,4}\) ?|0\d{2,4}[ -]?)\d{3,4}[ -]?\d{3,4}" + _NO_UNIT, _digits(10)),
    ("account", _NUMBER + r"\d{12,14}" + _NO_UNIT, bool),
    ("key", r"(?a:(?<![\w+/-])[\w+/-]{32,}+=?=?)", _looks_random),
)
_COMPILED = [(f"[{kind}]", re.compile(pattern), holds) for kind, pattern, holds in _RULES]


def mask(text: str) -> str:
    """Replaces each with its kind: `[email]`, `[phone]`, `[id]`, `[account]` or `[key]`."""
    for label, pattern, holds in _COMPILED:
        pieces, done = [], 0
        # Searched with full-width forms made plain. Offsets stay the same, and so does the rest of the text.
        for match in pattern.finditer(text if text.isascii() else text.translate(_SAME_WIDTH)):
            group = "it" if "it" in pattern.groupindex else 0
            if holds(match[group]):
                pieces += [text[done : match.start(group)], label]
                done = match.end(group)
        text = "".join([*pieces, text[done:]])
    return text
