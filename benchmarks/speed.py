"""The speed targets, each a ratio of two things measured in this one run. Keep the machine otherwise idle.

python -m benchmarks.speed DATA [--only offline start slots rerun scale]

DATA holds kleister-nda/pdf and cuad/pdf. Every run is the `clausebook` command, in a fresh workspace.
Prefect builds its database once on a machine. Every run here pays for that, but `start` and the second on the PDFs.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import read
from tests.scripted import Asked, ScriptedModel, said

_PLAIN_LOOP = """
import logging, sys, pypdf
logging.disable()
for path in sys.argv[1:]:
    for page in pypdf.PdfReader(path).pages:
        page.extract_text()
"""
_EMPTY_FLOW = """
from prefect import flow

@flow
def empty():
    pass

empty()
"""
_SLOTS = 16
_FEW, _MANY = 1000, 10_000


@dataclass(frozen=True)
class Ratio:
    measure: str
    value: float
    target: float
    detail: str
    at_least: bool = False

    @property
    def holds(self) -> bool:
        return self.value >= self.target if self.at_least else self.value <= self.target

    def __str__(self) -> str:
        target = f"{'at least' if self.at_least else 'at most'} {self.target:g}"
        return f"{self.measure}: {self.value:.2f} ({target}: {'holds' if self.holds else 'MISSED'}). {self.detail}"


@dataclass(frozen=True)
class Timed:
    seconds: float
    megabytes: float
    """The peak of all its processes together."""
    output: str


class Bench:
    def __init__(self, data: Path, scratch: Path) -> None:
        self._data, self._scratch = data, scratch

    def offline(self) -> Iterator[Ratio]:
        pdfs = sorted(
            path for name in ("kleister-nda", "cuad") for path in (self._data / name).rglob("*.pdf")
        )
        (folder := self._scratch / "pdfs").mkdir()
        for path in pdfs:
            (folder / path.name).write_bytes(path.read_bytes())
        plain = _timed([sys.executable, "-c", _PLAIN_LOOP, *sorted(folder.iterdir())])
        for first_ever in (True, False):
            shutil.rmtree(self._scratch / "workspace-pdfs", ignore_errors=True)
            run = self._run(folder, "--no-ocr", first_ever=first_ever)
            measure = "First run on a machine" if first_ever else "Whole offline run"
            detail = f"{len(pdfs)} PDFs: {run.seconds:.1f} s against {plain.seconds:.1f} s"
            yield Ratio(
                f"{measure} / pypdf loop", run.seconds / plain.seconds, 0.5 if first_ever else 0.45, detail
            )

    def start(self) -> Iterator[Ratio]:
        (folder := self._scratch / "twenty").mkdir()
        for path in sorted((self._data / "kleister-nda").rglob("*.pdf"))[:20]:
            shutil.copy(path, folder)
        runs, flows = [], []
        with ScriptedModel(_title_only) as model:
            flags = ("--model=openai/scripted", f"--api-base={model.url}", "--context-window=128000")
            for first_ever in (True, False, False, False):
                shutil.rmtree(self._scratch / "workspace-twenty", ignore_errors=True)
                runs.append(self._run(folder, *flags, first_ever=first_ever).seconds)
                home = self._home("empty", first_ever) | {"PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
                flows.append(_timed([sys.executable, "-c", _EMPTY_FLOW], home).seconds)
        run, empty = statistics.median(runs[1:]), statistics.median(flows[1:])
        detail = f"medians of three: {run:.1f} s against {empty:.1f} s"
        yield Ratio("20 NDAs through a scripted model / an empty Prefect flow", run / empty, 1.15, detail)

    def slots(self) -> Iterator[Ratio]:
        spans: list[tuple[float, float]] = []

        def after_a_second(asked: Asked) -> dict[str, Any]:
            start = time.monotonic()
            time.sleep(1)
            spans.append((start, time.monotonic()))
            return _title_only(asked)

        with ScriptedModel(after_a_second) as model:
            flags = (f"--api-base={model.url}", f"--concurrency={_SLOTS}", "--context-window=128000")
            self._run(self._documents("slots", 50 * _SLOTS), "--model=openai/scripted", *flags)
        whole = max(end for _, end in spans) - min(start for start, _ in spans)
        busy = sum(end - start for start, end in spans) / (_SLOTS * whole)
        yield Ratio(
            "Request slots kept busy", busy, 0.9, f"{len(spans)} calls in {whole:.1f} s", at_least=True
        )

    def rerun(self) -> Iterator[Ratio]:
        folder, _ = self._few()
        pairs = [
            (
                self._run(folder),
                _timed([sys.executable, "-c", "from prefect import flow"], self._home("import")),
            )
            for _ in range(5)
        ]
        summary = json.loads(pairs[0][0].output)
        assert (summary["reused"], summary["calls"]) == (_FEW, 0)
        assert not any((self._scratch / "prefect-few").iterdir()), "Prefect was started"
        run, load = (statistics.median(timed.seconds for timed in side) for side in zip(*pairs, strict=True))
        detail = f"{_FEW:,} files, medians of five: {run:.2f} s against {load:.2f} s"
        yield Ratio("Rerun with nothing to do / importing Prefect", run / load, 1, detail)

    def scale(self) -> Iterator[Ratio]:
        few, many = self._few()[1], self._run(self._documents("many", _MANY))
        label = f"{_MANY:,} documents / {_FEW:,}"
        yield Ratio(
            f"{label}, time",
            many.seconds / few.seconds,
            11,
            f"{many.seconds:.0f} s against {few.seconds:.0f} s",
        )
        detail = f"{many.megabytes:,.0f} MB against {few.megabytes:,.0f} MB"
        yield Ratio(f"{label}, peak memory", many.megabytes / few.megabytes, 1.5, detail)

    @cache  # noqa: B019
    def _few(self) -> tuple[Path, Timed]:
        folder = self._documents("few", _FEW)
        return folder, self._run(folder)

    @cache  # noqa: B019
    def _texts(self) -> list[str]:
        paths = sorted((self._data / "kleister-nda").rglob("*.pdf"))[:250]
        return [read(path, ReadOptions(ocr=False)).text for path in paths]

    def _documents(self, name: str, count: int) -> Path:
        """The NDAs' texts over and over, each made distinct by a last line."""
        (folder := self._scratch / name).mkdir()
        for number, text in enumerate(islice(cycle(self._texts()), count)):
            (folder / f"{number:05}.txt").write_text(f"{text}\n\nFile copy {number}\n", "utf-8")
        return folder

    def _run(self, folder: Path, *flags: str, first_ever: bool = True) -> Timed:
        workspace = self._scratch / f"workspace-{folder.name}"
        command = [
            sys.executable,
            "-m",
            "clausebook",
            "run",
            folder,
            "--workspace",
            workspace,
            "--json",
            *flags,
        ]
        timed = _timed(command, self._home(folder.name, first_ever))
        summary = json.loads(timed.output)
        assert not summary["stopped"], summary["stopped"]
        assert summary["done"] + summary["needs_review"] >= 0.98 * summary["documents"], summary["failures"]
        return timed

    def _home(self, name: str, fresh: bool = True) -> dict[str, str]:
        home = self._scratch / f"prefect-{name}"
        if fresh:
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir()
        own = {
            key: value for key, value in os.environ.items() if not key.startswith(("PREFECT_", "CLAUSEBOOK_"))
        }
        return own | {"PREFECT_HOME": str(home), "XDG_CACHE_HOME": str(home), "DO_NOT_TRACK": "1"}


def _title_only(asked: Asked) -> dict[str, Any]:
    opening = " ".join(asked.contract.split()[:8])
    return {name: said(opening, opening) if name == "title" else None for name in asked.fields}


def _timed(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> Timed:
    start, peak = time.monotonic(), 0
    process = psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment, text=True
    )
    while True:
        try:
            output = process.communicate(timeout=0.5)[0]
        except subprocess.TimeoutExpired:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True)))
                )
        else:
            return Timed(time.monotonic() - start, peak / 2**20, output)


def main() -> None:
    measures = ("offline", "start", "slots", "rerun", "scale")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=measures, default=measures)
    arguments, missed = parser.parse_args(), False
    if not (arguments.data / "kleister-nda").is_dir():
        parser.error(
            f"{arguments.data} has no folder kleister-nda. docs/accuracy.md says where the data comes from."
        )
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.data.resolve(), Path(scratch))
        for measure in arguments.only:
            for ratio in getattr(bench, measure)():
                print(ratio, flush=True)
                missed |= not ratio.holds
    sys.exit(missed)


if __name__ == "__main__":
    main()
