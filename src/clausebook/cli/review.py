"""`clausebook review`, `correct` and `confirm`."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from clausebook.cli import options
from clausebook.cli.terminal import cell_text, complain, counted, one_line, say, say_json
from clausebook.errors import UsageError
from clausebook.export.display import around, in_words, place_in_words
from clausebook.facts import Json, Span

if TYPE_CHECKING:
    from clausebook.corrections.queue import Question
    from clausebook.corrections.reviewer import Change, Reviewer

FileArgument = Annotated[str, Argument(metavar="FILE", help="The file's name or path.")]
SchemaName = Annotated[
    str | None, Option("--schema", metavar="NAME", help="If several schemas have the field.")
]
Why = Annotated[
    str | None, Option("--why", metavar="TEXT", help="The reason. A model is shown it with the example.")
]
Who = Annotated[str | None, Option("--who", metavar="NAME", help="[default: your login]")]
_FIELD_HELP = "A field's name, or a fact's pointer such as /parties/0/name."
_REACH = 200
_MOST_PATHS = 10
_ADVICE = {
    "no_record": "Give the missing value with `clausebook correct FILE FIELD VALUE`.",
    "unread_pages": "Read those pages in the original, or put a better copy in its place and run again.",
    "failed": "The next run tries this again.",
    "base": "Answer with `clausebook link FILE BASE`, or `clausebook link FILE --none`.",
    "family": "Add what is missing to the folder, or set a term with `clausebook correct --in-force`.",
    "guess": "`clausebook own NAME` settles all such guesses at once.",
}


def review(
    schema: Annotated[
        str | None, Option("--schema", metavar="NAME", help="Only this schema's queue.")
    ] = None,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Walk through what is in doubt, worst first: accept, correct or skip. With --json: list it."""
    from clausebook.cli.options import opened
    from clausebook.corrections.queue import in_teaching_order, questions
    from clausebook.store.public.reader import text_of

    with opened(workspace) as (settings, database), ExitStack() as stack:
        queue = in_teaching_order(database, settings, schema)
        if as_json:
            say_json(queue)
            return
        if not queue:
            say("Nothing needs review.")
            return
        from clausebook.corrections.reviewer import Reviewer
        from clausebook.process_pool import ProcessPool

        pool = stack.enter_context(ProcessPool(1))
        reviewer, waiting = Reviewer(database, settings, pool=pool), questions(queue)
        outcomes: Counter[str] = Counter()
        skipped: set[str] = set()
        while question := next((each for each in waiting if each.key not in skipped), None):
            left = sum(each.key not in skipped for each in waiting)
            _show(question, text_of(database.workspace, question["source_path"]), left)
            if not (outcome := _answer(question, reviewer)):
                break
            outcomes[outcome] += 1
            if outcome == "skipped":
                skipped.add(question.key)
            else:
                # A change remakes the record, so other items may have moved or been settled with it.
                waiting = questions(in_teaching_order(database, settings, schema))
    done = ", ".join(f"{outcomes[each]} {each}" for each in ("accepted", "corrected", "skipped"))
    say(f"\n{done}. {counted(len(waiting), 'item')} still in the queue.")
    if reviewer.has_taught:
        say("The next run learns from your answers, which may settle others.")


