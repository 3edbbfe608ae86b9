"""Checks outputs in DuckDB: `same ONE OTHER`, `docs PAGE...` beside phrases/, or `views FOLDER PAGE`."""

import csv
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb


def same(one: str, other: str) -> None:
    """Compares plain globs, but for the columns that say when and from where a row was made."""
    varying = {
        "papers": "run_id, run_date, processed_at, source_file, source_line, supersedes, "
        "arrivals, text_arrival",
        "keyphrases": "run_id, run_date",
    }
    for table, columns in varying.items():
        rows = f"select * exclude ({columns}) from read_parquet(?) order by all"
        ours, theirs = (duckdb.execute(rows, [f"{d}/{table}/*/*.parquet"]).fetchall() for d in (one, other))
        assert ours and ours == theirs, [row for row in ours + theirs if row not in ours or row not in theirs]
    runs = "select status, count(*) from read_parquet(?) group by all order by all"
    print(duckdb.execute(runs, [f"{one}/runs/*.parquet"]).fetchall())


def docs(*pages: str) -> None:
    text = "".join(Path(page).read_text() for page in pages)
    names: dict[str, Any] = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    db = names["db"]
    results = [db.execute(query).fetchall() for query in re.findall(r"```sql\n(.*?)```", text, re.DOTALL)]
    assert all(results), results
    top, papers, trend, by_field, pairs, cited = results[:6]
    assert ("sensor networks", 6) in top and top[0][1] == len(papers) == 6, (top, papers)
    assert trend == [(2020, 3, 0.75), (2021, 3, 0.75)], trend
    assert [row[3] for row in by_field if row[2].lower() == "sensor networks"] == [3, 3], by_field
    assert pairs[0][2] == 6 and max(row[1] for row in cited) == 60, (pairs, cited)
    assert db.execute("select distinct extra ->> 'first_author' from papers").fetchall() == [("Ö, O'N",)]

    lines = [json.loads(line) for line in Path("phrases.jsonl").read_text().splitlines()]
    stored = db.execute("select id, keyphrases from papers order by id").fetchall()
    assert sorted((p["id"], [k["phrase"] for k in p["phrases"]]) for p in lines) == stored
    assert all(p["extra"]["citations"] in (1, 10) for p in lines)
    with open("phrases.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == sum(len(phrases) for _, phrases in stored) and rows[0]["id"]
    assert {row["title"] for row in rows if "SUM" in row["title"]} == {'\'=SUM(1) of "river", ice'}

    Path("phrases").rename("moved")
    db.execute("SET VARIABLE pipeline_output = 'moved'")
    assert db.execute("select count(*) from papers").fetchall() == [(8,)]


def views(folder: str, page: str) -> None:
    """Takes a folder with one paper from 1999, which has been revised once, and puts its first text back."""

    def connect(path: Path) -> duckdb.DuckDBPyConnection:
        return duckdb.connect().execute((path / "views.sql").read_text())

    out = Path(folder)
    assert connect(out).execute("select year from paper_phrases limit 1").fetchall() == [(1999,)]
    Path("drops").mkdir()
    connect(out).execute(re.findall(r"```sql\n(.*?)```", Path(page).read_text(), re.DOTALL)[0])
    moved = out.rename(out.with_name("it's [moved]"))
    assert connect(moved).execute("select count(*) from history").fetchall() == [(1,)]
    far = moved.rename(Path("drops") / "far")
    try:
        connect(far)
    except duckdb.Error as error:
        assert "pipeline_output" in str(error), error
    else:
        raise AssertionError("views that cannot find their folder gave no error")
    far.rename(out)


if __name__ == "__main__":
    modes: dict[str, Callable[..., None]] = {"same": same, "docs": docs, "views": views}
    modes[sys.argv[1]](*sys.argv[2:])
