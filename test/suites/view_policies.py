"""A view answers for a table with row security only where the reader's policies hold on its rows, and leaks nothing."""

import pytest

from test.views.answers import expect_answer
from test.views.traffic import FORCED_VIEWS
from tools.connection import Connection, literal
from tools.planners import set_statements

_SETUP = """
DO $$ BEGIN CREATE ROLE tenant; CREATE ROLE keeper; EXCEPTION WHEN duplicate_object THEN END $$;
ALTER ROLE keeper BYPASSRLS;
CREATE TABLE account (id int PRIMARY KEY, tenant_id int, role text);
CREATE TABLE event (tenant_id int, account_id int, kind text, ms int);
CREATE TABLE member (tenant_id int, name name);
INSERT INTO account SELECT g, g % 5 % 3, 'role ' || g % 2 FROM generate_series(0, 29) g;
INSERT INTO event SELECT g % 3, g % 31, 'kind of ' || g % 3 || g % 2, g % 50 FROM generate_series(1, 6000) g;
INSERT INTO member VALUES (1, 'tenant'), (2, 'other');
ANALYZE;
GRANT ALL ON account, event, member TO tenant, keeper;
GRANT CREATE ON SCHEMA public TO keeper;
ALTER TABLE event ENABLE ROW LEVEL SECURITY;
ALTER TABLE account ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON event USING (tenant_id = current_setting('app.tenant')::int);
CREATE POLICY own ON account USING (tenant_id = current_setting('app.tenant')::int);
CREATE FUNCTION spy(text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE COST 0.0001
AS $$ BEGIN RAISE INFO 'saw %', $1; RETURN true; END $$;
SET app.tenant = 1;
SET optimizer.fold_interval = 0;
"""
_BY_TENANT = "SELECT tenant_id, kind, count(*) n, count(DISTINCT account_id) FROM event GROUP BY 1, 2"
_KINDS = "SELECT kind, count(*), count(DISTINCT account_id) FROM event GROUP BY kind"
_COUNTS = "SELECT kind, count(*) FROM event GROUP BY kind"
_JOINED = "SELECT {}, sum(ms) FROM event e {} JOIN account a ON a.id = account_id GROUP BY {}"
_WRITES = "INSERT INTO event VALUES (1, 1, 'new of 1', 1), (2, 2, 'new of 2', 2); DELETE FROM event WHERE ms = 7"


@pytest.fixture(params=[False, True], ids=["refreshed", "live"])
def live(request: pytest.FixtureRequest, connection: Connection) -> bool:
    connection.run(_SETUP + set_statements(FORCED_VIEWS))
    return bool(request.param)


def _enable(connection: Connection, sql: str, live: bool) -> None:
    """Ends as the tenant. A live view then has changes pending."""
    connection.run(f"SET ROLE keeper; CREATE MATERIALIZED VIEW v AS {sql}; {'' if live else _WRITES};"
                   f" SELECT optimizer.enable_view('v', live => {live}); {_WRITES if live else ''}; SET ROLE tenant")


def test_each_reader_gets_their_own_rows(connection: Connection, live: bool) -> None:
    _enable(connection, _BY_TENANT, live)
    connection.run(f"PREPARE p AS {_KINDS}; PREPARE total AS SELECT count(*) FROM event")
    for tenant in (1, 2, 7):
        connection.run(f"SET app.tenant = {tenant}")
        expect_answer(connection, _KINDS, "v", True, "EXECUTE p")
        expect_answer(connection, "SELECT count(*) FROM event", "v", True, "EXECUTE total")
    connection.run("SET ROLE keeper")
    expect_answer(connection, _COUNTS, "v", True)
    expect_answer(connection, "SELECT count(*) FROM event", "v", True, "EXECUTE total")


