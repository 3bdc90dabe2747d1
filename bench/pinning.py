"""Checks that each query's plan comes back by its hints, whatever the statistics say. No query is run."""

from dataclasses import asdict

from bench.workload import Query, Workload
from test.pinning import CHANGES, check_pinning
from tools.cluster import Cluster
from tools.planners import OURS

# The plans are those of the default settings, but none is left to the stock planner.
_SETTINGS = {**OURS, "optimizer.bypass": "off", "optimizer.effort": "limited"}


def check(cluster: Cluster, workload: Workload, queries: list[Query]) -> tuple[dict[str, object], bool]:
    results = []
    for query in queries:
        with cluster.connect(query.database, {**_SETTINGS, **workload.settings}) as connection:
            connection.run("CREATE EXTENSION IF NOT EXISTS optimizer")
            results.append(check_pinning(connection, query.name, query.sql, query.settings))
            connection.run("DROP EXTENSION optimizer")
        if results[-1].problem:
            print(f"{query.name}: {results[-1].problem}\n")
    lost = [each.name for each in results if each.problem]
    print(f"{len(results) - len(lost)} of {len(results)} plans came back with the statistics {', '.join(CHANGES)}")
    print(f"{sum(each.would_move for each in results)} would have changed without their hints")
    print(f"Planning took {sum(each.plain_ms for each in results):.0f} ms without the hints,"
          f" and {sum(each.pinned_ms for each in results):.0f} ms with them")
    if lost:
        print(f"Lost: {', '.join(lost)}")
    return {"queries": list(map(asdict, results))}, not lost
