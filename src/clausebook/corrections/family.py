"""Takes what a person says of a family: what a file amends, a term in force, or that a contract was ended.

Each is a row of `corrections`, attached to a file's hash. No record changes: `contract` stays as signed.
"""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass

from clausebook.corrections.findings import file_named
from clausebook.corrections.own_party import follow_bases
from clausebook.errors import UsageError
from clausebook.extractors.engine import Field
from clausebook.extractors.grounding.claims import cite
from clausebook.extractors.grounding.locate import Evidence
from clausebook.extractors.parse_value import NotAValueError, typed_value
from clausebook.extractors.schema import parse_schema
from clausebook.extractors.validation import problem_with
from clausebook.facts import Fact, Finding, Json, Span, State
from clausebook.families.amendment import BASE, ENDED, IN_FORCE
from clausebook.settings import Settings
from clausebook.store import corrections, files, results
from clausebook.store.corrections import Correction
from clausebook.store.database import Database
from clausebook.store.files import File
from clausebook.store.public.family_reader import family_of, last_source
from clausebook.store.public.publish import publish_changes
from clausebook.store.public.results_file import ResultsFile
from clausebook.workspace import storable

_LAST_DAY = Field(
    ENDED, {"type": ["string", "null"], "format": "date", "description": "The day on which it ended."}
)


@dataclass(frozen=True)
class Recorded:
    file: File
    """The file of the family that it is attached to."""
    value: Json
    quoted: bool = False


def login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"


