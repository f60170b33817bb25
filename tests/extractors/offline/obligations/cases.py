"""A case with the real extractors, on a short contract around the words under test."""

from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.facts import Fact, Finding, State

ENGLISH = (
    "SUPPLY AGREEMENT\n\nThis Agreement is made between Larch Foods, Inc., a Delaware corporation"
    ' ("Buyer"), and Oakum Mills LLC, an Ohio limited liability company ("Supplier").\n\n'
)
CHINESE = "委托合同\n\n甲方（委托人）：杭州青岚食品有限公司\n\n乙方（受托人）：苏州白榆咨询有限公司\n\n"


def case_of(text, **known):
    findings = {name: Finding.of(Fact(State.FOUND, value)) for name, value in known.items()}
    return Case(Document(text), known=findings)


def obligations_in(text, **known):
    return case_of(text, **known).finding("obligations").value


def texts_in(text, **known):
    return [each["text"] for each in obligations_in(text, **known)]
