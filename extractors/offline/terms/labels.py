"""What an English contract calls a party: the alias in brackets after its name, or the label before it."""

import re

from clausebook.extractors.offline.terms.names import ROLES
from clausebook.extractors.offline.terms.reading import BLANK, Reading
from clausebook.extractors.values.folding import fold

BRACKET = re.compile(
    r"\((?:[^()]|\([^()]{0,200}\)){1,400}\)|(?:hereinafter|referred to|called)[^\"()]{0,40}\"[^\"]{1,40}\""
)
UNNAMED = re.compile(
    rf"(?:\band|between|\bby) (?:{BLANK}|the undersigned|the \w+ (?:signatory|whose|named|listed|identified)"
    r"|(?=\((?!\w{1,3}\))|, (?:an?|residing) ))"
)
"""Where a party is introduced without a name."""

_QUOTED = re.compile(r"(?:\"|''|(?<!\w)')([^\"()]{1,45}?)[,.]?(?:\"|''|'(?!\w)|\)\Z)")
_UNQUOTED = re.compile(
    r"\((?:herein\w* |collectively,? |referred to |as |called |the )*([A-Z][\w&-]*(?: [A-Z][\w-]*){0,2})[)\s]"
    r"(?:(?<=\))|(?=or ))"
)
_NOT_A_PARTY = re.compile(
    rf"{BLANK}|^(?:a )?(?:part(?:y|ies)|contract|term|sow|rfp|service|affiliates?|officer)$"
    r"|\b(?:agreement|date|transaction|information|(?:evaluation|review) materials?|purpose|plan|business|board)$"
)
_ROLE = rf"party [a-d12]|(?:(?:{'|'.join(sorted(ROLES))}) ?){{1,2}}"
_LABEL = re.compile(
    rf"(?:(?:^|[\n\t])(?:the )?|(?=party [a-d]))(?P<role>{_ROLE})(?: name)?(?: ?\([^()]{{1,30}}\))? ?[:|]\s?\Z"
)
_DEFINED = re.compile(
    r'"(company|employer|employee|supplier|customer|buyer|seller|licens(?:or|ee)|contractor|consultant)"'
    r" (?:shall )?(?:means?|refers? to) \Z"
)


def aliases_in(reading: Reading, bracket: re.Match[str]) -> list[str]:
    spans = [quoted.span(1) for quoted in _QUOTED.finditer(reading.low, *bracket.span())]
    quoted_next = reading.low.startswith((' ("', ' (the "'), bracket.end())
    if not spans and not quoted_next and (bare := _UNQUOTED.match(reading.text, bracket.start())):
        spans = [bare.span(1)]
    written = (" ".join(reading.text[start:end].split()).removeprefix("the ") for start, end in spans)
    return [alias for alias in written if alias and not _NOT_A_PARTY.search(alias.lower())]


def label_before(reading: Reading, offset: int) -> str | None:
    """The role in 'Supplier: ', 'Party A: ' or '"Supplier" means ' that ends at `offset`."""
    start = max(0, offset - 60)
    if defined := _DEFINED.search(reading.low, start, offset):
        return reading.text[defined.start(1) : defined.end(1)]
    # A table's cell is a label without a colon.
    before = re.sub(r"(?<![:：])\t\Z", ":", reading.text[start:offset])
    if not (label := _LABEL.search(fold(before.replace("\t", "\n")))):
        return None
    role = reading.text[start + label.start("role") : start + label.end("role")].strip()
    return None if _NOT_A_PARTY.search(role.lower()) else role
