"""Duties whose subject is no party: "Goods shall be replaced by Supplier", and "Records shall be kept"."""

import re

from clausebook.extractors.offline.obligations.english_grammar import BE, is_aside, polarity, subject
from clausebook.extractors.offline.obligations.party_references import BOTH, NEITHER, SIGN, Binding, facing
from clausebook.extractors.offline.patterns import lazy

_ACT = lazy(
    r"(?:\w+ed,? (?:and |or )?){0,2}(?:disclosed|released|used|copied|reproduced|assigned|assignable|sold"
    r"|transferred|transferable|sublicensed|subcontracted|delegated|kept|held|returned|destroyed|surrendered"
    r"|maintained|preserved|retained|submitted|presented|reported|treated as conf\w+|provided|furnished"
    r"|delivered|distributed|communicated|supplied|installed|shipped|performed|paid|payable|reimbursed"
    r"|remitted|invoiced|billed|packaged|packed|labell?ed|manufactured|stored|displayed|obtained|procured"
    r"|repaired|replaced|corrected|completed|conducted|carried out|made available|available for inspection)\b"
)
_NOT_AN_ACT = lazy(
    r"deemed|construed|governed|considered|interpreted|owned|binding|effective|entitled|subject|valid|void"
    r"|amended|modified|terminated|waived|changed|altered|determined|agreed|executed|signed|enforceable"
    r"|limited|affected|settled|resolved|extended|renewed|given|in writing|retained by|decided|selected"
    r"|reduced|increased|calculated|supplemented|superseded|prejudiced|excused|suspended|released from|provided with"
    r"|chosen|appointed|accepted|brought|held to|held in\b(?! (?:strict|conf|trust))|treated as (?!conf)"
)
_PARTICIPLE = r"(?:\w+(?:ed|ne|id|ade|ept|eld|ent|en)|(?:assign|transfer|pay)able)\b"
# In "delivered in a form approved by Buyer", the buyer delivers nothing.
_NOT_THE_DOER = "".join(
    rf"(?<!\b{verb} )"
    for verb in "upon approved requested designated specified provided signed executed agreed determined".split()  # noqa: SIM905
)
_AGENT = lazy(rf"(?:provided by|{_PARTICIPLE}[^;.]{{0,90}}?{_NOT_THE_DOER}\bby) (?P<side>{SIGN})(?! ?')")
_FORMALITY = lazy(
    r"\b(?:notices?|amendments?|waivers?|modifications?|arbitrat\w+|mediation|hearings?|proceedings?|disputes?|counterparts?)\b"
)
_FACING = lazy(rf"\b(?:to|consent of) ({SIGN})|({SIGN}) ?'s (?:\w+ ){{0,3}}consent")
_AT_THE_COST_OF = lazy(
    rf"\bat (?:the (?:sole )?(?:cost|expense)(?: and \w+)? of ({SIGN})|({SIGN}) ?'s (?:\w+ )?(?:cost|expense))"
)
_PROMISE = lazy(rf"({SIGN}) (?:\w+ ){{0,3}}(?:agrees?|covenants?|undertakes?) that")
_BURDEN = lazy(
    rf"(?:be|remain) (?:\w+ly )?(?:the (?:\w+ ){{0,3}}?(?:responsibility|obligation) of ({SIGN})"
    rf"|({SIGN}) ?'s (?:\w+ ){{0,3}}?(?:responsibility|obligation))"
)
_PAYMENT = lazy(
    r"\b(?:payments?|invoices?|fees?|amounts|charges|commissions?|rent|royalt(?:y|ies)|balance)\b"
)
_CONSENT_FIRST = lazy(r"without [^,;:]{0,40}?(?:consent|approval)(?: of \S+)? (?=be )")
_NEEDS_CONSENT = lazy(
    rf"(?:assignment|subcontracting)(?:[^.;]{{0,60}}? by (?P<side>{SIGN}))?[^.;]{{0,90}} requires? "
    r"[^.;]{0,40}(?:consent|approval)"
)
_FALLS_DUE = lazy(
    rf"\b(?:is|are)\s+(?:due(?:\s+and\s+payable)?|payable)\b(?:(?:\s+in\s+full)?\s+(?:by|from)\s+(?P<side>{SIGN}))?"
)
_IN_PASSING = lazy(r"\b(?:if|when|that|which|date|days?|unless|until|as|no)\b[^,;]*$")
_PUBLICITY = lazy(r"announcement|press release|publicity")
_BOTH_CONSENT = lazy(rf"(?:consent|approval) of (?:both|each of) {SIGN}")
_CONDUCT = lazy(
    r"(?:comply|conform|abide|adhere|observe|maintain|keep|treat|use|disclose|perform|participate|consult"
    r"|provide|achieve|meet|execute|sign|attend)\b"
)
_WORK_PRODUCT = lazy(
    r"(?:such|each|all|these|said|the) (?:\w+ ){0,2}(?:records?|reports?|statements?|invoices?|insurance"
    r"|polic(?:y|ies)|coverage|certificates?|forecasts?)$"
)
_HOLDS = lazy(r"(?:include|contain|set (?:forth|out)|specify|state|show|name|identify|provide|cover)\b")
_OUR_TERMS = lazy(r"\b(?:terms|existence|contents) (?:and \w+ )?of this agreement$")
_STAYS_SECRET = lazy(r"(?:remain|be(?: kept| held| treated as)?) (?:strictly )?confidential")


