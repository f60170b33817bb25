"""What a run is asked to do, settled and checked before any work starts."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec

from clausebook.digest import digest
from clausebook.documents.document import ReadOptions
from clausebook.errors import UsageError, install_command
from clausebook.extractors import schema_types
from clausebook.extractors.engine import Engine, Field, Preferences, Task
from clausebook.extractors.fields import is_built_in, spec_of
from clausebook.extractors.model.engine import ModelEngine
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.extractors.playbook import Playbook, load_playbook
from clausebook.extractors.schema import (
    BUILT_IN,
    Schema,
    built_in,
    built_in_fields,
    load_schema,
    parse_schema,
)
from clausebook.facts import Convention, Finding, Json
from clausebook.llm.client import Client
from clausebook.llm.model import Model
from clausebook.settings import Settings
from clausebook.store.checkpoints import Key
from clausebook.store.corrections import Correction
from clausebook.store.public.tables import RESERVED_NAMES
from clausebook.store.results import StoredSchema
from clausebook.workspace import Workspace

_FROM_THE_PLAYBOOK = ("risks", "risk_level")
_AMENDED_TERMS = ("expiry_date", "term", "notice_period", "contract_value")
_LIMITS = (
    "max_file_mb",
    "max_pages",
    "max_unpacked_mb",
    "max_seconds",
    "max_memory_mb",
    "max_inner_files",
    "max_inner_mb",
)


@dataclass(frozen=True)
class Job:
    schema: Schema
    playbook: Playbook
    engine: Engine
    client: Client | None
    settings: Settings
    conventions: Sequence[Convention] = ()
    accepted: tuple[str, ...] = ()
    """Those of `settings.own_parties` that the workspace keeps, and no setting gave."""
    examples: Mapping[str, Sequence[int]] = dataclasses.field(default_factory=dict)
    """By field, the ids of the corrections that the offline engine learns from."""

    @cached_property
    def computed(self) -> tuple[Field, ...]:
        """The schema's fields that the playbook gives. No engine is asked for them."""
        given = [f for f in self.schema.fields if f.name in _FROM_THE_PLAYBOOK and is_built_in(f)]
        return tuple(f for f in given if not f.by_people)

    @cached_property
    def by_people(self) -> tuple[Field, ...]:
        return tuple(field for field in self.schema.fields if field.by_people)

    @property
    def all_fields(self) -> tuple[Field, ...]:
        """Those that a person can set."""
        return (*self.fields, *self.computed, *self.by_people)

    @cached_property
    def learnable(self) -> tuple[Field, ...]:
        engine = self.engine
        return tuple(f for f in self.fields if engine.learns(f)) if isinstance(engine, OfflineEngine) else ()

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """What the engine is asked for: the schema's fields, and those that they and the playbook need."""
        fields = {field.name: field for field in self.schema.fields if field not in self.computed}
        needed: list[str] = []
        if self.computed:
            self.playbook.check_fields([*fields, *built_in_fields()])
            needed += self.playbook.needs
        needed += [name for f in fields.values() if is_built_in(f) for name in spec_of(f.name).depends_on]
        needed += ["parties"] * ("duties" in self.shipped)
        for name in needed:
            fields[name] = fields.get(name) or built_in_fields()[name]
        return tuple(field for field in fields.values() if not field.by_people)

    @cached_property
    def of_amendments(self) -> tuple[Field, ...]:
        """What a model is also asked of an amendment. The offline rules read its changes in any case."""
        (field,) = built_in("amendment").fields
        has_terms = any(f.name in _AMENDED_TERMS and is_built_in(f) for f in self.schema.fields)
        return (field,) if self.engine.paid and has_terms and not self.schema.field(field.name) else ()

    @cached_property
    def shipped(self) -> frozenset[str]:
        """The schema's fields that are built in, word for word."""
        return frozenset(field.name for field in self.schema.fields if ships_with_clausebook(field))

    @cached_property
    def implied(self) -> frozenset[str]:
        """The fields that Clausebook chose and the user did not, so that an upgrade may add to them."""
        named = set() if self._is_built_in else {*self.stored_schema.columns}
        if self.settings.playbook:
            named |= set(self.playbook.needs) - {*self.stored_schema.columns}
        return frozenset(field.name for field in (*self.fields, *self.of_amendments)) - named

    @cached_property
    def _is_built_in(self) -> bool:
        return (
            self.schema.name in BUILT_IN and self.schema.definition == built_in(self.schema.name).definition
        )

    @cached_property
    def read_options(self) -> ReadOptions:
        return read_options(self.settings)

    @property
    def focused(self) -> bool:
        return self.engine.paid and self.settings.reading == "focused"

    @property
    def task(self) -> Task:
        return Task(self.fields, conventions=self.conventions, goal=self.schema.goal)

    @cached_property
    def definitions(self) -> dict[str, str]:
        return {field.name: digest(field.definition) for field in (*self.all_fields, *self.of_amendments)}

    @cached_property
    def contexts(self) -> dict[str, str]:
        """A field's examples are in its context alone, so that a new one has no other field redone."""
        plain = {
            field.name: self.engine.context(field, self.conventions)
            for field in (*self.fields, *self.of_amendments)
        }
        return {
            name: digest(each, ids) if (ids := self.taught(name)) else each for name, each in plain.items()
        }

    @cached_property
    def digest(self) -> str:
        """Equal for two jobs that would make the same record of the same reading."""
        playbook = self.playbook.digest if self.computed else None
        parts = (self.schema.definition, self.definitions, self.contexts, self.engine.identity, playbook)
        return digest(*parts, self.accepted, self.focused, _release())

    @cached_property
    def stored_schema(self) -> StoredSchema:
        columns: dict[str, Json] = {
            field.name: {"type": schema_types.outline(field.definition), "description": field.description}
            for field in self.schema.fields
        }
        if any(field.name == "risks" for field in self.computed):
            columns["risks"]["rules"] = [  # For the risks in force.
                {
                    "id": rule.id,
                    "severity": rule.severity if isinstance(rule.severity, str) else None,
                    "reason": rule.reason,
                    "when": [[each.path, each.test, each.operand] for each in rule.when],
                    "kinds": rule.kinds,
                }
                for rule in self.playbook.rules
            ]
        allowed = schema_types.without_annotations(self.schema.definition)
        # A built-in schema grows by optional fields alone, so the records of an earlier release stay valid.
        shape = digest(_required_part(allowed) if self._is_built_in else allowed)
        settings = self.settings.model_dump(mode="json", include={"playbook", "own_parties", "date_order"})
        settings["own_parties"] = [name for name in settings["own_parties"] if name not in self.accepted]
        return StoredSchema(self.schema.name, self.schema.definition, shape, columns, settings)

    def price(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        """In US dollars; None where the model's price is unknown. The offline engine is free."""
        return self.client.model.price(prompt_tokens, completion_tokens) if self.client else 0.0

    def shares_field(self, correction: Correction) -> bool:
        """Whether a correction is of one of its fields: under this schema, or defined alike under another."""
        definition = self.definitions.get(correction.field)
        return definition is not None and (
            correction.schema == self.schema.name or correction.definition == definition
        )

    def taught(self, name: str) -> list[int]:
        """The ids of the examples that bear on a field: its own, and those of its inputs."""
        if not self.examples:
            return []
        return sorted({id_ for each in (name, *spec_of(name).inputs) for id_ in self.examples.get(each, ())})

    def learning_from(self, examples: Mapping[str, Sequence[Correction]]) -> "Job":
        return replace(self, examples={name: [c.id for c in each] for name, each in examples.items()})

    def following(self, conventions: Sequence[Convention]) -> "Job":
        # A model is asked for all duties where it was once asked for party B's, and is told the same of them.
        more = [replace(each, field="duties") for each in conventions if each.field == "obligations"]
        return replace(self, conventions=(*conventions, *(more if "duties" in self.shipped else ())))

    def owning(self, names: Sequence[str]) -> "Job":
        """With the organisations that were accepted in the workspace joined to the setting's."""
        if not (accepted := tuple(name for name in names if name not in self.settings.own_parties)):
            return self
        settings = self.settings.model_copy(update={"own_parties": (*self.settings.own_parties, *accepted)})
        engine = self.engine
        if isinstance(engine, ModelEngine):
            engine = replace(engine, accepted=accepted)
        elif isinstance(engine, OfflineEngine):
            engine = replace(engine, preferences=preferences(settings))
        return replace(self, engine=engine, settings=settings, accepted=accepted)


def offline_job(settings: Settings, schema: Schema) -> Job:
    """Not checked against what the offline engine can read, so it also serves to teach a model's fields."""
    if schema.name in RESERVED_NAMES:
        raise UsageError(
            f"The schema {settings.schema_} would get the table {schema.name}, which Clausebook uses itself. "
            "Give the file another name."
        )
    playbook = load_playbook(settings.playbook)
    return Job(schema, playbook, OfflineEngine(preferences(settings)), None, settings)


def job_for(settings: Settings, schema: Schema | None = None) -> Job:
    job = offline_job(settings, schema or load_schema(settings.schema_))
    if settings.scheduler and not find_spec("prefect_dask"):
        raise UsageError(f"--scheduler needs Dask. Install it with: {install_command('prefect-dask')}")
    if settings.model == "offline":
        job.engine.check(job.task)
        return job
    model = Model.from_settings(settings)
    engine = ModelEngine(model.name, model.api_base, model.window, preferences(settings), tuning=model.tuning)
    return replace(job, engine=engine, client=Client(model))


def stored_job(stored: StoredSchema, settings: Settings) -> Job:
    """Enough of the last job under a schema to remake its records from their checkpoints."""
    settings = Settings(workspace=settings.workspace, local_models=settings.local_models, **stored.settings)
    schema = parse_schema(stored.name, stored.definition)
    return Job(schema, load_playbook(settings.playbook), OfflineEngine(preferences(settings)), None, settings)


def preferences(settings: Settings) -> Preferences:
    return Preferences(settings.own_parties, settings.date_order)


def read_options(settings: Settings) -> ReadOptions:
    return ReadOptions(
        pdf_reader=settings.pdf_reader,
        pdf_password=settings.pdf_password.get_secret_value() if settings.pdf_password else None,
        ocr=settings.ocr,
        page_cache=Workspace(settings.workspace).page_cache,
        **{limit: getattr(settings, limit) for limit in _LIMITS if getattr(settings, limit)},
    )


def _required_part(schema: Json) -> Json:
    if isinstance(schema, dict) and "required" in schema:
        properties = {name: each for name, each in schema["properties"].items() if name in schema["required"]}
        schema = schema | {"properties": properties}
    return schema_types.map_subschemas(schema, _required_part) if isinstance(schema, dict) else schema


def _release() -> str:
    """A new release may build records differently from the same checkpoints."""
    try:
        return version("clausebook")
    except PackageNotFoundError:
        return "unknown"


def key_for(job: Job, name: str, findings: Mapping[str, Finding]) -> Key:
    inputs = [findings[needed].value for needed in spec_of(name).depends_on if needed in findings]
    return Key(name, job.definitions[name], job.engine.identity, job.contexts[name], digest(*inputs))


def ships_with_clausebook(wanted: Field) -> bool:
    return wanted.name in built_in_fields() and built_in_fields()[wanted.name].definition == wanted.definition
