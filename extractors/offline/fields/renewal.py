"""Whether the term renews by itself, and how many times it can be renewed."""

from collections.abc import Iterator

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText
from clausebook.extractors.offline.subjects import Subject, subject_of
from clausebook.facts import Fact, Finding, Span, State
from clausebook.text.normalise import HAN, comparable
from clausebook.text.patterns import HintedPattern, lazy
from clausebook.text.renewal import automatic_renewal_in, denies_automatic_renewal, renewal_limit
from clausebook.text.sentences import sentence_at

_RENEWAL_CUE = HintedPattern(
    r"renew|exten[ds]|prolong|evergreen|\broll|thereafter|continue (?:from|auto|on|for)|续|顺延|延[长期]|展期",
    hints="renew|exten|prolong|evergreen|roll|thereafter|continue|续|延|展期",
    reach=40,
)
_MODAL = lazy(rf"shall|will|renews|extends|continues|rolls|\bis\b|[:|] ?yes|[{HAN}]")
_OF_THE_TERM = lazy(
    r"agreement|\bterms?\b|contract|lease|subscription|successive"
    r"|^it\b|合同|协议|期满|到期|租期|renewal[ :|]+(?:yes|no)"
)
_BY_CHOICE = lazy(
    r"\b(?:may|option|right|elect|mutual|entitled|renewable|request|can\b|if we both)|可[^,。]{0,12}续|有权|协商|优先"
)
_BY_ITSELF = lazy(
    r"\b(?:automatic|auto-|tacit|deemed|itself|self-|own accord|without (?:further |any )?act|rolls?\b|successive"
    r"|unless(?! otherwise| earlier| sooner)|absent|failing|(?:save|except) where|(?:if|should) neither|at a time"
    r"|(?:year|month)[ -]to[ -])"
)
_ONLY_IF_CHOSEN = lazy(
    r"(?:may|can) (?:only )?be (?:renewed|extended)|(?:may|option to|right to) (?:renew|extend) (?:this|it\b|the term)"
    r"|renewable|\bany (?:renewal|extension)\b[^.;]{0,40}(?:requires|must be|subject to|discretion)"
)
_NO_OTHER_SUBJECT = lazy(
    r"[\W\d]*(?:there (?:is|shall be) no |(?:it|this|the same) (?:does|will|shall|may)"
    r"|(?:any|tacit|automatic) (?:renewal|extension) (?!of))"
)
_OF_RENEWALS = lazy(r"renewals|(?:renew|exten)\w*[^.]{0,40}(?:times|once|twice)|[续延][^。]{0,12}次")
_SAID_OUTRIGHT = 0.85


def automatic_renewal(case: Case) -> Finding:
    sentences = [*_on_renewal(case)]
    for span, sentence in sentences:
        match = automatic_renewal_in(sentence)
        if match and _MODAL.search(sentence) and _is_of_the_term(sentence, *match.span()):
            return Finding.of(Fact(State.DERIVED, True, span, _SAID_OUTRIGHT))
    length = case.finding("renewal_term").facts[0]
    if length.state.supported and length.span:
        sentence = comparable(length.span.of(case.text))
        chosen, by_itself = _BY_CHOICE.search(sentence), _BY_ITSELF.search(sentence)
        if not (chosen or by_itself):
            return Finding.absent()
        renews = bool(by_itself and (not chosen or by_itself.start() <= chosen.start()))
        return Finding.of(Fact(State.DERIVED, renews, length.span, length.confidence, length.reason))
    for span, sentence in sentences:
        match = denies_automatic_renewal(sentence) or _ONLY_IF_CHOSEN.search(sentence)
        if match and _is_of_the_term(sentence, *match.span(), strictly=True):
            return Finding.of(Fact(State.DERIVED, False, span, _SAID_OUTRIGHT))
    return Finding.absent()


def max_renewals(case: Case) -> Finding:
    for name in ("renewal_term", "automatic_renewal"):
        fact = case.finding(name).facts[0]
        if not (fact.value and fact.span):
            continue
        following = sentence_at(case.text, fact.span.end + 1)
        for span in (fact.span, following):
            sentence = comparable(span.of(case.text))
            if (span == fact.span or _OF_RENEWALS.search(sentence)) and (most := renewal_limit(sentence)):
                sure = min(_SAID_OUTRIGHT, fact.confidence or 1)
                return Finding.of(Fact(State.DERIVED, most, span, sure, fact.reason))
    return Finding.absent()


def _on_renewal(case: Case) -> Iterator[tuple[Span, str]]:
    contract, seen = case.once(ContractText), 0
    for cue in _RENEWAL_CUE.finditer(contract.low):
        if cue.start() >= seen and contract.is_agreed(cue.start()):
            start, seen = contract.sentence(*cue.span())
            start, seen = max(start, cue.start() - 700), min(seen, cue.end() + 700)
            sentence = contract.low[start:seen].rstrip()
            yield contract.span(start, start + len(sentence)), sentence


def _is_of_the_term(sentence: str, start: int, end: int, strictly: bool = False) -> bool:
    """Insurance and letters of credit renew too."""
    subject = subject_of(sentence[: end + 1])
    if subject is Subject.CONTRACT or _NO_OTHER_SUBJECT.match(sentence):
        return True
    if subject is Subject.OTHER and (strictly or "agreement" not in sentence[max(0, start - 120) : start]):
        return False
    return bool(_OF_THE_TERM.search(sentence, max(0, start - 120), end + (12 if strictly else 60)))


FIELDS = (
    FieldSpec("automatic_renewal", automatic_renewal, signs=signs.RENEWAL),
    FieldSpec("max_renewals", max_renewals, derived_from=("renewal_term",), signs=signs.RENEWAL),
)
