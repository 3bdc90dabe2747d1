"""Autopilot keeps a statement's fastest plan, and its trials harm nothing."""

from collections.abc import Iterator

import pytest

from test import pilots
from test.differential import FREE_PARALLELISM
from test.pilots import JOIN, JOIN_ROWS, OUR_WIN, PLANTED, history, repeat
from tools.cluster import Cluster
from tools.connection import Connection, literal
from tools.planners import set_statements

_TO_STOCK = "Optimizer: postgres (autopilot)"


@pytest.fixture
def piloted(cluster: Cluster) -> Iterator[Connection]:
    pilots.create_database(cluster)
    with pilots.connect(cluster) as connection:
        yield connection


@pytest.fixture
def planted(piloted: Connection) -> Connection:
    piloted.run(set_statements(PLANTED))
    return piloted


def _plan(connection: Connection, sql: str = JOIN) -> str:
    return connection.run(f"EXPLAIN (COSTS OFF) {sql}").text


def test_a_bad_plan_is_corrected_within_ten_executions(planted: Connection) -> None:
    assert "Optimizer: cascades" in _plan(planted)
    assert repeat(planted, JOIN) == JOIN_ROWS
    assert _TO_STOCK in _plan(planted)
    assert "Optimizer Autopilot: the stock planner's plan takes" in _plan(planted)
    assert history(planted, "planner, calls, postgres_ms < optimizer_ms, saved_ms > 0") == \
        [("postgres", "10", "t", "t")]
    plans = planted.run("""SELECT p.planner, p.plan_id = s.plan_id, plan ~ 'Seq Scan on b' FROM optimizer.plans p
                           JOIN optimizer.statements s USING (query_id) WHERE query ~ 'JOIN c ON' ORDER BY 1""")
    assert plans.rows == [("optimizer", "f", "t"), ("postgres", "t", "t")]


def test_a_correction_holds_for_other_connections_and_is_no_fallback(cluster: Cluster, planted: Connection) -> None:
    repeat(planted, JOIN)
    with pilots.connect(cluster, {**PLANTED, "optimizer.on_fallback": "strict"}) as other:
        assert _TO_STOCK in _plan(other)
        other.run("SELECT optimizer.reset_statements()")
    assert "Optimizer: cascades" in _plan(planted)


@pytest.mark.parametrize("setting", ["bypass", "autopilot"])
def test_a_setting_keeps_the_stock_planner_out(planted: Connection, setting: str) -> None:
    planted.run(f"SET optimizer.{setting} = off")
    repeat(planted, JOIN)
    assert "Optimizer: cascades" in _plan(planted)


def test_an_override_outranks_it(planted: Connection) -> None:
    repeat(planted, JOIN)
    planted.run(f"SELECT optimizer.disable_rules({literal(JOIN)}, 'ExistsToApply')")
    repeat(planted, JOIN, 3)
    assert "Optimizer: cascades" in _plan(planted)


@pytest.mark.parametrize("mode", ["force_generic_plan", "force_custom_plan", "auto"])
def test_it_reaches_a_prepared_statement(planted: Connection, mode: str) -> None:
    planted.run(f"SET plan_cache_mode = {mode}")
    planted.run(f"PREPARE ours (int) AS {JOIN} WHERE c.id < $1")
    assert repeat(planted, "EXECUTE ours (10)", 16) == JOIN_ROWS
    assert _TO_STOCK in _plan(planted, "EXECUTE ours (10)")


def test_it_reaches_a_functions_cached_plan(planted: Connection) -> None:
    planted.run(f"""CREATE FUNCTION f() RETURNS bigint LANGUAGE plpgsql
                    AS $$ DECLARE r record; BEGIN {JOIN} INTO r; RETURN r.count; END $$""")
    assert repeat(planted, "SELECT f()") == [("1500",)]
    assert history(planted, "planner") == [("postgres",)]