class FamilyReviewer:
    def __init__(self, database: Database, settings: Settings, who: str | None = None) -> None:
        self._database = database
        self._settings = settings
        self._who = storable(who or login())

    def link(self, file: str, base: str | None, *, why: str | None = None) -> Recorded:
        """With no base, the file amends nothing, and is a contract of its own."""
        amendment, parent = self._named(file), self._named(base) if base is not None else None
        if parent and parent.text_sha == amendment.text_sha:
            raise UsageError(f"{amendment.name} cannot amend itself, or a copy of itself.")
        if parent and self._family(parent)[0].text_sha == amendment.text_sha:
            raise UsageError(
                f"{parent.name} amends {amendment.name}. First: clausebook link {parent.name} --none"
            )
        value = parent and {"name": parent.name, "sha256": parent.sha256, "text_sha": parent.text_sha}
        return self._record(amendment, BASE, value, None, why)

    def end(self, file: str, day: str, *, quote: str | None = None, why: str | None = None) -> Recorded:
        """`day` is its last day in force. With null, it has not been ended, whatever was read."""
        family = self._family(self._named(file))
        value = self._value(_LAST_DAY, day, family[0])
        place = self._place(family, quote)
        if place and place[0] != family[0]:
            return self._record(place[0], ENDED, value, place[1], why)
        return self._record(family[0], ENDED, value, place and place[1], why)

    def correct(
        self, file: str, field: str, value: str, *, quote: str | None = None, why: str | None = None
    ) -> Recorded:
        """The change is that of the amendment which is quoted or named, or else of the last one to touch the term."""
        named = self._named(file)
        family = self._family(named)
        wanted = self._field(family[0], field)
        given, place = self._value(wanted, value, family[0]), self._place(family, quote)
        source = last_source(self._database.workspace, family[0].path, field)
        likeliest = (
            place and place[0],
            named,
            next((each for each in family if each.path == source), None),
            family[-1],
        )
        target = next((each for each in likeliest if each and each != family[0]), family[0])
        if place and place[0] == target:
            return self._record(target, field, given, place[1], why)
        span = (
            cite(wanted, given, wanted.definition, self._evidence(target), None)
            if given is not None
            else None
        )
        return self._record(target, field, given, span, why)

    def undo(self, file: str, field: str) -> Recorded:
        """Takes back the latest word on a field anywhere in the family; for `base`, on this file alone."""
        named = self._named(file)
        family = [named] if field == BASE else self._family(named)
        with self._database.transaction() as tx:
            for each in corrections.standing(tx):
                owner = next(
                    (f for f in family if f.sha256 == each.sha256 or f.text_sha == each.text_sha), None
                )
                if owner and (each.schema, each.field) == (IN_FORCE, field):
                    corrections.undo(tx, [each])
                    ResultsFile(self._database.workspace).request()
                    break
            else:
                what = {BASE: "link", ENDED: "end"}.get(field, f"{field} in force")
                raise UsageError(
                    f"No person has set the {what} of {named.name}, so there is nothing to undo."
                )
        self._publish()
        return Recorded(owner, each.finding.value)

    def has_quote(self, file: str, quote: str) -> bool:
        """Whether some words are in any file of this one's family."""
        return any(self._evidence(each).locator.locate(quote) for each in self._family(self._named(file)))

    def _named(self, name: str) -> File:
        with self._database.transaction() as tx:
            return file_named(tx, name)

    def _family(self, file: File) -> list[File]:
        paths = family_of(self._database.workspace, file.path)
        with self._database.transaction() as tx:
            return sorted(files.read_files_at(tx, set(paths)), key=lambda each: paths.index(each.path))

    def _evidence(self, file: File) -> Evidence:
        with self._database.transaction() as tx:
            return Evidence(files.load_text(tx, str(file.text_sha)), self._settings.date_order)

    def _place(self, family: Sequence[File], quote: str | None) -> tuple[File, Span] | None:
        """In the latest file that has the words."""
        for file in reversed(family) if quote else ():
            if span := self._evidence(file).locator.locate(quote or ""):
                return file, span
        if quote:
            names = ", ".join(each.name for each in family)
            raise UsageError(f"The quote is not in {names}. Copy it from `clausebook read`.")
        return None

    def _field(self, base: File, name: str) -> Field:
        with self._database.transaction() as tx:
            stored = results.stored_schemas(tx)
            names = sorted(results.schemas_of(tx, base.path), key=lambda each: each != "contract")
        fields = [field for each in names for field in parse_schema(each, stored[each].definition).fields]
        known = [field for field in fields if field.name not in ("obligations", "duties")]
        if found := next((field for field in known if field.name == name), None):
            return found
        listed = ", ".join(dict.fromkeys(field.name for field in known))
        raise UsageError(f"{base.name} has no term in force called {name}. It has: {listed}.")

    def _value(self, field: Field, typed: str, base: File) -> Json:
        try:
            value = typed_value(storable(typed), field.definition, self._settings.date_order)
            if value is not None and (problem := problem_with(field.definition, value)):
                raise NotAValueError(problem)
        except NotAValueError as error:
            raise UsageError(f"{field.name} of {base.name} was left as it is: {error}.") from None
        return value

    def _record(self, file: File, field: str, value: Json, span: Span | None, why: str | None) -> Recorded:
        why = why and storable(why)
        reason = f"Corrected by {self._who}{f': {why}' if why else '.'}"
        state = State.NOT_STATED if value is None else State.FOUND if span else State.DERIVED
        finding = Finding(value, (Fact(state, value, span, 1.0, reason, origin="correction"),))
        correction = Correction(
            path=file.path,
            sha256=str(file.sha256),
            text_sha=str(file.text_sha),
            schema=IN_FORCE,
            field=field,
            definition=IN_FORCE,
            kind="correction",
            finding=finding,
            was=None,
            misread=[],
            overlooked=[],
            who=self._who,
            why=why,
            made_at=self._database.clock(),
        )
        with self._database.transaction() as tx:
            corrections.save(tx, corrections.with_ids(tx, [correction]))
            ResultsFile(self._database.workspace).request()
        self._publish()
        return Recorded(file, value, span is not None)

    def _publish(self) -> None:
        publish_changes(self._database)
        follow_bases(self._database, self._settings)
