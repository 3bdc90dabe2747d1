"""Joins and groupings by partition keys, which the partition-wise rules look for."""

from collections.abc import Sequence

from test.fuzz.dice import Dice
from test.fuzz.expressions import Expressions
from test.fuzz.model import Relation, Scope, columns_of
from test.fuzz.syntax import Node, Sql, optional, sql

_JOINS = ["JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
_AGGREGATES = ["count(*)", "sum({}.b)", "max({}.a)", "count(DISTINCT {}.r)", "total({}.n)", "avg({}.a)"]


class PartitionKeyQueries:
    def __init__(self, dice: Dice, keys: Sequence[tuple[Relation, str]], expressions: Expressions) -> None:
        self._dice = dice
        self._keys = keys
        self._expressions = expressions

    def query(self) -> Node:
        dice = self._dice
        tables = {f"x{number}": dice.pick(self._keys) for number in range(dice.between(1, 3))}
        keys = [f"{alias}.{key if dice.chance(90) else 'b'}" for alias, (_, key) in tables.items()]
        source: Sql = f"{tables['x0'][0].name} x0"
        for position, (alias, (table, _)) in list(enumerate(tables.items()))[1:]:
            source = sql(f"{{}} {dice.pick(_JOINS)} {table.name} {alias}"
                         f" ON {keys[position]} = {dice.pick(keys[:position])}{{}}", source, self._filter(table, alias))
        other, other_key = dice.pick(self._keys)
        test = optional(f" AND {dice.pick(['', 'NOT '])}EXISTS (SELECT FROM {other.name} y"
                        f" WHERE y.{other_key} = {dice.pick(keys)}{{}})", self._filter(other, "y"))
        outputs, grouping = ", ".join(keys), ""
        if dice.chance(60):
            groups = dice.some([*keys, *keys, "x0.b"], 0, 2)
            calls = [call.format(dice.pick(list(tables))) for call in dice.some(_AGGREGATES, 1, 2)]
            outputs, grouping = ", ".join(groups + calls), f" GROUP BY {', '.join(groups) or '()'}"
        return sql(f"SELECT {outputs} FROM {{}} WHERE true{{}}{{}}{grouping}", source,
                   test if dice.chance(30) else "", self._filter(tables["x0"][0], "x0"))

    def _filter(self, table: Relation, alias: str) -> Sql:
        condition = self._expressions.condition(Scope(0, columns_of(alias, table.fields, table)), 0)
        return optional(" AND {}", condition) if self._dice.chance(30) else ""
