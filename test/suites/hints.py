"""Each hint gives the plan that it asks for or says why not, and the rows stay the stock planner's."""

import json
import re
from collections.abc import Iterator

import pytest

from test.differential import assert_same_rows
from test.session import Session
from test.stage import Stage
from tools.connection import Connection, literal
from tools.planners import STOCK, run_and_undo

_SETUP = [
    """CREATE TABLE dock AS SELECT g AS id, g % 5 AS zone FROM generate_series(1, 50) g;
       CREATE TABLE ship AS SELECT g AS id, 1 + g % 50 AS dock_id, g % 700 AS tons FROM generate_series(1, 5000) g;
       CREATE TABLE crate AS SELECT g AS id, 1 + g % 5000 AS ship_id, g % 9 AS kind FROM generate_series(1, 20000) g;
       CREATE TABLE "Crew ""A"" list" AS SELECT g AS ship_id FROM generate_series(1, 30) g;
       ALTER TABLE dock ADD PRIMARY KEY (id); ALTER TABLE ship ADD PRIMARY KEY (id);
       ALTER TABLE crate ADD PRIMARY KEY (id); CREATE INDEX by_ship ON crate (ship_id);
       CREATE INDEX by_dock ON ship (dock_id); CREATE INDEX by_tons ON ship (tons);
       CREATE TABLE log (day int, ship_id int) PARTITION BY RANGE (day);
       CREATE TABLE log_1 PARTITION OF log FOR VALUES FROM (0) TO (10);
       CREATE TABLE log_2 PARTITION OF log FOR VALUES FROM (10) TO (20);
       INSERT INTO log SELECT g % 20, g FROM generate_series(1, 2000) g; CREATE INDEX log_ship ON log (ship_id);
       CREATE VIEW heavy AS SELECT dock_id, count(*) FROM ship WHERE tons > 600 GROUP BY dock_id""",
    "VACUUM ANALYZE",
    "SET optimizer.bypass = on; SET optimizer.on_fallback = silent",
]
_ONE = "SELECT s.id FROM ship s WHERE s.id = 7"
_MOST = "SELECT * FROM ship s WHERE s.tons > 5 AND s.dock_id > 1"
_TWO = "SELECT s.tons, d.zone FROM ship s JOIN dock d ON d.id = s.dock_id"
_THREE = "SELECT c.kind, d.zone FROM crate c JOIN ship s ON s.id = c.ship_id JOIN dock d ON d.id = s.dock_id"
_FIVE = (f"{_THREE} JOIN log l ON l.ship_id = s.id JOIN dock e ON e.id = c.kind")
_LEFT = "SELECT d.id, s.id FROM dock d LEFT JOIN ship s ON s.dock_id = d.id"
_SEMI = "SELECT d.id FROM dock d WHERE EXISTS (SELECT FROM ship s WHERE s.dock_id = d.id AND s.tons > 690)"
_COUNTED = "SELECT d.zone, count(*) FROM ship s JOIN dock d ON d.id = s.dock_id GROUP BY d.zone"


@pytest.fixture
def connection(stage: Stage[Session]) -> Iterator[Connection]:
    connection = stage.after(_SETUP).connection
    connection.run("BEGIN")
    yield connection
    connection.run("ROLLBACK; DEALLOCATE ALL")


def _explain(connection: Connection, sql: str) -> str:
    return connection.run(f"EXPLAIN (COSTS OFF) {sql}").text


def _reports(plan: str) -> list[str]:
    return re.findall(r"(?m)^Hint \d+: (.*)$", plan)


def _nodes(plan: str) -> str:
    return plan.partition("\nOptimizer: ")[0]


def _hinted(connection: Connection, hints: str, sql: str) -> str:
    """Checks the rows, and returns the plan."""
    assert_same_rows(run_and_undo(connection, sql, STOCK), connection.attempt(f"/*+ {hints} */ {sql}"))
    return _explain(connection, f"/*+ {hints} */ {sql}")


