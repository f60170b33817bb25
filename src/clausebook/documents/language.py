"""Tells language from what a font with a wrong character map gives, and repairs mismapped ligatures.

Every page passes through here, so each test begins with a count that runs in C.
"""

import re
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from clausebook.text.normalise import HAN


def _classes(**members: str) -> bytes:
    """A table for `bytes.translate` that gives each Latin-1 character the letter of its class."""
    named = {ord(each): ord(name) for name, characters in members.items() for each in characters}
    return bytes(named.get(code, 32) for code in range(256))


_CONSONANTS = "bcdfghklmnprstwx"
_SIGNS = "!#^`\\{|}~<=>+@"
_CONTROLS = "".join(map(chr, (*range(9), *range(14, 32), *range(128, 160))))
_SOUNDS = _classes(
    c=_CONSONANTS + _CONSONANTS.upper(),
    r="jqvzJQVZ",  # A vowel follows these.
    s=_SIGNS + _CONTROLS + "".join(map(chr, range(0xB8, 0x100))),
    q="?",  # All that is beyond Latin-1.
)
_CODES = re.compile(r"[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uefff\uf100-\uf8ff\ufffd]")
_UNMAPPED = r"[\ue000-\uefff\uf100-\uf8ff\ufffd]"
_RUN_OF_CODES = re.compile(f"{_UNMAPPED}{{2,}}")
_LOST_AMOUNT = re.compile(rf"[$€£¥￥] ?[\d,.]*{_UNMAPPED}")
_GLYPH_NUMBERS = re.compile(r"[$-=D-\]]{3}[\x0f\x11]?\x03[$-=D-\]]{3}")
"""Two words in the glyph order of most fonts, where 3 is the space."""
_NOT_A_WORD = re.compile(r"[\W\d_]*|.*(?:@\w[\w-]*\.\w|://|www\.).*|(?=.*\d.*\d)[\w.,:/()#-]+")
# Each letter with those that commonly follow it, counted in the contracts of CUAD.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwy b:aeilorsuy c:acehiklorstuy d:adegimorsuv e:abcdefghilmnopqrstuvwxy f:aefilortu "
    "g:aehilnorsu h:aeiort i:abcdefgilmnoprstvxz j:eou k:eins l:adeilostuy m:abeimopsu n:acdefgiklnostuvy "
    "o:abcdfgiklmnoprstuvwy p:aehiloprstu q:u r:acdefgiklmnoprstuvy s:acefhikmopstu t:aehilmorstuwy "
    "u:abcdefgilmnprst v:aeio w:aehinors x:ceipt y:eos z:ae "
)
_COMMON_PAIRS = frozenset(each[0] + after for each in _FOLLOWERS.split() for after in each[2:])
_PAIR = re.compile(r"""(?=([^\s\d_.,;:()/&*'"“”‘’-]{2}))""")
_ACCENTED = re.compile("[\u0100-\u017f\u0370-\u06ff\u1e00-\u1eff]")
_SIGN = re.compile(r"""[!"#$%&'*+;<=>?@\\^`{|}~]""")
_SMALL_WORDS = frozenset(["the", "of", "and", "to", "in", "or", "by", "for", "is", "der", "und", "die", "na"])

_FEWEST_COMMON_PAIRS = 0.55
"""English has 0.97 of them, and shifted letters about 0.4."""

_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile("[\u3041-\u30ff]")
_OTHER_SCRIPTS = re.compile("[\u0100-\u1dff\u2c00-\u2dff\ua000-\ud7ff]")
_COMMON_HAN = re.compile(
    "合同|[甲乙双雙对對一]方|公司|有限|[协協][议議商]|[约約规規确確]定|[应應][当當]|[责責]任|[条條]款|支付|人民|工[程作]"
    "|服[务務]|[项項]目|[产產]品|期[限间間]|日[期内內起]|提供|[进進][行]|按照|根[据據]|以及|其他|[费費]用|金[额額]|管理"
    "|要求|情[况況]|[单單]位|名[称稱]|地址|不得|可以|或者|相[关關]|[万萬亿億]元|[设設][备備计計]|年.{0,4}月"
)

