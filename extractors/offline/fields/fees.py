"""The sums that fall due again and again: a fee, a rent or a salary, with how often."""

from collections.abc import Iterator
from dataclasses import replace

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText
from clausebook.extractors.offline.cues import Cue, Mention, Ranker
from clausebook.extractors.offline.decision import KEEP_FROM, Choice, each_alone, finding
from clausebook.extractors.offline.mentions import sums
from clausebook.facts import Finding
from clausebook.text.rates import period_after, recurrence

_FEE = r"\bfees?\b|\brent|salary|retainer|charge|royalt|subscription|\brate\b|\bpay|compensat|remunerat"


def _recurring(case: Case) -> Iterator[Mention]:
    low = case.once(ContractText).low
    for money in case.once(sums):
        if period := recurrence(low, money.start, money.end):
            value, other = (each and each | {"per": period} for each in (money.value, money.other))
            yield replace(money, value=value, other=other).marked(
                {"so much per": period_after(low, money.end)}
            )


FEES = Ranker(
    "fee",
    _recurring,
    english=(
        Cue("a fee", sentence=_FEE),
        Cue("a limit", before=r"(?:exceed\w*|up to|more than|less than|limited to|maximum)[^,;]{0,30}$"),
        Cue("a penalty", sentence=r"damages|penalt|\blate\b|liabilit|insurance|revenue|net sales"),
        Cue("for a failure", sentence=r"\bfail|violat|breach"),
        Cue(
            "a target", before=r"(?:revenues?|turnover|sales|volume|assets|target|spend|purchas)[^,;]{0,40}$"
        ),
        Cue("is to be paid", before=r"(?:shall|will|agrees to|must) (?:pay|receive|be paid)\b|payable"),
        Cue("a fee, just before", just_before=rf"(?:{_FEE})[^,;]{{0,50}}"),
        Cue(
            "a share or a threshold",
            sentence=r"\bshares?\b|\bsales\b|in excess|threshold|budget|\bif\b|for example",
        ),
    ),
    chinese=(
        Cue("a fee", sentence="费|租金|工资|薪|报酬"),
        Cue("a penalty", sentence="违约金|赔偿|逾期|滞纳金|不超过"),
    ),
)


def fees(case: Case) -> Finding:
    best: dict[str, Choice] = {}
    for choice in each_alone(case, "fees", FEES):
        fee = repr(choice.mention.value)
        if choice.probability >= (best[fee].probability if fee in best else KEEP_FROM):
            best[fee] = choice
    return Finding.of_items(fact for choice in best.values() for fact in finding(case, choice).facts)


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
