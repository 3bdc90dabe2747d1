"""Statements on which the stock planner does well, and a planner that rewrites more can lose."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from bench.workload import UNTUNED_SETTINGS, Query
from tools import statements
from tools.cases import Case, parse_case, read_case, script
from tools.cluster import Cluster
from tools.command import ROOT


@dataclass(frozen=True)
class Losses:
    """Each case has a database of its own, whose statistics stay as its set-up leaves them."""

    paths: tuple[Path, ...] = tuple(sorted((ROOT / "bench" / "losses").glob("*.sql")))
    name = "losses"
    has_scale = False
    settings = UNTUNED_SETTINGS

    def only(self, queries: list[Query]) -> "Losses":
        names = {query.name for query in queries}
        return replace(self, paths=tuple(path for path in self.paths if path.stem in names))

    def fingerprint(self, scale: float) -> str:
        return "\n".join(path.stem + script(read_case(path).setup) for path in self.paths)

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        for path in self.paths:
            _fill(cluster, path.stem, [statement.sql for statement in read_case(path).setup])
        return []

    def queries(self, scale: float) -> list[Query]:
        return [_query(path.stem, path.stem, read_case(path)) for path in self.paths]


class Respelled:
    """Two more spellings of each of those cases, all on one schema."""

    name = "respelled"
    folder = ROOT / "bench" / "respelled"
    has_scale = False
    settings = UNTUNED_SETTINGS

    def fingerprint(self, scale: float) -> str:
        return (self.folder / "schema.sql").read_text()

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        _fill(cluster, self.name, [sql for _, sql in statements.split(self.fingerprint(scale))])
        return []

    def queries(self, scale: float) -> list[Query]:
        return [_query(name, self.name, parse_case(path, text)) for path in sorted(self.folder.glob("*.sql"))
                for name, text in re.findall(r"(?ms)^-- case: (\S+)\n(.*?)(?=^-- case: |\Z)", path.read_text())]


def _fill(cluster: Cluster, database: str, setup: list[str]) -> None:
    cluster.create_database(database)
    with cluster.connect(database, {"jit": "off"}) as connection:
        for sql in setup:
            connection.run(sql)


def _query(name: str, database: str, case: Case) -> Query:
    return Query(name, database, script(case.query), script(case.reference), may_be_bypassed=True,
                 connection=[statement.sql for statement in case.connection],
                 cleanup=[statement.sql for statement in case.cleanup])
