"""Values to write. Most obey the constraints, and whether one does never depends on the order of the rows.

A unique index is checked row by row, so a key only ever gets a value that no row had before the statement.
"""

from collections.abc import Mapping, Sequence

from test.fuzz.dice import Dice
from test.fuzz.model import VALUES, Field, Scope, Type, canonical, typed
from test.fuzz.queries import DIRECTIONS, Queries
from test.fuzz.syntax import Node, Sql, all_of, listing, optional, sql
from test.fuzz.targets import GENERATED, SERIAL, Table

_PASSING = {"a": "1", "b": "3", "r": "1", "s": "'a'", "n": "2.0", "p": "true"}  # Together they pass every CHECK.
_UNUSED = {Type.INTEGER: "(100 + {})", Type.NUMERIC: "(100 + {})", Type.TEXT: "('new ' || {})",
           Type.FOLDED: "('new ' || {})", Type.TIMESTAMP: "(timestamp '2030-01-01' + {} * interval '1 minute')"}


class Assignments:
    def __init__(self, dice: Dice, queries: Queries) -> None:
        self._dice = dice
        self._queries = queries
        self._expressions = queries.expressions

    def set_list(self, table: Table, alias: str, scope: Scope, changes_keys: bool = True,
                 sets_several: bool = True) -> Node:
        dice = self._dice
        fields = self._settable(table, changes_keys)
        items: list[Sql] = []
        free = [each for each in fields if each.name not in {*_bound(table), *_keys(table), *table.not_null}]
        if sets_several and len(free) > 1 and dice.chance(40):
            items.append(self._several(free[:3], scope))
            fields = [each for each in fields if each not in free[:3]]
        serial = f"{alias}.{SERIAL}" if dice.chance(90) else f"abs({alias}.a)"
        for each in fields[:dice.between(0 if items else 1, 2)]:
            value = self._unused(table, each, serial) if each.name in _keys(table) else self.value(table, each, scope)
            items.append(sql(f"{each.name} = {{}}", value))
        return listing(items)

    def new_row(self, table: Table, scope: Scope, serial: Sql, given: Mapping[str, Sql] = {},
                fields: Sequence[Field] = ()) -> dict[str, Sql]:
        """Rows with different serials get different keys, apart from what is given."""
        renewed = {_renewed(table, key) for key in table.unique}
        return {each.name: given.get(each.name) or (self._unused(table, each, serial) if each.name in renewed
                                                    else self.value(table, each, scope, nests=each.name in ("k", "m")))
                for each in fields or self.inserted_fields(table)}

    def inserted_fields(self, table: Table) -> list[Field]:
        needed = {"k", *table.not_null, *_bound(table), *_keys(table)}
        return [each for each in table.relation.fields
                if each.name in needed or (each.name != GENERATED and self._dice.chance(25))]

    def value(self, table: Table, field: Field, scope: Scope, nests: bool = True) -> Sql:
        dice = self._dice
        if (passing := self._passing(table, field)) and dice.chance(96):
            return passing
        if nests and scope.size > 0 and dice.chance(25):
            value: Sql = sql("({})", self._queries.one_value(scope.nested(), field.type))
        elif nests and dice.chance(60):
            value = self._expressions.value(scope, field.type, 2)
        else:
            value = self._expressions.column(scope, field.type).sql
        fallback = typed(VALUES[field.type][0], field.type)
        value = sql("{}", value, role=field.type.name, simplest=fallback)
        if field.name in table.not_null and dice.chance(97):
            value = sql(f"coalesce({{}}, {fallback})", value)
        return canonical(value, field.type)

    def _settable(self, table: Table, changes_keys: bool) -> list[Field]:
        """In random order, with those first that most often succeed or move a row."""
        renewed = {_renewed(table, key) for key in table.unique if changes_keys}
        fixed = {GENERATED, *(_keys(table) - renewed), *["p"] * bool(table.partial_key)}

        def weight(field: Field) -> int:
            if field.name in table.referenced or (field.name in _bound(table) and field.name in renewed):
                return 25
            return 160 if field.name == table.partition_key else 100 if field.type is Type.INTEGER else 55

        return sorted((each for each in table.relation.fields if each.name not in fixed),
                      key=lambda each: -self._dice.between(0, weight(each)))

    def _passing(self, table: Table, field: Field) -> str:
        """Empty if no CHECK or foreign key binds the column."""
        name = field.name
        for key in table.relation.foreign_keys:
            if name in key.columns and name not in table.not_null | table.checked and self._dice.chance(50):
                return typed("NULL", field.type)
            if name in key.columns:
                columns = ", ".join(key.parent_columns)
                return (f"(SELECT {key.parent_columns[key.columns.index(name)]} FROM {key.parent}"
                        f" WHERE ({columns}) IS NOT NULL ORDER BY {columns} LIMIT 1)")
        return typed(_PASSING[name], field.type) if name in table.checked else ""

    def _unused(self, table: Table, field: Field, serial: Sql) -> Sql:
        if field.name in _bound(table) and field.name not in table.not_null:
            return typed("NULL", field.type)
        return sql(_UNUSED[field.type], serial)

    def _several(self, candidates: Sequence[Field], scope: Scope) -> Node:
        """`(a, b) = (SELECT ...)`."""
        dice, expressions = self._dice, self._expressions
        fields = candidates[:dice.pick([2, 2, 2, 3])]
        types = [each.type for each in fields]
        inner = scope.nested() if dice.chance(80) else scope.seeing(()).nested()
        form = dice.weighted((32, "aggregated"), (25, "keyed"), (25, "first"), (10, "any number"), (8, "row"))
        names = ", ".join(each.name for each in fields)
        if form == "row":
            return sql(f"({names}) = ROW({{}})", all_of([canonical(expressions.value(scope, type), type)
                                                         for type in types]))
        inner, rest = self._by_key(inner) if form == "keyed" else self._queries.from_where(inner)
        outputs = all_of([canonical((expressions.aggregate(inner, type) if form == "aggregated"
                                     else expressions.item(inner, type)).sql, type) for type in types])
        order = ", ".join(f"{position}{dice.pick(DIRECTIONS)}" for position in range(1, len(types) + 1))
        return sql(f"({names}) = (SELECT {{}}{{}}{f' ORDER BY {order} LIMIT 1' * (form == 'first')})", outputs, rest)

    def _by_key(self, scope: Scope) -> tuple[Scope, Sql]:
        """At most one row, unless the table has no key."""
        source = self._queries.sources.table(scope)
        relation, inner = source.columns[0].relation, scope.seeing(source.columns)
        key = self._dice.pick(relation.keys) if relation and relation.keys else (source.columns[0].name,)
        given = [sql("{} = {}", column.sql, self._expressions.column(scope, column.type).sql)
                 for column in source.columns if column.name in key]
        further: Sql = optional(" AND {}", self._expressions.condition(inner, 1)) if self._dice.chance(30) else ""
        return inner, sql(" FROM {} WHERE {}{}", source.sql, listing(given, " AND "), further)


def _keys(table: Table) -> set[str]:
    return {name for key in table.unique for name in key}


def _bound(table: Table) -> set[str]:
    return table.checked | {name for key in table.relation.foreign_keys for name in key.columns}


def _renewed(table: Table, key: tuple[str, ...]) -> str:
    """The column that makes a key new."""
    return min(key, key=lambda name: (name in _bound(table), name in table.not_null))
