"""`clausebook evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from clausebook.cli import options
from clausebook.cli.run import setting_flags, spending_lines
from clausebook.cli.terminal import cell_text, complain, counted, one_line, say, say_json, say_table

if TYPE_CHECKING:
    from clausebook.evaluation.evaluate import Evaluation
    from clausebook.evaluation.scoring import Score

LabelsArgument = Annotated[
    Path, Argument(metavar="LABELS", help="JSONL, or a CSV or XLSX with a row for each file.")
]
FolderOption = Annotated[
    Path | None, Option(metavar="PATH", help="Where the files are. [default: beside LABELS]")
]
_WIDEST_VALUE = 120


def evaluate(
    context: Context,
    labels: LabelsArgument,
    folder: FolderOption = None,
    schema: options.SchemaOption = None,
    model: options.ModelOption = None,
    api_base: options.ApiBaseOption = None,
    concurrency: options.ConcurrencyOption = None,
    context_window: options.WindowOption = None,
    reading: options.ReadingOption = None,
    max_cost: options.MaxCostOption = None,
    max_tokens: options.MaxTokensOption = None,
    redo: options.RedoOption = False,
    untaught: Annotated[
        bool, Option("--untaught", help="Without what the offline engine has learned from other contracts.")
    ] = False,
    no_ocr: options.NoOcrOption = False,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Score an engine against labels, and list its misses. Corrections of the labelled files do not count."""
    from clausebook.cli.progress import watching
    from clausebook.evaluation import evaluate as evaluation
    from clausebook.evaluation.labels import read_labels
    from clausebook.settings import load_settings

    settings = load_settings(**setting_flags(context))
    with watching() as watcher:
        result = evaluation.evaluate(read_labels(labels, folder), settings, watcher, redo, not untaught)
    if result.ignored:
        complain(f"Not read by an engine under this schema, and not scored: {', '.join(result.ignored)}")
    if as_json:
        say_json(_as_json(result))
    else:
        _print(result)
    raise Exit(0 if result.summary.ok else 1)


def _figures(score: "Score") -> dict[str, float | None]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1} | asdict(score)


def _as_json(result: "Evaluation") -> dict[str, object]:
    held = result.held_back
    return {
        "fields": {name: _figures(score) for name, score in result.scores.items()},
        "total": _figures(result.total),
        "held_back": {"wrong": held.returned - held.right, "right": held.right},
        "examples": result.examples,
        "misses": [*map(asdict, result.misses)],
        "run": {name: value for name, value in asdict(result.summary).items() if name != "results"},
    }


def _print(result: "Evaluation") -> None:
    for miss in result.misses:
        expected, returned = (
            cell_text(list(values))[:_WIDEST_VALUE] for values in (miss.expected, miss.returned)
        )
        say(one_line(f"{miss.file}: {miss.field}: expected {expected}, got {returned} ({miss.state})"))
    for failure in result.summary.failures:
        say(one_line(f"{failure.name}: {failure.reason}"))
    say()
    rows = [
        [
            name,
            *(
                f"{n:.3f}" if isinstance(n, float) else "-" if n is None else n
                for n in _figures(score).values()
            ),
        ]
        for name, score in [*result.scores.items(), ("all (micro)", result.total)]
    ]
    say_table(("field", "precision", "recall", "F1", "right", "returned", "labelled"), rows)
    held, summary = result.held_back, result.summary
    say(f"\nHeld back for review: {held.returned - held.right} wrong, {held.right} right")
    if result.examples:
        say(f"Taught   {counted(result.examples, 'example')} from other contracts; --untaught goes without")
    reused = (
        f" ({summary.reused:,} from an earlier evaluation; --redo measures them afresh)"
        if summary.reused
        else ""
    )
    say(f"Time     {summary.seconds:g} s for {counted(summary.documents, 'document')}{reused}")
    say("\n".join(spending_lines(summary)))
