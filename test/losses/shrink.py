"""Makes a losing statement as small as it can be while it still loses."""

import copy
from collections.abc import Callable
from dataclasses import replace

from test.fuzz.shrink import simplify
from test.losses.statement import Statement


def shrink(statement: Statement, loses: Callable[[Statement], bool], effort: int) -> Statement:
    """Asks `loses` at most `effort` times, and leaves the given statement as it is."""
    answers: dict[tuple[str, bool], bool] = {}

    def still_loses(smaller: Statement) -> bool:
        key = str(smaller.query), smaller.is_prepared
        if key not in answers and len(answers) < effort:
            answers[key] = loses(smaller)
        return answers.get(key, False)

    statement = replace(statement, query=copy.deepcopy(statement.query))
    if statement.is_prepared and still_loses(unprepared := replace(statement, is_prepared=False)):
        statement = unprepared
    while simplify(statement.query, lambda: still_loses(statement)):
        pass
    return statement
