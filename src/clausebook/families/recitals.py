"""Knows an amendment by its title or by what it does, and reads what it recites of its base."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from clausebook.families.amendment import ENDED, Kind, Recital
from clausebook.families.changes.cues import MAKES_A_CHANGE
from clausebook.families.changes.rules import changes_in
from clausebook.families.wording import (
    CHINESE_CONTRACT,
    CONTRACT,
    ITSELF,
    SUBSIDIARY,
    Sentence,
    ends_with,
    one_line,
    sentences_of,
)
from clausebook.text.dates import MONTH, DateMention, DateOrder, date_order_of, dates
from clausebook.text.last_days import month_number
from clausebook.text.normalise import HAN, fold
from clausebook.text.numbers import HAN_NUMBER, NUMBER_WORD, ORDINAL, value_of
from clausebook.text.patterns import lazy

OPENING = 4000
"""An amendment names its base within this many characters."""
_HEADING = 600
_LONGEST_UNTITLED = 15_000
"""A longer document that ends or amends an earlier one in passing is a contract in its own right."""

# In order of precedence: "Amendment to the Amended and Restated Lease" is no restatement.
_TITLES = {
    Kind.RESTATEMENT: r"amendment and restatement",
    Kind.TERMINATION: r"termination (?:and \w+ )?(?:agreement|notice|letter)|(?:notice|deed|letter) of termination"
    rf"|mutual termination|termination of (?:[\w-]+ ){{0,5}}{CONTRACT}|non-?renewal"
    r"|(?:解除|终止)(?:合同)?(?:协议|通知)|不续[约签租]",
    Kind.AMENDMENT: r"\b(?:amendment|(?<!all )(?<!any )(?<!including )amendments(?= to\b)"
    r"|amending|addendum|change order|deed of variation|side letter|renewal letter"
    r"|(?:variation|modification|extension|renewal|supplemental) agreement|notice of (?:renewal|extension))\b"
    r"|补充(?:协议|合同)|变更协议|修正案|续[签约租]协议|[延展]期协议",
    Kind.ASSIGNMENT: r"\bnovation\b|权利义务转让|主体变更",
}
_RESTATED = lazy(r"amended (?:and|&) restated|\brestated\b|restatement|重述|重订|修订版")
# These are as often the titles of contracts in their own right, so they count only with a base recited.
_TITLES_WITH_A_BASE = {
    Kind.TERMINATION: r"terminat|cancellation|surrender|rescission|解除|终止",
    Kind.ASSIGNMENT: r"assignment|novation|change of name|name change|转让|主体变更|概括转移|承继",
    Kind.AMENDMENT: r"side letter|renewal|extension|variation|modification|supplement|change (?:request|note|control)"
    r"|(?:price|rent|fee) (?:adjustment|increase|review)|joinder|变更|续[签约租期展]|延期|展期|补充|调整|修[改订]",
    Kind.RELATED: r"statement of work|\bsow\b|(?:work|task|purchase|service) order|order form|call-off"
    r"|^(?:\w+ )?(?:schedule|annex|appendix)\b|工作说明书?|订单|任务书|^附件",
}
_TITLED = {kind: re.compile(words) for kind, words in _TITLES.items()}
_TITLED_WITH_A_BASE = {kind: re.compile(words) for kind, words in _TITLES_WITH_A_BASE.items()}

_THE_CONTRACT = rf"\b(?:the|that|said|our|your) (?:certain )?(?:[\w-]+ ){{0,5}}?{CONTRACT}\b"
_BE = r"(?:is|are|shall be|will be|has been|be) (?:hereby |further |now )*"
_THAT_CONTRACT = rf"(?:[原主该]{CHINESE_CONTRACT}|》)"
_DOES = {
    Kind.TERMINATION: rf"(?<!after )(?<!when )(?<!if )(?<!until )(?<!once ){_THE_CONTRACT}[^.]{{0,120}}?"
    rf"(?:{_BE}(?:terminated|cancell?ed|of no further)|(?:shall|will) (?:terminate|end|come to an end|not be renewed))"
    rf"|(?:agreed? to|hereby|elects? to|notice (?:to|of|that \w+)) terminat\w+ (?:of )?{_THE_CONTRACT}"
    rf"|(?:解除|终止)(?!后)[^。]{{0,40}}{_THAT_CONTRACT}"
    rf"|{_THAT_CONTRACT}[^。]{{0,30}}(?:解除|终止)(?![后前时之的])",
    Kind.ASSIGNMENT: rf"\b(?:assigns|novates|transfers)\b[^.]{{0,200}}?(?:in|to|under) {_THE_CONTRACT}"
    rf"|{_THAT_CONTRACT}.{{0,20}}权利.{{0,3}}义务.{{0,20}}转[让移]",
    Kind.AMENDMENT: rf"{_THE_CONTRACT}[^.]{{0,120}}?{_BE}(?:amended|modified|varied|changed|extended|renewed"
    r"|deleted|replaced|increased|reduced)"
    r"|(?:(?:agreed?|wish|desire|elects?|option) to|hereby|\w+ment) (?:further )?(?:amend|modif[yi]|var[yi]|extend"
    r"|renew)\w* "
    rf"(?:the term of )?{_THE_CONTRACT}|\bits? (?:\w+ ){{0,2}}{_BE}(?:extended|renewed|amended|increased|reduced)"
    r"|(?:price|fees?|rent) (?:rises|increases|goes up)"
    rf"|\b(?:section|clause|article) \d[^;]{{0,80}}? {_BE}(?:amended|deleted|replaced|restated)"
    rf"|(?:term|expir\w+ date|end date|price) of {_THE_CONTRACT} (?:is|shall|will)"
    rf"|{_THE_CONTRACT} (?:shall|will) (?:now )?(?:continue|expire|run|remain in \w+) (?:until|through|on|for)"
    rf"|(?:期限|总价|金额|租金).{{0,12}}(?:延长|顺延|调整为|变更为)|{_THAT_CONTRACT}.{{0,40}}"
    r"(?:变更|修改|调整|延长|顺延|续签)",
}
_DOING = {kind: re.compile(words) for kind, words in _DOES.items()}
_HINTS = lazy(
    r"amend|addend|modif|vari|vary|exten[ds]|renew|terminat|assign|novat|restat|chang|supplement|side letter|order"
    r"|statement of work|schedule|annex|appendix|cancel|surrender|increas|reduc|replac|adjust|joinder"
    r"|补充|变更|修[正改订]|续|解除|终止|转[让移]|延|调整|重[述订]|订单|工作说明|任务书|附件"
)
_IN_CAPITALS = lazy(r"(?:[A-Z][A-Z\d.,&#-]* ){5,20}")
_IS_A_SENTENCE = lazy(r"\b(?:is|are|shall|will|has|have|agrees?|we|it)\b|(?:\S+ ){12}\S+\.$")
_SIGNS_OF_A_RECITAL = (
    *("dated", "entered into a", "signed a", "our ", "agreement of ", "contract of ", "lease of "),
    *("parties to", "agreement no", "contract no"),
    *("《", "原合同", "原协议", "签订的", "签署的"),
)
_ITS_OWN_TERM = lazy(
    rf"\bthis (?:[\w-]+ ){{0,3}}(?:{CONTRACT}|schedule|order)|本{CHINESE_CONTRACT}|automatic|自动"
)
_ENDS_ANOTHER = lazy(r"terminat(?:ed|ing|e the|ion of the)|no further force|cancel|rescind|解除|终止")
_KEY_TERMS = ("expiry_date", "term", "notice_period", "termination_notice", "contract_value", "fees")
_STANDS_ALONE = lazy(r"\b(?:prior|previous|existing|old|former) agreement|supersede|取代")
_LEAVES_ALONE = lazy(
    r"\b(?:does|do|shall|will) not (?:\w+ (?:or |, )?){0,2}?(?:amend|affect|apply|modify|change|alter|extend|vary)"
    r"|\b(?:not|un)[ ]?(?:affected|amended|changed)|nothing in this|不(?:影响|涉及|适用|受)|无关|另行签"
    rf"|\bseparate (?:\w+ ){{0,4}}{CONTRACT}|(?:is|are|remains?) separate"
)

_NUMBER = rf"0*(?P<number>\d{{1,3}}(?![\d/.-]\d|\d)|{NUMBER_WORD}\b)"
_INSTRUMENT = r"(?:amendment|addendum|modification|change order|variation|supplement|extension)"
_NUMBERED = lazy(
    rf"(?P<ordinal>{ORDINAL}|\b\d\d?(?=st|nd|rd|th))(?:st|nd|rd|th)? {_INSTRUMENT}"
    rf"|{_INSTRUMENT}(?: agreement)?,? ?(?:no\.?|number|n[°º]|#)?[ :]*{_NUMBER}"
    r"(?! (?:days?|weeks?|months?|years?)\b)(?! (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec))"
    rf"|(?:补充|变更)(?:协议|合同)书?[(之]?(?P<after>{HAN_NUMBER}|\d\d?)(?![\d式年方、.])"
    rf"|第(?P<before>{HAN_NUMBER}|\d\d?)[份次号](?:补充|变更)"
)

_NOUN = lazy(rf"\b(?:{CONTRACT}|{_INSTRUMENT}|letter|deed|notice)\b")
_OWN_NAME = lazy(
    r"\b(?:this|these) (?:(?!(?:to|of|the|is|that|amends|modifies|supplements|extends|confirms) )[\w&-]+,? ){0,6}\Z"
)
_DATES_IT = lazy(
    r"(?:dated?|effective|made|entered into|executed|signed|commenced|concluded|\bof)"
    r"(?: (?:and|effective|entered into|as of|as at|on|of|the|from|date|this))*[ :,]*(?:the )?\Z"
)
_ENTERED_INTO = lazy(r"(?:entered into|executed|signed|concluded) (?:a|an|the|that) ")
_ACTED_ON = lazy(r"(?:terminat|extend|renew|assign|end)\w* (?:of )?(?:the|our|that) (?:[\w-]+ ){0,4}\Z")
_NEW_VERB = lazy(r"\b(?:is|are|shall|will|be)\b(?<!that is)(?<!which is)(?! (?:parties|party))")
_CALLED_ITSELF = lazy(rf",? ?\((?:the|this) \"(?:\w+ )?{_INSTRUMENT}")
_SIGNED_THEN = lazy(
    rf"^,? (?:[^.]{{0,160}}?)(?:entered into|signed|executed|concluded) (?:a|an|the|that) [^.]{{0,100}}?{CONTRACT}"
    r"|^[^。;]{0,24}?(?:签订|签署|订立|签定|所签|生效)(?:了|的|编号|《|过)"
)
_LABELLED = lazy(
    rf"(?:date of (?:the )?(?:original )?{CONTRACT}|[原主]{CHINESE_CONTRACT}.{{0,6}}[期间])[ :为]*\Z"
)
_TAKES_EFFECT = lazy(
    r"(?:effective|takes? effect|in(?:to)? (?:force|effect)|with effect|retroactive)"
    r"(?: (?:as of|as from|on|from|to|date|the|and|is))*[\" :)]*\Z|(?:生效日期?|生效时间)[为:]*\Z"
)
_IN_FORCE_AFTER = lazy(r"起?(?:正式|开始)?(?:生效|执行)")
_MADE = lazy(r"(?:dated?|made|entered into|issued|signed|as of|on|this|^|日期|时间|于)(?: the)?[ :]*\Z")
_OPENS = lazy(r"\bthis\b|between|\b(?:agree|amend|issued|signed|made)\b|商定|约定如下|达成|约定:")
_ITSELF = lazy(ITSELF)

_A_MONTH = lazy(
    rf"{CONTRACT}[^.]{{0,30}}? (?:dated|in|of) (?P<name>{MONTH})[ _,]+(?P<of>\d{{4}})"
    r"|(?P<year>\d{4})年(?P<month>\d\d?)月份?[^\d,。]{0,4}(?:签|订立)"
)
_TITLE_WORD = r"(?:[A-Z][\w'’/-]*|and|of|for|&)"
_RECITED_TITLE = lazy(
    rf"\b(?:(?i:the|their|certain|an?|to|our|your|re:?) )((?:{_TITLE_WORD} ){{0,8}}?(?=[A-Z])(?i:{CONTRACT})"
    rf"(?: (?:Agreement|AGREEMENT|Contract))?)\b|《([^《》]{{2,40}})》"
    rf"|^([{HAN}]{{2,20}}?{CHINESE_CONTRACT})之?(?:补充|变更|解除|终止|续)"
    rf"|(?:签[订署]|订立)[了的]?((?![了的])(?:(?![原本该]|补充)[{HAN}]){{2,14}}?{CHINESE_CONTRACT})"
)
_REFERENCE = lazy(
    rf"(?:\b(?:{CONTRACT}|our|your),? \(?(?:no|number|ref(?:erence)?(?: no| number)?|id|n[°º])\b\.?|{CONTRACT} #"
    rf"|{CONTRACT}(?= [a-z]{{1,6}}[/-]?\d)"
    r"|\b(?:ref(?:erence)?(?: no)?|numbered)\b\.?|\((?:no|number)\b\.?|编号为?|合同号)"
    r"[ :\"]*([a-z\d][a-z\d/_.()\[\]〔〕-]{2,30})"
)


def recital_of(
    opening: str,
    length: int | None = None,
    title: str | None = None,
    amends: bool | None = None,
    order: DateOrder | None = None,
) -> Recital | None:
    """None for a contract in its own right. `amends` is true where an engine or a person has said that it does."""
    opening = opening[:OPENING]
    short = (length or len(opening)) <= _LONGEST_UNTITLED
    heading = _heading(opening, title)
    if not (amends or _HINTS.search(heading) or (short and _may_recite(fold(opening)))):
        return None
    said = sentences_of(opening)
    kept = [each for each in said if not _LEAVES_ALONE.search(each.low) or each.span.start < _HEADING // 2]
    order = order or date_order_of(opening)
    days = [
        day
        for each in kept
        for mention in dates(each.text, order)
        if _is_recited(each, mention)
        for day in _days(mention)
    ]
    text = " ".join(each.text for each in kept)
    kind = _kind(heading, fold(text), bool(days), short)
    if kind is None and short and (days or references_in(text)) and not _replaces_it(fold(text)):
        kind = _by_its_changes(opening, tuple(days), order)
    if kind is None and not amends:
        return None
    own_day = _own_day(said, order)
    days = [day for day in days if day <= (own_day or day)]
    if len(set(days)) > 1 and own_day is None and days[0] == max(days):
        # A heading and its date on one line read like a recital, but the base cannot be the latest.
        own_day, days = days[0], [day for day in days if day != days[0]]
    titles = (
        " ".join(filter(None, match.groups()))
        for each in kept
        for match in _RECITED_TITLE.finditer(each.text)
    )
    return Recital(
        kind or Kind.AMENDMENT,
        _number(heading) or _number(fold(one_line(opening[:300])), only_its_own=True),
        own_day,
        tuple(dict.fromkeys(map(fold, titles))),
        tuple(dict.fromkeys(days)),
        tuple(references_in(text)),
        text,
        heading[:_HEADING],
        () if days else tuple(month for each in kept for month in _recited_months(each)),
        kind is not Kind.RELATED and bool(SUBSIDIARY.search(heading)),
    )


def is_amendment(text: str) -> bool:
    """Whether a text has changes to read. A restatement has terms instead."""
    recital = recital_of(text, len(text))
    return recital is not None and recital.kind not in (Kind.RELATED, Kind.RESTATEMENT)


def references_in(text: str) -> list[str]:
    """Contract numbers, by their letters and figures alone."""
    found = (re.sub(r"\W|_", "", match[1]) for match in _REFERENCE.finditer(fold(text)))
    return list(dict.fromkeys(each for each in found if len(each) > 3 and not each.isalpha()))


def last_day_in(closing: str, order: DateOrder | None = None) -> date | None:
    """When a document was signed, by its signature block, or when its last lines say that it takes effect."""
    said = sentences_of(closing)
    signed = [
        date.fromisoformat(mention.value)
        for each in said
        for mention in dates(each.text, order)
        if len(each.low) - (mention.end - mention.start) < 12
        or re.search(
            r"(?:dated?|signed(?: on)?|签[订署字]日期|^日期|签[订署]时间)[ :]*\Z", each.low[: mention.start]
        )
    ]
    return _own_day([each for each in said if _ITSELF.search(each.low)], order) or max(signed, default=None)


def _may_recite(low: str) -> bool:
    return any(word in low for word in _SIGNS_OF_A_RECITAL)


def _heading(opening: str, title: str | None) -> str:
    """The title and the lines around it, since a title may take several, or follow a letter's addresses."""
    lines = []
    for each in sentences_of(opening, _HEADING):
        own_name = re.match(r"(?:.*?\b)?this ((?:(?!is |\()\S+ ){1,14})", each.low + " ")
        if own_name:
            before = each.low[: own_name.start(1)]
            lines.append(
                own_name[1] if len(before) < 6 or _IS_A_SENTENCE.search(before) else before + own_name[1]
            )
        if not own_name and (capitals := _IN_CAPITALS.match(each.text)):
            lines.append(fold(capitals[0]))
        if (
            own_name
            or len(each.low) > 200
            or _IS_A_SENTENCE.search(each.low)
            or each.low.endswith("。")
            or re.match(r"1\.|whereas|鉴于|第一条|一、", each.low)
        ):
            break
        lines.append(each.low)
    subject = re.findall(r"(?m)^\W{0,3}(?:re|subject|主题|事由) ?:(.{0,200})", fold(opening[: 2 * _HEADING]))
    named = (line for line in lines if not re.search(r"[甲乙丙]方|公司$|地址|\d{5}$", line))
    return "\n".join([fold(title or "")[:300], *named, *subject]).strip()


