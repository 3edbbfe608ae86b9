"""Read each public sample in the plainest way, and print a line of JSON for it."""

import csv
import gzip
import hashlib
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(file)


def each(read):
    return lambda path: [read(json.loads(line)) for line in lines(path)]


def labelled(r):
    gold = r.get("keywords") or r.get("keyword") or r.get("keyphrases") or []
    if isinstance(gold, str):
        gold = gold.split(";")
    gold = [(g if isinstance(g, str) else ",".join(g)).strip() for g in gold]
    return r.get("id", r.get("name")), r["title"], r["abstract"], [g for g in gold if g]


def partner(path):
    name = path.name.removesuffix(".gz")
    name = name.replace("_src", "_trg").replace(".source", ".target").replace(".src", ".tgt")
    return zip(lines(path), lines(next(path.parent.glob(name + "*"))), strict=True)


def text_pair(path):
    for i, (source, target) in enumerate(partner(path)):
        if source.strip() or target.strip():
            title, abstract = re.split(r"<eos>|\[sep\]", source.replace("<digit>", "[digit]"))
            gold = [g.strip() for g in target.replace("<digit>", "[digit]").split(";")]
            yield i, title.strip(), abstract.strip(), gold


def opennmt(path):
    return [labelled(json.loads(source) | json.loads(target)) for source, target in partner(path)]


def deepkpg(r):
    gold = r["present_kps"]["tokenized"] + r["absent_kps"]["tokenized"]
    return r["id"], r["title"]["tokenized"], r["abstract"]["tokenized"], gold


def openalex(r):
    index = r["abstract_inverted_index"] or {}
    words = sorted(((at, word) for word in index for at in index[word]), key=lambda pair: pair[0])
    return r["id"], r["title"], " ".join(word for _, word in words), []


def full_text(r):
    def first(name):
        spans = json.loads(r["content"]["annotations"][name] or "[]")
        return spans and r["content"]["text"][spans[0]["start"] : spans[0]["end"]]

    return r["corpusid"], first("title"), first("abstract"), []


def paragraphs(parts):
    return "\n".join(part["text"] for part in parts)


def s2orc_2019(r):
    abstract = r["metadata"]["abstract"] or paragraphs(r["grobid_parse"]["abstract"])
    return r["paper_id"], r["metadata"]["title"], abstract, []


def keyed(key):
    return each(lambda r: (r[key], r.get("title"), r.get("abstract"), []))


Row = tuple[str, str, str, list[str], dict[str, object]]


def export(columns: str, **dialect: Any) -> Callable[[Path], list[Row]]:
    def read(path: Path) -> list[Row]:
        rows = []
        with path.open(encoding="utf-8-sig", newline="") as file:
            for r in csv.DictReader(file, **dialect):
                key, title, abstract, gold, doi, venue, year = (r[name] for name in columns.split(","))
                phrases = [g.strip() for g in gold.split(";") if g.strip()]
                rows.append((key, title, abstract, phrases, {"DOI": doi, "Venue": venue, "Year": int(year)}))
        return rows

    return read


def crossref(path: Path) -> list[Row]:
    message = json.loads(path.read_text())["message"]
    rows: list[Row] = []
    for w in message.get("items", [message]):
        year = w["issued"]["date-parts"][0][0] or 0
        metadata = {"DOI": w["DOI"], "Venue": w["container-title"][0], "Year": year}
        rows.append((w["DOI"], w["title"][0], w.get("abstract"), [], metadata))
    return rows


TOKENISED = "tokenised text and keyphrases"
SAMPLES = [
    ("arxiv/*", "arXiv snapshot", keyed("id")),
    ("openalex/*", "OpenAlex works", each(openalex)),
    ("s2orc/2019/*", "S2ORC 2019", each(s2orc_2019)),
    ("s2orc/2020/metadata*", "S2ORC 2020 metadata", keyed("paper_id")),
    (
        "s2orc/2020/pdf*",
        "S2ORC 2020 PDF parses",
        each(lambda r: (r["paper_id"], "", paragraphs(r["abstract"]), [])),
    ),
    ("s2orc/datasets_api/*papers*", "Semantic Scholar papers", keyed("corpusid")),
    ("s2orc/datasets_api/*abstracts*", "Semantic Scholar abstracts", keyed("corpusid")),
    ("s2orc/datasets_api/s2orc*", "Semantic Scholar s2orc", each(full_text)),
    ("**/*_src.txt*", TOKENISED, text_pair),
    ("**/test.source*", TOKENISED, text_pair),
    ("**/opennmt/*.src*", "KP20k", opennmt),
    ("**/deepkpg/test.json.gz", "DeepKPG JSON", each(deepkpg)),
    ("benchmarks/*/test.jsonl.gz", "KP20k", each(labelled)),
    ("benchmarks/kp20k/test_first50*", "KP20k", each(labelled)),
    ("train/inspec*", "KP20k", each(labelled)),
    ("train/acm/*", "KP20k", each(labelled)),
    ("**/*taln*", "taln-ls2n", each(labelled)),
    ("**/?ptimes*.jsonl", "KPTimes", each(labelled)),
    ("feeds/crossref/*", "Crossref works", crossref),
    (
        "feeds/csv/scopus.csv",
        "Scopus export",
        export("EID,Title,Abstract,Author Keywords,DOI,Source title,Year"),
    ),
    (
        "feeds/wos/tab-delimited.txt",
        "Web of Science export",
        export("UT,TI,AB,DE,DI,SO,PY", delimiter="\t", quoting=csv.QUOTE_NONE),
    ),
]


def record(key, title, abstract, gold, metadata=None):
    title, abstract = title or "", abstract or ""
    if key is None:
        key = hashlib.sha256(f"{title}\0{abstract}".encode()).hexdigest()[:32]
    return {"ID": str(key), "Title": title, "Abstract": abstract, "Gold": gold or None, "Metadata": metadata}


for pattern, layout, read in SAMPLES:
    for path in sorted(Path(sys.argv[1]).glob(pattern)):
        print(json.dumps({"Path": str(path), "Layout": layout, "Records": [record(*r) for r in read(path)]}))
