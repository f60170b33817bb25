"""`clausebook correct` and `confirm`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from clausebook.cli import options
from clausebook.cli.terminal import cell_text, complain, counted, one_line, say
from clausebook.errors import UsageError

if TYPE_CHECKING:
    from clausebook.pipeline.correcting import Change

FileArgument = Annotated[str, Argument(metavar="FILE", help="The file's name or path.")]
SchemaName = Annotated[
    str | None, Option("--schema", metavar="NAME", help="If several schemas have the field.")
]
Why = Annotated[
    str | None, Option("--why", metavar="TEXT", help="The reason. A model is shown it with the example.")
]
Who = Annotated[str | None, Option("--who", metavar="NAME", help="[default: your login]")]
_FIELD_HELP = "A field's name, or a fact's pointer such as /parties/0/name."


def correct(
    file: FileArgument,
    field: Annotated[str, Argument(metavar="FIELD", help=_FIELD_HELP)],
    value: Annotated[str | None, Argument(metavar="VALUE", help="Text or JSON; null for not stated.")] = None,
    quote: Annotated[
        str | None, Option(metavar="TEXT", help="The words that state it. Else they are looked for.")
    ] = None,
    undo: Annotated[
        bool, Option("--undo", help="Take back the field's latest correction or confirmation.")
    ] = False,
    why: Why = None,
    who: Who = None,
    schema: SchemaName = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Set a field's value. It outlasts reruns, and teaches the reading of similar clauses."""
    from clausebook.cli.opening import opened
    from clausebook.pipeline.correcting import Reviewer

    if undo == (value is not None):
        raise UsageError("Give a VALUE, or --undo.")
    with opened(workspace) as (settings, database):
        reviewer = Reviewer(database, settings, who)
        if value is None:
            _tell("Undone", reviewer.undo(file, field, schema=schema))
        else:
            _tell("Corrected", reviewer.correct(file, field, value, schema=schema, why=why, quote=quote))


def confirm(
    file: FileArgument,
    field: Annotated[str | None, Argument(metavar="[FIELD]", help=_FIELD_HELP)] = None,
    why: Why = None,
    who: Who = None,
    schema: SchemaName = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Accept a field's value as it stands, or all of a file's. Failed fields and rival values need `correct`."""
    from clausebook.cli.opening import opened
    from clausebook.pipeline.correcting import Reviewer

    with opened(workspace) as (settings, database):
        changes = Reviewer(database, settings, who).confirm(file, field, schema=schema, why=why)
    if not changes:
        raise UsageError(f"{file} has no value that can be confirmed. Give one with `clausebook correct`.")
    for change in changes:
        _tell("Confirmed", change)


def _tell(verb: str, change: "Change") -> None:
    shown = counted(len(change.value), "item") if isinstance(change.value, list) else cell_text(change.value)
    shown = "not stated" if change.value is None else shown
    say(one_line(f"{verb}: {change.field} of {change.file.name} is {shown}"))
    if change.unquoted and verb == "Corrected":
        complain("No words that state this were found, so it has no quote. Check it, or add --quote.")
    if change.sent_to_review:
        say(
            f"{counted(len(change.sent_to_review), 'other contract')} read the same clause the same way. To review:"
        )
        say("\n".join(f"  {one_line(path)}" for path in change.sent_to_review))
