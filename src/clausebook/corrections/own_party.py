"""Sides across a workspace: proposes and accepts the user's own organisation, and keeps party B in a family."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from clausebook.corrections.apply import StandingCorrections
from clausebook.corrections.findings import FindingsLoader
from clausebook.errors import UsageError
from clausebook.extractors.sides import is_own, name_key, same_organisation
from clausebook.process_pool import ProcessPool
from clausebook.record import result_of
from clausebook.settings import Settings
from clausebook.store import files, results, sides
from clausebook.store.database import Database
from clausebook.store.public.publish import publish_changes
from clausebook.store.public.results_file import ResultsFile
from clausebook.store.public.sides import parties_by_path, party_b_of_bases
from clausebook.store.results import RemadeResult
from clausebook.summary import Proposal
from clausebook.workspace import Workspace, storable

_LEAST_CONTRACTS = 3
_LEAST_SHARE = 1 / 3
_CANDIDATES = 5
_LONGEST_CHAIN = 3


def propose(workspace: Workspace, paths: Collection[str], own: Sequence[str]) -> Proposal | None:
    """The organisation that is a party to much of these contracts, and to more than any other."""
    parties = [names for path, names in parties_by_path(workspace).items() if path in paths]
    # Those in which the user's side is known need no answer, and their counterparties are no candidates.
    unknown = [names for names in parties if not any(is_own(name, own) for name in names)]
    by_key: dict[str, set[int]] = defaultdict(set)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for number, names in enumerate(unknown):
        for name in sorted(names):
            by_key[name_key(name)].add(number)
            spellings[name_key(name)][name] += 1
    usual = {
        key: min(each, key=lambda name: (-each[name], name.isupper(), name))
        for key, each in spellings.items()
        if key
    }
    counts: dict[str, int] = {}
    for key in sorted(usual, key=lambda key: (-len(by_key[key]), -len(key), key))[:_CANDIDATES]:
        if not any(same_organisation(usual[key], name) for name in counts):
            alike = (by_key[other] for other in usual if same_organisation(usual[key], usual[other]))
            counts[usual[key]] = len(set[int]().union(*alike))
    (name, most), (_, next_most) = [*Counter(counts).most_common(2), ("", 0), ("", 0)][:2]
    if most > next_most and most >= max(_LEAST_CONTRACTS, _LEAST_SHARE * len(parties)):
        return Proposal(name, most, len(parties))
    return None


def accept(database: Database, settings: Settings, names: Sequence[str], undo: bool = False) -> int:
    """Keeps or drops these names, and makes again the records that have such a party. Gives how many have."""
    names = [" ".join(storable(name).split()) for name in names]
    if not all(map(name_key, names)):
        raise UsageError("Give your organisation's name as your contracts write it.")
    with database.transaction() as tx:
        held = sides.own_parties(tx)
        if undo and (unknown := [name for name in names if name_key(name) not in map(name_key, held)]):
            raise UsageError(f"{unknown[0]} was not accepted here. `clausebook own` lists those that were.")
        kept = [name for name in held if name_key(name) not in map(name_key, names)]
        sides.save_own_parties(tx, kept if undo else [*kept, *dict.fromkeys(names)])
    publish_changes(database)
    parties = parties_by_path(database.workspace)
    paths = {path for path, theirs in parties.items() if any(is_own(name, names) for name in theirs)}
    _remake(database, settings, paths)
    follow_bases(database, settings)
    return len(paths)


def follow_bases(database: Database, settings: Settings) -> None:
    """Gives each amendment the party B of its base, as last published."""
    for _ in range(_LONGEST_CHAIN):
        wanted = party_b_of_bases(database.workspace)
        with database.transaction() as tx:
            held = sides.inherited(tx)
        if held == wanted:
            return
        _remake(
            database, settings, {path for path in held | wanted if held.get(path) != wanted.get(path)}, wanted
        )


def _remake(
    database: Database,
    settings: Settings,
    paths: set[str],
    bases: Mapping[str, sides.Inherited] | None = None,
) -> None:
    """New `bases` are saved together with the records, so that a kill leaves both for the next time."""
    with database.transaction() as tx:
        chosen = files.read_files_at(tx, paths)
    with ProcessPool(1) as pool:
        by_schema = defaultdict(list)
        for found in FindingsLoader(database, settings, pool).of(chosen, StandingCorrections(bases=bases)):
            result = result_of(found.job, found.document, found.settled)
            remade = RemadeResult(found.file, result, found.checkpoint_ids, found.settled.waits_for_a_run)
            by_schema[found.job.schema.name].append((found.job.stored_schema, remade))
    with database.transaction() as tx:
        for group in by_schema.values():
            results.save_remade(tx, group[0][0], [remade for _, remade in group])
        if bases is not None:
            sides.save_inherited(tx, bases)
        ResultsFile(database.workspace).request()
    publish_changes(database)
