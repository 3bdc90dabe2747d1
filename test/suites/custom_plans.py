"""Under autopilot, each class of a prepared statement's values gets its variant or custom plans, as suits it."""

from collections.abc import Iterator
from itertools import product

import pytest

from test import pilots
from tools.cluster import Cluster
from tools.connection import Connection
from tools.planners import STOCK

# Fleet 9 has the first five pings. The vans grow with the ids, so the first ping of a late van is found last.
_PINGS = """CREATE TABLE ping AS SELECT g AS id, CASE WHEN g <= 5 THEN 9 ELSE g % 3 END AS fleet, g / 2 AS van,
              'n' || g AS name FROM generate_series(1, 60000) g;
            ALTER TABLE ping ADD PRIMARY KEY (id); CREATE INDEX ON ping (fleet); CREATE INDEX ON ping (van);
            CREATE INDEX ON ping (name text_pattern_ops); ANALYZE ping"""
_COUNT = "SELECT count(*) FROM ping WHERE fleet = $1"
_WARM = 10  # The server takes five executions, and the class's fifth is none of those that are planned in any case.


@pytest.fixture
def connection(cluster: Cluster) -> Iterator[Connection]:
    pilots.create_database(cluster)
    with pilots.connect(cluster) as connection:
        connection.run(_PINGS)
        yield connection


def _is_generic_after(connection: Connection, sql: str, values: str, rows: str, times: int = _WARM) -> bool:
    if not connection.run("SELECT FROM pg_prepared_statements").rows:
        connection.run(f"PREPARE ours AS {sql}")
    assert pilots.repeat(connection, f"EXECUTE ours ({values})", times) == [(rows,)]
    return "$1" in connection.run(f"EXPLAIN EXECUTE ours ({values})").text


def test_a_small_tenant_is_spared_planning(connection: Connection) -> None:
    assert _is_generic_after(connection, _COUNT, "9", "5")


@pytest.mark.parametrize("setting", ["optimizer.autopilot = off", "plan_cache_mode = force_custom_plan"])
def test_a_setting_leaves_the_choice_to_the_server(connection: Connection, setting: str) -> None:
    connection.run(f"SET {setting}")
    assert not _is_generic_after(connection, _COUNT, "9", "5")


def test_a_costly_variant_gets_no_chance(connection: Connection) -> None:
    sql = f"{_COUNT} AND name LIKE $2"
    assert not _is_generic_after(connection, sql, "1, 'n59998%'", "1", times=7)
    assert _is_generic_after(connection, sql, "9, '%'", "5", times=5)


def test_a_slow_variant_is_given_up(connection: Connection) -> None:
    connection.run("""CREATE FUNCTION slow(int) RETURNS bool STABLE LANGUAGE plpgsql COST 1
                      AS $$ BEGIN RETURN md5(repeat('x', 500)) > ''; END $$""")
    sql = "SELECT id FROM ping WHERE slow(id) AND fleet = $1 AND van >= $2 ORDER BY id LIMIT 1"
    assert _is_generic_after(connection, sql, "1, 29990", "59980", times=7)
    assert not _is_generic_after(connection, sql, "1, 29990", "59980", times=2)


def test_the_generic_plan_shows_its_true_cost(connection: Connection) -> None:
    if int(connection.run("SHOW server_version_num").text) < 160000:
        pytest.skip("needs EXPLAIN (GENERIC_PLAN)")
    plan = connection.run(f"EXPLAIN (GENERIC_PLAN) {_COUNT}").text
    connection.run("SET optimizer.autopilot = off")
    assert plan == connection.run(f"EXPLAIN (GENERIC_PLAN) {_COUNT}").text


def test_a_function_reads_and_writes_the_stock_planners_rows(cluster: Cluster, connection: Connection) -> None:
    connection.run("""CREATE FUNCTION move(f int, v int) RETURNS text LANGUAGE plpgsql AS $$
                      DECLARE moved bigint; c refcursor; last int; BEGIN
                        UPDATE ping SET name = name || '+' WHERE fleet = f AND id < 90 AND (v IS NULL OR van = v);
                        GET DIAGNOSTICS moved = ROW_COUNT;
                        OPEN c SCROLL FOR SELECT id FROM ping WHERE fleet = f AND name LIKE '%+' AND id < 90 ORDER BY 1;
                        FETCH LAST FROM c INTO last; FETCH PRIOR FROM c INTO last; CLOSE c;
                        RETURN concat(moved, ' ', last); END $$""")
    sql = "SELECT move((ARRAY[0, 1, 9])[1 + g % 3], nullif(g % 40, 39)) FROM generate_series(1, 120) g"
    with pilots.connect(cluster, STOCK) as stock:
        expected = stock.run(f"BEGIN; {sql}").rows
        stock.run("ROLLBACK")
    assert connection.run(sql).rows == expected


