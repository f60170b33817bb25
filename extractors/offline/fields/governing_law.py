"""Whose law governs: not where a party is incorporated, nor where the courts sit."""

from collections.abc import Iterator
from dataclasses import replace

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import BLANK, INSTRUMENT, ContractText, layout
from clausebook.extractors.offline.cues import Cue, Mention, Ranker
from clausebook.extractors.offline.decision import read
from clausebook.extractors.offline.places import ADJECTIVES, CHINESE_PLACE, FEDERATIONS, NAMES, PLACE
from clausebook.facts import Finding
from clausebook.text.patterns import lazy

_POLITY = (
    r"(?:the )?(?:(?:federal |people's |islamic )?(?:state|commonwealth|province|republic|kingdom)s? of ?)?"
)
_LAWS_OF = (
    r"\b(?:laws?|legislation)(?: \([^()]{0,60}\)|,[^,]{0,60},| and [a-z ]{2,30})?,? "
    rf"(?:of|in|(?:in force|in effect|applicable|prevailing) in) (?:the )?{_POLITY}(?:the )?"
)
_GOVERNS = r"\bgovern(?:ed|s)?\b|constru(?:ed|ction)|interpret(?:ed|ation)|governing law|choice of law"
_APPLIES = r"(?:subject to|determined|enforced|decided|resolved|controlled|made under|appl(?:y|ies))\b"
_CONTRACT_GOVERNED = (
    rf"{INSTRUMENT}\b.{{0,200}}(?:governed|construed|interpreted)|govern (?:this|the) {INSTRUMENT}"
)
_PROCEEDING = r"(?:arbitrat|\bpanel\b|tribunal|\bopinion\b|\bcounsel\b|merits of|privileges)"
_LABEL = r"(?:(?:governing|applicable|choice of|proper) laws?|law (?:applicable|of th(?:e|is) (?:contract|agreement)))"

_LAW = lazy(r"laws?\b|legislation|法")
_AFTER_LAWS_OF = lazy(rf"{_LAWS_OF}|{_LABEL}[ :|]+")
_ITS_LAW_BEFORE = lazy(
    rf"(?:{_LAWS_OF}|{_LABEL}\"?(?:[ :|.-]+(?:the )?{_POLITY}\Z| (?:is|shall be|means)))"
    r"(?:(?!courts?\b|venue|jurisdiction|including)[^.;])*\Z"
)
_ITS_LAW_AFTER = lazy(
    r"(?:'s)?(?: \(?\w+\)?,?){0,2} laws?\b|[^.;]{0,160}\blaws (?:thereof|of (?:said|that|such) )"
)
_ONLY_A_PLACE = "The quote names this place, but may not choose its law."
_UNLISTED = lazy(r"(?!The\b|State\b|Commonwealth\b)[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}(?=[.,;]| with| and)")
_CHINESE_BLANK = lazy(f"(?<=适用){BLANK}(?=的?法律)")
_GOVERNING = lazy(rf"{_GOVERNS}|{_APPLIES}|{_LABEL}|适用|管辖|保护|准据|準據|解释|争议")


def _laws(case: Case) -> Iterator[Mention]:
    contract = case.once(ContractText)
    exhibits = case.once(layout).exhibits
    return (m if m.start < exhibits else replace(m, marks=m.marks | {"exhibit"}) for m in _mentions(contract))


def _mentions(contract: ContractText) -> Iterator[Mention]:
    low, taken = contract.low, 0
    for word in _LAW.finditer(low):
        if word.start() < taken:
            continue
        start, end = contract.sentence(*word.span())
        start, taken = max(start, taken, word.start() - 300), min(end, word.end() + 400)
        if (contract.is_short and word[0] != "法") or _GOVERNING.search(low, max(0, start - 30), taken):
            yield from _places(contract, start, min(len(low), taken + 40 * (taken - word.end() < 4)))


def _places(contract: ContractText, start: int, end: int) -> Iterator[Mention]:
    low = contract.low
    listed = list(PLACE.finditer(low, start, end))
    with_law = {
        place[0]
        for place in listed
        if _ITS_LAW_BEFORE.search(low, max(0, place.start() - 130), place.start())
        or _ITS_LAW_AFTER.match(low, place.end())
    }
    for place in listed:
        name = NAMES.get(place[0]) or ADJECTIVES[place[0]]
        marks = {"federation"} if name in FEDERATIONS else set()
        if place[0] in ADJECTIVES or name.lower() != place[0]:
            marks.add("derived")
        named_as_law = _LAW.search(low, max(0, place.start() - 130), place.end() + 18)
        if not named_as_law or (place[0] in ADJECTIVES and not low.startswith(" law", place.end())):
            marks.add("apart")
        doubt = None if place[0] in with_law else _ONLY_A_PLACE
        yield Mention(*place.span(), name, marks=frozenset(marks), doubt=doubt)
    for lead in _AFTER_LAWS_OF.finditer(low, start, end):
        if low.startswith(BLANK, lead.end()):
            yield Mention(lead.end(), lead.end() + 1)
        elif not listed and (unlisted := _UNLISTED.match(contract.text, lead.end())) and "law" in lead[0][:4]:
            yield Mention(*unlisted.span(), unlisted[0], marks=frozenset({"unlisted"}))
    for place in CHINESE_PLACE.finditer(low, start, end):
        yield Mention(*place.span(), contract.text[place.start() : place.end()])
    for blank in _CHINESE_BLANK.finditer(low, start, end):
        yield Mention(*blank.span())


