from test.corpora.isolation_output import permutations, with_rows_sorted


def output(plan: str, rows: str) -> str:
    return (f"Parsed test spec\n\nstarting permutation: a b\nstep a: EXPLAIN\nQUERY PLAN  \n---\n{plan}\n(1 row)\n\n"
            f"step b: SELECT\nn\n-\n{rows}\n(2 rows)\n\nstarting permutation: b\n")


def test_plans_are_ignored_and_rows_are_not() -> None:
    assert len(permutations(output("Seq Scan", "1\n2"))) == 2
    assert permutations(output("Seq Scan", "1\n2")) == permutations(output("Sort\n  Scan", "1\n2"))
    assert permutations(output("Seq Scan", "1\n2")) != permutations(output("Seq Scan", "2\n1"))


def test_sorting_hides_only_the_order_of_rows() -> None:
    assert with_rows_sorted(output("", "1\n2")) == with_rows_sorted(output("", "2\n1"))
    assert with_rows_sorted(output("", "1\n2")) != with_rows_sorted(output("", "3\n1"))
