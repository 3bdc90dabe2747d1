"""A multi-tenant application with row security: what two ORMs send, for a large, a medium and a small tenant."""

import re
from collections.abc import Iterator

from bench.workload import Query
from tools.cluster import Cluster
from tools.command import ROOT

_FOLDER = ROOT / "bench" / "tracker"
_STATEMENT = re.compile(r"(?m)^-- (?P<name>\w+) as (?P<role>\w+)\n(?P<tenants>(?:-- tenant .*\n)+)"
                        r"(?:-- all tenants: (?P<common>.*)\n)?(?P<sql>(?:.+\n)+)")
_VALUE = re.compile(r"'[^']*'|\d+")


class Tracker:
    name = "tracker"
    has_scale = False
    settings = {"timezone": "UTC"}

    def fingerprint(self, scale: float) -> str:
        return (_FOLDER / "schema.sql").read_text()

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        cluster.create_database(self.name)
        cluster.run_client("psql", "-Xq", self.name, given=self.fingerprint(scale))
        return [self.name]

    def queries(self, scale: float) -> list[Query]:
        return [query for statement in _STATEMENT.finditer((_FOLDER / "queries.sql").read_text())
                for query in self._for_each_tenant(statement)]

    def _for_each_tenant(self, statement: re.Match[str]) -> Iterator[Query]:
        for tenant, listed in re.findall(r"-- tenant (\d+): ?(.*)", statement["tenants"]):
            values = _VALUE.findall(f"{listed} {statement['common'] or ''}")
            sql = re.sub(r"\$(\d+)", lambda marker: values[int(marker[1]) - 1], statement["sql"])
            yield Query(f"{statement['name']}.t{tenant}", self.name, sql, may_be_bypassed=True,
                        settings={"role": statement["role"], "app.tenant_id": tenant},
                        template=statement["sql"], parameters=[value.strip("'") for value in values])
