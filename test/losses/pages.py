"""What ORMs send: list pages, detail pages and counts, with related rows as joins, subqueries or lateral JSON."""

from test.fuzz.syntax import Node, Sql, listing, sql
from test.losses.conditions import Conditions, all_of, any_of, condition
from test.losses.model import Kind
from test.losses.scope import Scope, Select, Source, value


class Pages:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._dice = scope.dice
        self._where = Conditions(scope)

    def list_page(self) -> Node:
        source = self._scope.any_source()
        select = self._filtered(source)
        self._add_related(select, source)
        self._paginate(select, source)
        return select.node()

    def detail_page(self) -> Node:
        source = self._scope.any_source()
        select = Select(str(source), self._scope.columns(source),
                        [self._where.few_rows(source), *self._where.some(source, 0, 1)])
        for _ in range(self._dice.between(1, 2)):
            self._add_related(select, source)
        return select.node()

    def joined_page(self) -> Node:
        """Filters or counts through a relation to many rows, and so needs DISTINCT or GROUP BY."""
        dice, scope = self._dice, self._scope
        source = scope.any_source(with_children=True)
        select = self._filtered(source, most=1)
        link = scope.child(source)
        select.joins.append(f"{dice.pick(['LEFT JOIN', 'LEFT JOIN', 'JOIN'])} {link.source} ON {link.equality}")
        keys = self._paginate(select, source)
        select.outputs += keys
        if dice.chance(50):
            select.distinct = "DISTINCT"
            theirs = dice.pick([self._where.plain, self._where.by_key])(link.source)
            select.conditions.append(any_of([self._where.plain(source), theirs]) if dice.chance(60) else theirs)
        else:
            select.groups = list(dict.fromkeys(select.outputs))
            select.outputs.append(f"count({link.source['id']})")
            if dice.chance(40):
                select.having.append(condition("count({}) >= {}", link.source["id"], value(dice.between(1, 5))))
        if dice.chance(25):
            select.order, select.limit = [], ""
            return sql("SELECT count(*) FROM ({}) page", select.node(), role="query")
        return select.node()

    def count(self) -> Node:
        source = self._scope.any_source()
        select = self._filtered(source)
        if self._dice.chance(50):
            select.conditions.append(self._dice.pick([self._where.few_rows(source), self._where.either_key(source, 1)]))
        if self._dice.chance(25):
            return sql("SELECT EXISTS ({})", select.node(), role="query")
        select.outputs = ["count(*)"]
        return select.node()

    def search_form(self) -> Node:
        """Optional fields, a term that is sought in several tables, or the saved rules of a filter builder."""
        dice, where = self._dice, self._where
        source = self._scope.any_source(with_parents=True)
        select = self._filtered(source, most=0)
        match dice.weighted((4, "optional"), (4, "anywhere"), (2, "rules")):
            case "optional":
                select.conditions += [condition("({}::int = 0 OR {})", value(dice.between(0, 1)), where.any(source, 1))
                                      for _ in range(dice.between(2, 6))]
            case "anywhere":
                link = self._scope.parent(source)
                select.joins.append(f"LEFT JOIN {link.source} ON {link.equality}")
                select.conditions.append(any_of([dice.pick([where.plain, where.by_key])(each)
                                                 for each in (source, link.source, source)]))
            case _:
                size = dice.pick([3, 6, 14])
                select.conditions += [where.few_rows(source), *(
                    any_of([all_of([where.plain(source), where.plain(source)]) for _ in range(size)])
                    for _ in range(size))]
        self._paginate(select, source)
        return select.node()

    def prefetch(self) -> Node:
        """The related rows of a list of ids, which may be very long."""
        dice, scope = self._dice, self._scope
        source = scope.any_source(with_children=True)
        length = dice.pick([20, 20, 200, 3000])
        ids = (f"= ANY (id_list({length}))" if length > 200 else
               f"IN ({', '.join(str(dice.between(1, source.table.rows)) for _ in range(length))})")
        select = Select(str(source), scope.columns(source), [f"{source['id']} {ids}"])
        if length > 20 or source.table is not scope.schema.main:
            select.conditions.append(self._where.by_key(source))
        for _ in range(dice.between(1, 4) if source.table is scope.schema.main else 1):
            link = scope.child(source)
            select.joins.append(f"JOIN {link.source} ON {link.equality}")
            select.outputs.append(link.source["id"])
        return select.node()

    def _filtered(self, source: Source, most: int = 2) -> Select:
        where = self._where
        select = Select(str(source), self._scope.columns(source), where.of_tenant(source) + where.some(source, 0, most))
        if most and source.table.parents and self._dice.chance(35):
            link = self._scope.parent(source)
            select.joins.append(f"JOIN {link.source} ON {link.equality}")
            select.conditions.append(self._dice.weighted((3, where.plain), (1, where.by_key))(link.source))
            if self._dice.chance(30):
                select.conditions.append(condition("{} IS NOT NULL", link.other_column))
                select.conditions += [condition("{} = {}", source[amount], value(source.row[amount] or "0"))
                                      for amount in source.table.having(Kind.amount)]
        return select

    def _paginate(self, select: Select, source: Source) -> list[Sql]:
        """Returns the sort keys."""
        dice, table = self._dice, source.table
        column = dice.pick(["id", *table.having(Kind.created_at) * 4, *table.having(Kind.quantity, Kind.title)])
        descending = dice.chance(60)
        keys: list[Sql] = [source[key] for key in dict.fromkeys([column, "id"])]
        select.order, select.limit = [f"{key}{' DESC' * descending}" for key in keys], self._scope.limit()
        if column != "id" and dice.chance(25):
            select.conditions.append(self._where.after(source, column, descending))
        elif dice.chance(12):
            select.limit = sql("{} OFFSET {}", select.limit, value(dice.pick([20, 100, 1000])))
        return keys

    def _add_related(self, select: Select, source: Source) -> None:
        """Adds outputs, and never rows."""
        dice, scope = self._dice, self._scope
        for _ in range(dice.weighted((30, 0), (35, 1), (20, 2), (15, 3))):
            form = dice.weighted((30, "parent"), (25, "subquery"), (20, "json"), (12, "latest"), (4, "costly"))
            if form == "parent" and source.table.parents:
                link = scope.parent(source)
                select.joins.append(f"{dice.pick(['JOIN', 'LEFT JOIN'])} {link.source} ON {link.equality}")
                select.outputs += scope.columns(link.source, 2)
            elif form == "json":
                select.outputs.append(self._join_json(select, source, depth=0))
            elif form == "latest" and scope.schema.children(source.table):
                self._join_latest(select, source)
            elif form == "costly":
                select.outputs.append(f"score({source['id']})")
            else:
                select.outputs.append(sql("({})", self._value_of(source)))

    def _value_of(self, source: Source) -> Node:
        dice, scope = self._dice, self._scope
        link = scope.neighbour(source)
        other = link.source
        inner = Select(str(other), conditions=[link.equality, *self._where.some(other, 0, 1, depth=2)])
        number = other[dice.pick(other.table.having(Kind.quantity, Kind.amount) or ["id"])]
        match dice.weighted((5, "aggregate"), (3, "newest"), (2, "through")):
            case "through" if other.table.parents:
                further = scope.parent(other)
                inner.outputs = [f"max({further.other_column})"]
                return Select(str(further.source), scope.columns(further.source)[-1:],
                              [sql("{} = ({})", further.column, inner.node())]).node()
            case "newest":
                inner.outputs, inner.limit = [number], "LIMIT 1"
                inner.order = [f"{other[key]} DESC" for key in (*other.table.having(Kind.created_at), "id")]
            case _:
                inner.outputs = [dice.pick(["count(*)", f"sum({number})", f"max({number})"])]
                inner.groups = [link.column] if dice.chance(30) else []
        return inner.node()

    def _join_json(self, select: Select, source: Source, depth: int) -> str:
        link = self._scope.neighbour(source)
        other, name = link.source, self._scope.alias("json")
        is_parent = link.column == other["id"]
        rows = Select(str(other), ["*"], [link.equality], order=[] if is_parent else [f"{other['id']} DESC"],
                      limit=sql("LIMIT {}", value(1 if is_parent else self._dice.pick([3, 10]))))
        wrapper = Select(sql(f"({{}}) {other.alias}", rows.node()))
        fields = self._scope.columns(other, 2)
        if depth < 2 and self._dice.chance(35):
            fields.append(self._join_json(wrapper, other, depth + 1))
        template = "json_build_array({})"
        if not is_parent:
            template = f"coalesce(json_agg({template} ORDER BY {other['id']}), '[]')"
        wrapper.outputs = [sql(f"{template} AS data", listing(fields))]
        select.joins.append(sql(f"LEFT JOIN LATERAL ({{}}) {name} ON true", wrapper.node()))
        return f"{name}.data"

    def _join_latest(self, select: Select, source: Source) -> None:
        link = self._scope.child(source)
        child = link.source
        twin = Source(child.table, self._scope.alias("newer"), child.row)
        key = source.table.reference
        related = f"FROM {twin} WHERE {twin[key]} = {source['id']}"
        select.joins.append(self._dice.pick([
            f"LEFT JOIN {child} ON {child['id']} = (SELECT max({twin['id']}) {related})",
            f"LEFT JOIN LATERAL (SELECT * {related} ORDER BY {twin['id']} DESC LIMIT 1) {child.alias} ON true",
            f"LEFT JOIN {child} ON {link.equality} AND NOT EXISTS (SELECT {related} AND {twin['id']} > {child['id']})",
            f"LEFT JOIN (SELECT DISTINCT ON ({key}) * FROM {twin} ORDER BY {key}, id DESC) {child.alias}"
            f" ON {link.equality}"]))
        select.outputs += self._scope.columns(child, 1)
