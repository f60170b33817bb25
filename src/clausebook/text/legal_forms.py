"""The words that give a company's legal form: Inc., GmbH, 有限公司."""

import re

ABBREVIATED_FORMS = frozenset({"inc", "corp", "co", "ltd", "pty", "pte", "pvt", "sdn", "bhd"})
"""The forms that are written with a full stop."""
UNMISTAKABLE_FORMS = ABBREVIATED_FORMS | {
    "incorporated", "corporation", "limited", "llc", "llp", "lp", "plc", "gmbh",
}  # fmt: skip
"""The forms that can be picked out anywhere in a name, where "as" or "spa" may be an ordinary word."""
LEGAL_FORMS = UNMISTAKABLE_FORMS | {
    "lc", "lllp", "ag", "sa", "sas", "sarl", "srl", "spa", "nv", "bv", "ab", "as", "asa", "oy", "oyj", "aps",
    "kg", "kgaa", "se", "kk", "na", "pc", "pllc", "ulc", "ltda", "fsb", "sl", "gie",
    "limitada", "eirl", "berhad", "tbk", "a/s", "sro", "kft", "zrt", "pjsc", "jsc", "fze", "fzco", "wll", "cic",
    "mhc", "dac", "clg", "sac", "doo", "aş", "sa de cv", "sab de cv", "sapi de cv", "s de rl",
    "s de rl de cv", "sp z oo", "sà rl", "kabushiki kaisha", "teoranta", "national association",
    "sociedad anónima", "sociedad anonima", "sociedad de responsabilidad limitada",
}  # fmt: skip
"""Every form, in lower case and without full stops."""
FORM_OF_SEVERAL_WORDS = "|".join(
    r"\.?".join(form) + r"(?![a-z])\.?"
    for form in sorted(LEGAL_FORMS, key=lambda form: (-len(form), form))
    if " " in form
)
"""A pattern for "S.A. de C.V." and the like, in lower case."""
LIMITED_COMPANY = "(?:股份)?有限(?:责任)?公司"
CHINESE_FORM = f"(?:{LIMITED_COMPANY}|(?:股份)?公司)"

_DOTTED = "|".join(r"\.?".join(form) for form in sorted(LEGAL_FORMS))
_ENDING = re.compile(
    rf"(?:(?<!\bthe)(?<!\bour)[\s,]{{1,4}}(?:{_DOTTED}|company)\.?){{1,4}}$|(?<=..){CHINESE_FORM}$",
    re.IGNORECASE,
)


def without_legal_form(name: str) -> str:
    """The name less the forms that end it. A role such as "the Company" or 本公司 stays whole."""
    return _ENDING.sub("", name)


def has_legal_form(name: str) -> bool:
    return without_legal_form(name) != name
