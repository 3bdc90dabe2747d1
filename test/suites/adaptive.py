"""Plans that change course: each way gives the stock planner's rows, and nothing visible runs twice."""

import re
from collections.abc import Iterator

import pytest

from test.differential import assert_same_answers
from test.session import Session
from test.stage import Stage
from tools.connection import Connection
from tools.planners import OURS, STOCK, explain, run_and_undo

# The statistics cannot tell that kind 1 lies at the start of `job` and kind 3 at its end, nor that `queue` has shrunk
# and `inbox` has grown.
_SETUP = [
    "SET max_parallel_workers_per_gather = 0",
    """CREATE TABLE job AS SELECT g AS id,
         CASE WHEN g <= 1500 THEN 1 WHEN g > 58500 THEN 3 ELSE 100 + g % 40 END AS kind,
         g % 50 AS owner, repeat('x', 60) AS note FROM generate_series(1, 60000) g""",
    "ALTER TABLE job ADD PRIMARY KEY (id)",
    "CREATE INDEX ON job (kind)",
    "CREATE TABLE owner AS SELECT g AS id, g % 2 AS team FROM generate_series(0, 49) g",
    "ALTER TABLE owner ADD PRIMARY KEY (id)",
    "CREATE TABLE queue AS SELECT g AS id FROM generate_series(1, 8000) g",
    "CREATE TABLE inbox AS SELECT g AS id, g AS box FROM generate_series(1, 400) g",
    "CREATE INDEX ON inbox (box)",
    "ANALYZE",
    "INSERT INTO inbox SELECT g, 7 FROM generate_series(1, 30000) g",
    "SET optimizer.sampling = off",
    "SET optimizer.batch = off",  # The tables are sized for the costs of the row operators.
]
_SHRINK = "DELETE FROM queue WHERE id > 3"
_EAGER = "adaptive.planning_cost=0,adaptive.passing_tuples=0,adaptive.least_gain=0.001"
_PAGE = "SELECT id, owner FROM job WHERE kind = {} ORDER BY id LIMIT 10"
_QUEUE = "SELECT q.id, (SELECT sum(owner) FROM job WHERE id = q.id) FROM queue q"
_INBOX = "SELECT count(*), sum(j.owner) FROM inbox i JOIN job j ON j.id = i.id WHERE i.box = {}"


@pytest.fixture
def session(stage: Stage[Session]) -> Iterator[Session]:
    prepared = stage.after(_SETUP)
    prepared.connection.run("BEGIN")
    yield prepared
    prepared.connection.run("ROLLBACK")


def courses(connection: Connection, sql: str) -> dict[str, int]:
    """Checks the rows, with and without EXPLAIN's instrumentation, and returns the courses that were taken."""
    assert_same_answers(connection, sql, run_and_undo(connection, sql, STOCK))
    plan = explain(connection, f"(ANALYZE, VERBOSE) {sql}", OURS)
    assert "Optimizer: cascades" in plan, plan
    counted = re.findall(r"(Walks \w+|Runs With \w+ Rows): (\d+)", plan)
    return {label: int(count) for label, count in counted if count != "0"}


def test_a_walk_that_finds_its_rows_finishes(connection: Connection) -> None:
    assert courses(connection, _PAGE.format(1)) == {"Walks Finished": 1}


@pytest.mark.parametrize("sql", [
    _PAGE.format(3),
    _PAGE.format(3) + " OFFSET 5",
    "SELECT id FROM job WHERE kind = 3 ORDER BY id FETCH FIRST 10 ROWS WITH TIES",
    "SELECT j.id, team FROM job j JOIN owner o ON o.id = j.owner WHERE kind = 3 ORDER BY j.id LIMIT 10",
    "SELECT min(id) FROM job WHERE kind = 3",
])
def test_a_walk_whose_rows_come_last_is_abandoned(connection: Connection, sql: str) -> None:
    assert courses(connection, sql) == {"Walks Abandoned": 1}


