"""Measures what enabled views add to planning, and what their tracking adds to a write."""

import time

from bench.planning import planning_ms
from bench.workload import Query, Workload
from tools.cluster import Cluster
from tools.connection import Connection
from tools.planners import NO_FALLBACK, OURS

_PLANS = 200
_ROUNDS = 30
_INSERTS_PER_ROUND = 200


def measure(cluster: Cluster, workload: Workload, queries: list[Query]) -> dict[str, object]:
    with cluster.connect(workload.name, {**OURS, **NO_FALLBACK}) as connection:
        fresh = _planning(connection, queries, "fresh")
        inserts = _inserts(connection)
        return {"planning": fresh + _planning(connection, queries, "stale"), "insert_us": inserts}


def _planning(connection: Connection, queries: list[Query], state: str) -> list[dict[str, object]]:
    print(f"{f'planning, views {state}':<24}{'off ms':>10}{'on ms':>10}{'added':>10}")
    results: list[dict[str, object]] = []
    for query in queries:
        off, on = (_plan(connection, query.sql, setting) for setting in ("off", "on"))
        print(f"{query.name:<24}{off:10.3f}{on:10.3f}{on - off:10.3f}")
        results.append({"name": query.name, "views": state, "off_ms": off, "on_ms": on})
    return results


def _plan(connection: Connection, sql: str, setting: str) -> float:
    connection.run(f"SET optimizer.materialized_views = {setting}")
    return planning_ms([connection.run(f"EXPLAIN (SUMMARY) {sql}").text for _ in range(_PLANS)]) or 0


def _inserts(connection: Connection) -> dict[str, float]:
    """Each is a transaction of its own, and so has to stamp the table. The loop saves the round trips."""
    def microseconds(table: str) -> float:
        start = time.perf_counter()
        connection.run(f"""DO $$BEGIN FOR i IN 1..{_INSERTS_PER_ROUND} LOOP
                           EXECUTE 'INSERT INTO {table} VALUES (1, 1, 1, 1, 1)'; COMMIT; END LOOP; END$$""")
        return (time.perf_counter() - start) * 1e6 / _INSERTS_PER_ROUND

    rounds = [[microseconds(table) for table in ("untracked", "sale")] for _ in range(_ROUNDS)]
    untracked, tracked = (min(times[i] for times in rounds) for i in (0, 1))
    print(f"\nA single-row INSERT takes {untracked:.1f} us, and {tracked:.1f} us when tracked.\n")
    return {"untracked": untracked, "tracked": tracked}
