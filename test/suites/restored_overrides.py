"""Overrides hold after a restore, though it loads them before the objects that their queries rely on."""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

import pytest

from tools.cluster import Cluster, running_cluster
from tools.connection import Connection, literal
from tools.installation import Installation
from tools.planners import NO_FALLBACK, OURS

_SPENT = "SELECT c.id, c.name, sum(total) FROM customers c JOIN orders ON customer = c.id GROUP BY c.id"
# The dropped column changes the shapes. pg_dump postpones all that relies on the primary key.
_SCHEMA = f"""
CREATE EXTENSION optimizer;
CREATE TABLE customers (old int, id int PRIMARY KEY, name varchar(20)); ALTER TABLE customers DROP old;
CREATE TABLE orders (customer int, total int); CREATE TABLE notes (note text);
ALTER TABLE orders ENABLE ROW LEVEL SECURITY; CREATE POLICY large ON orders USING (total > 5);
GRANT SELECT ON customers, orders TO clerk;
CREATE VIEW spent AS {_SPENT}; ALTER VIEW spent OWNER TO clerk;
CREATE SCHEMA front; CREATE MATERIALIZED VIEW front.kept AS {_SPENT}; CREATE TABLE public.kept (name text, sum int);
CREATE FUNCTION name_of(i int) RETURNS text STABLE RETURN (SELECT name FROM customers WHERE id = i GROUP BY id);
CREATE FUNCTION doubled(n int) RETURNS int RETURN 2 * n;
CREATE VIEW intercepted AS TABLE orders; CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';
CREATE TRIGGER skip INSTEAD OF UPDATE ON intercepted FOR EACH ROW EXECUTE FUNCTION skip();"""
_OF_THE_VIEW = "SELECT name FROM spent WHERE sum > 5"
_QUERIES = [_SPENT, _OF_THE_VIEW, "SELECT name FROM kept WHERE sum > 5",
            "SELECT name_of(customer), count(*) FROM orders GROUP BY 1", "SELECT DISTINCT name FROM customers",
            "SELECT DISTINCT total FROM orders"]
_INTERCEPTED = "UPDATE intercepted SET total = 1 FROM customers c WHERE id = customer"
_INVALID = "SELECT sum(doubled(total)) FROM orders"
_UNLIKE = [
    _SPENT, _OF_THE_VIEW, "SELECT id FROM spent WHERE sum > 5", "SELECT name FROM spent WHERE sum < 5",
    *(f"SELECT {outputs} FROM orders" for outputs in (
        "total", "customer", "total, 1", "DISTINCT total", "DISTINCT ON (total) total", "abs(total)", "count(total)",
        "count(DISTINCT total)", "rank() OVER (ORDER BY total)", "rank() OVER (PARTITION BY total)", "orders", "ctid",
        "coalesce(total, 0)", "CASE WHEN true THEN total END", "total IS NULL", "total IS DISTINCT FROM 1")),
    *(f"SELECT total FROM orders {rest}" for rest in (
        "ORDER BY 1", "ORDER BY 1 DESC", "ORDER BY customer", "LIMIT 1", "OFFSET 1", "FOR UPDATE", "GROUP BY 1",
        "GROUP BY 1 HAVING EXISTS (SELECT FROM customers WHERE id = total)", "WHERE total > 1 AND customer > 1",
        "WHERE total > 1 OR customer > 1", "WHERE NOT (total > 1 OR customer > 1)", "JOIN customers ON id = customer",
        "LEFT JOIN customers ON id = customer", "UNION SELECT 1", "UNION ALL SELECT 1", "EXCEPT SELECT 1",
        ", generate_series(1, total)")),
    *(f"SELECT {rest}" for rest in (
        "a.total FROM orders a, orders b", "b.total FROM orders a, orders b", "FROM orders GROUP BY customer, total",
        "FROM orders GROUP BY CUBE (customer, total)", "FROM orders GROUP BY ROLLUP (customer, total)",
        "FROM orders WHERE total = 1 AND (total = 2 OR customer = 3)", "key FROM json_each('{}')",
        "FROM orders WHERE total = 1 AND total = 2 OR customer = 3", "value FROM json_each('{}')",
        "count(id) FROM customers LEFT JOIN (SELECT customer::bigint AS id FROM orders) o USING (id)",
        "count(id) FROM customers FULL JOIN (SELECT customer::bigint AS id FROM orders) o USING (id)")),
    *(f"MERGE INTO orders USING customers ON {rest}" for rest in (
        "id = customer WHEN MATCHED THEN DELETE", "id = total WHEN MATCHED THEN DELETE",
        "id = total WHEN MATCHED THEN UPDATE SET total = 1", "id = total WHEN NOT MATCHED THEN INSERT VALUES (id)")),
    *(f"WITH a AS (TABLE orders), b AS (TABLE orders) {rest}" for rest in ("TABLE a", "TABLE b")),
    "UPDATE orders SET total = 1", "UPDATE orders SET customer = 1",
    "DELETE FROM orders", "DELETE FROM orders RETURNING total", "INSERT INTO customers VALUES (1)",
    "INSERT INTO customers VALUES (1) ON CONFLICT (id) DO UPDATE SET name = excluded.name"]
