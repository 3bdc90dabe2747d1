"""A small database to try the administrator's functions on."""

from collections.abc import Iterator
from contextlib import contextmanager

from tools.cluster import Cluster, running_cluster
from tools.command import ROOT
from tools.connection import Connection, Settings
from tools.installation import Installation

# The stock planner works out the average again for every order.
SLOW_QUERY = """SELECT p.name, sum(o.total)
FROM orders o JOIN products p ON p.id = o.product_id
WHERE p.brand = 3
  AND o.total > (SELECT 1.5 * avg(x.total) FROM orders x WHERE x.product_id = p.id)
GROUP BY p.name"""


def open_shop(cluster: Cluster, *extensions: str) -> Connection:
    """Replaces the database `shop`."""
    cluster.create_database("shop")
    connection = cluster.connect("shop")
    connection.run((ROOT / "test" / "shop.sql").read_text())
    for extension in extensions:
        connection.run(f"CREATE EXTENSION {extension}")
    return connection


@contextmanager
def preloading(installation: Installation, *libraries: str, settings: Settings = {}) -> Iterator[Cluster]:
    settings = {"shared_preload_libraries": ",".join(libraries), **settings}
    with running_cluster(installation, settings) as cluster:
        yield cluster
