"""Fills the tables whose rows depend on other files than their own: `amendments`, the terms in force, deadlines.

When a file changes, only the amendments that share a link key with it are linked again, and only the families
that it leaves or joins are worked out again.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from clausebook.families.amendment import Action
from clausebook.families.family import Family, families
from clausebook.families.links import CROWDED, links, to_bases
from clausebook.families.terms import Member
from clausebook.families.weighing import Link
from clausebook.store import sides
from clausebook.store.database import AMONG, Transaction, as_json
from clausebook.store.public import deadlines, in_force, members, risks
from clausebook.store.public.columns import NAME, PATH, SCHEMA, Column, Table, fill
from clausebook.store.results import StoredSchema

_EDITS = (Action.REPLACE, Action.REWRITE)
_LINK_TYPES = dict.fromkeys(("path", "parent", "reason"), "VARCHAR") | {"confidence": "DOUBLE"}
_AMENDMENT_TYPES = dict.fromkeys(
    ("path", "name", "schema", "title", "parent_path", "parent_name", "reason", "kind"), "VARCHAR"
) | {
    "effective_date": "DATE",
    "confidence": "DOUBLE",
    "number": "INTEGER",
    "applied": "BOOLEAN",
    "clauses": "VARCHAR[]",
}

_LINKS = Table.internal(
    "links", "What each file recites, before chains are followed.", _LINK_TYPES, "temp.links"
)
_AMENDMENTS = Table(
    "amendments",
    "Each amendment with its base. It has several rows if several match equally well.",
    (
        PATH,
        NAME,
        SCHEMA,
        Column("title", "The amendment's title."),
        Column("effective_date", "When the amendment takes effect."),
        Column("parent_path", "The contract that it changes. NULL if none was found."),
        Column("parent_name", "That file's name."),
        Column("confidence", "From 0 to 1: a ranking of the signs in `reason`, not a probability."),
        Column("reason", "What links the two."),
        Column("kind", "amendment, restatement, termination or assignment."),
        Column("number", "Its number in its chain, if it has one."),
        Column("applied", "The link is clear, so its changes are in `in_force`."),
        Column("clauses", "The numbers of the base's clauses that it edits."),
    ),
    "temp.amendment_rows ORDER BY path, schema, parent_path",
)
_TYPES = {
    "links": _LINK_TYPES,
    "amendment_rows": _AMENDMENT_TYPES,
    "deadline_rules": deadlines.RULE_TYPES,
    **in_force.TYPES,
}


def tables(schemas: Sequence[StoredSchema]) -> list[Table]:
    """They are made empty, and filled by `work_out_all`."""
    return [_LINKS, _AMENDMENTS, deadlines.RULES, *in_force.tables(schemas)]


def prepare(tx: Transaction, schemas: Sequence[StoredSchema]) -> None:
    members.prepare(tx, schemas)
    own = [
        *sides.own_parties(tx),
        *(name for each in schemas for name in each.settings.get("own_parties") or ()),
    ]
    fill(tx, "own", {"name": "VARCHAR"}, [{"name": name} for name in own])
    for name, types in _TYPES.items():
        fill(tx, name, types, [])


def work_out_all(tx: Transaction, schemas: Sequence[StoredSchema]) -> None:
    if tx.value("SELECT bool_or(recites) FROM draft.internal.members"):
        _note_crowded_keys(tx, 0)
        _link(tx, "true", f"recites OR path IN ({_sharing_a_key('draft.internal.members WHERE recites')})")
    _work_out(tx, schemas, "true")


def note_changes(tx: Transaction) -> None:
    """Before the draft gets the new members: keeps the identities that differ, as they were and as they are."""
    columns = "SELECT path, identity, keys FROM"
    old, new = f"({columns} draft.internal.members WHERE path IN (FROM changed))", f"({columns} temp.members)"
    tx.run(f"CREATE TEMP TABLE link_changes AS ({old} EXCEPT {new}) UNION ALL ({new} EXCEPT {old})")


def work_out_changed(tx: Transaction, schemas: Sequence[StoredSchema], paths: Sequence[str]) -> None:
    moved = set(paths)
    if changes := tx.value("SELECT count(*) FROM link_changes"):
        _note_crowded_keys(tx, changes)
        tx.run(
            "CREATE TEMP TABLE relinked AS SELECT path, keys FROM link_changes UNION ALL "
            "SELECT path, keys FROM draft.internal.members WHERE recites AND path IN "
            f"({_sharing_a_key('link_changes')})"
        )
        relinked = "path IN (SELECT path FROM relinked)"
        moved |= _link(tx, relinked, f"{relinked} OR path IN ({_sharing_a_key('relinked')})")
    affected = _connected(tx, moved)
    fill(tx, "affected", {"path": "VARCHAR"}, [{"path": path} for path in affected])
    _work_out(tx, schemas, "path IN (FROM affected)")


def _sharing_a_key(source: str) -> str:
    return (
        "SELECT path FROM (SELECT path, unnest(keys) AS key FROM draft.internal.members) "
        f"WHERE key IN (SELECT unnest(keys) FROM {source} EXCEPT FROM crowded)"
    )


def _note_crowded_keys(tx: Transaction, changes: int) -> None:
    """Those that tell nothing, and told nothing before the changes. A hash, which a person links by, always counts."""
    tx.run(
        "CREATE OR REPLACE TEMP TABLE crowded AS SELECT key FROM "
        "(SELECT unnest(keys) AS key FROM draft.internal.members WHERE NOT recites) "
        f"GROUP BY key HAVING count(*) > {CROWDED + changes} AND NOT regexp_full_match(key, '[0-9a-f]{{64}}')"
    )


def _link(tx: Transaction, chosen: str, candidates: str) -> set[str]:
    """Links the chosen files among the candidates, both tests of a path. Gives both ends of each changed link."""
    among = members.identities(tx, candidates)
    wanted = {
        path for (path,) in tx.rows(f"SELECT path FROM draft.internal.members WHERE recites AND {chosen}")
    }
    before, crowded = _stored_links(tx, chosen), {key for (key,) in tx.rows("FROM crowded")}
    found = [*links((each for each in among if each.path in wanted), among, crowded)]
    fill(tx, "links", _LINK_TYPES, [asdict(link) for link in found])
    _replace(tx, _LINKS, chosen)
    return {path for link in {*before} ^ {*found} for path in (link.path, link.parent) if path}


def _stored_links(tx: Transaction, test: str) -> list[Link]:
    sql = f"SELECT path, parent, confidence, reason FROM draft.internal.links WHERE {test} ORDER BY path, parent"
    return [Link(*row) for row in tx.rows(sql)]


def _connected(tx: Transaction, paths: set[str]) -> set[str]:
    sql = f"SELECT path, parent FROM draft.internal.links WHERE path {AMONG} OR parent {AMONG}"
    reached = new = {*paths}
    while new:
        ends = tx.rows(sql, *[as_json(sorted(new))] * 2)
        new = {path for link in ends for path in link if path} - reached
        reached = reached | new
    return reached


def _work_out(tx: Transaction, schemas: Sequence[StoredSchema], test: str) -> None:
    files = members.load(tx, test)
    linked = to_bases({path: each.identity for path, each in files.items()}, _stored_links(tx, test))
    related = {path for link in linked for path in (link.path, link.parent) if path}
    files = members.with_terms(
        tx,
        files,
        sorted(related | {path for path, each in files.items() if each.said}),
        members.rules_of(schemas),
    )
    found = [*families(files, linked)]
    own = [name for (name,) in tx.rows("FROM temp.own")]
    fill(
        tx,
        "amendment_rows",
        _AMENDMENT_TYPES,
        [row for link in linked for row in _amendment_rows(link, files)],
    )
    fill(tx, "deadline_rules", deadlines.RULE_TYPES, [row for each in found for row in _rule_rows(each, own)])
    in_force.prepare(tx, found)
    risks.follow(tx, found, None if test == "true" else test)
    for table in tables(schemas):
        if table is not _LINKS:
            _replace(tx, table, test)


def _replace(tx: Transaction, table: Table, test: str) -> None:
    tx.run(f"DELETE FROM draft.{table.place} WHERE {test}; INSERT INTO draft.{table.place} {table.select}")


def _rule_rows(family: Family, own: Sequence[str]) -> Iterable[Mapping[str, object]]:
    for signed in family.base.contracts:
        contract, rules = family.deadlines(signed)
        for number, rule in enumerate(rules):
            yield deadlines.rule_row(number, contract, rule) | {"about": family.about(own)}


def _amendment_rows(link: Link, files: Mapping[str, Member]) -> Iterable[Mapping[str, object]]:
    member = files[link.path]
    identity, parent = member.identity, files.get(link.parent or "")
    if not (identity.recital and identity.amends):
        return
    reason = link.reason
    if parent and link.is_contradicted:
        reason = f"Its base may be absent. The nearest is {parent.name}: {reason[0].lower()}{reason[1:]}"
        parent = None
    for schema in (contract.schema for contract in member.contracts):
        yield {
            "path": member.path,
            "name": member.name,
            "schema": schema,
            "title": identity.title,
            "effective_date": identity.day,
            "parent_path": parent and parent.path,
            "parent_name": parent and parent.name,
            "confidence": link.confidence if parent else None,
            "reason": reason,
            "kind": identity.recital.kind,
            "number": identity.recital.number,
            "applied": link.is_sure,
            "clauses": [
                *dict.fromkeys(
                    clause for each in member.changes if each.action in _EDITS for clause in each.sections
                )
            ],
        }
