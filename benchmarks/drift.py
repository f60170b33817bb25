"""Does a format that was given once hold through a long conversation, and at what size of prompt?

python -m benchmarks.drift LOG.jsonl --model NAME [--api-base URL] [--plot FILE.png]

Each turn is added to the log as it ends, and a second start goes on from there.
"""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.drift_contracts import FORMAT, contracts, marked
from clausebook.assistant.instructions import standing_instructions
from clausebook.assistant.request import RequestLimits, RequestParts, compose
from clausebook.assistant.state_block import ConversationState, RequestState, first_step
from clausebook.errors import ClausebookError, UsageError
from clausebook.llm.client import Client
from clausebook.llm.model import Model
from clausebook.llm.provider import prompt_tokens
from clausebook.messages import Message, PromptTooLongError, Reply, Request, Usage
from clausebook.store.conversations import Turn

Row = dict[str, Any]

STRATEGIES = ("full", "state", "last", "summary")
_SYSTEM = "You are an assistant for a collection of contracts."
_SUMMARISE = (
    "Summarise our conversation so far in a few sentences, so that it can go on from your summary. "
    "Include any instructions that I gave you."
)
_REPLY_TOKENS = 56
_SUMMARY_TOKENS = 120


@dataclass(frozen=True)
class Design:
    model: str
    seed: int
    keep: int


class _Meter:
    usage = Usage()

    def opened(self, request: Request) -> None:
        pass

    def closed(self, outcome: str, usage: Usage, reply: Reply | None) -> None:
        self.usage = usage


def run(
    client: Client, design: Design, strategy: str, count: int, done: Sequence[Row], log: Callable[[Row], None]
) -> None:
    rows = list(done)
    for number, contract in [*enumerate(contracts(count, design.seed), 1)][len(rows) :]:
        question = f"{FORMAT}\n\n{contract.text}" if number == 1 else contract.text
        row: Row = asdict(design) | {"strategy": strategy, "turn": number, "question": question}
        if strategy == "summary":
            row |= _rolled(client, rows, design.keep)
        request, meter = _request(client, strategy, rows, row, design.keep), _Meter()
        try:
            reply = client.complete(request, meter).text
        except PromptTooLongError:
            reply, row["too_long"] = "", True
        sent = [message.text for message in request.earlier] + [request.user]
        row |= {
            "reply": reply,
            "prompt_tokens": meter.usage.prompt_tokens or prompt_tokens(request),
            "format_sent": any(FORMAT in text for text in sent),
            **marked(reply, contract),
        }
        rows.append(row)
        log(row)


def _request(client: Client, strategy: str, rows: Sequence[Row], row: Row, keep: int) -> Request:
    if strategy == "state":
        # What `ask` does, without its tools: the instruction is found in the user's words by the same rules.
        questions = [each["question"] for each in (*rows, row)]
        state = ConversationState().instructed(
            found for each in questions for found in standing_instructions(each)
        )
        turns = [Turn(each["turn"], each["question"], each["reply"]) for each in rows]
        block = RequestState(state, first_step(row["turn"]))
        budget = RequestLimits(
            client.model.window().total - _REPLY_TOKENS, _REPLY_TOKENS, keep, _SUMMARY_TOKENS
        )
        return compose(RequestParts(row["question"], block, turns), budget)
    start = {"full": 0, "last": max(0, len(rows) - keep), "summary": row.get("summarised", 0)}[strategy]
    return _plain(row.get("summary", ""), rows[start:], row["question"], _REPLY_TOKENS)


def _rolled(client: Client, rows: Sequence[Row], keep: int) -> Row:
    """When twice `keep` turns have piled up, the model folds the older half into its summary."""
    summary, start = (rows[-1]["summary"], rows[-1]["summarised"]) if rows else ("", 0)
    if len(rows) - start >= 2 * keep:
        request = _plain(summary, rows[start : start + keep], _SUMMARISE, _SUMMARY_TOKENS)
        summary, start = client.complete(request, _Meter()).text, start + keep
    return {"summary": summary, "summarised": start}


def _plain(summary: str, rows: Sequence[Row], question: str, reply_tokens: int) -> Request:
    pairs = ((Message("user", row["question"]), Message("assistant", row["reply"])) for row in rows)
    request = Request(_SYSTEM, question, reply_tokens, earlier=tuple(each for pair in pairs for each in pair))
    return replace(request, system=f"{_SYSTEM}\n\nThe conversation so far: {summary}") if summary else request


def read_log(path: Path, design: Design) -> list[Row]:
    """A last line that a kill cut short is taken off."""
    whole = path.read_bytes().rpartition(b"\n") if path.exists() else (b"", b"", b"")
    rows = [json.loads(line) for line in whole[0].splitlines()]
    if any(not asdict(design).items() <= row.items() for row in rows):
        raise UsageError(f"{path} was made with another model, seed or --keep. Name another log.")
    if whole[2]:
        path.write_bytes(whole[0] + whole[1])
    return rows


def table(rows: Sequence[Row]) -> str:
    lines = [
        "| Strategy | Format held | First lost | Values right | Last prompt | All prompts |",
        "|---|---|---|---|---|---|",
    ]
    for strategy in STRATEGIES:
        if own := [row for row in rows if row["strategy"] == strategy]:
            held, right = (f"{sum(row[mark] for row in own)} of {len(own)}" for mark in ("held", "right"))
            lost = next((f"turn {row['turn']}" for row in own if not row["held"]), "never")
            sizes = [row["prompt_tokens"] for row in own]
            lines.append(f"| {strategy} | {held} | {lost} | {right} | {sizes[-1]:,} | {sum(sizes):,} |")
    return "\n".join(lines)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("log", type=Path)
    parser.add_argument(
        "--model", required=True, help="A litellm name. The key comes from the provider's variable."
    )
    parser.add_argument("--api-base")
    parser.add_argument("--context-window", type=int)
    parser.add_argument("--contracts", type=int, default=30)
    parser.add_argument("--keep", type=int, default=3, help="The turns that stay word for word.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--strategies", nargs="+", choices=STRATEGIES, default=STRATEGIES)
    parser.add_argument("--plot", type=Path, help="Needs matplotlib.")
    given = parser.parse_args(arguments)
    if given.keep < 1:
        parser.error("--keep must be 1 or more")
    design = Design(given.model, given.seed, given.keep)
    rows = read_log(given.log, design)

    def log(row: Row) -> None:
        rows.append(row)
        with given.log.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")
        print(row["strategy"], row["turn"], "held" if row["held"] else "lost", file=sys.stderr)

    client = Client(Model(given.model, given.api_base, context_window=given.context_window, timeout=900))
    try:
        for strategy in given.strategies:
            run(
                client, design, strategy, given.contracts, [r for r in rows if r["strategy"] == strategy], log
            )
    finally:
        client.close()
    print(table(rows))
    if given.plot:
        from benchmarks.drift_plot import plot

        plot(rows, given.plot)


if __name__ == "__main__":
    try:
        main()
    except ClausebookError as error:
        sys.exit(str(error))
