"""A live view loses and repeats nothing across a crash, two-phase commit, a standby and a dump."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from psycopg.pq import TransactionStatus

from test.views.answers import expect_answer, expect_folded
from test.views.shops import shop_schema
from test.views.traffic import FORCED_VIEWS
from tools.cluster import Cluster, await_replay, running_cluster
from tools.connection import Connection, Crash
from tools.installation import Installation
from tools.planners import NO_FALLBACK, OURS, PRELOADED

_SERVER = {**PRELOADED, "wal_level": "replica", "max_wal_senders": "2", "max_prepared_transactions": "2",
           "optimizer.fold_interval": "0"}
_READER = {**OURS, **NO_FALLBACK, **FORCED_VIEWS}

_QUERY = "SELECT town, count(*), sum(amount), max(amount) FROM sales JOIN shops ON id = shop GROUP BY town"
_SETUP = f"""
{shop_schema(sales=2000, amounts=70)}
CREATE MATERIALIZED VIEW towns AS {_QUERY};
SELECT optimizer.enable_view('towns', live => true);
"""
_WRITE = "INSERT INTO sales VALUES (1, 1000), (2, 5); UPDATE shops SET town = (town + 1) % 4 WHERE id = 3"
_OTHER_WRITE = "UPDATE sales SET amount = amount + 1 WHERE shop = 4"
_FOLD = "SELECT optimizer.fold_view('towns')"


@pytest.fixture(scope="module")
def cluster(installation: Installation) -> Iterator[Cluster]:
    with running_cluster(installation, _SERVER) as running:
        yield running


@pytest.fixture(autouse=True)
def shop(cluster: Cluster) -> None:
    cluster.create_database("shop")
    with cluster.connect("shop") as connection:
        connection.run(_SETUP)


def _expect_exact(cluster: Cluster, database: str = "shop") -> None:
    with cluster.connect(database, _READER) as reader:
        expect_answer(reader, _QUERY, "towns", True)
        expect_folded(reader, "towns", _QUERY)


@pytest.mark.parametrize("sql", [f"BEGIN; {_WRITE}", _WRITE, f"{_WRITE}; COMMIT; BEGIN; {_FOLD}", f"{_WRITE}; {_FOLD}"])
def test_a_crash_between_statements(cluster: Cluster, sql: str) -> None:
    with cluster.connect("shop") as connection:
        connection.run(sql)
        connection.kill_backend()
    cluster.recover()
    _expect_exact(cluster)


@pytest.mark.parametrize("delay", [0.05, 0.13, 0.31])
def test_a_crash_amid_writes_and_folds(cluster: Cluster, delay: float) -> None:
    def repeat(connection: Connection, sql: str) -> None:
        with suppress(Crash):
            while not connection.attempt(sql).sqlstate:
                pass

    with cluster.connect("shop") as writer, cluster.connect("shop") as folder, ThreadPoolExecutor() as pool:
        pool.submit(repeat, writer, f"{_WRITE}; {_OTHER_WRITE}")
        pool.submit(repeat, folder, _FOLD)
        time.sleep(delay)
        folder.kill_backend()
    cluster.recover()
    _expect_exact(cluster)


def test_prepared_transactions(cluster: Cluster) -> None:
    with cluster.connect("shop", _READER) as connection:
        for sql in (f"BEGIN; {_WRITE}; PREPARE TRANSACTION 'w'", _OTHER_WRITE, _FOLD,
                    f"BEGIN; {_OTHER_WRITE}; {_FOLD}; PREPARE TRANSACTION 'f'", "COMMIT PREPARED 'w'"):
            connection.run(sql)
            expect_answer(connection, _QUERY, "towns", True)
        connection.kill_backend()
    cluster.recover()
    with cluster.connect("shop") as connection:
        connection.run("COMMIT PREPARED 'f'")
    _expect_exact(cluster)


def test_a_standby(cluster: Cluster, installation: Installation) -> None:
    with (running_cluster(installation, _SERVER, cluster.back_up()) as standby, cluster.connect("shop") as writer,
          standby.connect("shop", _READER) as reader):
        for sql in (_WRITE, _FOLD, f"BEGIN; {_WRITE}", f"{_FOLD}; {_OTHER_WRITE}", "COMMIT",
                    "REFRESH MATERIALIZED VIEW towns", "DELETE FROM sales WHERE amount > 60"):
            writer.run(sql)
            if writer.status == TransactionStatus.IDLE:
                await_replay(reader, writer)
            expect_answer(reader, _QUERY, "towns", True)
        reader.run("SELECT pg_promote()")
        reader.run(_WRITE)
        _expect_exact(standby)


@pytest.mark.parametrize("style", ["--single-transaction", "--jobs=2"])
def test_dump_and_restore(cluster: Cluster, style: str) -> None:
    with cluster.connect("shop") as connection:
        connection.run(_WRITE)
    cluster.create_database("copy")
    cluster.run_client("pg_dump", "--format=custom", f"--file={cluster.folder}/shop.dump", "shop")
    cluster.run_client("pg_restore", "--dbname=copy", style, f"{cluster.folder}/shop.dump")
    with cluster.connect("copy") as connection:
        connection.run(_WRITE)
        _expect_exact(cluster, "copy")
        assert connection.run(f"DROP EXTENSION optimizer; {_WRITE}; SELECT FROM pg_trigger").rows == []


def test_readers_beside_writers_the_folder_and_refreshes(cluster: Cluster) -> None:
    """Both sides of the check have one snapshot, and OFFSET 0 keeps the view from the second."""
    from_tables = _QUERY.replace("FROM sales", "FROM (SELECT * FROM sales OFFSET 0) s")
    check = f"SELECT count(*) FROM (({_QUERY}) EXCEPT ({from_tables})) wrong"
    has_ended = threading.Event()

    def repeat(sql: str, pause: float, settings: dict[str, str]) -> set[str]:
        answers = set()
        with cluster.connect("shop", settings) as connection:
            while not has_ended.wait(pause):
                answers.update(connection.run(sql).first_column)
        return answers

    with cluster.connect("shop") as connection:
        connection.run("CREATE UNIQUE INDEX ON towns (town); ALTER DATABASE shop SET optimizer.fold_interval = 10")
    cluster.take_log()
    folding = {"optimizer.fold_interval": "10"}
    sessions: list[tuple[str, float, dict[str, str]]]
    sessions = [(_WRITE, 0.003, folding), (_OTHER_WRITE, 0.02, folding), (check, 0, _READER),
                (f"BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 0 FROM pg_sleep(0.02); {check}; COMMIT", 0, _READER),
                ("REFRESH MATERIALIZED VIEW CONCURRENTLY towns", 0.3, {}), ("REFRESH MATERIALIZED VIEW towns", 0.7, {})]
    with ThreadPoolExecutor(len(sessions)) as pool:
        results = [pool.submit(repeat, *session) for session in sessions]
        time.sleep(3)
        has_ended.set()
    assert set().union(*(result.result() for result in results)) == {"0"}, "the rows that are wrong"
    assert "a live view" not in cluster.take_log()
    _expect_exact(cluster)
