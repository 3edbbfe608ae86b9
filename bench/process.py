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

SAMPLE_SECONDS = 0.02
# Reading a tree of processes walks their pages, on the cores under test. So it is done at most this often,
# and with at most this share of a core.
TREE_SECONDS, TREE_SHARE = 0.5, 0.01


class BenchError(Exception):
    """A failure that its message explains."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int
    stdout: str


def pinned(cores: int, first: int = 0) -> list[str | int | Path]:
    """Returns the start of a command that keeps the rest of it to some of our cores."""
    chosen = sorted(os.sched_getaffinity(0))[first : first + cores]
    return ["taskset", "--cpu-list", ",".join(map(str, chosen))]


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
        due = time.monotonic() + TREE_SECONDS
        while not self.done.wait(SAMPLE_SECONDS):
            # The kernel keeps each process's own peak, which is cheap to read.
            self.peak_bytes = max(self.peak_bytes, proc_bytes(self.session, "status", "VmHWM"))
            if time.monotonic() >= due:
                before = time.thread_time()
                self.peak_bytes = max(self.peak_bytes, self.tree_bytes())
                due = time.monotonic() + max(TREE_SECONDS, (time.thread_time() - before) / TREE_SHARE)

    def tree_bytes(self) -> int:
        """Sums proportional sizes, so that the pages which forked workers share count once."""
        pids = self.members()
        if len(pids) < 2:
            return 0
        together = sum(proc_bytes(pid, "smaps_rollup", "Pss") for pid in pids)
        return max(together, *(proc_bytes(pid, "status", "VmHWM") for pid in pids))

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
