"""Roll-ups of TPC-DS's `store_sales`, with 20 MB of tiles. The stock planner does not use those."""

from dataclasses import dataclass, field

from bench.workload import Query
from bench.workloads.tpc import Tpc
from tools.cluster import Cluster
from tools.connection import Settings, literal

_TABLES = ["store_sales", "date_dim", "item", "store"]
_DATE = "JOIN date_dim ON d_date_sk = ss_sold_date_sk"
_ITEM = "JOIN item ON i_item_sk = ss_item_sk"
_STORE = "JOIN store ON s_store_sk = ss_store_sk"

_QUERIES = {
    "years": f"SELECT d_year, count(*), sum(ss_net_paid) FROM store_sales {_DATE} GROUP BY 1",
    "categories": f"SELECT i_category, i_class, avg(ss_quantity) FROM store_sales {_ITEM} GROUP BY 1, 2",
    "months": f"SELECT s_store_name, d_moy, sum(ss_net_profit) FROM store_sales {_DATE} {_STORE}"
              " WHERE d_year = 2000 GROUP BY 1, 2",
    "states": f"SELECT d_year, i_category, s_state, sum(ss_ext_sales_price) FROM store_sales {_DATE} {_ITEM} {_STORE}"
              " GROUP BY 1, 2, 3",
    "quarters": f"SELECT i_category, d_qoy, sum(ss_net_paid), avg(ss_sales_price) FROM store_sales {_DATE} {_ITEM}"
                " GROUP BY ROLLUP (1, 2)",
}


@dataclass(frozen=True)
class Tiles:
    name: str
    source: Tpc
    shows_queries: bool  # Whether `build_tiles` is told the queries, or has to guess.
    has_scale: bool = True
    settings: Settings = field(default_factory=dict)

    def fingerprint(self, scale: float) -> str:
        return self.source.fingerprint(scale) + self._build_tiles()

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        self.source.load_tables(cluster, self.name, scale, _TABLES)
        with cluster.connect(self.name, patience=None) as connection:
            connection.run("ANALYZE")
            print("\n".join(connection.run(self._build_tiles()).notices))
        return [self.name]

    def queries(self, scale: float) -> list[Query]:
        return [Query(name, self.name, sql) for name, sql in _QUERIES.items()]

    def _build_tiles(self) -> str:
        queries = f"ARRAY[{', '.join(map(literal, _QUERIES.values()))}]" if self.shows_queries else "NULL"
        return (f"CREATE EXTENSION optimizer;"
                f"SELECT optimizer.create_lattice('sales', 'SELECT 1 FROM store_sales {_DATE} {_ITEM} {_STORE}');"
                f"SELECT optimizer.build_tiles('sales', '20MB', {queries})")
