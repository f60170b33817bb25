"""Reads a note as a statement: whom it is about, on what topic, and the value that it gives."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from clausebook.memory.topics import take_topics, whole_words, without_usual
from clausebook.search.keyword_index import STOP_WORDS, terms
from clausebook.text.dates import MONTH
from clausebook.text.legal_forms import CHINESE_FORM, LIMITED_COMPANY, UNMISTAKABLE_FORMS
from clausebook.text.normalise import HAN, caseless
from clausebook.text.numbers import HAN_DIGIT, NUMBER_WORD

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
_COMPANY = re.compile(
    rf"[与和对给]?(?!{_NO_NAME}|[与和对给我母子分])([{HAN}]{{2,16}}?)(?:{LIMITED_COMPANY}|集团)"
)
_LEADS_IN = re.compile(
    r"\w+ (?:up|from|to|at|of|for|in|by)\b"
    r"|\w+(?: [a-z]+){1,2} +(?:is|are|must|should|may|will|be)\b.* (?:by|from|of|to) [A-Z]"
)
"""The first word is a common one, with a capital only because it opens the sentence."""


_FIGURE = r"\d{1,15}(?:[.,]\d{1,6}){0,5}"
_NUMBER = rf"(?:(?<!\d){_FIGURE}|{NUMBER_WORD}(?:[ -]{NUMBER_WORD}){{0,2}}|(?:{HAN_DIGIT}|[十百千半]){{1,6}})"
_SUM = rf"{_NUMBER} ?(?:million|thousand|[km](?![a-z])|[万亿])?"
_CURRENCY = (
    r"usd|eur|gbp|rmb|cny|jpy|chf|(?:us )?dollars?|euros?|pounds|sterling|yuan|人民币|[美欧日港]元|英镑"
)
# Looser than what text/ reads in a contract: a note may give "1 March", "net 30" or "15 minutes".
_VALUE_PATTERNS = {
    "date": rf"\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{2,4}}|(?:\d\d? {MONTH}|{MONTH} \d\d?(?!\d))(?:,? \d{{4}})?"
    r"|(?:\d{4}年)?\d\d?月\d\d?[日号]",
    "time": rf"(?:(?<=net)|(?<=net[ -]))\d{{1,3}}(?: days)?"
    rf"|{_NUMBER}[ -]?(?:\(\d+\) )?(?:(?:business|working|calendar) )?"
    rf"(?:minute|hour|day|week|month|year)s?'?|(?!\d{{4}}年){_NUMBER} ?个?(?:工作日|小时|分钟|[天日周月年])",
    "share": rf"{_NUMBER} ?(?:%|per ?cent|折)|百分之{_NUMBER}",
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
_VALUE = whole_words("|".join(f"(?P<{unit}>{pattern})" for unit, pattern in _VALUE_PATTERNS.items()))
_PERIODS = {
    "hour": "minute|hour|小时|分钟",
    "week": "week|周",
    "month": "month|月",
    "quarter": "quarter|季",
    "year": "year|annual|年",
}
_SCALES = {"week": "day", "quarter": "month", "year": "month"}


_OLD_VALUE = re.compile(
    r"\b(?:(?:up|down) from [^,;]{1,30}|from [^,;]{0,8}\d[^,;]{0,20}?(?= to ))|(?<=\w), not [^,;]{1,30}"
    r"|[由从][^,;]{1,12}?(?=改|调整|变更|延长|缩短|提高|降)",
    re.IGNORECASE,
)
_ASIDE = whole_words(
    r"(?:because|since|following|as (?:agreed|of|per)|according to|per (?:the|our|their)|due to|instead of"
    r"|rather than|previously|formerly|(?<=\()was|effective (?!date)|starting|根据|因为|由于|原为|此前"
    r"|after (?:the |a |our )?(?:re)?(?:negotiation|amendment|review|call)s?)[^,;)]{0,60}(?=[,;).。]|$)"
    r"|(?:of|from|after) (?:the )?(?:invoice(?: date)?|receipt)|(?:of|from|after) (?:an|the) order|下单后"
    r"|经[^,;]{0,8}(?:协商|谈判|确认)后?|[自从][^,;]{1,12}起"
)
_CHANGE = whole_words(
    r"now|no longer|any ?more|new|updated?|correction|chang(?:e|es|ed)|mov(?:es|ed)|switch(?:es|ed)|revised"
    r"|(?:in|de)creased|raised|lowered|reduced|cut|extended|shortened|renegotiated|amended|became"
    r"|(?:went|gone) (?:up|down)|(?:rose|risen|fell|fallen|dropped|down)(?= to)|(?:takes|took|taken) over"
    r"|from now on|going forward|these days|现[为是]|[上下]?[增减涨升缩提][至到]|现在|目前|今后|最?新的|更新|更正|不再"
    r"|现?已?经?(?:更?改|调整?|变更?|换|延长|缩短|放宽|收紧|提[高升]|降低?|[上下]调|增加|减少)了?[为成至到用]"
)
_ADDITION = whole_words(r"also|another|other|second|additional|backup|另外?|还有|也|备用")
_LIMIT = whole_words(r"(?:no|not) (?:more|less|later) than|not exceed|不得?(?:超过|少于|低于)")
_NEGATION = whole_words(r"not|no|never|cannot|\w{1,8}n't|没有?|(?<=..)[不无]|^不[要得]")
_PAST = whole_words(r"was|were|had|paid|sent|took|(?<!is )(?<!are )(?<!be )[a-z]{3,20}ed|了|曾")
_MOVED_TO = re.compile(r"(?<!is )(?<!are )(?<!be )\b[a-z]{2,20}ed (?:its|their|our|the) [^,;]{1,60} to \W?\d")
_HAPPENED = re.compile(
    r"(?:^|[A-Z]\w* )(?:[A-Za-z][a-z]{1,20}ed|[Pp]aid|[Ss]ent|[Mm]et|took|gave|wrote|said|told)\b|\b(?:was|were)\b"
    r"|[了曾]|正在"
)
_NO_REPORT = whole_words("agreed|limited")
_LINK = re.compile(
    rf"\b(?:is|are|be|by|under|to)\b|[:=]|(?<=..)(?<![因作认])[是为]|(?<=[{HAN}a-z]{{2}})(?<![接享])(?=适用|受|以.+为准|由)"
)
_SHOULD = "(?<![响供适对])应(?![急用])"
"""应 is "should", unless it is half of a word such as 响应 or 供应."""
_FILLER = whole_words(
    r"heads[ -]up|note|fyi"
    r"|reminder|remember|please|must|should|within|up|only|currently|still|always|usually|agreed|set"
    r"|gets?|gives?|offers?|grants?|receives?|requires?|needs?|takes?|uses?|lasts?|runs?|stands|applies|under"
    r"|entitled|subject|written|prior|allows?|charges?|comes?|contracts?|agreements?|msa|deals?"
    rf"|{'|'.join(sorted(UNMISTAKABLE_FORMS))}"
    rf"|书面|为限|备注|注意|提醒|我们|我方|{CHINESE_FORM}|集团|合同|协议|要求|需要|必须|应当|约定|给予|提供|享受|以内|之内|使用|采用"
    rf"|(?<=..)(?:{_SHOULD}|[的是为在于内需须按有以了给把将可])|^[与和对给向]"
)
_GENERIC = whole_words(
    r"is|are|to|for|the|of|at|has|have|an?|in|within|up|must|may|period|time"
    rf"|[期时]限|时[间长]|{_SHOULD}|[的为是在内须需了]|[.。:：-]"
)
_PAUSE = re.compile(r"[,;](?!\d)|\. |。")
_CONDITION = re.compile(
    r"^\W*(?:for|on|in|with|from|until)\b|\b(?:only|except|unless|if|but|when|where|provided|subject|pending|not"
    r"|may|might|proposed|draft)\b|[仅只除但如若限待未不]|适用|针对|可能",
    re.IGNORECASE,
)
_COMMON_UNITS = frozenset(["time", "money", "name"])
_LONGEST = 600


@dataclass(frozen=True, slots=True)
class ParsedNote:
    party: str
    """Caseless, and empty if it names none."""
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
    reported: bool
    """Its verb is in the past, as in "Acme's uptime was 97%"."""
    event: bool
    """It tells of something that happened, such as one late payment, and not of how things stand."""

    @property
    def units(self) -> frozenset[str]:
        return frozenset(unit for unit, _ in self.values)


@lru_cache(maxsize=4096)
def statement(note: str) -> ParsedNote:
    text = unicodedata.normalize("NFKC", note).replace("’", "'")
    text, overflow = text[:1].upper() + text[1:_LONGEST], text[_LONGEST:]
    text, replaced = _OLD_VALUE.subn(" ", text)
    text = _LIMIT.sub(" ", _ASIDE.sub(" ", _without_afterthought(text)))
    changed, negated = bool(replaced or _CHANGE.search(text)), bool(_NEGATION.search(text))
    values = [(str(m.lastgroup), caseless(m[0])) for m in _VALUE.finditer(text) if m.lastgroup != "label"]
    # In "3% a year", the frequency only says how the figure is counted.
    figures = [value for value in values if value[0] != "frequency"]
    bases = [f"per {_period_of(value)}" for unit, value in values if figures and unit == "frequency"]
    values = figures or values
    changed = changed or bool(_MOVED_TO.search(text))
    text = _NEGATION.sub("", _CHANGE.sub(_without_change, text)).lstrip(" ,:")
    link = None if values else _LINK.search(text)
    said, value = (text[: link.start()], text[link.start() :]) if link else (text, "")
    party = _party_of(text, _without_cues(text, _COMMON_UNITS), said)
    units = frozenset([unit for unit, _ in values] or ["name"])
    topics, _ = take_topics(text, units)
    left = _without_cues(text, units, topics)
    left = re.sub(re.escape(party), " ", left, count=1) if party else left
    if not values:
        names = [name for name in _names_in(left) if link or topics]
        names = names or re.findall(f"[{HAN}]{{2,}}", _without_cues(f"  {value}", units, topics))[:1]
        for name in names:
            left = left.replace(name, " ")
        values = [("name", caseless(name)) for name in names]
    bases = [base for base in bases if without_usual(base, topics) == base]
    rest = {*terms(left + overflow), *bases, *(["we"] if re.search(r"\b[Ww]e (?:pay|owe)", text) else [])}
    added, past = bool(_ADDITION.search(text)), bool(_PAST.search(text))
    # "Acme negotiated net 60" names a term and its value, and so may be how things stand.
    sets_a_term = changed or (values and take_topics(text, frozenset())[0])
    event = bool(rest and not sets_a_term and _HAPPENED.search(text))
    reported = bool(_HAPPENED.search(_NO_REPORT.sub("", text.replace(party, "P") if party else text)))
    return ParsedNote(
        caseless(party),
        topics,
        tuple(values),
        frozenset(rest),
        negated,
        changed,
        added,
        past,
        reported,
        event,
    )


def matter_of(note: str) -> str:
    """A note's words for what it is about, without those that any note with a value might have."""
    return " ".join(_GENERIC.sub(" ", _CHANGE.sub(" ", _without_values(note))).split())


