"""Overrides with hints, pinned plans and loose overrides: that they hold, last, and say when they do not."""

import tempfile
from pathlib import Path

import pytest

from test.pinning import check_pinning
from test.plans import snapshots
from tools.cluster import Cluster, make_server_folder, running_cluster
from tools.command import place
from tools.connection import Connection, literal
from tools.installation import Installation
from tools.planners import OURS, PRELOADED, explain

_TABLES = """
    CREATE TABLE a AS SELECT g AS id, g % 10 AS x, g AS y FROM generate_series(1, 2000) g;
    CREATE TABLE b AS SELECT g % 2000 AS a_id, g AS z FROM generate_series(1, 10000) g;
    ALTER TABLE a ADD PRIMARY KEY (id); CREATE INDEX b_a ON b (a_id); CREATE INDEX a_y ON a (y); ANALYZE"""
_JOIN = "SELECT a.x, b.z FROM a JOIN b ON b.a_id = a.id WHERE a.y < 3"
_SKEW = "UPDATE a SET y = 0; ANALYZE"
_PAGE = "SELECT DISTINCT a.id, a.x FROM a JOIN b ON b.a_id = a.id ORDER BY a.id LIMIT 25"
_LIKE_THE_PAGE = [f"{_PAGE} OFFSET 25", _PAGE.replace("a.x", "a.x, a.y"), _PAGE.replace("a.id, a.x", "a.y + 1, a.id")]
_UNLIKE_THE_PAGE = [_PAGE.replace("DISTINCT", ""), _PAGE.replace("BY a.id", "BY a.x"),
                    _PAGE.replace("JOIN", "LEFT JOIN"),
                    _PAGE.replace("ORDER", "WHERE a.y > 1 ORDER")]


def _plan(connection: Connection, sql: str) -> str:
    return explain(connection, f"(COSTS OFF) {sql}", OURS)


def _nodes(connection: Connection, sql: str) -> str:
    return _plan(connection, sql).partition("\nOptimizer: ")[0]


def _uses(connection: Connection) -> str:
    return connection.run("SELECT concat(last_applied IS NOT NULL, last_failed IS NOT NULL)"
                          " FROM optimizer.overrides").text


@pytest.mark.parametrize("source", snapshots.schemas(), ids=lambda source: place(source.folder))
def test_the_plans_of_a_schema_come_back(cluster: Cluster, source: snapshots.Schema) -> None:
    if cluster.installation.major_version != snapshots.MAJOR_VERSION:
        pytest.skip("the stored statistics need PostgreSQL 18")
    with source.loaded(cluster) as connection:
        results = [check_pinning(connection, name, sql, settings) for name, sql, settings in source.plain_queries()]
    problems = [f"{each.name}: {each.problem}" for each in results if each.problem]
    assert not problems, "\n\n".join(problems)
    assert sum(each.would_move for each in results) > len(results) / 4, "the changes of statistics are too mild"


@pytest.mark.parametrize("source", snapshots.rule_files(), ids=lambda source: place(source.path))
def test_the_plans_of_the_rule_tests_come_back(cluster: Cluster, source: snapshots.RuleFile) -> None:
    results = [check_pinning(connection, sql, sql, {"optimizer.materialized_views": "off"})
               for connection, sql in source.each_query(cluster)]
    # The server arranges the bitmaps below an OR by its own estimates.
    problems = [f"{each.name}: {each.problem}" for each in results if each.problem and "BitmapOr" not in each.plan]
    assert results and not problems, "\n\n".join(problems)


def test_hints_by_override(connection: Connection) -> None:
    connection.run(f"{_TABLES}; SET optimizer.bypass = on; PREPARE cached (int) AS SELECT x FROM a WHERE id = $1")
    assert "postgres (simple" in _plan(connection, "EXECUTE cached (1)")
    connection.run("SELECT optimizer.set_hints('SELECT x FROM a WHERE id = 5', 'SeqScan(a)')")
    for mode in ("force_custom_plan", "force_generic_plan"):
        connection.run(f"SET plan_cache_mode = {mode}")
        assert _plan(connection, "EXECUTE cached (1)").endswith("cascades\nHint 1: SeqScan(a) used")
    assert "postgres (simple" in _plan(connection, "SELECT y FROM a WHERE id = 5"), "another statement"
    assert "Index" not in _plan(connection, "/*+ IndexScan(a) */ SELECT x FROM a WHERE id = 5").partition("Hint")[0]
    assert connection.run("SELECT hints, loose, use_stock FROM optimizer.overrides").rows == [("SeqScan(a)", "f", "f")]
    connection.run("SELECT optimizer.remove_override('SELECT x FROM a WHERE id = 6')")
    assert "Hint" not in _plan(connection, "EXECUTE cached (1)")


@pytest.mark.parametrize("call, error", [
    ("set_hints('TABLE a', 'SeqScan(a')", "invalid hints"), ("set_hints('TABLE a', 'Rule(Nothing)')", "invalid hints"),
    ("set_hints('TABLE a', ' ')", "the text has no hint"),
    ("set_hints('TABLE a', NULL)", "the text of the hints is null"),
    ("pin_plan('TABLE a', NULL)", '"loose" is null'), ("pin_plan(NULL)", "the query is null"),
    ("plan_hints('VACUUM')", "the statement is not a query")])
def test_bad_arguments(connection: Connection, call: str, error: str) -> None:
    connection.run("CREATE TABLE a ()")
    assert connection.attempt(f"SELECT optimizer.{call}").error == error


