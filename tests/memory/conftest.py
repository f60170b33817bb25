from datetime import datetime, timedelta

import pytest

from clausebook.memory import Memory
from clausebook.store.database import Database
from clausebook.workspace import Workspace


class Clock:
    def __init__(self):
        self.now = datetime(2026, 1, 5)

    def __call__(self):
        return self.now

    def wait(self, days):
        self.now += timedelta(days)


@pytest.fixture
def database(tmp_path):
    workspace = Workspace(tmp_path / "shelf")
    workspace.create()
    with Database(workspace) as opened:
        yield opened


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def memory(database, clock):
    return Memory(database, clock=clock)


@pytest.fixture
def note(memory):
    """Adds an entry as a person would, unless told otherwise."""
    return lambda text, **more: memory.add(text, **{"source": "user", "author": "person"} | more)
