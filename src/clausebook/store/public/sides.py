"""What settling sides reads from `results.duckdb`, where amendments have been linked."""

from clausebook.store.public.query import open_results
from clausebook.store.sides import Inherited
from clausebook.workspace import Workspace

_SUPPORTED = "state IN ('found', 'derived')"


def party_b_of_bases(workspace: Workspace) -> dict[str, Inherited]:
    """By the amendment's path, wherever its likely bases agree."""
    sql = (
        "SELECT a.path, min(f.value->>'$'), min(f.confidence), min(a.parent_name) FROM amendments a "
        "JOIN facts f ON f.path = a.parent_path AND f.schema = a.schema "
        f"WHERE f.pointer = '/party_b' AND {_SUPPORTED} GROUP BY a.path HAVING count(DISTINCT f.value) = 1"
    )
    with open_results(workspace) as connection:
        return {path: Inherited(*rest) for path, *rest in connection.execute(sql).fetchall()}


def parties_by_path(workspace: Workspace) -> dict[str, list[str]]:
    sql = (
        "SELECT path, list(DISTINCT coalesce(value->>'name', value->>'$')) FROM facts "
        f"WHERE field = 'parties' AND regexp_full_match(pointer, '/parties/\\d+') AND {_SUPPORTED} GROUP BY path"
    )
    with open_results(workspace) as connection:
        return dict(connection.execute(sql).fetchall())