def _tuples_scanned_by(connection: Connection, sql: str) -> int:
    counter = "SELECT seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = 'ping'"
    connection.run("BEGIN")
    before = int(connection.run(counter).text)
    connection.run(sql)
    scanned = int(connection.run(counter).text) - before
    connection.run("COMMIT")
    return scanned


def test_a_cursor_that_may_scroll_keeps_its_indexes(connection: Connection) -> None:
    connection.run("""CREATE FUNCTION first(v int) RETURNS int LANGUAGE plpgsql AS $$
                      DECLARE c refcursor; found_id int; BEGIN
                        OPEN c FOR SELECT id FROM ping WHERE v IS NULL OR van = v OR id = v;
                        FETCH c INTO found_id; CLOSE c; RETURN found_id; END $$""")
    assert _tuples_scanned_by(connection, "SELECT first(g) FROM generate_series(100, 130) g") == 0


def test_a_function_keeps_its_indexes_in_a_parallel_query(connection: Connection) -> None:
    connection.run("""CREATE FUNCTION pings(v int, i int) RETURNS bigint STABLE PARALLEL SAFE LANGUAGE plpgsql AS $$
                      DECLARE n bigint; BEGIN
                        SELECT count(*) INTO n FROM ping WHERE (v IS NULL OR van = v) AND (i IS NULL OR id = i);
                        RETURN n; END $$;
                      CREATE TABLE van AS SELECT generate_series(1, 30) AS id; ANALYZE van;
                      ALTER TABLE van SET (parallel_workers = 1);
                      SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET max_parallel_workers = 0;
                      SET max_parallel_workers_per_gather = 1""")
    sql = "SELECT id FROM van WHERE pings(id, NULL) = 2"
    assert "Gather" in connection.run(f"EXPLAIN {sql}").text
    connection.run(sql)
    assert _tuples_scanned_by(connection, sql) == 0


@pytest.mark.parametrize("month", ["$1", "coalesce($1, month)"])
def test_a_pruned_partition_stays_unlocked(connection: Connection, month: str) -> None:
    connection.run("CREATE TABLE trip (month int, van int) PARTITION BY LIST (month)")
    for each in range(12):
        connection.run(f"CREATE TABLE trip_{each} PARTITION OF trip FOR VALUES IN ({each})")
    connection.run(f"""INSERT INTO trip SELECT g % 12, g FROM generate_series(1, 60000) g; ANALYZE trip;
                      PREPARE ours (int, int) AS SELECT count(*) FROM trip
                      WHERE month = {month} AND ($2 IS NULL OR van = $2); EXECUTE ours (NULL, 13)""")
    assert pilots.repeat(connection, "EXECUTE ours (1, 13)", _WARM) == [("1",)]
    connection.run("BEGIN; EXECUTE ours (1, 13)")
    locked = "SELECT relname FROM pg_locks JOIN pg_class c ON c.oid = relation WHERE relname LIKE 'trip_%'"
    assert connection.run(f"{locked} AND pid = pg_backend_pid()").rows == [("trip_1",)]


def test_a_small_tenant_is_spared_planning_where_no_partition_can_be_pruned(connection: Connection) -> None:
    connection.run("""CREATE TABLE trip (LIKE ping INCLUDING INDEXES) PARTITION BY RANGE (id);
        CREATE TABLE early PARTITION OF trip FOR VALUES FROM (0) TO (30000);
        CREATE TABLE late PARTITION OF trip DEFAULT; INSERT INTO trip TABLE ping; ANALYZE trip""")
    assert _is_generic_after(connection, "SELECT sum(id) FROM trip WHERE fleet = $1", "9", "15")


def test_a_variant_recovers_from_one_long_execution(connection: Connection) -> None:
    connection.run("""CREATE FUNCTION toil(int) RETURNS bool STABLE LANGUAGE plpgsql COST 1
                      AS $$ BEGIN RETURN md5(repeat('x', $1)) > ''; END $$""")
    sql = f"{_COUNT} AND van = $2 AND toil($3 + id)"
    assert _is_generic_after(connection, sql, "1, 500, 0", "1", times=9)
    assert not _is_generic_after(connection, sql, "1, 500, 30000000", "1", times=1)
    assert _is_generic_after(connection, sql, "1, 500, 0", "1", times=2)


def test_values_without_a_class_are_spared_planning(connection: Connection) -> None:
    switches = " AND ".join(f"(${i}::text IS NULL OR name <> ${i})" for i in range(2, 8))
    connection.run(f"PREPARE ours AS SELECT count(*) FROM ping WHERE van = $1 AND {switches}")
    *patterns, last = (", ".join(values) for values in product(["'x'", "NULL"], repeat=6))
    for pattern in patterns[:40]:
        connection.run(f"EXECUTE ours (7, {pattern})")
    assert _is_generic_after(connection, "", f"7, {last}", "2", times=7)


