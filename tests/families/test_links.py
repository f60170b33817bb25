import pytest

from clausebook.families.amendment import Kind
from clausebook.families.names import same_party
from clausebook.families.recitals import recital_of
from clausebook.families.terms import value_of
from tests.families.read import families_of
from tests.families.texts import CHINESE, amendment, base, chinese_amendment

LONGER = "The term of the Agreement is extended by one year."


def linked(**texts):
    return {
        name: sorted(each.name for each in family.amendments) for name, family in families_of(**texts).items()
    }


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (amendment(LONGER, title="SIDE LETTER"), Kind.AMENDMENT),
        (amendment(LONGER, title="SECOND AMENDMENT\n\nTO SUPPLY AGREEMENT"), Kind.AMENDMENT),
        (amendment(LONGER, title="MEMORANDUM"), Kind.AMENDMENT),
        (amendment("The Agreement is terminated.", title="RELEASE"), Kind.TERMINATION),
        (amendment("Supplier assigns its rights under the Agreement.", title="ASSIGNMENT"), Kind.ASSIGNMENT),
        (amendment("Supplier shall paint the shelves.", title="STATEMENT OF WORK NO. 2"), Kind.RELATED),
        (base(title="Amended and Restated Supply Agreement"), Kind.RESTATEMENT),
        (chinese_amendment("原合同即日解除。", "解除协议"), Kind.TERMINATION),
        (base(), None),
        (base(title="Patent Assignment Agreement"), None),
        (CHINESE, None),
    ],
    ids=lambda each: str(each)[:12],
)
def test_document_is_known_by_its_title_or_by_what_it_does(text, kind):
    recital = recital_of(text)
    assert (recital and recital.kind) == kind


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Stanner's Foods, L.L.C.", "STANNERS FOODS LLC", True),
        ("Birch & Oak Limited", "Birch and Oak Ltd.", True),
        ("Acme", "Acme SARL", True),
        ("青屿茶业有限公司", "青屿茶业股份有限公司", True),
        ("Acme GmbH", "Acme Inc.", False),
        ("Acme Europe Ltd", "Acme Ltd", False),
        ("Harbour Growth Fund II LP", "Harbour Growth Fund III LP", False),
    ],
)
def test_spellings_of_a_name_match_and_sister_companies_do_not(one, other, same):
    assert same_party(one, other) == same


def test_two_contracts_of_the_same_parties_are_told_apart_by_date_title_or_number():
    numbered = base(day="May 1, 2025").replace("\n\n", "\n\nContract No. QS-77-1\n\n", 1)
    assert linked(
        old=base(day="May 1, 2023"),
        new=base(),
        lease=base(title="Equipment Lease"),
        numbered=numbered,
        by_date=amendment(LONGER, recites="Supply Agreement made on the first day of May, 2023"),
        by_title=amendment(LONGER, recites="Equipment Lease dated January 1, 2025"),
        by_number=amendment(LONGER, recites="contract QS-77-1"),
    ) == {"old": ["by_date"], "new": [], "lease": ["by_title"], "numbered": ["by_number"]}


@pytest.mark.parametrize(
    "text",
    [
        amendment(LONGER, supplier="Birchwood Tools GmbH"),
        amendment(LONGER, supplier="Birchwood Tools Canada, Inc."),
        amendment(LONGER, recites="Supply Agreement dated June 5, 2021"),
    ],
    ids=["another form", "a sister", "an earlier contract"],
)
def test_amendment_whose_base_is_absent_changes_no_other_and_is_asked_about(text):
    found = families_of(base=base(), change=text)
    assert found["base"].periods[-1].changed == {}
    assert [problem for problem, *_ in found["change"].questions()] == ["base"]


def test_chain_leads_to_the_base_through_a_former_name_an_assignment_and_a_restatement():
    assigned = "Supplier assigns all its rights under the Agreement to Larch Supply Ltd, which accepts."
    restated = base("Larch Supply Ltd", "Amended and Restated Supply Agreement", "July 1, 2026").replace(
        "1. Term.", "It restates the Supply Agreement dated January 1, 2025.\n\n1. Term."
    )
    texts = {
        "base": base(),
        "renamed": amendment(LONGER, supplier="Oakline, Inc. (formerly Birchwood Tools, Inc.)"),
        "assigned": amendment(assigned, day="April 1, 2026", title="ASSIGNMENT"),
        "later": amendment(LONGER, 2, "May 1, 2026", "Larch Supply Ltd"),
        "restated": restated.replace("$90,000", "$99,000"),
        "last": amendment(
            LONGER, 1, "August 1, 2026", "Larch Supply Ltd", "Restated Supply Agreement dated July 1, 2026"
        ),
    }
    assert linked(**texts) == {"base": ["assigned", "last", "later", "renamed", "restated"]}
    changed = families_of(**texts)["base"].periods[-1].changed
    assert (value_of(changed["expiry_date"]), value_of(changed["contract_value"])["amount"]) == (
        "2027-12-31",
        99_000,
    )


def test_statement_of_work_is_related_and_changes_nothing():
    work = amendment("The work ends on May 31, 2026. The total fee is $4,000.", title="STATEMENT OF WORK")
    found = families_of(base=base(), work=work)
    assert (found["work"].part_of, found["base"].amendments, found["work"].doubts) == ("base", [], [])
