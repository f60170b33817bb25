"""Which durations are the stated term, the renewal term and the two notice periods."""

import re
from dataclasses import replace

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import INSTRUMENT, ContractText, layout
from clausebook.extractors.offline.cues import SUBJECTS, Cue, Mention, Ranker
from clausebook.extractors.offline.decision import HAND_OVER_FROM, KEEP_FROM, Choice, choose, read
from clausebook.extractors.offline.mentions import lengths
from clausebook.extractors.offline.subjects import Subject
from clausebook.facts import Finding, State
from clausebook.text.patterns import HintedPattern, lazy
from clausebook.text.renewal import denies_automatic_renewal

THIS = rf"(?:this|the) (?:[a-z-]+ ){{0,2}}(?:{INSTRUMENT}|engagement|appointment|tenancy|subscription)\b"
_RUNS = (
    r"(?:terminat(?:e|es)|expir(?:e|es)|ends?|ceases?|continues?|remains?"
    r"|lasts?|lapses?|subsists?|endures?|stays?|govern|runs?|be "
    r"(?:valid|effective|binding|in place|for)"
    r"|in (?:full )?(?:force|effect)|is (?:valid|effective|good|binding|for)|ha(?:s|ve) an? (?:\w+ )?(?:term|duration)"
    r"|(?:made|concluded|entered into|granted) for)\b"
)
CONTRACT_RUNS = rf"{THIS}(?:(?!\bmay\b).){{0,260}}\b{_RUNS}"
TERM_IS = (
    rf"(?<!during the )(?<!throughout the )\b(?:term|duration|period) (?:of {THIS}|hereof)"
    r"|(?<!during the )\b(?:initial|original|primary|contract|subscription|lease) (?:term|period)\b"
    r"|(?<!during )\bthe term(?: of [a-z\' ]{3,30})? (?:shall|will|is|commences|begins|starts)\b"
    r'|\bterm"? (?:shall )?mean|"(?:contract|agreement) (?:period|term)"|\b(?:fixed|minimum) term\b'
    r"|\b(?:employment|consulting|service|engagement|licen[cs]e|agreement"
    r"|hire|rental) (?:term|period)\W{0,2}(?:shall|will|is|means)"
)
TERM_ANNOUNCED = (
    rf"\A(?=.*:\W{{0,4}}(?:\w\W{{1,3}})?$).*?(?:{CONTRACT_RUNS}"
    rf"|{TERM_IS})[^.]{{0,140}}:\W{{0,4}}(?:\w\W{{1,3}})?$"
)
NAMED_TERM = r'\([^()]{0,25}"(?:initial |original |primary )?term[.,]?"'
_FROM = (
    r"(?: period| term| anniversary)?,? ?(?:\([^()]{0,40}\) )?"
    r"(?:from|after|following|of|(?:commenc|beginn|start)ing \w+)"
)
_FROM_START = (
    rf"{_FROM} (?:and after )?(?:the |its |such |that )?(?:agreement date"
    r"|date (?:hereof|of this|first|set forth|of execution"
    rf"|above|signed)|effective date|commencement date|start date|execution|signing|{THIS})"
    r"| (?:period )?hereof"
)
_FROM_END = (
    rf"{_FROM} (?:(?!effective date|date hereof)[^,;(]){{0,45}}"
    r"(?:terminat|expir|cessation|ceas|disclos|receipt|separation|last day|end of|completion|closing)"
)
_RENEWING = (
    r"\brenew|\bexten[ds]|\bprolong|\broll(?:s|ed)? (?:over|on)|successive"
    r"|\bcontinue[^.]{0,30}thereafter|thereafter[^.]{0,60}continue"
)
_ANOTHER = (
    r"(?:successive|additional|further(?! force| effect)|subsequent|consecutive|another|renewal"
    r"|extension|succeeding)"
)
_IS_NOTICE = (
    r"'?s?'? ?(?:(?:prior|advance|previous|written|of|in) ){0,3}(?:notice|notification)"
    r"|'?s?'? (?:prior|before(?:hand)?|earlier|in advance|preceding|ahead)"
)
_TELLING = (
    r"noti[cf]|\b(?:tell|inform|advise)(?:s|ing)?\b|\bopts?[ -]out|for convenience|stop a renewal|intimation|warning"
    r"|terminat|cancel|\bobject|in writing"
)
SECRECY = r"confidential|secre[ct]|disclos|proprietary"
_RESTRAINT = r"solicit|compet(?:e|ition)\b|standstill|\bhire\b|restricted period"
CHINESE_TERM = (
    r"(?:合[同约]|协议|契约|租[赁用]|服务|合[作伙营]|委[托任]|许可"
    r"|[借贷]款|代理|聘[用任请]|承[包租]|经[销营]|授权|供[货应]"
    r"|履行|特许|加盟|订阅|保管|仓储|管理|派遣|顾问|代言|劳[动务]|使用|维[护保]"
    r"|运输|赞助)的?(?:有效|存续)?(?:期(?!满|届)[限间間]?|年限)"
    r"|(?:服务|合作|合同|租赁|委托)(?:时间|周期|起止)|存续期"
    r"|有效期|[租聘任年]期(?!满|届)|为期|固定期限|初始期限|(?:^|[ 、条])期限"
)
CHINESE_OTHER_PERIOD = (
    r"(?:保密|质保|保修|保证|试用|免租|竞业|保质|付款|交货|交付|验收|索赔|异议|报价"
    r"|保函|证书|培训|担保|债务|装修|缺陷|实习|过渡|宽限|注册|专利)"
    rf"(?:有效期|履行期|期|义务|责任|限制|时间|日期)(?:(?!{CHINESE_TERM})[^;。]){{0,60}}"
)
_CHINESE_RENEWING = r"续[约期签展租延订聘]|顺延|延[长续展期]|展[期延]"

