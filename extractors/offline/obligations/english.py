"""Who is bound by an English sentence. Sentences arrive masked: see `Sides.mask`."""

import re
from collections.abc import Iterator

from clausebook.extractors.offline.obligations.binding import Binding
from clausebook.extractors.offline.obligations.sides import BOTH, NEITHER, OTHER, B

_SIGN = f"[{B}{OTHER}{BOTH}{NEITHER}]"
_ADVERB = (
    r"(?:hereby|hereto|further|also|each|both|then|thereafter|therefore|expressly|specifically|mutually"
    r"|irrevocably|promptly|immediately|jointly|severally|only|always|solely|fully|likewise|additionally)"
)
_MODAL = re.compile(
    r"\b(?:(?P<must>shall|will|must|should)(?!\s+(?:of|and|or)\b)"
    r"|(?P<may>(?<!may or )may|can(?=not|\s+not))"
    r"|(?P<agrees>agrees?|agreed(?=\s+to\s+pay)|undertakes?|covenants?|promises?|commits?)"
    r"|(?P<bound>(?:is|are|am)\s+(?:(?:solely|fully|also|not|strictly|hereby)\s+)?"
    r"(?:responsible\s+for|(?:required|obligated|obliged|permitted|allowed)\s+to|prohibited\s+from)))"
    r"(?=\b|not\b)"
)
_BRACKETS = re.compile(r"\([^()]{5,}\)")

# The subject: a party, perhaps with its people or the other party, and then the modal.
_PEOPLE = (
    r"(?:affiliates?|representatives?|employees?|personnel|staff|agents?|subsidiaries|subcontractors?"
    r"|officers?|directors?|drivers|successors?)"
)
_SUBJECT = re.compile(
    rf"(?P<first>{_SIGN})(?: hereto| to this agreement)?"
    rf"(?:,? (?:and|or|and/or|nor) (?P<second>{_SIGN})"
    rf"| ?'s? {_PEOPLE}"
    rf"|,? (?:and|or|and/or|nor|on behalf of|for itself|together with) [^;:]{{0,70}}?{_PEOPLE}"
    r"| (?:receiving|affected|seeking|claiming|that|which|who|in receipt)\b[^,;:]{0,130})?$"
)
_OBJECT_OF = re.compile(
    r"\b(?:of|to|by|from|with|for|on|upon|against|between|under|than|at|in|into|and|or) $"
)
_STILL_SUBJECT = re.compile(r"(?:\b(?:each|both|neither|none|either) of|[,;] (?:and|or)|^(?:and|or)) $")
_LETTER = re.compile(r"\(\w{1,4}\) $")
_NOBODY = re.compile(
    r"\b(?:neither|none of|no) (?:(?!\b(?:shall|will|may|must|that|event|case|later)\b)[^;:,]|,(?= \S+,? (?:n?or )?$| $)){0,90}$"
)
_PRONOUN = re.compile(r"\b(?:it|he|she|they|he/she|s/he|each|that neither)$")
_SAYS = (
    r"(?:agrees?|agreed|acknowledges?|covenants?|undertakes?|understands?|understood|warrants?|confirms?"
    r"|represents?|provided|however|further|except|guarantees?|promises?)"
)
_SUBORDINATE = re.compile(
    r"\b(?:if|unless|until|as|when|whenever|where|whether|which|whom|because|while|event|case|extent|before"
    r"|after|should|that)(?: either| any)?,? $"
)
_REPORTED = re.compile(
    rf"\b{_SAYS}\b[^.;]{{0,40}}?\bthat,? $|\b(?:and|but) that $|\bin (?:which|such|that|each|any) (?:event|case),? $"
)
_COORDINATED = re.compile(r"(?:\b(?:and|but|or|nor)|^|[,;])$")
_TRAILING_ADVERBS = re.compile(rf"(?:(?:^| )(?:{_ADVERB}|(?:{_SAYS}|accepts?)(?:,| and)))+$")
_MAIN_SUBJECT = re.compile(rf"(?:^|, |\bthat )({_SIGN}) (?!')")
_NEVER = re.compile(r"(?:\bin no (?:event|case|way)|\bunder no circumstances?|\bat no time|\bnor)$")
_INVERTED = re.compile(rf"{_SIGN}(?! ?'| ?,| or | nor | and ) ?")

