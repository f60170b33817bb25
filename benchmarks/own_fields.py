"""Scores own fields, and draws the learning curve: `python -m benchmarks.own_fields DATA --cache FOLDER`.

Examples come from the development contracts, and the set-aside ones are scored. With `--development` the
set-aside contracts and fields stay unread, and each half of the rest is scored with examples from the other.
"""

import argparse
import random
import resource
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import own_fields_data as sets
from benchmarks.own_fields_training import indexer
from benchmarks.split import set_aside
from clausebook.documents.document import Document
from clausebook.evaluation.scoring import Score, compare_places, matches
from clausebook.extractors.engine import Preferences, Task
from clausebook.extractors.offline.any_field.learning import learn, learn_from
from clausebook.extractors.offline.any_field.reading import read_field
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.facts import REVIEW_BELOW, Fact
from clausebook.models.fetch import LocalModels

STEPS = (0, 5, 10, 20)
PLOT = Path(__file__).parents[1] / "docs/images/learning-curve.png"
MOST_SCORED = 60
PAGE = 3000
WORK = {
    "edgar": ("Typed fields (F1)", sets.edgar),
    "nli": ("ContractNLI (accuracy)", sets.contract_nli),
    "cuad": ("CUAD clauses (located F1)", sets.cuad_clauses),
    "fddc": ("Chinese announcements (F1)", sets.fddc),
}


@dataclass(frozen=True)
class Outcome:
    field: str
    label: sets.Label
    fact: Fact | None
    right: bool


