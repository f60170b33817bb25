"""`clausebook search`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from clausebook.cli import options
from clausebook.cli.terminal import complain, one_line, say, say_json
from clausebook.errors import ClausebookError, UsageError
from clausebook.export.display import in_words, place_in_words, shortened

if TYPE_CHECKING:
    from clausebook.search.clauses import Hit

LimitOption = Annotated[int, Option("--limit", metavar="N", min=1, max=1000, help="How many to show.")]
_WIDEST_VALUE = 100
_WIDEST_PASSAGE = 300
_SECONDS_BETWEEN_LINES = 2


def search(
    query: Annotated[str | None, Argument(metavar="QUERY", help="In any language.")] = None,
    limit: LimitOption = 5,
    by_contract: Annotated[
        bool, Option("--by-contract", help="List contracts, a line each with its best passage.")
    ] = False,
    index: Annotated[
        bool, Option("--index", help="Embed every clause first. It can be stopped and taken up again.")
    ] = False,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find the clauses nearest to a query, by meaning and by words, with the facts that quote them."""
    from clausebook.search.clauses import ClauseSearch
    from clausebook.search.embedder import Meaning

    if query is None and not index:
        raise UsageError('Give a query, as in `clausebook search "liability cap"`, or --index.')
    with options.opened(workspace) as (settings, database), indexing() as (announce, progress):
        clauses = ClauseSearch(database, Meaning.from_settings(settings, announce))
        coverage = clauses.index(progress) if index else None
        found = None if query is None else clauses.search(query, limit, progress, by_contract=by_contract)
    if found is None:
        assert coverage is not None
        counts = f"{coverage.embedded:,} of {coverage.slices:,} slices are embedded."
        if coverage.embedded < coverage.slices:
            raise ClausebookError(f"{counts} The rest need an embedder, and are found by words alone.")
        say_json(asdict(coverage)) if as_json else say(counts)
        return
    if as_json:
        say_json([*map(asdict, found.hits)])
    elif found.hits and by_contract:
        say("\n".join(_in_a_line(number, hit) for number, hit in enumerate(found.hits, 1)))
    elif found.hits:
        say("\n\n".join(_described(number, hit) for number, hit in enumerate(found.hits, 1)))
    if not found.coverage.slices:
        complain("No document has been read into this workspace yet.")
    elif not found.by_meaning:
        complain("Searched by words alone." if found.hits else "No clause has these words.")
    elif found.coverage.embedded < found.coverage.slices:
        complain(
            f"{found.coverage.embedded:,} of {found.coverage.slices:,} slices were searched by meaning, and the "
            "rest by words alone. Each search embeds more; `clausebook search --index` embeds them all."
        )
    elif not found.hits:
        complain("No clause comes near.")


@contextmanager
def indexing() -> Iterator[tuple[Callable[[str], None], Callable[[str, int, int], None]]]:
    """Where notices and progress go. Quick work shows no progress at all."""
    from clausebook.cli.progress import watching

    shown_at, begun = time.monotonic(), set()
    with watching() as watcher:

        def progress(stage: str, finished: int, total: int) -> None:
            nonlocal shown_at
            if time.monotonic() - shown_at >= _SECONDS_BETWEEN_LINES or (
                finished == total and stage in begun
            ):
                shown_at = time.monotonic()
                begun.add(stage)
                watcher.advanced(stage, finished, total)

        yield watcher.note, progress


def _described(number: int, hit: "Hit") -> str:
    lines = [_heading(number, hit), f"   {_match(hit)}"]
    for fact in hit.facts:
        value = shortened(in_words(fact.value), _WIDEST_VALUE) or "no value"
        lines.append(f"   - {fact.field}: {value} ({fact.state})")
    return "\n".join(map(one_line, lines))


def _in_a_line(number: int, hit: "Hit") -> str:
    return one_line(f"{_heading(number, hit)}: {shortened(_match(hit), _WIDEST_PASSAGE)}")


def _heading(number: int, hit: "Hit") -> str:
    place = ", ".join(filter(None, (hit.name, place_in_words(hit.page, hit.clause))))
    return f"{number}. {place} ({hit.score:.2f})"


def _match(hit: "Hit") -> str:
    before = "" if hit.text.startswith(hit.match) else "… "
    after = "" if hit.text.endswith(hit.match) else " …"
    return f"{before}{' '.join(hit.match.split())}{after}"
