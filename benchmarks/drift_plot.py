"""Draws the drift experiment: whether the format held at each turn, and the size of each prompt."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

_LOOKS = {
    "full": ("Full history", "#6b6b6b"),
    "last": ("Last {keep} turns", "#d55e00"),
    "summary": ("Rolling summary", "#cc79a7"),
    "state": ("State block", "#0072b2"),
}


def plot(rows: Sequence[dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(8, 5), layout="constrained")
    marks, sizes = figure.subplots(2, sharex=True, height_ratios=(1, 2))
    labels = []
    for strategy, (label, colour) in _LOOKS.items():
        if own := [row for row in rows if row["strategy"] == strategy]:
            labels.append(label.format(keep=own[0]["keep"]))
            for held, marker in ((True, "o"), (False, "x")):
                turns = [row["turn"] for row in own if row["held"] is held]
                marks.scatter(turns, [len(labels)] * len(turns), marker=marker, color=colour)
            turns, tokens = ([row[column] for row in own] for column in ("turn", "prompt_tokens"))
            sizes.plot(turns, tokens, color=colour, label=labels[-1])
    marks.set_yticks(range(1, len(labels) + 1), labels)
    marks.set_ylim(len(labels) + 0.5, 0.5)
    marks.set_title("Did the reply keep the format?   ● yes   × no", loc="left")
    sizes.set_title("Tokens in the prompt", loc="left")
    sizes.set_xlabel("Turn")
    sizes.set_ylim(bottom=0)
    sizes.legend(frameon=False)
    for axes in (marks, sizes):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
