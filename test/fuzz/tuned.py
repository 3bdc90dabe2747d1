"""Shapes that get a rare rule or operator only if the schema has a fitting index, or the settings a fitting cost."""

from collections.abc import Sequence

from test.fuzz.dice import Dice
from test.fuzz.expressions import Expressions
from test.fuzz.model import Relation, Scope, columns_of
from test.fuzz.syntax import Node, Sql, listing, optional, sql

_INTEGERS = ["id", "r", "a", "b"]
_COMPARISONS = ["<", "<=", "=", ">=", ">"]
_FRAMES = ["", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", " RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING",
           " GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING", " GROUPS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING",
           " RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
           " RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE GROUP"]


class Shapes:
    def __init__(self, dice: Dice, tables: Sequence[Relation], expressions: Expressions) -> None:
        self._dice = dice
        self._tables = tables
        self._expressions = expressions

    def _table(self) -> str:
        return self._dice.pick(self._tables).name

    def _column(self, alias: str) -> str:
        return f"{alias}.{self._dice.pick(_INTEGERS)}"

    def _bound(self) -> str:
        return f"{self._dice.pick(_COMPARISONS)} {self._dice.between(0, 4)}"

    def _perhaps_filtered(self, alias: str) -> Sql:
        """All tables have the same fields."""
        scope = Scope(0, columns_of(alias, self._tables[0].fields))
        return optional(" AND {}", self._expressions.condition(scope, 0)) if self._dice.chance(30) else ""


class Walks(Shapes):
    """The first rows in an index's order that pass a filter. Each returns only what it sorts by."""

    def query(self) -> Node:
        return self._dice.pick([self._alone, self._alone, self._lateral, self._as_value, self._rescanned,
                                self._over_whole_groups, self._over_whole_groups])()

    def _page(self, limit: str, outer: str = "") -> Node:
        dice = self._dice
        key = dice.pick(["x.id", "x.id", "x.id", "x.a"])
        join = dice.weighted((70, ""), (15, " JOIN"), (15, " LEFT JOIN"))
        joined = f"{join} {self._table()} y ON y.id = {self._column('x')}" if join else ""
        return sql(f"SELECT {key} AS k FROM {self._table()} x{joined} WHERE {self._column('x')} + 0"
                   f" {dice.pick(['<', '<=', '<>', '>=', '>'])} {outer or dice.between(0, 4)}{{}}"
                   f" ORDER BY 1{dice.pick(['', ' DESC'])} {limit}", self._perhaps_filtered("x"))

    def _limit(self) -> str:
        count = self._dice.between(1, 3)
        return self._dice.pick([f"LIMIT {count}", f"LIMIT {count} OFFSET 1", f"FETCH FIRST {count} ROWS WITH TIES"])

    def _alone(self) -> Node:
        return sql("SELECT * FROM ({}) s", self._page(self._limit()))

    def _lateral(self) -> Node:
        return sql(f"SELECT o.id, s.k FROM {self._table()} o LEFT JOIN LATERAL ({{}}) s ON true",
                   self._page(self._limit(), self._column("o")))

    def _as_value(self) -> Node:
        return sql(f"SELECT o.id, ({{}}) FROM {self._table()} o", self._page("LIMIT 1", self._column("o")))

    def _rescanned(self) -> Node:
        """The walk is run again with no new parameter."""
        return sql(f"SELECT o.id, (SELECT sum(s.k + o.a) FROM ({{}}) s) FROM {self._table()} o",
                   self._page(self._limit()))

    def _over_whole_groups(self) -> Node:
        """It divides by zero if it is shown a result from a part of a group."""
        rows = f"FROM {self._table()} x WHERE x.a IS NOT NULL AND x.b + 0 IS DISTINCT FROM 9"
        groups, whole = self._dice.pick([
            (f"SELECT x.a AS k, count(*) AS v {rows} GROUP BY 1", "count(*)"),
            (f"SELECT DISTINCT ON (1) x.a AS k, x.id AS v {rows} ORDER BY 1, 2 DESC NULLS LAST", "max(x.id)")])
        return sql(f"SELECT g.k FROM ({groups}) g, LATERAL (SELECT 1 / (g.v IS NOT DISTINCT FROM {whole})::int AS one"
                   f" {rows} AND x.a = g.k OFFSET 0) w WHERE w.one = 1 ORDER BY 1 LIMIT {self._dice.between(2, 6)}")


