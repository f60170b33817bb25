"""Tells whom a note is about: by capitals and grammar in English, and by a name's ending in Chinese."""

import re

from clausebook.memory.words import HAN, STOP_WORDS

_OPENERS = frozenset({
    "treat", "use", "read", "record", "report", "write", "prefer", "ignore", "check", "ask", "keep", "count",
    "convert", "leave", "take", "list", "give", "send", "put", "assume", "look", "watch", "if", "all", "most",
    "some", "every", "each", "unless", "where", "after", "before", "default", "standard", "party", "date", "term",
})  # fmt: skip
_COMMON_NOUN = re.compile(r"(?:tion|ment|ing|ly|ity|ance)s?$")
# Capitals in quotation marks are wording that the note speaks of, and nobody's name.
_NAME = re.compile(
    r"""['"“‘][A-Z][^'"”]{0,60}['"”]|(?<!\w)([A-Z][\w&-]*(?: (?:& )?[A-Z][\w&-]*){0,5})""", re.ASCII
)
_OWNS = re.compile(r"'s|s?' | ?(?:contract|agreement|MSA|deal)\b| ?的")
_OWNED_BY = re.compile(r"\b(?:for|with|at) (?:the )?$")
_TRADES = "科技|技术|贸易|商贸|物流|制造|电子(?!签|邮|发票)|电气|实业|机械|医药|建设|能源|食品|材料|网络|银行|咨询|传媒"
_NO_NAME = "金额|日期|默认|所有|一般|标准|如果|甲方|乙方|双方|对方|供应商|客户|每|本|该|请|把|将|按|[一凡若]"
# With no capitals to go by, a name ends in its trade, or is short and stands apart.
_CHINESE_NAME = re.compile(
    rf"\W{{0,9}}(?!{_NO_NAME})([{HAN}]{{2,8}}?(?:{_TRADES})+|[{HAN}]{{2,4}}(?![{HAN}]))"
)
_COMPANY = re.compile(
    rf"[与和对给]?(?!{_NO_NAME}|[与和对给我母子分])([{HAN}]{{2,16}}?)(?:(?:股份)?有限(?:责任)?公司|集团)"
)
_LEADS_IN = re.compile(
    r"\w+ (?:up|from|to|at|of|for|in|by)\b"
    r"|\w+(?: [a-z]+){1,2} +(?:is|are|must|should|may|will|be)\b.* (?:by|from|of|to) [A-Z]"
)
"""The first word is a common one, with a capital only because it opens the sentence."""


def names_in(text: str) -> list[str]:
    found = []
    for match in _NAME.finditer(text):
        words = (match[1] or "").split()
        while words and words[0].lower() in STOP_WORDS | _OPENERS:
            words.pop(0)
        if words:
            found.append(" ".join(words))
    return found


def party_of(text: str, bare: str, said: str) -> str:
    """The name that is marked as the owner of what is said, or else the first before the verb.

    `bare` is the text without its values and topics, and `said` is the part before a name that it gives as a value.
    """
    names = [name for name in names_in(bare) if name in text]
    for name in names:
        at = text.index(name)
        if _OWNS.match(text, at + len(name)) or _OWNED_BY.search(text[:at]):
            return name
    if company := _COMPANY.match(text):
        return company[1]
    if chinese := _CHINESE_NAME.match(bare):
        return chinese[1] if chinese[1] in said else ""
    for name in names:
        plural = re.match(rf"{re.escape(name)}(?<=s) (?:are|in|on|of|to|must|should|have|may|with)\b", text)
        opens = text.startswith(name) and " " not in name
        other = len([each for each in names if each in said]) > 1
        if name in said and not (
            opens and (plural or _COMMON_NOUN.search(name) or (other and _LEADS_IN.match(bare)))
        ):
            return name
    return ""
