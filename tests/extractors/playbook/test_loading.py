import json
import re
from importlib.resources import files
from pathlib import Path

import pytest

from clausebook.errors import UsageError
from clausebook.extractors.playbook import load_playbook

RULES = """\
# 法务部
[[rule]]
id = "first"
severity = "low"
reason = "No title"
when = [{ field = "title", is = "absent" }]

[[rule]]
id = "long-term"
severity = "medium"
reason = "Runs for {term}"
kinds = ["lease"]
when = [{ field = "term", above = "P3Y" }]
"""
BUILT_IN = [
    name
    for schema in ("contract", "clauses", "profile")
    for name in json.loads((files("clausebook.schemas") / f"{schema}.json").read_bytes())["properties"]
]


def load(folder, text, encoding="utf-8"):
    path = folder / "mine.toml"
    path.write_bytes(text.encode(encoding))
    return load_playbook(path)


def test_default_reads_only_built_in_fields():
    assert set(load_playbook(None).needs) < set(BUILT_IN)


@pytest.mark.parametrize(
    ("old", "new", "line", "advice"),
    [
        ('"medium"', '"medum"', 10, "Did you mean medium?"),
        ('"medium"', "medium", 10, "not valid TOML"),
        ('"medium"', "“medium”", 10, "straight quotes"),
        ('severity = "medium"', 'severty = "medium"', 10, "Did you mean severity?"),
        ('severity = "medium"', "", 8, "needs a line"),
        ('"long-term"', '"first"', 8, "its own id"),
        ('["lease"]', '["leases"]', 12, "Did you mean lease?"),
        ('["lease"]', "[]", 12, "covers no kind"),
        ("above", "abov", 13, "Did you mean above?"),
        ('"P3Y"', '"3 years"', 13, "P2Y"),
        ('"P3Y"', "nan", 13, "needs a number"),
        (', above = "P3Y"', "", 13, "nothing is asked"),
        ('field = "term"', 'field = "risk_level"', 13, "own result"),
        ('field = "term"', 'field = "contract_value.amont"', 13, "Did you mean amount?"),
        ('field = "term"', 'field = "term.years"', 13, "term has no years"),
        ("{term}", "{title}", 8, "does not test"),
        ('"medium"', '{ us = "high" }', 10, "needs both"),
        ('"medium"', '{ us = "high", tehm = "low" }', 10, "Did you mean them?"),
        ('"medium"', '{ us = "hgih", them = "low" }', 10, "Did you mean high?"),
        ('above = "P3Y"', 'against = "we"', 13, "us, them, both"),
        ('field = "term"', 'field = "cap_on_liability.maximun"', 13, "Did you mean maximum?"),
        ('"absent"', '"missing"', 6, "present, absent"),
    ],
)
def test_mistake_is_refused_with_its_line(tmp_path, old, new, line, advice):
    with pytest.raises(UsageError, match=rf"mine\.toml, line {line}: .*{re.escape(advice)}"):
        load(tmp_path, RULES.replace(old, new))


def test_misspelt_field_is_refused_once_the_schemas_are_known(tmp_path):
    playbook = load(tmp_path, RULES.replace('"title"', '"titel"'))
    with pytest.raises(UsageError, match=r"mine\.toml, line 2: .*Did you mean title\?"):
        playbook.check_fields(BUILT_IN)


def test_empty_missing_and_undecodable_files_are_refused(tmp_path):
    with pytest.raises(UsageError, match="no rules"):
        load(tmp_path, "")
    with pytest.raises(UsageError, match=r"gone\.toml"):
        load_playbook(tmp_path / "gone.toml")
    with pytest.raises(UsageError, match=r"line 1: .*UTF-8"):
        load(tmp_path, RULES, "gbk")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_digest_ignores_how_the_file_was_saved(tmp_path, encoding):
    resaved = ("# A note\n" + RULES.replace('"medium"', '"Medium"')).replace("\n", "\r\n")
    assert load(tmp_path, resaved, encoding).digest == load(tmp_path, RULES).digest


def test_digest_changes_with_a_rule(tmp_path):
    assert load(tmp_path, RULES.replace("P3Y", "P4Y")).digest != load(tmp_path, RULES).digest


def test_example_in_the_docs_loads(tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "playbook.md").read_text(encoding="utf-8")
    playbook = load(tmp_path, "\n".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL)))
    assert set(playbook.needs) < set(BUILT_IN)
