"""What each wording of an amendment does to the terms of `texts.base` and `texts.CHINESE`."""

import random

import pytest

from clausebook.families.terms import value_of
from tests.families.read import families_of
from tests.families.texts import CHINESE, SERVICES, amendment, base, chinese_amendment

END, NOTICE, VALUE = "expiry_date", "notice_period", "contract_value"


def outcome(body, title=None):
    """Each changed term's value, or its state if it has none, or "flagged" if it is listed for review."""
    english = body.replace("€", "").isascii()
    texts = (
        (base(), amendment(body, title=title))
        if english
        else (CHINESE, chinese_amendment(body, title or "补充协议"))
    )
    (family,) = families_of(base=texts[0], change=texts[1]).values()
    found = {}
    for name, term in family.periods[-1].changed.items():
        value = value_of(term)
        value = (
            value["amount"]
            if isinstance(value, dict)
            else [p["name"] for p in value]
            if name == "parties"
            else value
        )
        found[name] = (
            str(term[0].state) if value is None else "flagged" if any(c.in_doubt for c in term) else value
        )
    return {name: value for name, value in found.items() if name not in ("term", "party_b")}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("The Term is extended until June 30, 2029.", {END: "2029-06-30"}),
        ("The expiry date is changed from December 31, 2026 to March 31, 2028.", {END: "2028-03-31"}),
        (
            "The Agreement, which is due to expire on December 31, 2026, shall now expire on May 31, 2027.",
            {END: "2027-05-31"},
        ),
        ("The Agreement shall expire on May 31, 2027 instead of December 31, 2026.", {END: "2027-05-31"}),
        (
            "The parties agree to extend the term of the Agreement for an additional eighteen (18) months.",
            {END: "2028-06-30"},
        ),
        ("The Agreement is renewed for one year commencing January 1, 2027.", {END: "2027-12-31"}),
        ("The term is extended for three years from December 31, 2026.", {END: "2029-12-31"}),
        ("The term is extended by two years, to December 31, 2028.", {END: "2028-12-31"}),
        ("The term is shortened by six months.", {END: "2026-06-30"}),
        (
            "We are pleased to say that it is renewed up to and including 31 October 2028.",
            {END: "2028-10-31"},
        ),
        (
            "The Agreement will continue for a further two years after its current expiry date.",
            {END: "2028-12-31"},
        ),
        ('In Section 1, "two (2) years" is replaced by "five (5) years".', {END: "2029-12-31"}),
        (
            'Section 1 is amended by deleting "December 31, 2026" and inserting "June 30, 2027".',
            {END: "2027-06-30"},
        ),
        (
            'Section 1 is replaced with the following:\n\n"1. This Agreement continues until April 30, 2030."',
            {END: "2030-04-30"},
        ),
        ('In Section 2, "ninety (90) days" is replaced with "thirty (30) days".', {NOTICE: "P30D"}),
        ("The notice period in Section 2 is reduced from 90 days to 45 days.", {NOTICE: "P45D"}),
        ("The notice period is increased by 30 days.", {NOTICE: "P120D"}),
        ("Notice of non-renewal must now be given six months before the end of the term.", {NOTICE: "P6M"}),
        ("The period in Section 2 is changed from ninety days to sixty days.", {NOTICE: "P60D"}),
        ("The total price is increased from $90,000 to $120,000.", {VALUE: 120_000}),
        ("The total price is increased by $10,000 to $100,000.", {VALUE: 100_000}),
        ("The Contract Price is reduced by $2,500.", {VALUE: 87_500}),
        ("The total price rises by ten per cent.", {VALUE: 99_000}),
        ("The price is changed to $95,000.", {VALUE: 95_000}),
        ("Buyer shall pay an additional $8,000, bringing the total price to $98,000.", {VALUE: 98_000}),
        (
            "The original Contract Sum was $90,000\n\nThe Contract Sum will be increased by this Change Order in "
            "the amount of $4,000\n\nThe new Contract Sum will be $94,000",
            {VALUE: 94_000},
        ),
        (
            "The term is extended to June 30, 2028, and the total price is increased to $150,000.",
            {END: "2028-06-30", VALUE: 150_000},
        ),
        (
            "Section 5 is amended so that the Agreement is governed by the laws of Nevada.",
            {"governing_law": "Nevada"},
        ),
        (
            "Supplier hereby assigns all its rights and obligations under the Agreement to Larch Supply Ltd.",
            {"parties": ["Quillfeather Stores LLC", "Larch Supply Ltd."]},
        ),
        (
            "Supplier has changed its name to Larch Supply Ltd, and nothing more.",
            {"parties": ["Quillfeather Stores LLC", "Larch Supply Ltd"]},
        ),
        (
            "The parties agree to terminate the Agreement effective June 30, 2026.",
            {END: "2026-06-30", "ended": "2026-06-30"},
        ),
        ("一、合同期限延长至2028年6月30日。", {END: "2028-06-30"}),
        ("一、原合同有效期延长两年。", {END: "2028-12-31"}),
        ("一、合同到期日由2026年12月31日变更为2027年9月30日。", {END: "2027-09-30"}),
        ("一、双方同意续签一年，自2027年1月1日起至2027年12月31日止。", {END: "2027-12-31"}),
        ("一、原合同第二条中的“90日”修改为“30日”。", {NOTICE: "P30D"}),
        ("一、不续约的通知期由90日调整为60日。", {NOTICE: "P60D"}),
        ("一、合同总价由人民币90,000元调整为人民币12万元。", {VALUE: 120_000}),
        ("一、合同总价在原基础上增加人民币1万元。", {VALUE: 100_000}),
        ("一、合同总价下调10%。", {VALUE: 81_000}),
        ("一、原合同第三条修改为：“合同总价为人民币15万元。”", {VALUE: 150_000}),
        ("一、双方同意原合同于2026年6月30日提前解除。", {END: "2026-06-30", "ended": "2026-06-30"}),
        (
            "一、乙方将其在原合同项下的全部权利义务转让给松岭机电有限公司。",
            {"parties": ["青屿茶业有限公司", "松岭机电有限公司"]},
        ),
    ],
)
def test_change_is_applied(body, expected):
    assert outcome(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        "This Amendment expires on June 30, 2026.",
        "This Amendment is governed by the laws of Texas.",
        "The warranty period is extended by one year.",
        "The delivery date is changed to August 1, 2026.",
        'In Section 3, "30 days" is replaced by "45 days".',
        "The unit price is increased to $12 per unit.",
        "Nothing in this Amendment extends the term of the Agreement.",
        "Buyer may extend the term by one year by written notice.",
        "From April 1, 2026 to June 30, 2026, the notice period is reduced to 10 days.",
        "一、交货期延长至2026年8月1日。",
        "一、本补充协议有效期至2026年6月30日。",
    ],
)
def test_what_is_no_lasting_change_to_a_term_leaves_all_as_signed(body):
    assert outcome(body) == {}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("The total price is increased to $[***].", {VALUE: "redacted"}),
        ("The term is extended until [***].", {END: "redacted"}),
        ('In Section 2, "ninety (90) days" is replaced with "[***] days".', {NOTICE: "redacted"}),
        ("The term is extended until the new warehouse opens.", {END: "unverified"}),
        ("The total price is adjusted as set out in Annex C.", {VALUE: "unverified"}),
        ("Section 4 is deleted and replaced with Annex B.", {VALUE: "unverified"}),
        (
            "The term is extended to May 31, 2027.\n\nThe term is extended to July 31, 2027.",
            {END: "conflicting"},
        ),
        ("Solely with respect to the Mark II saw, the term is extended to May 31, 2029.", {END: "flagged"}),
        ("The term for the Berlin store is extended to May 31, 2029.", {END: "flagged"}),
        ("The price of the Mark II saw is increased to $400.", {VALUE: "flagged"}),
        ("If Buyer opens a second store, the term is extended to May 31, 2029.", {END: "flagged"}),
        ("Our dealings are prolonged as far as May 31, 2029.", {END: "flagged"}),
        ("一、合同总价调整为人民币[***]元。", {VALUE: "redacted"}),
        ("一、合同期限延长至新厂房竣工之日。", {END: "unverified"}),
    ],
)
def test_change_that_is_hidden_partial_or_not_understood_is_never_passed_over(body, expected):
    assert outcome(body) == expected


