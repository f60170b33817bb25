"""The offline clause finder on PDFs beside their text, its alarms on NDAs, and its speed.

python -m benchmarks.clauses DATA [--tuning]

The shipped weights have seen all of CUAD, so only the difference between the two scores here means anything.
`clauses_training` measures the F1 itself.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz.fuzz import partial_ratio_alignment

from benchmarks.clauses_data import Labelled, Outcome, cuad, located_f1
from benchmarks.split import set_aside
from clausebook.documents.document import Document
from clausebook.documents.formats import read
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.clauses.english import TYPES
from clausebook.extractors.playbook import load_playbook
from clausebook.facts import Span

PLAYBOOK_TYPES = [name for name in load_playbook(None).needs if name in TYPES]


def outcomes(contracts: Sequence[Labelled]) -> list[Outcome]:
    found = []
    for contract in contracts:
        case = Case(contract.document)
        for name in TYPES:
            first = case.finding(name).facts[0]
            hit = first.span is not None and contract.is_hit(name, first.span)
            found.append(Outcome(name, bool(contract.spans[name]), first.confidence, hit))
    return found


def from_pdf(contract: Labelled) -> Labelled:
    """The contract as read from its PDF, with the labels moved there. One that is not found is a sure miss."""
    assert contract.pdf
    document = read(contract.pdf)
    places = [at for at, character in enumerate(document.text) if character.isalnum()]
    letters = "".join(document.text[at] for at in places)

    def moved(span: Span) -> Span:
        wanted = "".join(filter(str.isalnum, span.of(contract.document.text)))
        if wanted and (at := letters.find(wanted)) >= 0:
            return Span(places[at], places[at + len(wanted) - 1] + 1)
        near = partial_ratio_alignment(wanted, letters, score_cutoff=80) if wanted else None
        return Span(places[near.dest_start], places[near.dest_end - 1] + 1) if near else Span(-2, -1)

    return Labelled(document, {name: [moved(span) for span in contract.spans[name]] for name in TYPES})


def report_ndas(ndas: Sequence[Document]) -> None:
    cases = (Case(document) for document in ndas)
    counts = Counter(name for case in cases for name in TYPES if case.finding(name).value)
    print(f"NDAs (unlabelled) with a clause of each type, out of {len(ndas)}: {dict(counts.most_common())}")


def milliseconds(documents: Sequence[Document], names: Sequence[str]) -> str:
    started = time.process_time()
    for document in documents:
        case = Case(document)
        for name in names:
            case.finding(name)
    return f"{(time.process_time() - started) / len(documents) * 1000:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cuad/ and kleister-nda/")
    parser.add_argument("--tuning", action="store_true", help="use the contracts that were tuned on")
    arguments = parser.parse_args()
    aside = not arguments.tuning
    contracts = cuad(arguments.data, aside)
    twins = [contract for contract in contracts if contract.pdf]
    print(f"{len(twins)} with a PDF, as text: {located_f1(outcomes(twins))}")
    print(f"{len(twins)} with a PDF, as PDF:  {located_f1(outcomes([from_pdf(one) for one in twins]))}")
    paths = sorted((arguments.data / "kleister-nda" / "pdf").iterdir())
    ndas = [read(path) for path in paths if set_aside(path.name) == aside]
    report_ndas(ndas)
    for label, documents in ("an NDA", ndas), ("a CUAD contract", [one.document for one in contracts]):
        print(
            f"CPU time for {label}: {milliseconds(documents, PLAYBOOK_TYPES)} for the playbook's types, "
            f"{milliseconds(documents, list(TYPES))} for all"
        )


if __name__ == "__main__":
    main()
