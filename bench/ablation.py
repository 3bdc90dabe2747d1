"""Measures what the fitted constants of the cost model are worth, by switching each off in turn.

Only the queries whose plan changes are run. A ratio above 1 means that they are slower without the constant.
"""

import re
import statistics
import time
from dataclasses import asdict, dataclass, field

from bench.report import speedup
from bench.workload import Query, prewarm
from tools.cluster import PATIENCE, Cluster
from tools.connection import Connection, Settings
from tools.planners import OURS, require_optimizer
from tools.verdict import gave_up

# For each constant that src/base/cost_parameters.h calls fitted, the value at which it has no effect.
NEUTRAL = [
    "scans.warm_cache=0",
    "scans.neighbour_factor=1",
    "risk.loop_rows_factor=1",
    "risk.unindexed_lookup_factor=1",
    "estimates.filter_damping=0",
    "estimates.least_overlap=0",
    "estimates.largest_counted_domain=0",
    "promise.rows_to_replan=0",
    "promise.rows_per_input_group=0",
    "promise.rows_per_partial_group=0",
    "promise.rows_per_arm_group=0",
    "promise.rows_per_lookup=0",
    "promise.key_reduction=0",
    "promise.filtering_join_fraction=0",
]


@dataclass
class Effect:
    planning_ms: float = 0  # Of all queries.
    times_ms: dict[str, tuple[float, float]] = field(default_factory=dict)  # With and without, by changed query.


def measure(cluster: Cluster, queries: list[Query], settings: Settings, changes: list[str],
            stop_seconds: float) -> dict[str, object]:
    """Each of `changes` is a value of `optimizer.cost_parameters`, or the name of a constant in NEUTRAL."""
    changes = NEUTRAL if changes == ["all"] else [
        next((neutral for neutral in NEUTRAL if neutral.startswith(f"{change}=")), change) for change in changes]
    effects = {change: Effect() for change in ["", *changes]}
    for database in {query.database for query in queries}:
        prewarm(cluster, database)
    for query in queries:
        session = {**settings, **OURS, **query.settings, "statement_timeout": f"{stop_seconds}s"}
        with cluster.connect(query.database, session, stop_seconds + PATIENCE) as connection:
            require_optimizer(connection)
            _measure_query(connection, query, effects, stop_seconds)
    usual = effects.pop("")
    print(f"{'without':<38}{'changed':>8}{'mean':>7}{'best':>7}{'worst':>7}{'planning':>10}")
    for change, effect in effects.items():
        ratios = [speedup(without, usual_ms) for usual_ms, without in effect.times_ms.values()] or [1]
        print(f"{change:<38}{len(effect.times_ms):8}{statistics.geometric_mean(ratios):7.2f}{min(ratios):7.2f}"
              f"{max(ratios):7.2f}{effect.planning_ms / usual.planning_ms:10.2f}")
    return {"effects": {change: asdict(effect) for change, effect in effects.items()}}


def _measure_query(connection: Connection, query: Query, effects: dict[str, Effect], stop_seconds: float) -> None:
    warming = [connection.attempt(f"EXPLAIN {query.sql}") for _ in range(3)]
    if warming[0].sqlstate:
        return
    plans = {}
    for change, effect in effects.items():
        _choose(connection, change, query)
        text = connection.run(f"EXPLAIN (COSTS OFF, SUMMARY) {query.sql}").text
        effect.planning_ms += float(re.findall(r"Planning Time: ([\d.]+)", text)[0])
        plans[change] = re.sub(r"Planning Time.*", "", text)
    one_change_for = {plan: change for change, plan in reversed(plans.items())}
    if len(one_change_for) == 1:
        return
    runs: dict[str, list[float]] = {plan: [] for plan in one_change_for}
    for _ in range(3):
        for plan, change in one_change_for.items():
            if sum(runs[plan]) < 500:
                _choose(connection, change, query)
                start = time.perf_counter()
                result = connection.attempt(query.sql)
                runs[plan].append(1000 * (stop_seconds if gave_up(result) else time.perf_counter() - start))
    for change, plan in plans.items():
        if plan != plans[""]:
            effects[change].times_ms[query.name] = min(runs[plans[""]]), min(runs[plan])


def _choose(connection: Connection, change: str, query: Query) -> None:
    """Only a superuser may set the parameters."""
    connection.run(f"SET ROLE NONE; SET optimizer.cost_parameters = '{change}';"
                   f" SET ROLE {query.settings.get('role', 'NONE')}")