# The predicate: what follows the modal.
_FILLER = re.compile(
    rf"(?:(?:{_ADVERB}|at all times|in (?:any|all) (?:way|manner|event|cases?|respects)|either|and (?:does|do)"
    r"|directly or indirectly|for all purposes(?: herein)?)\b ?|,[^,;:]{0,160}, ?|, ?)*"
)
_NEGATION = re.compile(
    r"(?:not|never|neither|at no time|in no (?:event|way|case)|under no circumstances?)\b ?"
)
_ABSTAINS = re.compile(r"(?:refrain|abstain|be (?:prohibited|precluded|barred|restricted)|make no)\b")
_NO_DUTY = re.compile(
    r"(?:have (?:no|the (?:\w+ ){0,4}?(?:right|option|power|authority|opportunity|benefit|ability|discretion)"
    r"|(?:an?|all|any|\w+) (?:\w+ )?(?:rights?|option|liability|obligations?|access|authority|claim|interest"
    r"|opportunity|responsibility|control|remedy)|access|been|\w+ed\b|[^,]{0,25}?(?:days?|months?|period)\b)"
    r"|have (?:one|two) cop|own\b|remain (?!responsible|liable|in compliance|bound)|receive\b(?! and hold| in confidence)|acquire (?:no|any)"
    r"|retain (?:all |sole |the |its |exclusive |full |any |and own )*(?:rights?|title|ownership)"
    r"|continue to (?:own|have|be)|waive|suffer|become|mean\b|include|constitute|enjoy|earn\b|need\b"
    r"|incur (?:no|any) liabilit|bear no|assume no|accept the (?:right|appointment|licen)|grant,? (?:and|to)?"
    r"|(?:submit|consent) (?:\w+ )?to the (?:\w+[ -]){0,3}(?:jurisdiction|venue)|consent to\b|fail\b|deem\b"
    r"|(?:the|this|these|such|all|any|an?|its|as)\b(?<!as)|and acknowledges?|amend the)"
)
_BE = re.compile(rf"be (?:(?:{_ADVERB}|as|held|directly|primarily|entirely|and remain|\w+ly) )*")
_ANSWERABLE = re.compile(
    r"responsible|liable|required|obligated|obliged|bound to|available|in touch|in charge"
)
_LICENCE = re.compile(
    r"(?:be (?:entitled|permitted|allowed)|have (?:the|any) right) to "
    r"(?:\w+ly )?(?:assign|sell|transfer|sub-?\w+|use|disclose|engage|appoint|delegate|copy|grant|modify|distribute)\b"
)
_INFINITIVE = re.compile(
    r"(?:(?:and (?:agrees?|undertakes?|covenants?)|with \S+|during [^,]{0,40}?) )?(?:,[^;:]{0,160}?,)? ?"
    r"(?P<not>not |never )?to(?:\b ?|(?=:))"
)
_ACTS = (
    r"(?:\w+ed,? (?:and |or )?){0,2}(?:disclosed|used|copied|reproduced|assigned|transferred|sublicensed|subcontracted|delegated|kept|held"
    r"|returned|destroyed|surrendered|maintained|preserved|retained|submitted|presented|reported|treated as conf\w+"
    r"|provided|furnished|delivered|shipped|performed|paid|payable|reimbursed|assignable|transferable|sold)\b"
)
_AGENT = re.compile(
    rf"(?:(?:\w+(?:ed|ne|id|ade|ept|eld|ent|en)|(?:assign|transfer|pay)able)\b[^;.]{{0,90}}?(?<!approved )(?<!requested )(?<!designated )"
    rf"(?<!specified )(?<!provided )(?<!\bsigned )(?<!executed )(?<!agreed )(?<!determined )"
    rf"\bby|(?:at )?the (?:sole )?(?:responsibility|obligation) of) (?P<side>{_SIGN})(?! ?')"
)
_NOT_AN_ACT = re.compile(
    r"deemed|construed|governed|considered|interpreted|owned|binding|effective|entitled|subject|valid|void"
    r"|amended|modified|terminated|waived|changed|altered|determined|agreed|executed|signed|enforceable|limited"
    r"|affected|settled|resolved|extended|renewed|given|in writing|the |an? |retained by|decided|selected|chosen"
    r"|appointed|accepted|brought|held to|held in\b(?! (?:strict|conf|trust))|treated as (?!conf)"
)
_FORMALITY = re.compile(
    r"\b(?:notices?|amendments?|waivers?|modifications?|arbitrat\w+|disputes?|counterparts?)\b"
)
_NOT_OPERATIVE = re.compile(r"\W*(?:whereas|now,? therefore|in witness)\b")

