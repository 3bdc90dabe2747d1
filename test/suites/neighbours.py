"""Other extensions work beside ours. One that the server lacks is skipped; `make test-neighbours` has them all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pytest

from test.differential import assert_same_answers
from test.session import Session
from test.stage import Stage
from test.stress import harbour
from tools.cluster import Cluster, running_cluster
from tools.installation import Installation
from tools.planners import NO_FALLBACK, OURS, STOCK, explain, run_and_undo


@dataclass(frozen=True)
class Indexed:
    """An extension's index on `things`, and queries that have to use it."""

    column: str
    index: str
    queries: list[str]


_THINGS = """CREATE TABLE things AS SELECT g AS id, 1 + g % 20 AS port_id, {column} AS value
             FROM generate_series(1, 5000) g; CREATE INDEX special ON things USING {index}; ANALYZE things"""
_AT_PORTS = "SELECT t.id, p.name FROM things t JOIN ports p ON p.id = t.port_id"
_NEAREST = "SELECT p.id, t.id FROM ports p, LATERAL (SELECT id FROM things ORDER BY value <-> {} LIMIT 2) t"

_INDEXED = {
    "pg_trgm": Indexed("md5(g::text)", "gist (value gist_trgm_ops)", [
        f"{_AT_PORTS} WHERE value LIKE '%c4ca42%'",
        f"{_AT_PORTS} ORDER BY value <-> 'c4ca4238a0b92382' LIMIT 1",
        "SELECT p.id, t.id FROM ports p JOIN things t ON t.value % md5(p.id::text) WHERE p.id < 4"]),
    "vector": Indexed("ARRAY[g, g % 7]::vector(2)", "hnsw (value vector_l2_ops)", [
        "SELECT id FROM things ORDER BY value <-> '[100.1, 2]' LIMIT 3",
        f"{_AT_PORTS} ORDER BY value <-> '[100.1, 2]' LIMIT 3",
        "SELECT id FROM things ORDER BY value <-> (SELECT value FROM things WHERE id = 70) LIMIT 1",
        _NEAREST.format("ARRAY[p.id * 10.1, 3.2]::vector")]),
    "postgis": Indexed("ST_MakePoint(g % 100, g / 100)", "gist (value)", [
        f"{_AT_PORTS} WHERE ST_Intersects(value, ST_MakeEnvelope(10, 10, 12, 12))",
        "SELECT p.id, count(*) FROM ports p JOIN things t ON ST_DWithin(t.value, ST_MakePoint(p.id, p.zone), 1.5)"
        " GROUP BY p.id",
        "SELECT id FROM ports p WHERE EXISTS (SELECT FROM things WHERE ST_DWithin(value, ST_MakePoint(p.id, -1), 1))",
        f"{_AT_PORTS} ORDER BY value <-> ST_MakePoint(20.1, 20.3) LIMIT 3",
        _NEAREST.format("ST_MakePoint(p.id + 0.1, p.zone + 0.3)")]),
}

_WATCHERS = ["pg_stat_statements", "auto_explain"]
_WATCHING = {"pg_stat_statements.track_planning": "on", "auto_explain.log_level": "notice",
             "auto_explain.log_analyze": "on", "auto_explain.log_verbose": "on"}


@pytest.mark.parametrize("extension, sql", [pytest.param(extension, sql, id=f"{extension} {number}")
                                            for extension, indexed in _INDEXED.items()
                                            for number, sql in enumerate(indexed.queries, 1)])
def test_an_index_is_used(cluster: Cluster, stage: Stage[Session], extension: str, sql: str) -> None:
    with cluster.connect() as connection:
        if not connection.run(f"SELECT FROM pg_available_extensions WHERE name = '{extension}'").rows:
            pytest.skip(f"the server does not have {extension}")
    things = _THINGS.format(column=_INDEXED[extension].column, index=_INDEXED[extension].index)
    connection = stage.after([f"CREATE EXTENSION {extension}", harbour.SCHEMA, things]).connection
    stock = run_and_undo(connection, sql, STOCK)
    assert stock.rows, f"the stock planner gives {stock.outcome}"
    plan = explain(connection, sql, OURS)
    assert re.search(r"(using|on) special", plan), f"{sql}\n{plan}\nThe stock plan:\n{explain(connection, sql, STOCK)}"
    assert_same_answers(connection, sql, stock)


@pytest.fixture(scope="module", params=[["optimizer", *_WATCHERS], [*_WATCHERS, "optimizer"]], ids=",".join)
def watched(request: pytest.FixtureRequest, installation: Installation) -> Iterator[Cluster]:
    with running_cluster(installation, {"shared_preload_libraries": ",".join(request.param), **_WATCHING}) as server:
        with server.connect(settings={**OURS, **NO_FALLBACK}) as connection:
            connection.run(f"{harbour.SCHEMA} CREATE EXTENSION pg_stat_statements")
        yield server


@pytest.mark.parametrize("sql", harbour.QUERIES.values(), ids=list(harbour.QUERIES))
def test_a_query_is_watched(watched: Cluster, sql: str) -> None:
    """A hook that was installed before ours is passed over when we plan."""
    with watched.connect(settings={**OURS, **NO_FALLBACK}) as connection:
        sees_planning = connection.run("SHOW shared_preload_libraries").text.startswith("optimizer")
        connection.run("SELECT pg_stat_statements_reset()")
        result = run_and_undo(connection, sql, {"auto_explain.log_min_duration": "0"})
        assert not result.error
        assert any("Output:" in notice and sql[:30] in notice for notice in result.notices), "auto_explain logs no plan"
        counted = connection.run(f"SELECT calls, plans, rows FROM pg_stat_statements WHERE query ^@ '{sql[:20]}'").rows
        assert counted == [("1", "1" if sees_planning else "0", str(len(result.rows)))]