def _kind(heading: str, low: str, recites_a_date: bool, short: bool) -> Kind | None:
    has_a_base = recites_a_date or bool(
        re.search(r"(?:签订|签署|订立)的", low)
        or re.search(
            rf"(?:under|pursuant to|governed by) the (?:\w+ ){{1,4}}{CONTRACT}|[原主]{CHINESE_CONTRACT}", low
        )
    )
    titled = next((kind for kind, words in _TITLED.items() if words.search(heading)), None)
    if titled or _RESTATED.search(heading):
        under_it = has_a_base and any(words.search(heading) for words in _TITLED_WITH_A_BASE.values())
        if titled or not under_it:
            return titled or Kind.RESTATEMENT
    if not (has_a_base or (references_in(low) and re.search(_THE_CONTRACT, low))):
        return None
    lines = heading.splitlines()
    for kind, words in _TITLED_WITH_A_BASE.items():
        if any(map(words.search, lines)) and (kind is Kind.RELATED or short or _DOING[kind].search(low)):
            needs_proof = kind is Kind.ASSIGNMENT and not re.search(r"novation|assumption|name|主体", heading)
            if not needs_proof or _DOING[kind].search(low) or "转让给" in low:
                return kind
    if not (
        short and (recites_a_date or re.search(r"签[订署]的|\b(?:our|the) \w+ (?:no|number)\b", low))
    ) or _replaces_it(low):
        return None
    return next((kind for kind in reversed(_DOING) if _DOING[kind].search(low)), None)


