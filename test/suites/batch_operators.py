"""The batch operators as executor nodes: on every layout of rows, in their memory, and beside the server's nodes."""

import re
from collections.abc import Iterator

import pytest

from test.batches import assert_same_in_batches
from test.differential import FORCED_BATCHES, FREE_PARALLELISM
from test.session import Session
from test.stage import Stage
from tools.connection import Connection, Settings
from tools.planners import NO_FALLBACK, OURS, STOCK, explain, run_and_undo, set_statements

_TYPES = ["int", "int", "smallint", "text", "bigint", "bigint", "boolean", "numeric", "uuid", "uuid", "timetz",
          "timetz", "name"]
_WIDE_COLUMNS = 140
_AS_TYPE = {"boolean": "g % 2 = 0", "uuid": "md5(g::text)::uuid", "timetz": "'01:00+02'::timetz + g * interval '1 s'",
            "text": "repeat('x', g % 300)"}


def _wide_column(number: int) -> str:
    type = _TYPES[number % len(_TYPES)]
    return f"CASE WHEN g % 5 = 0 OR (g + {number}) % {number % 7 + 2} > 0 THEN ({_AS_TYPE.get(type, 'g')})::{type} END"


_SETUP = [
    "SET max_parallel_workers_per_gather = 0",
    "SET hash_mem_multiplier = 1",
    """CREATE TABLE sale AS SELECT g AS id, nullif(g % 3000, 7) AS item, g % 11 AS shop, (g % 1000 / 8.0)::numeric(9, 3)
       AS price, 'note number ' || g % 5000 AS note, g * 7919::bigint * 104729 AS far
       FROM generate_series(1, 20000) g""",
    """CREATE TABLE item AS SELECT nullif(g, 9) AS id, g % 4 AS kind, 'note number ' || g AS note,
       g * 7919::bigint * 104729 AS far FROM generate_series(1000, 9000) g""",
    "INSERT INTO item SELECT * FROM item WHERE id % 10 = 0 UNION ALL VALUES (NULL::int, 1, NULL, NULL::bigint)",
    f"""CREATE TABLE wide AS SELECT g AS id, {', '.join(f'{_wide_column(n)} AS c{n}' for n in range(_WIDE_COLUMNS))}
        FROM generate_series(1, 300) g""",
    "ALTER TABLE wide DROP c3, ADD late int DEFAULT -5, ADD later text DEFAULT 'given', ADD latest numeric",
    "UPDATE wide SET late = nullif(id % 3, 0), later = nullif(id % 2, 0), latest = id WHERE id % 4 = 0",
    "DELETE FROM wide WHERE id BETWEEN 100 AND 150",
    "CREATE TABLE part (id int, shop int, price numeric) PARTITION BY LIST (shop)",
    "CREATE TABLE part_1 PARTITION OF part FOR VALUES IN (1, 2)",
    "CREATE TABLE part_2 (price numeric, shop int, id int); ALTER TABLE part ATTACH PARTITION part_2 DEFAULT",
    "INSERT INTO part SELECT id, shop, price FROM sale",
    """CREATE FUNCTION peek(x int) RETURNS boolean STABLE COST 0.001 LANGUAGE plpgsql
       AS $$BEGIN ASSERT x <> 3; RETURN true; END$$""",
    "ANALYZE",
]
_PARALLEL = dict(FREE_PARALLELISM["parallel plans made free"])
_LITTLE_MEMORY = {"work_mem": "64kB"}
_JOINS = {
    "Inner": "SELECT s.id, s.price, i.note FROM sale s JOIN item i ON {}",
    "Left": "SELECT s.id, s.price, i.note FROM sale s LEFT JOIN item i ON {}",
    "Right": "SELECT s.id, s.price, i.note FROM item i LEFT JOIN sale s ON {}",
    "Full": "SELECT s.id, s.price, i.note FROM sale s FULL JOIN item i ON {}",
    "Semi": "SELECT id, note FROM sale s WHERE EXISTS (SELECT FROM item i WHERE {})",
    "Anti": "SELECT id, note FROM sale s WHERE NOT EXISTS (SELECT FROM item i WHERE {})",
    "Right Semi": "SELECT id, note FROM item i WHERE EXISTS (SELECT FROM sale s WHERE {})",
    "Right Anti": "SELECT id, note FROM item i WHERE NOT EXISTS (SELECT FROM sale s WHERE {})",
}
_CONDITIONS = ["i.id = s.item", "i.far = s.far", "i.note = s.note AND i.kind = s.shop",
               "i.id = s.item AND (i.kind + s.id) % 3 = 0", "i.id + 0.0 = s.item * 1.00"]


