"""Wordings that overrule the model, where its training set has too little: NDAs, and British drafting."""

from clausebook.extractors.offline.clauses.patterns import COMPETE, WONT

EXCEPT = r"\b(?:except|other than|save|provided|but)\b"

DENIALS = {
    "third_party_beneficiary": rf"^(?!.*{EXCEPT}).*\b(?:no|nothing)\b~~beneficiar",
    "minimum_commitment": r"\bno minimum|\bnot~any minimum",
    "liquidated_damages": r"\b(?:no|without(?: any)?) (?:liquidated damages|termination (?:fee|charge))",
    "non_compete": rf"^(?!.*{WONT}).*\b(?:nothing|free to|reserves|may already)\b~~{COMPETE}"
    rf"|\bnothing~construed as~~{WONT}~~{COMPETE}|\bis not (?:bound by|a party to|subject to)~~{COMPETE}",
    "cap_on_liability": r"^(?!.*\b(?:liable|liability)\b).*\bnot\b~exclusive remed",
    "termination_for_convenience": r"terminate (?:\w+ ){0,3}(?:discussions|negotiations)"
    r"|\bnothing~confer~~(?:employ|service)",
}
"""Sentences that share a type's words and say something else, often the opposite."""

TEXTBOOK = {
    "uncapped_liability": r"\b(?:nothing|neither party)\b~(?:limit|exclud)~liability~\b(?:for|under|arising)\b"
    r"|liability~(?:is|be|remains?) (?:unlimited|uncapped)|\b(?:has|have|bears?) unlimited liability"
    r"|no (?:limit|cap) (?:on|to)~liability",
    "cap_on_liability": r"(?:total|aggregate|maximum|entire)~liability~~(?:not exceed|limited to|capped at)",
    "liquidated_damages": r"\b(?:pay|liable|entitled|deduct)~~(?:as|by way of) liquidated damages"
    r"|\b(?:shall|will|must) pay~(?:liquidated damages|(?:contractual )?penalty of)",
    "non_compete": rf"{WONT},? (?:directly or indirectly,? )?(?:to )?compete with",
    "most_favored_nation": r"most.favou?red.(?:nation|customer)",
    "unlimited_all_you_can_eat_license": r"(?:licen|right to)~~unlimited number of (?:users|copies|seats)",
    "non_disparagement": rf"{WONT}~\bdisparage\b",
    "third_party_beneficiary": r"(?<!no person )\b(?:is|are|shall be) (?:an? )?(?:intended|express) third.party benef",
}
"""Sentences that are of a type beyond much doubt."""

TEXTBOOK_CONFIDENCE = 0.6
