"""What `clausebook correct` costs in a large archive and a small one: `python -m benchmarks.correction FOLDER`.

FOLDER is a workspace that was run offline, of at most 100 contracts. It is multiplied to each size.
The values are corrected to words of one contract that is not multiplied, so the same records change at each size:
what a correction sends to review costs in proportion to the number of those contracts.
"""

import argparse
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import multiplied
from clausebook.workspace import Workspace

NAME = "harbour-dredging.txt"
CONTRACT = """DREDGING AGREEMENT (fictional)

Quillfeather Harbours LLC ("Owner") engages Birchwood Marine, Inc. ("Contractor").

1. Work on the silted berths is effective as of 3 March 2026. The tide tables were exchanged on 9 April 2026.

2. Whatever befalls the dredger or her crew is governed by the laws of Oregon.

3. Salvage claims from the outer channel go before the courts of Nevada.

4. Barges stay on station for a term of two years. Spoil grounds stay open for three years afterwards.
"""
_CORRECTIONS = {"governing_law": "Nevada", "effective_date": "9 April 2026", "term": "three years"}


def _clausebook(workspace: Path, *arguments: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU with its workers'."""
    before, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    command = [sys.executable, "-m", "clausebook", *arguments, "--workspace", str(workspace)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _prepared(source: Path, scratch: Path, size: int) -> Path:
    workspace, folder = scratch / str(size), scratch / "contract"
    if not workspace.exists():
        multiplied(Workspace(source), workspace, size)
    folder.mkdir(exist_ok=True)
    (folder / NAME).write_text(CONTRACT)
    _clausebook(workspace, "run", str(folder))
    shutil.rmtree(folder)
    return workspace


def _compare(workspaces: Sequence[Path], repeats: int) -> None:
    for field, value in _CORRECTIONS.items():
        costs: dict[Path, list[tuple[float, float]]] = {each: [] for each in workspaces}
        for _ in range(repeats):
            for workspace in workspaces:
                costs[workspace].append(_clausebook(workspace, "correct", NAME, field, value))
                _clausebook(workspace, "correct", NAME, field, "--undo")
        small, large = (
            [statistics.median(each) for each in zip(*own, strict=True)] for own in costs.values()
        )
        told = (
            f"{unit} {large[index]:.2f} s / {small[index]:.2f} s = {large[index] / small[index]:.2f}"
            for index, unit in enumerate(("clock", "CPU"))
        )
        print(f"{field}: {', '.join(told)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs=2, default=[100, 10_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="A folder in which to keep the multiplied workspaces.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary:
        scratch = arguments.keep or Path(temporary)
        _compare([_prepared(arguments.folder, scratch, size) for size in arguments.sizes], arguments.repeats)


if __name__ == "__main__":
    main()