@pytest.fixture
def session(stage: Stage[Session]) -> Iterator[Session]:
    prepared = stage.after(_SETUP)
    prepared.connection.run("BEGIN")
    yield prepared
    if prepared.is_alive():
        prepared.connection.attempt_each("ROLLBACK", "DEALLOCATE ALL")


def _building_on(kind: str, condition: str) -> tuple[str, dict[str, str]]:
    """The join, with estimates that make `item` its build side."""
    return _JOINS[kind].format(condition), {"optimizer.disabled_rules": "aggregate,SemiToDistinctJoin,ReduceBySemiJoin",
                                            "optimizer.cost_parameters": "batch.build_tuples=100,batch.match_tuples=0"}


@pytest.mark.parametrize("columns", ["*", "c139, latest", "c63, c64, c65", "late, later", "c12, c127"])
def test_rows_with_nulls_and_with_dropped_and_added_columns(connection: Connection, columns: str) -> None:
    for condition in ("true", "id % 3 = 1", "c70 IS NOT NULL AND late < 0"):
        assert_same_in_batches(connection, f"SELECT {columns} FROM wide WHERE {condition}", "Batch Scan")


@pytest.mark.parametrize("condition", _CONDITIONS)
@pytest.mark.parametrize("kind", _JOINS)
def test_joins(connection: Connection, kind: str, condition: str) -> None:
    sql, settings = _building_on(kind, condition)
    shows = "Batch Hash Join" if kind == "Inner" else f"Join Type: {kind}\n"
    assert "Spilled" not in assert_same_in_batches(connection, sql, shows, settings)
    spilled = assert_same_in_batches(connection, sql, "Spilled Partitions", settings | _LITTLE_MEMORY)
    assert _peak_kb(spilled) <= 128, spilled


def test_a_build_side_of_one_key_cannot_be_split(connection: Connection) -> None:
    assert_same_in_batches(connection, """SELECT count(*), count(i.note) FROM (SELECT * FROM sale WHERE id < 9) s
        FULL JOIN item i ON i.kind / 9 = s.shop""", "Batch Hash Join", _LITTLE_MEMORY)


@pytest.mark.parametrize("keys", ["id", "note", "item, shop", "price, note"])
def test_a_grouping_spills(connection: Connection, keys: str) -> None:
    sql = f"SELECT {keys}, count(*), avg(price), max(note), sum(far) FILTER (WHERE shop > 3) FROM sale GROUP BY {keys}"
    plan = assert_same_in_batches(connection, sql, "Spilled Partitions", _LITTLE_MEMORY)
    assert _peak_kb(plan) <= 128, plan


def test_a_partial_grouping_flushes(connection: Connection) -> None:
    connection.run("UPDATE pg_statistic SET stadistinct = 5 WHERE starelid = 'sale'::regclass")
    plan = assert_same_in_batches(connection, "SELECT item, count(*), sum(price), min(note) FROM sale GROUP BY item",
                                  "Partial Mode: Partial", _PARALLEL | _LITTLE_MEMORY)
    assert "Spilled" not in plan.partition("Partial Mode: Partial")[2]


def _peak_kb(plan: str) -> int:
    return max(map(int, re.findall(r"Peak Memory Usage: (\d+)", plan)))


@pytest.mark.parametrize("sql", [
    "SELECT shop, sum(price) FROM sale WHERE id % 3 = 0 GROUP BY 1",
    "SELECT kind, count(*), sum(s.price * i.id) FROM sale s JOIN item i ON i.id = s.item GROUP BY 1",
    "SELECT shop, avg(price) FROM part GROUP BY 1",
])
def test_workers(connection: Connection, sql: str) -> None:
    assert_same_in_batches(connection, sql, r"Parallel Custom Scan \(Batch Scan\)", _PARALLEL)


