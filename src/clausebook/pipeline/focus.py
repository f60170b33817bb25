"""`--reading focused`: which parts of a document a model is shown."""

from collections.abc import Sequence

from clausebook.documents.document import Document
from clausebook.extractors.engine import Field
from clausebook.extractors.focus import choose
from clausebook.facts import Span
from clausebook.memory.meaning import Meaning
from clausebook.pipeline.plan import ships_with_clausebook


def excerpts(document: Document, fields: Sequence[Field], meaning: Meaning) -> tuple[Span, ...] | None:
    """None where that comes to the whole text, which then counts as a full reading."""
    # Only a user's own fields are matched by meaning, so the embedder is not loaded for the others.
    embedder = None if all(map(ships_with_clausebook, fields)) else meaning.embedder
    chosen = tuple(choose(document, fields, embedder.embed if embedder else None))
    return None if chosen in ((), (Span(0, len(document.text)),)) else chosen
