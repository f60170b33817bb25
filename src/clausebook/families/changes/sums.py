"""Changes to the total value and to recurring fees."""

import re
from collections.abc import Iterator
from dataclasses import replace

from clausebook.families.amendment import Action, Change
from clausebook.families.changes.cues import IN_ALL, OTHER_MATTER, THE_WHOLE_SUM
from clausebook.families.changes.statement import Statement
from clausebook.families.wording import as_sum
from clausebook.text.money import AmountMention, amounts
from clausebook.text.normalise import fold
from clausebook.text.patterns import lazy
from clausebook.text.rates import percentages, period_after, period_before

MAY_BE_ANOTHER_SUM = "It may be another sum than the contract's whole value."
_PER_UNIT = lazy(
    r" ?(?:per|/|each) ?+(?!month|year|annum|quarter|week|day|hour|calendar|contract|mo\b|yr|[月年季])"
)

_BARE_SUM = lazy(r"\bthe (?:fees?|price|charges|rent)\b|(?:^|[、,:将的])(?:服务费用?|费用|租金|许可费)")
_OF_A_CLAUSE = lazy(r"\bthe (?:amount|sum|figure) (?:\w+ ){0,2}in (?:section|clause|article) ")
_FROM_TO = lazy(r"[^,;]{0,25}(?:\bto |instead of |[为至到].{0,4})|,?.{0,8}[为至到].{0,4}")
_EARLIER_CHANGES = lazy(r"(?:net change|previously authori[sz]ed|previous change|prior to this)[^$]{0,60}\Z")
_A_SHARE = lazy(r"(?:of which|including(?! this)|其中|税[额金]|不含税|tax of)[^,]{0,30}\Z|%,?即.{0,4}\Z")
_STATES = lazy(r"(?:[:为至到计]|\b(?:is|be|of)).{0,8}\Z")


def sums_in(statement: Statement) -> Iterator[Change]:
    found: list[Change] = []
    old, last_end = None, 0
    for each in statement.sums:
        change = _sum_change(statement, each)
        if change and statement.is_old(each.start, each.end):
            old = statement.text[each.start : each.end]
        elif change and found and re.search(r"\band by \Z", statement.low[last_end : each.start]):
            total = as_sum(found[-1].value["amount"] + change.value["amount"], each.currency)
            found[-1] = replace(found[-1], value=found[-1].value | total)
        elif change:
            gives_way = re.search(
                r"\b(?:to|with)\W*\Z|[为至到].{0,4}\Z", statement.low[last_end : each.start]
            )
            found.append(replace(change, old=old if gives_way or not change.tentative else None))
        last_end = each.end
    return iter(found) if found else _by_a_share(statement)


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


def is_a_unit_price(low: str, money: AmountMention) -> bool:
    return bool(
        _PER_UNIT.match(low, money.end)
        or re.search(r"每(?![个]?[月年季日天周小]).{1,3}\Z", low[: money.start])
    )


def _sum_change(statement: Statement, money: AmountMention) -> Change | None:
    low, before = statement.low, statement.low[: money.start]
    per = fee_period(statement.text, money.start)
    is_total, is_a_fee = (
        statement.is_about(field, money.start) or statement.is_added_to(field, money.end)
        for field in ("contract_value", "fees")
    )
    is_a_fee = is_a_fee or bool(
        per and re.search(r"\bpay\b|支付", before) and not OTHER_MATTER.search(before)
    )
    if is_a_unit_price(low, money):
        return None
    if not (is_total or is_a_fee):
        if per or not (statement.changes and _OF_A_CLAUSE.search(before)) or OTHER_MATTER.search(low):
            return None
        value = as_sum(money.amount, money.currency)
        return Change(statement.action(money.start, money.end), "contract_value", value, tentative=True)
    if _EARLIER_CHANGES.search(before[-100:]) or _A_SHARE.search(before[-60:]):
        return None
    action, value = statement.action(money.start, money.end), as_sum(money.amount, money.currency)
    if per and not (is_total and re.search(r"total(?! (?:month|annual|year))|总", before[-60:])):
        tentative = not (statement.cue("fees") and (statement.changes or statement.is_subject("fees")))
        return Change(action, "fees", value | {"per": per}, doubt=money.doubt, tentative=tentative)
    if is_total:
        whole = [*THE_WHOLE_SUM.finditer(low, 0, money.start if action is Action.SET else len(low))]
        is_direct = statement.changes or statement.is_subject("contract_value") or re.search(IN_ALL, before)
        follows = whole and (action is not Action.SET or statement.leads_straight_to(whole[-1], money.start))
        if not (low.isascii() or statement.changes or _STATES.search(before)):
            follows = False
        is_sure = follows and is_direct and statement.cue("contract_value")
        doubt = "It is only a limit." if before.endswith("by up to ") else money.doubt
        return Change(action, "contract_value", value, doubt=doubt, tentative=not is_sure)
    if not (statement.changes or statement.is_subject("fees")):
        return Change(action, "contract_value", value, tentative=True) if statement.is_new_wording else None
    is_bare = _BARE_SUM.search(low) and not statement.is_of_a_part("fees")
    return Change(action, "contract_value", value, doubt=MAY_BE_ANOTHER_SUM, tentative=not is_bare)


def _by_a_share(statement: Statement) -> Iterator[Change]:
    low = statement.low
    repeats = re.search(r"each (?:year|anniversary)|annually|per (?:annum|year)|每年|逐年", low)
    for each in percentages(low):
        field = next(
            (
                name
                for name in ("contract_value", "fees")
                if statement.is_about(name, each.start) or statement.is_added_to(name, each.end)
            ),
            None,
        )
        action = statement.action(each.start, each.end)
        if field and statement.cue(field) and action is not Action.SET:
            yield Change(
                action, field, {"percent": float(each.value)}, doubt=repeats and "It may be repeated."
            )
