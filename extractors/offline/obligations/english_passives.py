"""Duties whose subject is no party: "Goods shall be replaced by Supplier", and "Records shall be kept"."""

import re

from clausebook.extractors.offline.obligations.english_grammar import BE, Subject, is_aside, polarity, subject
from clausebook.extractors.offline.obligations.party_references import (
    ACROSS,
    BOTH,
    NEITHER,
    SIGN,
    Binding,
    facing,
)
from clausebook.text.patterns import lazy

_ACT = lazy(
    r"(?:\w+ed,? (?:and |or )?){0,2}(?:disclosed|released|used|copied|reproduced|assigned|assignable|sold"
    r"|transferred|transferable|sublicensed|subcontracted|delegated|kept|held|returned|destroyed|surrendered"
    r"|maintained|preserved|retained|submitted|presented|reported|treated as conf\w+|provided|furnished"
    r"|delivered|distributed|communicated|supplied|installed|shipped|performed|paid|payable|reimbursed"
    r"|remitted|invoiced|billed|packaged|packed|labell?ed|manufactured|stored|displayed|obtained|procured"
    r"|refunded|credited|deposited|wired|done|prepared|observed|reshipped|recorded|marked|borne|accrued \w+ and paid"
    r"|promoted|advertised|marketed|reviewed|constructed|built|erected|finished|forwarded|sent|mailed|issued|repaid"
    r"|established|effected|updated|tested|inspected|removed|cleaned|protected|secured|insured|endorsed|filed|posted"
    r"|published|placed|produced|developed|designed|implemented|handled|processed|documented|transmitted|collected"
    r"|purchased|ordered|offered|operated|hosted|rendered|undertaken|accompanied|supported|featured|rectified|remedied"
    r"|accomplished|archived|turned over|fixed within|commingled|certified|created|co-branded|rotated|resold|retailed"
    r"|reverse.engineered|decompiled|integrated|erased|deleted from|withheld and|made in writing and \w+ed"
    r"|prepaid|reconciled|escalated|monitored|scheduled|trained|satisfied|carried|included in (?:each|all|every)"
    r"|repaired|replaced|corrected|completed|conducted|carried out|made available|available for inspection)\b"
)
_NOT_AN_ACT = lazy(
    r"deemed|construed|governed|considered|interpreted|owned|binding|effective|entitled|subject|valid|void"
    r"|amended|modified|terminated|waived|changed|altered|determined|agreed|executed|signed|enforceable"
    r"|limited|affected|settled|resolved|extended|renewed|given|in writing|retained by|decided|selected"
    r"|reduced|increased|calculated(?! and paid)|supplemented|superseded|prejudiced|excused|suspended|released from"
    r"|incurred|provided with|filed separately|chosen|appointed|accepted|brought|held to"
    r"|held in\b(?! (?:strict|conf|trust))|(?:treated|held) as (?!conf)"
)
_PARTICIPLE = r"(?:\w+(?:ed|ne|id|ade|ept|eld|ent|en)|(?:assign|transfer|pay)able)\b"
# In "delivered in a form approved by Buyer", the buyer delivers nothing.
_NOT_THE_DOER = "".join(
    rf"(?<!\b{verb} )"
    for verb in "upon approved requested designated specified provided signed executed agreed determined".split()  # noqa: SIM905
)
_AGENT = lazy(rf"(?:provided by|{_PARTICIPLE}[^;.]{{0,90}}?{_NOT_THE_DOER}\bby) (?P<side>{SIGN})(?! ?')")
_FORMALITY = lazy(
    r"\b(?:notices?|communications?|amendments?|waivers?|modifications?|arbitrat\w+|mediation"
    r"|hearings?|proceedings?|disputes?|counterparts?)\b"
)
_TAMPERED = lazy(
    r"(?:altered|modified|changed|copied|used|removed|reproduced|disclosed)\b(?![^.;]{0,80} by )"
)
_ITS_PROPERTY = lazy(
    rf"({SIGN}) ?(?:'s? )?(?:(?:trade)?marks|logos?|software|materials|(?:confidential )?information)$"
)
_IN_A_CONDITION = lazy(r"(?:if|in the event|in case|unless|whether)\b(?:(?!\bthen\b)[^,;])*$")
_OWED = lazy(
    rf"\b(?:payable|due|owed|owing|paid|payments?) to ({SIGN})"
    rf"|({SIGN}) ?'s (?:\w+ )?(?:fees?|salary|comp\w+|commissions?)\b"
)
_FACING = lazy(rf"\b(?:to|consent of|name|naming) ({SIGN})|({SIGN}) ?'s (?:\w+ ){{0,3}}consent")
_BY_ANOTHER_VERB = lazy(
    r"\w (?<! and )(?<! or )(?<!ly )(?:[a-z]+ed|made|given|sent|compliance|receipt) by \S$"
)
_TO_BE_APPROVED = lazy(
    rf"(?:be (?:first |pre-)?approved (?:in (?:writing|advance) (?:and )?){{0,2}}by"
    rf"|be subject to the prior (?:\w+ ){{0,3}}?"
    rf"(?:approval|consent) of) ({SIGN})"
    rf"|(?:have|be subject to|require) ({SIGN}) ?'s (?:\w+ ){{0,3}}?(?:approval|consent)"
)
_SUCH_CONSENT = lazy(
    r"\b(?:such|said|whose|the consent or|'s|this) (?:\w+ )?(?:approval|consent|permission|action)s?$"
)
_CONSENT_OF = lazy(rf"(?:approval|consent) of ({SIGN})|({SIGN}) ?'s (?:\w+ ){{0,3}}?(?:approval|consent)")
_RECEIVES = lazy(
    r"be (?:\w+ly )?(?:paid|reimbursed|compensated|notified|informed|(?:provided|furnished|supplied) with)\b"
    r"|receive (?:[\w$,.%()-]+ ){0,5}?(?:compensation|commissions?|fees?|salary|royalt\w+|bonus)\b"
)
_IS_THE_DUTY_OF = lazy(
    rf"\b(?:is|are)\s+(?:the\s+(?:\w+\s+){{0,3}}?(?:responsibility|obligation|duty)\s+of\s+({SIGN})"
    rf"|({SIGN})\s*'s\s+(?:\w+\s+){{0,2}}?(?:responsibility|obligation|duty))"
    rf"|(?<!no )responsibility\s+for\s[^,;]{{3,80}}?\s(?:rests|lies)\s+(?:\w+ly\s+)?with\s+({SIGN})"
)
_AT_THE_COST_OF = lazy(
    rf"\bat (?:the (?:sole )?(?:cost|expense)(?: and \w+)? of ({SIGN})|({SIGN}) ?'s (?:\w+ )?(?:cost|expense))"
)
_PROMISE = lazy(
    rf"({SIGN}) (?:\w+ ){{0,3}}(?:agrees?|covenants?|undertakes?|warrants|assures \S+|guarantees) that"
)
_BURDEN = lazy(
    rf"(?:be|remain) (?:\w+ly )?(?:the (?:\w+ ){{0,3}}?(?:responsibility|obligation) of ({SIGN})"
    rf"|({SIGN}) ?'s (?:\w+ ){{0,3}}?(?:responsibility|obligation|account)"
    rf"|(?:(?:for|to) (?:the )?(?:sole )?account of|at the (?:sole )?(?:cost|expense)(?: and \w+)? of"
    rf"|charged to) ({SIGN})"
    rf"|at ({SIGN}) ?'s (?:\w+ )?(?:cost|expense))"
)
_PAYMENT = lazy(
    r"\b(?:payments?|invoices?|fees?|amounts|charges|commissions?|rent|royalt(?:y|ies)|balance|price|deposit|salary|interest|instal+ments?)\b"
)
_DELIVERY = lazy(r"(?:\w+ )?(?:deliver(?:y|ies)|shipments?)(?: of [^,;]{3,40})?")
_CONSENT_FIRST = lazy(r"without [^,;:]{0,40}?(?:consent|approval)(?: of \S+)? (?=be )")
_NEEDS_CONSENT = lazy(
    rf"(?:assignment|subcontracting)(?:[^.;]{{0,60}}? by (?P<side>{SIGN}))?[^.;]{{0,90}} requires? "
    r"[^.;]{0,40}(?:consent|approval)"
)
_FALLS_DUE = lazy(
    r"\b(?:is|are|falls?|becomes?)\s+(?:due(?:\s+and\s+payable)?|payable)\b(?!\s+to\s+[a-z])"
    rf"(?:(?:\s+(?:in\s+\w+|\w+ly|to\s+{SIGN})){{0,3}}\s+(?:by|from)\s+(?P<side>{SIGN}))?"
)
_IN_PASSING = lazy(r"\b(?:if|when|that|which|date|days?|unless|until|as|no)\b[^,;]*$")
_PUBLICITY = lazy(r"announcement|press release|publicity")
_BOTH_CONSENT = lazy(rf"(?:consent|approval) of (?:both|each of) {SIGN}")
_CONDUCT = lazy(
    r"(?:comply|conform|abide|adhere|observe|maintain|keep|treat|use|disclose|perform|participate|consult"
    r"|provide|achieve|meet|execute|sign|attend)\b"
)
_WORK_PRODUCT = lazy(
    r"(?:(?:such|each|all|these|said|the|this|any|every) )?(?:\w+ ){0,3}(?:records?|reports?|statements?"
    r"|invoices?|insurance|polic(?:y|ies)|coverage|certificates?|forecasts?|orders?|books|accounts|shipments?|requests?)"
    r"(?: (?:of|for|required|under|and|submitted|referred|issued|hereunder)\b[^,;]{0,60})?"
)
_HOLDS = lazy(
    r"(?:include|contain|set (?:forth|out)|specify|state|show|name|identify|provide|cover|describe|reflect|list|detail"
    r"|indicate|reference|bear(?! interest)|be (?:in writing|primary|written|in (?:an? )?(?:amount|form)))\b"
)
_CONFORMS = lazy(
    r"(?:comply|conform|meet|abide|adhere|satisfy|be in (?:\w+ )?(?:compliance|accordance|conformity)"
    r"|be (?:free (?:of|from)|of good|f\.?o\.?b|exw|fca|ddp|cif|consistent with|(?:substantially )?complete\b))"
)
WORK = lazy(
    r"(?:(?:all|the|such|each|any|these|said) )*(?:\w+ ){0,2}?(?:works?|services?|products?|goods"
    r"|improvements|deliverables?"
    r"|software|equipment|materials?|shipments?|deliver(?:y|ies)|construction|project|systems?|support|maintenance)\b"
)
_ITS_CONDUCT = lazy(rf"({SIGN}) ?'s? [^,;]{{3,60}}|[^,;]{{0,40}}\b(?:by|of) ({SIGN})(?! ?')[^,;]{{0,40}}")
_IS_PAID_SO = lazy(
    r"be (?:in (?:u\.? ?s|united|cash|euro|\w+ funds|\w+ dollars)|by (?:wire|check|bank)|net \d)"
)
_OUR_PAPER = lazy(
    r"^(?:this (?:agreement|amendment|contract|section)|nothing|the terms?\b"
    r"|(?:any|the) provisions?|all (?:rights|other terms))"
    r"|\b(?:title|captions?|headings?|signatures?|references?|presumption|damages|liability|claims?|judgment|award)\b"
)
_OUR_TERMS = lazy(r"\b(?:terms|existence|contents) (?:and \w+ )?of this agreement$")
_STAYS_SECRET = lazy(r"(?:remain|be(?: kept| held| treated as)?) (?:strictly )?confidential")