@pytest.mark.parametrize("settings", [{}, _LITTLE_MEMORY])
@pytest.mark.parametrize("condition", ["s.shop = k", "i.kind = k", "i.kind + k = s.shop", "i.kind + s.shop > k"])
def test_rescans(connection: Connection, condition: str, settings: Settings) -> None:
    assert_same_in_batches(connection, f"""
        SELECT k, (SELECT sum(s.id + i.kind) FROM sale s JOIN item i ON i.id = s.item WHERE {condition} OFFSET 0)
        FROM unnest('{{1,2,2,77,3}}'::int[]) k""", r"Batch Hash Join.*loops=5",
                           {**settings, "enable_memoize": "off"})


@pytest.mark.parametrize("settings, filters", [({}, True), (_LITTLE_MEMORY, False)])
def test_a_join_hands_its_keys_down_to_the_scan(connection: Connection, settings: Settings, filters: bool) -> None:
    """The keys change with each run, and there are none to hand down while the join is spilled."""
    as_written = {"optimizer.disabled_rules": "aggregate,UnnestAggregate,UnnestSubquery,CommuteJoin",
                  "optimizer.join_reorder": "off", "optimizer.adaptive": "off"}
    plan = assert_same_in_batches(connection, """
        SELECT k, (SELECT sum(s.price + w.id) FROM sale s JOIN wide w ON w.id = s.shop + 1
                   JOIN item i ON i.id = s.id AND i.kind <> k) FROM unnest('{1,2}'::int[]) k""", "Batch Hash Join",
                                  {**as_written, **settings})
    assert ("Rows Removed by Join Keys" in plan) == filters, plan


def test_a_join_leaves_the_groups_below_it_whole(connection: Connection) -> None:
    connection.run("""CREATE TABLE late AS
        SELECT CASE WHEN g < 30000 AND g % 10 < 8 THEN 1000 + g % 100 ELSE g % 20000 END AS k,
               (g >= 80000)::int AS is_last FROM generate_series(0, 99999) g; ANALYZE late""")
    query = """SELECT count(*) FROM (SELECT k FROM late GROUP BY k HAVING 5 / sum(is_last) > 1) s
               JOIN item i ON i.id = s.k AND i.id < 2000"""
    assert_same_in_batches(connection, query, "Batch Hash Join", {"optimizer.disabled_rules": "CommuteJoin"})


@pytest.mark.parametrize("value, input_runs", [("price", 1), ("price + g", 3), ("nullif(price, 5) * 1e30 ^ shop", 1)])
def test_a_rescan_keeps_the_groups_unless_they_change(connection: Connection, value: str, input_runs: int) -> None:
    assert_same_in_batches(connection, f"""
        SELECT g, (SELECT total FROM (SELECT id % 9 AS k, sum({value}) AS total FROM sale GROUP BY 1 OFFSET 0) s
                   WHERE k >= g ORDER BY k LIMIT 1) FROM generate_series(1, 3) g""",
                           rf"Batch Scan\) on public.sale .*loops={input_runs}\)")


@pytest.mark.parametrize("kind", ["Left", "Right"])
def test_null_keys_do_not_pile_up(connection: Connection, kind: str) -> None:
    sql, settings = _building_on(kind, "nullif(i.kind, i.kind) = s.item")
    assert _peak_kb(assert_same_in_batches(connection, sql, "Batch Hash Join", settings | _LITTLE_MEMORY)) <= 128


@pytest.mark.parametrize("kind", ["Right Semi", "Right Anti"])
def test_a_join_that_marks_its_matches_on_repeated_keys(connection: Connection, kind: str) -> None:
    sql, settings = _building_on(kind, "i.kind + 9 = s.shop")
    assert_same_in_batches(connection, sql, f"Join Type: {kind}", settings)


