"""What the server and other extensions expect of a planner, where it takes the protocol or two connections to see."""

from test.shop import open_shop, preloading
from tools.cluster import Cluster
from tools.connection import Connection
from tools.installation import Installation
from tools.planners import NO_FALLBACK, OURS, STOCK, set_statements

_JOIN = "SELECT c.name, o.total FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id < 5"


def _description(connection: Connection, sql: str) -> list[tuple[str | int, ...]]:
    """Each column's name and type, the table and column that it comes from, and its type modifier."""
    result = connection.run(sql)
    return [(*column, *origin) for column, origin in zip(result.columns, result.origins, strict=True)]


def test_columns_name_their_tables(cluster: Cluster) -> None:
    with open_shop(cluster, "optimizer") as connection:
        connection.run("CREATE VIEW named AS SELECT name AS label, id FROM customers;" + set_statements(NO_FALLBACK))
        customers = int(connection.run("SELECT 'customers'::regclass::oid").text)
        for sql in (_JOIN,
                    "SELECT label, n.id + 1, o.id FROM named n JOIN orders o ON o.id = n.id ORDER BY o.total LIMIT 1",
                    "WITH c AS MATERIALIZED (TABLE products) SELECT a.id, b.id, a.id FROM c a JOIN c b USING (id)",
                    "SELECT brand, count(*) FROM (TABLE products) p GROUP BY ROLLUP (brand)",
                    "SELECT id FROM products UNION SELECT id FROM customers",
                    "SELECT p.id FROM products p, customers WHERE false"):
            connection.run(set_statements(STOCK))
            stock = _description(connection, sql)
            connection.run(set_statements(OURS))
            assert _description(connection, sql) == stock, sql
        assert connection.run(_JOIN).origins[0] == (customers, 2, -1)


def test_a_plan_that_skips_a_new_index_is_made_again(cluster: Cluster) -> None:
    """An index over rows that were updated in place is of no use while an older transaction is open."""
    with open_shop(cluster, "optimizer") as connection, cluster.connect("shop") as older:
        connection.run("CREATE TABLE notes WITH (fillfactor = 50) AS SELECT id, id AS code FROM orders; ANALYZE notes")
        older.run("BEGIN; SELECT pg_current_xact_id()")
        connection.run("UPDATE notes SET code = -1 WHERE id = 1")
        connection.run("CREATE INDEX by_code ON notes (code)")
        connection.run(set_statements({**OURS, **NO_FALLBACK}))
        connection.run("PREPARE cached AS SELECT * FROM notes JOIN products USING (id) WHERE code = 7")
        assert "by_code" not in connection.run("EXPLAIN EXECUTE cached").text, "the index is used at once"
        older.run("COMMIT")
        assert "by_code" in connection.run("EXPLAIN EXECUTE cached").text, "the index is used afterwards"


def test_an_earlier_hook_gets_what_we_leave(installation: Installation) -> None:
    """That of pg_stat_statements counts plans. The neighbours suite has the statements that we plan ourselves."""
    left = {"SELECT name FROM products": OURS, "SELECT 1 FROM products LIMIT 1 FOR UPDATE": OURS, _JOIN: STOCK}
    with (preloading(installation, "pg_stat_statements", "optimizer") as server,
          open_shop(server, "pg_stat_statements") as connection):
        connection.run("SET pg_stat_statements.track_planning = on")
        for sql, settings in left.items():
            connection.run(set_statements(settings) + "SELECT pg_stat_statements_reset()")
            connection.run(sql)
            counted = connection.run("SELECT plans FROM pg_stat_statements WHERE query !~ 'pg_stat_statements'")
            assert counted.text == "1", f"plans counted for {sql}"
