"""A policy's subquery drives an index scan and its stable calls run once, yet nothing runs that stock would spare."""

from collections.abc import Iterator

import pytest

from test.differential import FORCED_BATCHES, FREE_PARALLELISM, assert_same_answers
from test.session import Session
from test.stage import Stage
from tools.connection import Connection, Settings
from tools.planners import OURS, STOCK, explain, run_and_undo
from tools.result import Result

_READER = {"role": "pg_read_all_data", "app.person": "7"}
_BY_KEYS = {**OURS, "optimizer.force_rules": "SearchByPolicyKeys"}
_REPORTS = "LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$BEGIN RAISE NOTICE 'saw %', x; RETURN x; END$$"

# Person 7 is in teams 7, 107 and 207. `seen` reports its argument, and `peek` looks too cheap to put off.
_SETUP = [
    "CREATE TABLE member AS SELECT g % 100 AS person, g AS team, g % 2 AS org FROM generate_series(1, 300) g",
    "INSERT INTO member VALUES (7, NULL, 0), (7, 7, 1)",
    """CREATE TABLE note AS SELECT g AS id, nullif(g % 1000, 0) AS team, g % 2 AS org, g % 3000 AS owner, g % 9 AS kind
       FROM generate_series(1, 30000) g""",
    "CREATE INDEX ON note (team); CREATE INDEX ON note (owner)",
    f"CREATE FUNCTION seen(x int) RETURNS int {_REPORTS}",
    f"CREATE FUNCTION peek(x int) RETURNS int COST 0.001 {_REPORTS}",
    "CREATE FUNCTION me() RETURNS int STABLE PARALLEL SAFE RETURN current_setting('app.person')::int",
    "ALTER TABLE note ENABLE ROW LEVEL SECURITY",
    "ANALYZE",
]
_TEAMS = "SELECT team FROM member WHERE person = me()"
_SEARCHED = [
    f"team IN ({_TEAMS})",
    f"team = ANY ({_TEAMS} UNION SELECT 5)",
    "team IN (SELECT m.team::bigint FROM member m WHERE person = (SELECT me()) AND m.org = note.org)",
    "EXISTS (SELECT FROM member m WHERE m.team = note.team AND person = me() LIMIT 1)",
    "EXISTS (SELECT FROM member m WHERE note.team = m.team AND m.org = note.org AND person = me())",
    "EXISTS (SELECT FROM member m JOIN member boss USING (team) WHERE m.team = note.team AND boss.person = me())",
    f"owner = me() OR team IN ({_TEAMS})",
    f"kind > 2 AND (team IN ({_TEAMS}) OR owner IN ({_TEAMS}))",
    f"me() = 1 OR team IN ({_TEAMS})",
    f"team IN ({_TEAMS}) OR EXISTS (SELECT FROM member WHERE person = me() AND team > 100)",
]
_NOT_SEARCHED = [
    f"team NOT IN ({_TEAMS})",
    f"team >= ANY ({_TEAMS})",
    f"CASE WHEN kind = 1 THEN team IN ({_TEAMS}) ELSE kind = 2 END",
    "EXISTS (SELECT count(*) FROM member m WHERE m.team = note.team AND person = me())",
    "EXISTS (SELECT FROM member m WHERE m.team = note.team AND person = me() OFFSET 1)",
    "EXISTS (SELECT FROM member m WHERE m.team = note.team OR person = note.owner)",
    "EXISTS (SELECT FROM member m WHERE m.team = note.team AND 100 / (m.team - 2000) = 0 AND person = me())",
]
_TOTAL = "SELECT count(*), sum(id) FROM note"


@pytest.fixture
def connection(stage: Stage[Session]) -> Iterator[Connection]:
    connection = stage.after(_SETUP).connection
    connection.run("BEGIN")
    yield connection
    connection.run("ROLLBACK")


def _run(connection: Connection, sql: str, settings: Settings) -> Result:
    return run_and_undo(connection, sql, {**_READER, **settings})


