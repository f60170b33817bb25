"""Words that play one part in a key term, so that what is learned of "terminate" also serves "discontinue"."""

from functools import lru_cache

from clausebook.text.patterns import lazy

_CLASSES = {
    "DEAL": r"agreements?|contracts?|lease|licen[cs]e|deed|nda|engagement|appointment|tenancy|subscription"
    r"|employment|franchise|\w+(?:ship)|arrangement|rental|hire|facility|sow|subcontract|presents|deal",
    "LENGTH": r"terms?|duration|periods?|tenure|tenor|validity|length|life",
    "RUNS": r"lasts?|runs?|continu(?:es?|ing)|remains?|subsists?|endures?|stays?|valid|force|operates?|binds?",
    "BEGINS": r"commenc\w+|begin\w*|start\w*|effect|effective|operative|live|inception",
    "ENDS": r"expir\w+|ends?|ending|laps\w+|finish\w*|conclud\w+|ceas\w+|matur\w+|until|till|through",
    "QUITS": r"terminat\w+|terminable|cancel\w*|determine[ds]?|discontinue|stop|break|resign|withdraw|quit"
    r"|walk|exit|leave|rescind|ended|revoke",
    "RENEWS": r"renew\w*|exten[ds]\w*|prolong\w*|roll\w*|carr(?:y|ies)|evergreen|rollover",
    "AGAIN": r"successive|additional|further|subsequent|consecutive|another|succeeding|more|later|new|thereafter",
    "FIRST": r"initial\w*|original|primary|first|fixed|minimum",
    "ITSELF": r"automatic\w*|auto|tacit\w*|itself|deemed",
    "CHOICE": r"may|can|option\w*|elect\w*|entitled|right|liberty|free|discretion",
    "NOTICE": r"noti[cf]\w+|intimation|tell\w*|inform(?:s|ing)?|warning|signif\w+|objects?|objection|writing"
    r"|written|opts?",
    "AHEAD": r"before|prior|ahead|advance|beforehand|preceding|earlier",
    "AFTER": r"after|following|afterwards|beyond|post|surviv\w+|outlast\w*",
    "UNLESS": r"unless|save|absent|failing|neither|except",
    "IF": r"if|should|where|when|event",
    "FAULT": r"breach\w*|default\w*|cure[ds]?|uncured|remed\w+|unremedied|rectif\w+|fail(?:s|ure)?|insolven\w+"
    r"|bankrupt\w*|unpaid|overdue|arrears?|misconduct|late",
    "REASON": r"cause|reasons?|convenience|fault|grounds?",
    "EITHER": r"either|each|both",
    "PAYS": r"pay\w*|paid|invoic\w+|bill\w*|settle\w*|remit\w*|due",
    "PRICE": r"prices?|fees?|sum|amount|consideration|cost|charges?|figure|value|remuneration|compensation|grant",
    "WHOLE": r"total\w*|aggregate|whole|entire|lump|global|overall|inclusive|all|flat|single|altogether",
    "PART": r"deposit|instal+ments?|balance|down|milestone|bond|security|retainer|retention|upfront",
    "LENDS": r"lends?|loans?|principal|borrow\w*|credit",
    "RISK": r"liab\w+|insur\w+|cover\w*|indemn\w+|damages|cap|capped|penalt\w+",
    "WARRANTY": r"warrant\w+|guarant\w+|defects?|defective",
    "SECRET": r"confiden\w+|secre\w+|disclos\w+|nondisclosure",
    "LAW": r"laws?",
    "GOVERNS": r"govern\w*|constru\w+|interpret\w*|appl(?:y|ies|icable)|controls?|subject|according",
    "COURT": r"courts?|arbitra\w+|venue|jurisdiction|seat\w*|tribunal",
    "SIGNS": r"sign\w*|execut\w+|dated?|made|entered",
}
_WORD = lazy("|".join(f"(?P<{name}>{words})" for name, words in _CLASSES.items()))


@lru_cache(20_000)
def class_of(word: str) -> str | None:
    """Of a word in lower case."""
    match = _WORD.fullmatch(word)
    return match.lastgroup if match else None
