"""What a process of the pool runs. It imports the standard library alone, so that it starts quickly."""

import gc
import os
import pickle
import signal
import sys
import traceback
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8))
    stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes | None:
    """The next message, or None once the other end has gone."""
    header = stream.read(8)
    size = int.from_bytes(header)
    message = stream.read(size)
    return message if len(header) == 8 and len(message) == size else None


def serve(lifeline: int) -> None:
    gc.set_threshold(50_000, 20, 50)  # Parsers and rules make many objects, and few cycles.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pipes move off the standard streams, where any library might print into them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    _die_when_closed(lifeline)
    calls: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(requests, calls), daemon=True).start()

    def report(message: str) -> None:
        send(replies, pickle.dumps(("progress", message)))

    while True:
        send(replies, _answer(calls.get(), report))


def _answer(call: bytes, report: Any) -> bytes:
    try:
        function, args, reports = pickle.loads(call)
        return pickle.dumps(("result", function(*args, progress=report) if reports else function(*args)))
    except Exception as error:
        try:
            reply = pickle.dumps(("error", (error, traceback.format_exc())))
            pickle.loads(reply)
        except Exception:
            stand_in = RuntimeError(f"{type(error).__name__}: {error}")
            return pickle.dumps(("error", (stand_in, traceback.format_exc())))
        return reply


def _listen(requests: IO[bytes], calls: SimpleQueue[bytes]) -> None:
    while (call := receive(requests)) is not None:
        calls.put(call)
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)


def _die_when_closed(lifeline: int) -> None:
    """Has the kernel kill this group with the parent: `_listen` cannot run while C code holds the GIL."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
