"""Which rows an UPDATE or a DELETE finds, and what it joins them with."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from test.fuzz.dice import Dice
from test.fuzz.locks import Locks
from test.fuzz.model import Column, Field, Relation, Scope, Type, columns_of
from test.fuzz.queries import DIRECTIONS, Queries
from test.fuzz.sources import Source
from test.fuzz.syntax import Node, Sql, all_of, listing, optional, sql
from test.fuzz.targets import SERIAL, Form, Target


@dataclass(frozen=True)
class Input:
    tables: Sql = ""  # For FROM or USING.
    ties: Sequence[Sql] = ()  # Conditions without which `readable` would depend on the match.
    conditions: Sequence[Sql] = ()
    readable: Sequence[Column] = ()  # What is the same in each match of a target row.
    ctes: list[Sql] = field(default_factory=list)

    def clauses(self, keyword: str, further: Sequence[Sql]) -> Node:
        loose = [*self.conditions, *further]
        where = [*self.ties, *([sql("{}", listing(loose, " AND "), simplest="true")] if loose else [])]
        return sql("{}{}", sql(f" {keyword} {{}}", self.tables) if self.tables else "",
                   sql(" WHERE " + " AND ".join(["{}"] * len(where)), *where) if where else "")


class Inputs:
    def __init__(self, dice: Dice, queries: Queries, locks: Locks, targets: Sequence[Target]) -> None:
        self._dice = dice
        self._queries = queries
        self._expressions = queries.expressions
        self._sources = queries.sources
        self._locks = locks
        self._targets = targets

    def any(self, scope: Scope, target: Target, alias: str) -> Input:
        """`scope` has no columns, since nothing in FROM may read the target."""
        make = self._dice.weighted((28, self._none), (24, self._many_matches), (13, self.by_key), (10, self.grouped),
                                   (12, self._batch), (7, self._either_end), (6, self._claim))
        return make(scope, target, alias)

    def from_where(self, scope: Scope) -> tuple[Scope, Sql]:
        """Often a whole table, since a write that finds no rows shows little."""
        if self._dice.chance(50):
            return self._queries.from_where(scope)
        source = self._sources.table(scope)
        return scope.seeing(source.columns), sql(" FROM {}", source.sql)

    def source(self, scope: Scope) -> Source:
        return self._sources.clause(scope) if self._dice.chance(70) else self._sources.table(scope)

    def _none(self, _scope: Scope, _target: Target, _alias: str) -> Input:
        return Input()

    def _many_matches(self, scope: Scope, target: Target, alias: str) -> Input:
        dice, own = self._dice, target.columns(alias)
        source = self.source(scope)
        conditions = list(source.conditions)
        if dice.chance(15):
            conditions.append(self._expressions.condition(scope.seeing(source.columns + own * dice.chance(50)), 1))
        if dice.chance(15) and (shared := self._expressions.column(Scope(0, source.columns), Type.INTEGER)).alias:
            tie = sql("{} = {}", shared.sql, self._expressions.column(Scope(0, own), Type.INTEGER).sql)
            return Input(source.sql, [tie], conditions, [shared])
        conditions.append(self._expressions.link(own, source.columns))
        if dice.chance(15):
            second = self._sources.table(scope)
            conditions.append(self._expressions.link(dice.pick([own, source.columns]), second.columns))
            return Input(listing([source.sql, second.sql]), (), conditions)
        return Input(source.sql, (), conditions)

    def by_key(self, scope: Scope, target: Target, alias: str) -> Input:
        """A table whose whole key is given, and perhaps a second that hangs on it in the same way."""
        dice = self._dice
        if not (keyed := [each.relation for each in self._targets if each.relation.keys]):
            return self.grouped(scope, target, alias)
        tables, columns, tie = self._keyed(dice.pick(keyed), target.columns(alias))
        if dice.chance(35):
            second, further, on = self._keyed(dice.pick(keyed), columns)
            tables = sql(f"({{}} {dice.pick(['JOIN', 'LEFT JOIN', 'LEFT JOIN'])} {{}} ON {{}})", tables, second, on)
            columns = columns + further
        conditions = [self._expressions.condition(scope.seeing(columns), 1)] if dice.chance(20) else []
        return Input(tables, [tie], conditions, columns)

    def _keyed(self, relation: Relation, near: Sequence[Column]) -> tuple[Sql, list[Column], Sql]:
        alias, key = self._sources.new_name("x"), self._dice.pick(relation.keys)
        self._sources.tables_left -= 1
        columns = columns_of(alias, relation.fields, relation)
        own = [column for column in columns if column.name in key]
        return f"{relation.name} {alias}", columns, sql("({}) = ({})", all_of([column.sql for column in own]), all_of(
            [self._expressions.column(Scope(0, near), column.type).sql for column in own]))

    def grouped(self, scope: Scope, target: Target, alias: str) -> Input:
        """One row for each value of an integer."""
        expressions, name = self._expressions, self._sources.new_name("x")
        inner, rest = self.from_where(scope.nested())
        key = expressions.column(inner.flat(), Type.INTEGER).sql
        fields = [Field("key", Type.INTEGER), Field("one", Type.INTEGER), Field("two", expressions.any_type(), False)]
        query = sql("SELECT {} AS key, {} AS one, {} AS two{} GROUP BY 1", key,
                    *(expressions.aggregate(inner, each.type).sql for each in fields[1:]), rest)
        tie = sql(f"{name}.key = {{}}", expressions.column(Scope(0, target.columns(alias)), Type.INTEGER).sql)
        return Input(sql(f"({{}}) {name}", query), [tie], (), columns_of(name, fields))

    def _batch(self, scope: Scope, target: Target, alias: str) -> Input:
        """`key IN (SELECT key FROM the_target ... LIMIT n)`, where the key is not always unique."""
        dice = self._dice
        key = dice.pick(target.table.unique) if target.table.unique and dice.chance(85) else ("id",)
        picked = self._first_rows(scope, target, key)
        own = all_of([column.sql for column in target.key_columns(alias, key)])
        if len(key) == 1 and dice.chance(15):
            return Input(conditions=[sql("{} = ANY (ARRAY({}))", own, picked)])
        if dice.chance(20):
            name = self._sources.new_name("x")
            return Input(sql(f"({{}}) {name}", picked),
                         [sql(f"({{}}) = ({', '.join(f'{name}.{each}' for each in key)})", own)])
        return Input(conditions=[sql("({}) IN ({})", own, picked)])

    def _first_rows(self, scope: Scope, target: Target, key: Sequence[str], cut: str = "") -> Node:
        dice, alias = self._dice, self._sources.new_name("x")
        columns, outputs = target.columns(alias), [f"{alias}.{name}" for name in key]
        order = [*(str(column.sql) for column in dice.some(columns, 0, 1)), *outputs]
        where: Sql = ""
        if dice.chance(35):
            where = optional(" WHERE {}", self._expressions.condition(scope.seeing(columns), 1))
        return sql(f"SELECT {', '.join(outputs)} FROM {target.relation.name} {alias}{{}} ORDER BY"
                   f" {', '.join(each + dice.pick(DIRECTIONS) for each in order)}{cut or self._locks.cut()}", where)

    def _claim(self, scope: Scope, target: Target, alias: str) -> Input:
        """Locks rows and then changes them. A lock skips the rows that its own statement has changed, so these
        subqueries run only once, and each row that they give leads to no other."""
        dice, locks = self._dice, self._locks
        if target.form is Form.TRIGGER_VIEW:
            return self._batch(scope, target, alias)
        key = "id" if ("id",) in target.relation.keys else SERIAL
        if dice.chance(20):
            first = self._first_rows(scope, target, [key], " LIMIT 1")
            return Input(ties=[sql(f"{alias}.{key} = ({{}}{locks.clause()})", first)])
        picked = sql("{}{}", locks.heads(scope, target, [key]) if dice.chance(60)
                     else self._first_rows(scope, target, [key]), locks.clause())
        if dice.chance(20):
            return Input(ties=[sql(f"{alias}.{key} = ANY (ARRAY({{}}))", picked)])
        name = self._sources.new_name("w")
        ctes: list[Sql] = [sql(f"{name} AS ({{}})", picked)]
        if dice.chance(40):
            return Input(ties=[f"{alias}.{key} IN (SELECT {key} FROM {name})"], ctes=ctes)
        return Input(name, [f"{alias}.{key} = {name}.{key}"], (), columns_of(name, [Field(key, Type.INTEGER)]), ctes)

    def _either_end(self, scope: Scope, target: Target, alias: str) -> Input:
        """An OR whose arms could each search an index, and often find the same row."""
        dice = self._dice
        shared = self._queries.rows(scope.nested(), [Type.INTEGER])
        arms: list[Sql] = []
        for name in dice.some(["id", "r", "a", "b", "k"], 2, 3):
            among = shared if dice.chance(60) else self._queries.rows(scope.nested(), [Type.INTEGER])
            arms.append(dice.weighted((70, sql(f"{alias}.{name} IN ({{}})", among)),
                                      (15, sql(f"EXISTS (SELECT FROM ({{}}) s (v) WHERE s.v = {alias}.{name})", among)),
                                      (15, sql(f"{alias}.{name} = {self._expressions.constant(Type.INTEGER)}"))))
        return Input(conditions=[sql("({})", listing(arms, " OR "))])
