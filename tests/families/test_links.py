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


ARCHIVE = {
    "supply": base(),
    "earlier": base(day="June 1, 2019"),
    "nda": base(title="Mutual Non-Disclosure Agreement"),
    "work": amendment("It expires on May 31, 2026.", day="April 2, 2025", title="STATEMENT OF WORK NO. 1"),
    "chinese": CHINESE,
}
OF_THE_WORK = "Statement of Work dated April 2, 2025 under the Supply Agreement dated January 1, 2025"
LETTER = (
    "February 27, 2026\n\nBirchwood Tools, Inc.\n\nRe: Supply Agreement of January 1, 2025\n\nDear Ms. Ash:\n\n"
    "Quillfeather Stores LLC is terminating the agreement. The last day of the engagement will be March 31, 2026."
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (amendment(LONGER, recites="NDA dated January 1, 2025"), "nda"),
        (amendment(LONGER, recites="Confidentiality Agreement dated January 1, 2025"), "nda"),
        (amendment(LONGER, recites="Supply Agreement entered into in June 2019"), "earlier"),
        (amendment(LONGER, recites="Supply Agreement"), "asked"),
        (amendment(LONGER, recites="Supply Agreement dated May 5, 2022"), "asked"),
        (amendment(LONGER, recites="Spare Parts Supply Agreement dated May 5, 2022"), "asked"),
        (
            amendment(LONGER, supplier="Birchwood Tools Spain Ltd, a subsidiary of Birchwood Tools, Inc."),
            "asked",
        ),
        (amendment(LONGER, title="AMENDMENT TO STATEMENT OF WORK NO. 1", recites=OF_THE_WORK), "work"),
        (amendment(LONGER, title="AMENDMENT TO STATEMENT OF WORK NO. 4"), "asked"),
        (amendment("The Agreement shall continue until May 31, 2029.", title="LETTER"), "supply"),
        (LETTER, "supply"),
        (chinese_amendment("一、合同期限缩短六个月。", "备忘录").replace("原合同", "该文件"), "chinese"),
        (amendment("This Agreement shall terminate on May 31, 2029.", title="ESCROW AGREEMENT"), "alone"),
        (amendment("Data is erased after the Agreement is terminated.", title="DATA AGREEMENT"), "alone"),
        (chinese_amendment("一、保密义务在主合同终止后三年内有效。", "保密协议"), "alone"),
    ],
    ids=lambda each: each[:10],
)
def test_file_is_linked_or_asked_about_or_stands_alone(text, expected):
    found = families_of(**ARCHIVE, new=text)
    bases = [name for name, family in found.items() if family.amendments]
    assert (bases or ["asked" if found["new"].unlinked else "alone"]) == [expected]


def test_successor_that_mentions_an_absent_base_does_not_take_its_amendment():
    successor = base(day="May 1, 2026").replace(
        "1. Term.", "It supersedes the Supply Agreement dated January 1, 2025.\n\n1. Term."
    )
    assert linked(base=successor, change=amendment(LONGER)) == {"base": [], "change": []}
