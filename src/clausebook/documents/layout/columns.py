"""Text that stands side by side: columns of prose, two languages, and tables of labels and values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from clausebook.documents.layout.lines import BEFORE_A_COLUMN, Box, Line
from clausebook.text.legal_forms import without_legal_form
from clausebook.text.normalise import HAN, is_han, is_wide

_MOST_TRIED = 8
_NARROWEST_PROSE = 11
"""In line heights, like the next."""
_WIDEST_LABEL = 17
_SMALL_WORD = re.compile(r"(?:[,/&-]|\b(?:of|the|and|or|for|to|in|on|by|with|a|an))\Z")
_SIGNING = re.compile(r"(?i:by|name|title|its|date|signature|signed)\b ?[:_]|By\Z|/s/|__")
_LABEL_AND_VALUE = re.compile(r"[:：] ?\S")
_NUMBER_ALONE = re.compile(r"[\W\d]*(?:[A-Za-z]|[ivxIVX]+|[a-z]{2}\))?[\W\d]*")
_HANGING_NUMBER = re.compile(r"(?:\(?\w{1,4}\)|\d[\d.]*|[A-Za-z]\.|[^\w\s]|o) +")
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
        tried.append((rows, x))
        if first and second and (ordered := _ordered(first, second, rules, depth)):
            settled[rows.start] = rows.stop, ordered
            taken.update(rows)
    for start, (stop, ordered) in sorted(settled.items(), reverse=True):
        lines = lines[:start] + ordered + lines[stop:]
        if start + len(ordered) < len(lines) and any("\t" in line.text for line in ordered):
            lines[start + len(ordered)].opens |= ordered[-1].margin is not None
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
        return _table(first, second, rules)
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
    if min(_width(first), _width(second)) < (_NARROWEST_PROSE - 3) * first[0].height:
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


def _width(column: Sequence[Line]) -> float:
    return max(line.right for line in column) - min(line.left for line in column)


def _is_chinese(column: Sequence[Line]) -> bool:
    text = "".join(line.text for line in column)
    return not text.isascii() and sum(map(is_han, text)) > 0.3 * len(text)


def _is_prose(column: Sequence[Line]) -> bool:
    """Prose fills its column and runs on from line to line; the cells of a table do neither."""
    width = _width(column)
    runs_on = sum(
        above.right - above.left > 0.7 * width
        and above.text[-1] not in ".。:：;；"
        and below.top - above.bottom < 1.2 * above.height
        and (
            below.text[0].islower()
            or (is_wide(above.text[-1]) and "：" not in below.text)
            or (
                above.text.count(" ") > 4
                and above.text.rpartition(" ")[2].islower()
                and ":" not in below.text
            )
        )
        for above, below in pairwise(column)
    )
    return width > _NARROWEST_PROSE * column[0].height and runs_on >= max(1, 0.22 * len(column))


def _table(labels: list[Line], values: list[Line], rules: Sequence[Box]) -> list[Line] | None:
    """A row's label and the first line of its value make one line. None for what is no such table."""
    if not _are_labels_and_values(labels, values):
        return None
    height, x = labels[0].height, min(line.left for line in values)
    labels, values = (sorted(column, key=lambda line: line.top) for column in (labels, values))
    crossing = [box for box in rules if box[0] < x < box[2] and values[0].top < box[1] < values[-1].bottom]
    borders = {round((top + bottom) / 2) for _, top, _, bottom in crossing}
    bands = _bands(labels, values, borders)
    is_ruled = len(borders) >= len(bands) - 1 > 0
    margin = max(line.right for line in values)
    if is_ruled:
        margin = max(margin, min(box[2] for box in crossing) - 0.5 * height)
    margins = max(line.right for line in labels), margin
    rows = [row for band in bands for row in _rows(*band, *margins, is_ruled)]
    whole = [(label, value) for label, value in rows if label and value]
    if len(whole) < 2:
        return None
    # What stands just above the first row may as well be a heading, and so shows no wrapping.
    (label, value), *others = whole
    is_headed = len(label) != len(value) and label[-1].level_with(value[-1]) and not _wraps(value, margin)
    is_wrapped = any(
        len(label) > 1 or _wraps(value, margin) or value[0].bottom < label[0].top + 0.7 * height
        for label, value in (others if is_headed else whole)
    )
    if not is_wrapped and (is_headed or not is_ruled):
        return None
    side_by_side = any(a.level_with(b) for column in (labels, values) for a, b in pairwise(column))
    if side_by_side or any(line.gaps(5) for line in (*labels, *values)):
        return None  # There are more than two columns.
    ordered = []
    for label, value in rows:
        wraps = _wraps(value, margin) or (is_ruled and margin - x > _NARROWEST_PROSE * height)
        cell = [replace(line, margin=margin if wraps else None) for line in value]
        if not (label and cell):
            ordered += label or cell
            continue
        words = label[0].text
        for line in label[1:]:
            words += line.text if is_wide(words[-1]) or words[-1] in "-/" else f" {line.text}"
        ordered += [replace(cell[0], text=f"{words}\t{cell[0].text}", opens=True, glyph=None), *cell[1:]]
    return ordered