_RECURRING = HintedPattern(
    r"(?:renew\w*|extend\w*|successive) "
    r"(?:automatically |thereafter |for |on an? |additional ){0,3}(annual|yearly|monthly|quarterly)"
    r"|(annual|yearly|monthly) renewal"
    r"|(?:renew|extend)\w* (?:automatically |tacitly )?((?:each|every) (?:year|month))|(逐年|逐月)(?=自动|[续顺])",
    hints="annual|yearly|monthly|quarterly|each year|every year|each month|every month|逐",
    reach=70,
)
_SAME_AGAIN = HintedPattern(
    r"(?:of (?:the same|equal|like) (?:length|duration)|like (?:term|period)s?|(?<=for )the same (?:period|length))"
    r"|相同期限|同等期限",
    hints="length|duration|like |same period|期限",
    reach=20,
)


_ROLLING = lazy(r"(year|month|week)[ -]to[ -]\1")
_ABOUT_SECRECY = lazy(r"non-?\s?disclosure|confidential(?:ity| disclosure| information)|secrecy|\bnda\b|保密")


def _lengths(case: Case) -> list[Mention]:
    return case.once(lengths)


def _terms(case: Case) -> list[Mention]:
    """In an NDA, how long its duties last is its term. In any other contract it is not."""
    low = case.once(ContractText).low
    opening = low[: min(600, case.once(layout).preamble.end)].replace("confidential information has", "")
    often = low.count("confidential information") + low.count("evaluation material") > len(low) / 700
    marks = {"in an NDA": often or _ABOUT_SECRECY.search(opening)}
    return [each.marked(marks) for each in case.once(lengths) if not _ROLLING.match(low, each.start)]


def _length_of(recurring: str) -> str:
    return "P1M" if re.search("month|月", recurring) else "P3M" if "quarter" in recurring else "P1Y"


def _renewals(case: Case) -> list[Mention]:
    """Also "renews annually", and "for terms of the same length"."""
    low, marks = case.once(ContractText).low, frozenset({"derived"})
    mentions = [
        Mention(*word.span(word.lastindex or 0), _length_of(word[0]), marks=marks)
        for word in _RECURRING.finditer(low)
    ]
    for same in _SAME_AGAIN.finditer(low):
        if (first := case.once(stated_term)) and first.probability >= KEEP_FROM:
            doubt = None if first.probability >= HAND_OVER_FROM else "The initial term is not certain."
            note = "As long as the initial term."
            mentions.append(
                replace(
                    first.mention, start=same.start(), end=same.end(), marks=marks, note=note, doubt=doubt
                )
            )
    return [*(each for each in case.once(lengths) if not _is_not_renewed(case, each)), *mentions]


