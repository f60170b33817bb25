"""What a sentence or a label is about: the contract, a party, or something else that also has a length and an end."""

import re
from enum import StrEnum

from clausebook.extractors.offline.contract_text import INSTRUMENT
from clausebook.extractors.offline.parties.roles import ROLE
from clausebook.text.normalise import HAN
from clausebook.text.patterns import lazy


class Subject(StrEnum):
    CONTRACT = "the contract"
    DUTIES = "its duties"
    PARTY = "a party"
    OTHER = "something else"
    UNKNOWN = "unknown"


_DEAL = (
    rf"(?:{INSTRUMENT}|engagement|appointment|tenancy|subscription|employment|franchise|distributorship|sublease"
    r"|relationship|arrangement|partnership|venture|sponsorship|modification"
    r"|statement of work|sow|msa|loan|facility|note|rental|hire|subcontract|agency|secondment|collaboration)"
)
_LENGTH = (
    r"(?:term|duration|period|length|validity|life|tenor|tenure"
    r"|(?:last|final|expir\w+|end|termination) da(?:y|te))"
)
_KIND_OF_TERM = (
    rf"(?:initial|original|primary|first|base|fixed|minimum|commitment|renewal|extended|total|overall|current"
    rf"|service|services|consulting|rental|hire|supply|{_DEAL})"
)
_THE_DEAL = (
    rf"(?:this (?:(?!section|clause|article)[\w-]+ ){{0,4}}?|the (?:{_KIND_OF_TERM} |master |present )?"
    rf"|(?:your|our|\w+'s) (?=employment|engagement|appointment|contract|agreement|subscription))"
    rf"{_DEAL}\b(?!'s| of (?:credit|guarantee))"
)
_VERB = (
    r"(?:shall|will|is|are|has|have|may|must|can|agrees?|lasts?|runs?|continues?|remains?|expires?|ends?"
    r"|terminates?|renews?|begins?|commences?|starts?|stays?|survives?|lapses?|applies|means"
    r"|takes|comes|goes|becomes|finishes)\b"
)
_CONTRACT = lazy(
    rf"{_THE_DEAL}|this is an? "
    rf"|(?:(?:the|its|such|this) )?\"?(?:{_KIND_OF_TERM} ){{0,2}}{_LENGTH}\"?(?: of validity)?"
    rf"(?: (?:of|for|under) (?:{_THE_DEAL}|{_DEAL}\b)|(?: hereof| hereunder)?(?=[,:]| ?\(| {_VERB}))"
)
_NOUN_PHRASE = lazy(
    r"(?!(?:if|unless|until|when|where|while|which|who|whereupon|as|in|on|upon|at|by|for|from|to|with|without|after"
    r"|before|during|subject|except|notwithstanding|following|provided|and|or|but|then|thereafter|however|it|there"
    rf"|including|commencing|beginning|starting|effective|\w+ly)\b|{_VERB})(?P<words>[a-z\"][^,;:]{{1,90}}?) {_VERB}"
)
_PARTY = lazy(
    rf"(?:(?:the|each|either|neither|any|both|a|such) )?(?:of the )?(?:{ROLE}|side)(?: here\w+| \w+ly)?"
    r"|you|we|i|(?!the |this |such |each |any |all |an? |section |clause |article )[\w.&'-]+(?: hereby)?"
)
_DUTIES = lazy(
    r"(?:[\w']+ ){0,3}(?:obligations?|restrictions|undertakings|provisions|covenants|rights|duties|terms|services)\b"
)
_CLAUSE_START = lazy(
    r"(?:^\W*|[;:.,)] |(?P<joined>\b(?:and|but|that|then|thereafter|term|duration) ))(?:\d[\d.]* |\(\w{1,4}\) )*"
)

_CHINESE_DEAL = (
    r"合[同约]书?|协议书?|契约|租[赁用]|服务|合[作伙营]|委[托任]|许可|[借贷]款|代理|聘[用任请]|承[包租]|经[销营]|授权"
    r"|供[货应]|履行|特许|加盟|订阅|保管|仓储|管理|派遣|顾问|代言|劳[动务]|使用|维[护保]|运输|赞助|初始|固定"
)
_CHINESE_OWNER = lazy(
    rf"(?P<owner>[{HAN}]{{0,8}}?)的?(?:有效期|有效期限|存续期|期限|(?<=服务|合作|合同|租赁|委托)(?:时间|周期))"
)
_OF_THE_DEAL = lazy(rf"(?:{_CHINESE_DEAL}|[条其且并]|[生有]效|之日起)\Z|\A\Z")

_LABEL_WORD = lazy(
    rf"{_KIND_OF_TERM}|{_LENGTH}|the|this|of|on|date|dates|day|end|ends|ending|final|last|expir\w+|terminat\w+|valid"
    r"|until|through|to|from|start|starts|effective|commencement|maturity|repayment|form|scheduled|stated|performance"
)


def subject_of(before: str) -> Subject:
    """Of the last main clause in the folded words that lead up to a value."""
    for start in reversed(list(_CLAUSE_START.finditer(before))):
        if _CONTRACT.match(before, start.end()):
            return Subject.CONTRACT
        if not start["joined"] and (phrase := _NOUN_PHRASE.match(before, start.end())):
            if _PARTY.fullmatch(phrase["words"]):
                return Subject.PARTY
            return Subject.DUTIES if _DUTIES.match(phrase["words"]) else Subject.OTHER
    return Subject.UNKNOWN


def chinese_subject_of(before: str) -> Subject:
    """By the noun before the last word for a period, such as 有效期 or 期限."""
    owners = [each["owner"] for each in _CHINESE_OWNER.finditer(before[-60:])]
    if not owners:
        return Subject.UNKNOWN
    return Subject.CONTRACT if _OF_THE_DEAL.search(owners[-1]) else Subject.OTHER


def subject_of_label(label: str) -> Subject:
    """ "Contract End" is the contract's, and "Insurance Expiration Date" is not."""
    words = re.findall(r"[a-z]+", label)
    return Subject.CONTRACT if all(map(_LABEL_WORD.fullmatch, words)) else Subject.OTHER
