"""What users stored with an earlier release opens whole: after ALTER EXTENSION UPDATE, and from its dumps."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from test.checks import expect, run_checks
from test.run import Run
from test.views.answers import expect_answer
from tools import releases
from tools.cluster import Cluster, make_server_folder, running_cluster
from tools.command import ROOT
from tools.connection import Connection
from tools.planners import OURS, explain, set_statements

_FOLDER = ROOT / "test" / "upgrade"
_STORED = {
    "views": "SELECT view::text, max_staleness FROM optimizer.views ORDER BY 1",
    "lattices": "SELECT * FROM optimizer.lattices",
    "tiles": "SELECT view::text, lattice FROM optimizer.tiles ORDER BY 1",
    "overrides": "SELECT use_stock, disabled_rules, is_current, query FROM optimizer.overrides ORDER BY query",
    "a user's view of them": "SELECT count(*) FROM own_report",
}
_ANSWERED = {
    "spent": "SELECT c.id, c.name, sum(total) FROM customers c JOIN orders ON customer = c.id GROUP BY c.id",
    '"Daily ""Peaks"""': "SELECT (at AT TIME ZONE 'UTC')::date, max(net(total)) FROM orders GROUP BY 1",
    "sales_tile_1": "SELECT town, min(total) FROM orders JOIN customers c ON c.id = customer GROUP BY town",
}
_WAITING = "SELECT count(*) FROM orders, ticket WHERE total > last_value"
_OVERRIDDEN = {"SELECT DISTINCT customer FROM orders WHERE total = 9": "postgres (override)",
               "SELECT id FROM customers WHERE id IN (SELECT total FROM orders)": "disabled ExistsToApply"}


@dataclass(frozen=True)
class Earlier:
    """The current server, on the data directory that the release has left."""

    cluster: Cluster
    stored: dict[str, object]
    dump: Path


def run_suite(run: Run, cluster: Cluster) -> None:
    for release in releases.COMMITS:
        if not run.wants(f"test/suites/upgrade.py: {release}"):
            continue
        if not releases.is_available(release):
            run.skip(f"upgrade from {release}", "it is built from the repository's history, which is not here")
            continue
        with _left_by(release, cluster) as earlier:
            run_checks(run, [in_place, from_a_dump, from_a_dump_of_the_upgraded_database], earlier)


@contextmanager
def _left_by(release: str, current: Cluster) -> Iterator[Earlier]:
    with tempfile.TemporaryDirectory(prefix="optimizer-upgrade-") as name:
        folder = Path(name)
        make_server_folder(folder)
        with (releases.released_installation(release, current.installation.pg_config) as installation,
              running_cluster(installation, data=folder / "data") as old):
            old.create_database("shop")
            with old.connect("shop") as connection:
                connection.run((_FOLDER / "stored.sql").read_text())
                expect(connection.run("SELECT extversion FROM pg_extension WHERE extname = 'optimizer'").text, release,
                       "the version that stores them")
                stored = _stored(connection)
            _run_program(old, "pg_dump", "--format=custom", f"--file={folder}/old.dump", "shop")
        with running_cluster(current.installation, data=folder / "data") as new:
            yield Earlier(new, stored, folder / "old.dump")


def in_place(earlier: Earlier) -> None:
    with _connect(earlier.cluster, "shop") as connection:
        _expect_overrides(connection)
        connection.run("SELECT setval('ticket', 50); INSERT INTO notes VALUES (2)")
        expect(connection.run("ALTER EXTENSION optimizer UPDATE").notices, [], "the notices of the upgrade")
        expect(connection.run("TABLE noted").text, "1", "a view that was stale")
        expect_answer(connection, "SELECT count(*) FROM notes", "noted", False)
        _expect_whole(connection, earlier)
        upgraded = connection.run((_FOLDER / "objects.sql").read_text()).first_column
    earlier.cluster.create_database("fresh")
    with earlier.cluster.connect("fresh") as connection:
        fresh = connection.run("CREATE EXTENSION optimizer;" + (_FOLDER / "objects.sql").read_text()).first_column
    expect(len(fresh) > 100, True, "whether the objects were found")
    expect(sorted(set(upgraded) ^ set(fresh)), [], "the objects that differ from a fresh install's")


def from_a_dump(earlier: Earlier) -> None:
    _restore(earlier, earlier.dump)


def from_a_dump_of_the_upgraded_database(earlier: Earlier) -> None:
    """A view that has been renamed since it was enabled goes by its new name."""
    with earlier.cluster.connect("shop") as connection:
        connection.run("ALTER EXTENSION optimizer UPDATE; ALTER MATERIALIZED VIEW spent RENAME TO for_a_while;"
                       " SELECT optimizer.enable_view('for_a_while'); ALTER TABLE for_a_while RENAME TO spent")
    for style in ((), ("--column-inserts",)):
        dump = earlier.dump.with_name("new.dump")
        _run_program(earlier.cluster, "pg_dump", "--format=custom", *style, f"--file={dump}", "shop")
        _restore(earlier, dump)


def _restore(earlier: Earlier, dump: Path) -> None:
    for style in ("--single-transaction", "--jobs=3"):
        earlier.cluster.create_database("restored")
        _run_program(earlier.cluster, "pg_restore", "--dbname=restored", style, str(dump))
        with _connect(earlier.cluster, "restored") as connection:
            _expect_whole(connection, earlier)


def _connect(cluster: Cluster, database: str) -> Connection:
    connection = cluster.connect(database)
    connection.run("LOAD 'optimizer';" + set_statements(OURS))
    return connection


def _run_program(cluster: Cluster, program: str, *arguments: str) -> None:
    done = subprocess.run([cluster.installation.programs / program, *arguments], env=cluster.client_environment(),
                          text=True, capture_output=True)
    expect((done.returncode, done.stderr), (0, ""), f"what {program} says")


def _stored(connection: Connection) -> dict[str, object]:
    return {what: connection.run(sql).rows for what, sql in _STORED.items()}


def _expect_overrides(connection: Connection) -> None:
    for sql, mark in _OVERRIDDEN.items():
        expect(mark in explain(connection, sql, OURS), True, f"whether the override of {sql} holds")


def _expect_whole(connection: Connection, earlier: Earlier) -> None:
    expect(_stored(connection), earlier.stored, "what is stored")
    _expect_overrides(connection)
    expect_answer(connection, _WAITING, "waiting", False)
    refresh = "".join(f"REFRESH MATERIALIZED VIEW {view};" for view in _ANSWERED if "tile" not in view)
    for change, is_read in (("", True), ("INSERT INTO orders VALUES (1, 7, '2024-02-02')", False),
                            (refresh + "SELECT optimizer.refresh_tiles('sales')", True)):
        connection.run(change)
        for view, sql in _ANSWERED.items():
            expect_answer(connection, sql, view, is_read)
