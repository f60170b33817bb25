"""Chooses the parts of a contract that a slow or costly model should read.

Each field gives each sentence a worth: roughly the chance that its answer is there. The sentences that are
worth most for their length are taken until the allowance is spent.
"""

from collections.abc import Sequence

import numpy as np

from clausebook.documents.document import Document
from clausebook.extractors.compatible import is_built_in
from clausebook.extractors.engine import Field
from clausebook.extractors.focus import built_in, described
from clausebook.extractors.focus.described import Embed, Worth
from clausebook.extractors.offline import clauses
from clausebook.extractors.offline.clauses.units import Unit, units
from clausebook.extractors.schema import built_in_fields
from clausebook.facts import Span

__all__ = ["choose"]

LEAST_ALLOWANCE = 4000
ALLOWANCE_PER_FIELD = 1000
LONG = 20_000
"""No more than a third is read of a contract with this many characters, however many fields are asked for."""
OVERHEAD = 800
"""Added to each sentence's length when they are compared, so that scraps do not win by being short."""


def choose(document: Document, fields: Sequence[Field], embed: Embed | None = None) -> list[Span]:
    """The stretches to read, in order. Without `embed`, a user's own fields are matched by words alone."""
    text = document.text
    least = min(max(LEAST_ALLOWANCE, ALLOWANCE_PER_FIELD * len(fields)), LONG // 3)
    allowance = max(least, len(text) // 3)
    if len(text) <= allowance:
        return [Span(0, len(text))] if text else []
    sentences = units(document)
    if not sentences:
        return []
    known = [field.name for field in fields if is_built_in(field)]
    # A user's description of a built-in field may ask for more than the built-in one does.
    own = [f for f in fields if f.name not in known or f.description != built_in_fields()[f.name].description]
    by_type = [field for field in fields if field.name in clauses.EXTRACTORS and field not in own]
    if by_type and clauses.read(document).english is None:
        own += by_type  # The clause model reads only English, and the Chinese rules only the usual wordings.
    worth = built_in.worth(document, known) + described.worth(document, own, embed)
    # The opening says who the parties are, without which little else can be understood.
    worth[0] += 1
    return _best(sentences, worth, allowance)


def _best(sentences: Sequence[Unit], worth: Worth, allowance: int) -> list[Span]:
    lengths = np.array([unit.end - unit.start for unit in sentences])
    taken: set[int] = set()
    for row in np.argsort(-worth / (lengths + OVERHEAD), kind="stable").tolist():
        if worth[row] <= 0:
            break
        # Joining a neighbour brings in the space between the two.
        start = sentences[row - 1].end if row - 1 in taken else sentences[row].start
        end = sentences[row + 1].start if row + 1 in taken else sentences[row].end
        if end - start <= allowance:
            allowance -= end - start
            taken.add(row)
    spans: list[Span] = []
    for row in sorted(taken):
        start = spans.pop().start if row - 1 in taken else sentences[row].start
        spans.append(Span(start, sentences[row].end))
    return spans
