"""Finds the sentence that states a value which a person gave."""

from clausebook.documents.sentences import sentences
from clausebook.extractors.engine import Field
from clausebook.extractors.grounding import wording
from clausebook.extractors.grounding.claims import is_stated
from clausebook.extractors.grounding.evidence import Evidence
from clausebook.facts import Json, Span


def cite(field: Field, value: Json, schema: Json, evidence: Evidence, near: Span | None) -> Span | None:
    """Of the sentences that state it, the one most like the field's description, then the nearest to `near`."""
    about = f"{field.name.replace('_', ' ')} {field.description}"
    stating = [
        span for span in sentences(evidence.text) if is_stated(field.name, value, schema, span, evidence)
    ]
    return min(
        stating,
        key=lambda span: (
            -wording.overlap(about, span.of(evidence.text)),
            abs(span.start - (near.start if near else 0)),
        ),
        default=None,
    )
