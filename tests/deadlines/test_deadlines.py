"""Deadlines from the samples, read offline, and from one-sentence contracts that a scripted model reads."""

import calendar
from datetime import date, timedelta
from functools import cache

import duckdb
import pytest

from clausebook.extractors.schema import built_in
from clausebook.store.public.deadlines import DEADLINES_ON
from clausebook.text.durations import Duration
from tests.export.archives import OFFLINE, archive, samples
from tests.scripted import said

RENEWS = "It renews automatically for successive terms of one year"
YEARLY = {"renewal_term": ("P1Y", "one year")}
ENDS = {"expiry_date": ("2028-02-29", "ends on 29 February 2028")}
STARTS = {"effective_date": ("2027-01-31", "dated 31 January 2027")}
CONTRACTS = {
    "month": (
        "It lasts one month, commencing on the Effective Date.",
        STARTS | {"term": ("P1M", "one month")},
    ),
    "survival": (
        "It lasts one year, commencing on the Effective Date, and clause 2 survives for five years after that.",
        STARTS | {"term": ("P1Y", "one year")},
    ),
    "from": ("It lasts two years from the date hereof.", STARTS | {"term": ("P2Y", "two years")}),
    "event": ("It lasts two years from final acceptance.", STARTS | {"term": ("P2Y", "two years")}),
    "event-zh": ("有效期自验收合格之日起两年。", STARTS | {"term": ("P2Y", "两年")}),
    "no-start": ("It lasts three years.", {"term": ("P3Y", "three years")}),
    "misread": ("It lasts four years.", STARTS | {"term": ("P5Y", "four years")}),
    "either": ("It ends on 29 February 2028 or at closing, whichever is first.", ENDS),
    "option": ("It ends on 29 February 2028. The buyer may renew it for one year.", ENDS | YEARLY),
    "lapses": (
        "It ends on 29 February 2028. Unless extended by one year, it shall automatically terminate.",
        ENDS | YEARLY,
    ),
    "once": ("It ends on 29 February 2028. It then renews automatically, once, for one year.", ENDS | YEARLY),
    "same-terms": (
        "It ends on 29 February 2028. It shall automatically extend for an additional one year on the same terms.",
        ENDS | YEARLY,
    ),
    "twice": (
        "It ends on 29 February 2028. It renews automatically for two further periods of one year each.",
        ENDS | YEARLY,
    ),
    "unclear": ("It ends on 29 February 2028. It then renews automatically for one year.", ENDS | YEARLY),
    "rolling": (
        f"It ends on 29 February 2028. {RENEWS}, unless notice is given 60 days before the end of a term.",
        ENDS | YEARLY | {"notice_period": ("P60D", "60 days")},
    ),
    "working": (
        f"It ends on 29 February 2028. {RENEWS}, unless notice is given 10 business days before its end.",
        ENDS | YEARLY | {"notice_period": ("P10D", "10 business days")},
    ),
    "at-will": (
        f"It ends on 29 February 2028. {RENEWS}. Either may terminate at any time on 30 days' notice.",
        ENDS | YEARLY | {"notice_period": ("P30D", "30 days")},
    ),
}


@cache
def scripted():
    built = built_in("contract").definition["properties"]
    fields = {name: built[name] for _, facts in CONTRACTS.values() for name in facts}
    return archive(
        fields,
        {
            f"{name}.txt": (
                f"A fictional agreement, dated 31 January 2027.\n\n{text}",
                {field: said(*fact) for field, fact in facts.items()},
            )
            for name, (text, facts) in CONTRACTS.items()
        },
    )


def due(name, day="2027-02-01", columns="due_date::VARCHAR, certainty", office=None):
    sql = f"SELECT kind, {columns} FROM deadlines_on('{day}') WHERE name = ?"
    return {kind: tuple(rest) for kind, *rest in (office or scripted()).sql(sql, f"{name}.txt")}


def test_every_deadline_of_the_samples():
    """Counted on a calendar from the texts in data/sources."""
    sql = "SELECT name, list(due_date::VARCHAR ORDER BY kind) FROM deadlines_on('2027-01-15') GROUP BY name"
    assert dict(samples().sql(sql)) == {
        "consulting-agreement-form.docx": [None],
        "distribution-agreement.pdf": ["2028-08-31"],
        "equipment-purchase-zh.pdf": ["2028-04-30"],
        "master-services-agreement.pdf": ["2028-02-29", "2027-11-01", "2028-03-01"],
        "mutual-nda.pdf": ["2027-12-15"],
        "office-lease-zh.pdf": ["2028-07-31"],
        "software-licence.pdf": ["2028-04-05", "2028-01-05", "2028-04-06"],
        "supply-agreement.docx": ["2027-12-31", "2027-12-16", "2028-01-01"],
        "technical-services-zh.docx": ["2027-12-31", "2027-12-01", "2028-01-01"],
    }


