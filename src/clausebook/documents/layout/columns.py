"""Text that stands side by side: columns of prose, two languages, and tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from clausebook.documents.layout.lines import BEFORE_A_COLUMN, Box, Line
from clausebook.documents.layout.tables import NARROWEST_PROSE, grid, labelled_rows, width_of
from clausebook.text.normalise import HAN, is_han, is_wide

_MOST_TRIED = 8
_HANGING_NUMBER = re.compile(r"(?:\(?\w{1,4}\)|\d[\d.]*|[A-Za-z]\.|[^\w\s]|o) +")
_ROLE = re.compile(
    r"(?i:(?:the |if to |to |for )*(?:customer|client|supplier|vendor|provider|buyer|seller|purchaser|licens(?:or|ee)"
    r"|landlord|tenant|less(?:or|ee)|lender|borrower|employe[re]|company|contractor|consultant|party [ab]):?)"
    r"|[甲乙买卖供需]方(?:（.{1,6}）)?：?"
)
_HAN = re.compile(f"[{HAN}]")
_LATIN_THEN_HAN = re.compile(r"[A-Za-z]{3}.* [\d.(（ ]*[\u4e00-\u9fff]{2}|[\u4e00-\u9fff]{2}.* [A-Za-z]{3}")


def in_columns(lines: list[Line], rules: Sequence[Box] = (), depth: int = 0) -> list[Line]:
    """Reads down each column of prose, and across each row of a table, however they were drawn."""
    if len(lines) < 2:
        return lines
    settled: dict[int, tuple[int, list[Line]]] = {}
    taken: set[int] = set()
    tried: list[tuple[range, float]] = []
    for at, x in islice(_signs_of_a_gutter(lines), 6 * _MOST_TRIED):
        if at in taken or any(at in rows and abs(x - other) < lines[at].height for rows, other in tried):
            continue
        if len(tried) == _MOST_TRIED:
            break
        rows, first, second = _block(lines, at, x, taken)
        is_new = all(rows != other for other, _ in tried)
        tried.append((rows, x))
        if not first or not second:
            continue
        if ordered := _ordered(first, second, rules, depth) or (is_new and grid([*first, *second], rules)):
            settled[rows.start] = rows.stop, ordered
            taken.update(rows)
    for start, (stop, ordered) in sorted(settled.items(), reverse=True):
        lines = lines[:start] + ordered + lines[stop:]
        if start + len(ordered) < len(lines) and any("\t" in line.text for line in ordered):
            lines[start + len(ordered)].opens |= ordered[-1].margin is not None or ordered[-1].opens
    return lines


def _signs_of_a_gutter(lines: Sequence[Line]) -> Iterator[tuple[int, float]]:
    """Lines, by their index, each with an x just before where a second column may begin.

    Looking for gaps costs two calls to the reader for each word, so only lines that give cause are searched.
    """
    left = min([line.left for line in lines])
    lengths = [len(line.text) for line in lines]
    longest = lengths.index(max(lengths))
    for at in {longest, len(lines) // 2}:
        line = lines[at]
        for x in line.gaps(lengths[at] // 4, lengths[at] * 3 // 4):
            yield at, x - BEFORE_A_COLUMN * line.height
    usual = (lines[longest].right - lines[longest].left) / lengths[longest]
    last = lines[0]
    for at, line in enumerate(lines):
        text, height = line.text, line.bottom - line.top
        if line.left > last.left + 4 * height and _follows_a_neighbour(line, last):
            yield at, line.left - BEFORE_A_COLUMN * height
        spare = line.right - line.left - 1.15 * usual * lengths[at] - 2 * height
        is_sparse = spare > 0 and (spare > 0.4 * usual * lengths[at] or not text.isupper())
        if is_sparse or (not text.isascii() and _HAN.search(text) and _LATIN_THEN_HAN.search(text)):
            start = number.end() if (number := _HANGING_NUMBER.match(text)) else 0
            yield from ((at, x - BEFORE_A_COLUMN * height) for x in line.gaps(start) if x > left + 4 * height)
        last = line


def _follows_a_neighbour(line: Line, last: Line) -> bool:
    """Whether the line before is beside it, below it or parted above it, so that it is not merely indented."""
    if line.left < last.left + 8 * line.height and _HANGING_NUMBER.match(last.text):
        return False
    if last.bottom > line.top + 0.3 * line.height:
        return True
    is_close = line.top - last.bottom < 1.5 * line.height
    return is_close and len(last.parted_at(line.left - BEFORE_A_COLUMN * line.height)) > 1


def _block(lines: Sequence[Line], at: int, x: float, taken: set[int]) -> tuple[range, list[Line], list[Line]]:
    """The run of lines around this one that leave x clear, with what they have on each side of it."""
    parted: dict[int, list[Line]] = {}
    for indexes in (range(at, len(lines)), range(at - 1, -1, -1)):
        for index in indexes:
            halves = lines[index].parted_at(x)
            if index in taken or any(_spans(half, x) for half in halves):
                break
            parted[index] = halves
    if at not in parted:
        return range(at, at + 1), [], []
    rows = range(min(parted), max(parted) + 1)

    def is_first(half: Line) -> bool:
        return half.left + half.right <= 2 * x

    # A heading, a footer or a page number far above or below is no part of it.
    beside = [half for index in rows for half in parted[index] if not is_first(half)]
    if beside:
        top, bottom = min(half.top for half in beside), max(half.bottom for half in beside)
        while len(rows) > 1 and lines[rows[0]].bottom < top - 1.5 * lines[rows[0]].height:
            if len(rows) > 2 and lines[rows[1]].top - lines[rows[0]].bottom < 0.6 * lines[rows[0]].height:
                break
            rows = rows[1:]
        while (
            len(rows) > 1 and lines[rows[-1]].top > max(bottom, lines[rows[-2]].bottom) + 2 * lines[at].height
        ):
            rows = rows[:-1]
    halves = [half for index in rows for half in parted[index]]
    return rows, [*filter(is_first, halves)], [half for half in halves if not is_first(half)]


def _spans(line: Line, x: float) -> bool:
    """The boxes that OCR draws may reach a little way across the gutter."""
    reach = 0 if line.glyph else min(line.height, (line.right - line.left) / 4)
    return line.left + reach < x < line.right - reach


def _ordered(first: list[Line], second: list[Line], rules: Sequence[Box], depth: int) -> list[Line] | None:
    if min(line.top for line in second) > max(line.bottom for line in first):
        return None
    if not _are_columns(first, second):
        if _are_two_parties(first, second):
            return [replace(line, margin=float("inf"), opens=True) for line in (*first, *second)]
        return labelled_rows(first, second, rules)
    columns = []
    for column in (first, second):
        margin = max(line.right for line in column)
        lines = [replace(line, margin=margin) for line in column]
        columns.append(in_columns(lines, rules, depth + 1) if depth < 2 else lines)
    # The wide spaces of justified typewriting may line up for a few lines.
    sample = [line for column in columns for line in column[:4]]
    if 3 * sum(bool(line.gaps(8)) for line in sample) > len(sample):
        return None
    columns[1][0].opens |= _is_chinese(first) != _is_chinese(second)
    return columns[0] + columns[1]


def _are_columns(first: Sequence[Line], second: Sequence[Line]) -> bool:
    if min(width_of(first), width_of(second)) < (NARROWEST_PROSE - 3) * first[0].height:
        return False
    prose = _is_prose(first), _is_prose(second)
    if _is_chinese(first) != _is_chinese(second):
        ends = [sum(line.text[-1] in ".。" for line in column) for column in (first, second)]
        return all(ends) or all(prose)
    lefts = sorted(line.left for line in second)
    if len(lefts) > 1 and all(b - a > 0.3 * first[0].height for a, b in pairwise(lefts)):
        return False
    # The last column of an article may be a line or two.
    goes_on = first[-1].text[-1].isalpha() and second[0].text[0].islower() and second[0].level_with(first[0])
    return all(prose) or (prose[0] and len(first) >= 3 * len(second) and goes_on)


def _are_two_parties(first: Sequence[Line], second: Sequence[Line]) -> bool:
    """Two names and addresses side by side, each under a heading such as "Supplier:"."""
    if (
        min(len(first), len(second)) < 2
        or not first[0].level_with(second[0])
        or first[0].text == second[0].text
    ):
        return False
    are_headed = all(_ROLE.fullmatch(column[0].text) for column in (first, second))
    return are_headed and not any(line.gaps(12) for line in (*first[:4], *second[:4]))


def _is_chinese(column: Sequence[Line]) -> bool:
    text = "".join(line.text for line in column)
    return not text.isascii() and sum(map(is_han, text)) > 0.3 * len(text)


def _is_prose(column: Sequence[Line]) -> bool:
    """Prose fills its column and runs on from line to line; the cells of a table do neither."""
    width = width_of(column)
    is_in_capitals = sum(line.text.isupper() and not line.text.endswith(".") for line in column) > 3
    runs_on = sum(
        above.right - above.left > 0.7 * width
        and above.text[-1] not in ".。:：;；"
        and below.top - above.bottom < 1.2 * above.height
        and (
            below.text[0].islower()
            or (is_wide(above.text[-1]) and "：" not in below.text)
            or (is_in_capitals and above.text.count(" ") > 3)
            or (
                above.text.count(" ") > 4
                and (above.text.rpartition(" ")[2].islower() or sum(map(str.islower, above.text.split())) > 3)
                and ":" not in below.text
            )
        )
        for above, below in pairwise(column)
    )
    return width > NARROWEST_PROSE * column[0].height and runs_on >= max(1, 0.22 * len(column))
