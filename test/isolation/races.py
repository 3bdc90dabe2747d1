"""Which statements meet which rivals. In none of these does the stock planner's outcome depend on its plan."""

from collections.abc import Sequence
from dataclasses import dataclass

from test.isolation.arena import Rival
from test.isolation.scenes import (BIN, BIN_GONE, BIN_TOO, BOTH_KEYS, DELETE, EACH_SIDE, FILTER, HIDDEN, INHERITED,
                                   LOCKED, MATCHING, MOVED, NULLED, PARTITIONED, PLAIN, RENUMBERED, REPEATABLE,
                                   REPLACED, SECURED, SEVERAL, THERE_AND_BACK, TRIGGERED, UNDONE, UNMATCHED, VALUES,
                                   Scene)


@dataclass(frozen=True)
class Race:
    scene: Scene
    name: str
    sql: str
    rivals: Sequence[Rival]
    waits: bool  # For each of a rival's transactions, or else for none.
    from_version: int


def _races(scene: Scene, rivals: Sequence[Rival], statements: dict[str, str], waits: bool = True,
           from_version: int = 0) -> list[Race]:
    return [Race(scene, name, sql, rivals, waits, from_version) for name, sql in statements.items()]


_BY_JOIN_KEY = [FILTER, MATCHING, UNMATCHED, VALUES, DELETE]
_BY_PRIMARY_KEY = [FILTER, RENUMBERED, VALUES, DELETE]

_OPEN = "i.state = 'open'"
_BUMP = "UPDATE item i SET qty = qty + 1"
_TAGS = "FROM tag t WHERE t.bin_id = i.bin_id"
_IN_BIN = "bin b ON b.id = i.bin_id"
_HEADS = "SELECT id FROM item WHERE state = 'open' AND bin_id IN (1, 2, 3) ORDER BY qty"
_MERGE = "MERGE INTO item i USING pick p ON p.id = i.id"
_ADD = "UPDATE SET qty = qty + amount"
_ELSE_INSERT = "WHEN NOT MATCHED THEN INSERT (id, qty) VALUES (p.id + 10, amount)"

# One statement for each rewrite of writes, and a plain join of either kind.
_REWRITES = {
    "subqueries in SET": f"""UPDATE item i SET qty = qty + (SELECT count(*) {_TAGS}),
        note = note || (SELECT max(weight) {_TAGS}) WHERE {_OPEN} RETURNING *""",
    "multi-column assignment": f"""UPDATE item i SET (qty, note) = (SELECT i.qty + sum(weight), i.note || count(*)
        {_TAGS}) WHERE {_OPEN} RETURNING *""",
    "subquery in WHERE": f"{_BUMP} WHERE {_OPEN} AND qty > (SELECT min(weight) {_TAGS}) RETURNING *",
    "OR of two INs": f"""DELETE FROM item i WHERE {_OPEN} AND (bin_id IN (SELECT bin_id FROM tag)
        OR qty IN (SELECT bonus / 2 FROM bin)) RETURNING *""",
    "USING as a semi join": f"DELETE FROM item i USING tag t WHERE t.bin_id = i.bin_id AND {_OPEN} RETURNING i.*",
    "batch by key": """DELETE FROM item WHERE id IN (SELECT id FROM item WHERE state = 'open' ORDER BY qty LIMIT 3)
        RETURNING *""",
    "MERGE with conditions on the target": f"""{_MERGE} WHEN MATCHED AND {_OPEN} AND qty < 99 THEN {_ADD}
        WHEN MATCHED AND bin_id = 1 AND qty > 99 THEN DELETE""",
    "heads of queues": f"{_HEADS} LIMIT 3 FOR UPDATE",
    "UPDATE FROM": f"""UPDATE item i SET qty = qty + bonus, note = label || i::text FROM bin b
        WHERE b.id = i.bin_id AND {_OPEN} RETURNING i, b, i.tableoid::regclass""",
    "locked join": f"SELECT i, i.note, b.label FROM item i JOIN {_IN_BIN} WHERE {_OPEN} FOR UPDATE OF i",
}

