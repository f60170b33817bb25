"""What `make run` does."""

import json
from pathlib import Path

import jsonschema
import pytest

import clausebook
from clausebook.extractors.schema import built_in
from clausebook.store.public.query import query
from clausebook.workspace import Workspace

pytestmark = pytest.mark.long

SAMPLES = Path(__file__).parents[2] / "data" / "contracts"


@pytest.mark.usefixtures("prefect")
def test_samples_give_valid_records_whose_quotes_are_slices_of_their_text(tmp_path):
    summary = clausebook.run(SAMPLES, workspace=tmp_path)

    assert (summary.done, summary.calls) == (len(list(SAMPLES.iterdir())), 0)
    for (record,) in query(Workspace(tmp_path), "SELECT record FROM records").rows:
        jsonschema.validate(json.loads(record), built_in("contract").definition)
    sql = "SELECT f.name, quote, text, char_start, char_end, page FROM facts f JOIN documents USING (path)"
    rows = query(Workspace(tmp_path), f"{sql} WHERE state = 'found'").rows
    assert len(rows) > 150
    for name, quote, text, start, end, page in rows:
        assert quote == text[start:end]
        assert (page is not None) == name.endswith(".pdf")
