"""Reads the picture of a page, in English and Chinese, with the models that come in rapidocr's wheel."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from math import atan2, cos, dist, sin
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

from PIL.Image import Image, Resampling

from clausebook.documents import pictures
from clausebook.documents.layout.lines import Box, Line
from clausebook.documents.layout.reading_order import arrange
from clausebook.errors import install_command
from clausebook.text.normalise import HAN, is_wide

_LONGEST_SIDE = 2000
_UNDERLINE = re.compile(r"(?<=[A-Z]{2})_(?=[A-Z])")
_SPECK = re.compile(f"(?<![{HAN}])一(?![{HAN}、])")
_MARK = re.compile(r"([$£€¥￥] ?\d{1,3}(?:,\d{3})+(?:\.\d\d)?)(\d{1,2})(?![\d]|[,.]\d)")
"""Figures left over after a whole amount are a footnote mark."""
_LONG_LINE = 14
_METHOD = 5
"""Raise it when the same picture would give other pieces: it is in the key of a page's checkpoint."""
_PALER = 60
"""How much brighter than the text, of 255, a watermark is at least."""
_SURE = 0.9
_LEGIBLE = 0.7
"""A page read with less than this mean score is noise, or handwriting, and counts as unread."""


class UnavailableError(Exception):
    """OCR is installed and does not start. The message says what to do."""


class _Piece(NamedTuple):
    text: str
    score: float
    corners: list[list[float]]
    """Clockwise from the top left."""


class _Reading(NamedTuple):
    turn: int
    """The degrees by which the picture was turned anticlockwise, to be upright."""
    pieces: list[_Piece]


def read_picture(
    picture: Image, page_cache: Path | None, frame: Box, typed: Sequence[Line] = ()
) -> list[Line]:
    """Lines in the measures of `frame`, the picture's box. `typed` are words on the page that it does not show."""
    picture, checkpoint = _prepared(picture, page_cache)
    reading = _load(checkpoint) if checkpoint else None
    if reading is None:
        reading = _recognise_any_way_up(picture)
        if checkpoint:
            _save(checkpoint, reading)
    pieces = reading.pieces
    if _score(pieces) < _LEGIBLE:
        return []
    scale = picture.width / (frame[2] - frame[0])
    entries = [_scaled(line, scale, -frame[0] * scale, -frame[1] * scale) for line in typed]
    for entry in entries:
        pieces = [part for piece in pieces for part in _around(piece, entry, picture)]
    tilt = _tilt(pieces)
    found = _lines(pieces, tilt)
    lines = arrange(found, [_straightened(entry, tilt) for entry in entries])
    if lines and any(line.illegible for line in found):
        lines[0].illegible = True  # That line may since have been joined to another.
    return [_scaled(line, 1 / scale, frame[0], frame[1]) for line in lines]


