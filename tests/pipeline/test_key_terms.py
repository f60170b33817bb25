"""Key terms through the pipeline: no end, hidden values, added fields, contradictions, a second reader, lessons."""

import json

import pytest

from clausebook.extractors import playbook
from clausebook.extractors.playbook import loading
from clausebook.text.renewal import renewal_limit, renews_without_limit
from tests.export.archives import OFFLINE
from tests.office import contract, faithful
from tests.scripted import said

pytestmark = pytest.mark.long

ONCE = "The term of this Agreement is two (2) years. It shall automatically extend for an additional one (1) year.\n\n"


@pytest.mark.parametrize(
    ("sentence", "limit", "unlimited"),
    [
        ("it extends for an additional one (1) year on the same terms and conditions", 1, False),
        ("it renews for one further term of three years", 1, False),
        ("it renews for two (2) additional years", 1, False),
        ("it renews for up to three (3) successive one (1) year terms", 3, False),
        ("it renews for two five-year renewal terms", 2, False),
        ("it may be renewed twice", 2, False),
        ("it renews for successive one (1) year terms", None, True),
        ("it renews for one (1) additional year at the end of each term", None, True),
        ("it renews for an additional year unless ended before the then-current term expires", None, True),
        ("it renews for one year on the same terms", None, False),
        ("期满自动续期一年,最多续期两次", 2, False),
        ("期满自动续期,每次一年", None, True),
    ],
)
def test_how_many_times_it_renews(sentence, limit, unlimited):
    assert (renewal_limit(sentence), renews_without_limit(sentence)) == (limit, unlimited)


def test_a_perpetual_term_is_corrected_and_undone_and_a_corrected_expiry_governs(office, cli):
    office.add(more=ONCE)
    office.run(**OFFLINE)
    terms = "SELECT term_kind, term::VARCHAR, expiry_date::VARCHAR, max_renewals FROM contract"
    ends = "SELECT due_date::VARCHAR FROM deadlines_on('2040-01-01') WHERE kind = 'expiry'"
    at = ("--workspace", office.workspace.folder)
    signed = [("fixed", "2 years", "2028-03-02", 1)]
    assert (office.sql(terms), office.sql(ends)) == (signed, [("2029-03-02",)])

    cli("correct", "a.txt", "term", "Perpetual", *at)
    assert (office.sql(terms), office.sql(ends)) == ([("open_ended", None, None, 1)], [])
    cli("correct", "a.txt", "term", "--undo", *at)
    assert office.sql(terms) == signed

    cli("correct", "a.txt", "expiry_date", "2029-04-30", *at)
    assert office.sql(ends) == [("2029-04-30",)]


def test_a_model_reports_a_redaction_a_fee_and_one_renewal(office):
    hidden, fee = "Either may terminate on [***] days' notice.", "The monthly fee for the first year is $900."
    office.add(more=f"{ONCE}{hidden} {fee}\n\n")
    fees = [{"amount": 900, "currency": "USD", "per": "month"}]
    office.model.script = lambda asked: (
        faithful(asked)
        | {
            "termination_notice": said(None, hidden),
            "fees": said(fees, fee),
            "max_renewals": said(1, "extend for an additional one (1) year"),
        }
    )
    office.run(schema="contract")
    assert office.facts("termination_notice", "state, quote") == [("redacted", hidden)]
    assert (office.record()["fees"], office.record()["max_renewals"]) == (fees, 1)


def test_what_a_new_default_rule_needs_waits_for_refresh(office, monkeypatch):
    office.model.script = faithful
    office.add().rename(office.folder / "old.txt")
    office.run(schema="contract")

    rule = '[[rule]]\nid = "no-audit"\nseverity = "high"\nreason = "Audit"\n'
    rule += 'when = [{ field = "audit_rights", is = "absent" }]\n'
    shipped = loading._built_in
    monkeypatch.setattr(loading, "_built_in", lambda name: shipped(name) + rule * name.endswith("toml"))
    assert "audit_rights" in playbook.load_playbook(None).needs
    (office.folder / "old.txt").rename(office.folder / "a.txt")
    summary = office.run(schema="contract")
    assert (summary.calls, summary.stale, summary.failed) == (0, 1, 0)
    assert "no-audit" not in json.dumps(office.record())

    office.add("new.txt", contract("Elm Ltd"))
    assert office.run(schema="contract").calls == 1
    assert office.run(schema="contract", refresh=True).calls == 1
    assert list(office.model.requests[-1].fields) == ["audit_rights"]
    assert "no-audit" in json.dumps(office.record())


