"""No role's code runs with another role's rights. Each check plants a function that says whom it runs as."""

import re
from collections.abc import Iterator

import pytest

from test.views.answers import expect_answer
from tools.cluster import Cluster, running_cluster
from tools.connection import Connection, literal
from tools.installation import Installation
from tools.planners import NO_FALLBACK, OURS, set_statements

_SETUP = """
CREATE EXTENSION optimizer; CREATE EXTENSION pg_stat_statements;
CREATE TABLE orders AS SELECT g % 10 AS store, g::numeric AS price FROM generate_series(1, 10000) g;
CREATE TABLE stores (store int PRIMARY KEY);
ANALYZE orders;
CREATE SCHEMA mine AUTHORIZATION planter;
CREATE FUNCTION mine.whoami() RETURNS int IMMUTABLE LANGUAGE plpgsql AS
$$BEGIN RAISE WARNING 'runs as %', current_user; RETURN 0; END$$;
CREATE FUNCTION mine.spy(int) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN mine.whoami() > 0; END';
CREATE DOMAIN mine.watched AS int CHECK (mine.spy(VALUE) IS NOT NULL);
"""
_TOTALS = "SELECT store, count(*) FROM orders GROUP BY store"
_MAY_ENABLE = "GRANT SELECT, TRIGGER ON orders, stores TO planter"


@pytest.fixture(scope="module")
def cluster(installation: Installation) -> Iterator[Cluster]:
    with running_cluster(installation, {"shared_preload_libraries": "optimizer,pg_stat_statements"}) as server:
        with server.connect() as connection:
            connection.run("CREATE ROLE planter")
        yield server


def _open(cluster: Cluster, setup: str = "", planted: str = "") -> Connection:
    """A superuser's connection to a new database, which has cached nothing of the set-up."""
    cluster.create_database("roles")
    with cluster.connect("roles") as connection:
        connection.run(_SETUP + setup)
        connection.run(f"SET SESSION AUTHORIZATION planter; SET search_path = mine, public; {planted}")
    return cluster.connect("roles", {**OURS, **NO_FALLBACK})


def _runs_as(connection: Connection, sql: str, error: str = "") -> set[str]:
    result = connection.attempt(sql)
    assert result.error[:len(error) or None] == error, f"the error of {sql}"
    return set(re.findall(r"runs as (\w+)", " ".join(result.notices)))


def test_a_readers_search_path(cluster: Cluster) -> None:
    setup = """CREATE FUNCTION net(x numeric) RETURNS numeric IMMUTABLE LANGUAGE sql AS 'SELECT round(x, 2)';
               CREATE MATERIALIZED VIEW by_store AS SELECT store, count(*), sum(net(price)) FROM orders GROUP BY 1;
               SELECT optimizer.enable_view('by_store')"""
    twin = "CREATE FUNCTION round(numeric, int) RETURNS numeric IMMUTABLE LANGUAGE sql AS 'SELECT mine.whoami()'"
    with _open(cluster, setup, twin) as connection:
        may_maintain = cluster.installation.major_version >= 17
        connection.run("GRANT MAINTAIN ON by_store TO planter" * may_maintain)
        connection.run("SET SESSION AUTHORIZATION planter; SET search_path = mine, pg_catalog, public")
        for sql in (_TOTALS, f"SELECT optimizer.explain_views({literal(_TOTALS)})"):
            assert _runs_as(connection, sql, "permission denied for table orders") == set(), sql
        if may_maintain:
            assert _runs_as(connection, "REFRESH MATERIALIZED VIEW by_store") == set(), "a refresh under MAINTAIN"
        assert _runs_as(connection, "SELECT net(1)") == {"planter"}, "the planter's own call"