def test_change_for_a_time_applies_only_then():
    body = "The notice period is reduced to 10 days.\n\nThis Amendment expires on June 30, 2026."
    periods = families_of(base=base(), change=amendment(body))["base"].periods
    assert [(str(p.starts), value_of(p.changed.get(NOTICE, ()))) for p in periods[1:]] == [
        ("2026-03-01", "P10D"),
        ("2026-07-01", None),
    ]


def test_changes_apply_in_the_order_of_their_days_and_a_copy_counts_once():
    longer = amendment("The term is extended by one year.", number=2, day="May 1, 2026")
    texts = {"a": longer, "b": longer + "\nSigned.", "c": amendment("The term is extended to June 30, 2027.")}
    changed = families_of(base=base(), **texts)["base"].periods[-1].changed
    assert value_of(changed[END]) == "2028-06-30"


def test_shuffled_words_break_nothing_and_every_quote_is_the_texts_own():
    chance = random.Random(15)
    english = (
        'the term is extended by to from until "90 days" two years $5,000 total price 10% Section 2 deleted'
    )
    more = ": ; . replaced notice December 31, 9999 May 1, 2027 terminate Agreement [***] 合同期限 延长 至 一年 。"
    words = f"{english} {more}".split()
    for _ in range(40):
        text = amendment(" ".join(chance.choices(words, k=40)))
        (family,) = families_of(base=base(), change=text).values()
        cited = [c for period in family.periods for term in period.changed.values() for c in term]
        assert all(c.quote.text == text[c.quote.start : c.quote.end] for c in cited if c.source == "change")


def test_rent_for_an_extension_applies_from_the_day_after_the_old_end():
    body = "The term is extended by two years.\n\nDuring the Extension Term, the monthly fee shall be $4,500."
    change = amendment(body, recites="Services Agreement dated January 1, 2025")
    periods = families_of(base=SERVICES, change=change)["base"].periods
    assert [(str(each.starts), "fees" in each.changed) for each in periods[1:]] == [
        ("2026-03-01", False),
        ("2028-01-01", True),
    ]
