"""Checks that pyarrow and DuckDB read two Parquet files alike, their counts of nulls included."""

import sys

import duckdb
import pyarrow.parquet as pq

edited, written = sys.argv[1:]
assert pq.read_table(edited, page_checksum_verification=True).equals(pq.read_table(written))
for query in (
    "SELECT * FROM read_parquet($1)",
    "SELECT id FROM read_parquet($1) WHERE year IS NULL AND model > 'model5' AND date > '1970-01-03'",
    "SELECT path_in_schema, sum(num_values), sum(stats_null_count)"
    " FROM parquet_metadata($1) GROUP BY 1 ORDER BY 1",
):
    query = query.replace("*", "* REPLACE (epoch(processed_at) AS processed_at)")
    rows = duckdb.execute(query, [edited]).fetchall()
    assert rows, query
    assert rows == duckdb.execute(query, [written]).fetchall(), query