def _replaces_it(low: str) -> bool:
    """A new contract may end the one before it."""
    return bool(_STANDS_ALONE.search(low) and re.search(r"this agreement|本合同", low))


def _by_its_changes(opening: str, days: tuple[date, ...], order: DateOrder | None) -> Kind | None:
    """For a letter or a memorandum: whether it changes, or ends, another contract than itself."""
    for kind in (Kind.AMENDMENT, Kind.TERMINATION):
        for each in changes_in(opening, Recital(kind, days=days), order):
            low = fold(one_line(each.quote.text or ""))
            if each.value is None or each.tentative or each.doubt or _ITS_OWN_TERM.search(low):
                continue
            if each.field == ENDED and _ENDS_ANOTHER.search(fold(opening)):
                return Kind.TERMINATION
            if each.field in _KEY_TERMS and MAKES_A_CHANGE.search(low):
                return Kind.AMENDMENT
    return None


def _number(heading: str, only_its_own: bool = False) -> int | None:
    match = _NUMBERED.search(heading)
    if not match or (only_its_own and re.search(r"amended by|经", heading[: match.start()])):
        return None
    return int(value_of(next(group for group in match.groupdict().values() if group))) or None


def _days(mention: DateMention) -> Iterator[date]:
    return (date.fromisoformat(day) for day in (mention.value, mention.other) if day)


