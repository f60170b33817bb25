"""A later release may add to what 0.1.0 offered, and never remove, rename, retype or reorder it."""

import json

import pytest

from tests.released.surface import SNAPSHOT, describe
from tests.released.workspace import unpack


def broken_promises(released, today):
    for name, lines in released.items():
        if name not in today:
            yield f"{name}: gone"
        elif gone := [line for line in lines if line not in today[name]]:
            yield f"{name}: no longer has {gone}"
        elif [line for line in today[name] if line in lines] != lines:
            yield f"{name}: in another order"


@pytest.mark.usefixtures("prefect")
def test_all_that_was_released_is_still_there(tmp_path):
    broken = list(broken_promises(json.loads(SNAPSHOT.read_text()), describe(unpack(tmp_path))))
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize(
    ("today", "broken"),
    [
        ({"t": ["a DATE", "new JSON", "b VARCHAR"], "u": []}, []),
        ({"t": ["a VARCHAR", "b VARCHAR"]}, ["t: no longer has ['a DATE']"]),
        ({"t": ["b VARCHAR", "a DATE"]}, ["t: in another order"]),
        ({}, ["t: gone"]),
    ],
)
def test_only_additions_pass(today, broken):
    assert list(broken_promises({"t": ["a DATE", "b VARCHAR"]}, today)) == broken
