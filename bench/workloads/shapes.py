"""A query for each rewrite technique, and further spellings of the slow cases, all on one schema."""

import re

from bench.workload import Query
from bench.workloads.slow import SlowCases
from tools import statements
from tools.cluster import Cluster
from tools.command import ROOT

_FOLDER = ROOT / "bench" / "shapes"
_SHAPE = re.compile(r"^-- shape: (\S+)\n(.*?);\n-- reference\n(.*?);$", re.MULTILINE | re.DOTALL)
_OUR_PLANS = {"optimizer.bypass": "off"}  # Some shapes are cheap enough to be bypassed, which would test no rewrite.


class Shapes:
    name = "shapes"
    has_scale = False
    settings = SlowCases.settings

    def fingerprint(self, scale: float) -> str:
        return (_FOLDER / "schema.sql").read_text()

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        cluster.create_database(self.name)
        with cluster.connect(self.name) as connection:
            for _, sql in statements.split(self.fingerprint(scale)):
                connection.run(sql)
        return [self.name]

    def queries(self, scale: float) -> list[Query]:
        return [Query(name, self.name, sql, reference, settings=_OUR_PLANS)
                for path in sorted(_FOLDER.glob("*.sql")) for name, sql, reference in _SHAPE.findall(path.read_text())]