def test_rows_that_a_walk_found_are_not_returned_twice(connection: Connection) -> None:
    connection.run("UPDATE job SET kind = 3 WHERE id = 5")
    assert courses(connection, _PAGE.format(3)) == {"Walks Abandoned": 1}


def test_each_rescan_of_a_walk_takes_its_own_course(connection: Connection) -> None:
    sql = f"SELECT k, j.* FROM unnest('{{1,3,3,1,1}}'::int[]) k, LATERAL ({_PAGE.format('k')}) j"
    connection.run("SET LOCAL enable_memoize = off; SET LOCAL optimizer.disabled_rules = 'UnnestSubquery'")
    assert courses(connection, sql) == {"Walks Finished": 3, "Walks Abandoned": 2}


def test_a_generic_plan_takes_its_course_anew_each_time(connection: Connection) -> None:
    connection.run(f"SET LOCAL plan_cache_mode = force_generic_plan; PREPARE page AS {_PAGE.format('$1')}")
    taken = [courses(connection, f"EXECUTE page({kind})") for kind in (1, 3, 1)]
    connection.run("DEALLOCATE page")
    assert taken == [{"Walks Finished": 1}, {"Walks Abandoned": 1}, {"Walks Finished": 1}]


def test_the_row_at_which_a_walk_stops_is_shown_to_no_expression(connection: Connection) -> None:
    sql = "SELECT j.id FROM job j, generate_series(1, 1 / (kind = 3)::int) WHERE kind = 3 ORDER BY j.id LIMIT 10"
    connection.run("SET LOCAL optimizer.cost_parameters = 'adaptive.least_gain=0.001,adaptive.walk_budget=0.001'")
    assert courses(connection, sql) == {"Walks Abandoned": 1}
    connection.run("CREATE INDEX ON job ((id * 2))")
    computed = "SELECT id FROM job WHERE kind = 3 ORDER BY id * 2 LIMIT 10 OFFSET 1"
    assert courses(connection, computed) == {"Walks Abandoned": 1}


@pytest.mark.parametrize("may_stop, sql", [
    (False, """SELECT * FROM (SELECT DISTINCT ON (g) g, x FROM tens WHERE f + 0 < 9 ORDER BY g, x DESC) s
               WHERE 100 / (x / 9) + g < 0 ORDER BY g LIMIT 3"""),
    (True, """SELECT * FROM (SELECT g, count(*) AS n FROM tens WHERE f + 0 < 9 GROUP BY g) s,
              LATERAL (SELECT FROM job WHERE id = s.g AND owner = 1000 / (s.n / 10) OFFSET 0) j ORDER BY g LIMIT 3"""),
    (False, """SELECT * FROM (SELECT g, count(*) AS n FROM tens WHERE f + 0 < 9 GROUP BY g) s
               WHERE 100 / (n / 10) + g < 0 ORDER BY g LIMIT 3"""),
])
def test_no_part_of_a_group_reaches_what_could_fail_on_it(connection: Connection, may_stop: bool, sql: str) -> None:
    connection.run("CREATE TABLE tens AS SELECT i / 10 AS g, i % 10 AS x, i % 7 AS f FROM generate_series(0, 19999) i;"
                   "CREATE INDEX ON tens (g); ANALYZE tens")
    taken: set[str] = set()
    for budget in (0.001, 0.01, 0.02, 0.3):
        connection.run(f"SET LOCAL optimizer.cost_parameters = '{_EAGER},adaptive.walk_budget={budget}'")
        taken.update(courses(connection, sql))
    assert ("Walks Abandoned" in taken) == may_stop


