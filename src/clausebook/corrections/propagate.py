"""Commits corrections or their undoing, together with the records that they change.

The records are made first, with the database left to others. One short transaction then saves it all, unless
another person or a run has changed what they were made from.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from clausebook.corrections import similar
from clausebook.corrections.apply import StandingCorrections, casts_doubt
from clausebook.corrections.findings import FindingsLoader, StoredFindings
from clausebook.record import result_of
from clausebook.store import corrections, files, results, similar_contracts
from clausebook.store.corrections import Correction
from clausebook.store.database import Database, Transaction
from clausebook.store.files import File
from clausebook.store.public.results_file import ResultsFile
from clausebook.store.results import RemadeResult, StoredSchema


@dataclass(frozen=True)
class _Remade:
    schema: StoredSchema
    remade: RemadeResult
    sent_to_review: bool


def commit(
    loader: FindingsLoader, said: Sequence[Correction], undo: bool = False
) -> tuple[Sequence[Correction], list[str]]:
    """Gives the corrections with their ids, and the paths of the other contracts that they send to review."""
    while (committed := _try_to_commit(loader, said, undo)) is None:
        pass
    said, remade, late = committed
    # A run finished these meanwhile, without the correction. What it finishes from now on has it.
    while late:
        with loader.database.transaction() as tx:
            revision = corrections.current_revision(tx)
        more = [_remake(each, said) for each in loader.of(late, StandingCorrections())]
        with loader.database.transaction() as tx:
            if revision == corrections.current_revision(tx):
                _save(loader.database, tx, more)
                remade, late = remade + more, []
    return said, sorted({each.remade.file.path for each in remade if each.sent_to_review})


def _try_to_commit(
    loader: FindingsLoader, said: Sequence[Correction], undo: bool
) -> tuple[Sequence[Correction], list[_Remade], list[File]] | None:
    database = loader.database
    with database.transaction() as tx:
        revision, last_result = corrections.current_revision(tx), results.last_id(tx)
        before = corrections.standing(tx)
        if undo:
            after = corrections.standing(tx, without=[each.id for each in said])
        else:
            said = corrections.with_ids(tx, said)
            replaced = {each.subject for each in said}
            after = [*reversed(said), *(each for each in before if each.subject not in replaced)]
        own, fields = corrections.files_of(tx, said), {each.field for each in said}
        old_ids, new_ids = {each.id for each in before}, {each.id for each in after}
        doubted: set[str] = set()
        for field in fields:
            ended = [similar.doubt(c) for c in before if c.id not in new_ids and c.field == field]
            doubted.update(similar_contracts.with_reason(tx, field, ended))
    standing = StandingCorrections(assumed=after)
    with ThreadPoolExecutor(1) as thread:  # The search goes on while a worker starts and runs the rules.
        search = thread.submit(
            _suspects, database, [c for c in after if c.id not in old_ids and casts_doubt(c)]
        )
        remade = [_remake(each, said) for each in loader.of(own, standing)]
    with database.transaction() as tx:
        others = files.read_files_at(tx, {*search.result(), *doubted} - {file.path for file in own})
    remade += [
        _remake(each, said)
        for each in loader.of(others, standing)
        if each.file.path in doubted or fields.intersection(each.settled.doubted)
    ]
    with database.transaction() as tx:
        late = results.paths_changed_since(tx, last_result)
        if revision != corrections.current_revision(tx) or any(file.path in late for file in own):
            return None
        if not all(_is_current(tx, each) for each in remade if each.remade.file in own):
            return None
        (corrections.undo if undo else corrections.save)(tx, said)
        corrections.note_unremembered(tx, said)
        remade = [each for each in remade if each.remade.file.path not in late]
        _save(database, tx, remade)
        return said, remade, files.read_files_at(tx, late)


def _remake(found: StoredFindings, said: Sequence[Correction]) -> _Remade:
    settled, marks = found.settled, {similar.doubt(each) for each in said}
    result = result_of(found.job, found.document, settled)
    facts = [fact for name in settled.doubted for fact in settled.findings[name].facts]
    remade = RemadeResult(found.file, result, found.checkpoint_ids, settled.waits_for_a_run)
    return _Remade(found.job.stored_schema, remade, any(fact.reason in marks for fact in facts))


def _is_current(tx: Transaction, each: _Remade) -> bool:
    """A run may have got the same result from new checkpoints."""
    file = each.remade.file
    return results.checkpoint_ids(tx, [file], each.schema).get(file.path) == each.remade.checkpoint_ids


def _save(database: Database, tx: Transaction, remade: Sequence[_Remade]) -> None:
    by_schema = defaultdict(list)
    for each in remade:
        by_schema[each.schema.name].append(each)
    for group in by_schema.values():
        results.save_remade(tx, group[0].schema, [each.remade for each in group])
    ResultsFile(database.workspace).request()


def _suspects(database: Database, begun: Sequence[Correction]) -> set[str]:
    """The paths of the contracts that may read a clause as these corrected ones did. A quick, generous look."""
    paths: set[str] = set()
    for correction in begun:
        field = correction.field
        for clause in correction.misread:
            with database.transaction() as tx:
                quoted = similar_contracts.quoting(tx, field, similar.outline(clause), similar.LEAST_TO_PLACE)
                bare = similar_contracts.with_short_quote(tx, field, similar.LEAST_TO_PLACE)
            paths.update(*(own for quote, own in quoted.items() if similar.may_be_from(quote, [clause])))
            paths |= _having(database, bare, clause)
        if correction.overlooked:
            with database.transaction() as tx:
                lacking = similar_contracts.without_one_value(tx, field)
            for clause in correction.overlooked:
                paths |= _having(database, lacking, clause)
    return paths


def _having(database: Database, by_text: Mapping[int, Sequence[str]], clause: str) -> set[str]:
    passages = similar_contracts.passages(database, by_text, similar.outline(clause))
    return {path for text, paths in passages.items() if similar.place_of([clause], text) for path in paths}