def _is_not_renewed(case: Case, length: Mention) -> bool:
    """As in "one year, without automatic renewal"."""
    contract = case.once(ContractText)
    first, last = contract.sentence(length.start, length.end)
    denied = denies_automatic_renewal(contract.low[length.end : min(last, length.end + 60)])
    return bool(denied) and not re.search(
        f"{_RENEWING}|{_CHINESE_RENEWING}", contract.low[max(first, length.start - 400) : length.start]
    )


TERM = Ranker(
    "term",
    _terms,
    topic=rf"{INSTRUMENT}|engagement|tenancy|subscription|term|obligations|period|期|有效|duration|matur"
    r"|expire|continues|lasts|\blease|appoint"
    r"|rental|\bhire|ship\b|tenure|\bruns?\b|valid|subsist|employ|\bloan|length|共|计|时间|租",
    english=(
        *SUBJECTS,
        Cue("the contract itself runs", before=rf"\b{_RUNS}[^;]{{0,60}}$", subject=Subject.CONTRACT),
        Cue("something else runs", before=rf"\b(?:{_RUNS}|term of)", subject=Subject.OTHER),
        Cue(
            "the contract's length is",
            just_before=r"\b(?:is|be|for)(?: an?| a period of)? ",
            subject=Subject.CONTRACT,
        ),
        Cue("labelled as its length", label="term|duration|period|length|validity", subject=Subject.CONTRACT),
        Cue("an agreement of so long", just_after=rf"\)? (?:initial )?(?:{INSTRUMENT}|engagement|term)\b"),
        Cue("entered into for", before=rf"enter\w* into {THIS} for (?:an? \w+ of )?$"),
        Cue(
            "appointed for",
            before=r"\b(?:appoint|engag|retain|employ|hire|leas)(?:e?s|ed)\b[^;]{0,80} for (?:an? (?:\w+ ){1,2}of )?$",
        ),
        Cue("within a condition", before=r"\b(?:if|unless|should|in the event)\b[^,;]*$"),
        Cue("at most", just_before=r"(?:up to|(?:not? |to )(?:more than|exceed)) "),
        Cue("the contract runs", before=CONTRACT_RUNS),
        Cue(
            "its obligations run",
            before=rf"(?:obligations|restrictions|undertakings)\b.{{0,160}}\b{_RUNS}",
        ),
        Cue("all that is owed under it", before=rf"(?:hereunder|herein),? (?:shall|will).{{0,40}}\b{_RUNS}"),
        Cue("the term is", before=TERM_IS),
        Cue(
            "labelled",
            just_before=r"(?:^|\. |initial |contract |agreement )(?:term|duration)[ :|]+",
        ),
        Cue(
            "straight after its heading", just_before="^", earlier=r"(?:term|duration|length)(?: of \w+)?\W*$"
        ),
        Cue(
            "a term of",
            just_before=rf"\b(?:term|duration)(?: of {THIS}| hereof)? (?:of|shall be"
            r"|is|will be) (?:for )?(?:a period of )?",
        ),
        Cue("named the term", just_after=rf"(?:(?!{_RENEWING}).){{0,140}}{NAMED_TERM}"),
        Cue("from the start", just_after=_FROM_START),
        Cue(
            "for so long",
            just_before=r"(?:for|period of|until|on|upon|terminates?|expires?|lasts?) (?:an? |the )?",
        ),
        Cue("under its heading", heading=r"(?:^|[.\d)] )(?:term|duration)(?: of \w+| and \w+)?[.:;]? "),
        Cue("from some ending", just_after=_FROM_END),
        Cue("after something has ended", just_after=r" (?:have|has) (?:elapsed|passed)"),
        Cue("what survives", before=r"surviv(?:(?!agreement (?:shall|will))[^;]){0,200}$"),
        Cue(
            "after the term",
            just_after=r" (?:thereafter|afterwards|after[,.])",
            before=r"\bduring\b|employment|\bwhile\b|long as",
        ),
        Cue("a restraint", sentence=_RESTRAINT),
        Cue("a proviso", before=r"provided,? (?:however|that)|except that"),
        Cue("a renewal", before=rf"(?:renew|\bextended|{_ANOTHER} )[^;]{{0,70}}$"),
        Cue("a renewal, by its own words", words=rf"{_ANOTHER}(?<!consecutive)|[ -]to[ -]"),
        Cue("a notice", just_after=_IS_NOTICE),
        Cue("a deadline", just_before=r"(?:within|first|last|every|each|less than|notice of) (?:the )?"),
        Cue("secrecy", before=SECRECY, unless_mark="in an NDA"),
        Cue("secrecy follows", after=rf"^[^.;]{{0,120}}(?:{SECRECY})", unless_mark="in an NDA"),
        Cue("under secrecy's heading", heading=SECRECY, unless_mark="in an NDA"),
        Cue(
            "an NDA's duties run",
            before=rf"(?:obligations?|restrictions|undertakings|provisions)\b.{{0,160}}\b{_RUNS}",
            mark="in an NDA",
        ),
        Cue(
            "another term",
            before=r"\b(?:term|period|duration) of (?!this|the (?:\w+ )?(?:agreement|contract|lease|licen)"
            r"|an? |\W|$)\w+(?: \w+){0,4} (?:shall|will|is)",
        ),
        Cue(
            "another period",
            sentence=r"transition|wind[ -]down|sell[ -]off|warrant(?:y|s)\b|\bcure"
            r"|remed|probation|interest period|force majeure|defect",
        ),
        Cue(
            "beyond the term",
            before=r"(?:during|throughout|for) the (?:\w+ )?(?:term|period"
            r"|duration)[^;]{0,70}\b(?:and|plus)\b[^;]{0,40}$",
        ),
        Cue("once it has ended", before=r"(?:upon|after|following|on) (?:a |any |the )?(?:terminat|expir)"),
        Cue(
            "opens with the end",
            before=r"^[\W\d]*(?:upon|after|following|on|notwithstanding|in the event of) (?:\w+ )?(?:terminat|expir)",
        ),
        Cue("the contract may be ended", before=r"\bmay (?:\w+ ){0,2}(?:terminat|cancel)|right to terminate"),
        Cue("from a notice", just_after=rf"{_FROM} [^,;(]{{0,40}}notice"),
        Cue("a deadline for work", before=r"complet(?:e|ed|ion)\b|\bdeliver"),
        Cue(
            "the term was announced",
            earlier=TERM_ANNOUNCED,
        ),
        Cue("the term was given earlier", earlier=rf"(?:{TERM_IS})[^.]{{0,80}}(?:years?|months?)\b"),
        Cue(
            "an initial term",
            just_before=r"(?:initial|original|primary|fixed|minimum)(?: \w+)? (?:term"
            r"|period) (?:\w+ ){0,5}\(?|initial ",
        ),
        Cue("the later of two", before=r"(?:later|longer|last) (?:of|to occur)"),
        Cue(
            "the contract ends after",
            before=rf"{THIS}[^;]{{0,70}}\b(?:terminat|expir|end|ceas)[^;]{{0,70}}$",
            just_after=_FROM_START,
        ),
        Cue("the earlier of two", before=r"earli\w+ (?:to occur )?of\b", just_after=_FROM_START),
        Cue("an NDA ends", before=r"\b(?:terminate|expire|cease)", just_after=_FROM_START, mark="in an NDA"),
        Cue("runs from the start", before=rf"{CONTRACT_RUNS}|{TERM_IS}", just_after=_FROM_START),
        Cue("a year is defined", before=r'(?:year|quarter|month)" (?:means|shall)'),
        Cue(
            "a loan matures",
            before=r'(?:maturity|termination|repayment) date"? (?:means|shall)'
            r"|\bmatures?\b|(?:loan|facility)[^.;]{0,40}(?:term|tenor)",
        ),
        Cue("a payment", before=r"\b(?:pay|paid|salary|severance|warrant|vest|insurance|records)"),
    ),
    chinese=(
        *SUBJECTS,
        Cue("the term is", just_before=rf"(?:{CHINESE_TERM})[^;。]{{0,60}}"),
        Cue("straight after", just_before=r"(?:期限?|共计?|计)[为是: ]*"),
        Cue("valid for", before="本(?:合[同约]|协议)", just_after="内?有效|[后内](?:终止|届满)"),
        Cue("another period", just_before=CHINESE_OTHER_PERIOD),
        Cue("after the end", just_before=r"(?:终止|届满|期满|解除|到期|结束)[^,;。]{0,6}"),
        Cue("a renewal", just_before=rf"(?:{_CHINESE_RENEWING})[^;。]{{0,12}}"),
        Cue("a notice or a deadline", just_before=r"提前|每|超过|逾期|期限?内[^;。]{0,40}"),
        Cue("sums up two dates", just_before=r"日止?[,( ]*(?:为期|共计?|合?计|期限为?|即)?"),
        Cue("of a trial period", before="试用期|免租期"),
        Cue("under its heading", heading=CHINESE_TERM),
        Cue("the term is, at once", just_before=rf"(?:{CHINESE_TERM})[为是共计暂定:| ]*"),
        Cue("of the contract", before="本(?:合[同约]|协议|契约)"),
        Cue("a time for work", just_before=r"(?:工期|完成|交付|培训)[^,;。]{0,8}"),
        Cue("something else lasts", just_after="[的之]"),
        Cue("an NDA's duties run", just_before=r"保密(?:义务|期限?)[^;。]{0,24}", mark="in an NDA"),
        Cue("a deadline", just_after="[之以]?[内前](?!有效)"),
    ),
)
RENEWAL = Ranker(
    "renewal",
    _renewals,
    topic=rf"{_RENEWING}|thereafter|additional|further|another|option|automatic|\bnew\b|carr(?:y|ies) on"
    rf"|{_CHINESE_RENEWING}",
    english=(
        *SUBJECTS,
        Cue(
            "the nearest verb renews",
            just_before=rf"(?:{_RENEWING})\w*(?:(?!unless|noti[cf]|provided)[^;]){{0,45}}",
        ),
        Cue(
            "renews for",
            before=rf"(?:{_RENEWING}|\bcontinues?(?=.*(?:{_ANOTHER}|from $)))[^;]{{0,130}}$",
            just_before=r"(?:for|by|of|on|from) [a-z\d(), -]{0,45}",
        ),
        Cue("one more", just_before=rf"{_ANOTHER},? (?:\w+ ){{0,3}}\(?"),
        Cue("one more, by its own words", words=rf"{_ANOTHER}|[ -]to[ -]|annual|yearly|each|every|more"),
        Cue("renews straight away", just_before=r"\brenew(?:s|ed)? for "),
        Cue("by itself", before="automatic|tacit"),
        Cue("rolls on afterwards", words="[ -]to[ -]", sentence="thereafter"),
        Cue(
            "named a renewal",
            just_after=r'[^.;]{0,90}"(?:renewal|extension|extended|additional) (?:term|period)',
        ),
        Cue(
            "labelled",
            just_before=r'(?:renewal|extension) (?:term|period)s?"?(?:[ :|]+| (?:of|is|means|shall be) )',
        ),
        Cue("of the contract", sentence=rf"{THIS}|\bterm\b"),
        Cue(
            "no word of renewing",
            sentence=rf"^(?!.*(?:{_RENEWING}|[ -]to[ -](?:year|month)))",
        ),
        Cue("the first term", just_before=r"(?:initial|original|primary) (?:term|period) (?:\w+ ){0,5}"),
        Cue("named the first term", just_after=r'[^.;(]{0,70}\([^()]{0,12}"initial'),
        Cue("a notice", just_after=_IS_NOTICE),
        Cue("a deadline", just_before=r"(?:within|at least|less than|later than|more than) (?:the )?"),
        Cue("from some ending", just_after=_FROM_END),
        Cue(
            "something else is extended",
            before=rf"{_RESTRAINT}|warranty|\bcure\b|insurance|surviv|force majeure",
        ),
        Cue("a unit of time is defined", before=r'(?:year|quarter|month)" (?:means|shall)'),
        Cue("the contract renews", before=rf"(?:{THIS}|\bterm\b|\bit\b)[^;]{{0,90}}(?:renew|extend)"),
        Cue("as long as before", words="same|equal|like"),
        Cue("an option", before=r"\b(?:may|option|right to|elect)"),
        Cue("nothing renews before it", before=rf"^(?!.*(?:{_RENEWING}|thereafter|continu))"),
        Cue(
            "a term follows", just_after=r"\)? ?(?:each|renewal|extension|terms|periods|increments|at a time)"
        ),
        Cue("after the first term", sentence=r"initial (?:term|period)|thereafter"),
        Cue("on a start", just_after=_FROM_START),
        Cue("only if both agree", sentence=r"mutual|agreement of the parties"),
        Cue("only in some case", before=r"in the event"),
    ),
    chinese=(
        Cue("renews for", just_before=rf"(?:{_CHINESE_RENEWING})[^,;。]{{0,10}}"),
        Cue("year by year", words="逐"),
        Cue("each time", just_before=r"每次[^,;。]{0,8}"),
        Cue("by itself", before="自动"),
        Cue("a notice or a deadline", just_before="提前|[满期]前|应[在于][^,;。]{0,10}"),
        Cue(
            "as one more term",
            just_after=r"为一[期个]|[,。]?(?:[以依]此类推|其[后後]亦同)",
            sentence=_CHINESE_RENEWING,
        ),
        Cue("so long before", just_after="[之以]?[前内]"),
        Cue("the term is", just_before=rf"(?:{CHINESE_TERM})[为是共计:| ]*"),
        Cue("something else is extended", before=r"工期|交货|交付|保修|质保|付款|不可抗力"),
    ),
)
NOTICE = Ranker(
    "notice to stop a renewal",
    _lengths,
    topic=rf"{_TELLING}|unless (?:termin|cancel)|\bunless\b.*\b(?:prior|before)|通知|提出|告知|异议|[满期束]前",
    english=(
        Cue("said of something else", subject=Subject.OTHER, before=_RENEWING),
        Cue("labelled as a notice", label="notice"),
        Cue("labelled as for convenience", label="convenience|without cause|terminat|cancel"),
        Cue("labelled as for a renewal", label="renew"),
        Cue(
            "ends so long after a notice", just_after=rf"{_FROM} [^,;(]{{0,40}}notice", before="terminat|end"
        ),
        Cue(
            "for cause, straight after",
            just_after=r"[^,;]{0,40}notice[^,;]{0,30} (?:if|where|when|for (?!any|no |conv)|in the event)",
        ),
        Cue("for cause, straight before", just_before=r"\b(?:for|with) (?:good |just )?cause,? [^,;]{0,30}"),
        Cue("a notice", just_after=_IS_NOTICE),
        Cue(
            "notice of so long",
            just_before=r"notice(?: period)?(?: in writing)? (?:of|is|shall be) (?:\w+ ){0,3}",
        ),
        Cue("at least", just_before=r"(?:at least|(?:less|later|fewer) than|minimum of) "),
        Cue("labelled", just_before=r'notice period"?[ :|]+'),
        Cue(
            "stops a renewal",
            sentence=(
                r"renew|successive|automatically (?:be )?(?:extend|continu)"
                r"|not to extend|prolong|rolls? over|[ -]to[ -]"
                r"(?:year|month)"
            ),
        ),
        Cue(
            "before the term ends",
            after=r"^[^.;]{0,70}(?:end|expir\w+|anniversary|termination) (?:date )?of [^.;]{0,30}(?:term|period|year)"
            r"|^ before (?:expir|(?:it|the term) (?:ends|expires))",
        ),
        Cue(
            "ends the contract",
            sentence=(
                rf"(?:terminate|cancel|end) {THIS}|(?:be|until|unless) (?:\w+ )?(?:terminated|cancell?ed)"
                r"|may (?:terminate|cancel (?:by|on|upon|with)|withdraw (?:by|on|upon|with))|terminable"
            ),
        ),
        Cue(
            "without cause",
            sentence=(
                r"without cause|convenience|for any reason|for no reason|at any time|without (?:giving )?"
                r"(?:a |any )?reason"
            ),
        ),
        Cue("open to either side", sentence="either party|either of"),
        Cue(
            "for cause",
            sentence=(
                r"breach|default|\bcure|remed(?:y|ied)|insolven|bankrupt|force majeure|\bfail|(?<!without )"
                r"(?<!or )\bcause\b(?! or)|change (?:of|in) control"
            ),
        ),
        Cue("only in some case", before=r"\bif\b(?! (?:neither|no ))|in the event|^[\W\d]*should\b"),
        Cue("a deadline", just_before="within ", just_after="(?! prior| before)"),
        Cue("counted from an event", just_after=r" (?:after|of|following|from)\b"),
        Cue(
            "about something else",
            before=r"insurance|\bpolic(?:y|ies)\b|\bprices?\b|\baudit|increase|\bfees?\b|assistance",
        ),
        Cue("about insurance", after=r"insurance|\bpolic(?:y|ies)\b"),
        Cue(
            "nothing ends",
            sentence=r"^(?!.*(?:terminat|cancel|renew|exten[ds]|\bends?\b|expir"
            r"|notice period|notice:|opts? out|walk away|may withdraw))",
        ),
        Cue("a renewal", just_before=r"(?:renew\w*|extend\w*) for [^,;]{0,40}(?:terms?|periods?) of "),
        Cue(
            "the sentence before renews",
            earlier=r"(?:renew|successive|automatically (?:be )?(?:extend|continu))[^.]{0,200}\. ?$",
        ),
        Cue(
            "not to renew",
            sentence=r"non-?renew|not (?:\w+ ){0,3}(?:renew|extend|continue)|to stop|prevent|opts? out",
        ),
        Cue(
            "unless notice is given",
            before=r"\b(?:unless|absent|save where|if neither|if no)\b(?! (?:earlier|sooner|otherwise))[^;]{0,200}$",
        ),
        Cue(
            "notice to renew",
            sentence=r"\b(?:may|option to|right to|intent\w* to|wish\w* to"
            r"|desir\w+ to|elect\w* to) (?:be )?(?:renew|extend)",
        ),
        Cue(
            "renews for so long",
            just_before=rf"(?:{_ANOTHER}|renew\w* for|extend\w* (?:for|by))(?: (?:an?|terms?|periods?|of)){{0,3}} \(?",
        ),
        Cue(
            "a plain notice after the renewal",
            earlier=r"(?:automatic|successive)[^.]{0,200}\. ?$",
            sentence=r"^(?!.*(?:terminate|breach|default|any time|\bprices?\b|\bfees?\b))",
        ),
        Cue("an anniversary", words="anniversary"),
        Cue(
            "renews by itself, unless",
            sentence=r"(?:automatic|successive|renew|extend|prolong|rolls? over).*(?:unless|save where)"
            r"|unless.*(?:renew|extend)",
            just_after=_IS_NOTICE,
        ),
        Cue(
            "then until notice",
            before=r"thereafter.*until|until (?:\w+ )?terminated|until either",
            just_after=_IS_NOTICE,
        ),
        Cue(
            "ends it on notice",
            before=rf"(?:terminate|cancel|end) (?:{THIS}|it\b)|{THIS} (?:may|can) be (?:terminated|cancell?ed)",
            just_after=_IS_NOTICE,
        ),
        Cue(
            "a part is ended",
            before=r"(?:terminate|cancel) (?:any|an?|such|its"
            r"|the (?!agreement|contract|lease|term|employ|engage|tenancy))",
        ),
        Cue(
            "with or without cause",
            sentence=r"with or without|without cause|for convenience|for any reason|for no reason",
        ),
        Cue("a list of causes", earlier=r"(?:following|as follows|if|event)[^.]{0,30}:"),
        Cue("under the heading of convenience", heading=r"convenience|without cause|voluntary|at will"),
        Cue("a length of term", just_after=r" (?:renewal |extension )?(?:terms?|periods?)\b"),
    ),
    chinese=(
        Cue("in advance", just_before=r"(?:提前|[满期止]之?日?前)(?:至少|不少于)? ?"),
        Cue("so long before", just_after="[之以]?前"),
        Cue("labelled", just_before="通知期限?[为: ]+"),
        Cue("stops a renewal", sentence=_CHINESE_RENEWING),
        Cue("ends the contract", sentence="解除|终止|退租"),
        Cue("open to either side", sentence="任何一方|任一方|随时|无需?须?理由"),
        Cue("for cause", sentence="违反|逾期|违约(?!金|责任)|不可抗力|破产|试用期"),
        Cue("before the term ends", sentence=r"(?:[期届]满|到期|结束)[^,;。]{0,12}前"),
        Cue(
            "says no",
            sentence=r"不再?[愿予]?续|异议|反[对對]|未[^。]{0,16}(?:通知|提出)|[没无]有?[^。]{0,8}提出",
        ),
        Cue("asks to renew", sentence=r"(?:[需要求欲拟愿]|申请|提出|继续)(?:续|承租)|优先"),
        Cue("the sentence before renews", earlier=r"自动[续顺延][^。]{0,30}。 ?$"),
        Cue(
            "nothing ends",
            sentence=rf"^(?!.*(?:解除|终止|退[租出]|辞职|[期届]满|到期|通知期|{_CHINESE_RENEWING}))",
        ),
        Cue("a notice follows", just_after=r"[^,;。]{0,14}(?:通知|告知|提出)"),
        Cue("only in probation", just_before=r"试用期[^,;。]{0,12}"),
        Cue("about something else", sentence=r"涨价|调[价整]|送货|检查|维[修护]|出售"),
        Cue("a deadline", just_before=r"[后後起][^,;。]{0,2}"),
        Cue("a length of term", just_before=rf"(?:{_CHINESE_RENEWING}|期限?为|有效期)"),
    ),
)
TERMINATION = replace(NOTICE, name="notice to terminate", topic=rf"{_TELLING}|通知|提出|告知")
"""The same cues, with weights of their own."""


