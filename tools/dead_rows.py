"""Keeps what a rolled-back write leaves behind from slowing whichever run comes next."""

import re

from tools.connection import Connection

_TARGET = re.compile(r"(?m)^(?:\s*->  )?(?:Insert|Update|Delete|Merge) on (\S+)")


class DeadRows:
    def __init__(self, owner: Connection, writer: Connection, sql: str) -> None:
        """`owner` may vacuum the tables, and `writer` can plan the statement."""
        self._owner = owner
        self._explain = f"EXPLAIN (VERBOSE) {sql}"
        self._tables = sorted(set(_TARGET.findall(writer.attempt(self._explain).text)))

    def clear(self, next_writer: Connection) -> None:
        """Does nothing unless the statement writes."""
        if self._tables:
            self._owner.run(f"VACUUM (INDEX_CLEANUP ON, PARALLEL 0) {', '.join(self._tables)}")
            next_writer.attempt(self._explain)  # Fills the caches that VACUUM has emptied.