def test_a_long_text_is_not_fetched_to_be_compared_with_a_short_one(connection: Connection) -> None:
    connection.run("""CREATE TABLE doc (body text); ALTER TABLE doc ALTER body SET STORAGE EXTERNAL;
                      INSERT INTO doc SELECT repeat('x', 9000) FROM generate_series(1, 20)""")
    assert_same_in_batches(connection, "SELECT count(*) FROM doc WHERE body <> '' AND body NOT IN ('a', 'b')",
                           r"(?s)Batch Scan.*Batch Filter[^\n]*(\n *Buffers: shared hit=1\n|\nPlanning)")


def test_only_the_partition_being_read_has_vectors(connection: Connection) -> None:
    connection.run("CREATE TABLE split (id int) PARTITION BY HASH (id);" + "".join(
        f"CREATE TABLE split_{n} PARTITION OF split FOR VALUES WITH (MODULUS 50, REMAINDER {n});" for n in range(50)))
    connection.run("INSERT INTO split SELECT generate_series(1, 500)")
    sql = f"SELECT count(*) FROM split WHERE {' + '.join(f'id * {n}' for n in range(2, 30))} > 0"
    connection.run(set_statements(FORCED_BATCHES, "LOCAL"))
    assert "Batch Scan" in connection.run(f"EXPLAIN {sql}").text
    assert connection.run(f"DECLARE c CURSOR FOR {sql}; FETCH c").text == "500"
    assert int(run_and_undo(connection, "SELECT sum(total_bytes) FROM pg_backend_memory_contexts"
                            " WHERE name = 'ExecutorState' OR name LIKE 'batch%'", STOCK).text) < 8_000_000


def test_a_caller_that_fetches_one_row_meets_no_later_error(connection: Connection) -> None:
    connection.run("""CREATE FUNCTION first_ratio() RETURNS int LANGUAGE plpgsql AS $$DECLARE ratio int; BEGIN
        SELECT 10 / (s.id - 3) INTO ratio FROM sale s JOIN wide w ON w.id = s.shop; RETURN ratio; END$$""")
    settings = {**FORCED_BATCHES, "optimizer.disabled_rules": "CommuteJoin"}
    assert run_and_undo(connection, "SELECT first_ratio()", settings).text == "-5"


def test_batches_and_rows_mix_below_an_append(connection: Connection) -> None:
    plan = assert_same_in_batches(connection, """
        SELECT count(*), sum(price), max(note)
        FROM (SELECT g * 1.5 AS price, g::text AS note FROM generate_series(1, 5) g
          UNION ALL SELECT price, note FROM sale UNION ALL (SELECT price, note FROM sale ORDER BY id LIMIT 3)) s""",
                                  "Batch Scan", {"optimizer.disabled_rules": "aggregate"})
    assert re.search(r"Append .*actual rows=20008\b", plan), plan


def test_partitions_are_pruned_at_run_time(connection: Connection) -> None:
    assert_same_in_batches(connection, "SELECT sum(price) FROM part WHERE shop = (SELECT min(kind) + 1 FROM item)",
                           r"Batch Scan\) on public.part_2.*never executed")


def test_explain_counts_rows_and_not_batches(connection: Connection) -> None:
    assert_same_in_batches(connection, "SELECT count(*) FROM sale WHERE id <= 1234",
                           r"(?s)Batch Scan.*actual rows=1234\b.*Rows Removed by Batch Filter: 18766")


@pytest.mark.parametrize("sql", [
    "SELECT CASE WHEN shop <> 3 THEN 10 / (shop - 3) END, shop = 3 OR 10 / (shop - 3) > 1 FROM sale",
    "SELECT coalesce(nullif(shop, 4), 10 / (shop - 3)) FROM sale",
    "SELECT sum(10 / (shop - 3)) FILTER (WHERE shop <> 3) FROM sale",
    "SELECT count(*) FROM sale WHERE shop <> 3 AND 10 / (shop - 3) > 1",
    "SELECT CASE WHEN id < 0 THEN 1 / (SELECT min(kind) FROM item) END FROM sale",
])
def test_a_guard_spares_its_rows(connection: Connection, sql: str) -> None:
    assert_same_in_batches(connection, sql, "Batch")


