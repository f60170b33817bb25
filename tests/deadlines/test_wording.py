from datetime import date

from clausebook.deadlines.inputs import Input
from clausebook.deadlines.wording import in_working_days, sentence_of
from clausebook.text.term_wording import runs_from


def test_a_short_quote_gets_its_whole_sentence_past_an_abbreviation():
    fact = Input(
        "renewal_term",
        quote="one year",
        lead_in="Fees are due. It auto-renews with Acme Inc. for ",
        lead_out=" at a time; fees may rise. Notices are written.",
    )
    assert sentence_of(fact) == "it auto-renews with acme inc. for one year at a time"


def test_a_term_may_name_the_effective_date_in_words():
    assert runs_from("two years from the first day of march, 2024", date(2024, 3, 1)) is None
    assert runs_from("two years from the first day of april, 2024", date(2024, 3, 1))


def test_only_the_notice_period_itself_counts_as_business_days():
    sentence = "give thirty days' notice, to be answered in five business days"
    assert in_working_days(sentence, 5)
    assert not in_working_days(sentence, 30)