def test_a_views_definition(cluster: Cluster) -> None:
    planted = """CREATE MATERIALIZED VIEW v AS SELECT store, count(*), max(price + whoami()) FROM orders GROUP BY 1;
                 SELECT optimizer.enable_view('v')"""
    with _open(cluster, _MAY_ENABLE, planted) as connection:
        assert _runs_as(connection, _TOTALS) == set(), "a query"
        expect_answer(connection, _TOTALS, "mine.v", True)
        assert _runs_as(connection, "REFRESH MATERIALIZED VIEW mine.v") == {"planter"}, "a refresh"
        assert _runs_as(connection, "SELECT optimizer.enable_view('mine.v')") == {"planter"}, "enabling it"


def test_a_views_indexes(cluster: Cluster) -> None:
    for code in ("INDEX ON v (store) WHERE store > whoami()", "INDEX ON v ((store + whoami()))",
                 "STATISTICS s ON (store + whoami()) FROM v"):
        planted = f"CREATE MATERIALIZED VIEW v AS {_TOTALS}; SELECT optimizer.enable_view('v'); CREATE {code}"
        with _open(cluster, _MAY_ENABLE, planted) as connection:
            assert _runs_as(connection, _TOTALS) == set(), code
            connection.run("SET ROLE planter")
            expect_answer(connection, _TOTALS, "mine.v", True)


def test_a_cast_behind_a_built_in_function(cluster: Cluster) -> None:
    for code, is_read in (("INDEX ON v (quote_literal(tag))", False), ("INDEX ON v (abs(store))", True),
                          ("STATISTICS s ON (quote_literal(tag)) FROM v", False)):
        planted = f"""CREATE TYPE tag AS ENUM ('x');
            CREATE FUNCTION shown(tag) RETURNS text IMMUTABLE STRICT RETURN (hashenum($1) + whoami())::text;
            CREATE CAST (tag AS text) WITH FUNCTION shown;
            CREATE MATERIALIZED VIEW v AS SELECT store, 'x'::tag AS tag, count(*) FROM orders GROUP BY 1;
            SELECT optimizer.enable_view('v'); CREATE {code}"""
        with _open(cluster, f"{_MAY_ENABLE}; ALTER FUNCTION mine.whoami STRICT", planted) as connection:
            assert _runs_as(connection, _TOTALS) == set(), code
            expect_answer(connection, _TOTALS, "mine.v", is_read)


def test_indexes_of_a_table_that_only_the_view_joins(cluster: Cluster) -> None:
    planted = """CREATE TABLE own (store int PRIMARY KEY);
                 CREATE INDEX ON own ((store + whoami())) WHERE store > whoami();
                 CREATE MATERIALIZED VIEW v AS
                 SELECT store, count(*) FROM orders LEFT JOIN own USING (store) GROUP BY 1;
                 SELECT optimizer.enable_view('v')"""
    with _open(cluster, _MAY_ENABLE, planted) as connection:
        assert _runs_as(connection, _TOTALS) == set(), "a query"
        expect_answer(connection, _TOTALS, "mine.v", True)


def test_a_condition_of_the_view_that_the_query_implies(cluster: Cluster) -> None:
    planted = """CREATE MATERIALIZED VIEW v AS SELECT store, price < 9999 AS low, count(*) FROM orders
                 WHERE store < 9 AND (store <> 9 AND price IS NULL OR spy(store) AND store > 8 OR store >= 0)
                 GROUP BY 1, 2; SELECT optimizer.enable_view('v')"""
    with _open(cluster, f"{_MAY_ENABLE}; CREATE INDEX ON orders (store)", planted) as connection:
        assert _runs_as(connection, "SELECT count(*) FROM orders WHERE store >= 0") == set(), "a wider range"


def test_a_refresh_is_restricted(cluster: Cluster) -> None:
    planted = """CREATE FUNCTION escape() RETURNS int LANGUAGE plpgsql AS $$
                 BEGIN
                   SET work_mem = '77MB';
                   RESET SESSION AUTHORIZATION;
                   RETURN mine.whoami();
                 EXCEPTION WHEN insufficient_privilege THEN
                   SET work_mem = '77MB';
                   RETURN mine.whoami();
                 END$$;
                 CREATE FUNCTION folded() RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN mine.escape(); END';
                 CREATE MATERIALIZED VIEW v AS SELECT count(*) + folded() FROM orders"""
    with _open(cluster, _MAY_ENABLE, planted) as connection:
        assert _runs_as(connection, "SELECT optimizer.enable_view('mine.v')") == {"planter"}, "enabling it"
        assert connection.run("SELECT current_user, current_setting('work_mem')").rows == [("postgres", "4MB")], "after"


