"""Statements that are large in one way each: many joins, many partitions, long lists."""

from itertools import combinations

from bench.workload import Query
from tools.cluster import Cluster

_SIZES = (10, 30, 100)
_PARTITIONS = 1000
_LIST_LENGTH = 10_000


class Many:
    name = "many"
    has_scale = False
    settings = {"optimizer.memory_limit": "64MB"}

    def fingerprint(self, scale: float) -> str:
        return "\n".join(_setup())

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        cluster.create_database(self.name)
        with cluster.connect(self.name) as connection:
            for statement in _setup():
                connection.run(statement)
        return [self.name]

    def queries(self, scale: float) -> list[Query]:
        texts = {f"{shape.__name__[1:]}-{size}": _join(size, shape(size))
                 for shape in (_chain, _star, _clique) for size in _SIZES}
        numbers = [str(3 * number) for number in range(_LIST_LENGTH)]
        texts |= {
            "partitions": "SELECT t1.link, count(*) FROM parted p JOIN t1 ON t1.id = p.link GROUP BY t1.link",
            "partitions-by-key": "SELECT count(*) FROM parted p JOIN t1 ON t1.id = p.id WHERE t1.link = 3",
            "in-list": f"SELECT count(*) FROM t1 JOIN t2 ON t2.id = t1.link WHERE t1.id IN ({', '.join(numbers)})",
            "in-list-on-key": f"SELECT count(*) FROM t1 JOIN t2 USING (id) WHERE t1.id IN ({', '.join(numbers)})",
            "values": f"SELECT count(*) FROM t1 JOIN (VALUES ({'), ('.join(numbers)})) v (id) USING (id)",
        }
        return [Query(name, self.name, sql) for name, sql in texts.items()]


def _setup() -> list[str]:
    links = ", ".join(f"link{number} int" for number in range(max(_SIZES)))
    script = [f"CREATE TABLE t0 (id int PRIMARY KEY, link int, {links});"
              f" INSERT INTO t0 SELECT g{', 1 + g % 100' * (max(_SIZES) + 1)} FROM generate_series(1, 1000) g"]
    script += [f"CREATE TABLE t{number} (id int PRIMARY KEY, link int);"
               f" INSERT INTO t{number} SELECT g, 1 + g * 7 % 100 FROM generate_series(1, {100 + 9 * number}) g"
               for number in range(1, max(_SIZES))]
    script.append("CREATE TABLE parted (id int PRIMARY KEY, link int) PARTITION BY RANGE (id)")
    script += [f"CREATE TABLE part{number} PARTITION OF parted FOR VALUES FROM ({10 * number}) TO ({10 * number + 10})"
               for number in range(_PARTITIONS)]
    return [*script, f"INSERT INTO parted SELECT g, g % 100 FROM generate_series(0, {10 * _PARTITIONS - 1}) g"]


def _join(size: int, conditions: list[str]) -> str:
    return f"SELECT count(*) FROM {', '.join(f't{number}' for number in range(size))} WHERE {' AND '.join(conditions)}"


def _chain(size: int) -> list[str]:
    return [f"t{number - 1}.link = t{number}.id" for number in range(1, size)]


def _star(size: int) -> list[str]:
    return [f"t0.link{number} = t{number}.id" for number in range(1, size)]


def _clique(size: int) -> list[str]:
    return [f"t{a}.id = t{b}.id" for a, b in combinations(range(size), 2)]