def owed_to(party: Subject, modal: re.Match[str], after: str) -> Binding | None:
    """ "Supplier shall be paid monthly" binds whoever pays it."""
    if not (modal["must"] or modal["has_to"]) or len(party.side) > 1:
        return None
    negated, verb = polarity(modal, after, party.negated)
    if negated or not _RECEIVES.match(verb) or _AGENT.match(verb, 3):
        return None
    return Binding(facing(party.side), False, modal.start(), implied=True)


def passive(modal: re.Match[str], before: str, after: str) -> Binding | None:
    if (
        not (modal["must"] or modal["may"] or modal["has_to"])
        or is_aside(before)
        or before.startswith("nothing")
        or _IN_A_CONDITION.match(before)
    ):
        return None
    negated, verb = polarity(modal, after, bool(re.match(r"(?:neither|no|none)\b", before)))
    if consent := _CONSENT_FIRST.match(verb):
        verb = f"{verb[consent.end() :]} {consent[0]}"
    be = BE.match(verb)
    if burden := not negated and _BURDEN.match(verb):
        return Binding("".join(burden.groups("")).replace(NEITHER, BOTH), False, modal.start())
    if not negated and not modal["may"] and (approver := _TO_BE_APPROVED.match(verb)):
        asker = facing(approver[1] or approver[2])
        return None if _FORMALITY.search(before) else Binding(asker, False, modal.start(), implied=True)
    if be is None:
        return None
    if negated and verb[be.end() :].startswith(("withheld", "delayed")) and _SUCH_CONSENT.search(before):
        givers = _CONSENT_OF.findall(before)
        giver = "".join(givers[-1]) if givers else BOTH if BOTH in before else ACROSS
        return Binding(giver.replace(NEITHER, BOTH), True, modal.start(), implied=True)
    act = verb[be.end() :]
    if negated and _TAMPERED.match(act) and (owner := _ITS_PROPERTY.search(before[-60:])):
        return Binding(facing(owner[1]), True, modal.start(), implied=True)
    is_limited = negated or after.startswith("only ")
    if _NOT_AN_ACT.match(act) or (modal["may"] and not (is_limited and _ACT.match(act))):
        return None
    if negated and (act.startswith(("payable", "due")) or (act.startswith("paid") and not _AGENT.match(act))):
        return None  # "No fee shall be payable" frees the payer.
    agent = _AGENT.match(act)
    if agent and _BY_ANOTHER_VERB.search(agent[0]):
        agent = None
    side = agent["side"].replace(NEITHER, BOTH) if agent else None
    if side in (None, BOTH) and _FORMALITY.search(before):
        return None
    if side:
        return Binding(side, negated, modal.start())
    if payer := _AT_THE_COST_OF.search(act[:160]):
        return Binding((payer[1] or payer[2]).replace(NEITHER, BOTH), negated, modal.start(), implied=True)
    if negated and act.startswith(("made", "issued")) and _PUBLICITY.search(before):
        return Binding(_doer(before, act) or BOTH, True, modal.start(), implied=True)
    is_payment = act.startswith(("made", "due", "received")) and _PAYMENT.search(before[-90:])
    is_delivery = act.startswith("made") and _DELIVERY.fullmatch(before)
    if not (_ACT.match(act) or is_payment or is_delivery) or subject(before, None):
        return None
    if act.startswith(("issued", "sent", "mailed", "satisfied", "filed")) and _OUR_PAPER.search(before[-90:]):
        return None
    return Binding(_doer(before, act), negated, modal.start(), implied=True)


