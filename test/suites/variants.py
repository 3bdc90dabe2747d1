"""A generic plan picks a variant by its parameters, and each variant has the stock planner's rows."""

from collections.abc import Iterator

import pytest

from test.differential import assert_same_rows
from test.session import Session
from test.stage import Stage
from tools.connection import Connection
from tools.planners import OURS, STOCK, run_and_undo

# Fleets 0 to 2 have nearly all pings, and fleet 9 has the first five.
_SETUP = [
    """CREATE TABLE ping AS SELECT g AS id, CASE WHEN g <= 5 THEN 9 ELSE g % 3 END AS fleet, nullif(g % 5000, 0) AS van,
       (g % 7)::text AS day FROM generate_series(1, 30000) g""",
    "ALTER TABLE ping ADD PRIMARY KEY (id); CREATE INDEX by_fleet ON ping (fleet); CREATE INDEX by_van ON ping (van)",
    "ANALYZE",
    "SET max_parallel_workers_per_gather = 0",
    "SET plan_cache_mode = force_generic_plan",
]
_NEWEST = "SELECT id FROM ping WHERE fleet = $1 ORDER BY id DESC LIMIT 3"
_OPTIONAL = "SELECT count(*) FROM ping WHERE $1 IS NULL OR van = $1"


@pytest.fixture(params=["off", "on"], ids=["no bypass", "bypass"])
def connection(stage: Stage[Session], request: pytest.FixtureRequest) -> Iterator[Connection]:
    connection = stage.after(_SETUP).connection
    connection.run(f"BEGIN; SET LOCAL optimizer.bypass = {request.param}")
    yield connection
    connection.run("ROLLBACK; DEALLOCATE ALL")


def _plan(connection: Connection, types: str, sql: str, values: str) -> str:
    """Prepares the statement unless it has been, checks its rows for these values, and returns its plan for them."""
    if not connection.run("SELECT FROM pg_prepared_statements").rows:
        connection.run(f"PREPARE ours ({types}) AS {sql}")
    ours = connection.run(f"EXECUTE ours ({values})")
    with_stock = f"SET LOCAL optimizer.enabled = off; PREPARE stock ({types}) AS {sql}; EXECUTE stock ({values})"
    assert_same_rows(connection.run(with_stock), ours)
    connection.run("DEALLOCATE stock; SET LOCAL optimizer.enabled = on")
    return connection.run(f"EXPLAIN EXECUTE ours ({values})").text


def _plannings(connection: Connection) -> int:
    return int(connection.run("SELECT sum(statements) FROM optimizer.stats").text)


@pytest.mark.parametrize("types, condition, given, absent", [
    ("int", "$1 IS NULL OR van = $1", "7", "NULL"),
    ("int", "van = coalesce($1, van)", "7", "NULL"),
    ("int", "$1 = 0 OR van = $1", "7", "0"),
    ("text", "$1 = '' OR van = $1::int", "'7'", "''"),
    ("int", "NOT ($1 IS NOT NULL AND van <> $1)", "7", "NULL"),
    ("int[]", "coalesce(cardinality($1), 0) = 0 OR van = ANY ($1)", "'{7,8}'", "'{}'"),
    ("bool, int", "CASE WHEN $1 THEN van = $2 ELSE true END", "true, 7", "NULL, 7"),
    ("text, int", "CASE $1 WHEN 'van' THEN van = $2 WHEN 'day' THEN day = $2::text END", "'van', 7", "'day', 3")])
def test_an_optional_filter_uses_its_index(connection: Connection, types: str, condition: str, given: str,
                                           absent: str) -> None:
    sql = f"SELECT count(*), sum(id) FROM ping WHERE {condition}"
    assert "Index Cond: (van" not in _plan(connection, types, sql, absent)
    assert "Index Cond: (van" in _plan(connection, types, sql, given)


def test_a_parameter_chooses_the_order(connection: Connection) -> None:
    sql = "SELECT id FROM ping ORDER BY CASE WHEN $1 = 'van' THEN van END, CASE WHEN $1 = 'id' THEN id END, id LIMIT 3"
    assert "by_van" in _plan(connection, "text", sql, "'van'")
    assert "ping_pkey" in _plan(connection, "text", sql, "'id'")


