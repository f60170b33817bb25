"""The effective date, the expiry date and the term.

Where only one of the last two is stated, the other is worked out from it and the start.
"""

import re
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import INSTRUMENT, ContractText
from clausebook.extractors.offline.cues import SUBJECTS, Context, Cue, Mention, Ranker
from clausebook.extractors.offline.decision import (
    KEEP_FROM,
    Choice,
    choose,
    derived,
    finding,
    read,
)
from clausebook.extractors.offline.fields.term import (
    CHINESE_OTHER_PERIOD,
    CHINESE_TERM,
    CONTRACT_RUNS,
    NAMED_TERM,
    SECRECY,
    TERM,
    TERM_ANNOUNCED,
    TERM_IS,
    THIS,
    stated_term,
)
from clausebook.extractors.offline.mentions import days, lengths
from clausebook.extractors.offline.subjects import Subject
from clausebook.facts import BY_A_PERSON, Finding
from clausebook.text.durations import Duration, plus_months
from clausebook.text.patterns import HintedPattern, lazy
from clausebook.text.term_wording import counts_first_day, runs_from

_ON = (
    r"(?: for (?:all|reference)(?: purposes)?(?: only)?)?[ ,:]*"
    r"(?:(?:as )?(?:of|on|from|at|upon|with effect from|as)[ :]+)?(?:this )?(?:the )?_*"
)
_START_NAME = r"(?:effective|commencement|start) date"
_BEGINS = r"(?:commenc|begin|start)(?:e|es|s|n?ing)?"
_UNTIL = (
    r"(?:(?:until|till|through|thru|to)(?:,? \(?(?:and including|but excluding|but not including)\)?)?"
    r"|extend beyond|(?:expir|terminat|end|conclud|laps)(?:e|es|s|ing)?|ceases? to (?:have effect|apply))"
)
_AT_HOUR = r"(?: automatically)?(?: at (?:midnight|noon|\d|the (?:close|end))[^,;]{0,40})?"
_CHINESE_UNTIL = r"(?:[至到—~]|截止|[终止]于|[日\d] ?-+) ?(?:民国|公元)?"

_DAY = timedelta(days=1)
_MAY_RUN_LONGER = lazy(
    r"(?:later|longer|latest|last) (?:of|to occur)|whichever (?:is|occurs) (?:later|longer|last)|以较晚"
)
_COUNTS_OTHER_YEARS = lazy(r"(?:contract|calendar|fiscal|licen[cs]e|lease|crop|school) (?:year|quarter)")
_TO_A_PERIODS_END = lazy(
    r"(?:end|last day) of the (?:\w+ ){0,2}(?:year|quarter|month)\b|(?:december|june) 3[01](?:st)? (?!\d)"
)
_EXCLUDED = lazy(r"(?:to|until|through),? \(?but (?:excluding|not including)\)?,? \Z")
_ENDING = lazy(rf"(?:\b{_UNTIL}{_ON}|{_CHINESE_UNTIL})\Z")
_TAKES_EFFECT_ON_EVENT = HintedPattern(
    r'"effective date"? (?:means|shall mean|shall be) the (?:date'
    r"|day) (?:(?:up)?on which|that|of (?!this|the last|exec|sig))"
    r'|\((?:such|that) date,? (?:being )?the "effective date|(?:that'
    r'|the) date \(the "effective date"\) (?:the|on which|that)',
    hints='"effective date',
    reach=70,
)
_OWN_START = lazy(r"(?:commencement|start) date")
_IT_BEGINS = lazy(
    rf"(?:{THIS}|\bterm|employment|engagement|\bit|\b[wy]e|\byou|your contract) (?:shall |will |only )?"
    rf"(?:{_BEGINS}|(?:takes?|has|have) effect(?: on and)?|becomes? (?:effective|operative)"
    r"|comes? into (?:force|effect))"
    rf"{_ON}\Z|\b(?:with effect from|w\.e\.f\.?|(?:commenc|beginn|start)ing(?: on)?) \Z"
)
_BEGINS_A_RANGE = lazy(r" ?起?,?(?:[至到]|[终止]于)")


