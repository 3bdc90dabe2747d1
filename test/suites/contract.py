"""What the server and other extensions expect of a planner, where it takes the protocol or two connections to see."""

import struct

from test.checks import expect, run_checks
from test.run import Run
from test.shop import open_shop, preloading
from tools import protocol
from tools.cluster import Cluster
from tools.connection import Connection
from tools.planners import NO_FALLBACK, OURS, STOCK, set_statements

_JOIN = "SELECT c.name, o.total FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id < 5"


def run_suite(run: Run, cluster: Cluster) -> None:
    run_checks(run, [columns_name_their_tables, a_plan_that_skips_a_new_index_is_made_again,
                     an_earlier_hook_gets_what_we_leave], cluster)


def _description(connection: Connection, sql: str) -> bytes:
    """The RowDescription as it is sent: names, types, modifiers, and the table and column that each comes from."""
    connection.channel.send(protocol.message(b"Q", protocol.encode(sql) + b"\0"))
    answers: dict[bytes, bytes] = {}
    while b"Z" not in answers:
        answers.update([connection.channel.receive()])
    expect(answers.get(b"E"), None, "the error")
    return answers[b"T"]


def columns_name_their_tables(cluster: Cluster) -> None:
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
            expect(_description(connection, sql), stock, sql)
        expect(_description(connection, _JOIN)[2:13], b"name\0" + struct.pack("!Ih", customers, 2), "the first column")


def a_plan_that_skips_a_new_index_is_made_again(cluster: Cluster) -> None:
    """An index over rows that were updated in place is of no use while an older transaction is open."""
    with open_shop(cluster, "optimizer") as connection, cluster.connect("shop") as older:
        connection.run("CREATE TABLE notes WITH (fillfactor = 50) AS SELECT id, id AS code FROM orders; ANALYZE notes")
        older.run("BEGIN; SELECT pg_current_xact_id()")
        connection.run("UPDATE notes SET code = -1 WHERE id = 1")
        connection.run("CREATE INDEX by_code ON notes (code)")
        connection.run(set_statements({**OURS, **NO_FALLBACK}))
        connection.run("PREPARE cached AS SELECT * FROM notes JOIN products USING (id) WHERE code = 7")
        expect("by_code" in connection.run("EXPLAIN EXECUTE cached").text, False, "the index is used at once")
        older.run("COMMIT")
        expect("by_code" in connection.run("EXPLAIN EXECUTE cached").text, True, "the index is used afterwards")


def an_earlier_hook_gets_what_we_leave(cluster: Cluster) -> None:
    """That of pg_stat_statements counts plans. The neighbours suite has the statements that we plan ourselves."""
    left = {"SELECT name FROM products": OURS, "SELECT 1 FROM products LIMIT 1 FOR UPDATE": OURS, _JOIN: STOCK}
    with (preloading(cluster.installation, "pg_stat_statements", "optimizer") as server,
          open_shop(server, "pg_stat_statements") as connection):
        connection.run("SET pg_stat_statements.track_planning = on")
        for sql, settings in left.items():
            connection.run(set_statements(settings) + "SELECT pg_stat_statements_reset()")
            connection.run(sql)
            counted = connection.run("SELECT plans FROM pg_stat_statements WHERE query !~ 'pg_stat_statements'")
            expect(counted.text, "1", f"plans counted for {sql}")
