"""Scores the offline key terms on the NDAs, CUAD, three kinds of filing and fictional contracts.

    python -m benchmarks.key_terms DATA [--set-aside] [--misses]

Without `--set-aside` it scores the two thirds that the cues were written on, and CUAD's weights trained on.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from benchmarks.key_terms_labels import Labelled, chinese, comparable, cuad, edgar, english, ndas
from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.facts import REVIEW_BELOW

NAMES = {"title", "parties", "party_b"}
"""Labels differ on how these are spelt, and on where they start and end."""
SETS = {"NDAs": ndas, "Filings": edgar, "English": english, "Chinese": chinese, "CUAD": cuad}
BANDS = (0.95, 0.9, REVIEW_BELOW, 0.0)


def returned(case: Case, name: str) -> dict[str, float]:
    """The values that would enter the record, each with its confidence."""
    facts = (fact for fact in case.finding(name).facts if fact.state.supported)
    return {comparable(name, fact.value): fact.confidence or 0.0 for fact in facts}


def score(contracts: list[Labelled], misses: bool) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    bands: dict[float, list[bool]] = {band: [] for band in BANDS}
    seconds = 0.0
    for contract in contracts:
        began = time.process_time()
        case = Case(contract.document)
        for name in contract.expected:
            case.finding(name)
        seconds += time.process_time() - began
        for name, labels in contract.expected.items():
            values, expected = returned(case, name), {comparable(name, label) for label in labels}
            if name == "expiry_date":
                expected = {next((v for v in values if _within_a_day(v, day)), day) for day in expected}
            tally = Counter(right=len(expected & values.keys()), returned=len(values), labelled=len(expected))
            unflagged = {value for value, confidence in values.items() if confidence >= REVIEW_BELOW}
            tally += {"unflagged": len(unflagged), "unflagged and right": len(unflagged & expected)}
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
    for title, names in (("all fields", set(counts)), ("all but names", set(counts) - NAMES)):
        own = sum((counts[name] for name in names), Counter())
        right, labels = own["unflagged and right"], own["labelled"]
        f1 = 2 * own["right"] / (own["returned"] + labels)
        print(
            f"{title}: F1 {f1:.3f}; of {own['unflagged']} unflagged values, {right} ({right / own['unflagged']:.1%}) "
            f"are right, which is {right / labels:.1%} of the labels"
        )
    print(f"{1000 * seconds / len(contracts):.0f} ms of CPU per contract")


def _within_a_day(a: str, b: str) -> bool:
    """CUAD ends a term on its anniversary, even one that counts its first day."""
    return abs((date.fromisoformat(a) - date.fromisoformat(b)).days) <= 1


def ablate_governing_law(contracts: Iterable[Labelled]) -> None:
    """With the labelled clauses cut out, the right answer is silence."""
    answers = []
    for contract in contracts:
        if law_clauses := contract.spans["governing_law"]:
            text = contract.document.text
            cut = {offset for start, end in law_clauses for offset in range(start, end)}
            rest = "".join(character for offset, character in enumerate(text) if offset not in cut)
            answers.append(returned(Case(Document(rest)), "governing_law"))
    unflagged = sum(sure >= REVIEW_BELOW for each in answers for sure in each.values())
    print(
        f"governing law cut out: {sum(map(bool, answers))} of {len(answers)} still answer, {unflagged} unflagged"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds kleister-nda/, cuad/ and edgar/")
    only_one = parser.add_mutually_exclusive_group()
    only_one.add_argument("--set-aside", action="store_true", help="score the third that nobody reads")
    only_one.add_argument("--misses", action="store_true", help="list each wrong or missing value")
    options = parser.parse_args()
    for name, load in SETS.items():
        contracts = list(load(options.data, options.set_aside))
        print(f"\n{name}: {len(contracts)} contracts")
        score(contracts, options.misses)
    ablate_governing_law(contracts)


if __name__ == "__main__":
    main()
