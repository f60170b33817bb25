"""Links and terms in force, against labels: `python -m benchmarks.families LABELS.jsonl [--errors]`.

The labelled files are run offline through the whole pipeline, in one folder. `benchmarks/labels/families/README.md`
gives the formats.
"""

import argparse
import json
import re
import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from clausebook.export.display import in_words
from clausebook.facts import REVIEW_BELOW, Json
from clausebook.flows.extraction import without_prefect
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, open_run
from clausebook.settings import load_settings
from clausebook.store.public.query import query
from clausebook.text.durations import same_duration
from clausebook.workspace import Workspace

_TERMS = ("expiry_date", "notice_period", "contract_value")
_SIGNED = {"expiry_date": "2039-12-31", "notice_period": "P75D", "contract_value": 777_000, "clause": "91.1"}
_STAND_IN = """{heading}

This {title} is made as of {date} between {parties[0]} and {parties[1]}.

{clause} Term. This Agreement expires on {expiry_date}.

92.1 Either party may terminate this Agreement without cause on {notice} written notice.

93.1 The total price is ${contract_value:,}.
"""


def _labels(file: Path, data: Path, folder: Path) -> list[dict[str, Json]]:
    """A label for each file. The files are put into `folder`."""
    labels = []
    for number, line in enumerate(map(json.loads, file.read_text("utf-8").splitlines())):
        if "stand_in" in line:
            labels += _stand_ins(line, folder, number)
            line["base"] = labels[-1]["file"]
        elif "amendments" in line:
            labels.append({"file": line["base"], "kind": "base", "base": None})
        else:
            labels.append(line)
        labels += [{"file": f, "kind": "amendment", "base": line["base"]} for f in line.get("amendments", ())]
    for label in labels:
        if not (folder / Path(label["file"]).name).exists():
            shutil.copy(data / label["file"], folder)
    return labels


def _stand_ins(line: dict[str, Json], folder: Path, number: int) -> list[dict[str, Json]]:
    """An older contract of the same title and parties, and then the base."""
    signed = _SIGNED | line["stand_in"]
    older = re.sub(r"\d{4}", lambda year: str(int(year[0]) - 3), signed["date"])
    labels: list[dict[str, Json]] = []
    # A restatement would rightly be taken to restate the older one.
    for name, day in (("older", older), ("base", signed["date"]))["Restated" in signed["title"] :]:
        notice = in_words(signed["notice_period"])
        text = _STAND_IN.format_map(
            signed | {"date": day, "notice": notice, "heading": signed["title"].upper()}
        )
        (folder / f"{name}-{number}.txt").write_text(text, "utf-8")
        labels.append({"file": f"{name}-{number}.txt", "kind": "older" if name == "older" else "base"})
    if (changes := line["changes"]) is not None:
        in_force = {field: signed[field] for field in _TERMS} | changes
        labels[-1]["in_force"] = in_force | {"changed": [*changes], "unknown": []}
    return labels


def _run(folder: Path, workspace: Path) -> Workspace:
    settings = load_settings(workspace=workspace, model="offline", schema="contract", workers=1)
    with open_run(Order.for_folder(folder, settings, False, False), Watcher()) as run:
        without_prefect(run)
    return Workspace(settings.workspace)


def _links(labels: list[dict[str, Json]], workspace: Workspace) -> list[str]:
    true = {
        (Path(each["file"]).name, Path(each["base"]).name)
        for each in labels
        if each["kind"] == "amendment" and each["base"]
    }
    found = set(query(workspace, "SELECT name, parent_name FROM amendments WHERE applied").rows)
    right = len(true & found)
    f1 = 2 * right / (len(true) + len(found))
    print(f"Links: {right} of {len(true)} found, {len(found) - right} wrong, F1 {f1:.2f}")
    return [f"missed {each}" for each in sorted(true - found)] + [
        f"wrong {each}" for each in sorted(found - true)
    ]


def _terms(labels: list[dict[str, Json]], workspace: Workspace) -> list[str]:
    """A term is flagged if its own state or confidence says so, or its family has a doubt."""
    sql = (
        "SELECT f.name, field, value, state, confidence, doubt, reason FROM in_force_facts_on(DATE '2100-01-01') f "
        "JOIN in_force_on(DATE '2100-01-01') USING (path)"
    )
    facts = {(name, field): rest for name, field, *rest in query(workspace, sql).rows}
    counts: dict[str, Counter[str]] = {"Changed terms": Counter(), "Unchanged terms": Counter()}
    errors = []
    for label in filter(lambda each: "in_force" in each, labels):
        name, expected = Path(label["file"]).name, label["in_force"]
        for field in (each for each in _TERMS if each in expected or each in expected["unknown"]):
            encoded, state, confidence, doubt, reason = facts.get(
                (name, field), (None, "not_found", None, None, None)
            )
            value = json.loads(encoded) if encoded and state in ("found", "derived") else None
            value = value["amount"] if isinstance(value, dict) else value
            flagged = (
                doubt
                or state in ("unverified", "conflicting", "redacted")
                or (confidence or 1) < REVIEW_BELOW
            )
            if field in expected["unknown"]:
                right = state == "redacted"
            else:
                right = same_duration(str(value), str(expected[field])) or value == expected[field]
            outcome = "right" if right else "flagged" if flagged else "left out" if value is None else "wrong"
            group = counts["Changed terms" if field in expected["changed"] else "Unchanged terms"]
            group.update(
                [outcome, *(["right but flagged"] if right and flagged and state != "redacted" else [])]
            )
            if not right or (flagged and state != "redacted"):
                errors.append(
                    f"{outcome}: {name} {field} {value}, labelled {expected.get(field)}. {reason} {doubt}"
                )
    for title, count in counts.items():
        total = count.total() - count["right but flagged"]
        print(f"{title}, of {total}: " + ", ".join(f"{n} {outcome}" for outcome, n in count.most_common()))
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--data", type=Path, help="Where the labelled files are. By default, beside LABELS.")
    parser.add_argument("--errors", action="store_true", help="List them. Not for a set that is set aside.")
    parser.add_argument("--keep", type=Path, help="A folder for the workspace, which is otherwise deleted.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)) / "contracts"
        folder.mkdir(parents=True, exist_ok=True)
        labels = _labels(arguments.labels, arguments.data or arguments.labels.parent, folder)
        print(f"{sum(each['kind'] == 'base' for each in labels)} bases, {len(labels)} files")
        workspace = _run(folder, folder.with_name("workspace"))
        errors = _links(labels, workspace) + _terms(labels, workspace)
    if arguments.errors:
        print(*errors, sep="\n")


if __name__ == "__main__":
    main()
