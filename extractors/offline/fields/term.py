"""Which durations are the stated term, the renewal term and the notice period."""

import re
from dataclasses import replace

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import BLANK, INSTRUMENT, ContractText
from clausebook.extractors.offline.cues import Candidate, Cue, FieldCues, Mention, best, decide, hidden, rank
from clausebook.extractors.offline.patterns import HintedPattern, lazy
from clausebook.facts import Finding
from clausebook.text.durations import durations

THIS = rf"(?:this|the) (?:[a-z-]+ ){{0,2}}(?:{INSTRUMENT}|engagement|appointment|tenancy|subscription)\b"
_RUNS = (
    r"(?:terminat(?:e|es)|expir(?:e|es)|ends?|ceases?|continues?|remains?|lasts?|govern|runs?|be "
    r"(?:valid|effective|for)"
    r"|in (?:full )?(?:force|effect)|is (?:valid|effective|for))\b"
)
CONTRACT_RUNS = rf"{THIS}(?:(?!\bmay\b).){{0,260}}\b{_RUNS}"
TERM_IS = (
    rf"(?<!during the )(?<!throughout the )\b(?:term|duration|period) (?:of {THIS}|hereof)"
    r"|(?<!during the )\b(?:initial|original|primary|contract|subscription|lease) (?:term|period)\b"
    r"|(?<!during )\bthe term(?: of [a-z\' ]{3,30})? (?:shall|will|is|commences|begins|starts)\b"
    r'|\bterm"? (?:shall )?mean|"(?:contract|agreement) (?:period|term)"'
)
NAMED_TERM = r'\([^()]{0,25}"(?:initial |original |primary )?term[.,]?"'
_FROM = (
    r"(?: period| term| anniversary)?,? ?(?:\([^()]{0,40}\) )?"
    r"(?:from|after|following|of|(?:commenc|beginn|start)ing \w+)"
)
_FROM_START = (
    rf"{_FROM} (?:and after )?(?:the |its |such |that )?(?:date (?:hereof|of this|first|set forth|of execution"
    rf"|above|signed)|effective date|commencement date|start date|execution|signing|{THIS})"
    r"| (?:period )?hereof"
)
_FROM_END = (
    rf"{_FROM} (?:(?!effective date|date hereof)[^,;(]){{0,45}}"
    r"(?:terminat|expir|cessation|ceas|disclos|receipt|separation|last day|end of|completion|closing)"
)
_RENEWING = r"\brenew|\bexten[ds]|successive|\bcontinue[^.]{0,30}thereafter|thereafter[^.]{0,60}continue"
_ANOTHER = (
    r"(?:successive|additional|further(?! force| effect)|subsequent|consecutive|another|renewal"
    r"|extension|succeeding)"
)
_IS_NOTICE = (
    r"'?s?'? ?(?:(?:prior|advance|previous|written|of|in) ){0,3}(?:notice|notification)"
    r"|'?s?'? (?:prior|before|in advance|preceding)"
)
_RESTRAINT = r"solicit|compet(?:e|ition)\b|standstill|\bhire\b|restricted period"
CHINESE_TERM = (
    r"(?:合[同约]|协议|租赁|服务|合作|委托|许可|借款|代理|聘用|承包|经销|授权|供货|履行)的?(?:有效)?期限?"
    r"|有效期|租期|为期|固定期限|初始期限"
)
CHINESE_OTHER_PERIOD = (
    r"(?:保密|质保|保修|保证|试用|免租|竞业|保质|付款|交货|交付|验收|索赔|异议|报价|保函|证书)"
    rf"(?:有效期|期|义务|责任|限制|时间|日期)(?:(?!{CHINESE_TERM})[^;。]){{0,60}}"
)
_CHINESE_RENEWING = r"续[约期签展租延]|顺延|延[长续]|展期"

