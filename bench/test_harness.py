import sys
import tempfile
import unittest
from pathlib import Path

import process
import report
from compare import Row, Run, Setting, compare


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
time.sleep(2)
os.write(release, b"...")
"""
        peak = process.run([sys.executable, "-c", program]).peak_bytes
        self.assertTrue(250e6 < peak < 320e6, peak)

    def test_a_failure_shows_what_the_program_said(self) -> None:
        with self.assertRaisesRegex(process.BenchError, "(?s)exit status 1 .*\nNO MODEL"):
            process.run([sys.executable, "-c", "raise SystemExit('no model'.upper())"])

    def test_sides_take_turns_and_ratios_are_paired(self) -> None:
        order = []
        seconds = {"ours": [1.0, 2.0, 4.0], "peer": [3.0, 2.0, 8.0]}

        def side(output: Path) -> Run:
            output.mkdir()
            order.append(output.name)
            timed = seconds[output.name].pop(0)
            return Run(process.Usage(timed + 1, int(timed * 1e6), ""), timed)

        row = Row("Work", "peer", 10, 2.5, side, side, lambda ours, peer: f"{ours.name}={peer.name}")
        with tempfile.TemporaryDirectory() as scratch:
            result = compare("row", row, Setting(Path(), [], None, 1, Path(scratch)), 3)
        self.assertEqual(order, ["ours", "peer", "peer", "ours", "ours", "peer"])
        self.assertEqual(
            report.cells(result)[2:],
            ["5.00 / 3.33", "**2.00** (1.00 to 3.00)", "2.5: missed", "1.80", "4 / 8", "ours=peer"],
        )