def _is_named(low: str, day: Mention, name: str) -> bool:
    """Whether a date has this name before it, or in brackets after it."""
    before = re.compile(rf'{name}"?[ :|]*(?:is|means|shall (?:be|mean))? ?\Z')
    after = re.compile(rf"[ ,]*\([^()]{{0,24}}{name}")
    return bool(before.search(low, max(0, day.start - 40), day.start) or after.match(low, day.end))


def _starts(case: Case) -> list[Mention]:
    """Marked with how early each comes among the dates, and whether the contract repeats it."""
    found = case.once(days)
    counts = Counter(day.value for day in found if day.value)
    first = next((day for day in found if day.value), None)
    by_event = any(_TAKES_EFFECT_ON_EVENT.finditer(case.once(ContractText).low))

    low = case.once(ContractText).low
    named = {day.value for day in found if day.value and _is_named(low, day, _START_NAME)}
    ranges = [day for day in found if day.value and _BEGINS_A_RANGE.match(low, day.end)]
    begun = {
        day.value for day in found if day.value and _IT_BEGINS.search(low, max(0, day.start - 90), day.start)
    }
    on_signing = any("pointed to" in day.marks for day in found)

    def marked(day: Mention) -> Mention:
        held = {
            "the first date": day is first,
            "repeated": counts[day.value] > 1,
            "an event starts it": by_event,
            "another day is named the start": named and day.value not in named,
            "it begins on another day": begun and day.value not in begun,
            "another day begins a range": ranges and day not in ranges and not on_signing,
            "it takes effect on signing instead": on_signing and "pointed to" not in day.marks,
        }
        return day.marked(held)

    return list(map(marked, found))


def _ends(case: Case) -> list[Mention]:
    start = case.finding("effective_date").value or ""
    low = case.once(ContractText).low

    def last_day(day: Mention) -> Mention:
        if not day.value or day.other or not _EXCLUDED.search(low, max(0, day.start - 40), day.start):
            return day
        value, note = (date.fromisoformat(day.value) - _DAY).isoformat(), "The day itself is excluded."
        return replace(day, value=value, note=note).marked({"derived": True})

    return [last_day(day) for day in case.once(days) if day.value is None or day.other or day.value > start]