def test_rights(connection: Connection) -> None:
    connection.run("CREATE TABLE a (); SET role = pg_monitor")
    assert connection.attempt("SELECT optimizer.plan_hints('TABLE a')").error == "permission denied for table a"
    connection.run("SET role = pg_read_all_data")
    assert "Scan(a)" in connection.run("SELECT optimizer.plan_hints('TABLE a')").text
    assert connection.attempt("SELECT optimizer.pin_plan('TABLE a')").error == \
        "permission denied for table override_list"


def test_a_pin_says_when_it_cannot_hold(connection: Connection) -> None:
    connection.run(f"{_TABLES}; SELECT optimizer.pin_plan({literal(_JOIN)})")
    assert _uses(connection) == "ff"
    assert connection.run(_JOIN).notices == [] and _uses(connection) == "tf"
    connection.run("DROP INDEX a_y")
    result = connection.run(_JOIN)
    assert (len(result.rows), result.notices) == (10, ["the pinned plan of this statement cannot be used"])
    assert _plan(connection, _JOIN).endswith("of the override: no plan of the statement has its IndexScan(a a_y)")
    assert _uses(connection) == "tt"
    connection.run("CREATE INDEX a_y ON a (y)")
    assert connection.run(_JOIN).notices == []


def test_a_pin_replaces_another_override_and_keeps_settings(connection: Connection) -> None:
    connection.run(f"{_TABLES}; SELECT optimizer.use_stock_planner({literal(_JOIN)})")
    connection.run(f"SELECT optimizer.pin_plan({literal('/*+ MergeJoin(a b) Set(work_mem 1MB) */' + _JOIN)})")
    plan = _plan(connection, _JOIN)
    assert plan.startswith("Merge Join") and 'Hint 1: Set(work_mem "1MB") used' in plan and "not used" not in plan, plan


def test_a_pin_holds_for_a_prepared_statement(connection: Connection) -> None:
    """Its custom plans, and its generic plan, which would otherwise have a variant for each case."""
    sql = "SELECT count(*) FROM a JOIN b ON b.a_id = a.id WHERE a.y < $1 AND ($2::int IS NULL OR b.z = $2)"
    connection.run(f"{_TABLES}; SELECT optimizer.pin_plan({literal(sql)}); PREPARE pinned (int, int) AS {sql}")
    for mode in ("force_custom_plan", "force_generic_plan"):
        connection.run(f"SET plan_cache_mode = {mode}")
        for values, count in (("3, NULL", "10"), ("5000, 7", "1")):
            result = connection.run(f"EXECUTE pinned ({values})")
            assert (result.text, result.notices) == (count, []), mode
            assert _plan(connection, f"EXECUTE pinned ({values})").endswith(" used"), mode


def test_a_pin_lasts(installation: Installation) -> None:
    with tempfile.TemporaryDirectory(prefix="optimizer-pin-") as name:
        make_server_folder(Path(name))
        with running_cluster(installation, PRELOADED, Path(name, "data")) as cluster:
            cluster.create_database("pinned")
            with cluster.connect("pinned", {"optimizer.bypass": "off"}) as connection:
                connection.run(f"CREATE EXTENSION optimizer; {_TABLES}")
                pinned = _nodes(connection, _JOIN)
                connection.run(f"SELECT optimizer.pin_plan({literal(_JOIN)}, loose => true); {_SKEW}")
                assert _nodes(connection, _JOIN) == pinned, "after ANALYZE"
            with cluster.connect("pinned") as connection:
                assert _uses(connection) == "tf", "as another connection sees it"
        with running_cluster(installation, PRELOADED, Path(name, "data")) as cluster:
            cluster.create_database("restored")
            cluster.run_client("psql", "-Xq", "-vON_ERROR_STOP=1", "restored",
                               given=cluster.run_client("pg_dump", "pinned"))
            for database in ("pinned", "restored"):
                with cluster.connect(database) as connection:
                    connection.run("ANALYZE")
                    for sql in (_JOIN, _JOIN.replace("b.z", "b.z + 1, a.y")):
                        assert _nodes(connection, sql) == pinned, database
                    connection.run(f"SELECT optimizer.remove_override({literal(_JOIN)})")
                    assert _nodes(connection, _JOIN) != pinned, "without the pin"


@pytest.mark.parametrize("call, mark", [
    ("use_stock_planner({})", "postgres (override)"), ("disable_rules({}, 'CommuteJoin')", "disabled CommuteJoin"),
    ("set_hints({}, 'HashJoin(a b)')", "HashJoin(a b) used")])
def test_a_loose_override_follows_its_statement(connection: Connection, call: str, mark: str) -> None:
    def marked() -> list[str]:
        return [sql for sql in (_PAGE, *_LIKE_THE_PAGE, *_UNLIKE_THE_PAGE) if mark in _plan(connection, sql)]

    connection.run(f"{_TABLES}; SELECT optimizer.{call.format(literal(_PAGE))}")
    assert marked() == [_PAGE]
    connection.run(f"SELECT optimizer.{call.format(literal(_PAGE))[:-1]}, loose => true)")
    assert marked() == [_PAGE, *_LIKE_THE_PAGE]
    assert connection.run("SELECT loose, is_current, last_applied <= clock_timestamp()"
                          " FROM optimizer.overrides").rows == [("t", "t", "t")]
    connection.run(f"SELECT optimizer.remove_override({literal(_LIKE_THE_PAGE[0])})")
    assert marked() == []


def test_an_exact_override_comes_before_a_loose_one(connection: Connection) -> None:
    second = _LIKE_THE_PAGE[0]
    connection.run(f"{_TABLES}; SELECT optimizer.use_stock_planner({literal(_PAGE)}, loose => true),"
                   f" optimizer.set_hints({literal(second)}, 'HashJoin(a b)')")
    assert "HashJoin(a b) used" in _plan(connection, second)
    connection.run(f"SELECT optimizer.remove_override({literal(second)})")
    assert "postgres (override)" in _plan(connection, second)
