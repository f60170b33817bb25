"""Who is bound by a sentence, and who party B is: the offline engine against model-made labels.

python -m benchmarks.duties DATA [--part development|set-aside] [--misses]

The sentences were drawn at random and labelled without sight of any engine's answers. The rules were tuned on
`development`. `set-aside` is for reporting: whoever reads its misses must label a new one.
The engine is told nothing, so a party that it names wrongly costs it all of that party's duties.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from benchmarks.obligations import overlaps
from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.obligations.bound import bound_provisions
from clausebook.extractors.sides import party_called
from clausebook.facts import Json, Span


def labelled_as(party: str, roles: dict[str, str]) -> str:
    """The label's spelling of a party, which may have a title before it."""
    untitled = {re.sub(r"^(?:Dr|Mrs?|Ms)\. ", "", name): name for name in roles}
    return party_called(party, roles) or untitled.get(party, party)


def score(contract: Json, text: str, misses: bool) -> Counter[str]:
    case = Case(Document(text))
    roles = {party["name"]: "/".join(party["aliases"]) for party in contract["parties"]}
    counts = Counter(contracts=1, sentences=len(contract["sentences"]))
    for sentence in contract["sentences"]:
        span, wanted = Span(*sentence["span"]), set(sentence["bound"])
        given = {
            labelled_as(party, roles)
            for each in case.once(bound_provisions)
            # An item is quoted from its lead-in on.
            if any(part and overlaps(part, span) for part in (each.provision.span, each.provision.lead))
            for party in each.by_party
        }
        counts.update(labelled=len(wanted), returned=len(given), right=len(wanted & given))
        if misses and given != wanted:
            print(f"missed {sorted(wanted - given)}, extra {sorted(given - wanted)}")
            print(f"    {' '.join(span.of(text).split())}")
    if performer := contract["performer"]:
        party_b = case.finding("party_b")
        right = labelled_as(party_b.value or "", roles) == performer
        counts.update(performers=1, party_b=right)
        if misses and not right:
            print(f"party B: {party_b.value} for {performer}, among {roles}. {party_b.facts[0].reason}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the offline duties on labelled sentences.")
    parser.add_argument("data", type=Path, help="the folder that holds cuad/")
    parser.add_argument("--part", choices=["development", "set-aside"], default="development")
    parser.add_argument("--misses", action="store_true", help="list the errors")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    labels = Path(__file__).with_suffix(f".{options.part}.jsonl")
    for contract in map(json.loads, labels.read_text(encoding="utf-8").splitlines()):
        total += score(contract, (options.data / contract["file"]).read_bytes().decode(), options.misses)
    right, returned, labelled = total["right"], total["returned"], total["labelled"]
    print(
        f"{total['sentences']} sentences of {total['contracts']} contracts; {labelled} (sentence, party) pairs.\n"
        f"Precision {right / returned:.3f}, recall {right / labelled:.3f}, "
        f"F1 {2 * right / (returned + labelled):.3f}.\n"
        f"Party B is the one who performs in {total['party_b']} of {total['performers']} contracts that have one."
    )


if __name__ == "__main__":
    main()
