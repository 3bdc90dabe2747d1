"""What jobs and applications write: clean-ups, backfills, upserts, synchronisation, queue claims and row locks.

Each changes the same rows under any plan. None changes a key, or deletes a row that a foreign key may refer to.
"""

from test.fuzz.syntax import Node, Sql, listing, optional, sql
from test.losses.conditions import Conditions, any_of, condition
from test.losses.model import Kind, Table
from test.losses.schema import STATUSES
from test.losses.scope import Scope, Select, Source, value


class Writes:
    def __init__(self, scope: Scope, version: int) -> None:
        self._scope = scope
        self._dice = scope.dice
        self._where = Conditions(scope)
        self._version = version
        schema = scope.schema
        self._leaves = [table for table in schema.tables if not schema.children(table)]
        self._counted = [table for table in schema.tables if Kind.quantity in table.kinds]
        self._keyed = [table for table in self._counted if table is not schema.log and table.parents]

    def clean_up(self) -> Node:
        dice, scope, where = self._dice, self._scope, self._where
        target = self._target(self._leaves)
        link, using = scope.parent(target), ""
        conditions = where.of_tenant(target)
        match dice.weighted((3, "filter"), (3, "orphans"), (3, "using"), (2, "repeated keys"), (2, "either"),
                            (2, "duplicates")):
            case "filter":
                conditions += [where.few_rows(target), *where.some(target, 0, 2)]
            case "orphans":
                kept = Select(str(link.source), [link.column], [where.plain(link.source)])
                if dice.chance(60):
                    kept.conditions.append(link.equality)
                    test = condition("NOT EXISTS ({})", kept.node())
                else:
                    test = condition("{} NOT IN ({})", link.other_column, kept.node())
                conditions += [self._narrow(target), test]
            case "using":
                using = f" USING {link.source}"
                conditions += [link.equality, where.few_rows(link.source)]
            case "repeated keys":
                owner = target.table.parents[0]
                sibling = self._target(scope.schema.children(owner))
                using = f" USING {sibling}"
                conditions += [f"{sibling[owner.reference]} = {target[owner.reference]}", where.few_rows(sibling)]
            case "either":
                ends = [scope.parent(target) for _ in range(2)]
                conditions.append(any_of([condition("{} IN ({})", end.other_column, Select(
                    str(end.source), [end.column], [where.few_rows(end.source)]).node()) for end in ends]))
            case _:
                twin, key = self._target([target.table]), target.table.parents[0].reference
                using = f" USING {twin}"
                conditions += [f"{twin[key]} = {target[key]} AND {twin['id']} > {target['id']}", self._narrow(target)]
        return sql(f"DELETE FROM {target}{using} WHERE {{}}{{}}", listing(conditions, " AND "), self._returning(target))

    def batch(self) -> Node:
        """The oldest rows that pass a filter, deleted, marked or moved."""
        dice = self._dice
        target = self._target(self._leaves)
        inner = self._target([target.table])
        picked = Select(str(inner), [inner["id"]], [*self._where.of_tenant(inner), *self._where.some(inner, 0, 1)],
                        order=self._order(inner)).node()
        limit = value(dice.pick([10, 100, 500, 2000]))
        found = sql(f"{target['id']} {dice.weighted((4, 'IN ({} LIMIT {})'), (1, '= ANY (ARRAY({} LIMIT {}))'))}",
                    picked, limit)
        match dice.weighted((5, "delete"), (3, "mark"), (2, "move")):
            case "mark":
                return sql(f"UPDATE {target} SET {{}} WHERE {{}}{{}}", self._change(target), found,
                           self._returning(target))
            case "move":
                return sql(f"WITH moved AS (DELETE FROM {target} WHERE {{}} RETURNING {target['*']})"
                           f" INSERT INTO {target.table.name} {self._copy(target.table, 'moved')} FROM moved", found)
        return sql(f"DELETE FROM {target} WHERE {{}}{{}}", found, self._returning(target))

    def backfill(self) -> Node:
        dice, scope, where = self._dice, self._scope, self._where
        target = self._target([table for table in self._counted if scope.schema.children(table)])
        link = scope.child(target)
        child, more = link.source, where.some(link.source, 0, 1, depth=2)
        conditions, source = [*where.of_tenant(target), self._narrow(target)], sql("")
        totals: list[Sql] = ["count(*) AS n", f"max({child['id']}) AS latest"]
        both = "external_id" in target.table.columns

        def related(*outputs: Sql) -> Node:
            return Select(str(child), list(outputs), [link.equality, *more]).node()

        match dice.weighted((3, "subqueries"), (3 * both, "row"), (3, "grouped"), (2, "parent"), (2, "flag")):
            case "subqueries":
                assigned: Sql = listing([sql(f"{column} = ({{}})", related(total)) for column, total
                                         in zip(["quantity", "external_id"][:1 + both], totals)])
            case "row":
                assigned = sql("(quantity, external_id) = ({})", related(", ".join(map(str, totals))))
            case "grouped":
                grouped = Select(str(child), [f"{link.column} AS id", *totals], more)
                source, assigned = sql(f" FROM ({{}} GROUP BY {link.column}) totals", grouped.node()), "quantity = n"
                conditions += [f"totals.id = {target['id']}", f"{target['quantity']} IS DISTINCT FROM totals.n"]
            case "parent" if target.table.parents:
                parent = scope.parent(target)
                source, assigned = sql(f" FROM {parent.source}"), f"quantity = {parent.column} % 100"
                conditions = [*where.of_tenant(target), where.few_rows(parent.source)]
                return sql(f"UPDATE {target} SET {{}}{{}} WHERE {parent.equality} AND {{}}{{}}", assigned, source,
                           listing(conditions, " AND "), self._returning(target))
            case _:
                assigned = self._change(target)
                conditions.append(where.subquery(target, 1))
        return sql(f"UPDATE {target} SET {{}}{{}} WHERE {{}}{{}}", assigned, source, listing(conditions, " AND "),
                   self._returning(target))

    def edit(self) -> Node:
        """What an ORM sends to save a few rows."""
        target = self._target(self._counted)
        if self._dice.chance(35):
            ids = sorted({int(self._scope.sample(target.table)["id"] or 0) for _ in range(self._dice.pick([2, 20]))})
            return sql(f"UPDATE {target} SET quantity = given.quantity FROM (VALUES {{}}) given (id, quantity)"
                       f" WHERE {target['id']} = given.id{{}}", listing([f"({each}, {each % 50})" for each in ids]),
                       self._returning(target))
        return sql(f"UPDATE {target} SET {{}} WHERE {{}}{{}}", self._change(target),
                   listing([self._where.few_rows(target), *self._where.of_tenant(target)], " AND "),
                   self._returning(target))

    def upsert(self) -> Node:
        target = self._target(self._keyed)
        table, inner = target.table, self._target([target.table])
        rows = listing([self._narrow(inner), *self._where.of_tenant(inner), *self._where.some(inner, 0, 1)], " AND ")
        insert = sql(f"INSERT INTO {table.name} AS {target.alias} {self._copy(table, inner.alias, every=2)}"
                     f" FROM {inner} WHERE {{}}", rows)
        ending = self._dice.pick([
            " ON CONFLICT DO NOTHING", " ON CONFLICT (id) DO UPDATE SET quantity = excluded.quantity + 1",
            f" ON CONFLICT (id) DO UPDATE SET quantity = {target['quantity']} + excluded.quantity"
            " WHERE excluded.quantity > 1",
            f" AND NOT EXISTS (SELECT FROM {table.name} known WHERE known.id = {_new_id(inner.alias, 2)})"])
        return sql(f"{{}}{ending}{{}}", insert, self._returning(target))

    def merge(self) -> Node:
        """Brings one owner's rows, or any rows, into line with a staged copy."""
        dice = self._dice
        target = self._target([table for table in self._keyed if table in self._leaves])
        table, inner = target.table, self._target([target.table])
        owner, has_17 = table.parents[0].reference, self._version >= 17
        is_owned = dice.chance(50)

        def owned(source: Source) -> Node:
            return condition("{} = {}", source[owner], value(target.number(owner)))

        staged = sql(f"SELECT {_new_id(inner.alias, 3)} AS id, {', '.join(table.columns[1:])} FROM {inner} WHERE {{}}",
                     owned(inner) if is_owned else self._narrow(inner))
        clauses: list[Sql] = ["WHEN MATCHED AND staged.quantity > 50 THEN DELETE"] if dice.chance(30) else []
        clauses.append("WHEN MATCHED THEN UPDATE SET quantity = staged.quantity + 1")
        if dice.chance(75):
            clauses.append(f"WHEN NOT MATCHED THEN INSERT ({', '.join(table.columns)})"
                           f" VALUES ({', '.join(f'staged.{column}' for column in table.columns)})")
        if is_owned and has_17:
            clauses.append(sql("WHEN NOT MATCHED BY SOURCE AND {} THEN DELETE", owned(target)))
        return sql(f"MERGE INTO {target} USING ({{}}) staged ON {target['id']} = staged.id{{}} {{}}{{}}", staged,
                   optional(" AND {}", owned(target)) if is_owned else "", listing(clauses, " "),
                   self._returning(target) if has_17 else "")

    def claim(self) -> Node:
        """A worker takes the next jobs of one queue or of several."""
        dice, scope = self._dice, self._scope
        target = self._target([table for table in self._counted if Kind.status in table.kinds])
        inner = self._target([target.table])
        lanes = dice.pick([
            condition("{} IN ({})", inner["tenant_id"], listing([value(each) for each in scope.schema.tenants])),
            condition("{} IN ({})", inner["status"], listing([value(each) for each in STATUSES[1:]])),
            *self._where.of_tenant(inner)])
        waiting = [lanes, *[condition("{} = {}", inner["status"], value("open"))] * dice.chance(70)]
        is_single = dice.chance(25)
        picked = sql(f"SELECT {inner['id']} FROM {inner} WHERE {{}} ORDER BY {listing(self._order(inner))} LIMIT {{}}"
                     f" FOR {dice.pick(['', 'NO KEY '])}UPDATE SKIP LOCKED", listing(waiting, " AND "),
                     "1" if is_single else value(dice.pick([5, 20, 100])))
        update = f"UPDATE {target} SET status = 'held'"
        if is_single:
            return sql(f"{update} WHERE {target['id']} = ({{}}) RETURNING {target['id']}", picked)
        return sql(f"WITH picked AS ({{}}) {update} FROM picked WHERE {target['id']} = picked.id"
                   f" RETURNING {target['id']}", picked)

    def row_lock(self) -> Node:
        dice, where = self._dice, self._where
        target = self._target(self._scope.schema.tables)
        select = Select(str(target), self._scope.columns(target), where.of_tenant(target))
        if dice.chance(55):
            select.conditions += [where.few_rows(target), *where.some(target, 0, 1)]
        else:
            select.conditions += where.some(target, 0, 2)
            select.order, select.limit = self._order(target), self._scope.limit()
        if target.table.parents and dice.chance(40):
            link = self._scope.parent(target)
            select.joins.append(f"{dice.pick(['JOIN', 'LEFT JOIN'])} {link.source} ON {link.equality}")
            select.outputs += self._scope.columns(link.source, 1)
        return sql(f"{{}} FOR {dice.pick(['UPDATE', 'UPDATE', 'NO KEY UPDATE', 'SHARE', 'KEY SHARE'])}"
                   f" OF {target.alias}{dice.pick(['', '', ' NOWAIT', ' SKIP LOCKED'])}", select.node())

    def _target(self, tables: list[Table]) -> Source:
        """Never a view or a foreign table."""
        table = self._dice.pick(tables)
        return Source(table, self._scope.alias(table.name), self._scope.sample(table))

    def _narrow(self, source: Source) -> Node:
        """Keeps up to a thousand rows or so, since writing them is the same work under any plan."""
        first = source.number("id")
        return self._where.few_rows(source) if self._dice.chance(65) else condition(
            "{} BETWEEN {} AND {}", source["id"], value(first), value(first + 1000))

    def _order(self, source: Source) -> list[Sql]:
        direction = " DESC" * self._dice.chance(35)
        keys = [*source.table.having(Kind.created_at) * self._dice.chance(65), "id"]
        return [source[key] + direction for key in keys]

    def _change(self, target: Source) -> Sql:
        if Kind.status in target.table.kinds and self._dice.chance(50):
            return sql("status = {}", value(self._dice.pick(STATUSES)))
        return f"quantity = {target['quantity']} + 1"

    def _copy(self, table: Table, alias: str, every: int = 1) -> str:
        """An INSERT's columns, and the select list that copies rows into them."""
        others = table.columns[1:]
        return (f"({', '.join(table.columns)}) SELECT {_new_id(alias, every)},"
                f" {', '.join(f'{alias}.{column}' for column in others)}")

    def _returning(self, target: Source) -> Sql:
        return optional(" RETURNING {}", listing(self._scope.columns(target, 2))) if self._dice.chance(70) else ""


def _new_id(alias: str, every: int) -> str:
    """One id in `every` becomes one that no row has."""
    return f"{alias}.id + 1000000" + f" * ({alias}.id % {every} = 0)::int" * (every > 1)
