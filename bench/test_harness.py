import os
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import cores
import process
import report
import tuning
from compare import Row, Run, Setting, compare
from peers.timing import timed


class Harness(unittest.TestCase):
    def test_memory_counts_every_process_and_shared_pages_once(self) -> None:
        program = """
import os, time
shared = b"x" * 100_000_000
(wait, ready), (hold, release) = os.pipe(), os.pipe()
for _ in range(3):
    if os.fork() == 0:
        own = b"y" * 50_000_000
        os.write(ready, b".")
        os.read(hold, 1)
        os._exit(0)
    os.read(wait, 1)
time.sleep(5)
os.write(release, b"...")
"""
        peak = process.run([sys.executable, "-c", program]).peak_bytes
        self.assertTrue(250e6 < peak < 320e6, peak)

    def test_a_failure_shows_what_the_program_said(self) -> None:
        with self.assertRaisesRegex(process.BenchError, "(?s)exit status 1 .*\nNO MODEL"):
            process.run([sys.executable, "-c", "raise SystemExit('no model'.upper())"])

    def test_sides_take_turns_and_ratios_are_paired(self) -> None:
        order = []
        seconds = {"ours": [1.0, 2.0, 4.0], "peer": [3.0, 2.0, 8.0], "other": [1.0, 1.0, 1.0]}

        def side(name):
            def run(output):
                output.mkdir()
                (output / "name").write_text(name)
                order.append(name)
                timed = seconds[name].pop(0)
                return Run(process.Usage(timed + 1, int(timed * 1e6), ""), timed)

            return run

        def names(*folders):
            return "=".join((folder / "name").read_text() for folder in folders)

        ours = side("ours")
        rows = [
            Row("Work", "peer", 10, 2.5, ours, side("peer"), names),
            Row("Work", "other", 10, 0.5, ours, side("other"), names, most_memory=1),
        ]
        with tempfile.TemporaryDirectory() as scratch:
            first, second = compare("rows", rows, Setting(Path(), [], None, 1, Path(scratch)), 3)
        self.assertEqual(" ".join(order), "ours peer other other peer ours ours peer other")
        self.assertEqual(
            report.cells(first)[2:],
            ["5.00 / 3.33", "**2.00** (1.00 to 3.00)", "2.5: missed", "1.80", "4 / 8", "ours=peer"],
        )
        self.assertEqual(report.cells(second)[4], "0.5: met; 1 times the memory: missed")
        self.assertEqual(second.agreement, "ours=other")

    def test_copies_run_at_once_each_on_its_own_core(self):
        both, used = threading.Barrier(2, timeout=60), {}

        def side(setting):
            def run(output):
                both.wait()
                used[setting.first_core] = (setting.workers, output)
                seconds = 6.0 + 4 * setting.first_core
                return Run(process.Usage(seconds + 2, 100, ""), seconds)

            return run

        with tempfile.TemporaryDirectory() as scratch:
            setting, output = Setting(Path(), [], None, 2, Path(scratch)), Path(scratch, "out")
            one, copies = cores.scaling(Row("Work", "", 10, 5, None, None, None), setting, side)
            self.assertEqual(copies.peer(output), Run(process.Usage(5.0, 200, ""), 4.0))
        self.assertEqual((one.target, copies.target), (1.8, None))
        self.assertEqual((used[0], used[1][0]), ((1, output), 1))
        self.assertNotEqual(used[1][1], output)

    def test_a_peer_gets_the_best_of_each_option_without_needless_trials(self):
        tried = []

        def seconds(choice):
            tried.append(tuple(choice.values()))
            return abs(choice["batch"] - 30) + choice["processes"]

        best = tuning.best("peer", {"processes": [2, 1, 1], "batch": [16, 8, 32, 4, 64, 128]}, seconds)
        self.assertEqual(best, {"processes": 1, "batch": 32})
        self.assertEqual(tried, [(2, 16), (1, 16), (1, 8), (1, 32), (1, 64)])

    def test_shared_work_comes_back_in_order_from_several_processes(self):
        results, _ = timed(lambda: lambda items: [(n, os.getpid()) for n in items], list(range(7)), 3)
        self.assertEqual([n for n, _ in results], list(range(7)))
        self.assertEqual(len({pid for _, pid in results}), 3)
