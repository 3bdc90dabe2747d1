"""The tables of the races. Each scene has the same rows in another kind of table `item`, and row 2 is contested."""

from dataclasses import dataclass, field

from test.isolation.arena import Rival
from tools.connection import Settings

# Nothing is analyzed, so the planners expect tables of ten pages.
COMMON = """
CREATE TABLE bin (id int PRIMARY KEY, label text, bonus int);
CREATE TABLE tag (bin_id int, weight int);
CREATE TABLE pick (id int PRIMARY KEY, amount int);
INSERT INTO tag VALUES (1, 5), (1, 5), (2, 7), (2, 8);
INSERT INTO pick VALUES (2, 1), (3, 2), (7, 3), (8, 4)"""

VIEWS = """
CREATE INDEX ON item (bin_id, qty) WHERE state = 'open';
CREATE VIEW open_item AS SELECT note, qty * 2 AS twice, qty, bin_id, id FROM item WHERE state = 'open';
CREATE VIEW fenced_item WITH (security_barrier) AS SELECT * FROM item WHERE state = 'open';
CREATE VIEW binned_item AS SELECT i.id, i.qty, i.note, b.label FROM item i JOIN bin b ON b.id = i.bin_id"""

_COLUMNS = "id int NOT NULL, bin_id int, qty int, state text, note text, team int"
_SHUFFLED = "team int, note text, gone int, state text, qty int, bin_id int, id int NOT NULL"
_ROWS = """(VALUES (1, 1, 10, 'open', 'a', 1), (2, 1, 20, 'open', 'b', 1), (3, 2, 30, 'open', 'c', 1),
    (4, 2, 40, 'done', 'd', 1), (5, 3, 50, 'open', 'e', 1), (6, NULL, 60, 'open', 'f', 1)) r (id)"""
_PLAIN = f"CREATE TABLE item ({_COLUMNS}, PRIMARY KEY (id))"
_FILL = f"INSERT INTO item SELECT * FROM {_ROWS}"


def _sets(assignments: str, row: int = 2) -> str:
    return f"UPDATE item SET {assignments} WHERE id = {row}"


FILTER = Rival("changes the filter's column", [_sets("state = 'done'")])
MATCHING = Rival("changes the join key to another that matches", [_sets("bin_id = 2")])
UNMATCHED = Rival("changes the join key to one without a match", [_sets("bin_id = 9")])
NULLED = Rival("changes the join key to NULL", [_sets("bin_id = NULL")])
VALUES = Rival("changes other columns", [_sets("note = 'theirs', qty = qty + 100")])
DELETE = Rival("deletes the row", ["DELETE FROM item WHERE id = 2"])
RENUMBERED = Rival("changes the primary key", [_sets("id = 7")])
REPLACED = Rival("replaces the row", ["DELETE FROM item WHERE id = 2; INSERT INTO item VALUES (2, 1, 21, 'open')"])
THERE_AND_BACK = Rival("changes the row twice", [_sets("state = 'done'") + ";" + _sets("state = 'open', qty = 21")])
UNDONE = Rival("rolls back", [_sets("state = 'done'")], "ROLLBACK")
LOCKED = Rival("only locks the row", ["SELECT FROM item WHERE id = 2 FOR UPDATE"])
MOVED = Rival("moves the row to another partition", [_sets("id = 0")])
HIDDEN = Rival("changes the policy's column", [_sets("team = 0")])
SEVERAL = Rival("is three transactions", [_sets("qty = 11", 1), _sets("state = 'done'"), _sets("note = 'theirs'", 3)])
BIN_TOO = Rival("changes the row and its bin", [_sets("qty = 21") + "; UPDATE bin SET bonus = 0 WHERE id = 1"])
BIN = Rival("changes the bin", ["UPDATE bin SET bonus = 0, label = 'theirs' WHERE id = 1"])
BIN_GONE = Rival("deletes the bin", ["DELETE FROM bin WHERE id = 1"])
BOTH_KEYS = Rival("changes both sides of the join", [_sets("bin_id = 8") + "; UPDATE bin SET id = 8 WHERE id = 1"])
EACH_SIDE = Rival("is one transaction for each table", [_sets("qty = 21"), "UPDATE bin SET bonus = 7 WHERE id = 1"])


@dataclass(frozen=True)
class Scene:
    name: str
    schema: str
    fill: str = _FILL
    settings: Settings = field(default_factory=dict[str, str])  # Of the raced statement.

    @property
    def reset(self) -> str:
        return (f"SET LOCAL session_replication_role = replica; DELETE FROM item; DELETE FROM bin; {self.fill};"
                "INSERT INTO bin VALUES (1, 'one', 100), (2, 'two', 200), (3, 'three', 300)")


PLAIN = Scene("plain", _PLAIN)

REPEATABLE = Scene("repeatable read", _PLAIN, settings={"transaction_isolation": "repeatable read"})

PARTITIONED = Scene("partitioned", f"""
CREATE TABLE item ({_COLUMNS}, PRIMARY KEY (id)) PARTITION BY RANGE (id);
CREATE TABLE item_low PARTITION OF item FOR VALUES FROM (0) TO (2);
CREATE TABLE item_mid ({_SHUFFLED});
ALTER TABLE item_mid DROP COLUMN gone;
ALTER TABLE item ATTACH PARTITION item_mid FOR VALUES FROM (2) TO (8);
CREATE TABLE item_high PARTITION OF item DEFAULT""")

INHERITED = Scene("inherited", f"""{_PLAIN};
CREATE TABLE item_child (extra text DEFAULT 'x', {_SHUFFLED});
ALTER TABLE item_child DROP COLUMN gone, INHERIT item""", f"""{_FILL} WHERE id % 2 = 1;
INSERT INTO item_child (id, bin_id, qty, state, note, team) SELECT * FROM {_ROWS} WHERE id % 2 = 0""")

TRIGGERED = Scene("triggered", f"""{_PLAIN};
CREATE TABLE fired (what text);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF current_setting('optimizer.bypass', true) = 'off' THEN  -- Not for the rival.
    INSERT INTO fired VALUES (concat_ws(' ', TG_WHEN, TG_OP, OLD, NEW));
    NEW.note := NEW.note || '+';
  END IF;
  RETURN CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END;
END $$;
CREATE TRIGGER earlier BEFORE INSERT OR UPDATE OR DELETE ON item FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER later AFTER INSERT OR UPDATE OR DELETE ON item FOR EACH ROW EXECUTE FUNCTION note()""")

SECURED = Scene("secured", f"""{_PLAIN};
CREATE TABLE member AS SELECT 1 AS team;
ALTER TABLE item ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON item USING (team IN (SELECT team FROM member)) WITH CHECK (true);
CREATE FUNCTION peek(team int) RETURNS int STABLE LANGUAGE plpgsql COST 0.001 AS $$
BEGIN
  IF team = 0 THEN RAISE 'a hidden row was shown'; END IF;
  RETURN team;
END $$;
DROP ROLE IF EXISTS tenant; CREATE ROLE tenant; GRANT ALL ON ALL TABLES IN SCHEMA public TO tenant""",
                settings={"role": "tenant"})
