"""Tables whose cells wrap, read row by row with a tab between cells."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from clausebook.documents.layout.lines import BEFORE_A_COLUMN, Box, Line
from clausebook.text.legal_forms import without_legal_form
from clausebook.text.normalise import is_wide

NARROWEST_PROSE = 11
"""In line heights, like the next."""
_WIDEST_LABEL = 17
_LONGEST_CELL = 15
_SMALL_WORD = re.compile(r"(?:[,/&-]|\b(?:of|the|and|or|for|to|in|on|by|with|a|an))\Z")
_SIGNING = re.compile(r"(?i:by|name|title|its|date|signature|signed)\b ?[:_]|By\Z|/s/|__")
_LABEL_AND_VALUE = re.compile(r"[:：] ?\S")
_NUMBER_ALONE = re.compile(r"[\W\d]*(?:[A-Za-z]|[ivxIVX]+|[a-z]{2}\))?[\W\d]*")


def labelled_rows(labels: list[Line], values: list[Line], rules: Sequence[Box]) -> list[Line] | None:
    """A row's label and the first line of its value make one line. None for what is no such table."""
    if not _are_labels_and_values(labels, values):
        return None
    height, x = labels[0].height, min(line.left for line in values)
    labels, values = (sorted(column, key=lambda line: line.top) for column in (labels, values))
    crossing = _borders(values, rules)
    bands = _bands([labels, values], crossing)
    is_ruled = len({round((top + bottom) / 2) for _, top, _, bottom in crossing}) >= len(bands) - 1 > 0
    margin = max(line.right for line in values)
    if is_ruled:
        margin = max(margin, min(box[2] for box in crossing) - 0.5 * height)
    margins = max(line.right for line in labels), margin
    rows = [row for band in bands for row in _rows(band[0], band[1], *margins, is_ruled)]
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
        wraps = _wraps(value, margin) or (is_ruled and margin - x > NARROWEST_PROSE * height)
        cell = [replace(line, margin=margin if wraps else None) for line in value]
        if not (label and cell):
            ordered += label or cell
            continue
        words = f"{_joined(label)}\t{cell[0].text}"
        ordered += [replace(cell[0], text=words, opens=True, glyph=None), *cell[1:]]
    return ordered


def grid(lines: Sequence[Line], rules: Sequence[Box]) -> list[Line] | None:
    """A line for each row of a table of three or more columns, if its wrapped cells were drawn mixed up."""
    if len(lines) < 5 or any(_SIGNING.match(line.text) for line in lines):
        return None
    if not any(
        line.text[0].islower() or is_wide(line.text[0]) or _SMALL_WORD.search(line.text[-8:])
        for line in lines
    ):
        return None
    # Looking for gaps is dear, so the first few lines have to show three columns.
    upper = [piece for line in sorted(lines, key=lambda line: line.top)[:6] for piece in line.pieces()]
    if len(_grouped(upper)) < 3:
        return None
    columns = _columns(lines)
    if len(columns) < 3 or min(map(len, columns)) < 2:
        return None
    rows = [row for band in _bands(columns, _borders(columns[1], rules)) for row in _full_rows(band)]
    cells = [(row, cell, column) for row in rows for cell, column in zip(row, columns, strict=True)]
    if sum(sum(map(bool, row)) > 2 for row in rows) < 2 or any(
        len(cell) > _LONGEST_CELL for _, cell, _ in cells
    ):
        return None
    # Two rows that were taken for one show by a first cell that had no need to wrap.
    margin = min(line.left for line in columns[1]) - columns[1][0].height
    if not all(_is_full(above, below, margin) for row in rows for above, below in pairwise(row[0])):
        return None
    if any(above.level_with(below) for column in columns for above, below in pairwise(column)):
        return None
    if not any(
        _is_interrupted(cell, row) and _wraps(cell, max(line.right for line in column))
        for row, cell, column in cells
    ):
        return None
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    ordered = []
    for row in rows:
        first = min((cell[0] for cell in row if cell), key=lambda line: line.top)
        text = "\t".join(_joined(cell) for cell in row if cell)
        ordered.append(Line(text, left, first.top, right, first.bottom, margin=right, opens=True))
    return ordered