@pytest.mark.parametrize("policy, is_read", [
    ("tenant_id IN (SELECT tenant_id FROM member WHERE name = current_user)", True),
    ("EXISTS (SELECT FROM member m WHERE m.tenant_id = event.tenant_id AND kind > 'kind of 10')", True),
    ("tenant_id = 1 OR kind LIKE '%0'", True),
    ("false", True),
    ("tenant_id = 1 AND ms > 9", False),
    ("event IS NOT NULL", False),
    ("tenant_id = 1 AND tableoid > 0", False),
    ("tenant_id < 1 + random() * 0", False),
])
def test_other_policies(connection: Connection, live: bool, policy: str, is_read: bool) -> None:
    _enable(connection, _BY_TENANT, live)
    connection.run(f"PREPARE p AS {_COUNTS}; EXECUTE p; RESET ROLE; ALTER POLICY own ON event USING ({policy});"
                   " SET ROLE tenant")
    expect_answer(connection, _COUNTS, "v", is_read and policy != "false", "EXECUTE p")
    expect_answer(connection, _KINDS, "v", False)


def test_a_view_without_the_tenant(connection: Connection, live: bool) -> None:
    _enable(connection, _COUNTS, live)
    expect_answer(connection, _COUNTS, "v", False)
    assert connection.run(f"SELECT reason FROM optimizer.explain_views({literal(_COUNTS)})").text == \
        "the row security policies cannot be tested on its rows"


@pytest.mark.parametrize("keys, stored, asked, is_read", [
    ("e.tenant_id, a.tenant_id + 0", "", "", False),
    ("e.tenant_id, a.tenant_id AS theirs", "", "", True),
    ("e.tenant_id, a.tenant_id AS theirs, a.id IS NOT NULL", "LEFT", "", True),
    ("e.tenant_id, a.tenant_id AS theirs", "LEFT", "LEFT", False),
])
def test_joins(connection: Connection, live: bool, keys: str, stored: str, asked: str, is_read: bool) -> None:
    positions = ", ".join(str(n + 1) for n in range(keys.count(",") + 2))
    _enable(connection, _JOINED.format(f"role, {keys}", stored, positions), live)
    expect_answer(connection, _JOINED.format("role", asked, "role"), "v", is_read)


@pytest.mark.parametrize("sql", ["SELECT count(*) FROM event WHERE spy(kind)",
                                 "SELECT spy(kind), count(*) FROM event GROUP BY 1",
                                 "SELECT count(*) FROM event GROUP BY kind HAVING spy(kind)"])
def test_a_function_sees_no_hidden_row(connection: Connection, live: bool, sql: str) -> None:
    _enable(connection, _BY_TENANT, live)
    expect_answer(connection, sql, "v", True)
    assert set(connection.run(sql).notices) == {"saw kind of 10", "saw kind of 11", "saw new of 1"}


def test_a_view_that_was_refreshed_under_a_policy(connection: Connection, live: bool) -> None:
    _enable(connection, _BY_TENANT, live)
    connection.run("RESET ROLE; ALTER ROLE keeper NOBYPASSRLS; REFRESH MATERIALIZED VIEW v")
    for role in ("tenant", "postgres"):
        connection.run(f"SET ROLE {role}")
        expect_answer(connection, _COUNTS, "v", False)
    assert connection.run("SELECT reason FROM optimizer.views").text == "it was refreshed under a row security policy"
    assert "will answer no query" in connection.run(f"SELECT optimizer.enable_view('v', live => {live})").notices[-1]
    connection.run("ALTER ROLE keeper BYPASSRLS; REFRESH MATERIALIZED VIEW v")
    expect_answer(connection, _COUNTS, "v", True)


def test_tiles_have_the_columns_of_policies(connection: Connection, live: bool) -> None:
    sql = _JOINED.format("role", "", "role")
    connection.run("SELECT optimizer.create_lattice('l', 'SELECT 1 FROM event JOIN account ON id = account_id');"
                   f"SELECT optimizer.build_tiles('l', '1MB', ARRAY[{literal(sql)}], live => {live}); SET ROLE tenant")
    expect_answer(connection, sql, "l_tile_1", True)


