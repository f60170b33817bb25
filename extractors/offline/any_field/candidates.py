"""Step 2: the values that a passage offers for a question, by the question's kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from clausebook.extractors.offline.any_field.indexed import IndexedContract
from clausebook.extractors.offline.any_field.model_outputs import Floats
from clausebook.extractors.offline.any_field.questions import Kind, Question
from clausebook.facts import Json, Span
from clausebook.text.blanks import blanks, redactions
from clausebook.text.durations import durations, months_and_hours
from clausebook.text.legal_forms import CHINESE_FORM, LEGAL_FORMS
from clausebook.text.money import amounts
from clausebook.text.normalise import HAN
from clausebook.text.numbers import numbers

_LONGEST_ANSWER = 30
_ANSWERS = 3
_MOST_ORGANISATIONS = 40


@dataclass(frozen=True)
class Candidate:
    value: Json
    """None for a place where the value is struck out or left blank."""
    passage: int
    span: Span
    """The words that give the value; for a judgement, the whole passage."""
    source: str = ""
    """What proposed it. The ranker weighs each source."""
    quote: Span | None = None
    """Where the value is stated, if not in this passage: a party that the passage calls by its role."""


_PERCENT_AFTER = re.compile(r"\)?\s{0,3}(?:[%％]|per\s?cent)", re.IGNORECASE)
_FRACTION_BEFORE = re.compile(r"(?:(\d{1,2})[ -])?([1-7])/([2348])\s?(?:%|percent)|(?<![\d.])\.\d{1,3}\s?%")
_HIDDEN = {
    Kind.SUM: r"(?:[$€£¥￥]|USD|EUR|\bof)\s*\0(?!\s*(?:%|percent|\w*\s*(?:day|month|year)))|\0\s*(?:dollars|万?元)",
    Kind.PERCENTAGE: r"\0\W{0,3}(?:[%％]|per\s?cent)",
    Kind.DURATION: r"\0\W{0,3}(?:\w+ )?(?:days|weeks|months|years|[日天]内|个月)",
}
_CAPITALISED = r"[A-Z][\w&'’-]*(?:\.[A-Za-z]+)*"
_FORMS = "|".join(r"\.?".join(form) for form in sorted(LEGAL_FORMS, key=lambda form: (-len(form), form)))
_GAP = r"(?:[ ]{1,2}|[ ]*\n[ ]*)"
_PHRASE = re.compile(
    rf"\b{_CAPITALISED}(?:\.?(?:[ ]{{1,2}}|[ ]?\n[ ]*)(?:(?:of|&|de)\s)?{_CAPITALISED}){{0,7}}"
    rf"(?P<form>(?:\.?,?\s{{1,3}}(?=[A-Z])(?i:{_FORMS})\b){{1,2}}\.?)?"
)
_ENDS_IN_FORM = re.compile(rf"\s(?i:{_FORMS})\.?$")
_PLACE = re.compile(
    rf"\b{_CAPITALISED}(?:{_GAP}{_CAPITALISED}){{0,2}},\s+(?!The\b)(?!(?i:{_FORMS})\b){_CAPITALISED}(?:{_GAP}{_CAPITALISED})?"
)
_LABELLED = re.compile(
    r"[:：\t][ ]*([^\n\t:：;；。/]{2,100}?)(?=\s*(?:[\n\t;；。]|\.\s|\.?$|\d、|[(（]\d[)）]))"
)
_SENTENCE_END = re.compile(r"[A-Za-z]{5}\.\s+[A-Z]|;\s")
_AFTER_OF = re.compile(r"\b(?:State|City|Commonwealth|County|Province|Town)\s+of\s+", re.I)
_NET_DAYS = re.compile(r"\bnet[ -]?(\d{1,3})\b(?!\W{0,2}(?:\w+ )?days|[%,.]?\d|%)", re.I)
_NO_NAME = re.compile(
    r"(?:(?:the|this|that|these|such|any|all|each|if|in|on|no|an?|for|upon|and|between|by|whereas)\b\s*)+",
    re.I,
)
_HAN_RUN = re.compile(rf"(?:[{HAN}A-Za-z0-9]|[（(][{HAN}]{{2,4}}[）)](?=[{HAN}])|(?<=[{HAN}])\s(?=[{HAN}]))+")
_HAN_BODY = re.compile(
    rf"{CHINESE_FORM}|集团|[分支银]行|委员会|管委会|政府|法院|研究[院所]|事务所|医院|大学|学院|中心|指挥部|办公室|项目部|[局厂厅处部站]"
)
_BEFORE_A_HAN_NAME = (
    r"[子孙本]公司|^公司|收到了?|接到|确[定认]|参[与加]了?|[依根]据|关于|情况|概[况述]|公告|近[日期]|联合体|[\d年月]日"
    r"|[招投中]标(?:人|方|单位)|[预拟]?中标|业主(?:方|单位)?|代理(?:机构|单位)|[发承]包[人方]|采购(?:人|方|单位)"
)
_HAN_LEAD = re.compile(
    rf"{_BEFORE_A_HAN_NAME}|分公司|控股公司|位于|坐落于?|提交|委托|[买卖甲乙]方|[为是与和及由向在的系即同对]"
)
_NEVER_IN_A_NAME = re.compile(rf"{_BEFORE_A_HAN_NAME}|[的了是系]|签[订署]|合同|^[与及由向在为]|^\d{3}")
_FOREIGN_NAME = re.compile(
    rf"(?<=[{HAN}:：])[A-Z][A-Za-z.,&' -]{{7,70}}(?:[(（][A-Z]+[)）])?(?:公司)?"
    r"(?=[(（]以下|[(（]下称|[(（]简称|签|发[来出])"
)
_WEAK_ENDING = re.compile(r"(?<!有限)(?<!责任)(?<!股份)(?<!集团)(?<![总分网])公司$|[处部站厅]$")


def candidates(contract: IndexedContract, question: Question, passage: int) -> list[Candidate]:
    whole = contract.passages[passage].span
    match question.kind:
        case Kind.CLAUSE:
            return [Candidate(whole.of(contract.text), passage, whole)]
        case Kind.YES_OR_NO:
            return [Candidate(value, passage, whole) for value in (True, False)]
        case Kind.CHOICE:
            return [Candidate(value, passage, whole) for value, _ in question.options]
        case Kind.TEXT | Kind.NAME:
            found = [
                (None, start, end, source)
                for start, end, source in contract.mentions(_phrases, passage)
                if question.kind is Kind.TEXT
                or _may_be_a_name(contract.passage_text(passage)[start:end], source)
            ]
        case _:
            found = list(_quantities(contract, question, passage))
    as_written = question.form.get("type") == "string" and question.form.get("format") not in (
        "date",
        "duration",
    )
    spans = [
        (value, Span(whole.start + start, whole.start + end), source) for value, start, end, source in found
    ]
    return [
        Candidate(written(span.of(contract.text)) if as_written else value, passage, span, source)
        for value, span, source in spans
    ] + list(_hidden(contract, question, passage))


def answers(contract: IndexedContract, passage: int, scores: Floats) -> Iterator[Candidate]:
    """The likeliest spans by the question-answering model's scores."""
    base, text = contract.passages[passage].span.start, contract.passage_text(passage)
    joint = scores[:, 2, None] + scores[None, :, 3]
    length = np.arange(len(scores))[None] - np.arange(len(scores))[:, None]
    joint[(length < 0) | (length >= _LONGEST_ANSWER)] = -np.inf
    for best in np.argsort(-joint, axis=None)[: min(_ANSWERS, len(scores))]:
        first, last = divmod(int(best), len(scores))
        start, end = int(scores[first, 0]), int(scores[last, 1])
        inside_word = (start and text[start - 1].isalnum()) or text[end : end + 1].isalnum()
        if not (inside_word or _SENTENCE_END.search(text, start, end)) and (
            words := re.search(r"(?:[Tt]he\s+)?([\w$€£](?:.*[\w%)])?)", text[start:end], re.S)
        ):
            span = Span(base + start + words.start(1), base + start + words.end(1))
            yield Candidate(written(words[1]), passage, span, "answer")