_SUBQUERIES = {
    "NOT EXISTS under a folded OR": f"{_BUMP} WHERE 1 = 0 OR NOT EXISTS (SELECT {_TAGS} AND weight > 6) RETURNING *",
    "IN factored out of an OR": f"""{_BUMP} WHERE (team = 1 AND bin_id IN (SELECT bin_id FROM tag))
        OR (team = 2 AND bin_id IN (SELECT bin_id FROM tag)) RETURNING *""",
    "IN a list of VALUES": f"{_BUMP} WHERE bin_id IN (VALUES (1), (2)) RETURNING *",
    "IN within an outer join's ON": """SELECT i.id, p.amount FROM item i LEFT JOIN pick p ON p.id = i.id
        AND i.bin_id IN (SELECT bin_id FROM tag) FOR UPDATE OF i""",
    "IN": f"{_BUMP} WHERE {_OPEN} AND bin_id IN (SELECT bin_id FROM tag) RETURNING *",
    "IN over groups": f"{_BUMP} WHERE bin_id IN (SELECT bin_id FROM tag GROUP BY 1 HAVING count(*) > 1) RETURNING *",
    "EXISTS": f"DELETE FROM item i WHERE EXISTS (SELECT {_TAGS} AND weight < qty) RETURNING *",
    "EXISTS with OFFSET": f"DELETE FROM item i WHERE EXISTS (SELECT {_TAGS} OFFSET 1) RETURNING *",
    "EXISTS under OR": f"DELETE FROM item i WHERE qty > 99 OR EXISTS (SELECT {_TAGS}) RETURNING *",
    "EXISTS within EXISTS": f"""{_BUMP} WHERE EXISTS (SELECT FROM bin b WHERE b.id = i.bin_id
        AND EXISTS (SELECT FROM tag t WHERE t.bin_id = b.id)) RETURNING *""",
    "NOT EXISTS": f"{_BUMP} WHERE {_OPEN} AND NOT EXISTS (SELECT {_TAGS} AND weight > 6) RETURNING *",
    "NOT IN": "DELETE FROM item WHERE bin_id NOT IN (SELECT bin_id FROM tag WHERE weight > 6) RETURNING *",
    "ALL": f"{_BUMP} WHERE qty / 3 >= ALL (SELECT weight {_TAGS}) RETURNING *",
    "IN in SET": "UPDATE item SET note = bin_id IN (SELECT bin_id FROM tag) RETURNING *",
    "lookup in SET": "UPDATE item i SET note = (SELECT label FROM bin WHERE id = i.bin_id) RETURNING *",
    "subquery that finds a second row": f"UPDATE item i SET qty = (SELECT DISTINCT weight {_TAGS}) WHERE id = 2",
    "multi-column lookup": f"""UPDATE item i SET (qty, note) = (SELECT bonus + i.qty, label FROM bin
        WHERE id = i.bin_id) WHERE {_OPEN} RETURNING *""",
    "subquery over the target": """UPDATE item i SET qty = qty + (SELECT sum(qty) FROM item o
        WHERE o.bin_id = i.bin_id) RETURNING *""",
    "uncorrelated subqueries": """UPDATE item SET qty = qty + (SELECT max(qty) FROM item)
        WHERE bin_id = (SELECT min(bin_id) FROM tag) RETURNING *""",
    "subqueries over a CTE": """WITH sums AS MATERIALIZED (SELECT bin_id, sum(weight) AS w, count(*) AS n FROM tag
        GROUP BY 1) UPDATE item i SET qty = (SELECT w FROM sums s WHERE s.bin_id = i.bin_id),
        note = (SELECT n FROM sums s WHERE s.bin_id = i.bin_id) WHERE id IN (SELECT n FROM sums) RETURNING *""",
    "subquery in RETURNING": f"{_BUMP} WHERE {_OPEN} RETURNING id, (SELECT sum(weight) + i.qty {_TAGS})",
    "row that changes arms of an OR": """DELETE FROM item WHERE bin_id IN (SELECT id FROM bin WHERE bonus = 100)
        OR qty IN (SELECT bonus - 80 FROM bin WHERE id = 2) OR bin_id IN (SELECT amount * 9 FROM pick) RETURNING *""",
}