_CASES = _classes(
    l=string.ascii_lowercase, x=string.ascii_uppercase + string.digits + _SIGNS + _CONTROLS + '?$%&*()[];:,"'
)
_INTRUDER = re.compile(
    r"[^a-z\s'’‘“”\-–—/._\xad\xdf-\xff\u2000-\u206f\u2e80-\u9fff\ufffe\uff00-\uff60\u3000-\u303f]"
)
_ADDRESS = re.compile(r"@[\w-]+\.[a-z]{2}")
_LIGATURE_WORDS = {
    "ti": "ation ction ition ntion ption otion ution stion ctive ative tive ential itial parties entit notice notif "
    "ontinu rticle until certif stitut tigat ntified artic estimat ractic existing writing etime imely ntire",
    "tt": "ritten attorn attach matter letter settle mitted better attent attempt attrib attest mittee",
    "tti": "mitting setting letting",
    "tf": "platform ortfolio ightful",
    "ft": "after software draft fifty fifteen fifth theft",
    "fi": "onfiden define definit benefi specifi ertifi notifi profit onfirm first final financ identifi",
    "fl": "onflict reflect nflat nfluen",
    "ff": "effect effort affect offer differ staff tariff",
    "ffi": "office affiliat suffici efficien difficul",
}
_USUAL_STAND_INS = dict(zip("ƟƩƫƞŌ", ("ti", "tt", "tti", "tf", "ft"), strict=True))
"""What Calibri's ligatures become where a PDF gives their glyph numbers as characters."""


def is_garbled(text: str) -> bool:
    """Whether the text of a page, or a paragraph of it, is no language."""
    sounds = text.encode("latin-1", "replace").translate(_SOUNDS)
    foreign, signs = sounds.count(b"q"), sounds.count(b"s")
    if foreign + signs > 0.15 * len(text) and len(_CODES.findall(text)) > 0.15 * len(text):
        return True
    if (foreign or signs) and has_lost_words(text):
        return True
    if foreign > 24 and (_is_wrong_han(text) or _mixes_scripts(text)):
        return True
    if signs < 6 and foreign < 40 and sounds.count(b"rc") + sounds.count(b"rr") + sounds.count(b"ccccc") < 3:
        return False
    return any(map(_is_gibberish, text.split("\n")))


def has_lost_words(text: str) -> bool:
    """Whether a figure or a name is only codes, as when one font of a sound page has no character map."""
    if "\x03" in text and _GLYPH_NUMBERS.search(text):
        return True
    coded = text.encode(errors="replace")
    if b"\xee" not in coded and b"\xef" not in coded:  # All of them begin so.
        return False
    runs = _RUN_OF_CODES.findall(text)
    return bool(_LOST_AMOUNT.search(text)) or sum(len(set(run)) - 1 for run in runs) > 2


def is_plain_language(line: str) -> bool:
    """Whether a line has the common words of English or Chinese, as no garbled one has."""
    return len(_SMALL_WORDS.intersection(line.lower().split())) > 0 or len(_COMMON_HAN.findall(line)) > 1


def _is_gibberish(line: str) -> bool:
    if len(line) > 15 and len(_CODES.findall(line)) > 0.4 * len(line):
        return len(set(line)) > 6
    if " the " in line or " of " in line or len(line) < 25 or _HAN.search(line):
        return False
    if len(signs := _SIGN.findall(line)) > 0.3 * len(line) and len(set(signs)) > 6:
        return True
    tokens = line.lower().replace("\x03", " ").split()
    # Another language, with pairs of its own, shows itself by its small words or by its alphabet.
    if len(_SMALL_WORDS.intersection(tokens)) > 1 or _ACCENTED.search(line):
        return False
    words = {token for token in tokens if not _NOT_A_WORD.fullmatch(token)}
    pairs = set(_PAIR.findall(" ".join(words)))
    # Abbreviations are spelt oddly too.
    if len(pairs) < 20 or (line.isupper() and len(words) < 9) or sum(len(word) > 5 for word in words) < 1:
        return False
    common = len(pairs & _COMMON_PAIRS) / len(pairs)
    if common < _FEWEST_COMMON_PAIRS or common > 0.7:
        return common < _FEWEST_COMMON_PAIRS
    # A list of foreign names is spelt oddly too, but has no words in small letters.
    odd = sum(not _COMMON_PAIRS.issuperset(_PAIR.findall(word)) for word in words)
    return odd >= max(6, 0.7 * len(words)) and sum(map(str.islower, line.split())) > len(tokens) / 3


