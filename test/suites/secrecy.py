"""No estimate, sample, view rewrite or diagnostic function shows a user a row that is hidden from them."""

import json

import pytest

from test.session import Session
from test.stage import Stage
from tools.cluster import Cluster
from tools.connection import Connection, Settings, literal
from tools.planners import STOCK, run_and_undo
from tools.result import Result

_SECRET = "treasure"
_DENIED = "42501"
_INVALID_TEXT = "22P02"
# So expensive a query is worth sampling for.
_USER = {"role": "visitor", "cpu_tuple_cost": "10", "app.last": "5", "app.tenant": "1"}

# Each table has the secret in nearly every row, and hides it in another way. The spy reports what it is shown.
_SCHEMA = f"""
CREATE TABLE open_cargo AS SELECT g AS id, g % 50 AS port_id, CASE WHEN g > 5 THEN '{_SECRET} ' ELSE 'sand ' END
  || g % 3 AS word FROM generate_series(1, 30000) g;
CREATE TABLE ports AS SELECT g AS id FROM generate_series(0, 49) g;
CREATE TABLE denied AS TABLE open_cargo;
CREATE TABLE by_column AS TABLE open_cargo;
CREATE TABLE by_policy AS TABLE open_cargo;
CREATE TABLE by_parent_policy (LIKE open_cargo) PARTITION BY RANGE (id);
CREATE TABLE its_partition PARTITION OF by_parent_policy DEFAULT;
INSERT INTO by_parent_policy TABLE open_cargo;
CREATE TABLE by_setting AS TABLE open_cargo;
CREATE VIEW by_barrier WITH (security_barrier) AS SELECT * FROM denied WHERE abs(id) <= 5;
ALTER TABLE by_policy ENABLE ROW LEVEL SECURITY;
ALTER TABLE by_parent_policy ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON by_policy USING (abs(id) <= 5);
CREATE POLICY few ON by_parent_policy USING (abs(id) <= 5);
ALTER TABLE by_setting ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON by_setting USING (id <= current_setting('app.last')::int OR id > 30000);
CREATE INDEX ON denied (word); CREATE INDEX ON by_policy (word); CREATE INDEX ON by_policy (lower(word));
CREATE STATISTICS pairs (mcv) ON port_id, word FROM by_policy;
GRANT SELECT ON open_cargo, ports, by_policy, by_parent_policy, by_setting, by_barrier TO visitor;
GRANT SELECT (id, port_id) ON by_column TO visitor;
CREATE FUNCTION spy(a text, b text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE STRICT COST 0.0001 AS $$
BEGIN
  IF a ^@ '{_SECRET}' AND current_setting('spy.told', true) IS DISTINCT FROM 'yes' THEN
    RAISE NOTICE 'saw %', a;
    PERFORM set_config('spy.told', 'yes', true);
  END IF;
  RETURN a = b;
END $$;
CREATE OPERATOR === (LEFTARG = text, RIGHTARG = text, FUNCTION = spy, RESTRICT = eqsel, JOIN = eqjoinsel);
ANALYZE;
"""

_HIDDEN = {"denied": _DENIED, "by_column": _DENIED, "by_policy": "", "by_parent_policy": "", "by_setting": "",
           "by_barrier": ""}
_QUERIES = [
    "SELECT count(*) FROM {0} c JOIN ports p ON p.id = c.port_id WHERE c.word === 'sand 1' AND c.port_id < 9",
    "SELECT count(*) FROM {0} c JOIN ports p ON p.id = c.port_id WHERE spy(lower(c.word), 'sand 1') AND c.id % 2 = 1",
    "SELECT count(*) FROM {0} a JOIN {0} b ON a.word === b.word WHERE a.id < 10 AND b.id < 10",
    "SELECT word, count(*) FROM {0} WHERE word === 'sand 1' GROUP BY word",
    "SELECT word, count(*) FROM {0} GROUP BY word",
    "SELECT c.word FROM {0} c JOIN ports p ON p.id = c.port_id WHERE c.word > 'sand' ORDER BY c.word DESC LIMIT 1",
]

# Every function that the user may give a query, whatever has been added since this was written.
_DIAGNOSTICS = """
SELECT format('SELECT f::text FROM %s(%%s%s) f', oid::regproc, CASE WHEN 'run' = ANY (proargnames) THEN ', true' END)
FROM pg_proc WHERE pronamespace = 'optimizer'::regnamespace AND proargnames[1] = 'query' AND provariadic = 0
  AND pronargs - pronargdefaults = 1 AND prosqlbody IS NULL AND has_function_privilege('visitor', oid, 'EXECUTE')"""

_VIEWS = [f"CREATE MATERIALIZED VIEW {table}_words AS SELECT word, count(*) FROM {table} GROUP BY word;"
          f" SELECT optimizer.enable_view('{table}_words')" for table in ("denied", "by_column")]


