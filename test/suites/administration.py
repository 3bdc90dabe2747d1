"""What pg_regress cannot reach: new and concurrent connections, preloading, pg_stat_statements and pg_dump."""

from collections.abc import Iterator

import pytest

from test.shop import SLOW_QUERY, open_shop, preloading
from tools import statements
from tools.cluster import Cluster
from tools.connection import Connection, literal
from tools.installation import Installation
from tools.planners import OURS, explain

_JOIN = "SELECT c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.total > 200"
_STATUS = "SELECT loaded, enabled, loads_on_connect, enabled_on_connect FROM optimizer.status()"


@pytest.fixture(scope="module")
def preloaded(installation: Installation) -> Iterator[Cluster]:
    with preloading(installation, "optimizer", "pg_stat_statements") as server:
        yield server


def _planner(connection: Connection, sql: str) -> str:
    return explain(connection, sql, OURS).partition("Optimizer: ")[2]


def _status(connection: Connection) -> str:
    return "".join(value or "?" for value in connection.run(_STATUS).rows[0])


def _fix(connection: Connection) -> str:
    return connection.run("SELECT fix FROM optimizer.status()").text


def test_status_sees_an_unloaded_library_and_mends_it(cluster: Cluster) -> None:
    with open_shop(cluster, "optimizer") as first:
        assert _status(first) == "tfff", "after CREATE EXTENSION"
        first.run("ALTER DATABASE shop SET session_preload_libraries = 'auto_explain'")
    with cluster.connect("shop") as second:
        second.run("SET optimizer.enabled = on")
        assert [_status(second), _status(second)] == ["ffff", "ffff"], "asked twice in a new connection"
        assert "NOT LOADED" in second.run("SELECT summary FROM optimizer.status()").text, "the summary says so"
        for _, command in statements.split(_fix(second)):
            second.run(command)
        assert (_status(second), _fix(second)) == ("tttt", ""), "after the fix"
    with cluster.connect("shop") as third:
        assert "Optimizer: cascades" in third.run(f"EXPLAIN {_JOIN}").text, "a later connection uses it"
        assert third.run("SHOW session_preload_libraries").text == "auto_explain, optimizer", "the libraries"


def test_status_follows_settings_of_roles(cluster: Cluster) -> None:
    with open_shop(cluster, "optimizer") as admin:
        admin.run("ALTER DATABASE shop SET session_preload_libraries = '$libdir/optimizer';"
                  "ALTER DATABASE shop SET optimizer.enabled = true;"
                  "CREATE ROLE clerk LOGIN; ALTER ROLE clerk SET session_preload_libraries = 'auto_explain'")
        assert _status(admin) == "tftt", "for another role"
        with cluster.connect("shop", {"user": "clerk"}) as clerk:
            assert _status(clerk) == "ffff", "for the role"
            assert "auto_explain" not in _fix(clerk), "a hidden setting is shown"
            admin.run("GRANT pg_read_all_settings TO clerk")
            admin.run(statements.split(_fix(clerk))[0][1])
        with cluster.connect("shop", {"user": "clerk"}) as clerk:
            assert _status(clerk) == "tttt", "after the fix"
        admin.run("DROP ROLE clerk")


def _planned_elsewhere(cluster: Cluster) -> object:
    with open_shop(cluster, "optimizer") as watcher, cluster.connect("shop", OURS) as worker:
        worker.run("LOAD 'optimizer'")
        watcher.run("SELECT optimizer.reset_stats()")
        worker.attempt_each(_JOIN, _JOIN)
        return watcher.run("SELECT scope, statements FROM optimizer.stats WHERE outcome = 'planned'").rows


def test_stats_are_the_connections_own(cluster: Cluster) -> None:
    assert _planned_elsewhere(cluster) == [("connection", "0")], "the count"


def test_stats_are_server_wide(preloaded: Cluster) -> None:
    assert _planned_elsewhere(preloaded) == [("server", "2")], "the count"


def test_an_override_reaches_other_connections(cluster: Cluster) -> None:
    with open_shop(cluster) as admin, cluster.connect("shop", OURS) as application:
        application.run(f"LOAD 'optimizer'; PREPARE cached AS {_JOIN}")
        assert _planner(application, "EXECUTE cached") == "cascades", "before there is an extension"
        admin.run("CREATE EXTENSION optimizer")
        admin.run(f"BEGIN; SELECT optimizer.use_stock_planner({literal(_JOIN)})")
        assert _planner(application, "EXECUTE cached") == "cascades", "before the commit"
        admin.run("COMMIT")
        assert _planner(application, "EXECUTE cached") == "postgres (override)", "after the commit"
        admin.run("TRUNCATE optimizer.override_list")
        assert _planner(application, "EXECUTE cached") == "cascades", "after its removal"


