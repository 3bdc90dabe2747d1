"""Takes the plans of a schema's queries or of a rule file, each set in a fresh database."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from test.plans.expected import Plans
from test.plans.statistics import load_statistics, read_statistics
from test.rule_file import read_blocks
from tools import statements
from tools.cluster import Cluster
from tools.command import ROOT, Failure
from tools.connection import Connection
from tools.planners import NO_FALLBACK, OURS, STOCK, VERIFY, set_statements

MAJOR_VERSION = 18
OTHER_VERSIONS = f"the plans are those of PostgreSQL {MAJOR_VERSION}, and the costs of scans differ between versions"

_FOLDER = Path(__file__).resolve().parent
_DATABASE = "plans"
_PLANNED_BY_US = "\nOptimizer: cascades"
_SETTINGS = {
    **OURS, **NO_FALLBACK, **VERIFY,
    "optimizer.sampling": "off",
    "optimizer.timeout": "0",
    "jit": "off",
    "TimeZone": "UTC",
    "DateStyle": "ISO, MDY",
    "default_statistics_target": "200",  # ANALYZE reads all of a table of up to 60,000 rows, and samples larger ones.
    "statement_timeout": "60s",
}


@dataclass(frozen=True)
class Schema:
    """A folder with a schema, its statistics and its queries."""
    folder: Path

    @property
    def expected(self) -> Path:
        return self.folder / "expected.plans"

    @contextmanager
    def loaded(self, cluster: Cluster) -> Iterator[Connection]:
        with _fresh_database(cluster) as connection:
            connection.run(set_statements(STOCK) + (self.folder / "schema.sql").read_text())
            load_statistics(connection, read_statistics(self.folder / "statistics.txt"))
            connection.run(set_statements(OURS))
            yield connection

    def plans(self, cluster: Cluster) -> Plans:
        with self.loaded(cluster) as connection:
            return {name: _explain(connection, sql) for name, sql in self._queries().items()}

    def plain_queries(self) -> Iterator[tuple[str, str, dict[str, str]]]:
        """The name, text and settings of each query that is no cursor, and needs nothing but settings."""
        for name, script in self._queries().items():
            *preparations, query = (sql for _, sql in statements.split(script))
            found = [re.fullmatch(r"\s*SET LOCAL (\S+) = '?(.*?)'?;?\s*", sql) for sql in preparations]
            if all(found) and "DECLARE" not in query:
                yield name, query, {match[1]: match[2] for match in found if match}

    def _queries(self) -> dict[str, str]:
        path = self.folder / "queries.sql"
        preamble, *pieces = re.split(r"(?m)^-- name: (.+)\n", path.read_text())
        queries = dict(zip(pieces[::2], pieces[1::2]))
        if statements.split(preamble) or 2 * len(queries) != len(pieces):
            raise Failure(f"{path}: each query needs a `-- name:` of its own")
        return queries


@dataclass(frozen=True)
class RuleFile:
    """The `optimize` blocks of a file of rule tests, over the data that it loads."""
    path: Path

    @property
    def expected(self) -> Path:
        return _FOLDER / "rules" / self.path.relative_to(ROOT / "test/rules").with_suffix(".plans")

    def each_query(self, cluster: Cluster) -> Iterator[tuple[Connection, str]]:
        """Each comes with a connection that has been set up for it."""
        with _fresh_database(cluster) as connection:
            done = 0  # A block's set-up begins with that of the block before it.
            for block in read_blocks(self.path):
                if block.kind == "optimize":
                    for sql in block.setup[done:]:
                        connection.run(sql)
                    done = len(block.setup)
                    yield connection, block.sql

    def plans(self, cluster: Cluster) -> Plans:
        """Each is named by its query, so that an edit elsewhere in the file moves nothing."""
        plans: Plans = {}
        for connection, sql in self.each_query(cluster):
            name = " ".join(sql.split())
            while name in plans:
                name += " (again)"
            plans[name] = _explain(connection, sql)
        return plans


def schemas() -> list[Schema]:
    return [Schema(path.parent) for path in sorted(_FOLDER.glob("*/queries.sql"))]


def rule_files() -> list[RuleFile]:
    return [RuleFile(path) for path in sorted(ROOT.glob("test/rules/**/*.test"))
            if any(block.kind == "optimize" for block in read_blocks(path))]


def orphans() -> list[Path]:
    """Expected files whose source is gone."""
    used = {schema.expected for schema in schemas()} | {file.expected for file in rule_files()}
    return sorted(set(_FOLDER.rglob("*.plans")) - used)


@contextmanager
def _fresh_database(cluster: Cluster) -> Iterator[Connection]:
    cluster.create_database(_DATABASE)
    with cluster.connect(_DATABASE) as connection:
        connection.run("CREATE EXTENSION optimizer")
        connection.run(set_statements(_SETTINGS))
        yield connection


def _explain(connection: Connection, script: str) -> str:
    """The plan of the last statement. Those before it prepare for it, and are rolled back."""
    *preparations, query = (sql for _, sql in statements.split(script))
    connection.run(";".join(["BEGIN", *preparations]))
    plan = connection.run(f"EXPLAIN {query}").text
    connection.run("ROLLBACK")
    if not plan.endswith(_PLANNED_BY_US):
        raise Failure(f"the optimizer did not plan all of:\n{query}\n{plan}")
    return plan.removesuffix(_PLANNED_BY_US)
