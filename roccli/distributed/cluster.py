"""Starting or reaching a cluster, and checking that it can run roccli."""

import logging
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

from roccli import __version__, threads
from roccli.errors import RoccliError, quoted

SECONDS_TO_CONNECT = 5
SECONDS_FOR_A_WORKER = 600  # an adaptive cluster may have to queue for a machine
LEAST_MEMORY = 400 * 10**6
UNSTATED_MEMORY = 4 << 30
LOOPBACK = "127.0.0.1"
INSTALL = "In roccli's folder, run: pip install '.[dask]'"

# A walk sends a few numbers for each group, which Dask would take for data left in the graph by mistake.
SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1TB"}
LOCAL_SETTINGS = {
    "logging.distributed": "critical",
    "distributed.worker.profile.enabled": False,
    # A worker that pauses with nothing left to spill never resumes. One that outgrows its limit is restarted instead.
    "distributed.worker.memory.pause": False,
    # Dask's 60% counts only results. In a small worker, the libraries and the task in hand take most of the memory.
    "distributed.worker.memory.target": 0.15,
    # Each thread would otherwise keep a heap of its own, at the greatest size that it ever had.
    "distributed.nanny.pre-spawn-environ.MALLOC_ARENA_MAX": 1,
    # As Dask sets it up, glibc hands every chunk's memory back to the system, and faults it in again for the next.
    # Larger arrays must still go back, or spilling them would free nothing.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 32 << 20,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 3 << 20,
}


class Cluster(NamedTuple):
    client: Any
    threads: int  # of all the workers
    memory: int  # of the thread that has least


@contextmanager
def connect(address: str, workers: int | None = None, worker_memory: str | None = None) -> Iterator[Cluster]:
    try:
        import dask
        import distributed
    except ImportError:
        raise RoccliError("--scheduler needs the extra `dask`", INSTALL) from None
    for name in ("distributed", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    is_local, workers = address == "local", workers or threads.thread_count()
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(SETTINGS | LOCAL_SETTINGS if is_local else SETTINGS))
        try:
            target = stack.enter_context(_local_cluster(workers, worker_memory)) if is_local else address
            client = stack.enter_context(distributed.Client(target, timeout=SECONDS_TO_CONNECT, set_as_default=False))
            if is_local:
                client.wait_for_workers(workers, timeout=SECONDS_FOR_A_WORKER)
                client.register_worker_callbacks(partial(_prepare_local_worker, threads.thread_count() // workers))
            else:
                _require_roccli(client)
        except RoccliError:
            raise
        except (OSError, ValueError, RuntimeError) as error:
            problem = f"the Dask cluster {quoted(address)} cannot be used: {error}"
            raise RoccliError(problem, "Check the address, and that its scheduler and workers are running.") from error
        try:
            yield _measured(client)
        except distributed.KilledWorker as error:
            raise RoccliError(
                "workers kept dying on one task, probably out of memory", "Give them more, or use smaller shards."
            ) from error


@contextmanager
def _local_cluster(workers: int, memory: str | None) -> Iterator[Any]:
    import distributed

    with (
        tempfile.TemporaryDirectory(prefix="roccli-", ignore_cleanup_errors=True) as folder,
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory or "auto",
            local_directory=folder,
            host=LOOPBACK,
            dashboard_address=f"{LOOPBACK}:0",
            worker_dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


def _prepare_local_worker(cores: int) -> None:
    # Ctrl-C reaches local workers too. The client shuts them down, without their tracebacks.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threads.MOST_THREADS = max(1, cores)


def _require_roccli(client: Any) -> None:
    def version() -> str | None:
        # A nested function travels as code, so it runs where roccli is absent.
        import importlib

        try:
            return getattr(importlib.import_module("roccli"), "__version__", None)
        except ImportError:
            return None

    def require(name: str, found: str | None) -> None:
        if found != __version__:
            problem = f"{name} has roccli {found}, but this is {__version__}" if found else f"{name} lacks roccli"
            remedy = f"Install roccli {__version__} on the scheduler and every worker, and restart them. {INSTALL}"
            raise RoccliError(problem, remedy)

    require("the Dask scheduler", client.run_on_scheduler(version))
    # An adaptive cluster starts no worker until a task waits for one.
    first = client.submit(version, pure=False)
    try:
        first.result(timeout=SECONDS_FOR_A_WORKER)
    except TimeoutError:
        raise TimeoutError(f"no worker took a task in {SECONDS_FOR_A_WORKER} seconds") from None
    for worker, found in client.run(version).items():
        require(f"the Dask worker {worker}", found)


def _measured(client: Any) -> Cluster:
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    limits = [(worker["memory_limit"] or UNSTATED_MEMORY, worker["nthreads"]) for worker in workers]
    if any(memory < LEAST_MEMORY for memory, _ in limits):
        # Dask would pause such a worker for good, since its libraries alone come near the limit.
        raise RoccliError(f"each worker needs at least {LEAST_MEMORY // 10**6} MB of memory", "Raise its limit.")
    least = min((memory // count for memory, count in limits), default=LEAST_MEMORY)
    return Cluster(client, max(1, sum(count for _, count in limits)), least)
