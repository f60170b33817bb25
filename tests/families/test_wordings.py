"""Each line of wordings.txt."""

from pathlib import Path

import pytest

from clausebook.families.terms import value_of
from tests.families.read import families_of
from tests.families.texts import CHINESE, SERVICES, amendment, base, chinese_amendment

FIELDS = {
    "end": "expiry_date",
    "ended": "ended",
    "notice": "notice_period",
    "value": "contract_value",
    "fee": "fees",
    "renews": "automatic_renewal",
    "renewal": "renewal_term",
    "party": "parties",
}
LINES = Path(__file__).with_name("wordings.txt").read_text("utf-8").splitlines()


def family_for(head, body):
    kind, _, title = head.partition(", ")
    if kind == "chinese":
        return families_of(base=CHINESE, change=chinese_amendment(body, title or "补充协议"))["base"]
    recites = f"{kind.title()} Agreement dated January 1, 2025"
    change = amendment(body, title=title or None, recites=recites)
    return families_of(base=base() if kind == "supply" else SERVICES, change=change)["base"]


def shown(name, term):
    if term[0].state == "redacted":
        return "redacted"
    if any(each.in_doubt for each in term):
        return "flagged"
    value = value_of(term)
    if name == "party":
        return value[-1]["name"].split()[0]
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return str(value["amount"] if isinstance(value, dict) else value)


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_wording_changes_these_terms_and_no_other(line):
    head, *body, terms = line.split(" | ")
    family = family_for(head, " | ".join(body).replace("\\n", "\n"))
    expected = dict(each.split("=") for each in terms.split() if each != "nothing")

    changed, signed = family.periods[-1].changed, family.base.terms
    found = {name: shown(name, changed[field]) for name, field in FIELDS.items() if field in changed}
    found = {
        name: value
        for name, value in found.items()
        if name == "ended" or value == "flagged" or value != shown(name, signed[FIELDS[name]])
    }

    if "ended" in expected:
        expected["end"] = expected["ended"]
    else:
        found.pop("ended", None)
    if expected.get("renews") == "False":
        expected |= {"renewal": "None", "notice": "None"}
    for name in [name for name, value in expected.items() if value == "any"]:
        assert found.pop(name, "flagged") == "flagged"
        del expected[name]
    assert found == expected
