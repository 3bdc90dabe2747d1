"""Old snapshots: a round may run in one transaction, whose rows break the constraints that its tables have by then."""

from test.fuzz.dice import Dice
from test.fuzz.schema import CHECKS, Schema

_SAME_DATABASE = """format('host=%s port=%s dbname=%s user=%s', current_setting('unix_socket_directories'),
                           current_setting('port'), current_database(), current_user)"""
_IGNORING_FOREIGN_KEYS = "SET session_replication_role = replica"  # They still hold for the snapshot's rows.


def old_snapshot(dice: Dice, schema: Schema) -> list[str]:
    """Statements that leave a transaction open. Drops from the schema the keys that its snapshot sees twice."""
    theirs, ours = [], []
    for table, relation in schema.plain_tables.items():
        change = dice.pick(["key inserted again", "new key", "new check"])
        if change == "key inserted again":
            rows = f"{table} WHERE id = {dice.between(1, 4)}"
            theirs.append(f"DELETE FROM {rows}")
            ours.append(f"INSERT INTO {table} SELECT * FROM {rows}")
            relation.keys.clear()
        elif change == "new key":
            key = dice.pick(["a", "b", "r"])
            theirs += [f"DELETE FROM {table} x USING {table} y WHERE x.{key} = y.{key} AND y.ctid < x.ctid",
                       f"ALTER TABLE {table} ADD UNIQUE ({key})"]
        else:
            check = dice.pick(CHECKS)
            theirs += [f"DELETE FROM {table} WHERE NOT ({check})", f"ALTER TABLE {table} ADD CHECK ({check})"]
    return ["CREATE EXTENSION dblink; COMMIT; BEGIN ISOLATION LEVEL REPEATABLE READ;"
            f" SELECT dblink_exec({_SAME_DATABASE}, $${'; '.join([_IGNORING_FOREIGN_KEYS, *theirs])}$$)",
            *(f"{_IGNORING_FOREIGN_KEYS}; {insert}; RESET session_replication_role" for insert in ours)]