def parties(contract: IndexedContract, passages: list[int]) -> Iterator[Candidate]:
    """Each party where it is introduced, and wherever these passages call it by its role or its short name."""
    for fact in contract.case.finding("parties").facts:
        if not (fact.state.supported and fact.span):
            continue
        name, role = fact.value["name"], fact.value["role"]
        if _NEVER_IN_A_NAME.search(name):
            continue
        at = next(contract.evidence.locator.occurrences(name, fact.span), fact.span)
        yield Candidate(name, contract.passage_at(at.start), at, "party", fact.span)
        for passage in passages:
            for called in filter(None, (role, _short_name(contract, name))):
                for span in contract.evidence.locator.occurrences(called, contract.passages[passage].span):
                    if not (
                        fact.span.start <= span.start < fact.span.end or span.of(contract.text).islower()
                    ):
                        yield Candidate(name, passage, span, "role", fact.span)


def _short_name(contract: IndexedContract, name: str) -> str | None:
    """The first word of a name, if the contract puts it in quotation marks."""
    first = name.split()[0].rstrip(",")
    return first if re.search(rf'["“]{re.escape(first)}["”]', contract.text[:5000], re.I) else None


def organisations(contract: IndexedContract) -> list[Candidate]:
    """Each organisation, where it is first named. A text seldom says in so many words what part one plays."""
    found: dict[str, Candidate] = {}
    for passage, (base, _) in enumerate(each.span for each in contract.passages[:300]):
        for start, end, source in contract.mentions(_phrases, passage):
            if source == "organisation" and len(found) < _MOST_ORGANISATIONS:
                span = Span(base + start, base + end)
                name = written(span.of(contract.text))
                found.setdefault(name, Candidate(name, passage, span, source))
    return list(found.values())


