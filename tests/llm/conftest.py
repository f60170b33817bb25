import pytest

from clausebook.llm.client import Client
from clausebook.llm.model import Model


class Log(list):
    """A meter that keeps each attempt's outcome, and the last one's usage."""

    def opened(self, request):
        pass

    def closed(self, outcome, usage, reply):
        self.append(outcome)
        self.usage = usage


@pytest.fixture
def log():
    return Log()


@pytest.fixture
def waits():
    """The seconds that clients have waited. No real time passes."""
    return []


@pytest.fixture
def notes():
    return []


@pytest.fixture
def client(model, speak, waits, notes):
    made = []

    def make(provider=None, name=None, **options):
        name = speak(provider, name)["model"] if provider else name or model.provider.model
        made.append(Client(Model(name, model.url, "dummy-key", **options), sleep=waits.append))
        made[-1].announce = notes.append
        return made[-1]

    yield make
    for each in made:
        each.close()
