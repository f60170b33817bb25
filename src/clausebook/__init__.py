"""Turns a folder of contracts into schema-valid, quoted facts in DuckDB.

The names in `__all__` are the whole public Python surface. Every submodule is private.
"""

from typing import TYPE_CHECKING, Any

from clausebook.errors import ClausebookError, UsageError
from clausebook.summary import Estimate, Failure, Summary

if TYPE_CHECKING:
    from clausebook.api import run

__all__ = ["ClausebookError", "Estimate", "Failure", "Summary", "UsageError", "run"]


def __getattr__(name: str) -> Any:
    # Worker processes import this package too, and should not pay for the pipeline.
    if name == "run":
        from clausebook.api import run

        return run
    raise AttributeError(f"module 'clausebook' has no attribute {name!r}")