def test_a_walk_that_cannot_stop_gives_way_to_the_safe_plan(connection: Connection) -> None:
    connection.run("CREATE TABLE step AS SELECT 1 + g % 60000 AS job_id, g % 9 AS hours "
                   "FROM generate_series(1, 180000) g; CREATE INDEX ON step (job_id); ANALYZE step")
    sql = """SELECT id FROM job WHERE id IN (SELECT job_id FROM step GROUP BY 1 HAVING sum(hours) > 900)
             ORDER BY owner, id LIMIT 10"""
    assert "Index Cond: (job_id" in explain(connection, sql, {**OURS, "optimizer.adaptive": "off"})
    plan = explain(connection, f"(ANALYZE) {sql}", OURS)
    assert "loops=60000" not in plan, plan


def test_no_worker_changes_course(connection: Connection) -> None:
    connection.run(f"SET LOCAL optimizer.cost_parameters = '{_EAGER}'; SET LOCAL max_parallel_workers_per_gather = 2;"
                   "SET LOCAL optimizer.force_rules = ImplementGatheredUnion; SET LOCAL optimizer.disabled_rules = cte")
    arms = [_INBOX.format(box) for box in (7, 8)]
    assert "Adaptive Join" in explain(connection, arms[1], OURS)
    plan = explain(connection, " UNION ALL ".join(arms), OURS)
    assert plan.startswith("Gather") and "Custom Scan" not in plan, plan


@pytest.mark.parametrize("sql", [
    "SELECT id FROM job WHERE kind = 3 AND random() < 2 ORDER BY id LIMIT 10",
    f"DECLARE c CURSOR FOR {_PAGE.format(3).replace('10', '1')}",
])
def test_nothing_that_could_be_seen_runs_twice(connection: Connection, sql: str) -> None:
    plan = explain(connection, sql, OURS)
    assert "Optimizer: cascades" in plan and "Custom Scan" not in plan


def test_a_join_that_expects_many_rows(connection: Connection) -> None:
    assert courses(connection, _QUEUE) == {"Runs With Many Rows": 1}
    connection.run(_SHRINK)
    assert courses(connection, _QUEUE) == {"Runs With Few Rows": 1}
    connection.run("DELETE FROM queue")
    assert courses(connection, _QUEUE) == {"Runs With Few Rows": 1}


def test_batches_pass_through_a_join_on_either_course(connection: Connection) -> None:
    connection.run(f"SET LOCAL optimizer.batch = on; SET LOCAL optimizer.cost_parameters = '{_EAGER}'")
    sql = "SELECT count(*), sum(j.owner) FROM queue q JOIN job j ON j.id = q.id"
    assert re.search(r"(?s)Batch Aggregate.*Adaptive Join.*Batch Hash Join", explain(connection, sql, OURS))
    assert courses(connection, sql) == {"Runs With Many Rows": 1}
    connection.run(_SHRINK)
    assert courses(connection, sql) == {"Runs With Few Rows": 1}


def test_a_join_that_expects_few_rows(connection: Connection) -> None:
    assert courses(connection, _INBOX.format(8)) == {"Runs With Few Rows": 1}
    assert courses(connection, _INBOX.format(7)) == {"Runs With Many Rows": 1}


def test_each_rescan_of_a_join_takes_its_own_course(connection: Connection) -> None:
    connection.run("SET LOCAL optimizer.cost_parameters = 'adaptive.least_gain=0.001';"
                   "SET LOCAL enable_memoize = off;"
                   "SET LOCAL optimizer.disabled_rules = 'UnnestSubquery,UnnestAggregate'")
    sql = f"SELECT b, s.* FROM unnest('{{7,8,7,0,9}}'::int[]) b, LATERAL ({_INBOX.format('b')} OFFSET 0) s"
    assert courses(connection, sql) == {"Runs With Many Rows": 2, "Runs With Few Rows": 3}


@pytest.mark.parametrize("sql", [_PAGE.format(3), _QUEUE])
def test_the_setting_switches_it_off(connection: Connection, sql: str) -> None:
    assert "Custom Scan" in explain(connection, sql, OURS)
    assert "Custom Scan" not in explain(connection, sql, {**OURS, "optimizer.adaptive": "off"})
