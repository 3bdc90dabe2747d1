import unittest

from tools import rows
from tools.result import Result

INT, FLOAT, NUMERIC = 23, 701, 1700


def result(type_oid: int, *values: str | None) -> Result:
    """Rows of one column, called `a`."""
    return Result([("a", type_oid)], [(value,) for value in values])


class Rows(unittest.TestCase):
    def test_order_is_ignored_and_duplicates_are_not(self) -> None:
        self.assertTrue(rows.same_rows(result(INT, "1", "2", None), result(INT, None, "2", "1"), rows.FRACTIONS))
        self.assertFalse(rows.same_rows(result(INT, "1", "1", "2"), result(INT, "1", "2", "2"), rows.FRACTIONS))

    def test_null_is_not_empty(self) -> None:
        self.assertFalse(rows.same_rows(result(INT, None), result(INT, ""), rows.FRACTIONS))

    def test_fractions_agree_to_nine_digits(self) -> None:
        self.assertTrue(rows.same_rows(result(FLOAT, "1.0000000049999"), result(FLOAT, "1.0000000050001"), rows.FLOATS))
        self.assertFalse(rows.same_rows(result(FLOAT, "1.00000001"), result(FLOAT, "1.00000002"), rows.FLOATS))

    def test_whole_numbers_are_never_rounded(self) -> None:
        self.assertFalse(rows.same_rows(result(NUMERIC, "10000000001"), result(NUMERIC, "10000000002"), rows.FRACTIONS))

    def test_numeric_scale_counts_unless_it_is_rounded(self) -> None:
        self.assertFalse(rows.same_rows(result(NUMERIC, "1.0"), result(NUMERIC, "1.00"), rows.FLOATS))
        self.assertTrue(rows.same_rows(result(NUMERIC, "1.0"), result(NUMERIC, "1.00"), rows.FRACTIONS))

    def test_sort_keys_must_come_in_order(self) -> None:
        self.assertFalse(rows.same_sort_keys("TABLE t ORDER BY a", result(INT, "1", "2"), result(INT, "2", "1")))

    def test_a_limit_excuses_only_rows_that_tie(self) -> None:
        def excused(sql: str, ours: str) -> bool:
            everything = result(INT, "1", "2")
            return rows.limit_cuts_ties(sql, result(INT, "1"), result(INT, ours), lambda _: (everything, everything))

        self.assertTrue(excused("TABLE t LIMIT 1", "2"))
        self.assertFalse(excused("TABLE t LIMIT 1", "3"))
        self.assertFalse(excused("TABLE t ORDER BY a LIMIT 1", "2"))
        self.assertFalse(excused("TABLE t", "2"))
