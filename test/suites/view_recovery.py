"""Views are exactly fresh under two-phase commit, on a hot standby, and after its promotion."""

from collections.abc import Callable

from test.run import Run
from tools.cluster import Cluster, await_replay, running_cluster
from tools.connection import Connection, literal
from tools.planners import NO_FALLBACK, OURS, PRELOADED

_SERVER = {**PRELOADED, "wal_level": "replica", "max_wal_senders": "2", "max_prepared_transactions": "2"}

_SETUP = """
CREATE EXTENSION optimizer;
CREATE TABLE sales (shop int, amount int);
INSERT INTO sales SELECT g % 10, g % 7 FROM generate_series(1, 5000) g;
ANALYZE;
CREATE MATERIALIZED VIEW sums AS SELECT shop, sum(amount) FROM sales GROUP BY shop;
CREATE UNIQUE INDEX ON sums (shop);
SELECT optimizer.enable_view('sums');
"""
_QUERY = "SELECT sum(amount) FROM sales"
_FROM_TABLE = "SELECT sum(amount) FROM (SELECT amount FROM sales OFFSET 0) s"
_WRITE = "INSERT INTO sales VALUES (1, 1000)"
_REFRESH = "REFRESH MATERIALIZED VIEW sums"
_REFRESH_CONCURRENTLY = "REFRESH MATERIALIZED VIEW CONCURRENTLY sums"


def _prepared(sql: str) -> str:
    return f"BEGIN; {sql}; PREPARE TRANSACTION 't'"


# What the writer does next, a request to a line, and whether the view is fresh afterwards.
_STEPS = [
    ("a write", _WRITE, False),
    ("a refresh", _REFRESH, True),
    ("a prepared write", _prepared(_WRITE), True),
    ("its rollback", "ROLLBACK PREPARED 't'", True),
    ("another prepared write", _prepared(_WRITE), True),
    ("a write beside it", _WRITE, False),
    ("a refresh beside it", _REFRESH, True),
    ("its commit", "COMMIT PREPARED 't'", False),
    ("a prepared refresh", f"{_prepared(_REFRESH)}\nCOMMIT PREPARED 't'", True),
    ("a prepared refresh that misses a write", f"{_prepared(_REFRESH)}\n{_WRITE}\nCOMMIT PREPARED 't'", False),
    ("a prepared refresh that is rolled back", f"{_prepared(_REFRESH)}\nROLLBACK PREPARED 't'", False),
    ("a concurrent refresh", _REFRESH_CONCURRENTLY, True),
    ("a rewrite of the table", "CLUSTER sales USING by_shop", False),
    ("a refresh after the rewrite", _REFRESH, True),
]

Expect = Callable[[str, Connection, bool], None]


def run_suite(run: Run, cluster: Cluster) -> None:
    if not run.wants("view_recovery"):
        return

    def expect(name: str, reader: Connection, fresh: bool) -> None:
        run.record(f"view recovery: {name}", _fault(reader, fresh))

    with running_cluster(cluster.installation, _SERVER) as primary, primary.connect() as writer:
        writer.run(f"{_SETUP} CREATE INDEX by_shop ON sales (shop)")
        with running_cluster(cluster.installation, _SERVER, primary.back_up()) as standby:
            with _reader(primary) as near, _reader(standby) as far:
                for name, sql, fresh in _STEPS:
                    _replay(sql, writer, far)
                    expect(f"the primary after {name}", near, fresh)
                    expect(f"the standby after {name}", far, fresh)
                _check_old_snapshot(expect, writer, far)
                _check_promotion(expect, writer, far)
        _check_crash(expect, primary)


def _check_old_snapshot(expect: Expect, writer: Connection, reader: Connection) -> None:
    """A plain REFRESH writes rows that every snapshot sees."""
    reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    _replay(f"{_WRITE}; {_REFRESH}", writer, reader)
    expect("a standby's snapshot from before a refresh", reader, False)
    reader.run("COMMIT")
    expect("a standby's snapshot from after it", reader, True)


def _check_promotion(expect: Expect, writer: Connection, reader: Connection) -> None:
    _replay(_prepared(_WRITE), writer, reader)
    reader.run("SELECT pg_promote()")
    expect("a promoted standby with a prepared write", reader, True)
    reader.run("COMMIT PREPARED 't'")
    expect("a promoted standby after its commit", reader, False)
    reader.run(_REFRESH)
    expect("a promoted standby after a refresh", reader, True)


def _check_crash(expect: Expect, primary: Cluster) -> None:
    """The primary still has the write that was prepared for the promotion."""
    with primary.connect() as victim:
        victim.kill_backend()
    primary.recover()
    with _reader(primary) as reader:
        expect("a prepared write after a crash", reader, True)
        reader.run("COMMIT PREPARED 't'")
        expect("its commit after the crash", reader, False)


def _reader(cluster: Cluster) -> Connection:
    reader = cluster.connect(settings={**OURS, **NO_FALLBACK})
    reader.run(f"PREPARE cached AS {_QUERY}; EXECUTE cached")
    return reader


def _replay(sql: str, writer: Connection, reader: Connection) -> None:
    for line in sql.splitlines():
        writer.run(line)
    await_replay(reader, writer)


def _fault(reader: Connection, fresh: bool) -> str:
    expected = reader.run(_FROM_TABLE).text
    for sql in (_QUERY, "EXECUTE cached"):
        if (answer := reader.run(sql).text) != expected:
            return f"{sql} gives {answer}, and the table {expected}"
    used, reason = reader.run(f"SELECT used, reason FROM optimizer.explain_views({literal(_QUERY)})").rows[0]
    if (used == "t") != fresh:
        return f"the view is not used: {reason}" if fresh else "a stale view is used"
    return ""
