"""What kind of contract it is."""

import re

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case
from clausebook.facts import Fact, Finding, State
from clausebook.text.normalise import fold
from clausebook.text.patterns import lazy
from clausebook.text.sentences import sentence_at

# In order of precedence: an "Amendment to the Distribution and Services Agreement" is an amendment.
_KINDS = {
    "amendment": r"amendment|addendum|variation|side letter|补充协议|补充合同|变更协议",
    "employment": r"employment|employee|separation|severance|劳动合同|聘用|聘任",
    "nda": r"non-?\s?disclosure|confidential(?:ity| disclosure| information)|secrecy|nda\b|保密",
    "lease": r"(?:sub)?lease|tenancy|rental|租赁|租房",
    "loan": r"loan|credit|promissory|借款|贷款",
    "distribution": r"distribut|resell|dealer|franchis|agency|sales rep|经销|分销|代理|特许|加盟",
    "supply": r"supply|manufactur|purchas|sales?\b|采购|买卖|购销|供货|供应|销售|加工|订购",
    "license": r"licen[cs]|intellectual property|许可|授权",
    "partnership": r"joint venture|alliance|collaborat|co-?operat|partnership|co-?develop|合作|合资|合伙",
    "marketing": r"marketing|sponsor|endorse|promoti|co-?brand|affiliate|advertis|广告|赞助|推广|代言",
    "services": r"servic|consult|outsourc|maintenance|hosting|support|development|transport|subscription"
    r"|contractor|logistics|服务|委托|咨询|开发|运输|维护|维保|承揽|外包|供餐|施工|仓储",
}
_KIND_WORDS = {kind: lazy(rf"(?<![a-z])(?:{words})", re.IGNORECASE) for kind, words in _KINDS.items()}
_ROLES = {
    "nda": r"(?:receiving|disclosing) party|evaluation material|接收方|披露方",
    "lease": r"tenant|lessee|承租",
    "loan": r"borrower|借款人",
    "distribution": r"distributor|reseller|franchisee|经销商",
    "supply": r"buyer|seller|purchase orders?|买方|卖方|供方|需方",
    "license": r"licensee|被许可",
    "services": r"consultant|contractor|service provider|the services|受托",
}
_ROLE_WORDS = {kind: lazy(rf"(?<![a-z])(?:{words})") for kind, words in _ROLES.items()}
_ROLE_MENTIONS = 5
_OPENING = 12_000


def contract_kind(case: Case) -> Finding:
    """By the title's words; failing that, by the roles that the text keeps using."""
    title = case.finding("title")
    for kind, words in _KIND_WORDS.items():
        if title.value and words.search(title.value):
            span = next(fact.span for fact in title.facts if fact.state.supported)
            return Finding.of(Fact(State.DERIVED, kind, span, 0.9))
    opening = fold(case.text[:_OPENING])
    mentions = {kind: list(words.finditer(opening)) for kind, words in _ROLE_WORDS.items()}
    kind = max(mentions, key=lambda kind: len(mentions[kind]))
    if len(mentions[kind]) < _ROLE_MENTIONS:
        return Finding.absent()
    return Finding.of(Fact(State.DERIVED, kind, sentence_at(case.text, mentions[kind][0].start()), 0.6))


FIELDS = (FieldSpec("contract_kind", contract_kind, signs=(r"\bwhereas\b|鉴于",), in_opening=True),)
