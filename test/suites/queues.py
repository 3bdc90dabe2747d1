"""Workers that drain a queue with SKIP LOCKED take each job exactly once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from test.session import Session
from tools.planners import OURS, STRICT, VERIFY, chaos, require_optimizer, set_statements

_WORKERS = 8
_JOBS = 160
_BATCH = 3

_SCHEMA = f"""
CREATE TABLE lane (id int PRIMARY KEY, is_served boolean);
CREATE TABLE job (id int PRIMARY KEY, lane_id int NOT NULL, urgency int NOT NULL, is_taken boolean DEFAULT false);
INSERT INTO lane SELECT g, g < 3 FROM generate_series(0, 3) g;
INSERT INTO job SELECT g, g % 4, g * 7 % 11 FROM generate_series(1, {_JOBS}) g;
CREATE INDEX ON job (lane_id, urgency DESC, id) WHERE NOT is_taken"""

_WAITING = "SELECT id FROM job WHERE NOT is_taken AND lane_id = ANY ('{0,1,2}') ORDER BY urgency DESC, id"
_NEXT = f"{_WAITING} LIMIT {_BATCH} FOR UPDATE SKIP LOCKED"
_TAKE = "UPDATE job j SET is_taken = true"
_CLAIMS = {
    "one by key": f"{_TAKE} WHERE id = ({_WAITING} FOR UPDATE SKIP LOCKED LIMIT 1) RETURNING id",
    "CTE": f"WITH next AS ({_NEXT}) {_TAKE} FROM next WHERE next.id = j.id RETURNING j.id",
    "IN": f"DELETE FROM job WHERE id IN ({_NEXT}) RETURNING id",
    "array": f"{_TAKE} WHERE id = ANY (ARRAY({_NEXT})) RETURNING id",
    "lanes from a table": f"""WITH next AS (SELECT job.id FROM job JOIN lane l ON l.id = lane_id
        WHERE is_served AND NOT is_taken ORDER BY urgency DESC, job.id LIMIT {_BATCH} FOR UPDATE OF job SKIP LOCKED)
        DELETE FROM job USING next WHERE next.id = job.id RETURNING job.id""",
    "one from each lane": f"""WITH next AS (SELECT h.id FROM lane l, LATERAL (SELECT id FROM job WHERE lane_id = l.id
        AND NOT is_taken ORDER BY urgency DESC, id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) h WHERE is_served)
        {_TAKE} FROM next WHERE next.id = j.id RETURNING j.id""",
}


@pytest.mark.parametrize("claim", _CLAIMS.values(), ids=list(_CLAIMS))
def test_each_job_is_taken_once(session: Session, claim: str) -> None:
    session.require(_SCHEMA)
    everyone_holds_jobs = threading.Barrier(_WORKERS, timeout=60)

    def work(number: int) -> list[list[str]]:
        with session.another_connection() as connection:
            settings = {**(chaos(number) if number % 2 else OURS), **STRICT, **VERIFY}
            try:
                connection.run("LOAD 'optimizer';" + set_statements(settings))
                require_optimizer(connection)
                batches = [connection.run(f"BEGIN; {claim}").first_column]
            finally:
                everyone_holds_jobs.wait()
            while batches[-1]:
                connection.run("COMMIT")
                batches.append(connection.run(f"BEGIN; {claim}").first_column)
            return batches

    with ThreadPoolExecutor(_WORKERS) as pool:
        claimed = list(pool.map(work, range(_WORKERS)))
    assert all(batches[0] for batches in claimed), "a worker found every job locked"
    assert max(len(batch) for batches in claimed for batch in batches) <= _BATCH
    taken = sorted(int(job) for batches in claimed for batch in batches for job in batch)
    assert taken == [job for job in range(1, _JOBS + 1) if job % 4 < 3]
