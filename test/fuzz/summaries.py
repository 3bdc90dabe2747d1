"""Materialized views that are enabled, and queries that come close enough for them to be tried."""

from collections.abc import Sequence

from test.fuzz.dice import Dice
from test.fuzz.expressions import Expressions
from test.fuzz.model import CANONICAL, Column, Relation, Scope, Type, columns_of
from test.fuzz.syntax import Node, Sql, listing, optional, sql


class Summary:
    def __init__(self, dice: Dice, relations: Sequence[Relation], expressions: Expressions) -> None:
        self._dice = dice
        self._expressions = expressions
        fact = dice.pick(relations)
        self._fact = self._tables = f"{fact.name} x"
        facts = columns = columns_of("x", fact.fields, fact)
        if dice.chance(60):
            parents = [each for each in relations if any(key.parent == each.name for key in fact.foreign_keys)]
            other = dice.pick(parents or relations)
            self._tables += f" {dice.pick(['JOIN', 'LEFT JOIN'])} {other.name} y ON y.id = x.r"
            columns = facts + columns_of("y", other.fields, other)
        self._keys = dice.some(columns, 2, 4)
        self._filter = [str(expressions.condition(Scope(0, facts), 0))] if dice.chance(35) else []
        self._measures = [self._measure(facts) for _ in range(4)]
        self._stored = ["count(*)", *(measure.sql for measure in self._measures)] if dice.chance(75) else []
        self._read = self._keys if self._stored else columns

    def _measure(self, columns: Sequence[Column]) -> Column:
        type = self._dice.pick([Type.INTEGER, Type.INTEGER, Type.NUMERIC])
        return Column(str(self._expressions.aggregate(Scope(0, columns), type, distinct_percent=3).sql), type)

    def statement(self, name: str) -> str:
        """A view that cannot be kept fresh, as over row security, is refused and left out."""
        read = [column.sql for column in self._read]
        items = ", ".join(f"{item} AS c{number}" for number, item in enumerate([*read, *self._stored]))
        grouping = f" GROUP BY {listing(read)}" if self._stored else ""
        return (f"DO $$BEGIN CREATE MATERIALIZED VIEW {name} AS SELECT {items} FROM {self._tables}"
                f" WHERE {' AND '.join(self._filter) or 'true'}{grouping}; PERFORM optimizer.enable_view('{name}');"
                " EXCEPTION WHEN OTHERS OR assert_failure THEN NULL; END$$")

    def query(self) -> Node:
        dice = self._dice
        alone = dice.chance(30)
        columns = [column for column in self._read if not alone or column.alias == "x"]
        keys = dice.some(columns, 0, 2)
        conditions: list[Sql] = [*self._filter] if dice.chance(85) else []
        conditions += [self._expressions.condition(Scope(0, columns), 1)] if dice.chance(50) else []
        items = [sql(CANONICAL.get(item.type, "{}"), item.sql) for item in (*keys, *dice.some(self._measures, 1, 2))]
        grouping = sql(dice.pick([" GROUP BY {}"] * 7 + [" GROUP BY ROLLUP ({})"]), listing([key.sql for key in keys]))
        return sql("SELECT {} FROM {}{}{}", listing(items), self._fact if alone else self._tables,
                   optional(" WHERE {}", listing(conditions, " AND ")) if conditions else "", grouping if keys else "")
