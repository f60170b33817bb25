"""What a duty is about, how much such duties matter, and which are boilerplate. For either engine's duties."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from clausebook.text.patterns import lazy


@dataclass(frozen=True, eq=False)
class Topic:
    name: str
    weight: float
    """How much its first duty matters."""
    strong: str
    """A pattern for whole words that all but settle the topic."""
    weak: str
    """One for words that tell only where nothing stronger does, or as the duty's verb."""
    phrases: str = ""
    """Strong cues of several words, or in Chinese, divided by bars."""
    weak_phrases: str = ""


OTHER = Topic("other", 1, "", "")
TOPICS = (
    Topic(
        "minimum_commitment",
        5,
        "quotas?",
        "minimums",
        "minimum purchase|minimum order|minimum quantit|minimum volume|minimum annual|minimum sales|minimum royalt"
        "|purchase at least|purchase a minimum|purchase not less|purchase no less|order at least|buy at least"
        "|sell at least|spend at least|volume commitment|minimum payment|minimum monthly"
        "|minimum guarant|guaranteed minimum|minimum fee|minimum amount of product"
        "|take or pay|take-or-pay"
        "|最低采购|最低销售|最低订|保底|采购量不|销售额不",
    ),
    Topic(
        "exclusivity",
        4.5,
        "exclusivity|compete|competes|competing|competitors?|rivals?",
        "exclusively|exclusive|competitive|competition",
        "exclusively from|most favored|most favoured"
        "|all of its requirements|outside the territory|outside of the territory"
        "|any other reseller|any other distributor|any other supplier|any other source|独家|排他|竞业|竞争",
    ),
    Topic(
        "non_solicitation",
        3.5,
        "poach|entice",
        "solicit|induce|recruit|hire",
        "solicit for employ|solicit any employ|solicit or hire|offer of employment|offer employment|offer a job"
        "|招揽|挖角",
    ),
    Topic(
        "insurance",
        3.5,
        "insurance|insured|insure|insurers?",
        "coverage|policies|policy",
        "liability cover|indemnity cover|per occurrence|投保|购买保险|保险",
    ),
    Topic(
        "indemnity",
        3.5,
        r"indemnif\w+|indemnity|harmless|defend",
        "defen[cs]e|damages|liable|losses",
        "liquidated damages|for any loss|for all loss|赔偿|违约金|违约责任",
    ),
    Topic(
        "data_protection",
        3.5,
        "gdpr|hipaa|encrypt",
        "privacy",
        "personal data|personal information|个人信息|数据安全",
    ),
    Topic(
        "confidentiality",
        3.2,
        r"confidential\w*|secrecy|secret|divulge",
        "disclos(?:e|ed|ure)|confidence|secrets|proprietary|publicity|announcements?",
        "press release|tell anyone|保密|泄露|秘密",
        "披露|公开",
    ),
    Topic(
        "payment",
        5,
        "pay|repay|reimburse|remit|refund|prepay",
        r"paid|payable|payments?|fees?|royalt\w+|rent|prices?|invoiced?|invoices|costs?|expenses?|tax|taxes|interest"
        r"|commissions?|charges|compensat\w+|salary|bear|borne|reimbursed|refunded|deposit|balance|instal+ments?",
        "letter of credit|支付|付款|付清|缴纳|交纳|偿还|结算|滞纳金",
        "费用|运费|电费|服务费|租金|价款|货款|发票|报酬|押金|保证金|工资|税",
    ),
    Topic(
        "assignment",
        2.8,
        r"assignable|subcontract(?:ed|ing)?|sublet(?:ting)?|sublease|delegate",
        "assign|assigned|assignment|transfer|transferred",
        "assign this|assign its rights|assign any of its|assign or transfer|agreement may not be assigned"
        "|转让|转包|分包|转租|转委托",
    ),
    Topic(
        "intellectual_property",
        3,
        "decompile|disassemble|inventions?",
        r"trademarks?|marks?|patents?|copyrights?|logos?|infring\w+|sublicen[cs]e|copy|modify",
        "intellectual property|reverse engineer|知识产权|商标|专利|著作权",
    ),
    Topic(
        "termination",
        2.5,
        "",
        "return|destroy|cease|vacate|surrender|discontinue",
        "upon termination|on termination|upon expiration|upon the termination|after termination|following termination"
        "|终止后|解除后|期满后",
        "返还|归还|交还|腾退|退还",
    ),
    Topic(
        "reporting",
        2.5,
        "notify|audit",
        "reports?|inform|advise|tell|records|books|statements?|forecasts?|inspect|inspection|notice|notified",
        "deliver notice|deliver written notice|deliver a report|supply information|with a report|汇报",
        "报告|报送|通知|告知|记录|报表|审计",
    ),
    Topic(
        "compliance",
        2.3,
        r"brib\w+|sanctions",
        "comply|compliance|laws?|regulations?|regulatory|permits|abide|export",
        "all licences|all licenses|necessary licen",
        "遵守|法律|法规|资质|许可证|安全",
    ),
    Topic(
        "quality",
        3.3,
        "defective|defects?|uptime|nonconforming",
        r"quality|specifications?|repair(?:ed)?|replaced?|correct|conform|standards?|warranty|workmanlike"
        "|tests?|recall|fix|faults?|rectify",
        "service level|% of the time|response time|质量|保修|合格率|完好率",
        "维修|验收|标准|整改",
    ),
    Topic(
        "delivery",
        4.2,
        "ship",
        r"deliver|delivered|delivery|shipped|shipments?|supply|manufacture|package|pack|label|purchase|buy|orders?"
        "|sell|inventory|packed|packaged|labell?ed|supplied",
        "交货|供货|发货|送货|运至|运抵|送至",
        "交付|运输|包装|采购",
    ),
    Topic(
        "marketing",
        2.8,
        "promote|advertise",
        r"market|marketing|advertising|promotion\w*|display|distribute",
        "推广|宣传|广告",
    ),
    Topic(
        "services",
        4,
        "",
        "perform|performed|render|services|develop|install|installed|host|train|training|support|operate|construct|work",
        "",
        "服务|完成|施工|安装|培训|维护|开发",
    ),
)

