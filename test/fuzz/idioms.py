"""The well-known query shapes that single rules look for, and that the grammar would all but never arrive at."""

from collections.abc import Sequence
from itertools import combinations

from test.fuzz.dice import Dice
from test.fuzz.expressions import Expressions
from test.fuzz.model import Relation, Scope, Type, columns_of
from test.fuzz.syntax import Node, Sql, listing, optional, sql

_INTEGERS = ["id", "r", "a", "b"]
_ORDERINGS = ["<", ">", "<", ">", "<=", ">=", "<>"]


class Idioms:
    def __init__(self, dice: Dice, tables: Sequence[Relation], expressions: Expressions) -> None:
        self._dice = dice
        self._tables = tables
        self._expressions = expressions

    def query(self) -> Node:
        shapes = [self._unsurpassed, self._against_own_group, self._against_all, self._not_in, self._clique,
                  self._common_factor_in_view, self._grouped_view, self._shared_cte, self._next_page,
                  self._distinct_beside_key, self._best_of_group, self._first_of_group, self._spied_on,
                  self._regrouped_view, self._grouped_union, self._across_time_zone, self._outer_grouping_key,
                  self._page_of_groups]
        return self._dice.pick(shapes)(self._dice.pick(self._tables))

    def _scope(self, table: Relation, alias: str) -> Scope:
        return Scope(0, columns_of(alias, table.fields, table))

    def _perhaps_filtered(self, table: Relation, alias: str, percent: int = 40) -> Sql:
        condition = self._expressions.condition(self._scope(table, alias), 0)
        return optional(" AND {}", condition) if self._dice.chance(percent) else ""

    def _self_join(self, table: Relation, template: str) -> Node:
        key, value = self._dice.some(_INTEGERS, 2, 2)
        test = template.format(table=table.name, key=key, value=value, ordering=self._dice.pick(_ORDERINGS),
                               aggregate=self._dice.pick(["avg", "min", "max", "sum", "count"]))
        return sql(f"SELECT x.id, x.{key}, x.{value} FROM {table.name} x WHERE {test}{{}}){{}}",
                   self._perhaps_filtered(table, "y", 15), self._perhaps_filtered(table, "x"))

    def _unsurpassed(self, table: Relation) -> Node:
        return self._self_join(table, self._dice.pick(["NOT ", "NOT ", ""]) + "EXISTS (SELECT FROM {table} y"
                               " WHERE y.{key} = x.{key} AND y.{value} {ordering} x.{value}")

    def _against_own_group(self, table: Relation) -> Node:
        return self._self_join(
            table, "x.{value} {ordering} (SELECT {aggregate}(y.{value}) FROM {table} y WHERE y.{key} = x.{key}")

    def _against_all(self, table: Relation) -> Node:
        return self._self_join(table, "x.{value} {ordering} " + self._dice.pick(["ANY", "ALL"])
                               + " (SELECT y.{key} FROM {table} y WHERE true")

    def _not_in(self, table: Relation) -> Node:
        return self._self_join(table, "x.{value} " + self._dice.pick(["NOT IN", "<> ALL"])
                               + " (SELECT y.{key} FROM {table} y WHERE y.a <> 1")

    def _page_of_groups(self, table: Relation) -> Node:
        key, link = self._dice.pick(["id", "id", "r"]), self._dice.pick(_INTEGERS)
        child = self._dice.pick(self._tables)
        return sql(f"SELECT x.{key}, count(y.a), sum(y.b) FROM {table.name} x LEFT JOIN {child.name} y"
                   f" ON y.{link} = x.id{{}} GROUP BY 1 ORDER BY 1 {self._dice.pick(['', 'DESC'])} LIMIT 2 OFFSET 1",
                   self._perhaps_filtered(child, "y"))

    def _clique(self, _table: Relation) -> Node:
        aliases = [f"x{number}" for number in range(7)]
        keys = [f"{alias}.{self._dice.pick(['id', 'id', 'id', 'r'])}" for alias in aliases]
        return sql("SELECT x0.a, count(*) FROM {} WHERE {} GROUP BY 1",
                   ", ".join(f"{self._dice.pick(self._tables).name} {alias}" for alias in aliases),
                   listing([f"{one} = {other}" for one, other in combinations(keys, 2)], " AND "))

    def _common_factor_in_view(self, table: Relation) -> Node:
        shared, one, other = (self._expressions.condition(self._scope(table, "x"), 0) for _ in range(3))
        return sql(f"SELECT id, a FROM (SELECT x.id, x.a, {{}} AND {{}} AS one, {{}} AND {{}} AS other"
                   f" FROM {table.name} x) v WHERE {self._dice.pick(['one OR other', 'NOT (one OR other)'])}",
                   shared, one, other, shared)

    def _grouped(self, table: Relation) -> Sql:
        measure = self._expressions.aggregate(self._scope(table, "y"), Type.INTEGER).sql
        return sql(f"SELECT y.{self._dice.pick(_INTEGERS[1:])} AS k, {{}} AS m FROM {table.name} y GROUP BY 1", measure)

    def _grouped_view(self, table: Relation) -> Node:
        return sql(f"SELECT x.id, x.a, g.m FROM {table.name} x JOIN ({{}}) g ON g.k = x.{self._dice.pick(_INTEGERS)}"
                   f" WHERE x.id {self._dice.pick(['=', '<', '<='])} {self._dice.between(1, 4)}{{}}",
                   self._grouped(self._dice.pick(self._tables)), self._perhaps_filtered(table, "x"))

    def _regrouped_view(self, table: Relation) -> Node:
        dice = self._dice
        key, other = dice.some(_INTEGERS, 2, 2)
        also = dice.pick(["", "", " AND g.m > 1", f" AND x.{other} > 1", f" AND g.m = x.{other}"])
        return sql(f"SELECT {dice.pick([f'x.{key}', 'x.id', 'g.k'])}, g.m, count(*) FROM {table.name} x"
                   f" {dice.pick(['', 'LEFT ', 'LEFT ', 'RIGHT ', 'FULL '])}JOIN ({{}}) g ON g.k = x.{key}{also}"
                   " GROUP BY 1, 2", self._grouped(dice.pick(self._tables)))

    def _grouped_union(self, table: Relation) -> Node:
        """Without GROUP BY, the stock planner would itself take `top_rounded` for MAX."""
        dice = self._dice
        aggregate = dice.pick(["top_rounded", "top", "total", "from_100"])
        arms = [f"SELECT {dice.pick(_INTEGERS)} AS k, n FROM {each.name}" for each in (table, dice.pick(self._tables))]
        return sql(f"SELECT k, trim_scale({aggregate}(n)) FROM ({' UNION ALL '.join(arms)}) u GROUP BY k")

    def _across_time_zone(self, table: Relation) -> Node:
        dice = self._dice
        column, type = dice.pick([("x.h", Type.TIMESTAMP), ("y.z", Type.INSTANT)])
        return sql(f"SELECT {dice.pick(['x.h', 'y.z', 'y.id'])}, count(*) FROM {table.name} x"
                   f" {dice.pick(['', 'LEFT ', 'RIGHT '])}JOIN {dice.pick(self._tables).name} y ON y.z = x.h{{}}"
                   " GROUP BY 1",
                   optional(f" WHERE {column} {dice.pick(['=', *_ORDERINGS])} {self._expressions.constant(type)}"))

    def _outer_grouping_key(self, table: Relation) -> Node:
        dice = self._dice
        own, outer = f"y.{dice.pick(_INTEGERS)}", f"x.{dice.pick(_INTEGERS)}"
        sets = dice.pick(["GROUPING SETS", "ROLLUP", "CUBE"])
        return sql(f"SELECT x.id, (SELECT count(k) FROM (SELECT {dice.pick([own, outer])} AS k"
                   f" FROM {dice.pick(self._tables).name} y GROUP BY {sets} ({own}, {outer}){{}}) g)"
                   f" FROM {table.name} x",
                   optional(f" HAVING {own} = {outer}") if dice.chance(50) else "")

    def _shared_cte(self, table: Relation) -> Node:
        dice = self._dice
        one, other = (f"{alias}.{dice.pick('km')} {dice.pick(['=', *_ORDERINGS])} {dice.between(1, 3)}"
                      for alias in ("one", "other"))
        return sql(f"WITH w AS ({{}}) SELECT * FROM w one {dice.pick(['', 'LEFT '])}JOIN w other ON {other}"
                   f" WHERE {one}", self._grouped(table))

    def _next_page(self, table: Relation) -> Node:
        first, second = self._dice.pick([("a", "b"), ("r", "a"), ("a", "id"), ("b", "a")])
        onward, then = self._dice.pick([(">", ">"), ("<", "<"), (">", "<")])
        last = self._dice.between(1, 3)
        return sql(f"SELECT x.id, x.a FROM {table.name} x WHERE (x.{first} {onward} {last} OR x.{first} = {last}"
                   f" AND x.{second} {then}{self._dice.pick(['', '='])} 2){{}}", self._perhaps_filtered(table, "x"))

    def _distinct_beside_key(self, _table: Relation) -> Node:
        keyed = [(table, key) for table in self._tables for key in table.keys if len(key) == 2]
        table, key = self._dice.pick(keyed or [(self._dice.pick(self._tables), ("a", "b"))])
        group, value = self._dice.some(key, 2, 2)
        return sql(f"SELECT x.{group}, {self._dice.pick(['count', 'sum'])}(DISTINCT x.{value}) FROM {table.name} x"
                   " WHERE true{} GROUP BY 1", self._perhaps_filtered(table, "x", 15))

    def _best_of_group(self, table: Relation) -> Node:
        group, value = self._dice.some(_INTEGERS[1:], 2, 2)
        window = self._dice.pick(["", f"PARTITION BY x.{group}"]) + f" ORDER BY x.{value}"
        return sql(f"SELECT * FROM (SELECT x.id, {self._dice.pick(['rank', 'rank', 'dense_rank'])}() OVER ({window})"
                   f" AS place FROM {table.name} x WHERE true{{}}) s WHERE place <= {self._dice.between(1, 2)}",
                   self._perhaps_filtered(table, "x"))

    def _first_of_group(self, table: Relation) -> Node:
        group, value = self._dice.some(_INTEGERS[1:], 2, 2)
        return sql(f"SELECT * FROM (SELECT DISTINCT ON (1) x.{group}, x.{value} FROM {table.name} x ORDER BY 1, 2) s"
                   f" WHERE {self._dice.pick([group, value])} {self._dice.pick(_ORDERINGS)} 2")

    def _spied_on(self, _table: Relation) -> Node:
        hiding = [table for table in self._tables if table.name.startswith("visible")]
        table = self._dice.pick(hiding or self._tables)
        return sql(f"SELECT x.id FROM {table.name} x WHERE x.a === 2{{}}", self._perhaps_filtered(table, "x"))
