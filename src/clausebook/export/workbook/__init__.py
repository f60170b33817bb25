"""The workbook for readers: `report FILE.xlsx`. `export/xlsx.py` writes the one for programs."""

from pathlib import Path

from clausebook.export.workbook import as_written, sheets
from clausebook.export.workbook.contracts import ContractTable
from clausebook.export.workbook.summary import summary_sheet
from clausebook.export.workbook.write import write_sheets
from clausebook.store.public.portfolio import Portfolio
from clausebook.workspace import replacing


def write_report_workbook(results: Portfolio, file: Path) -> int:
    """Returns the number of contracts in it."""
    with replacing(file) as draft:
        table = ContractTable(results)
        deadlines, risks = sheets.deadlines(table), sheets.risks(table, results.risk_sides())
        unread = sheets.files_in_trouble(table, results.files_in_trouble())
        duties = sheets.key_duties(table, results.key_duties())
        others = [each for each in (deadlines, risks, duties, sheets.sources(table), unread) if each.rows]
        contracts = table.sheet()
        summary = summary_sheet(table, deadlines, risks, unread)
        write_sheets(draft, [summary, contracts, *others, as_written.sheet(results, contracts, others)])
    return len(table.contracts)