@pytest.mark.parametrize("type", ["int", "bigint"])
def test_large_and_small_values_get_their_own_plans(connection: Connection, type: str) -> None:
    assert "Backward using ping_pkey" in _plan(connection, type, _NEWEST, "1")
    assert "Backward using ping_pkey" not in _plan(connection, type, _NEWEST, "9")


def test_so_do_those_of_a_setting(connection: Connection) -> None:
    connection.run("ALTER TABLE ping ENABLE ROW LEVEL SECURITY;"
                   " CREATE POLICY own ON ping USING (fleet = current_setting('app.fleet')::int);"
                   " SET LOCAL role = pg_read_all_data; SET LOCAL app.fleet = 1;"
                   " PREPARE ours (int) AS SELECT id FROM ping WHERE id > $1 ORDER BY id DESC LIMIT 3")
    assert "Backward using ping_pkey" in connection.run("EXPLAIN EXECUTE ours (0)").text
    connection.run("SET LOCAL app.fleet = 9")
    assert "Backward using ping_pkey" not in connection.run("EXPLAIN EXECUTE ours (0)").text
    assert connection.run("EXECUTE ours (0)").first_column == ["5", "4", "3"]


def test_a_class_is_planned_once_and_keeps_no_value(connection: Connection) -> None:
    connection.run(f"PREPARE ours (int) AS {_NEWEST}; EXECUTE ours (0); EXECUTE ours (9)")
    start = _plannings(connection)
    asking = _plannings(connection) - start
    newest = [connection.run(f"EXECUTE ours ({fleet})").first_column[:1] for fleet in (0, 1, 2, 9, 10, "NULL")]
    assert newest == [["30000"], ["29998"], ["29999"], ["5"], [], []]
    assert _plannings(connection) == start + 2 * asking


def test_variants_go_with_their_plan(connection: Connection) -> None:
    connection.run(f"PREPARE ours (int) AS {_OPTIONAL}")
    assert "by_van" in connection.run("EXPLAIN EXECUTE ours (7)").text
    connection.run("DROP INDEX by_van")
    assert connection.run("EXECUTE ours (7)").text == "6"


def test_more_classes_than_there_is_room_for(connection: Connection) -> None:
    tests = " AND ".join(f"(${bit + 1} IS NULL OR id / {2 ** bit} % 2 = 0)" for bit in range(6))
    connection.run(f"PREPARE ours ({', '.join(['int'] * 6)}) AS SELECT count(*) FROM ping WHERE id <= 64 AND {tests}")
    for given in range(64):
        values = ", ".join("1" if given >> bit & 1 else "NULL" for bit in range(6))
        assert connection.run(f"EXECUTE ours ({values})").text == str(64 >> given.bit_count())


def test_a_value_is_not_tried_where_it_could_fail(connection: Connection) -> None:
    sql = "SELECT count(*) FROM ping WHERE fleet = $1 AND id > 1000 + 100 / ($1 - 77) + van"
    assert "ping" in _plan(connection, "int", sql, "77")


def test_writes_and_functions_have_variants(connection: Connection) -> None:
    sql = """CREATE FUNCTION move(wanted int) RETURNS SETOF int LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY
               UPDATE ping SET day = 'moved' WHERE id < 20 AND (wanted IS NULL OR van = wanted) RETURNING id; END $$;
             SELECT van, count(*) FROM unnest('{3,NULL,4}'::int[]) van, move(van) GROUP BY 1"""
    assert_same_rows(run_and_undo(connection, sql, STOCK), run_and_undo(connection, sql, OURS))


def test_the_adaptive_setting_turns_them_off(connection: Connection) -> None:
    connection.run("SET LOCAL optimizer.adaptive = off")
    assert "Index Cond" not in _plan(connection, "int", _OPTIONAL, "7")


def test_a_cursor_that_scrolls_keeps_a_plan_that_can(connection: Connection) -> None:
    sql = """CREATE FUNCTION there_and_back(v int) RETURNS bool LANGUAGE plpgsql AS $$
             DECLARE c refcursor; first int; again int; BEGIN
               OPEN c FOR SELECT id FROM ping WHERE v IS NULL OR van = v OR id = v;
               FETCH c INTO first; MOVE c; FETCH PRIOR FROM c INTO again; RETURN first = again; END $$;
             SELECT there_and_back(7)"""
    assert connection.run(sql).text == "t"


