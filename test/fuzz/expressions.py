"""Random values, conditions and aggregates, none of which depends on the plan or raises an error."""

from collections.abc import Callable, Sequence
from typing import Protocol

from test.fuzz.dice import Dice
from test.fuzz.model import CANONICAL, TIMES, VALUES, Column, Scope, Type, typed
from test.fuzz.syntax import Sql, all_of, listing, optional, sql

_COMPARISONS = ["=", "=", "<>", "<>", "<", "<=", "<=", ">", ">=", ">="]

_I, _N, _T, _F, _B, _D = Type.INTEGER, Type.NUMERIC, Type.TEXT, Type.FOLDED, Type.BOOLEAN, Type.DATE
_H, _Z = Type.TIMESTAMP, Type.INSTANT

# The templates that give each type, with the types of their arguments.
_OPERATIONS: dict[Type, list[tuple[str, Sequence[Type]]]] = {
    _I: [("({} + {})", [_I, _I]), ("({} - {})", [_I, _I]), ("({} + 1)", [_I]), ("({} * 2)", [_I]), ("({} % 2)", [_I]),
         ("(- {})", [_I]), ("abs({})", [_I]), ("({})::bigint", [_I]), ("length({})", [_T]), ("({})::int", [_B]),
         ("steady({})", [_I]), ("noisy({})", [_I]), ("greatest({}, {})", [_I, _I]),
         ("extract(year FROM {})::int", [_D])],
    _N: [("({} + {})", [_N, _N]), ("({} * {})", [_N, _I]), ("({})::numeric", [_I]), ("({} - 1.0)", [_N])],
    _T: [("({} || {})", [_T, _T]), ("lower({})", [_T]), ("left({}, 1)", [_T]), ("concat({}, {})", [_T, _I])],
    _F: [("({} COLLATE folded)", [_T])],
    _B: [("({} LIKE 'a%')", [_T]), ("({} < {})", [_I, _N]), ("({} = {})", [_N, _I]),
         ("(extract(year FROM {}) = 2020)", [_D]), ("(date_trunc('month', {}::timestamp) = '2020-01-01')", [_D]),
         ("({}::timestamp >= '2020-01-02 12:00')", [_D]), ("({} + 1 > 2)", [_I]), ("(ROW({}, {}) IS NULL)", [_I, _T]),
         ("({}::date = '2020-03-08')", [_Z]), ("(date({}) < to_date('294276-12-31', 'YYYY-MM-DD'))", [_H])],
    _D: [("({} + 1)", [_D]), ("date_trunc('month', {}::timestamp)::date", [_D]), ("({})::date", [_Z])],
    _H: [("({})::timestamp", [_Z]), ("({} AT TIME ZONE 'America/New_York')", [_Z]), ("date_trunc('day', {})", [_H])],
    _Z: [("({})::timestamptz", [_H]), ("({})::timestamptz", [_D]), ("date_trunc('day', {})", [_Z]),
         ("({} + interval '1 day')", [_Z])],
}

# The same for aggregates, where None is any type. The usual ones are repeated.
_AGGREGATES: dict[Type, list[tuple[str, Type | None]]] = {
    _I: [*[("count(*)", None), ("count({})", None), ("sum({})", _I)] * 4, *[("min({})", _I), ("max({})", _I)] * 2,
         ("percentile_disc(0.5) WITHIN GROUP (ORDER BY {})", _I),
         ("total({})", _I), ("from_100({})", _I), ("top({})", _I)],
    _N: [("sum({})", _N), ("avg({})", _I), ("avg({})", _I), ("min({})", _N), ("max({})", _N), ("var_pop({})", _I)],
    _T: [("min({})", _T), ("max({})", _T), ("string_agg({}, ',' ORDER BY {})", _T)],
    _F: [("min({})", _F), ("max({})", _F)],
    _B: [("bool_and({})", _B), ("bool_or({})", _B)],
    **{type: [("min({})", type), ("max({})", type)] for type in TIMES},
}


class Subqueries(Protocol):
    def rows(self, scope: Scope, types: Sequence[Type]) -> Sql: ...

    def one_value(self, scope: Scope, type: Type) -> Sql: ...

    def count(self, scope: Scope) -> Sql: ...


