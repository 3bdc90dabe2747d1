"""Queries whose function runs statements of its own, which are then planned in the middle of a parallel query."""

from test.differential import FREE_PARALLELISM
from test.fuzz.syntax import Node, sql
from test.fuzz.tuned import Shapes
from tools.connection import Settings


class FunctionStatements(Shapes):
    def definition(self) -> str:
        body = (f"SELECT count(*) FROM {self._table()} x JOIN {self._table()} y ON {self._column('y')} = x.id"
                f" WHERE (wanted IS NULL OR {self._column('x')} = wanted)")
        return ("CREATE FUNCTION tally(wanted bigint) RETURNS bigint STABLE PARALLEL SAFE COST 1000 LANGUAGE plpgsql"
                f" AS $$BEGIN RETURN ({body}); END$$")

    def query(self) -> Node:
        call = f"tally({self._column('x')})"
        return sql(f"SELECT x.id, {call} FROM {self._table()} x WHERE {call} {self._bound()}{{}}",
                   self._perhaps_filtered("x"))

    def settings(self) -> Settings:
        """A worker is a new process, in which nothing has been set up yet."""
        (free,) = FREE_PARALLELISM.values()
        return {**free, "max_parallel_workers": self._dice.pick(["0", "2"]), "parallel_leader_participation": "off"}