def _searches_by_keys(connection: Connection, sql: str, settings: Settings) -> bool:
    """Checks the rows too."""
    variants = {"ours": {**_READER, **settings}}
    assert_same_answers(connection, sql, _run(connection, sql, STOCK), variants)
    return any("Index Cond" in line and "= ANY" in line
               for line in explain(connection, sql, variants["ours"]).splitlines())


def _calls(connection: Connection, sql: str, settings: Settings) -> list[str]:
    """What the reporting functions saw while the statement ran. Planning it may call them too."""
    planning = len(_run(connection, f"EXPLAIN {sql}", settings).notices)
    result = _run(connection, sql, settings)
    assert not result.sqlstate, result.error
    return result.notices[planning:]


@pytest.mark.parametrize("policy", _SEARCHED)
def test_a_subquery_drives_an_index_scan(connection: Connection, policy: str) -> None:
    connection.run(f"CREATE POLICY own ON note USING ({policy})")
    assert _searches_by_keys(connection, _TOTAL, OURS)


@pytest.mark.parametrize("policy", _NOT_SEARCHED)
def test_other_subqueries_do_not(connection: Connection, policy: str) -> None:
    connection.run(f"CREATE POLICY own ON note USING ({policy})")
    assert not _searches_by_keys(connection, _TOTAL + " WHERE id < 200", _BY_KEYS)


def test_the_bypass_lets_it_through(connection: Connection) -> None:
    connection.run(f"CREATE POLICY own ON note USING ({_SEARCHED[0]})")
    assert _searches_by_keys(connection, "SELECT id FROM note", {**OURS, "optimizer.bypass": "on"})


@pytest.mark.parametrize("policy", _SEARCHED)
def test_the_query_sees_only_visible_rows(connection: Connection, policy: str) -> None:
    connection.run(f"CREATE POLICY own ON note USING ({policy});"
                   " CREATE POLICY even ON note AS RESTRICTIVE USING (id / 1000 % 2 = 0)")
    sql = "SELECT count(*) FROM note WHERE peek(id) > 0"
    seen = sorted(_calls(connection, sql, _BY_KEYS))
    assert seen and seen == sorted(_calls(connection, sql, STOCK))


def test_a_correlated_subquery_sees_no_further_rows(connection: Connection) -> None:
    connection.run("CREATE POLICY own ON note USING"
                   " (EXISTS (SELECT FROM member m WHERE m.team = note.team AND"
                   " org <= note.id AND seen(m.team) > 0))")
    sql = _TOTAL + " WHERE id = 7"
    assert set(_calls(connection, sql, _BY_KEYS)) == set(_calls(connection, sql, STOCK)) == {"saw 7"}


@pytest.mark.parametrize("policy, condition", [
    ("team IN (SELECT seen(7))", "kind IS NULL"),
    ("team IN (SELECT team FROM member WHERE seen(person) = 7)", "kind IS NULL"),
    ("team IN (SELECT team FROM member WHERE person = (SELECT seen(7)))", "kind IS NULL"),
    ("owner >= 0 OR team IN (SELECT seen(7))", "true"),
    ("kind > 50 AND team IN (SELECT seen(7))", "true"),
    ("owner >= 0 OR seen(7) = 1 OR team IN (SELECT 7)", "true"),
    ("kind < 50 OR owner = seen(7)", "true"),
    ("CASE WHEN kind > 50 THEN owner = seen(7) END", "true"),
    ("owner = seen(7) + kind", "kind IS NULL")])
@pytest.mark.parametrize("settings", [_BY_KEYS, FORCED_BATCHES, *FREE_PARALLELISM.values()],
                         ids=["by keys", "in batches", "in parallel"])
def test_a_call_that_no_row_reaches_is_not_made(connection: Connection, policy: str, condition: str,
                                                settings: Settings) -> None:
    connection.run(f"CREATE POLICY own ON note USING ({policy})")
    sql = f"{_TOTAL} WHERE {condition}"
    assert _calls(connection, sql, STOCK) == []
    assert _calls(connection, sql, settings) == []


