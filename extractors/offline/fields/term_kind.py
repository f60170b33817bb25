"""Whether the term is fixed, has no end, or runs until something happens."""

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import BLANK, ContractText
from clausebook.extractors.offline.cues import SUBJECTS, Cue, Mention, Ranker
from clausebook.extractors.offline.decision import HAND_OVER_FROM, KEEP_FROM, choose, derived, finding
from clausebook.extractors.offline.fields.term import (
    CHINESE_OTHER_PERIOD,
    CHINESE_TERM,
    CONTRACT_RUNS,
    NAMED_TERM,
    SECRECY,
    TERM_IS,
    THIS,
)
from clausebook.extractors.offline.subjects import Subject
from clausebook.facts import REVIEW_BELOW, Finding, State
from clausebook.text.patterns import HintedPattern

_NO_END = (
    r"perpetu\w+|indefinite\w*|(?:unlimited|unspecified|undetermined) (?:period"
    r"|term|time|duration)|open-ended|(?<=is )permanent|at[ -]will"
    r"|no (?:fixed|set|definite|specified) (?:term|end|dur|expir|finish)\w*|no (?:end|expir\w+|termination) date"
    r"|not expire|ongoing(?= basis|[.,;]| until|\Z)|forever|not limited in time"
    r"|not for a (?:fixed|definite|set) (?:term|period)|without limit(?:ation)? (?:of|in|as to) (?:time|duration)"
    r"|month[ -]to[ -]month (?:basis|tenancy)"
    r"|[长長]期有效|永久|无限期|[无無](?:固定)?年?期限?|不[设定](?:固定)?期限?|未约定期限|持续有效|一直有效"
)
_UNTIL_NOTICE = (
    r"(?:until|till|unless) (?!the (?!agreement|contract|term|same|date|other|part|comp|cust|cli|emp)\w+)"
    r"(?:[\w,]+ ){0,6}?(?:terminate[ds]?|cancel(?:l?ed|s)|ends it|ended|revoked|stop)\b|until further notice"
    r"|(?:until|through) (?:its |the (?:effective )?(?:date of )?)?termination(?! of the| or expir)"
    r"|直?至[^,。;]{0,6}一方[^,。;]{0,14}(?:终止|解除)"
)
_UNTIL_EVENT = (
    r"(?:until|\btill|so long as|as long as|co-?termino?us|(?<=force )while|(?<=effect )while)\b(?! \w+ \d| \d)"
    r"|for the (?:life|duration) of (?!this)"
    r"|(?:ends?|expires?|terminates?|concludes?|finish(?:es)?|ceases?|lapses?|stops?|is over)"
    r"(?: automatically)? (?:when|upon"
    r"|once|as soon as|with the|on (?!the \w+ ann|\w+ \d|\d|the \d))"
    rf"|(?:至|到)[^。;\d{BLANK}]{{2,50}}?(?:[止]|失效|之日)"
    r"|(?:完毕|完成|清偿|结清)[^,。]{0,8}(?:终止|失效)|随[^,。]{2,12}终止"
)
_ENDING = HintedPattern(
    rf"(?P<open_ended>{_NO_END}|{_UNTIL_NOTICE})|(?P<until_event>{_UNTIL_EVENT})",
    hints="perpetu|indefinite|unlimited|unspecified|undetermined|permanent|until|unless"
    "|no fixed|no set|no end|no expir|no specified|open-end|not for a"
    "|no definite|at will|at-will|through |long as|coterm|without limit |month basis|month tenancy|e while|t while"
    "|life of|duration of|end when|ends |end upon|end on|expire|terminate|conclude|finish|cease|lapse"
    "|stop|is over|end as|till|ongoing|forever|no termin|not limited in|co-term|期|永久|有效|止|失效|解除",
    reach=70,
)
_OF_A_CONTRACT = (
    rf"{THIS}|\bterms?\b|hereunder|employment|licen[cs]e|engagement|\bit\b|end date|合[同约]|协议|期"
)


def _endings(case: Case) -> list[Mention]:
    return [
        Mention(*words.span(), words.lastgroup, marks=frozenset({"derived", str(words.lastgroup)}))
        for words in _ENDING.finditer(case.once(ContractText).low)
    ]


ENDING = Ranker(
    "ending",
    _endings,
    topic=_OF_A_CONTRACT,
    english=(
        *SUBJECTS,
        Cue("the contract itself has no end", words=_NO_END, subject=Subject.CONTRACT),
        Cue("the contract runs", before=CONTRACT_RUNS),
        Cue(
            "it runs, just before",
            just_before=r"(?:continues?|force|effect|effective|runs?|lasts?|valid|\bbe"
            r"|\bis)(?: thereafter)?,? (?:in |for an? |for )?",
        ),
        Cue(
            "the contract ends",
            just_before=rf"{THIS} (?:shall |will )?(?:automatically )?",
            words="^(?:end|expire|terminate)",
        ),
        Cue(
            "this contract is the subject",
            before=rf"^[^,;]{{0,40}}{THIS},? (?:shall|will|is|has|commences|begins|takes|continues|remains)",
        ),
        Cue("the term is", before=TERM_IS),
        Cue("named the term", after=rf"^[^.]{{0,160}}{NAMED_TERM}"),
        Cue("under its heading", heading=r"(?:^|[.\d)] )(?:term|duration)\b"),
        Cue("from the start", before=r"effective date|date hereof|commenc|begin"),
        Cue("for ever", words="perpetu|indefinite|unlimited|^no "),
        Cue("a licence is granted", sentence=r"\bgrants?\b|royalty-free|irrevocable"),
        Cue("unless ended sooner", words="^unless.*(?:earlier|sooner)"),
        Cue("a list of ends follows", after=r"earli\w+[^.]{0,40}:\W*$"),
        Cue("a length follows", after=r"^[^.;]{0,120}\b(?:years?|anniversary)\b"),
        Cue("what survives", sentence=rf"surviv|{SECRECY}"),
        Cue("only in some case", before=r"\bif\b|in the event|\bmay\b"),
    ),
    chinese=(
        *SUBJECTS,
        Cue("the term is", before=CHINESE_TERM),
        Cue("of the contract", before="本(?:合[同约]|协议|契约)"),
        Cue("from the start", before="生效|施行"),
        Cue("another period", just_before=CHINESE_OTHER_PERIOD),
        Cue("interest or a penalty", sentence="利息|违约金|逾期|赔偿"),
        Cue("in a calculation", sentence="计算|天数"),
        Cue("of something else", before="^(?!.*(?:本合[同约]|本协议|本契约|期限|有效期))"),
    ),
)


def term_kind(case: Case) -> Finding:
    ends = [case.finding(name) for name in ("term", "expiry_date")]
    given = [end for end in ends if end.value or end.facts[0].state in (State.REDACTED, State.CONFLICTING)]
    surest = max(given, key=lambda end: end.facts[0].confidence or 1.0, default=None)
    if surest and (surest.facts[0].confidence or 1.0) >= REVIEW_BELOW:
        return derived("fixed", "", surest)
    otherwise = choose(case, "term_kind", ENDING)
    if surest and not (otherwise and otherwise.probability >= HAND_OVER_FROM):
        return derived("fixed", "", surest)
    return finding(case, otherwise if otherwise and otherwise.probability >= KEEP_FROM else None)


FIELDS = (
    FieldSpec(
        "term_kind", term_kind, rankers=(ENDING,), derived_from=("term", "expiry_date"), signs=signs.TERM
    ),
)