class Expressions:
    def __init__(self, dice: Dice, subqueries: Subqueries) -> None:
        self._dice = dice
        self._subqueries = subqueries

    def any_type(self) -> Type:
        return self._dice.weighted((70, _I), (9, _N), (9, _T), (4, _F), (4, _B), (3, _D), (4, _H), (4, _Z))

    def _comparable_with(self, type: Type) -> Type:
        return self._dice.pick(TIMES) if type in TIMES and self._dice.chance(60) else type

    def constant(self, type: Type) -> str:
        return typed("NULL" if self._dice.chance(3) else self._dice.pick(VALUES[type]), type)

    def column(self, scope: Scope, type: Type) -> Column:
        """A constant if there is none of that type."""
        reach = scope.outer if scope.outer and self._dice.chance(12) else scope.local or scope.outer
        candidates = [column for column in reach if column.type is type]
        return self._dice.pick(candidates) if candidates else Column(self.constant(type), type, is_exact=True)

    def item(self, scope: Scope, type: Type) -> Column:
        """For a select list or a grouping key: most are plain columns."""
        return self.column(scope, type) if self._dice.chance(70) else Column(self.value(scope, type, 2), type)

    def value(self, scope: Scope, type: Type, depth: int = 1) -> Sql:
        dice = self._dice
        if type is _B and depth > 0:
            return self.condition(scope, depth - 1)
        if depth <= 0 or dice.chance(70 if depth == 1 else 5):
            return self.constant(type) if dice.chance(8) else self.column(scope, type).sql
        make = dice.weighted((45, self._operation), (25, self._conditional), (4, self._representation),
                             (35 if scope.size > 0 else 0, self._scalar_subquery))
        return sql("{}", make(scope, type, depth - 1), role=type.name, simplest=typed(VALUES[type][0], type))

    def _operation(self, scope: Scope, type: Type, depth: int) -> Sql:
        template, arguments = self._dice.pick(_OPERATIONS[type])
        return sql(template, *(self._operand(scope, each, depth) for each in arguments))

    def _operand(self, scope: Scope, type: Type, depth: int) -> Sql:
        return sql("{}", self.value(scope, type, depth), role=type.name)

    def _conditional(self, scope: Scope, type: Type, depth: int) -> Sql:
        one, other = self._operand(scope, type, depth), self._operand(scope, type, depth)
        form = self._dice.between(0, 4)
        if form == 0:
            return sql("CASE WHEN {} THEN {} ELSE {} END", self.condition(scope, depth), one, other)
        if form == 1 and type is _I and (divisor := self.column(scope, _I)).alias:
            return sql("CASE WHEN {} <> 0 THEN {} % {} END", divisor.sql, one, divisor.sql)
        return sql("nullif({}, {})" if form == 2 else "coalesce({}, {})", one, other)

    def _representation(self, scope: Scope, type: Type, depth: int) -> Sql:
        """Tells equal values apart."""
        column = self.column(scope, self._dice.pick(list(CANONICAL)))
        if not column.is_exact or type not in (_I, _T):
            return self._operation(scope, type, depth)
        if type is _I:
            return sql("scale({})" if column.type is _N else "ascii({})", column.sql)
        return sql('({}::text COLLATE "C")', column.sql)

    def _scalar_subquery(self, scope: Scope, type: Type, _depth: int) -> Sql:
        return sql("({})", self._subqueries.one_value(scope.nested(), type))

    def condition(self, scope: Scope, depth: int = 2) -> Sql:
        nests = 1 if scope.size > 0 else 0
        make: Callable[[Scope, int], Sql] = self._dice.weighted(
            (38, self._comparison), (9, self._null_test), (8, self._range_or_list), (3, self._row_comparison),
            (5, lambda scope, depth: self._operation(scope, _B, 0)),
            (2, lambda scope, depth: self.column(scope, _B).sql),
            (20 if depth > 0 else 0, self._connective), (4 if depth > 0 else 0, self._common_factor),
            (13 * nests, self._exists), (14 * nests, self._quantified), (9 * nests, self._compared_with_subquery))
        return sql("{}", make(scope, depth), role=_B.name, simplest="true")

    def _comparison(self, scope: Scope, depth: int) -> Sql:
        type = self.any_type()
        other_type = self._comparable_with(type)
        other = self.constant(other_type) if self._dice.chance(60) else self.value(scope, other_type, min(depth, 1))
        operator = self._dice.pick([*_COMPARISONS, "IS DISTINCT FROM", "IS NOT DISTINCT FROM", *["==="] * (type is _I)])
        return sql(f"({{}} {operator} {{}})", self.value(scope, type, min(depth, 1)), other)

    def _null_test(self, scope: Scope, depth: int) -> Sql:
        return sql(self._dice.pick(["({} IS NULL)", "({} IS NOT NULL)"]),
                   self.value(scope, self.any_type(), min(depth, 1)))

    def _range_or_list(self, scope: Scope, _depth: int) -> Sql:
        type = self.any_type()
        column = self.column(scope, type).sql
        if self._dice.chance(35):
            return sql("({} BETWEEN {} AND {})", column, *sorted([self.constant(type), self.constant(type)]))
        return sql(self._dice.pick(["({} IN ({}))", "({} IN ({}))", "({} NOT IN ({}))", "({} = ANY (ARRAY[{}]))"]),
                   column, listing([self.constant(type) for _ in range(self._dice.between(2, 4))]))

    def _row_comparison(self, scope: Scope, _depth: int) -> Sql:
        one, other = self.column(scope, _I).sql, self.column(scope, _I).sql
        bounds = [self.constant(_I) if self._dice.chance(70) else self.column(scope, _I).sql for _ in range(2)]
        if self._dice.chance(25):  # Keyset pagination, spelled out.
            return sql("({} > {} OR ({} = {} AND {} > {}))", one, bounds[0], one, bounds[0], other, bounds[1])
        return sql(f"(({{}}, {{}}) {self._dice.pick(_COMPARISONS)} ({{}}, {{}}))", one, other, *bounds)

    def _connective(self, scope: Scope, depth: int) -> Sql:
        dice = self._dice
        if dice.chance(25):
            return sql(dice.pick(["(NOT {})", "(NOT {})", "({} IS NOT TRUE)", "({} IS NOT FALSE)", "({} IS NULL)"]),
                       self.condition(scope, depth - 1))
        operands = [self.condition(scope, depth - 1) for _ in range(dice.pick([2, 2, 3]))]
        return sql("({})", listing(operands, " OR " if dice.chance(75) else " AND "))

    def _common_factor(self, scope: Scope, _depth: int) -> Sql:
        """An OR whose arms test the same columns, and may share a whole condition."""
        columns = [self.column(scope, _I).sql for _ in range(2)]
        shared = [self.condition(scope.flat(), 0)] if self._dice.chance(50) else []

        def arm() -> Sql:
            return listing([*shared, *(sql(f"{{}} {self._dice.pick(_COMPARISONS)} {self.constant(_I)}", column)
                                       for column in columns)], " AND ")

        return sql("({})", listing([arm() for _ in range(self._dice.between(2, 3))], " OR "))

    def _exists(self, scope: Scope, _depth: int) -> Sql:
        return sql(self._dice.pick(["EXISTS ({})", "(NOT EXISTS ({}))"]), self._subqueries.rows(scope.nested(), [_I]))

    def _quantified(self, scope: Scope, _depth: int) -> Sql:
        dice = self._dice
        types = [self.any_type() for _ in range(2 if dice.chance(15) else 1)]
        test = dice.weighted((45, "IN"), (30, "NOT IN"), (25, f"{dice.pick(_COMPARISONS)} {dice.pick(['ANY', 'ALL'])}"))
        return sql(f"(({{}}) {test} ({{}}))", all_of([self.value(scope, type) for type in types]),
                   self._subqueries.rows(scope.nested(), [self._comparable_with(type) for type in types]))

    def _compared_with_subquery(self, scope: Scope, _depth: int) -> Sql:
        if self._dice.chance(30):
            test = self._dice.pick(["> 0", "= 0", ">= 1", "<> 0", "< 1", "> 1", "= 1", ">= 0"])
            return sql(f"(({{}}) {test})", self._subqueries.count(scope.nested()))
        type = self.any_type()
        return sql(f"({{}} {self._dice.pick(_COMPARISONS)} {{}})", self.column(scope, type).sql,
                   self._scalar_subquery(scope, type, 0))

    def link(self, near: Sequence[Column], far: Sequence[Column], by_equality: bool = False) -> Sql:
        """A join condition or a correlation, most often along a key."""
        dice = self._dice
        if not (pairs := self._pairs(near, far)):
            return "true"
        if len(pairs) > 1 and dice.chance(20):
            return sql("({}) = ({})", all_of([one.sql for one, _ in pairs]), all_of([other.sql for _, other in pairs]))
        template = "{} = {}" if by_equality else dice.weighted(
            (78, "{} = {}"), (7, "{} IS NOT DISTINCT FROM {}"), (8, f"{{}} {dice.pick(_COMPARISONS)} {{}}"),
            (7 if pairs[0][0].type is _I else 0, dice.pick(["{} + 1 = {}", "coalesce({}, 1) = {}", "{} === {}"])),
            (1, "({} = {}) IS NOT FALSE"))
        linked = listing([sql(template, one.sql, other.sql) for one, other in pairs], " AND ")
        if not by_equality and dice.chance(7):
            one, other = pairs[0]
            also = sql("{} IS NULL AND {} IS NULL", one.sql, other.sql) if dice.chance(35) else self.link(near, far)
            return sql("({})", listing([linked, also], " OR "))
        return linked

    def _pairs(self, near: Sequence[Column], far: Sequence[Column]) -> list[tuple[Column, Column]]:
        dice = self._dice
        if dice.chance(50) and (keyed := _pairs_along_keys(near, far) + _pairs_along_keys(far, near)):
            return dice.pick(keyed)
        for type in (self.any_type(), _I):
            ones, others = ([column for column in side if column.type is wanted]
                            for side, wanted in ((near, type), (far, self._comparable_with(type))))
            if ones and others:
                one = dice.pick(ones)
                namesakes = [column for column in others if column.name == one.name]
                return [(one, dice.pick(namesakes if namesakes and dice.chance(50) else others))]
        return []

    def aggregate(self, scope: Scope, type: Type, distinct_percent: int = 12) -> Column:
        """Its argument has a local column, or it would belong to an outer query."""
        dice = self._dice
        function, takes = dice.pick(_AGGREGATES[type])
        argument = self.value(scope.flat(), takes or self.any_type())
        if takes is _I and scope.outer and dice.chance(6) and (local := self.column(scope.flat(), _I)).alias:
            argument = sql("({} + {})", local.sql, self.column(scope.seeing(()), _I).sql)
        distinct = "DISTINCT " if dice.chance(distinct_percent) and "WITHIN" not in function else ""
        call = sql(function.replace("({}", f"({distinct}{{}}", 1), *[argument] * function.count("{}"))
        kept: Sql = optional(" FILTER (WHERE {})", self.condition(scope.flat(), 0)) if dice.chance(12) else ""
        if scope.outer and dice.chance(4) and (local := self.column(scope.flat(), _I)).alias:
            kept = sql(" FILTER (WHERE {} >= {})", local.sql, self.column(scope.seeing(()), _I).sql)
        return Column(sql("{}{}", call, kept, role=type.name), type)

    def hypothetical_rank(self, scope: Scope, of: Column) -> Column:
        """`of` is a direct argument, so a grouping key or an outer column."""
        sorted_by = self.column(scope.flat(), _I)
        return Column(sql("rank({}) WITHIN GROUP (ORDER BY {})", of.sql, sorted_by.sql) if sorted_by.alias else "1", _I)


def _pairs_along_keys(near: Sequence[Column], far: Sequence[Column]) -> list[list[tuple[Column, Column]]]:
    """The joins from `near` to `far` by a foreign key, or of a table with itself by a key."""
    named = {(column.alias, column.name): column for column in (*near, *far)}
    ones, others = ({column.alias: column.relation for column in side if column.relation} for side in (near, far))
    found = []
    for alias, relation in ones.items():
        for other_alias, other in others.items():
            ways = [(key.columns, key.parent_columns) for key in relation.foreign_keys if key.parent == other.name]
            ways += [(key, key) for key in relation.keys if relation is other]
            for ours, theirs in ways:
                names = [((alias, our), (other_alias, their)) for our, their in zip(ours, theirs)]
                if all(our in named and their in named for our, their in names):
                    found.append([(named[our], named[their]) for our, their in names])
    return found