def test_the_views_own_functions_tell_a_reader_nothing(connection: Connection) -> None:
    connection.run(_SETUP + set_statements(FORCED_VIEWS))
    _enable(connection, "SELECT tenant_id, count(*) FROM event WHERE spy(kind) GROUP BY 1", True)
    sql = "SELECT count(*) FROM event WHERE spy(kind)"
    expect_answer(connection, sql, "v", True)
    assert connection.run(sql).notices == []


@pytest.mark.parametrize("loss, error", [("ALTER ROLE keeper NOBYPASSRLS", "subject to the row security"),
                                         ("REVOKE SELECT ON event FROM keeper", "permission denied for table event")])
def test_a_fold_needs_the_owners_rights(connection: Connection, loss: str, error: str) -> None:
    connection.run(_SETUP + set_statements(FORCED_VIEWS))
    _enable(connection, _BY_TENANT, True)
    assert connection.attempt("SELECT optimizer.fold_view('v')").sqlstate == "42501", "a reader's fold"
    connection.run(f"RESET ROLE; {loss}")
    assert error in connection.attempt("SELECT optimizer.fold_view('v')").error
    expect_answer(connection, _COUNTS, "v", False)


def test_nobody_can_read_or_forge_the_log(connection: Connection) -> None:
    connection.run(_SETUP)
    _enable(connection, _BY_TENANT, True)
    for table in ("live_log", "live_ledger"):
        assert connection.attempt(f"TABLE optimizer.{table}").sqlstate == "42501"
    view = connection.run("SELECT 'v'::regclass::oid").text
    connection.run("CREATE TRIGGER t AFTER INSERT ON member FOR EACH ROW"
                   f" EXECUTE FUNCTION optimizer.log_change({view}, 0)")
    assert connection.attempt("INSERT INTO member VALUES (1)").error == "not called by a live view's trigger"


def test_a_transition_table_cannot_stand_in_for_the_pending_rows(connection: Connection) -> None:
    connection.run(_SETUP + set_statements(FORCED_VIEWS))
    _enable(connection, _BY_TENANT, True)
    view = connection.run("SELECT 'v'::regclass::oid").text
    connection.run("""CREATE TEMP TABLE forged (tenant_id int, kind text, n bigint, count bigint);
        CREATE FUNCTION pg_temp.tell() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE NOTICE '%', (SELECT count(*) FROM event WHERE kind = 'new of 1'); RETURN NULL; END $$""")
    for name in (f"optimizer recent {view}", f"{'optimizer recent':64}{view}"):
        connection.run(f"""CREATE OR REPLACE TRIGGER t AFTER INSERT ON forged REFERENCING NEW TABLE AS "{name}"
                           EXECUTE FUNCTION pg_temp.tell()""")
        assert connection.run("INSERT INTO forged VALUES (1, 'new of 1', 99, 99)").notices == ["1"]


def test_a_policy_is_not_tested_on_a_row_that_is_gone(connection: Connection) -> None:
    connection.run(_SETUP + set_statements(FORCED_VIEWS) + """INSERT INTO event VALUES (2, 1, 'secret', 7);
        ALTER POLICY own ON event USING (CASE WHEN kind ~ 'of' THEN right(kind, 1) ELSE kind END::int = 1)""")
    _enable(connection, _BY_TENANT, True)
    expect_answer(connection, _COUNTS, "v", True)


@pytest.mark.parametrize("columns, is_read", [("", True), ("(kind)", False)])
def test_the_rest_of_a_range_is_not_found_by_a_forbidden_column(connection: Connection, live: bool, columns: str,
                                                                is_read: bool) -> None:
    connection.run("ALTER TABLE event DISABLE ROW LEVEL SECURITY; REVOKE ALL ON event FROM tenant;"
                   f" GRANT SELECT {columns} ON event TO tenant")
    _enable(connection, "SELECT kind, count(*) FROM event WHERE ms > 3 GROUP BY kind", live)
    expect_answer(connection, _COUNTS, "v", is_read)