_OPEN_ENDED = re.compile(
    r"(?:(?:be responsible )?for|(?:do|perform|undertake|provide|be responsible for|have|fulfil+|comply with)?"
    r" ?(?:each of |all of |any of )?(?:the following(?: (?:duties|obligations|responsibilities|tasks|acts"
    r"|services|things|covenants|activities))?|as follows)|that(?: \S+)?)?(?: ?,.*| (?:at|during|in|without|within|for"
    r"|except|upon|unless|directly)\b.*)? ?:?"
)
_DUTIES_OF = re.compile(
    rf"(?:(?:duties|obligations|responsibilities|covenants) of (?P<after>{_SIGN})"
    rf"|(?P<before>{_SIGN}) ?(?:'s?)? (?:duties|obligations|responsibilities))"
    r"(?: (?:are|include|shall include|shall be)\b[^.]{0,60})? ?[:.]?$"
)
_OWN_SUBJECT = re.compile(
    rf"\s*(?:{_SIGN}|(?:the|this|these|such|all|any|an?|if|it|he|she|no|nothing|each|there|for purposes)\b)"
)


def bindings(sentence: str) -> list[Binding]:
    """Every duty and prohibition in a sentence, on any side, in order."""
    if _NOT_OPERATIVE.match(sentence):
        return []
    return [
        Binding(side, forbids, start, implied)
        for side, start, implied, negated, modal, after in _clauses(sentence)
        if (forbids := _force(modal, after, negated)) is not None
    ] or list(_passives(sentence))


def lead_in(words: str) -> Binding | None:
    """The side that "Supplier shall not:" or "Duties of the Supplier" binds by each item that follows."""
    if heading := _DUTIES_OF.search(_tidy(words[-160:])):
        return (
            Binding(heading["after"] or heading["before"], False, 0, implied=True)
            if len(words) < 160
            else None
        )
    for side, _, implied, negated, modal, after in reversed(list(_clauses(words))[-2:]):
        forbids, rest = _polarity(modal, after, negated)
        if modal["agrees"] and not _INFINITIVE.match(after) and not _agrees_to_a_list(side, words, after):
            continue  # "The parties agree as follows" opens the whole contract.
        if _OPEN_ENDED.fullmatch(rest.lstrip(", ")) or _OPEN_ENDED.fullmatch(f" {rest}"):
            return Binding(side, forbids, 0, implied) if forbids or not modal["may"] else None
    return None


def _agrees_to_a_list(side: str, words: str, after: str) -> bool:
    if re.search(r"\b(?:represent|warrant|therefore)", words):
        return False
    return after == ":" or (side != BOTH and words.rstrip().endswith(":"))


def under(lead: Binding, words: str, item: str, opens_item: bool) -> list[Binding]:
    """The bindings of a sentence in a list. Without a subject of its own, it completes the lead-in."""
    own = bindings(item)
    modal = _MODAL.search(item)
    if not opens_item or (modal and (_OWN_SUBJECT.match(item) or (own and modal.start() < 60))):
        return own or (bindings(f"{lead.side} agrees that {item}") if opens_item else [])
    rest = _tidy(item)
    if modal and not item[: modal.start()].strip():
        return [Binding(each.side, each.forbids, 0) for each in bindings(f"{lead.side} {item}")]
    rest = rest.removeprefix("to ")
    if _OWN_SUBJECT.match(item) and not re.search(r"responsible for(?: the following)? ?:?$", _tidy(words)):
        return []
    forbids = lead.forbids or bool(_NEGATION.match(rest) or _ABSTAINS.match(rest))
    return [] if rest.startswith(("have the right", "be entitled")) else [Binding(lead.side, forbids, 0)]


