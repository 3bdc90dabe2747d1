"""pgbench compares both planners' answers on eight connections, while another changes the schema under them."""

import itertools
import re
import time

from test.stress import harbour
from tools.cluster import Cluster, running_cluster
from tools.connection import Crash
from tools.installation import Installation
from tools.planners import PRELOADED

_CLIENTS = 8
_DEADLOCK = "40P01"  # Which the stock planner's clients meet too.

_SETUP = """
CREATE EXTENSION optimizer;
CREATE MATERIALIZED VIEW fees AS SELECT ship_id, count(*) AS calls, sum(fee) AS total FROM calls GROUP BY ship_id;
CREATE UNIQUE INDEX ON fees (ship_id);
CREATE TABLE spare_calls (LIKE calls);
"""
_QUERIES = [*harbour.QUERIES.values(), "SELECT ship_id, sum(fee) FROM calls GROUP BY ship_id",
            "SELECT s.id, f.total FROM ships s JOIN fees f ON f.ship_id = s.id JOIN ports p ON p.id = s.port_id"]

# Under one snapshot. Reading a table holds off the changes to it that snapshots do not hide.
_COMPARISON = """BEGIN ISOLATION LEVEL REPEATABLE READ;
SET LOCAL optimizer.enabled = on;
SELECT coalesce(sum(hashtext(q::text)), 0) AS ours FROM ({sql}) q \\gset
SET LOCAL optimizer.enabled = off;
SELECT 1 / (coalesce(sum(hashtext(q::text)), 0) = :ours)::int AS same_rows FROM ({sql}) q;
COMMIT;
"""
# The optimizer stays on for these, so the plans are cached for as long as the schema lets them be.
_CACHED = "SELECT count(*) FROM ({sql}) q;\n"
_WRITE = "\\set ship random(1, 90)\nUPDATE calls SET fee = 1 + fee % 12 WHERE ship_id = :ship;\n"

_CHANGES = [
    "CREATE INDEX by_port ON ships (port_id)", "ANALYZE calls", "REFRESH MATERIALIZED VIEW fees",
    "ALTER TABLE calls ATTACH PARTITION spare_calls FOR VALUES FROM (100) TO (200)",
    "CREATE UNIQUE INDEX CONCURRENTLY by_name ON ports (name)", "ALTER TABLE ships ADD COLUMN spare int DEFAULT 1",
    "REFRESH MATERIALIZED VIEW CONCURRENTLY fees", "ALTER TABLE ports ALTER zone DROP NOT NULL", "VACUUM ANALYZE",
    "DROP INDEX IF EXISTS by_port", "ALTER TABLE calls DETACH PARTITION spare_calls",
    "DROP INDEX CONCURRENTLY IF EXISTS by_name", "ALTER TABLE ships DROP COLUMN spare",
    "ALTER TABLE ports ALTER zone SET NOT NULL", "REINDEX TABLE ships",
]
_MOST_ROUNDS = 1500  # A table counts its dropped columns towards the 1,600 that it may have.


def run_load(installation: Installation, seconds: int) -> bool:
    settings = {**PRELOADED, "optimizer.enabled": "on", "optimizer.bypass": "off", "deadlock_timeout": "100ms",
                "optimizer.trust_foreign_keys": "on", "jit": "off"}
    with running_cluster(installation, settings) as cluster:
        with cluster.connect() as connection:
            connection.run(harbour.SCHEMA + _SETUP)
        logs = {mode: cluster.folder / f"{mode}.log" for mode in ("simple", "prepared")}
        clients = [cluster.spawn([installation.programs / "pgbench", "--no-vacuum", f"--client={_CLIENTS // 2}",
                                  f"--time={seconds}", f"--protocol={mode}", *_scripts(cluster, mode), "postgres"], log)
                   for mode, log in logs.items()]
        changes, problems = _change_schema(cluster, seconds)
        failed = [client.wait() for client in clients]
        report = "".join(log.read_text() for log in logs.values())
        problems += [*re.findall(r"(?m)^pgbench: error.*", report), *filter(None, [cluster.recover()])]
    done, deadlocked = (sum(map(int, re.findall(rf"(?m)^number of {what}: (\d+)", report)))
                        for what in ("transactions actually processed", "failed transactions"))
    print("\n  ".join([f"load: {done:,} transactions on {_CLIENTS} connections in {seconds} s, beside {changes:,}"
                       f" changes of the schema; {deadlocked} ended in a deadlock", *problems]))
    return done > 0 and not problems and not any(failed)


def _scripts(cluster: Cluster, mode: str) -> list[str]:
    texts = [_WRITE, *((_COMPARISON if mode == "simple" else _CACHED).format(sql=sql) for sql in _QUERIES)]
    for number, text in enumerate(texts):
        (cluster.folder / f"{mode}-{number}.sql").write_text(text)
    return [f"--file={mode}-{number}.sql" for number in range(len(texts))]


def _change_schema(cluster: Cluster, seconds: int) -> tuple[int, list[str]]:
    deadline, done = time.monotonic() + seconds, 0
    try:
        with cluster.connect() as connection:
            for change in itertools.takewhile(lambda _: time.monotonic() < deadline, _CHANGES * _MOST_ROUNDS):
                while (result := connection.attempt(change)).sqlstate == _DEADLOCK:
                    if "INDEX CONCURRENTLY by_name" in change:
                        connection.attempt("DROP INDEX IF EXISTS by_name")  # It was left half built.
                if result.sqlstate:
                    return done, [f"{change}: {result.outcome}"]
                done += 1
                time.sleep(0.05)
    except Crash as crash:
        return done, [str(crash)]
    return done, []
