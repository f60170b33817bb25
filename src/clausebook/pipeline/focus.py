"""`--reading focused`: which parts of a document a model is shown."""

from collections.abc import Sequence

from clausebook.documents.document import Document
from clausebook.extractors.engine import Field
from clausebook.extractors.excerpts import choose
from clausebook.facts import Span
from clausebook.job import ships_with_clausebook
from clausebook.search.embedder import Meaning
from clausebook.text.passages import passages


def excerpts(
    document: Document, fields: Sequence[Field], meaning: Meaning | None, corrected_at: Sequence[int] = ()
) -> tuple[Span, ...] | None:
    """None where that comes to the whole text, which then counts as a full reading.

    A passage like one that a person corrected is always read.
    """
    # Only a user's own fields are matched by meaning, so the embedder is not loaded for the others.
    embedder = None if meaning is None or all(map(ships_with_clausebook, fields)) else meaning.embedder
    spans = choose(document, fields, embedder.embed if embedder else None)
    spans += (
        [Span(p.start, p.end) for p in passages(document.text) if p.start in corrected_at]
        if corrected_at
        else []
    )
    joined: list[Span] = []
    for span in sorted(spans):
        touching = joined.pop() if joined and span.start <= joined[-1].end else span
        joined.append(Span(touching.start, max(touching.end, span.end)))
    return None if joined in ([], [Span(0, len(document.text))]) else tuple(joined)
