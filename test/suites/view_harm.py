"""A view never makes a statement that did not name it fail, wait or deadlock."""

from dataclasses import dataclass

import pytest

from test.portals import Portal
from test.views.answers import expect_answer, scans_of
from tools.connection import Connection

_SETUP = """
CREATE TABLE kinds (k int PRIMARY KEY);
CREATE TABLE t AS SELECT g AS id, g % 10 AS k, g % 1000 = 0 AS open FROM generate_series(1, 10000) g;
ANALYZE t;
CREATE VIEW plain AS SELECT t.* FROM t LEFT JOIN kinds USING (k);
CREATE MATERIALIZED VIEW mv AS SELECT k, count(*) FROM plain GROUP BY k;
CREATE UNIQUE INDEX mv_key ON mv (k);
SELECT optimizer.enable_view('mv');
CREATE FUNCTION refresh_it() RETURNS int LANGUAGE plpgsql AS 'BEGIN REFRESH MATERIALIZED VIEW mv; RETURN 1; END';
"""
_QUERY = "SELECT k, count(*) FROM t GROUP BY k"
_REFRESH = "REFRESH MATERIALIZED VIEW mv"
_NO_WAITING = "SET lock_timeout = '5s'"  # The lock's holder never lets go by itself.


@dataclass(frozen=True)
class Pair:
    reader: Connection
    other: Connection


@pytest.fixture
def pair(connection: Connection, other: Connection) -> Pair:
    connection.run(_SETUP + _NO_WAITING)
    other.run(_NO_WAITING)
    return Pair(connection, other)


def test_locks_of_others(pair: Pair) -> None:
    pair.reader.run(f"PREPARE cached AS {_QUERY}; EXECUTE cached")
    for holder, is_read in (("CREATE OR REPLACE VIEW plain AS SELECT t.* FROM t LEFT JOIN kinds USING (k)", True),
                            (_REFRESH, False), ("REINDEX INDEX mv_key", False), ("DROP MATERIALIZED VIEW mv", False),
                            ("LOCK optimizer.view_states", False), ("LOCK optimizer.table_changes", False)):
        pair.other.run(f"BEGIN; {holder}")
        expect_answer(pair.reader, _QUERY, "mv", is_read, ours="EXECUTE cached")
        pair.other.run("ROLLBACK")
        expect_answer(pair.reader, _QUERY, "mv", True, ours="EXECUTE cached")
    for holder in (_REFRESH, "REINDEX INDEX mv_key", "REINDEX INDEX kinds_pkey", "LOCK kinds",
                   "LOCK optimizer.view_states"):
        pair.other.run(f"BEGIN; {holder}")
        expect_answer(pair.reader, _QUERY, "mv", False)
        pair.other.run("ROLLBACK")


def _foreign_locks(connection: Connection) -> list[str]:
    return connection.run("SELECT relation::regclass FROM pg_locks WHERE pid = pg_backend_pid()"
                          " AND relation >= 16384 AND relation <> 't'::regclass").first_column


def test_locks_end_with_the_statement(pair: Pair) -> None:
    """Otherwise two transactions that each read and then refresh would deadlock."""
    pair.reader.run("BEGIN; SET LOCAL enable_seqscan = off")
    assert "mv_key" in pair.reader.run(f"EXPLAIN ANALYZE {_QUERY} HAVING k = 3").text, "the index is read"
    pair.reader.run(_QUERY)
    assert _foreign_locks(pair.reader) == [], "the locks beside that on the table"
    pair.other.run(_REFRESH)
    pair.reader.run(f"SELECT FROM mv; {_QUERY}")
    assert sorted(_foreign_locks(pair.reader)) == ["mv", "mv_key"], "the locks after naming the view"


def test_refresh_within_a_statement(pair: Pair) -> None:
    assert pair.reader.run("SELECT refresh_it() FROM (SELECT count(*) AS n FROM t) s WHERE n > 0").text == "1"
    pair.reader.run(f"DO $$DECLARE r record; BEGIN FOR r IN {_QUERY} LOOP {_REFRESH}; END LOOP; END$$")
    pair.reader.run(f"""CREATE TABLE sums (k int, n bigint);
        CREATE FUNCTION after_load() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {_REFRESH}; RETURN NULL; END';
        CREATE TRIGGER refresh AFTER INSERT ON sums EXECUTE FUNCTION after_load()""")
    assert pair.reader.run(f"INSERT INTO sums {_QUERY}").tag == "INSERT 0 10", "an INSERT whose trigger refreshes"
    pair.reader.run("CREATE TABLE checked (k int, n bigint CHECK (refresh_it() > 0))")
    assert pair.reader.run(f"INSERT INTO checked {_QUERY}").tag == "INSERT 0 10", "an INSERT whose CHECK refreshes"


def test_refresh_beside_a_cursor(pair: Pair) -> None:
    pair.reader.run(f"BEGIN; DECLARE c CURSOR FOR {_QUERY}; FETCH c")
    pair.reader.run("REFRESH MATERIALIZED VIEW CONCURRENTLY mv; DROP MATERIALIZED VIEW mv")
    assert len(pair.reader.run("FETCH ALL c").rows) == 9, "the cursor's remaining rows"


