"""`pipeline feed` on one core, against the same noise in NumPy."""

import json
import sys
from pathlib import Path

import process
from compare import Row, Run, Setting

EPOCHS = 2
TARGET_RATE = 5_000_000
PEER = Path(__file__).parent.parent / "peers/infill.py"


def rows(setting: Setting) -> list[Row]:
    one_core = process.pinned(1)

    def prep(name: str, limit: int | None) -> tuple[Path, dict[str, int]]:
        corpus = setting.scratch / name
        inputs = [f"--input={file}" for file in setting.files]
        process.run([setting.binary, "run", "prep", *inputs, "--output", corpus, "--limit", limit or 0])
        return corpus, json.loads((corpus / "metrics.json").read_text())["splits"]["train"]

    def stream(corpus: Path, *flags: str | int) -> process.Usage:
        feed = [setting.binary, "feed", "--input", corpus, "--cache", setting.scratch / "index", *flags]
        return process.run([*one_core, "bash", "-c", 'set -o pipefail; "$@" | wc -c', "feed", *feed])

    whole, size = prep("whole", setting.limit)
    tenth, _ = prep("tenth", size["documents"] // 10)
    indexing = [stream(corpus, "--steps", 1, "--memory", "32MB") for corpus in (whole, tenth)]
    tokens = EPOCHS * size["tokens"]

    def ours(_: Path) -> Run:
        usage = stream(whole, "--epochs", EPOCHS)
        return Run(usage, usage.seconds)

    def peer(_: Path) -> Run:
        usage = process.run([*one_core, sys.executable, PEER, whole, tokens])
        return Run(usage, float(usage.stdout))

    def remark(*_: Path) -> str:
        small = stream(tenth, "--epochs", 10 * EPOCHS).peak_bytes
        return (
            f"on a tenth of the corpus our peak is {small / 1e6:.0f} MB; indexing once takes "
            f"{indexing[0].seconds:.1f} s and {indexing[0].peak_bytes / 1e6:.0f} MB "
            f"({indexing[1].peak_bytes / 1e6:.0f} MB for a tenth)"
        )

    return [Row("Infilling on one core", "NumPy", tokens, None, ours, peer, remark, "tokens", TARGET_RATE)]
