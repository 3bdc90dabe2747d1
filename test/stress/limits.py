"""Runs the extreme statements under both planners, and measures what planning them takes."""

import os
import signal
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from test.stress import extremes
from test.stress.backend import cpu_ms, memory_kb
from tools import rows
from tools.cluster import Cluster, running_cluster
from tools.connection import Connection, Settings
from tools.installation import Installation
from tools.planners import OURS, PRELOADED, STOCK
from tools.result import Result

REPORTING = {**OURS, "optimizer.bypass": "off", "optimizer.on_fallback": "notice"}
_MEMORY_LIMIT_MB = 256  # The default.
_CANCEL_MS = 100
_CANCELS = 6  # For each statement, spread over its planning.


@dataclass(frozen=True)
class Measured:
    result: Result
    cpu_ms: float
    peak_mb: float


@contextmanager
def extreme_cluster(installation: Installation, partitions: int) -> Iterator[Cluster]:
    with running_cluster(installation, {**PRELOADED, **extremes.SETTINGS}) as cluster:
        with cluster.connect() as connection:
            for sql in (extremes.SCHEMA, *extremes.partitioned(partitions)):
                connection.run(sql)
        yield cluster


def measure(cluster: Cluster, sql: str, settings: Settings = REPORTING) -> Measured:
    with cluster.connect(settings=settings, patience=600) as connection:
        result = connection.attempt(sql)
        return Measured(result, cpu_ms(connection.backend), memory_kb(connection.backend, "VmHWM") / 1024)


def problem_with(stock: Measured, ours: Measured) -> str:
    if stock.result.sqlstate:
        return f"the stock planner cannot run it either: {stock.result.outcome}"
    if ours.result.sqlstate or not rows.same_rows(stock.result, ours.result, rows.FLOATS):
        return rows.describe_difference(stock.result, ours.result)
    if ours.peak_mb > stock.peak_mb + _MEMORY_LIMIT_MB:
        return f"it takes {ours.peak_mb:.0f} MB, and {stock.peak_mb:.0f} MB under the stock planner"
    return ""


def run_limits(installation: Installation, wanted: list[str]) -> bool:
    print(f"{'':36} {'time, ms':>13} {'memory, MB':>13} {'cancel, ms':>13}\n{'statement':36}{'  stock   ours' * 3}")
    names = [name for name in extremes.STATEMENTS if not wanted or any(part in name for part in wanted)]
    with extreme_cluster(installation, extremes.STATEMENTS["partitions"][1] if "partitions" in names else 4) as cluster:
        return all([_report(cluster, name) for name in names])


def _report(cluster: Cluster, name: str) -> bool:
    make, size = extremes.STATEMENTS[name]
    stock, ours = measure(cluster, make(size), STOCK), measure(cluster, make(size))
    stock_wait = _cancel_latency(cluster, make(size), STOCK, stock.cpu_ms)
    our_wait = _cancel_latency(cluster, make(size), REPORTING, ours.cpu_ms)
    # The server plans our scans, runs the plan and takes over after a fallback, so its own delays are ours too.
    problem = problem_with(stock, ours) or ("a cancel waits too long" if our_wait > stock_wait + _CANCEL_MS else "")
    figures = (stock.cpu_ms, ours.cpu_ms, stock.peak_mb, ours.peak_mb, stock_wait, our_wait)
    print(f"{f'{size:,} {name}':36}{''.join(f'{figure:7.0f}' for figure in figures)}  {''.join(ours.result.fallbacks)}"
          + (problem and f"\n  FAILED: {problem}"))
    return not problem


def _cancel_latency(cluster: Cluster, sql: str, settings: Settings, total_ms: float) -> float:
    """The longest of several, in processor time. Parsing is over by then, and each attempt plans again."""
    with cluster.connect(settings=settings, patience=600) as connection:
        connection.attempt(f"SET plan_cache_mode = force_custom_plan; PREPARE extreme (int) AS {sql}")
        return max(_cancel_after(connection, total_ms * step / _CANCELS) for step in range(_CANCELS))


def _cancel_after(connection: Connection, delay_ms: float) -> float:
    with ThreadPoolExecutor(1) as pool:
        start = cpu_ms(connection.backend)
        running = pool.submit(connection.attempt, "EXECUTE extreme (1)")
        while not running.done() and cpu_ms(connection.backend) < start + delay_ms + 1:
            time.sleep(0.002)
        os.kill(connection.backend, signal.SIGINT)
        signalled = cpu_ms(connection.backend)
        running.result()
        return cpu_ms(connection.backend) - signalled
