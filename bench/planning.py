"""Measures how long each planner takes to plan, and how much memory, without running the plans."""

import re
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.lanes import both_planners
from bench.workload import Query, Workload
from tools.cluster import Cluster
from tools.connection import Connection


@dataclass(frozen=True)
class Planning:
    name: str
    stock_ms: float
    our_ms: float
    stock_mb: float
    our_mb: float


def planning_ms(plans: list[str]) -> float | None:
    """The best of the plans after the first, which only warms the connection."""
    return min(map(float, re.findall(r"Planning Time: ([\d.]+)", "".join(plans[1:]))), default=None)


def measure(cluster: Cluster, workload: Workload, queries: list[Query]) -> dict[str, object]:
    width = max(len(query.name) for query in queries) + 5
    print(f"{'query':<{width}}{'stock ms':>10}{'ours ms':>10}{'ratio':>8}{'stock MB':>10}{'ours MB':>10}")
    results = []
    for query in queries:
        with both_planners(cluster, query.database, {**workload.settings, **query.settings}) as connections:
            (stock_ms, stock_mb), (our_ms, our_mb) = (_plan(connection, query.sql) for connection in connections)
        results.append(Planning(query.name, stock_ms, our_ms, stock_mb, our_mb))
        print(f"{query.name:<{width}}{stock_ms:10.2f}{our_ms:10.2f}{our_ms / stock_ms:8.2f}"
              f"{stock_mb:10.1f}{our_mb:10.1f}")
    summary = {"median ratio": statistics.median(each.our_ms / each.stock_ms for each in results),
               "stock slowest ms": max(each.stock_ms for each in results),
               "our slowest ms": max(each.our_ms for each in results),
               "stock total ms": sum(each.stock_ms for each in results),
               "our total ms": sum(each.our_ms for each in results)}
    print(f"\nOver {len(results)} queries:")
    for name, figure in summary.items():
        print(f"  {name:<18}{figure:10.2f}")
    return {"summary": summary, "queries": [asdict(each) for each in results]}


def _plan(connection: Connection, sql: str) -> tuple[float, float]:
    """The time, and the growth of the backend's peak memory, which includes parsing and the catalog's caches."""
    status = Path("/proc", connection.run("SELECT pg_backend_pid()").text, "status")

    def peak_mb() -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) / 1024

    before = peak_mb()
    return planning_ms([connection.run(f"EXPLAIN (SUMMARY) {sql}").text for _ in range(4)]) or 0, peak_mb() - before
