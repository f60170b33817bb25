"""The public `amendments`, whose rows depend on other contracts than their own.

The file keeps what each contract is linked by. When that changes, only the amendments that share a link key
with the contract are linked again.
"""

import json
from collections import defaultdict
from collections.abc import Sequence

from clausebook.deadlines.inputs import Contract, Input
from clausebook.facts import State
from clausebook.families.links import OPENING, Link, is_amendment, link_keys, links
from clausebook.store.database import AMONG, Transaction, as_json
from clausebook.store.public.columns import NAME, PATH, SCHEMA, Column, Table, fill

_LINKED_BY = ("title", "effective_date", "contract_kind")
_INPUT_TYPES = (
    dict.fromkeys(("path", "name", "schema", "text_sha", "inputs", "opening"), "VARCHAR")
    | dict.fromkeys(("parties", "keys"), "VARCHAR[]")
    | {"amends": "BOOLEAN"}
)
_LINK_TYPES = dict.fromkeys(
    ("path", "name", "schema", "title", "parent_path", "parent_name", "reason"), "VARCHAR"
) | {"effective_date": "DATE", "confidence": "DOUBLE"}

LINK_INPUTS = Table.internal(
    "link_inputs", "What amendments are linked by.", _INPUT_TYPES, "temp.link_inputs"
)
AMENDMENTS = Table(
    "amendments",
    "Each amendment with its likely parent. It has several rows if several match equally well.",
    (
        PATH,
        NAME,
        SCHEMA,
        Column("title", "The amendment's title."),
        Column("effective_date", "When the amendment takes effect."),
        Column("parent_path", "The contract that it likely changes. NULL if none was found."),
        Column("parent_name", "That file's name."),
        Column("confidence", "From 0 to 1: a ranking of the signs in `reason`, not a probability."),
        Column("reason", "What links the two."),
    ),
    "temp.amendment_links ORDER BY path, schema, parent_path",
)


def prepare(tx: Transaction, contracts: Sequence[Contract]) -> None:
    """Makes the temporary tables that `LINK_INPUTS` and `AMENDMENTS` select from. The second is empty."""
    hashes = as_json([contract.text_sha for contract in contracts if is_amendment(contract)])
    openings = dict(
        tx.rows(f"SELECT text_sha, left(text, {OPENING}) FROM texts WHERE text_sha {AMONG}", hashes)
    )
    rows = [_input_row(each, openings[each.text_sha] if is_amendment(each) else "") for each in contracts]
    fill(tx, "link_inputs", _INPUT_TYPES, rows)
    fill(tx, "amendment_links", _LINK_TYPES, [])


def link_all(tx: Transaction) -> None:
    _link(tx, "true", "true")


def note_changes(tx: Transaction) -> None:
    """Before the draft gets the new link inputs: keeps those that differ, as they were and as they are."""
    old = "(FROM draft.internal.link_inputs WHERE path IN (FROM changed))"
    new = f"({LINK_INPUTS.select})"
    tx.run(f"CREATE TEMP TABLE link_changes AS ({old} EXCEPT {new}) UNION ALL ({new} EXCEPT {old})")


def link_changed(tx: Transaction) -> None:
    if not tx.value("SELECT count(*) FROM link_changes"):
        return
    tx.run(
        "CREATE TEMP TABLE relinked AS SELECT path, keys FROM link_changes WHERE amends UNION ALL "
        "SELECT path, keys FROM draft.internal.link_inputs "
        f"WHERE amends AND path IN ({_sharing_a_key('link_changes')})"
    )
    relinked = "path IN (SELECT path FROM relinked)"
    _link(tx, relinked, f"{relinked} OR path IN ({_sharing_a_key('relinked')})")


def _sharing_a_key(table: str) -> str:
    return (
        "SELECT path FROM (SELECT path, unnest(keys) AS key FROM draft.internal.link_inputs) "
        f"WHERE key IN (SELECT unnest(keys) FROM {table})"
    )


def _link(tx: Transaction, chosen: str, candidates: str) -> None:
    """Links the chosen amendments, among the candidates. Both are tests of a path."""
    columns = f"path, name, schema, text_sha, inputs, parties, opening, amends, {chosen}"
    by_schema: dict[str, tuple[list[Contract], list[Contract]]] = defaultdict(lambda: ([], []))
    openings, wanted = {}, set()
    for path, name, schema, text_sha, inputs, parties, opening, amends, is_chosen in tx.rows(
        f"SELECT {columns} FROM draft.internal.link_inputs WHERE {candidates} ORDER BY path"
    ):
        known = {f: Input(f, value, State(state), origin) for f, value, state, origin in json.loads(inputs)}
        contract = Contract(path, name, schema, "", False, False, text_sha, known, parties)
        by_schema[schema][0 if amends else 1].append(contract)
        if amends:
            openings[text_sha] = opening
        if is_chosen:
            wanted.add(path)
    found = [link for amending, others in by_schema.values() for link in links(amending, others, openings)]
    fill(tx, "amendment_links", _LINK_TYPES, [_link_row(k) for k in found if k.amendment.path in wanted])
    tx.run(f"DELETE FROM draft.amendments WHERE {chosen}; INSERT INTO draft.amendments {AMENDMENTS.select}")


def _input_row(contract: Contract, opening: str) -> dict[str, object]:
    inputs = [contract[name] for name in _LINKED_BY]
    return {
        **{name: getattr(contract, name) for name in ("path", "name", "schema", "text_sha", "parties")},
        "inputs": as_json([(each.field, each.value, each.state, each.origin) for each in inputs]),
        "opening": opening,
        "keys": sorted(link_keys(contract, opening)),
        "amends": is_amendment(contract),
    }


def _link_row(link: Link) -> dict[str, object]:
    return {
        **{name: getattr(link.amendment, name) for name in ("path", "name", "schema")},
        "title": link.amendment["title"].value,
        "effective_date": link.amendment["effective_date"].day,
        "parent_path": link.parent and link.parent.path,
        "parent_name": link.parent and link.parent.name,
        "confidence": link.confidence,
        "reason": link.reason,
    }
