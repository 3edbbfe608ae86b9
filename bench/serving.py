"""One model and one set of papers, as the sides that keyphrase them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

import cache
import corpus
import process
import tuning
from compare import Run, Setting, Side


@dataclass(frozen=True)
class Serving:
    setting: Setting
    model: Path
    papers: Path
    prompt: str
    input_tokens: int
    output_tokens: int  # 0 for a tagger, which takes no prompt either

    def ours(self, precision: str, *flags: str) -> Side:
        workers = self.setting.workers
        command = process.pinned(workers, self.setting.first_core)
        command += [self.setting.binary, "run", "keyphrase", *flags]
        command += ["--model", self.model, "--input", self.papers, "--precision", precision]
        command += ["--workers", workers, "--language", "any"]  # the peers filter nothing either
        if self.output_tokens:
            command += ["--prompt", self.prompt, "--max-output-tokens", self.output_tokens]

        def run(output: Path) -> Run:
            usage = process.run([*command, "--output", output])
            metrics = json.loads((output / "metrics.json").read_text())
            loading = sum(phase["seconds"] for phase in metrics["phases"] if phase["name"] == "load")
            return Run(usage, metrics["seconds"] - loading)

        return run

    def peer(
        self, name: str, module: str, options: Mapping[str, Sequence[int]], model: Path | None = None
    ) -> tuple[str, Side]:
        """Returns a peer at the best of its options, and a name that says which they are."""
        flags: dict[str, object] = {"model": model or self.model, "input": self.papers, "prompt": self.prompt}
        flags |= {"input-tokens": self.input_tokens, "output-tokens": self.output_tokens}

        def run(choice: tuning.Choice, output: Path) -> Run:
            given = {**flags, **choice, "cores": self.setting.workers, "output": output}
            usage = cache.run_peer(module, *(f"--{key}={value}" for key, value in given.items()))
            return Run(usage, float(usage.stdout))

        def trial(choice: tuning.Choice) -> float:
            return run(choice, self.setting.scratch / f"{name}, {tuning.describe(choice)}").seconds

        best = tuning.best(name, options, trial)
        return f"{name} ({tuning.describe(best)})", lambda output: run(best, output)

    def prepare(self) -> int:
        """Installs and compiles what our side needs, untimed, and returns the number of papers.

        That run also repairs the texts, which the peers cannot do, so all sides go on with the repaired ones.
        """
        first = self.setting.scratch / f"first-{self.model.name}"
        self.ours("int8")(first)
        repaired = read_papers(first, "coalesce(title, ''), abstract")
        corpus.write_papers(self.papers, repaired)
        return len(repaired)


def read_papers(folder: Path, columns: str) -> list[Any]:
    query = f"select {columns} from read_parquet(?) order by id::int"
    return duckdb.execute(query, [f"{folder}/papers/*/*.parquet"]).fetchall()


def outputs(folder: Path) -> list[str]:
    """Returns what a side wrote for each paper, in the order of the input."""
    if (folder / "outputs.json").exists():
        by_id = json.loads((folder / "outputs.json").read_text())
        return [by_id[key].strip() for key in sorted(by_id, key=int)]
    return [
        text.strip()
        for (text,) in read_papers(folder, "coalesce(raw_output, array_to_string(keyphrases, ';'))")
    ]


def equal_outputs(our_folder: Path, peer_folder: Path) -> str:
    ours, peer = outputs(our_folder), outputs(peer_folder)
    return f"{sum(a == b for a, b in zip(ours, peer, strict=True))} of {len(peer)} outputs equal"
