import pytest

from clausebook.deadlines.inputs import Contract, Input
from clausebook.families.links import link_keys, links


def contract(name, title, day, parties):
    inputs = {"title": Input("title", title), "effective_date": Input("effective_date", day)}
    return Contract(name, name, "contract", "done", False, False, name, inputs, parties)


@pytest.mark.parametrize("written", ["March 1, 2024", "the first day of March, 2024"])
def test_amendment_finds_its_parent_by_a_date_in_words(written):
    parent = contract("parent", "Supply Agreement", "2024-03-01", ["Acme SARL", "Birch Ltd"])
    other = contract("other", "Supply Agreement", "2023-05-01", ["Acme SARL", "Birch Ltd"])
    amendment = contract("amendment", "Amendment", "2025-01-01", ["Acme", "Birch Limited"])
    opening = f"This amends the Supply Agreement made on {written}."

    (link,) = links([amendment], [parent, other], {"amendment": opening})

    assert (link.parent, link.confidence) == (parent, 0.95)
    assert link_keys(amendment, opening) & link_keys(parent)
