"""`clausebook link` and `end`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from clausebook.cli import options
from clausebook.cli.review import FileArgument, Who
from clausebook.cli.terminal import one_line, say
from clausebook.errors import UsageError
from clausebook.export.display import in_words, shortened

if TYPE_CHECKING:
    from clausebook.summary import Amended, TermChange

_Why = Annotated[str | None, Option("--why", metavar="TEXT", help="The reason.")]
_WIDEST_VALUE = 60


def link(
    file: FileArgument,
    base: Annotated[str | None, Argument(metavar="[BASE]", help="The contract that it amends.")] = None,
    none: Annotated[bool, Option("--none", help="It amends nothing here, and stands by itself.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the latest link that a person set.")] = False,
    why: _Why = None,
    who: Who = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Say which contract an amendment amends. It outlasts reruns and renames."""
    from clausebook.corrections.family import FamilyReviewer
    from clausebook.families.amendment import BASE
    from clausebook.store.public.family_reader import what_they_changed

    if [base is not None, none, undo].count(True) != 1:
        raise UsageError("Give one of BASE, --none and --undo.")
    with options.correcting(workspace) as (settings, database):
        reviewer = FamilyReviewer(database, settings, who)
        linked = (reviewer.undo(file, BASE) if undo else reviewer.link(file, base, why=why)).file
        amended, _ = what_they_changed(database.workspace, [linked.path])
    say("\n".join(lines_of(amended[0])) if amended else one_line(f"{linked.name} amends nothing."))


def end(
    file: FileArgument,
    day: Annotated[
        str | None, Argument(metavar="[DATE]", help="Its last day in force; null if it has not been ended.")
    ] = None,
    quote: Annotated[str | None, Option(metavar="TEXT", help="Words from any file of its family.")] = None,
    undo: Annotated[bool, Option("--undo", help="Take back the latest end that a person recorded.")] = False,
    why: _Why = None,
    who: Who = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Record that a contract was ended. It has no deadline after that day."""
    from clausebook.corrections.family import FamilyReviewer
    from clausebook.families.amendment import ENDED

    if undo == (day is not None):
        raise UsageError("Give a DATE, or --undo.")
    with options.correcting(workspace) as (settings, database):
        reviewer = FamilyReviewer(database, settings, who)
        last = (
            reviewer.undo(file, ENDED) if day is None else reviewer.end(file, day, quote=quote, why=why)
        ).value
    told = f"its last day is {last}" if last else "it has not been ended"
    say(one_line(f"{'Undone' if undo else 'Recorded'} for {file}: {told}."))


def lines_of(amended: "Amended") -> list[str]:
    if amended.base is None:
        return [
            one_line(f"{amended.name}: its base was not found, or is not clear. See `clausebook review`.")
        ]
    # A new end says all that a new length does.
    has_an_end = any(each.field == "expiry_date" for each in amended.changes)
    told = [
        line for each in amended.changes if not (has_an_end and each.field == "term") for line in _told(each)
    ]
    verb = "ends" if amended.ends_it else "amends"
    lines = [f"{amended.name} {verb} {amended.base}{':' if told else ', and changes no key term.'}"]
    lines += [f"  {line}" for line in told]
    if amended.clauses:
        lines.append(f"  clauses edited: {shortened(', '.join(amended.clauses), _WIDEST_VALUE)}")
    return [*map(one_line, lines)]


def _told(change: "TermChange") -> list[str]:
    check = " (check this)" * change.in_doubt
    if change.field == "risks":
        before, after = ({str(risk.get("rule")) for risk in each or ()} for each in (change.old, change.new))
        moved = {"risks lifted": before - after, "risks added": after - before}
        lines = [f"{words}: {', '.join(sorted(rules))}" for words, rules in moved.items() if rules]
        return lines or [f"risks: may have changed{check}"] * change.in_doubt
    old, new = (shortened(in_words(each), _WIDEST_VALUE) for each in (change.old, change.new))
    new = new or ("not known" if change.in_doubt else "none")
    now = "may have changed" if change.old == change.new else f"{old or 'none'} → {new}"
    return [f"{change.field}: {now}{check}"]
