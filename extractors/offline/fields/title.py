"""The contract's title, as written."""

import re
from collections.abc import Iterator
from dataclasses import replace

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText, layout
from clausebook.extractors.offline.cues import Mention, Ranker
from clausebook.extractors.offline.decision import KEEP_FROM, choose, finding
from clausebook.facts import Fact, Finding, Span, State
from clausebook.text.legal_forms import LEGAL_FORMS
from clausebook.text.normalise import HAN
from clausebook.text.patterns import lazy

_KIND = lazy(
    r"\b(?:agreement|contract|amendment|addendum|lease|licen[cs]e|deed|nda|memorandum|understanding|order form"
    r"|purchase order|change order|modification|certificate|statement|terms|conditions"
    r"|guarant(?:y|ee)|undertaking|release|covenant|note|schedule \d+)\b"
)
_WORD = (
    r"(?:N[Oo]\. ?\d+|agreement(?=\n)|(?:e|\d+)-[A-Za-z]+|[A-Z][\w'’®™/&-]*,?|\d{1,2}(?:st|nd|rd|th)|#?\d\d?\b"
    r"|\([A-Z][A-Za-z-]+\)(?= [A-Z]|\n)|[&/–-]"
    r"|and|of|to|for|not|the)"
)
_HEADING = lazy(
    rf"(?=[A-Z]|\b(?:e|\d+)-[A-Za-z]){_WORD}(?:(?: |(?<=,)\n|(?<=AND)\n|(?<=and)\n|(?<=\bTO)\n|(?<=TO THE)\n"
    rf"|(?<=\bOF)\n|(?<!(?i:agreement))\n(?=(?:AND|TO|OF)\s|AGREEMENT|Agreement\n)){_WORD}){{0,24}}"
)
_BREAK = lazy(
    r"\b(?:this|between|by|among|dated|is|made|exhibit(?: [a-z\d]\b)?|execution (?:copy|version)|whereas|logo|re"
    rf"|table of contents|page \d+ of \d+|confidential(?: treatment requested|(?! (?:inf|dis|non|sett|sep)))"
    rf"|{'|'.join(sorted(LEGAL_FORMS - {'co', 'as', 'limited'}))})\b"
)
_GOES_ON = lazy(r",? (?:and|&|to|of|for|amendment|addendum)\b")
_EDGE = lazy(r"(?:(?:and|of|to|for|the|[&/,-]|\d+) )*")
_CHINESE_TITLE = lazy(
    rf"^[{HAN}A-Za-z\d（）()《》“”、·— -]{{0,40}}(?:合同|协议|合約|協議|契约|备忘录|契約|意向书|承诺函|订单)[书書]?"
    r"(?=$|[ ]?[（(][^\n]{1,20}$|[ ][A-Z])",
    re.MULTILINE,
)


def title(case: Case) -> Finding:
    contract = case.once(ContractText)
    chinese = _CHINESE_TITLE.search(contract.text, 0, 1500) if contract.chinese else None
    if chinese:
        return Finding.of(Fact(State.FOUND, chinese[0].strip(), contract.span(*chinese.span()), 0.93))
    if not (best := choose(case, "title", TITLE)):
        return Finding.absent()
    best = replace(best, probability=max(best.probability, KEEP_FROM))  # Nearly every contract has a title.
    # The heading is the title as written, though the preamble may be what shows where it starts and ends.
    written = Span(best.mention.start, best.mention.end)
    heading = contract.low.rfind(written.of(contract.low), max(0, written.start - 400), written.start)
    if heading >= 0 and _is_line(contract.text, span := Span(heading, heading + written.end - written.start)):
        written = span
    value = " ".join(written.of(contract.text).split())
    return Finding.of(replace(finding(case, best).facts[0], value=value, span=contract.span(*written)))


