"""Prints what Biopython, rispy and bibtexparser read from some files, as JSON: a list of records for each."""

import gzip
import io
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import bibtexparser
import rispy
from bibtexparser.middlewares import NormalizeFieldKeys
from Bio import Entrez, Medline

Record = dict[str, str]


def text_of(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8-sig").replace("\r\n", "\n")


def pubmed(path: Path) -> Iterator[Record]:
    # Biopython has its own copy of the DTD, and wants it named by its https address, as NLM's files do.
    xml = text_of(path).replace('"http://dtd.nlm.nih.gov/', '"https://dtd.nlm.nih.gov/', 1)
    articles = Entrez.read(io.BytesIO(xml.encode()), validate=False, escape=True)["PubmedArticle"]
    for record in articles:
        citation = record["MedlineCitation"]
        english = [
            a for a in citation.get("OtherAbstract", []) if a.attributes.get("Language", "eng") == "eng"
        ]
        abstract = citation["Article"].get("Abstract") or next(iter(english), {})
        labelled = ((part.attributes.get("Label", ""), part) for part in abstract.get("AbstractText", []))
        dois = [i for i in record["PubmedData"]["ArticleIdList"] if i.attributes["IdType"] == "doi"]
        title = citation["Article"]["ArticleTitle"]
        yield {
            "PMID": citation["PMID"],
            "DOI": next(iter(dois), ""),
            "Title": citation["Article"].get("VernacularTitle", "")
            if title in ("", "[Not Available].")
            else title,
            "Abstract": " ".join(
                f"{label}: {part}" if label not in ("", "UNLABELLED") else part for label, part in labelled
            ),
        }


def medline(path: Path) -> Iterator[Record]:
    for record in Medline.parse(iter(text_of(path).splitlines(keepends=True))):
        dois = [i.removesuffix(" [doi]") for i in record["AID"] if i.endswith("[doi]")]
        yield {
            "PMID": record["PMID"],
            "DOI": dois[0],
            "Title": record["TI"],
            "Abstract": record.get("AB", ""),
        }


def ris(path: Path) -> Iterator[Record]:
    for record in rispy.loads(text_of(path)):
        yield {
            "DOI": record.get("doi", ""),
            "Title": record.get("title") or record["primary_title"],
            "Abstract": record.get("abstract") or record.get("notes_abstract", ""),
        }


def bibtex(path: Path) -> Iterator[Record]:
    def plain(value: str) -> str:
        """Undoes the escapes that these exports use; bibtexparser's own decoder ends a text at a bare %."""
        value = re.sub(r"(?<!\\)[{}]", "", value).replace("``", '"').replace("''", '"')
        return re.sub(r"\\([&%$#_{}])", r"\1", value).replace("---", "—").replace("--", "–")

    library = bibtexparser.parse_string(text_of(path), append_middleware=[NormalizeFieldKeys()])
    assert not library.failed_blocks
    for entry in library.entries:
        fields = {field.key: field.value for field in entry.fields}
        yield {name: plain(fields.get(name.lower(), "")) for name in ("DOI", "Title", "Abstract")}


if __name__ == "__main__":
    readers = {"pubmed": pubmed, "medline": medline, "ris": ris, "bibtex": bibtex}
    json.dump([list(readers[path.parent.name](path)) for path in map(Path, sys.argv[1:])], sys.stdout)
