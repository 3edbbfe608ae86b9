"""Times pipeline beside its peers, on the same documents and the same cores."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import corpus
import report
from compare import Setting, compare
from process import BenchError
from rows import GROUPS
from trained import PLANS

ROOT = Path(__file__).resolve().parent.parent
ACM = corpus.DATA / "train/acm"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--input",
        type=Path,
        help=f"JSON Lines with title and abstract, plain or gzip: a file or a folder (default: {ACM})",
    )
    add("--repeats", type=positive, default=3, help="timed runs of each side (default: %(default)s)")
    add(
        "--only",
        action="append",
        metavar="ROW",
        help=f"run the rows whose names start so; repeatable ({', '.join(GROUPS)})",
    )
    add("--limit", type=positive, help="use at most this many documents in any row")
    add("--workers", type=positive, help="cores for both sides (default: all)")
    for name in PLANS:
        add(f"--{name}", type=Path, metavar="FOLDER", help=f"your own trained {name}, in place of ours")
    add("--binary", type=Path, default=ROOT / "bin/pipeline", help="default: %(default)s")
    add("--baseline", type=Path, help="an older pipeline binary, for the rows that compare with one")
    args = parser.parse_args()

    if sys.platform != "linux":
        parser.error("the benchmark needs Linux, to pin cores and to read memory use")
    if not args.binary.is_file():
        parser.error(f"{args.binary} is missing; run `go build -o bin/pipeline ./cmd/pipeline`")
    if (args.workers or 0) > len(os.sched_getaffinity(0)):
        parser.error(f"--workers: there are only {len(os.sched_getaffinity(0))} cores")
    for prefix in args.only or []:
        if not any(name.startswith(prefix) for name in GROUPS):
            parser.error(f"--only {prefix}: the rows are {', '.join(GROUPS)}")
    return args


def main() -> int:
    args = arguments()
    cores = sorted(os.sched_getaffinity(0))[: args.workers]
    os.sched_setaffinity(0, cores)  # every process that we start inherits them
    files = corpus.find(args.input or ACM)
    models = {name: folder for name in PLANS if (folder := getattr(args, name))}
    machine = report.machine(len(cores), args.repeats)

    print(f"{machine}\n\n{report.header()}", flush=True)

    failed = False
    for name, make_rows in GROUPS.items():
        if not name.startswith(tuple(args.only or [""])):
            continue
        with tempfile.TemporaryDirectory(prefix="pipeline-bench-") as scratch:
            setting = Setting(
                args.binary.resolve(),
                files,
                args.limit,
                len(cores),
                Path(scratch),
                bool(args.input),
                models,
                baseline=args.baseline and args.baseline.resolve(),
            )
            print(f"{name}: setting up", file=sys.stderr)
            try:
                for result in compare(name, make_rows(setting), setting, args.repeats):
                    print(report.line(report.cells(result)), flush=True)
            except BenchError as error:  # the other rows are still worth having
                print(f"{name}: {error}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
