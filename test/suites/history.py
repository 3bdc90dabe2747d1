"""The history of statements: who sees it, how large it gets, what it survives, and the workload check that reads it."""

import threading
from collections.abc import Iterator
from pathlib import Path

import pytest

from test import pilots
from test.pilots import JOIN, JOIN_ROWS, OUR_WIN, PLANTED, history, repeat
from tools.cluster import Cluster, running_cluster
from tools.connection import Connection, Crash
from tools.installation import Installation
from tools.planners import PRELOADED, STOCK

_OBSERVING = {**STOCK, "optimizer.observe": "on"}
_CAPACITY = 2048

# The server tells statements apart by their shapes, so each number is spelled as a sum of columns.
_FLOOD = """DO $$ BEGIN FOR n IN 1..{count} LOOP
  EXECUTE 'SELECT ' || replace(replace(n::bit(17)::text, '0', '+a.id'), '1', '+c.id') || ' FROM a, c WHERE false';
END LOOP; END $$"""


@pytest.fixture
def piloted(cluster: Cluster) -> Iterator[Connection]:
    pilots.create_database(cluster)
    with pilots.connect(cluster) as connection:
        connection.run("DROP ROLE IF EXISTS ann, bob; CREATE ROLE ann; CREATE ROLE bob")
        yield connection


def _checked(connection: Connection, columns: str, run: bool = True) -> list[tuple[str | None, ...]]:
    return connection.run(f"SELECT {columns} FROM optimizer.check_workload(run => {run}, time_limit => '2s')").rows


def test_the_text_has_no_values(piloted: Connection) -> None:
    piloted.run("SELECT a.id, 'secret' FROM a JOIN c ON c.id = a.id + 7 ORDER BY 1")
    assert history(piloted, "query") == [("SELECT a.id, $1 FROM a JOIN c ON c.id = a.id + $2 ORDER BY 1",)]


def test_users_see_only_their_own(piloted: Connection) -> None:
    piloted.run(f"SET ROLE ann; {JOIN}")
    assert history(piloted, "role") == [("ann",)]
    piloted.run("SET ROLE bob")
    assert history(piloted, "role") == []
    assert piloted.run("SELECT FROM optimizer.plans WHERE role = 'ann'::regrole").rows == []
    assert "sum(a.id)" not in piloted.run("SELECT optimizer.workload_report()").text
    assert piloted.attempt("SELECT optimizer.reset_statements()").sqlstate == "42501"
    piloted.run("RESET ROLE; GRANT pg_read_all_stats TO bob; SET ROLE bob")
    assert history(piloted, "role") == [("ann",)]


def test_a_refresh_is_not_filed_under_the_views_owner(piloted: Connection) -> None:
    piloted.run(f"CREATE MATERIALIZED VIEW m AS {JOIN} WITH NO DATA; ALTER MATERIALIZED VIEW m OWNER TO ann")
    piloted.run("SELECT 'secret'; REFRESH MATERIALIZED VIEW m")
    assert piloted.run("SELECT query FROM optimizer.statement_history() WHERE role = 'ann'::regrole").rows == []


def test_a_cached_plan_keeps_no_values_of_another_role(piloted: Connection) -> None:
    piloted.run("SET ROLE ann; SET plan_cache_mode = force_generic_plan;"
                " PREPARE p (text) AS SELECT count(*) FROM a JOIN c USING (id) WHERE a.id::text = $1")
    piloted.run("EXECUTE p ('of ann'); RESET ROLE; SELECT optimizer.reset_statements()")
    piloted.run("SET ROLE bob; EXECUTE p ('of bob'); SET ROLE ann")
    assert piloted.run("SELECT sample FROM optimizer.statement_history() WHERE sample ~ 'of bob'").rows == []


def test_a_text_that_no_longer_scans_fails_nothing(piloted: Connection) -> None:
    piloted.run(r"PREPARE p AS SELECT count(*) FROM a JOIN c USING (id) WHERE a.id::text <> 'C:\'")
    piloted.run("SET standard_conforming_strings = off")
    assert piloted.run("EXECUTE p").text == "9"


def test_an_override_takes_a_query_id_of_the_history(piloted: Connection) -> None:
    piloted.run(OUR_WIN)
    piloted.run("SELECT optimizer.use_stock_planner(query_id) FROM optimizer.statements WHERE query ~ 'avg'")
    assert "postgres (override)" in piloted.run(f"EXPLAIN {OUR_WIN}").text


