"""`pipeline run keyphrase` in fp32 against PyTorch's greedy generate."""

import json
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

import cache
import corpus
import process
from compare import Row, Run, Setting

OUTPUT_TOKENS = 30  # about what five keyphrases take
PEER_BATCH_SIZES = (8, 16, 32)


def flan_t5_small(setting: Setting) -> Row:
    prompt = "List the keyphrases of this paper: {title}. {abstract}"
    return row(setting, "flan-t5-small", "flan-t5-small, fp32", prompt, documents=96)


def bart_base(setting: Setting) -> Row:
    return row(setting, "bart-base", "BART-base shape, fp32", "{title}. {abstract}", documents=64)


@dataclass(frozen=True)
class Job:
    setting: Setting
    model: Path
    prompt: str
    papers: Path

    def ours(self, output: Path, tokens: int = OUTPUT_TOKENS) -> Run:
        flags = {
            "model": self.model,
            "input": self.papers,
            "output": output,
            "prompt": self.prompt,
            "max-output-tokens": tokens,
            "workers": self.setting.workers,
            "precision": "fp32",
            "language": "any",  # the peer filters nothing either
        }
        usage = process.run(
            [self.setting.binary, "run", "keyphrase", *(f"--{k}={v}" for k, v in flags.items())]
        )
        metrics = json.loads((output / "metrics.json").read_text())
        loading = sum(phase["seconds"] for phase in metrics["phases"] if phase["name"] == "load")
        return Run(usage, metrics["seconds"] - loading)

    def peer(self, output: Path, *batch_sizes: int) -> Run:
        usage = cache.run_peer(
            "generate",
            self.model,
            self.papers,
            output,
            self.setting.workers,
            self.prompt,
            OUTPUT_TOKENS,
            *batch_sizes,
        )
        return Run(usage, min(json.loads(usage.stdout).values()))

    def best_peer_batch(self) -> int:
        seconds = json.loads(self.peer(self.setting.scratch / "tuning", *PEER_BATCH_SIZES).usage.stdout)
        return int(min(seconds, key=seconds.get))


def row(setting: Setting, model: str, work: str, prompt: str, documents: int) -> Row:
    maker = cache.HERE / "models.py"
    folder = cache.once(model, maker, lambda to: process.run([sys.executable, maker, model, to]))
    sample = islice(corpus.papers(setting.files), min(documents, setting.limit or documents))
    job = Job(setting, folder, prompt, corpus.write_papers(setting.scratch / "papers.jsonl", sample))

    # An untimed run installs ONNX Runtime. It also repairs the texts, which the peer cannot do, so both
    # sides go on with the repaired ones.
    job.ours(setting.scratch / "first", tokens=2)
    repaired = read_papers(setting.scratch / "first", "coalesce(title, ''), abstract")
    corpus.write_papers(job.papers, repaired)

    batch = job.best_peer_batch()
    peer_name = f"PyTorch `generate`, batch {batch}"
    return Row(work, peer_name, len(repaired), 1.3, job.ours, lambda to: job.peer(to, batch), agreement)


def read_papers(folder: Path, columns: str) -> list[Any]:
    query = f"select {columns} from read_parquet(?) order by id"
    return duckdb.execute(query, [f"{folder}/papers/*/*.parquet"]).fetchall()


def agreement(our_folder: Path, peer_folder: Path) -> str:
    ours = {key: text.strip() for key, text in read_papers(our_folder, "id, coalesce(raw_output, '')")}
    peer = {key: text.strip() for key, text in json.loads((peer_folder / "outputs.json").read_text()).items()}
    same = sum(ours.get(key) == text for key, text in peer.items())
    return f"{same} of {len(peer)} outputs equal ({len(set(peer.values()))} distinct)"
