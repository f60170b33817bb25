"""Builders for the key-term tests. Every contract in them is fictional."""

from clausebook.documents.document import Document
from clausebook.extractors.engine import Preferences
from clausebook.extractors.offline.case import Case
from clausebook.extractors.schema import built_in

KEY_TERMS = [
    field.name
    for field in built_in("contract").fields
    if field.name not in ("obligations", "risks", "risk_level")
]

PREAMBLE = (
    'SUPPLY AGREEMENT\n\nThis Supply Agreement (the "Agreement") is made on 10 March 2024 between Alder Mills, '
    'Inc., a Delaware corporation ("Buyer"), and Birch Grain LLC ("Supplier").\n\nThe parties agree as follows.\n\n'
)
CHINESE_PREAMBLE = (
    "服务合同\n\n甲方：杭州青禾食品有限公司\n\n乙方：南京白鹭科技有限公司\n\n第一条 约定事项\n\n"
)


def case_of(text, **preferences):
    return Case(Document(text), Preferences(**preferences))


def finding(field, clause, **preferences):
    """A field's finding in a contract that has the usual preamble and this one clause."""
    chinese = any("\u4e00" <= character <= "\u9fff" for character in clause)
    return case_of((CHINESE_PREAMBLE if chinese else PREAMBLE) + clause, **preferences).finding(field)


def states(found):
    return [fact.state.value for fact in found.facts]
