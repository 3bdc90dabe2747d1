"""A live view answers exactly after every kind of write, before a fold and after it."""

import time
from collections.abc import Iterator

import pytest

from test.session import Session
from test.views.answers import expect_answer, expect_folded, scans_of
from test.views.traffic import FORCED_VIEWS
from tools.cluster import Cluster
from tools.connection import Connection, literal
from tools.planners import STOCK, run_and_undo, set_statements
from tools.rows import FLOATS, same_rows

# The second partition has its columns in another order.
_TABLES = """
CREATE TABLE shop (id int PRIMARY KEY, town text);
CREATE TABLE sale (id int, shop int REFERENCES shop ON DELETE CASCADE ON UPDATE CASCADE, day int, amount numeric,
                   note text, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE TABLE early PARTITION OF sale FOR VALUES FROM (0) TO (5);
CREATE TABLE late (gone int, note text, amount numeric, day int NOT NULL, shop int, id int NOT NULL);
ALTER TABLE late DROP gone;
ALTER TABLE sale ATTACH PARTITION late FOR VALUES FROM (5) TO (10);
INSERT INTO shop SELECT g, 'town ' || g % 3 FROM generate_series(0, 7) g;
INSERT INTO sale SELECT g, nullif(g % 7, 6), g % 10, g % 50, 'n' || g % 4 FROM generate_series(1, 3000) g;
ANALYZE;
"""
_VIEWS = {
    "daily": "SELECT day, count(*) n, sum(amount), avg(amount), min(amount), max(note), count(DISTINCT shop) shops"
             " FROM sale GROUP BY day",
    "towns": "SELECT town, sum(amount) FROM sale LEFT JOIN shop s ON s.id = shop GROUP BY town",
    "large": "SELECT s.town, note, amount FROM sale JOIN shop s ON s.id = shop WHERE amount > 47",
}
_WRITES = {
    "insert": "INSERT INTO sale VALUES (5000, 1, 1, 48, 'new')",
    "copy": "COPY sale FROM PROGRAM 'printf \"5000,1,1,48,a\\n5001,2,7,49,b\"' (FORMAT csv)",
    "on conflict": "INSERT INTO sale VALUES (1, 1, 1, 99), (5000, 1, 1, 99)"
                   " ON CONFLICT (id, day) DO UPDATE SET amount = 98",
    "merge": "MERGE INTO sale USING (VALUES (1), (2), (5000)) v (n) ON id = n WHEN MATCHED AND id = 1 THEN DELETE"
             " WHEN MATCHED THEN UPDATE SET amount = 77 WHEN NOT MATCHED THEN INSERT VALUES (n, 3, 8, 60)",
    "a cascading delete": "DELETE FROM shop WHERE id = 2",
    "a cascading update": "UPDATE shop SET id = 20, town = 'far' WHERE id = 2",
    "straight to a partition": "UPDATE late SET amount = 49, note = 'z' WHERE id < 30",
    "rows that move": "UPDATE sale SET day = 9 - day WHERE id < 30",
    "a group that vanishes": "DELETE FROM sale WHERE day = 3",
    "a group that vanishes and returns": "DELETE FROM sale WHERE day = 3; INSERT INTO sale VALUES (1, 1, 3)",
    "the extremes": "DELETE FROM sale WHERE amount < 10 OR note = 'n3'",
    "a scale that comes and goes": "INSERT INTO sale VALUES (5000, 1, 1, 48.125); DELETE FROM sale WHERE id = 5000",
    "NaN that comes and goes": "INSERT INTO sale VALUES (5000, 1, 1, 'NaN'); DELETE FROM sale WHERE id = 5000",
    "a value out of line": "UPDATE sale SET note = (SELECT 'z' || string_agg(md5(g::text), '')"
                           " FROM generate_series(1, 999) g) WHERE id = 49;"
                           " UPDATE sale SET amount = 48 WHERE id = 49",
    "both tables": "BEGIN; INSERT INTO shop VALUES (9, 'new'); UPDATE sale SET shop = 9 WHERE id < 99;"
                   " UPDATE shop SET town = NULL WHERE id IN (1, 9); DELETE FROM sale WHERE id > 2900; COMMIT",
    "one statement": "WITH s AS (UPDATE shop SET town = 'x' RETURNING id) DELETE FROM sale WHERE id IN (TABLE s)",
    "savepoints": "BEGIN; DELETE FROM early; SAVEPOINT s; DELETE FROM late; ROLLBACK TO s; COMMIT",
    "replica mode": "SET session_replication_role = replica; DELETE FROM shop WHERE id = 1;"
                    " DELETE FROM sale WHERE id < 9",
    "users' triggers off": "ALTER TABLE late DISABLE TRIGGER USER; DELETE FROM late WHERE id < 99",
    "a new partition": "CREATE TABLE later PARTITION OF sale FOR VALUES FROM (10) TO (20) PARTITION BY LIST (day);"
                       " CREATE TABLE tenth PARTITION OF later DEFAULT; INSERT INTO sale VALUES (1, 1, 10, 48)",
}
_SPOILERS = {
    "truncate": "TRUNCATE late",
    "a truncate in place": "BEGIN; TRUNCATE late; INSERT INTO sale VALUES (1, 1, 7); REFRESH MATERIALIZED VIEW daily;"
                           " TRUNCATE late; COMMIT",
    "detach": "ALTER TABLE sale DETACH PARTITION late; DELETE FROM late",
    "attach": "CREATE TABLE more (LIKE sale); INSERT INTO more VALUES (1, 1, 15, 48);"
              " ALTER TABLE sale ATTACH PARTITION more FOR VALUES FROM (10) TO (20)",
    "all triggers off": "ALTER TABLE late DISABLE TRIGGER ALL; DELETE FROM late; ALTER TABLE late ENABLE TRIGGER ALL",
    "a rewrite of the view": "VACUUM FULL daily",
    "too long a backlog": "SET optimizer.max_backlog = 10; DELETE FROM late; RESET optimizer.max_backlog",
}
_STATE = "SELECT fresh, backlog, reason FROM optimizer.views WHERE view = 'daily'::regclass"