TERM = FieldCues(
    topic=rf"{THIS}|{INSTRUMENT}|term|obligations|period|期|有效",
    english=(
        Cue("the contract runs", 2.5, before=CONTRACT_RUNS),
        Cue(
            "its obligations run",
            1,
            before=rf"(?:obligations|restrictions|undertakings)\b.{{0,160}}\b{_RUNS}",
        ),
        Cue(
            "all that is owed under it", 1, before=rf"(?:hereunder|herein),? (?:shall|will).{{0,40}}\b{_RUNS}"
        ),
        Cue("the term is", 3, before=TERM_IS),
        Cue("labelled", 4, just_before=r"(?:^|\. |initial |contract |agreement )(?:term|duration)[ :|]+"),
        Cue("a term of", 1.5, just_before=r"\bterm (?:of|shall be|is|will be) (?:a period of )?"),
        Cue("named the term", 2.5, just_after=rf"(?:(?!{_RENEWING}).){{0,140}}{NAMED_TERM}"),
        Cue("from the start", 2, just_after=_FROM_START),
        Cue(
            "for so long",
            0.7,
            just_before=r"(?:for|period of|until|on|upon|terminates?|expires?|lasts?) (?:an? |the )?",
        ),
        Cue("under its heading", 1.5, heading=r"(?:^|[.\d)] )(?:term|duration)(?: of \w+| and \w+)?[.:;]? "),
        Cue("from some ending", -4.5, just_after=_FROM_END),
        Cue("after something has ended", -4, just_after=r" (?:have|has) (?:elapsed|passed)"),
        Cue("what survives", -3.5, before=r"surviv(?:(?!agreement (?:shall|will))[^;]){0,200}$"),
        Cue(
            "after the term",
            -3,
            just_after=r" (?:thereafter|afterwards|after[,.])",
            before=r"\bduring\b|employment|\bwhile\b|long as",
        ),
        Cue("a restraint", -3, sentence=_RESTRAINT),
        Cue("a proviso", -1.5, before=r"provided,? (?:however|that)|except that"),
        Cue("a renewal", -5, before=rf"(?:renew|\bextended|{_ANOTHER} )[^;]{{0,70}}$"),
        Cue("a renewal, by its own words", -5, words=rf"{_ANOTHER}(?<!consecutive)|[ -]to[ -]"),
        Cue("a notice", -7, just_after=_IS_NOTICE),
        Cue("a deadline", -4, just_before=r"(?:within|first|last|every|each|less than|notice of) (?:the )?"),
        Cue("too short", -2.5, mark="short"),
        Cue("a payment", -2, before=r"\b(?:pay|paid|salary|severance|warrant|vest|insurance|records)"),
    ),
    chinese=(
        Cue("the term is", 5, just_before=rf"(?:{CHINESE_TERM})[^;。]{{0,60}}"),
        Cue("straight after", 1.5, just_before=r"(?:期限?|共计?|计)[为是: ]*"),
        Cue("valid for", 5, before="本(?:合[同约]|协议)", just_after="内?有效|[后内](?:终止|届满)"),
        Cue("another period", -6, just_before=CHINESE_OTHER_PERIOD),
        Cue("after the end", -6, just_before=r"(?:终止|届满|期满|解除|到期|结束)[^,;。]{0,6}"),
        Cue("a renewal", -6, just_before=rf"(?:{_CHINESE_RENEWING})[^;。]{{0,12}}"),
        Cue("a notice or a deadline", -6, just_before=r"提前|每|超过|逾期|期限?内[^;。]{0,40}"),
        Cue("a deadline", -3, just_after="[之以]?[内前](?!有效)"),
    ),
)
RENEWAL = FieldCues(
    topic=rf"{_RENEWING}|thereafter|additional|{_CHINESE_RENEWING}",
    english=(
        Cue(
            "renews for",
            2.5,
            before=rf"(?:{_RENEWING}|\bcontinues?(?=.*(?:{_ANOTHER}|from $)))[^;]{{0,130}}$",
            just_before=r"(?:for|by|of|on|from) [a-z\d(), -]{0,45}",
        ),
        Cue("one more", 2, just_before=rf"{_ANOTHER},? (?:\w+ ){{0,3}}\(?"),
        Cue("one more, by its own words", 2, words=rf"{_ANOTHER}|[ -]to[ -]|annual|yearly"),
        Cue("renews straight away", 1, just_before=r"\brenew(?:s|ed)? for "),
        Cue("by itself", 1.5, before="automatic"),
        Cue("rolls on afterwards", 2.5, words="[ -]to[ -]", sentence="thereafter"),
        Cue("renews, in other words", 3, mark="derived"),
        Cue(
            "named a renewal",
            2,
            just_after=r'[^.;]{0,90}"(?:renewal|extension|extended|additional) (?:term|period)',
        ),
        Cue(
            "labelled",
            6,
            just_before=r'(?:renewal|extension) (?:term|period)s?"?(?:[ :|]+| (?:of|is|means|shall be) )',
        ),
        Cue("of the contract", 1.5, sentence=rf"{THIS}|\bterm\b"),
        Cue(
            "no word of renewing",
            -2.5,
            sentence=r"^(?!.*(?:renew|exten[ds]|successive|[ -]to[ -](?:year|month)))",
        ),
        Cue("the first term", -5, just_before=r"(?:initial|original|primary) (?:term|period) (?:\w+ ){0,5}"),
        Cue("named the first term", -4, just_after=r'[^.;(]{0,70}\([^()]{0,12}"initial'),
        Cue("a notice", -7, just_after=_IS_NOTICE),
        Cue("a deadline", -5, just_before=r"(?:within|at least|less than|later than|more than) (?:the )?"),
        Cue("from some ending", -2, just_after=_FROM_END),
        Cue("too short", -3, mark="short"),
        Cue(
            "something else is extended",
            -3,
            before=rf"{_RESTRAINT}|warranty|\bcure\b|insurance|surviv|force majeure",
        ),
        Cue("a unit of time is defined", -6, before=r'(?:year|quarter|month)" (?:means|shall)'),
        Cue("only if both agree", -2.5, sentence=r"mutual|agreement of the parties"),
        Cue("only in some case", -1.5, before=r"in the event"),
    ),
    chinese=(
        Cue("renews for", 5, just_before=rf"(?:{_CHINESE_RENEWING})[^,;。]{{0,10}}"),
        Cue("each time", 4, just_before=r"每次[^,;。]{0,8}"),
        Cue("by itself", 1.5, before="自动"),
        Cue("a notice or a deadline", -6, just_before="提前|[满期]前|应[在于][^,;。]{0,10}"),
        Cue("something else is extended", -5, before=r"工期|交货|交付|保修|质保|付款|不可抗力"),
    ),
)
NOTICE = FieldCues(
    topic=r"noti[cf]|unless terminated|通知|提出|告知|异议",
    english=(
        Cue("a notice", 1.5, just_after=_IS_NOTICE),
        Cue(
            "notice of so long",
            1.5,
            just_before=r"notice(?: period)?(?: in writing)? (?:of|is|shall be) (?:\w+ ){0,3}",
        ),
        Cue("at least", 0.5, just_before=r"(?:at least|(?:less|later|fewer) than|minimum of) "),
        Cue("labelled", 6, just_before=r'notice period"?[ :|]+'),
        Cue(
            "stops a renewal",
            3.5,
            sentence=(
                r"renew|successive|automatically (?:be )?(?:extend|continu)|not to extend|[ -]to[ -]"
                r"(?:year|month)"
            ),
        ),
        Cue(
            "before the term ends",
            1.5,
            after=r"^[^.;]{0,70}(?:end|expir\w+|anniversary|termination) (?:date )?of [^.;]{0,30}(?:term|period|year)",
        ),
        Cue(
            "ends the contract",
            2,
            sentence=(
                rf"(?:terminate|cancel|end) {THIS}|(?:be|until|unless) (?:\w+ )?(?:terminated|cancell?ed)"
                r"|may terminate|terminable"
            ),
        ),
        Cue(
            "without cause",
            2,
            sentence=(
                r"without cause|convenience|for any reason|for no reason|at any time|without (?:giving )?"
                r"(?:a |any )?reason"
            ),
        ),
        Cue("open to either side", 0.5, sentence="either party|either of"),
        Cue(
            "for cause",
            -4,
            sentence=(
                r"breach|default|\bcure|remed(?:y|ied)|insolven|bankrupt|force majeure|\bfail|(?<!without )"
                r"(?<!or )\bcause\b(?! or)|change (?:of|in) control"
            ),
        ),
        Cue("only in some case", -1.5, before=r"\bif\b|in the event"),
        Cue("a deadline", -2, just_before="within ", just_after="(?! prior| before)"),
        Cue("counted from an event", -2.5, just_after=r" (?:after|of|following|from)\b"),
        Cue(
            "about something else",
            -3,
            before=r"insurance|\bpolic(?:y|ies)\b|\bprices?\b|\baudit|increase|\bfees?\b|assistance",
        ),
        Cue("about insurance", -4, after=r"insurance|\bpolic(?:y|ies)\b"),
        Cue(
            "nothing ends",
            -3,
            sentence=r"^(?!.*(?:terminat|cancel|renew|exten[ds]|\bend\b|expir|notice period))",
        ),
        Cue("a renewal", -6, just_before=r"(?:renew\w*|extend\w*) for [^,;]{0,40}(?:terms?|periods?) of "),
        Cue("a length of term", -5, just_after=r" (?:renewal |extension )?(?:terms?|periods?)\b"),
    ),
    chinese=(
        Cue("in advance", 2, just_before=r"(?:提前|[满期止]之?日?前)(?:至少|不少于)? ?"),
        Cue("so long before", 2, just_after="[之以]?前"),
        Cue("labelled", 6, just_before="通知期限?[为: ]+"),
        Cue("stops a renewal", 4, sentence=_CHINESE_RENEWING),
        Cue("ends the contract", 2.5, sentence="解除|终止|退租"),
        Cue("open to either side", 1.5, sentence="任何一方|任一方|随时|无需?须?理由"),
        Cue("for cause", -4, sentence="违反|逾期|违约(?!金|责任)|不可抗力|破产|试用期"),
        Cue("a length of term", -6, just_before=rf"(?:{_CHINESE_RENEWING}|期限?为|有效期)"),
    ),
)


