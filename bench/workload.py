"""What a workload provides, and a server that holds its data."""

import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from tools.cache import cache_folder, locked
from tools.cluster import Cluster, running_cluster
from tools.connection import Settings
from tools.installation import Installation
from tools.planners import PRELOADED

# These favour the stock planner on purpose: it is the server that a competent administrator would run.
SERVER_SETTINGS = {
    "shared_buffers": "4GB",
    "effective_cache_size": "12GB",
    "work_mem": "64MB",
    "random_page_cost": "1.1",
    "jit": "off",
    "max_parallel_workers_per_gather": "1",
}

# What a server that nobody has tuned has in their place, but for its buffers.
UNTUNED_SETTINGS = {
    "effective_cache_size": "4GB",
    "work_mem": "4MB",
    "random_page_cost": "4",
    "jit": "on",
    "max_parallel_workers_per_gather": "2",
}


@dataclass(frozen=True)
class Query:
    name: str
    database: str
    sql: str
    reference: str = ""  # A rewritten form, which shows the speed within reach.
    true_rows: int = 0  # What its COUNT(*) returns, where the workload knows that.
    is_vetted: bool = True  # Otherwise it may raise an error, or leave its rows to the plan.
    may_be_bypassed: bool = False  # Even though it has a join or a subquery.
    settings: Settings = field(default_factory=dict)  # Of its connection, such as the role.
    connection: Sequence[str] = ()  # Statements that run first in its connection, once the planner is chosen.
    cleanup: Sequence[str] = ()  # Those that run last there.
    template: str = ""  # The statement with $1, $2 and so on, where an application would bind values.
    parameters: Sequence[str] = ()


class Workload(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def has_scale(self) -> bool: ...

    @property
    def settings(self) -> Settings:
        """Departures from the usual settings of the server and of the optimizer."""

    def fingerprint(self, scale: float) -> str:
        """Text that changes whenever `load` would load something else."""

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        """Creates and fills databases, and returns the names of those that are still to be vacuumed and analysed."""

    def queries(self, scale: float) -> list[Query]: ...


@contextmanager
def loaded_cluster(installation: Installation, workload: Workload, scale: float, keep: bool,
                   settings: Settings = {}) -> Iterator[Cluster]:
    """With `keep`, the data directory lives in the cache and is loaded only once."""
    settings = {**PRELOADED, **SERVER_SETTINGS, **settings}
    if not keep:
        with running_cluster(installation, settings) as cluster:
            _load(cluster, workload, scale)
            yield cluster
        return

    identity = zlib.crc32(f"{installation.programs} {workload.fingerprint(scale)}".encode())
    data = cache_folder() / f"cluster-{workload.name}-{scale:g}-pg{installation.version}-{identity:08x}"
    loaded = data / ".loaded"
    with locked(data.name):
        if not loaded.exists():
            shutil.rmtree(data, ignore_errors=True)
        # Autopilot must not start with what it learned in an earlier run.
        (data / "pg_stat" / "optimizer_history.stat").unlink(missing_ok=True)
        with running_cluster(installation, settings, data) as cluster:
            if not loaded.exists():
                _load(cluster, workload, scale)
                loaded.touch()
            yield cluster


def prewarm(cluster: Cluster, database: str) -> None:
    with cluster.connect(database) as connection:
        connection.run("SELECT pg_prewarm(oid) FROM pg_class"
                       " WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i', 'm')")


def update_some_rows(cluster: Cluster, database: str) -> None:
    """Rewrites a row or two of each page, so that none is all-visible and each has a dead row."""
    with cluster.connect(database, patience=None) as connection:
        updates = connection.run("""
            SELECT format('UPDATE %s SET %2$I = %2$I WHERE (ctid::text::point)[1]::int %% 50 = 1',
                          attrelid::regclass, attname)
            FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum = 1
            WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'""")
        for update in updates.first_column:
            connection.run(update)


def _load(cluster: Cluster, workload: Workload, scale: float) -> None:
    print(f"Loading {workload.name}" + (f" at scale {scale:g}" if workload.has_scale else ""))
    for database in workload.load(cluster, scale):
        with cluster.connect(database, patience=None) as connection:
            connection.run("CREATE EXTENSION pg_prewarm")
            connection.run("VACUUM (FREEZE, ANALYZE)")
    with cluster.connect(patience=None) as connection:
        connection.run("CHECKPOINT")
