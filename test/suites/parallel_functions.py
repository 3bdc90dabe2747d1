"""The statements of a function that a parallel query calls, at default settings. Before PostgreSQL 17 no subtransaction
can start there, and a worker is a new process that has planned nothing yet."""

import pytest

from test import pilots
from test.views.traffic import FORCED_VIEWS
from tools.cluster import Cluster
from tools.connection import literal
from tools.planners import STOCK, set_statements

# `low` is a view that is not live. `kinds` is live and has a backlog.
_SETUP = """
CREATE TABLE item AS SELECT g AS id, CASE WHEN g % 2 = 0 THEN 0 ELSE g % 40 END AS kind FROM generate_series(1, 3000) g;
ALTER TABLE item ADD PRIMARY KEY (id); CREATE INDEX ON item (kind);
CREATE TABLE sale AS TABLE item; CREATE TABLE note AS TABLE item;
ALTER TABLE note ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON note USING (kind = current_setting('app.kind')::int);
CREATE TABLE caller WITH (parallel_workers = 2) AS SELECT generate_series(1, 20) AS v;
CREATE MATERIALIZED VIEW low AS SELECT id % 10 AS digit, min(id) FROM a GROUP BY 1;
CREATE MATERIALIZED VIEW kinds AS SELECT kind, count(*) FROM sale GROUP BY kind;
ALTER DATABASE piloted SET optimizer.fold_interval = 0; SET optimizer.fold_interval = 0;
SELECT optimizer.enable_view('low'), optimizer.enable_view('kinds', live => true); ANALYZE"""
_SETTINGS = {"parallel_setup_cost": "0", "parallel_tuple_cost": "0", "max_parallel_workers_per_gather": "2",
             "app.kind": "7", "role": "pg_read_all_data"}
_JOIN = "SELECT count(*) FROM item JOIN c ON c.id = item.kind WHERE item.id < v * 9"
_STATEMENTS = {
    "an optional filter": "SELECT count(*) FROM item WHERE (v IS NULL OR kind = v) AND (n IS NULL OR id = n)",
    "a skewed value": "SELECT count(*) FROM item WHERE kind = v - 1",
    "a subquery": "SELECT count(*) FROM c WHERE v > (SELECT min(kind) FROM item WHERE kind = c.id)",
    "hints": f"/*+ HashJoin(item c) Set(enable_sort off) */ {_JOIN}",
    "bad hints": f"/*+ HashJoin(item none) Set(work_mem many) */ {_JOIN}",
    "a policy": "SELECT count(*) FROM note JOIN b USING (id) WHERE id > v * 99",
    "a view": "SELECT min(id) FROM a WHERE id % 10 = v % 10",
    "a live view": "SELECT count(*) FROM sale WHERE kind = v",
}
_RUNNERS = {"the leader": {"max_parallel_workers": "0"}, "a worker": {"parallel_leader_participation": "off"}}


@pytest.mark.parametrize("runner", _RUNNERS)
@pytest.mark.parametrize("statement", _STATEMENTS)
def test_a_statement_in_a_parallel_query(cluster: Cluster, statement: str, runner: str) -> None:
    body = f"DECLARE n bigint; BEGIN {_STATEMENTS[statement]} INTO n; RETURN n; END"
    pilots.create_database(cluster)
    with pilots.connect(cluster) as owner:
        owner.run(_SETUP)
        owner.run(f"""DELETE FROM sale WHERE id < 9; CREATE FUNCTION answer(v int) RETURNS bigint STABLE PARALLEL SAFE
                      LANGUAGE plpgsql AS {literal(body)}""")
    sql = "SELECT v, answer(v) FROM caller WHERE answer(v) >= 0"
    with pilots.connect(cluster) as connection:
        connection.run(set_statements(_SETTINGS | _RUNNERS[runner] | (FORCED_VIEWS if "view" in statement else {})))
        assert "Gather" in connection.run(f"EXPLAIN {sql}").text
        ours = pilots.repeat(connection, sql, times=2)
        connection.run(set_statements(STOCK))
        assert ours == sorted(connection.run(sql).rows)