def test_sample_amendment_is_in_force_and_the_contract_stays_as_signed():
    parent, amendment = "master-services-agreement.pdf", "master-services-amendment.docx"
    assert samples().sql("SELECT name, parent_name FROM amendments") == [(amendment, parent)]
    assert samples().sql(
        "SELECT DISTINCT name, certainty, amended_by FROM deadlines WHERE possibly_changed"
    ) == [(parent, "firm", [amendment])]
    terms = "SELECT notice_period::VARCHAR, contract_value.amount FROM {} WHERE name = ?"
    assert samples().sql(terms.format("contract"), parent) == [("90 days", 2_160_000)]
    assert samples().sql(terms.format("in_force_on('2026-10-01')"), parent) == [("120 days", 2_160_000)]


@pytest.mark.parametrize(
    ("name", "expiry"),
    [
        ("month", ("2027-02-28", "firm")),
        ("survival", ("2028-01-30", "firm")),
        ("from", ("2029-01-31", "firm")),
        ("either", ("2028-02-29", "doubtful")),
        ("option", ("2028-02-29", "firm")),
        ("lapses", ("2028-02-29", "firm")),
    ],
)
def test_contract_that_does_not_renew_by_itself_has_an_expiry_alone(name, expiry):
    assert due(name, "2035-01-01") == {"expiry": expiry}


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("event", "final acceptance"),
        ("event-zh", "验收合格"),
        ("no-start", "effective_date was not found"),
        ("misread", "term is unverified"),
    ],
)
def test_no_date_is_invented(name, why):
    day, certainty, doubt = due(name, columns="due_date, certainty, doubt")["expiry"]
    assert (day, certainty, why in doubt) == (None, "undated", True)


@pytest.mark.parametrize(
    ("day", "expiry", "notice", "closed"),
    [
        ("2027-12-31", "2028-02-29", "2027-12-31", False),
        ("2028-01-01", "2028-02-29", "2028-12-30", True),
        ("2028-03-01", "2029-02-28", "2028-12-30", False),
        ("2031-06-01", "2032-02-29", "2031-12-31", False),
    ],
)
def test_deadlines_roll_on_without_another_run(day, expiry, notice, closed):
    found = due("rolling", day, "due_date::VARCHAR, notice_closed")
    assert (found["expiry"], found["notice"]) == ((expiry, closed), (notice, False))


def test_basis_shows_the_sum():
    assert due("rolling", "2028-06-01", "basis")["notice"] == (
        "expiry_date 2028-02-29 + 1 × renewal_term P1Y − notice_period P60D",
    )


@pytest.mark.parametrize(
    ("name", "renewal", "expiry"),
    [
        ("once", "2028-03-01", "2029-02-28"),
        ("same-terms", "2028-03-01", "2029-02-28"),
        ("twice", "2029-03-01", "2030-02-28"),
    ],
)
def test_a_contract_renews_no_more_often_than_it_says(name, renewal, expiry):
    assert due(name) == {
        "expiry": ("2028-02-29", "firm"),
        "renewal": ("2028-03-01", "firm"),
        "notice": (None, "undated"),
    }
    late = due(name, "2040-01-01")
    assert (late["renewal"], late["expiry"]) == ((renewal, "firm"), (expiry, "firm"))


def test_renewals_that_may_not_be_granted_are_doubtful():
    assert due("unclear")["renewal"] == ("2028-03-01", "firm")
    assert due("unclear", "2028-06-01")["renewal"] == ("2029-03-01", "doubtful")


def test_business_days_skip_weekends_and_warn_of_holidays():
    assert due("working")["notice"] == ("2028-02-15", "doubtful")


def test_notice_that_may_be_given_on_any_day_has_no_last_day():
    assert due("at-will")["notice"] == (None, "undated")


@pytest.mark.parametrize(
    ("start", "term", "end"),
    [
        ("2027-03-01", "P1Y", "2028-02-29"),
        ("2028-02-29", "P1Y", "2029-02-28"),
        ("2028-02-29", "P4Y", "2032-02-28"),
        ("2028-01-31", "P1M", "2028-02-29"),
        ("2027-08-31", "P18M", "2029-02-28"),
        ("2099-03-01", "P1Y", "2100-02-28"),
        ("2028-02-01", "P30D", "2028-03-01"),
        ("2028-02-20", "P2W", "2028-03-04"),
    ],
)
def test_last_day_at_month_ends_and_in_leap_years(start, term, end):
    assert Duration.parse(term).last_day(date.fromisoformat(start)) == date.fromisoformat(end)


