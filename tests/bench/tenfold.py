"""Makes a store of ten copies of one from large_store, which would take ten times as long."""

import argparse
import shutil
import sqlite3
from pathlib import Path

COPIES = 10
ID_STEP = 10_000_000
SINGLE = {"revisions", "runs", "owners"}
TOTALS = {"finding_counts": "TRUE", "wish_counts": "TRUE", "cell_counts": "TRUE",
          "class_counts": "TRUE", "task_counts": "repo = ''"}
AMOUNTS = {"n", "pending", "done", "failed", "cancelled"}
ITEMS = {"finding_texts": "finding", "wish_texts": "wish"}


def renamed(table: str, column: str, kind: str) -> str:
    """The column's value in the copy numbered :copy."""
    meaning = ITEMS[table] if table in ITEMS and column == "item" else column
    if column in ("repo", "consumer") or (column == "name" and table.endswith("repos")):
        return f"{column} || '-' || :copy"
    if meaning in ("finding", "identity") or (column == "id" and kind == "TEXT"):
        return f"substr({column}, 2) || :copy"
    if meaning in ("id", "task", "parent", "wish"):
        return f"CASE {column} WHEN 0 THEN 0 ELSE {column} + :copy * {ID_STEP} END"
    return f'"{column}"'


def multiply(db: sqlite3.Connection, table: str) -> None:
    columns = db.execute(f"SELECT name, type FROM pragma_table_info('{table}')").fetchall()
    values = ", ".join(renamed(table, column, kind) for column, kind in columns)
    totals = TOTALS.get(table, "FALSE")
    for amount in AMOUNTS.intersection(column for column, _ in columns):
        db.execute(f"UPDATE main.{table} SET {amount} = {amount} * {COPIES} WHERE {totals}")
    for copy in range(1, COPIES):
        db.execute(
            f"INSERT INTO main.{table} SELECT {values} FROM first.{table} WHERE NOT ({totals})",
            {"copy": copy},
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("tenfold", type=Path)
    args = parser.parse_args()

    db = sqlite3.connect(shutil.copy(args.store, args.tenfold))
    db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                     "PRAGMA cache_size = -500000")
    db.execute("ATTACH ? AS first", [str(args.store)])
    tables = db.execute("SELECT name FROM pragma_table_list WHERE schema = 'main'"
                        " AND type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'")
    for (table,) in tables.fetchall():
        if table not in SINGLE:
            multiply(db, table)
    db.commit()
    db.execute("PRAGMA main.journal_mode = WAL")
    db.close()


if __name__ == "__main__":
    main()
