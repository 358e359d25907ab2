"""Ordered work on threads. numpy and pyarrow release the GIL, so threads use every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

# Past this, the Python between library calls is the limit, and more threads only add memory.
MOST_THREADS = 8


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_THREADS)


def ahead(work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[tuple[Job, Callable[[], Outcome]]]:
    """Yield each job with a call that returns (or raises) its outcome, working a bounded way ahead."""
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    if len(first) < 2:
        yield from ((job, partial(work, job)) for job in first)
        return
    from concurrent.futures import ThreadPoolExecutor

    threads = thread_count()
    pool = ThreadPoolExecutor(threads)
    waiting: deque[tuple[Job, Callable[[], Outcome]]] = deque()
    try:
        for job in chain(first, jobs):
            waiting.append((job, pool.submit(work, job).result))
            if len(waiting) > 2 * threads:
                yield waiting.popleft()
        yield from waiting
    except RuntimeError as error:
        raise (MemoryError() if "can't start new thread" in str(error) else error) from None
    finally:
        # Not waiting keeps Ctrl-C prompt during a long sort.
        pool.shutdown(wait=False, cancel_futures=True)


def each(work: Callable[[Job], Outcome], jobs: Iterable[Job], threaded: bool = True) -> list[Outcome]:
    """`[work(job) for job in jobs]`, on threads unless the caller knows that the jobs are too small."""
    return [outcome() for _, outcome in ahead(work, jobs)] if threaded else [work(job) for job in jobs]


def spans(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