def stated_term(case: Case) -> Choice | None:
    return choose(case, "term", TERM)


def renewal_term(case: Case) -> Finding:
    return read(case, "renewal_term", RENEWAL)


def notice_period(case: Case) -> Finding:
    stops_renewal = read(case, "notice_period", NOTICE)
    if stops_renewal.facts[0].state is not State.NOT_FOUND:
        return stops_renewal
    taught = "notice_period" in case.learned
    ends = read(case, "notice_period", TERMINATION) if taught else case.finding("termination_notice")
    if ends.value is None:
        return ends if ends.facts[0].span else stops_renewal
    if stops_renewal.facts[0].span:
        reason = "The contract may also have a notice that stops a renewal."
        return Finding.of(replace(ends.facts[0], confidence=stops_renewal.facts[0].confidence, reason=reason))
    return ends


def termination_notice(case: Case) -> Finding:
    return read(case, "termination_notice", TERMINATION)


FIELDS = (
    FieldSpec(
        "termination_notice",
        termination_notice,
        rankers=(TERMINATION,),
        topic=r"noti[cf]|inform|prior|before|advance|通知|告知|提前|提出",
        signs=(rf"terminat~~{signs.PERIOD}~notice|notice~{signs.PERIOD}~~terminat|提前~通知",),
    ),
    FieldSpec(
        "renewal_term",
        renewal_term,
        rankers=(RENEWAL,),
        topic=r"renew|exten|successive|additional|further|thereafter|continu|续|延",
        signs=signs.RENEWAL,
    ),
    FieldSpec(
        "notice_period",
        notice_period,
        rankers=(NOTICE, TERMINATION),
        derived_from=("termination_notice",),
        topic=r"noti[cf]|inform|prior|before|advance|通知|告知|提前|提出",
        signs=(*signs.RENEWAL, rf"terminat~~{signs.PERIOD}~notice|notice~{signs.PERIOD}~~terminat|提前~通知"),
    ),
)
