"""Read a prep folder (and a keyphrase folder) with other people's libraries, as users will."""

import hashlib
import json
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import sentencepiece
import tokenizers


def read(path):
    return pa.ipc.open_file(path).read_all() if path.suffix == ".arrow" else pq.ParquetFile(path).read()


def query(sql, *arguments):
    return duckdb.execute(sql, [str(a) for a in arguments]).fetchall()


def check_folder(folder):
    for entry in json.loads((folder / "manifest.json").read_text())["files"]:
        path = folder / entry["path"]
        assert hashlib.sha256(path.read_bytes()).hexdigest() == entry["sha256"], path
        if path.suffix in (".parquet", ".arrow"):
            table = read(path)
            table.validate(full=True)
            assert table.num_rows == entry["rows"], path
        if path.suffix == ".parquet":
            theirs = duckdb.execute("from read_parquet(?, hive_partitioning = false)", [str(path)])
            assert theirs.to_arrow_table().to_pylist() == table.to_pylist(), path
    records = json.loads((folder / "metrics.json").read_text())["records"]
    rejects = query(
        "select reason, count(*) from read_parquet(?) group by 1", folder / "rejects/**/*.parquet"
    )
    assert dict(rejects) == records["rejected"]
    assert records["read"] == records["kept"] + records["skipped"] + sum(records["rejected"].values())
    return records["kept"]


def check_prep(folder):
    kept = check_folder(folder)
    hugging_face = tokenizers.Tokenizer.from_file(str(folder / "tokenizer/tokenizer.json"))
    pieces = sentencepiece.SentencePieceProcessor(
        model_file=str(folder / "tokenizer/sentencepiece.bpe.model")
    )
    seen = 0
    for path in folder.glob("documents/split=*/*.parquet"):
        documents = read(path).to_pydict()
        (shard,) = (folder / "tokens" / path.parent.name).glob(path.stem + ".*")
        tokens = read(shard).to_pydict()
        texts = [f"{t} {a}".strip() for t, a in zip(documents["title"], documents["abstract"], strict=True)]
        assert tokens["id"] == documents["id"]
        assert tokens["ids"] == [
            e.ids for e in hugging_face.encode_batch_fast(texts, add_special_tokens=False)
        ]
        assert tokens["ids"] == [[i + 1 for i in ids] for ids in pieces.encode(texts)]
        seen += len(texts)
    assert seen == kept > 0
    print(
        query("select min(date)::varchar, min(year) from read_parquet(?)", folder / "documents/*/*.parquet")
    )


def check_keyphrase(folder):
    kept = check_folder(folder)
    counts = query(
        """
        select count(distinct id), count(*) filter (
            present <> (start_char is not null) or score not between 0 and 1 or keyphrases[rank] <> phrase
            or lower(phrase) <> lower((if(field = 'title', title, abstract))[start_char + 1 : end_char])
            or p.run_date <> k.run_date)
        from read_parquet(?) p join read_parquet(?) k using (id)
        """,
        folder / "papers/*/*.parquet",
        folder / "keyphrases/*/*.parquet",
    )
    assert counts == [(kept, 0)], counts


check_prep(Path(sys.argv[1]))
for argument in sys.argv[2:]:
    check_keyphrase(Path(argument))