def without_filler(text: str) -> str:
    return _FILLER.sub(" ", text)


def scale_of(value: str) -> str:
    """Hours, days or months. One matter is seldom counted in two of them."""
    return _SCALES.get(period := _period_of(value), period)


def _names_in(text: str) -> list[str]:
    found = []
    for match in _NAME.finditer(text):
        words = (match[1] or "").split()
        while words and words[0].lower() in STOP_WORDS | _OPENERS:
            words.pop(0)
        if words:
            found.append(" ".join(words))
    return found


def _party_of(text: str, bare: str, said: str) -> str:
    """The name that is marked as the owner of what is said, or else the first before the verb.

    `bare` is the text without its values and topics, and `said` is the part before a name that it gives as a value.
    """
    names = [name for name in _names_in(bare) if name in text]
    for name in names:
        at = text.index(name)
        if _OWNS.match(text, at + len(name)) or _OWNED_BY.search(text[:at]):
            return name
    if company := _COMPANY.match(text):
        return company[1]
    if chinese := _CHINESE_NAME.match(bare):
        return chinese[1] if chinese[1] in said else ""
    for name in names:
        plural = re.match(rf"{re.escape(name)}(?<=s) (?:are|in|on|of|to|must|should|have|may|with)\b", text)
        opens = text.startswith(name) and " " not in name
        other = len([each for each in names if each in said]) > 1
        if name in said and not (
            opens and (plural or _COMMON_NOUN.search(name) or (other and _LEADS_IN.match(bare)))
        ):
            return name
    return ""


