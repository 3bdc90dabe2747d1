"""What users stored with an earlier release opens whole: after ALTER EXTENSION UPDATE, and from its dumps."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from test.views.answers import expect_answer
from tools import releases
from tools.cluster import Cluster, make_server_folder, running_cluster
from tools.command import ROOT
from tools.connection import Connection
from tools.installation import Installation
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
               "SELECT id FROM customers WHERE id IN (SELECT total FROM orders)": "disabled ExistsToApply",
               "SELECT id FROM spent JOIN notes USING (id) WHERE sum > 9": "postgres (override)",
               "SELECT name FROM per_customer WHERE count > 9": "postgres (override)"}


@dataclass(frozen=True)
class Earlier:
    """The current server, on the data directory that the release has left."""

    cluster: Cluster
    stored: dict[str, object]
    dump: Path


@pytest.fixture(scope="module", params=releases.COMMITS)
def earlier(request: pytest.FixtureRequest, installation: Installation) -> Iterator[Earlier]:
    release = request.param
    if not releases.is_available(release):
        pytest.skip(f"{release} is built from the repository's history, which is not here")
    with tempfile.TemporaryDirectory(prefix="optimizer-upgrade-") as name:
        folder = Path(name)
        make_server_folder(folder)
        with (releases.released_installation(release, installation.pg_config) as released,
              running_cluster(released, data=folder / "data") as old):
            old.create_database("shop")
            with old.connect("shop") as connection:
                connection.run((_FOLDER / "stored.sql").read_text())
                assert connection.run("SELECT extversion FROM pg_extension WHERE extname = 'optimizer'").text == \
                    release, "the version that stores them"
                stored = _stored(connection)
            old.run_client("pg_dump", "--format=custom", f"--file={folder}/old.dump", "shop")
        with running_cluster(installation, data=folder / "data") as new:
            yield Earlier(new, stored, folder / "old.dump")


def test_in_place(earlier: Earlier) -> None:
    with _connect(earlier.cluster, "shop") as connection:
        _expect_overrides(connection)
        connection.run("SELECT setval('ticket', 50); INSERT INTO notes VALUES (2)")
        assert connection.run("ALTER EXTENSION optimizer UPDATE").notices == [], "the notices of the upgrade"
        assert connection.run("TABLE noted").text == "1", "a view that was stale"
        expect_answer(connection, "SELECT count(*) FROM notes", "noted", False)
        _expect_whole(connection, earlier)
        _expect_new_overrides(connection)
        upgraded = connection.run((_FOLDER / "objects.sql").read_text()).first_column
    earlier.cluster.create_database("fresh")
    with earlier.cluster.connect("fresh") as connection:
        fresh = connection.run("CREATE EXTENSION optimizer;" + (_FOLDER / "objects.sql").read_text()).first_column
    assert len(fresh) > 100, "whether the objects were found"
    assert sorted(set(upgraded) ^ set(fresh)) == [], "the objects that differ from a fresh install's"


def test_from_a_dump(earlier: Earlier) -> None:
    _restore(earlier, earlier.dump)


def test_from_a_dump_of_the_upgraded_database(earlier: Earlier) -> None:
    """A view that has been renamed since it was enabled goes by its new name."""
    with earlier.cluster.connect("shop") as connection:
        connection.run("ALTER EXTENSION optimizer UPDATE; ALTER MATERIALIZED VIEW spent RENAME TO for_a_while;"
                       " SELECT optimizer.enable_view('for_a_while'); ALTER TABLE for_a_while RENAME TO spent")
    for style in ((), ("--column-inserts",)):
        dump = earlier.dump.with_name("new.dump")
        earlier.cluster.run_client("pg_dump", "--format=custom", *style, f"--file={dump}", "shop")
        _restore(earlier, dump)


def _restore(earlier: Earlier, dump: Path) -> None:
    for style in ("--single-transaction", "--jobs=3"):
        earlier.cluster.create_database("restored")
        earlier.cluster.run_client("pg_restore", "--dbname=restored", style, str(dump))
        with _connect(earlier.cluster, "restored") as connection:
            _expect_whole(connection, earlier)


def _connect(cluster: Cluster, database: str) -> Connection:
    connection = cluster.connect(database)
    connection.run("LOAD 'optimizer';" + set_statements(OURS))
    return connection


def _stored(connection: Connection) -> dict[str, object]:
    return {what: connection.run(sql).rows for what, sql in _STORED.items()}


def _expect_overrides(connection: Connection) -> None:
    for sql, mark in _OVERRIDDEN.items():
        assert mark in explain(connection, sql, OURS), f"whether the override of {sql} holds"


def _expect_new_overrides(connection: Connection) -> None:
    """The old overrides have stayed exact, and the new kinds work beside them."""
    assert connection.run("SELECT FROM optimizer.overrides WHERE loose OR hints <> ''").rows == [], "the old ones"
    assert "override" not in explain(connection, f"{next(iter(_OVERRIDDEN))} OFFSET 1", OURS), "another page"
    sql = "SELECT name FROM customers WHERE id = 3"
    connection.run(f"SELECT optimizer.pin_plan('{sql}', loose => true)")
    assert explain(connection, sql.replace("name", "town"), OURS).endswith(") used"), "a pinned plan"
    connection.run(f"SELECT optimizer.remove_override('{sql}')")


def _expect_whole(connection: Connection, earlier: Earlier) -> None:
    assert _stored(connection) == earlier.stored, "what is stored"
    _expect_overrides(connection)
    expect_answer(connection, _WAITING, "waiting", False)
    refresh = "".join(f"REFRESH MATERIALIZED VIEW {view};" for view in _ANSWERED if "tile" not in view)
    for change, is_read in (("", True), ("INSERT INTO orders VALUES (1, 7, '2024-02-02')", False),
                            (refresh + "SELECT optimizer.refresh_tiles('sales')", True)):
        connection.run(change)
        for view, sql in _ANSWERED.items():
            expect_answer(connection, sql, view, is_read)
