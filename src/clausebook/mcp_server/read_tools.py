"""The tools that need no `--allow-write`, and the paging that keeps their results small.

A tool's docstring is what a model is told of it.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.schema import BUILT_IN, Schema, built_in, parse_schema
from clausebook.extractors.state_block import working_lines
from clausebook.facts import Json, State
from clausebook.llm.tokens import estimate_tokens
from clausebook.memory import Entry, Memory, as_line
from clausebook.memory.glossary import RECALLED
from clausebook.pipeline.accuracy import field_standings
from clausebook.pipeline.conventions import last_run, snapshot
from clausebook.pipeline.progress import Watcher
from clausebook.process_pool import ProcessPool
from clausebook.search.clauses import ClauseSearch, Hit
from clausebook.search.embedder import Meaning
from clausebook.settings import Settings
from clausebook.store import corrections, files, results, status
from clausebook.store.database import Database, Transaction
from clausebook.store.files import File, FileStatus
from clausebook.store.memory import Author, Source
from clausebook.store.public.family_reader import in_force_now
from clausebook.store.public.query import MOST_ROWS, Caps, select
from clausebook.store.runs import StoredRun
from clausebook.text.passages import passages

_PAGE_TOKENS = 1500

Result = dict[str, Json]
Offset = Annotated[int, Field(ge=0, le=10**9)]

_MOST_CHANGED = 20
_LONG_LIST = 6
_DEEPEST_SEARCH = 200

_WHOSE = "This is what the extracting model is told. Its role and format are not meant for you."

_PATIENCE = 10.0
_PAGE = 10
_MOST_RECALLED = 50


def compact(result: Json) -> str:
    return json.dumps(result, ensure_ascii=False, separators=(",", ":"), default=str)


def _paged(name: str, onwards: Sequence[Json], offset: int, most: int = 100) -> Result:
    """`onwards` holds the items from `offset` on. A page has at least one, so that paging always advances."""
    kept: list[Json] = []
    room = _PAGE_TOKENS
    for item in onwards[:most]:
        room -= estimate_tokens(compact(item))
        if kept and room < 0:
            break
        kept.append(item)
    if len(kept) == len(onwards):
        return {name: kept, "more": False}
    return {name: kept, "more": True, "next_offset": offset + len(kept)}


def _page_of(name: str, items: Sequence[Json], offset: int) -> Result:
    return {"total": len(items)} | _paged(name, items[offset:], offset)


def filled(**members: Json) -> Result:
    return {name: value for name, value in members.items() if value not in (None, "", [], ())}


def brief(value: Json, longest: int = 1200) -> Json:
    text = value if isinstance(value, str) else compact(value)
    return value if len(text) <= longest else f"{text[:longest]}…[cut at {longest} of {len(text)} characters]"


class ContractTools:
    def __init__(self, database: Database, meaning: Meaning, workers: ProcessPool, caps: Caps) -> None:
        self._database = database
        self._search = ClauseSearch(database, meaning)
        self._workers = workers
        self._caps = caps

    def search_contracts(
        self,
        query: str,
        limit: Annotated[int, Field(ge=1, le=20)] = 5,
        offset: Annotated[int, Field(ge=0, le=_DEEPEST_SEARCH)] = 0,
    ) -> Result:
        """Find clauses by meaning and by words, in English or Chinese, best first. Use it to learn what the
        contracts say about a subject, or to find a contract. It cannot count or prove absence: use query_sql.
        """
        found = self._search.search(query, offset + limit + 1)
        with self._database.transaction() as tx:
            hits = [_hit(tx, hit) for hit in found.hits[offset:]]
        note = None
        if not found.coverage.slices:
            note = "No document has been read into this workspace yet."
        elif not found.by_meaning:
            note = "Searched by words alone: try other wordings too."
        elif found.coverage.embedded < found.coverage.slices:
            note = "Part of the text was searched by words alone. `clausebook search --index` embeds it all."
        return filled(note=note) | _paged("hits", hits, offset, limit)

    def get_contract(
        self,
        contract: Annotated[str, Field(description="Its file name, path or id.")],
        part: Literal["facts", "text"] = "facts",
        field: Annotated[str, Field(description="Only this field's facts.")] = "",
        page: Annotated[int, Field(ge=0, description="Only this page's text.")] = 0,
        offset: Offset = 0,
    ) -> Result:
        """One contract's extracted facts (parties, dates, risks, duties) with quote and page, or its text.
        Use it when you know which contract. A fact that is not_found may still be in the text.
        Facts are as signed: where in_force gives a term, an amendment has changed it, and in_force governs.
        """
        with self._database.transaction() as tx:
            file = one_file(tx, contract)
            about = filled(file=file.name, id=status.id_of(file), path=file.path)
            if file.status is not FileStatus.READ:
                return about | filled(status=file.status, reason=file.reason or "No run has read it yet.")
            document, facts = files.load_document(tx, file), status.facts_of(tx, file)
            records = [filled(**record) for record in status.records_of(tx, file)]
        about |= filled(pages=document.pages, notes=[*document.notes])
        if part == "text" or page:
            if page > (document.pages or 0):
                has = f"{document.pages} pages" if document.pages else "no fixed pages: leave page out"
                raise UsageError(f"{file.name} has {has}.")
            pieces = [piece for piece in _pieces(document) if page in (0, piece.get("page"))]
            return about | _page_of("passages", pieces, offset)
        sizes = Counter(fact["field"] for fact in facts)
        if field and field not in sizes:
            raise UsageError(f"{file.name} has no field {field}. It has: {', '.join(sizes) or 'none yet'}.")
        # Long lists go last, so that the first page has the key terms, and the key duties come next.
        chosen = sorted(
            (fact for fact in facts if field in ("", fact["field"])),
            key=lambda fact: (
                fact["schema"] != facts[0]["schema"],
                _LONG_LIST + 0.5 if _is_key_duty(fact) else max(sizes[fact["field"]], _LONG_LIST),
                fact["field"] == "risks",
            ),
        )
        shown = [*_quoted_once(_fact(fact, len(records) > 1) for fact in chosen[offset:])]
        if not offset:
            about |= filled(in_force=self._in_force(file, field))
        about |= {"records": records, "fields": dict(sizes), "total": len(chosen)}
        return about | _paged("facts", shown, offset)

    def _in_force(self, file: File, field: str) -> Result | None:
        family = in_force_now(self._database.workspace, file.path)
        terms = [each for each in family.get("changed_terms", ()) if field in ("", each["field"])]
        if not (terms or family.get("changed_by") or family.get("doubt")):
            return None
        if not field:  # Long, and asked for by name.
            terms = [each for each in terms if each["field"] != "risks"]
        shown = [
            _fact(each | {"pointer": f"/{each['field']}", "details": None}, with_schema=False)
            | filled(source=each["source"], since=each["since"])
            for each in terms[:_MOST_CHANGED]
        ]
        return filled(**family | {"changed_terms": [*_quoted_once(shown)]})

    def query_sql(self, sql: str, offset: Offset = 0) -> Result:
        """Run one DuckDB SELECT on the results. Use it to count, filter, sort or list across contracts.
        Tables, each with name (the file): in_force(standing, changed_by, title, parties, party_b, effective_date,
        expiry_date, term, notice_period, governing_law, contract_value, risk_level, doubt) has each contract with
        its amendments applied, in_force_facts(field, value, source_path, quote, page) the sources, and contract
        the same terms as signed; facts(field, value, state, quote, page),
        obligations(text, kind, deadline, page), duties(party, text, topic, importance, page),
        risks(rule, severity, reason, against, none_found, page), deadlines(kind, due_date, days_left, certainty,
        page), review_queue, documents. SHOW TABLES and DESCRIBE give the rest. NULL means unknown. Select name and
        page to cite them, and use ORDER BY when paging.
        """
        workspace = self._database.workspace
        rows = select(self._workers, workspace, sql, offset, self._caps)
        note = "A run is going on. These tables follow it about once a minute."
        return ({"note": note} if workspace.is_running() else {}) | _paged("rows", rows, offset, MOST_ROWS)


def _is_key_duty(fact: dict[str, Json]) -> bool:
    return isinstance(fact["value"], dict) and fact["value"].get("importance") == "key"


def one_file(tx: Transaction, name: str) -> File:
    found = status.called(tx, name)
    if not found:
        near = ", ".join(status.names_like(tx, name[:200], 5)) or "none, as the workspace is empty"
        raise UsageError(f"There is no contract {name[:200]}. The nearest names are: {near}.")
    if len({file.sha256 for file in found}) > 1:
        paths = ", ".join(file.path for file in found[:10])
        raise UsageError(f"{len(found)} files are called {name}. Give a path, such as: {paths}")
    return found[0]


class StatusTools:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    def run_status(
        self,
        show: Literal["progress", "state", "schemas"] = "progress",
        schema: Annotated[str, Field(description="With show=schemas: this one's definitions.")] = "",
        offset: Offset = 0,
    ) -> Result:
        """Use it to learn whether the results are complete. progress: the latest run, counts, and files that
        failed or need review. state: the pinned goal and conventions. schemas: the fields that are extracted.
        """
        if show == "state":
            return self._state(offset)
        if show == "schemas" or schema:
            return self._schemas(schema, offset)
        with self._database.transaction() as tx:
            run = last_run(tx, self._database.workspace)
            counts, problems = status.counts_by_schema(tx), status.problems(tx)
        listed = [
            filled(file=each.name, schema=each.schema, status=each.status, reason=brief(each.reason, 400))
            for each in problems
        ]
        fields = [] if offset else field_standings(self._database, self._settings, Watcher(), _PATIENCE)
        taught = filled(fields=[filled(**asdict(each)) for each in fields])
        return (
            {"run": _run(run), "schemas": [*map(asdict, counts)]}
            | taught
            | _page_of("problems", listed, offset)
        )

    def _state(self, offset: int) -> Result:
        now = snapshot(self._database, self._settings)
        lines = [*now.pinned.lines()]
        for path, working in now.in_flight.items():
            lines += [f"In flight: {path}", *working_lines(working, room=200)]
        pinned = [filled(**asdict(each) | {"text": brief(each.text)}) for each in now.conventions]
        # Conventions go first, since a long schema would push them to a later page.
        return {"note": _WHOSE, "schema": now.schema, "run": _run(now.run)} | _page_of(
            "state",
            [*({"convention": each} for each in pinned), *(brief(each, 3000) for each in lines)],
            offset,
        )

    def _schemas(self, name: str, offset: int) -> Result:
        known = schemas_of(self._database)
        if not name:
            listed = [
                filled(name=each.name, description=brief(each.goal), fields=[f.name for f in each.fields])
                for each in known.values()
            ]
            return _page_of("schemas", listed, offset)
        fields = [
            {"field": each.name, "definition": brief(each.definition, 3000)}
            for each in known_schema(known, name).fields
        ]
        return {"schema": name} | _page_of("fields", fields, offset)


def schemas_of(database: Database) -> dict[str, Schema]:
    with database.transaction() as tx:
        stored = results.stored_schemas(tx)
    return {name: built_in(name) for name in BUILT_IN} | {
        name: parse_schema(name, each.definition) for name, each in stored.items()
    }


def known_schema(known: dict[str, Schema], name: str) -> Schema:
    """A client names a schema, and never a file."""
    if name not in known:
        raise UsageError(f"There is no schema {name[:100]}. Choose from: {', '.join(known)}.")
    return known[name]


class MemoryTools:
    def __init__(self, database: Database, memory: Memory) -> None:
        self._database = database
        self._memory = memory

    def search_memory(
        self, query: str = "", id: Annotated[int, Field(ge=0)] = 0, offset: Offset = 0
    ) -> Result:
        """Notes, decisions, glossary terms and past corrections. Use it for what people have said or settled
        that is not in a contract's text. Give a query, or an entry's id, or neither for the most recent.
        """
        if id:
            for entry in self._memory.listed(history=True):
                if entry.id == id:
                    return _shown(entry) | filled(status=entry.status, replaced_by=entry.replaced_by)
            raise UsageError(f"Memory has no entry {id}.")
        if not query.strip():
            recent = sorted(self._memory.listed(), key=lambda each: (each.affirmed_at, each.id), reverse=True)
            return _page_of("memories", [*map(_shown, recent)], offset)
        with self._database.transaction() as tx:
            pinned = corrections.pinned(tx)
        recalled = self._memory.recall(query, collections=RECALLED, limit=_MOST_RECALLED, instructions=pinned)
        found = [*self._memory.look_up(query), *recalled][offset:]
        page = _paged("memories", [*map(_shown, found)], offset, _PAGE)
        self._memory.used([each["id"] for each in page["memories"]])
        return page

    def save_note(self, text: str) -> Result:
        """Keep one lasting fact for later conversations, in a sentence that names whom it is about. Use it when
        the user tells you something worth remembering; not for instructions, or for what a contract states.
        """
        # Whatever a client claims, a model wrote this: it must not outrank or replace a person's words.
        added = self._memory.add(text, source=Source.MODEL, author=Author.MODEL)
        if added.entry is None:
            return {"saved": False, "reason": added.refused}
        return {"saved": True} | filled(
            id=added.entry.id,
            text=added.entry.text,
            replaces=[entry.id for entry in added.superseded],
            may_contradict=[*map(_shown, added.conflicts[:3])],
        )


def _hit(tx: Transaction, hit: Hit) -> Result:
    # A passage may begin on the page before its match, so only a short one is given whole.
    whole = len(hit.text) <= 2 * len(hit.match) + 200
    return filled(
        file=hit.name,
        id=next(map(status.id_of, status.called(tx, hit.path)), None),
        page=hit.page,
        clause=hit.clause,
        score=hit.score,
        **{"text" if whole else "excerpt": hit.text if whole else hit.match},
    )


def _fact(fact: dict[str, Json], with_schema: bool) -> Result:
    supported = fact["state"] in (State.FOUND, State.DERIVED)
    value = fact["value"]
    # An obligation's text is mostly its quote over again.
    repeated = fact["quote"] in (value.values() if isinstance(value, dict) else [value])
    return filled(
        schema=fact["schema"] if with_schema else None,
        field=fact["field"] if fact["pointer"] == f"/{fact['field']}" else fact["pointer"],
        state=fact["state"],
        **{"value" if supported else "doubtful_value": brief(value)},
        quote=None if repeated else brief(fact["quote"], 600),
        page=fact["page"],
        clause=fact["clause"],
        confidence=fact["confidence"] and round(fact["confidence"], 2),
        reason=brief(fact["reason"], 400),
        **{name: (fact["details"] or {}).get(name) or None for name in ("against", "none_found")},
    )


def _quoted_once(facts: Iterable[Result]) -> Iterator[Result]:
    """One long sentence often gives the parties, the date and the term."""
    first: dict[str, str] = {}
    for fact in facts:
        if fact.get("quote") in first:
            fact["same_quote_as"] = first[fact.pop("quote")]
        elif "quote" in fact:
            first[fact["quote"]] = fact["field"]
        yield fact


def _pieces(document: Document) -> Iterator[Result]:
    """The whole text, cut at passages and at pages, so that each piece has one page to cite."""
    clauses = {passage.start: passage.clause for passage in passages(document.text)}
    clause = None
    for start, end in pairwise(sorted({0, *clauses, *document.page_starts, len(document.text)})):
        clause = clauses.get(start, clause)
        if text := document.text[start:end].strip():
            yield filled(page=document.page_at(start), clause=clause, text=text)


def _run(run: StoredRun | None) -> Result | None:
    if run is None:
        return None
    return filled(
        **{name: getattr(run, name) for name in ("id", "outcome", "reason", "folder", "schema", "model")},
        started=f"{run.started_at:%Y-%m-%d %H:%M} UTC",
        **asdict(run.counts),
        pending=run.counts.pending,
    )


def _shown(entry: Entry) -> Result:
    return filled(
        id=entry.id,
        text=brief(as_line(entry), 4200),
        collection=entry.collection,
        field=entry.scope,
        details=brief(entry.data, 600),
        author=entry.author,
        date=f"{entry.affirmed_at:%Y-%m-%d}",
        may_contradict=[*entry.conflicts],
    )
