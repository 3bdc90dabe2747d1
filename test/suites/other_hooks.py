"""We step aside for a library's planner hook, unless it is listed as compatible."""

import itertools

import pytest

from test.shop import open_shop, preloading
from tools.cluster import Cluster
from tools.command import ROOT, output_of
from tools.connection import Connection, literal
from tools.planners import NO_FALLBACK, OURS, set_statements

_JOIN = "SELECT count(*) FROM orders o JOIN customers c ON c.id = o.customer_id"
_TIMESCALE = "timescaledb-0.0"  # It only has the name of one.


@pytest.fixture(scope="module", autouse=True)
def hooks_and_shop(cluster: Cluster) -> None:
    installation = cluster.installation
    headers = output_of([installation.pg_config, "--includedir-server", "--includedir"]).split()
    for name in ("first", "second", _TIMESCALE):
        output_of(["gcc", "-shared", "-fPIC", f'-DNAME="{name}"', *(f"-I{folder}" for folder in headers),
                   "-idirafter", "src/pg/compat", ROOT / "test" / "hooks" / "announcing_hook.c",
                   "-o", installation.library.with_name(f"{name}.so")])
    open_shop(cluster, "optimizer").close()


def _connect(cluster: Cluster, *libraries: str) -> Connection:
    connection = cluster.connect("shop")
    connection.run("".join(f"LOAD '{name}';" for name in libraries) + set_statements({**OURS, **NO_FALLBACK}))
    return connection


def _planner(connection: Connection, sql: str = _JOIN) -> str:
    return connection.run(f"EXPLAIN {sql}").first_column[-1].removeprefix("Optimizer: ")


def _expect_to_step_aside(connection: Connection, library: str) -> None:
    assert f"planned by {library}" in connection.run(_JOIN).notices, f"whether the hook of {library} runs"
    assert _planner(connection) == f"postgres (another planner hook: {library})", "EXPLAIN"
    summary = connection.run("SELECT summary FROM optimizer.status()").text
    assert f"STEPS ASIDE for the planner hook of {library}:" in summary, summary


def test_in_every_order_of_loading(cluster: Cluster) -> None:
    """In some, the listed hook hides the other from ours."""
    for order in (*itertools.permutations(["optimizer", "first"]),
                  *itertools.permutations(["optimizer", "first", "second"])):
        with _connect(cluster, *order) as connection:
            connection.run("SET optimizer.compatible_hooks = second")
            _expect_to_step_aside(connection, "first")


def test_when_preloaded(cluster: Cluster) -> None:
    with (preloading(cluster.installation, "first", "pg_stat_statements", "optimizer") as server,
          open_shop(server, "optimizer") as connection):
        connection.run(set_statements({**OURS, **NO_FALLBACK}))
        _expect_to_step_aside(connection, "first")


def test_the_list_of_compatible_hooks(cluster: Cluster) -> None:
    with _connect(cluster, "optimizer", "auto_explain") as connection:
        assert _planner(connection) == "cascades", "beside a library without a planner hook"
        connection.run(f"LOAD 'first'; LOAD 'second'; PREPARE cached AS {_JOIN}")
        assert _planner(connection, "EXECUTE cached") == "postgres (another planner hook: first, second)", "two hooks"
        connection.run("SET optimizer.compatible_hooks = 'second, first'")
        assert _planner(connection, "EXECUTE cached") == "cascades", "once both are listed"
        assert connection.attempt("SET optimizer.compatible_hooks = 'a,,b'").sqlstate == "22023", "a malformed list"
        connection.run("SET ROLE pg_monitor")
        assert connection.attempt("SET optimizer.compatible_hooks = ''").sqlstate == "42501", "another user's SET"


def test_comparisons(cluster: Cluster) -> None:
    with _connect(cluster, "optimizer", "first") as connection:
        alone = connection.run("SELECT 1 FROM optimizer.built_in_program()").notices.count("planned by first")
        compared = connection.run(f"SELECT planned_by FROM optimizer.compare({literal(_JOIN)}, run => true)")
        assert compared.first_column == ["postgres", "postgres (another planner hook: first)"], "the planners"
        assert compared.notices.count("planned by first") > alone, "whether the later hook plans the query"


def test_only_for_the_objects_of_timescaledb(cluster: Cluster) -> None:
    aside = f"postgres (another planner hook: {_TIMESCALE})"
    with _connect(cluster, _TIMESCALE, "optimizer") as connection:
        connection.run("""BEGIN; CREATE TABLE metrics (id int); CREATE TABLE chunk () INHERITS (metrics);
                          CREATE FUNCTION all_metrics() RETURNS SETOF metrics STABLE LANGUAGE sql AS 'TABLE metrics';
                          CREATE FUNCTION bucket(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1';
                          ALTER EXTENSION plpgsql ADD FUNCTION bucket;
                          UPDATE pg_extension SET extname = 'timescaledb' WHERE extname = 'plpgsql'""")
        assert _planner(connection) == "cascades", "ordinary tables"
        assert _planner(connection, f"{_JOIN} WHERE o.tableoid <> 0::oid") == "cascades", "an oid of no relation"
        for sql in (f"{_JOIN} JOIN metrics m ON m.id = o.id", f"{_JOIN} WHERE o.id IN (TABLE chunk)",
                    f"{_JOIN} JOIN all_metrics() m ON m.id = o.id", f"{_JOIN} GROUP BY bucket(o.id)",
                    f"INSERT INTO products (id) {_JOIN}"):
            assert _planner(connection, sql) == aside, sql
