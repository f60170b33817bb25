"""The first sheet: what a manager asks first, and how to read the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from clausebook.export.words import STANDINGS, day_in_words, heading
from clausebook.export.workbook.cells import LEVELS, Cell, Look, Sheet
from clausebook.export.workbook.contracts import ContractTable
from clausebook.families.terms import value_of

_SOON = 90
_MOST_LISTED = 10
_KEY = (
    (Cell("A value", doubted=True), "In doubt. Read its quote under Sources before you act on it."),
    (Cell("A value", Look.CHECKED), "A person has checked it."),
    (Cell("not found", Look.ABSENT), "Nothing was found. The contract may still say it."),
    (Cell("not stated", Look.ABSENT), "The contract does not say."),
    (
        Cell("unclear", Look.UNCLEAR),
        "It has several readings, no words support it, or an amendment changed it.",
    ),
    (Cell("failed", Look.FAILED), "It could not be read."),
)
_Rows = Iterator[Sequence[Cell]]


def summary_sheet(table: ContractTable, deadlines: Sheet, risks: Sheet, unread: Sheet) -> Sheet:
    rows = [
        [Cell(f"Contracts as they stand on {day_in_words(table.today)}", Look.TITLE)],
        *_counts(table, unread),
        *_coming(table.today, deadlines),
        *_risk(table, risks),
        *_value(table),
        *_section("How to read it"),
        *([cell, Cell(meaning, Look.NOTE)] for cell, meaning in _KEY),
        [],
        [
            Cell(
                "To correct a value, type over it under Contracts and run: clausebook import-edits FILE",
                Look.NOTE,
            )
        ],
        [Cell("The values were read by a program. This is not legal advice.", Look.NOTE)],
    ]
    return Sheet("Summary", (36, 20, 38, 34), rows)


def _section(title: str) -> _Rows:
    yield []
    yield [Cell(title, Look.SECTION), *[Cell(None, Look.SECTION)] * 3]


def _counts(table: ContractTable, unread: Sheet) -> _Rows:
    yield from _section("Contracts, with their amendments applied")
    yield [Cell("In all"), Cell(len(table.contracts))]
    standings = Counter(each.standing for each in table.contracts)
    yield from ([Cell(words), Cell(standings[name])] for name, words in STANDINGS.items() if standings[name])
    yield [Cell("With something to check"), Cell(sum(bool(each.value) for each in table.column("To check")))]
    if unread.rows:
        yield [Cell("Files not read in full", Look.FAILED), Cell(len(unread.rows))]


def _coming(today: date, deadlines: Sheet) -> _Rows:
    if not deadlines.rows:
        return
    last = today + timedelta(days=min(_SOON, (date.max - today).days))
    days = [row[0].value for row in deadlines.rows if isinstance(row[0].value, date)]
    yield from _section(f"Next deadlines: {sum(day <= last for day in days):,} within {_SOON} days")
    listed = deadlines.rows[: min(len(days), _MOST_LISTED)]
    yield from ([what, day, file, party] for day, what, file, party, *_ in listed)
    if undated := len(deadlines.rows) - len(days):
        yield [Cell("With no date"), Cell(undated)]


def _risk(table: ContractTable, risks: Sheet) -> _Rows:
    levels = Counter(each.look for each in table.column(heading("risk_level")))
    if not levels:
        return
    yield from _section("Contracts by risk")
    yield from ([Cell(heading(name), look), Cell(levels.pop(look, 0))] for name, look in LEVELS.items())
    if levels:
        yield [Cell("Not rated", Look.ABSENT), Cell(levels.total())]
    if high := Counter(row[1].value for row in risks.rows if row[0].look is Look.HIGH):
        yield from _section("High risks by rule")
        yield from ([Cell(rule), Cell(number)] for rule, number in high.most_common(_MOST_LISTED))


def _value(table: ContractTable) -> _Rows:
    """Currencies are never converted, and a sum that is in doubt is not added."""
    sums: dict[str, list[float]] = defaultdict(list)
    active = [each for each in table.contracts if each.standing == "active"]
    for contract in active:
        term = contract.terms.get("contract_value", ())
        value = value_of(term)
        is_sum = isinstance(value, dict) and type(value.get("amount")) in (int, float)
        if is_sum and value.get("currency") and not any(each.in_doubt for each in term):
            sums[str(value["currency"])].append(value["amount"])
    if sums:
        yield from _section("Value of active contracts")
        for currency, amounts in sorted(sums.items()):
            yield [Cell(currency), Cell(sum(amounts)), Cell(f"from {len(amounts):,} of them", Look.NOTE)]
        if left := len(active) - sum(map(len, sums.values())):
            yield [Cell("With no value, or one in doubt"), Cell(left)]