START = Ranker(
    "start",
    _starts,
    english=(
        Cue("named the effective date", just_after=r"[ ,.]*\([^()]{0,40}effective date"),
        Cue("labelled as the start", label="effective|start|commenc|from", subject=Subject.CONTRACT),
        Cue(
            "labelled as something else",
            label=r"^(?!.*(?:sign|execut|effective|dated|\bdate$))|(?:birth|deliver|due|invoice)",
            subject=Subject.OTHER,
        ),
        Cue(
            "applies from",
            just_before=rf"(?:appl(?:y|ies)|retroactive(?:ly)?|deemed to have \w+)(?: effect)?(?: to)?{_ON}",
            subject=Subject.CONTRACT,
        ),
        Cue(
            "a party's own date",
            just_before=rf"(?:incorporated|born|formed|founded|registered|established|issued|birth){_ON}",
        ),
        Cue("named the start", just_after=r"[ ,.]*\([^()]{0,40}(?:commencement|start) date"),
        Cue(
            "the effective date is",
            just_before=rf'(?<!after the )(?<!from the ){_START_NAME}"?\)?(?: of {THIS})?[ :|]*'
            rf"(?:(?:shall|will) (?:be|mean)|is|means)?{_ON}",
        ),
        Cue(
            "takes effect",
            just_before=rf"(?:effective|(?:takes?|into?) (?:effect|force)|with effect){_ON}",
        ),
        Cue(
            "the contract itself takes effect",
            just_before=rf"(?:effective|effect|force|{_BEGINS}){_ON}",
            subject=Subject.CONTRACT,
        ),
        Cue(
            "the contract itself is made",
            just_before=rf"(?:dated|made|entered(?: into)?|concluded|executed){_ON}",
            subject=Subject.CONTRACT,
        ),
        Cue(
            "this contract takes effect",
            before=rf"(?:{THIS}[^.;]{{0,70}}|{THIS}[^.;]*\b(?:is|be|becomes?) )(?:effective|effect|into force){_ON}$",
        ),
        Cue(
            "the term begins",
            just_before=rf"(?:{_BEGINS}|from){_ON}",
            before=(
                rf"(?:{TERM_IS}|{THIS} (?:(?:shall|will) (?:be|comm|beg|start|run|rem|cont|take)|runs|is "
                rf"(?:for|valid)|(?={_BEGINS}))|^term)[^;]{{0,110}}$"
            ),
        ),
        Cue(
            "made on",
            just_before=rf"(?:dated?|made|entered(?: into)?|executed|signed|as of){_ON}",
            unless_mark="signature",
        ),
        Cue("the term, labelled", just_before=r"\bterm[ :|]+", just_after=r" (?:to|through|until|-) "),
        Cue("dated at the head", just_before="dated?[ :]*", mark="head"),
        Cue(
            "this contract is made",
            before=rf'\bthis [^.]{{0,120}}{INSTRUMENT}|"{INSTRUMENT}"',
            mark="opening",
        ),
        Cue(
            "another document's date",
            just_before=rf"(?:\bthe|(?<!this is )\ban?|certain|\bits|\byour|\bour) (?:(?!this )[^()]){{0,70}}"
            rf"(?:{INSTRUMENT}|plan|note)s?,? (?:\([^()]*\),? )?"
            rf"(?:(?:dated|effective|entered into|made|executed){_ON})",
        ),
        Cue("in a recital", before=r"\bwhereas\b|reference is made|that certain|previously"),
        Cue("said of an older contract", just_before=rf"{INSTRUMENT}.{{0,30}} with an effective date of "),
        Cue(
            "some other day",
            just_after=r' ?\((?:the )?"(?!effective|commencement|start|execution|agreement)\w+ date',
        ),
        Cue(
            "an ending",
            just_before=rf"\b(?:{_UNTIL}|before|after|later than|since|(?:expir\w+|end|termination) date){_ON}",
        ),
        Cue(
            "a filing's date",
            just_before=r"(?:source: .{0,80}|filed |revised:? |updated:? |version:? |\bv\.|\brev\. .{0,12})",
        ),
        Cue("in a list of works", before=r"\bwork\b|schedule|complet|\bdeliver|\bpay"),
        Cue(
            "the contract is made on",
            just_before=rf"{INSTRUMENT}\W{{0,3}}(?:is |was )?(?:made|entered into)(?: and entered into)?{_ON}",
        ),
        Cue(
            "the effective date means",
            just_before=rf'{_START_NAME}"? (?:means|shall mean|shall be)\b.{{0,70}}',
        ),
        Cue(
            "the engagement begins",
            just_before=rf"(?:appointment|employment|engagement|tenancy|subscription) (?:shall |will )?{_BEGINS}{_ON}",
        ),
        Cue("something else is defined", before=r'(?<!date)" (?:means|shall mean|the)\b'),
        Cue(
            "nothing says what it dates",
            just_before=r"^(?!.*(?:dated?|made|entered|effect|as of|commenc|begin|start|sign|execut|from)).*",
            unless_mark="head",
        ),
        Cue("dated as of", just_before=r"\bas of (?:the |this )?"),
        Cue(
            "in a preamble that says made",
            just_before=rf"(?:made|entered(?: into)?|dated){_ON}",
            mark="preamble",
        ),
        Cue("the parties follow", just_after=r"[^.]{0,70}\b(?:between|among)"),
        Cue(
            "an amended contract's date",
            before=r"(?:amendment|addendum)\b[^.]{0,40} to (?:the |that )[^.]{0,90}(?:dated|effective)[^.]{0,12}$",
        ),
        Cue("a range begins", just_after=r" ?(?:to|through|until|-|and (?:end|contin|expir|termin)\w*) "),
    ),
    chinese=(
        Cue(
            "takes effect",
            just_after=r" ?(?:起|开始)?(?:正式)?(?:生效|施行|执行|实施)|[^,。]{0,3}\([^()]{0,8}生效日",
        ),
        Cue("the effective date is", just_before=r'(?:生效|起始|起租|开始)(?:日期?|时间)"?[为是:| ]*'),
        Cue("the term begins", before=CHINESE_TERM, just_after=r" ?(?:起|开始|始|至|到|[—~-]|,[终止]于)"),
        Cue(
            "signed on",
            just_before=r"(?:签订|签署|签约|订立)(?:日期|时间|于)?[为:| ]*",
            unless_mark="signature",
        ),
        Cue("made on", just_after=r"[^,。]{0,16}(?:签订|签署|订立)", before="本(?:合[同约]|协议)"),
        Cue("a range begins", just_after=r" ?起?,?(?:至|到|[—~-]|[终止]于)"),
        Cue("begins, under the term's heading", heading=CHINESE_TERM, just_after=r" ?(?:起|开始|至|到)"),
        Cue("this contract runs from", just_before=r"本(?:合[同约]|协议|契约)[^,。]{0,4}[自由从于]"),
        Cue("a time for work", before="工期|开工|交[付货]|支付|付款"),
        Cue("another period", just_before=CHINESE_OTHER_PERIOD),
        Cue("another document's date", just_after=r"(?:签订|签署)[的了]"),
        Cue("an ending", just_before=_CHINESE_UNTIL),
    ),
)
END = Ranker(
    "end",
    _ends,
    topic=r"term|expir|\bend|until|through|period|matur|\bto\b|repa|payable"
    r"|valid|\bdue\b|last day|cease|laps|beyond|finish|conclud|期|止|至|终|还|时间",
    english=(
        *SUBJECTS,
        Cue(
            "the contract itself ends",
            just_before=rf"\b(?:{_UNTIL}|is|be){_AT_HOUR}{_ON}",
            subject=Subject.CONTRACT,
        ),
        Cue(
            "labelled as its end",
            label="end|expir|terminat|until|through|matur|repay|^to$",
            subject=Subject.CONTRACT,
        ),
        Cue("labelled as another end", label=".", subject=Subject.OTHER),
        Cue(
            "the end of a labelled range",
            just_before=r"(?:term|period|duration|dates)(?: of \w+)?[ :|]+[^:;]{6,28}\d ?(?:-|to|through|until) ?",
        ),
        Cue("until", just_before=rf"\b{_UNTIL}{_AT_HOUR}{_ON}"),
        Cue("the contract runs", before=CONTRACT_RUNS),
        Cue(
            "the term is",
            before=rf"{TERM_IS}|^(?:[\d. ]*)term\b|\bterm (?:of the parties )?(?:is|shall be) ",
        ),
        Cue("named the term", just_after=rf"[^.;]{{0,100}}{NAMED_TERM}"),
        Cue("named the end", just_after=r'[ ,]*\([^()]{0,20}"(?:expir\w+|end|maturity|termination) date'),
        Cue(
            "a facility is available",
            just_before=r"(?:credit|facility|commitment) (?:is|shall be|will be) available (?:until|through) ",
        ),
        Cue("services are provided", before=r"(?:provide|perform)\w* the services from"),
        Cue(
            "labelled",
            just_before=r'(?:expir\w+|end|terminati\w+) date"?[ :|]*(?:means |is |shall be |shall mean )?',
        ),
        Cue("under its heading", heading=r"(?:^|[.\d)] )(?:term|duration)\b"),
        Cue(
            "not an ending",
            just_before=rf"^(?!.*\b(?:{_UNTIL}{_AT_HOUR}{_ON}|date\W.{{0,12}}"
            r"|later than |is |\([a-z]+\) )$|.*[:|-] ?$).*",
        ),
        Cue(
            "a loan matures",
            before=r'maturity(?: date)?"?(?:[ :|]+$| (?:means|shall (?:mean|be)|is)\b)|\bmatures? on $',
        ),
        Cue(
            "a facility ends",
            before=r'(?:termination|expir\w+|repayment) date"? (?:means|shall (?:mean|be)|is)\b',
        ),
        Cue(
            "of one part",
            before=r"(?:term loan|tranche \w|swing ?line|letter of credit|\bl/c"
            r'|option|offer)[^."]{0,24} date"? (?:means|shall)',
        ),
        Cue(
            "repaid in full",
            before=r"(?:repa(?:y|id)|due|payable)\b[^;]{0,80}$",
            sentence=r"(?:\bloan|principal|\bnote).*in full|(?:all|entire|unpaid"
            r"|outstanding) (?:\w+ ){0,3}(?:principal|balance|loans)",
        ),
        Cue("the earlier of two", just_before=r"earli\w+ (?:to occur )?of:? (?:\(\w+\) )?"),
        Cue(
            "a range ends",
            just_before=r"\d{4}[^.;]{0,50}\b(?:to|through|until|ending|ends?|expir\w+|terminat\w+)(?: on)? (?:the )?",
        ),
        Cue(
            "the term was announced",
            earlier=TERM_ANNOUNCED,
        ),
        Cue(
            "a start",
            just_before=rf"(?:{_BEGINS}|effective|from|dated)(?: on| and including)?(?: the [a-z ]{{0,24}}date of)? ",
        ),
        Cue("a deadline for work", before=r"complet(?:e|ed|ion)\b|\bdeliver"),
        Cue(
            "another contract ends",
            before=rf"whereas|(?:prior|previous|existing|original|former) (?:\w+ )?{INSTRUMENT}",
        ),
        Cue("a reporting period", just_before=r"(?:year|quarter|month|period)s? end(?:ed|ing)(?: on)? "),
        Cue("secrecy", before=SECRECY),
        Cue("a renewal", before=r"renew[^;]{0,80}$"),
        Cue(
            "something else ends",
            before=r"fiscal|quarter|\boption\b|\boffer\b|surviv|\bif\b|\bprices?\b",
        ),
    ),
    chinese=(
        *SUBJECTS,
        Cue("until", just_before=_CHINESE_UNTIL),
        Cue(
            "the term is",
            before=rf"{CHINESE_TERM}|本(?:合[同约]|协议|契约)[^,。]{{0,4}}[自由从]",
            just_before=_CHINESE_UNTIL,
        ),
        Cue("ends on", before="本(?:合[同约]|协议)|期限", just_after="(?:自动|自行)?(?:届满|到期|终止|失效)"),
        Cue("labelled", just_before=r"(?:到期|届满|终止|截止)日期?[为:| ]*"),
        Cue("ends, under the term's heading", heading=CHINESE_TERM, just_before=_CHINESE_UNTIL),
        Cue("a time for work", before="工期|竣工|交[付货]|支付|付款"),
        Cue("a loan is repaid", before="借款|贷款|本金", just_after="前?[^,。]{0,6}(?:[归偿]还|还清)"),
        Cue("another period", before=rf"{CHINESE_OTHER_PERIOD}$"),
    ),
)


