"""Fine-tuning facebook/bart-base on the CPU, against an older pipeline and transformers' Trainer."""

import json
from itertools import islice
from pathlib import Path
from typing import Any

import cache
import corpus
import process
from compare import Row, Run, Setting, Side

BASE = "facebook/bart-base"
PAPERS = 128  # two steps of the recipe


def rows(setting: Setting) -> list[Row]:
    """Each side is timed by the CPU time of its training steps. Ours also validate, on one paper."""
    records = (json.loads(line) for _, _, line in corpus.lines(setting.files))
    labelled = (paper for paper in records if paper.get("keywords"))
    valid, *papers = islice(labelled, setting.at_most(PAPERS) + 1)
    inputs: list[str | Path] = []
    for flag, chosen in ("input", papers), ("valid", [valid]):
        inputs += [f"--{flag}", setting.scratch / f"{flag}.jsonl"]
        Path(inputs[-1]).write_text("".join(json.dumps(paper) + "\n" for paper in chosen))
    examples = setting.scratch / "examples"
    process.run([setting.binary, "run", "examples", *inputs, "--tokenizer", BASE, "--output", examples])

    def pipeline(binary: Path) -> Side:
        def side(folder: Path) -> Run:
            short = ["--set", "epochs=1", "--set", "score_papers=0", "--device", "cpu"]
            usage = process.run(
                [binary, "run", "train", "--recipe", "bart", *inputs, *short, "--output", folder]
            )
            return Run(usage, learning(folder)["cpu_seconds"])

        return side

    def trainer(*flags: str) -> Side:
        def side(folder: Path) -> Run:
            usage = cache.run_peer("finetune", BASE, examples, folder, *flags)
            return Run(usage, learning(folder)["cpu_seconds"])

        return side

    def losses(*folders: Path) -> str:
        means = [[point["loss"] for point in learning(folder)["train_loss"]] for folder in folders]
        return "mean loss " + " / ".join(f"{sum(steps) / len(steps):.2f}" for steps in means)

    peers: list[tuple[str, float | None, Side]] = [("transformers' `Trainer`", 1.1, trainer())]
    if "avx512_bf16" in Path("/proc/cpuinfo").read_text():  # other CPUs emulate bf16, slowly
        peers.append(("`Trainer` in bf16, with batches of like length", None, trainer("--tuned")))
    if setting.baseline:
        peers.insert(0, ("The older pipeline", 1.3, pipeline(setting.baseline)))
    ours = pipeline(setting.binary)
    return [
        Row("Fine-tuning BART-base", name, len(papers), target, ours, peer, losses)
        for name, target, peer in peers
    ]


def learning(folder: Path) -> dict[str, Any]:
    found: dict[str, Any] = json.loads((folder / "metrics.json").read_text())["learning"]
    return found
