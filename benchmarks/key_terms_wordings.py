"""Fictional contracts, put together at random from labelled wordings, to train the key terms on.

A file of wordings has a section for each slot of a contract. `# term loan` serves loans alone. In a wording:

    <a|b>      one of these          $D, $E  an early date, a late one     $A, $B  parties     $S  a state
    ¶          a new paragraph       $Y, $N  a long period, a short one    $L, $M  a large sum, a small one
    {term:...} the right candidate for that label. Every other candidate is wrong.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.key_terms_labels import OWN
from clausebook.facts import Span

_KINDS = ("", "", "", "", "", "", "nda", "loan", "loan", "construction")
_SLOTS = {
    "start": 0.12,
    "term": 0.85,
    "renewal": 0.45,
    "termination": 0.45,
    "price": 0.55,
    "fee": 0.35,
    "law": 0.7,
}
"""How often a contract has a wording for each."""
_VARIED_SHARE = 0.7
"""Faint cues are learned from the varied wordings, so more of their contracts must show what silence looks like."""
_OPTIONS = re.compile(r"<([^<>]*)>")
_LABEL = re.compile(r"\{([a-z ]+):([^{}]*)\}")
_MONTHS = ("January", "March", "April", "June", "September", "December")
_FILLERS = {
    "en": {
        "A": ['Alder Mills, Inc., a Delaware corporation ("Customer")', 'Larch Foods Ltd ("Buyer")'],
        "B": ['Birch Grain LLC ("Supplier")', 'Oakum Works GmbH (the "Contractor")'],
        "S": ["Ohio", "New York", "California", "Texas", "Delaware", "Oregon"],
        "Y": [
            "one (1) year",
            "two years",
            "three (3) years",
            "five years",
            "12 months",
            "eighteen (18) months",
        ],
        "N": ["thirty (30) days", "60 days", "ninety (90) days", "twenty days", "three months", "180 days"],
    },
    "zh": {
        "A": ["杭州青禾食品有限公司"],
        "B": ["南京白鹭科技有限公司"],
        "Y": ["一年", "两年", "三年", "5年", "12个月", "六个月", "壹年"],
        "N": ["三十日", "60日", "十五天", "一个月", "三个月", "90天"],
    },
}


@dataclass(frozen=True)
class Written:
    text: str
    labels: dict[str, list[Span]]


def contracts(language: str, count: int, varied: bool = False) -> Iterator[Written]:
    """The same ones every time. `language` is en or zh. The `varied` wordings are English, and less formal."""
    sections, chance = _sections(language), random.Random(0)
    for name, wordings in _sections("varied").items() if varied else ():
        sections.setdefault(name, []).extend(wordings)
    for _ in range(count):
        kind = chance.choice(_KINDS)

        def pick(slot: str, kind: str = kind) -> str:
            return chance.choice(sections.get(f"{slot} {kind}") or sections[slot])

        slots = [
            slot
            for slot, share in _SLOTS.items()
            if chance.random() < share * (_VARIED_SHARE if varied else 1)
        ]
        opening, clauses = pick("opening"), []
        if kind:
            slots = [
                slot for slot in ("term", "price", "law") if slot == "law" or f"{slot} {kind}" in sections
            ]
        for clause in map(pick, slots):
            if not any(_repeats(clause, each) for each in (opening, *clauses)):
                clauses.append(clause)
        for _ in range(chance.randint(1, 7)):
            clauses.insert(chance.randint(0, len(clauses)), pick("other", chance.choice(["", kind, kind])))
        if varied:
            clauses.insert(chance.randint(0, len(clauses)), pick("lookalike"))
        number = "第{}条 " if language == "zh" else "{}. "
        body = [number.format(at) + clause for at, clause in enumerate(clauses, 1)]
        yield _labelled(_filled("¶".join([opening, *body, pick("closing")]), language, chance))


def _repeats(clause: str, other: str) -> bool:
    """A contract has one effective date, one end and one renewal."""
    ends = "{end:" in other and any(label in clause for label in ("{end:", "{term:", "{ending:"))
    return ends or any(label in clause and label in other for label in ("{start:", "{renewal:", "{stop:"))


def _sections(language: str) -> dict[str, list[str]]:
    _, *sections = (OWN / f"wordings-{language}.txt").read_text("utf-8").split("\n# ")
    return {name: list(filter(None, lines)) for name, *lines in map(str.splitlines, sections)}


def _filled(text: str, language: str, chance: random.Random) -> str:
    def filler(match: re.Match[str]) -> str:
        if match[1] in "DE":
            year, day = chance.randint(2019, 2022) + 5 * (match[1] == "E"), chance.randint(1, 28)
            english = chance.choice(["{0} {1}, {2}", "{1} {0} {2}"]).format(chance.choice(_MONTHS), day, year)
            return f"{year}年{chance.randint(1, 12)}月{day}日" if language == "zh" else english
        if match[1] in "LM":
            amount = chance.randint(11, 99) * (10_000 if match[1] == "L" else chance.choice([10, 100, 1000]))
            return f"{amount}元" if language == "zh" else f"{chance.choice(['$', '$', 'EUR '])}{amount:,}"
        return chance.choice(_FILLERS[language][match[1]])

    while _OPTIONS.search(text):
        text = _OPTIONS.sub(lambda options: chance.choice(options[1].split("|")), text)
    return re.sub(" +", " ", re.sub(r"\$([A-Z])", filler, text)).replace("¶", "\n\n")


def _labelled(marked: str) -> Written:
    text, taken, labels = "", 0, defaultdict(list)
    for label in _LABEL.finditer(marked):
        text += marked[taken : label.start()]
        labels[label[1]].append(Span(len(text), len(text) + len(label[2])))
        text, taken = text + label[2], label.end()
    # The effective date is the day so named. Failing that, it is the first of the others that the contract has.
    others = ("signed", "made", "begins") if "on signing" in labels else ("begins", "made", "signed")
    labels["start"] = next((labels[name] for name in ("start", *others) if labels[name]), [])
    return Written(text + marked[taken:], labels)
