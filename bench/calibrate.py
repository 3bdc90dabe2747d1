"""`make calibrate`: compares what each operator is predicted to cost with the time that it takes.

A probe is a query whose plan adds one operator to that of a simpler query. The added time over the added cost is that
operator's rate. A model that matches the executor has the same rate for all of them.
"""

import argparse
import json
import statistics
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bench.workload import SERVER_SETTINGS
from tools.cluster import running_cluster
from tools.command import Failure, run_command
from tools.connection import Connection, Settings
from tools.installation import staged_installation
from tools.planners import NO_FALLBACK, OURS, PRELOADED, explain, run_and_undo

_RUNS = 3
_FAR_OFF = 2.0

SETUP = """
CREATE TABLE fact (id int PRIMARY KEY, few int, several int, many int, price numeric(12, 2), note text,
                   label text);
INSERT INTO fact
SELECT g, g % 100, g::bigint * 7919 % 10000, g::bigint * 7919 % 500000, g % 9973 / 7.0, md5(g::text),
       md5((g % 7)::text)
FROM generate_series(1, 500000) g;
CREATE TABLE small AS SELECT g AS id, g % 7 AS kind FROM generate_series(0, 9999) g;
CREATE TABLE tiny AS SELECT g AS id FROM generate_series(1, 10) g;
CREATE TABLE twin AS SELECT id, few FROM fact;
ALTER TABLE small ADD PRIMARY KEY (id);
ALTER TABLE twin ADD PRIMARY KEY (id);
"""

# Rewrites would remove the very operators that are to be measured.
SETTINGS = {**NO_FALLBACK, **OURS, "max_parallel_workers_per_gather": "0",
            "optimizer.disabled_rules": "aggregate", "optimizer.batch": "off"}

_LITTLE_MEMORY = {"work_mem": "1MB"}
_HASH = {"enable_nestloop": "off", "enable_mergejoin": "off"}
_MERGE = {"enable_nestloop": "off", "enable_hashjoin": "off"}
_CACHED_LOOP = {"enable_hashjoin": "off", "enable_mergejoin": "off"}
_LOOP = {**_CACHED_LOOP, "enable_memoize": "off"}
_PARALLEL = {"max_parallel_workers_per_gather": "1", "min_parallel_table_scan_size": "0",
             "parallel_setup_cost": "0", "cpu_tuple_cost": "100"}

_BATCH = {"optimizer.batch": "on", "enable_indexscan": "off", **_HASH}

_SCAN = "SELECT count(*) FROM fact"
_TO_SMALL = "SELECT count(s.kind) FROM fact f LEFT JOIN small s ON s.id = f.several"
_TO_LARGE = "SELECT count(g.few) FROM fact f LEFT JOIN fact g ON g.id = f.many"
_SORT = "SELECT count(*) FROM (SELECT {0} FROM fact ORDER BY {0} OFFSET 0) s"
_GROUP = "SELECT max(n) FROM (SELECT count(*) AS n FROM fact GROUP BY {}) s"


class Run(NamedTuple):
    cost: float
    processor_us: float
    elapsed_us: float


@dataclass(frozen=True)
class Probe:
    name: str
    sql: str
    shows: str  # Part of its plan, or it measures something else.
    settings: Settings = field(default_factory=dict)
    simpler: str = _SCAN


