"""A TPC workload with an index on every column that refers to another table."""

from bench.workload import Query
from bench.workloads.tpc import Tpc
from tools.cluster import Cluster

# Both schemas name their keys alike, and TPC-DS declares no foreign keys.
_MISSING_INDEXES = """
SELECT format('CREATE INDEX ON %I (%I)', relname, attname)
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attname ~ '(key|_sk)$'
  AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indkey[0] = attnum)
ORDER BY 1
"""


class Indexed:
    has_scale = True

    def __init__(self, plain: Tpc) -> None:
        self._plain = plain
        self.name = f"{plain.name}_indexed"
        self.settings = plain.settings

    def fingerprint(self, scale: float) -> str:
        return self._plain.fingerprint(scale) + _MISSING_INDEXES

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        (database,) = self._plain.load(cluster, scale)
        with cluster.connect(database, {"maintenance_work_mem": "512MB"}, patience=None) as connection:
            for statement in connection.run(_MISSING_INDEXES).first_column:
                connection.run(statement)
        return [database]

    def queries(self, scale: float) -> list[Query]:
        return self._plain.queries(scale)
