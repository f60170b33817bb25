import re
from pathlib import Path

import pytest

from clausebook import UsageError
from clausebook.settings import NAMES, load_settings


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr("clausebook.settings.FILE", path := tmp_path / "clausebook.toml")
    return path


def test_flags_beat_variables_which_beat_the_file(file, monkeypatch):
    file.write_text('model = "file"\nconcurrency = 7\napi-base = "http://127.0.0.1/file/"')
    monkeypatch.setenv("CLAUSEBOOK_MODEL", "variable")
    monkeypatch.setenv("CLAUSEBOOK_CONCURRENCY", "9")
    settings = load_settings(model="flag", concurrency=None)
    assert (settings.model, settings.concurrency, settings.api_base) == ("flag", 9, "http://127.0.0.1/file")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_loads_as_windows_saves_it(file, encoding):
    file.write_bytes('own_parties = ["青岚科技有限公司"]\r\nocr = false\r\n'.encode(encoding))
    assert (load_settings().own_parties, load_settings().ocr) == (("青岚科技有限公司",), False)


def test_own_parties_in_a_variable_are_divided_by_semicolons(monkeypatch):
    monkeypatch.setenv("CLAUSEBOOK_OWN_PARTIES", "Acme, Inc.; Acme Europe B.V.")
    assert load_settings().own_parties == ("Acme, Inc.", "Acme Europe B.V.")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("ocr = true\nmodel = gpt", "line 2"),
        ('modle = "x"', 'Did you mean "model"'),
        ('date_order = "ymd"', "date_order"),
        ('api_base = "localhost:11434"', "http://"),
    ],
)
def test_mistake_in_the_file_is_named(file, text, told):
    file.write_text(text)
    with pytest.raises(UsageError) as refusal:
        load_settings()
    assert "clausebook.toml" in str(refusal.value)
    assert told in str(refusal.value)


def test_docs_list_every_setting():
    page = (Path(__file__).parents[1] / "docs" / "settings.md").read_text("utf-8")
    assert set(re.findall(r"^\| `(\w+)`", page, re.MULTILINE)) == set(NAMES)


def test_a_choice_is_taken_in_any_case():
    assert load_settings(date_order="DMY").date_order == "dmy"


@pytest.mark.parametrize(
    ("given", "advice"),
    [("top_p=1", "JSON such as"), ('{"max_tokens": 9}', "max_output_tokens"), ('{"stream": true}', "sets")],
)
def test_extra_parameters_that_cannot_be_passed_are_refused(monkeypatch, given, advice):
    monkeypatch.setenv("CLAUSEBOOK_EXTRA_PARAMETERS", given)
    with pytest.raises(UsageError, match=f"CLAUSEBOOK_EXTRA_PARAMETERS.*{advice}"):
        load_settings()
