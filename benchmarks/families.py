"""Links and terms in force, against labels: `python -m benchmarks.families LABELS.jsonl [--errors]`.

The labelled files are run offline through the whole pipeline, in one folder. `benchmarks/labels/families/README.md`
gives the format. A line may instead be `{"base": FILE, "amendments": [FILE...]}`, which labels links alone.
"""

import argparse
import json
import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from clausebook.facts import REVIEW_BELOW, Json
from clausebook.flows.extraction import without_prefect
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, open_run
from clausebook.settings import load_settings
from clausebook.store.public.query import query
from clausebook.text.durations import same_duration
from clausebook.workspace import Workspace

_TERMS = ("expiry_date", "notice_period", "contract_value")


def _labels(file: Path) -> list[dict[str, Json]]:
    labels = []
    for line in map(json.loads, file.read_text("utf-8").splitlines()):
        if "amendments" in line:
            labels.append({"file": line["base"], "kind": "base", "base": None})
            labels += [
                {"file": each, "kind": "amendment", "base": line["base"]} for each in line["amendments"]
            ]
        else:
            labels.append(line)
    return labels


def _run(files: list[Path], scratch: Path) -> Workspace:
    folder = scratch / "contracts"
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)
    settings = load_settings(workspace=scratch / "workspace", model="offline", schema="contract", workers=1)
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
    print(
        f"Links: {right} of {len(true)} found, {len(found) - right} wrong, F1 "
        "{2 * right / (len(true) + len(found)):.2f}"
    )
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
    parser.add_argument("--errors", action="store_true", help="List them. Not for a set that is set aside.")
    parser.add_argument("--keep", type=Path, help="A folder for the workspace, which is otherwise deleted.")
    arguments = parser.parse_args()
    labels = _labels(arguments.labels)
    print(f"{sum(each['kind'] == 'base' for each in labels)} bases, {len(labels)} files")
    with TemporaryDirectory() as scratch:
        workspace = _run(
            [arguments.labels.parent / each["file"] for each in labels], arguments.keep or Path(scratch)
        )
        errors = _links(labels, workspace) + _terms(labels, workspace)
    if arguments.errors:
        print(*errors, sep="\n")


if __name__ == "__main__":
    main()
