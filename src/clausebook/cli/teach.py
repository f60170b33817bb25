"""`clausebook teach`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from clausebook.cli import options
from clausebook.cli.evaluate import FolderOption, LabelsArgument
from clausebook.cli.review import Who
from clausebook.cli.terminal import complain, counted, one_line, say, say_json, say_table
from clausebook.export.display import in_words, shortened

if TYPE_CHECKING:
    from clausebook.evaluation.teach import Report

_MOST_REMARKS = 30
_WIDEST_VALUE = 80
_HEADINGS = {
    "value_not_found": "Not found in the text. Each stands for its own contract, but teaches little; check it, or "
    "give its quote",
    "quote_not_found": "Quotes that are not in the text. Their values were looked for instead",
    "value_passed_over": "Left out, since the field takes one value",
    "corrected_since": "Corrected since they were taught. These values stand",
}


def teach(
    labels: LabelsArgument,
    folder: FolderOption = None,
    schema: Annotated[
        str | None,
        Option("--schema", metavar="NAME|FILE", help="[default: the one in use that the labels fit best]"),
    ] = None,
    skip_empty: Annotated[
        bool, Option("--skip-empty", help='An empty cell teaches nothing, rather than "not stated".')
    ] = False,
    undo: Annotated[
        bool, Option("--undo", help="Take these files' labels of these fields out again.")
    ] = False,
    who: Who = None,
    no_ocr: options.NoOcrOption = False,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Give examples in bulk. The next run learns from them. The files need not be among the results."""
    from clausebook.cli.progress import watching
    from clausebook.evaluation import teach as teaching
    from clausebook.evaluation.labels import read_labels
    from clausebook.settings import load_settings

    settings = load_settings(schema=schema, workspace=workspace, ocr=False if no_ocr else None)
    labelled = read_labels(labels, folder)
    if skip_empty:
        labelled = [*map(teaching.without_empty_cells, labelled)]
    with watching() as watcher:
        report = teaching.teach(labelled, settings, watcher, who, undo)
    if report.ignored:
        complain(one_line(f"Not in the schema, and not taught: {', '.join(report.ignored)}"))
    say_json(asdict(report)) if as_json else _print(report, undo)
    raise Exit(1 if report.failures else 0)


def _print(report: "Report", undo: bool) -> None:
    say(f"\n{counted(report.files, 'labelled file')}, {report.schema}\n")
    fields = report.fields.items()
    if undo:
        say_table(("field", "taken out", "examples now"), [(n, c.undone, c.examples) for n, c in fields])
    else:
        rows = [(name, c.new, c.not_stated, c.unchanged, c.examples) for name, c in fields]
        say_table(("field", "new", "of them not stated", "known already", "examples now"), rows)
    for problem, heading in _HEADINGS.items():
        if remarks := [each for each in report.remarks if each.problem == problem]:
            say(f"\n{heading}:")
            for each in remarks[:_MOST_REMARKS]:
                value = shortened(in_words(each.value), _WIDEST_VALUE) or "not stated"
                say(one_line(f"  {each.name}: {each.field}: {value}"))
            if len(remarks) > _MOST_REMARKS:
                say(f"  and {len(remarks) - _MOST_REMARKS:,} more: --json lists them all")
    if report.failures:
        say("\nNot read, so not taught:")
        say("\n".join(f"  {one_line(failure.reason)}" for failure in report.failures))
    say()
    if report.empty_cells:
        say(
            f'{counted(report.empty_cells, "empty cell")} taught "not stated". If you had only left them open, '
            "take the labels out with --undo, and teach them with --skip-empty."
        )
    changed = any(counts.new or counts.undone for counts in report.fields.values())
    say("The next run applies this to the other contracts." if changed else "Nothing has changed.")
