"""What the sentence around a period says of it, in English and Chinese."""

from clausebook.deadlines.inputs import Input
from clausebook.text.durations import durations
from clausebook.text.normalise import comparable
from clausebook.text.patterns import lazy
from clausebook.text.renewal import automatic_renewal_in
from clausebook.text.sentences import sentences

_SEMICOLON = lazy("[;；]")
_AGAINST_RENEWAL = lazy(
    r"(?:before|prior to|in advance of|preceding|ahead of)\b[^.;]{0,60}?"
    r"(?:\bend\b|expir|anniversary|renew|last day|conclusion|termination date)"
    r"|non-?renew|not (?:to |wish to |intend to )?(?:renew|extend)|at the end of|[期届]满|到期|不再?续"
)
_AT_WILL = lazy(r"any ?time|convenience|(?:without|for) cause|any reason|breach|default|随时|违约|解除")
_RENEWS = lazy(r"renew|extend|extension|prolong|\brolls? over|续|顺延|延长")
_WORKING_DAYS = lazy(r"(?:business|working) days|工作日")


def sentence_of(fact: Input) -> str:
    """The quote with the rest of its sentence, as far as a semicolon on either side."""
    before, quote = fact.lead_in or "", fact.quote or ""
    text, start, end = before + quote + (fact.lead_out or ""), len(before), len(before + quote)
    around = [span for span in sentences(text) if span.end > start and span.start < end]
    if not (quote and around):
        return ""
    before = _SEMICOLON.split(text[around[0].start : start])[-1]
    after = "" if _SEMICOLON.match(quote[-1]) else _SEMICOLON.split(text[end : around[-1].end])[0]
    return comparable(before + quote + after)


def is_about_renewal(sentence: str) -> bool:
    """Whether a notice period counts back from the end of a term, unlike one that may be given any day."""
    return bool(
        _AGAINST_RENEWAL.search(sentence) or (_RENEWS.search(sentence) and not _AT_WILL.search(sentence))
    )


def follows_the_renewal(notice: Input) -> bool:
    """Whether a notice has a sentence of its own straight after the renewal, and no other purpose."""
    earlier = [comparable(span.of(notice.lead_in or "")) for span in sentences(notice.lead_in or "")[-1:]]
    is_next = any(map(automatic_renewal_in, earlier)) and "\n\n" not in (notice.lead_in or "")[-12:]
    return (
        is_next and not _AT_WILL.search(sentence := sentence_of(notice)) and "may terminate" not in sentence
    )


def in_working_days(sentence: str, days: int) -> bool:
    """A sentence may have several periods, so the one of this length decides."""
    stated = [each for each in durations(sentence) if f"P{days}D" in (each.value, each.other)]
    return any(each.working_days for each in stated) if stated else bool(_WORKING_DAYS.search(sentence))