@pytest.mark.parametrize("hints, sql, wanted", [
    ("SeqScan(s)", _ONE, "Seq Scan on ship"),
    ("BatchScan(s)", _ONE.replace("s.id F", "sum(s.tons) F"), "Batch Scan"),
    ("IndexScan(s)", _ONE, "Index Scan using ship_pkey"),
    ("BitmapScan(s)", _ONE, "Bitmap Index Scan on ship_pkey"),
    ("NoIndexScan(s) NoBitmapScan(s) NoBatchScan(s)", _ONE, "Seq Scan on ship"),
    ("IndexScan(s by_tons)", _MOST, "Index Scan using by_tons"),
    ("IndexScan(s by_dock)", _MOST, "Index Scan using by_dock"),
    ("BitmapScan(s by_dock)", _MOST, "Bitmap Index Scan on by_dock"),
    ("NoSeqScan(s) DisableIndex(s by_tons)", _MOST, "by_dock"),
    ("NoSeqScan(s) DisableIndex(s by_dock)", _MOST, "by_tons"),
    ("IndexOnlyScan(s)", "SELECT tons FROM ship s", "Index Only Scan using by_tons"),
    ("TidScan(s)", "SELECT id FROM ship s WHERE ctid > '(0,1)' AND id = 7", "Tid Range Scan"),
    ("IndexScan(l log_ship)", "SELECT * FROM log l WHERE ship_id > 0",
     "Index Scan using log_1.*Index Scan using log_2"),
    ("Set(enable_seqscan off) SeqScan(s) NoBatchScan(s)", _ONE, "Seq Scan on ship s\n  Filter"),
    ("IndexScan(s)", "DELETE FROM ship s WHERE tons > 5", "Index Scan using by_tons"),
    ("NestLoop(s d)", _TWO, "^Nested Loop"),
    ("Memoize(s d)", _TWO, "Memoize"),
    ("NestLoop(s d) NoMemoize(s d) Leading((s d))", _TWO, "^Nested Loop(?!.*Memoize\n).*on ship.*on dock"),
    ("MergeJoin(s d)", _TWO, "^Merge Join"),
    ("NoHashJoin(s d) NoNestLoop(s d)", _TWO, "^Merge Join"),
    ("HashJoin(s d) NoBatchHashJoin(s d) Leading((d s))", _TWO, "^Hash Join.*on dock.*Hash\n.*on ship"),
    ("BatchHashJoin(s d)", f"{_TWO} WHERE s.id = 7", "Batch Hash Join"),
    ("Set(enable_mergejoin off) MergeJoin(s d)", _TWO, "^Merge Join"),
    ("MergeJoin(s d)", "SELECT 1 FROM ship s JOIN dock d ON d.id + 1 = s.tons + 2", "^Merge Join"),
    ("HashJoin(d s) NoBatchHashJoin(d s) Leading((s d))", _LEFT, "^Hash Right Join"),
    ("NestLoop(d s) Leading((s d))", _SEMI, "^Nested Loop.*Aggregate.*on ship.*on dock"),
    ("Leading(((d s) c))", _THREE, "on dock.*on ship.*on crate"),
    ("Leading((d (c s)))", _THREE, "on dock.*on crate.*on ship"),
    ("Leading(((c (d e)) (l s)))", f"{_FIVE} WHERE c.id < 99", "on crate.*on dock d.*on dock e.*on log.*on ship"),
    ("Leading(c d s) MergeJoin(c d s)", f"{_THREE} WHERE c.id < 99", "^Merge Join.*Nested Loop"),
    ("MergeJoin(c s) NestLoop(c s d) HashJoin(c s d l)", _FIVE, "Hash Join.*Nested Loop.*Merge Join"),
    ("MergeJoin(h d)", "SELECT * FROM heavy h JOIN dock d ON d.id = h.dock_id", "^Merge Join"),
    ("SeqScan(ship#2)", "SELECT id FROM ship WHERE id = 7 UNION ALL SELECT id FROM ship WHERE id = 8",
     "Index Only Scan.*(Seq|Batch) Scan"),
    ('MergeJoin("Crew ""A"" list" S)', 'SELECT 1 FROM "Crew ""A"" list" JOIN ship s ON s.id = ship_id', "^Merge Join"),
    ("Parallel(s 3 hard)", _MOST, "Workers Planned: 3"),
    ("Set(parallel_setup_cost 0) Set(parallel_tuple_cost 0) Set(min_parallel_table_scan_size 0) Parallel(c 4)",
     "SELECT sum(kind) FROM crate c WHERE id::text LIKE '%7'", "Workers Planned: 4"),
    ("Set(parallel_setup_cost 0) Set(parallel_tuple_cost 0) Set(min_parallel_table_scan_size 0) Parallel(c 0)",
     "SELECT sum(kind) FROM crate c WHERE id::text LIKE '%7'", "^(?!.*Gather)"),
    ("Rule(AggregateBelowJoin)", f"{_COUNTED} HAVING min(s.id) > 0", "Join.*Partial"),
    ("NoRule(ExistsToApply)", _SEMI, "SubPlan"),
    ("Plan(MergeJoin(Sort(SeqScan(s)) IndexScan(d dock_pkey)))", _TWO, "^Merge Join.*Sort.*Seq Scan.*dock_pkey"),
    ("Plan(BitmapAndScan(s by_dock by_tons))", _MOST, "BitmapAnd.*by_dock.*by_tons"),
    ("Plan(SeqScan(l IndexScan(log_2 log_ship)))", "SELECT * FROM log l WHERE ship_id > 0",
     "Seq Scan on log_1.*Index Scan using log_2"),
    ("mergeJOIN\n(\tS ,d\r\n)", _TWO, "^Merge Join"),
])
def test_a_hint_is_used(connection: Connection, hints: str, sql: str, wanted: str) -> None:
    plan = _hinted(connection, hints, sql)
    assert all(report.endswith(") used") for report in _reports(plan)) and _reports(plan), plan
    assert re.search(wanted, plan, re.DOTALL) and "Optimizer: cascades" in plan, plan