_JOINS = {
    "FROM as a semi join": f"{_BUMP} FROM tag t WHERE t.bin_id = i.bin_id AND {_OPEN} RETURNING i.*",
    "FROM an inequality": f"{_BUMP} FROM bin b WHERE b.id = 2 AND i.bin_id <= b.id RETURNING *",
    "FROM two tables": f"{_BUMP} FROM bin b, pick p WHERE b.id = i.bin_id AND p.amount = b.id RETURNING *",
    "FROM groups": """UPDATE item i SET qty = qty + w FROM (SELECT bin_id, sum(weight) AS w FROM tag GROUP BY 1) s
        WHERE s.bin_id = i.bin_id RETURNING i.*, s""",
    "FROM values and a function": """UPDATE item i SET qty = qty + v.n + g FROM (VALUES (1, 5), (2, 6)) v (id, n),
        generate_series(1, 3) g WHERE v.id = i.bin_id AND g = v.id RETURNING *""",
    "FROM a union": f"""{_BUMP} FROM (SELECT id, label FROM bin UNION SELECT id + 7, 'pick' FROM pick) u
        WHERE u.id = i.bin_id RETURNING *""",
    "FROM a left join": """UPDATE item i SET qty = qty + coalesce(amount, -1) FROM bin b LEFT JOIN pick p
        ON p.id = b.id WHERE b.id = i.bin_id RETURNING *""",
    "FROM itself": "UPDATE item i SET qty = i.qty + o.qty FROM item o WHERE o.id = i.id AND o.bin_id = i.bin_id",
    "through a view": "UPDATE open_item SET qty = twice WHERE bin_id IN (SELECT id FROM bin) RETURNING *",
    "through a barrier view": "DELETE FROM fenced_item i USING bin b WHERE b.id = i.bin_id RETURNING *",
    "moved to another table": f"""WITH gone AS (DELETE FROM item i USING bin b WHERE b.id = i.bin_id AND {_OPEN}
        RETURNING i.id, qty) INSERT INTO tag TABLE gone RETURNING *""",
    "unread write": f"WITH unread AS ({_BUMP} WHERE {_OPEN} AND EXISTS (SELECT {_TAGS})) SELECT sum(qty) FROM item",
    "write that reads a write": f"""WITH gone AS (DELETE FROM tag RETURNING bin_id) {_BUMP}
        WHERE {_OPEN} AND (bin_id IN (TABLE gone) OR qty < 0) RETURNING *""",
}

