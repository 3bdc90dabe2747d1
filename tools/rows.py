"""Whether two results hold the same rows: as multisets, with fractions to nine significant digits."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

from tools import statements
from tools.result import Contents, Result
from tools.values import Row

Types = frozenset[int]

# The types to round. `numeric` arithmetic is exact, so the tests leave it out and notice `1.0` for `1.00`.
FLOATS: Types = frozenset({700, 701})
FRACTIONS: Types = FLOATS | {1700}

_DIGITS = 9
_SHOWN_ROWS = 5

_Values = tuple[str | float | None, ...]


def same_rows(expected: Result, actual: Result, rounded: Types) -> bool:
    if expected.columns != actual.columns or len(expected.rows) != len(actual.rows):
        return False
    if expected.rows == actual.rows or Counter(expected.rows) == Counter(actual.rows):
        return True
    return _pairwise_close(sorted(_values(expected, rounded), key=_sort_key),
                           sorted(_values(actual, rounded), key=_sort_key))


def same_effects(expected: Result, actual: Result) -> bool:
    """For writes: whether they count as many rows, and leave the tables alike."""
    return expected.tables is None or (expected.tag, expected.tables) == (actual.tag, actual.tables)


def same_order(expected: Result, actual: Result) -> bool:
    """For results with the same rows: whether they come in the same order."""
    return expected.rows == actual.rows or _pairwise_close(_values(expected, FLOATS), _values(actual, FLOATS))


def same_sort_keys(sql: str, expected: Result, actual: Result) -> bool:
    """For results of one size: whether the ORDER BY keys come in the same order. Rows that tie may swap."""
    if expected.rows == actual.rows:
        return True
    columns = statements.sort_columns(sql, [name for name, _ in expected.columns])

    def keys(result: Result) -> list[_Values]:
        return [tuple(row[column] for column in columns) for row in _values(result, FRACTIONS)]

    return _pairwise_close(keys(expected), keys(actual))


def limit_cuts_ties(sql: str, expected: Result, actual: Result,
                    run_both: Callable[[str], tuple[Result, Result]]) -> bool:
    """Whether two different results are both valid cuts, by the query's final LIMIT, of the same rows."""
    unlimited = statements.without_limit(sql)
    if unlimited == sql or len(expected.rows) != len(actual.rows):
        return False
    all_expected, all_actual = run_both(unlimited)
    return (not all_expected.sqlstate and not all_actual.sqlstate
            and same_rows(all_expected, all_actual, FRACTIONS)
            and same_sort_keys(sql, expected, actual)
            and Counter(map(_sort_key, _values(actual, FRACTIONS)))
            <= Counter(map(_sort_key, _values(all_expected, FRACTIONS))))


def describe_difference(stock: Result, ours: Result) -> str:
    lines = [f"stock: {stock.outcome}", f"ours:  {ours.outcome}"]
    if stock.sqlstate or ours.sqlstate:
        return "\n".join(lines)
    if stock.columns != ours.columns:
        lines += [f"stock's columns: {stock.columns}", f"our columns:     {ours.columns}"]
    missing, extra = Counter(stock.rows) - Counter(ours.rows), Counter(ours.rows) - Counter(stock.rows)
    lines += _sample("only stock:", missing.elements()) + _sample("only ours: ", extra.elements())
    if not missing and not extra:
        moved = [(number, *pair) for number, pair in enumerate(zip(stock.rows, ours.rows), 1) if pair[0] != pair[1]]
        for number, one, other in moved[:_SHOWN_ROWS]:
            lines.append(f"row {number}: stock {_show(one)}, ours {_show(other)}")
    return "\n".join(lines + _table_differences(stock.tables or {}, ours.tables or {}))


def _table_differences(stock: Contents, ours: Contents) -> list[str]:
    lines = []
    for name in sorted({*stock, *ours}):
        one, other = (Counter((row,) for row in tables.get(name, [])) for tables in (stock, ours))
        lines += _sample(f"in {name}, only stock:", (one - other).elements())
        lines += _sample(f"in {name}, only ours: ", (other - one).elements())
    return lines


def _sample(label: str, rows: Iterable[Row]) -> list[str]:
    listed = list(rows)
    more = [f"{label} ... and {len(listed) - _SHOWN_ROWS} more"] if len(listed) > _SHOWN_ROWS else []
    return [f"{label} {_show(row)}" for row in listed[:_SHOWN_ROWS]] + more


def _show(row: Row) -> str:
    return "(" + " | ".join("NULL" if value is None else value for value in row)[:300] + ")"


def _values(result: Result, rounded: Types) -> list[_Values]:
    def value(text: str | None, type_oid: int) -> str | float | None:
        is_fraction = text and type_oid in rounded and text != "NaN" and (type_oid in FLOATS or "." in text)
        return float(text) if text and is_fraction else text

    types = [type_oid for _, type_oid in result.columns]
    return [tuple(map(value, row, types)) for row in result.rows]


def _round(fraction: float) -> float:
    return float(f"{fraction:.{_DIGITS}g}")


def _sort_key(row: _Values) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """Exact values lead, so that a fraction that rounds the other way hardly moves its row."""
    return (tuple("" if isinstance(value, float) else repr(value) for value in row),
            tuple(_round(value) for value in row if isinstance(value, float)))


def _pairwise_close(expected: list[_Values], actual: list[_Values]) -> bool:
    def close(one: str | float | None, other: str | float | None) -> bool:
        if isinstance(one, float) and isinstance(other, float):
            return _round(one) == _round(other) or math.isclose(one, other, rel_tol=10.0**-_DIGITS)
        return one == other

    return len(expected) == len(actual) and all(
        one == other or all(map(close, one, other)) for one, other in zip(expected, actual))