@pytest.mark.parametrize("hint, sql, reason", [
    ("SeqScan(x)", _TWO, 'the plan reads no table called "x"'),
    ("SeqScan(ship)", _TWO, 'the plan reads no table called "ship"'),
    ("SeqScan(s#2)", _TWO, 'the plan reads no table called "s" that many times'),
    ("IndexScan(s nothing)", _TWO, "the table has no such index that this method can use"),
    ("IndexScan(s by_tons)", _TWO, "the table has no such index that this method can use"),
    ("TidScan(s)", _TWO, "the table cannot be read by this method"),
    ("NoSeqScan(l)", "SELECT day FROM log l JOIN dock d ON d.id = l.day", "no other method is possible"),
    ("HashJoin(s d)", "SELECT 1 FROM ship s JOIN dock d ON d.id > s.tons", "no plan joins just these tables by"),
    ("Leading(s e)", f"{_LEFT} LEFT JOIN dock e ON e.zone = d.zone", "the tables cannot be joined in this order"),
    ("Parallel(s 2 hard)", f"{_MOST} FOR UPDATE", "no plan reads the table in parallel"),
    ("Rule(InlineCte)", _TWO, "the rule does not apply to the statement"),
    ("Rule(InlineCt)", _TWO, 'no rule or rule class is named "InlineCt". Did you mean "InlineCte"?'),
    ("NoRule(EnumerateJoins)", _TWO, 'rule "EnumerateJoins" cannot be disabled'),
    ("Set(work_mem lots)", _TWO, 'invalid value for parameter "work_mem": "lots"'),
    ("Set(nothing 1)", _TWO, 'there is no setting called "nothing"'),
    ("Set(TimeZone UTC)", _TWO, "a hint can change only the settings that choose among plans"),
    ("Set(optimizer.trust_foreign_keys on)", _TWO, "a hint can change only the settings that choose among plans"),
    ("Plan(HashJoin(SeqScan(s) TidScan(d)))", _TWO, "no plan of the statement has its TidScan(d)"),
    ("Plan(SeqScan(s) SeqScan(d))", _TWO, "it takes one plan"),
    ("FastScan(s)", _TWO, "no hint has this name"),
    ("HashJoin(s)", _TWO, "it takes two or more tables"),
    ("HashJoin(s S)", _TWO, "it names a table twice"),
    ("NoSeqScan(s by_tons)", _TWO, "it takes just one table"),
    ("Leading((s d s))", _TWO, "each pair of parentheses holds an outer and an inner side"),
    ("Rows(s d 10)", _TWO, "it takes tables, and then #, +, - or * with a number"),
    ("Rows(s d #nan)", _TWO, "it takes tables, and then #, +, - or * with a number"),
    ("Parallel(s 2000)", _TWO, "the workers are a whole number from 0 to 1024"),
    ("SeqScan(s", _TWO, "a parenthesis is not closed"),
    ('SeqScan("s)', _TWO, "a double quote is not closed"),
    ("SeqScan", _TWO, "a hint's name is followed by its arguments in parentheses"),
    pytest.param("Leading" + "(" * 300, _TWO, "parentheses nest more than 256 deep", id="deep"),
    pytest.param("SeqScan(s)" + " " * 270_000, _TWO, "the hints are longer than 262,144 bytes", id="long"),
])
def test_a_bad_hint_is_reported_and_changes_nothing(connection: Connection, hint: str, sql: str, reason: str) -> None:
    connection.run("SET LOCAL optimizer.bypass = off")
    plan = _hinted(connection, hint, sql)
    (report,) = _reports(plan)
    assert re.search(r" not used, at line 1, column \d+ of the statement: " + re.escape(reason), report), plan
    assert _nodes(plan) == _nodes(_explain(connection, sql))
    (warning,) = connection.run(f"/*+ {hint} */ {sql}").notices
    assert re.fullmatch(r"hint .* is not used", warning)


