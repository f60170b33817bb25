"""Work that is killed again and again must end with the facts, examples and corrections of undisturbed work.

python -m benchmarks.faults [--kills 1000] [--run-kills 20] [--documents 200] [--seed 1]

`--kills` fall in runs, teaching, links and corrections on a small archive: see `benchmarks.kills`. `--run-kills` fall
in the whole `clausebook run`, with Prefect, its workers and a provider that fails. 0 leaves a part out.
The model is scripted. The seed fixes which requests fail, and after how much work each kill falls.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from benchmarks import kills
from clausebook.flows.prefect_server import prefect_server
from tests.office import Office, contract, faithful
from tests.scripted import Asked, Refuse, Say, ScriptedModel

FAULTS = ("429", "5xx", "hang", "cut off", "malformed")
_KEY = "sk-fictional-key-0123456789"
_TIMEOUT = 5
_MOST_RERUNS = 5
_LONG = "".join(
    f"2.{n} The parties note item {n} of the schedule, which changes nothing.\n\n" for n in range(120)
)


@dataclass(frozen=True)
class Trial:
    documents: int = 200
    kills: int = 20
    seed: int = 1
    share: float = 0.3
    concurrency: int = 4


@dataclass
class Outcome:
    facts: list[Any] = field(default_factory=list)
    records: list[Any] = field(default_factory=list)
    calls: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    kills: int = 0
    reruns: int = 0
    """Further runs that were needed for documents that failed."""
    paid_twice: int = 0
    """Good replies that were asked for again."""
    leaks: list[str] = field(default_factory=list)
    """Where the key was found."""


class _Provider:
    def __init__(self, trial: Trial, outcome: Outcome) -> None:
        self._trial, self._outcome = trial, outcome
        self._guard = threading.Lock()
        self._asked: Counter[str] = Counter()
        self.answered: Counter[tuple[str, ...]] = Counter()

    def __call__(self, asked: Asked) -> Any:
        with self._guard:
            self._asked[asked.contract] += 1
            dice = random.Random(f"{self._trial.seed} {self._asked[asked.contract]} {asked.contract}")
            fault = dice.choice(FAULTS) if dice.random() < self._trial.share else None
            self._outcome.calls += 1
            self._outcome.faults.update([fault] if fault else [])
            self.answered.update([] if fault else [(asked.contract, *asked.fields)])
        time.sleep(dice.uniform(0, 0.1) + (_TIMEOUT + 1) * (fault == "hang"))
        # Providers do repeat the key in their errors.
        echo = f"request with {asked.headers['authorization']} failed"
        match fault:
            case "429":
                return Refuse(429, echo, {"Retry-After": "0"})
            case "5xx":
                return Refuse(dice.choice([500, 502, 503]), echo)
            case "cut off":
                return Say(f'{{"{asked.fields[0]}": {{"quotes": ["This agr', "length")
            case "malformed":
                return dice.choice(["| field | value |\n|---|---|", "Certainly! Here it is.", "{}", ""])
        return faithful(asked)


def undisturbed(trial: Trial, root: Path) -> Outcome:
    with ScriptedModel(faithful) as model:
        office = _office(trial, root / "calm", model)
        return _with_results(Outcome(calls=office.run().calls), office)


def disturbed(trial: Trial, root: Path) -> Outcome:
    outcome, dice, log = Outcome(), random.Random(trial.seed), root / "output.log"
    provider = _Provider(trial, outcome)
    settings = {"API_KEY": _KEY, "TIMEOUT": _TIMEOUT, "BACKOFF": 0.02, "CONCURRENCY": trial.concurrency}
    environment = os.environ | {f"CLAUSEBOOK_{name}": str(value) for name, value in settings.items()}
    with ScriptedModel(provider) as model, log.open("w") as stream:
        office = _office(trial, root / "rough", model)

        def start() -> subprocess.Popen[bytes]:
            return subprocess.Popen(office.command("run"), env=environment, stdout=stream, stderr=stream)

        for _ in range(trial.kills):
            # One kill in five falls in the start or the reading, the others among the calls and commits.
            early = dice.random() < 0.2
            at_call = (
                0 if early else outcome.calls + dice.randint(1, 3 * trial.documents // (2 * trial.kills + 2))
            )
            run = start()
            while outcome.calls < at_call and run.poll() is None:
                time.sleep(0.005)
            time.sleep(dice.uniform(0, 8 if early else 0.15))
            run.kill()
            outcome.kills += run.wait() < 0
        while start().wait() and outcome.reruns < _MOST_RERUNS:
            outcome.reruns += 1
    outcome.paid_twice = sum(times - 1 for times in provider.answered.values())
    (server,) = (
        each for each in psutil.Process().children() if "prefect_server_main" in " ".join(each.cmdline())
    )
    stores = (office.workspace.folder, Path(server.environ()["PREFECT_HOME"]))
    files = [log, *(path for folder in stores for path in folder.rglob("*") if path.is_file())]
    outcome.leaks = [path.name for path in files if path.exists() and _KEY.encode() in path.read_bytes()]
    return _with_results(outcome, office)


def _office(trial: Trial, root: Path, model: ScriptedModel) -> Office:
    root.mkdir()
    office = Office(root, model)
    office.settings["context_window"] = 3000
    for n in range(trial.documents):
        # Every tenth is read in parts.
        text = contract(f"Maker{n:03} Ltd", f"{n % 28 + 1} March 2026", more="" if n % 10 else _LONG)
        office.add(f"c{n:03}.txt", text.replace("item", f"item {n} /"))
    return office


def _with_results(outcome: Outcome, office: Office) -> Outcome:
    outcome.facts = office.sql("SELECT * EXCLUDE (path) FROM facts ORDER BY ALL")
    outcome.records = office.sql("SELECT name, status, record FROM records ORDER BY ALL")
    return outcome


def _steps_survive(count: int, seed: int, root: Path) -> bool:
    outcome = kills.measure(count, seed, root)
    print(f"Kills: {outcome.kills.total()}, {dict(outcome.kills)}")
    print(f"They left: {dict(outcome.left)}")
    print(
        f"Steps compared with undisturbed ones: {outcome.steps}. Acknowledged values: {outcome.acknowledged}"
    )
    print(*outcome.losses or ["No fact, example or correction was lost."], sep="\n")
    return not outcome.losses


def _run_survives(trial: Trial, root: Path) -> bool:
    with prefect_server():
        from prefect.settings import get_current_settings

        os.environ |= get_current_settings().to_environment_variables(exclude_unset=True)
        calm, rough = undisturbed(trial, root), disturbed(trial, root)
    same = (rough.facts, rough.records) == (calm.facts, calm.records)
    print(f"Undisturbed: {calm.calls} calls, {len(calm.facts)} facts")
    print(
        f"Disturbed: {rough.calls} calls, {len(rough.facts)} facts, {rough.kills} kills, {rough.reruns} reruns"
    )
    print(f"Faults: {rough.faults.total()}, {dict(rough.faults)}")
    print(f"Good replies paid twice: {rough.paid_twice}. Key found in: {rough.leaks or 'nothing'}")
    print("The facts and records are equal." if same else "THE RESULTS DIFFER.")
    return same and not rough.leaks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    defaults = {"kills": 1000, "run-kills": Trial.kills, "documents": Trial.documents, "seed": Trial.seed}
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given, held = parser.parse_args(), True
    os.environ |= {"CLAUSEBOOK_EMBEDDER": "words", "CLAUSEBOOK_LOCAL_MODELS": "words"}
    if given.kills:  # First, since it forks, and Prefect starts threads.
        with tempfile.TemporaryDirectory() as folder:
            held &= _steps_survive(given.kills, given.seed, Path(folder))
    if given.run_kills:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["PREFECT_HOME"] = f"{folder}/prefect"
            held &= _run_survives(Trial(given.documents, given.run_kills, given.seed), Path(folder))
    sys.exit(0 if held else 1)


if __name__ == "__main__":
    main()
