"""The effective date, the expiry date and the term.

Where only one of the last two is stated, the other is worked out from it and the start.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import BLANK, INSTRUMENT, ContractText, Layout, layout
from clausebook.extractors.offline.cues import (
    Candidate,
    Context,
    Cue,
    FieldCues,
    Mention,
    best,
    decide,
    hidden,
    rank,
)
from clausebook.extractors.offline.fields.term import (
    CHINESE_OTHER_PERIOD,
    CHINESE_TERM,
    CONTRACT_RUNS,
    NAMED_TERM,
    TERM_IS,
    THIS,
    stated_terms,
)
from clausebook.extractors.offline.patterns import lazy
from clausebook.facts import Fact, Finding, State
from clausebook.text.dates import MONTH, date_order_of, dates
from clausebook.text.durations import Duration, plus_months
from clausebook.text.normalise import fold

_ON = (
    r"(?: for (?:all|reference)(?: purposes)?(?: only)?)?[ ,:]*"
    r"(?:(?:as )?(?:of|on|from|at|upon|with effect from|as)[ :]+)?(?:this )?(?:the )?_*"
)
_START_NAME = r"(?:effective|commencement|start) date"
_BEGINS = r"(?:commenc|begin|start)(?:e|es|s|n?ing)?"
_UNTIL = (
    r"(?:until|till|through(?: and including)?|thru|to(?: and including)?"
    r"|(?:expir|terminat|end|conclud)(?:e|es|s|ing)?)"
)
_AT_HOUR = r"(?: automatically)?(?: at (?:midnight|noon|\d|the (?:close|end))[^,;]{0,40})?"
_CHINESE_UNTIL = r"(?:[至到—~]|截止|日 ?-+) ?"

START = FieldCues(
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
            4.5,
            before=rf"(?:{THIS}[^.;]{{0,70}}|{THIS}[^.;]*\b(?:is|be|becomes?) )(?:effective|effect|into force){_ON}$",
        ),
        Cue(
            "the term begins",
            7,
            just_before=rf"(?:{_BEGINS}|from){_ON}",
            before=(
                rf"(?:{TERM_IS}|{THIS} (?:(?:shall|will) (?:be|comm|beg|start|run|rem|cont|take)|runs|is "
                rf"(?:for|valid)|(?={_BEGINS}))|^term)[^;]{{0,110}}$"
            ),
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
            1.2,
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
            rf"(?:{INSTRUMENT}|plan|note)s?,? (?:\([^()]*\),? )?"
            rf"(?:(?:dated|effective|entered into|made|executed){_ON})",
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
        Cue("takes effect", 9, just_after=r" ?(?:起|开始)?(?:正式)?生效|[^,。]{0,3}\([^()]{0,8}生效日"),
        Cue("the effective date is", 9, just_before=r'生效(?:日期?|时间)"?[为是:| ]*'),
        Cue("the term begins", 6, before=CHINESE_TERM, just_after=r" ?(?:起|开始|始|至|到|[—~-])"),
        Cue(
            "signed on",
            4,
            just_before=r"(?:签订|签署|签约|订立)(?:日期|时间|于)?[为:| ]*",
            unless_mark="signature",
        ),
        Cue("made on", 4, just_after=r"[^,。]{0,16}(?:签订|签署|订立)", before="本(?:合[同约]|协议)"),
        Cue("beside a signature", 1.5, mark="signature"),
        Cue("the last signature", 1.6, mark="last signature"),
        Cue("the contract points to it", 3.9, mark="pointed to"),
        Cue("another period", -5, just_before=CHINESE_OTHER_PERIOD),
        Cue("another document's date", -5, just_after=r"(?:签订|签署)[的了]"),
        Cue("an ending", -7, just_before=_CHINESE_UNTIL),
    ),
)
END = FieldCues(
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
        Cue("until", 2, just_before=_CHINESE_UNTIL),
        Cue("the term is", 4, before=rf"{CHINESE_TERM}|本(?:合[同约]|协议)自", just_before=_CHINESE_UNTIL),
        Cue("ends on", 6, before="本(?:合[同约]|协议)|期限", just_after="(?:届满|到期|终止|失效)"),
        Cue("labelled", 6, just_before=r"(?:到期|届满|终止|截止)日期?[为:| ]*"),
        Cue("another period", -5, before=rf"{CHINESE_OTHER_PERIOD}$"),
    ),
)


_GAP = rf"[{BLANK} ]{{0,6}}"
_YEAR_SLOT = rf"(?:(?:19|20)\d?\d?{_GAP}|{BLANK})"
_DATE_SLOT = lazy(
    rf"(?:{BLANK}(?:st|nd|rd|th)? ?|(?<=this )|(?<=the ))day of{_GAP}(?:{MONTH})?{_GAP},? ?{_YEAR_SLOT}?"
    rf"|(?:{MONTH} ?)?{BLANK}[{BLANK} /]{{0,6}}, ?{_YEAR_SLOT}"
    rf"|(?:\d{{2,4}}{BLANK}?|{BLANK}) ?年{_GAP}月{_GAP}日"
    rf"|(?:as of|dated|effective) (?P<rest>(?:{MONTH} )?, ?{_YEAR_SLOT})"
    rf"|(?:(?:as of|dated?|effective|\bon|until|from)[ :|]{{1,3}}|[自至从]|日期:|时间:)(?P<whole>{BLANK})"
    rf"(?! ?(?:day|年|,))"
)
_SIGN_OF_A_SLOT = lazy(rf"{BLANK}|day of| , ?[12]")
_WRITTEN_OUT = "Read in the order that matches the same date written out elsewhere in the contract."
_ON_SIGNING = lazy(
    r"date (?:of (?:the )?)?(?:last|latest|later|signed"
    r"|(?:set forth|written|stated|indicated|shown) (?:below|on the sig))"
    r"|(?:last|latest|later) (?:date|signature)"
    r"|本(?:合[同约]|协议)[^,。]{0,30}(?:签字|盖章|签署|签订|签章)[^,。]{0,8}生效"
)
_SIGNATURE_DATE = lazy(r"(?:(?<!effective )\bdate|\bdated:|^dated|日期|时间)[ :|_]*\Z|/s/")
_ATTESTING = lazy(r"in witness|\b(?:executed|signed|accepted|agreed|acknowledged)\b[^.]{0,90}\Z")


_DAY = timedelta(days=1)
_MOST_FOR_DERIVED = 0.8
_COUNTED_FROM = lazy(
    r"(?: period| term)?,? ?(?:from|after|following|of|(?:commenc|beginn|start)ing \w+) (?P<event>.{0,60})"
)
_THE_START = lazy(
    r"effective|commencement date|start date|hereof|(?:such|that) date|date (?:of this|first|set forth|above)"
    r"|this agreement|execution|sign"
)
_STARTS_ON_EVENT = lazy(
    r"(?:commenc\w+|begin\w*|effective) (?:on|upon|as of) (?:the|that) (?:date|day) "
    r"(?:(?:up)?on which|that|when|of (?!this|exec|sig|last|the last|its))|自[^,。]{0,12}"
    r"(?:验收|交付|开通|到账|发放|上线|开业)"
)
_TO_THE_ANNIVERSARY = lazy(r"anniversary|^(?: period| term)? (?:after|following|from|thereafter)")
_ENDS_ON_ANNIVERSARY = lazy(r"\b(?:terminat|end|expir)\w* (?:up)?on the (?:\S+ ){1,3}anniversary")


def days(case: Case) -> list[Mention]:
    """Every date, and every blank left for one, marked with its place in the contract."""
    contract, parts = case.once(ContractText), case.once(layout)
    found = dates(contract.low)
    if any(each.other for each in found):
        found = dates(contract.low, date_order_of(contract.low) or case.preferences.date_order)
    certain = {each.value for each in found if not each.other}
    mentions = []
    for each in found:
        mention = Mention(each.start, each.end, each.value)
        if each.other and len(written_out := certain & {each.value, each.other}) == 1:
            mention = replace(
                mention, value=written_out.pop(), marks=frozenset({"derived"}), note=_WRITTEN_OUT
            )
        elif each.other:
            note = (
                f"{contract.text[each.start : each.end]} can be read month first or day first, and the "
                "contract does not show which. Set date_order to settle it."
            )
            mention = replace(mention, other=each.other, note=note)
        mentions.append(mention)
    filled = {offset for each in found for offset in range(each.start, each.end)}
    mentions += [slot for slot in _slots(contract.low) if filled.isdisjoint(range(slot.start, slot.end))]
    mentions += hidden(contract, before=r"(?<=until )|(?<=as of )|(?<=ing on )|(?<=expire on )|(?<=through )")
    return _placed(contract, parts, sorted(mentions, key=lambda mention: mention.start))


def starts(case: Case) -> list[Candidate]:
    return rank(case.once(ContractText), case.once(days), START)


def stated_ends(case: Case) -> list[Candidate]:
    start = case.finding("effective_date").value or ""
    later = [day for day in case.once(days) if day.value is None or day.other or day.value > start]
    return rank(case.once(ContractText), later, END)


def effective_date(case: Case) -> Finding:
    return decide(case.once(ContractText), case.once(starts))


def expiry_date(case: Case) -> Finding:
    contract = case.once(ContractText)
    if best(case.once(stated_ends)):
        return decide(contract, case.once(stated_ends))
    start, length, stated = (
        case.finding("effective_date"),
        case.finding("term"),
        best(case.once(stated_terms)),
    )
    if not (start.value and length.value and stated and (duration := Duration.parse(length.value))):
        return Finding.absent()
    context = Context(contract, stated.mention)
    first_day = _day_in_sentence(case, stated.mention.start) or start.value
    counted_from = _COUNTED_FROM.match(context.after)
    from_other_event = counted_from and not re.search(rf"{_THE_START.pattern}|\d{{4}}", counted_from["event"])
    if from_other_event or _STARTS_ON_EVENT.search(context.sentence):
        return Finding.absent(reason="The term runs from an event that the contract does not date.")
    # A term "commencing on" a day includes it; one that runs "from" or "after" a day does not.
    to_the_anniversary = _ENDS_ON_ANNIVERSARY.search(context.sentence) or any(
        map(_TO_THE_ANNIVERSARY.search, (context.words, context.after[:20]))
    )
    end = duration.last_day(date.fromisoformat(first_day), counts_first_day=not to_the_anniversary)
    if end is None:
        return Finding.absent()
    return _derived(end.isoformat(), f"Worked out as {length.value} from {first_day}.", length, start)


def term(case: Case) -> Finding:
    contract = case.once(ContractText)
    if best(case.once(stated_terms)):
        return decide(contract, case.once(stated_terms))
    if not (ending := best(case.once(stated_ends))):
        return Finding.absent()
    end = decide(contract, case.once(stated_ends))
    if end.facts[0].state.is_gap:
        return end
    first_day = _day_in_sentence(case, ending.mention.start, before=True)
    if not (first_day and end.value):
        return Finding.absent()
    first, last = date.fromisoformat(first_day), date.fromisoformat(end.value)
    for following in (last + _DAY, last):
        months = 12 * (following.year - first.year) + following.month - first.month
        if months > 0 and plus_months(first, months) == following:
            length = Duration(months=months) if months % 12 else Duration(years=months // 12)
            return _derived(length.iso, f"Worked out from {first} to {last}.", end)
    return Finding.absent()


def _slots(low: str) -> Iterator[Mention]:
    taken = 0
    for sign in _SIGN_OF_A_SLOT.finditer(low):
        if sign.start() >= taken and (
            slot := _DATE_SLOT.search(low, max(taken, sign.start() - 20), sign.end() + 40)
        ):
            start, taken = slot.span(slot.lastgroup or 0)
            yield Mention(start, taken, marks=frozenset({"blank"}))


def _placed(contract: ContractText, parts: Layout, mentions: list[Mention]) -> list[Mention]:
    marks = {mention: {*mention.marks, *_place(contract, parts, mention)} for mention in mentions}
    if signed := [mention for mention in mentions if "signature" in marks[mention]]:
        # Later signature blocks belong to exhibits.
        block = [mention for mention in signed if mention.start < signed[0].start + 1500]
        last = max(block, key=lambda mention: (mention.value, not mention.other))
        marks[last].add("last signature")
        if _ON_SIGNING.search(contract.low, 0, len(contract.low) if contract.chinese else parts.preamble.end):
            marks[last].add("pointed to")
    return [replace(mention, marks=frozenset(marks[mention])) for mention in mentions]


def _place(contract: ContractText, parts: Layout, mention: Mention) -> tuple[str, ...]:
    start, end = mention.start, mention.end
    line = fold(contract.text[max(0, start - 40) : start].rpartition("\n")[2])
    ends_line = len(contract.text[end : end + 4].partition("\n")[0]) < 3
    alone = len(line.strip()) < 8 and ends_line
    signed_below = (
        start > len(contract.low) / 2 and parts.is_signature(start) and _SIGNATURE_DATE.search(line)
    )
    if start < parts.preamble.end and not signed_below:
        if start < (parts.greeting or 0) or (alone and start < 1000):
            return "opening", "head"
        return ("opening", "preamble") if start >= parts.preamble.start else ("opening",)
    if mention.value and (parts.is_signature(start) or len(contract.low) - end < 300):
        attested = _ATTESTING.search(contract.low, max(0, start - 200), start)
        if (
            attested
            or _SIGNATURE_DATE.search(line)
            or (ends_line and "source:" not in line and len(line) < 30)
        ):
            return ("signature",)
    return ("exhibit",) if start > parts.exhibits and not mention.value else ()


def _day_in_sentence(case: Case, offset: int, before: bool = False) -> str | None:
    """The first settled date in the sentence at `offset`: the day that its term starts."""
    start, end = case.once(ContractText).sentence(offset, offset + 1)
    inside = (day for day in case.once(days) if start <= day.start < (offset if before else end))
    return next((day.value for day in inside if not day.other), None)


def _derived(value: str, reason: str, *sources: Finding) -> Finding:
    """A computed value. It cites its first source, and is no surer than any of them."""
    sure = min(_MOST_FOR_DERIVED, *(source.facts[0].confidence or 1.0 for source in sources))
    return Finding.of(Fact(State.DERIVED, value, sources[0].facts[0].span, sure, reason))


FIELDS = (
    FieldSpec(
        "effective_date",
        effective_date,
        input_in_any_shape=True,
        signs=(
            rf"effective date~~{signs.DATE}|{signs.DATE}~~effective date"
            rf"|(?:effective|commence)~{signs.DATE}|生效",
            signs.PREAMBLE,
        ),
        in_opening=True,
        in_signatures=True,
    ),
    FieldSpec("expiry_date", expiry_date, derived_from=("effective_date", "term"), signs=signs.TERM),
    FieldSpec(
        "term",
        term,
        input_in_any_shape=True,
        topic=r"\bterm|period|expir|continu|remain|anniversar|duration|effect|force|valid|until|last|end"
        r"|surviv|期",
        signs=signs.TERM,
    ),
)
