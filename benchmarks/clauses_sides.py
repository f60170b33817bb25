"""How often a risk names the right parties in `against`.

python -m benchmarks.clauses_sides DATA [--tuning]

The labels are model-labelled, without sight of any engine: whom each of CUAD's labelled clauses works against.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.extractors.playbook import load_playbook
from clausebook.extractors.playbook.clause_sides import ClauseSides
from clausebook.extractors.sides import party_called
from clausebook.facts import Fact, Json, Span, State

PLAYBOOK = load_playbook(None)
TYPE_OF = {rule.id: rule.when[0].field for rule in PLAYBOOK.rules if rule.takes_sides}


class Judged(NamedTuple):
    measure: str
    type: str
    given: set[str]
    labelled: set[str]
    words: str


def rows(name: str, part: str) -> list[Json]:
    file = Path(__file__).with_name(f"{name}.{part}.jsonl")
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def judged(data: Path, row: Json, parties: list[Json]) -> Iterator[Judged]:
    document = Document((data / row["file"]).read_bytes().decode())
    case = Case(document)
    findings = {name: case.finding(name) for name in (*PLAYBOOK.needs, "parties", "party_b")}
    roles = {party["name"]: "/".join(party["aliases"]) for party in parties}
    labels = [clause for clause in row["clauses"] if clause["against"]]

    def as_labelled(names: Iterable[str]) -> set[str]:
        return {party_called(name, roles) or name for name in names}

    for risk in PLAYBOOK.assess(document, findings)["risks"].facts:
        name = TYPE_OF.get(risk.value["rule"]) if risk.value else None
        of_type = [clause for clause in labels if clause["type"] == name]
        if name and risk.span and any(_overlaps(risk.span, clause["span"]) for clause in of_type):
            wanted = {party for clause in of_type for party in clause["against"]}
            given = as_labelled(risk.details["against"] or ())
            yield Judged(
                "rows of `risks` that quote a labelled clause", name, given, wanted, risk.span.of(case.text)
            )
    sides = ClauseSides(document, findings, ())
    for clause in labels:
        span = Span(*clause["span"])
        given = as_labelled(sides.read(clause["type"], [Fact(State.FOUND, span=span)]).against)
        measure = "labelled clauses, given as a model would quote them"
        yield Judged(measure, clause["type"], given, set(clause["against"]), span.of(case.text))


def _overlaps(span: Span, other: list[int]) -> bool:
    return span.start < other[1] and other[0] < span.end


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cuad/")
    parser.add_argument(
        "--tuning", action="store_true", help="use the development labels, and show the errors"
    )
    arguments = parser.parse_args()
    part = "development" if arguments.tuning else "set-aside"
    parties = {row["file"]: row["parties"] for row in rows("duties", part)}
    found = [
        one for row in rows("against", part) for one in judged(arguments.data, row, parties[row["file"]])
    ]
    for measure in sorted({one.measure for one in found}, reverse=True):
        own = [one for one in found if one.measure == measure]
        right = Counter(one.type for one in own if one.given == one.labelled)
        untold = sum(not one.given for one in own)
        print(
            f"{measure}: {right.total()} of {len(own)} right ({right.total() / len(own):.0%}), {untold} not told"
        )
        for name, count in Counter(one.type for one in own).most_common():
            print(f"  {name:30} {right[name]} of {count}")
        for one in own if arguments.tuning else ():
            if one.given != one.labelled:
                print(f"  ! {one.type}: {one.given} for {one.labelled}: {' '.join(one.words.split())[:300]}")


if __name__ == "__main__":
    main()
