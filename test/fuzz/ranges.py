"""Joins of points with ranges, of ranges with ranges, and of points with the ranges of a series."""

from collections.abc import Sequence

from test.fuzz.dice import Dice
from test.fuzz.expressions import Expressions
from test.fuzz.model import VALUES, Relation, Scope, Type, columns_of, typed
from test.fuzz.syntax import Node, Sql, optional, sql
from tools.connection import Settings

_INTEGERS = ["{}.id", "{}.r", "{}.a", "{}.b"]
_TIMES = ["{}.d", "{}.h", "{}.z"]
# The values of one list can be compared with each other.
_VALUES = [
    [*_INTEGERS, "{}.a + 1", "{}.b - 2", "{}.r::bigint", "{}.a::smallint"],
    _INTEGERS,
    ["{}.n", "{}.n + 1", "{}.a", "{}.b * 0.5"],
    ["{}.n::float8", "{}.a::float4", "-{}.b::float8", "nullif({}.r, 3) + 'NaN'::float8"],
    ["{}.s", "{}.s || 'a'", "upper({}.s)"],
    ["{}.f", "{}.f || 'a'"],
    [*_TIMES, "{}.d + 1", "{}.h + interval '1 hour'", "{}.z - interval '1 day'"],
]
_RANGES = ["int8range({0}.a, {0}.a + {0}.b * {0}.b)", "int8range({0}.r, NULL)", "int8range({0}.b, {0}.b, '[]')",
           "CASE WHEN {0}.a <= {0}.b THEN int8range({0}.a, {0}.b, '(]') END"]
_STEPS = {"30 minutes": "5 hours", "1 hour": "30 hours", "1 day": "70 days", "1 month": "1 year"}  # And the spans.


