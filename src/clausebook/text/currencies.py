"""The codes, signs and names of currencies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from string import ascii_lowercase

from clausebook.text.normalise import fold

_ISO_CODES = (
    "AED AFN ANG AOA ARS AUD AWG AZN BBD BDT BGN BHD BIF BMD BND BRL BSD BTN BWP BYN BZD CAD CDF CHF CLP CNY "
    "CRC CZK DJF DKK DZD EGP ETB EUR FJD FKP GBP GHS GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD ISK "
    "JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LBP LKR LRD LSL LYD MDL MGA MKD MMK MNT MRU MUR MVR MWK "
    "MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PGK PKR PLN PYG QAR RSD RWF SAR SBD SDG SEK SGD SHP SLE SRD "
    "STN SYP SZL THB TJS TMT TND TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XDR XOF XPF YER "
    "ZAR ZMW ZWG ZWL"
)
_ALSO_WORDS = (
    "ALL AMD BAM BOB COP CUP CVE DOP ERN GEL GIP IRR LAK MAD MOP PEN PHP RON RUB SCR SOS SSP SVC TOP TRY"
)
_NAMES = {
    "USD": r"u\.?s\.?d?\s?\$|\$\s?us\b|(?:u\.?s\.?|united\sstates|american)[\s-]dollars?|美元|美金",
    "CAD": r"(?:c|ca|can|cdn)\s?\$|cdn|canadian\sdollars?|加元|加币|加拿大元",
    "AUD": r"au?\$|australian\sdollars?|澳元|澳币|澳大利亚元",
    "NZD": r"nz\$|new\szealand\sdollars?|新西兰元|纽元",
    "HKD": r"hk\s?\$|hong\skong\sdollars?|港元|港币",
    "SGD": r"sg?\$|singapore\sdollars?|新加坡元|新元|新币",
    "TWD": r"nt\$|ntd|(?:new\s)?taiwan\sdollars?|新?[台臺]币",
    "MOP": r"mop\$|patacas?|澳门[元币]",
    "EUR": r"€|euros?|[欧歐]元",
    "GBP": r"£|(?:british\s)?pounds?\ssterling|british\spounds?|sterling|英[镑鎊]",
    "CNY": r"rmb|cnh|cn¥|renminbi|(?:chinese\s)?yuan|人民币",
    "JPY": r"jp¥|(?:japanese\s)?yen|日[元圆币]|円",
    "CHF": r"swiss\sfrancs?|sfr\.?|瑞士法郎|瑞郎",
    "INR": r"₹|indian\srupees?|印度卢比",
    "PKR": r"pakistani?\srupees?",
    "KRW": r"₩|korean\swon|韩[元币]",
    "BRL": r"r\$|(?:brazilian\s)?reais|雷亚尔",
    "ILS": r"₪|nis|(?:new\s)?(?:israeli\s)?she[kq]els?",
    "MYR": r"(?:malaysian\s)?ringgit(?:\smalaysia)?|林吉特|马币",
    "IDR": r"(?:indonesian\s)?rupiahs?|印尼盾",
    "THB": r"฿|(?:thai\s)?baht|泰铢",
    "VND": r"₫|vietnamese\sdong|越南盾",
    "PHP": r"₱|philippine\spesos?",
    "MXN": r"mx\$|mex\$|mexican\spesos?",
    "NGN": r"₦|naira|奈拉",
    "ZAR": r"south\safrican\srands?|兰特",
    "RUB": r"₽|(?:russian\s)?ro?ubles?|卢布",
    "UAH": r"₴|hryvnias?",
    "TRY": r"₺|turkish\slira",
    "PLN": r"zł|(?:polish\s)?zlotys?",
    "CZK": r"kč|czech\s(?:crowns|koruna)",
    "HUF": r"(?:hungarian\s)?forints?",
    "SEK": r"swedish\skron(?:a|or)|瑞典克朗",
    "NOK": r"norwegian\skroner?|挪威克朗",
    "DKK": r"danish\skroner?|丹麦克朗",
    "AED": r"(?:uae\s)?dirhams?|迪拉姆",
    "SAR": r"saudi\sriyals?|沙特里亚尔",
    "QAR": r"qatari\sriyals?",
    "KWD": r"kuwaiti\sdinars?",
    "EGP": r"egyptian\spounds?",
    "KES": r"kshs?\.?|kenyan?\sshillings?",
}
# Signs that several currencies share, the likeliest first.
YEN_OR_YUAN = ("CNY", "JPY")
_SHARED = {
    r"\$|dollars?": ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "ARS", "CLP", "COP"),
    r"¥": YEN_OR_YUAN,
    r"[元圆]": ("CNY", "HKD", "TWD"),
    r"pounds?": ("GBP",),
    r"rs\.?|rupees?": ("INR", "PKR", "LKR", "NPR", "MUR"),
}
CROWNS = ("SEK", "NOK", "DKK", "ISK")
# These count only as written here, since "try 5" and "Rm 401" are no sums.
_IN_THIS_CASE = {
    **{code: (code,) for code in _ALSO_WORDS.split()},
    **{"RM": ("MYR",), "Rp": ("IDR",), "R": ("ZAR",), "Php": ("PHP",), "kr": CROWNS, "Kr": CROWNS},
}
_MEANINGS = {names: (code,) for code, names in _NAMES.items()} | _SHARED
_CODES: dict[str, tuple[str, ...]] = {code.lower(): (code,) for code in _ISO_CODES.split()}
_SIGN = re.compile(
    rf"(?<![a-z](?=[a-z]))(?=[^\s,.\d])(?:(?P<name>{'|'.join(_MEANINGS)})|[a-z]{{3}}|r[mp]|kr|r(?= ?\d))"
    r"(?:(?![a-z])|(?<![a-z]))"
)
_SYMBOL = re.compile(r"[^\x00-#%-\x7f]")
_LETTERS_ALONE = bytes(byte if chr(byte) in ascii_lowercase else ord(" ") for byte in range(256))
_LEADING_WORDS = frozenset(re.findall(r"([a-z]{4,})\??\)?\\s", " ".join(_MEANINGS))) | {"pakistan", "kenya"}
_CASED_SIGNS = {sign.upper() for sign in _IN_THIS_CASE}
_LONGEST_SIGN = 32
_CAPITALS_BEFORE, _CAPITALS_AFTER = re.compile(r"[A-Z]{2}(?<!MM),? \Z"), re.compile(r"[\d,.\s]*+[A-Z]{4}")


@dataclass(frozen=True, slots=True)
class Sign:
    start: int
    end: int
    codes: tuple[str, ...]
    """The ISO 4217 codes that it could mean, the likeliest first."""
    may_be_a_word: bool = False


def signs(text: str) -> Iterator[Sign]:
    folded = fold(text)
    for match in (each for near in _near_a_sign(text, folded) for each in _SIGN.finditer(folded, *near)):
        start, end = match.span()
        if match["name"]:
            yield Sign(start, end, _meaning(match[0]))
        elif codes := _CODES.get(match[0]):
            yield Sign(start, end, codes)
        elif (codes := _IN_THIS_CASE.get(text[start:end])) and not (
            _CAPITALS_BEFORE.search(text, max(0, start - 4), start) or _CAPITALS_AFTER.match(text, end)
        ):
            yield Sign(start, end, codes, may_be_a_word=True)


def _near_a_sign(text: str, folded: str) -> list[tuple[int, int]]:
    """Stretches of whole words that hold all the signs. Trying every name at every word is five times slower."""
    letters = b" " + folded.encode("ascii", "replace").translate(_LETTERS_ALONE) + b" "
    places = [symbol.start() for symbol in _SYMBOL.finditer(folded)]
    for word in filter(_may_be_a_sign, set(letters.split())):
        if word == b"all" and "ALL" not in text:
            continue
        at = -1
        while (at := letters.find(b" %b " % word, at + 1)) >= 0:
            places.append(at)
    stretches: list[tuple[int, int]] = []
    for at in sorted(places):
        start = max(0, at - _LONGEST_SIGN)
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        end = letters.find(b" ", at + _LONGEST_SIGN)
        stretches.append((start, len(folded) if end < 0 else end))
    return stretches


@lru_cache(50_000)
def _may_be_a_sign(letters: bytes) -> bool:
    word = letters.decode()
    is_a_name = (match := _SIGN.fullmatch(word)) and match["name"]
    return bool(is_a_name) or word in _CODES or word in _LEADING_WORDS or word.upper() in _CASED_SIGNS


def currencies(text: str) -> set[str]:
    """Every ISO 4217 code that the signs and names in the text could mean."""
    return {code for sign in signs(text) for code in sign.codes}


@cache
def _meaning(name: str) -> tuple[str, ...]:
    return next(codes for pattern, codes in _MEANINGS.items() if re.fullmatch(pattern, name))
