"""Workloads derived from TPC-H and TPC-DS. DuckDB's generators supply the data and the queries."""

from dataclasses import dataclass, field
from pathlib import Path

from bench.workload import Query
from tools import conda, statements
from tools.cache import cached
from tools.cluster import Cluster
from tools.command import ROOT, output_of
from tools.connection import Settings, literal

_DUCKDB_VERSION = "1.0.0"  # Its conda-forge build has both generators built in.


def duckdb_python() -> Path:
    return conda.environment("python-duckdb", _DUCKDB_VERSION) / "bin" / "python"


@dataclass(frozen=True)
class Tpc:
    name: str
    generator: str
    has_scale: bool = True
    settings: Settings = field(default_factory=dict)

    def fingerprint(self, scale: float) -> str:
        return _DUCKDB_VERSION + self._keys()

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        self.load_tables(cluster, self.name, scale, [file.stem for file in self.generated(scale).glob("*.csv")])
        return [self.name]

    def load_tables(self, cluster: Cluster, database: str, scale: float, tables: list[str]) -> None:
        """The other tables stay empty."""
        folder = self.generated(scale)
        cluster.create_database(database)
        with cluster.connect(database, {"maintenance_work_mem": "512MB"}, patience=None) as connection:
            connection.run("BEGIN")
            connection.run((folder / "schema.sql").read_text())
            for table in sorted(tables):
                connection.run(f"COPY {table} FROM {literal(f'{folder / table}.csv')} (FORMAT csv, FREEZE)")
            connection.run("COMMIT")
            connection.run(self._keys())

    def queries(self, scale: float) -> list[Query]:
        files = sorted(self.generated(scale).glob("q*.sql"), key=lambda file: int(file.stem[1:]))
        return [Query(file.stem, self.name, sql) for file in files for _, sql in statements.split(file.read_text())]

    def _keys(self) -> str:
        return (ROOT / "bench" / "keys" / f"{self.name}-keys.sql").read_text()

    def generated(self, scale: float) -> Path:
        def generate(folder: Path) -> None:
            print(f"Generating {self.name} at scale {scale:g} into {folder}")
            output_of([duckdb_python(), "-I", Path(__file__).with_name("tpc_generator.py"),
                       self.name, self.generator, str(scale), folder])

        return cached(f"{self.name}-{scale:g}", generate)