_LOCKS = {
    "lock": f"SELECT id, qty * 2, note FROM item i WHERE {_OPEN} AND bin_id < 3 FOR NO KEY UPDATE",
    "sorted lock": f"SELECT * FROM item i WHERE {_OPEN} ORDER BY qty FOR SHARE",
    "lock under OFFSET": f"SELECT * FROM item i WHERE {_OPEN} ORDER BY qty OFFSET 2 LIMIT 1 FOR UPDATE",
    "locked left join": f"SELECT i.*, label, b IS NULL FROM item i LEFT JOIN {_IN_BIN} FOR UPDATE OF i",
    "locked left join with a filter": f"""SELECT i.*, s.one FROM item i LEFT JOIN (SELECT id, 1 AS one FROM bin) s
        ON s.id = i.bin_id AND {_OPEN} WHERE coalesce(s.one, qty) < 25 FOR UPDATE OF i""",
    "locked left join without a match": """SELECT i.*, p.* FROM item i LEFT JOIN pick p ON p.id = i.bin_id
        FOR UPDATE OF i""",
    "locked anti join": """SELECT i.* FROM item i LEFT JOIN pick p ON p.id = i.bin_id WHERE p.id IS NULL
        FOR UPDATE OF i""",
    "locked join with repeats": "SELECT i.*, weight FROM item i JOIN tag t USING (bin_id) FOR UPDATE OF i",
    "locked lateral": f"SELECT i.*, l.* FROM item i, LATERAL (SELECT sum(weight) {_TAGS}) l FOR UPDATE OF i",
    "locked simple lateral": f"SELECT i.*, l.* FROM item i, LATERAL (SELECT weight + qty {_TAGS}) l FOR UPDATE OF i",
    "locked with IN": "SELECT * FROM item WHERE bin_id IN (SELECT bin_id FROM tag) FOR UPDATE",
    "locked with a subquery": f"SELECT id, (SELECT max(weight) + i.qty {_TAGS}) FROM item i WHERE {_OPEN} FOR UPDATE",
    "locked view": "SELECT * FROM binned_item FOR UPDATE",
    "locked barrier view": "SELECT * FROM fenced_item WHERE bin_id < 3 FOR UPDATE",
    "filter over a lock": f"SELECT * FROM (SELECT * FROM item FOR UPDATE) i WHERE {_OPEN} AND bin_id = 1",
    "groups over a lock": "SELECT bin_id, sum(qty) FROM (SELECT * FROM item FOR UPDATE) i GROUP BY 1",
    "join over a lock": f"WITH i AS (SELECT * FROM item FOR UPDATE) SELECT * FROM i JOIN {_IN_BIN} WHERE {_OPEN}",
    "lock in a lateral": f"""SELECT b.id, h.* FROM bin b, LATERAL (SELECT * FROM item i WHERE {_OPEN}
        AND bin_id = b.id ORDER BY qty DESC LIMIT 1 FOR UPDATE) h""",
}

_BY_KEY = {
    "by key": f"{_BUMP} WHERE id = 2 AND {_OPEN} RETURNING *",
    "batch update by key": f"{_BUMP} WHERE id IN (SELECT id FROM item i WHERE {_OPEN} ORDER BY qty LIMIT 3)",
    "batch by key with USING": """WITH old AS (SELECT id, qty FROM item ORDER BY qty LIMIT 3)
        DELETE FROM item i USING old WHERE old.id = i.id RETURNING *""",
    "claim of one": f"{_BUMP} WHERE id = ({_HEADS} OFFSET 1 LIMIT 1 FOR UPDATE) RETURNING *",
    "claim of several": f"""WITH next AS ({_HEADS} LIMIT 3 FOR UPDATE) {_BUMP} FROM next WHERE next.id = i.id
        RETURNING *""",
    "system columns": """SELECT id, tableoid::regclass, xmin = (SELECT xmin FROM item WHERE id = 1),
        id = 2 AND ctid = (SELECT ctid FROM item WHERE id = 2) FROM item WHERE state = 'open' FOR UPDATE""",
    "unchanged version": f"{_BUMP} WHERE xmin = (SELECT xmin FROM item WHERE id = 2) RETURNING id",
    "whole row": f"{_BUMP} FROM (SELECT id, o AS was FROM item o) s WHERE s.id = i.id AND s.was = i RETURNING *",
    "upsert": f"""INSERT INTO item AS i SELECT id, 1, amount FROM pick WHERE id < 7 ON CONFLICT (id)
        DO UPDATE SET qty = i.qty + (SELECT sum(weight) {_TAGS}) WHERE {_OPEN} RETURNING *""",
}