class RangeJoins:
    def __init__(self, dice: Dice, tables: Sequence[Relation], expressions: Expressions) -> None:
        self._dice = dice
        self._tables = tables
        self._expressions = expressions

    def query(self) -> Node:
        return self._dice.weighted((60, self._of_tables), (10, self._spilling), (30, self._with_series))()

    def settings(self) -> Settings:
        """The tables are too small for these rules to win by cost."""
        rules = self._dice.some(["ImplementRangeJoin"] * 3 + ["BoundBySeries", "SeriesJoinToEquality"], 1, 3)
        memory = {"work_mem": "64kB", "hash_mem_multiplier": "1"} if self._dice.chance(50) else {}
        return {"optimizer.force_rules": ",".join(sorted(set(rules))), **memory}

    def _table(self) -> str:
        return self._dice.pick(self._tables).name

    def _of_tables(self) -> Node:
        return self._join(f"{self._table()} x", f"{self._table()} y", self._range_condition(), "x.id", "y.id", "xy")

    def _spilling(self) -> Node:
        """A few of these rows fill the smallest work_mem."""
        x, y = (f"(SELECT t.*, repeat(g::text, 9000) AS pad FROM {self._table()} t, generate_series(1, 3) g OFFSET 0)"
                f" {alias}" for alias in "xy")
        return self._join(x, y, self._range_condition(), "x.id + length(x.pad)", "y.id + length(y.pad)", "xy")

    def _with_series(self) -> Node:
        dice = self._dice
        if dice.chance(50):
            step = dice.between(1, 3)
            start = dice.pick(["-1", "0", "1", typed("2", Type.INTEGER), "1::bigint"])
            call = f"generate_series({start}, {dice.between(0, 5)}, {step})"
            point, width = dice.pick(_INTEGERS).format("y"), str(step + dice.pick([0, 0, 0, -1, 1]))
        else:
            kind, step_length = dice.pick([Type.TIMESTAMP, Type.INSTANT]), dice.pick(list(_STEPS))
            start = f"{typed(dice.pick(VALUES[kind]), kind)} - interval '{dice.between(0, 2)} hours'"
            call = f"generate_series({start}, {start} + interval '{_STEPS[step_length]}', '{step_length}')"
            point = dice.pick(["y.h" if kind is Type.TIMESTAMP else "y.z"] * 6 + _TIMES).format("y")
            width = f"interval '{step_length if dice.chance(70) else dice.pick(list(_STEPS))}'"
        series = dice.pick([f"{call} x (s)", f"(SELECT {call} AS s) x"])
        start = dice.weighted((90, "x.s"), (10, f"x.s - {width}"))
        on = f"{self._less(start, point)} AND {self._less(point, f'x.s + {width}')}"
        return self._join(series, f"{self._table()} y", on, "x.s", "y.id", "y")

    def _less(self, a: str, b: str) -> str:
        return self._dice.pick([f"{a} < {b}", f"{a} <= {b}", f"{b} > {a}", f"{b} >= {a}"])

    def _limit(self, a: str, b: str) -> str:
        """That `a` is before `b`, perhaps with an open end."""
        end = self._dice.pick([a, b])
        return self._dice.weighted((75, self._less(a, b)), (20, f"({end} IS NULL OR {self._less(a, b)})"),
                                   (5, self._less(a, f"coalesce({b}, {a})")))

    def _range_condition(self) -> str:
        dice = self._dice
        one, other = dice.pick([("x", "y"), ("y", "x")])
        values = dice.pick(_VALUES)
        point, end = (dice.pick(values).format(one) for _ in range(2))
        low, high = (dice.pick(values).format(other) for _ in range(2))
        ranges = [dice.pick(_RANGES).format(alias) for alias in (one, other)]
        periods = [f"({alias}.{dice.pick('hd')}, {alias}.h + {alias}.a * interval '1 day')" for alias in "xy"]
        distance = dice.pick(["abs(x.a - y.b)", "abs(x.n - y.n)", "abs(x.d - y.d)", "abs(x.n::float8 - y.a::float8)",
                              "abs(extract(epoch FROM x.z - y.z)) / 3600", "abs(extract(epoch FROM x.h - y.h))"])
        condition = dice.weighted(
            (35, f"{self._limit(low, point)} AND {self._limit(point, high)}"),
            (20, f"{self._limit(low, end)} AND {self._limit(point, high)}"),
            (10, f"{point} BETWEEN {dice.pick(['', 'SYMMETRIC '])}{low} AND {high}"),
            (8, f"{ranges[0]} {dice.pick(['&&', '@>', '<@'])} {ranges[1]}"),
            (6, dice.pick([f"{ranges[0]} @> {other}.a::bigint", f"{other}.id::bigint <@ {ranges[0]}"])),
            (6, f"{periods[0]} OVERLAPS {periods[1]}"),
            (6, self._less(distance, dice.pick(["0", "1", "2", "3600"]))),
            (4, dice.pick(["x.a - y.b BETWEEN -1 AND 2", "x.z - y.z BETWEEN '0' AND interval '1 hour'"])),
            (5, f"set_masklen('10.0.0.0'::inet + {one}.a, 30 + abs({one}.b)::int % 3)"
                f" {dice.pick(['<<', '<<=', '>>', '>>='])} set_masklen('10.0.0.0'::inet + {other}.r, 31)"))
        key = dice.pick("rbnf")
        return condition + (f" AND x.{key} = y.{key}" if dice.chance(30) else "")

    def _join(self, x: str, y: str, condition: str, of_x: str, of_y: str, tables: str) -> Node:
        """`tables` has the aliases that stand for a table, on which there may be further conditions."""
        dice = self._dice
        scope = Scope(0, [column for alias in tables for column in columns_of(alias, self._tables[0].fields)])
        on: Sql = sql(f"{condition}{{}}",
                      optional(" AND {}", self._expressions.condition(scope, 0)) if dice.chance(30) else "")
        if dice.chance(50):
            x, y, of_x, of_y = y, x, of_y, of_x
        kind = dice.pick(["", "LEFT ", *["FULL "] * (" = y." in condition)])
        rescanned = dice.pick(["", f" AND {of_x} IS NOT NULL AND o.a > 1", " AND y.b <> o.b"])
        return dice.weighted(
            (50, sql(f"SELECT {of_x}, {of_y} FROM {x} {kind}JOIN {y} ON {{}}", on)),
            (30, sql(f"SELECT {of_x} FROM {x} WHERE {dice.pick(['', 'NOT '])}EXISTS (SELECT FROM {y} WHERE {{}})", on)),
            (20, sql(f"SELECT o.id, (SELECT count({of_y}) + count(*) * o.id FROM {x} {dice.pick(['', 'LEFT '])}JOIN {y}"
                     f" ON {{}}{rescanned} OFFSET 0) FROM {self._table()} o", on)))
