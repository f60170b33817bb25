"""Who is bound by an English sentence. Sentences arrive masked: see `Sides.mask`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clausebook.extractors.offline.obligations.english_grammar import (
    BARE_VERB,
    INFINITIVE,
    SAYS_FIRST,
    Subject,
    force,
    is_aside,
    is_coordinated,
    is_negative,
    modals,
    polarity,
    subject,
)
from clausebook.extractors.offline.obligations.english_passives import (
    owed_to,
    passive,
    unsaid,
    without_a_modal,
)
from clausebook.extractors.offline.obligations.english_plain import plain_binding, written_out
from clausebook.extractors.offline.obligations.party_references import BOTH, NEITHER, SIGN, Binding
from clausebook.text.patterns import lazy

_REACH = 400
"""How far from a modal its subject and its verb are looked for."""
_SIGN = lazy(SIGN)
_BRACKETS = lazy(r"\([^()]{5,}\)")
_PROVISO = lazy(r"\((provided[^()]{10,400})\)")
_NOT_OPERATIVE = lazy(
    r"\W*(?:(?:recitals?|witnesseth|background)\W+)?(?:whereas|now,? therefore|in witness)\b"
)
_NOTHING = lazy(r"\W*nothing\b.*?(?:;|\bprovided\b|, (?:but|and) |$)", re.DOTALL)
"""Up to where "Nothing here means that Supplier will …" binds nobody."""
_AND_TO = lazy(rf"({SIGN})\s+agrees?\s+that\b[^.;]{{10,300}}?\band\s+(not\s+)?to\s+{BARE_VERB}")
_NEVER = lazy(r"(?:\bin no (?:event|case|way)|\bunder no circumstances?|\bat no time)[^,;]{0,110}$|\bnor$")
_NO_MAIN_VERB = lazy(
    rf"\b(?:shall|will|may|might|would|not|to|any \w+ {SIGN}|(?:right|claim|information)s? {SIGN})$"
)
_INVERTED = lazy(rf"{SIGN}(?! ?'| ?,| or | nor | and ) ?")

_POINTS_ON = (
    r"(?:do|perform|undertake|provide|be responsible for|have|fulfil+|comply with)? ?(?:(?:each|all|any) of )?"
    r"(?:the following(?: (?:duties|obligations|responsibilities|tasks|acts|services|things|covenants"
    r"|activities))?|as follows)"
)
_DELIVERS = (
    r"(?:\w+ and )?(?:render|provide|perform|furnish|carry out)\b[^.;:]{0,30}? the following\b[^.;:]{0,70}"
)
_CIRCUMSTANCE = (
    r" ?,.*|(?:^| )(?:at|during|in|without|within|for|except"
    r"|upon|unless|directly|with respect|on|as|to the extent)\b.*"
)
_OPEN_ENDED = lazy(
    rf"(?:be responsible for|refrain from|{_POINTS_ON}|{_DELIVERS}|that(?: \S+)?)?(?:{_CIRCUMSTANCE})? ?:?(?: ?-)?"
)
_DUTIES_OF = lazy(
    rf"(?:(?:duties|obligations|responsibilities|covenants) of (?P<after>{SIGN})"
    rf"|(?P<before>{SIGN}) ?(?:'s?)? (?:duties|obligations|responsibilities))"
    r"(?: (?:are|include|shall include|shall be)\b[^.]{0,60})? ?[:.]?$"
)
_ENDS_WITH_A_SUBJECT = lazy(rf"(?:^|, )({SIGN})(?: and (?:each|its) \w+| (?:\w+ ){{1,4}}that it)? ?:$")
_PROHIBITED_FOR = lazy(rf"following (?:\w+ )?(?:is|are) prohibited (?:for|to) ({SIGN}) ?:$")
_LONGEST_HEADING = 160
_OWN_SUBJECT = lazy(
    rf"\s*(?:{SIGN}|(?:the|this|these|such|all|any|an?|if|it|he|she|no|nothing|each|there|for purposes)\b)"
)
_VERB_FIRST = lazy(rf"\s*{BARE_VERB}[^;]*\bwhich\b")
_TAKES_NOUNS = lazy(rf"(?:responsible for(?: the following)?|{_DELIVERS}) ?:?$")
_FORMALITY = lazy(
    r"\barbitrators?\b|(?:in|executed) [\w ]{0,20}counterparts?\b|original cop|receiving (?:a )?notice"
    r"|commence any such|as independent contractors|(?:invalid|unenforceable) provision|provision held invalid"
)
"""What both sides "shall" do about these is boilerplate."""


class _Clause(NamedTuple):
    before: str
    modal: re.Match[str]
    after: str
    party: Subject | None
    start: int


def bindings(sentence: str) -> list[Binding]:
    """Every duty and prohibition in a sentence, on any side, in order."""
    if _NOT_OPERATIVE.match(sentence):
        return []
    if nothing := _NOTHING.match(sentence):
        sentence = " " * nothing.end() + sentence[nothing.end() :]
    found = []
    for before, modal, after, party, start in _clauses(sentence):
        if party and (owed := owed_to(party, modal, after)):
            found.append(owed)
        elif party and (forbids := force(modal, after, party.negated)) is not None:
            found.append(Binding(party.side, forbids, start))
        elif binding := passive(modal, before, after) or (not party and unsaid(modal, before, after)):
            found.append(binding)
    if not found and "agree" in sentence and (promise := _AND_TO.search(sentence)):
        found.append(Binding(promise[1].replace(NEITHER, BOTH), bool(promise[2]), promise.start()))
    if not found and "(provided" in sentence:
        found = [each for proviso in _PROVISO.findall(sentence) for each in bindings(proviso)]
    found += without_a_modal(sentence, alone=not found)
    if not found and " shall " not in sentence and (plain := plain_binding(_tidy(sentence))):
        found.append(plain)
    if found and all(each.side == BOTH for each in found) and _FORMALITY.search(sentence):
        return []
    return [each for each in found if not each.implied] or found


def lead_in(words: str) -> Binding | None:
    """The side that "Supplier shall not:" or "Duties of the Supplier" binds by each item that follows."""
    if len(words) < _LONGEST_HEADING and (heading := _DUTIES_OF.search(_tidy(words))):
        return Binding(heading["after"] or heading["before"], False)
    if "prohibited" in words and (banned := _PROHIBITED_FOR.search(_tidy(words))):
        return Binding(banned[1], True)
    for _, modal, after, party, _ in reversed(list(_clauses(words))[-2:]):
        if party is None:
            continue
        reports = bool(modal["agrees"]) and not INFINITIVE.match(after)
        if reports and not _agrees_to_a_list(party, words, after):
            continue
        forbids, rest = polarity(modal, after, party.negated)
        if _OPEN_ENDED.fullmatch(rest.lstrip(", ")):
            if modal["bound"]:
                return (
                    None
                    if (bound := force(modal, after, party.negated)) is None
                    else Binding(party.side, bound)
                )
            if rest.startswith("refrain"):
                return None if forbids else Binding(party.side, True)
            if forbids and "responsible" in rest:
                return None
            return Binding(party.side, forbids, implied=reports) if forbids or not modal["may"] else None
    return None


def last_binding(lead: str) -> Binding | None:
    """Whom some words before a colon bind, though they are a whole duty: "Agent shall assist in these ways:"."""
    if stated := [each for each in bindings(lead) if each.side and not each.implied]:
        return Binding(stated[-1].side, stated[-1].forbids)
    named = _ENDS_WITH_A_SUBJECT.search(_tidy(lead))
    return Binding(named[1], False) if named else None


def under(lead: Binding, words: str, item: str, opens_item: bool) -> list[Binding]:
    """The bindings of a sentence in a list. Without a subject of its own, it completes the lead-in."""
    own = bindings(item)
    if not opens_item:
        return own
    modal = next(modals(item), None)
    if modal and not item[: modal.start()].strip():
        return [Binding(each.side, each.forbids) for each in bindings(f"{_subject_of(lead)} {item}")]
    if lead.implied:
        # After "Supplier agrees:" an item may as well state a fact as a duty.
        joint = "" if re.match(r"\s*(?:(?:not\s+)?to|that)\b", item) else "that "
        return own or [
            Binding(each.side, each.forbids) for each in bindings(f"{_subject_of(lead)} agrees {joint}{item}")
        ]
    if modal and (_OWN_SUBJECT.match(item) or (own and modal.start() < 60 and not _VERB_FIRST.match(item))):
        promised = bindings(f"{_subject_of(lead)} agrees that {item}")
        return own or [Binding(each.side, each.forbids) for each in promised]
    if _OWN_SUBJECT.match(item) and not _TAKES_NOUNS.search(_tidy(words)):
        return []
    verb = _tidy(item).removeprefix("to ")
    if verb.startswith(("have the right", "be entitled", "be deemed", "be liable", "not be liable")):
        return []
    return [Binding(lead.side, lead.forbids or is_negative(verb))]


def _subject_of(lead: Binding) -> str:
    return " and ".join(lead.side or "")


def _agrees_to_a_list(party: Subject, words: str, after: str) -> bool:
    """Not so "the parties agree as follows", which opens the whole contract."""
    if re.search(r"\b(?:represent|warrant|therefore)", words):
        return False
    return after == ":" or (party.side != BOTH and words.rstrip().endswith(":"))


def _clauses(sentence: str) -> Iterator[_Clause]:
    """Each modal with the words around it, and with its subject if that is a party."""
    plain = _BRACKETS.sub(lambda match: " " * len(match[0]), written_out(sentence))
    carried: str | None = None
    says = "agree" in plain and SAYS_FIRST.match(_tidy(plain[:80]))
    speaker = says[1] if says else None
    reports = False
    signs = [sign.start() for sign in _SIGN.finditer(plain)]
    for modal in modals(plain):
        before = _tidy(plain[max(0, modal.start() - _REACH) : modal.start()])
        after = _tidy(plain[modal.end() : modal.end() + _REACH])
        party: Subject | None
        if (modal["has_to"] or modal["has_a_right"]) and _NO_MAIN_VERB.search(before[-60:]):
            continue
        if (inverted := _INVERTED.match(after)) and _NEVER.search(before[-140:]):
            party, after = Subject(after[0].replace(NEITHER, BOTH), True), after[inverted.end() :]
        elif reports and not modal["agrees"] and is_coordinated(before):
            party = None  # "Supplier agrees that the data is secret and will remain so."
        else:
            party = subject(before, (modal["agrees"] and speaker) or carried)
        if party:
            speaker = party.side if modal["agrees"] else speaker
            carried, reports = party.side, bool(modal["agrees"]) and after.startswith("that")
        elif (modal["must"] or modal["bound"]) and not is_aside(before):
            carried = None
        start = max((at for at in signs if at < modal.start()), default=0)
        yield _Clause(before, modal, after, party, start)


def _tidy(words: str) -> str:
    return " ".join(words.split()).replace(" ,", ",")