def unsaid(modal: re.Match[str], before: str, after: str) -> Binding | None:
    """A duty whose subject is a thing or a third person: "Such reports shall show sales by month"."""
    if not (modal["must"] or modal["has_to"]) or is_aside(before):
        return None
    negated, verb = polarity(modal, after, False)
    if _OUR_TERMS.search(before) and _STAYS_SECRET.match(verb):
        return Binding(BOTH, False, modal.start(), implied=True)
    if (promise := _PROMISE.search(before)) and _CONDUCT.match(verb):
        return Binding(promise[1].replace(NEITHER, BOTH), negated, modal.start(), implied=True)
    thing = before.rpartition(", ")[2]
    if _FORMALITY.search(thing) or _OUR_PAPER.search(thing):
        return None
    if (owner := _ITS_CONDUCT.fullmatch(thing)) and _CONFORMS.match(verb):
        return Binding((owner[1] or owner[2]).replace(NEITHER, BOTH), negated, modal.start(), implied=True)
    if not negated and (
        (_WORK_PRODUCT.fullmatch(thing) and (_HOLDS.match(verb) or _CONFORMS.match(verb)))
        or (WORK.match(thing) and _CONFORMS.match(verb))
        or (_DELIVERY.fullmatch(thing) and verb.startswith("take place"))
    ):
        return Binding(_doer(before, verb), False, modal.start(), implied=True)
    if not negated and _PAYMENT.search(thing[:40]) and _IS_PAID_SO.match(verb):
        return Binding(_doer("", verb), False, modal.start(), implied=True)
    return None


