"""What a rule can ask of a field beyond its value, such as `cap_on_liability.maximum`.

Each is read from the contract's words, whichever engine found the field, so it costs no call.
"""

from collections.abc import Callable, Iterator, Mapping

from clausebook.extractors.offline.contract_text import HAS_HAN
from clausebook.extractors.sides import roles_in
from clausebook.facts import BY_A_PERSON, Fact, Finding, Span, State
from clausebook.text.patterns import HintedPattern, lazy, with_gaps
from clausebook.text.sentences import sentence_at

_LIABILITY = r"\b(?:liabilit(?:y|ies)|liable|damages|recover[y ])"
_NO_MORE = (
    r"(?:\bexceed|\bin excess of|\b(?:greater|more) than (?!\S+ (?:\S+ )?(?:days|months|years?)\b)|\bcapped\b"
    r"|(?<!not )(?<!not be )\blimited(?:,? in (?:the )?\w+,?)? to~"
    r"(?:[$£€¥\d*]|amount|sum\b|fees?\b|price|paid|payable|greater|lesser|value|charges|cost|refund|million|thousand))"
)
_PLAIN_MAXIMUM = (
    r"^(?!.*insur).*\b(?:maximum|aggregate|total|cumulative|entire) (?:\w+ ){0,2}liability"
    r"~~(?:exceed|limited to|capped)"
    r"|^(?!.*insur).*no event~~\bliability~~exceed|\bnot be liable for~(?:amount|sum|damages)~"
    r"(?:in excess of|exceeding)"
    r"|^(?!.*insur).*(?:\bliability (?:\w+ ){0,4}?(?:is|be) capped at|\bliable (?:only )?up to"
    r"|\bthe most that~\bfor all claims"
    r"|\bdamages (?:recoverable|payable)~not exceed)"
)
_MAXIMUM = (
    rf"{_LIABILITY}~~{_NO_MORE}"
    r"|\b(?:maximum|aggregate|total|cumulative) (?:\w+ ){0,2}liability~~(?:[$£€¥]|amount|fees|paid"
    r"|exceed|limited to)"
    r"|\b(?:liability cap|cap on liability)\b~[$£€¥\d]"
    r"|(?:责任|赔偿)[^；;]{0,60}?(?:不[得应]?超过|不高于|为上?限|(?:上限|限额|最高|最多)为)"
    rf"|{_PLAIN_MAXIMUM}"
)
_NAMES_LIABILITY = HintedPattern(
    "liability|liable|the most that|damages [rp]", hints="liab|the most that|damages r|damages p", reach=14
)
_LATE_FEE = (
    r"^(?!.*\b(?:no|without|waives?)\b(?: \w+){0,2} (?:late|interest)).*?"
    r"(?:\blate (?:payment )?(?:fee|charge|penalt)|\bservice credits?\b~[%$£€\d]"
    r"|\b(?:late|overdue|past due|when due|due date|unpaid)\b~~\b(?:interest|(?:sur)?charge)\b~(?:%|percent|per cent)"
    r"|\binterest\b~~\b(?:late|overdue|past due|when due)\b"
    r"|(?:逾期|迟延|延迟|拖欠)~(?:利息|罚息|滞纳金|[千万百]分之|%|‰))"
)
_NAMES_LATENESS = HintedPattern(
    r"\blate\b|overdue|past due|when due|unpaid|service credit|逾期|迟延|延迟|拖欠",
    hints="late |late,|overdue|past due|when due|unpaid|service credit|逾期|迟延|延迟|拖欠",
    reach=20,
)
_FOREIGN = lazy(
    "香港|澳门|台湾|境外|涉外|外国|美元|欧元|港[币元]|日元|英镑|株式会社|信用证|國|與|約"
    r"|(?:美国|英国|德国|法国|日本|韩国|新加坡|开曼|维尔京)[^，。；\n]{0,20}(?:公司|注册|法律)"
    r"|\b(?:USD|EUR|HKD|FOB|CIF|Inc|Ltd|LLC|GmbH)\b"
)
_OPENING = 2000


def _maximum(text: str, finding: Finding, _: Mapping[str, Finding]) -> list[Fact]:
    """An exclusion of indirect loss, or a time limit for claims, sets no maximum."""
    stated = [
        fact
        for fact in finding.facts
        if fact.state.supported and (not fact.span or _says(_MAXIMUM, fact.span, text))
    ]
    if stated or _is_settled(finding):
        return stated
    # An engine may have found the exclusion, and passed over the cap beside it.
    return [*_sentences_that_say(_PLAIN_MAXIMUM, _NAMES_LIABILITY, text)]


def _late_fee(text: str, finding: Finding, _: Mapping[str, Finding]) -> list[Fact]:
    return [] if _is_settled(finding) else [*_sentences_that_say(_LATE_FEE, _NAMES_LATENESS, text)]


def _implied_law(text: str, _: Finding, findings: Mapping[str, Finding]) -> list[Fact]:
    """Mainland parties cannot choose another law for a contract with no foreign element, so they need not say."""
    opening = text[:_OPENING]
    in_chinese = len(HAS_HAN.findall(opening)) * 3 > len("".join(opening.split()))
    is_domestic = in_chinese and not _FOREIGN.search(text) and not any(map(str.isascii, roles_in(findings)))
    return [Fact(State.DERIVED, "中华人民共和国")] if is_domestic else []


ASPECTS: dict[str, Callable[[str, Finding, Mapping[str, Finding]], list[Fact]]] = {
    "cap_on_liability.maximum": _maximum,
    "liquidated_damages.late_fee": _late_fee,
    "governing_law.implied": _implied_law,
}


def aspect(path: str, text: str, findings: Mapping[str, Finding]) -> Finding | None:
    """An aspect is in doubt, or absent, in the way that its field is."""
    finding = findings.get(path.partition(".")[0])
    if finding is None:
        return None
    others = tuple(fact for fact in finding.facts if not fact.state.supported)
    facts = ASPECTS[path](text, finding, findings)
    return Finding([fact.value for fact in facts], (*facts, *others))


def _is_settled(finding: Finding) -> bool:
    return any(fact.origin in BY_A_PERSON for fact in finding.facts)


def _says(pattern: str, span: Span, text: str) -> bool:
    words = span.of(text).lower().split()
    return bool(with_gaps(pattern).search(("" if HAS_HAN.search(span.of(text)) else " ").join(words)))


def _sentences_that_say(pattern: str, cue: HintedPattern, text: str) -> Iterator[Fact]:
    """The first such sentence, if there is one."""
    seen = 0
    for found in cue.finditer(text.replace("İ", "I").lower()):
        if found.start() >= seen:
            span = sentence_at(text, found.start())
            seen = span.end
            if _says(pattern, span, text):
                yield Fact(State.DERIVED, span.of(text), span)
                return
