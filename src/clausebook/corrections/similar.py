"""What a correction teaches: which sentences were misread or overlooked, and where else they stand."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from clausebook.facts import Finding, Span
from clausebook.store.corrections import Correction
from clausebook.store.similar_contracts import Outline
from clausebook.text.sentences import sentences

_SAME_CLAUSE = 80
_SNIPPET = 16
_REACH = 1500
LEAST_TO_PLACE = 40
"""Bytes. A shorter quote, such as a bare value, could be from any sentence."""
_PIECE = 7
_MOST_PIECES = 24
_NEAR = 65
_FIGURES = re.compile(r"\d+")


def doubt(correction: Correction) -> str:
    """The reason given to a fact that this correction sends to review."""
    return f"A person corrected the same reading of this clause in another contract (correction {correction.id})."


def only_new(finding: Finding, was: str | None) -> Finding:
    """Without the facts that the engine had too. `was` is its value, as JSON."""
    had = was and json.loads(was)
    known = had if isinstance(had, list) else [had]
    return replace(finding, facts=tuple(fact for fact in finding.facts if fact.value not in known))


def sentences_quoted(finding: Finding, unless_in: Finding, text: str) -> list[str]:
    """The sentences around those of a finding's values that the other finding lacks."""
    kept = [fact.value for fact in unless_in.facts if fact.value is not None]
    spans = [
        fact.span for fact in finding.facts if fact.span and fact.value is not None and fact.value not in kept
    ]
    return list(dict.fromkeys(sentence_around(span, text).of(text) for span in spans))


def sentence_around(span: Span, text: str) -> Span:
    nearby = sentences(text, max(span.start - _REACH, 0), min(span.end + _REACH, len(text)))
    touched = [span, *(each for each in nearby if each.start < span.end and each.end > span.start)]
    return Span(min(each.start for each in touched), max(each.end for each in touched))


def is_among(sentence: str, clauses: Sequence[str]) -> bool:
    """Whether a sentence is one of these, allowing for other names and figures."""
    return any(
        fuzz.ratio(_without_figures(sentence), _without_figures(each), score_cutoff=_SAME_CLAUSE)
        for each in clauses
    )


def may_be_from(quote: str, clauses: Sequence[str]) -> bool:
    """A loose first look, for when only a quote is at hand. A bare value could be from anywhere."""
    if len(quote.encode()) < LEAST_TO_PLACE:
        return True
    return any(
        fuzz.partial_ratio(_without_figures(quote), _without_figures(each), score_cutoff=_NEAR)
        for each in clauses
    )


def snippets(clauses: Sequence[str]) -> list[str]:
    """Pieces of which a contract on the same template has at least one, for a quick first look."""
    found = []
    for clause in clauses:
        size = _SNIPPET if clause.isascii() else _SNIPPET // 2
        found += [
            clause[at : at + size] for at in range(0, len(clause) - size + 1, max(size, len(clause) // 6))
        ]
    return found


def outline(clause: str) -> Outline:
    """Its pieces have no figures, which may differ between like clauses."""
    size = 2 if len(clause.encode()) > 2 * len(clause) else _PIECE
    lower = clause.lower()
    pieces = (
        lower[at : at + size] for at in range(0, len(lower) - size + 1, max(size, len(lower) // _MOST_PIECES))
    )
    return Outline(len(clause), snippets([clause]), [piece for piece in pieces if not _FIGURES.search(piece)])


def place_of(clauses: Sequence[str], text: str) -> Span | None:
    for clause in clauses:
        for snippet in snippets([clause]):
            if (at := text.find(snippet)) >= 0:
                place = sentence_around(Span(at, at + len(snippet)), text)
                if is_among(place.of(text), [clause]):
                    return place
    return None


def _without_figures(text: str) -> str:
    return _FIGURES.sub("0", " ".join(text.casefold().split()))
