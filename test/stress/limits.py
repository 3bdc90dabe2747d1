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
    passed = True
    print(f"{'statement':40} {'stock ms':>8} {'ours ms':>8} {'stock MB':>8} {'ours MB':>8} {'cancel ms':>9}  planner")
    names = [name for name in extremes.STATEMENTS if not wanted or any(part in name for part in wanted)]
    with extreme_cluster(installation, extremes.STATEMENTS["partitions"][1] if "partitions" in names else 4) as cluster:
        for name in names:
            make, size = extremes.STATEMENTS[name]
            stock, ours = measure(cluster, make(size), STOCK), measure(cluster, make(size))
            # After a fallback, a cancel waits for the stock planner.
            own_ms = ours.cpu_ms - stock.cpu_ms * 1.5 if ours.result.fallbacks else ours.cpu_ms
            latency = _cancel_latency(cluster, make(size), own_ms) if own_ms > 0 else 0
            problem = problem_with(stock, ours) or ("a cancel waits too long" if latency > _CANCEL_MS else "")
            print(f"{f'{size:,} {name}':40} {stock.cpu_ms:8.0f} {ours.cpu_ms:8.0f} {stock.peak_mb:8.0f}"
                  f" {ours.peak_mb:8.0f} {latency:9.0f}  {', '.join(ours.result.fallbacks) or 'us'}"
                  + (problem and f"\n  FAILED: {problem}"))
            passed &= not problem
    return passed


def _cancel_latency(cluster: Cluster, sql: str, planning_ms: float) -> float:
    """The longest of several, in processor time. Parsing is over by then, and a cancelled plan is never cached."""
    with cluster.connect(settings=REPORTING, patience=600) as connection:
        connection.attempt(f"SET plan_cache_mode = force_custom_plan; PREPARE extreme (int) AS {sql}")
        return max(_cancel_after(connection, planning_ms * step / (_CANCELS + 1)) for step in range(1, _CANCELS + 1))


def _cancel_after(connection: Connection, delay_ms: float) -> float:
    with ThreadPoolExecutor(1) as pool:
        start = cpu_ms(connection.backend)
        running = pool.submit(connection.attempt, "EXECUTE extreme (1)")
        while not running.done() and cpu_ms(connection.backend) < start + delay_ms:
            time.sleep(0.002)
        os.kill(connection.backend, signal.SIGINT)
        signalled = cpu_ms(connection.backend)
        running.result()
        return cpu_ms(connection.backend) - signalled
