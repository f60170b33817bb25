"""Fictional contracts in cases/, each with a duty or a risk that is easy to get wrong. The labels are a model's."""

import json
import shutil
from pathlib import Path

from tests.export.archives import OFFLINE

FOLDER = Path(__file__).with_name("cases")


def test_each_case_has_its_duties_and_risks(office):
    cases = [json.loads(line) for line in (FOLDER / "expected.jsonl").read_text("utf-8").splitlines()]
    for case in cases:
        shutil.copy(FOLDER / case["file"], office.folder)
    office.run(**OFFLINE)
    for case in cases:
        name, expect = case["file"], case["expect"]
        rules = {rule for (rule,) in office.sql("SELECT rule FROM risks WHERE name = ?", name)}
        assert rules >= set(expect.get("risks_have", ())), name
        assert rules.isdisjoint(expect.get("risks_lack", ())), name
        duties = dict(
            office.sql("SELECT party, string_agg(text) FROM duties WHERE name = ? GROUP BY ALL", name)
        )
        for party, words in expect.get("duties", {}).items():
            assert all(word in duties[party] for word in words), name