def correct(
    file: FileArgument,
    field: Annotated[str, Argument(metavar="FIELD", help=_FIELD_HELP)],
    value: Annotated[str | None, Argument(metavar="VALUE", help="Text or JSON; null for not stated.")] = None,
    quote: Annotated[
        str | None, Option(metavar="TEXT", help="The words that state it. Else they are looked for.")
    ] = None,
    in_force: Annotated[
        bool, Option("--in-force", help="Set the term as amended, and leave the contract as signed.")
    ] = False,
    undo: Annotated[
        bool, Option("--undo", help="Take back the field's latest correction, confirmation or label.")
    ] = False,
    why: Why = None,
    who: Who = None,
    schema: SchemaName = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Set a field's value. It outlasts reruns, and teaches the reading of similar clauses."""
    from clausebook.corrections.reviewer import Reviewer
    from clausebook.store.public.family_reader import base_with_another_value

    if undo == (value is not None):
        raise UsageError("Give a VALUE, or --undo.")
    with options.correcting(workspace) as (settings, database):
        reviewer = Reviewer(database, settings, who)
        if in_force:
            change = reviewer.correct_in_force(file, field, value, why=why, quote=quote)
        elif value is None:
            change = reviewer.undo(file, field, schema=schema)
        else:
            change = reviewer.correct(file, field, value, schema=schema, why=why, quote=quote)
        overruled = (
            None
            if undo or change.in_force
            else base_with_another_value(database.workspace, change.file.path, change.field)
        )
    _tell("Undone" if undo else "Corrected", change)
    if overruled:
        say(
            one_line(
                f"The {change.field} in force for {overruled} comes from its amendments. --in-force sets that."
            )
        )
    _tell_of_learning([change])


def confirm(
    file: FileArgument,
    field: Annotated[str | None, Argument(metavar="[FIELD]", help=_FIELD_HELP)] = None,
    why: Why = None,
    who: Who = None,
    schema: SchemaName = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Accept a field's value as it stands, or all of a file's. Failed fields and rival values need `correct`."""
    from clausebook.corrections.reviewer import Reviewer

    with options.correcting(workspace) as (settings, database):
        changes = Reviewer(database, settings, who).confirm(file, field, schema=schema, why=why)
    if not changes:
        raise UsageError(f"{file} has no value that can be confirmed. Give one with `clausebook correct`.")
    for change in changes:
        _tell("Confirmed", change)
    _tell_of_learning(changes)


def _show(question: "Question", text: str, left: int) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    console = Console(highlight=False, soft_wrap=not sys.stdout.isatty())
    risk = f", {question['risk_level']} risk" if question["risk_level"] else ""
    console.print()
    console.print(Text.assemble((one_line(question["name"]), "bold"), f"  ({left:,} to go{risk})"))
    console.print(Text(one_line(question["path"]), "dim"))
    confidence = "" if question["confidence"] is None else f" {question['confidence']:.2f}"
    problem = question["problem"].replace("_", " ") + confidence
    console.print(
        Text.assemble((one_line(question["pointer"] or "The record"), "bold"), ": ", (problem, "yellow"))
    )
    for reason in dict.fromkeys(
        [*(row["reason"] for row in question.rows), _ADVICE.get(question["problem"])]
    ):
        if reason:
            console.print(Text(one_line(reason)))
    for number, row in enumerate(question.rows, 1):
        if row["value"] is not None:
            label = f"[{number}] " if len(question.rows) > 1 else "Value: "
            console.print(Text.assemble("\n", label, (one_line(in_words(row["value"])), "bold cyan")))
        elif row["state"] == "not_found":
            console.print(Text.assemble("\nValue: ", ("not stated", "bold cyan")))
        if row["char_start"] is not None:
            if any(later["char_start"] == row["char_start"] for later in question.rows[number:]):
                continue  # Two readings of the same words are shown above them once.
            quote = Span(row["char_start"], row["char_end"])
            start, end = around(quote, text, _REACH)
            # The marks show the quote where there is no colour.
            passage = Text.assemble(
                ("…" * (start > 0) + one_line(text[start : quote.start]), "dim"),
                (f"»{one_line(quote.of(text))}«", "bold"),
                (one_line(text[quote.end : end]) + "…" * (end < len(text)), "dim"),
            )
            if place := place_in_words(row["page"], row["clause"]):
                passage.append(f" ({one_line(place)})")
            console.print(Padding(passage, (0, 0, 0, 4), expand=False) if sys.stdout.isatty() else passage)
        elif row["value"] is not None:
            console.print("    It has no quote in the document.")


def _answer(question: "Question", reviewer: "Reviewer") -> str | None:
    """What became of it, or None to stop."""
    rivals = {str(n): row for n, row in enumerate(question.rows, 1) if row["value"] is not None}
    rivals = rivals if len(question.rows) > 1 else {}
    actions = [
        *(["accept"] if question.can_be_accepted else []),
        *(["correct"] if question["field"] else []),
        "skip",
        "quit",
    ]
    menu = [*([f"[{'/'.join(rivals)}] choose"] if rivals else []), *(f"[{a[0]}]{a[1:]}" for a in actions)]
    place = (question["path"], question["pointer"])
    while (answer := _ask(f"\n{', '.join(menu)}: ")) is not None:
        action = next((each for each in actions if each.startswith(answer.lower() or "skip")), None)
        try:
            if question["problem"] == "in_force" and action in ("accept", "correct"):
                asking = "The value in force (null for none, Enter to go back): "
                if value := _typed(question["value"]) if action == "accept" else _ask(asking):
                    reviewer.correct_in_force(question["path"], question["field"], value)
                    return f"{action}ed"
                continue
            if answer in rivals:
                row = rivals[answer]
                reviewer.correct(*place, _typed(row["value"]), schema=question["schema"])
                return "corrected"
            if action == "accept":
                reviewer.confirm(*place, schema=question["schema"])
                return "accepted"
            if action == "correct" and (value := _ask("The right value (null for none, Enter to go back): ")):
                change = reviewer.correct(*place, value, schema=question["schema"])
                say(f"{question['field']} is now: {one_line(in_words(change.value))[:200] or 'not stated'}")
                return "corrected"
        except UsageError as error:
            complain(str(error))
        if action in ("skip", "quit"):
            return "skipped" if action == "skip" else None
    return None


def _typed(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def _ask(prompt: str) -> str | None:
    try:
        return input(prompt).strip()
    except (EOFError, KeyboardInterrupt):
        return None


def _tell_of_learning(changes: Sequence["Change"]) -> None:
    if any(change.is_example for change in changes):
        say("The next run applies this to the other contracts.")


def _tell(verb: str, change: "Change") -> None:
    if change.in_force:
        now = f" is {cell_text(change.value) or 'not stated'}" if verb == "Corrected" else ""
        say(one_line(f"{verb}: {change.field} in force{now}. `contract` stays as signed."))
        return
    if not change.has_result:
        say(one_line(f"{verb}: the label for {change.field} of {change.file.name} is no longer an example."))
        return
    shown = counted(len(change.value), "item") if isinstance(change.value, list) else cell_text(change.value)
    shown = "not stated" if change.value is None else shown
    say(one_line(f"{verb}: {change.field} of {change.file.name} is {shown}"))
    if change.unquoted and verb == "Corrected":
        complain("No words that state this were found, so it has no quote. Check it, or add --quote.")
    if change.sent_to_review:
        say(
            f"{counted(len(change.sent_to_review), 'other contract')} read the same clause the same way. To review:"
        )
        say("\n".join(f"  {one_line(path)}" for path in change.sent_to_review[:_MOST_PATHS]))
        if (more := len(change.sent_to_review) - _MOST_PATHS) > 0:
            say(f"  and {more:,} more: `clausebook review` goes through them all")
