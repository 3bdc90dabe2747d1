"""Measures how many times a second each planner runs a short statement, planning included."""

import time

from bench.lanes import both_planners
from bench.workload import Query, Workload
from tools.cluster import Cluster
from tools.connection import Connection

_ROUNDS = 50
_STATEMENTS_PER_ROUND = 100


def measure(cluster: Cluster, workload: Workload, queries: list[Query]) -> dict[str, object]:
    print(f"{'query':<16}{'stock /s':>10}{'ours /s':>10}{'share':>8}")
    results = []
    for query in queries:
        with both_planners(cluster, query.database, workload.settings) as connections:
            rounds = [[_per_second(connection, query.sql) for connection in connections] for _ in range(_ROUNDS)]
        stock, ours = (max(rates[lane] for rates in rounds) for lane in (0, 1))
        results.append({"name": query.name, "stock_per_second": stock, "ours_per_second": ours})
        print(f"{query.name:<16}{stock:10.0f}{ours:10.0f}{ours / stock:8.2f}")
    return {"queries": results}


def _per_second(connection: Connection, sql: str) -> float:
    start = time.perf_counter()
    for _ in range(_STATEMENTS_PER_ROUND):
        connection.run(sql)
    return _STATEMENTS_PER_ROUND / (time.perf_counter() - start)