def test_a_first_paid_run_under_a_schema_asks_for_everything(office):
    office.model.script = faithful
    office.add()
    office.run()
    office.run(**OFFLINE)
    summary = office.run(schema="contract")
    assert (summary.calls, summary.stale) == (1, 0)


DATED = "The term of this Agreement is two (2) years, and it ends on 2 March 2028.\n\n"


def queued(office):
    return dict(
        office.sql("SELECT field, reason FROM review_queue WHERE field NOT IN ('party_b', 'obligations')")
    )


def test_values_that_contradict_each_other_are_flagged_and_a_person_is_believed(office, cli):
    office.add(more=DATED)
    office.run(**OFFLINE)
    assert queued(office).keys().isdisjoint({"term", "expiry_date"})

    cli("correct", "a.txt", "term", "3 years", "--workspace", office.workspace.folder)
    assert (
        queued(office)["expiry_date"]
        == "3 years from 2026-03-03 end on 2029-03-02, but the expiry date is 2028-03-02."
    )
    assert "term" not in queued(office)
    assert office.sql("SELECT certainty FROM deadlines") == [("doubtful",)]


def test_the_offline_engine_reads_again_and_asks_where_it_differs_from_the_model(office):
    """The model is scripted: it takes a party's home for the law, misses the term, and has the start right."""
    formed = "Supplier is governed by a board that sits in Texas."
    office.add(more=f"{DATED}{formed}\n\n")
    office.model.script = lambda asked: (
        faithful(asked)
        | {
            "governing_law": said("Texas", formed),
            "effective_date": said("2026-03-03", "starts on 3 March 2026"),
        }
    )
    assert office.run(schema="contract").calls == 1
    assert (office.record()["governing_law"], office.record()["term"]) == ("Texas", None)
    assert '"Oregon"' in queued(office)["governing_law"]
    assert '"P2Y"' in queued(office)["term"]
    assert "effective_date" not in queued(office)
    assert office.run(schema="contract").calls == 0


def test_a_short_name_that_a_model_gives_as_a_role_is_left_out(office):
    named = 'Alder Mills, Inc. ("Alder") buys from Birch Grain LLC ("Seller").'
    office.add(more=f"{named}\n\n")
    parties = [{"name": "Alder Mills, Inc.", "role": "Alder"}, {"name": "Birch Grain LLC", "role": "Seller"}]
    office.model.script = lambda asked: faithful(asked) | {"parties": said(parties, named)}
    office.run(schema="contract")
    assert [party["role"] for party in office.record()["parties"]] == [None, "Seller"]


def test_what_was_taught_outlives_a_correction_of_the_start(office, cli):
    for name, years in (("a.txt", 4), ("b.txt", 6)):
        office.add(name, more=f"The horizon is {years} years.\n\n")
    office.run(**OFFLINE)
    at = ("--workspace", office.workspace.folder)
    cli("correct", "a.txt", "term", "4 years", *at)
    office.run(**OFFLINE)
    cli("correct", "b.txt", "effective_date", "2026-07-01", *at)
    assert (office.record("b.txt")["term"], office.record("b.txt")["expiry_date"]) == ("P6Y", "2032-06-30")


def test_a_correction_teaches_a_built_in_field(office, cli):
    for name, days in (("a.txt", 21), ("b.txt", 35)):
        office.add(name, more=f"The wind-up lead is {days} days. Invoices are due in 10 days.\n\n")
    office.add("c.txt", more="Either party may terminate this Agreement at any time on 60 days' notice.\n\n")
    office.run(**OFFLINE)
    cli("correct", "a.txt", "notice_period", "21 days", "--workspace", office.workspace.folder)
    office.run(**OFFLINE)
    assert [office.record(name)["notice_period"] for name in ("b.txt", "c.txt")] == ["P35D", "P60D"]
