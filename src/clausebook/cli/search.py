"""`clausebook search`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from clausebook.cli import options
from clausebook.cli.terminal import cell_text, complain, one_line, say, say_json
from clausebook.errors import ClausebookError, UsageError

if TYPE_CHECKING:
    from clausebook.search.clauses import Hit

LimitOption = Annotated[int, Option("--limit", metavar="N", min=1, max=1000, help="How many to show.")]
_WIDEST_VALUE = 100
_SECONDS_BETWEEN_LINES = 2


def search(
    query: Annotated[str | None, Argument(metavar="QUERY", help="In any language.")] = None,
    limit: LimitOption = 5,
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
        found = None if query is None else clauses.search(query, limit, progress)
    if found is None:
        assert coverage is not None
        counts = f"{coverage.embedded:,} of {coverage.slices:,} slices are embedded."
        if coverage.embedded < coverage.slices:
            raise ClausebookError(f"{counts} The rest need an embedder, and are found by words alone.")
        say_json(asdict(coverage)) if as_json else say(counts)
        return
    if as_json:
        say_json([*map(asdict, found.hits)])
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
    place = [hit.name, hit.page and f"page {hit.page}", hit.clause and f"clause {hit.clause}"]
    before = "" if hit.text.startswith(hit.match) else "… "
    after = "" if hit.text.endswith(hit.match) else " …"
    lines = [
        f"{number}. {', '.join(map(str, filter(None, place)))} ({hit.score:.2f})",
        f"   {before}{' '.join(hit.match.split())}{after}",
    ]
    for fact in hit.facts:
        value = cell_text(fact.value)
        short = value if len(value) <= _WIDEST_VALUE else value[:_WIDEST_VALUE] + "…"
        lines.append(f"   - {fact.field}: {short} ({fact.state})")
    return "\n".join(map(one_line, lines))