def test_portals(pair: Pair) -> None:
    """A portal of the extended protocol stays open until the next statement, or the end of the transaction."""
    for name, first_fetch, is_read in (("", 0, True), ("named", 0, True), ("", 4, False), ("named", 4, False)):
        pair.reader.run("BEGIN")
        before = scans_of(pair.reader, "mv")
        portal = Portal(pair.reader, name, _QUERY)
        fetched = portal.fetch(first_fetch)
        pair.other.run(_REFRESH)
        assert len(fetched + portal.fetch()) == 10, "the rows of both fetches"
        assert (scans_of(pair.reader, "mv") > before) == is_read, f"whether {name!r} reads the view"
        pair.reader.run(f"{_REFRESH}; COMMIT")


def test_where_current_of(pair: Pair) -> None:
    jobs = "SELECT id FROM t WHERE open"
    pair.reader.run(f"CREATE MATERIALIZED VIEW jobs AS {jobs}; SELECT optimizer.enable_view('jobs')")
    expect_answer(pair.reader, jobs, "jobs", True)
    pair.reader.run("BEGIN")
    Portal(pair.reader, "c", jobs).fetch(1)
    pair.reader.run("SET LOCAL optimizer.on_fallback = silent")
    assert pair.reader.run("UPDATE t SET open = false WHERE CURRENT OF c").tag == "UPDATE 1", "the update"


def test_sql_functions(pair: Pair) -> None:
    pair.reader.run("""CREATE FUNCTION total() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM t';
                        CREATE FUNCTION each_kind() RETURNS SETOF int LANGUAGE sql AS 'SELECT k FROM t GROUP BY k'""")
    expect_answer(pair.reader, "SELECT total()", "mv", True)
    assert len(pair.reader.run("SELECT each_kind(), refresh_it()").rows) == 10, "the rows beside a refresh"


def test_restricted_views(pair: Pair) -> None:
    pair.reader.run("SET restrict_nonsystem_relation_kind = 'view'; SET search_path = ''")
    expect_answer(pair.reader, _QUERY.replace(" t ", " public.t "), "public.mv", True)


def test_rights_on_functions(pair: Pair) -> None:
    """A reader needs those that its own statement needs, and no others."""
    scored = "SELECT sum(score(id)) FROM t"
    pair.reader.run("""
        CREATE FUNCTION score(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
        CREATE MATERIALIZED VIEW scores AS SELECT open, sum(score(id)), max(id) FROM t GROUP BY open;
        SELECT optimizer.enable_view('scores'); GRANT SELECT ON t TO pg_monitor;
        REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA optimizer FROM PUBLIC; SET ROLE pg_monitor""")
    expect_answer(pair.reader, scored, "scores", True)
    pair.other.run("REVOKE EXECUTE ON FUNCTION score FROM PUBLIC; REFRESH MATERIALIZED VIEW scores")
    assert pair.reader.attempt(scored).error == "permission denied for function score", "the error"
    expect_answer(pair.reader, "SELECT max(id) FROM t", "scores", True)


def test_a_dropped_index(pair: Pair) -> None:
    """Between Bind and Execute, the plan cache has no say."""
    pair.reader.run("BEGIN; SET LOCAL enable_seqscan = off")
    portal = Portal(pair.reader, "c", f"{_QUERY} HAVING k = 3")
    portal.bind()
    pair.other.run("DROP INDEX mv_key")
    assert len(portal.fetch()) == 1, "the rows"


def test_an_index_that_cannot_be_folded(pair: Pair) -> None:
    pair.other.run("""CREATE SCHEMA hidden; GRANT SELECT ON t TO pg_monitor;
                      CREATE FUNCTION hidden.rate() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 2';
                      CREATE FUNCTION fee(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 * hidden.rate()';
                      CREATE INDEX ON mv (fee(k))""")
    pair.reader.run("SET ROLE pg_monitor")
    expect_answer(pair.reader, _QUERY, "mv", False)
    pair.reader.run("RESET ROLE")
    expect_answer(pair.reader, _QUERY, "mv", True)


def test_statistics_that_cannot_be_folded(pair: Pair) -> None:
    pair.other.run("CREATE STATISTICS broken ON (k + 1 / 0) FROM mv")
    expect_answer(pair.reader, _QUERY, "mv", False)


def test_rights_on_a_roll_up(pair: Pair) -> None:
    pair.reader.run("GRANT SELECT ON t TO pg_monitor; SET ROLE pg_monitor")
    expect_answer(pair.reader, "SELECT count(*) FROM t", "mv", True)
    pair.other.run("REVOKE EXECUTE ON FUNCTION sum(bigint) FROM PUBLIC")
    expect_answer(pair.reader, "SELECT count(*) FROM t", "mv", False)


def test_nested_reads(pair: Pair) -> None:
    """The inner one runs in a subtransaction, whose locks go to another owner than the outer one's."""
    pair.reader.run("""CREATE FUNCTION of_kind(x int) RETURNS bigint STABLE LANGUAGE plpgsql AS $$BEGIN
                       RETURN (SELECT count(*) FROM t WHERE k = x); EXCEPTION WHEN OTHERS THEN RETURN 0; END$$""")
    pair.reader.run("BEGIN; SET LOCAL enable_seqscan = off")
    assert pair.reader.run("SELECT count(*), of_kind(k + 1) FROM t WHERE k < 2 GROUP BY k").notices == [], "the notices"
    assert scans_of(pair.reader, "mv_key") > 1, "both read the view"
    assert _foreign_locks(pair.reader) == [], "the locks beside that on the table"