def test_the_other_hints_hold_beside_a_bad_one(connection: Connection) -> None:
    plan = connection.run(f"EXPLAIN /*+ Oops(s)\n  MergeJoin(s d) TidScan(d)\n) */ {_TWO}").text
    assert plan.startswith("Merge Join")
    assert [report.partition(" of the")[0] for report in _reports(plan)] == [
        "Oops(s) not used, at line 1, column 13", "MergeJoin(s d) used", "TidScan(d) not used, at line 2, column 18",
        ") not used, at line 3, column 1"]


def test_too_many_hints(connection: Connection) -> None:
    for hints in ("SeqScan(s) " * 600, "SeqScan(s) */ /*+ " * 600):
        reports = _reports(_hinted(connection, hints, _ONE))
        assert len(reports) == 501 and reports[-1].endswith("there are more than 500 hints, and the rest are not read")


@pytest.mark.parametrize("earlier, later", [
    ("SeqScan(s)", "IndexScan(s)"), ("HashJoin(s d)", "MergeJoin(d s)"), ("HashJoin(s d)", "NoHashJoin(s d)"),
    ("HashJoin(s d)", "HashJoin(s c)"), ("Leading(s d c)", "Leading((c s))"), ("Rows(s d #1)", "Rows(d s #2)"),
    ("Set(work_mem 1MB)", "Set(WORK_MEM 2MB)"), ("Rule(CommuteJoin)", "NoRule(CommuteJoin)")])
def test_the_later_of_two_wins(connection: Connection, earlier: str, later: str) -> None:
    first, second = _reports(_hinted(connection, f"{earlier} {later}", _THREE))
    assert first.endswith(f"it conflicts with the later {later}") and second == f"{later} used"


@pytest.mark.parametrize("hints, sql, rows", [
    ("Rows(s d #77)", _TWO, 77), ("Rows(s d +10)", _TWO, 5010), ("Rows(s d -9999)", _TWO, 1),
    ("Rows(s d *0.1)", _TWO, 500), ("Rows(s d *0.1)", _THREE, 2000), ("Rows(s d *0.1) Rows(c s d #9)", _THREE, 9),
    ("Rows(s #3)", _MOST, 3), ("Rows(s d #8)", _TWO.replace("JOIN", "FULL JOIN"), 8)])
def test_rows(connection: Connection, hints: str, sql: str, rows: int) -> None:
    plan = connection.run(f"EXPLAIN /*+ {hints} */ {sql}").text
    assert f" rows={rows} " in plan.partition("\n")[0] and "not used" not in plan, plan


@pytest.mark.parametrize("sql, is_hinted", [
    ("SELECT /*+ SeqScan(s) */ id FROM ship s WHERE id = 7", True),
    ("SELECT id FROM ship s WHERE id = 7 /*+SeqScan(s)*/;", True),
    ("SELECT 'it''s', E'\\'', $x$ $$ $x$ AS a$b$ /* ' /* */ */ /*+ SeqScan(s) */ FROM ship s WHERE id = 7", True),
    ("SELECT '\\' /*+ SeqScan(s) */ FROM ship s WHERE id = 7", True),
    ("SELECT '/*+ SeqScan(s) */' FROM ship s WHERE id = 7", False),
    ("SELECT E'a'\n'\\' /*+ SeqScan(s) */' FROM ship s WHERE id = 7", False),
    ("SELECT $x$ $$ /*+ SeqScan(s) */ $x$ FROM ship s WHERE id = 7", False),
    ('SELECT id AS "/*+ SeqScan(s) */" FROM ship s WHERE id = 7', False),
    ("SELECT id -- /*+ SeqScan(s) */\nFROM ship s WHERE id = 7", False),
    ("SELECT /* /*+ SeqScan(s) */ */ /* + SeqScan(s) */ id FROM ship s WHERE id = 7", False)])
def test_where_a_comment_counts(connection: Connection, sql: str, is_hinted: bool) -> None:
    plan = _explain(connection, sql)
    assert (_reports(plan), "Index" in plan) == ((["SeqScan(s) used"], False) if is_hinted else ([], True)), plan


def test_each_statement_of_a_text_has_its_own_hints(connection: Connection) -> None:
    sent = connection.run(f"/*+ First(s) */ {_ONE}; {_ONE}; /*+ Third(s) */ {_ONE}; EXPLAIN {_ONE} /*+ Fourth(s) */")
    assert sent.notices == [f"hint {name}(s) is not used" for name in ("First", "Third", "Fourth")]


