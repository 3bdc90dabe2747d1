"""Statements whose plans differ a hundredfold, so that no noise can change which of them autopilot keeps."""

from tools.cluster import Cluster
from tools.connection import Connection, Settings
from tools.planners import AUTOPILOT, OURS

DATABASE = "piloted"
DEFAULTS = {**OURS, **AUTOPILOT, "session_preload_libraries": "optimizer", "jit": "off",
            "max_parallel_workers_per_gather": "0"}

# Without these rules, our plan of JOIN compares every pair of rows.
PLANTED = {"optimizer.disabled_rules": "subquery"}
JOIN = "SELECT count(*), sum(a.id) FROM a JOIN c ON c.id = a.id % 10 AND EXISTS (SELECT FROM b WHERE b.id = a.id)"
JOIN_ROWS = [("1500", "1125750")]

# The stock planner reads `big` once for each of its rows.
OUR_WIN = "SELECT count(*) FROM big x WHERE x.id > (SELECT avg(y.id) FROM big y WHERE y.kind = x.kind)"

_TABLES = """CREATE EXTENSION optimizer;
  CREATE TABLE a AS SELECT g AS id FROM generate_series(1, 1500) g; CREATE TABLE b AS TABLE a;
  CREATE TABLE c AS SELECT g AS id FROM generate_series(0, 9) g;
  CREATE TABLE big AS SELECT g AS id, g % 1000 AS kind FROM generate_series(1, 60000) g;
  GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC; ANALYZE"""


def create_database(cluster: Cluster) -> None:
    cluster.create_database(DATABASE)
    with cluster.connect(DATABASE) as connection:
        connection.run(_TABLES)


def connect(cluster: Cluster, settings: Settings = {}) -> Connection:
    return cluster.connect(DATABASE, {**DEFAULTS, **settings})


def repeat(connection: Connection, sql: str, times: int = 10) -> list[tuple[str | None, ...]]:
    """The statement's rows, which must be the same each time."""
    first, *others = (sorted(connection.run(sql).rows) for _ in range(times))
    assert all(rows == first for rows in others), f"the rows of {sql}"
    return first


def history(connection: Connection, columns: str, words: str = "JOIN c ON") -> list[tuple[str | None, ...]]:
    """Of the statements that contain these words."""
    return connection.run(f"SELECT {columns} FROM optimizer.statements WHERE strpos(query, '{words}') > 0").rows
