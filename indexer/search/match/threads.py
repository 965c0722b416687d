"""Share the heavy part of one search among the cores. NumPy lets go of the interpreter for it."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_MAX_THREADS = 4


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS), "weigher")


def in_parallel(work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
    """Return only when no job is running any more, even if one has failed."""
    if len(jobs) < 2:
        return list(map(work, jobs))
    futures = [_pool(os.getpid()).submit(work, job) for job in jobs]
    wait(futures)
    return [future.result() for future in futures]