_BLANK_LENGTH = HintedPattern(
    rf"{BLANK}\)?[ -]?(?:(?:calendar |business )?(?:year|month|week|day(?! of))|个?月(?! ?[{BLANK}\d日])"
    rf"|年(?! ?[{BLANK}\d月])|个?工作日|天|(?<![月]{BLANK})日)"
    rf"|(?:(?:term|period)(?: of this agreement)?(?: of| is| shall be|:)? |期限为)(?P<whole>{BLANK})"
    r"(?!\)?[ -]?(?:year|month|week|day|calendar|business|[个年月日天]))",
    hints=BLANK,
    reach=40,
)
_SUGGESTION = lazy(r"\[[^\[\]]{1,30}\]")
"""A length that a form proposes, still in its brackets."""
_RECURRING = HintedPattern(
    r"(?:renew\w*|extend\w*|successive) "
    r"(?:automatically |thereafter |for |on an? |additional ){0,3}(annual|yearly|monthly)"
    r"|(annual|yearly|monthly) renewal",
    hints="annual|yearly|monthly",
    reach=70,
)
_SAME_AGAIN = HintedPattern(
    r"(?:of (?:the same|equal|like) (?:length|duration)|like (?:term|period)s?)|相同期限|同等期限",
    hints="length|duration|like |期限",
    reach=15,
)