def test_observed_rows_correct_a_wrong_estimate(piloted: Connection) -> None:
    piloted.run("SET optimizer.bypass = off; SET optimizer.adaptive = off; SET optimizer.sampling = off")
    piloted.run("CREATE TABLE d AS SELECT id, id AS kind FROM a; ANALYZE d; UPDATE d SET kind = 0")
    sql = "SELECT count(*) FROM d x WHERE kind = 0 AND id > (SELECT avg(y.id) FROM d y WHERE y.id % 7 = x.id % 7)"
    assert "Nested Loop" in _plan(piloted, sql)
    assert repeat(piloted, sql) == [("749",)]
    assert "the plan made with observed row counts" in _plan(piloted, sql)
    assert "Nested Loop" not in _plan(piloted, sql)


def test_the_last_good_plan_comes_back_after_statistics_go_wrong(piloted: Connection) -> None:
    piloted.run("SET optimizer.bypass = off; SET optimizer.adaptive = off; SET optimizer.sampling = off")
    piloted.run("CREATE TABLE d AS SELECT id, 0 AS kind FROM big LIMIT 3000; ANALYZE d")
    sql = "SELECT count(*) FROM d x WHERE kind <= 0 AND id > (SELECT avg(y.id) FROM d y WHERE y.id % 7 = x.id % 7)"
    sql += " AND (SELECT max(md5(id::text)) FROM big) > ''"  # Long enough to have its right rows counted.
    rows = repeat(piloted, sql)
    piloted.run("UPDATE d SET kind = id; ANALYZE d; UPDATE d SET kind = 0")
    assert "Nested Loop" in _plan(piloted, sql)
    assert repeat(piloted, sql) == rows
    assert "its last good plan" in _plan(piloted, sql)
    assert "Nested Loop" not in _plan(piloted, sql)


def test_hints_outrank_it(planted: Connection) -> None:
    repeat(planted, f"/*+ SeqScan(a) */ {JOIN}")
    assert history(planted, "planner") == [("optimizer",)]


def test_a_cancel_counts_against_its_plan(planted: Connection) -> None:
    sql = "SELECT count(*) FROM big x WHERE EXISTS (SELECT FROM big y WHERE y.id = x.id)"
    planted.run("SET statement_timeout = '1500ms'")
    assert planted.attempt(sql).timed_out
    assert planted.run(sql).rows == [("60000",)]
    assert "was cancelled" in _plan(planted, sql)


def test_a_trial_of_a_hopeless_plan_is_abandoned(piloted: Connection) -> None:
    piloted.run("SET statement_timeout = '20s'")  # The stock plan takes minutes.
    assert repeat(piloted, OUR_WIN) == [("30000",)]
    assert history(piloted, "planner, postgres_ms, saved_ms < 0", "avg") == [("optimizer", None, "t")]


def test_a_trial_leaves_the_transaction_and_its_timeout_alone(piloted: Connection) -> None:
    piloted.run("BEGIN; INSERT INTO big VALUES (1, -1), (2, -1)")
    assert repeat(piloted, OUR_WIN) == [("30001",)]
    assert history(piloted, "saved_ms < 0", "avg") == [("t",)]
    piloted.run("SET LOCAL statement_timeout = '50ms'")
    assert piloted.attempt("SELECT pg_sleep(10)").timed_out


@pytest.mark.parametrize("sql", [
    f"SELECT *, nextval('runs') * 0 FROM ({JOIN}) s",
    f"INSERT INTO c SELECT 100 + nextval('runs') FROM ({JOIN}) s",
    f"WITH w AS (INSERT INTO c VALUES (100 + nextval('runs'))) {JOIN}",
    f"SELECT id + 0 * nextval('runs') FROM c WHERE id = (SELECT count % 7 FROM ({JOIN}) s) FOR UPDATE"])
def test_a_statement_with_effects_has_no_trial(planted: Connection, sql: str) -> None:
    planted.run("CREATE SEQUENCE runs")
    repeat(planted, sql)
    assert planted.run("SELECT last_value FROM runs").text == "10"
    assert history(planted, "saved_ms, reason ~ '^no trial'") == [("0", "t")]