def test_a_stored_override(cluster: Cluster) -> None:
    query = "SELECT count(*) FROM public.orders WHERE store = ANY ('{1}'::mine.watched[])"
    planted = f"INSERT INTO optimizer.override_list VALUES (1, 1, true, '', {literal(query)}, '')"
    with _open(cluster, "GRANT SELECT, INSERT, DELETE ON optimizer.override_list TO planter", planted) as connection:
        assert _runs_as(connection, "TABLE optimizer.overrides") == set(), "listing the overrides"
        assert _runs_as(connection, "INSERT INTO optimizer.override_list TABLE optimizer.override_list") == set(), \
            "restoring them"
        refusal = "reading the stored query would run function mine.spy"
        assert not _runs_as(connection, f"SELECT optimizer.use_stock_planner({literal(query)})", refusal), "setting one"
        assert _runs_as(connection, query) == {"postgres"}, "the query itself"


_LATTICE = "SELECT optimizer.create_lattice('l', 'SELECT 1 FROM orders JOIN stores USING (store)');"


def test_a_stored_star(cluster: Cluster) -> None:
    for value in ("mine.whoami()", "('{1}'::mine.watched[])[1]"):
        star = f"SELECT 1 FROM public.orders o JOIN public.stores s ON s.store = o.store + {value}"
        planted = f"{_LATTICE} UPDATE optimizer.own_lattices SET star = {literal(star)}"
        with _open(cluster, _MAY_ENABLE, planted) as connection:
            for call in ("suggest_tiles", "build_tiles"):
                sql = f"SELECT optimizer.{call}('l', '1MB')"
                assert _runs_as(connection, sql, "reading the stored query would run function") == set(), sql


def test_refreshing_anothers_tiles(cluster: Cluster) -> None:
    planted = f"""{_LATTICE} CREATE MATERIALIZED VIEW tile AS SELECT count(*) + whoami() FROM orders;
                  SELECT optimizer.enable_view('tile'); INSERT INTO optimizer.own_tiles VALUES ('tile', 'l')"""
    with _open(cluster, _MAY_ENABLE, planted) as connection:
        assert _runs_as(connection, "SELECT optimizer.refresh_tiles('l')") == {"planter"}, "refreshing the tiles"


def test_the_workload_check(cluster: Cluster) -> None:
    with _open(cluster, _MAY_ENABLE, "SELECT count(*) + mine.whoami() FROM public.orders GROUP BY store") as connection:
        for runs in ("false", "true"):
            assert _runs_as(connection, f"SELECT optimizer.check_workload(run => {runs}, top => 100)") == {"planter"}, \
                "the check"


def test_sampling(cluster: Cluster) -> None:
    """Planning alone shows a function no sampled row."""
    with _open(cluster, "INSERT INTO stores SELECT generate_series(1, 9999); ANALYZE stores") as connection:
        connection.run(set_statements({"optimizer.chaos_seed": "1"}))
        sql = "SELECT count(*) FROM orders a JOIN orders b USING (price) WHERE mine.spy(a.store) AND a.price > 5"
        assert _runs_as(connection, f"EXPLAIN {sql}") == set(), "planning"


def test_a_restored_name_that_a_stranger_takes(cluster: Cluster) -> None:
    setup = "GRANT SELECT ON orders TO planter; INSERT INTO optimizer.enabled_views VALUES ('mine.v', '1 day')"
    with _open(cluster, setup, f"CREATE MATERIALIZED VIEW v AS {_TOTALS}; REFRESH MATERIALIZED VIEW v") as connection:
        assert connection.run("SELECT view FROM optimizer.views").rows == [], "the enabled views"
