"""Enabled views and lattices across a dump, a crash, replication, and writes by connections without the library."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from test.views.shops import shop_schema
from tools.cluster import Cluster, running_cluster
from tools.connection import Connection, literal
from tools.planners import NO_FALLBACK, OURS, STOCK, run_and_undo, set_statements

_SETUP = f"""
{shop_schema(sales=5000, amounts=7)}
CREATE MATERIALIZED VIEW largest AS SELECT shop, max(amount) FROM sales GROUP BY shop;
SELECT optimizer.enable_view('largest'), optimizer.create_lattice('l', 'SELECT 1 FROM sales JOIN shops ON id = shop');
SELECT optimizer.build_tiles('l', '100kB');
"""
_QUERIES = ["SELECT max(amount) FROM sales",
            "SELECT town, sum(amount) FROM sales JOIN shops ON id = shop GROUP BY 1 ORDER BY 1"]
_WRITE = "INSERT INTO sales VALUES (1, 1000)"
_REFRESH = "REFRESH MATERIALIZED VIEW largest; SELECT optimizer.refresh_tiles('l')"


@pytest.fixture(autouse=True)
def shop(cluster: Cluster) -> None:
    cluster.create_database("shop")
    _execute(cluster, "shop", _SETUP)


def test_dump_and_restore(cluster: Cluster) -> None:
    for options in (["--single-transaction"], ["--jobs=2"]):
        _copy_database(cluster, options)
        _expect_views(cluster, "copy", used=True)
        _execute(cluster, "copy", _WRITE)
        _expect_views(cluster, "copy", used=False)
        _execute(cluster, "copy", _REFRESH)
        _expect_views(cluster, "copy", used=True)
        left = _execute(cluster, "copy", "DROP EXTENSION optimizer;"
                        " SELECT tgname::text FROM pg_trigger UNION ALL SELECT matviewname FROM pg_matviews")
        assert left == ["largest"], "what outlives the extension"


def test_loaded_rows_get_their_ids(cluster: Cluster) -> None:
    """Left to the first REFRESH of a parallel restore, they would be hidden from the others."""
    _copy_database(cluster, ["--section=pre-data", "--section=data"])
    assert _execute(cluster, "copy", "SELECT DISTINCT id IS NOT NULL FROM optimizer.enabled_views") == ["t"], \
        "whether each has an id"


def test_restore_without_refresh(cluster: Cluster) -> None:
    """The views then get their rows while event triggers are off, so nothing is known about them."""
    _copy_database(cluster, ["--section=pre-data", "--section=data"])
    _execute(cluster, "copy", "ALTER EVENT TRIGGER optimizer_note_refresh DISABLE;" + _REFRESH)
    _expect_views(cluster, "copy", used=False)


def test_crash(cluster: Cluster) -> None:
    def crash_after(sql: str) -> None:
        with cluster.connect("shop") as connection:
            connection.run(sql)
            connection.kill_backend()
        cluster.recover()

    crash_after(f"BEGIN; {_WRITE}")
    _expect_views(cluster, "shop", used=True)
    crash_after(_WRITE)
    _expect_views(cluster, "shop", used=False)
    crash_after(f"BEGIN; {_REFRESH}")
    _expect_views(cluster, "shop", used=False)
    crash_after(_REFRESH)
    _expect_views(cluster, "shop", used=True)


def test_stream_of_writes(cluster: Cluster) -> None:
    """Autovacuum is off here."""
    with cluster.connect("shop") as first, cluster.connect("shop") as second:
        for _ in range(2000):
            first.run(f"BEGIN; {_WRITE}; {_WRITE}")
            second.run(_WRITE)
            first.run("COMMIT")
    size = "SELECT count(*) || ' ' || pg_relation_size('optimizer.table_changes') / 8192 FROM optimizer.table_changes"
    assert _execute(cluster, "shop", size) == ["2 1"], "rows and pages of the log"
    _expect_views(cluster, "shop", used=False)


def test_races(cluster: Cluster) -> None:
    """Both sums of the check come from one snapshot, and OFFSET 0 keeps the views from the second."""
    check = "SELECT (SELECT sum(amount) FROM sales) - (SELECT sum(amount) FROM (SELECT amount FROM sales OFFSET 0) s)"
    _execute(cluster, "shop", "CREATE MATERIALIZED VIEW sums AS SELECT shop, sum(amount) FROM sales GROUP BY 1;"
             "CREATE UNIQUE INDEX ON sums (shop); SELECT optimizer.enable_view('sums')")

    def repeat(script: list[str], times: int, pause: float) -> set[str]:
        answers = set()
        with cluster.connect("shop") as connection:
            connection.run(f"LOAD 'optimizer'; {set_statements(OURS)} PREPARE p AS {check}")
            for sql in script * times:
                answers.update(connection.run(sql).first_column)
                time.sleep(pause)
        return answers

    sessions = [([_WRITE], 40, 0.037), (["BEGIN", _WRITE, "COMMIT", "BEGIN", _WRITE, "ROLLBACK"], 20, 0.011),
                (["REFRESH MATERIALIZED VIEW sums", "REFRESH MATERIALIZED VIEW CONCURRENTLY sums"], 40, 0.005),
                ([check, "EXECUTE p"], 200, 0.0),
                (["BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT 0", "EXECUTE p", "COMMIT"], 100, 0.002)]
    with ThreadPoolExecutor(len(sessions)) as pool:
        differences = set().union(*pool.map(lambda session: repeat(*session), sessions))
    assert differences == {"0"}, "the differences between view and table"


def test_subscription(cluster: Cluster) -> None:
    """It writes without firing statement triggers, and may be gone again before anybody looks."""
    with running_cluster(cluster.installation, {"wal_level": "logical", "max_wal_senders": "4"}) as publisher:
        _execute(publisher, "postgres", "CREATE TABLE sales (shop int); CREATE PUBLICATION p FOR ALL TABLES")
        address = literal(f"host={publisher.folder} user=postgres dbname=postgres")
        _execute(cluster, "shop", f"CREATE SUBSCRIPTION s CONNECTION {address} PUBLICATION p WITH (enabled = false)")
        with cluster.connect("shop") as connection:
            refusal = connection.attempt("SELECT optimizer.enable_view('largest')").error
        _execute(cluster, "shop", "DROP SUBSCRIPTION s")
    assert refusal.partition(": ")[2] == '"sales" is written by a subscription', "the refusal"
    _expect_views(cluster, "shop", used=False)


def _execute(cluster: Cluster, database: str, sql: str) -> list[str]:
    with cluster.connect(database) as connection:
        return connection.run(sql).first_column


def _copy_database(cluster: Cluster, restore_options: list[str]) -> None:
    cluster.create_database("copy")
    dump = cluster.folder / "shop.dump"
    cluster.run_client("pg_dump", "--format=custom", f"--file={dump}", "shop")
    cluster.run_client("pg_restore", "--dbname=copy", *restore_options, str(dump))


def _expect_views(cluster: Cluster, database: str, used: bool) -> None:
    with cluster.connect(database) as connection:
        connection.run("LOAD 'optimizer';" + set_statements({**OURS, **NO_FALLBACK}))
        fresh = connection.run("SELECT fresh FROM optimizer.views").first_column
        assert fresh == ["t" if used else "f"] * 2, "which views are fresh"
        for sql in _QUERIES:
            assert _reads_view(connection, sql) == used, f"whether a view answers {sql}"
            assert connection.run(sql).rows == run_and_undo(connection, sql, STOCK).rows, sql


def _reads_view(connection: Connection, sql: str) -> bool:
    return bool(connection.run(f"SELECT view FROM optimizer.explain_views({literal(sql)}) WHERE used").rows)