_NOTE = """CREATE TABLE audit (n int); CREATE SEQUENCE runs;
    CREATE FUNCTION note() RETURNS int LANGUAGE sql AS $$INSERT INTO audit VALUES (nextval('runs')) RETURNING 1$$;"""


@pytest.mark.parametrize("setup, call", [
    ("CREATE FUNCTION f(n int DEFAULT note()) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN n; END'", "f()"),
    ("CREATE FUNCTION fin(bigint) RETURNS int RETURN note();"
     " CREATE AGGREGATE f(*) (sfunc = int8inc, stype = bigint, initcond = 0, finalfunc = fin)", "f(*)"),
    ("CREATE DOMAIN checked AS bigint CHECK (note() = 1)", "count(*)::checked")])
def test_a_hidden_volatile_call_has_no_trial(planted: Connection, setup: str, call: str) -> None:
    planted.run(_NOTE + setup)
    repeat(planted, JOIN.replace("sum(a.id)", call))
    assert planted.run("SELECT count(*), max(n) FROM audit").rows == [("10", "10")]
    assert history(planted, "saved_ms") == [("0",)]
    checked = planted.run("SELECT note FROM optimizer.check_workload(run => true) WHERE query ~ 'JOIN'")
    assert "not run, as it calls a volatile function" in checked.text


def test_what_a_stable_function_does_in_a_winning_trial_stays(planted: Connection) -> None:
    planted.run(f"""{_NOTE} CREATE FUNCTION f() RETURNS refcursor STABLE LANGUAGE plpgsql
        AS $$DECLARE r refcursor := 'r'; BEGIN PERFORM note(); OPEN r FOR SELECT 7; RETURN r; END$$""")
    for _ in range(10):
        planted.run(f"BEGIN; {JOIN.replace('sum(a.id)', 'f()')}")
        assert planted.run("FETCH r; COMMIT").text == "7"
    assert planted.run("SELECT count(*) FROM audit").text == "10"
    assert history(planted, "planner") == [("postgres",)]


def test_a_foreign_partition_has_no_trial(planted: Connection) -> None:
    planted.run("""CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
        CREATE TABLE parts (id int) PARTITION BY LIST (id);
        CREATE FOREIGN TABLE part PARTITION OF parts DEFAULT SERVER files OPTIONS (program 'echo 1')""")
    repeat(planted, f"SELECT * FROM parts, ({JOIN}) s")
    assert history(planted, "saved_ms") == [("0",)]


def test_a_cursor_has_no_trial(planted: Connection) -> None:
    for _ in range(6):
        planted.run(f"BEGIN; DECLARE it CURSOR FOR {JOIN}")
        assert planted.run("FETCH ALL it").rows == JOIN_ROWS
        planted.run("COMMIT")
    assert history(planted, "planner") == []


def test_a_trial_has_the_statements_own_rights(planted: Connection) -> None:
    planted.run("""DROP ROLE IF EXISTS clerk; CREATE ROLE clerk; ALTER TABLE a ENABLE ROW LEVEL SECURITY;
                   CREATE POLICY most ON a USING (id > 100); SET ROLE clerk""")
    assert repeat(planted, JOIN) == [("1400", "1120700")]
    assert _TO_STOCK in _plan(planted)


def test_waits_for_a_lock_decide_nothing(piloted: Connection) -> None:
    sql = "SELECT count(*), pg_sleep(0.2) FROM a JOIN c ON c.id = a.id"
    repeat(piloted, sql, 3)
    assert history(piloted, "coalesce(optimizer_ms, postgres_ms) < 100") == [("t",)]


def test_values_of_very_different_sizes_are_kept_apart(piloted: Connection) -> None:
    piloted.run("UPDATE big SET kind = 0 WHERE id > 30000; CREATE INDEX ON big (kind); ANALYZE big")
    for kind in (0, 5, 6, 0, 7):
        piloted.run(f"SELECT count(*) FROM big JOIN c ON c.id = big.id % 10 WHERE kind = {kind}")
    assert history(piloted, "calls, classes") == [("5", "2")]