_MERGES = {
    "MERGE as an inner join": f"{_MERGE} WHEN MATCHED THEN {_ADD}",
    "MERGE as a left join": f"{_MERGE} WHEN MATCHED THEN {_ADD} {_ELSE_INSERT}",
    "MERGE with a filter in ON": f"{_MERGE} AND {_OPEN} WHEN MATCHED THEN DELETE {_ELSE_INSERT}",
    "MERGE that changes its action": f"""{_MERGE} WHEN MATCHED AND state = 'done' THEN DELETE
        WHEN MATCHED AND qty > 99 THEN DO NOTHING WHEN MATCHED THEN {_ADD} {_ELSE_INSERT}""",
    "MERGE with subqueries": f"""{_MERGE} WHEN MATCHED AND qty < (SELECT sum(weight) * 3 {_TAGS})
        THEN UPDATE SET (qty, note) = (SELECT i.qty + p.amount, count(*) {_TAGS})""",
    "MERGE from groups": f"""MERGE INTO item i USING (SELECT bin_id AS id, sum(weight) AS amount FROM tag GROUP BY 1) p
        ON p.id = i.id AND {_OPEN} WHEN MATCHED THEN {_ADD} {_ELSE_INSERT}""",
}

_MERGES_BY_SOURCE = {
    "MERGE as a right join": f"""{_MERGE} AND {_OPEN} WHEN MATCHED THEN {_ADD}
        WHEN NOT MATCHED BY SOURCE THEN UPDATE SET note = 'alone' RETURNING merge_action(), *""",
    "MERGE as a full join": f"""{_MERGE} AND {_OPEN} WHEN MATCHED THEN {_ADD} {_ELSE_INSERT}
        WHEN NOT MATCHED BY SOURCE AND bin_id = 1 THEN DELETE RETURNING merge_action(), *""",
    "MERGE of a row without a source": f"""{_MERGE} AND amount > 1 WHEN MATCHED THEN {_ADD}
        WHEN NOT MATCHED BY SOURCE AND {_OPEN} AND bin_id = 1 THEN DELETE RETURNING merge_action(), *""",
}

_OLD_AND_NEW = {
    "OLD and NEW": f"{_BUMP} FROM bin b WHERE b.id = i.bin_id AND {_OPEN} RETURNING old, new.qty - old.qty, label"}

_TWO_LOCKED_TABLES = {
    "two locked tables": f"SELECT * FROM item i JOIN {_IN_BIN} WHERE bonus > 0 FOR UPDATE",
    "two strengths": f"SELECT qty + bonus FROM item i JOIN {_IN_BIN} FOR UPDATE OF i FOR SHARE OF b",
    "write from a locked subquery": """UPDATE item i SET qty = qty + bonus FROM (SELECT * FROM bin WHERE id = 1
        FOR SHARE) b WHERE b.id = i.bin_id RETURNING *""",
}

_WITHOUT_WAITING = {
    "NOWAIT": f"SELECT * FROM item i JOIN {_IN_BIN} FOR UPDATE OF i NOWAIT",
    "NOWAIT short of the row": f"{_HEADS} LIMIT 1 FOR UPDATE NOWAIT",
    "SKIP LOCKED": f"SELECT * FROM item i JOIN {_IN_BIN} FOR UPDATE SKIP LOCKED",
    "heads with SKIP LOCKED": f"{_HEADS} LIMIT 2 FOR UPDATE SKIP LOCKED",
    "claim of one with SKIP LOCKED": f"""{_BUMP} WHERE id = (SELECT id FROM item i WHERE {_OPEN} AND qty > 10
        ORDER BY qty FOR UPDATE SKIP LOCKED LIMIT 1) RETURNING *""",
    "batch with SKIP LOCKED": f"DELETE FROM item WHERE id IN ({_HEADS} LIMIT 2 FOR UPDATE SKIP LOCKED) RETURNING *",
    "filter that keeps the row from a lock": "SELECT * FROM (SELECT * FROM item FOR UPDATE) i WHERE bin_id = 2",
    "lock on the other table": f"SELECT * FROM item i JOIN {_IN_BIN} FOR UPDATE OF b",
    "MERGE that passes the row by": f"{_MERGE} WHEN MATCHED AND bin_id = 2 THEN DELETE {_ELSE_INSERT}",
}