def _columns(lines: Sequence[Line]) -> list[list[Line]]:
    """From left to right, each from top to bottom."""
    pieces = [piece for line in lines for piece in line.pieces()]
    # A full cell leaves too little space before the next for that to show by itself.
    starts = {round(piece.left): piece.left - BEFORE_A_COLUMN * piece.height for piece in pieces}
    for left, count in Counter(round(piece.left) for piece in pieces).most_common(8):
        if count > 1:
            pieces = [part for piece in pieces for part in piece.parted_at(starts[left])]
    return _grouped(pieces)


def _grouped(pieces: Sequence[Line]) -> list[list[Line]]:
    columns: list[list[Line]] = []
    right = float("-inf")
    for piece in sorted(pieces, key=lambda line: line.left):
        if piece.left > right:
            columns.append([])
        columns[-1].append(piece)
        right = max(right, piece.right)
    return [sorted(column, key=lambda line: line.top) for column in columns]


def _full_rows(band: list[list[Line]]) -> list[list[list[Line]]]:
    """Where no space or border parts rows, one begins wherever most columns have new words."""
    starts = []
    for line in band[0][1:]:
        level = [each for cell in band for each in cell[1:] if each.level_with(line)]
        if len(level) >= 0.7 * len(band) and not any(each.text[0].islower() for each in level):
            starts.append(line.top)
    return [
        [[line for line in cell if top <= (line.top + line.bottom) / 2 < bottom] for cell in band]
        for top, bottom in pairwise([float("-inf"), *starts, float("inf")])
    ]


def _is_interrupted(cell: Sequence[Line], row: Sequence[Sequence[Line]]) -> bool:
    """Whether the file draws another cell's words between its lines. OCR always finds them so."""
    if len(cell) < 2 or not cell[0].glyph:
        return len(cell) > 1
    return any(
        cell[0].first < line.first < cell[-1].first for other in row if other is not cell for line in other
    )


def _joined(cell: Sequence[Line]) -> str:
    words = cell[0].text
    for line in cell[1:]:
        is_tight = is_wide(words[-1]) or is_wide(line.text[0]) or words[-1] in "-/"
        words += line.text if is_tight else f" {line.text}"
    return words


def _borders(column: Sequence[Line], rules: Sequence[Box]) -> list[Box]:
    x = min(line.left for line in column)
    return [box for box in rules if box[0] < x < box[2] and column[0].top < box[1] < column[-1].bottom]


def _are_labels_and_values(labels: Sequence[Line], values: Sequence[Line]) -> bool:
    """Not so a list with hanging numbers, nor two parties' addresses or signatures side by side."""
    height, x = labels[0].height, min(line.left for line in values)
    if len(labels) < 2 or len(values) < 2 or width_of(labels) > _WIDEST_LABEL * height:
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


def _bands(columns: Sequence[Sequence[Line]], borders: Sequence[Box]) -> list[list[list[Line]]]:
    """The lines of each column, cut at every border and wherever there is more space than within a cell."""
    gaps = [b.top - a.bottom for column in columns for a, b in pairwise(column)]
    height, ys = columns[0][0].height, {(top + bottom) / 2 for _, top, _, bottom in borders}
    within = min(max(min(gaps), 0), 0.5 * height) + 0.2 * height
    placed = [(line, at) for at, column in enumerate(columns) for line in column]
    bands: list[list[list[Line]]] = []
    bottom = float("-inf")
    for line, at in sorted(placed, key=lambda each: each[0].top):
        if line.top - bottom > within or any(bottom - 0.3 * height < y < line.top + 0.3 * height for y in ys):
            bands.append([[] for _ in columns])
        bands[-1][at].append(line)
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
            is_long = last.right - last.left > NARROWEST_PROSE * line.height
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


def width_of(column: Sequence[Line]) -> float:
    return max(line.right for line in column) - min(line.left for line in column)
