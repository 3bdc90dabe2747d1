"""Random queries whose rows SQL defines: whatever picks among rows sorts by all that it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from test.fuzz.dice import Dice
from test.fuzz.expressions import Expressions
from test.fuzz.model import CANONICAL, Column, Field, Query, Relation, Scope, Type, inexact, typed
from test.fuzz.sources import Source, Sources
from test.fuzz.syntax import Node, Sql, all_of, listing, optional, sql

Types = Sequence[Type]

DIRECTIONS = ["", "", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
_FRAMES = ["", "", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", " GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW",
           " RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE GROUP"]


@dataclass(frozen=True)
class Block:
    """A SELECT that may yet get DISTINCT, ORDER BY or LIMIT."""

    items: list[Column]
    rest: Sql  # From FROM to HAVING.
    may_be_sorted: bool = True


class Queries:
    def __init__(self, dice: Dice, relations: Sequence[Relation]) -> None:
        self._dice = dice
        self.expressions = Expressions(dice, self)
        self.sources = Sources(dice, relations, self.expressions, self.derived, self._ranked)
        self._subquery_seeds: list[int] = []

    def statement(self) -> Node:
        scope = self.start(self._dice.weighted((15, 0), (50, 1), (28, 2), (7, 3)))
        return sql("{}", self._with_ctes(scope, self._outermost).sql, role="query")

    def view(self) -> Query:
        return self.derived(self.start(0))

    def value_for(self, outer: Sequence[Column]) -> Sql:
        """A scalar subquery that is a statement's only one."""
        return self.one_value(self.start(1).seeing(outer).nested(), Type.INTEGER)

    def start(self, size: int) -> Scope:
        """Begins a statement."""
        self.sources.start_statement(self._dice.between(3, 8))
        self._subquery_seeds = []
        return Scope(size)

    def rows(self, scope: Scope, types: Types) -> Sql:
        return self._repeating(lambda: self._query(scope, types)).sql

    def one_value(self, scope: Scope, type: Type) -> Sql:
        dice = self._dice
        if dice.chance(70):
            return self._repeating(lambda: self._select(self._grouped(scope, [type], has_keys=False))).sql
        if dice.chance(50) and (lookup := self._lookup(scope, type)):
            return lookup
        return self._limited(self._select(self._plain(scope, [type])), "LIMIT 1").sql

    def count(self, scope: Scope) -> Sql:
        inner, rest = self.from_where(scope)
        counted = "*" if self._dice.chance(75) else self._dice.pick(inner.local).sql
        return sql("SELECT count({}){}", counted, rest)

    def _repeating(self, make: Callable[[], Query]) -> Query:
        """Sometimes makes the choices of an earlier subquery again."""
        dice = self._dice
        repeats = dice.chance(20) and self._subquery_seeds and self.sources.tables_left > 0
        seed = dice.pick(self._subquery_seeds) if repeats else dice.between(0, 1 << 30)
        with dice.replaying(seed):
            query = make()
        self._subquery_seeds.append(seed)
        return query

    def _some_types(self) -> Types:
        return [Type.INTEGER, *(self.expressions.any_type() for _ in range(self._dice.between(0, 3)))]

    def derived(self, scope: Scope) -> Query:
        return self._repeating(lambda: self._query(scope, self._some_types()))

    def _query(self, scope: Scope, types: Types) -> Query:
        if self.sources.tables_left <= 0:
            scope = replace(scope, size=0)
        return self._with_ctes(scope, lambda scope: self._body(scope, types), percent=4)

    def _with_ctes(self, scope: Scope, body: Callable[[Scope], Query], percent: int = 16) -> Query:
        dice = self._dice
        if scope.size <= 0 or not dice.chance(percent):
            return body(scope)
        definitions = []
        for _ in range(dice.pick([1, 1, 2])):
            name = self.sources.new_name("w")
            query = self._recursive(scope, name) if dice.chance(10) else self.derived(scope.nested())
            hint = dice.weighted((70, ""), (18, "MATERIALIZED "), (12, "NOT MATERIALIZED "))
            definitions.append(sql(f"{name} AS {{}}({{}})", optional(hint), query.sql))
            scope = replace(scope, ctes=[*scope.ctes, Relation(name, query.fields)])
        query = body(scope)
        return Query(sql("WITH RECURSIVE {} {}", listing(definitions), query.sql, role="query"), query.fields)

    def _recursive(self, scope: Scope, name: str) -> Query:
        start, step = self.sources.table(Scope(0)), self.sources.table(Scope(0))
        first, near, following = (self.expressions.column(scope.seeing(source.columns).flat(), Type.INTEGER).sql
                                  for source in (start, step, step))
        union = self._dice.pick(["UNION", "UNION ALL"])
        return Query(sql(f"SELECT {{}}::int AS a, 1 AS depth FROM {{}} {union} SELECT {{}}::int, {name}.depth + 1"
                         f" FROM {name}, {{}} WHERE {{}} = {name}.a AND {name}.depth < 2",
                         first, start.sql, following, step.sql, near),
                     [Field("a", Type.INTEGER), Field("depth", Type.INTEGER)])

    def _body(self, scope: Scope, types: Types) -> Query:
        dice = self._dice
        if dice.chance(14) and scope.size >= 0 and self.sources.tables_left > 1:
            query = self._set_operation(scope, types)
            return self._limited(query) if dice.chance(10) else query
        block = self._block(scope, types)
        if not block.may_be_sorted:
            return self._select(block)
        ending = dice.weighted((66, ""), (11, "distinct"), (4, "distinct on"), (13, "limit"), (3, "sort"), (3, "fence"))
        if ending == "distinct on":
            return self._distinct_on(block)
        query = self._select(block, "DISTINCT " if ending == "distinct" else "")
        if ending == "limit":
            return self._limited(query, outer=scope.outer, also=[key.sql for key in self._outer_keys(scope)])
        tail: Sql = sql(" ORDER BY {}", listing(self._sort_keys(query, 1))) if ending == "sort" else " OFFSET 0"
        if ending in ("sort", "fence"):
            return replace(query, sql=sql("{}{}", query.sql, optional("{}", tail)))
        return query

    def _outermost(self, scope: Scope) -> Query:
        """Its ORDER BY may leave ties, even under LIMIT, which the comparison allows for."""
        dice = self._dice
        types = self._some_types()
        if dice.chance(14):
            inner = self._body(scope, types)
            block = Block([Column(each.name, each.type, each.is_exact) for each in inner.fields],
                          sql(" FROM ({}) result", inner.sql), may_be_sorted=False)
        elif dice.chance(4):
            block = self._sibling_subqueries(scope, types)
        elif dice.chance(8):
            return self._select(self._canonical(self._fallible(scope, types), is_sorted=False))
        else:
            block = self._block(scope, types)
        ending = dice.weighted((62, ""), (8, "distinct"), (14, "sort"), (16, "limit")) if block.may_be_sorted else ""
        query = self._select(self._canonical(block, bool(ending)), "DISTINCT " if ending == "distinct" else "")
        if ending not in ("sort", "limit"):
            return query
        order: Sql = optional(" ORDER BY {}", listing(self._sort_keys(query, 2))) if dice.chance(92) else ""
        cut: Sql = optional(f" {self._cut()}") if ending == "limit" else ""
        return replace(query, sql=sql("{}{}{}", query.sql, order, cut))

    def _canonical(self, block: Block, is_sorted: bool) -> Block:
        return replace(block, items=[
            Column(sql(CANONICAL[item.type], item.sql), item.type)
            if item.type in CANONICAL and (is_sorted or not item.is_exact) else item for item in block.items])

    def _select(self, block: Block, distinct: Sql = "") -> Query:
        fields = [Field(self.sources.new_name("c"), item.type, item.is_exact and not distinct) for item in block.items]
        values = [sql("{}", item.sql, role=item.type.name, simplest=typed("NULL", item.type)) for item in block.items]
        items = [sql(f"{{}} AS {each.name}", value) for value, each in zip(values, fields)]
        return Query(sql("SELECT {}{}{}", distinct, listing(items), block.rest, role="query"), fields)

    def _sort_keys(self, query: Query, most: int | None = None) -> list[str]:
        count = len(query.fields)
        return [each.name + self._dice.pick(DIRECTIONS)
                for each in self._dice.some(query.fields, 1 if most else count, most or count)]

    def _cut(self) -> str:
        offset = f" OFFSET {self._dice.between(0, 2)}" if self._dice.chance(20) else ""
        return f"LIMIT {self._dice.pick([0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 5, 5, 20])}{offset}"

    def _limited(self, query: Query, cut: Sql = "", outer: Sequence[Column] = (), also: Sequence[Sql] = ()) -> Query:
        dice = self._dice
        keys = self._sort_keys(query)
        if not cut and dice.chance(10):
            keys, cut = keys[:1], f"FETCH FIRST {dice.between(1, 3)} ROWS WITH TIES"
        elif not cut and outer and dice.chance(8):
            cut = sql("LIMIT abs({})", self.expressions.column(Scope(0, outer), Type.INTEGER).sql)
        return Query(sql("{} ORDER BY {} {}", query.sql, all_of([*keys, *also]), cut or self._cut(), role="query"),
                     inexact(query.fields))

    def _outer_keys(self, scope: Scope, percent: int = 10) -> list[Column]:
        """Now and then an outer column, to sort or group by."""
        integers = [column for column in scope.outer if column.type is Type.INTEGER]
        return [self._dice.pick(integers)] if integers and self._dice.chance(percent) else []

    def _distinct_on(self, block: Block) -> Query:
        choice = sql("")
        query = self._select(block, choice)
        keys = self._sort_keys(query)
        choice.parts = [f"DISTINCT ON ({keys[0].split()[0]}) "]
        return replace(query, sql=sql("{} ORDER BY {}", query.sql, all_of(keys), role="query"))

    def _set_operation(self, scope: Scope, types: Types) -> Query:
        dice = self._dice
        operator = dice.weighted((50, "UNION ALL"), (14, "UNION"), (12, "INTERSECT"), (12, "EXCEPT"),
                                 (6, "INTERSECT ALL"), (6, "EXCEPT ALL"))
        inner = replace(scope, size=scope.size - 1)
        arms = [self._repeating(lambda: self._query(inner, types)) for _ in range(dice.pick([2, 2, 2, 3]))]
        fields = [replace(same[0], is_exact=operator == "UNION ALL" and all(each.is_exact for each in same))
                  for same in zip(*(arm.fields for arm in arms))]
        return Query(sql("{}", listing([sql("({})", arm.sql) for arm in arms], f" {operator} "), role="query"), fields)

    def _block(self, scope: Scope, types: Types) -> Block:
        form = self._dice.weighted((58, "plain"), (26, "groups"), (8, "total"), (8, "windows"))
        if form in ("groups", "total"):
            return self._grouped(scope, types, has_keys=form == "groups")
        return self._plain(scope, types) if form == "plain" else self._windowed(scope, types)

    def from_where(self, scope: Scope, source: Source | None = None) -> tuple[Scope, Sql]:
        dice = self._dice
        source = source or self.sources.clause(scope)
        inner = Scope(scope.size if self.sources.tables_left > 0 else 0, source.columns, scope.outer, scope.ctes)
        conditions = list(source.conditions)
        for _ in range(dice.weighted((22, 0), (68, 1), (10, 2)) if scope.outer else 0):
            conditions.append(self.expressions.link(source.columns, scope.outer))
        for _ in range(dice.weighted((75 if conditions else 35, 0), (50, 1), (10, 2), (1, 3))):
            conditions.append(self.expressions.condition(inner))
        where: Sql = optional(" WHERE {}", listing(conditions, " AND ")) if conditions else ""
        return inner, sql(" FROM {}{}", source.sql, where)

    def _favouring_one_input(self, scope: Scope) -> Scope:
        """Leaves the other inputs unread, which many rules ask for."""
        alias = self._dice.pick(scope.local).alias
        return scope.seeing([each for each in scope.local if each.alias == alias]) if self._dice.chance(40) else scope

    def _plain(self, scope: Scope, types: Types) -> Block:
        inner, rest = self.from_where(scope)
        inner = self._favouring_one_input(inner)
        items = [self.expressions.item(inner, type) for type in types]
        if types[-1] is Type.INTEGER and self._dice.chance(2):
            items[-1] = Column(sql("generate_series(1, {} % 3)", items[-1].sql), Type.INTEGER)
        return Block(items, rest)

    def _grouped(self, scope: Scope, types: Types, has_keys: bool) -> Block:
        dice, expressions = self._dice, self.expressions
        inner, rest = self.from_where(scope)
        keyed, measured = self._favouring_one_input(inner).flat(), self._favouring_one_input(inner)
        wanted = [*dice.some(types, 1, max(1, len(types) - 1)), *[expressions.any_type()] * dice.chance(25)]
        keys = [key for key in (self._key(keyed, type) for type in wanted) if key] if has_keys else []
        distinct = 80 if dice.chance(12) else 5
        aggregates = [expressions.aggregate(measured, type, distinct) for type in (*types, Type.INTEGER)]
        direct = [key for key in (*keys, *self._outer_keys(scope, 30)) if key.type is Type.INTEGER]
        if direct and Type.INTEGER in types and dice.chance(8):
            aggregates[types.index(Type.INTEGER)] = expressions.hypothetical_rank(measured, dice.pick(direct))
        grouped = inner.seeing([*keys, *aggregates])
        unused, items = list(keys), []
        for type, aggregate in zip(types, aggregates):
            if key := next((each for each in unused if each.type is type), None):
                unused.remove(key)
            item = key if key and dice.chance(90) else aggregate
            items.append(Column(expressions.value(grouped, type, 2), type) if keys and dice.chance(12) else item)
        if not keys and types[0] is Type.INTEGER and dice.chance(20):
            items[0] = Column(sql(dice.pick(["coalesce({}, 0)", "({} + 1)"]), items[0].sql), Type.INTEGER)
        outer_keys = self._outer_keys(scope, 15) if keys else []
        has_sets = bool(keys) and dice.chance(60 if outer_keys else 12)
        if has_sets and types[-1] is Type.INTEGER and dice.chance(40):
            items[-1] = Column(sql("grouping({})", dice.pick(keys).sql), Type.INTEGER)
        keys += outer_keys
        grouping = self._grouping_sets(keys) if has_sets else listing([key.sql for key in keys])
        having: Sql = ""
        if dice.chance(22 if keys else 6):
            having = optional(" HAVING {}", expressions.condition(grouped, 1))
        # Over grouping sets, the stock planner drops a sort key that WHERE has made constant.
        return Block(items, sql("{}{}{}", rest, sql(" GROUP BY {}", grouping) if keys else "", having), not has_sets)

    def _key(self, scope: Scope, type: Type) -> Column | None:
        column = self.expressions.column(scope, type)
        if type is Type.INTEGER and column.alias and self._dice.chance(12):
            return Column(sql(self._dice.pick(["({} % 2)", "coalesce({}, 0)", "({} + 1)"]), column.sql), type)
        return replace(column, is_exact=False) if column.alias else None

    def _grouping_sets(self, keys: Sequence[Column]) -> Sql:
        every = listing([key.sql for key in keys])
        if self._dice.chance(60):
            return sql(self._dice.pick(["ROLLUP ({})", "CUBE ({})"]), every)
        sets = [sql("({})", listing([key.sql for key in self._dice.some(keys, 0, 2)])) for _ in range(2)]
        return sql("GROUPING SETS ({})", listing([sql("({})", every), *sets]))

    def _window(self, scope: Scope, order: Sequence[Sql]) -> Sql:
        dice = self._dice
        keys = [column.sql for column in dice.some(scope.local, 1, dice.pick([1, 1, 2]))] if dice.chance(80) else []
        keys += [column.sql for column in self._outer_keys(scope)]
        return sql("{}{}", optional("PARTITION BY {}", listing(keys)) if keys else "",
                   sql(" ORDER BY {}", all_of([sql("{}" + dice.pick(DIRECTIONS), key) for key in order]))
                   if order else "")

    def _windowed(self, scope: Scope, types: Types) -> Block:
        """Only functions that give one value to all peers."""
        dice = self._dice
        inner, rest = self.from_where(scope)
        items = [replace(self.expressions.column(inner, type), is_exact=False) for type in types]
        visible = inner.seeing([*(item for item in items if item.alias), dice.pick(inner.local)])
        for position in dice.some([at for at, type in enumerate(types) if type is Type.INTEGER], 1, 2):
            order = [column.sql for column in dice.some(inner.local, 0, 2)]
            function = dice.pick(["rank()", "dense_rank()", "count(*)", "sum({})", "min({})", "max({})", "count({})"])
            call = sql(function, *[self.expressions.column(inner, Type.INTEGER).sql] * function.count("{}"))
            items[position] = Column(sql("{} OVER ({}{})", call, self._window(visible, order),
                                         dice.pick(_FRAMES) if order else ""), Type.INTEGER)
        return Block(items, rest)

    def _ranked(self, scope: Scope) -> Query:
        """For the first rows of each group."""
        dice = self._dice
        inner, rest = self.from_where(scope, self.sources.table(scope) if dice.chance(60) else None)
        items = [replace(column, is_exact=False) for column in dice.some(inner.local, 2, 3)]
        function = dice.pick(["row_number()", "row_number()", "rank()", "dense_rank()"])
        order = [item.sql for item in (items if function == "row_number()" else items[-1:])]
        rank = sql(f"{function} OVER ({{}})", self._window(inner.seeing(items[:2]), order))
        return self._select(Block([*items, Column(rank, Type.INTEGER)], rest))

    def _lookup(self, scope: Scope, type: Type) -> Sql | None:
        """At most one row, because it gives a whole key."""
        source = self.sources.table(scope)
        if not (relation := source.columns[0].relation) or not relation.keys:
            return None
        key = self._dice.pick(relation.keys)
        given = [sql("{} = {}", column.sql, self.expressions.column(scope, column.type).sql)
                 for column in source.columns if column.name in key]
        return sql("SELECT {} FROM {} WHERE " + " AND ".join(["{}"] * len(given)),
                   self.expressions.value(scope.seeing(source.columns), type), source.sql, *given)

    def _sibling_subqueries(self, scope: Scope, types: Types) -> Block:
        """Several aggregates of the same tables, each under its own filter."""
        dice = self._dice
        inner, rest = self.from_where(scope) if dice.chance(60) else (scope, "")
        seed, items = dice.between(0, 1 << 30), []
        for type in (*types, Type.INTEGER):
            self.sources.tables_left = 2
            with dice.replaying(seed):
                source = self.sources.clause(inner.nested().flat(), may_repeat=False)
                link = self.expressions.link(source.columns, inner.local)
            below = Scope(0, source.columns)
            where = listing([*source.conditions, link, self.expressions.condition(below, 0)], " AND ")
            items.append(Column(sql("(SELECT {} FROM {} WHERE {})", self.expressions.aggregate(below, type).sql,
                                    source.sql, where), type))
        return Block(items, rest)

    def _fallible(self, scope: Scope, types: Types) -> Block:
        """Has an item that can fail, in a place where SQL says exactly which rows it sees."""
        dice = self._dice
        inner, rest = self.from_where(scope)

        def quotient(of: Scope) -> Sql:
            divisor = self.expressions.column(of.flat(), Type.INTEGER)
            return sql(f"(12 % ({{}} - {dice.between(2, 5)}))", divisor.sql) if divisor.alias else "1"

        form = dice.pick(["item", "aggregate", "aggregate in a subquery", "item of a subquery"])
        if form == "aggregate":
            keys = [replace(column, is_exact=False) for column in dice.some(inner.local, 1, 2)]
            return Block([*keys, Column(sql("sum({})", quotient(inner)), Type.INTEGER)],
                         sql("{} GROUP BY {}", rest, listing([key.sql for key in keys])))
        fallible = quotient(inner)
        if form != "item":
            below, below_rest = self.from_where(inner.nested())
            template = "(SELECT max({}){})" if "aggregate" in form else "(SELECT {}{})"
            fallible = sql(template, quotient(below), below_rest)
        return Block([*(self.expressions.column(inner, type) for type in types), Column(fallible, Type.INTEGER)], rest)