_WORD = lazy("[a-z]+")
_MODAL = lazy(
    r"(?:shall|will|must|agrees?|may not|undertakes?|commits|responsible|has to|is to)\b"
    r"(?! (?:that|and|of)\b|(?: not)? (?:have the (?:\w+ )?right|be (?:entitled|deemed|liable)))|应|须|不得|负责"
)
_STOCK_WORDS = lazy(r"at (?:a )?minimum,?|at (?:its|their|his|her) (?:own |sole )+(?:cost|expense)s?")
_DEALS = (
    r"(?:purchase|procure|obtain|source|buy|sell|distribute|market|promote|appoint|supply|manufacture|endorse|provide"
    r"|enter into|engage|engaged|advertise|develop|carry on|make|produce|work for|represent)"
)
_WITH_OTHERS = (
    r"any other (?:person|part|compan|entit|manufact|product|brand|business|trade|provider"
    r"|maker|customer|client|vendor)|from any (?:third|entity)|(?:from|to|for) anyone (?:else|other)"
    r"|similar (?:to|product|service|business)|compet|(?:outside|outside of|in|within) the territory"
)
_NO_OTHER_DEALINGS = lazy(
    rf"(?:(?!disclos|confiden|requir|assign)[^.;]){{0,160}}?\b{_DEALS}\b(?:(?!available)[^.;]){{0,160}}?"
    rf"(?:{_WITH_OTHERS})"
)
_DEALS_ONLY = lazy(
    r"[^.;]{0,60}?(?:(?:exclusively|solely|only) (?:from|use|purchase)|\b(?:sole|exclusive) (?:agent|supplier)"
    r"|\b(?:buy|purchase|source) [^.;]{0,40}from (?:the )?\w+ (?:only|alone|exclusively)\W*$)"
)
_MAIN_WORDS, _MAIN_LENGTH, _FURTHER_ON = 16, 110, 0.55
_STRONG, _WEAK, _AS_THE_VERB, _IN_THE_CONDITION = 3.0, 1.0, 1.8, 0.6
_VERB_WITHIN = 3
_READ = 400
_AT_LEAST = lazy(
    r"(?:\b(?:purchas(?:e|ing)|buy(?:ing)?|order(?:ing)?|sell|spend|achieve)\b|\btake(?= at least \d))[^.;]{0,70}?"
    r"(?:at least|a minimum|the minimum|no[t]? (?:less|fewer) than)"
    r"(?![^.;]{0,30}\b(?:days?|insurance)\b)|(?:采购|订购|销售|购买)[^，。；]{0,15}不[得应]?[低少]于"
)
_ASIDE = lazy(r"[(;]|without |including|provided|except|which ")
_BOILERPLATE = (
    "further assurances|further acts|further documents|further instruments|such other documents|such further"
    "|necessary to effect|to give effect to|carry out the purpose|carry out the intent|arbitrat| mediat"
    "|attorneys' fees|attorney's fees|its own costs|its own expenses|unreasonably withh|force majeure"
    "|change of address|independent contractor|counterpart |negotiate in good faith|good faith to resolve"
    "|attempt to resolve|authority to bind|hold itself|protective order|by a writing signed|unenforceable"
    "|commence any such action|suspension of performance|/s/"
    "|不可抗力|协商|仲裁|送达|地址变更|联系方式"
)


