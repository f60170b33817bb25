"""Settings: flags first, then `CLAUSEBOOK_*` variables, then `clausebook.toml`."""

import difflib
import json
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from clausebook.documents.plain_text import decode
from clausebook.errors import ClausebookError, UsageError

FILE = Path("clausebook.toml")
_PREFIX = "CLAUSEBOOK_"
_OWN_PARAMETERS = {
    **{name: name for name in ("model", "api_base", "api_key", "timeout", "reasoning_effort")},
    **dict.fromkeys(("max_tokens", "max_completion_tokens"), "max_output_tokens"),
    **dict.fromkeys(("max_retries", "num_retries"), "attempts"),
    **dict.fromkeys(("messages", "response_format", "tools", "tool_choice", "stream", "n", "fallbacks"), ""),
}
"""What `extra_parameters` may not hold, since caps, keys or replies depend on it, and the setting to use."""

Positive = Annotated[int, Field(gt=0)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class McpServer(BaseModel):
    """Another MCP server for `ask`. docs/assistant.md describes each key."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    tools: tuple[str, ...]
    read_only: tuple[str, ...] = ()
    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field({}, repr=False)
    url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    token_file: Path | None = None
    timeout: Seconds | None = None

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("a server needs a command or a url, and not both")
        return self


class Settings(BaseModel):
    """docs/settings.md describes each, and a test keeps the two in step."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True)

    workspace: Path = Path("workspace")
    schema_: str = Field("contract", alias="schema")
    playbook: Path | None = None
    own_parties: tuple[str, ...] = ()
    date_order: Literal["dmy", "mdy"] | None = None

    model: str = "offline"
    api_base: str | None = None
    api_key: SecretStr | None = None
    concurrency: Annotated[int, Field(gt=0, le=256)] = 4
    reading: Literal["full", "focused"] = "full"
    context_window: Positive | None = None
    max_output_tokens: Positive | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    extra_parameters: dict[str, JsonValue] = Field({}, repr=False)
    timeout: Seconds = 300
    attempts: Positive = 6
    backoff: Amount = 1
    input_price: Amount | None = None
    output_price: Amount | None = None
    max_cost: Amount | None = None
    max_tokens: Annotated[int, Field(ge=0)] | None = None
    requests_per_minute: Positive | None = None
    tokens_per_minute: Positive | None = None

    local_models: str | None = None
    embedder: str | None = None
    embedder_api_base: str | None = None
    recall_tokens: Annotated[int, Field(ge=0)] = 600
    share_offline_examples: bool = False

    ask_tokens: Positive = 12_000
    ask_steps: Positive = 8
    tool_timeout: Seconds = 60
    mcp_servers: dict[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,23}$")], McpServer] = {}
    mcp_token: SecretStr | None = None

    pdf_reader: Literal["pdfium", "pypdf"] = "pdfium"
    pdf_password: SecretStr | None = None
    ocr: bool = True
    workers: Positive | None = None
    scheduler: str | None = None
    max_file_mb: Positive | None = None
    max_pages: Positive | None = None
    max_unpacked_mb: Positive | None = None
    max_seconds: Seconds | None = None
    max_memory_mb: Positive | None = None
    max_inner_files: Positive | None = None
    max_inner_mb: Positive | None = None

    @field_validator("workspace", "playbook")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().resolve()

    @field_validator("schema_", mode="before")
    @classmethod
    def _name_or_path(cls, schema: object) -> object:
        return str(schema) if isinstance(schema, Path) else schema

    @field_validator("date_order", "reading", "pdf_reader", "reasoning_effort", mode="before")
    @classmethod
    def _in_any_case(cls, choice: object) -> object:
        return choice.strip().lower() if isinstance(choice, str) else choice

    @field_validator("own_parties", mode="before")
    @classmethod
    def _names(cls, names: object) -> object:
        """Legal names have commas in them, so semicolons divide a list that is given as text."""
        if not isinstance(names, str):
            return names
        if names.lstrip().startswith("["):
            return json.loads(names)
        return [name.strip() for name in names.replace("；", ";").split(";") if name.strip()]

    @field_validator("mcp_servers", "extra_parameters", mode="before")
    @classmethod
    def _table(cls, table: object) -> object:
        try:
            return json.loads(table) if isinstance(table, str) else table
        except ValueError:
            raise ValueError('it must be a table, or JSON such as {"name": "value"}') from None

    @field_validator("extra_parameters")
    @classmethod
    def _not_ours(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in sorted(parameters.keys() & _OWN_PARAMETERS.keys()):
            setting = _OWN_PARAMETERS[name]
            raise ValueError(
                f'for "{name}", use the setting {setting}' if setting else f'Clausebook sets "{name}"'
            )
        return parameters

    @field_validator("api_base", "embedder_api_base")
    @classmethod
    def _address(cls, address: str | None) -> str | None:
        if address and not address.startswith(("http://", "https://")):
            raise ValueError("it must start with http:// or https://")
        return address and address.rstrip("/")


NAMES = tuple(field.alias or name for name, field in Settings.model_fields.items())


def load_settings(**given: Any) -> Settings:
    """`given` holds flags or keyword arguments; None means that one was not given."""
    variables = {name: os.environ.get(_PREFIX + name.upper()) or None for name in NAMES}
    chosen: dict[str, Any] = {}
    source: dict[str, str] = {}
    for origin, layer in (
        (f"in {FILE}", _from_file()),
        ("in the environment", variables),
        ("as given", given),
    ):
        for name, value in layer.items():
            if value is not None:
                chosen[name], source[name] = value, origin
    try:
        return Settings(**chosen)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            near = difflib.get_close_matches(name.lower(), NAMES, 1)
            hint = f'Did you mean "{near[0]}"?' if near else f"The settings are: {', '.join(NAMES)}."
            raise UsageError(f'There is no setting "{name}" ({source[name]}). {hint}') from None
        label = _PREFIX + name.upper() if source[name] == "in the environment" else name
        label += "".join(f".{step}" for step in problem["loc"][1:]) if name == "mcp_servers" else ""
        cause = problem["msg"].removeprefix("Value error, ")
        raise UsageError(f"The setting {label} ({source[name]}) is wrong: {cause}.") from None


def _from_file() -> dict[str, Any]:
    try:
        table = tomllib.loads(decode(FILE.read_bytes(), FILE.name))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise UsageError(f"{FILE} cannot be opened: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, ClausebookError) as error:
        raise UsageError(f"{FILE} is not valid TOML: {error}.") from None
    return {name.replace("-", "_"): value for name, value in table.items()}
