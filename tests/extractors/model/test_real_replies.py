"""What SmolLM2-1.7B-Instruct really replied about two of the samples, word for word and in order."""

import json
import shutil
from pathlib import Path

from clausebook.extractors.schema import built_in_fields

SAMPLES = Path(__file__).parents[3] / "data" / "contracts"
REPLIES = json.loads(Path(__file__).with_name("real_replies.json").read_text("utf-8"))
ASKED = ("parties", "effective_date", "term", "governing_law")


def replay(office, name):
    shutil.copy(SAMPLES / name, office.folder)
    office.define({field: built_in_fields()[field].definition for field in ASKED})
    replies = iter(REPLIES[name])
    office.model.script = lambda asked: next(replies)
    summary = office.run()
    assert (summary.needs_review, summary.calls) == (1, len(REPLIES[name]))
    return office.record(name)


def test_values_invented_for_a_blank_form_stay_out_of_the_record(office):
    assert replay(office, "consulting-agreement-form.docx") == dict.fromkeys(ASKED)
    assert office.facts("effective_date") == [("unverified", '"2021-01-01"')]


def test_a_misspelt_party_and_a_wrong_role_are_held_back_and_a_withdrawn_term_is_not_called_unstated(office):
    assert replay(office, "mutual-nda.pdf") == {
        "parties": [{"name": "Quillfeather Robotics, Inc.", "role": None}],
        "effective_date": "2026-06-15",
        "term": None,
        "governing_law": "California",
    }
    assert office.facts("term") == [("unverified", None)]
