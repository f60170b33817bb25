"""Sends calls on one event loop, so that they can be given a deadline and be cancelled."""

import asyncio
import threading
from typing import Any

from clausebook.errors import RunStoppedError
from clausebook.llm.provider import load_litellm


class Sender:
    def __init__(self, timeout: float) -> None:
        self.closed = threading.Event()
        self._timeout = timeout
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    def send(self, arguments: dict[str, Any]) -> Any:
        litellm = load_litellm()
        with self._lock:
            if self.closed.is_set():
                raise RunStoppedError
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=_serve, args=(self._loop,), name="model-calls", daemon=True).start()
            future = asyncio.run_coroutine_threadsafe(self._within_timeout(litellm, arguments), self._loop)
        return future.result()

    def close(self) -> None:
        with self._lock:
            self.closed.set()
            loop, self._loop = self._loop, None
        if loop is not None:
            asyncio.run_coroutine_threadsafe(_cancel_everything(), loop).result()
            loop.call_soon_threadsafe(loop.stop)

    async def _within_timeout(self, litellm: Any, arguments: dict[str, Any]) -> Any:
        # litellm's own timeout is per read, and a trickled reply outlasts it.
        return await asyncio.wait_for(litellm.acompletion(**arguments), self._timeout)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


async def _cancel_everything() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await load_litellm().close_litellm_async_clients()
