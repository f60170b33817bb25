"""Errors that are told to the user. Each message names the thing, the cause and the way out."""

import shlex
import shutil
import sys
from importlib.util import find_spec


class ClausebookError(Exception):
    """Something the user can put right; its message is complete without a traceback."""


class UsageError(ClausebookError):
    """A wrong argument, setting, schema or workspace. Nothing was done."""


class RunStoppedError(ClausebookError):
    """No document can make progress (a wrong key, a spent budget, Ctrl-C). Finished work is kept."""


class UnreadableError(ClausebookError):
    """A file of a supported type gave no text that can be trusted."""


class UnsupportedError(ClausebookError):
    """A file is of a type that cannot be read here."""


def install_command(*arguments: str) -> str:
    """Installs into the Python that is running. An environment that uv made has no pip."""
    if not find_spec("pip") and shutil.which("uv"):
        return shlex.join(["uv", "pip", "install", "--python", sys.executable, *arguments])
    return shlex.join([sys.executable, "-m", "pip", "install", *arguments])


def is_interruption(error: BaseException | None) -> bool:
    """Ctrl-C. Inside a query or an import, it comes out as another error."""
    if error is None or isinstance(error, SystemExit):
        return False
    if isinstance(error, KeyboardInterrupt) or str(error) == "Query interrupted":
        return True
    return is_interruption(error.__cause__ or error.__context__)