@pytest.mark.parametrize("sql", [_TOTAL, "SELECT id FROM note WHERE team < 9",
                                 "SELECT count(*) FROM note a JOIN note b ON b.owner = a.team WHERE a.id < 500"])
def test_a_stable_call_is_made_once(connection: Connection, sql: str) -> None:
    connection.run("CREATE POLICY own ON note USING (kind = seen(me()))")
    assert_same_answers(connection, sql, _run(connection, sql, STOCK), {"ours": {**_READER, **OURS}})
    assert _calls(connection, sql, {**OURS, "max_parallel_workers_per_gather": "0"}) == ["saw 7"]


def test_each_worker_makes_it_once(connection: Connection) -> None:
    connection.run("CREATE POLICY own ON note USING (kind = seen(me()))")
    (parallel,) = FREE_PARALLELISM.values()
    assert "Gather" in explain(connection, _TOTAL, {**_READER, **parallel})
    assert 1 <= len(_calls(connection, _TOTAL, parallel)) <= 3


def test_a_setting_that_the_statement_changes_is_read_again(connection: Connection) -> None:
    connection.run("CREATE POLICY own ON note USING (kind + 0 = me())")
    sql = """SELECT p, (SELECT min(id) FROM note WHERE s IS NOT NULL)
             FROM generate_series(1, 3) p, set_config('app.person', p::text, true) s"""
    assert _run(connection, sql, OURS).rows == _run(connection, sql, STOCK).rows == [(n, n) for n in "123"]


# Each fails on a row of organisation 0. The first number is the least version of PostgreSQL that has it.
_FALLIBLE = [(0, "(ARRAY[ARRAY[1], CASE {org} WHEN 1 THEN ARRAY[1] ELSE ARRAY[1, 2] END]) IS NOT NULL", ""),
             (17, "JSON_VALUE({row}.doc, '$' RETURNING int ERROR ON ERROR) = 1", ""),
             (18, "{row}.ratio = 1", "ratio int GENERATED ALWAYS AS (1 / org) VIRTUAL")]


@pytest.mark.parametrize("version, test, column", _FALLIBLE, ids=["array", "json", "virtual column"])
@pytest.mark.parametrize("table", ["note", "member"])
def test_no_kind_of_expression_sees_a_row_that_stock_spares_it(connection: Connection, version: int, test: str,
                                                               column: str, table: str) -> None:
    if int(connection.run("SHOW server_version_num").text) < version * 10000:
        pytest.skip(f"needs PostgreSQL {version}")
    connection.run(f"""ALTER TABLE {table} ADD doc jsonb {column and ', ADD ' + column};
                       UPDATE {table} SET doc = CASE org WHEN 1 THEN '1' ELSE '"secret"' END::jsonb""")
    test = test.format(row=table, org=f"{table}.org")
    policy = {"note": f"team IN (SELECT seen(7)) AND {test}",
              "member": f"""EXISTS (SELECT FROM member WHERE member.team = note.team AND member.org >= note.org
                                    AND person = 7 AND {test})"""}[table]
    connection.run(f"""CREATE POLICY own ON note USING ({policy});
                       CREATE POLICY mine ON note AS RESTRICTIVE USING (org = me() - 6)""")
    assert not _searches_by_keys(connection, _TOTAL + " WHERE id BETWEEN 2 AND 300", _BY_KEYS)


def test_a_lossy_index_does_not_recheck_the_keys(connection: Connection) -> None:
    connection.run(f"""DROP INDEX note_team_idx; CREATE INDEX ON note USING hash (team);
                       CREATE POLICY own ON note USING ({_SEARCHED[0]})""")
    assert _searches_by_keys(connection, _TOTAL, _BY_KEYS)
    assert "Recheck Cond" not in explain(connection, _TOTAL, {**_READER, **_BY_KEYS})