@pytest.mark.parametrize("sql", [
    "SELECT 10 / (id - 50) FROM sale LIMIT 40",
    "SELECT id FROM sale WHERE 10 / (id - 50) < 99 LIMIT 40",
    "SELECT id FROM sale WHERE 10 / (id - 50) < 99 AND id % 1 = 0 AND id % 1 + 1 = 1 LIMIT 40",
    "SELECT EXISTS (SELECT FROM sale WHERE 10 / (id - 50) < 99 AND id % 1 = 0 AND id % 1 + 1 = 1 AND id > 40)",
    "SELECT count(*) FROM (SELECT row_number() OVER () AS n FROM sale WHERE 10 / (id - 50) < 99) s WHERE n <= 40",
    "WITH c AS MATERIALIZED (SELECT 10 / (id - 50) FROM sale) SELECT * FROM c LIMIT 40",
])
def test_rows_after_the_last_wanted_one_raise_no_error(connection: Connection, sql: str) -> None:
    assert_same_in_batches(connection, sql, "Scan", {"optimizer.sampling": "off"})


def test_volatile_calls_keep_their_order(connection: Connection) -> None:
    connection.run("CREATE SEQUENCE counter")
    sql = "SELECT sum(nextval('counter') - nextval('counter')) FROM sale"
    assert run_and_undo(connection, sql, FORCED_BATCHES).text == "-20000"


def test_a_policy_runs_before_a_leaky_condition(connection: Connection) -> None:
    connection.run("""ALTER TABLE sale ENABLE ROW LEVEL SECURITY; CREATE POLICY hide ON sale USING (abs(shop) <> 3);
        SET LOCAL role = pg_read_all_data""")
    assert_same_in_batches(connection, "SELECT count(*) FROM sale WHERE peek(shop)", "Batch Filter: .*peek")


@pytest.mark.parametrize("function", ["int4lt(int, int)", "sum(numeric)", "numeric_mul(numeric, numeric)"])
def test_a_kernel_needs_the_right_to_execute(connection: Connection, function: str) -> None:
    connection.run(f"REVOKE EXECUTE ON FUNCTION {function} FROM PUBLIC; SET LOCAL role = pg_read_all_data")
    assert_same_in_batches(connection, "SELECT sum(price * price) FROM sale WHERE shop < id", "", sqlstate="42501")


def test_large_values_make_the_batches_small(connection: Connection) -> None:
    """A batch of a thousand such values would pass the limit on a backend's memory."""
    connection.run("CREATE TABLE sizes AS SELECT 5000000 AS bytes FROM generate_series(1, 1100)")
    sql = "SELECT sum(octet_length(repeat(repeat('x', 100000), bytes / 100000))) FROM sizes"
    assert run_and_undo(connection, sql, FORCED_BATCHES).text == "5500000000"


def test_a_cursor_on_one_table_can_be_updated_through(connection: Connection) -> None:
    connection.run(set_statements(FORCED_BATCHES, "LOCAL") + "DECLARE c CURSOR FOR SELECT id FROM sale; FETCH c")
    connection.run("SET LOCAL optimizer.on_fallback = silent")
    assert connection.run("DELETE FROM sale WHERE CURRENT OF c RETURNING id").text == "1"


def test_the_switch_and_small_tables_leave_rows_alone(connection: Connection) -> None:
    assert "Batch" in explain(connection, "SELECT sum(price) FROM sale", {**OURS, "optimizer.bypass": "on"})
    assert "Batch" not in explain(connection, "SELECT sum(price) FROM sale", {**OURS, "optimizer.batch": "off"})
    assert "Batch" not in explain(connection, "SELECT sum(c0) FROM wide", OURS)


def test_a_generic_batch_scan_does_not_displace_a_partial_index(connection: Connection) -> None:
    connection.run("""CREATE INDEX ON sale (item) WHERE shop = 3; SET LOCAL plan_cache_mode = force_generic_plan;
                      PREPARE by_shop AS SELECT sum(price) FROM sale WHERE shop = $1;
                      PREPARE by_id AS SELECT sum(price) FROM sale WHERE id = $1""")
    assert "Batch Scan" not in explain(connection, "EXECUTE by_shop(3)", OURS)
    assert "Batch Scan" in explain(connection, "EXECUTE by_id(3)", OURS)


