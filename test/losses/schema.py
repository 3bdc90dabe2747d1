"""Random schemas of an application: tenants, skew, correlated columns, partitions, policies and stale statistics."""

from test.fuzz.dice import Dice
from test.losses.model import Kind, Schema, Step, Table

ROLE = "application"
FIRST_DAY, DAYS = "2025-01-01", 720
STATUSES = ["done", "open", "failed", "held"]
WORDS = "red blue fast slow mail bill ship cart user plan sync jade opal zinc".split()
BEFORE_WRITES = [Step("", f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {ROLE}"), Step("", "VACUUM")]

# People, groups, the main table, its extension, its children, tags, links to tags, a log, and a queue.
_NAMES = ["customer store purchase shipment item coupon redemption visit outbox".split(),
          "agent inbox ticket survey reply topic tagging audit escalation".split(),
          "author channel post preview remark hashtag mention impression review".split()]

_WORD = f"('{{{','.join(WORDS)}}}'::text[])[1 + floor({len(WORDS)} * random() ^ 2)::int]"
# `g` is the row's id, and `age` runs from 0 for the first row to 1 for the last.
_VALUES = {
    Kind.status: ("text NOT NULL", f"CASE WHEN random() < 0.02 + 0.7 * age ^ 10"
                  f" THEN ('{{{','.join(STATUSES[1:])}}}'::text[])[1 + floor(3 * random() ^ 3)::int] ELSE 'done' END"),
    Kind.active: ("boolean NOT NULL", "random() < 0.15 + 0.3 * age"),
    Kind.quantity: ("int NOT NULL", "1 + floor(100 * random() ^ 3)"),
    Kind.amount: ("numeric(10, 2)", "1 + 900 * random() ^ 2"),
    Kind.created_at: ("timestamptz NOT NULL", f"timestamptz '{FIRST_DAY}' + age * interval '{DAYS} days'"),
    Kind.due_on: ("date", f"CASE WHEN random() < 0.7 THEN date '{FIRST_DAY}' + ({DAYS} * age + 9 * random())::int END"),
    Kind.deleted_at: ("timestamptz", f"CASE WHEN random() < 0.04 THEN timestamptz '{FIRST_DAY}' END"),
    Kind.title: ("text NOT NULL", f"{_WORD} || ' ' || {_WORD} || ' ' || g"),
    Kind.code: ("varchar(40) NOT NULL", "upper(left(md5(g::text), 12))"),
    Kind.external_id: ("int", "nullif(g, g / 2000 * 2000)"),
    Kind.attributes: ("jsonb NOT NULL", f"jsonb_build_object('colour', {_WORD}, 'rank', floor(1000 * random()))"),
    Kind.labels: ("text[] NOT NULL", f"ARRAY[{_WORD}, 'l' || g % 300]"),
    Kind.words: ("tsvector NOT NULL", f"({_WORD} || ' w' || g % 5000)::tsvector"),
    Kind.body: ("text", "repeat(md5(g::text), 1500)"),
}
_TENANT = "current_setting('app.tenant')::int"
_POLICIES = [f"tenant_id = {_TENANT}", f"tenant_id = (SELECT {_TENANT})",
             "tenant_id = ANY (string_to_array(current_setting('app.tenant'), ',')::int[])"]
_FUNCTIONS = {
    "score": "(x numeric) RETURNS bigint LANGUAGE plpgsql STABLE COST 1000"
             " AS 'BEGIN RETURN (SELECT count(*) FROM generate_series(1, 200) n WHERE n > x % 200); END'",
    "is_allowed": "(x bigint, y bigint) RETURNS boolean LANGUAGE plpgsql STABLE COST 5000 AS 'BEGIN"
                  " RETURN (SELECT count(*) FROM generate_series(1, 200) n WHERE n > (x + y) % 200) > 20; END'",
    "id_list": "(n int) RETURNS bigint[] LANGUAGE sql IMMUTABLE AS 'SELECT ARRAY(SELECT generate_series(3, 3 * n, 3))'",
}


def random_schema(dice: Dice) -> Schema:
    return _Builder(dice).build()


class _Builder:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self._tenants = dice.pick([20, 50, 200])
        self._steps: list[Step] = []

    def build(self) -> Schema:
        dice = self._dice
        tables = people, groups, main, extension, children, tags, _, log, queue = self._tables()
        is_multi_tenant = dice.chance(70)
        policy = dice.pick(_POLICIES) if is_multi_tenant and dice.chance(60) else ""
        self._add("", "CREATE EXTENSION optimizer",
                  f"DO $$ BEGIN CREATE ROLE {ROLE}; EXCEPTION WHEN duplicate_object THEN END $$",
                  f"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {ROLE}")
        for name, definition in _FUNCTIONS.items():
            self._add(name, f"CREATE FUNCTION {name}{definition}")
        analysed_children = int(children.rows * dice.pick([1, 1, 0.8, 0.3]))
        for table in tables:
            self._create(table, is_partitioned=table is log)
            self._fill(table, 1, analysed_children if table is children else table.rows,
                       is_spread=table in (people, tags), shares_ids=table is extension)
            self._index(table, is_partitioned=table is log)
            if policy:
                self._add(table.name, f"ALTER TABLE {table.name} ENABLE ROW LEVEL SECURITY",
                          f"CREATE POLICY own ON {table.name} USING ({policy})")
        stand_ins = [self._live_view(main), self._union_view(children), self._foreign(dice.pick([main, children]))]
        stacked_views = self._stack_views(main, children)
        self._add("", "VACUUM ANALYZE")

        # What follows is unknown to the statistics.
        if analysed_children < children.rows:
            self._fill(children, analysed_children + 1, children.rows)
        self._add(queue.name, f"DELETE FROM {queue.name} WHERE id > {dice.pick([5, 40, 300])}")
        if dice.chance(40):
            self._add(log.name, f"CREATE MATERIALIZED VIEW {log.name}_summary AS"
                      f" SELECT tenant_id, status, count(*) FROM {log.name} GROUP BY 1, 2",
                      *([] if policy else [f"SELECT optimizer.enable_view('{log.name}_summary')"]))
        connection = ["SET timezone = 'UTC'", f"SET ROLE {ROLE}"]
        if dice.chance(50):
            connection += ["SET random_page_cost = 1.1", "SET work_mem = '16MB'"]
        if dice.chance(15):
            connection += ["SET enable_partitionwise_join = on", "SET enable_partitionwise_aggregate = on"]
        return Schema(tables, stand_ins, main, extension, log, stacked_views, [1, 4, self._tenants // 2],
                      is_multi_tenant, self._steps, connection)

    def _add(self, owner: str, *statements: str) -> None:
        self._steps += [Step(owner, sql) for sql in statements]

    def _tables(self) -> list[Table]:
        dice, names = self._dice, iter(self._dice.pick(_NAMES))

        def table(rows: int, kinds: str, *parents: Table) -> Table:
            return Table(next(names), rows, [Kind[name] for name in kinds.split()], list(parents))

        people = table(1000 * dice.between(2, 6), "title code active created_at external_id attributes")
        groups = table(100 * dice.between(4, 12), "title active quantity deleted_at" + " body" * dice.chance(40))
        main = table(1000 * dice.between(20, 45), "status quantity amount created_at due_on deleted_at title code"
                     f" external_id words {dice.pick(['attributes', 'labels'])}", groups, people)
        extension = table(main.rows * 3 // 4, "quantity active due_on", main)
        children = table(1000 * dice.between(40, 70), "status quantity amount created_at", main, people)
        tags = table(self._tenants * 10, "title active")
        return [people, groups, main, extension, children, tags, table(main.rows, "quantity", main, tags),
                table(1000 * dice.between(25, 45), "status quantity created_at", main, people),
                table(20000, "status quantity", main)]

    def _create(self, table: Table, is_partitioned: bool) -> None:
        columns = ["id bigint NOT NULL", "tenant_id int NOT NULL",
                   *(f"{parent.reference} bigint{' NOT NULL' * (parent is table.parents[0])}"
                     for parent in table.parents),
                   *(f"{kind.name} {_VALUES[kind][0]}" for kind in table.kinds)]
        create = f"CREATE TABLE {table.name} ({', '.join(columns)})"
        if not is_partitioned:
            return self._add(table.name, create)
        count = self._dice.pick([6, 24, 24, 90])
        day = f"timestamptz '{FIRST_DAY}' + interval '{DAYS // count + 1} days' *"
        ids = table.rows // count + 1
        method, bounds, values = self._dice.weighted(
            (70, ("RANGE (created_at)", "FROM (%L) TO (%L)", f"{day} n, {day} (n + 1)")),
            (15, ("RANGE (id)", "FROM (%s) TO (%s)", f"n * {ids}, (n + 1) * {ids}")),
            (15, ("HASH (tenant_id)", "WITH (MODULUS %s, REMAINDER %s)", f"{count}, n")))
        self._add(table.name, f"{create} PARTITION BY {method}",
                  f"DO $$ BEGIN FOR n IN 0..{count - 1} LOOP EXECUTE format('CREATE TABLE {table.name}_%s"
                  f" PARTITION OF {table.name} FOR VALUES {bounds}', n, {values}); END LOOP; END $$")
        if method.startswith("RANGE") and self._dice.chance(50):
            # An index that was made partition by partition, which a later partition lacks.
            self._add(table.name, f"DO $$ BEGIN FOR n IN 0..{count - 1} LOOP"
                      f" EXECUTE format('CREATE INDEX ON {table.name}_%s (quantity, id)', n); END LOOP; END $$",
                      f"CREATE TABLE {table.name}_rest PARTITION OF {table.name} DEFAULT")

    def _fill(self, table: Table, first: int, last: int, is_spread: bool = False, shares_ids: bool = False) -> None:
        """A spread table has its tenants in turn, so that a row of a given tenant can be found by arithmetic."""
        dice, tenants = self._dice, self._tenants
        join, parent_id, references = "", "NULL", []
        tenant = f"1 + (g - 1) % {tenants}" if is_spread else f"floor({tenants + 1} ^ (random() ^ 1.5))"
        if table.parents:
            owner, *others = table.parents
            share = dice.pick(["random() ^ 2", "random()", "age * (0.98 + 0.02 * random())"])
            parent_id = "g" if shares_ids else f"1 + floor({owner.rows - 1} * {share})::bigint"
            join, tenant = f" JOIN {owner.name} p ON p.id = parent_id", "p.tenant_id"
            references = ["p.id", *(f"CASE WHEN random() < {dice.pick([0.5, 0.9, 1])} THEN p.tenant_id"
                                    f" + {tenants} * floor({other.rows // tenants} * random() ^ 2) END"
                                    for other in others)]
        values = ", ".join(["g", tenant, *references, *(_VALUES[kind][1] for kind in table.kinds)])
        self._add(table.name, f"SELECT setseed(0.{dice.between(1, 999)})",
                  f"INSERT INTO {table.name} SELECT {values} FROM (SELECT g, age, {parent_id} AS parent_id"
                  f" FROM generate_series({first}, {last}) g, LATERAL (SELECT g::float8 / {table.rows} AS age) a"
                  f" OFFSET 0) s{join} ORDER BY g")

    def _index(self, table: Table, is_partitioned: bool) -> None:
        dice, name = self._dice, table.name
        self._add(name, f"CREATE INDEX ON {name} (id)" if is_partitioned
                  else f"ALTER TABLE {name} ADD PRIMARY KEY (id)")
        live = " WHERE deleted_at IS NULL" * (Kind.deleted_at in table.kinds and dice.chance(60))
        offers = {
            Kind.created_at: [(65, f"(tenant_id, created_at DESC, id DESC){live}"),
                              (75, dice.pick(["(created_at, id)", "(created_at)", "(created_at, id)",
                                              "USING brin (created_at)"]))],
            Kind.status: [(40, dice.pick(["(status)", "(tenant_id, status)", "(id) WHERE status = 'open'"]))],
            Kind.code: [(80, dice.pick(["(code)", "(lower(code))"]))],
            Kind.external_id: [(80, "(external_id)")],
            Kind.due_on: [(50, "(due_on) WHERE due_on IS NOT NULL")],
            Kind.attributes: [(60, dice.pick(["USING gin (attributes jsonb_path_ops)",
                                              "((attributes ->> 'colour'))"]))],
            Kind.labels: [(80, "USING gin (labels)")],
            Kind.words: [(90, "USING gin (words)")],
        }
        indexes = [(60, "(tenant_id)"), *(offer for kind in table.kinds for offer in offers.get(kind, []))]
        for parent in table.parents:
            order = ", created_at" * (Kind.created_at in table.kinds and dice.chance(40))
            indexes.append((95 if parent is table.parents[0] else 80, f"({parent.reference}{order})"))
            if not is_partitioned and dice.chance(50):
                self._add(name, f"ALTER TABLE {name} ADD FOREIGN KEY ({parent.reference}) REFERENCES {parent.name}")
        if Kind.amount in table.kinds:
            indexes.append((60, f"(amount) WHERE {table.parents[-1].reference} IS NOT NULL"))
        self._add(name, *(f"CREATE INDEX ON {name} {index}" for percent, index in indexes if dice.chance(percent)))
        if table.parents and dice.chance(15):
            self._add(name, f"CREATE STATISTICS {name}_tenant ON tenant_id, {table.parents[0].reference} FROM {name}")

    def _live_view(self, table: Table) -> Table:
        name, barrier = f"live_{table.name}", ", security_barrier" * self._dice.chance(25)
        self._add(name, f"CREATE VIEW {name} WITH (security_invoker{barrier}) AS"
                  f" SELECT * FROM {table.name} WHERE deleted_at IS NULL")
        return _stand_in(name, table)

    def _union_view(self, table: Table) -> Table:
        name = f"every_{table.name}"
        self._add(name, f"CREATE VIEW {name} WITH (security_invoker) AS SELECT * FROM {table.name}"
                  f" WHERE status = 'done' UNION ALL SELECT * FROM {table.name} WHERE status <> 'done'")
        return _stand_in(name, table)

    def _foreign(self, table: Table) -> Table:
        """Its server is this same database, over the cluster's own socket."""
        name = f"remote_{table.name}"
        self._add(name, "CREATE EXTENSION postgres_fdw",
                  "DO $$ BEGIN EXECUTE format('CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw"
                  " OPTIONS (host %L, port %L, dbname %L)', current_setting('unix_socket_directories'),"
                  " current_setting('port'), current_database()); END $$",
                  "CREATE USER MAPPING FOR PUBLIC SERVER self OPTIONS (user 'postgres', password_required 'false')",
                  "CREATE SCHEMA imported",
                  f"IMPORT FOREIGN SCHEMA public LIMIT TO ({table.name}) FROM SERVER self INTO imported",
                  f"ALTER TABLE imported.{table.name} RENAME TO {name}",
                  f"ALTER TABLE imported.{name} SET SCHEMA public", f"ANALYZE {name}")
        return _stand_in(name, table)

    def _stack_views(self, main: Table, children: Table) -> list[str]:
        names = [f"rollup_{level}" for level in range(self._dice.between(4, 12))]
        self._add(names[0], f"CREATE VIEW {names[0]} WITH (security_invoker) AS"
                  f" SELECT id, amount AS total FROM {main.name}")
        for below, name in zip(names, names[1:]):
            kind = self._dice.pick(["JOIN", "LEFT JOIN"])
            join = f"FROM {below} v {kind} {children.name} c ON c.{main.reference} = v.id"
            body = self._dice.weighted((70, f"v.id, max(v.total + c.quantity) AS total {join} GROUP BY v.id"),
                                       (30, f"v.id, v.total + m.quantity AS total FROM {below} v"
                                            f" JOIN {main.name} m ON m.id = v.id"))
            self._add(name, f"CREATE VIEW {name} WITH (security_invoker) AS SELECT {body}")
        return names


def _stand_in(name: str, table: Table) -> Table:
    return Table(name, table.rows, table.kinds, table.parents, table)