_MARK = "postgres (override)"


@pytest.fixture(scope="module")
def cluster(installation: Installation) -> Iterator[Cluster]:
    with running_cluster(installation, {"session_preload_libraries": "optimizer"}) as server:
        server.create_database("source")
        with _connect(server, "source") as source:
            source.run(f"CREATE ROLE clerk; {_SCHEMA}")
            for sql in (*_QUERIES, _INVALID):
                source.run(f"SELECT optimizer.use_stock_planner({literal(sql)})")
            source.run(f"SELECT optimizer.set_hints({literal(_INTERCEPTED)}, 'MergeJoin(c orders)')")
            source.run(f"SELECT optimizer.set_hints({literal(_SPENT + ' LIMIT 5')}, 'MergeJoin(c orders)', true);"
                       " DROP FUNCTION doubled; CREATE FUNCTION doubled(n int) RETURNS SETOF int RETURN 2 * n")
        yield server


@pytest.fixture
def restored(cluster: Cluster) -> Iterator[Connection]:
    _restore(cluster, _dump(cluster, "source"), ["--jobs=3"])
    with _connect(cluster, "restored") as connection:
        yield connection


def _connect(cluster: Cluster, database: str) -> Connection:
    return cluster.connect(database, {**OURS, **NO_FALLBACK, "search_path": "front, public"})


def _dump(cluster: Cluster, database: str, *options: str) -> Path:
    dump = cluster.folder / "overrides.dump"
    cluster.run_client("pg_dump", "--format=custom", f"--file={dump}", *options, database)
    return dump


def _restore(cluster: Cluster, dump: Path, *runs: list[str]) -> None:
    cluster.create_database("restored")
    for options in runs:
        cluster.run_client("pg_restore", "--dbname=restored", *options, str(dump))


def _plan(connection: Connection, sql: str) -> str:
    return connection.run(f"EXPLAIN {sql}").text


def _expect_whole(connection: Connection) -> None:
    assert [sql for sql in _QUERIES if _MARK not in _plan(connection, sql)] == [], "the overrides that are lost"
    assert "MergeJoin(c orders) used" in _plan(connection, _SPENT.replace("sum", "max") + " LIMIT 9 OFFSET 9")
    assert "MergeJoin(c orders) used" in _plan(connection, _INTERCEPTED)
    assert _MARK not in _plan(connection, "SELECT DISTINCT id FROM customers")
    assert connection.run("SELECT query FROM optimizer.overrides WHERE is_current IS NOT true").text == _INVALID


@pytest.mark.parametrize("runs", [
    [["--single-transaction"]], [["--jobs=3"]], [["--schema-only"], ["--data-only"]],
    [["--schema-only"], ["--data-only", "--disable-triggers"]]], ids=str)