@pytest.mark.parametrize("types, rest, values", [
    ("int", "WHERE $1 IS NULL OR CASE $1 WHEN length(ARRAY[van]::text[]::text) THEN true END", "4"),
    ("bigint[]", "WHERE $1 IS NULL OR CASE $1 WHEN ARRAY[van]::bigint[] THEN true END", "'{7}'"),
    ("int", "FULL JOIN (VALUES (1), (2)) v (n) ON coalesce($1, id) = n", "1"),
    ("bool", "WHERE id < 0 AND van > 100 / CASE WHEN $1 THEN 0 ELSE 1 END + fleet", "true")])
def test_setting_a_switch_changes_no_row_and_adds_no_error(connection: Connection, types: str, rest: str,
                                                           values: str) -> None:
    for _ in range(2):
        assert "ping" in _plan(connection, types, f"SELECT count(*) FROM ping {rest}", values)


def test_the_operand_of_a_case_stays_out_of_a_json_constructor(connection: Connection) -> None:
    if int(connection.run("SHOW server_version_num").text) < 160000:
        pytest.skip("needs SQL/JSON")
    test = "$1 IS NULL OR CASE $1 WHEN json_object('a': van RETURNING text) THEN true END"
    assert "ping" in _plan(connection, "text", f"SELECT count(*) FROM ping WHERE {test}", "'x'")


def test_a_range_between_parameters_may_hold_every_row(connection: Connection) -> None:
    sql = "SELECT * FROM ping WHERE van / 2 BETWEEN $1 AND $2 ORDER BY id LIMIT 10"
    assert "ping_pkey" in _plan(connection, "int, int", sql, "0, 5000")


def test_a_variant_goes_with_a_function_that_only_it_has_called(connection: Connection) -> None:
    base = "CREATE OR REPLACE FUNCTION base() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT {}'"
    connection.run(f"""{base.format(3)}; CREATE FUNCTION top(b bool) RETURNS int IMMUTABLE STRICT LANGUAGE sql
                         AS 'SELECT CASE WHEN b THEN base() ELSE 0 END';
                       PREPARE p (bool) AS SELECT count(*) FROM ping WHERE ($1 OR van > 5) AND id <= top($1)""")
    assert connection.run("EXECUTE p (true)").text == "3"
    assert connection.run(f"{base.format(7)}; EXECUTE p (true)").text == "7"


def test_a_switch_makes_no_other_expression_a_key_of_a_rollup(connection: Connection) -> None:
    connection.run("""PREPARE p (int) AS SELECT coalesce($1, van), $1, coalesce($1, van) + 1 FROM ping
                      WHERE van = coalesce($1, van) GROUP BY ROLLUP (1) ORDER BY 1""")
    assert connection.run("EXECUTE p (2)").rows == [("2", "2", "3"), (None, "2", None)]


def test_a_switch_merges_no_two_keys_of_a_rollup(connection: Connection) -> None:
    _plan(connection, "int", """SELECT k, m + 1, count(*) FROM (SELECT coalesce($1, fleet) k, fleet m FROM ping
                                WHERE id < 6) s WHERE $1 IS NULL OR m > $1 GROUP BY ROLLUP (k, m)""", "NULL")
    assert connection.run("EXECUTE ours (NULL)").rows.count(("9", None, "5")) == 1


def test_a_variant_spares_no_role_the_check_of_a_function(connection: Connection) -> None:
    connection.run("""CREATE FUNCTION top(b bool) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN 3; END';
                      REVOKE ALL ON FUNCTION top FROM public;
                      PREPARE p (bool) AS SELECT count(*) FROM ping WHERE ($1 OR van > 5) AND id <= top($1)""")
    assert connection.run("EXECUTE p (true)").text == "3"
    assert connection.attempt("SET LOCAL ROLE pg_read_all_data; EXECUTE p (true)").sqlstate == "42501"


def test_a_variant_meets_a_new_constraint_of_a_domain(connection: Connection) -> None:
    connection.run("""CREATE DOMAIN small AS int;
        CREATE FUNCTION pick(b bool, n int) RETURNS int IMMUTABLE LANGUAGE sql
          AS 'SELECT CASE WHEN b AND b THEN n::small::int END';
        PREPARE p (bool) AS SELECT count(*) FROM ping WHERE pick($1 OR van IN (SELECT 1), id) > 0""")
    assert connection.run("EXECUTE p (true)").text == "30000"
    connection.run("ALTER DOMAIN small ADD CHECK (VALUE < 9)")
    assert connection.attempt("EXECUTE p (true)").sqlstate == "23514"