def stored_lines(picture: Image, page_cache: Path) -> list[tuple[str, Box]]:
    """What an earlier reading found, each line with its box in shares of the picture's width and height."""
    picture, checkpoint = _prepared(picture, page_cache)
    turn, pieces = (checkpoint and _load(checkpoint)) or _Reading(0, [])
    width, height = picture.size[::-1] if turn % 180 else picture.size
    found = []
    for piece in pieces:
        corners = [(x / width, y / height) for x, y in piece.corners]
        for _ in range(turn // 90):
            corners = [(1 - y, x) for x, y in corners]
        xs, ys = zip(*corners, strict=True)
        found.append((piece.text, (min(xs), min(ys), max(xs), max(ys))))
    return found


def _prepared(picture: Image, page_cache: Path | None) -> tuple[Image, Path | None]:
    """The picture as OCR gets it, and its checkpoint."""
    # A receipt or a long screenshot would lose its letters if its length set the scale.
    longest = max(_LONGEST_SIDE, max(picture.size) * 1200 // min(picture.size))
    picture = picture.copy()
    picture.thumbnail((longest, longest), Resampling.LANCZOS)
    picture = pictures.without_seals(picture)
    named = f"{version('rapidocr')} {_METHOD} {picture.size}"
    key = hashlib.sha256(named.encode() + picture.tobytes()).hexdigest()
    return picture, page_cache / f"{key}.json" if page_cache else None


def _scaled(line: Line, scale: float, x: float, y: float) -> Line:
    left, right, margin = (each * scale + x for each in (line.left, line.right, line.margin or 0))
    top, bottom = line.top * scale + y, line.bottom * scale + y
    return replace(
        line, left=left, top=top, right=right, bottom=bottom, margin=line.margin and margin, glyph=None
    )


def _straightened(line: Line, tilt: float) -> Line:
    x, y = (line.left + line.right) / 2, (line.top + line.bottom) / 2
    return _scaled(line, 1, x * cos(tilt) + y * sin(tilt) - x, y * cos(tilt) - x * sin(tilt) - y)


def _around(piece: _Piece, entry: Line, picture: Image) -> list[_Piece]:
    """The words on each side of the blank that an entry was typed on, without the blank."""
    (left, top), (right, _), _, (_, bottom) = piece.corners
    if not top < (entry.top + entry.bottom) / 2 < bottom:
        return [piece]
    parts = [piece]
    if left < entry.left - entry.height and entry.right + entry.height < right:
        parts = _parted(piece, (entry.left + entry.right) / 2, picture, (entry.right - entry.left) / 2)
    middle = (entry.left + entry.right) / 2
    stripped = [
        part._replace(
            text=part.text.rstrip("_ ")
            if part.corners[0][0] < middle - entry.height
            else part.text.lstrip("_ ")
        )
        for part in parts
    ]
    return [part for part in stripped if part.text]


def _load(checkpoint: Path) -> _Reading | None:
    try:
        turn, pieces = json.loads(checkpoint.read_bytes())
        return _Reading(turn, [_Piece(*piece) for piece in pieces])
    except (OSError, ValueError, TypeError):
        return None


def _save(checkpoint: Path, reading: _Reading) -> None:
    with suppress(OSError):  # Without its checkpoint, a page only has to be read again.
        checkpoint.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=checkpoint.parent, suffix=".part", delete=False) as file:
            json.dump(reading, file)
        Path(file.name).replace(checkpoint)


def _recognise_any_way_up(picture: Image) -> _Reading:
    pieces = _recognise(picture)
    if level := _watermark_level(pieces, picture):
        picture = pictures.without_lighter_than(picture, level)
        pieces = _recognise(picture)
    readings = [_Reading(0, pieces)]
    if _is_sideways(pieces):
        readings, turns = [], [90, 270]
    else:
        turns = [180] if pieces and _score(pieces) < _SURE else []
    for degrees in turns:
        readings.append(_Reading(degrees, _recognise(picture.rotate(degrees, expand=True))))
        if _score(readings[-1].pieces) >= _SURE:
            break
    return max(readings, key=lambda reading: _score(reading.pieces))


def _watermark_level(pieces: list[_Piece], picture: Image) -> float | None:
    """A brightness between the text's and that of a watermark: paler words that slant, repeat or are huge."""
    if len(pieces) < 2:
        return None
    levels = [pictures.ink_level(picture, piece.corners) for piece in pieces]
    darkest = min(levels)
    body = [piece for piece, level in zip(pieces, levels, strict=True) if level < darkest + _PALER]
    tilt, height = _tilt(body), median(dist(*piece.corners[1:3]) for piece in body)
    pale = [(piece, level) for piece, level in zip(pieces, levels, strict=True) if level >= darkest + _PALER]

    def is_mark(piece: _Piece) -> bool:
        size = dist(*piece.corners[1:3]) / max(height, 1)
        copies = sum(piece.text in other.text for other, _ in pale)  # The page's edges cut some short.
        is_tiled = len(piece.text) > 3 and copies > (2 if size > 1.1 else 5)
        return len(piece.text) > 1 and (abs(_tilt([piece]) - tilt) > 0.17 or is_tiled or size > 3)

    marks = [level for piece, level in pale if is_mark(piece)]
    return max(median(marks) - 15, darkest + _PALER / 2) if marks else None


def _tilt(pieces: list[_Piece]) -> float:
    longest = sorted(pieces, key=lambda piece: -len(piece.text))[:15]
    return median(
        [atan2(y1 - y0, x1 - x0) for (x0, y0), (x1, y1), *_ in (each.corners for each in longest)] or [0]
    )


def _is_sideways(pieces: list[_Piece]) -> bool:
    across = sum(dist(*piece.corners[:2]) for piece in pieces)
    return sum(dist(*piece.corners[1:3]) for piece in pieces) > 2 * across


def _score(pieces: list[_Piece]) -> float:
    """The mean score, weighted by each piece's length on the page."""
    lengths = [dist(piece.corners[0], piece.corners[2]) for piece in pieces]
    return sum(piece.score * length for piece, length in zip(pieces, lengths, strict=True)) / (
        sum(lengths) or 1
    )


def _recognise(picture: Image) -> list[_Piece]:
    found = _engine()(picture.convert("RGB"), use_det=True)
    if not getattr(found, "txts", None):
        return []
    boxes = zip(found.txts, found.scores, found.boxes, strict=True)
    pieces = [_Piece(text.strip(), float(score), box.tolist()) for text, score, box in boxes if text.strip()]
    gutter = _gutter(pieces, picture.width)
    return [half for piece in pieces for half in _parted(piece, gutter, picture)] if gutter else pieces


def _gutter(pieces: list[_Piece], width: int) -> float | None:
    """Where two columns meet, if the page has them."""
    long = [(piece.corners[0][0], piece.corners[1][0]) for piece in pieces if len(piece.text) > 15]
    ends = [right for left, right in long if left < 0.3 * width and 0.4 * width < right < 0.6 * width]
    starts = [left for left, right in long if right > 0.7 * width and 0.4 * width < left < 0.6 * width]
    return (median(ends) + median(starts)) / 2 if min(len(ends), len(starts)) >= 4 else None


def _parted(piece: _Piece, gutter: float, picture: Image, clear: float = 0) -> list[_Piece]:
    """Reads each half again of a line that was found straight across a gap. `clear` is half its known width."""
    (left, top), (right, _), _, (_, bottom) = piece.corners
    reach = (bottom - top) / 4
    if reach < 1 or not left + 8 * reach < gutter < right - 8 * reach:
        return [piece]
    foot = (top + bottom) / 2 if clear else bottom - reach  # A blank has its line.
    if min(picture.crop((gutter - reach, top + reach, gutter + reach, foot)).tobytes()) < 128:
        return [piece]
    halves = []
    for start, end in ((left, gutter - max(clear, reach / 2)), (gutter + max(clear, reach / 2), right)):
        found = _engine()(picture.crop((start, top, end, bottom)).convert("RGB"), use_det=False)
        if not (found.txts and found.txts[0].strip()):
            return [piece]
        corners = [[start, top], [end, top], [end, bottom], [start, bottom]]
        halves.append(_Piece(found.txts[0].strip(), float(found.scores[0]), corners))
    return halves


@cache
def _engine() -> Any:
    try:
        import rapidocr

        # Told where its models are, it never goes to download them.
        models = Path(rapidocr.__file__).parent / "models"
        paths = {
            f"{step}.model_path": str(max(models.glob(f"*_{step.lower()}_*.onnx")))
            for step in ("Det", "Cls", "Rec")
        }
        threads = os.environ.get("OMP_NUM_THREADS", "")
        return rapidocr.RapidOCR(
            params={
                **paths,
                "Global.use_cls": False,
                "Global.text_score": 0.0,
                "Global.max_side_len": 4 * _LONGEST_SIDE,
                "Global.log_level": "critical",
                "EngineConfig.onnxruntime.intra_op_num_threads": int(threads) if threads.isdecimal() else -1,
            }
        )
    except (ImportError, OSError, ValueError) as error:
        raise UnavailableError(
            f"OCR does not start ({error}). Reinstall it with `{install_command('--force-reinstall', 'rapidocr')}`."
        ) from error


def _lines(pieces: list[_Piece], tilt: float) -> list[Line]:
    """The pieces in rows, with the page's tilt taken out."""
    longest = sorted(pieces, key=lambda piece: -len(piece.text))[:15]
    # A box's height depends on the letters in it, so every line is given the usual one.
    height = median([dist(*piece.corners[1:3]) for piece in longest] or [0])
    is_english = sum(is_wide(letter) for piece in longest for letter in piece.text) < 2
    lines = []
    for raw_text, score, corners in pieces:
        # Underlining is read as "_" between words, and a speck on an English page as 一.
        text = _UNDERLINE.sub(" ", _SPECK.sub("", raw_text) if is_english else raw_text).strip()
        xs = [x * cos(tilt) + y * sin(tilt) for x, y in corners]
        middle = sum(y * cos(tilt) - x * sin(tilt) for x, y in corners) / 4
        # A short piece with a low score is a speck or a signature, and a long one is a line of the contract.
        is_long = max(xs) - min(xs) > _LONG_LINE * height and dist(*corners[1:3]) < 3 * height
        if text and (score >= 0.5 or is_long):
            box = min(xs), middle - 0.4 * height, max(xs), middle + 0.4 * height
            lines.append(Line(_MARK.sub(r"\1[\2]", text), *box, illegible=is_long and score < _LEGIBLE))
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.top):
        if rows and rows[-1][0].level_with(line):
            rows[-1].append(line)
        else:
            rows.append([line])
    for row in rows:
        row.sort(key=lambda line: line.left)
        for line in row[:-1]:
            line.right -= 0.3 * height  # Boxes are padded, and would hide the space between two of them.
    return [line for row in rows for line in row]