def _period_of(value: str) -> str:
    return next((period for period, pattern in _PERIODS.items() if re.search(pattern, value)), "day")


def _without_values(text: str) -> str:
    return _VALUE.sub(lambda match: match[0] if match.lastgroup == "label" else " ", text)


def _without_afterthought(text: str) -> str:
    """In "Acme pays net 60; ask Jane for the form", what follows the term does not narrow it."""
    for pause in _PAUSE.finditer(text):
        before, after = text[: pause.start()], text[pause.end() :]
        if _VALUE.search(before) and take_topics(before)[0]:
            narrows = _CONDITION.search(after) or _VALUE.search(after) or take_topics(after)[0]
            # Whom a note is about may come last: "Net 60, Acme".
            return (
                text
                if narrows or not _party_of(before, _without_cues(before, _COMMON_UNITS), before)
                else before
            )
    return text


def _without_change(cue: re.Match[str]) -> str:
    if cue[0] == "New" and cue.start():
        return cue[0]  # New York
    # The Chinese words for a change end in the verb that leads to the new value.
    return " : " if cue[0][-1] in "为是成至到用" else ""


def _without_cues(text: str, units: frozenset[str], topics: Collection[str] = ()) -> str:
    # Marks keep the places of the values, so that "net" is still seen to lead to one.
    text = _VALUE.sub(lambda match: match[0] if match.lastgroup == "label" else "0\0", text)
    _, text = take_topics(text, units)
    return without_filler(without_usual(text, topics).replace("0\0", " "))