def test_they_hold(cluster: Cluster, runs: list[list[str]]) -> None:
    """The second restore is from a dump of the first."""
    for database, options in (("source", ()), ("restored", ("--column-inserts",))):
        _restore(cluster, _dump(cluster, database, *options), *runs)
        with _connect(cluster, "restored") as connection:
            _expect_whole(connection)


def test_they_hold_with_the_ids_of_another_major_version(restored: Connection) -> None:
    restored.run("""UPDATE optimizer.override_list
                    SET identified_by = 14, query_id = ~query_id, shape = ~shape, loose_shape = ~loose_shape""")
    _expect_whole(restored)


def test_one_can_be_replaced_and_removed(restored: Connection) -> None:
    for sql in _QUERIES:
        restored.run(f"SELECT optimizer.disable_rules({literal(sql)}, 'CommuteJoin')")
        assert "disabled CommuteJoin" in _plan(restored, sql)
    restored.run(f"SELECT optimizer.remove_override({literal(_SPENT + ' LIMIT 1 OFFSET 1')})")
    assert restored.run("SELECT FROM optimizer.overrides WHERE loose").rows == []


def test_one_does_not_follow_a_redefined_view(restored: Connection) -> None:
    restored.run(f"CREATE OR REPLACE VIEW spent AS {_SPENT} HAVING count(*) > 1")
    assert _MARK not in _plan(restored, _OF_THE_VIEW)
    assert restored.run(f"SELECT is_current FROM optimizer.overrides WHERE query = '{_OF_THE_VIEW}'").text == "f"


def test_one_that_the_restore_could_identify_stays_exact(restored: Connection) -> None:
    assert _MARK not in _plan(restored, "SELECT DISTINCT name::text FROM customers")


def test_portable_shapes_are_as_stored_and_tell_statements_apart(restored: Connection) -> None:
    """Dumps hold them, so they must be the same on each version of the server and in each release."""
    shapes = [restored.run(f"SELECT portable_shape FROM optimizer.identify({literal(sql)}, 'public')").text
              for sql in _UNLIKE]
    assert len(set(shapes)) == len(_UNLIKE)
    assert crc32(" ".join(shapes).encode()) == 2547618820


@pytest.mark.parametrize("condition", [
    "id BETWEEN 1 AND 5 AND name IN ('a', 'b')", "(id IN (1, id + 1) OR name LIKE 'a%') AND id > 1.5",
    "id > -1.0::numeric", "name::int > 0 AND coalesce(name, 'x') <> ALL (SELECT note FROM notes)"])
def test_a_views_portable_shape_outlasts_the_parsing_of_its_dumped_text(restored: Connection, condition: str) -> None:
    shape = "SELECT portable_shape FROM optimizer.identify('TABLE some_customers', 'front')"
    before = restored.run(f"CREATE VIEW some_customers AS SELECT * FROM customers WHERE {condition}; {shape}").text
    dumped = restored.run("SELECT pg_get_viewdef('some_customers')").text
    assert restored.run(f"CREATE OR REPLACE VIEW some_customers AS {dumped} {shape}").text == before


def test_nested_keys_are_hashed_once(restored: Connection) -> None:
    """Once for each clause, it would run out of memory."""
    sql = "SELECT max(total) FROM orders"
    for _ in range(14):
        sql = f"SELECT ({sql}) FROM customers GROUP BY 1 ORDER BY 1 LIMIT 1"
    assert restored.run(sql).rows == []


def test_loading_keeps_no_lock_that_another_step_could_wait_for(restored: Connection) -> None:
    restored.run("BEGIN; INSERT INTO optimizer.override_list VALUES (1, 1, true, '', 'DELETE FROM notes', 'public')")
    assert restored.run("SELECT mode FROM pg_locks WHERE relation = 'notes'::regclass").rows == []