def test_hints_in_functions_and_cursors(connection: Connection) -> None:
    connection.run("""CREATE FUNCTION in_sql() RETURNS int LANGUAGE sql
        AS 'SELECT 1; SELECT /*+ A(s) */ max(id) FROM ship';
        CREATE FUNCTION in_pl() RETURNS int LANGUAGE plpgsql
        AS 'BEGIN RETURN (SELECT /*+ B(s) */ max(id) FROM ship); END'""")
    for sql, name in (("SELECT in_sql()", "A"), ("SELECT in_pl()", "B"),
                      (f"DECLARE c CURSOR FOR /*+ C(s) */ {_ONE}", "C")):
        assert connection.run(sql).notices == [f"hint {name}(s) is not used"]


def test_the_setting(connection: Connection) -> None:
    connection.run(f"PREPARE cached AS {_TWO}; EXECUTE cached; SET LOCAL optimizer.hints = 'MergeJoin(s d)'")
    assert _explain(connection, "EXECUTE cached").startswith("Merge Join")
    assert _explain(connection, f"/*+ NestLoop(s d) */ {_TWO}").startswith("Nested Loop"), "a comment comes later"
    other = connection.run("EXPLAIN SELECT * FROM crate WHERE id = 1")
    assert "postgres (simple" in other.text and 'has no table called "s"' in other.text and not other.notices
    assert connection.attempt("SET optimizer.hints = 'SeqScan(s) Oops(s)'").error == \
        'invalid value for parameter "optimizer.hints"'


def test_set_lasts_for_planning_and_obeys_rights(connection: Connection) -> None:
    hinted = "/*+ Set(work_mem 77kB) Set(optimizer.memory_limit 1GB) */ SELECT current_setting('work_mem') FROM dock"
    assert set(connection.run(hinted).first_column) == {"4MB"}
    assert "not used" not in _explain(connection, hinted)
    connection.run("SET LOCAL role = pg_read_all_data")
    mine, theirs = _reports(_explain(connection, hinted))
    assert mine.endswith(") used") and theirs.endswith('permission denied to set parameter "optimizer.memory_limit"')
    connection.run("RESET role; GRANT SET ON PARAMETER optimizer.memory_limit TO pg_read_all_data;"
                   " SET LOCAL role = pg_read_all_data")
    assert "not used" not in _explain(connection, hinted)


def test_set_ends_with_an_error(connection: Connection) -> None:
    assert run_and_undo(connection, "/*+ Set(work_mem 77kB) */ SELECT 1 / 0", {}).sqlstate == "22012"
    assert connection.run("SHOW work_mem").text == "4MB"


def test_after_a_fallback_only_set_is_used(connection: Connection) -> None:
    connection.run(f"SELECT optimizer.use_stock_planner({literal(_TWO)})")
    plan = _hinted(connection, "Set(enable_hashjoin off) SeqScan(d)", _TWO)
    setting, scan = _reports(plan)
    assert "Hash Join" not in plan and setting.endswith(") used")
    assert scan.endswith("the stock planner has planned the statement")


def test_a_hinted_generic_plan_has_no_variants(connection: Connection) -> None:
    connection.run("SET LOCAL plan_cache_mode = force_generic_plan; PREPARE optional (int) AS"
                   " /*+ SeqScan(c) */ SELECT count(*) FROM crate c WHERE $1 IS NULL OR ship_id = $1")
    for value in ("7", "NULL"):
        plan = _explain(connection, f"EXECUTE optional ({value})")
        assert "$1 IS NULL" in plan and _reports(plan) == ["SeqScan(c) used"], plan


def test_the_diagnostics_see_hints(connection: Connection) -> None:
    sql = literal(f"/*+ TidScan(s) MergeJoin(s d) */ {_TWO}")
    assert "merge: inner-join" in connection.run(f"SELECT optimizer.physical_plan({sql})").text
    assert "ImplementMergeJoin" in connection.run(f"SELECT rule FROM optimizer.trace({sql}) WHERE in_plan").first_column
    assert "MergeJoin(" in connection.run(f"SELECT optimizer.plan_hints({sql})").text


def test_other_formats_of_explain(connection: Connection) -> None:
    if int(connection.run("SHOW server_version_num").text) < 180000:
        pytest.skip("only the text format has our lines before PostgreSQL 18")
    (plan,) = json.loads(connection.run(f"EXPLAIN (FORMAT JSON) /*+ SeqScan(s) SeqScan(d) */ {_TWO}").text)
    assert (plan["Hint 1"], plan["Hint 2"]) == ("SeqScan(s) used", "SeqScan(d) used")
