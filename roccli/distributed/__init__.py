"""The AUC on a Dask cluster. Workers use the ordinary reader and engine; only summaries reach the client."""

import logging
import signal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from roccli.analysis.series import Series
from roccli.errors import RoccliError, quoted
from roccli.listener import Listener
from roccli.reading.plan import plan_for
from roccli.reading.request import Request
from roccli.threads import thread_count

SECONDS_TO_CONNECT = 5
SECONDS_FOR_A_WORKER = 60
LEAST_MEMORY = 400 * 10**6
LOOPBACK = "127.0.0.1"


@contextmanager
def connect(address: str | None, workers: int | None, worker_memory: str | None) -> Iterator[Any]:
    try:
        import dask
        import distributed
    except ImportError:
        raise RoccliError(
            "--scheduler needs the extra `dask`", "In roccli's folder, run: pip install '.[dask]'"
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        target: Any = address
        try:
            if address == "local":
                stack.enter_context(dask.config.set({"logging.distributed": "critical"}))
                target = stack.enter_context(
                    distributed.LocalCluster(
                        n_workers=workers or thread_count(),
                        threads_per_worker=1,
                        memory_limit=worker_memory or "auto",
                        local_directory=stack.enter_context(
                            tempfile.TemporaryDirectory(prefix="roccli-", ignore_cleanup_errors=True)
                        ),
                        host=LOOPBACK,
                        dashboard_address=f"{LOOPBACK}:0",
                        worker_dashboard_address=f"{LOOPBACK}:0",
                        scheduler_kwargs={"dashboard": False},
                        silence_logs=logging.CRITICAL,
                    )
                )
            client = stack.enter_context(distributed.Client(target, timeout=SECONDS_TO_CONNECT, set_as_default=False))
            client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
            if address == "local":
                client.run(_ignore_interrupts)
        except (OSError, ValueError, RuntimeError) as error:
            problem = f"the Dask cluster {quoted(address or '')} cannot be used: {error}"
            raise RoccliError(problem, "Check the address, and that its scheduler and workers are running.") from error
        try:
            yield client
        except distributed.KilledWorker as error:
            raise RoccliError(
                "workers kept dying on one task, probably out of memory", "Give them more, or use smaller shards."
            ) from error


def _ignore_interrupts() -> None:
    """Ctrl-C reaches local workers too. The client shuts them down, without their tracebacks."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def each_series(
    client: Any, tables: Sequence[Sequence[str]], request: Request, directions: Sequence[str], listener: Listener
) -> Iterator[Series]:
    from roccli.distributed.pieces import read_pieces
    from roccli.distributed.ranges import ranked_series

    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    memory = min(((w["memory_limit"] or 4 << 30) // w["nthreads"] for w in workers), default=1 << 30)
    if any(0 < (worker["memory_limit"] or 0) < LEAST_MEMORY for worker in workers):
        # Dask would pause such a worker for good, since its libraries alone come near the limit.
        raise RoccliError(f"each worker needs at least {LEAST_MEMORY // 10**6} MB of memory", "Raise its limit.")
    for paths in tables:
        plan = plan_for(paths, request, listener).add_scores()
        pieces = read_pieces(client, plan, directions, memory, len(workers))
        for index, name in enumerate(plan.score_names):
            identity = {"file": plan.table.file, "score": name} if len(tables) > 1 else {"score": name}
            yield ranked_series(client, pieces, index, identity, plan, memory, len(workers))