def test_a_new_index_gives_a_loser_another_trial(piloted: Connection) -> None:
    repeat(piloted, OUR_WIN)
    before = history(piloted, "saved_ms", "avg")
    repeat(piloted, OUR_WIN)
    assert history(piloted, "saved_ms", "avg") == before
    piloted.run("CREATE INDEX ON big (id)")
    repeat(piloted, OUR_WIN, 2)
    assert history(piloted, f"saved_ms < {before[0][0]}", "avg") == [("t",)]


def test_a_class_that_is_always_bypassed_misses_only_its_first_costly_plan(piloted: Connection) -> None:
    piloted.run("CREATE INDEX ON big (id); CREATE INDEX ON b (id)")
    sql = "SELECT count(*) FROM big JOIN b ON b.id = big.kind WHERE big.id < {}"
    assert repeat(piloted, sql.format(3), 25) == [("2",)]
    assert "Optimizer: postgres (simple" in _plan(piloted, sql.format(50000))
    assert "Optimizer: cascades" in _plan(piloted, sql.format(50000))
    assert "Optimizer: postgres (simple" in _plan(piloted, sql.format(3))


def test_an_abandoned_trial_does_not_cancel_its_statement(piloted: Connection) -> None:
    """Stopping the trial's workers takes longer than its budget."""
    (free,) = FREE_PARALLELISM.values()
    piloted.run(f"ALTER TABLE big SET (parallel_workers = 2); {set_statements(free)}")
    for _ in range(25):
        piloted.run("SELECT optimizer.reset_statements()")
        assert repeat(piloted, "SELECT count(*), max(id) FROM big WHERE kind > 5 GROUP BY id < 0", 4) == \
            [("59640", "59999")]


def test_the_same_plan_wins_if_it_is_planned_far_faster(piloted: Connection) -> None:
    piloted.run("CREATE TABLE day (n int) PARTITION BY LIST (n)")
    piloted.run("; ".join(f"CREATE TABLE day_{n} PARTITION OF day FOR VALUES IN ({n})" for n in range(600)))
    sql = "SELECT count(*) FROM day WHERE n = 1"
    assert "Optimizer: cascades" in _plan(piloted, sql)
    repeat(piloted, sql, 20)
    assert _TO_STOCK in _plan(piloted, sql)


def test_a_trial_fetches_no_variable_that_the_plan_does_not(piloted: Connection) -> None:
    piloted.run("""CREATE FUNCTION f(given bool) RETURNS bigint LANGUAGE plpgsql AS $$ DECLARE r record; n bigint; BEGIN
                     IF given THEN SELECT 500 AS id INTO r; END IF;
                     SELECT count(DISTINCT id) INTO n FROM a WHERE NOT given OR id > r.id; RETURN n; END $$""")
    assert piloted.run("SELECT f(true)").text == "1000"
    assert repeat(piloted, "SELECT f(false)", 16) == [("1500",)]


def test_no_trial_answers_for_explain(cluster: Cluster, planted: Connection) -> None:
    options = "ANALYZE, SERIALIZE" if cluster.installation.major_version >= 17 else "ANALYZE"
    for _ in range(4):
        assert "never executed" not in planted.run(f"EXPLAIN ({options}) {JOIN}").text


def test_a_functions_statements_leave_no_memory_behind(piloted: Connection) -> None:
    piloted.run("""CREATE FUNCTION f(x int) RETURNS bigint STABLE LANGUAGE sql
                     AS 'SELECT count(DISTINCT id) FROM c WHERE id = x';
                   CREATE FUNCTION used() RETURNS numeric LANGUAGE sql
                     AS 'SELECT sum(used_bytes) FROM pg_backend_memory_contexts'""")
    sizes = piloted.run("""SELECT bytes FROM (SELECT f(g), CASE WHEN g % 5000 = 0 THEN used() END AS bytes
                           FROM generate_series(1, 10000) g OFFSET 0) s WHERE bytes + f > 0""").first_column
    assert int(sizes[1]) - int(sizes[0]) < 500_000