def _enable(connection: Connection, name: str, sql: str) -> None:
    connection.run(f"CREATE MATERIALIZED VIEW {name} AS {sql}; SELECT optimizer.enable_view('{name}', live => true)")


@pytest.fixture
def shop(cluster: Cluster, connection: Connection) -> Iterator[Connection]:
    """No folder runs, in any connection to it."""
    cluster.take_log()
    connection.run(f"{_TABLES} ALTER DATABASE scratch SET optimizer.fold_interval = 0; SET optimizer.fold_interval = 0;"
                   + set_statements(FORCED_VIEWS))
    for name, sql in _VIEWS.items():
        _enable(connection, name, sql)
    yield connection
    assert "could not be applied" not in cluster.take_log()


@pytest.mark.parametrize("write", _WRITES)
def test_a_write(shop: Connection, session: Session, write: str) -> None:
    with session.another_connection() as writer:  # It has not loaded the library.
        writer.run(_WRITES[write])
    for name, sql in _VIEWS.items():
        expect_answer(shop, sql, name, True)
        expect_folded(shop, name, sql)
        expect_answer(shop, sql, name, True)


@pytest.mark.parametrize("folds", [False, True])
@pytest.mark.parametrize("view", ["towns", "large"])
def test_a_snapshot_with_a_key_twice(shop: Connection, session: Session, view: str, folds: bool) -> None:
    """The stock planner trusts the key, so its query hides it."""
    sql = _VIEWS[view]
    shop.run("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE shop")
    with session.another_connection() as writer:
        writer.run("DELETE FROM shop WHERE id = 2")
    shop.run("SET LOCAL session_replication_role = replica")  # The foreign key would try to lock the deleted shop.
    shop.run("INSERT INTO shop VALUES (2, 'again'); INSERT INTO sale VALUES (5000, 2, 1, 49)")
    if folds:
        assert shop.run(f"SELECT optimizer.fold_view('{view}')").notices == []
    before = scans_of(shop, view)
    assert same_rows(shop.run(sql), run_and_undo(shop, sql.replace("s.id", "s.id + 0"), STOCK), FLOATS)
    assert scans_of(shop, view) > before
    shop.run("COMMIT")
    expect_answer(shop, sql, view, True)
    expect_folded(shop, view, sql)


@pytest.mark.parametrize("spoiler", _SPOILERS)
def test_stale_until_refreshed(shop: Connection, spoiler: str) -> None:
    shop.run(_SPOILERS[spoiler])
    shop.run(_WRITES["insert"])
    expect_answer(shop, _VIEWS["daily"], "daily", False)
    assert "it is stale" in shop.run("SELECT optimizer.fold_view('daily')").notices[0]
    shop.run("UPDATE sale SET amount = 1")
    assert shop.run(_STATE).rows[0][:2] == ("f", "0"), "a stale view collects no backlog"
    shop.run("REFRESH MATERIALIZED VIEW daily; DELETE FROM sale WHERE id % 3 = 0")
    expect_answer(shop, _VIEWS["daily"], "daily", True)