def written(words: str) -> str:
    """On one line. Chinese takes no space where a line was wrapped."""
    return re.sub(rf"(?<=[{HAN}]) (?=[{HAN}])", "", " ".join(words.split()))


def _may_be_a_name(words: str, source: str) -> bool:
    """A longer run of Chinese is no person's name, and nor is a reference number or the end of a sentence."""
    if source == "phrase":
        return len(words) <= 3
    return source == "organisation" or not re.search(r"\d{3}|[a-z]{4}\.\s", words)


def _hidden(contract: IndexedContract, question: Question, passage: int) -> Iterator[Candidate]:
    """Without these as rivals, some other figure would be taken for one that is struck out."""
    if question.kind not in _HIDDEN:
        return
    base, text = contract.passages[passage].span.start, contract.passage_text(passage)
    for start, end in (*contract.mentions(redactions, passage), *contract.mentions(blanks, passage)):
        around = f"{text[max(start - 6, 0) : start]}\0{text[end : end + 24]}"
        if re.search(_HIDDEN[question.kind], around, re.IGNORECASE):
            yield Candidate(None, passage, Span(base + start, base + end))


def _quantities(
    contract: IndexedContract, question: Question, passage: int
) -> Iterator[tuple[Json, int, int, str]]:
    if question.kind is Kind.DATE:
        yield from (
            (d.value, d.start, d.end, "") for d in contract.mentions(contract.evidence.dates, passage)
        )
    elif question.kind is Kind.DURATION:
        for period in contract.mentions(durations, passage):
            if (
                value := _in_unit(period.value, question.unit) if question.unit else period.value
            ) is not None:
                yield value, period.start, period.end, "working_days" if period.working_days else ""
        if question.unit == "D":
            net = _NET_DAYS.finditer(contract.passage_text(passage))
            yield from ((int(terms[1]), *terms.span(1), "") for terms in net)
    elif question.kind is Kind.SUM:
        for sum_ in contract.mentions(amounts, passage):
            amount = _plain(sum_.amount)
            money = {"amount": amount, "currency": sum_.currency}
            yield money if question.form.get("type") == "object" else amount, sum_.start, sum_.end, ""
    elif question.kind is Kind.PERCENTAGE:
        as_fraction = question.form.get("maximum") == 1
        for share, start, end in contract.mentions(_percentages, passage):
            yield _plain(share / 100 if as_fraction else share), start, end, ""
    else:
        text = contract.passage_text(passage)
        dates, sums = contract.mentions(contract.evidence.dates, passage), contract.mentions(amounts, passage)
        others: dict[str, Sequence[Any]] = {
            "date": dates,
            "sum": sums,
            "duration": contract.mentions(durations, passage),
        }
        for number in contract.mentions(numbers, passage):
            parts = (
                kind for kind, found in others.items() if any(m.start <= number.start < m.end for m in found)
            )
            cited = number.start < 3 or re.search(
                r"(?i)(?:section|clause|article|第|\d\.)\s?$", text[: number.start]
            )
            source = (
                "date"
                if cited
                else next(parts, "percentage" if _PERCENT_AFTER.match(text, number.end) else "")
            )
            if source != "date":
                yield _plain(number.value), number.start, number.end, source and "other_quantity"


