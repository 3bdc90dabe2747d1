"""Statements so short that planning is most of their time."""

from bench.workload import Query
from tools.cluster import Cluster

_SETUP = """
CREATE TABLE branch (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE account (id int PRIMARY KEY, branch_id int NOT NULL REFERENCES branch, balance int NOT NULL);
INSERT INTO branch SELECT g, 'branch ' || g FROM generate_series(0, 999) g;
INSERT INTO account SELECT g, g % 1000, g % 977 FROM generate_series(1, 100000) g;
CREATE INDEX ON account (branch_id);
"""

_QUERIES = {
    "key-lookup": "SELECT balance FROM account WHERE id = 4711",
    "key-join": "SELECT a.balance, b.name FROM account a JOIN branch b ON b.id = a.branch_id WHERE a.id = 4711",
    "key-to-many": "SELECT sum(a.balance) FROM account a JOIN branch b ON b.id = a.branch_id WHERE b.id = 47",
}


class Short:
    name = "short"
    has_scale = False
    settings = {"optimizer.bypass": "on", "optimizer.autopilot": "on"}

    def fingerprint(self, scale: float) -> str:
        return _SETUP

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        cluster.create_database(self.name)
        with cluster.connect(self.name) as connection:
            connection.run(_SETUP)
        return [self.name]

    def queries(self, scale: float) -> list[Query]:
        return [Query(name, self.name, sql) for name, sql in _QUERIES.items()]
