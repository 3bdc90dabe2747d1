"""Queries that show more than a set of rows: in what order an input is read, how often a subquery runs, and whether
something that would fail is evaluated."""

from collections.abc import Sequence

from test.fuzz.dice import Dice
from test.fuzz.model import Field, Relation, Scope, Type, columns_of
from test.fuzz.queries import Queries
from test.fuzz.syntax import Node, Sql, optional, sql

_INTEGERS = ["id", "r", "a", "b"]


class Effects:
    def __init__(self, dice: Dice, tables: Sequence[Relation], queries: Queries) -> None:
        self._dice = dice
        self._tables = tables
        self._queries = queries

    def query(self) -> Node:
        shapes = [self._ordered_input, self._ordered_input, self._volatile_subquery, self._guarded_subquery,
                  self._unsortable_outer_column]
        return self._dice.pick(shapes)(self._dice.pick(self._tables), self._dice.pick(self._tables))

    def _ordered_input(self, table: Relation, _other: Relation) -> Node:
        dice = self._dice
        values = [str(dice.between(0, 5)) for _ in range(dice.between(3, 60))]
        in_order = f"SELECT {dice.pick(_INTEGERS)} AS a FROM {table.name} ORDER BY 1{dice.pick(['', ' DESC'])}"
        cte, source = dice.pick([("", f"unnest(ARRAY[{', '.join(values)}]) o (a)"),
                                 ("", f"unnest(ARRAY({in_order})) o (a)"),
                                 ("", "generate_series(5, 0, -1) o (a)"),
                                 ("", f"(VALUES ({'), ('.join(values)})) o (a)"),
                                 ("", f"({in_order}) o"),
                                 (f"WITH o AS MATERIALIZED ({in_order}) ", "o")])
        looked_up = self._queries.value_for(columns_of("o", [Field("a", Type.INTEGER)]))
        collected = dice.pick([f"ARRAY(SELECT (o.a, ({{}}))::text FROM {source})",
                               f"array_agg((o.a, ({{}}))::text) FROM {source}"])
        return sql(f"{cte}SELECT {collected}", looked_up)

    def _volatile_subquery(self, table: Relation, other: Relation) -> Node:
        """It draws once for each outer row, though the outer column does nothing."""
        column = f"x.{self._dice.pick(_INTEGERS)}"
        rest = self._dice.pick([f"ORDER BY y.id, {column}", f"WHERE {column} > 0 OR y.id IS NULL OR y.id IS NOT NULL",
                                f"LEFT JOIN {table.name} unread ON unread.id = {column}"])
        return sql(f"SELECT count(DISTINCT v) FROM (SELECT (SELECT random() FROM {other.name} y {rest} LIMIT 1) AS v"
                   f" FROM {table.name} x) s")

    def _guarded_subquery(self, table: Relation, other: Relation) -> Node:
        dice = self._dice
        failing = f"(SELECT 1 / (count(*) - count(*)) FROM {other.name})"
        measure = dice.pick([f"sum(CASE WHEN x.id < 0 THEN {failing} ELSE 1 END)",
                             f"sum({failing}) FILTER (WHERE x.id < 0)"])
        keys = ", ".join(f"x.{key}" for key in dice.some(_INTEGERS, 1, 2))
        beside: Sql = optional(", count(DISTINCT x.s)") if dice.chance(30) else ""
        return sql(f"SELECT {keys}, {measure}{{}} FROM {table.name} x GROUP BY {dice.pick(['ROLLUP ', ''])}({keys})",
                   beside)

    def _unsortable_outer_column(self, table: Relation, other: Relation) -> Node:
        dice = self._dice
        value = dice.pick(["ROW(a, to_json(s))", "ARRAY[ROW(a, to_json(s))]", "to_json(s)"])
        condition = self._queries.expressions.condition(Scope(0, columns_of("y", other.fields, other)), 0)
        return sql(f"SELECT x.a FROM (SELECT a, {value} AS v FROM {table.name} OFFSET 0) x WHERE (SELECT sum(y.b)"
                   f" FROM {other.name} y WHERE y.a {dice.pick(['<', '='])} x.a AND x.v IS NOT NULL{{}}) > 1",
                   optional(" AND {}", condition) if dice.chance(30) else "")
