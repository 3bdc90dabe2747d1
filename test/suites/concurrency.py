"""Plans stay right while another connection changes the schema, on the same server and on its hot standby."""

from collections.abc import Iterator

import pytest

from test.differential import assert_same_answers, assert_same_rows
from test.session import Session
from test.stress import harbour
from test.waiting import meanwhile
from tools import rows
from tools.cluster import Cluster, await_replay, running_cluster
from tools.connection import Connection
from tools.installation import Installation
from tools.planners import NO_FALLBACK, OURS, PRELOADED, STOCK, require_optimizer, run_and_undo

_TRUSTING = {**OURS, **NO_FALLBACK, "optimizer.trust_foreign_keys": "on"}

# A query whose plan may rely on something, and the change that makes that untrue.
_BROKEN_PROMISES = {
    "a key": ("SELECT DISTINCT id FROM ships",
              "ALTER TABLE ships DROP CONSTRAINT ships_pkey; INSERT INTO ships VALUES (1, 1, 1), (200, 1, 1)"),
    "the key of a table that is not read": (
        "SELECT s.id FROM ships s LEFT JOIN ports p ON p.id = s.port_id",
        "ALTER TABLE ports DROP CONSTRAINT ports_pkey CASCADE; INSERT INTO ports VALUES (1, 1, 'twin')"),
    "a foreign key": ("SELECT s.id FROM ships s JOIN ports p ON p.id = s.port_id",
                      "ALTER TABLE ships DROP CONSTRAINT ships_port_id_fkey; DELETE FROM ports WHERE id = 1"),
    "NOT NULL": ("SELECT id FROM ships WHERE id NOT IN (SELECT zone FROM ports)",
                 "ALTER TABLE ports ALTER zone DROP NOT NULL; UPDATE ports SET zone = NULL WHERE id = 1"),
    "a check": ("SELECT s.id FROM ships s JOIN ports p ON p.id = s.port_id WHERE tons < 0",
                "ALTER TABLE ships DROP CONSTRAINT ships_tons_check; UPDATE ships SET tons = -1 WHERE id = 1"),
    "the partitions": ("SELECT count(*) FROM calls JOIN ships ON id = ship_id",
                       "CREATE TABLE last_calls PARTITION OF calls DEFAULT; INSERT INTO calls VALUES (1, 100, 1)"),
    "no children": ("SELECT DISTINCT id FROM ports",
                    "CREATE TABLE berths () INHERITS (ports); INSERT INTO berths VALUES (1, 1), (21, 1)"),
    "an inlined function": ("SELECT s.id FROM ports p, ships_at(p.id) s",
                            "CREATE OR REPLACE FUNCTION ships_at(port int) RETURNS SETOF ships STABLE LANGUAGE sql"
                            " AS 'SELECT * FROM ships WHERE id = port'"),
}

# Estimating `pause()` holds planning up, after it has read the catalogs, until the other connection lets go.
_PAUSE = """CREATE FUNCTION pause() RETURNS int STABLE LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN 0; END'"""
_PAUSED = "SELECT s.id, count(*) FROM ships s JOIN calls c ON c.ship_id = s.id WHERE s.tons > pause() GROUP BY s.id"

# Each either needs no lock that planning holds, or has to give up.
_DURING_PLANNING = {
    "a partition is attached": "CREATE TABLE last_calls (LIKE calls);"
                               " ALTER TABLE calls ATTACH PARTITION last_calls FOR VALUES FROM (100) TO (200)",
    "an index is built": "CREATE INDEX ON calls (ship_id, fee)",
    "the tables are analysed": "ANALYZE ships, calls",
    "a partition is being dropped": "DROP TABLE late_calls",
    "a key is being dropped": "ALTER TABLE ships DROP CONSTRAINT ships_pkey",
}
_LOCK_NOT_AVAILABLE = "55P03"

_REPLICATING = {**PRELOADED, "wal_level": "replica", "max_wal_senders": "2"}
_ON_STANDBY = {**harbour.QUERIES, "an unlogged table": "SELECT * FROM notes JOIN ports USING (id)"}


@pytest.fixture
def connection(session: Session) -> Connection:
    session.require(f"{harbour.SCHEMA} {_PAUSE}; SET optimizer.trust_foreign_keys = on")
    return session.connection


@pytest.mark.parametrize("sql, change", _BROKEN_PROMISES.values(), ids=list(_BROKEN_PROMISES))
def test_a_cached_plan_that_relied_on(connection: Connection, other: Connection, sql: str, change: str) -> None:
    _assert_outlives_change(connection, other, sql, change)


@pytest.mark.parametrize("change", _DURING_PLANNING.values(), ids=list(_DURING_PLANNING))
def test_during_planning(connection: Connection, other: Connection, change: str) -> None:
    stock = other.run(f"SELECT pg_advisory_lock(1); {_PAUSED}")
    with meanwhile(connection.attempt, _PAUSED, other) as planning:
        changed = other.attempt(f"SET lock_timeout = '20ms'; {change}")
        other.run("SELECT pg_advisory_unlock(1)")
    assert changed.sqlstate == (_LOCK_NOT_AVAILABLE if "DROP" in change else ""), changed.outcome
    assert_same_rows(stock, planning.result())


@pytest.mark.parametrize("command", ["TRUNCATE late_calls", "REINDEX TABLE late_calls"])
def test_a_busy_pruned_partition(connection: Connection, other: Connection, command: str) -> None:
    """A query neither waits for a partition that it does not read, nor makes others wait."""
    early = "SELECT count(*) FROM calls JOIN ships ON id = ship_id WHERE day < 50"
    for first, first_sql, second, second_sql in ((other, command, connection, early),
                                                 (connection, early, other, command)):
        first.run(f"BEGIN; {first_sql}")
        result = second.attempt(f"SET lock_timeout = '20ms'; {second_sql}")
        first.run("ROLLBACK")
        assert not result.error, second_sql


@pytest.fixture(scope="module")
def primary(installation: Installation) -> Iterator[Cluster]:
    """There the library works alone, without the extension."""
    with running_cluster(installation, _REPLICATING) as server:
        with server.connect() as writer:
            writer.run(f"{harbour.SCHEMA} CREATE UNLOGGED TABLE notes (id int PRIMARY KEY)")
        yield server


@pytest.fixture(scope="module")
def standby(primary: Cluster) -> Iterator[Cluster]:
    with running_cluster(primary.installation, _REPLICATING, primary.back_up()) as server:
        yield server


@pytest.fixture
def reader(standby: Cluster) -> Iterator[Connection]:
    with standby.connect(settings=_TRUSTING) as connection:
        require_optimizer(connection)
        yield connection


@pytest.mark.parametrize("sql", _ON_STANDBY.values(), ids=list(_ON_STANDBY))
def test_on_a_standby(reader: Connection, sql: str) -> None:
    assert_same_answers(reader, sql, run_and_undo(reader, sql, STOCK))


def test_a_standbys_cached_plan_that_relied_on_a_key(primary: Cluster, reader: Connection) -> None:
    with primary.connect() as writer:
        _assert_outlives_change(reader, writer, *_BROKEN_PROMISES["a key"])


def _assert_outlives_change(connection: Connection, other: Connection, sql: str, change: str) -> None:
    before = connection.run(f"PREPARE cached AS {sql}; EXECUTE cached")
    other.run(change)
    await_replay(connection, other)
    ours = connection.attempt("EXECUTE cached")
    stock = other.run(sql)
    assert not rows.same_rows(before, stock, rows.FLOATS), "the change does not alter the answer, so it tests nothing"
    assert_same_rows(stock, ours)