@pytest.mark.parametrize("last_id, courses", [(3, (0, 3)), (30000, (2, 1))])
def test_an_adaptive_join_counts_rows_and_then_takes_batches(connection: Connection, last_id: int,
                                                             courses: tuple[int, int]) -> None:
    connection.run(f"""CREATE TABLE queue AS SELECT g AS id, 'job ' || g AS note FROM generate_series(1, 30000) g;
        CREATE TABLE step AS SELECT g % 30000 AS id, g AS took FROM generate_series(1, 120000) g;
        CREATE INDEX ON step (id); ANALYZE queue, step; DELETE FROM queue WHERE id > {last_id}""")
    query = """SELECT (SELECT sum(s.took + length(q.note)) FROM queue q JOIN step s ON s.id = q.id WHERE q.id * 2 > g)
               FROM (VALUES (0), (59995), (100)) v (g)"""
    plan = run_and_undo(connection, f"EXPLAIN ANALYZE {query}", OURS).text
    assert "Batch Hash Join" in plan
    assert tuple(int(n) for n in re.findall(r"Runs With (?:Many|Few) Rows: (\d+)", plan)) == courses, plan
    assert run_and_undo(connection, query, OURS).text == run_and_undo(connection, query, STOCK).text


def test_the_table_statistics_count_each_row(connection: Connection) -> None:
    counter = "SELECT pg_stat_get_xact_tuples_returned('sale'::regclass)"
    before = int(run_and_undo(connection, counter, STOCK).text)
    run_and_undo(connection, "SELECT sum(price) FROM sale", {**FORCED_BATCHES, "optimizer.sampling": "off"})
    assert int(run_and_undo(connection, counter, STOCK).text) - before == 20000


def test_write_skew_is_detected_under_serializable(connection: Connection, other: Connection) -> None:
    connection.run("ROLLBACK; CREATE TABLE duty AS SELECT g AS shop FROM generate_series(1, 2) g")
    forced = {**FORCED_BATCHES, **NO_FALLBACK}
    for each, (read, written) in ((connection, (1, 2)), (other, (2, 1))):
        each.run("BEGIN ISOLATION LEVEL SERIALIZABLE; LOAD 'optimizer';" + set_statements(forced, "LOCAL"))
        assert "Batch Scan" in each.run(f"EXPLAIN ANALYZE SELECT count(*) FROM duty WHERE shop = {read}").text
        each.run(f"INSERT INTO duty VALUES ({written})")
    connection.run("COMMIT")
    assert other.attempt("COMMIT").sqlstate == "40001"


@pytest.mark.parametrize("settings", [{}, _PARALLEL], ids=["serial", "parallel"])
@pytest.mark.parametrize("tail", [
    "id DESC LIMIT 7", "item, id LIMIT 30 OFFSET 5", "item DESC, id LIMIT 30", "item DESC NULLS LAST, id LIMIT 3",
    "item NULLS FIRST, id LIMIT 3", "price * 2 DESC, id LIMIT 25", 'note COLLATE "C" DESC, id LIMIT 9',
    "note USING ~<~, id LIMIT 9", "far LIMIT 4"])
def test_the_first_rows_of_a_sort(connection: Connection, tail: str, settings: Settings) -> None:
    sql = f"SELECT id, note FROM sale ORDER BY {tail}"
    assert_same_in_batches(connection, sql, "Rows Removed by Sort Key", settings)


def test_a_limit_that_varies_drops_no_row(connection: Connection) -> None:
    sql = "SELECT s.id FROM generate_series(1, 3) n, LATERAL (SELECT id FROM sale ORDER BY far DESC LIMIT n * n) s"
    assert "Sort Key: " in (plan := assert_same_in_batches(connection, sql, "Batch Scan"))
    assert "Rows Removed by Sort Key" not in plan


def test_sort_keys_that_outgrow_work_mem_drop_no_row(connection: Connection) -> None:
    sql = "SELECT id FROM sale ORDER BY repeat(md5(id::text), 40) LIMIT 200"
    assert_same_in_batches(connection, sql, "Rows Removed by Sort Key")
    assert "Rows Removed by Sort Key" not in assert_same_in_batches(connection, sql, "Batch Top Rows", _LITTLE_MEMORY)