def test_the_bound_of_the_log_is_named(shop: Connection) -> None:
    shop.run(_SPOILERS["too long a backlog"])
    assert shop.run(_STATE).rows == [("f", "11", "it is stale until it is refreshed: its backlog has passed"
                                                 " optimizer.max_backlog, which is 10 changes")]


def test_the_view_itself_shows_its_last_fold(shop: Connection) -> None:
    before = shop.run("SELECT folded_at FROM optimizer.views WHERE view = 'daily'::regclass").text
    shop.run("DELETE FROM sale WHERE id <= 7; UPDATE sale SET id = -id WHERE id > 100")
    assert (shop.run("SELECT sum(n) FROM daily").text, shop.run(_STATE).rows) == ("3000", [("t", "7", None)])
    shop.run("SELECT optimizer.fold_view('daily')")
    assert (shop.run("SELECT sum(n) FROM daily").text, shop.run(_STATE).rows) == ("2993", [("t", "0", None)])
    assert shop.run(f"SELECT view FROM optimizer.views WHERE folded_at > '{before}' AND backlog = 0").text == "daily"


def test_folding_happens_by_itself(shop: Connection) -> None:
    shop.run("ALTER DATABASE scratch SET optimizer.fold_interval = 20; SET optimizer.fold_interval = 20")
    shop.run(_WRITES["insert"])
    for state in ("SELECT sum(backlog) = 0 FROM optimizer.views",
                  "SELECT count(*) = 0 FROM pg_stat_activity WHERE backend_type = 'optimizer folder'"):
        deadline = time.monotonic() + 60
        while shop.run(state).text != "t":
            assert time.monotonic() < deadline, state
            time.sleep(0.01)
    assert shop.run("SELECT sum(n) FROM daily").text == "3001"


def test_a_large_backlog_sends_readers_to_the_tables(shop: Connection) -> None:
    sql = "SELECT day, count(*) FROM sale GROUP BY day"
    shop.run(f"RESET optimizer.force_rules; PREPARE p AS {sql}; {_WRITES['insert']}")
    expect_answer(shop, sql, "daily", True, "EXECUTE p")
    shop.run("UPDATE sale SET amount = amount + 1")
    expect_answer(shop, sql, "daily", False, "EXECUTE p")
    reasons = shop.run(f"SELECT reason FROM optimizer.explain_views({literal(sql)})").first_column
    assert reasons[0] == "applying its backlog would take longer than reading the tables"
    shop.run("SELECT optimizer.fold_view('daily')")
    expect_answer(shop, sql, "daily", True, "EXECUTE p")


def test_wide_changes_and_hard_joins_count_as_a_large_backlog(shop: Connection) -> None:
    joins = "".join(f" LEFT JOIN shop s{i} ON s{i}.id = shop + {i}" for i in range(5))
    _enable(shop, "star", f"SELECT shop, s4.town, count(*), max(note) FROM sale {joins} GROUP BY 1, 2")
    sql = "SELECT shop, count(*) FROM sale GROUP BY shop"
    shop.run("RESET optimizer.force_rules")
    for write in ("UPDATE shop SET town = 'x' WHERE id = 1", "UPDATE sale SET note = repeat('x', 999999) WHERE id = 1"):
        expect_answer(shop, sql, "star", True)
        shop.run(write)
        expect_answer(shop, sql, "star", False)
        shop.run("SELECT optimizer.fold_view('star')")


def test_a_reader_gives_up_on_changes_that_take_far_longer_than_estimated(shop: Connection) -> None:
    shop.run("""CREATE TABLE job AS SELECT g % 3 AS kind, 1 AS rounds FROM generate_series(1, 30000) g; ANALYZE job;
        CREATE FUNCTION spin(rounds int) RETURNS int IMMUTABLE COST 1 LANGUAGE plpgsql
        AS 'BEGIN FOR i IN 1..rounds LOOP END LOOP; RETURN rounds; END'""")
    sql = "SELECT kind, sum(spin(rounds)) FROM job GROUP BY kind"
    _enable(shop, "spins", sql)
    shop.run("RESET optimizer.force_rules; INSERT INTO job VALUES (1, 2)")
    expect_answer(shop, sql, "spins", True)
    # These rows come and go, so only the log has them. Their calls would take minutes.
    shop.run("INSERT INTO job SELECT g, 2e9 FROM generate_series(1, 9) g; DELETE FROM job WHERE rounds = 2e9")
    shop.run("SET statement_timeout = '20s'")
    expect_answer(shop, sql, "spins", False)
    reasons = shop.run(f"SELECT reason FROM optimizer.explain_views({literal(sql)}) WHERE view = 'spins'::regclass")
    assert reasons.text == "applying its backlog would take longer than reading the tables"