def passive(modal: re.Match[str], before: str, after: str) -> Binding | None:
    if modal["agrees"] or modal["bound"] or is_aside(before) or before.startswith("nothing"):
        return None
    negated, verb = polarity(modal, after, bool(re.match(r"(?:neither|no|none)\b", before)))
    if consent := _CONSENT_FIRST.match(verb):
        verb = f"{verb[consent.end() :]} {consent[0]}"
    be = BE.match(verb)
    if burden := not negated and _BURDEN.match(verb):
        return Binding((burden[1] or burden[2]).replace(NEITHER, BOTH), False, modal.start())
    if be is None:
        return None
    act = verb[be.end() :]
    if _NOT_AN_ACT.match(act) or (modal["may"] and not (negated and _ACT.match(act))):
        return None
    if negated and act.startswith(("payable", "due")):
        return None  # "No fee shall be payable" frees the payer.
    agent = _AGENT.match(act)
    side = agent["side"].replace(NEITHER, BOTH) if agent else None
    if side in (None, BOTH) and _FORMALITY.search(before):
        return None
    if side:
        return Binding(side, negated, modal.start())
    if payer := _AT_THE_COST_OF.search(act[:160]):
        return Binding((payer[1] or payer[2]).replace(NEITHER, BOTH), negated, modal.start(), implied=True)
    if negated and act.startswith(("made", "issued")) and _PUBLICITY.search(before):
        return Binding(_doer(before, act) or BOTH, True, modal.start(), implied=True)
    is_payment = act.startswith(("made", "due")) and _PAYMENT.search(before[-90:])
    if not (_ACT.match(act) or is_payment) or subject(before, None):
        return None
    return Binding(_doer(before, act), negated, modal.start(), implied=True)


def unsaid(modal: re.Match[str], before: str, after: str) -> Binding | None:
    """A duty whose subject is a thing or a third person: "Such reports shall show sales by month"."""
    if not modal["must"] or is_aside(before):
        return None
    negated, verb = polarity(modal, after, False)
    if _OUR_TERMS.search(before) and _STAYS_SECRET.match(verb):
        return Binding(BOTH, False, modal.start(), implied=True)
    if (promise := _PROMISE.search(before)) and _CONDUCT.match(verb):
        return Binding(promise[1].replace(NEITHER, BOTH), negated, modal.start(), implied=True)
    if _WORK_PRODUCT.fullmatch(before) and _HOLDS.match(verb) and not negated:
        return Binding(None, False, modal.start(), implied=True)
    return None


def without_a_modal(sentence: str, alone: bool) -> list[Binding]:
    """As in "Invoices are due in 30 days". Beside another duty, only one that names its side counts."""
    if alone and (act := _NEEDS_CONSENT.search(sentence)):
        side = act["side"] or _doer("this agreement", f"assign {sentence}")
        return [Binding(side and side.replace(NEITHER, BOTH), True, implied=True)]
    due = _FALLS_DUE.search(sentence) if " due" in sentence or "payable" in sentence else None
    if not due or not _PAYMENT.search(before := sentence[: due.start()]) or _IN_PASSING.search(before):
        return []
    if due["side"]:
        return [Binding(due["side"].replace(NEITHER, BOTH), False, due.start())]
    return [Binding(_doer("", sentence[due.end() :]), False, due.start(), implied=True)] if alone else []


def _doer(before: str, act: str) -> str | None:
    """Whoever does not receive the thing or give the consent; else whoever makes the promise."""
    if _BOTH_CONSENT.search(act[:160]):
        return BOTH
    if faced := _FACING.search(act[:160]):
        return facing(faced[1] or faced[2])
    if promise := _PROMISE.search(before):
        return promise[1]
    return BOTH if act.startswith(("assign", "transfer")) and "this agreement" in before else None
