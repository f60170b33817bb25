"""How an amendment edits its base: the clauses that it names, the new wording, and words put for words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clausebook.facts import Span
from clausebook.families.amendment import Action, Change, Quote
from clausebook.families.changes import scope
from clausebook.families.changes.cues import CHANGES, DELETES
from clausebook.families.changes.statement import Statement
from clausebook.families.wording import ITSELF, Sentence, one_line
from clausebook.text.clause_numbers import marker_at
from clausebook.text.clause_references import ClauseReference, clause_references
from clausebook.text.dates import DateOrder
from clausebook.text.normalise import fold
from clausebook.text.patterns import lazy

LEADS_IN = lazy(r"(?:[:—]|as follows?\.?|following\.?|如下。?)$")
QUOTED = lazy(r'"([^"]{1,600})"')

_LONGEST_REWRITE = 3000
_BACKGROUND = lazy(
    r"^\W*(?:\w\W+)?(?:whereas|鉴于)|\b(?:wish(?:es)?|desires?|would like|intends?|has requested|have requested)"
    r"(?: now)? (?:to|that)\b(?<!not wish to)(?<!not intend to)"
    r"|\b(?:was|were|had been) (?:\w+ ){0,2}?(?:amended|extended|increased|renewed|assigned)|\bare parties to\b|拟|曾"
    r"|^\W*(?:[\d.]+ )?(?:the )?(?:\w+ )?amendment(?: no\.? \d+)?(?: dated .{8,25})? (?:extended|increased|reduced)\b"
)
_NOTHING_ELSE = lazy(
    r"^\W*(?:\w+\W+){0,8}?(?:except|save) (?:as|to the extent|for)|all other (?:terms|provisions)|in all other respects"
    r"|(?:remains?|is|are|be|stays?) (?:unchanged|unaffected|the same)|\b(?:not|nothing)\b(?: \w+){0,5} "
    r"(?:amend|chang|affect|extend|alter|modif|increas)"
    r"|\bno change|capitali[sz]ed (?:terms|words)|counterparts|不改?变|其[他余]条[款件]"
    r"|不(?:作|做|予|因.{0,12})(?:调整|变更|改变|延长)|仍[按为以]"
)
_IS_CHANGED = lazy(r"(?:is|are|be) (?:hereby )?(?:extended|increased|reduced)|[长更整][为至]")
_OF_ITS_OWN = lazy(r" (?:of this (?:amendment|addendum|letter)|hereof|above|below)")
_AFTER_A_NUMBER = lazy(r"\. |(?<=条)(?!修改|变更|改|中|的|约定|删除|调整|原为)")
_GENERAL = lazy(
    r"\bagree[sd]?\b|(?:达成|同意|一致|商定|确认|约定如下|变更如下|如下变更)[^,]{0,8}$"
    r"|(?:agreement|contract)\W*(?:is|be) .{0,20}as follows"
)
"""What leads in to all of an amendment, and not to one new wording."""
_WHOLE = lazy(
    r"entirety|in full|replaced|substituted|in lieu thereof|restated|to read|shall read"
    r"|(?:修改|变更|改|替换)(?:为|如下) ?(?:[:\"]|$)"
)
_A_PIECE = lazy(r"sentence|\bwords?\b|phrase|definition|\bline\b|(?:first|second|last) paragraph|句|中")
_ADDS = lazy(
    r"\badd(?:ed|ing)?\b|\bnew (?:sub)?(?:section|clause|article|paragraph)|insert(?:ed|ing)|to include|增加|新增|增设"
)
_REPLACES = lazy(r"replac|substitut|insert|to read|restated|改为|如下")
_AS_IT_WAS = lazy(
    r"(?:(?:previously|currently|presently|formerly|originally|which(?: now)?|that) (?:reads?|provide[sd]|state[sd])"
    r"(?: as follows)?|原为|原条款|原约定|原内容|(?:变更|修改)前)为?:$"
)
_AS_IT_IS = lazy(r"^\W*(?:(?:it |and )?(?:is|shall|will) |now reads|(?:现|变更后|修改后)).{0,80}:")
_OLD_TO_NEW = lazy(
    r"replac|substitut|insert|struck|chang|amended to|read|\bwith\b|\bto\b|deemed|改为|改成|变更为|调整为|替换为"
    r"|(?:deleted|removed|omitted),? and (?:the \w+ )?\Z"
)
_NEW_FOR_OLD = lazy(
    r"^\W*(?:(?:is|are|shall be) (?:hereby )?(?:substituted|inserted) )?(?:for|in (?:place|lieu) of|instead of"
    r"|replaces)\b"
)
_BEFORE_WORDING = lazy(r':(?!\d)|(?:to read|as follows|following|with|by|为),? ?(?=")')
_A_NAME = lazy(r"(?:definition of|defined term|the term|\((?:the )?|entitled|headed) ?\Z")


@dataclass(frozen=True, slots=True)
class InContext:
    sentence: Sentence
    instruction: Sentence | None
    """The sentence whose wording this one is part of."""
    heading: str
    starts: int = 0
    """Where the wording starts, if the sentence opens with its own instruction."""

    @property
    def is_old_wording(self) -> bool:
        """It is quoted to be deleted, or to show how the contract read."""
        if self.instruction is None:
            return False
        return bool(_AS_IT_WAS.search(self.instruction.low)) or _only_deletes(self.instruction.low)

    @property
    def only_adds(self) -> bool:
        return self.instruction is not None and _only_adds(self.instruction.low)


def in_context(text: str, body: Sequence[Sentence]) -> Iterator[InContext]:
    lead: Sentence | None = None
    heading, quoted, first, under_the_heading = "", False, False, 0
    for each in body:
        starts_a_line = not text[max(0, each.span.start - 12) : each.span.start].rpartition("\n")[2].strip()
        numbered = marker_at(each.text) is not None and (starts_a_line or not quoted)
        is_an_item = each.low.startswith("(") and not _instructs(each.low)
        if lead and not first and not quoted and ((numbered and not is_an_item) or _AS_IT_IS.match(each.low)):
            lead = None
        if lead and each.span.start - lead.span.end > _LONGEST_REWRITE:
            lead, quoted = None, False
        under_the_heading += 1
        if (numbered and not lead and not is_an_item) or under_the_heading > 2:
            heading = ""
        if not quoted and (inline := _inline_instruction(each)):
            yield InContext(each, inline, heading, len(inline.low))
            quoted = bool(each.low.count('"') % 2)
            lead, first = inline if quoted else None, False
            continue
        yield InContext(each, lead, heading)
        if lead and (first or quoted) and each.low.count('"') % 2:
            quoted = not quoted
        if lead and not quoted and each.low.rstrip(".。").endswith('"'):
            lead = None
        first = False
        is_short = len(each.low) < (60 if each.low.isascii() else 16)
        if is_short and not re.search(r"\b(?:is|shall|will|are)\b|。|[$€£]", each.low):
            heading, under_the_heading = each.low, 0
        general = _GENERAL.search(each.low)
        opens = (LEADS_IN.search(each.low) or each.low.count('"') % 2) and not quoted
        if (
            opens
            and (_instructs(each.low) or _AS_IT_WAS.search(each.low))
            and (not general or clause_references(each.low))
        ):
            lead, quoted = each, bool(each.low.count('"') % 2)
            first = not quoted


def rewrites_in(text: str, body: Sequence[InContext], order: DateOrder | None) -> Iterator[Change]:
    """Each passage that amends, so that the terms which the base states in the same clause can be checked."""
    wording: dict[Sentence, Span] = {}
    for each in body:
        sentence, low = each.sentence, each.sentence.low
        if each.instruction:
            wording[each.instruction] = Span(each.instruction.span.start, sentence.span.end)
        elif _instructs(low) and not changes_nothing(low) and not is_background(low):
            wording[sentence] = sentence.span
    for sentence, span in wording.items():
        low, quote = sentence.low, quote_of(text, span)
        instruction = re.split(r":|(?<=follows)|(?<=to read)", low)[0]
        instruction = instruction if _instructs(instruction) else low
        sections = () if _only_adds(instruction) or replacements_in(sentence) else sections_in(instruction)
        struck = one_line(text[sentence.span.start : span.end]).partition(":")[2].strip(' "“”.。')
        if _AS_IT_WAS.search(low):
            continue
        if _only_deletes(instruction) and struck and not _REPLACES.search(low):
            yield Change(Action.REPLACE, None, "", quote, struck, sections)
            continue
        deletes = _only_deletes(low) and not LEADS_IN.search(low)
        whole = (deletes or _WHOLE.search(low)) and not _A_PIECE.search(instruction)
        since, until = scope.time_of(Statement(sentence.text[: len(instruction)], instruction, order))
        limited = not until and (scope.is_for_a_part(instruction) or scope.is_for_a_time(instruction))
        doubt = "It may be only for a part, or for a time." if limited else None
        doubt = doubt or (scope.ON_A_CONDITION if scope.is_conditional(instruction) else None)
        new = "" if deletes and whole else span.of(text)
        yield Change(Action.REWRITE, None, new, quote, None, sections, since, until, not whole, doubt=doubt)


def replacements_in(sentence: Sentence) -> list[tuple[str, str]]:
    """Each pair of old and new words in quotation marks."""
    low, quoted, pairs = sentence.low, [*QUOTED.finditer(sentence.low)], []
    while len(quoted) > 1:
        first, second = quoted[:2]
        between = low[first.end() : second.start()]
        one, other = (sentence.text[each.start(1) : each.end(1)] for each in (first, second))
        amends = CHANGES.search(low) or low.endswith("for ", 0, first.start())
        if _A_NAME.search(low[: first.start()]) or len(between) > 160 or low.startswith(")", first.end()):
            del quoted[0]
        elif _NEW_FOR_OLD.match(between):
            pairs.append((other, one))
            del quoted[:2]
        elif _OLD_TO_NEW.search(between) and amends and not _is_no_pair(between, low[second.end() :]):
            pairs.append((one, other))
            del quoted[:2]
        else:
            del quoted[0]
    return pairs


def _is_no_pair(between: str, after: str) -> bool:
    """In '"a" is deleted and "b" is deleted', neither takes the other's place."""
    is_a_list = re.search(r"\band (?:the \w+ )?\Z", between) and not re.search(
        r"replac|substitut|insert|place|lieu|instead", between + after[:40]
    )
    return bool(is_a_list or re.search(r"includ|\badd", between))