def test_overrides_survive_dump_and_restore(cluster: Cluster) -> None:
    # A restore changes the table's id, and here a column's number and a type's id too.
    sales = "SELECT count(*) FROM big_sales JOIN customers USING (id) WHERE kind = 'web'::channel GROUP BY kind"
    with open_shop(cluster, "optimizer") as source:
        source.run("CREATE SCHEMA \"Back office\"; SET search_path = \"Back office\", public;"
                   "CREATE TYPE channel AS ENUM ('web'); CREATE TABLE sales (old int, id int, kind channel);"
                   "ALTER TABLE sales DROP old; CREATE VIEW big_sales AS SELECT * FROM sales WHERE id > 5;"
                   "CREATE TABLE gone ()")
        source.run(f"SELECT optimizer.disable_rules({literal(sales)}, 'PruneColumns'),"
                   f" optimizer.use_stock_planner({literal(_JOIN)}), optimizer.use_stock_planner('TABLE gone')")
        source.run("DROP TABLE gone")
        old_ids = set(source.run("SELECT shape FROM optimizer.override_list").first_column)
    cluster.create_database("restored")
    cluster.run_client("psql", "-Xq", "-vON_ERROR_STOP=1", "restored", given=cluster.run_client("pg_dump", "shop"),
                       warning="override is not valid yet, or no longer")
    with cluster.connect("restored", {"search_path": '"Back office", public'}) as restored:
        restored.run("LOAD 'optimizer'")
        assert _planner(restored, _JOIN) == "postgres (override)", "the plain query"
        assert _planner(restored, sales) == "cascades\nOptimizer Override: disabled PruneColumns", "the other"
        assert restored.run("SELECT query FROM optimizer.overrides WHERE NOT is_current").text == "TABLE gone", "stale"
        new_ids = set(restored.run("SELECT shape FROM optimizer.override_list").first_column)
        assert new_ids != old_ids, "the ids are as they were, so the test shows nothing"


def test_the_heaviest_reads_are_checked(preloaded: Cluster) -> None:
    with open_shop(preloaded, "optimizer", "pg_stat_statements") as connection:
        connection.run("SELECT pg_stat_statements_reset()")
        connection.attempt_each(
            SLOW_QUERY, SLOW_QUERY, "UPDATE orders SET total = total", "SELECT * FROM products FOR UPDATE",
            "/* tagged */ SELECT count(*) FROM orders o JOIN products p ON p.id = o.product_id",
            "SELECT extract(year FROM placed) FROM orders WHERE placed > date '2024-12-01' - interval '1 day'")
        checked = connection.run("SELECT verdict, calls, gain_ms > 0, same_result, note, query"
                                 " FROM optimizer.check_workload(run => true)")
        note = "only a guess from estimated costs: compared as generic plans"
        assert checked.rows[0][:5] == ("may be faster", "2", "t", None, note), "the first"
        assert sorted((row[0] == "error", row[3] or "") for row in checked.rows) == \
            [(False, ""), (False, ""), (False, "t")], f"errors and results in {checked.rows}"
        assert len(checked.notices) == 3, "lines of progress"
        assert connection.run("SELECT count(*) FROM optimizer.check_workload(top => 1)").text == "1", "with top => 1"


def test_a_statement_is_tried_as_its_own_role(preloaded: Cluster) -> None:
    with open_shop(preloaded, "optimizer", "pg_stat_statements") as admin:
        admin.run("CREATE ROLE analyst LOGIN; GRANT SELECT ON products TO analyst;"
                  "CREATE FUNCTION who() RETURNS name LANGUAGE plpgsql STABLE AS"
                  " $$BEGIN RAISE WARNING 'run by %', current_user; RETURN current_user; END$$")
        admin.run("SELECT pg_stat_statements_reset()")
        admin.run("SELECT count(*) FROM orders")
        with preloaded.connect("shop", {"user": "analyst"}) as analyst:
            analyst.run("SELECT who(), count(*) FROM products a JOIN products b USING (id)")
            assert analyst.run("SELECT count(*) FROM optimizer.check_workload()").text == "1", \
                "the analyst's statements"
        notices = admin.run("SELECT * FROM optimizer.check_workload(run => true)").notices
        assert {notice for notice in notices if notice.startswith("run by")} == {"run by analyst"}, \
            "the function's user"
        admin.run("DROP OWNED BY analyst; DROP ROLE analyst")


def test_a_recorded_query_id_takes_an_override(preloaded: Cluster) -> None:
    with open_shop(preloaded, "optimizer", "pg_stat_statements") as connection:
        connection.run("SELECT pg_stat_statements_reset()")
        connection.run(SLOW_QUERY)
        query_id = connection.run("SELECT query_id FROM optimizer.check_workload(top => 1)").text
        assert connection.run(f"SELECT optimizer.use_stock_planner({query_id})").text == query_id, "the override's id"
        assert _planner(connection, SLOW_QUERY.replace("1.5", "2")) == "postgres (override)", "with other values"
        connection.run(f"SELECT optimizer.remove_override({query_id})")
        assert _planner(connection, SLOW_QUERY) == "cascades", "after its removal"
        assert connection.attempt("SELECT optimizer.use_stock_planner(42)").error == \
            "pg_stat_statements has no query with id 42", "an unknown id"