def test_one_statement_can_be_forgotten(piloted: Connection) -> None:
    piloted.run(f"{JOIN}; {OUR_WIN}")
    [(query_id,)] = history(piloted, "query_id")
    piloted.run(f"SELECT optimizer.reset_statements({query_id})")
    assert (history(piloted, "calls"), history(piloted, "calls", "avg")) == ([], [("1",)])


def test_a_flood_is_bounded_and_spares_repeated_statements(piloted: Connection) -> None:
    repeat(piloted, JOIN, 3)
    piloted.run("SET optimizer.enabled = off; SET optimizer.observe = on;" + _FLOOD.format(count=3 * _CAPACITY))
    assert _CAPACITY * 0.9 < int(piloted.run("SELECT count(*) FROM optimizer.statement_history()").text) <= _CAPACITY
    assert history(piloted, "calls") == [("3",)]


def test_killed_backends_and_resets_corrupt_nothing(cluster: Cluster, piloted: Connection) -> None:
    def work(connection: Connection) -> None:
        with connection, pytest.raises(Crash):
            while True:
                connection.attempt(_FLOOD.format(count=50) + f"; {OUR_WIN}")

    for _ in range(3):
        victims = [pilots.connect(cluster, {"application_name": "victim"}) for _ in range(3)]
        workers = [threading.Thread(target=work, args=[victim]) for victim in victims]
        for worker in workers:
            worker.start()
        for _ in range(20):
            piloted.run("SELECT count(plan) FROM optimizer.plans; SELECT pg_sleep(0.02), optimizer.reset_statements()")
        piloted.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'victim'")
        for worker in workers:
            worker.join()
    assert repeat(piloted, JOIN) == JOIN_ROWS
    assert history(piloted, "calls") == [("10",)]


def test_it_survives_a_restart_unless_its_file_is_damaged(installation: Installation, tmp_path: Path,
                                                          cluster: Cluster) -> None:
    data = cluster.folder / tmp_path.name
    with running_cluster(installation, PRELOADED, data) as server:
        pilots.create_database(server)
        with pilots.connect(server, PLANTED) as connection:
            repeat(connection, JOIN)
    with running_cluster(installation, PRELOADED, data) as server, pilots.connect(server, PLANTED) as connection:
        assert "postgres (autopilot)" in connection.run(f"EXPLAIN {JOIN}").text
        assert connection.run("SELECT summary FROM optimizer.status()").text.endswith("is server-wide.")
    with open(data / "pg_stat" / "optimizer_history.stat", "r+b") as file:
        file.seek(1000)
        file.write(b"damage")
    with running_cluster(installation, PRELOADED, data) as server, pilots.connect(server) as connection:
        assert history(connection, "calls") == []
        assert "optimizer discards its history" in server.take_log()


def test_it_corrects_on_a_standby(installation: Installation) -> None:
    with running_cluster(installation, {"wal_level": "replica", "max_wal_senders": "2"}) as primary:
        pilots.create_database(primary)
        with (running_cluster(installation, {"max_wal_senders": "2", "wal_level": "replica"}, primary.back_up()) as
              standby, pilots.connect(standby, PLANTED) as connection):
            assert repeat(connection, JOIN) == JOIN_ROWS
            assert history(connection, "planner, pg_is_in_recovery()") == [("postgres", "t")]
            assert "server-wide, until the server stops" in connection.run("SELECT optimizer.status()").text


def test_auto_explain_names_the_planner(cluster: Cluster, piloted: Connection) -> None:
    piloted.run("LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0")
    cluster.take_log()
    piloted.run(OUR_WIN)
    assert "Optimizer: cascades" in cluster.take_log()


def test_observing_lets_the_check_run_real_traffic(cluster: Cluster, piloted: Connection) -> None:
    piloted.run("""CREATE SCHEMA app; CREATE TABLE app.item AS SELECT * FROM big WHERE id <= 4000; ANALYZE app.item;
      ALTER TABLE app.item ENABLE ROW LEVEL SECURITY; GRANT USAGE ON SCHEMA app TO ann; GRANT SELECT ON app.item TO ann;
      CREATE POLICY own ON app.item USING (id <= current_setting('app.most')::int);
      SELECT optimizer.reset_statements()""")
    with pilots.connect(cluster, {**_OBSERVING, "role": "ann", "search_path": "app", "app.most": "1500"}) as client:
        sql = OUR_WIN.replace("big", "item") + " AND x.kind <> $1"
        assert client.attempt_bound(sql, ["7"]).rows == [("499",)]
        assert "Optimizer" not in client.run(f"EXPLAIN {OUR_WIN.replace('big', 'item')}").text
    assert ("faster", "t", "t", "1") in _checked(piloted, "verdict, measured, same_result, calls")
    assert ("f", "t") in _checked(piloted, "measured, note ~ '^only a guess'", run=False)


