"""200 enabled views of one table and its dimension: slices, ranges, roll-ups, expressions and joins."""

from bench.workload import Query
from tools.cluster import Cluster

_SETUP = """
CREATE EXTENSION optimizer;
CREATE TABLE shop (id int PRIMARY KEY, town int, kind int);
CREATE TABLE sale (shop_id int, day int, grade int, units int, price int);
CREATE TABLE untracked (LIKE sale);
INSERT INTO shop SELECT g, g % 11, g % 3 FROM generate_series(0, 99) g;
INSERT INTO sale SELECT g % 100, g % 61, g % 7, g % 13, g % 97 FROM generate_series(1, 50000) g;
ANALYZE;
"""

_JOIN = "sale JOIN shop ON id = shop_id"
_VIEWS = [view.format(i) for i in range(40) for view in (
    "SELECT grade, count(*), sum(units) FROM sale WHERE shop_id = {} GROUP BY 1",
    "SELECT day, grade, count(*), sum(units) FROM sale WHERE day >= {} GROUP BY 1, 2",
    "SELECT grade, sum(price + {}) FROM sale GROUP BY 1",
    "SELECT shop_id, grade, day % (2 + {}) AS phase, count(*), sum(price) FROM sale GROUP BY 1, 2, 3",
    f"SELECT town, kind, count(*), sum(units) FROM {_JOIN} WHERE day = {{}} GROUP BY 1, 2")]

_QUERIES = {
    "other-table": "SELECT town, count(*) FROM shop GROUP BY 1",
    "none-answers": "SELECT units, max(price) FROM sale GROUP BY 1",
    "one-answers": "SELECT sum(units) FROM sale WHERE shop_id = 17",
    "many-answer": "SELECT grade, count(*) FROM sale GROUP BY 1",
    "join": f"SELECT town, sum(units) FROM {_JOIN} WHERE day = 17 GROUP BY 1",
}


class Views:
    name = "views"
    has_scale = False
    settings: dict[str, str] = {}

    def fingerprint(self, scale: float) -> str:
        return _SETUP + "".join(_VIEWS)

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        cluster.create_database(self.name)
        with cluster.connect(self.name) as connection:
            connection.run(_SETUP)
            for i, view in enumerate(_VIEWS):
                connection.run(f"CREATE MATERIALIZED VIEW v{i} AS {view} WITH NO DATA")
                connection.run(f"SELECT optimizer.enable_view('v{i}')")
        return [self.name]

    def queries(self, scale: float) -> list[Query]:
        return [Query(name, self.name, sql) for name, sql in _QUERIES.items()]