def _titles(case: Case) -> list[Mention]:
    contract, preamble = case.once(ContractText), case.once(layout).preamble
    spans = list(_headings(contract, 0, 2500))
    if preamble.start > 2100:
        spans += _headings(contract, max(2500, preamble.start - 200), preamble.start + 400)
    return [
        Mention(
            *span, " ".join(span.of(contract.text).split()), marks=_marks(contract, span, spans, preamble)
        )
        for span in spans
    ]


TITLE = Ranker("title", _titles)


def _headings(contract: ContractText, start: int, end: int) -> Iterator[Span]:
    """Runs of capitalised words that name a kind of document."""
    low = contract.low
    for run in _HEADING.finditer(contract.text, start, end):
        breaks = [word.span() for word in _BREAK.finditer(low, *run.span())]
        for (_, first), (last, _) in zip([(0, run.start()), *breaks], [*breaks, (run.end(), 0)], strict=True):
            first += len(low[first:last]) - len(low[first:last].lstrip(" ,"))  # noqa: PLW2901
            edge = _EDGE.match(low, first, last)
            kinds = list(_KIND.finditer(low, first, last))
            if not kinds:
                continue
            whole = Span(edge.end() if edge else first, first + len(low[first:last].rstrip(" ,")))
            if _is_line(contract.text, whole) and not whole.of(low).endswith((" and", " of", " to")):
                yield whole
            else:
                yield Span(
                    whole.start, next((k for k in kinds if _ends_title(low, whole.start, k)), kinds[-1]).end()
                )


def _ends_title(low: str, start: int, kind: re.Match[str]) -> bool:
    """A heading may run into the same words again, or into a name and the preamble's "Agreement"."""
    is_repeated = low.startswith(low[start : kind.end()], kind.end() + 1)
    return is_repeated or (
        kind[0] == "agreement" and kind.start() > start and not _GOES_ON.match(low, kind.end())
    )


def _is_line(text: str, span: Span) -> bool:
    return text[max(0, span.start - 1) : span.start] in ("", "\n") and text[span.end : span.end + 1] in (
        "",
        "\n",
    )


def _marks(contract: ContractText, span: Span, spans: list[Span], preamble: Span) -> frozenset[str]:
    words, before = span.of(contract.low), contract.low[max(0, span.start - 40) : span.start]
    in_header = bool(re.search(r"\.(?:htm|txt) (?:[\w.-]+ ){0,2}\Z", before))
    own_names = (
        s.of(contract.low)
        for s in spans
        if s.start > span.start and contract.low.endswith("this ", 0, s.start)
    )
    seen = {
        "holds the preamble's name for it": not in_header
        and any(" " in name and name in words and len(words) < len(name) + 40 for name in own_names),
        "names an agreement": "agreement" in words or "contract" in words,
        "is in the body": span.start > max(preamble.start + 400, 900),
        "is a line of its own": _is_line(contract.text, span) or before.endswith(("re: ", "subject: ")),
        "is in capitals": span.of(contract.text).isupper(),
        "follows This": before.endswith(("this ", "this is a ")),
        "is called the Agreement": bool(re.match(r",? \(", contract.low[span.end : span.end + 3])),
        "is repeated": contract.low.count(words, 0, spans[-1].end + 100) > 1 and " " in words,
        "comes first": span == spans[0],
        "is one word": " " not in words,
        "is another document": before.endswith(("the ", "certain ", '"', " an ")),
        "is in a filing's header": in_header,
        "is the first line": span.start < 60 and span == spans[0],
        "is long": words.count(" ") > 7,
        "is near the top": span.start < 400,
        # CUAD calls many an amendment by its base's title, but the heading of one is its own.
        "amends": ("amendment" in words or "addendum" in words)
        and not (span == spans[0] and _is_line(contract.text, span)),
        "ends with its kind": words.endswith(("agreement", "contract", "lease", "note", "deed")),
        "is a clause's heading": bool(re.search(r"(?:\d\.?|article \w+) \Z", before) and span.start > 400),
    }
    return frozenset(mark for mark, holds in seen.items() if holds)


FIELDS = (FieldSpec("title", title, rankers=(TITLE,), in_opening=True),)
