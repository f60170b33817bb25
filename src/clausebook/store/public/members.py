"""What each file brings to its family: what it is linked by, what it changes, and its deadlines' inputs.

The published file keeps these, so that one family can be worked out again without the private database.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter

from clausebook.deadlines.inputs import Contract
from clausebook.documents.document import Document
from clausebook.facts import Finding, Json, State
from clausebook.families.amendment import BY_A_MODEL, IN_FORCE, Quote
from clausebook.families.identity import Identity
from clausebook.families.reading import CLOSING, Ends, changes_of, identity_of, said_by_people
from clausebook.families.recitals import OPENING
from clausebook.families.terms import Cited, Member, RiskRule, Term
from clausebook.store.checkpoints import decode
from clausebook.store.database import AMONG, Transaction, as_json
from clausebook.store.public import deadlines
from clausebook.store.public.columns import Table, fill
from clausebook.store.results import StoredSchema

NOT_TERMS = "('obligations', 'duties')"
"""A family's duties are those of all its files, so these fields are not worked out."""

_TYPES = dict.fromkeys(("path", "identity", "member"), "VARCHAR") | {
    "keys": "VARCHAR[]",
    "recites": "BOOLEAN",
}
MEMBERS = Table.internal(
    "members", "What links and terms in force are worked out from.", _TYPES, "temp.members"
)

_FILES = f"""
    SELECT path, name, status, sha256, text_sha, coalesce(left(text, {OPENING}), ''),
        coalesce(right(text, {CLOSING}), ''), coalesce(length(text), 0)
    FROM texts RIGHT JOIN (
        SELECT c.path, c.name, arg_min(c.status, (c.schema <> 'contract', c.schema)) AS status, f.sha256,
            CASE WHEN count(result_id) > 0 THEN f.text_sha END AS text_sha
        FROM current_records c JOIN files f USING (path) WHERE path NOT IN (SELECT path FROM unchanged_members)
        GROUP BY c.path, c.name, f.sha256, f.text_sha
    ) USING (text_sha)
"""
_SAID = f"""
    SELECT f.path, c.field, c.finding, c.text_sha = f.text_sha FROM corrections c
    JOIN files f ON c.sha256 = f.sha256 OR c.text_sha = f.text_sha
    WHERE c.schema = '{IN_FORCE}' AND undone_at IS NULL ORDER BY c.id
"""
_READ_BY_A_MODEL = f"""
    SELECT path, finding, origin FROM findings JOIN (
        SELECT path, unnest(finding_ids) AS id FROM shown JOIN schemas k ON k.name = schema
        WHERE result_id IN (SELECT result_id FROM current_records) AND NOT json_exists(k.columns, '/{BY_A_MODEL}')
    ) USING (id) WHERE field = '{BY_A_MODEL}' ORDER BY id
"""
_CLAUSES = f"""
    SELECT path, field, finding FROM findings
    JOIN (SELECT path, unnest(finding_ids) AS id FROM shown WHERE path {AMONG}) USING (id)
    WHERE field {AMONG} ORDER BY path, field
"""
_DOCUMENTS = f"""
    SELECT path, text, layout->'page_starts' FROM texts
    JOIN (FROM files JOIN readings USING (sha256, reader, text_sha) WHERE path {AMONG}) USING (text_sha)
"""


@cache
def _adapters() -> tuple[TypeAdapter[Identity], TypeAdapter[Member]]:
    return TypeAdapter(Identity), TypeAdapter(Member)


