"""The conditions of an application's WHERE clauses."""

from collections.abc import Callable

from test.fuzz.syntax import Node, Sql, listing, sql
from test.losses.model import Kind
from test.losses.schema import STATUSES, WORDS
from test.losses.scope import Scope, Select, Source, value


def condition(template: str, *children: Sql) -> Node:
    return sql(template, *children, role="condition")


def any_of(arms: list[Sql]) -> Node:
    return condition("({})", listing(arms, " OR "))


def all_of(parts: list[Sql]) -> Node:
    return condition("({})", listing(parts, " AND "))


class Conditions:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._dice = scope.dice

    def of_tenant(self, source: Source) -> list[Sql]:
        """What an ORM's default scope adds."""
        found: list[Sql] = []
        if self._scope.schema.is_multi_tenant and self._dice.chance(90):
            found.append(condition("{} = {}", source["tenant_id"], value(self._scope.tenant)))
        if Kind.deleted_at in source.table.kinds and self._dice.chance(70):
            found.append(condition("{} IS NULL", source["deleted_at"]))
        return found

    def some(self, source: Source, least: int, most: int, depth: int = 0) -> list[Sql]:
        return [self.any(source, depth) for _ in range(self._dice.between(least, most))]

    def any(self, source: Source, depth: int = 0) -> Node:
        nested = 1 / (1 + 2 * depth) if depth < 3 else 0
        make: Callable[[], Node] = self._dice.weighted(
            (55, lambda: self.plain(source)),
            (8, lambda: self.computed(source)),
            (22 * nested, lambda: self.subquery(source, depth + 1)),
            (8 * nested, lambda: any_of(self.some(source, 2, 3, depth + 1))),
            (4 * nested, lambda: self.either_key(source, depth + 1)))
        return make()

    def few_rows(self, source: Source) -> Node:
        """Keeps between one row and a few hundred."""
        scope, first = self._scope, source.number("id")
        ids = [value(int(scope.sample(source.table)["id"] or 0)) for _ in range(self._dice.between(2, 25))]
        return self._dice.weighted(
            (45, self.by_key(source)),
            (25, condition("{} IN ({})", source["id"], listing(ids))),
            (30, condition("{} BETWEEN {} AND {}", source["id"], value(first),
                           value(first + self._dice.pick([10, 50, 200])))))

    def by_key(self, source: Source) -> Node:
        table = source.table
        column = self._dice.pick(["id", *(parent.reference for parent in table.parents),
                                  *table.having(Kind.code, Kind.external_id)])
        if column == "code":
            return condition(self._dice.pick(["{} = {}", "lower({}) = lower({})"]), source[column],
                             value(source.row[column] or ""))
        return condition("{} = {}", source[column], value(source.number(column)))

    def either_key(self, source: Source, depth: int) -> Node:
        """An OR whose every arm could search an index."""
        return any_of([all_of([self.by_key(source), *self.some(source, 0, 1, depth - 1)])
                       for _ in range(self._dice.pick([2, 2, 3, 6]))])

    def plain(self, source: Source) -> Node:
        dice = self._dice
        kind = dice.pick(source.table.kinds)
        column, own = source[kind.name], source.row.get(kind.name)
        word = dice.pick(WORDS)
        choices: list[tuple[str, str | int]]
        match kind:
            case Kind.status:
                if dice.chance(30):
                    return condition("{} IN ({})", column, listing([value(each) for each in dice.some(STATUSES, 2, 3)]))
                choices = [("{} = {}", "open"), ("{} = {}", dice.pick(STATUSES)), ("{} <> {}", "done")]
            case Kind.active:
                return condition(dice.pick(["{}", "NOT {}", "{} IS TRUE"]), column)
            case Kind.quantity | Kind.amount | Kind.external_id:
                choices = [(f"{{}} {operator} {{}}", source.number(kind.name)) for operator in ("=", ">", "<=")]
            case Kind.created_at | Kind.due_on if own:
                if dice.chance(50):
                    return condition(f"{column} >= {{}} AND {column} < {{}}::date + {dice.pick([1, 7, 30])}",
                                     value(own[:10]), value(own[:10]))
                choices = [("{} >= {}", own), ("{} < {}", own)]
            case Kind.title:
                choices = [("{} LIKE {}", f"{word}%"), ("{} ILIKE {}", f"%{word}%"), ("{} = {}", own or "")]
            case Kind.code:
                choices = [("{} LIKE {}", f"{(own or '')[:2]}%"), ("lower({}) = lower({})", own or "")]
            case Kind.attributes:
                choices = [("{} @> {}", f'{{"colour": "{word}"}}'), ("{} ->> 'colour' = {}", word),
                           ("({} ->> 'rank')::int > {}", dice.pick([10, 900, 997]))]
            case Kind.labels:
                choices = [("{} @> {}", f"{{l{dice.between(0, 299)}}}"), ("{} && {}", f"{{{word},l7}}")]
            case Kind.words:
                choices = [("{} @@ to_tsquery('simple', {})", term) for term in (word, f"w{dice.between(0, 4999)}")]
            case Kind.body:
                choices = [("lower({}) LIKE {}", "%a1%")]
            case _:
                return condition(dice.pick(["{} IS NULL", "{} IS NOT NULL"]), column)
        template, constant = dice.pick(choices)
        return condition(template, column, value(constant))

    def computed(self, source: Source) -> Node:
        """One whose selectivity has to be guessed, and which often could fail."""
        table = source.table
        number = source[self._dice.pick(["id", *table.having(Kind.quantity, Kind.amount)])]
        choices = [condition("{} + 1 > {}", number, value(self._dice.pick([0, 50]))),
                   condition("{}::int % {} = 0", number, value(self._dice.pick([2, 10, 500]))),
                   condition("coalesce({}, 0) >= {}", number, value(1))]
        choices += [condition("length({}) > {}", source[text], value(3)) for text in table.having(Kind.title)]
        choices += [condition("{}::date = {}", source[time], value((source.row[time] or "")[:10]))
                    for time in table.having(Kind.created_at)]
        choices += [condition("{} IS NOT NULL", source[parent.reference]) for parent in table.parents[1:]]
        return self._dice.pick(choices)

    def costly(self, one: Source, other: Source) -> Node:
        return self._dice.pick([condition("is_allowed({}, {})", one["id"], other["id"]),
                                condition("score({} + {}) > {}", one["id"], other["id"], value(20))])

    def subquery(self, source: Source, depth: int) -> Node:
        dice, scope = self._dice, self._scope
        link = scope.neighbour(source)
        inner = Select(str(link.source), conditions=self.some(link.source, 0, 2, depth))
        if link.source.table.parents and dice.chance(35):
            further = scope.parent(link.source)
            inner.joins.append(f"JOIN {further.source} ON {further.equality}")
            inner.conditions.append(self.plain(further.source))
        form = dice.weighted((30, "EXISTS"), (20, "NOT EXISTS"), (22, "IN"), (8, "NOT IN"), (8, "count"), (6, "latest"),
                             (6, "list"))
        if form == "list" and Kind.quantity in source.table.kinds:
            other = scope.any_source(column="quantity")
            listed = Select(str(other), [other["quantity"]], [self.few_rows(other)])
            return condition(f"{source['quantity']} {dice.pick(['IN', 'NOT IN'])} ({{}})", listed.node())
        if form in ("IN", "NOT IN", "list"):
            inner.outputs = [link.column]
            inner.conditions += [self.few_rows(link.source)] if dice.chance(50) else self.of_tenant(link.source)
            among = dice.weighted((4, "{} IN ({})"), (1, "{} = ANY (ARRAY({}))"))
            return condition("{} NOT IN ({})" if form == "NOT IN" else among, link.other_column, inner.node())
        inner.conditions.append(f"{link.equality}{' + 1' * dice.chance(8)}")
        if form == "count":
            inner.outputs = ["count(*)"]
            return condition("({}) >= {}", inner.node(), value(dice.between(1, 4)))
        if form == "latest":
            inner.outputs = [f"max({link.source['id']})"]
            return condition("({}) > {}", inner.node(), value(link.source.number("id")))
        inner.outputs, inner.limit = ["1"], "LIMIT 1" * dice.chance(40)
        return condition(f"{form} ({{}})", inner.node())

    def after(self, source: Source, column: str, descending: bool) -> Node:
        """The condition of a keyset page that is ordered by this column and the id."""
        beyond, key, row_id = "<" if descending else ">", source[column], source["id"]
        last, last_id = source.row[column] or "0", source.number("id")
        if self._dice.chance(40):
            return condition(f"({key}, {row_id}) {beyond} ({{}}, {{}})", value(last), value(last_id))
        return condition(f"({key} {beyond} {{}} OR ({key} = {{}} AND {row_id} {beyond} {{}}))",
                         value(last), value(last), value(last_id))
