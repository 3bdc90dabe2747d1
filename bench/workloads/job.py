"""The Join Order Benchmark on empty tables, which says how long its joins take to plan and nothing more."""

from dataclasses import dataclass, field
from pathlib import Path

from bench.workload import Query
from tools import statements
from tools.cluster import Cluster
from tools.connection import Settings


@dataclass(frozen=True)
class Job:
    folder: Path
    name: str = "job"
    has_scale: bool = False
    settings: Settings = field(default_factory=dict)

    def fingerprint(self, scale: float) -> str:
        return self._schema()

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        cluster.create_database(self.name)
        with cluster.connect(self.name) as connection:
            connection.run(self._schema())
        return [self.name]

    def queries(self, scale: float) -> list[Query]:
        files = sorted(self.folder.glob("queries/*.sql"), key=lambda file: file.stem.zfill(3))
        return [Query(file.stem, self.name, sql) for file in files for _, sql in statements.split(file.read_text())]

    def _schema(self) -> str:
        return "\n".join((self.folder / name).read_text() for name in ("schema.sql", "fkindexes.sql"))
