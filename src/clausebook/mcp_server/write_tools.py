"""The tools that `--allow-write` adds."""

import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from pydantic import Field

from clausebook.corrections.family import FamilyReviewer
from clausebook.corrections.reviewer import Reviewer
from clausebook.errors import UsageError
from clausebook.extractors.schema import BUILT_IN
from clausebook.families.amendment import ENDED
from clausebook.mcp_server.read_tools import Result, brief, filled, known_schema, one_file, schemas_of
from clausebook.pipeline import conventions
from clausebook.pipeline.discover import walk
from clausebook.settings import Settings
from clausebook.store import runs
from clausebook.store.database import Database

_WHO = "an assistant, over MCP"
_START_SECONDS = 30


class WriteTools:
    def __init__(self, database: Database, settings: Settings, folders: Sequence[Path]) -> None:
        self._database = database
        self._settings = settings
        self._folders = [folder.expanduser().resolve() for folder in folders]
        self._starting = threading.Lock()
        for folder in self._folders:
            if not folder.is_dir():
                raise UsageError(f"There is no folder at {folder}. Check --folder.")

    def correct_fact(
        self,
        contract: Annotated[str, Field(description="Its file name, path or id.")],
        field: Annotated[
            str, Field(description="A field, a pointer such as /parties/0/name, or ended: its last day.")
        ],
        value: Annotated[str, Field(description="Text or JSON; the word null for not stated.")],
        quote: Annotated[str, Field(description="The contract's words that state it.")] = "",
        why: str = "",
        schema: str = "",
    ) -> Result:
        """Set a field's value in one contract. It overrides extraction in all later runs. Use it only when the
        user says that a value is wrong, or agrees to the change.
        """
        with self._database.transaction() as tx:
            file = one_file(tx, contract)
        if field == ENDED:
            ended = FamilyReviewer(self._database, self._settings, _WHO).end(
                file.path, value, quote=quote or None, why=why or None
            )
            return {"file": file.name, "field": field, "value": ended.value}
        change = Reviewer(self._database, self._settings, _WHO).correct(
            file.path, field, value, schema=schema or None, why=why or None, quote=quote or None
        )
        return {"file": file.name, "field": change.field, "value": brief(change.value)} | filled(
            others_sent_to_review=len(change.sent_to_review) or None
        )

    def pin_convention(self, text: str, schema: str = "", field: str = "") -> Result:
        """Pin an instruction to every later extraction by a model, until a person unpins it. Use it only when the
        user states a lasting rule for reading contracts. A schema or a field limits it.
        """
        if schema:
            known_schema(schemas_of(self._database), schema)
        pinned = conventions.pin(self._database, text, schema or None, field or None)
        return filled(**asdict(pinned), note="The next run marks a model's earlier results as stale.")

    def start_run(
        self,
        folder: Annotated[str, Field(description="An allowed folder, or a path in one.")] = "",
        schema: Annotated[str, Field(description="contract or clauses; else the settings' own.")] = "",
    ) -> Result:
        """Start extracting a folder in the background. Use it when the user wants new or changed contracts
        read. With a paid model it costs money. Follow it with run_status.
        """
        root, workspace = self._allowed(folder), self._database.workspace
        if schema not in ("", *BUILT_IN):
            raise UsageError(f"Choose {' or '.join(BUILT_IN)}, or leave schema out for the settings' own.")
        command = [sys.executable, "-P", "-m", "clausebook", "run", f"--workspace={workspace.folder}"]
        log = workspace.private / "mcp-run.log"
        with self._starting:
            if workspace.is_running():
                raise UsageError("A run is already going on. Follow it with run_status.")
            before = self._latest()
            with log.open("wb") as output:
                # In a session of its own, since a client may end this server at any time.
                process = subprocess.Popen(
                    [*command, *([f"--schema={schema}"] if schema else []), str(root)],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            threading.Thread(target=process.wait, daemon=True).start()
            deadline = time.monotonic() + _START_SECONDS
            while time.monotonic() < deadline:
                ended, run = process.returncode is not None, self._latest()
                if run and (before is None or run.id > before.id):
                    return {"run": run.id, "folder": run.folder, "schema": run.schema, "model": run.model}
                if ended:
                    raise UsageError(f"The run did not start. {log.read_text('utf-8', 'replace')[-600:]}")
                time.sleep(0.3)
        return {"folder": str(root), "note": "The run is still starting."}

    def _allowed(self, given: str) -> Path:
        if not self._folders:
            raise UsageError("No folder is open to runs. The user can name one with --folder.")
        named = f"Runs stay within: {', '.join(map(str, self._folders))}."
        if not given and len(self._folders) > 1:
            raise UsageError(f"Say which folder. {named}")
        try:
            places = [(folder / given).resolve() for folder in self._folders]
            root = next((place for place in places if self._inside(place) and place.exists()), None)
        except (OSError, ValueError, RuntimeError):
            root = None
        if root is None:
            raise UsageError(f"{given[:200]} is not in an allowed folder. {named}")
        # A run follows links.
        for entry in walk(root, skip=[self._database.workspace.folder]):
            if not entry.problem and not self._inside(entry.path.resolve()):
                raise UsageError(f"{entry.path} is reached by a link that leads outside. {named}")
        return root

    def _inside(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self._folders))

    def _latest(self) -> runs.StoredRun | None:
        with self._database.transaction() as tx:
            return runs.latest_run(tx)
