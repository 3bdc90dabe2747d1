"""Races dashboards over live views while their table is written to, and measures what the views cost the writers."""

import re
import statistics
import subprocess
import time
from collections import defaultdict
from functools import partial

from bench.workload import Query, prewarm
from bench.workloads.live import VIEWS, WRITES
from tools import rows
from tools.cluster import Cluster
from tools.command import Failure
from tools.connection import Connection, Settings
from tools.planners import OURS, STOCK
from tools.result import Result
from tools.stopwatch import round_trip

SERVER_SETTINGS = {"fsync": "on", "full_page_writes": "on", "autovacuum": "on", "max_wal_size": "8GB"}

_WRITES_PER_SECOND = 500
_WRITERS = 8
_THROUGHPUT_ROUNDS = 5
_THROUGHPUT_SECONDS = 6
_SAMPLES = 10
_PAUSE_SECONDS = 0.2
_PROTOCOLS = ("unnamed", "prepared")
_SIZES = ("SELECT pg_total_relation_size('optimizer.live_log'), pg_total_relation_size('optimizer.live_ledger'),"
          " sum(pg_total_relation_size(view)), max(backlog) FROM optimizer.views")


def measure(cluster: Cluster, queries: list[Query], settings: Settings,
            seconds: float) -> tuple[dict[str, object], bool]:
    """The results, and whether the rows were right. It writes to copies of the loaded database."""
    for database in ("tracked", "untracked"):
        with cluster.connect(patience=None) as connection:
            connection.run(f"DROP DATABASE IF EXISTS {database} WITH (FORCE)")
            connection.run(f"CREATE DATABASE {database} TEMPLATE {queries[0].database} STRATEGY file_copy")
        prewarm(cluster, database)
    with cluster.connect("tracked", patience=None) as connection:
        connection.run("CREATE EXTENSION optimizer")
        for name, sql in VIEWS.items():
            connection.run(f"""
                CREATE MATERIALIZED VIEW {name} WITH (fillfactor = 80) AS {sql} ORDER BY tenant_id, period WITH NO DATA;
                CREATE INDEX ON {name} (tenant_id, period);
                SELECT optimizer.enable_view('{name}', live => true)""")
    results, are_right = _race(cluster, queries, settings, seconds)
    return {**results, "writers": _throughput(cluster)}, are_right


def _race(cluster: Cluster, queries: list[Query], settings: Settings, seconds: float) -> tuple[dict[str, object], bool]:
    times: dict[tuple[str, str, bool], list[float]] = defaultdict(list)
    sizes, differences = [], 0
    with (cluster.connect("tracked", {**settings, **queries[0].settings, **STOCK}) as stock,
          cluster.connect("tracked", {**settings, **queries[0].settings, **OURS}) as ours,
          cluster.connect("tracked") as watcher):
        for query in queries:
            for connection in (stock, ours):
                connection.parse(query.name, query.sql)
        writers = _start_writers(cluster, "tracked", seconds, f"--rate={_WRITES_PER_SECOND}")
        start = time.monotonic()
        print(f"{'second':>8}{'log MB':>10}{'ledger MB':>11}{'views MB':>10}{'backlog':>9}")
        for sample in range(1, _SAMPLES + 1):
            while time.monotonic() - start < seconds * sample / _SAMPLES:
                for query in queries:
                    for protocol in _PROTOCOLS:
                        differences += not _lap(stock, ours, query, protocol, times)
                        time.sleep(_PAUSE_SECONDS)
            log, ledger, views, backlog = (int(value or 0) for value in watcher.run(_SIZES).rows[0])
            sizes.append({"log": log, "ledger": ledger, "views": views, "backlog": backlog})
            print(f"{time.monotonic() - start:8.0f}{log / 1e6:10.1f}{ledger / 1e6:11.1f}{views / 1e6:10.1f}{backlog:9}")
        print(f"{_per_second(cluster, writers):.0f} writes a second\n")

    print(f"{'dashboard':<30}{'stock ms':>10}{'ours ms':>10}{'speed-up':>10}{'our 95th percentile':>21}")
    standings = []
    for name, protocol in ((query.name, protocol) for query in queries for protocol in _PROTOCOLS):
        stock_ms, our_ms = (statistics.median(times[name, protocol, is_ours]) for is_ours in (False, True))
        slow_ms = statistics.quantiles(times[name, protocol, True], n=20)[-1]
        print(f"{f'{name}, {protocol}':<30}{stock_ms:10.1f}{our_ms:10.2f}{stock_ms / our_ms:9.1f}x{slow_ms:21.2f}")
        standings.append({"name": name, "protocol": protocol, "stock_ms": stock_ms, "our_ms": our_ms})
    print(f"{differences} of {sum(map(len, times.values())) // 2} answers differ from the stock planner's\n")
    return {"queries": standings, "sizes": sizes}, differences == 0


def _lap(stock: Connection, ours: Connection, query: Query, protocol: str,
         times: dict[tuple[str, str, bool], list[float]]) -> bool:
    """Times both planners under one snapshot, and returns whether their rows agree."""
    snapshot = ours.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_export_snapshot()").text
    stock.run(f"BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '{snapshot}'")
    answers: list[Result] = []
    for connection in (stock, ours):
        lap = round_trip(partial(connection.attempt_bound, query.sql) if protocol == "unnamed"
                         else partial(connection.attempt_parsed, query.name))
        connection.run("COMMIT")
        if lap.result.sqlstate:
            raise Failure(f"{query.name}: {lap.result.outcome}")
        times[query.name, protocol, connection is ours].append(lap.ms)
        answers.append(lap.result)
    return rows.same_order(*answers)


def _throughput(cluster: Cluster) -> dict[str, float]:
    """Each round waits until its changes are folded, so that the next does not pay for them."""
    rates: dict[str, list[float]] = {"untracked": [], "tracked": []}
    with cluster.connect("tracked") as watcher:
        for database in list(rates) * _THROUGHPUT_ROUNDS:
            rates[database].append(_per_second(cluster, _start_writers(cluster, database, _THROUGHPUT_SECONDS)))
            watcher.run("SELECT optimizer.fold_view(view) FROM optimizer.views")
    untracked, tracked = (statistics.median(each) for each in rates.values())
    print(f"{_WRITERS} writers: {untracked:.0f} a second untracked, and {tracked:.0f} with {len(VIEWS)} live views,"
          f" which is {tracked / untracked:.2f}")
    return {"untracked": untracked, "tracked": tracked}


def _start_writers(cluster: Cluster, database: str, seconds: float, *options: str) -> "subprocess.Popen[bytes]":
    for name, (_, script) in WRITES.items():
        (cluster.folder / f"{name}.sql").write_text(f"{script};\n")
    log = cluster.folder / "pgbench.log"
    log.unlink(missing_ok=True)
    return cluster.spawn([cluster.installation.programs / "pgbench", "--no-vacuum", "--protocol=prepared",
                          f"--client={_WRITERS}", f"--time={seconds:.0f}", *options,
                          *(f"--file={name}.sql@{weight}" for name, (weight, _) in WRITES.items()), database],
                         log, {"PGOPTIONS": "-c role=saas_staff -c plan_cache_mode=force_generic_plan"})


def _per_second(cluster: Cluster, writers: "subprocess.Popen[bytes]") -> float:
    status = writers.wait()
    output = (cluster.folder / "pgbench.log").read_text()
    if status != 0:
        raise Failure(f"pgbench failed:\n{output}")
    return float(re.findall(r"(?m)^tps = ([\d.]+)", output)[0])
