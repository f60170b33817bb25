import pytest

from clausebook.extractors.parse_value import values_in

DATE, DURATION = ({"type": "string", "format": name} for name in ("date", "duration"))
MONEY = {"type": "object", "properties": {"amount": {"type": "number"}, "currency": {"type": "string"}}}


@pytest.mark.parametrize(
    ("words", "schema", "expected"),
    [
        ("ends on the 3rd day of\nMarch, 2026.", DATE, ["2026-03-03"]),
        ("自2026年5月1日起至2028年4月30日止", DATE, ["2026-05-01", "2028-04-30"]),
        ("on 03/04/2026", DATE, {"2026-03-04", "2026-04-03"}),
        ("at least ninety (90) days' notice", DURATION, ["P90D"]),
        ("at least ninety (90) days' notice", DATE, []),
        ("within thirty (30) days", {"type": "integer"}, [30]),
        ("a cap of $1.5 million", {"type": "number"}, [1_500_000]),
        ("a fee of EUR 12,500, payable", MONEY, [{"amount": 12_500, "currency": "EUR"}]),
        (" New\nYork, ", {"type": "string"}, ["New York"]),
        ("for Retail use only", {"enum": ["office", "retail", None]}, ["retail"]),
        ("shall not assign", {"type": "boolean"}, []),
    ],
)
def test_selected_words_give_the_values_of_the_fields_type(words, schema, expected):
    assert type(expected)(values_in(words, schema)) == expected
