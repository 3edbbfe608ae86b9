"""A warm stream with the built-in model: a paper at a time, against the same papers sent all at once."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from typing import IO

import corpus
import process
from compare import Row, Run, Setting, Side

DOCUMENTS = 2000
WARM_UP = 100
TARGET_MS = 5


def rows(setting: Setting) -> list[Row]:
    texts = islice(corpus.papers(setting.files), WARM_UP + setting.at_most(DOCUMENTS))
    lines = corpus.write_papers(setting.scratch / "in.jsonl", texts).read_bytes().splitlines(keepends=True)
    warm_up, timed = lines[:WARM_UP], lines[WARM_UP:]
    if len(timed) < 2:
        raise process.BenchError(f"the stream needs more than {WARM_UP + 1} papers")
    command = [
        str(setting.binary),
        "run",
        "keyphrase",
        "--input=-",
        "--quiet",
        f"--workers={setting.workers}",
    ]
    waits: list[float] = []  # of every round

    def side(at_once: bool) -> Side:
        def run(output: Path) -> Run:
            began = time.perf_counter()
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
                assert child.stdin and child.stdout
                in_turn(child.stdin, child.stdout, warm_up, [])
                start = time.perf_counter()
                if at_once:
                    answers = together(child.stdin, child.stdout, timed)
                else:
                    answers = in_turn(child.stdin, child.stdout, timed, waits)
                seconds = time.perf_counter() - start
                peak = process.proc_bytes(child.pid, "status", "VmHWM")
            if child.returncode != 0:
                raise process.BenchError(f"exit status {child.returncode} from {' '.join(command)}")
            output.mkdir()
            (output / "phrases.json").write_text(json.dumps([json.loads(a)["phrases"] for a in answers]))
            return Run(process.Usage(time.perf_counter() - began, peak, ""), seconds)

        return run

    def latency(ours: Path, peer: Path) -> str:
        if (ours / "phrases.json").read_text() != (peer / "phrases.json").read_text():
            raise process.BenchError("a paper's phrases depend on its batch")
        middle, high = 1000 * median(waits), 1000 * quantiles(waits, n=100)[-1]
        verdict = "met" if middle <= TARGET_MS else "missed"
        return f"same phrases; median {middle:.2f} ms ({TARGET_MS}: {verdict}), 99th percentile {high:.2f} ms"

    work = "Stream, a paper at a time"
    return [Row(work, "itself, sent all at once", len(timed), None, side(False), side(True), latency)]


def in_turn(send: IO[bytes], receive: IO[bytes], lines: list[bytes], waits: list[float]) -> list[bytes]:
    """Waits for each answer before it sends the next line, and adds the seconds of each to waits."""
    answers = []
    for line in lines:
        start = time.perf_counter()
        send.write(line)
        send.flush()
        answers.append(receive.readline())
        waits.append(time.perf_counter() - start)
    return answers


def together(send: IO[bytes], receive: IO[bytes], lines: list[bytes]) -> list[bytes]:
    with ThreadPoolExecutor(1) as pool:
        answers = pool.submit(lambda: [receive.readline() for _ in lines])
        send.writelines(lines)
        send.flush()
        return answers.result()
