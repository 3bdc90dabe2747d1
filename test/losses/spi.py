"""Commands during which the server sends itself statements through SPI, which reach our planner too."""

from collections.abc import Iterator

from test.fuzz.syntax import Node
from test.losses.model import Schema, Step
from test.losses.statement import Statement


def further_steps(schema: Schema) -> list[Step]:
    """The objects that the commands work on, beyond the schema's own."""
    main = schema.main.name
    return [Step(owner, sql) for owner, sqls in {
        "snapshot": [f"CREATE MATERIALIZED VIEW snapshot AS SELECT id, tenant_id, status FROM {main} WHERE id <= 3000",
                     "CREATE UNIQUE INDEX ON snapshot (id)", "ANALYZE snapshot"],
        "unanalysed": [f"CREATE MATERIALIZED VIEW unanalysed AS SELECT tenant_id, due_on, sum(amount) FROM {main}"
                       " WHERE id <= 5000 AND due_on IS NOT NULL GROUP BY 1, 2",
                       "CREATE UNIQUE INDEX ON unanalysed (tenant_id, due_on)"],
        "ledger": ["CREATE TABLE ledger (id bigint PRIMARY KEY) PARTITION BY RANGE (id)",
                   *(f"CREATE TABLE ledger_{n} PARTITION OF ledger FOR VALUES FROM ({n}0000) TO ({n + 1}0000)"
                     for n in range(4)),
                   "INSERT INTO ledger SELECT generate_series(0, 39999)",
                   "CREATE TABLE entry (id bigint PRIMARY KEY,"
                   " cascading bigint REFERENCES ledger ON DELETE CASCADE ON UPDATE CASCADE,"
                   " nulling bigint REFERENCES ledger ON DELETE SET NULL ON UPDATE SET NULL,"
                   " restricting bigint REFERENCES ledger)",
                   "INSERT INTO entry SELECT g, g % 5000, 10000 + g % 5000, 20000 + g % 5000"
                   " FROM generate_series(1, 10000) g",
                   *(f"CREATE INDEX ON entry ({column})" for column in ("cascading", "nulling", "restricting")),
                   "VACUUM ANALYZE ledger, entry"],
    }.items() for sql in sqls]


def commands(schema: Schema, name: str) -> Iterator[Statement]:
    main, log = schema.main.name, schema.log.name
    listed = [("foreign key validation",
               f"ALTER TABLE {table.name} ADD FOREIGN KEY ({parent.reference}) REFERENCES {parent.name}")
              for table in schema.tables for parent in table.parents]
    listed += [
        ("foreign key validation", "ALTER TABLE entry ADD FOREIGN KEY (id) REFERENCES ledger MATCH FULL"),
        ("check of a detached partition", "ALTER TABLE ledger DETACH PARTITION ledger_3"),
        ("foreign key check", "INSERT INTO entry SELECT -g, g, g, g FROM generate_series(1, 200) g"),
        ("foreign key check", "UPDATE entry SET restricting = restricting + 1 WHERE id <= 200"),
        ("foreign key check", "DELETE FROM ledger WHERE id BETWEEN 30000 AND 30200"),
        ("foreign key action", "DELETE FROM ledger WHERE id < 100"),
        ("foreign key action", "DELETE FROM ledger WHERE id BETWEEN 10000 AND 10100"),
        ("foreign key action", "WITH freed AS (DELETE FROM ledger WHERE id = 9000 RETURNING id)"
                               " UPDATE ledger SET id = (TABLE freed) WHERE id = 7"),
        ("concurrent refresh", "REFRESH MATERIALIZED VIEW CONCURRENTLY snapshot"),
        ("concurrent refresh", "REFRESH MATERIALIZED VIEW CONCURRENTLY unanalysed"),
        ("look-up of a definition", "SELECT pg_get_viewdef(oid) FROM pg_class WHERE relkind = 'v'"
                                    " AND relnamespace = 'pg_catalog'::regnamespace AND relname < 'pg_s'"),
        ("look-up of a definition", "SELECT pg_get_ruledef(oid) FROM pg_rewrite ORDER BY oid LIMIT 20"),
        ("text search statistics", f"SELECT count(*) FROM ts_stat('SELECT words FROM {main} WHERE id < 2000')"),
        ("text search rewrite", f"SELECT ts_rewrite('w7 & red', $$SELECT ('w' || id)::tsquery, 'w0'::tsquery"
                                f" FROM {main} WHERE id < 50 ORDER BY id$$)"),
        ("export as XML", f"SELECT query_to_xml('SELECT * FROM {log} ORDER BY id LIMIT 50', true, false, '')"),
        ("export as XML", "SELECT length(schema_to_xmlschema('public', true, false, '')::text)"),
    ]
    for position, (form, sql) in enumerate(listed):
        yield Statement(f"{name}-{position}", form, Node([sql]), is_indirect=True)
