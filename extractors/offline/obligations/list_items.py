"""Cuts a contract into provisions: sentences, and the items of a list under its lead-in."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

from clausebook.facts import Span
from clausebook.text.numbers import HAN_ONE_TO_TEN
from clausebook.text.patterns import lazy
from clausebook.text.sentences import trimmed

MAX_LENGTH = 4000
"""No provision is longer: text without full stops is a table or noise, and is cut."""

_SEQUENCES = (
    "a b c d e f g h i j k l m n o p q r s t u v w x y z".split(),  # noqa: SIM905
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split(),  # noqa: SIM905
    [str(number) for number in range(1, 60)],
    [tens + unit for tens in ("", "十", "二十") for unit in ("", *HAN_ONE_TO_TEN[:9]) if tens or unit],
    list("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
)
_BULLETS = "•●▪◦■·"
_DASH = r"(?:(?<=\n)|(?<=\n )|(?<=\n  )|(?<=\n\t))[-*–](?=[ \t]+[^\W\d])"
"""A bullet only at the start of a line."""
_FIRST_MARKER = lazy(
    r"(?<![^\s:：;；。,，])(?:(?P<open>[(（]|(?:\d\d?\.){1,3})?(?P<label>[aAiI1一])"
    rf"(?P<close>[)）、]|[.．](?!\d|[a-zA-Z]\.)|(?<=\.1)(?![.\d]))|(?P<sign>[①{_BULLETS}]|{_DASH}))"
)
_SIGN_OF_A_MARKER = lazy(
    rf"[aAiI1一①{_BULLETS}](?:(?<![aAiI1一])|(?<![a-zA-Z].)(?=[)）、.．])|(?<=\.1))|\n[ \t]{{0,2}}[-*–] "
)
"""Far quicker to look for than a marker, and most sentences have none."""
_ITEM_MAY_FOLLOW = lazy(r"(?:[\n;；.。,，:：]|\band|\bor|\band/or|[;.]\s+\d\d?)\s*\Z")
_CITED = lazy(r"\s*(?:above|below|here(?:of|in)|of this|and \(|or \(|through|,)")
_NEW_SECTION = lazy(r"(?:\n|\.\s\s)\s*(?:第.{1,4}[条章]|(?:ARTICLE|Article|SECTION) \w+\.?\s+[A-Z])")
_COUNTED_SECTION = lazy(rf"\n\s*[{HAN_ONE_TO_TEN}]{{1,3}}、")
_OPENING_MARKS = lazy(
    rf"(?:(?:第\S{{1,5}}条|(?i:section|article)\s+[\dIVX.]+(?=\s+[A-Z])|\d{{1,3}}(?:\.\d\d?){{1,4}}\.?(?![\d%万])"
    rf"|[(（]?(?:\d\d?|[a-zA-Z]|[ivx]{{2,5}}|[{HAN_ONE_TO_TEN}]{{1,3}})(?:[)）、]|[.．](?=\s))"
    rf"|\d\d?[.．](?!\d)|[①-⑳{_BULLETS}]|-(?=\s))\s*){{0,3}}"
)
_RUN_IN_HEADING = lazy(
    r"[A-Z][\w'-]*(?:\s+(?:[A-Z][\w'-]*|of|and|or|to)){0,5}"
    r"(?:[:.]\s+(?=[A-Z])|\s+(?=(?:\d\d?\.1\.?|\(?[aA]\))\s+[A-Z]))"
)
_TRAILING = lazy(r"[;；,，]\s*(?:(?:and|or|and/or)\s*)?\Z")
_FURNITURE = lazy(r"[-\s]*(?:(?i:page) )?\d{1,3}(?: of \d+)?[-\s]*|Source: .{5,100}|<PAGE>[\s\d]*|[-_=*\s]+")
_STOPS = (*".;:!?。；：！？", '."', ".”", ".)")
_LETTERED_STOP = lazy(r"(?:Party|Exhibit|Schedule|Appendix|Annex)\s[A-Z]\.(?=\s+[A-Z(\d])")
_SPEAKS_FOR_ITSELF = lazy(r"\b(?:shall|will|must|agrees?)\b|应|须|不得")
_ITEM_REACH = 2500
_DEEPEST = 3
_LONGEST_HEADING = 120


@dataclass(frozen=True, slots=True)
class Provision:
    span: Span
    lead: Span | None = None
    """The lead-in or heading whose list this stands in."""
    opens_item: bool = False


def provisions(text: str, sentences: list[Span], leads_in: Callable[[str], bool]) -> list[Provision]:
    """The provisions in order. `leads_in` says whether some words hand their subject on to a list."""
    found = _within(text, _whole_sentences(text, sentences), leads_in, None, 0)
    return [provision for provision in found if provision.span.end > provision.span.start]


def _within(
    text: str, spans: list[Span], leads_in: Callable[[str], bool], outer: Span | None, depth: int
) -> Iterator[Provision]:
    """The provisions of the whole text or of one item, which may hold a list of its own."""
    starts = [span.start for span in spans]
    done = 0
    for index, whole in enumerate(spans):
        if whole.end <= done:
            continue
        span = trimmed(text, max(whole.start, done), whole.end)
        listed = _list_in(text, span, spans[-1].end, leads_in) if depth < _DEEPEST else None
        if listed is None:
            # A sentence that ends in a colon is incomplete without what it introduces.
            done = _completed(text, spans, index).end
            if _SPEAKS_FOR_ITSELF.search(text, span.end, done):
                done = span.end
            yield Provision(_bare(text, Span(span.start, done)), outer, bool(outer) and not index)
            continue
        lead, markers = listed
        for marker, following in zip_longest(markers, markers[1:]):
            start = trimmed(text, marker.end, min(marker.end + 200, spans[-1].end)).start
            first = max(bisect_right(starts, start) - 1, 0)
            limit = following.start if following else _completed(text, spans, first).end
            clipped = (
                Span(max(each.start, start), min(each.end, limit))
                for each in spans[first : bisect_left(starts, limit)]
            )
            if pieces := [piece for piece in clipped if piece.end > piece.start]:
                yield from _within(text, pieces, leads_in, lead, depth + 1)
            done = limit


def _completed(text: str, spans: list[Span], index: int) -> Span:
    start, end = spans[index]
    if text[end - 1] in ":：":
        for following in spans[index + 1 : index + 30]:
            if following.end - start > MAX_LENGTH:
                break
            end = following.end
            if text[end - 1] in ".。":
                break
    return Span(start, end)


def _whole_sentences(text: str, sentences: list[Span]) -> list[Span]:
    """The sentences, mended where a page break or a wrapped line has cut one."""
    mended: list[Span] = []
    stops = [stop.end() for stop in _LETTERED_STOP.finditer(text)]
    for sentence in sentences:
        if sentence.end - sentence.start < 120 and _FURNITURE.fullmatch(text, *sentence):
            continue
        pieces = [sentence]
        if cuts := stops[bisect_right(stops, sentence.start) : bisect_left(stops, sentence.end)]:
            pieces = [trimmed(text, *piece) for piece in pairwise([sentence.start, *cuts, sentence.end])]
        for span in pieces:
            if mended and span.end - mended[-1].start <= MAX_LENGTH and _runs_on(text, mended[-1], span):
                mended[-1] = Span(mended[-1].start, span.end)
            else:
                mended += [Span(at, min(at + MAX_LENGTH, span.end)) for at in range(*span, MAX_LENGTH)]
    return mended


def _runs_on(text: str, before: Span, after: Span) -> bool:
    ending = before.of(text)[-40:]
    if ending.endswith(_STOPS):
        return False
    if _OPENING_MARKS.match(text, after.start, after.end)[0]:  # type: ignore[index]
        return ending.endswith(",") or (ending.endswith((" and", " or")) and ";" not in ending[-8:])
    if ending[-1] >= "\u2e80":
        return len(ending.rpartition("\n")[2]) >= 30 and text[after.start] >= "\u2e80"
    if before.end - before.start > _LONGEST_HEADING and not before.of(text).isupper():
        return True
    return text[after.start].islower() or (len(ending) == 40 and ending.rpartition(" ")[2].islower())


def _list_in(
    text: str, sentence: Span, end: int, leads_in: Callable[[str], bool]
) -> tuple[Span, list[Span]] | None:
    """The lead-in that a sentence opens with, and the markers of its items before `end`."""
    following = trimmed(text, sentence.end, min(end, sentence.end + 200)).start
    # A list is set out after a colon or a heading, or has semicolons between its items.
    is_punctuated = any(mark in text[sentence.start : following + 400] for mark in ":;：；")
    if not _SIGN_OF_A_MARKER.search(text, sentence.start if is_punctuated else sentence.end, following + 12):
        return None
    start = _bare(text, sentence).start
    for marker in islice(_FIRST_MARKER.finditer(text, start, min(end, following + 12)), 4):
        lead = trimmed(text, start, min(marker.start(), sentence.end))
        if marker.start() > following or lead.end - lead.start > 1000:
            break
        if lead.end == lead.start or not leads_in(lead.of(text)):
            continue
        markers = _markers(text, marker, end)
        gaps = [text[max(0, each.start - 20) : each.start] for each in markers[1:]]
        set_out = text[lead.end - 1] in ":：" or marker.start() >= sentence.end
        if set_out or (gaps and all(";" in gap for gap in gaps)):
            return lead, markers
    return None


def _markers(text: str, first: re.Match[str], limit: int) -> list[Span]:
    """The first marker, and each that follows it in sequence and in the same style."""
    label = first["label"] or first["sign"]
    sequence = next((each for each in _SEQUENCES if each[0] == label.lower()), [label] * 60)

    def written(name: str) -> re.Pattern[str]:
        if name in "-*–":
            return re.compile(_DASH)
        words = (first["open"] or "") + (name.upper() if label.isupper() else name) + (first["close"] or "")
        return re.compile(
            rf"(?<![\da-zA-Z(（]){re.escape(words)}" + (r"(?!\.?\d)" * (words[-1] not in ")）、"))
        )

    def place(name: str, start: int, end: int) -> Span | None:
        for match in written(name).finditer(text, start, end):
            before = text[max(0, match.start() - 20) : match.start()]
            if (name in _BULLETS or _ITEM_MAY_FOLLOW.search(before)) and not _CITED.match(text, match.end()):
                return Span(*match.span())
        return None

    found = [Span(*first.span())]
    for name in sequence[1:]:
        start = found[-1].end
        marker = place(name, start, min(limit, start + _ITEM_REACH))
        if marker is None or place(sequence[0], start, marker.start):
            break
        between = text[start : marker.start]
        if _NEW_SECTION.search(between) or _COUNTED_SECTION.search(between):
            break
        if label in _BULLETS and "\n" in between.strip():
            break
        found.append(marker)
    return found


def _bare(text: str, span: Span) -> Span:
    """Without the number and heading before it, or the "; and" after it."""
    start, end = trimmed(text, *span)
    for opening in (_OPENING_MARKS, _RUN_IN_HEADING, _OPENING_MARKS):
        if match := opening.match(text, start, end):
            start = match.end()
    trailing = _TRAILING.search(text, max(start, end - 20), end)
    return Span(start, trailing.start() if trailing else end)