def test_a_left_join_does_not_count_all_matches_of_a_large_parent(shop: Connection) -> None:
    shop.run("""CREATE TABLE visit AS SELECT CASE WHEN g % 2 = 0 THEN 1 ELSE g END AS shop, g AS id
                FROM generate_series(1, 40000) g; CREATE INDEX ON visit (shop); ANALYZE visit""")
    sql = "SELECT town, count(v.id) FROM shop s LEFT JOIN visit v ON v.shop = s.id GROUP BY town"
    _enable(shop, "visits", sql)
    shop.run("INSERT INTO visit VALUES (1, 0)")
    expect_answer(shop, sql, "visits", True)
    read = ("SELECT pg_stat_get_xact_tuples_returned('visit'::regclass)"
            " + pg_stat_get_xact_tuples_returned('visit_shop_idx'::regclass)")
    before = int(shop.run(f"BEGIN; {read}").text)
    shop.run(sql)
    assert int(shop.run(read).text) - before < 100


def test_a_reader_steps_over_an_open_load(shop: Connection, other: Connection) -> None:
    other.run("BEGIN; INSERT INTO sale SELECT g, 1, 1, 1 FROM generate_series(5001, 9000) g")
    entries = "SELECT pg_stat_get_xact_tuples_returned('optimizer.live_log_view_writer_idx'::regclass)"
    shop.run(f"{_WRITES['insert']}; COMMIT; BEGIN")
    before = int(shop.run(entries).text)
    shop.run(_VIEWS["daily"])
    assert 0 < int(shop.run(entries).text) - before < 10


def test_a_refresh_that_no_event_trigger_sees(shop: Connection, cluster: Cluster) -> None:
    shop.run(f"""CREATE UNIQUE INDEX ON daily (day); {_WRITES['insert']};
                 ALTER EVENT TRIGGER optimizer_note_refresh DISABLE; REFRESH MATERIALIZED VIEW CONCURRENTLY daily""")
    expect_answer(shop, _VIEWS["daily"], "daily", False)
    assert "lacks a row that its ledger has" in cluster.take_log()


@pytest.mark.parametrize("timing", ["BEFORE", "AFTER"])
def test_a_trigger_sees_the_rows_that_are_not_logged_yet(shop: Connection, timing: str) -> None:
    shop.run(f"""
        CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$
        DECLARE n bigint := (SELECT count(*) FROM sale);
        BEGIN RAISE NOTICE '%', n; PERFORM optimizer.fold_view('daily'); RETURN new; END $$;
        CREATE TRIGGER a {timing} INSERT ON sale FOR EACH ROW EXECUTE FUNCTION tell()""")
    notices = shop.run("INSERT INTO sale VALUES (5000, 1, 1, 0), (5001, 1, 1, 0)").notices
    assert [each for each in notices if each.isdigit()] == (["3000", "3001"] if timing == "BEFORE" else ["3002"] * 2)
    expect_folded(shop, "daily", _VIEWS["daily"])


def test_an_expression_that_fails_on_a_pending_row(shop: Connection) -> None:
    _enable(shop, "shares", "SELECT day, sum(100 / (amount + 1)) FROM sale GROUP BY day")
    sql = "SELECT sum(100 / (amount + 1)) FROM sale WHERE day = 2"
    shop.run("INSERT INTO sale VALUES (5000, 1, 1, -1)")
    expect_answer(shop, sql, "shares", False)
    assert shop.attempt("SELECT optimizer.fold_view('shares')").error == "division by zero"
    shop.run("DELETE FROM sale WHERE id = 5000; SELECT optimizer.fold_view('shares')")
    expect_answer(shop, sql, "shares", True)


def test_a_vanished_group_cannot_fail_the_query(shop: Connection) -> None:
    shop.run("DELETE FROM sale WHERE day = 3")
    expect_answer(shop, "SELECT count(*) FROM sale WHERE 9 / (day - 3) > 1", "daily", True)


