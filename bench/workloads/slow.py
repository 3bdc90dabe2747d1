"""Query shapes that PostgreSQL's users report as slow, each in a database of its own."""

from bench.workload import Query
from tools.cases import Case, read_case, script
from tools.cluster import Cluster
from tools.command import ROOT


class SlowCases:
    name = "slow"
    has_scale = False
    # What the reporters would have.
    settings = {"work_mem": "4MB", "random_page_cost": "4", "optimizer.bypass": "on",
                "optimizer.trust_foreign_keys": "on"}

    def fingerprint(self, scale: float) -> str:
        return "\n".join(case.path.stem + script(case.setup) for case in _cases())

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        for case in _cases():
            cluster.create_database(case.path.stem)
            with cluster.connect(case.path.stem) as connection:
                for statement in case.setup:
                    connection.run(statement.sql)
                connection.run("CREATE EXTENSION optimizer")
                connection.run("SELECT optimizer.enable_view(oid) FROM pg_class WHERE relkind = 'm'")
        return [case.path.stem for case in _cases()]

    def queries(self, scale: float) -> list[Query]:
        return [Query(case.path.stem, case.path.stem, script(case.query), script(case.reference)) for case in _cases()]


def _cases() -> list[Case]:
    return [read_case(path) for path in sorted((ROOT / "bench" / "cases").glob("*.sql"))]