def _clauses(sentence: str) -> Iterator[tuple[str, int, bool, bool, re.Match[str], str]]:
    """Each main clause whose subject is a party: its side, its start, and what follows the modal."""
    plain = _BRACKETS.sub(lambda match: " " * len(match[0]), sentence)
    carried: str | None = None
    for modal in _MODAL.finditer(plain):
        before = _tidy(plain[max(0, modal.start() - 400) : modal.start()])
        after = _tidy(plain[modal.end() : modal.end() + 400])
        start = modal.start()
        if _NEVER.search(before) and (inverted := _INVERTED.match(after)):
            side, implied, negated, after = after[0], False, True, after[inverted.end() :]
        elif subject := _subject(before, carried):
            side, implied, negated = subject
            start = max(plain.rfind(sign, 0, start) for sign in (B, OTHER, BOTH, NEITHER))
        else:
            carried = carried if modal["agrees"] or modal["may"] or _is_aside(before) else None
            continue
        carried = side
        yield (
            BOTH if side == NEITHER else side,
            max(start, 0),
            implied,
            negated or side == NEITHER,
            modal,
            after,
        )


def _is_aside(before: str) -> bool:
    return bool(re.search(rf"\b(?:which|that|who|as|if|unless)(?: {_SIGN}| it)?$", before))


def _subject(before: str, carried: str | None) -> tuple[str, bool, bool] | None:
    """The side that the words before a modal make its subject, whether by inference, and whether negated."""
    before = _TRAILING_ADVERBS.sub("", before)
    # "Supplier, at its own cost, shall" has the subject of "Supplier shall".
    heads = [before]
    if before.endswith(","):
        heads += [before[: comma.start()].rstrip() for comma in re.finditer(",", before)][::-1][:5]
    for head in heads:
        for sign in reversed(list(re.finditer(_SIGN, head))[-4:]):
            named = _SUBJECT.match(head, sign.start())
            lead = _LETTER.sub("", head[: sign.start()])
            if not named or (_OBJECT_OF.search(lead[-12:]) and not _opens_clause(lead)):
                continue
            if _SUBORDINATE.search(lead[-24:]) and not _REPORTED.search(lead[-80:]):
                return None
            both = named["second"] and named["second"] != named["first"]
            return BOTH if both else named["first"], False, bool(_NOBODY.search(lead))
        if pronoun := _PRONOUN.search(head[-14:]):
            lead = head[: -len(pronoun[0])]
            if _SUBORDINATE.search(lead[-24:]) and not _REPORTED.search(lead[-80:]):
                return None
            side = carried or _first_actor(lead)
            return (side, False, "neither" in pronoun[0]) if side else None
    if re.search(r"\bneither (?:it|he|she|they) nor [^;]{0,80}$", before) and carried:
        return carried, False, True
    if any(_COORDINATED.search(head[-5:]) and not head.endswith(",") for head in heads):
        main = None if re.search(r"\b(?:if|unless|which|who)\b|;", before) else _MAIN_SUBJECT.search(before)
        side = carried or (main and main[1])
        return (side, False, False) if side else None
    return None


def _opens_clause(lead: str) -> bool:
    """Whether "and" before a party starts a new clause, or "of" is that of "each of"."""
    if _STILL_SUBJECT.search(lead[-14:]):
        return True
    return lead.endswith(" and ") and not re.search(rf"{_SIGN} and $", lead[-8:])