PROBES = [
    Probe("scan", _SCAN, "Scan", simpler="SELECT 1"),
    Probe("index scan", "SELECT count(few) FROM fact WHERE id > 0", "Index Scan",
          {"enable_seqscan": "off", "enable_bitmapscan": "off"}, simpler="SELECT 1"),
    Probe("integer filter", f"{_SCAN} WHERE few >= 0 AND several >= 0 AND many >= 0", "Filter"),
    Probe("LIKE", f"{_SCAN} WHERE note NOT LIKE '%xyz%'", "Filter"),
    Probe("numeric sum", "SELECT sum(price) FROM fact", "Aggregate"),
    Probe("numeric arithmetic", "SELECT sum(price * (1 - price) + price) FROM fact", "Aggregate",
          simpler="SELECT sum(price) FROM fact"),
    Probe("hash join, small", _TO_SMALL, "Hash Join", _HASH),
    Probe("hash join, large", _TO_LARGE, "Hash Join", _HASH),
    Probe("hash join, spilling", _TO_LARGE, "Hash Join", {**_HASH, **_LITTLE_MEMORY}),
    Probe("merge join", "SELECT count(g.few + f.few) FROM fact f JOIN twin g ON g.id = f.id",
          "Merge Join", _MERGE),
    Probe("index loop, small", _TO_SMALL, "Index Cond", _LOOP),
    Probe("index loop, large", _TO_LARGE, "Index Cond", _LOOP),
    Probe("index loop, few runs", f"{_TO_LARGE} WHERE f.id < 2000", "Index Cond", _LOOP, simpler="SELECT 1"),
    Probe("Memoize", _TO_SMALL, "Memoize", _CACHED_LOOP),
    Probe("plain loop", f"{_SCAN} f JOIN small s ON s.kind < f.few WHERE s.id = 7", "Join Filter"),
    Probe("sort", _SORT.format("many"), "Sort"),
    Probe("sort, text", _SORT.format("note"), "Sort"),
    Probe("sort, numeric", _SORT.format("price"), "Sort"),
    Probe("sort, few values", _SORT.format("few"), "Sort"),
    Probe("sort, tied integers", _SORT.format("few, many"), "Sort"),
    Probe("sort, tied text", _SORT.format("label, many"), "Sort"),
    Probe("sort, two tied keys", _SORT.format("label, few, note"), "Sort"),
    Probe("sort, spilling", _SORT.format("many"), "external", _LITTLE_MEMORY),
    Probe("top rows", "SELECT many FROM fact ORDER BY many LIMIT 10", "top-N"),
    Probe("hash grouping, few", _GROUP.format("few"), "Hashed"),
    Probe("hash grouping, text", _GROUP.format("label, few"), "Hashed"),
    Probe("hash grouping, many", _GROUP.format("many"), "Hashed", {"enable_sort": "off"}),
    Probe("hash grouping, spilling", _GROUP.format("many"), "Hashed", {"enable_sort": "off", **_LITTLE_MEMORY}),
    Probe("window", "SELECT max(n) FROM (SELECT row_number() OVER () AS n FROM fact) s", "WindowAgg"),
    Probe("batch scan", "SELECT max(many) FROM fact", "Batch Scan", _BATCH, simpler="SELECT 1"),
    Probe("batch filter", f"{_SCAN} WHERE few >= 0 AND several >= 0 AND many >= 0", "Batch Filter", _BATCH),
    Probe("batch numeric arithmetic", "SELECT sum(price * (1 - price) + price) FROM fact", "Batch Aggregate", _BATCH),
    Probe("batch join, small", _TO_SMALL, "Batch Hash Join", _BATCH),
    Probe("batch join, large", _TO_LARGE, "Batch Hash Join", _BATCH),
    Probe("batch join, spilling", _TO_LARGE, "Spilled", {**_BATCH, **_LITTLE_MEMORY}),
    Probe("batch grouping, few", _GROUP.format("few"), "Batch Aggregate", _BATCH),
    Probe("batch grouping, text", _GROUP.format("label, few"), "Batch Aggregate", _BATCH),
    Probe("batch grouping, many", _GROUP.format("many"), "Batch Aggregate", _BATCH),
    Probe("batch grouping, spilling", _GROUP.format("many"), "Spilled", {**_BATCH, **_LITTLE_MEMORY}),
    Probe("parallel set-up", "SELECT count(*) FROM tiny", "Gather", _PARALLEL, simpler="SELECT count(*) FROM tiny"),
]


def _run(connection: Connection, sql: str, settings: Settings, shows: str = "") -> Run:
    schedule = Path("/proc", connection.run("SELECT pg_backend_pid()").text, "schedstat")
    runs = []
    for _ in range(_RUNS):
        before = int(schedule.read_text().split()[0])
        result = run_and_undo(connection, f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {sql}", settings)
        if result.sqlstate or shows not in result.text:
            raise Failure(f"expected {shows} in the plan of {sql}:\n{explain(connection, sql, settings)}")
        plan = json.loads(result.text)[0]
        runs.append(Run(plan["Plan"]["Total Cost"], (int(schedule.read_text().split()[0]) - before) / 1000,
                        1000 * plan["Execution Time"]))
    return Run(runs[0].cost, min(run.processor_us for run in runs), min(run.elapsed_us for run in runs))


def _measure(connection: Connection, probe: Probe) -> tuple[float, float]:
    """The added cost and time. Processor time is used where it can be, as other programs disturb it less."""
    executor = {"optimizer.batch": probe.settings.get("optimizer.batch", "off")}
    run, simpler = _run(connection, probe.sql, probe.settings, probe.shows), _run(connection, probe.simpler, executor)
    if probe.shows == "Gather":  # Only false costs bring a Gather to so small a table.
        return float(connection.run("SHOW parallel_setup_cost").text), run.elapsed_us - simpler.elapsed_us
    return run.cost - simpler.cost, run.processor_us - simpler.processor_us


def calibrate(connection: Connection) -> None:
    measured = {probe.name: _measure(connection, probe) for probe in PROBES}
    usual = statistics.median(time / cost for cost, time in measured.values())
    print(f"{'operator':<26}{'cost':>10}{'ms':>9}{'us a unit':>11}{'to median':>11}")
    for name, (cost, time) in measured.items():
        ratio = time / cost / usual
        verdict = "" if 1 / _FAR_OFF <= ratio <= _FAR_OFF else "  priced too low" if ratio > 1 else "  priced too high"
        print(f"{name:<26}{cost:10.0f}{time / 1000:9.1f}{time / cost:11.2f}{ratio:11.2f}{verdict}")


def main() -> bool:
    parser = argparse.ArgumentParser(prog="make calibrate")
    parser.add_argument("--server", required=True)
    with staged_installation(parser.parse_args().server) as installation:
        with running_cluster(installation, {**PRELOADED, **SERVER_SETTINGS}) as cluster:
            with cluster.connect(settings=SETTINGS) as connection:
                connection.run(SETUP)
                connection.run("VACUUM (FREEZE, ANALYZE)")
                calibrate(connection)
    return True


if __name__ == "__main__":
    run_command(main)
