import numpy as np
import pytest

from benchmarks import clauses_training as training
from benchmarks.clauses_data import Labelled
from clausebook.documents.document import Document
from clausebook.extractors.offline.clauses import english
from clausebook.extractors.offline.clauses.classifier import ClauseModel
from clausebook.extractors.offline.clauses.english import TYPES
from clausebook.facts import Span
from tests.extractors.offline.clauses.fictional import ENGLISH, contract

pytestmark = pytest.mark.long

# A label that the shipped model would never give shows that it was learnt here.
PETS = "Pets. The Supplier shall walk the Customer's dogs in the park and feed its cats every morning."


def labelled(number):
    text = contract(PETS if number % 2 else ENGLISH["audit_rights"], padding=1 + number % 3)
    spans = {name: [] for name in TYPES}
    if PETS in text:
        spans["insurance"] = [Span(text.index(PETS), text.index(PETS) + len(PETS))]
    return Labelled(Document(text), spans)


@pytest.fixture
def contracts(monkeypatch):
    monkeypatch.setattr(training, "FOLDS", 2)
    monkeypatch.setattr(training, "FEWEST_CONTRACTS", 2)
    monkeypatch.setattr(training, "TREES", 150)
    monkeypatch.setattr(english, "HOPELESS", -1.5)
    return [labelled(number) for number in range(90)]


def test_training_learns_its_labels_and_gives_the_same_weights_twice(contracts, tmp_path):
    model, candidates = training.train(contracts)
    model.write(tmp_path / "weights.npz")
    scorer, ranker = ClauseModel.read(tmp_path / "weights.npz")
    with_pets, without = (training.example(one).scored(scorer) for one in (contracts[1], contracts[0]))
    best = with_pets.clauses("insurance", ranker)[0]
    assert PETS in best.span.of(with_pets.text)
    assert best.confidence > 0.9
    assert without.clauses("insurance", ranker)[0].confidence < 0.1
    assert np.array_equal(
        training.train_scorer(list(map(training.example, contracts))).weights, scorer.weights
    )
    assert np.array_equal(training.train_ranker(candidates).odds, ranker.odds)
