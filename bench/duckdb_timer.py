"""Loads a generated TPC folder into DuckDB, and prints the best of three runs of each named query as JSON.

Runs under the Python that has DuckDB.
"""

import json
import os
import sys
import timeit
from pathlib import Path

import duckdb


def time_queries(folder: Path, names: list[str]) -> dict[str, float]:
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": len(os.sched_getaffinity(0))})
    database.execute((folder / "schema.sql").read_text())
    for file in folder.glob("*.csv"):
        database.execute(f"INSERT INTO {file.stem} SELECT * FROM read_csv(?, header = false, all_varchar = true)",
                         [str(file)])

    def best_ms(sql: str) -> float:
        return 1000 * min(timeit.repeat(lambda: database.execute(sql).fetchall(), number=1, repeat=3))

    return {name: best_ms((folder / f"{name}.sql").read_text()) for name in names}


if __name__ == "__main__":
    print(json.dumps(time_queries(Path(sys.argv[1]), sys.argv[2:])))
