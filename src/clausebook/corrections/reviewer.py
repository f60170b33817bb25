"""Takes what a person says of a file's field: a correction, a confirmation or an undo."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from clausebook.corrections import duties_and_risks, examples, learning, similar
from clausebook.corrections.edit import Editor, schema_at
from clausebook.corrections.family import FamilyReviewer, login
from clausebook.corrections.findings import FindingsLoader, StoredFindings, taught_only
from clausebook.corrections.own_party import follow_bases
from clausebook.corrections.propagate import commit
from clausebook.digest import digest
from clausebook.errors import UsageError
from clausebook.extractors.grounding.locate import Evidence
from clausebook.extractors.parse_value import NotAValueError, kind_of_term, typed_value
from clausebook.extractors.schema_types import branch_for, item_schema, outline
from clausebook.facts import BY_A_PERSON, Finding, Json, Span, steps_of
from clausebook.process_pool import ProcessPool
from clausebook.settings import Settings
from clausebook.store.corrections import Correction
from clausebook.store.database import Database, as_json
from clausebook.store.files import File
from clausebook.store.public.publish import publish_changes
from clausebook.store.public.results_file import ResultsFile
from clausebook.workspace import storable

Edit = Callable[[Editor, Finding], Finding]
_WITH_THE_TERM = "given as the term."


@dataclass(frozen=True)
class Change:
    file: File
    field: str
    value: Json
    sent_to_review: Sequence[str] = ()
    """The paths of other contracts that read the same clause the same way."""
    unquoted: bool = False
    """No words of the contract were found for a value that was just given."""
    is_example: bool = False
    """The next offline run learns from this change."""
    has_result: bool = True
    """False for a file that was only taught."""
    in_force: bool = False
    """It is of the term in force, and the record stays as signed."""


class Reviewer:
    def __init__(
        self, database: Database, settings: Settings, who: str | None = None, pool: ProcessPool | None = None
    ) -> None:
        """The offline rules run in `pool`. Without one, each batch starts a worker of its own if it needs one."""
        self._database = database
        self._settings = settings
        self.who = storable(who or login())
        self._pool = pool
        self._loader: FindingsLoader | None = None
        self._changed = False
        self.has_taught = False
        """Whether the offline engine has an example from this reviewer."""

    def correct(
        self,
        file: str,
        field: str,
        value: str,
        *,
        schema: str | None = None,
        why: str | None = None,
        quote: str | None = None,
    ) -> Change:
        """`field` is a name or a pointer such as /parties/0/name, and `value` is as a person types it."""
        name, steps = _name_and_steps(field)
        with self.batch() as loader:
            stored = loader.named(file, name, schema)
            place = Evidence(stored.document.text).locator.locate(quote) if quote else None
            if (
                quote
                and not place
                and not steps
                and FamilyReviewer(self._database, self._settings).has_quote(file, quote)
            ):
                return self.correct_in_force(file, name, value, why=why, quote=quote)
            if quote and not place:
                raise UsageError(f"The quote is not in {stored.file.name}. Copy it from `clausebook read`.")

            is_term = name == "term" and outline(stored.field(name).definition) == "duration"
            if is_term and (kind := kind_of_term(value)):
                return self._without_a_length(loader, stored, kind, why, place)

            def edit(editor: Editor, finding: Finding) -> Finding:
                editor = replace(editor, quote=place)
                if duties_and_risks.is_one_item(editor, steps):
                    return duties_and_risks.edited(editor, stored, finding, steps, storable(value))
                given = _typed(storable(value), schema_at(editor.field, steps), self._settings)
                return editor.set(finding, steps, given)

            return self._record(loader, stored, name, "correction", why, edit, pointed=bool(place))

    def correct_in_force(
        self, file: str, field: str, value: str | None, *, why: str | None = None, quote: str | None = None
    ) -> Change:
        """Sets a term as amended. With no value, takes that back."""
        family = FamilyReviewer(self._database, self._settings, self.who)
        said = (
            family.undo(file, field)
            if value is None
            else family.correct(file, field, value, quote=quote, why=why)
        )
        return Change(said.file, field, None if value is None else said.value, in_force=True)

    def confirm(
        self, file: str, field: str | None = None, *, schema: str | None = None, why: str | None = None
    ) -> list[Change]:
        """With no field: each one that has something to accept, except those that no engine reads."""
        name, steps = _name_and_steps(field) if field else (None, [])
        with self.batch() as loader:
            stored = loader.named(file, name, schema)

            def accept(name: str) -> Change:
                return self._record(
                    loader,
                    stored,
                    name,
                    "confirmation",
                    why,
                    lambda e, found: e.accept(found, steps),
                    pointed=True,
                )

            if name:
                return [accept(name)]
            changes = []
            for each in stored.job.schema.fields:
                if each in stored.job.fields:
                    with suppress(UsageError):
                        changes.append(accept(each.name))
            return changes

    def undo(self, file: str, field: str, *, schema: str | None = None) -> Change:
        """Take back the latest correction or confirmation of a field. The one before it, if any, stands again."""
        name, _ = _name_and_steps(field)
        with self._database.transaction() as tx:
            outside = taught_only(tx, file, name, schema)
        if outside:
            self.take_back([outside])
            return Change(
                File(outside.path, Path(outside.path).name, outside.sha256), name, None, has_result=False
            )
        with self.batch() as loader:
            stored = loader.named(file, name, schema)
            if (latest := stored.corrections.own.get(name)) is None:
                with suppress(UsageError):
                    return self.correct_in_force(file, name, None)
                raise UsageError(f"{stored.file.name} has no correction of {name} to undo.")
            kind = stored.corrections.own.get("term_kind")
            if name == "term" and kind and kind.why == _WITH_THE_TERM and latest.finding.value is None:
                self.undo(stored.file.path, "term_kind", schema=stored.job.schema.name)
            self.take_back([latest])
            now = loader.named(stored.file.path, name, schema).finding(name)
            return Change(stored.file, name, now.value, is_example=stored.is_learned(name))

    def save(self, said: Sequence[Correction]) -> list[str]:
        """Gives the paths of the other contracts that go to review."""
        with self.batch() as loader:
            _, others = commit(loader, said)
            self._changed = True
            examples.update_memory(self._database)
            return others

    def finish_earlier_work(self) -> None:
        """For a command that finds its changes saved already: the process that saved them may have been killed."""
        examples.update_memory(self._database)
        if ResultsFile(self._database.workspace).is_due():
            publish_changes(self._database)
            follow_bases(self._database, self._settings)

    def take_back(self, said: Sequence[Correction]) -> None:
        with self.batch() as loader:
            commit(loader, said, undo=True)
            self._changed = True
            examples.update_memory(self._database)
            learning.discard(self._database.workspace, said)

    @contextmanager
    def batch(self) -> Iterator[FindingsLoader]:
        """Publishes once, after all the changes made inside."""
        if self._loader:
            yield self._loader
            return
        try:
            with nullcontext(self._pool) if self._pool else ProcessPool(1) as pool:
                self._loader = FindingsLoader(self._database, self._settings, pool)
                yield self._loader
        finally:
            changed, self._loader, self._changed = self._changed, None, False
            if changed:
                publish_changes(self._database)
                follow_bases(self._database, self._settings)

    def _without_a_length(
        self, loader: FindingsLoader, stored: StoredFindings, kind: str, why: str | None, place: Span | None
    ) -> Change:
        """A term such as "perpetual" is no duration. It is a `term_kind`, and leaves `term` empty."""
        if "term_kind" in stored.job.definitions:

            def set_kind(editor: Editor, finding: Finding) -> Finding:
                return replace(editor, quote=place).set(finding, (), kind)

            self._record(loader, stored, "term_kind", "correction", _WITH_THE_TERM, set_kind, bool(place))
        return self._record(
            loader, stored, "term", "correction", why, lambda e, found: e.set(found, (), None), pointed=False
        )

    def _record(
        self,
        loader: FindingsLoader,
        stored: StoredFindings,
        name: str,
        kind: str,
        why: str | None,
        edit: Edit,
        pointed: bool,
    ) -> Change:
        file, text, field = stored.file, stored.document.text, stored.field(name)
        before, earlier = stored.finding(name), stored.corrections.own.get(name)
        why = why and storable(why)
        verb = "Corrected" if kind == "correction" else "Confirmed"
        reason = f"{verb} by {self.who}{f': {why}' if why else '.'}"
        try:
            after = edit(Editor(field, Evidence(text, self._settings.date_order), kind, reason), before)
        except NotAValueError as error:
            raise UsageError(f"{name} of {file.name} was left as it is: {error}.") from None
        # What is taught is the way from the engine's reading to the person's, however many steps that took.
        engines = replace(before, facts=tuple(f for f in before.facts if f.origin not in BY_A_PERSON))
        if earlier and earlier.text_sha != file.text_sha:
            earlier = replace(earlier, misread=[], overlooked=[])
        misread = [*(earlier.misread if earlier else ()), *similar.sentences_quoted(engines, after, text)]
        corrected = kind == "correction" or bool(earlier and earlier.overlooked)
        was = earlier.was if earlier else None if before.value is None else as_json(before.value)
        kept = [fact for fact in after.facts if fact.state.supported]
        correction = Correction(
            path=file.path,
            sha256=str(file.sha256),
            text_sha=str(file.text_sha),
            schema=stored.job.schema.name,
            field=name,
            definition=digest(field.definition),
            kind=kind,
            finding=after,
            was=was,
            misread=misread,
            overlooked=similar.sentences_quoted(similar.only_new(after, was), engines, text)
            if corrected
            else [],
            who=self.who,
            why=why,
            made_at=self._database.clock(),
            pointed_at=[*dict.fromkeys(f.span for f in kept if f.span)]
            if pointed and all(f.span for f in kept)
            else [],
        )
        if field.by_people:
            correction = replace(correction, misread=[], overlooked=[], pointed_at=[])
        others = self.save([correction])
        given = [fact for fact in after.facts if fact.value is not None and fact not in before.facts]
        self.has_taught |= stored.is_learned(name)
        unquoted = not field.by_people and any(fact.span is None for fact in given)
        return Change(file, name, after.value, others, unquoted, stored.is_learned(name))


def _typed(text: str, schema: Json, settings: Settings) -> Json:
    """A list may also be typed as its items, with semicolons between them."""
    items = [item for item in re.split("[;；]", text) if item.strip()]
    if isinstance(outline(schema), list) and items and not re.match(r"\s*(\[|null\s*$)", text):
        of_item = item_schema(branch_for(schema, []))
        return [typed_value(item, of_item, settings.date_order) for item in items]
    return typed_value(text, schema, settings.date_order)


def _name_and_steps(field: str) -> tuple[str, list[str]]:
    name, *steps = steps_of(field) if field.startswith("/") else [field]
    return name, steps
