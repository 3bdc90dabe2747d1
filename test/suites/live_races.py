"""A live view stays exact where a transaction meets another's DDL or closing of the log, and in a parallel worker."""

from collections.abc import Iterator

import pytest

from test.differential import FREE_PARALLELISM
from test.session import Session
from test.views.answers import expect_answer
from test.views.traffic import FORCED_VIEWS
from test.waiting import meanwhile
from tools.connection import Connection
from tools.planners import set_statements

_SQL = "SELECT kind, count(*), max(id) FROM item GROUP BY kind"
# `gate` waits for an advisory lock when it is shown the last row.
_SETUP = """
ALTER DATABASE scratch SET optimizer.fold_interval = 0; SET optimizer.fold_interval = 0;
CREATE TABLE item (id int, kind int, part int) PARTITION BY LIST (part);
CREATE TABLE first PARTITION OF item FOR VALUES IN (1);
INSERT INTO item SELECT g, g % 3, 1 FROM generate_series(1, 3000) g; ANALYZE item;
CREATE FUNCTION gate(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql
  AS 'BEGIN IF id = 3000 THEN PERFORM pg_advisory_xact_lock_shared(1); END IF; RETURN id; END';
CREATE MATERIALIZED VIEW kinds AS SELECT kind, count(*), max(id), count(gate(id)) AS gated FROM item GROUP BY kind;
SELECT optimizer.enable_view('kinds', live => true);"""


@pytest.fixture
def reader(connection: Connection) -> Connection:
    connection.run(_SETUP + set_statements(FORCED_VIEWS))
    return connection


@pytest.fixture
def rival(reader: Connection, session: Session) -> Iterator[Connection]:
    with session.another_connection() as connection:
        yield connection


@pytest.mark.parametrize("write, rows", [("DELETE FROM item WHERE kind > 0", [("0", "1000", "3000")]),
                                         ("TRUNCATE first", [])])
def test_an_old_snapshot_sees_its_own_write_after_the_log_has_closed(reader: Connection, rival: Connection, write: str,
                                                                     rows: list[tuple[str, ...]]) -> None:
    reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    rival.run("SET optimizer.max_backlog = 10; INSERT INTO item SELECT 0, 0, 1 FROM generate_series(1, 99)")
    reader.run(write)
    assert reader.run(_SQL).rows == rows


def test_a_serializable_writer_does_not_fold_a_log_that_it_has_skipped(reader: Connection, rival: Connection) -> None:
    reader.run("BEGIN ISOLATION LEVEL SERIALIZABLE; DELETE FROM item WHERE id = 1")
    rival.run("SET optimizer.max_backlog = 10; INSERT INTO item SELECT 0, 0, 1 FROM generate_series(1, 99)")
    (notice,) = reader.run("DELETE FROM item WHERE id = 4; SELECT optimizer.fold_view('kinds')").notices
    assert "it has gone stale since this transaction's snapshot" in notice
    assert reader.run("SELECT count FROM kinds WHERE kind = 1").text == "1000"


def test_a_new_partition_shows_an_old_snapshot_no_later_refresh(reader: Connection, rival: Connection) -> None:
    reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    rival.run("INSERT INTO item VALUES (1, 7, 1)")
    rival.run("SELECT optimizer.enable_view('kinds', live => true)")
    reader.run("CREATE TABLE second PARTITION OF item FOR VALUES IN (2)")
    assert sorted(reader.run(_SQL).first_column) == ["0", "1", "2"]


def test_a_partition_that_comes_during_a_fold_and_goes_again(reader: Connection, rival: Connection) -> None:
    reader.run("CREATE TABLE second AS SELECT 9999 AS id, 0 AS kind, 2 AS part; DELETE FROM item WHERE id = 3000")
    rival.run("SELECT pg_advisory_lock(1)")
    with meanwhile(reader.run, "SELECT optimizer.fold_view('kinds')", rival):
        rival.run("ALTER TABLE item ATTACH PARTITION second FOR VALUES IN (2)")
        rival.run("SELECT pg_advisory_unlock(1)")
    rival.run("ALTER TABLE item DETACH PARTITION second")
    expect_answer(reader, _SQL, "kinds", False)