def stated_end(case: Case) -> Choice | None:
    return choose(case, "expiry_date", END)


def effective_date(case: Case) -> Finding:
    return read(case, "effective_date", START)


def expiry_date(case: Case) -> Finding:
    stated, worked_out = case.once(stated_end), _end_of_term(case)
    if not stated:
        return worked_out
    sure = worked_out.facts[0].confidence or 0.0
    if worked_out.value and stated.mention.value:
        apart = abs(date.fromisoformat(worked_out.value) - date.fromisoformat(stated.mention.value))
        if apart <= _DAY:  # Two readings that agree are wrong only if both are.
            stated = replace(stated, probability=1 - (1 - stated.probability) * (1 - sure))
        elif stated.probability < KEEP_FROM:
            return worked_out
    return finding(case, stated)


def _end_of_term(case: Case) -> Finding:
    start, length, stated = case.finding("effective_date"), case.finding("term"), _term_in_the_text(case)
    if not (duration := Duration.parse(length.value)):
        return Finding.absent()
    if not stated or stated.probability < KEEP_FROM:
        # A person gave the term, and no clause says what it runs from.
        by_a_person = start.value and length.facts[0].origin in BY_A_PERSON
        last = duration.last_day(date.fromisoformat(start.value)) if by_a_person else None
        reason = f"Worked out as {length.value} from {start.value}."
        return derived(last.isoformat(), reason, length, start) if last else Finding.absent()
    context = Context(case.once(ContractText), stated.mention)
    own_day = _day_in_sentence(case, stated.mention.start) or _named_start(case, context)
    # A person's start governs, unless the term has a first day of its own.
    if own_day and start.facts[0].origin in BY_A_PERSON and own_day == effective_date(case).value:
        own_day = None
    if not (first_day := own_day or start.value):
        return Finding.absent()
    if runs_from(context.sentence, date.fromisoformat(first_day), named=("commencement date", "start date")):
        return Finding.absent(reason="The term runs from an event that the contract does not date.")
    end = duration.last_day(date.fromisoformat(first_day), counts_first_day(context.sentence))
    if end is None:
        return Finding.absent()
    doubt = None if length.facts[0].origin in BY_A_PERSON else _doubt_about_the_end(stated, context, own_day)
    if not own_day and any(_TAKES_EFFECT_ON_EVENT.finditer(case.once(ContractText).low)):
        doubt = "The contract takes effect at an event, which may be later than its date."
    if not own_day and case.finding("contract_kind").value == "amendment":
        doubt = "An amendment's term may run from a date in the contract that it amends."
    sources = (length,) if own_day else (length, start)
    return derived(end.isoformat(), f"Worked out as {length.value} from {first_day}.", *sources, doubt=doubt)