def without_a_modal(sentence: str, alone: bool) -> list[Binding]:
    """As in "Invoices are due in 30 days". Beside another duty, only one that names its side counts."""
    if alone and "require" in sentence and (act := _NEEDS_CONSENT.search(sentence)):
        side = act["side"] or _doer("this agreement", f"assign {sentence}")
        return [Binding(side and side.replace(NEITHER, BOTH), True, implied=True)]
    if (
        alone
        and any(map(sentence.__contains__, ("responsibility", "obligation", "duty")))
        and (duty := _IS_THE_DUTY_OF.search(sentence))
        and not _IN_PASSING.search(sentence[: duty.start()])
    ):
        return [Binding("".join(duty.groups("")).replace(NEITHER, BOTH), False, duty.start())]
    due = _FALLS_DUE.search(sentence) if " due" in sentence or "payable" in sentence else None
    if not due or _IN_PASSING.search(before := sentence[: due.start()]):
        return []
    if not (due["side"] or _PAYMENT.search(before)):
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
    if act.startswith(("pa", "made", "due", "remitted")) and (owed := _OWED.search(before[-90:])):
        return facing(owed[1] or owed[2])
    if promise := _PROMISE.search(before):
        return promise[1]
    return BOTH if act.startswith(("assign", "transfer")) and "this agreement" in before else None
