"""Connections for the measurements that compare the two planners without racing their plans."""

from collections.abc import Iterator
from contextlib import contextmanager

from tools.cluster import Cluster
from tools.connection import Connection, Settings
from tools.planners import NO_FALLBACK, OURS, STOCK, require_optimizer


@contextmanager
def both_planners(cluster: Cluster, database: str, settings: Settings) -> Iterator[tuple[Connection, Connection]]:
    """The stock planner's connection, and ours."""
    with cluster.connect(database, {**settings, **STOCK}) as stock:
        with cluster.connect(database, {**NO_FALLBACK, **settings, **OURS}) as ours:
            require_optimizer(ours)
            yield stock, ours