def test_a_guarded_cast_keeps_the_servers_custom_plans(connection: Connection) -> None:
    sql = "SELECT count(*) FROM ping WHERE $1::text IS NULL OR name = $1 OR ($1 ~ '^[0-9]+$' AND id = $1::int)"
    assert not _is_generic_after(connection, sql, "'n7'", "1", times=14)


def test_planning_for_values_fails_no_guarded_expression(connection: Connection) -> None:
    connection.run("""CREATE FUNCTION share(f int, d int) RETURNS bigint STABLE LANGUAGE sql AS
      'SELECT CASE WHEN d = 0 THEN 0 ELSE (SELECT count(*) FROM ping WHERE fleet = f AND van > 100 / d) END'""")
    assert connection.run("SELECT share(9, 0)").text == "0"


def test_a_variant_is_kept_while_an_index_is_too_new_to_use(connection: Connection) -> None:
    connection.run("""ALTER TABLE ping ADD note int, SET (fillfactor = 50); CLUSTER ping USING ping_pkey; BEGIN;
                      UPDATE ping SET note = 1 WHERE id = 1; CREATE INDEX notes ON ping (note)""")
    assert connection.run("SELECT indcheckxmin FROM pg_index WHERE indexrelid = 'notes'::regclass").text == "t"
    connection.run(f"SET optimizer.bypass = off; SET plan_cache_mode = force_generic_plan; PREPARE ours AS {_COUNT}")
    planned = "SELECT sum(statements) FROM optimizer.stats"
    counts = [int(connection.run(f"{'EXECUTE ours (9);' * times} {planned}").text) for times in (1, 1, 9)]
    assert counts[2] - counts[1] == counts[1] - counts[0]


@pytest.mark.parametrize("rest, good, bad", [
    ("WHERE fleet = $1 AND CASE WHEN id < 0 THEN 100 / coalesce($2, id) > 0 ELSE true END", "9, 1", "9, 0"),
    ("FULL JOIN (VALUES (1)) v (n) ON id = coalesce($2, n) WHERE fleet = $1 OR n = 7", "9, NULL", "9, 1"),
    ("WHERE fleet = $1 AND CASE WHEN id < 0 THEN only_one(coalesce($2, id)) ELSE true END", "9, 1", "9, 0")])
def test_a_custom_plan_of_ours_adds_no_error(connection: Connection, rest: str, good: str, bad: str) -> None:
    connection.run(f"""CREATE FUNCTION only_one(n int) RETURNS bool IMMUTABLE LANGUAGE plpgsql
                         AS 'BEGIN CASE n WHEN 1 THEN RETURN true; END CASE; END';
                       PREPARE ours (int, int) AS SELECT count(*) FROM ping {rest}""")
    pilots.repeat(connection, f"EXECUTE ours ({good})", _WARM)
    assert connection.run("SELECT generic_plans > 0 FROM pg_prepared_statements").text == "t"
    assert pilots.repeat(connection, f"EXECUTE ours ({bad})", 40) == [("5",)]


def test_a_custom_plan_keeps_its_locks(connection: Connection) -> None:
    connection.run("""CREATE TABLE depot AS SELECT generate_series(1, 9000) AS n; ANALYZE depot;
        CREATE FUNCTION depots(int) RETURNS SETOF int STABLE COST 1 ROWS 1 LANGUAGE sql AS 'SELECT n FROM depot';
        PREPARE ours (int, int) AS SELECT count(*) FROM ping,
          depots(CASE WHEN 1 / $2 > 0 THEN 1 ELSE random()::int END) n WHERE fleet = $1 AND id = n""")
    for _ in range(_WARM):
        connection.run("BEGIN; EXECUTE ours (9, 1)")
        assert connection.run("SELECT FROM pg_locks WHERE relation = 'depot'::regclass; ROLLBACK").rows


def test_a_variant_that_is_planned_again_takes_no_values(connection: Connection) -> None:
    connection.run("""CREATE TABLE fleet (id int PRIMARY KEY); INSERT INTO fleet SELECT generate_series(0, 9);
        ALTER TABLE ping ADD FOREIGN KEY (fleet) REFERENCES fleet; ANALYZE;
        SET optimizer.bypass = off; SET plan_cache_mode = force_generic_plan;
        PREPARE ours (int, int) AS SELECT count(*) FROM ping JOIN fleet f ON f.id = fleet
          WHERE fleet = $1 AND CASE WHEN ping.id < 0 THEN 100 / $2 > 0 ELSE true END""")
    assert connection.run("EXECUTE ours (9, 0)").text == "5"
    connection.run("BEGIN ISOLATION LEVEL REPEATABLE READ; INSERT INTO fleet VALUES (10)")
    assert connection.run("EXECUTE ours (9, 0)").text == "5"