@pytest.mark.parametrize("sql", [
    "SELECT count(*), sum(amount), max(id) FROM sale WHERE day = 3",
    "SELECT DISTINCT shop, note FROM sale WHERE day < 4",
    "SELECT shop, day, sum(amount) / count(*) FROM sale GROUP BY 1, 2 HAVING count(*) > 42",
    "SELECT s.id, s.town, count(sale.id) FROM shop s LEFT JOIN sale ON s.id = shop AND day = 3 GROUP BY s.id",
    "SELECT shop, avg(amount::float8), bool_or(day = 3), count(*) FILTER (WHERE day = 3) FROM sale GROUP BY shop",
    "SELECT a.town, count(*) FROM shop a JOIN shop b ON a.town = b.town GROUP BY 1",
    "SELECT point(day, 1), amount FROM sale WHERE id < 99",
])
def test_other_definitions(shop: Connection, sql: str) -> None:
    _enable(shop, "other", sql)
    shop.run("SELECT optimizer.disable_view(view) FROM optimizer.views WHERE view <> 'other'::regclass")
    for write in ("a group that vanishes", "both tables", "a cascading update", "rows that move"):
        shop.run(_WRITES[write])
        expect_answer(shop, sql, "other", True)
        expect_folded(shop, "other", sql)


def test_a_group_shows_a_key_that_it_still_has(shop: Connection) -> None:
    shop.run("INSERT INTO sale VALUES (5000, 1, 1, 70.0)")
    sql = "SELECT amount, amount * interval '1 day' AS span, count(*) FROM sale GROUP BY 1, 2"
    _enable(shop, "amounts", sql)
    shop.run("INSERT INTO sale VALUES (5001, 1, 1, 70.00); DELETE FROM sale WHERE id = 5000")
    expect_folded(shop, "amounts", sql)


def test_the_indexes_of_the_view_are_kept(shop: Connection) -> None:
    shop.run("CREATE UNIQUE INDEX ON daily (day); CREATE INDEX ON daily (n); SET enable_seqscan = off;"
             f"{_WRITES['a group that vanishes and returns']}; SELECT optimizer.fold_view('daily')")
    assert shop.run("SELECT day FROM daily WHERE n = 1").text == "3"
    shop.run(f"{_WRITES['insert']}; REFRESH MATERIALIZED VIEW CONCURRENTLY daily; {_WRITES['rows that move']}")
    expect_folded(shop, "daily", _VIEWS["daily"])


@pytest.mark.parametrize("sql, reason", [
    ("SELECT day, rank() OVER (ORDER BY day) FROM sale", "it does more than filter, join and group tables"),
    ("SELECT count(*) FROM sale FULL JOIN shop s ON s.id = shop", "it does more than filter, join and group tables"),
    ("SELECT day FROM sale WHERE amount > (SELECT max(id) FROM shop)", "it has a subquery"),
    ("SELECT count(*) FROM ONLY shop", "it reads a table with ONLY"),
    ("SELECT day, count(*) FROM sale GROUP BY ROLLUP (day)", "it has grouping sets"),
    ("SELECT count(*) FROM sale GROUP BY to_tsvector('simple', note)",
     "it groups by a value of type tsvector, which cannot be hashed"),
])
def test_refusals(shop: Connection, sql: str, reason: str) -> None:
    shop.run(f"CREATE MATERIALIZED VIEW other AS {sql}")
    refusal = shop.attempt("SELECT optimizer.enable_view('other', live => true)").error
    assert refusal == f'materialized view "other" cannot be tracked: {reason}'
    assert shop.attempt("SELECT optimizer.fold_view('other')").error == 'materialized view "other" is not live'


def test_nothing_is_left_behind(shop: Connection) -> None:
    shop.run(f"{_WRITES['both tables']}; DROP MATERIALIZED VIEW towns;"
             " SELECT optimizer.disable_view('large'), optimizer.enable_view('daily')")
    left = " UNION ALL ".join(f"SELECT view::text FROM optimizer.live_{name}" for name in ("views", "log", "ledger"))
    assert shop.run(f"{left} UNION ALL SELECT tgname FROM pg_trigger WHERE tgname LIKE '%log_change%'").rows == []
    shop.run(_WRITES["insert"])
    expect_answer(shop, _VIEWS["daily"], "daily", False)


def test_tiles(shop: Connection) -> None:
    sql = "SELECT town, day, avg(amount), max(amount) FROM sale JOIN shop s ON s.id = shop GROUP BY 1, 2"
    shop.run("SELECT optimizer.create_lattice('l', 'SELECT 1 FROM sale JOIN shop s ON s.id = shop');"
             f"SELECT optimizer.build_tiles('l', '1MB', ARRAY[{literal(sql)}], live => true)")
    for write in ("both tables", "a cascading delete"):
        shop.run(_WRITES[write])
        expect_answer(shop, sql, "l_tile_1", True)
        shop.run("SELECT optimizer.refresh_tiles('l')")