class RareShapes(Shapes):
    def query(self) -> Node:
        return self._dice.pick([
            self._expensive_constant, self._expensive_output, self._equal_to_one_expression, self._full_join_key,
            self._full_join_key, self._join_on_nullable, self._volatile_filter, self._or_of_subqueries,
            self._subquery_as_key, self._computed_keys, self._other_equality, self._bounded_count,
            self._ordered_aggregates, self._union_of_groupings, self._rollup_of_one_value])()

    def _expensive_constant(self) -> Node:
        return sql(f"SELECT x.id, {self._column('x')} + costly(c.v) FROM {self._table()} x,"
                   f" (SELECT {self._dice.between(0, 3)} AS v) c WHERE true{{}}", self._perhaps_filtered("x"))

    def _expensive_output(self) -> Node:
        return sql(f"SELECT x.id, g.v FROM {self._table()} x {self._dice.pick(['', 'LEFT '])}JOIN"
                   f" (SELECT {self._column('y')} AS k, costly(count(*)) AS v FROM {self._table()} y GROUP BY 1) g"
                   f" ON g.k = {self._column('x')} WHERE x.id = {self._dice.between(1, 4)}")

    def _equal_to_one_expression(self) -> Node:
        shared = self._dice.pick(["x.a + x.r", "coalesce(x.a, 1)", "abs(x.r)"])
        other = self._dice.pick([self._column("y"), str(self._dice.between(1, 3))])
        return sql(f"SELECT x.id, y.id FROM {self._table()} x, {self._table()} y"
                   f" WHERE {shared} = {other} AND {shared} = {self._column('y')}{{}}", self._perhaps_filtered("y"))

    def _full_join_key(self) -> Node:
        """The stock planner itself loses rows if a key that is never null is tested with `=`."""
        dice = self._dice
        key = dice.pick(["id", "r", "a"])
        test = dice.pick(["< 2", ">= 3", "IN (1, 3)"])
        tables = f"{self._table()} x FULL JOIN {self._table()} y"
        if dice.chance(60):
            return sql(f"SELECT x.b, y.b FROM {tables} USING ({key}) WHERE {key} {dice.pick([test, '= 1'])}")
        left = dice.pick([f"x.{key}", f"coalesce(x.{key}, 1)", f"CASE WHEN x.p THEN x.{key} ELSE 3 END"])
        return sql(f"SELECT x.b, y.b FROM {tables} ON {left} = y.{key} WHERE coalesce({left}, y.{key}) {test}")

    def _join_on_nullable(self) -> Node:
        dice = self._dice
        on = f"y.r {dice.pick(['=', '=', '<', 'IS NOT DISTINCT FROM'])} {self._column('x')}"
        rest = dice.pick([f"JOIN {self._table()} y ON {on}", f"LEFT JOIN {self._table()} y ON {on}",
                          f"RIGHT JOIN {self._table()} y ON {on}",
                          f"WHERE NOT EXISTS (SELECT FROM {self._table()} y WHERE {on})"])
        return sql(f"SELECT x.id, x.r FROM {self._table()} x {rest}")

    def _volatile_filter(self) -> Node:
        return sql(f"SELECT x.id, y.id FROM {self._table()} x {self._dice.pick(['', '', 'LEFT '])}JOIN {self._table()}"
                   f" y ON {self._column('y')} = {self._column('x')}"
                   f" WHERE noisy({self._column(self._dice.pick('xy'))}) {self._bound()}")

    def _or_of_subqueries(self) -> Node:
        one, other = (f"x.id {self._bound()} AND {self._column('x')} {self._dice.pick(['IN', 'NOT IN'])}"
                      f" (SELECT {self._column('y')} FROM {self._table()} y WHERE y.a <> x.b)" for _ in range(2))
        return sql(f"SELECT x.id, x.a FROM {self._table()} x WHERE {one} OR {other}")

    def _subquery_as_key(self) -> Node:
        return sql(f"SELECT o.id, (SELECT count(*) FROM {self._table()} x WHERE x.id {self._dice.pick(_COMPARISONS)}"
                   f" (SELECT max({self._column('y')}) FROM {self._table()} y WHERE y.b <> o.a){{}})"
                   f" FROM {self._table()} o", self._perhaps_filtered("x"))

    def _any_join(self, on: str) -> Node:
        return sql(f"SELECT x.id, y.id FROM {self._table()} x {self._dice.pick(['', 'LEFT ', 'RIGHT '])}JOIN"
                   f" {self._table()} y ON {on}{{}}", self._perhaps_filtered("y"))

    def _computed_keys(self) -> Node:
        left, right = (self._dice.pick(["{0}.a + {0}.b", "coalesce({0}.r, 1)", "{0}.id % 3"]).format(alias)
                       for alias in "xy")
        return self._any_join(f"{left} = {right}")

    def _other_equality(self) -> Node:
        key = f"x.{self._dice.pick(['id', 'id', 'a'])}"
        also = self._dice.pick(["", f" AND {key} = {self._column('y')}", f" AND x.r = {self._column('y')}"])
        return self._any_join(f"{key} %= y.{self._dice.pick(['id', 'r'])}{also}")

    def _bounded_count(self) -> Node:
        dice = self._dice
        call = dice.pick(["count(*)", "count(x.n)", "count(*) FILTER (WHERE x.p)"])
        window = dice.pick(["", f"PARTITION BY {self._column('x')} "]) + f"ORDER BY {self._column('x')}"
        beside = dice.pick(["0", f"sum(x.a) OVER ({window})", "sum(x.a) OVER (ORDER BY x.s)"])
        return sql(f"SELECT * FROM (SELECT x.id, {call} OVER ({window}{dice.pick(_FRAMES)}) AS c, {beside} AS d"
                   f" FROM {self._table()} x) s WHERE c {self._bound()}")

    def _ordered_aggregates(self) -> Node:
        dice = self._dice
        calls = [f"array_agg(x.{value} ORDER BY x.{value}{dice.pick(['', '', ' DESC', ' NULLS FIRST'])})"
                 + dice.pick(["", "", " FILTER (WHERE x.p)"]) for value in dice.some(_INTEGERS, 1, 2)]
        return sql(f"SELECT {', '.join(calls)} FROM {self._table()} x WHERE true{{}}"
                   + dice.pick(["", f" GROUP BY {self._column('x')}"]), self._perhaps_filtered("x"))

    def _union_of_groupings(self) -> Node:
        """Workers may take an arm each, and then no plan within an arm may start workers."""
        return listing([f"SELECT count(*) FROM {self._table()} x JOIN {self._table()} y ON y.id = {self._column('x')}"
                        f" WHERE x.a + 0 {self._bound()}" for _ in range(3)], " UNION ALL ")

    def _rollup_of_one_value(self) -> Node:
        """The server has its own rules for where a key that reads no column turns null."""
        key = self._dice.pick(["(1 + 1)", "steady(2)", "(SELECT 3)", "noisy(2)"])
        other = self._dice.pick([key, f"{key} * 2", f"{key} + x.a", f"sum({key})", f"grouping({key})"])
        return sql(f"SELECT {key}, x.a, {other} FROM {self._table()} x WHERE true{{}} GROUP BY ROLLUP (2, 1)",
                   self._perhaps_filtered("x"))