LAW = Ranker(
    "law",
    _laws,
    topic=r"law|legislation|法",
    english=(
        Cue("laws of the place", just_before=_LAWS_OF),
        Cue("the place's law", just_after=r"(?: state| substantive| internal| domestic)? laws?\b"),
        Cue("beside federal law", just_before=rf"(?:america|states|canada)(?:,|,? and) (?:of )?{_POLITY}"),
        Cue("labelled", just_before=rf'{_LABEL}"?[ :|]*(?:is |means )?(?:the laws? of )?{_POLITY}'),
        Cue("a verb of governing", sentence=_GOVERNS),
        Cue("a weaker verb of applying", sentence=_APPLIES),
        Cue("they apply", just_before=_LAWS_OF, just_after=r" (?:shall |will )?appl(?:y|ies)\b"),
        Cue("no word of governing", sentence=rf"^(?!.*(?:{_GOVERNS}|{_APPLIES}|{_LABEL}))"),
        Cue("governed, then the place", before=_GOVERNS),
        Cue("of this contract", sentence=rf"\b(?:this|the) (?:\w+ ){{0,3}}{INSTRUMENT}|hereunder|hereof"),
        Cue("under its heading", heading=_LABEL),
        Cue("conflict rules set aside", sentence=r"conflicts?[ -]of[ -]laws?|choice[ -]of[ -]law"),
        Cue(
            "where a party is formed",
            just_before=r"(?:organi[sz]ed|incorporated|existing|formed|registered|standing|established"
            r"|chartered|corporation|company)(?: \w+)? (?:under|in accordance with|pursuant to) [a-z' ]{0,50}",
        ),
        Cue(
            "a court's seat",
            just_before=r"(?:courts?|venue|jurisdiction|arbitration|located|sitting|held|county|district)"
            r"(?:(?!law)[^;]){0,45}",
            just_after="(?! laws?\\b)",
        ),
        Cue(
            "a statute or a body",
            just_after=r" (?:\w+ ){0,3}(?:code|act|statutes?|corporation|courts?)\b",
        ),
        Cue("a duty to comply", before=r"\bcompl(?:y|ies|iance)\b|violat|permitted by|required by"),
        Cue("only in some case", before=r"\bif\b|in the event"),
        Cue(
            "said in the negative",
            before=r"^[\d. ]*nothing\b|other than (?:the )?laws? of [a-z ]{0,20}$",
        ),
        Cue(
            "the law of a proceeding or an opinion",
            sentence=rf"^(?!.*{_CONTRACT_GOVERNED}).*{_PROCEEDING}",
        ),
        Cue(
            "the law of an attached paper",
            mark="exhibit",
            before=rf"\bthis (?!(?:[\w-]+ ){{0,3}}{INSTRUMENT})",
        ),
    ),
    chinese=(
        Cue("the place's law", just_after=r"(?:\([^()]{0,60}\))?的?(?:现行|有效|相关|有关|之|的)*法[律规]"),
        Cue("applies", just_before=r"(?:适用|受|准据法为|适用法律[为:是]|管辖法律[为:是])[ 于]?"),
        Cue("read under", just_before="依照|依据|按照|根据|依|按|以", after="解释|管辖|处理|解决|准据|準據"),
        Cue("its statute applies", just_before="适用《", sentence="本(?:合[同约]|协议)"),
        Cue("of this contract", sentence=r"本(?:合[同约]|协议)|争议"),
        Cue("under its heading", heading=r"法律适用|适用法律|管辖法律|准据法"),
        Cue("where a party is formed", just_after=r"[^,。]{0,12}(?:设立|成立|注册|组建|存续)"),
        Cue("a recital of statutes", sentence=r"协商一致|达成如下|(?:订立|签订)本(?:合[同约]|协议)"),
    ),
)


def governing_law(case: Case) -> Finding:
    return read(case, "governing_law", LAW)


FIELDS = (
    FieldSpec(
        "governing_law",
        governing_law,
        rankers=(LAW,),
        topic=r"\blaws?\b|legislation|govern|constru|法律|适用|法规|管辖|法》",
        signs=(r"\b(?:govern|constru|interpret)~~\blaws?\b|\blaws?\b~~\b(?:govern|appl(?:y|ies))\b|适用~法",),
    ),
)
