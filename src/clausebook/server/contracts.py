"""The tools that read contracts. A tool's docstring is what a model is told of it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from clausebook.documents.document import Document
from clausebook.documents.passages import passages
from clausebook.documents.workers import Workers
from clausebook.errors import UsageError
from clausebook.facts import Json, State
from clausebook.memory.meaning import Meaning
from clausebook.memory.search import ClauseSearch, Hit
from clausebook.server.paging import Offset, Result, brief, filled, page_of, paged
from clausebook.store import contracts, files, guarded
from clausebook.store.database import Database, Transaction
from clausebook.store.files import File, FileStatus

_LONG_LIST = 6
_DEEPEST_SEARCH = 200


class Contracts:
    def __init__(self, database: Database, meaning: Meaning, workers: Workers, caps: guarded.Caps) -> None:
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
        return filled(note=note) | paged("hits", hits, offset, limit)

    def get_contract(
        self,
        contract: Annotated[str, Field(description="Its file name, path or id.")],
        part: Literal["facts", "text"] = "facts",
        field: Annotated[str, Field(description="Only this field's facts.")] = "",
        page: Annotated[int, Field(ge=0, description="Only this page's text.")] = 0,
        offset: Offset = 0,
    ) -> Result:
        """One contract's extracted facts (parties, dates, risks, obligations) with quote and page, or its text.
        Use it when you know which contract. A fact that is not_found may still be in the text.
        """
        with self._database.transaction() as tx:
            file = one_file(tx, contract)
            about = filled(file=file.name, id=contracts.id_of(file), path=file.path)
            if file.status is not FileStatus.READ:
                return about | filled(status=file.status, reason=file.reason or "No run has read it yet.")
            document, facts = files.load_document(tx, file), contracts.facts_of(tx, file)
            records = [filled(**record) for record in contracts.records_of(tx, file)]
        about |= filled(pages=document.pages, notes=[*document.notes])
        if part == "text" or page:
            if page > (document.pages or 0):
                has = f"{document.pages} pages" if document.pages else "no fixed pages: leave page out"
                raise UsageError(f"{file.name} has {has}.")
            pieces = [piece for piece in _pieces(document) if page in (0, piece.get("page"))]
            return about | page_of("passages", pieces, offset)
        sizes = Counter(fact["field"] for fact in facts)
        if field and field not in sizes:
            raise UsageError(f"{file.name} has no field {field}. It has: {', '.join(sizes) or 'none yet'}.")
        # Long lists go last, so that the first page has the key terms.
        chosen = sorted(
            (fact for fact in facts if field in ("", fact["field"])),
            key=lambda fact: (fact["schema"] != facts[0]["schema"], max(sizes[fact["field"]], _LONG_LIST)),
        )
        shown = [*_quoted_once(_fact(fact, len(records) > 1) for fact in chosen[offset:])]
        about |= {"records": records, "fields": dict(sizes), "total": len(chosen)}
        return about | paged("facts", shown, offset)

    def query_sql(self, sql: str, offset: Offset = 0) -> Result:
        """Run one DuckDB SELECT on the results. Use it to count, filter, sort or list across contracts.
        Tables, each with name (the file): contract(title, parties, party_b, effective_date, expiry_date, term,
        governing_law, contract_value, risk_level, status), facts(field, value, state, quote, page),
        obligations(text, kind, deadline, page), risks(rule, severity, reason, page), deadlines(kind, due_date,
        days_left, certainty, page), review_queue, documents. SHOW TABLES and DESCRIBE give the rest. NULL means
        unknown. Select name and page to cite them, and use ORDER BY when paging.
        """
        workspace = self._database.workspace
        rows = guarded.select(self._workers, workspace, sql, offset, self._caps)
        note = "A run is going on. These tables follow it about once a minute."
        return ({"note": note} if workspace.is_running() else {}) | paged(
            "rows", rows, offset, guarded.MOST_ROWS
        )


def one_file(tx: Transaction, name: str) -> File:
    found = contracts.called(tx, name)
    if not found:
        near = ", ".join(contracts.names_like(tx, name[:200], 5)) or "none, as the workspace is empty"
        raise UsageError(f"There is no contract {name[:200]}. The nearest names are: {near}.")
    if len({file.sha256 for file in found}) > 1:
        paths = ", ".join(file.path for file in found[:10])
        raise UsageError(f"{len(found)} files are called {name}. Give a path, such as: {paths}")
    return found[0]


def _hit(tx: Transaction, hit: Hit) -> Result:
    # A passage may begin on the page before its match, so only a short one is given whole.
    whole = len(hit.text) <= 2 * len(hit.match) + 200
    return filled(
        file=hit.name,
        id=next(map(contracts.id_of, contracts.called(tx, hit.path)), None),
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
    clauses = {passage.start: passage.clause for passage in passages(document)}
    clause = None
    for start, end in pairwise(sorted({0, *clauses, *document.page_starts, len(document.text)})):
        clause = clauses.get(start, clause)
        if text := document.text[start:end].strip():
            yield filled(page=document.page_at(start), clause=clause, text=text)