def lengths(case: Case) -> list[Mention]:
    """Every duration, and every blank left for one."""
    contract = case.once(ContractText)
    mentions = [Mention(*blank.span(blank.lastgroup or 0)) for blank in _BLANK_LENGTH.finditer(contract.low)]
    mentions += hidden(
        contract,
        before=r"(?<=term of )|(?<=period of )|(?<=periods of )|(?<=期限为)|(?<=有效期为)",
        after=r"\)?(?: ?\(\W{1,7}\))?[ -]?(?:(?:calendar |business )?(?:year|month|week|day)s?|个?月|[年天日])",
    )
    for length in durations(contract.low):
        start, end = length.start, length.end
        if not contract.chinese and (suggested := _SUGGESTION.match(contract.low, max(0, start - 1))):
            mentions.append(Mention(suggested.start(), max(end, suggested.end())))
            continue
        short = re.fullmatch(r"P(?:T\d+H|\d\d?D|\dW)", length.value)
        note = "Counted in business days." if length.working_days else None
        if length.other:
            note = f"The words and the figures disagree: {contract.text[start:end]}."
        marks = frozenset({"short"} if short else ())
        mentions.append(Mention(start, end, length.value, length.other, marks, note))
    return mentions


def stated_terms(case: Case) -> list[Candidate]:
    return rank(case.once(ContractText), case.once(lengths), TERM)


def renewal_term(case: Case) -> Finding:
    contract = case.once(ContractText)
    derived = frozenset({"derived"})
    mentions = [
        Mention(*word.span(word.lastindex or 0), "P1M" if "monthly" in word[0] else "P1Y", marks=derived)
        for word in _RECURRING.finditer(contract.low)
    ]
    if first := best(case.once(stated_terms)):
        note = "As long as the initial term."
        mentions += [
            replace(first.mention, start=same.start(), end=same.end(), marks=derived, note=note)
            for same in _SAME_AGAIN.finditer(contract.low)
        ]
    return decide(contract, rank(contract, [*case.once(lengths), *mentions], RENEWAL))


def notice_period(case: Case) -> Finding:
    contract = case.once(ContractText)
    return decide(contract, rank(contract, case.once(lengths), NOTICE))


def termination_notice(case: Case) -> Finding:
    contract = case.once(ContractText)
    ranked = rank(contract, case.once(lengths), NOTICE)
    return decide(
        contract, [c for c in ranked if c.cues.isdisjoint({"stops a renewal", "before the term ends"})]
    )


FIELDS = (
    FieldSpec(
        "termination_notice",
        termination_notice,
        topic=r"noti[cf]|inform|prior|before|advance|通知|告知|提前|提出",
        signs=(rf"terminat~~{signs.PERIOD}~notice|notice~{signs.PERIOD}~~terminat|提前~通知",),
    ),
    FieldSpec(
        "renewal_term",
        renewal_term,
        topic=r"renew|exten|successive|additional|further|thereafter|continu|续|延",
        signs=signs.RENEWAL,
    ),
    FieldSpec(
        "notice_period",
        notice_period,
        topic=r"noti[cf]|inform|prior|before|advance|通知|告知|提前|提出",
        signs=(*signs.RENEWAL, rf"terminat~~{signs.PERIOD}~notice|notice~{signs.PERIOD}~~terminat|提前~通知"),
    ),
)
