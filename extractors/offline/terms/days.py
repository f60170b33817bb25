"""The days on which a contract starts and ends."""

import re
from dataclasses import replace

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.terms.layout import INSTRUMENT, Layout, layout
from clausebook.extractors.offline.terms.lengths import (
    CHINESE_OTHER_PERIOD,
    CHINESE_TERM,
    CONTRACT_RUNS,
    NAMED_TERM,
    TERM_IS,
    THIS,
)
from clausebook.extractors.offline.terms.ranking import Candidate, Cue, Mention, Rules, decide, rank
from clausebook.extractors.offline.terms.reading import BLANK, Reading
from clausebook.extractors.values import date_order_of, dates
from clausebook.extractors.values.days import MONTH
from clausebook.extractors.values.folding import fold
from clausebook.facts import Finding

_ON = r"(?: for (?:all|reference)(?: purposes)?(?: only)?)?[ ,:]*(?:(?:as )?(?:of|on|from|at|upon|with effect from|as)[ :]+)?(?:this |the )?_*"
_START_NAME = r"(?:effective|commencement|start) date"
_BEGINS = r"(?:commenc|begin|start)(?:e|es|s|n?ing)?"
_UNTIL = r"(?:until|till|through(?: and including)?|thru|to(?: and including)?|(?:expir|terminat|end|conclud)(?:e|es|s|ing)?)"
_AT_HOUR = r"(?: automatically)?(?: at (?:midnight|noon|\d|the (?:close|end))[^,;]{0,40})?"