def _first_actor(words: str) -> str | None:
    actors = (
        sign
        for sign in re.finditer(rf"{_SIGN}(?! ?')", words)
        if not _OBJECT_OF.search(words[: sign.start()][-12:])
    )
    return next((sign[0] for sign in actors), None)


def _polarity(modal: re.Match[str], after: str, negated: bool) -> tuple[bool, str]:
    """Whether the clause is negative, and its words from the verb on."""
    if modal["agrees"] and (infinitive := _INFINITIVE.match(after)):
        negated, after = negated or bool(infinitive["not"]), after[infinitive.end() :]
    after = _without(_FILLER, after)
    if negation := _NEGATION.match(after):
        negated, after = True, _without(_FILLER, after[negation.end() :])
    return negated, after


def _force(modal: re.Match[str], after: str, negated: bool) -> bool | None:
    """True for a prohibition, False for a duty, None for a right, a status or a disclaimer."""
    if modal["bound"]:
        denied = negated or "not" in modal[0].split()
        if "permitted" in modal[0] or "allowed" in modal[0]:
            return True if denied else None
        return None if denied else "prohibited" in modal[0]
    if modal["agrees"] and not _INFINITIVE.match(after):
        return None
    negated, verb = _polarity(modal, after, negated)
    if modal["may"] and not negated:
        return False if after.startswith("only ") and not _NO_DUTY.match(verb) else None
    if _LICENCE.match(verb.replace("have no right", "have any right")) and (negated or "have no" in verb[:8]):
        return True
    if _ABSTAINS.match(verb):
        return None if negated else True
    if be := _BE.match(verb):
        return False if _ANSWERABLE.match(verb, be.end()) and not negated else None
    if not re.search(r"[a-z]", verb) or (_NO_DUTY.match(verb) and not (negated and verb.startswith("grant"))):
        return None
    return negated


def _passives(sentence: str) -> Iterator[Binding]:
    """ "Goods shall be replaced by Supplier", and "Records shall be kept", which names nobody."""
    plain = _BRACKETS.sub(lambda match: " " * len(match[0]), sentence)
    for modal in _MODAL.finditer(plain):
        before = _tidy(plain[max(0, modal.start() - 400) : modal.start()])
        negated, verb = _polarity(modal, _tidy(plain[modal.end() : modal.end() + 300]), False)
        negated = negated or bool(re.match(r"\s*(?:neither|no|none)\b", plain))
        be = _BE.match(verb)
        if not be or modal["agrees"] or modal["bound"] or (modal["may"] and not negated) or _is_aside(before):
            continue
        act = verb[be.end() :]
        agent = _AGENT.match(act)
        side = agent and agent["side"].replace(NEITHER, BOTH)
        if re.match(r"\s*nothing", plain) or (side not in (B, OTHER) and _FORMALITY.search(before)):
            return
        if modal["may"] and not re.match(_ACTS, act):
            continue
        if agent and (not _NOT_AN_ACT.match(act) or " of " in agent[0][-6:]):
            yield Binding(side, negated, 0)
        elif re.match(_ACTS, act) and not _NOT_AN_ACT.match(act):
            side = _doer(before, act)
            # The side that last acted is as often the one that is paid as the one that pays.
            if side or not act.startswith(("paid", "payable", "reimbursed")):
                yield Binding(side, negated, 0, implied=True)


def _doer(before: str, act: str) -> str | None:
    """Whoever does not receive the thing or give the consent; else whoever makes the promise."""
    facing = re.search(rf"\b(?:to|consent of) ({_SIGN})|({_SIGN}) ?'s (?:\w+ ){{0,3}}consent", act[:160])
    if facing:
        return {OTHER: B, B: OTHER}.get(facing[1] or facing[2], BOTH)
    if promise := re.search(rf"({_SIGN}) (?:\w+ ){{0,3}}agrees? that", before):
        return promise[1]
    return BOTH if re.match("assign|transfer", act) and "this agreement" in before else None


def _tidy(words: str) -> str:
    return " ".join(words.split()).replace(" ,", ",")


def _without(opening: re.Pattern[str], words: str) -> str:
    match = opening.match(words)
    return words[match.end() :] if match else words
