"""Evidence recall of focused reading, and the share of the text that it takes.

python -m benchmarks.focus DATA [--tuning] [--meaning]
"""

import argparse
import json
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.clauses_data import Labelled, cuad
from benchmarks.split import set_aside
from clausebook.documents.document import Document
from clausebook.documents.formats import read
from clausebook.extractors.engine import Field
from clausebook.extractors.excerpts import LONG, Embed, choose
from clausebook.extractors.schema import built_in, built_in_fields
from clausebook.facts import Span
from clausebook.search.embedder import load_embedder

CUAD_TERMS = {
    "title": "document_name",
    "parties": "parties",
    "effective_date": "effective_date",
    "term": "expiration_date",
    "renewal_term": "renewal_term",
    "notice_period": "notice_period_to_terminate_renewal",
    "governing_law": "governing_law",
}
NDA_TERMS = ("parties", "effective_date", "governing_law", "term")


def contract_nli(data: Path, aside: bool) -> tuple[list[Labelled], list[Field]]:
    source = json.loads((data / "contract-nli" / "dev.json").read_text(encoding="utf-8"))
    fields = {
        key: Field(label["short_description"], {"type": "boolean", "description": label["hypothesis"]})
        for key, label in source["labels"].items()
    }
    contracts = [
        Labelled(
            Document(one["text"]),
            {
                fields[key].name: [Span(*one["spans"][index]) for index in label["spans"]]
                for key, label in one["annotation_sets"][0]["annotations"].items()
            },
        )
        for one in source["documents"]
        if set_aside(one["file_name"]) == aside
    ]
    return contracts, list(fields.values())


def report(
    title: str, contracts: Sequence[Labelled], fields: Sequence[Field], embed: Embed | None = None
) -> None:
    started = time.process_time()
    chosen = [choose(contract.document, fields, embed) for contract in contracts]
    seconds = (time.process_time() - started) / len(contracts)
    print(f"{title} ({seconds:.2f} CPU s a contract)")
    for label, shortest in ("all", 0), ("long", LONG):
        pairs = [
            pair for pair in zip(contracts, chosen, strict=True) if len(pair[0].document.text) >= shortest
        ]
        found = [
            any(contract.covers(field.name, span) for span in spans)
            for contract, spans in pairs
            for field in fields
            if contract.spans[field.name]
        ]
        sent, whole = (
            sum(_length(spans) for _, spans in pairs),
            sum(len(one.document.text) for one, _ in pairs),
        )
        print(
            f"  {label:4} {len(pairs):3} contracts: recall {statistics.mean(found):.3f} of {len(found)}, "
            f"with {sent / whole:.3f} of the text"
        )


def report_ndas(data: Path, aside: bool) -> None:
    fields = [built_in_fields()[name] for name in NDA_TERMS]
    paths = [
        path for path in sorted((data / "kleister-nda" / "pdf").iterdir()) if set_aside(path.name) == aside
    ]
    documents = [read(path) for path in paths]
    sent = statistics.median(_length(choose(document, fields)) for document in documents)
    whole = statistics.median(len(document.text) for document in documents)
    print(f"NDAs, four key terms: a median of {sent:.0f} characters out of {whole:.0f}")


def _length(spans: Sequence[Span]) -> int:
    return sum(span.end - span.start for span in spans)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds cuad/, contract-nli/ and kleister-nda/"
    )
    parser.add_argument("--tuning", action="store_true", help="use the contracts that are not set aside")
    parser.add_argument("--meaning", action="store_true", help="use the embedding model too")
    arguments = parser.parse_args()
    aside = not arguments.tuning
    contracts = cuad(arguments.data, aside)
    clauses = built_in("clauses").fields
    report("CUAD, clauses", contracts, clauses)
    terms = [
        Labelled(one.document, {ours: one.spans[its] for ours, its in CUAD_TERMS.items()})
        for one in contracts
    ]
    report("CUAD, key terms", terms, [built_in_fields()[name] for name in CUAD_TERMS])
    report_ndas(arguments.data, aside)
    ndas, statements = contract_nli(arguments.data, aside)
    report("ContractNLI, by words", ndas, statements)
    if arguments.meaning:
        report("ContractNLI, by words and meaning", ndas, statements, load_embedder(announce=print).embed)


if __name__ == "__main__":
    main()