START = Rules(
    topic="",
    english=(
        Cue("named the effective date", 5, just_after=r"[ ,.]*\([^()]{0,40}effective date"),
        Cue("named the start", 3, just_after=r"[ ,.]*\([^()]{0,40}(?:commencement|start) date"),
        Cue(
            "the effective date is",
            6,
            just_before=rf'(?<!after the )(?<!from the ){_START_NAME}"?\)?(?: of {THIS})?[ :|]*'
            rf"(?:(?:shall|will) (?:be|mean)|is|means)?{_ON}",
        ),
        Cue(
            "takes effect",
            2.5,
            just_before=rf"(?:effective|(?:takes?|into?) (?:effect|force)|with effect){_ON}",
        ),
        Cue(
            "this contract takes effect",
            2,
            before=rf"(?:{THIS}[^.;]{{0,70}}|{THIS}[^.;]*\b(?:is|be|becomes?) )(?:effective|effect|into force){_ON}$",
        ),
        Cue(
            "the term begins",
            7,
            just_before=rf"(?:{_BEGINS}|from){_ON}",
            before=rf"(?:{TERM_IS}|{THIS} (?:(?:shall|will) (?:be|comm|beg|start|run|rem|cont|take)|runs|is (?:for|valid)|(?={_BEGINS}))|^term)[^;]{{0,110}}$",
        ),
        Cue(
            "made on",
            2,
            just_before=rf"(?:dated?|made|entered(?: into)?|executed|signed|as of){_ON}",
            unless_mark="signature",
        ),
        Cue("the term, labelled", 6, just_before=r"\bterm[ :|]+", just_after=r" (?:to|through|until|-) "),
        Cue("dated at the head", -1, just_before="dated?[ :]*", mark="head"),
        Cue(
            "this contract is made",
            1.5,
            before=rf'\bthis [^.]{{0,120}}{INSTRUMENT}|"{INSTRUMENT}"',
            mark="opening",
        ),
        Cue("in the preamble", 2.5, mark="preamble"),
        Cue("at the head", 3.5, mark="head"),
        Cue("beside a signature", 1.5, mark="signature"),
        Cue("the last signature", 2, mark="last signature"),
        Cue("the contract points to it", 2, mark="pointed to"),
        Cue(
            "another document's date",
            -5,
            just_before=rf"(?:\bthe|(?<!this is )\ban?|certain|\bits|\byour|\bour) (?:(?!this )[^()]){{0,70}}"
            rf"(?:{INSTRUMENT}|plan|note)s?,? (?:\([^()]*\),? )?(?:(?:dated|effective|entered into|made|executed){_ON})",
        ),
        Cue("in a recital", -2.5, before=r"\bwhereas\b|reference is made|that certain|previously"),
        Cue("a blank in an exhibit", -3.5, mark="exhibit"),
        Cue(
            "said of an older contract", -5, just_before=rf"{INSTRUMENT}.{{0,30}} with an effective date of "
        ),
        Cue(
            "some other day",
            -2,
            just_after=r' ?\((?:the )?"(?!effective|commencement|start|execution|agreement)\w+ date',
        ),
        Cue(
            "an ending",
            -7,
            just_before=rf"\b(?:{_UNTIL}|before|after|later than|since|(?:expir\w+|end|termination) date){_ON}",
        ),
        Cue(
            "a filing's date", -6, just_before=r"(?:source: .{0,80}|filed |revised:? |updated:? |version:? )"
        ),
        Cue("a blank", -1, mark="blank"),
    ),
    chinese=(
        Cue("takes effect", 7, just_after=r" ?(?:起|开始)?(?:正式)?生效|[^,。]{0,3}\([^()]{0,8}生效日"),
        Cue("the effective date is", 7, just_before=r'生效(?:日期?|时间)"?[为是:| ]*'),
        Cue("the term begins", 6, before=CHINESE_TERM, just_after=r" ?(?:起|开始|始|至|到)"),
        Cue("signed on", 4, just_before=r"(?:签订|签署|签约|订立)(?:日期|时间|于)?[为:| ]*"),
        Cue("made on", 4, just_after=r"[^,。]{0,16}(?:签订|签署|订立)", before="本(?:合同|协议)"),
        Cue("beside a signature", 1.5, mark="signature"),
        Cue("the last signature", 1.6, mark="last signature"),
        Cue("the contract points to it", 3.5, mark="pointed to"),
        Cue("another period", -5, just_before=CHINESE_OTHER_PERIOD),
        Cue("another document's date", -5, just_after=r"(?:签订|签署)[的了]"),
        Cue("an ending", -7, just_before="[至到] ?"),
    ),
)
END = Rules(
    topic=r"term|expir|\bend|until|through|period|期|止",
    english=(
        Cue("until", 1.5, just_before=rf"\b{_UNTIL}{_AT_HOUR}{_ON}"),
        Cue("the contract runs", 2.5, before=CONTRACT_RUNS),
        Cue(
            "the term is",
            2.5,
            before=rf"{TERM_IS}|^(?:[\d. ]*)term\b|\bterm (?:of the parties )?(?:is|shall be) ",
        ),
        Cue("a blank in an exhibit", -3.5, mark="exhibit"),
        Cue("named the term", 2, just_after=rf"[^.;]{{0,100}}{NAMED_TERM}"),
        Cue("named the end", 4, just_after=r'[ ,]*\([^()]{0,20}"(?:expir\w+|end) date'),
        Cue("labelled", 6, just_before=r'(?:expir\w+|end) date"?[ :|]*(?:means |is |shall be |shall mean )?'),
        Cue("under its heading", 1, heading=r"(?:^|[.\d)] )(?:term|duration)\b"),
        Cue(
            "not an ending",
            -3.5,
            just_before=rf"^(?!.*\b(?:{_UNTIL}{_AT_HOUR}{_ON}|date\W.{{0,12}}|later than |\([a-z]+\) )$).*",
        ),
        Cue("a renewal", -3, before=r"renew[^;]{0,80}$"),
        Cue(
            "something else ends",
            -2.5,
            before=r"fiscal|quarter|\boption\b|\boffer\b|surviv|\bif\b|\bprices?\b",
        ),
    ),
    chinese=(
        Cue("until", 2, just_before=r"(?:[至到]|截止) ?"),
        Cue("the term is", 4, before=rf"{CHINESE_TERM}|本(?:合同|协议)自", just_before=r"(?:[至到]|截止) ?"),
        Cue("ends on", 6, before="本(?:合同|协议)|期限", just_after="(?:届满|到期|终止|失效)"),
        Cue("labelled", 6, just_before=r"(?:到期|届满|终止|截止)日期?[为:| ]*"),
        Cue("another period", -5, before=rf"{CHINESE_OTHER_PERIOD}[^;。]{{0,16}}$"),
    ),
)