@pytest.mark.parametrize("is_live", [False, True])
def test_a_worker_sees_the_rows_that_its_leader_has_not_logged_yet(reader: Connection, is_live: bool) -> None:
    (free,) = FREE_PARALLELISM.values()
    reader.run(f"SELECT optimizer.enable_view('kinds', live => {is_live})")
    sql = "SELECT min(items(kind)) FROM caller WHERE items(kind) > 0"
    reader.run(f"""
        CREATE TABLE caller WITH (parallel_workers = 2) AS SELECT 1 AS kind FROM generate_series(1, 99); ANALYZE caller;
        CREATE FUNCTION items(k int) RETURNS bigint STABLE PARALLEL SAFE COST 10000 LANGUAGE plpgsql
          AS 'DECLARE n bigint; BEGIN SELECT count(*) INTO n FROM item WHERE kind = k; RETURN n; END';
        CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE n bigint; BEGIN
          EXECUTE '{sql}' INTO n; RAISE NOTICE '%', n; RETURN NULL; END $$;
        CREATE TRIGGER a AFTER INSERT ON item FOR EACH ROW EXECUTE FUNCTION tell();"""
               + set_statements({**free, "parallel_leader_participation": "off"}))
    assert "Gather" in reader.run(f"EXPLAIN {sql}").text
    assert reader.run("INSERT INTO item VALUES (1, 1, 1)").notices == ["1001"]


def test_a_partition_with_rows_in_its_own_partitions_is_not_taken_for_new(reader: Connection) -> None:
    reader.run("""BEGIN; CREATE TABLE second (LIKE item) PARTITION BY HASH (id);
        CREATE TABLE leaf PARTITION OF second FOR VALUES WITH (MODULUS 1, REMAINDER 0);
        INSERT INTO second VALUES (1, 7, 2); ALTER TABLE item ATTACH PARTITION second FOR VALUES IN (2);
        CREATE TABLE IF NOT EXISTS second PARTITION OF item FOR VALUES IN (2); COMMIT""")
    expect_answer(reader, _SQL, "kinds", False)


def test_no_fold_runs_amid_a_write_while_another_waits_for_the_table(reader: Connection, rival: Connection) -> None:
    reader.run("""CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          PERFORM optimizer.fold_view('kinds'); RETURN NULL;
          EXCEPTION WHEN others THEN RAISE INFO 'refused'; RETURN NULL;
        END $$; CREATE TRIGGER a AFTER DELETE ON first FOR EACH ROW EXECUTE FUNCTION tell()""")
    alone = reader.run("BEGIN; DELETE FROM first WHERE id = 2999; ROLLBACK").notices
    reader.run("BEGIN; LOCK first IN ROW EXCLUSIVE MODE")
    with meanwhile(rival.run, "BEGIN; LOCK first; COMMIT", reader) as waiter:
        assert not waiter.done(), "whether the rival waits for the table"
        assert reader.run("DELETE FROM first WHERE id = 2999; COMMIT").notices == alone != []
    expect_answer(reader, _SQL, "kinds", True)


def test_a_trigger_sees_the_truncation_of_a_new_table(reader: Connection) -> None:
    reader.run("""BEGIN; CREATE TABLE note AS SELECT g % 3 AS kind FROM generate_series(1, 3000) g; ANALYZE note;
        CREATE MATERIALIZED VIEW notes AS SELECT kind, count(*) FROM note GROUP BY kind;
        SELECT optimizer.enable_view('notes', live => true);
        CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql
          AS $$ BEGIN RAISE NOTICE '%', (SELECT count(*) FROM note); RETURN NULL; END $$;
        CREATE TRIGGER a AFTER TRUNCATE ON note EXECUTE FUNCTION tell()""")
    assert reader.run("TRUNCATE note").notices == ["0"]