def splits(labels: list[sets.Label], development: bool) -> list[tuple[list[sets.Label], list[sets.Label]]]:
    """Pairs of the labels to draw examples from, and the labels to score."""
    rest = [label for label in labels if not set_aside(label.file)]
    random.Random(0).shuffle(rest)
    if development:
        halves = rest[::2], rest[1::2]
        return [(pool, scored[: MOST_SCORED // 2]) for pool, scored in (halves, halves[::-1])]
    return [(rest, [label for label in labels if set_aside(label.file)][:MOST_SCORED])]


def outcomes(
    work: str, fields: list[sets.LabelledField], count: int, index, development: bool
) -> Iterator[Outcome]:
    for each in fields:
        for pool, scored in splits(each.labels, development):
            if work == "cuad":  # Its contracts are long, so this keeps the run to minutes.
                pool, scored = [one for one in pool if one.values and len(one.text) < 25 * PAGE], scored[:40]  # noqa: PLW2901
            drawn = pool[:count]
            learned = learn_from(each.field, [(index(label.text), label.example) for label in drawn])
            for label in scored:
                contract = index(label.text)
                facts = read_field(contract, each.field, learned).facts
                contract.outputs.save()
                fact = next((fact for fact in facts if fact.state.supported), None)
                if fact and work == "cuad":
                    right = bool(compare_places(fact.span, label.spans).right)
                else:
                    right = fact is not None and any(matches(fact.value, value) for value in label.values)
                yield Outcome(each.field.name, label, fact, right)


def figure(work: str, found: list[Outcome]) -> float:
    if work == "nli":
        return sum(one.right or not (one.fact or one.label.values) for one in found) / len(found)
    scores = (Score(one.right, one.fact is not None, bool(one.label.values)) for one in found)
    return sum(scores, Score()).f1 or 0


def report(work: str, count: int, found: list[Outcome]) -> None:
    tally = Counter((one.fact.confidence >= REVIEW_BELOW, one.right) for one in found if one.fact)
    sure, flagged = (f"{tally[s, True]} of {tally[s, True] + tally[s, False]}" for s in (True, False))
    stated = sum(bool(one.label.values) for one in found)
    print(
        f"{WORK[work][0]}, {count} examples: {figure(work, found):.3f}; "
        f"{stated} stated of {len(found)}; unflagged {sure} right, flagged {flagged}"
    )
    names = dict.fromkeys(one.field for one in found)
    print(
        "   ",
        ", ".join(
            f"{name} {figure(work, [one for one in found if one.field == name]):.2f}" for name in names
        ),
        flush=True,
    )
    if work == "edgar" and (unseen := [one for one in found if set_aside(one.field)]):
        print(f"    on the set-aside fields alone: {figure(work, unseen):.3f}")


def speed(data: Path, contracts: int) -> None:
    """Ten fields on contracts cut to 20 pages, and then one of them again after one more example."""
    labelled = sets.edgar(data)[:10]
    fields = [each.field for each in labelled]
    texts = [label.text for label in sets.cuad_clauses(data)[0].labels if len(label.text) >= 20 * PAGE]
    documents = [Document(text[: 20 * PAGE]) for text in texts[:contracts]]
    with TemporaryDirectory() as folder:
        engine = OfflineEngine(Preferences(), cache=Path(folder)).with_models(fields, None, print)

        def seconds(engine: OfflineEngine, task: Task) -> list[float]:
            marks = [time.process_time()]
            for document in documents:
                engine.extract(document, task)
                marks.append(time.process_time())
            return [later - earlier for earlier, later in zip(marks, marks[1:], strict=False)]  # noqa: RUF007

        first = seconds(engine, Task(fields))
        later = first[len(first) // 2 :]
        print(
            f"Ten fields on 20 pages: {first[0]:.1f} CPU s for a worker's first contract, "
            f"{sum(later) / len(later):.2f} for the later half"
        )
        example = next(label.example for label in labelled[0].labels if label.values)
        taught = replace(engine, learned={fields[0].name: learn(fields[0], [example], engine.reader)})
        again = seconds(taught, Task(fields[:1]))[len(first) // 2 :]
        print(f"Applying a new example: {sum(again) / sum(later):.2f} of the first reading's time")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


def plot(curves: dict[str, dict[int, float]]) -> None:
    from matplotlib.figure import Figure

    drawing = Figure(figsize=(10, 3), layout="constrained")
    for axes, (work, curve) in zip(
        drawing.subplots(1, len(curves), sharey=True), curves.items(), strict=True
    ):
        axes.plot(list(curve), list(curve.values()), marker="o", color="#0072b2")
        for count, score in curve.items():
            axes.annotate(f"{score:.2f}", (count, score), (0, 8), textcoords="offset points", ha="center")
        axes.set(xticks=STEPS, xlim=(-3, 23), ylim=(0, 1), xlabel="Examples")
        axes.set_title(WORK[work][0], loc="left", fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
    drawing.savefig(PLOT, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds edgar/, contract-nli/, cuad/ and fddc/"
    )
    parser.add_argument("--cache", type=Path, help="a folder for the models' outputs")
    parser.add_argument("--only", nargs="+", choices=["speed", *WORK], default=["speed", *WORK])
    parser.add_argument("--examples", nargs="+", type=int, default=STEPS)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--words", action="store_true", help="use no model")
    parser.add_argument("--errors", action="store_true", help="list what was read wrongly")
    arguments = parser.parse_args()
    if "speed" in arguments.only:
        speed(arguments.data, contracts=12)
    index = indexer(arguments.cache, LocalModels() if arguments.words else None)
    curves: dict[str, dict[int, float]] = {}
    for work in (work for work in WORK if work in arguments.only):
        fields = [
            each
            for each in WORK[work][1](arguments.data)
            if work != "cuad" or sets.is_scored_clause(each.field)
        ]
        if arguments.development and work == "edgar":
            fields = [each for each in fields if not set_aside(each.field.name)]
        for count in arguments.examples:
            found = list(outcomes(work, fields, count, index, arguments.development))
            curves.setdefault(work, {})[count] = figure(work, found)
            report(work, count, found)
            for one in found if arguments.errors else ():
                if not one.right and (one.fact or one.label.values):
                    print(
                        f"  {one.field}: {str(one.label.values)[:60]}, "
                        f"read as {one.fact and (str(one.fact.value)[:60], one.fact.confidence)}"
                    )
    if len(curves) == len(WORK) and not (arguments.development or arguments.words):
        plot(curves)


if __name__ == "__main__":
    main()
