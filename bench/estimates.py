"""Compares each planner's estimate of a join's rows with the truth."""

import json
import re
import statistics
from dataclasses import asdict, dataclass

from bench.lanes import both_planners
from bench.workload import Query, Workload
from tools.cluster import Cluster
from tools.connection import Connection


@dataclass(frozen=True)
class Estimate:
    name: str
    truth: float
    stock: float
    ours: float


def measure(cluster: Cluster, workload: Workload, queries: list[Query]) -> dict[str, object]:
    serial = {**workload.settings, "max_parallel_workers_per_gather": "0"}
    with both_planners(cluster, queries[0].database, serial) as (stock, ours):
        estimates = [Estimate(query.name, query.true_rows, _estimate(stock, query), _estimate(ours, query))
                     for query in queries]
    summary = {"stock": _percentiles([q_error(each.stock, each.truth) for each in estimates]),
               "ours": _percentiles([q_error(each.ours, each.truth) for each in estimates])}
    print(f"\nq-error over {len(estimates)} joins:")
    for planner, figures in summary.items():
        print(f"  {planner:<5} " + ", ".join(f"{name} {error:.2f}" for name, error in figures.items()))
    return {"summary": summary, "queries": [asdict(each) for each in estimates]}


def q_error(estimate: float, truth: float) -> float:
    ratio = max(estimate, 1) / max(truth, 1)
    return max(ratio, 1 / ratio)


def _estimate(connection: Connection, query: Query) -> float:
    join = re.sub(r"COUNT\(\*\)", "*", query.sql, count=1, flags=re.IGNORECASE)
    return float(json.loads(connection.run(f"EXPLAIN (FORMAT JSON) {join}").text)[0]["Plan"]["Plan Rows"])


def _percentiles(errors: list[float]) -> dict[str, float]:
    ranked = sorted(errors)
    return {"median": statistics.median(ranked), "90th": ranked[len(ranked) * 90 // 100],
            "99th": ranked[len(ranked) * 99 // 100], "worst": ranked[-1]}
