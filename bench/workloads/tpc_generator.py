"""Writes a TPC workload's schema, data and queries into a folder. Runs under the Python that has DuckDB."""

import sys
from pathlib import Path

import duckdb


def generate(name: str, generator: str, scale: float, folder: Path) -> None:
    folder.mkdir()
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": str(folder / "spill")})
    database.execute(f"CALL {generator}(sf = {scale})")
    tables = database.execute("SELECT table_name, sql FROM duckdb_tables() ORDER BY table_name").fetchall()
    (folder / "schema.sql").write_text("\n".join(definition for _, definition in tables))
    for table, _ in tables:
        database.table(table).write_csv(str(folder / f"{table}.csv"), header=False)
    for number, query in database.execute(f"SELECT query_nr, query FROM {name}_queries()").fetchall():
        (folder / f"q{number}.sql").write_text(query)


if __name__ == "__main__":
    generate(sys.argv[1], sys.argv[2], float(sys.argv[3]), Path(sys.argv[4]))
