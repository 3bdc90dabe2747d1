"""Connections for the measurements that compare the two planners."""

from collections.abc import Iterator
from contextlib import contextmanager

from bench.workload import Query
from tools.cluster import PATIENCE, Cluster
from tools.connection import Connection, Settings
from tools.planners import NO_FALLBACK, OURS, STOCK, require_optimizer


@contextmanager
def both_planners(cluster: Cluster, database: str, settings: Settings) -> Iterator[tuple[Connection, Connection]]:
    """The stock planner's connection, and ours."""
    with cluster.connect(database, {**settings, **STOCK}) as stock:
        with cluster.connect(database, {**NO_FALLBACK, **settings, **OURS}) as ours:
            require_optimizer(ours)
            yield stock, ours


@contextmanager
def case_connection(cluster: Cluster, query: Query, settings: Settings, stop_seconds: float) -> Iterator[Connection]:
    """A connection that has run the case's `-- connection`, and runs its `-- cleanup` last."""
    with cluster.connect(query.database, {**settings, **query.settings}, stop_seconds + PATIENCE) as connection:
        require_optimizer(connection)
        for sql in query.connection:
            connection.run(sql)
        connection.run(f"SET statement_timeout = '{stop_seconds}s'")
        yield connection
        for sql in query.cleanup:
            connection.run(sql)
