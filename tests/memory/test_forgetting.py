import json
import threading
from datetime import timedelta

import pytest

from clausebook.errors import UsageError
from clausebook.memory import Memory
from clausebook.messages import Reply
from clausebook.store.checkpoints import keep_replies
from clausebook.store.conversations import Turn, add_turn
from clausebook.store.database import Database
from tests.memory.concepts import Concepts

SECRET = "Zyxwell plans to buy the 青鸾 quarry."


def traces(workspace, *needles):
    files = (path for path in workspace.folder.rglob("*") if path.is_file())
    return {path.name for path in files if any(needle in path.read_bytes() for needle in needles)}


def test_forget_leaves_no_trace_in_the_workspace(database, clock, note):
    embedder = Concepts()
    memory = Memory(database, embedder, clock)
    memory.retract(note(SECRET).entry.id)
    entry = note(SECRET, subject="Zyxwell quarry", data={"by": "Zyxwell"}).entry
    note("Acme pays net 30.")
    assert memory.recall("Zyxwell quarry")
    with database.transaction() as tx:
        keep_replies(tx, "engine", 1, [("text", "echo", Reply(json.dumps({"quotes": [SECRET]})))])
        keep_replies(tx, "engine", 1, [("text", "other", Reply("{}"))])
        add_turn(tx, "chat", Turn(1, "What of them?", f"I was told: {SECRET}"))
        (last_id,) = tx.new_ids()
    database.close()
    needles = (b"Zyxwell", "青鸾".encode(), embedder.embed([SECRET]).tobytes())
    assert traces(database.workspace, *needles) == {"store.duckdb", "memory.faiss"}

    assert Memory(database, clock=clock).forget(entry.id) == [1, 2]

    assert not traces(database.workspace, *needles)
    assert not memory.recall("Zyxwell")
    assert [each.id for each in memory.recall("Acme")] == [3]
    with database.transaction() as tx:
        assert tx.rows("SELECT key FROM replies") == [("other",)]
        assert tx.new_ids()[0] > last_id


def test_a_forgotten_id_is_not_given_out_again_and_the_old_value_stays_history(memory, note):
    note("Acme pays net 30.")
    memory.forget(note("Acme pays net 60.").entry.id)
    assert not memory.recall("Acme")
    assert note("Acme pays net 45.").entry.id == 3
    with pytest.raises(UsageError, match="no entry 9"):
        memory.forget(9)


def test_forgetting_loses_nothing_that_another_writer_commits(database, memory, note):
    doomed = [note(f"Crate{n} is painted blue.").entry.id for n in range(2)]

    def write():
        with Database(database.workspace) as other:
            for n in range(12):
                Memory(other).add(f"Maker{n} pays net 30.", source="user", author="person")

    writer = threading.Thread(target=write)
    writer.start()
    for id_ in doomed:
        memory.forget(id_)
    writer.join()
    assert len(memory.listed()) == 12


def test_prune_expires_merges_and_archives_and_a_dry_run_changes_nothing(memory, note, clock):
    note("The portal is closed for the audit.", lifetime=timedelta(7))
    note("ATI pays net 30.")
    note("Acme pays net 30.")
    note("Acme", collection="aliases", subject="ATI", importance=0)
    note("Crates are painted blue.", importance=0)
    used = note("Pallets are stacked indoors.", importance=0).entry
    note("Drums are sealed twice.", importance=0.5)
    note("Globex is barred from tenders.", importance=1)
    note("The term is two years.", collection="corrections", subject="file:term", importance=0)
    clock.wait(60)
    memory.used([used.id])
    clock.wait(60)
    before = memory.listed(history=True)
    planned = memory.prune(dry_run=True)
    assert [(each.entry.id, each.becomes) for each in planned] == [
        (1, "expired"),
        (2, "merged"),
        (5, "archived"),
    ]
    assert memory.listed(history=True) == before
    assert memory.prune() == planned
    assert not memory.prune()
    assert not memory.recall("crates")
    assert len(memory.listed(history=True)) == 9
    clock.wait(5000)
    memory.prune()
    assert [entry.id for entry in memory.listed()] == [4, 8, 9]
