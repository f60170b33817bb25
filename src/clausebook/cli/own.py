"""`clausebook own`."""

from typing import Annotated

from typer import Argument, Option

from clausebook.cli import options
from clausebook.cli.terminal import counted, one_line, say
from clausebook.errors import UsageError


def own(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", help="As your contracts write it, in any spelling.")
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Take these names back.")] = False,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Say which organisation is your own, for party B and for risks. It makes no call. With no NAME: list them."""
    from clausebook.corrections.own_party import accept
    from clausebook.store.sides import own_parties

    if undo and not names:
        raise UsageError("Give the NAME to take back.")
    with options.opened(workspace, create=bool(names) and not undo) as (settings, database):
        if names:
            contracts = counted(accept(database, settings, names, undo), "contract")
            say(
                f"Taken back. The next run reads {contracts} without it."
                if undo
                else f"Accepted. It is a party to {contracts} here, now read from your side."
            )
        with database.transaction() as tx:
            known = [*own_parties(tx), *(f"{name} (from the setting)" for name in settings.own_parties)]
    say(one_line(f"Your own: {'; '.join(known)}" if known else "No organisation is known as your own."))
