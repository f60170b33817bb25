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
}  # fmt: skip
"""Every form, in lower case and without full stops."""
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
