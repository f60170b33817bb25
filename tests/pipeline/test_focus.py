import pytest

from tests.office import FIELDS, contract

pytestmark = pytest.mark.long

FILLER = "".join(
    f"2.{n} The parties note item {n} of the schedule, which changes nothing.\n\n" for n in range(1, 400)
)
DESCRIBED = {
    "law": FIELDS["law"] | {"description": "The laws by which it is governed."},
    "cap": {"type": "number"},
}


def test_focused_reading_sends_a_third_and_cannot_say_not_stated(office, model):
    office.add(more=FILLER)
    office.define(DESCRIBED)
    office.run(reading="focused")
    assert len(model.requests[0].contract) <= len(contract(more=FILLER)) / 3
    assert office.record() == {"law": "Oregon"}
    assert office.facts("cap", "state") == [("not_found",)]


def test_full_reading_serves_a_focused_one_and_never_the_reverse(office):
    office.add(more=FILLER)
    office.define(DESCRIBED)
    assert [office.run(reading=reading).calls for reading in ("focused", "full", "focused")] == [1, 1, 0]
    assert office.facts("cap", "state") == [("not_stated",)]


def test_short_contract_is_read_whole_either_way(office):
    office.add()
    assert [office.run(reading=reading).calls for reading in ("focused", "full")] == [1, 0]