def topic_of(duty: str) -> tuple[Topic, bool]:
    """The topic of a duty in lower case, and whether its main words show it. Its verb counts most."""
    duty = _STOCK_WORDS.sub("", duty) if " at " in duty else duty
    modal = _MODAL.search(duty)
    start = modal.end() if modal else 0
    before, after = duty[max(0, start - _READ // 2) : start], duty[start : start + _READ]
    read = before + after
    if any(hint in after for hint in ("least", "minimum", " than", "于")) and _AT_LEAST.search(read):
        return TOPICS[0], True
    forbids = (
        "not " in before[-8:] + after[:30] or "neither " in before[-90:] or "no circumstances" in before[-30:]
    )
    if (_NO_OTHER_DEALINGS if forbids else _DEALS_ONLY).match(after):
        return TOPICS[1], True
    cues: dict[Topic, list[float]] = {}
    for words, share in ((before, _IN_THE_CONDITION), (after, 1.0)):
        verb = words is after
        for place, word in enumerate(_WORD.findall(words)):
            if cue := _cue(word):
                is_verb, verb = verb and place < _VERB_WITHIN, False
                cues.setdefault(cue[0], []).append(
                    cue[1] * (share if place < _MAIN_WORDS else _FURTHER_ON)
                    + _AS_THE_VERB * is_verb * (cue[1] == _WEAK)
                )
    # In "Payments shall be made monthly" the subject says what the verb does not.
    subject = _WORD.findall(before[-40:])[-2:-1] if after.startswith(" be ") else []
    for topic, _ in filter(None, map(_cue, subject)):
        cues.setdefault(topic, []).append(_STRONG)
    for phrase, topic, strength in _phrases(read.isascii()):
        if phrase in read:
            # A phrase says more than any one word of it.
            cues.setdefault(topic, []).append(
                (strength + 1) * (1 if phrase in after[:_MAIN_LENGTH] else _FURTHER_ON)
            )
    best = max(
        cues,
        key=lambda topic: (max(cues[topic]) + 0.3 * min(len(cues[topic]), 4), topic.weight),
        default=OTHER,
    )
    return best, max(cues.get(best, [0])) >= _WEAK + _AS_THE_VERB


def is_boilerplate(duty: str) -> bool:
    """Only by its main part: an indemnity "including attorneys' fees" is none."""
    aside = _ASIDE.search(duty, modal.end() if (modal := _MODAL.search(duty)) else 0)
    main = duty[: aside.start()] if aside else duty
    return any(phrase in main for phrase in _BOILERPLATE.split("|"))


@lru_cache(maxsize=20_000)
def _cue(word: str) -> tuple[Topic, float] | None:
    match = _words().fullmatch(word)
    if match is None or match.lastindex is None:
        return None
    index, weak = divmod(match.lastindex - 1, 2)
    return TOPICS[index], _WEAK if weak else _STRONG


@cache
def _words() -> re.Pattern[str]:
    return re.compile("|".join(f"({topic.strong})|({topic.weak})" for topic in TOPICS))


@cache
def _phrases(only_ascii: bool) -> list[tuple[str, Topic, float]]:
    return [
        (phrase, topic, strength)
        for topic in TOPICS
        for phrases, strength in ((topic.phrases, _STRONG), (topic.weak_phrases, _WEAK))
        for phrase in phrases.split("|")
        if phrase and (phrase.isascii() or not only_ascii)
    ]
