import unittest

from tools import statements


class Statements(unittest.TestCase):
    def test_semicolons_in_quotes_comments_and_brackets_split_nothing(self) -> None:
        script = "-- a;\nSELECT ';', E'\\';' /* ; */ AS \"a;\"; DO $x$ a; $$ b; $x$;\nCREATE RULE r DO (a; b) -- end"
        self.assertEqual([sql for _, sql in statements.split(script)],
                         ["SELECT ';', E'\\';' /* ; */ AS \"a;\"", "DO $x$ a; $$ b; $x$", "CREATE RULE r DO (a; b)"])

    def test_only_the_outermost_order_by_counts(self) -> None:
        self.assertTrue(statements.has_order_by("SELECT a FROM t ORDER\nBY a"))
        self.assertFalse(statements.has_order_by("SELECT rank() OVER (ORDER BY a), 'ORDER BY' FROM t"))

    def test_only_the_outermost_limit_is_removed(self) -> None:
        self.assertEqual(statements.without_limit("SELECT (SELECT 1 LIMIT 1) LIMIT 5"), "SELECT (SELECT 1 LIMIT 1) ")

    def test_sort_keys_end_at_the_first_that_is_not_in_the_output(self) -> None:
        sql = "SELECT t.a, sum(b) AS s, f(c, d) FROM t ORDER BY S DESC NULLS LAST, t.a, 3, hidden, 1 LIMIT 3"
        self.assertEqual(statements.sort_columns(sql, ["a", "s", "f"]), [1, 0, 2])

    def test_a_write_may_stand_in_or_after_a_with(self) -> None:
        for sql in ("update t SET a = 1", "WITH u AS (DELETE FROM t) SELECT 1", "WITH s AS (TABLE u) MERGE INTO t"):
            self.assertTrue(statements.is_write(sql), sql)
        for sql in ("WITH s AS (TABLE t FOR UPDATE) TABLE s", "SELECT 1 INTO t", "EXPLAIN DELETE FROM t"):
            self.assertFalse(statements.is_write(sql), sql)

    def test_only_a_query_locks_rows(self) -> None:
        self.assertTrue(statements.writes_or_locks("SELECT (SELECT 1 FROM t FOR NO KEY UPDATE)"))
        self.assertFalse(statements.writes_or_locks("CREATE POLICY p ON t FOR UPDATE USING (true)"))

    def test_writes_and_locks_are_not_read_only(self) -> None:
        self.assertTrue(statements.is_read_only("(SELECT 'DELETE FROM t')"))
        for sql in ("SELECT 1 INTO t", "TABLE t FOR KEY SHARE", "WITH u AS (UPDATE t SET a = 1) SELECT 1", "SET a = 1"):
            self.assertFalse(statements.is_read_only(sql), sql)