def _is_wrong_han(text: str) -> bool:
    han = "".join(_HAN.findall(text))
    if len(han) < 24 or len(_KANA.findall(text)) > len(han) / 10:
        return False
    for line in text.split("\n"):
        characters = set(_HAN.findall(line))
        if len(characters) >= 12 and sum(map(_is_rare, characters)) > 0.4 * len(characters):
            return True
    is_prose = text.count("，") + text.count("。") >= 3 or len(set(han)) >= 80
    return (
        len(han) >= 50 and is_prose and len(_COMMON_HAN.findall(text)) + han.count("的") // 3 < len(han) / 80
    )


def _is_rare(character: str) -> bool:
    """Outside the first levels of GB 2312 and Big5, which hold the characters in daily use."""
    simplified, traditional = character.encode("gb2312", "ignore"), character.encode("big5", "ignore")
    return not (b"\xb0" <= simplified < b"\xd8" or b"\xa4" <= traditional < b"\xc7")


def _mixes_scripts(text: str) -> bool:
    """Glyph numbers taken for characters run through one alphabet after another."""
    strange = _OTHER_SCRIPTS.findall(text)
    scripts = {unicodedata.name(each, "?").split()[0] for each in set(strange)}
    rare_latin = sum(each < "\u0370" for each in strange)
    return len(strange) > 24 and (
        len(scripts) > 5 or (rare_latin > 0.3 * len(text) and len(set(strange)) > 5)
    )


def with_ligatures(lines: Sequence[str]) -> Sequence[str]:
    """Spells out each character that, by the words that it stands in, is a ligature: "Effec5ve", "par@es"."""
    text = "\n".join(lines)
    cases = text.encode("latin-1", "replace").translate(_CASES)
    words: dict[str, set[str]] = defaultdict(set)
    for at in _places(cases, b"lxl"):
        if _INTRUDER.match(text, at + 1) and not _ADDRESS.match(text, at + 1):
            words[text[at + 1]].add(text[max(at - 7, 0) : at + 8])
    for sign, contexts in words.items():
        fits = [fit for each in sorted(contexts)[:200] if (fit := _fit(each, sign))]
        votes = Counter(letters for _, letters in fits)
        is_plain = sign.isprintable() and sign.isascii()
        if len(set(fits)) >= (3 if is_plain else 1) and len(fits) >= min(len(contexts), 200) / 4:
            text = _spelt_out(text, sign, votes, is_plain)
        elif sign in _USUAL_STAND_INS:
            text = _spelt_out(text, sign, Counter([_USUAL_STAND_INS[sign]]), is_plain)
    return text.split("\n") if words and text.count("\n") == len(lines) - 1 else lines


def _places(data: bytes, wanted: bytes) -> Iterator[int]:
    at = data.find(wanted)
    while at >= 0:
        yield at
        at = data.find(wanted, at + 1)


def _fit(word: str, sign: str) -> tuple[str, str] | None:
    """The longest known stem that a ligature makes of this, with that ligature."""
    fits = []
    for letters, stems in _LIGATURE_WORDS.items():
        with_it, without = word.replace(sign, letters).lower(), word.replace(sign, " ").lower()
        fits += [(stem, letters) for stem in stems.split() if stem in with_it and stem not in without]
    return max(fits, key=lambda fit: len(fit[0]), default=None)


def _spelt_out(text: str, sign: str, votes: Counter[str], is_plain: bool) -> str:
    ((usual, _),) = votes.most_common(1)
    # One stand-in for every unmapped glyph has to be settled word by word.
    is_any_glyph = sign in "\ufffd\x00"
    known: dict[str, str] = {}

    def letters(found: re.Match[str]) -> str:
        before, after = text[max(found.start() - 8, 0) : found.start()], text[found.end() : found.end() + 8]
        word = re.split("[^A-Za-z]", before)[-1] + sign + re.split("[^a-z]", after)[0]
        if _ADDRESS.match(text, found.start()):
            return sign
        if word not in known:
            inside = before[-1:].isalpha() and after[:1].islower()
            if is_plain:
                opens = usual == "ti" and word[1:] in ("me", "mes", "mely", "tle", "tles")
                known[word] = usual if (inside and before[-1].islower()) or opens else sign
            elif len(word) == 1:
                known[word] = sign
            else:
                fit = _fit(word, sign) if is_any_glyph else None
                known[word] = fit[1] if fit else usual
                if is_any_glyph and word[-1] == sign and known[word] == "ti":
                    known[word] = sign
        return known[word]

    return re.sub(re.escape(sign), letters, text)
