"""How roccli grows: to 100 million rows in one process, and to 200 million on two small Dask workers."""

import json
import subprocess
import time

import psutil
from timing import ENVIRONMENT, ROCCLI, dataset, median, print_header, print_row, run, short

M = 1_000_000
TWO_SMALL_WORKERS = ["--scheduler", "local", "--workers", "2", "--worker-memory", "600MB"]


def one_process():
    print_header("Rows", "Time", "Against 10M", "Peak memory", "Bytes a row")
    results = {rows: median([run([ROCCLI, dataset("plain", rows)]) for _ in range(5)]) for rows in (10 * M, 100 * M)}
    for rows, (seconds, megabytes, _) in results.items():
        print_row(
            short(rows),
            f"{seconds:.2f} s",
            f"{seconds / results[10 * M].seconds:.1f}x",
            f"{megabytes:,.0f} MB",
            f"{megabytes * M / rows:.1f}",
        )


def watched(command, kill_after=None):
    """The result row, the seconds taken, and the most memory of the client and of any worker."""
    start, peaks = time.perf_counter(), {}
    with psutil.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT) as client:
        while client.poll() is None:
            try:
                sizes = {process: process.memory_info().rss for process in [client, *client.children(recursive=True)]}
            except psutil.Error:
                continue
            peaks |= {process.pid: max(size, peaks.get(process.pid, 0)) for process, size in sizes.items()}
            if kill_after is not None and time.perf_counter() - start > kill_after:
                max(sizes.keys() - {client}, key=sizes.get).kill()
                kill_after = None
            time.sleep(0.05)
        (row,) = json.load(client.stdout)["results"]
    assert kill_after is None, "the run ended before a worker was killed"
    return row, time.perf_counter() - start, peaks.pop(client.pid) / M, max(peaks.values(), default=0) / M


def on_dask():
    print_header("200M rows, with --ci", "Time", "Client memory", "Largest worker", "AUC", "Standard error")
    command = [ROCCLI, dataset("plain", 200 * M), "--ci", "-q", "--format", "json"]

    def show(name, *arguments):
        row, seconds, client, worker = watched(*arguments)
        print_row(
            name,
            f"{seconds:.1f} s",
            f"{client:,.0f} MB",
            f"{worker:,.0f} MB" if worker else "",
            repr(row["auc"]),
            f"{row['se']:.12e}",
        )
        return row, seconds

    run(command)  # brings the file into the page cache
    alone, _ = show("one process", command)
    spread, seconds = show("two workers of 600 MB", command + TWO_SMALL_WORKERS)
    survived, _ = show("the same, one killed half way", command + TWO_SMALL_WORKERS, seconds / 2)
    assert all(row["auc"] == alone["auc"] and abs(row["se"] - alone["se"]) < 1e-9 for row in (spread, survived))


if __name__ == "__main__":
    one_process()
    print()
    on_dask()