def test_values_can_be_kept_out(piloted: Connection) -> None:
    piloted.run("SET optimizer.keep_values = off; SELECT optimizer.reset_statements()")
    piloted.run(f"{JOIN} WHERE a.id <> 424242")
    assert piloted.run("SELECT count(query), count(sample) FROM optimizer.statement_history()").rows == [("1", "0")]


def test_a_page_that_the_estimate_misjudges_is_measured(cluster: Cluster, piloted: Connection) -> None:
    piloted.run("""
      CREATE TABLE issue AS SELECT g AS id, g % 3 AS tenant_id, md5(g::text) AS title, g * 7 % 60001 AS updated_at
      FROM generate_series(1, 60000) g;
      ALTER TABLE issue ADD PRIMARY KEY (id); CREATE INDEX ON issue (tenant_id, updated_at DESC, id DESC);
      CREATE TABLE comment AS SELECT g AS id, g / 2 AS issue_id FROM generate_series(1, 120000) g;
      CREATE INDEX ON comment (issue_id); ANALYZE; SELECT optimizer.reset_statements()""")
    with pilots.connect(cluster, _OBSERVING) as client:
        client.attempt_bound("""SELECT issue.*, count(comment.id) FROM issue LEFT JOIN comment ON issue.id = issue_id
          WHERE tenant_id = $1 GROUP BY issue.id ORDER BY updated_at DESC, issue.id DESC LIMIT 25""", ["1"])
    assert _checked(piloted, "measured, note", run=False) == [("f", "only a guess from estimated costs: not run")]
    assert _checked(piloted, "measured, verdict, same_result") == [("t", "faster", "t")]


@pytest.mark.parametrize("condition, wrong, right", [
    ("FROM screened WHERE amount = '{}'", "5", "777"),
    ("FROM pay WHERE amount = '{}'", "5", "777"),
    ("FROM own WHERE false AND word = current_setting('{}')", "data_directory", "session_preload_libraries"),
])
def test_the_classes_confirm_no_hidden_value(piloted: Connection, condition: str, wrong: str, right: str) -> None:
    piloted.run("""CREATE TABLE pay AS SELECT id, CASE WHEN id > 30000 THEN 777 ELSE -id END::numeric amount FROM big;
                   CREATE TABLE own AS SELECT id, CASE WHEN id > 30000 THEN 'optimizer' ELSE id::text END word FROM big;
                   CREATE VIEW screened WITH (security_barrier) AS SELECT * FROM pay WHERE id < 9;
                   ALTER TABLE pay ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON pay USING (id < 9);
                   ANALYZE; SET ROLE pg_read_all_data""")
    for guess in (wrong, right):
        piloted.run(f"SELECT count(DISTINCT id) {condition.format(guess)}")
    assert history(piloted, "classes, calls", "count(DISTINCT id)") == [("1", "2")]


def test_the_classes_confirm_no_value_of_a_table_that_is_only_named(piloted: Connection) -> None:
    piloted.run("""CREATE TABLE pay AS SELECT id, CASE WHEN id > 30000 THEN 777 ELSE -id END amount FROM big;
                   ANALYZE pay; GRANT SELECT ON a TO ann; SET ROLE ann""")
    for guess in (5, 777):
        piloted.run(f"WITH unused AS (SELECT FROM pay WHERE amount = {guess}) SELECT count(DISTINCT id) FROM a")
    assert history(piloted, "classes, calls", "count(DISTINCT id)") == [("1", "2")]


def test_a_huge_parameter_is_left_out_of_the_samples(piloted: Connection) -> None:
    piloted.run("PREPARE p (bytea) AS SELECT count(*) FROM a JOIN c USING (id) WHERE a.id < length($1)")
    assert piloted.run("EXECUTE p (repeat(repeat('x', 1000), 280000)::bytea)").text == "9"
