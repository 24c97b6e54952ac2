"""Our own threads. Work runs on these, never in other processes, with BLAS held to one each."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_NAME = "leafcube-pool"
_LARGEST_KEPT_BYTES = 16_000_000


def thread_count() -> int:
    """The cores that this process may use, or `LEAFCUBE_THREADS` where it is set."""
    asked = os.environ.get("LEAFCUBE_THREADS", "")
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads(
    work: Callable[[Item], Outcome], items: Iterable[Item]
) -> Generator[Outcome, None, None]:
    """Yield `work(item)` for each item, in order, computed on all cores.

    Only a few results wait at a time, so memory does not grow with the number of items. Called
    from inside such work, it runs on the calling thread: the cores are busy already.
    """
    if threading.current_thread().name.startswith(_NAME):
        yield from map(work, items)
        return

    from threadpoolctl import threadpool_limits

    # glibc hands freed memory back to the system unless it has seen a larger block freed, and
    # each tile's arrays would then be paged in afresh. This one is never touched.
    np.empty(_LARGEST_KEPT_BYTES, np.uint8)
    threads = thread_count()
    waiting: deque[Future[Outcome]] = deque()
    with threadpool_limits(1), ThreadPoolExecutor(threads, _NAME) as pool:
        try:
            for item in items:
                waiting.append(pool.submit(work, item))
                if len(waiting) > 4 * threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()
