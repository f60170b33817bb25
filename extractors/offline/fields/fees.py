"""The sums that fall due again and again: a fee, a rent or a salary, with how often."""

from dataclasses import replace

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText
from clausebook.extractors.offline.cues import ENOUGH, Cue, FieldCues, Mention, decide, rank
from clausebook.extractors.offline.fields.contract_value import sums
from clausebook.extractors.offline.patterns import lazy
from clausebook.facts import Finding

_PERIODS = {
    "half_year": "semi-?annual(?:ly)?|half[ -]year(?:ly)?|半年",
    "hour": "hour(?:ly)?|hr|小时",
    "day": "day|daily|diem|[日天]",
    "week": "week(?:ly)?|周",
    "month": "month(?:ly)?|mo|月",
    "quarter": "quarter(?:ly)?|季度?",
    "year": "year(?:ly)?|annum|annual(?:ly|ized)?|yr|年度?",
}
_PERIOD = "|".join(f"(?P<{name}>{words})" for name, words in _PERIODS.items())
_AFTER = lazy(
    r"\)?,? ?(?:\([^()]{0,40}\),? ?)?(?:(?:plus|excluding|including) (?:vat|gst|tax\w*),? )?\(?"
    r"(?:(?:(?:per|an?|each|every|for each) |/ ?)(?:calendar |contract |full )?|每个?|(?=\w+ly\b))"
    rf"(?:{_PERIOD})(?![a-z])"
)
_BEFORE = lazy(
    rf"(?:\b(?=\w+ly|annual|semi)|\bper |每个?|(?=[月年日](?:租金|工资|薪|服务费|费)))(?:{_PERIOD})(?![a-z])"
    r"(?:(?!total|aggregate|deposit|[合共总]计|押金)[^,;。$\d]){0,45}\Z"
)
_FEE = r"\bfees?\b|\brent|salary|retainer|charge|royalt|subscription|\brate\b|\bpay|compensat"
FEES = FieldCues(
    topic="",
    english=(
        Cue("a fee", 4.5, sentence=_FEE),
        Cue("a limit", -4, before=r"(?:exceed\w*|up to|more than|less than|limited to|maximum)[^,;]{0,30}$"),
        Cue("a penalty", -4, sentence=r"damages|penalt|\blate\b|liabilit|insurance|revenue|net sales"),
    ),
    chinese=(
        Cue("a fee", 4.5, sentence="费|租金|工资|薪|报酬"),
        Cue("a penalty", -4, sentence="违约金|赔偿|逾期|滞纳金|不超过"),
    ),
)


def fees(case: Case) -> Finding:
    contract = case.once(ContractText)
    recurring = [each for money in case.once(sums) if (each := _with_period(contract.low, money))]
    facts = [
        fact
        for candidate in sorted(rank(contract, recurring, FEES), key=lambda each: each.mention.start)
        if candidate.score >= ENOUGH
        for fact in decide(contract, [candidate]).facts
    ]
    first = {str((fact.state, fact.value)): fact for fact in reversed(facts)}
    return Finding.of_items(fact for fact in facts if fact in first.values())


def _with_period(low: str, money: Mention) -> Mention | None:
    period = _AFTER.match(low, money.end) or _BEFORE.search(low, max(0, money.start - 60), money.start)
    if not period:
        return None
    value, other = (each and each | {"per": period.lastgroup} for each in (money.value, money.other))
    return replace(money, value=value, other=other)


FIELDS = (
    FieldSpec(
        "fees",
        fees,
        signs=(
            r"[$€£¥]~\b(?:per|a|each) (?:month|year|annum|quarter)|(?:month|annual|quarter)~[$€£¥]"
            r"|每[月年季]~元|月租金",
        ),
    ),
)
