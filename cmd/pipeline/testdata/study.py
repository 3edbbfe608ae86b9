"""Reads a study's tables with DuckDB, works its summary out again, and runs the manual's queries."""

import os
import re
import sys
from pathlib import Path

import duckdb

output, manual = sys.argv[1:]
queries = re.findall(r"```sql\n(.*?)```", Path(manual).read_text(), re.S)
os.chdir(output)
for name in ("cells", "scores", "summary", "comparisons", "speed"):
    duckdb.sql(f"CREATE VIEW {name} AS FROM 'results/{name}.parquet'")


def holds(claim: str, query: str) -> None:
    """The query gives one truth for each row that it looked at."""
    rows = duckdb.sql(query).fetchall()
    assert rows and all(row[0] for row in rows), f"{claim}: {rows}"


holds(
    "a summary is the mean and the deviation of its cells, inside its interval",
    """SELECT abs(s.f1 - avg(c.f1)) < 1e-12 AND s.seeds = count(*) AND s.f1 BETWEEN f1_low AND f1_high
         AND round(s.f1_stddev, 9) IS NOT DISTINCT FROM round(stddev_samp(c.f1), 9)
       FROM summary s JOIN scores c USING (system, test, phrases, cutoff)
       GROUP BY system, test, phrases, cutoff, s.f1, seeds, f1_stddev, f1_low, f1_high""",
)
holds(
    "a difference is that of two summaries",
    """SELECT abs(difference - (a.f1 - b.f1)) < 1e-9 AND p_value > 0 AND p_value <= 1
       FROM comparisons c JOIN summary a USING (system, test, phrases, cutoff)
       JOIN summary b
         ON (b.system, b.test, b.phrases, b.cutoff) = (other_system, c.test, c.phrases, c.cutoff)""",
)
holds(
    "a cell's F1 is that of its documents' mean precision and recall",
    """WITH documents AS (
         SELECT regexp_extract(filename, 'predictions/[^/]*') AS predictions, count(*) AS n,
           avg(present_precision_at_m) AS p, avg(present_recall_at_m) AS r
         FROM read_parquet('cells/predictions/*/scores/*.parquet', filename = true) GROUP BY 1)
       SELECT abs(f1 * (p + r) - 2 * p * r) < 1e-9 AND n = documents
       FROM scores JOIN documents USING (predictions) WHERE phrases = 'present' AND cutoff = '@M'""",
)
holds(
    "a subset has its size, and no test paper",
    """SELECT count(DISTINCT id) = 110 AND NOT bool_or(abstract IN (SELECT abstract FROM '../test.jsonl'))
       FROM read_parquet('cells/papers/subset-*/papers.parquet', filename = true) GROUP BY filename""",
)
holds("only what learns has a seed", "SELECT (seed IS NULL) = (size IS NULL) FROM cells")
holds("nothing was timed", "SELECT count(*) = 0 FROM speed")
assert queries
for query in queries:
    assert duckdb.sql(query).fetchall(), query
