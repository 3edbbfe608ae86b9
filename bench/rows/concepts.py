"""Concepts from MeSH: their F1@10 beside a dictionary match's and Annif's, and what they add to a run."""

import gzip
import json
import re
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

import cache
import corpus
import process
from compare import Row, Run, Setting, Side

MESH = corpus.DATA / "vocabularies/mesh-2015.tsv.gz"
PAPERS = corpus.DATA / "vocabularies/mesh-papers.jsonl.gz"
MEDICINE = corpus.DATA / "fields/train/medicine.jsonl.gz"
DOCUMENTS = 5000
LONGEST_LABEL = 12  # words


@dataclass(frozen=True)
class Paper:
    title: str
    abstract: str
    headings: set[str]

    def text(self) -> str:
        return " ".join(f"{self.title}. {self.abstract}".split())


def rows(setting: Setting) -> list[Row]:
    if not PAPERS.exists():
        raise process.BenchError(f"{PAPERS} is missing")
    development, test = split()
    ids = {label: key for key, label in (line.split("\t") for line in read_lines(MESH)[1:])}
    test_file = corpus.write_papers(setting.scratch / "test.jsonl", ((p.title, p.abstract) for p in test))
    texts = list(islice(corpus.papers([MEDICINE]), setting.at_most(DOCUMENTS)))
    many = corpus.write_papers(setting.scratch / "many.jsonl", texts)

    def keyphrase(file: Path, *flags: str | Path) -> Side:
        def run(output: Path) -> Run:
            places: process.Command = ["--input", file, "--output", output, "--workers", setting.workers]
            usage = process.run([setting.binary, "run", "keyphrase", *places, *flags])
            return Run(usage, usage.seconds)

        return run

    def concepts(folder: Path) -> dict[str, list[str]]:
        printed = process.run([setting.binary, "export", folder]).stdout.split("\n")[:-1]
        return {p["id"]: [c["label"] for c in p["concepts"]] for p in map(json.loads, printed)}

    def scores(ours: Path, peer: Path) -> str:
        found = concepts(ours)
        systems = {
            "ours": [found.get(str(number), []) for number in range(len(test))],
            "Annif": json.loads((peer / "labels.json").read_text()),
            "a dictionary match": dictionary_match(list(ids), test),
        }
        return "F1@10: " + ", ".join(
            f"{name} {f1_at_10(labels, test):.1f}" for name, labels in systems.items()
        )

    def counts(ours: Path, _peer: Path) -> str:
        return f"{mean(map(len, concepts(ours).values())):.1f} concepts a paper"

    work, few = "Keyphrase with MeSH", keyphrase(test_file, "--vocabulary", MESH)
    large, without = keyphrase(many, "--vocabulary", MESH), "itself without MeSH"
    return [
        Row(work, "Annif's MLLM, once trained", len(test), None, few, annif(ids, development, test), scores),
        Row(work, without, len(test), 0.67, few, keyphrase(test_file), counts),
        Row(work, without, len(texts), 0.67, large, keyphrase(many), counts),
    ]


def read_lines(file: Path) -> list[str]:
    return [line.decode().rstrip("\r\n") for _, _, line in corpus.lines([file])]


def split() -> tuple[list[Paper], list[Paper]]:
    """Returns the papers that our weights were fitted to (see internal/thesaurus), and those to score."""
    development: list[Paper] = []
    test: list[Paper] = []
    for record in map(json.loads, read_lines(PAPERS)):
        paper = Paper(record["title"], record["abstract"], set(record["mesh"]))
        (test if int(record["id"], 16) % 3 else development).append(paper)
    known = {paper.title.lower().rstrip(".") for paper in development + test}
    for file in sorted((corpus.DATA / "feeds/pubmed").glob("*.xml.gz")):
        for citation in ElementTree.fromstring(gzip.decompress(file.read_bytes())).iter("MedlineCitation"):
            title, abstract, headings = (
                ["".join(element.itertext()) for element in citation.findall(path)]
                for path in ("Article/ArticleTitle", "Article/Abstract/AbstractText", ".//DescriptorName")
            )
            if any(abstract) and headings and title[0].lower().rstrip(".") not in known:
                development.append(Paper(title[0], " ".join(abstract), set(headings)))
    return development, test


def f1_at_10(found: list[list[str]], papers: list[Paper]) -> float:
    """F1 of mean precision and mean recall. Precision is out of ten, however few were offered."""
    hits = [len(set(labels[:10]) & paper.headings) for labels, paper in zip(found, papers, strict=True)]
    precision = mean(hits) / 10
    recall = mean(count / len(paper.headings) for count, paper in zip(hits, papers, strict=True))
    return 200 * precision * recall / (precision + recall)


def dictionary_match(labels: list[str], papers: list[Paper]) -> list[list[str]]:
    """Ranks the labels that occur word for word, in any case, by their count and then by their place."""

    def words(text: str) -> tuple[str, ...]:
        return tuple(re.findall(r"\w+", text.lower()))

    by_words = {words(label): label for label in labels}
    found = []
    for text in (words(paper.text()) for paper in papers):
        runs = (
            text[i:j] for i in range(len(text)) for j in range(i + 1, min(len(text), i + LONGEST_LABEL) + 1)
        )
        counts = Counter(by_words[run] for run in runs if run in by_words)
        found.append([label for label, _ in counts.most_common()])
    return found


def annif(ids: dict[str, str], development: list[Paper], test: list[Paper]) -> Side:
    pins = cache.HERE / "peers/mllm-requirements.txt"
    pip: process.Command = [sys.executable, "-m", "pip", "install", "--requirement", pins]
    name = f"annif-{sys.implementation.cache_tag}"
    libraries = cache.once(name, pins, lambda to: process.run([*pip, "--target", to]))

    def uris(labels: set[str]) -> str:
        return " ".join(
            f"<http://id.nlm.nih.gov/mesh/{ids[label]}>" for label in sorted(labels) if label in ids
        )

    contents = {
        "mesh.tsv": [f"{uris({label})}\t{label}" for label in ids],
        "train.tsv": [f"{paper.text()}\t{uris(paper.headings)}" for paper in development],
        "texts.txt": [paper.text() for paper in test],
    }

    def run(output: Path) -> Run:
        files = [output.with_name(name) for name in contents]
        for file, lines in zip(files, contents.values(), strict=True):
            file.write_text("\n".join(lines) + "\n")
        command: process.Command = [sys.executable, "-S", cache.HERE / "peers/mllm.py", *files, output]
        usage = process.run(command, {"PYTHONPATH": str(libraries), "PYTHONSAFEPATH": "1"})
        return Run(usage, float(usage.stdout.split()[-1]))

    return run