def _term_in_the_text(case: Case) -> Choice | None:
    """Where the term is stated. A person or an example may have chosen another place than the shipped weights do."""
    best, fact = case.once(stated_term), case.finding("term").facts[0]
    if not fact.span or (best and best.mention.value == fact.value and best.probability >= KEEP_FROM):
        return best
    contract = case.once(ContractText)
    quoted = (
        each
        for each in case.once(lengths)
        if each.value == fact.value
        and fact.span.start <= contract.span(each.start, each.end).start < fact.span.end
    )
    return next((Choice(each, 1.0) for each in quoted), best)


def _doubt_about_the_end(stated: Choice, context: Context, own_day: str | None) -> str | None:
    if _MAY_RUN_LONGER.search(context.sentence):
        return "The term may run on until a later event."
    if _TO_A_PERIODS_END.search(context.near):
        return "The term runs to the end of a month or a year, which may be later."
    if _COUNTS_OTHER_YEARS.search(context.words + context.after[:16]):
        return "The contract may count its years from another day."
    if "business days" in (stated.mention.note or ""):
        return "The term is in business days, and was counted in calendar days."
    if not own_day and _OWN_START.search(context.sentence):
        return "The term runs from a commencement date, which may not be the effective date."
    return None


def term(case: Case) -> Finding:
    stated = finding(case, case.once(stated_term))
    if stated.value or stated.unresolved:
        return stated
    between = _between_the_dates(case)
    return between if between.value or not stated.facts[0].span else stated


