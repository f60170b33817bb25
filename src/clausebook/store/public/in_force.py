"""The public `in_force` and `in_force_facts`.

The file holds a row for each stretch of time in which a contract's terms stay the same, and the views pick the
one for a day. Like the deadlines' SQL, theirs must be valid in DuckDB 1.1, and have no WITH.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from clausebook.facts import Json, pointer_to
from clausebook.families.amendment import ENDED
from clausebook.families.family import Family
from clausebook.families.history import Period
from clausebook.families.terms import Cited, value_of
from clausebook.store.database import Transaction, as_json
from clausebook.store.public.columns import (
    CITATION,
    CONFIDENCE,
    FIELD,
    NAME,
    OFFSETS,
    ORIGIN,
    POINTER,
    REASON,
    STATE,
    STATUS,
    Column,
    Macro,
    Table,
    fill,
    identifier,
    literal,
)
from clausebook.store.public.members import NOT_TERMS
from clausebook.store.public.schema_table import free_name, table_for, typed
from clausebook.store.results import StoredSchema

_TIME = dict.fromkeys(("valid_from", "valid_to"), "DATE")
_CITED = (
    dict.fromkeys(("path", "name", "field", "pointer", "value", "state", "quote", "clause"), "VARCHAR")
    | dict.fromkeys(("origin", "reason", "source_path"), "VARCHAR")
    | dict.fromkeys(("page", "char_start", "char_end"), "INTEGER")
    | {"confidence": "DOUBLE", "since": "DATE"}
)
_PERIOD = (
    dict.fromkeys(("path", "name", "status", "doubt", "part_of", "changed_values"), "VARCHAR")
    | dict.fromkeys(("changed_by", "changed_fields", "doubted_fields"), "VARCHAR[]")
    | dict.fromkeys(("first_day", "last_day", "known_until"), "DATE")
    | {"terminated": "BOOLEAN"}
    | _TIME
)
TYPES = {
    "periods": _PERIOD,
    "changed_facts": _CITED | _TIME,
    "family_doubts": _CITED | dict.fromkeys(("problem", "schema"), "VARCHAR"),
}

_PATH = Column("path", "The base contract's absolute path.")
_OWN_COLUMNS = (
    Column("changed_by", "The names of the files that have amended it so far, in order."),
    Column("changed_fields", "The terms that are no longer as signed, or may not be."),
    Column("doubted_fields", "Those of them that are in doubt or hidden. See in_force_facts."),
    Column("doubt", "What is missing from its family, such as an amendment or its own base."),
    Column(
        "part_of", "For a statement of work or a schedule, the path of the contract that it is made under."
    ),
    STATUS,
)


def tables(schemas: Sequence[StoredSchema]) -> list[Table]:
    joins = "".join(
        f" LEFT JOIN draft.main.{identifier(schema.name)} s{number} ON s{number}.path = p.path"
        for number, schema in enumerate(_in_order(schemas))
    )
    own = [Column(name, "Internal.", f"p.{name}") for name in _PERIOD if name != "changed_values"]
    about = "Each contract's terms, for each stretch of time in which they stay the same."
    return [
        Table(
            "terms",
            about,
            [*own, *_term_columns(schemas)],
            f"temp.periods p{joins} ORDER BY p.path, p.valid_from",
            is_internal=True,
        ),
        Table.internal(
            "changed_facts", "The terms that amendments change.", TYPES["changed_facts"], "temp.changed_facts"
        ),
        Table.internal(
            "family_doubts",
            "Links and terms in force to review.",
            TYPES["family_doubts"],
            "temp.family_doubts",
        ),
    ]


def views(schemas: Sequence[StoredSchema]) -> list[Table]:
    return [_in_force(schemas, "current_date"), _in_force_facts("current_date")]


def macros(schemas: Sequence[StoredSchema]) -> list[Macro]:
    day = "CAST(as_of AS DATE)"
    return [
        Macro("in_force_on", "as_of", "The terms in force on another day.", _in_force(schemas, day).select),
        Macro(
            "in_force_facts_on",
            "as_of",
            "Where the terms of another day come from.",
            _in_force_facts(day).select,
        ),
    ]


def prepare(tx: Transaction, families: Sequence[Family]) -> None:
    """Makes the temporary tables that `tables` select from."""
    rows: dict[str, list[Mapping[str, object]]] = {name: [] for name in TYPES}
    for family in families:
        head = {"path": family.base.path, "name": family.base.name}
        ends = [period.starts for period in family.periods[1:]]
        for period, end in zip(family.periods, [*ends, None], strict=True):
            time = {"valid_from": period.starts or date.min, "valid_to": end or date.max}
            rows["periods"].append(head | time | _period_row(family, period))
            rows["changed_facts"] += [
                head | time | _cited_row(name, each)
                for name, term in period.changed.items()
                for each in term
                if name != ENDED
            ]
        schema = next((each.schema for each in family.base.contracts), None)
        rows["family_doubts"] += [
            head | _cited_row(field, cited) | {"problem": problem, "schema": schema}
            for problem, field, cited in family.questions()
        ]
    for name, types in TYPES.items():
        fill(tx, name, types, rows[name])


def _period_row(family: Family, period: Period) -> dict[str, object]:
    life, changed = (
        family.life(period),
        {name: term for name, term in sorted(period.changed.items()) if name != ENDED},
    )
    return {
        **life._asdict(),
        "status": family.base.status,
        "doubt": " ".join(family.doubts) or None,
        "part_of": family.part_of,
        "changed_by": period.changed_by,
        "changed_fields": [*changed],
        "doubted_fields": [
            name for name, term in changed.items() if any(c.in_doubt or c.state.is_gap for c in term)
        ],
        "changed_values": as_json({name: value_of(term) for name, term in changed.items()}),
    }


def _cited_row(field: str | None, cited: Cited) -> dict[str, object]:
    return {
        **{name: getattr(cited, name) for name in ("state", "confidence", "origin", "reason", "since")},
        **{name: getattr(cited.quote, name) for name in ("page", "clause")},
        "field": field,
        "pointer": field and pointer_to(field) + cited.pointer,
        "value": None if cited.value is None else as_json(cited.value),
        "source_path": cited.source,
        "quote": cited.quote.text,
        "char_start": cited.quote.start,
        "char_end": cited.quote.end,
    }


def _in_order(schemas: Sequence[StoredSchema]) -> list[StoredSchema]:
    return sorted(schemas, key=lambda each: (each.name != "contract", each.name))


def _term_columns(schemas: Sequence[StoredSchema]) -> Iterator[Column]:
    """A column for each field of any schema. A file's value comes from the first schema that it was read under."""
    sources: dict[str, list[tuple[str, str]]] = {}
    about: dict[str, Mapping[str, Json]] = {}
    for number, schema in enumerate(_in_order(schemas)):
        for (name, column), stored in zip(
            schema.columns.items(), table_for(schema).columns[2:], strict=False
        ):
            if f"'{name}'" in NOT_TERMS:
                continue
            about[name] = about.get(name) or column
            if about[name]["type"] == column["type"]:
                sources.setdefault(name, []).append((f"s{number}", identifier(stored.name)))
    taken = {*_PERIOD, "standing"}
    for name, places in sources.items():
        changed = typed(
            f"nullif(json_extract(p.changed_values, {literal(pointer_to(name))}), 'null'::JSON)",
            about[name]["type"],
        )
        signed = " ".join(f"WHEN {table}.path IS NOT NULL THEN {table}.{column}" for table, column in places)
        sql = f"CASE WHEN list_contains(p.changed_fields, {literal(name)}) THEN {changed} {signed} END"
        yield Column(free_name(name, taken), about[name]["description"] or f"The field {name}.", sql)


