"""A statement to race, and how it is sent."""

from dataclasses import dataclass

from test.fuzz.syntax import Node, Sql
from test.losses.scope import VALUE

_PLANS_BEFORE_TIMING = 6  # The server makes five custom plans, and considers a generic one at the sixth.


@dataclass(frozen=True)
class Statement:
    name: str
    form: str  # What made it, such as "list page".
    query: Node
    is_prepared: bool = False
    is_indirect: bool = False  # What is planned is what the server sends itself while it runs this.
    is_write: bool = False  # Or a row lock.

    @property
    def sql(self) -> str:
        """What is timed."""
        if not self.is_prepared:
            return str(self.query)
        values = self._parameterised()[1]
        return f"EXECUTE raced({', '.join(values)})" if values else "EXECUTE raced"

    @property
    def prelude(self) -> list[str]:
        """What has to run first in each connection. EXPLAIN counts as an execution in the choice of a plan."""
        if not self.is_prepared:
            return []
        return ["DEALLOCATE ALL", f"PREPARE raced AS {self._parameterised()[0]}",
                *[f"EXPLAIN {self.sql}"] * _PLANS_BEFORE_TIMING]

    def _parameterised(self) -> tuple[str, list[str]]:
        values: list[str] = []

        def text(part: Sql) -> str:
            if isinstance(part, str):
                return part
            if part.role != VALUE:
                return part.separator.join(map(text, part.parts))
            values.append(str(part))
            return f"${len(values)}"

        return text(self.query), values
