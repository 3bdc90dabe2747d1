"""Random FROM clauses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from test.fuzz.dice import Dice
from test.fuzz.expressions import Expressions
from test.fuzz.model import Column, Field, Query, Relation, Scope, Type, columns_of
from test.fuzz.syntax import Sql, all_of, listing, optional, sql


@dataclass(frozen=True)
class Source:
    sql: Sql
    columns: list[Column]
    conditions: Sequence[Sql] = ()  # For WHERE.


class Sources:
    def __init__(self, dice: Dice, relations: Sequence[Relation], expressions: Expressions,
                 subquery: Callable[[Scope], Query], ranked: Callable[[Scope], Query]) -> None:
        self._dice = dice
        self._relations = relations
        self._expressions = expressions
        self._subquery = subquery
        self._ranked = ranked  # Its last field is a rank.
        self._names = 0
        self._seeds: list[tuple[int, int]] = []
        self.tables_left = 0

    def start_statement(self, tables: int) -> None:
        self._names, self._seeds, self.tables_left = 0, [], tables

    def new_name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def clause(self, scope: Scope, may_repeat: bool = True) -> Source:
        """Now and then the same as an earlier one of the statement, so that there is work to share."""
        dice = self._dice
        if dice.chance(25) and may_repeat and self._seeds and self.tables_left > 0:
            seed, inputs = dice.pick(self._seeds)
        else:
            wanted = dice.weighted((50, 1), (28, 2), (13, 3), (5, 4), (2, 5), (2, 7))
            seed, inputs = dice.between(0, 1 << 30), max(1, min(wanted, self.tables_left))
        with dice.replaying(seed):
            source = self._joined(scope, inputs, ())
        self._seeds.append((seed, inputs))
        return source

    def table(self, scope: Scope) -> Source:
        return self._read(self._choose(scope, ()))

    def _choose(self, scope: Scope, beside: Sequence[Column]) -> Relation:
        dice = self._dice
        if scope.ctes and dice.chance(50):
            return dice.pick(scope.ctes)
        near = list({column.alias: column.relation for column in (*beside, *scope.outer)
                     if column.relation and column.relation in (*self._relations, *scope.ctes)}.values())
        parents = [relation for relation in self._relations
                   if any(key.parent == relation.name for each in near for key in each.foreign_keys)]
        return dice.pick(dice.weighted((25, near), (25, parents), (50, self._relations)) or self._relations)

    def _read(self, relation: Relation) -> Source:
        self.tables_left -= 1
        alias = self.new_name("x")
        return Source(sql(f"{relation.name} {alias}", role="FROM"), columns_of(alias, relation.fields, relation))

    def _joined(self, scope: Scope, inputs: int, beside: Sequence[Column]) -> Source:
        if inputs == 1:
            return self._single(scope, beside)
        dice = self._dice
        kind = dice.weighted((45, "JOIN"), (35, "LEFT JOIN"), (6, "RIGHT JOIN"), (6, "FULL JOIN"), (8, "CROSS JOIN"))
        on_right = 1 if dice.chance(75) else dice.between(1, inputs - 1)
        left = self._joined(scope, inputs - on_right, beside)
        is_lateral = kind not in ("RIGHT JOIN", "FULL JOIN") and self._may_nest(scope) and dice.chance(18)
        right = (self._lateral(scope.seeing(left.columns)) if is_lateral
                 else self._joined(scope, on_right, left.columns))
        columns = left.columns + right.columns
        where = [*left.conditions, *right.conditions]
        link = ("true" if is_lateral and dice.chance(75)
                else self._expressions.link(left.columns, right.columns, by_equality=kind == "FULL JOIN"))
        if kind == "CROSS JOIN":
            return Source(sql("({} CROSS JOIN {})", left.sql, right.sql, role="FROM"), columns, [*where, link])
        if kind == "LEFT JOIN" and dice.chance(10):
            where.append(sql("{} IS NULL", dice.pick(right.columns).sql))
        reach = scope.seeing(dice.pick([columns, left.columns, right.columns]))
        more = [self._expressions.condition(reach if dice.chance(30) else reach.flat(), 1)] if dice.chance(25) else []
        return Source(sql(f"({{}} {kind} {{}} ON {{}})", left.sql, right.sql,
                          sql("{}", listing([link, *more], " AND "), simplest="true"), role="FROM"), columns, where)

    def _may_nest(self, scope: Scope) -> bool:
        return scope.size > 0 and self.tables_left > 0

    def _single(self, scope: Scope, beside: Sequence[Column]) -> Source:
        form = self._dice.weighted((70, "table"), (2, "values"), (1, "function"), (23, "subquery"), (4, "top"))
        inner = Scope(scope.size - 1, (), scope.outer if self._dice.chance(50) else (), scope.ctes)
        if form == "values":
            return self._values(scope)
        if form == "function":
            return self._function(scope)
        if form == "table" or not self._may_nest(scope):
            return self._read(self._choose(scope, beside))
        if form == "subquery":
            return self._derived("({})", self._subquery(inner))
        source = self._derived("({})", self._ranked(inner))
        test = self._dice.pick(["= 1", "= 1", "<= 2", "< 3", "<= 1", "= 2", "> 1", "BETWEEN 2 AND 3"])
        return Source(source.sql, source.columns, [sql(f"{{}} {test}", source.columns[-1].sql)])

    def _lateral(self, scope: Scope) -> Source:
        if self._dice.chance(12):
            return self._function(scope)
        return self._derived("LATERAL ({})", self._subquery(scope.nested()))

    def _derived(self, template: str, query: Query) -> Source:
        alias = self.new_name("x")
        return Source(sql(f"{template} {alias}", query.sql, role="FROM"), columns_of(alias, query.fields))

    def _values(self, scope: Scope) -> Source:
        alias, fields = self.new_name("x"), [Field("a", Type.INTEGER), Field("v", self._expressions.any_type(), False)]
        rows = [sql("({})", all_of([self._expressions.column(scope, each.type).sql for each in fields]))
                for _ in range(self._dice.between(1, 4))]
        return Source(sql(f"(VALUES {{}}) {alias} (a, v)", listing(rows), role="FROM"), columns_of(alias, fields))

    def _function(self, scope: Scope) -> Source:
        alias = self.new_name("x")
        call = sql(self._dice.pick(["generate_series(1, {} % 4)", "unnest(ARRAY[{}, 1, NULL])"]),
                   self._expressions.column(scope, Type.INTEGER).sql)
        return Source(sql(f"{{}}{{}} {alias} (a)", call, optional(" WITH ORDINALITY") if self._dice.chance(20) else "",
                          role="FROM"), columns_of(alias, [Field("a", Type.INTEGER)]))