# peek() raises an error if it is shown a row that the policy hides.
_PEEKING = {
    "peek in WHERE": f"{_BUMP} WHERE peek(team) = 1 RETURNING *",
    "peek in SET": "UPDATE item SET qty = peek(team) WHERE id < 4",
    "peek in a join": "DELETE FROM item i USING bin b WHERE b.id = peek(team) RETURNING *",
    "peek in a subquery": "UPDATE item i SET (qty, note) = (SELECT bonus, label FROM bin WHERE id = peek(i.team))",
    "peek under OR": """DELETE FROM item WHERE peek(team) IN (SELECT bin_id FROM tag)
        OR id IN (SELECT id FROM pick)""",
    "peek under a lock": "SELECT peek(team), label FROM item LEFT JOIN bin b ON b.id = peek(team) FOR UPDATE OF item",
    "peek over a lock": "SELECT * FROM (SELECT * FROM item FOR UPDATE) i WHERE peek(team) = 1",
    "peek in MERGE": f"{_MERGE} AND peek(team) = 1 WHEN MATCHED AND peek(team) > 0 THEN {_ADD}",
}


def _only(*names: str) -> dict[str, str]:
    return {name: {**_REWRITES, **_BY_KEY, **_MERGES}[name] for name in names}


RACES = [
    *_races(PLAIN, [*_BY_JOIN_KEY, RENUMBERED, REPLACED, SEVERAL], {
        name: sql for name, sql in _REWRITES.items() if not name.startswith("MERGE")}),
    *_races(PLAIN, [*_BY_JOIN_KEY, RENUMBERED, REPLACED], _only("MERGE with conditions on the target")),
    *_races(PLAIN, [THERE_AND_BACK, UNDONE, LOCKED, BIN_TOO], {
        f"{name}, with other rivals": sql for name, sql in _only("UPDATE FROM", "locked join").items()}),
    *_races(PLAIN, [MATCHING, UNMATCHED, NULLED, VALUES], _SUBQUERIES),
    *_races(PLAIN, [FILTER, MATCHING, UNMATCHED, VALUES], _JOINS | _LOCKS),
    *_races(PLAIN, _BY_PRIMARY_KEY, _BY_KEY | _MERGES),
    *_races(PLAIN, _BY_PRIMARY_KEY, _MERGES_BY_SOURCE, from_version=17),
    *_races(PLAIN, _BY_JOIN_KEY, _OLD_AND_NEW, from_version=18),
    *_races(PLAIN, [MATCHING, BIN, BIN_GONE, BIN_TOO, BOTH_KEYS, EACH_SIDE], _TWO_LOCKED_TABLES),
    *_races(PLAIN, [VALUES, LOCKED], _WITHOUT_WAITING, waits=False),
    *_races(REPEATABLE, [VALUES, DELETE, UNDONE], _only("UPDATE FROM", "locked join", "MERGE as a left join")),
    *_races(PARTITIONED, [MATCHING, VALUES, MOVED], _REWRITES | _only("system columns", "MERGE as a left join")),
    *_races(PARTITIONED, [FILTER, VALUES], {"row that moves": f"""UPDATE item i SET id = i.id + 10, qty = qty + bonus
        FROM bin b WHERE b.id = i.bin_id AND {_OPEN} RETURNING *"""}),
    *_races(INHERITED, [FILTER, VALUES], _REWRITES | _only("system columns", "MERGE as a left join")),
    *_races(TRIGGERED, [FILTER, MATCHING, VALUES], _only(
        "multi-column assignment", "USING as a semi join", "UPDATE FROM", "MERGE that changes its action")),
    *_races(SECURED, [HIDDEN, VALUES], _PEEKING | _only("batch by key", "heads of queues", "USING as a semi join")),
]
