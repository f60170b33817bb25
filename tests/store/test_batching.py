from concurrent.futures import ThreadPoolExecutor

import pytest

from clausebook.store.database import Database, GroupCommit
from clausebook.workspace import Workspace


@pytest.fixture
def database(tmp_path):
    (workspace := Workspace(tmp_path)).create()
    with Database(workspace) as database:
        with database.transaction() as tx:
            tx.run("CREATE TABLE numbers (n INTEGER)")
        yield database


def test_each_thread_gets_its_own_result_from_a_shared_transaction(database):
    sizes = []

    def double(tx, numbers):
        sizes.append(len(numbers))
        return [2 * n for n in numbers]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(GroupCommit(database, double, 4), range(50))) == list(range(0, 100, 2))
    assert len(sizes) < sum(sizes) == 50


def test_a_failure_reaches_every_thread_and_commits_nothing(database):
    def fail(tx, numbers):
        tx.insert("numbers", [{"n": n} for n in numbers])
        raise ValueError("no")

    batcher = GroupCommit(database, fail, 3)
    with ThreadPoolExecutor(3) as threads:
        errors = [each.exception() for each in [threads.submit(batcher, n) for n in range(3)]]
    assert list(map(str, errors)) == ["no"] * 3
    with database.transaction() as tx:
        assert tx.rows("FROM numbers") == []