def _are_labels_and_values(labels: Sequence[Line], values: Sequence[Line]) -> bool:
    """Not so a list with hanging numbers, nor two parties' addresses or signatures side by side."""
    height, x = labels[0].height, min(line.left for line in values)
    if len(labels) < 2 or len(values) < 2 or _width(labels) > _WIDEST_LABEL * height:
        return False
    if any(_SIGNING.match(line.text) or line.left > x + 2.5 * height for line in values):
        return False
    if any(line.text.startswith("/s/") for line in labels) or len({line.text for line in labels}) == 1:
        return False
    openings = {line.text.split()[0] for line in labels if ":" in line.text}
    if values[0].text[-1] in ":：" or any(line.text.split()[0] in openings for line in values):
        return False
    if any(_LABEL_AND_VALUE.search(line.text) for line in labels):
        return False
    return 4 * sum(_NUMBER_ALONE.fullmatch(line.text) is not None for line in labels) < len(labels)


def _wraps(cell: Sequence[Line], margin: float) -> bool:
    """The lines of an address are short, and do not."""
    return any(
        _is_full(above, below, margin)
        and "@" not in below.text
        and ":" not in below.text
        and (
            below.text[0].islower()
            or _SMALL_WORD.search(above.text)
            or is_wide(above.text[-1])
            or _ends_a_name_or_date(below.text)
        )
        for above, below in pairwise(cell)
    )


def _ends_a_name_or_date(text: str) -> bool:
    return text[-1] not in ",;" and (
        re.fullmatch(r"\d{4}", text) is not None or without_legal_form(f"A {text}") != f"A {text}"
    )


def _bands(labels: list[Line], values: list[Line], borders: set[int]) -> list[tuple[list[Line], list[Line]]]:
    """The lines on each side, cut at every border and wherever there is more space than within a cell."""
    gaps = [b.top - a.bottom for column in (labels, values) for a, b in pairwise(column)]
    height, is_label = labels[0].height, set(labels)
    within = min(max(min(gaps), 0), 0.5 * height) + 0.2 * height
    bands: list[tuple[list[Line], list[Line]]] = []
    bottom = float("-inf")
    for line in sorted([*labels, *values], key=lambda line: line.top):
        if line.top - bottom > within or any(
            bottom - 0.3 * height < y < line.top + 0.3 * height for y in borders
        ):
            bands.append(([], []))
        bands[-1][line not in is_label].append(line)
        bottom = max(bottom, line.bottom)
    return bands


def _rows(
    labels: list[Line], values: list[Line], label_margin: float, margin: float, is_ruled: bool
) -> list[tuple[list[Line], list[Line]]]:
    """A label with a value beside it begins a row, unless one of the cells plainly runs on."""
    if not labels or not values:
        return [(labels, values)]
    cells = [[labels[0]]]
    for above, line in pairwise(labels):
        beside = next((at for at, value in enumerate(values) if value.level_with(line)), None)
        goes_on = line.text[0].islower() or line.text[0] in "(（" or bool(_SMALL_WORD.search(above.text))
        is_full = is_ruled or _is_full(above, line, label_margin)
        if beside is None or (beside == 0 and (line is labels[-1] or len(values) == 1)):
            goes_on |= is_full
        elif beside and is_full and _is_full(last := values[beside - 1], values[beside], margin):
            is_long = last.right - last.left > _NARROWEST_PROSE * line.height
            goes_on |= is_long and (is_ruled or _wraps(values[beside - 1 : beside + 1], margin))
        if goes_on and above.text[-1] not in ":：":
            cells[-1].append(line)
        else:
            cells.append([line])
    starts = [float("-inf"), *(cell[0].top for cell in cells[1:]), float("inf")]
    return [
        (cell, [value for value in values if top <= (value.top + value.bottom) / 2 < bottom])
        for cell, (top, bottom) in zip(cells, pairwise(starts), strict=True)
    ]


def _is_full(above: Line, below: Line, margin: float) -> bool:
    """Whether the next line's first word would not have fitted on this one."""
    letters = 1 if is_wide(below.text[0]) else len(below.text.split()[0]) + 1
    return above.right + 1.2 * letters * (below.right - below.left) / len(below.text) > margin
