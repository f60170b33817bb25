"""Step 4: find the notes and the corrections of similar clauses that a model should be reminded of."""

import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from clausebook.corrections.examples import update_memory
from clausebook.documents.document import Document
from clausebook.extractors.engine import Field, Recalled
from clausebook.facts import Json
from clausebook.job import Job
from clausebook.llm.tokens import estimate_tokens
from clausebook.pipeline.progress import Watcher
from clausebook.settings import Settings
from clausebook.store import corrections
from clausebook.store.corrections import LABEL, Correction
from clausebook.store.database import Database, Transaction, as_json
from clausebook.text.passages import passages

# Memory takes a moment to import, so it is imported where it is used: an offline run goes without it.
if TYPE_CHECKING:
    from clausebook.memory import Entry
    from clausebook.pipeline.run import Run

_LONGEST_SENTENCE = 500
_LONGEST_VALUE = 200


def for_document(run: "Run", document: Document, fields: Sequence[Field]) -> list[Recalled]:
    return run.recall.for_document(document, fields) if run.recall else []


class Recall:
    """What a run may remind a model of. It is frozen at the start, so that order in the batch does not matter."""

    def __init__(self, database: Database, job: Job, watcher: Watcher) -> None:
        from clausebook.memory import Memory
        from clausebook.search.embedder import Meaning

        self.meaning = Meaning.from_settings(job.settings, watcher.note)
        self._job = job
        update_memory(database)
        self._memory = Memory.from_settings(database, job.settings, watcher.note)
        self._snapshot = self._memory.frozen()
        with database.transaction() as tx:
            standing = [
                c
                for c in corrections.standing(tx)
                if (c.overlooked or c.misread) and job.shares_field(c) and not c.forgotten
            ]
            anything = job.settings.share_offline_examples or _is_on_this_machine(job.settings)
            shared = [c for c in standing if anything or _has_gone_out(tx, c, job)]
        self._corrections = {correction.id: correction for correction in shared}
        if withheld := len(standing) - len(shared):
            watcher.note(
                f"Corrections of contracts that were only ever read offline ({withheld}) are not shown to "
                f"{job.engine.name} as examples. Set share_offline_examples to allow it."
            )

    def for_document(self, document: Document, fields: Sequence[Field]) -> list[Recalled]:
        from clausebook.memory.glossary import as_shown

        if not self._snapshot:
            return []
        parts, room = passages(document.text), self._job.settings.recall_tokens
        texts = [document.text[part.start : part.end] for part in parts]
        recalled = []
        for example in self._snapshot.examples_for(texts, [f.name for f in fields], keep=self._may_be_shown):
            correction = self._corrections[example.entry.data["correction"]]
            if (cost := estimate_tokens(text := _as_example(correction))) <= room:
                room -= cost
                at = parts[example.passage].start
                recalled.append(Recalled(example.entry.id, text, correction.field, at, correction.id))
        described = {field.name: field.description for field in fields}
        notes = self._snapshot.notes_for(document.text, described, self._job.conventions, tokens=room)
        return recalled + [Recalled(note.id, as_shown(note), note.scope) for note in notes]

    def mark_used(self, recalled: Sequence[Recalled]) -> None:
        self._memory.used([each.memory for each in recalled])

    def _may_be_shown(self, entry: "Entry") -> bool:
        return isinstance(entry.data, dict) and entry.data.get("correction") in self._corrections


def _as_example(correction: Correction) -> str:
    from clausebook.memory.redaction import mask

    def shown(value: Json) -> str:
        return "not stated" if value in (None, []) else as_json(value)[:_LONGEST_VALUE]

    def quoted(sentences: Sequence[str]) -> str:
        return as_json(" … ".join(sentences)[:_LONGEST_SENTENCE])

    was, now = correction.was and json.loads(correction.was), correction.finding.value
    if correction.kind == LABEL:
        return mask(
            f"for {correction.field}, a person gave {shown(now)} from {quoted(correction.overlooked)}"
        )
    lines = [f"{correction.field} was read as {shown(was)}"]
    given = f"but a person gave {shown(now)}"
    if was and now and isinstance(was, list) and isinstance(now, list):
        gone, added = [item for item in was if item not in now], [item for item in now if item not in was]
        lines = [
            f"{correction.field} was read with {shown(gone)}" if gone else f"{correction.field} was read"
        ]
        given = (
            f"but a person {'gave' if gone else 'added'} {shown(added)}"
            if added
            else "but a person took that out"
        )
    lines += [f"from {quoted(correction.misread)}"] if correction.misread else []
    lines += [given]
    lines += [f"from {quoted(correction.overlooked)}"] if correction.overlooked else []
    lines += [f"because: {as_json(correction.why[:_LONGEST_SENTENCE])}"] if correction.why else []
    return mask(" ".join(lines))


def _is_on_this_machine(settings: Settings) -> bool:
    """Any other server on loopback may be a gateway to a hosted model, and so may an Ollama cloud model."""
    address = settings.api_base or os.environ.get("OLLAMA_API_BASE") or "http://localhost"
    on_loopback = urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")
    return on_loopback and _may_be_local(settings.model)


def _may_be_local(model: str) -> bool:
    return model == "offline" or (model.startswith("ollama") and not model.endswith("cloud"))


def _has_gone_out(tx: Transaction, correction: Correction, job: Job) -> bool:
    """Whether this model, or another that is not on this machine, has read the corrected contract."""
    readers = corrections.readers_of(tx, correction.text_sha)
    return any(engine == job.engine.identity or not _may_be_local(name) for engine, name in readers)
