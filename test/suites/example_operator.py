"""The operator of docs/adding-an-operator.md, built into a library of its own from the files in test/example/."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from test.differential import USUAL_AND_CHAOTIC, assert_same_answers, optimizer_session
from tools.cluster import Cluster, running_cluster
from tools.command import ROOT, make
from tools.connection import Connection, literal
from tools.installation import Installation, staged_installation
from tools.planners import OURS, STOCK, run_and_undo

_EXAMPLE = Path("test/example")
_RULE = "ImplementProjectingGroup"
_FORCED = {**OURS, "optimizer.force_rules": _RULE}
_DATA = """
    CREATE TABLE visit (day int, page text);
    INSERT INTO visit SELECT nullif(g % 50, 7), 'p' || g % 3 FROM generate_series(1, 5000) g;
    CREATE INDEX ON visit (day);
    ANALYZE visit"""


@contextmanager
def _server_with(sources: Path, name: str, usual: Installation, build: Path) -> Iterator[Cluster]:
    library = build / f"{name}-{usual.version}.so"
    make("-f", "mk/compile.mk", "library", f"BUILD={build.relative_to(ROOT)}", f"PG_CONFIG={usual.pg_config}",
         f"EXTRA_SOURCES={sources}", f"LIBRARY={library}")
    with staged_installation(usual.pg_config) as installation:
        shutil.copy(library, installation.library)
        with running_cluster(installation) as cluster:
            yield cluster


@pytest.fixture(scope="module")
def example(installation: Installation, build: Path) -> Iterator[Connection]:
    with _server_with(_EXAMPLE, "example", installation, build) as cluster, optimizer_session(cluster) as session:
        session.connection.run(_DATA)
        yield session.connection


def _is_in_plan(connection: Connection, sql: str, settings: dict[str, str]) -> bool:
    result = run_and_undo(connection, f"SELECT optimizer.physical_plan({literal(sql)})", settings)
    assert not result.sqlstate, result.outcome
    return "projecting-group" in result.text


def test_wins_by_cost_where_the_rows_come_sorted(example: Connection) -> None:
    sql = "SELECT day + 1 FROM visit GROUP BY day"
    settings = {**OURS, "enable_hashagg": "off", "optimizer.disabled_rules": "SkipThroughIndex"}
    assert _is_in_plan(example, sql, settings)
    assert run_and_undo(example, f"EXPLAIN {sql}", settings).first_column[0].startswith("Group  (")


@pytest.mark.parametrize("sql", [
    "SELECT day + 1 FROM visit GROUP BY day",
    "SELECT upper(page), day FROM visit GROUP BY day, page ORDER BY day DESC, page",
    "SELECT day + 1 FROM visit WHERE page = 'none' GROUP BY day"])
def test_gives_the_stock_planners_rows(example: Connection, sql: str) -> None:
    assert _is_in_plan(example, sql, _FORCED)
    assert_same_answers(example, sql, run_and_undo(example, sql, STOCK), {**USUAL_AND_CHAOTIC, "forced": _FORCED})


@pytest.mark.parametrize("sql", [
    "SELECT count(*) + 1 FROM visit GROUP BY day",
    "SELECT day + 1 FROM visit GROUP BY ROLLUP (day)"])
def test_near_miss(example: Connection, sql: str) -> None:
    assert not _is_in_plan(example, sql, _FORCED)


def test_a_library_that_lacks_the_emitter_does_not_load(installation: Installation, build: Path) -> None:
    sources = build / "example-without-emitter"
    shutil.copytree(ROOT / _EXAMPLE, sources, ignore=shutil.ignore_patterns("pg"), dirs_exist_ok=True)
    with (_server_with(sources.relative_to(ROOT), "without-emitter", installation, build) as cluster,
          cluster.connect() as connection):
        outcome = connection.attempt("LOAD 'optimizer'").outcome
    assert "ProjectingGroup" in outcome and "has no emitter" in outcome