def _between_the_dates(case: Case) -> Finding:
    if not (ending := case.once(stated_end)):
        return Finding.absent()
    end = finding(case, ending)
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
            return derived(length.iso, f"Worked out from {first} to {last}.", end)
    return Finding.absent()


def _named_start(case: Case, term: Context) -> str | None:
    """The day that the contract calls its commencement date, if the term runs from that."""
    low = case.once(ContractText).low
    for day in case.once(days) if _OWN_START.search(term.sentence) else ():
        if day.value and not day.other and _is_named(low, day, _OWN_START.pattern):
            return str(day.value)
    return None


def _day_in_sentence(case: Case, offset: int, before: bool = False) -> str | None:
    """The day that the term in the sentence at `offset` starts, if that sentence gives it."""
    contract = case.once(ContractText)
    start, end = contract.sentence(offset, offset + 1)
    inside = (day for day in case.once(days) if start <= day.start < (offset if before else end))
    starting = (day for day in inside if not _ENDING.search(contract.low, max(0, day.start - 30), day.start))
    return next((day.value for day in starting if not day.other), None)


FIELDS = (
    FieldSpec(
        "effective_date",
        effective_date,
        rankers=(START,),
        input_in_any_shape=True,
        signs=(
            rf"effective date~~{signs.DATE}|{signs.DATE}~~effective date"
            rf"|(?:effective|commence)~{signs.DATE}|生效",
            signs.PREAMBLE,
        ),
        in_opening=True,
        in_signatures=True,
    ),
    FieldSpec(
        "expiry_date", expiry_date, rankers=(END,), derived_from=("effective_date", "term"), signs=signs.TERM
    ),
    FieldSpec(
        "term",
        term,
        rankers=(TERM,),
        input_in_any_shape=True,
        topic=r"\bterm|period|expir|continu|remain|anniversar|duration|effect|force|valid|until|last|end"
        r"|surviv|期",
        signs=signs.TERM,
    ),
)