def _in_force(schemas: Sequence[StoredSchema], day: str) -> Table:
    standing = f"""CASE
        WHEN last_day < {day} THEN CASE WHEN terminated THEN 'terminated' ELSE 'expired' END
        WHEN first_day > {day} THEN 'not_started'
        WHEN known_until >= {day} THEN 'active' ELSE 'unknown' END"""
    columns = (
        _PATH,
        NAME,
        Column("standing", "not_started, active, expired, terminated or unknown.", standing),
        _OWN_COLUMNS[0],
        *(Column(each.name, each.comment) for each in _term_columns(schemas)),
        *_OWN_COLUMNS[1:],
    )
    about = (
        "Each contract with its amendments applied, as of today. NULL may mean in doubt: see doubted_fields."
    )
    return Table("in_force", about, columns, f"internal.terms WHERE {_on(day)} ORDER BY path")


def _in_force_facts(day: str) -> Table:
    shared = "path, name, field, pointer, state, quote, page, clause, char_start, char_end, confidence, origin, reason"
    source = f"""(
        SELECT {shared}, value, path AS source_path, first_day AS since
        FROM facts JOIN (SELECT path, changed_fields, first_day FROM internal.terms WHERE {_on(day)}) USING (path)
        WHERE field NOT IN {NOT_TERMS} AND NOT list_contains(changed_fields, field)
        QUALIFY dense_rank() OVER (PARTITION BY path, field ORDER BY schema <> 'contract', schema) = 1
        UNION ALL
        SELECT {shared}, value::JSON, source_path, since FROM internal.changed_facts WHERE {_on(day)}
    )"""
    columns = (
        _PATH,
        NAME,
        FIELD,
        POINTER,
        Column(
            "value", "In force if found or derived. If unverified or conflicting, the last that was known."
        ),
        STATE,
        Column("source_path", "The file that it comes from, and that the quote is in."),
        Column("since", "The day from which it applies."),
        *CITATION,
        *OFFSETS,
        CONFIDENCE,
        ORIGIN,
        REASON,
    )
    return Table("in_force_facts", "Where each term in force comes from, as of today.", columns, source)


def _on(day: str) -> str:
    return f"valid_from <= {day} AND {day} < valid_to"