_GAP = rf"[{BLANK} ]*"
_YEAR_SLOT = rf"(?:(?:19|20)\d?\d?{_GAP}|{BLANK})"
_BLANK_DATE = re.compile(
    rf"(?:{BLANK}(?:st|nd|rd|th)? ?|(?<=this )|(?<=the ))day of{_GAP}(?:{MONTH})?{_GAP},? ?{_YEAR_SLOT}?"
    rf"|(?:{MONTH} ?)?{BLANK}[{BLANK} /]*, ?{_YEAR_SLOT}"
    rf"|(?:(?<=as of )|(?<=dated )|(?<=effective ))(?:{MONTH} )?, ?{_YEAR_SLOT}"
    rf"|(?:(?<=as of )|(?<=dated )|(?<=effective )|(?<= on )|(?<=date: )|(?<=date )|(?<=date \| )|(?<=until )|(?<=from )){BLANK}"
    rf"|(?:\d{{2,4}}|{BLANK})+ ?年{_GAP}月{_GAP}日|(?:(?<=[自至从])|(?<=日期:)|(?<=时间:)){BLANK}"
)
_ON_SIGNING = re.compile(
    r"date (?:of (?:the )?)?(?:last|latest|later|signed|(?:set forth|written|stated|indicated|shown) (?:below|on the sig))"
    r"|(?:last|latest|later) (?:date|signature)|(?:签字|盖章|签署|签订|签章)[^,。]{0,8}生效"
)
_SIGNATURE_DATE = re.compile(r"(?:\bdate|\bdated:|^dated|日期|时间)[ :|_]*\Z|/s/")
_ATTESTING = re.compile(r"in witness|\b(?:executed|signed|accepted|agreed|acknowledged)\b[^.]{0,90}\Z")


def days(case: Case) -> list[Mention]:
    """Every date, and every blank left for one, marked with its place in the contract."""
    reading, parts = case.once(Reading), case.once(layout)
    found = dates(reading.low)
    if any(date.other for date in found):
        found = dates(reading.low, date_order_of(reading.low) or case.preferences.date_order)
    certain = {date.value for date in found if not date.other}
    mentions = []
    for date in found:
        mention = Mention(date.start, date.end, date.value)
        if date.other and len(written_out := certain & {date.value, date.other}) == 1:
            mention = replace(mention, value=written_out.pop())
        elif date.other:
            note = (
                f"{reading.text[date.start : date.end]} can be read month first or day first, and the "
                "contract does not show which. Set date_order to settle it."
            )
            mention = replace(mention, other=date.other, note=note)
        mentions.append(mention)
    mentions += [
        Mention(*blank.span(), marks=frozenset({"blank"}))
        for blank in _BLANK_DATE.finditer(reading.low)
        if not any(date.start < blank.end() and blank.start() < date.end for date in found[:200])
    ]
    return _placed(reading, parts, sorted(mentions, key=lambda mention: mention.start))


def _placed(reading: Reading, parts: Layout, mentions: list[Mention]) -> list[Mention]:
    marks = {mention: {*mention.marks, *_place(reading, parts, mention)} for mention in mentions}
    if signed := [mention for mention in mentions if "signature" in marks[mention]]:
        # Later signature blocks belong to exhibits.
        block = [mention for mention in signed if mention.start < signed[0].start + 1500]
        last = max(block, key=lambda mention: (mention.value, not mention.other))
        marks[last].add("last signature")
        if _ON_SIGNING.search(reading.low, 0, len(reading.low) if reading.chinese else parts.preamble.end):
            marks[last].add("pointed to")
    return [replace(mention, marks=frozenset(marks[mention])) for mention in mentions]


def _place(reading: Reading, parts: Layout, mention: Mention) -> tuple[str, ...]:
    start, end = mention.start, mention.end
    line = fold(reading.text[max(0, start - 40) : start].rpartition("\n")[2])
    ends_line = len(reading.text[end : end + 4].partition("\n")[0]) < 3
    alone = len(line.strip()) < 8 and ends_line
    if start < parts.preamble.end:
        if start < (parts.greeting or 0) or (alone and start < 1000):
            return "opening", "head"
        return ("opening", "preamble") if start >= parts.preamble.start else ("opening",)
    if mention.value and (parts.is_signature(start) or len(reading.low) - end < 300):
        attested = _ATTESTING.search(reading.low, max(0, start - 200), start)
        if (
            attested
            or _SIGNATURE_DATE.search(line)
            or (ends_line and "source:" not in line and len(line) < 30)
        ):
            return ("signature",)
    return ("exhibit",) if start > parts.exhibits and not mention.value else ()


def starts(case: Case) -> list[Candidate]:
    return rank(case.once(Reading), case.once(days), START)


def stated_ends(case: Case) -> list[Candidate]:
    start = case.finding("effective_date").value or ""
    later = [day for day in case.once(days) if day.value is None or day.other or day.value > start]
    return rank(case.once(Reading), later, END)


def effective_date(case: Case) -> Finding:
    return decide(case.once(Reading), case.once(starts))
