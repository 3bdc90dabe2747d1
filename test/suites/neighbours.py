"""Other extensions work beside ours. One that the server lacks is skipped; `make test-neighbours` has them all."""

import re
from dataclasses import dataclass
from functools import partial

from test.differential import first_difference, optimizer_session
from test.run import Run
from test.stress import harbour
from tools.cluster import Cluster, running_cluster
from tools.connection import Connection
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


def run_suite(run: Run, cluster: Cluster) -> None:
    if not run.wants("neighbours"):
        return
    for extension, indexed in _INDEXED.items():
        with optimizer_session(cluster) as session:
            if not session.connection.run(f"SELECT FROM pg_available_extensions WHERE name = '{extension}'").rows:
                run.skip(f"neighbours: {extension}", "the server does not have it")
                continue
            session.require(f"CREATE EXTENSION {extension}; {harbour.SCHEMA}"
                            + _THINGS.format(column=indexed.column, index=indexed.index))
            for sql in indexed.queries:
                run.record(f"neighbours: {extension}: {sql}", session.surviving(partial(_uses_index, sql=sql)))
    for libraries in (["optimizer", *_WATCHERS], [*_WATCHERS, "optimizer"]):
        settings = {"shared_preload_libraries": ",".join(libraries), **_WATCHING}
        with (running_cluster(cluster.installation, settings) as server,
              server.connect(settings={**OURS, **NO_FALLBACK}) as connection):
            connection.run(f"{harbour.SCHEMA} CREATE EXTENSION pg_stat_statements")
            for name, sql in harbour.QUERIES.items():
                run.record(f"neighbours: {', '.join(libraries)}: {name}",
                           _is_watched(connection, sql, sees_planning=libraries[0] == "optimizer"))


def _uses_index(connection: Connection, sql: str) -> str:
    stock = run_and_undo(connection, sql, STOCK)
    if not stock.rows:
        return f"the stock planner gives {stock.outcome}"
    if not re.search(r"(using|on) special", plan := explain(connection, sql, OURS)):
        return f"the index is not used:\n{plan}\nThe stock plan:\n{explain(connection, sql, STOCK)}"
    return first_difference(connection, sql, stock, {"optimizer on": OURS}, ties_may_swap=False)


def _is_watched(connection: Connection, sql: str, sees_planning: bool) -> str:
    """A hook that was installed before ours is passed over when we plan."""
    connection.run("SELECT pg_stat_statements_reset()")
    result = run_and_undo(connection, sql, {"auto_explain.log_min_duration": "0"})
    if result.sqlstate or not any("Output:" in notice and sql[:30] in notice for notice in result.notices):
        return f"auto_explain logs no plan: {result.outcome} {result.notices}"
    counted = connection.run(f"SELECT calls, plans, rows FROM pg_stat_statements WHERE query ^@ '{sql[:20]}'").rows
    wanted = [("1", "1" if sees_planning else "0", str(len(result.rows)))]
    return "" if counted == wanted else f"pg_stat_statements counts {counted}, not {wanted}"
