"""Sets up standard output and standard error, so that trouble with either does not end the work."""

import errno
import io
import os
import sys
from typing import Any

from clausebook.errors import ClausebookError


class _Output(io.FileIO):
    """What is written after the reader has gone, as `head` does, is left out. So is progress on a full disk."""

    broken = False

    def write(self, data: Any, /) -> int:
        try:
            return len(data) if self.broken else super().write(data)
        except OSError as error:
            self.broken = True
            # Windows reports a closed pipe as an invalid argument.
            if self.fileno() == 1 and error.errno not in (errno.EPIPE, errno.EINVAL):
                raise ClausebookError(f"{error.strerror}: the output was not written in full.") from None
            return len(data)


def set_up() -> None:
    # Under cron or in a Windows pipe, the default encoding may have no Chinese.
    text: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace"}
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w", **text))  # noqa: PTH123, SIM115
        elif stream is getattr(sys, f"__{name}__") and not stream.isatty():
            output = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
            at_once = stream.line_buffering or stream.write_through
            setattr(sys, name, io.TextIOWrapper(output, line_buffering=at_once, **text))
        elif hasattr(stream, "reconfigure"):
            stream.reconfigure(**text)
