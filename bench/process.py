"""Runs a command, and measures its time and the memory of its whole process tree."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | int | Path]

SAMPLE_SECONDS = 0.1


class BenchError(Exception):
    """A failure that its message explains."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int
    stdout: str


def pinned(cores: int) -> list[str | int | Path]:
    """Returns the start of a command that keeps the rest of it to the first of our cores."""
    return ["taskset", "--cpu-list", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]


def run(command: Command, env: Mapping[str, str] | None = None) -> Usage:
    """Runs command to its end, with env added to the environment. It must succeed."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        child = subprocess.Popen(
            words, stdout=stdout, stderr=stderr, env={**os.environ, **(env or {})}, start_new_session=True
        )
        watch = MemoryWatch(child.pid)
        watch.start()
        try:
            status = child.wait()
            seconds = time.perf_counter() - start
        except KeyboardInterrupt:  # in a session of its own, the child does not hear the terminal
            os.killpg(child.pid, signal.SIGKILL)
            raise
        finally:
            watch.done.set()
            watch.join()
        stdout.seek(0)
        stderr.seek(0)
        if status != 0:
            said = stderr.read()[-4000:].decode(errors="replace")
            raise BenchError(f"exit status {status} from {' '.join(words)}\n{said}")
        return Usage(seconds, watch.peak_bytes, stdout.read().decode())


class MemoryWatch(threading.Thread):
    """Follows the processes of one session until done is set."""

    def __init__(self, session: int) -> None:
        super().__init__()
        self.session = session
        self.peak_bytes = 0
        self.done = threading.Event()

    def run(self) -> None:
        while not self.done.wait(SAMPLE_SECONDS):
            pids = self.members()
            # The kernel keeps each process's own peak. Several together are summed by their
            # proportional sizes, so that the pages which forked workers share count once.
            sizes = [proc_bytes(pid, "status", "VmHWM") for pid in pids]
            if len(pids) > 1:
                sizes.append(sum(proc_bytes(pid, "smaps_rollup", "Pss") for pid in pids))
            self.peak_bytes = max([self.peak_bytes, *sizes])

    def members(self) -> list[int]:
        pids = []
        for name in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):  # it has just ended
                if os.getsid(int(name)) == self.session:
                    pids.append(int(name))
        return pids


def proc_bytes(pid: int, file: str, key: str) -> int:
    """Reads a size from /proc; that of a process which has ended is zero."""
    try:
        found = re.search(rf"^{key}:\s+(\d+) kB", Path(f"/proc/{pid}/{file}").read_text(), re.MULTILINE)
    except OSError:
        return 0
    return int(found[1]) * 1024 if found else 0
