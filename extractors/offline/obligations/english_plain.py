"""Duties in everyday English, with no "shall": "Buyer pays the freight", "It is up to Supplier to pack"."""

from clausebook.extractors.offline.obligations.party_references import NEITHER, SIGN, Binding
from clausebook.text.patterns import lazy

_ALWAYS_A_DUTY = (
    r"pays|bears|owes|ensures|guarantees|reimburses"
    r"|(?:takes|assumes|accepts) (?:full |sole |all )?responsibility"
)
_OR_A_FACT = (
    r"delivers|provides|sends|keeps|maintains|supplies|submits|reports|ships|collects|invoices|notifies"
)
_WHEN = (
    r"(?:every|each|within|by \d|by noon|no later"
    r"|daily|weekly|monthly|quarterly|annually|at its (?:own )?(?:cost|exp))"
)
HINT = lazy(
    rf" (?:{_ALWAYS_A_DUTY}|{_OR_A_FACT}|is up to|falls to|incumbent|job is|prohibited|forbidden|borne|ought"
    r"|not (?:allowed|permitted))\b|n['’]t |['’]s (?:cost|expense|account)"
)
"""In lower case. Few sentences have one, and the others are passed over."""

_WHO = f"(?P<side>{SIGN})"
_DUTIES = (
    lazy(
        rf"{_WHO} (?:hereby |also )?(?:{_ALWAYS_A_DUTY}|commits to (?:an?|the)) "
        r"(?!no |the burden|(?<=guarantees )that )"
    ),
    lazy(rf"{_WHO} (?:{_OR_A_FACT}) (?!no )[^;]{{0,80}}?\b{_WHEN}"),
    lazy(rf"it (?:is up to|falls to|is incumbent (?:up)?on) {_WHO} to "),
    lazy(rf"{_WHO} ?'s (?:job|task|role) is to "),
    lazy(rf"{SIGN} requires {_WHO} to "),
    lazy(
        rf"(?!no |if )[^,;]{{3,80}} (?:is|are) "
        rf"(?:borne by {_WHO}|(?:at|for) (?P<owner>{SIGN}) ?'s (?:own )?(?:cost|expense|account))"
    ),
)
_PROHIBITION = lazy(
    rf"[^,;]{{3,100}} by {_WHO}[^,;]{{0,80}} (?:is|are) (?:\w+ly )?"
    r"(?:prohibited|forbidden|not allowed|not permitted)"
)
_SHORT_FORMS = lazy(r"\b(?:(must|should|is|are)n't|won't|can't|shan't|ought(?= to | not to ))")
_IN_FULL = {"won't": "will not", "can't": "cannot", "shan't": "shall not", "ought": "is"}


def written_out(sentence: str) -> str:
    """With "must not" for "mustn't", and the like."""
    if not any(hint in sentence for hint in ("n't", "ought")):
        return sentence
    return _SHORT_FORMS.sub(lambda short: f"{short[1]} not" if short[1] else _IN_FULL[short[0]], sentence)


def plain_binding(sentence: str) -> Binding | None:
    """Only of a whole sentence: "Buyer pays late;" in a list is a condition."""
    if not sentence.endswith("."):
        return None
    for pattern in (*_DUTIES, _PROHIBITION):
        if found := pattern.match(sentence):
            side = "".join(found.groups(""))
            return Binding(side, pattern is _PROHIBITION, implied=True) if side != NEITHER else None
    return None
