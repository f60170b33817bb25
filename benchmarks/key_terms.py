"""Scores the offline key terms on the labelled NDAs and CUAD.

    python -m benchmarks.key_terms DATA [--set-aside] [--misses]

Without `--set-aside` it scores the two thirds that the rules were written on.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from benchmarks.key_terms_labels import Labelled, comparable, cuad, ndas
from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.extractors.schema import built_in
from clausebook.facts import REVIEW_BELOW

KEY_TERMS = [
    field.name
    for field in built_in("contract").fields
    if field.name not in ("obligations", "risks", "risk_level")
]

BANDS = (0.9, 0.7, REVIEW_BELOW, 0.0)


def returned(case: Case, name: str) -> dict[str, float]:
    """The values that would enter the record, each with its confidence."""
    facts = (fact for fact in case.finding(name).facts if fact.state.supported)
    return {
        comparable(name, fact.value["name"] if name == "parties" else fact.value): fact.confidence or 0.0
        for fact in facts
    }


def score(contracts: list[Labelled], misses: bool) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    bands: dict[float, list[bool]] = {band: [] for band in BANDS}
    seconds = 0.0
    for contract in contracts:
        began = time.process_time()
        case = Case(contract.document)
        for name in KEY_TERMS:
            case.finding(name)
        seconds += time.process_time() - began
        for name, labels in contract.expected.items():
            values, expected = returned(case, name), {comparable(name, label) for label in labels}
            if name == "expiry_date":
                expected = {next((v for v in values if _within_a_day(v, day)), day) for day in expected}
            tally = Counter(right=len(expected & values.keys()), returned=len(values), labelled=len(expected))
            counts[name] += tally
            for value, confidence in values.items():
                bands[next(band for band in BANDS if confidence >= band)].append(value in expected)
            if misses and expected != values.keys():
                print(f"{contract.file}: {name} is {labels}, not {case.finding(name).value}")
    print(f"{'field':16}{'labels':>7}{'precision':>11}{'recall':>8}{'F1':>7}")
    for name, tally in [*counts.items(), ("micro", sum(counts.values(), Counter()))]:
        right, values_returned, labelled = (
            tally["right"],
            max(1, tally["returned"]),
            max(1, tally["labelled"]),
        )
        f1 = 2 * right / (values_returned + labelled)
        print(f"{name:16}{labelled:7}{right / values_returned:11.3f}{right / labelled:8.3f}{f1:7.3f}")
    total = sum(map(len, bands.values()))
    for band, results in bands.items():
        if results:
            share, right_share = len(results) / total, sum(results) / len(results)
            print(
                f"confidence from {band}: {len(results)} values ({share:.1%}), {sum(results)} ({right_share:.1%}) right"
            )
    print(f"{1000 * seconds / len(contracts):.0f} ms of CPU per contract for all {len(KEY_TERMS)} fields")


def _within_a_day(a: str, b: str) -> bool:
    """CUAD ends a term on its anniversary, even one that counts its first day."""
    return abs((date.fromisoformat(a) - date.fromisoformat(b)).days) <= 1


def ablate_governing_law(contracts: Iterable[Labelled]) -> None:
    """With the labelled clauses cut out, the right answer is silence."""
    answers = []
    for contract in contracts:
        if contract.law_clauses:
            text = contract.document.text
            cut = {offset for start, end in contract.law_clauses for offset in range(start, end)}
            rest = "".join(character for offset, character in enumerate(text) if offset not in cut)
            answers.append(Case(Document(rest)).finding("governing_law").value is not None)
    print(
        f"governing law cut out: {sum(answers)} of {len(answers)} ({sum(answers) / len(answers):.1%}) still answer"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds kleister-nda/ and cuad/")
    only_one = parser.add_mutually_exclusive_group()
    only_one.add_argument("--set-aside", action="store_true", help="score the third that nobody reads")
    only_one.add_argument("--misses", action="store_true", help="list each wrong or missing value")
    options = parser.parse_args()
    for name, load in (("NDAs", ndas), ("CUAD", cuad)):
        contracts = list(load(options.data, options.set_aside))
        print(f"\n{name}: {len(contracts)} contracts")
        score(contracts, options.misses)
    ablate_governing_law(contracts)


if __name__ == "__main__":
    main()
