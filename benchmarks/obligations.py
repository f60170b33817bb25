"""Precision and recall of the offline `obligations`, against the model-made labels in obligations.jsonl.

python -m benchmarks.obligations DATA [--part A-F] [--misses] [--find-party-b]

A label is a sentence, or an item under a lead-in, by which party B must or must not do something. Mutual
duties, payments and indemnities count, as do passives that can only mean party B. Rights, warranties of fact,
disclaimers, recitals, and the formalities of notices, amendments and arbitration do not.
The rules were tuned on parts A to E. Part F is for reporting: whoever reads its misses must label a new part.
An obligation matches one label at most, and must overlap it by half of the shorter of the two.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.facts import Fact, Finding, Json, Span, State

LABELS = Path(__file__).with_suffix(".jsonl")


def overlaps(first: Span, second: Span) -> bool:
    shared = min(first.end, second.end) - max(first.start, second.start)
    return 2 * shared >= min(first.end - first.start, second.end - second.start)


def place(fact: Fact, text: str) -> Span:
    """Where an obligation's own words stand: its quote and its text may begin earlier, at a lead-in."""
    assert fact.span is not None
    words, quote = fact.value["text"], fact.span.of(text)
    while not quote.endswith(words):
        words = words[1:]
    return Span(fact.span.end - len(words), fact.span.end)


def score(contract: Json, text: str, find_party_b: bool, misses: bool) -> Counter[str]:
    known = {} if find_party_b else {"party_b": Finding.of(Fact(State.FOUND, contract["party_b"]))}
    case = Case(Document(text), known=known)
    unmatched = list(contract["obligations"])
    counts = Counter(labelled=len(unmatched))
    for fact in case.finding("obligations").facts:
        if not fact.state.supported:
            continue
        counts["returned"] += 1
        label = next((each for each in unmatched if overlaps(Span(*each["span"]), place(fact, text))), None)
        if label is None:
            if misses:
                print(f"  extra: {fact.value['text']!r}")
            continue
        unmatched.remove(label)
        wanted, given = label["deadline"] and Span(*label["deadline"]).of(text), fact.value["deadline"]
        counts.update(right=1, kinds=label["kind"] == fact.value["kind"])
        counts.update(
            deadlines=bool(wanted), given=bool(given), kept=bool(wanted and given and wanted in given)
        )
        if misses and (wanted or given) and wanted != given:
            print(f"  deadline: {given!r} for {wanted!r}")
    for label in unmatched if misses else ():
        print(f"  missed: {Span(*label['span']).of(text)!r}")
    return counts


def row(name: str, counts: Counter[str]) -> str:
    shares = (f"{counts['right'] / counts[of]:.2f}" if counts[of] else "-" for of in ("returned", "labelled"))
    return (
        f"| {name} | {counts['labelled']} | {counts['returned']} | {counts['right']} | {' | '.join(shares)} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the offline obligations on labelled CUAD contracts.")
    parser.add_argument("data", type=Path, help="the folder that holds cuad/")
    parser.add_argument("--part", choices=list("ABCDEF"), default="F")
    parser.add_argument("--misses", action="store_true", help="list the errors")
    parser.add_argument("--find-party-b", action="store_true", help="do not tell the engine who party B is")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    started = time.process_time()
    print("| Contract | Labelled | Returned | Right | Precision | Recall |\n|---|---|---|---|---|---|")
    for contract in map(json.loads, LABELS.read_text(encoding="utf-8").splitlines()):
        if contract["part"] == options.part:
            text = (options.data / "cuad" / contract["file"]).read_bytes().decode()
            counts = score(contract, text, options.find_party_b, options.misses)
            print(row(Path(contract["file"]).name.partition("_")[0], counts))
            total += counts
    print(row("All", total))
    print(
        f"\nAmong the right ones: kind right in {total['kinds']}; {total['kept']} of {total['deadlines']} labelled"
        f" deadlines returned whole, and {total['given']} returned in all."
        f" {time.process_time() - started:.1f} CPU s."
    )


if __name__ == "__main__":
    main()
