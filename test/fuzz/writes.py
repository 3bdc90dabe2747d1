"""Random INSERT, UPDATE, DELETE and MERGE, whose outcome does not depend on the order in which rows arrive."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from test.fuzz.assignments import Assignments
from test.fuzz.dice import Dice
from test.fuzz.model import VALUES, Column, Field, Scope, Type, canonical, columns_of, typed
from test.fuzz.queries import Queries
from test.fuzz.syntax import Node, Sql, all_of, listing, optional, sql
from test.fuzz.targets import GENERATED, SERIAL, Form, Target
from test.fuzz.write_inputs import Inputs


@dataclass(frozen=True)
class Write:
    sql: Sql  # Without RETURNING.
    target: Target
    alias: str
    readable: Sequence[Column] = ()  # What RETURNING may read besides the target.
    ctes: list[Sql] = field(default_factory=list)  # Those that it needs.


class Writes:
    """Each method takes a scope without columns."""

    def __init__(self, dice: Dice, queries: Queries, inputs: Inputs, targets: Sequence[Target], version: int) -> None:
        self._dice = dice
        self._expressions = queries.expressions
        self._sources = queries.sources
        self._inputs = inputs
        self._assignments = Assignments(dice, queries)
        self._relations = [target.relation for target in targets]
        self._version = version

    def update(self, scope: Scope, target: Target) -> Write:
        alias = self._sources.new_name("x")
        found = self._inputs.any(scope, target, alias)
        own = scope.seeing(target.columns(alias))
        further = self._filters(own, 15 if found.ties or found.conditions else 75)
        assigned = self._assignments.set_list(target.table, alias, own.seeing([*own.local, *found.readable]))
        return Write(sql(f"UPDATE {self._named(target, alias)} SET {{}}{{}}", assigned, found.clauses("FROM", further)),
                     target, alias, found.readable, found.ctes)

    def delete(self, scope: Scope, target: Target) -> Write:
        alias = self._sources.new_name("x")
        found = self._inputs.any(scope, target, alias)
        further = self._filters(scope.seeing(target.columns(alias)), 15 if found.ties or found.conditions else 95)
        return Write(sql(f"DELETE FROM {self._named(target, alias)}{{}}", found.clauses("USING", further)),
                     target, alias, found.readable, found.ctes)

    def insert(self, scope: Scope, target: Target) -> Write:
        dice, table, alias = self._dice, target.table, self._sources.new_name("x")
        if dice.chance(25):
            return Write(self._insert_values(scope, target, alias, ()), target, alias)
        inner, rest = self._inputs.from_where(scope)
        serial = self._serial(inner.local)
        if not serial or dice.chance(25):
            name = self._sources.new_name("x")
            chosen = dice.some(inner.local, 1, 4)
            fields = [Field(self._sources.new_name("c"), column.type, is_exact=False) for column in chosen]
            rest = sql(f" FROM (SELECT {{}}{{}}) {name} ({', '.join(each.name for each in fields)})",
                       all_of([column.sql for column in chosen]), rest)
            inner = scope.seeing(columns_of(name, fields))
            serial = sql("row_number() OVER (ORDER BY {})", all_of([column.sql for column in inner.local]))
        row = self._assignments.new_row(table, inner, serial)
        return Write(sql(f"{_into(target, alias, list(row))} SELECT {{}}{{}}", all_of(list(row.values())), rest),
                     target, alias)

    def upsert(self, scope: Scope, target: Target) -> Write:
        """Its rows have different keys, or come in a given order."""
        dice, table, alias = self._dice, target.table, self._sources.new_name("x")
        if target.form is Form.TRIGGER_VIEW or not table.unique:
            return self.insert(scope, target)
        key = dice.pick(table.unique)
        insert = (self._insert_values(scope, target, alias, key) if dice.chance(30)
                  else self._insert_keyed(scope, target, alias, key))
        arbiter = f" ({', '.join(key)}){' WHERE p' * (key == table.partial_key)}"
        if dice.chance(30):
            return Write(sql(f"{{}} ON CONFLICT{arbiter * dice.chance(60)} DO NOTHING", insert), target, alias)
        excluded = columns_of("excluded", [each for each in target.relation.fields if each.name != GENERATED])
        both = scope.seeing([*target.columns(alias), *excluded])
        return Write(sql(f"{{}} ON CONFLICT{arbiter} DO UPDATE SET {{}}{{}}", insert,
                         self._assignments.set_list(table, alias, both, changes_keys=False),
                         optional(" WHERE {}", self._expressions.condition(both)) if dice.chance(35) else ""),
                     target, alias)

    def merge(self, scope: Scope, target: Target) -> Write:
        """A row that two matches would change is an error in any order."""
        dice, alias = self._dice, self._sources.new_name("x")
        if self._version < 17 and target.form is not Form.TABLE:
            return self.update(scope, target)
        kinds = ["MATCHED", "MATCHED", "NOT MATCHED", "NOT MATCHED"]
        kinds = dice.some(kinds + ["NOT MATCHED BY SOURCE"] * 2 * (self._version >= 17),
                          dice.between(1, 3), 4)
        own = target.columns(alias)
        if dice.chance(70):
            found = dice.pick([self._inputs.by_key, self._inputs.grouped])(scope, target, alias)
            source, theirs, on = found.tables, found.readable, list(found.ties)
            returned = theirs
        else:
            clause = self._inputs.source(scope)
            source, theirs = clause.sql, clause.columns
            by_source = "NOT MATCHED BY SOURCE" in kinds
            on = [self._expressions.link(own, theirs, by_equality=by_source)]
            # Where there is no source row, the stock planner still returns a joined subquery's constants.
            returned = [column for column in theirs if not by_source or column.relation in self._relations]
        # As where one owner's rows are synchronised: the same filter in ON and in the clauses.
        owner = [self._expressions.condition(Scope(0, own), 0)] if dice.chance(30) else []
        on += owner or self._filters(scope.seeing(dice.pick([own, theirs, [*own, *theirs]])), 15)
        clauses: list[Sql] = []
        # The server mixes up the `(a, b) = (SELECT ...)` of different clauses.
        with_several = dice.between(0, len(kinds) - 1)
        for position, kind in enumerate(kinds):
            seen = scope.seeing({"MATCHED": [*own, *theirs], "NOT MATCHED": theirs}.get(kind, own))
            if owner and "SOURCE" in kind:
                conditions = owner
            else:
                conditions = self._filters(seen, 100 if kind in kinds[position + 1:] else 35)
            by_target = " BY TARGET" * (kind == "NOT MATCHED" and self._version >= 17 and dice.chance(20))
            clauses.append(sql(f"WHEN {kind}{by_target}{{}} THEN {{}}",
                               optional(" AND {}", conditions[0]) if conditions else "",
                               self._action(kind, seen, target, alias, position == with_several)))
        readable = [*returned, Column("merge_action()", Type.TEXT)]
        return Write(sql(f"MERGE INTO {self._named(target, alias)} USING {{}} ON {{}} {{}}", source,
                         listing(on, " AND "), listing(clauses, " ")), target, alias, readable)

    def returning(self, scope: Scope, write: Write) -> tuple[Sql, list[Field]]:
        """Empty where the server has no RETURNING."""
        dice, target = self._dice, write.target
        if self._version < 17 and str(write.sql).startswith("MERGE"):
            return "", []
        columns = [*target.columns(write.alias), *write.readable]
        if has_versions := self._version >= 18 and dice.chance(40):
            columns += [*columns_of("old", target.relation.fields), *columns_of("new", target.relation.fields)]
        inner = scope.seeing(columns)
        types = [Type.INTEGER, *(self._expressions.any_type() for _ in range(dice.between(0, 3)))]
        items = [Column(self._expressions.value(inner, type, 2), type) if dice.chance(25)
                 else self._expressions.column(inner, type) for type in types]
        items += [Column(self._expressions.condition(inner, 1), Type.BOOLEAN)] if dice.chance(15) else []
        if has_versions:  # The server can crash where only a subquery reads them.
            items.append(Column("concat(old.k, '>', new.k)", Type.TEXT))
        items += [column for column in write.readable if not column.alias and dice.chance(50)]
        if target.form is Form.TABLE and dice.chance(10):
            items.append(Column(dice.pick([f"{write.alias}.tableoid::regclass::text", f"md5({write.alias}::text)"]),
                                Type.TEXT))
        fields = [Field(self._sources.new_name("c"), item.type, is_exact=False) for item in items]
        values = [sql("{}", item.sql, role=item.type.name, simplest=typed("NULL", item.type)) for item in items]
        collated = {Type.FOLDED: " COLLATE folded"}
        return optional(" RETURNING {}", listing([
            sql(f"{{}}{collated.get(each.type, '')} AS {each.name}", canonical(value, each.type))
            for value, each in zip(values, fields)])), fields

    def _named(self, target: Target, alias: str) -> str:
        is_only = target.form is Form.TABLE and target.table.has_child and self._dice.chance(25)
        return f"{'ONLY ' * is_only}{target.relation.name} {alias}"

    def _filters(self, scope: Scope, percent: int) -> list[Sql]:
        if not self._dice.chance(percent):
            return []
        conditions = [self._expressions.condition(scope) for _ in range(self._dice.pick([1, 2, 2, 3]))]
        return [sql("({})", listing(conditions, " OR "))]

    def _action(self, kind: str, scope: Scope, target: Target, alias: str, sets_several: bool) -> Sql:
        if self._dice.chance(10):
            return "DO NOTHING"
        if kind == "NOT MATCHED":
            serial = self._serial(scope.local) or sql("abs(coalesce({}, 50))", _first_integer(scope.local))
            row = self._assignments.new_row(target.table, scope, serial)
            action = sql(f"INSERT ({', '.join(row)}) VALUES ({{}})", all_of(list(row.values())))
        elif self._dice.chance(30):
            action = sql("DELETE")
        else:
            action = sql("UPDATE SET {}",
                         self._assignments.set_list(target.table, alias, scope, sets_several=sets_several))
        return sql("{}", action, simplest="DO NOTHING")

    def _serial(self, columns: Sequence[Column]) -> Sql:
        """A number that tells apart the rows of a FROM clause with one or two tables. Empty for any other."""
        inputs = {column.alias: column.relation for column in columns}
        if len(inputs) > 2 or any(relation not in self._relations for relation in inputs.values()):
            return ""
        return f"({' + 200 * '.join(f'coalesce({alias}.{SERIAL}, 0)' for alias in inputs)})"

    def _insert_values(self, scope: Scope, target: Target, alias: str, key: Sequence[str]) -> Node:
        """The columns of `key` get values that rows may have already."""
        dice, fields = self._dice, self._assignments.inserted_fields(target.table)
        columns, count = target.key_columns(alias, key), dice.between(1, 4)
        drawn = {column.name: dice.some(VALUES[column.type], count, count) for column in columns}
        rows = [self._assignments.new_row(
            target.table, scope if number < 2 else replace(scope, size=0), str(number),
            {column.name: typed(drawn[column.name][number], column.type) for column in columns}, fields)
            for number in range(count)]
        return sql(f"{_into(target, alias, list(rows[0]))} VALUES {{}}",
                   listing([sql("({})", all_of(list(row.values()))) for row in rows]))

    def _insert_keyed(self, scope: Scope, target: Target, alias: str, key: Sequence[str]) -> Node:
        dice, name = self._dice, self._sources.new_name("x")
        inner, rest = self._inputs.from_where(scope.nested())
        keys = target.key_columns(name, key)
        values = [canonical(sql(f"coalesce({{}}, {typed(VALUES[each.type][0], each.type)})",
                                self._expressions.column(inner, each.type).sql), each.type) for each in keys]
        is_grouped = dice.chance(75)
        other = (self._expressions.aggregate(inner, Type.INTEGER) if is_grouped
                 else self._expressions.column(inner, Type.INTEGER))
        grouping = f" GROUP BY {', '.join(str(position + 1) for position in range(len(key)))}" * is_grouped
        source = sql(f"(SELECT {{}}, {{}}{{}}{grouping}) {name} ({', '.join(key)}, v)", all_of(values),
                     other.sql, rest)
        order = f"ORDER BY {', '.join(f'{name}.{each}' for each in (*key, 'v'))}"
        # A key of the folded type has lost its collation, and may be read only by the index.
        readable = [*(each for each in keys if each.type is not Type.FOLDED),
                    *columns_of(name, [Field("v", Type.INTEGER)])]
        row = self._assignments.new_row(target.table, scope.seeing(readable), f"row_number() OVER ({order})",
                                        {each.name: each.sql for each in keys})
        ending = f" ORDER BY {', '.join(str(position + 1) for position in range(len(row)))}" * (not is_grouped)
        return sql(f"{_into(target, alias, list(row))} SELECT {{}} FROM {{}}{ending}", all_of(list(row.values())),
                   source)


def _first_integer(columns: Sequence[Column]) -> Sql:
    return next((column.sql for column in columns if column.type is Type.INTEGER), "0")


def _into(target: Target, alias: str, columns: Sequence[str]) -> str:
    return f"INSERT INTO {target.relation.name} AS {alias} ({', '.join(columns)})"
