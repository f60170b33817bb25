"""Fictional contracts of about 100 tokens, made from a seed, and the marking of a reply about one."""

import json
import random
import re
from dataclasses import dataclass

FORMAT = (
    'Always reply to each contract with one JSON object and nothing else, with exactly the keys "seller" (the name), '
    '"law" (the state) and "months" (a number).'
)
_FIRST = ("Alder", "Bracken", "Copper", "Dune", "Ember", "Fenwick", "Garnet", "Harrow", "Juniper", "Kestrel")
_SECOND = ("Mills", "Works", "Foods", "Labs", "Freight", "Tools", "Paper", "Glass")
_LAWS = ("Ohio", "Texas", "Oregon", "Delaware", "Georgia", "Nevada", "Vermont", "Utah")
_GOODS = (
    "steel shelving",
    "printed labels",
    "office chairs",
    "glass jars",
    "cleaning supplies",
    "oak pallets",
)
_OPENINGS = (
    "SUPPLY AGREEMENT. {seller} agrees to sell {goods} to {buyer} for ${fee} a month.",
    "PURCHASE CONTRACT. {buyer} will buy {goods} from {seller} at a monthly price of ${fee}.",
    "TERMS OF SALE between {buyer} (Buyer) and {seller} (Seller), for {goods} at ${fee} per month.",
)
_TERMS = ("The term is {months} months from signature.", "It remains in force for {months} months.")
_LAW_CLAUSES = ("The laws of {law} govern this agreement.", "Disputes are decided under {law} law.")
_OTHERS = (
    "Invoices are due within thirty days of delivery, and late sums bear interest.",
    "Either party may end it by written notice if the other is in material breach.",
    "Risk in the goods passes when they are unloaded at the buyer's warehouse.",
    "Neither party may assign its rights without the written consent of the other.",
    "Each party shall keep the prices and the other's business plans confidential.",
    "Defective goods will be replaced free of charge if they are reported promptly.",
)


@dataclass(frozen=True)
class Contract:
    text: str
    values: dict[str, str | int]


def contracts(count: int, seed: int) -> list[Contract]:
    chance = random.Random(seed)
    names = [f"{first} {second}" for first in _FIRST for second in _SECOND]
    made = []
    for _ in range(count):
        seller, buyer = chance.sample(names, 2)
        values = {
            "seller": seller,
            "law": chance.choice(_LAWS),
            "months": chance.choice((6, 9, 12, 18, 24, 36)),
        }
        clauses = [chance.choice(_TERMS), chance.choice(_LAW_CLAUSES), *chance.sample(_OTHERS, 4)]
        chance.shuffle(clauses)
        others = {"buyer": buyer, "goods": chance.choice(_GOODS), "fee": chance.randrange(200, 990, 10)}
        made.append(
            Contract(" ".join([chance.choice(_OPENINGS), *clauses]).format(**values, **others), values)
        )
    return made


def marked(reply: str, contract: Contract) -> dict[str, bool]:
    """`held`: one JSON object with exactly the keys, in a code fence at most. `right`: with the right values, too."""
    fenced = re.fullmatch(r"```(?:json)?(.*)```", reply.strip(), re.DOTALL)
    try:
        given = json.loads(fenced[1] if fenced else reply)
    except ValueError:
        given = None
    held = isinstance(given, dict) and given.keys() == contract.values.keys()
    return {
        "held": held,
        "right": held and all(str(given[key]) == str(v) for key, v in contract.values.items()),
    }
