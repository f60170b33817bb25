"""Fictional families, run through the pipeline and read back from the published tables."""

from datetime import date

import pytest

from clausebook import UsageError
from clausebook.cli.family import lines_of
from clausebook.corrections.family import FamilyReviewer
from clausebook.corrections.reviewer import Reviewer
from clausebook.settings import load_settings
from clausebook.store.database import Database
from tests.families.texts import amendment, base
from tests.scripted import said

OFFLINE = {"model": "offline", "schema": "contract"}
EXTENDS = "1. The term of the Agreement is extended by two (2) years."


def terms(office, columns, day="2026-06-01", name="base.txt"):
    return office.sql(f"SELECT {columns} FROM in_force_on(DATE '{day}') WHERE name = ?", name)[0]


def test_tonights_amendment_moves_the_terms_the_deadlines_and_the_summary(office):
    office.add("base.txt", base())
    office.run(**OFFLINE)
    office.add("one.txt", amendment(EXTENDS))
    office.add(
        "three.txt", amendment("1. The total price is increased by $5,000.", number=3, day="May 1, 2026")
    )

    summary = office.run(**OFFLINE)

    assert [line for each in summary.amended for line in lines_of(each)] == [
        "one.txt amends base.txt:",
        "  expiry_date: 2026-12-31 → 2028-12-31",
        "three.txt amends base.txt:",
        "  contract_value: USD 90,000 → USD 95,000",
    ]
    assert office.sql("SELECT name FROM in_force") == [("base.txt",)]
    assert office.sql("SELECT expiry_date FROM contract WHERE name = 'base.txt'") == [(date(2026, 12, 31),)]
    columns = "standing, expiry_date::VARCHAR, contract_value.amount, changed_by"
    assert terms(office, columns, "2024-06-01") == ("not_started", "2026-12-31", 90_000, [])
    assert terms(office, columns, "2026-04-01") == ("active", "2028-12-31", 90_000, ["one.txt"])
    assert terms(office, columns) == ("active", "2028-12-31", 95_000, ["one.txt", "three.txt"])
    sources = "SELECT parse_filename(source_path), quote FROM in_force_facts WHERE field = 'expiry_date'"
    assert office.sql(sources) == [("one.txt", EXTENDS)]
    assert office.sql("SELECT DISTINCT name, term_end::VARCHAR, doubt FROM deadlines_on('2026-06-01')") == [
        ("base.txt", "2028-12-31", "Amendment No. 2 is missing: there is a No. 3.")
    ]
    assert office.sql("SELECT name FROM review_queue WHERE problem = 'family'") == [("base.txt",)]


@pytest.mark.long
def test_what_a_person_says_of_a_family_sticks_and_can_be_undone(office):
    office.add("base.txt", base())
    office.add("twin.txt", base().replace("$90,000", "$70,000"))
    one = office.add("one.txt", amendment(f"{EXTENDS}\n\n2. See the fax of Tuesday, sixty days."))
    office.run(**OFFLINE)
    assert office.sql("SELECT name FROM review_queue WHERE problem = 'base'") == [("one.txt",)]
    assert terms(office, "expiry_date::VARCHAR, doubt") == ("2026-12-31", "Possibly changed by one.txt.")
    settings = load_settings(**office.settings | OFFLINE)

    with Database(office.workspace) as database:
        family = FamilyReviewer(database, settings, "ida")
        family.link("one.txt", "base.txt")
        with pytest.raises(UsageError, match=r"one\.txt amends base\.txt"):
            family.link("base.txt", "one.txt")
        Reviewer(database, settings).correct(
            "base.txt", "notice_period", "60 days", quote="fax of Tuesday, sixty days"
        )
    one.rename(one.with_name("renamed.txt"))
    assert office.run(**OFFLINE).amended == ()

    assert terms(office, "expiry_date::VARCHAR, notice_period::VARCHAR, doubt") == (
        "2028-12-31",
        "60 days",
        None,
    )
    assert terms(office, "doubt", name="twin.txt") == (None,)
    assert office.record("base.txt")["notice_period"] == "P90D"
    sources = (
        "SELECT parse_filename(source_path), origin FROM in_force_facts WHERE name = 'base.txt' AND field = ?"
    )
    assert office.sql(sources, "notice_period") == [("renamed.txt", "correction")]
    events = "SELECT kind, due_date::VARCHAR FROM deadlines_on('2026-06-01') WHERE name = 'base.txt'"
    with Database(office.workspace) as database:
        family = FamilyReviewer(database, settings, "ida")
        family.end("renamed.txt", "30 September 2026")
        assert office.sql(events) == [("expiry", "2026-09-30")]
        assert [terms(office, "standing", day) for day in ("2026-09-30", "2026-10-01")] == [
            ("active",),
            ("terminated",),
        ]
        family.undo("base.txt", "ended")
        assert len(office.sql(events)) == 3
        family.link("renamed.txt", None)
        assert terms(office, "expiry_date::VARCHAR, changed_by") == ("2026-12-31", [])


def test_model_reads_what_the_rules_cannot_and_own_fields_follow(office):
    longer, sooner = "The arrangement has eighteen months to go beyond its end", "pay within 10 days"
    office.add("base.txt", base())
    office.add("one.txt", amendment(f"1. {longer}.\n\n2. Section 3 is replaced with: Buyer shall {sooner}."))
    office.define(
        {
            "expiry_date": {"type": ["string", "null"], "format": "date"},
            "payment_days": {"type": ["integer", "null"]},
        }
    )
    change = dict.fromkeys(("old", "since", "until", "only_for"))
    change |= {"term": "end_of_term", "action": "more_by", "new": "eighteen months"}
    read = dict.fromkeys(("base_title", "base_date", "base_number")) | {"changes": [change]}
    asked_for_changes = []

    def reply(asked):
        asked_for_changes.append("amendment_changes" in asked.fields)
        if "AMENDMENT" in asked.contract:
            return {
                "expiry_date": None,
                "payment_days": said(10, sooner),
                "amendment_changes": said(read, longer),
            }
        ends = said("2026-12-31", "ending on December 31, 2026")
        return {"expiry_date": ends, "payment_days": said(30, "pay within 30 days")}

    office.model.script = reply
    office.run()

    assert sorted(asked_for_changes) == [False, True]
    assert terms(office, "expiry_date::VARCHAR, payment_days") == ("2028-06-30", 10)
    assert office.record("base.txt")["payment_days"] == 30
