"""The maintenance flow: expire, merge and archive the entries of memory."""

from clausebook.flows.prefect_server import prefect_server
from clausebook.memory import Memory
from clausebook.memory.memory import STEPS, Change
from clausebook.store.memory import Standing


def prune_memory(memory: Memory, dry_run: bool = False) -> list[Change]:
    planned = memory.prune(dry_run=True)
    # Prefect takes seconds to start, so it is left out when nothing is to change.
    if dry_run or not planned:
        return planned
    with prefect_server():
        return _prune(memory)


def _prune(memory: Memory) -> list[Change]:
    """The changes stay in this closure: Prefect stores what passes through it, and cannot forget."""
    from prefect import flow, task
    from prefect.cache_policies import NO_CACHE

    changes: list[Change] = []

    @task(cache_policy=NO_CACHE, persist_result=False, task_run_name="{step}")
    def retire(step: str) -> None:
        changes.extend(memory.prune([Standing(step)]))

    @flow(name="clausebook-prune-memory", persist_result=False)
    def maintenance() -> None:
        for step in STEPS:
            retire(step.value)

    maintenance()
    return changes
