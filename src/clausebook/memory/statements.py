"""Reads a note as a statement: whom it is about, on what topic, and the value that it gives."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from clausebook.memory.topics import take_topics, whole_words
from clausebook.memory.words import HAN, STOP_WORDS, fold, terms

_SPELLED = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fourteen|fifteen|eighteen|twenty|thirty"
    "|forty|fifty|sixty|seventy|eighty|ninety|hundred"
)
_FIGURE = r"\d{1,15}(?:[.,]\d{1,6}){0,5}"
_N = (
    rf"(?:(?<!\d){_FIGURE}|(?:{_SPELLED})(?:[ -](?:{_SPELLED})){{0,2}}|[一二两三四五六七八九十百千半]{{1,6}})"
)
_SUM = rf"{_N} ?(?:million|thousand|[km](?![a-z])|[万亿])?"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
_CURRENCY = (
    r"usd|eur|gbp|rmb|cny|jpy|chf|(?:us )?dollars?|euros?|pounds|sterling|yuan|人民币|[美欧日港]元|英镑"
)
_UNITS = {
    "date": rf"\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{2,4}}|(?:\d\d? {_MONTH}|{_MONTH} \d\d?(?!\d))(?:,? \d{{4}})?"
    r"|(?:\d{4}年)?\d\d?月\d\d?[日号]",
    "time": rf"(?:(?<=net)|(?<=net[ -]))\d{{1,3}}(?: days)?|{_N}[ -]?(?:\(\d+\) )?(?:(?:business|working|calendar) )?"
    rf"(?:minute|hour|day|week|month|year)s?'?|(?!\d{{4}}年){_N} ?个?(?:工作日|小时|分钟|[天日周月年])",
    "share": rf"{_N} ?(?:%|per ?cent|折)|百分之{_N}",
    "money": rf"(?:[$€£¥]|{_CURRENCY}) ?{_SUM}元?|{_SUM} ?(?:{_CURRENCY}|元)",
    "currency": _CURRENCY,
    "frequency": r"(?:dai|week|month|quarter|year|annual)ly|(?:per|a|every|each) (?:day|week|month|quarter|year)"
    r"|[按每](?:季度|[天周月年])",
    "weekday": r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|(?:星期|周)[一二三四五六日]",
    # A year, or the number of a thing, says what the note is about.
    "label": r"(?:(?:clause|section|article|schedule|invoice|order|po|sow|lot|tier|phase|no\.) #?|[#第]|订单|发票)"
    rf"{_FIGURE}|(?:19|20)\d\d(?!\d)|[a-z]{{1,20}}(?<!net)-?\d{{1,12}}",
    "number": _FIGURE,
}
_VALUE = whole_words("|".join(f"(?P<{unit}>{pattern})" for unit, pattern in _UNITS.items()))
_OLD_VALUE = re.compile(
    r"\b(?:(?:up|down) from [^,;]{1,30}|from [^,;]{0,8}\d[^,;]{0,20}?(?= to ))|(?<=\w), not [^,;]{1,30}"
    r"|[由从][^,;]{1,12}?(?=改|调整|变更|延长|缩短|提高|降)",
    re.IGNORECASE,
)
_ASIDE = whole_words(
    r"(?:because|since|following|as (?:agreed|of|per)|according to|per (?:the|our|their)|due to|instead of"
    r"|rather than|previously|formerly|(?<=\()was|effective (?!date)|starting|根据|因为|由于|原为|此前"
    r"|after (?:the |a |our )?(?:re)?(?:negotiation|amendment|review|call)s?)[^,;)]{0,60}(?=[,;).。]|$)"
    r"|(?:of|from|after) (?:the )?(?:invoice(?: date)?|receipt)|经[^,;]{0,8}(?:协商|谈判|确认)后?|[自从][^,;]{1,12}起"
)
_CHANGE = whole_words(
    r"now|no longer|any ?more|new|updated?|correction|chang(?:e|es|ed)|mov(?:es|ed)|switch(?:es|ed)|revised"
    r"|(?:in|de)creased|raised|lowered|reduced|cut|extended|shortened|renegotiated|amended|became|went (?:up|down)"
    r"|from now on|going forward|现在|目前|今后|最?新的|更新|更正|不再"
    r"|现?已?经?(?:更?改|调整|变更?|换|延长|缩短|提高|降低?|[上下]调|增加|减少)了?[为成至到用]"
)
_ADDITION = whole_words(r"also|another|other|second|additional|backup|另外?|还有|也|备用")
_LIMIT = whole_words(r"(?:no|not) (?:more|less|later) than|not exceed|不得?(?:超过|少于|低于)")
_NEGATION = whole_words(r"not|no|never|cannot|\w{1,8}n't|没有?|(?<=..)[不无]|^不[要得]")
_PAST = whole_words(r"was|were|had|paid|sent|took|(?<!is )(?<!are )(?<!be )[a-z]{3,20}ed|了|曾")
_LINK = re.compile(
    rf"\b(?:is|are|be|by|under|to)\b|[:=]|(?<=..)(?<![因作认])[是为]|(?<=[{HAN}a-z]{{2}})(?=适用)"
)
_FILLER = whole_words(
    r"note|fyi|reminder|remember|please|must|should|within|up|only|currently|still|always|usually|agreed|set"
    r"|gets?|gives?|offers?|grants?|receives?|requires?|needs?|takes?|uses?|lasts?|runs?|stands|applies|under"
    r"|allows?|charges?|comes?|contracts?|agreements?|msa|deals?|inc|ltd|llc|corp|gmbh|plc|co|limited"
    r"|备注|注意|提醒|我们|我方|(?:股份)?(?:有限)?公司|集团|合同|协议|要求|需要|必须|应当|约定|给予|提供|享受|以内|之内|使用|采用"
    r"|(?<=..)[的是为在内需须应按有以了给]|^[与和对给向]"
)
_OPENERS = frozenset({
    "treat", "use", "read", "record", "report", "write", "prefer", "ignore", "check", "ask", "keep", "count",
    "convert", "leave", "take", "list", "give", "send", "put", "assume", "look", "watch", "if", "all", "most",
    "some", "every", "each", "unless", "where", "after", "before", "default", "standard", "party", "date", "term",
})  # fmt: skip
_COMMON_NOUN = re.compile(r"(?:tion|ment|ing|ly|ity|ance)s?$")
# Capitals in quotation marks are wording that the note speaks of, and nobody's name.
_NAME = re.compile(
    r"""['"“‘][A-Z][^'"”]{0,60}['"”]|(?<!\w)([A-Z][\w&-]*(?: (?:& )?[A-Z][\w&-]*){0,5})""", re.ASCII
)
_OWNS = re.compile(r"'s|s?' | ?(?:contract|agreement|MSA|deal)\b| ?的")
_OWNED_BY = re.compile(r"\b(?:for|with|at) (?:the )?$")
_TRADES = "科技|技术|贸易|商贸|物流|制造|电子(?!签|邮|发票)|电气|实业|机械|医药|建设|能源|食品|材料|网络|银行|咨询|传媒"
_NO_NAME = "金额|日期|默认|所有|一般|标准|如果|甲方|乙方|双方|对方|供应商|客户|每|本|该|请|把|将|按|[一凡若]"
# With no capitals to go by, a name ends in its trade, or is short and stands apart.
_CHINESE_NAME = re.compile(
    rf"\W{{0,9}}(?!{_NO_NAME})([{HAN}]{{2,8}}?(?:{_TRADES})+|[{HAN}]{{2,4}}(?![{HAN}]))"
)
_LONGEST = 600


@dataclass(frozen=True, slots=True)
class Statement:
    party: str
    """Folded, and empty if it names none."""
    topics: frozenset[str]
    values: tuple[tuple[str, str], ...]
    """Each with its unit: time, money, name and so on."""
    rest: frozenset[str]
    """The other terms, which may narrow what it is about: "for hardware"."""
    negated: bool
    changed: bool
    """It says that something has changed."""
    added: bool
    """It says that it comes on top of something else."""
    past: bool

    @property
    def units(self) -> frozenset[str]:
        return frozenset(unit for unit, _ in self.values)


@lru_cache(maxsize=4096)
def statement(note: str) -> Statement:
    text = unicodedata.normalize("NFKC", note).replace("’", "'")
    text, overflow = text[:_LONGEST], text[_LONGEST:]
    text, replaced = _OLD_VALUE.subn(" ", text)
    text = _LIMIT.sub(" ", _ASIDE.sub(" ", text))
    changed, negated = bool(replaced or _CHANGE.search(text)), bool(_NEGATION.search(text))
    values = [(str(m.lastgroup), fold(m[0])) for m in _VALUE.finditer(text) if m.lastgroup != "label"]
    text = _NEGATION.sub("", _CHANGE.sub(_without_change, text)).lstrip(" ,:")
    link = None if values else _LINK.search(text)
    said, value = (text[: link.start()], text[link.start() :]) if link else (text, "")
    party = _party(text, said)
    units = frozenset([unit for unit, _ in values] or ["name"])
    topics, _ = take_topics(text, units)
    left = _without_cues(text, units)
    left = re.sub(re.escape(party), " ", left, count=1) if party else left
    if not values:
        names = [name for name in _names(left) if link or topics]
        names = names or re.findall(f"[{HAN}]{{2,}}", _without_cues(f"  {value}", units))[:1]
        for name in names:
            left = left.replace(name, " ")
        values = [("name", fold(name)) for name in names]
    rest = {*terms(left + overflow), *(["we"] if re.search(r"\b[Ww]e (?:pay|owe|give)", text) else [])}
    added, past = bool(_ADDITION.search(text)), bool(_PAST.search(text))
    return Statement(fold(party), topics, tuple(values), frozenset(rest), negated, changed, added, past)


def without_values(text: str) -> str:
    return _VALUE.sub(lambda match: match[0] if match.lastgroup == "label" else " ", text)


def _without_change(cue: re.Match[str]) -> str:
    if cue[0] == "New" and cue.start():
        return cue[0]  # New York
    # The Chinese words for a change end in the verb that leads to the new value.
    return " : " if cue[0][-1] in "为成至到用" else ""


def _without_cues(text: str, units: frozenset[str]) -> str:
    # Marks keep the places of the values, so that "net" is still seen to lead to one.
    text = _VALUE.sub(lambda match: match[0] if match.lastgroup == "label" else "0\0", text)
    _, text = take_topics(text, units)
    return _FILLER.sub(" ", text.replace("0\0", " "))


def _names(text: str) -> list[str]:
    found = []
    for match in _NAME.finditer(text):
        words = (match[1] or "").split()
        while words and words[0].lower() in STOP_WORDS | _OPENERS:
            words.pop(0)
        if words:
            found.append(" ".join(words))
    return found


def _party(text: str, said: str) -> str:
    """The name that is marked as the owner of what is said, or else the first before the verb."""
    bare = _without_cues(text, frozenset(["time", "money", "name"]))
    names = [name for name in _names(bare) if name in text]
    for name in names:
        at = text.index(name)
        if _OWNS.match(text, at + len(name)) or _OWNED_BY.search(text[:at]):
            return name
    if chinese := _CHINESE_NAME.match(bare):
        return chinese[1] if chinese[1] in said else ""
    for name in names:
        plural = re.match(rf"{re.escape(name)}(?<=s) (?:are|in|on|of|to|must|should|have|may|with)\b", text)
        if name in said and not (text.startswith(name) and (plural or _COMMON_NOUN.search(name))):
            return name
    return ""
