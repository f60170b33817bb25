"""How many characters `--reading full` sends for each character of CUAD, with a window of 128,000 tokens.

python -m benchmarks.focus_requests DATA

The model is a stub that counts each whole request and answers null, so there are no repairs.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from benchmarks.clauses_data import cuad
from clausebook.extractors.engine import Preferences, Progress, Working
from clausebook.extractors.model.engine import ModelEngine
from clausebook.job import job_for
from clausebook.messages import Reply, Request, Window
from clausebook.settings import Settings

WINDOW = Window(total=128_000, reply=16_000)


@dataclass
class CountingDesk:
    requests: int = 0
    messages: int = 0
    formats: int = 0

    def progress(self) -> Progress:
        return Progress()

    def ask(self, request: Request, key: str, working: Working) -> Reply:
        assert request.schema is not None
        self.requests += 1
        self.messages += len(request.system) + len(request.user)
        self.formats += len(json.dumps(request.schema, separators=(",", ":")))
        return Reply(json.dumps(dict.fromkeys(request.schema["properties"])))

    def reject(self, key: str) -> None:
        raise AssertionError("A null for every field is a valid reply.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cuad/")
    documents = [contract.document for contract in cuad(parser.parse_args().data, aside=True)]
    characters = sum(len(document.text) for document in documents)
    engine = ModelEngine("stub", None, lambda: WINDOW, Preferences())
    for schema in "contract", "clauses":
        task, desk = job_for(Settings(schema=schema)).task, CountingDesk()
        for document in documents:
            engine.extract(document, task, desk)
        print(
            f"{schema}: {desk.requests} requests for {len(documents)} contracts; the messages are "
            f"{desk.messages / characters:.3f} times their text, and "
            f"{(desk.messages + desk.formats) / characters:.3f} with the response format"
        )


if __name__ == "__main__":
    main()
