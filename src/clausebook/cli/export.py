"""`clausebook export`, `report` and `import-edits`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from clausebook.cli import options
from clausebook.cli.review import Who
from clausebook.cli.terminal import complain, counted, one_line, say, say_table
from clausebook.export.display import shortened

if TYPE_CHECKING:
    from clausebook.corrections.workbook_edits import EditedValue

ResultsOption = Annotated[
    str | None,
    Option("--schema", metavar="NAME", help="Whose results. [default: contract, or the one run last]"),
]
AsOfOption = Annotated[
    datetime | None,
    Option(
        "--as-of", metavar="YYYY-MM-DD", formats=["%Y-%m-%d"], help="The day for deadlines. [default: today]"
    ),
]


def export(
    file: Annotated[Path, Argument(metavar="FILE")],
    table: Annotated[
        str | None,
        Option(
            "--table",
            metavar="NAME",
            help="For CSV and Parquet: contracts (the default), obligations, duties, risks, deadlines or evidence.",
        ),
    ] = None,
    schema: ResultsOption = None,
    as_of: AsOfOption = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Write the results to a .xlsx, .csv, .jsonl, .parquet or .ics file."""
    from clausebook.export.formats import export as write
    from clausebook.settings import load_settings
    from clausebook.store.public.reader import published
    from clausebook.workspace import Workspace

    source = Workspace(load_settings(workspace=workspace).workspace)
    with published(source, schema, as_of.date() if as_of else None) as results:
        say(f"Wrote {file}: {write(results, file, table)}.")


def report(
    file: Annotated[Path, Argument(metavar="FILE", help="It ends in .html or .xlsx.")],
    schema: ResultsOption = None,
    as_of: AsOfOption = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Write the results for readers: one web page that works offline, or a workbook."""
    from clausebook.settings import load_settings
    from clausebook.workspace import Workspace

    source = Workspace(load_settings(workspace=workspace).workspace)
    if file.suffix.lower() == ".xlsx":
        from clausebook.export.workbook import write_report_workbook
        from clausebook.store.public.portfolio import portfolio

        with portfolio(source, schema, as_of.date() if as_of else None) as contracts:
            say(f"Wrote {file}: {counted(write_report_workbook(contracts, file), 'contract')}.")
        return
    from clausebook.web.report import write_report

    files = write_report(source, file, schema, as_of.date() if as_of else None)
    say(f"Wrote {file}: {counted(files, 'file')}. Open it in a browser.")


def import_edits(
    file: Annotated[Path, Argument(metavar="FILE.xlsx", help="A workbook that `report` wrote.")],
    yes: Annotated[bool, Option("--yes", help="Make the corrections without asking.")] = False,
    who: Who = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Show the cells that were edited in a workbook, and take them as corrections."""
    from clausebook.corrections.reviewer import Reviewer
    from clausebook.corrections.workbook_edits import correct_all, edits_in

    with options.opened(workspace) as (settings, database):
        edits = edits_in(file, database, settings)
        wanted = [each for each in edits.values if not each.problem]
        refused = [each for each in edits.values if each.problem]
        if wanted:
            rows = ((each.file, each.heading, each.was, each.now) for each in wanted)
            say_table(("File", "Column", "Was", "Will be"), rows)
        elif not refused:
            say(f"{file} has no edit that is not in the workspace.")
        for name in edits.other_sheets:
            complain(f"The sheet {name} was changed too. Only edits under Contracts are taken.")
        _tell_refused(refused)
        if wanted and (yes or _agrees(f"Make {counted(len(wanted), 'correction')}? [y/N] ")):
            late = correct_all(wanted, Reviewer(database, settings, who), f"edited in {file.name}.")
            _tell_refused(late)
            say(f"Made {counted(len(wanted) - len(late), 'correction')}.")
            refused += late
        elif wanted:
            say("Nothing was changed. Add --yes to make these corrections.")
    if refused:
        raise Exit(1)


def _tell_refused(edits: Sequence["EditedValue"]) -> None:
    for each in edits:
        typed = shortened(each.now, 80) or "emptied"
        complain(one_line(f"Not taken: {each.file}, {each.heading} ({typed}). {each.problem}"))


def _agrees(question: str) -> bool:
    with suppress(EOFError):
        return sys.stdin.isatty() and input(question).strip().lower() in ("y", "yes")
    return False
