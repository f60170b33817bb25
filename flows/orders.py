"""What `clausebook schedule` was told, on its way to each run. It goes by the environment, never by Prefect."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from clausebook.errors import UsageError
from clausebook.settings import Settings, load_settings

_VARIABLE = "_CLAUSEBOOK_ORDERS"


@dataclass(frozen=True)
class Orders:
    folder: Path
    flags: dict[str, Any]
    directory: Path = field(default_factory=Path.cwd)
    server_pid: int = field(default_factory=os.getpid)

    def to_environment(self) -> None:
        os.environ[_VARIABLE] = json.dumps(asdict(self), default=str)

    @classmethod
    def from_environment(cls) -> Self:
        if _VARIABLE not in os.environ:
            raise UsageError("This deployment runs only under `clausebook schedule`. Start that.")
        given = json.loads(os.environ[_VARIABLE])
        return cls(Path(given["folder"]), given["flags"], Path(given["directory"]), given["server_pid"])

    def settings(self) -> Settings:
        """Read afresh for each run, so that an edit to clausebook.toml needs no restart."""
        os.chdir(self.directory)
        return load_settings(**self.flags)