def test_sql_agrees_with_counting_one_renewal_at_a_time():
    def notice_by_counting(first_end, every, ahead, today):
        end, number = first_end, 0
        while True:
            year, month = divmod(12 * end.year + end.month - 1 - ahead.total_months, 12)
            day = date(year, month + 1, min(end.day, calendar.monthrange(year, month + 1)[1]))
            if (day := day - timedelta(ahead.total_days)) >= today:
                return day, end
            number += 1
            length = Duration(months=every.total_months * number, days=every.total_days * number)
            end = length.last_day(first_end + timedelta(1))

    ends = [date(2020, month, 25) + timedelta(days) for month in (1, 2, 4, 12) for days in range(2, 8)]
    cases = [
        (end, Duration.parse(every), Duration.parse(ahead))
        for end in ends
        for every in ("P1M", "P3M", "P1Y", "P30D")
        for ahead in ("P1D", "P90D", "P6M")
    ]
    with duckdb.connect() as connection:
        connection.execute(
            f"ATTACH '{samples().workspace.results}' AS model (READ_ONLY); CREATE SCHEMA internal"
        )
        connection.execute(
            "CREATE TABLE amendments AS FROM model.amendments LIMIT 0; "
            "CREATE TABLE internal.deadline_rules AS FROM model.internal.deadline_rules LIMIT 0"
        )
        rows = (
            f"({n}, '{n}', 'notice', '{e}', {r.total_months}, {r.total_days}, {a.total_months}, {a.total_days})"
            for n, (e, r, a) in enumerate(cases)
        )
        connection.execute(
            "INSERT INTO internal.deadline_rules (id, path, kind, first_end, every_months, every_days, "
            f"ahead_months, ahead_days) VALUES {', '.join(rows)}"
        )
        connection.execute(f"CREATE MACRO on_day(as_of) AS TABLE {DEADLINES_ON.sql}")
        for today in (date(2019, 1, 1), date(2023, 8, 30), date(2024, 2, 29), date(2027, 12, 31)):
            found = connection.sql(f"SELECT due_date, term_end FROM on_day('{today}') ORDER BY path::INTEGER")
            assert found.fetchall() == [notice_by_counting(*case, today) for case in cases]


def test_offline_deadlines_follow_the_wording_the_amendments_and_a_correction(office, cli):
    def add(name, title, day, body, other="Birchwood Tools, Inc."):
        parties = f'Quillfeather Stores LLC ("Buyer") and {other} ("Supplier")'
        office.add(
            f"{name}.txt",
            f"{title}\n\nThis fictional agreement is made as of {day} between {parties}.\n\n{body}",
        )

    term = "1. Term. This Agreement shall remain in effect for two (2) years from the date hereof."
    either = "1. Term. This Agreement shall terminate on the earlier of two (2) years from the date hereof and a sale."
    add("supply", "SUPPLY AGREEMENT", "March 3, 2026", term)
    add("nda", "NON-DISCLOSURE AGREEMENT", "March 1, 2026", either)
    add("other", "SUPPLY AGREEMENT", "March 3, 2026", term, other="Larkspur Mills Ltd")
    add("change", "AMENDMENT TO SUPPLY AGREEMENT", "May 5, 2027", "1. The price is raised.")
    add("orphan", "AMENDMENT TO LEASE", "May 5, 2027", "1. The rent is raised.")
    add(
        "leap",
        "LOAN AGREEMENT",
        "February 29, 2028",
        "1. The term of this Agreement is one (1) year.",
        "Elm Ltd",
    )
    office.run(**OFFLINE)

    assert office.sql("SELECT name, parent_name FROM amendments") == [
        ("change.txt", "supply.txt"),
        ("orphan.txt", None),
    ]
    assert due("nda", office=office) == {"expiry": ("2028-03-01", "doubtful")}
    assert due("other", office=office) == {"expiry": ("2028-03-03", "firm")}

    day, doubt = due("leap", columns="due_date::VARCHAR, doubt", office=office)["expiry"]
    assert day == "2029-02-28" or doubt == "Its last day may be 2029-02-28."

    cli("correct", "other.txt", "effective_date", "2026-04-04", "--workspace", office.workspace.folder)
    assert due("other", office=office) == {"expiry": ("2028-04-04", "firm")}