def _percentages(text: str) -> list[tuple[Decimal, int, int]]:
    odd = [
        (
            Decimal(m[1] or 0) + Decimal(m[2]) / Decimal(m[3]) if m[2] else Decimal(m[0].rstrip("% \n")),
            *m.span(),
        )
        for m in _FRACTION_BEFORE.finditer(text)
    ]
    found = list(odd)
    for number in numbers(text):
        if any(start <= number.start < end for _, start, end in odd):
            continue
        if sign := _PERCENT_AFTER.match(text, number.end):
            # "five percent (5%)" is one mention.
            found = [each for each in found if not 0 <= number.start - each[2] <= 3]
            found.append((number.value, number.start, sign.end()))
        elif text.endswith("百分之", 0, number.start):
            found.append((number.value, number.start - 3, number.end))
    return found


def _in_unit(duration: str, unit: str) -> int | float | None:
    """None where the units do not convert exactly: a month is no number of days."""
    months, hours = months_and_hours(duration) or (0, 0)
    own, other = (months, hours) if unit in "YM" else (hours, months)
    count = Decimal(own) / {"Y": 12, "M": 1, "W": 168, "D": 24, "H": 1}[unit]
    return _plain(count) if own and not other and count % 1 == 0 else None


def _plain(number: Decimal) -> int | float:
    return int(number) if number % 1 == 0 else float(number)


def _phrases(text: str) -> list[tuple[int, int, str]]:
    """Stretches that may be a name or a short answer. A later source takes the place of an earlier one."""
    found = {match.span(1): "labelled" for match in _LABELLED.finditer(text)}
    found |= {match.span(): "place" for match in _PLACE.finditer(text)}
    for match in _PHRASE.finditer(text):
        lead = _NO_NAME.match(text, *match.span())
        if match.end() - (start := lead.end() if lead else match.start()) > 2:
            found[start, match.end()] = "organisation" if _ENDS_IN_FORM.search(match[0]) else "capitals"
        for of in _AFTER_OF.finditer(text, *match.span()):
            found.setdefault((of.end(), match.end()), "capitals")
    found |= {match.span(): "organisation" for match in _FOREIGN_NAME.finditer(text)}
    for run in _HAN_RUN.finditer(text) if re.search(f"[{HAN}]", text) else ():
        leads = [run.start() + lead.end() for lead in _HAN_LEAD.finditer(run[0])]
        line_starts = [run.start() + gap.end() for gap in re.finditer(r"\s", run[0])]
        ends = [run.start() + body.end() for body in _HAN_BODY.finditer(run[0])]
        for start in (run.start(), *leads, *line_starts):
            if 2 <= run.end() - start <= 40:
                found.setdefault((start, run.end()), "phrase")
            for end in (end for end in ends if 4 <= end - start <= 40):
                if _NEVER_IN_A_NAME.search(name := text[start:end]):
                    continue
                # "和" joins two names only after the end of the first.
                crosses = any(
                    start < lead < end and (text[lead - 1] not in "和与及同向" or lead - 1 in ends)
                    for lead in leads
                )
                crosses = crosses or bool(_WEAK_ENDING.search(name))
                goes_on = any(
                    0 < later - end <= 8 and not any(end < lead < later for lead in leads) for later in ends
                )
                found[start, end] = (
                    "part_of_name" if crosses or goes_on or end - start < 6 else "organisation"
                )
    return [
        (start, end, source)
        for (start, end), source in found.items()
        if re.search(r"[^\W_]", text[start:end])
    ]
