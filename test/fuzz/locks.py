"""Queries that lock rows. None locks the nullable side of an outer join, which the server refuses."""

from collections.abc import Sequence
from dataclasses import dataclass

from test.fuzz.dice import Dice
from test.fuzz.model import VALUES, Column, Field, Query, Scope, Type, canonical, columns_of, typed
from test.fuzz.queries import DIRECTIONS, Queries
from test.fuzz.syntax import Node, Sql, all_of, listing, optional, sql
from test.fuzz.targets import SERIAL, Form, Target, locks_query

_STRENGTHS = ["UPDATE", "UPDATE", "NO KEY UPDATE", "SHARE", "KEY SHARE"]
_WAITS = ["", "", " NOWAIT", " SKIP LOCKED", " SKIP LOCKED"]


@dataclass(frozen=True)
class _Locking:
    query: Query
    locked: Sequence[Target]


class Locks:
    def __init__(self, dice: Dice, queries: Queries, targets: Sequence[Target]) -> None:
        self._dice = dice
        self._queries = queries
        self._expressions = queries.expressions
        self._targets = [target for target in targets if target.form is not Form.TRIGGER_VIEW]

    def clause(self, of: Sequence[str] = ()) -> str:
        return f" FOR {self._dice.pick(_STRENGTHS)}{' OF ' * bool(of)}{', '.join(of)}{self._dice.pick(_WAITS)}"

    def outermost(self, scope: Scope) -> tuple[Sql, str]:
        """A query, and the one that shows its locks. Behind a barrier they depend on which filters pass it."""
        if self._dice.chance(25):
            target = self._dice.pick(self._targets)
            columns = target.table.queue.columns
            return (sql("{}{}", self.heads(scope, target, columns), self.clause()),
                    locks_query([target.table] * (target.form is not Form.BARRIER_VIEW), columns))
        locking = self._locking(scope, self._some_types())
        hidden = [each.table for each in locking.locked if each.form is Form.BARRIER_VIEW]
        return locking.query.sql, locks_query(each.table for each in locking.locked if each.table not in hidden)

    def derived(self, scope: Scope) -> Query:
        return self._locking(scope, self._some_types()).query

    def around_subquery(self, scope: Scope) -> Sql:
        """A query with a lock in FROM, or in a sublink. How many of those rows are locked is up to the plan."""
        dice, sources = self._dice, self._queries.sources
        source = sources.clause(scope)
        columns, tables = source.columns, source.sql
        conditions: list[Sql] = list(source.conditions)
        if dice.chance(50):
            is_lateral = dice.chance(30)
            inner, alias = self.derived(scope.seeing(columns * is_lateral).nested()), sources.new_name("x")
            locked = columns_of(alias, inner.fields)
            link = "true" if is_lateral else self._expressions.link(locked, columns)
            tables = (sql(f"{{}} JOIN LATERAL ({{}}) {alias} ON true", tables, inner.sql) if is_lateral else
                      sql(f"({{}}) {alias} {dice.pick(['JOIN', 'LEFT JOIN'])} {{}} ON {{}}", inner.sql, tables, link))
            columns = columns + locked
        else:
            conditions.append(self.condition(scope.seeing(columns)))
        outputs = [canonical(column.sql, column.type) for column in dice.some(columns, 1, 4)]
        if dice.chance(15):
            value = self._locking(scope.seeing(columns).nested(), [Type.INTEGER], cut=" LIMIT 1")
            outputs.append(sql("({})", value.query.sql))
        return sql("SELECT {} FROM {}{}", listing(outputs), tables, _where(conditions))

    def condition(self, scope: Scope) -> Sql:
        dice = self._dice
        form = dice.pick(["EXISTS ({})", "NOT EXISTS ({})", "# IN ({})", "# IN ({})", "# <> ALL ({})",
                          "# = ANY (ARRAY({}))", "# >= ({})"])
        inner = self._locking(scope.nested(), [Type.INTEGER], cut=" LIMIT 1" if ">=" in form else "")
        test = sql(form.replace("#", str(self._expressions.column(scope, Type.INTEGER).sql)), inner.query.sql)
        return sql("({} OR {})", test, self._expressions.condition(scope.flat(), 0)) if dice.chance(30) else test

    def heads(self, scope: Scope, target: Target, outputs: Sequence[str]) -> Node:
        """The first rows of several queues, without a lock. They are sorted by all of `outputs`."""
        dice, queue, alias = self._dice, target.table.queue, self._queries.sources.new_name("x")
        lanes = [typed(value, queue.lane.type) for value in dice.some(VALUES[queue.lane.type], 2, 5)]
        lanes += [dice.pick([lanes[0], typed("NULL", queue.lane.type)])] * dice.chance(20)
        among = dice.pick(["IN ({})", "= ANY (ARRAY[{}])"])
        conditions: list[Sql] = [sql(f"{alias}.{queue.lane.name} {among}", listing(lanes))]
        conditions += [f"{alias}.{queue.predicate}"] * bool(queue.predicate)
        if dice.chance(20):
            conditions.append(self._expressions.condition(scope.seeing(target.columns(alias)), 1))
        order = [*queue.order, *(name for name in outputs if name not in queue.columns)]
        return sql(f"SELECT {', '.join(f'{alias}.{name}' for name in outputs)} FROM {target.relation.name} {alias}{{}}"
                   f" ORDER BY {', '.join(f'{alias}.{key}' for key in order)}{self.cut()}", _where(conditions))

    def cut(self) -> str:
        return f" LIMIT {self._dice.pick([1, 1, 2, 3, 5, 20])}" + " OFFSET 1" * self._dice.chance(12)

    def _some_types(self) -> list[Type]:
        return [Type.INTEGER, *(self._expressions.any_type() for _ in range(self._dice.between(0, 2)))]

    def _locking(self, scope: Scope, types: Sequence[Type], cut: str = "") -> _Locking:
        dice, expressions, sources = self._dice, self._expressions, self._queries.sources
        inputs = {sources.new_name("x"): dice.pick(self._targets) for _ in range(dice.pick([1, 1, 1, 2, 2, 3]))}
        sources.tables_left -= len(inputs)
        tables: Sql = ""
        columns: list[Column] = []
        for alias, target in inputs.items():
            table = f"{target.relation.name} {alias}"
            tables = (sql(f"{{}} JOIN {table} ON {{}}", tables, expressions.link(columns, target.columns(alias)))
                      if columns else table)
            columns = columns + target.columns(alias)
        conditions = [expressions.link(columns, scope.outer)] if scope.outer and dice.chance(70) else []
        if has_others := dice.chance(30):
            others = sources.clause(scope)
            tables = sql(f"{{}} {dice.pick(['JOIN', 'LEFT JOIN'])} {{}} ON {{}}", tables, others.sql,
                         listing([expressions.link(columns, others.columns), *others.conditions], " AND "))
            columns = columns + others.columns
        inner = scope.seeing(columns)
        conditions += [expressions.condition(inner)] if dice.chance(40) else []

        named = dice.some(list(inputs), 1, len(inputs)) if has_others or dice.chance(40) else []
        locks = self.clause(named) + (self.clause(named[:1]) if named and dice.chance(15) else "")
        fields = [Field(sources.new_name("c"), type, is_exact=False) for type in types]
        outputs = all_of([sql(f"{{}} AS {each.name}", canonical(expressions.item(inner, each.type).sql, each.type))
                          for each in fields])
        order = ""
        if cut or dice.chance(50):
            # Rows that tie give the same outputs and lock the same rows.
            keys = [*(str(column.sql) for column in dice.some(columns, 0, 1)), *(each.name for each in fields),
                    *(f"{alias}.{SERIAL}" for alias in named or inputs)]
            order = (f" ORDER BY {', '.join(key + dice.pick(DIRECTIONS) for key in keys)}"
                     + (cut or self.cut() * dice.chance(75)))
        query = sql(f"SELECT {{}} FROM {{}}{{}}{order}{locks}", outputs, tables, _where(conditions))
        return _Locking(Query(query, fields), [inputs[alias] for alias in named or inputs])


def _where(conditions: Sequence[Sql]) -> Sql:
    return optional(" WHERE {}", listing(conditions, " AND ")) if conditions else ""
