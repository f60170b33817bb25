"""How an amendment edits its base: the clauses that it names, the new wording, and words put for words."""

import re
from collections.abc import Iterator, Sequence

from clausebook.facts import Span
from clausebook.families.amendment import Action, Change, Quote
from clausebook.families.changes.statement import CHANGES, DELETES
from clausebook.families.wording import (
    ITSELF,
    Sentence,
    one_line,
)
from clausebook.text.clause_numbers import marker_at
from clausebook.text.clause_references import clause_references
from clausebook.text.normalise import fold

_LONGEST_REWRITE = 3000
BACKGROUND = re.compile(
    r"^\W*(?:\w\W+)?(?:whereas|鉴于)|\b(?:wish(?:es)?|desires?|would like|intends?|has requested|have requested)"
    r"(?: now)? (?:to|that)\b"
    r"|\b(?:was|were|had been) (?:\w+ ){0,2}?(?:amended|extended|increased|renewed|assigned)|\bare parties to\b|拟|曾"
)
NOTHING_ELSE = re.compile(
    r"^\W*(?:\w+\W+){0,8}?(?:except|save) (?:as|to the extent|for)|all other (?:terms|provisions)|in all other respects"
    r"|(?:remains?|is|are|be) (?:unchanged|unaffected|the same)|\b(?:not|nothing)\b(?: \w+){0,5} "
    r"(?:amend|chang|affect|extend|alter|modif|increas)"
    r"|\bno change|capitali[sz]ed (?:terms|words)|counterparts|不变|其[他余]条款"
    r"|不(?:作|做|予|因.{0,12})(?:调整|变更|改变|延长)|仍[按为以]"
)
LEADS_IN = re.compile(r"(?:[:—]|as follows\.?|following\.?|如下。?)$")
_OF_ITS_OWN = re.compile(r" (?:of this (?:amendment|addendum|letter)|hereof|above|below)")
_WHOLE = re.compile(
    r"entirety|in full|replaced|restated|to read|shall read|(?:修改|变更|改|替换)(?:为|如下) ?[:\"]"
)
_A_PIECE = re.compile(r"sentence|\bwords?\b|phrase|definition|\bline\b|(?:first|second|last) paragraph|句|中")
_ADDS = re.compile(
    r"\badd(?:ed|ing)?\b|\bnew (?:section|clause|article|paragraph)|insert(?:ed|ing)|增加|新增|增设"
)
_REPLACES = re.compile(r"replac|substitut|insert|to read|restated|following|改为|如下")
QUOTED = re.compile(r'"([^"]{1,600})"')
_OLD_TO_NEW = re.compile(
    r"replac|substitut|insert|chang|amended to|read|with|\bto\b|deemed|改为|改成|变更为|调整为|替换为"
)
_NEW_FOR_OLD = re.compile(
    r"^\W*(?:(?:is|are|shall be) (?:hereby )?(?:substituted|inserted) )?(?:for|in (?:place|lieu) of|instead of"
    r"|replaces)\b"
)


def in_context(text: str, body: Sequence[Sentence]) -> Iterator[tuple[Sentence, Sentence | None, str]]:
    """Each sentence, with the instruction whose new wording it is part of, and the heading over it."""
    lead: Sentence | None = None
    heading, quoted, first = "", False, False
    for each in body:
        starts_a_line = not text[max(0, each.span.start - 12) : each.span.start].rpartition("\n")[2].strip()
        marker = marker_at(each.text)
        numbered = marker is not None and (starts_a_line or not quoted)
        if lead and not first and not quoted and numbered and not each.low.startswith("("):
            lead = None
        if lead and each.span.start - lead.span.end > _LONGEST_REWRITE:
            lead, quoted = None, False
        if numbered and not lead and not each.low.startswith("("):
            heading = ""
        yield each, lead, heading
        if lead and (first or quoted) and each.low.count('"') % 2:
            quoted = not quoted
        if lead and not quoted and each.low.rstrip(".。").endswith('"'):
            lead = None
        first = False
        if len(each.low) < (60 if each.low.isascii() else 16) and not re.search(
            r"\b(?:is|shall|will|are)\b|。", each.low
        ):
            heading = each.low
        general = re.search(r"agree|达成", each.low.replace("agreement", "")) and not clause_references(
            each.low
        )
        instructs = CHANGES.search(each.low) or _ADDS.search(each.low)
        if (
            instructs
            and not general
            and not quoted
            and (LEADS_IN.search(each.low) or each.low.count('"') % 2)
        ):
            lead, quoted = each, bool(each.low.count('"') % 2)
            first = not quoted


def rewrites_in(text: str, body: Sequence[Sentence]) -> Iterator[Change]:
    """Each passage that amends, so that the terms which the base states in the same clause can be checked."""
    wording: dict[Sentence, Span] = {}
    for sentence, lead, _ in in_context(text, body):
        if lead:
            wording[lead] = Span(lead.span.start, sentence.span.end)
        if (
            CHANGES.search(sentence.low)
            and not NOTHING_ELSE.search(sentence.low)
            and not BACKGROUND.search(sentence.low)
        ):
            wording[sentence] = sentence.span
    for sentence, span in wording.items():
        instruction = (
            re.split(r":|(?<=follows)|(?<=following)|(?<=to read)", sentence.low)[0]
            if '"' in sentence.low or ":" in sentence.low
            else sentence.low
        )
        instruction = instruction if CHANGES.search(instruction) else sentence.low
        only_adds = _ADDS.search(instruction) and not re.search(r"delet|replac|remov|删除", instruction)
        sections = () if only_adds or replacements_in(sentence) else sections_in(instruction)
        deletes = DELETES.search(instruction) and not _REPLACES.search(sentence.low) and span == sentence.span
        whole = (deletes or _WHOLE.search(sentence.low)) and not _A_PIECE.search(instruction)
        new = "" if deletes and whole else span.of(text)
        yield Change(Action.REWRITE, None, new, quote_of(text, span), sections=sections, partial=not whole)


def replacements_in(sentence: Sentence) -> list[tuple[str, str]]:
    """Each pair of old and new words in quotation marks."""
    quoted, pairs = [*QUOTED.finditer(sentence.low)], []
    while len(quoted) > 1:
        first, second = quoted[:2]
        between = sentence.low[first.end() : second.start()]
        words = [sentence.text[each.start(1) : each.end(1)] for each in (first, second)]
        is_a_name = re.search(
            r"(?:definition of|defined term|the term|\((?:the )?|entitled|headed) ?\Z",
            sentence.low[: first.start()],
        )
        if is_a_name or len(between) > 160 or sentence.low.startswith(")", first.end()):
            del quoted[0]
        elif _NEW_FOR_OLD.match(between):
            pairs.append((words[1], words[0]))
            del quoted[:2]
        elif _OLD_TO_NEW.search(between) and CHANGES.search(sentence.low):
            pairs.append((words[0], words[1]))
            del quoted[:2]
        else:
            del quoted[0]
    return pairs


def sections_in(low: str) -> tuple[str, ...]:
    """The base's clauses that some words name."""
    return tuple(
        clause
        for each in clause_references(low)
        if not _OF_ITS_OWN.match(low, each.end)
        for clause in each.clauses
    )


def speaks_of_itself(quote: str) -> bool:
    """Whether an amendment's sentence is about the amendment, or tells the background, and so changes nothing."""
    low = fold(one_line(quote))
    return bool(BACKGROUND.search(low) or re.match(rf"\W*(?:[\d.]+ )?(?:[\w ]+\. )?(?:{ITSELF})", low))


def quote_of(text: str, span: Span) -> Quote:
    return Quote(span.of(text), *span)
