"""What isolationtester prints, cut into permutations that can be compared between planners."""

import re

_PLAN = re.compile(r"(?ms)^QUERY PLAN *\n-+\n.*?^\(\d+ rows?\)$")
_ROWS = re.compile(r"(?ms)(?<=-\n).*?(?=^\(\d+ rows?\)$)")


def permutations(output: str) -> list[str]:
    """Without the text of EXPLAIN."""
    return re.split(r"(?m)^(?=starting permutation)", _PLAN.sub("QUERY PLAN", output))[1:]


def with_rows_sorted(permutation: str) -> str:
    return _ROWS.sub(lambda rows: "".join(sorted(rows[0].splitlines(True))), permutation)