def sections_in(low: str) -> tuple[str, ...]:
    """The base's clauses that some words name."""
    named = (each for each in clause_references(low) if not _is_its_own(low, each))
    return tuple(dict.fromkeys(clause for each in named for clause in each.clauses))


def is_background(low: str) -> bool:
    return bool(_BACKGROUND.search(low)) and not re.search(
        r"\bagree[sd]?\b|hereby|\b(?:is|do) so\b|同意|现.{0,6}[变调延]", low
    )


def changes_nothing(low: str) -> bool:
    return bool(_NOTHING_ELSE.search(low)) and not _IS_CHANGED.search(low)


def speaks_of_itself(quote: str) -> bool:
    """Whether an amendment's sentence is about the amendment, or tells the background, and so changes nothing."""
    low = fold(one_line(quote))
    return bool(_BACKGROUND.search(low) or re.match(rf"\W*(?:[\d.]+ )?(?:[\w ]+\. )?(?:{ITSELF})", low))


def quote_of(text: str, span: Span) -> Quote:
    return Quote(span.of(text), *span)


def _inline_instruction(sentence: Sentence) -> Sentence | None:
    """Such as 'Section 1 is replaced with:', where the new wording follows in the same sentence."""
    end = next(
        (
            each.end()
            for each in _BEFORE_WORDING.finditer(sentence.low)
            if _instructs(sentence.low[: each.end()])
        ),
        0,
    )
    low = sentence.low[:end]
    if not clause_references(low) or len(sentence.low) - end < 4 or replacements_in(sentence):
        return None
    return (
        None
        if re.search(r"\(a\) .*;", sentence.low[end:]) and '"' not in sentence.low
        else Sentence(sentence.span, sentence.text[:end], low)
    )


def _is_its_own(low: str, reference: ClauseReference) -> bool:
    is_its_number = reference.start == 0 and _AFTER_A_NUMBER.match(low, reference.end)
    return bool(is_its_number or _OF_ITS_OWN.match(low, reference.end))


def _instructs(low: str) -> bool:
    return bool(CHANGES.search(low) or _ADDS.search(low))


def _only_adds(low: str) -> bool:
    return bool(_ADDS.search(low)) and not re.search(r"delet|replac|remov|lieu|place of|shall read|删除", low)


def _only_deletes(low: str) -> bool:
    return (
        bool(DELETES.search(low)) and not _REPLACES.search(low) and not re.search(r"\bwith\b|amended as", low)
    )
