"""The client and the shared set-up, on which the verdict of every other suite rests."""

from pathlib import Path

import pytest

from test.session import Session
from test.stage import Stage
from tools.cluster import PORT, Cluster
from tools.command import Failure
from tools.connection import Connection, Crash, SqlError


def test_values_stay_text(connection: Connection) -> None:
    sql = "SELECT 1.0, 1.00, true, '', NULL, '{1}'::int[]"
    assert connection.run(sql).rows == connection.attempt_bound(sql).rows == [("1.0", "1.00", "t", "", None, "{1}")]


def test_errors_and_notices_belong_to_their_request(connection: Connection) -> None:
    failed = connection.attempt("DO $$BEGIN RAISE NOTICE 'first'; RAISE 'then' USING ERRCODE = '22012'; END$$")
    assert (failed.notices, failed.outcome) == (["first"], "ERROR 22012: then")
    assert connection.run("SELECT 1").notices == []


def test_copy_gives_lines_and_takes_none(connection: Connection) -> None:
    assert connection.run("COPY (VALUES (1, 'a'), (2, NULL)) TO STDOUT").first_column == ["1\ta\n", "2\t\\N\n"]
    assert "nothing to copy" in connection.attempt("CREATE TABLE t (a int); COPY t FROM STDIN").error


def test_settings_of_a_connection_arrive_whole(cluster: Cluster) -> None:
    value = "a b\\c 'd' -c e=f"
    with cluster.connect(settings={"test.value": value}) as connection:
        assert connection.run("SHOW test.value").text == value


def test_a_refusal_is_no_crash(cluster: Cluster) -> None:
    with pytest.raises(SqlError, match="does not exist"):
        cluster.connect("absent")


def test_the_environment_leads_nowhere_else(cluster: Cluster, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "services").write_text(f"[decoy]\nhost={tmp_path}\ntarget_session_attrs=standby\n")
    # libpq never looks PGHOSTADDR up, and would refuse this one.
    for name, value in {"PGHOST": tmp_path, "PGHOSTADDR": "no address", "PGSERVICE": "decoy", "PGTZ": "Asia/Tokyo",
                        "PGSERVICEFILE": tmp_path / "services", "PGOPTIONS": "-c work_mem=77MB"}.items():
        monkeypatch.setenv(name, str(value))
    with cluster.connect() as connection:
        assert connection.run("SHOW unix_socket_directories").text == str(cluster.folder)
        assert connection.run("SELECT name FROM pg_settings WHERE source = 'client'").rows == []


def test_a_path_that_would_be_a_list_of_hosts_is_refused(tmp_path: Path) -> None:
    with pytest.raises(Failure, match="free of commas"):
        Connection(Path(f"{tmp_path}/a,{tmp_path}/.s.PGSQL.{PORT}"), {"user": "a", "database": "a"}, 1)


def test_a_hung_backend_is_killed(cluster: Cluster) -> None:
    with cluster.connect(patience=2) as connection, pytest.raises(Crash, match="hung"):
        connection.run("SELECT pg_sleep(60)")
    assert "terminated by signal 9" in cluster.recover()


def test_shared_set_up_is_made_again_after_a_crash(cluster: Cluster, stage: Stage[Session]) -> None:
    steps = ["CREATE TEMP TABLE t AS SELECT 7"]
    first = stage.after(steps).connection
    assert stage.after([*steps, "SELECT 1"]).connection is first
    first.kill_backend()
    with pytest.raises(Crash):
        first.run("TABLE t")
    cluster.recover()
    assert stage.after([*steps, "SELECT 1"]).connection.run("TABLE t").text == "7"
