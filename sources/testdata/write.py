"""Write the same records as JSON Lines and as pyarrow, DuckDB and Python's own modules store them."""

import bz2
import datetime
import decimal
import json
import lzma
import sys
import tarfile
import zipfile
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 3000


def folder(name, rows):
    path = Path(sys.argv[1]) / name
    path.mkdir()
    (path / "want.jsonl").write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
    return path


rows = [
    {
        "id": i,
        "title": None if i % 7 == 0 else f'Café "{i}"',
        "abstract": f"Line one,\nline \\{i}.",
        "keywords": [None, [], ["a"], ["b", None, f"c {i}"]][i % 4],
        "year": None if i % 5 == 0 else 2000.0,
        "date": datetime.date(1960 + i % 60, 2, 3),
        "updated": datetime.datetime(2020, 1, 2, 3, 4, i % 60),
        "journal": [None, {"pages": [1, 2], "name": "J"}, {"pages": None, "name": None}][i % 3],
        "authors": [{"name": "X"}],
    }
    for i in range(ROWS)
]
out = folder("plain", rows)
table = pa.Table.from_pylist(rows)
pq.write_table(table, out / "default.parquet")
pq.write_table(
    table,
    out / "small-pages.parquet",
    compression="zstd",
    data_page_version="2.0",
    use_dictionary=False,
    data_page_size=100,
    write_batch_size=7,
    row_group_size=700,
)
pq.write_table(
    table,
    out / "spark.parquet",
    compression="gzip",
    use_deprecated_int96_timestamps=True,
    use_compliant_nested_type=False,
)
ids = pa.array([decimal.Decimal(i) for i in range(ROWS)], pa.decimal128(20, 0))
pq.write_table(table.set_column(0, "id", ids), out / "decimal.parquet", compression="lz4")
duckdb.sql(f"copy (from '{out}/default.parquet') to '{out}/duckdb.parquet'")
duckdb.sql(f"copy (from '{out}/default.parquet') to '{out}/duckdb-2.parquet' (parquet_version v2)")
duckdb.sql(f"copy (from '{out}/default.parquet') to '{out}/duckdb.json' (array true)")
lines = (out / "want.jsonl").read_bytes()
(out / "lines.bz2").write_bytes(bz2.compress(lines[:999]) + bz2.compress(lines[999:]))
(out / "lines.xz").write_bytes(lzma.compress(lines))
with tarfile.open(out / "lines.tar.bz2", "w:bz2") as tar:
    tar.add(out / "want.jsonl", "é/" + "long" * 40)
with zipfile.ZipFile(out / "lines.zip", "w", zipfile.ZIP_BZIP2) as archive:
    archive.write(out / "want.jsonl", "a")

indexes = [[None, {}, {"b": [1], f'"{i}': [0, 2]}][i % 3] for i in range(ROWS)]
out = folder("openalex", [{"id": f"W{i}", "abstract_inverted_index": x} for i, x in enumerate(indexes)])
column = pa.array(indexes, pa.map_(pa.string(), pa.list_(pa.int32())))
table = pa.table({"id": [f"W{i}" for i in range(ROWS)], "abstract_inverted_index": column})
pq.write_table(table, out / "map.parquet")
duckdb.sql(f"copy (from '{out}/map.parquet') to '{out}/duckdb-map.parquet'")
columns = "id, abstract_inverted_index::json abstract_inverted_index"
duckdb.sql(f"copy (select {columns} from '{out}/map.parquet') to '{out}/map.csv'")
