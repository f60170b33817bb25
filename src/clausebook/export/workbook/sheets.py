"""The sheets that list deadlines, risks, duties, quotes and files that were not read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from clausebook.export.display import around, place_in_words
from clausebook.export.ics import headline
from clausebook.export.words import deadline_in_words, heading, plain, value_in_words
from clausebook.export.workbook.cells import LEVELS, LONGEST, Cell, Look, Sheet, term_cell, text
from clausebook.export.workbook.contracts import FILE, ContractTable, due_cell
from clausebook.facts import REVIEW_BELOW, Json, Span
from clausebook.families.terms import Cited, value_of
from clausebook.store.public.portfolio import ContractInForce, Row
from clausebook.text.dates import dates
from clausebook.text.durations import durations
from clausebook.text.money import amounts

_ENDED = ("expired", "terminated")
_TROUBLE = {"failed": "Failed", "pending": "Not read yet"}


def deadlines(table: ContractTable) -> Sheet:
    """Those still to come, and then those that have no date."""
    contracts = {each.path: each for each in table.contracts}
    rows = [
        [
            due_cell(each),
            Cell(headline(each)),
            table.file_cell(each["path"]),
            _party_b(contracts[each["path"]]),
            text(deadline_in_words(each)),
            text(plain(each["doubt"] or "")),
        ]
        for each in table.deadlines
        if each["path"] in contracts
        and (each["days_left"] >= 0 if each["due_date"] else contracts[each["path"]].standing not in _ENDED)
    ]
    return _sheet(
        "Deadlines",
        rows,
        {"Date": 16, "What": 22, FILE: 36, "Party B": 30, "Worked out as": 50, "To check": 50},
    )


def risks(table: ContractTable, sides: Mapping[tuple[str, str], Row]) -> Sheet:
    """The worst first. What was merely not found comes after all that was found."""
    found = []
    for contract in table.contracts:
        for risk in contract.terms.get("risks", ()):
            if risk.state.supported and isinstance(risk.value, dict) and risk.value.get("severity") in LEVELS:
                side = sides.get((risk.source, risk.value["rule"]), {})
                order = (bool(side.get("none_found")), [*LEVELS].index(risk.value["severity"]))
                found.append((order, _risk_row(table, contract, risk, side)))
    widths = {"Risk": 15, "Rule": 26, FILE: 36, "Standing": 15, "Works against": 30, "Why": 45}
    rows = [row for _, row in sorted(found, key=lambda each: each[0])]
    return _sheet("Risks", rows, widths | {"The contract says": 70, "Where": 22})


def key_duties(table: ContractTable, duties: Sequence[Row]) -> Sheet:
    rows = [
        [
            table.file_cell(each["contract"]),
            text(each["party"]),
            Cell("Must not" if each["kind"] == "prohibition" else "Must"),
            text(heading(each["topic"] or "")),
            text(" ".join(each["text"].split()), doubted=(each["confidence"] or 1) < REVIEW_BELOW),
            text(" ".join((each["deadline"] or "").split())),
            _where(each["contract"], each["path"], each["page"], each["clause"]),
        ]
        for each in duties
    ]
    widths = {FILE: 36, "Party": 30, "Kind": 13, "Topic": 20, "Duty": 80, "By when": 30, "Where": 22}
    return _sheet("Key duties", rows, widths)


def sources(table: ContractTable) -> Sheet:
    """The quote behind each value, or the reason why it is in doubt."""
    fields = dict.fromkeys(column.field.name for column in table.columns)

    def rows(contract: ContractInForce) -> Iterator[list[Cell]]:
        for name in fields:
            for each in contract.terms.get(name, ()):
                if each.value is not None or each.quote.text or each.in_doubt:
                    yield [
                        table.file_cell(contract.path),
                        text(heading(name)),
                        term_cell((each,), each.value if each.state.supported else None, contract.status),
                        _quote(each),
                        _where(contract.path, each.source, each.quote.page, each.quote.clause),
                        text(_remark(each)),
                    ]

    widths = {FILE: 36, "Term": 22, "Value": 32, "The contract says": 70, "Where": 22, "Note": 50}
    return _sheet("Sources", [row for each in table.contracts for row in rows(each)], widths)


def files_in_trouble(table: ContractTable, files: Sequence[Row]) -> Sheet:
    rows = [
        [
            table.file_cell(each["path"]),
            Cell(
                _TROUBLE.get(each["status"], "Out of date" if each["stale"] else "Partly read"),
                Look.FAILED if each["status"] == "failed" else Look.UNCLEAR,
            ),
            text(plain(each["reason"] or "")),
        ]
        for each in files
    ]
    return _sheet("Not read", rows, {FILE: 40, "What happened": 18, "Why": 90})


def _sheet(name: str, rows: Sequence[Sequence[Cell]], widths: Mapping[str, int]) -> Sheet:
    return Sheet(name, [*widths.values()], rows, [*widths])


def _risk_row(table: ContractTable, contract: ContractInForce, risk: Cited, side: Row) -> list[Cell]:
    severity = risk.value["severity"]
    return [
        Cell("None found", Look.ABSENT)
        if side.get("none_found")
        else Cell(heading(severity), LEVELS[severity], risk.in_doubt),
        text(heading(risk.value["rule"])),
        table.file_cell(contract.path),
        Cell(heading(contract.standing)),
        text("\n".join(side.get("against") or ())),
        text(plain(risk.value["reason"])),
        _quote(risk),
        _where(contract.path, risk.source, risk.quote.page, risk.quote.clause),
    ]


def _party_b(contract: ContractInForce) -> Cell:
    term = contract.terms.get("party_b", ())
    return term_cell(term, value_of(term), contract.status) if term else Cell()


def _quote(cited: Cited) -> Cell:
    """A long one begins shortly before its value, which the cell would otherwise cut off."""
    words = " ".join((cited.quote.text or "").split())
    if len(words) > LONGEST and (span := _span_of(cited.value, words)) and span.end > LONGEST:
        words = "…" + words[around(span, words, LONGEST // 2).start :]
    return text(words)


def _span_of(value: Json, words: str) -> Span | None:
    if isinstance(value, dict):
        value = value.get("name") or value.get("amount")
    if isinstance(value, str) and (match := re.search(re.escape(value), words, re.IGNORECASE)):
        return Span(*match.span())
    days_and_periods = [
        (each.value, Span(each.start, each.end)) for find in (dates, durations) for each in find(words)
    ]
    sums = [(float(each.amount), Span(each.start, each.end)) for each in amounts(words)]
    return next((span for stated, span in (*days_and_periods, *sums) if stated == value), None)


def _remark(cited: Cited) -> str:
    held_back = cited.state.unresolved and cited.value is not None
    return f"{f'Read as {value_in_words(cited.value)}. ' * held_back}{plain(cited.reason or '')}"


def _where(contract: str, source: str, page: int | None, clause: str | None) -> Cell:
    place = place_in_words(page, clause)
    if source == contract:
        return text(place)
    return text(", ".join(filter(None, (Path(source).name, place))))._replace(opens=source)