def _recited_months(sentence: Sentence) -> Iterator[str]:
    for match in _A_MONTH.finditer(sentence.low):
        month = int(match["month"]) if match["month"] else month_number(match["name"])
        yield f"{match['of'] or match['year']}-{month:02}"


def _is_recited(sentence: Sentence, mention: DateMention) -> bool:
    """Whether this is the date of another contract."""
    low, start = sentence.low, mention.start
    after = low[mention.end :]
    if ends_with(_LABELLED, low, start) or (
        _SIGNED_THEN.match(after)
        and (not low.isascii() or re.search(r"(?:\bon|as of|effective) (?:the )?\Z", low[:start]))
        and not _NOUN.search(low, 0, start)
    ):
        return True
    if re.search(r"》[^。;]{0,40}(?:签[订署]|订立)(?:日期|时间|于)[为:]*\Z", low[:start]):
        return True
    noun = next(reversed([*_NOUN.finditer(low, max(0, start - 300), start)]), None)
    if not noun or _CALLED_ITSELF.match(after):
        return False
    between = low[noun.end() : start]
    if re.search(r"\d{4},? (?:and )?(?:effective|with effect)", between) and re.search(
        r"\bamends?\b", low[: noun.start()]
    ):
        return False  # "...amend the Lease of 1 May 2020, effective 1 June 2024".
    if _ACTED_ON.search(low, 0, noun.start()) and re.fullmatch(
        r",? (?:with )?(?:effect|as|from|on).*", between
    ):
        return False
    if not (
        ends_with(_DATES_IT, low, start)
        or (between.endswith((" on ", " as of ")) and _ENTERED_INTO.search(low))
    ):
        return False
    if between.startswith('"'):  # A defined name, which stands for the noun before it.
        noun = next(reversed([*_NOUN.finditer(low, max(0, start - 400), noun.start() - 1)]), noun)
        if re.search(rf"{_INSTRUMENT}\"|\(this \"", low[noun.end() : start]):
            return False
    earlier = re.search(r"amended (?:\w+ ){0,3}\Z", low[: noun.start()])
    is_itself = ends_with(_OWN_NAME, low, noun.start()) or (
        re.fullmatch(_INSTRUMENT, noun[0]) and not earlier
    )
    return not (
        is_itself
        or _NEW_VERB.search(between)
        or re.search(r"\b(?:extend|renew|terminat|amend)\w*(?<!amended)", between)
    )


def _own_day(said: Sequence[Sentence], order: DateOrder | None) -> date | None:
    """The day on which it says that it takes effect, or else that on which it was made."""
    made = in_the_heading = None
    for each in said:
        about_itself = _ITSELF.search(each.low) or (each.span.start < _HEADING and len(each.low) < 70)
        opens = each.span.start < 2 * _HEADING and _OPENS.search(each.low)
        for mention in dates(each.text, order) if about_itself or opens else ():
            if _is_recited(each, mention) or re.match("之?前|到期|届满|止|[解终]", each.low[mention.end :]):
                continue
            day = date.fromisoformat(mention.value)
            if ends_with(_TAKES_EFFECT, each.low, mention.start) or _IN_FORCE_AFTER.match(
                each.low, mention.end
            ):
                return day
            if ends_with(_MADE, each.low, mention.start) and not re.search(
                r"expir|terminat\w+ on|终止|届满", each.low
            ):
                if opens or _ITSELF.search(each.low):
                    made = made or day
                else:  # A heading may give the base's date, and then its own.
                    in_the_heading = max(in_the_heading or day, day)
    return made or in_the_heading
