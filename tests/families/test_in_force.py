"""Fictional families, run through the pipeline and read back from the published tables."""

from dataclasses import replace
from datetime import date

import pytest
from icalendar import Calendar

from clausebook import UsageError
from clausebook.cli.family import lines_of
from clausebook.corrections.family import FamilyReviewer
from clausebook.corrections.reviewer import Reviewer
from clausebook.documents.document import Document
from clausebook.facts import Fact, Finding, Span, State
from clausebook.families.amendment import Quote
from clausebook.families.family import Family
from clausebook.families.reading import changes_of
from clausebook.families.terms import Cited
from clausebook.settings import load_settings
from clausebook.store.database import Database
from clausebook.store.public.family_reader import in_force_now
from tests.families.read import member
from tests.families.texts import amendment, base
from tests.scripted import said

pytestmark = pytest.mark.long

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


def test_risks_the_calendar_and_an_assistant_follow_the_terms_in_force(office, cli, tmp_path):
    barred = "6. Non-Competition. During the term Buyer shall not, directly or indirectly, compete with Supplier.\n"
    office.add("base.txt", f"{base().replace('ninety (90)', 'fifteen (15)')}\n{barred}")
    changes = (
        "1. The notice period in Section 2 is increased to sixty (60) days.",
        "2. Section 6 (Non-Competition) is deleted in its entirety.",
        "3. The term is extended to December 31, 2098.",
    )
    office.add("one.txt", amendment("\n\n".join(changes)))
    office.run(**OFFLINE)
    found = "SELECT name, rule FROM risks WHERE NOT none_found ORDER BY rule"

    assert office.sql(found) == [("one.txt", "automatic-renewal")]
    assert terms(office, "risk_level") == ("low",)
    assert terms(office, "risk_level", "2026-01-01") != ("low",)
    cli("export", tmp_path / "out.ics", "--workspace", office.workspace.folder)
    events = Calendar.from_ical((tmp_path / "out.ics").read_bytes()).events
    assert [(str(each["summary"]), str(each.start)) for each in events] == [
        ("Last day for notice: Birchwood Tools, Inc., SUPPLY AGREEMENT", "2098-11-01"),
        ("Term ends: Birchwood Tools, Inc., SUPPLY AGREEMENT", "2098-12-31"),
        ("Renews: Birchwood Tools, Inc., SUPPLY AGREEMENT", "2099-01-01"),
    ]
    told = in_force_now(office.workspace, str(office.folder / "one.txt"))["changed_terms"]
    assert ("notice_period", "P60D", "one.txt") in [(t["field"], t["value"], t["source"]) for t in told]

    cli("link", "one.txt", "--none", "--workspace", office.workspace.folder)
    assert office.sql(found) == [("base.txt", "non-compete"), ("base.txt", "renewal-on-short-notice")]


@pytest.mark.parametrize(
    ("words", "flagged"),
    [
        ("This Amendment expires on June 30, 2029.", []),
        ("For the Leeds depot, the term is extended to June 30, 2029.", [True]),
    ],
)
def test_model_that_takes_another_end_for_the_contracts_does_not_move_it(words, flagged):
    text = amendment(words)
    change = {"term": "end_of_term", "action": "new_value", "new": "June 30, 2029"}
    span = Span(text.index(words), text.index(words) + len(words))
    finding = Finding({}, (Fact(State.FOUND, change, span, pointer="/changes/0"),))
    read = changes_of(member("change", text).identity, Document(text), (finding, "a model"), None)
    assert [each.partial for each in read if each.origin == "a model"] == flagged


@pytest.mark.parametrize(
    ("words", "read", "expected"),
    [
        ("The time for payment is changed from 30 days to 45 days.", 30, (45, False)),
        ('In Section 3, "30" is replaced by "60".', None, (60, False)),
        ("The time for payment is increased by 15 days.", 15, (45, False)),
        ("For the Mark II saw only, the time for payment is changed to 10 days.", 10, (30, True)),
        ("The time for payment is changed to [***] days.", None, (None, False)),
        ("Buyer shall pay within 75 days.", 75, (30, True)),
    ],
)
def test_own_field_is_checked_against_the_amendments_words(words, read, expected):
    def with_days(name, text, value, quote):
        at = text.index(quote)
        place = Quote(quote, at, at + len(quote), clause="3" if name == "base" else None)
        cited = Cited(value, State.FOUND if value else State.NOT_FOUND, name, place, origin="offline")
        return replace(member(name, text), terms={"payment_days": (cited,)})

    signed = with_days("base", base(), 30, "Buyer shall pay within 30 days.")
    (cited,) = (
        Family(signed, [with_days("change", amendment(words), read, words)])
        .periods[-1]
        .changed["payment_days"]
    )
    assert (cited.value, cited.in_doubt) == expected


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