# Twins with the same visible rows and the same statistics. In the hidden rows `x` equals `y` in one, and never does in
# the other, which only a sample can tell. The view's owner has a policy that shows them all.
_TWINS = [f"""
CREATE TABLE {name} (id int PRIMARY KEY, tenant int, x int, y int) {"PARTITION BY RANGE (id)" if split else ""};
{f"CREATE TABLE {name}_rest PARTITION OF {name} DEFAULT;" if split else ""}
INSERT INTO {name} SELECT g, 1 + g % 2, g / 2 % 10, (g / 2 + g % 2 * {shift}) % 10 FROM generate_series(0, 19999) g;
CREATE INDEX ON {name} (x);
ALTER TABLE {name} ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON {name} TO visitor USING (tenant = current_setting('app.tenant')::int);
CREATE POLICY every ON {name} TO keeper USING (tenant > 0);
CREATE VIEW {name}_view AS TABLE {name};
ALTER VIEW {name}_view OWNER TO keeper;
GRANT SELECT ON {name}, {name}_view TO visitor, keeper;
ANALYZE {name}""" for name, shift, split in [("alike", 0, False), ("unlike", 1, False),
                                             ("split_alike", 0, True), ("split_unlike", 1, True)]]
_KEYS = "CREATE TABLE keys AS SELECT 1 + 2 * (g % 50) AS id FROM generate_series(1, 5000) g;" \
        " GRANT SELECT ON keys TO visitor; ANALYZE keys"
_ESTIMATED = {
    "filter": "SELECT FROM {} WHERE x = 3 AND y = 3",
    "other tenant": "SELECT FROM {} WHERE x = 3 AND y = 3 AND tenant = 2",
    "look-ups": "SELECT FROM {} t JOIN keys USING (id) WHERE x = y",
}


@pytest.fixture(scope="module")
def visitor(cluster: Cluster) -> None:
    with cluster.connect() as connection:
        connection.run("CREATE ROLE visitor; CREATE ROLE keeper")


@pytest.fixture
def connection(visitor: None, stage: Stage[Session]) -> Connection:
    return stage.after([_SCHEMA, *_VIEWS, *_TWINS, _KEYS]).connection


def test_the_spy_sees_what_is_not_hidden(connection: Connection) -> None:
    assert _leak(run_and_undo(connection, "EXPLAIN " + _QUERIES[0].format("open_cargo"), _USER))


@pytest.mark.parametrize("query", _QUERIES, ids=range(1, len(_QUERIES) + 1))
@pytest.mark.parametrize("table", _HIDDEN)
def test_nothing_leaks(connection: Connection, table: str, query: str) -> None:
    sql = query.format(table)
    calls = connection.run(_DIAGNOSTICS).first_column
    for statement in (sql, f"EXPLAIN (VERBOSE) {sql}", *(call % literal(sql) for call in calls)):
        result = run_and_undo(connection, statement, _USER if statement.endswith(sql) else {**_USER, **STOCK})
        assert not _leak(result), statement
        assert result.sqlstate == _HIDDEN[table], f"{statement}\nends with {result.outcome}"


@pytest.mark.parametrize("query", _ESTIMATED)
def test_estimates_follow_the_rows_for_one_who_sees_all(connection: Connection, query: str) -> None:
    settings = {**_USER, "role": "none"}
    assert _estimate(connection, query, "alike", settings) > 1.5 * _estimate(connection, query, "unlike", settings)


@pytest.mark.parametrize("query", _ESTIMATED)
@pytest.mark.parametrize("table", ["{}", "{}_view", "split_{}"])
def test_estimates_ignore_hidden_rows(connection: Connection, table: str, query: str) -> None:
    alike, unlike = (_estimate(connection, query, table.format(twin), _USER) for twin in ("alike", "unlike"))
    assert alike == unlike


def test_visible_rows_are_sampled(connection: Connection) -> None:
    assert 500 < _estimate(connection, "filter", "unlike", _USER) < 2000
    assert _estimate(connection, "filter", "unlike", {**_USER, "optimizer.sampling": "off"}) < 500


def test_a_failing_policy_is_left_to_the_executor(connection: Connection) -> None:
    settings = {**_USER, "app.tenant": "nobody"}
    sql = _ESTIMATED["other tenant"].format("alike")
    assert run_and_undo(connection, f"EXPLAIN {sql}", settings).sqlstate == ""
    assert run_and_undo(connection, sql, settings).sqlstate == _INVALID_TEXT


@pytest.mark.parametrize("code", ["PT403", "23514", "0A000"])
def test_a_policy_call_that_no_row_reaches_raises_nothing(connection: Connection, code: str) -> None:
    sql = f"""CREATE FUNCTION deny() RETURNS bool STABLE LANGUAGE plpgsql AS $$BEGIN RAISE SQLSTATE '{code}'; END$$;
              ALTER POLICY few ON by_setting USING (id > 0 OR deny());
              SET LOCAL role = visitor;
              SELECT count(*) FROM by_setting c JOIN ports p ON p.id = c.port_id WHERE c.id < 9000 AND port_id = 7"""
    assert run_and_undo(connection, sql, {"cpu_tuple_cost": "10"}).sqlstate == ""


def _estimate(connection: Connection, query: str, table: str, settings: Settings) -> float:
    plan = run_and_undo(connection, f"EXPLAIN (FORMAT JSON) {_ESTIMATED[query].format(table)}",
                        {**settings, "max_parallel_workers_per_gather": "0"})
    return float(json.loads(plan.text)[0]["Plan"]["Plan Rows"])


def _leak(result: Result) -> str:
    return next((text[:300] for text in (*result.notices, result.error, repr(result.rows)) if _SECRET in text), "")
