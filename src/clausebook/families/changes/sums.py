"""Changes to the total value and to recurring fees."""

import re
from collections.abc import Iterator

from clausebook.facts import Json
from clausebook.families.amendment import Action, Change
from clausebook.families.changes.statement import CHANGES, Statement
from clausebook.text.dates import dates
from clausebook.text.durations import Duration, durations
from clausebook.text.money import amounts
from clausebook.text.normalise import fold
from clausebook.text.numbers import numbers
from clausebook.text.rates import percentages, period_after, period_before

MAY_BE_ANOTHER_SUM = "It may be another sum than the contract's whole value."
_BARE_SUM = re.compile(r"\bthe (?:fees?|price|charges|rent)\b|(?:^|[、,:将的])(?:服务费用?|费用|租金|许可费)")
_FROM_TO = re.compile(r"[^,;]{0,25}(?:\bto |instead of |[为至到].{0,4})|,?.{0,8}[为至到].{0,4}")
PER_UNIT = re.compile(
    r" ?(?:per|/|each) ?(?!month|year|annum|quarter|week|day|hour|calendar|contract|mo\b|yr|[月年季])"
)


def sums_in(statement: Statement) -> Iterator[Change]:
    low, old = statement.low, None
    if (
        re.search(r"net change|previously authori[sz]ed|prior to this", low)
        and len(amounts(statement.text)) < 2
    ):
        return
    for each in amounts(statement.text):
        near = low[max(0, each.start - 60) : each.end + 30]
        per = fee_period(statement.text, each.start)
        is_total = statement.is_about("contract_value", each.start) and not (
            per and not re.search(r"total|总", near)
        )
        is_total = is_total or bool(
            re.search(r"(?:total|合计|共计)(?: of)? ?.{0,3}\Z", low[: each.start])
            and statement.has("contract_value")
        )
        if PER_UNIT.match(low, each.end) or not (is_total or statement.is_about("fees", each.start)):
            continue
        if statement.is_old(each.start, each.end) or re.search(
            r"(?:net change|previously authori[sz]ed)[^$]{0,60}\Z", low[: each.start]
        ):
            old = statement.text[each.start : each.end]
            continue
        if not (statement.amending or is_total or per) or re.search(
            r"(?:of which|including|其中|税额?|tax of)[^,]{0,30}\Z", low[: each.start]
        ):
            continue
        action, value = statement.action(each.start), _sum(each.amount, each.currency)
        if is_total or not per:
            if is_total:
                yield Change(action, "contract_value", value, old=old, doubt=each.doubt)
            elif CHANGES.search(low):
                partial = not (_BARE_SUM.search(low) or old) or statement.is_of_a_part("fees")
                yield Change(
                    action, "contract_value", value, old=old, partial=partial, doubt=MAY_BE_ANOTHER_SUM
                )
        else:
            yield Change(action, "fees", value | {"per": per}, old=old, doubt=each.doubt)
    for percent in percentages(low) if not amounts(statement.text) else ():
        field = next(
            (name for name in ("contract_value", "fees") if statement.is_about(name, percent.start)), None
        )
        action = statement.action(low.rfind("by ", 0, percent.start) + 3 if " by " in low else percent.start)
        if field and action is not Action.SET:
            yearly = (
                "It may be repeated."
                if re.search(r"each (?:year|anniversary)|annually|per annum|每年|逐年", low)
                else None
            )
            yield Change(action, field, {"percent": float(percent.value)}, doubt=yearly)


def fee_period(text: str, at: int = 0) -> str | None:
    """How often the sum at an offset falls due. In "from $900 to $950 a month", one period serves both."""
    low, sums = fold(text), amounts(text)
    periods = [period_after(low, each.end) or period_before(low, each.start) for each in sums]
    own = next((index for index, each in enumerate(sums) if each.start >= at), 0)
    for other in (own, own - 1, own + 1):
        first, second = sorted((own, other))
        if first < 0 or second >= len(sums) or not periods[other]:
            continue
        if own == other or _FROM_TO.fullmatch(low, sums[first].end, sums[second].start):
            return periods[other]
    return None


def values_in(words: str, like: Json) -> list[Json]:
    """The values that some words state, of the same type as `like`. Nothing for a text."""
    if isinstance(like, dict) and "amount" in like:
        return [like | _sum(each.amount, each.currency or like.get("currency")) for each in amounts(words)]
    if Duration.parse(like) is not None:
        return [each.value for each in durations(words)]
    if isinstance(like, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", like):
        return [each.value for each in dates(words)]
    if type(like) in (int, float):
        # "Thirty (30)" is one number.
        return [*dict.fromkeys(_sum(each.value, None)["amount"] for each in numbers(words))]
    return []


def _sum(amount: Json, currency: str | None) -> dict[str, Json]:
    return {"amount": int(amount) if amount == int(amount) else float(amount), "currency": currency}