def prepare(tx: Transaction, schemas: Sequence[StoredSchema]) -> None:
    """Makes the temporary table that `MEMBERS` selects from. Only amendments' whole texts are read."""
    contracts: dict[str, list[Contract]] = defaultdict(list)
    for schema in sorted(schemas, key=lambda each: each.name != "contract"):
        for contract in deadlines.contracts_under(tx, schema):
            contracts[contract.path].append(contract)
    said: dict[str, dict[str, Finding]] = defaultdict(dict)
    for path, field, encoded, same_text in tx.rows(_SAID):
        finding = decode(encoded)
        unquoted = tuple(replace(fact, span=None) for fact in finding.facts)
        said[path][field] = finding if same_text else replace(finding, facts=unquoted)
    by_a_model = {path: (decode(encoded), origin) for path, encoded, origin in tx.rows(_READ_BY_A_MODEL)}
    order = next(filter(None, (schema.settings.get("date_order") for schema in schemas)), None)
    tx.run(f"CREATE TEMP TABLE IF NOT EXISTS unchanged_members ({', '.join(map(' '.join, _TYPES.items()))})")
    members = {}
    for path, name, status, sha256, text_sha, *ends in tx.rows(_FILES):
        member = Member(Identity(path, text_sha or "", sha256 or ""), name, status, contracts[path])
        reading = by_a_model[path][0] if path in by_a_model else None
        members[path] = replace(member, identity=identity_of(member, Ends(*ends), said[path], reading, order))
    wanted = [path for path, member in members.items() if member.identity.amends or said[path]]
    clauses = _clauses_in(tx, wanted, rules_of(schemas))
    for path, text, page_starts in tx.rows(_DOCUMENTS, as_json(wanted)) if wanted else ():
        member, document = members[path], Document(text, tuple(json.loads(page_starts or "[]")))
        changes = changes_of(member.identity, document, by_a_model.get(path), order)
        members[path] = replace(
            member, changes=changes, clauses=clauses[path], said=[*said_by_people(said[path], document)]
        )
    of_identity, of_member = _adapters()
    rows = [
        {
            "path": path,
            "identity": of_identity.dump_json(member.identity).decode(),
            "member": of_member.dump_json(replace(member, identity=member.identity.without_text())).decode(),
            "keys": sorted(member.identity.keys),
            "recites": member.identity.recital is not None,
        }
        for path, member in sorted(members.items())
    ]
    fill(tx, "members", _TYPES, rows)
    tx.run("INSERT INTO temp.members BY NAME FROM unchanged_members SEMI JOIN current_records USING (path)")


def keep_unchanged(tx: Transaction) -> None:
    """Before the file is made afresh, so that an amendment is read once, and not at every publication."""
    tx.run(
        "CREATE TEMP TABLE unchanged_members AS FROM draft.internal.members ANTI JOIN changed USING (path)"
    )


def rules_of(schemas: Sequence[StoredSchema]) -> list[RiskRule]:
    """Those of the schema that a file's risks are taken from."""
    ordered = sorted(schemas, key=lambda each: (each.name != "contract", each.name))
    risks: Mapping[str, Json] = next(
        (each.columns["risks"] for each in ordered if "risks" in each.columns), {}
    )
    return [RiskRule(**rule) for rule in risks.get("rules", ())]


def _clauses_in(tx: Transaction, paths: Sequence[str], rules: Sequence[RiskRule]) -> dict[str, list[str]]:
    fields = [
        path.partition(".")[0] for rule in rules for path, _, operand in rule.when if operand == "absent"
    ]
    found: dict[str, list[str]] = defaultdict(list)
    for path, field, encoded in (
        tx.rows(_CLAUSES, as_json(paths), as_json(fields)) if paths and fields else ()
    ):
        found[path] += [field] if decode(encoded).value else []
    return found


def identities(tx: Transaction, test: str) -> list[Identity]:
    rows = tx.rows(f"SELECT identity FROM draft.internal.members WHERE {test} ORDER BY path")
    return [_adapters()[0].validate_json(encoded) for (encoded,) in rows]


def load(tx: Transaction, test: str) -> dict[str, Member]:
    rows = tx.rows(f"SELECT path, member FROM draft.internal.members WHERE {test} ORDER BY path")
    return {path: _adapters()[1].validate_json(encoded) for path, encoded in rows}


def with_terms(
    tx: Transaction, members: Mapping[str, Member], paths: Sequence[str], rules: Sequence[RiskRule]
) -> dict[str, Member]:
    """A field that several schemas have is taken from the first of them."""
    terms: dict[str, dict[str, Term]] = defaultdict(dict)
    sql = f"""
        SELECT path, field, value, state, quote, char_start, char_end, page, clause, pointer, confidence, origin, reason
        FROM draft.facts WHERE path {AMONG} AND field NOT IN {NOT_TERMS}
        QUALIFY dense_rank() OVER (PARTITION BY path, field ORDER BY schema <> 'contract', schema) = 1
        ORDER BY path, schema, position"""
    for path, field, value, state, *quote, pointer, confidence, origin, reason in (
        tx.rows(sql, as_json(paths)) if paths else ()
    ):
        within = "".join(f"/{step}" for step in pointer.split("/")[2:])
        cited = Cited(value and json.loads(value), State(state), path, Quote(*quote), within)
        terms[path][field] = (
            *terms[path].get(field, ()),
            replace(cited, confidence=confidence, origin=origin, reason=reason),
        )
    return {**members, **{path: replace(members[path], terms=terms[path], rules=rules) for path in paths}}
