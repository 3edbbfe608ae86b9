"""What the benchmark fetches or builds once, and keeps in the user's cache."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import process

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pipeline" / "bench"


def once(name: str, recipe: Path, build: Callable[[Path], object]) -> Path:
    """Returns a folder that build has filled. A change to the recipe file gets a new one."""
    folder = CACHE / f"{name}-{hashlib.sha256(recipe.read_bytes()).hexdigest()[:12]}"
    if not folder.exists():
        print(f"Building {folder} (once)", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            build(Path(scratch) / name)
            (Path(scratch) / name).rename(folder)
    return folder


def model(name: str) -> Path:
    """Returns the folder of one of the models that models.py makes."""
    maker = HERE / "models.py"
    return once(name, maker, lambda to: process.run([sys.executable, maker, name, to]))


def run_peer(name: str, *arguments: str | int | Path) -> process.Usage:
    """Runs a module of peers/, with the libraries of requirements.txt on its path."""
    pins = HERE / "requirements.txt"
    pip: process.Command = [sys.executable, "-m", "pip", "install", "--no-deps", "--requirement", pins]
    libraries = once(
        f"peers-{sys.implementation.cache_tag}", pins, lambda to: process.run([*pip, "--target", to])
    )
    env = {"PYTHONPATH": os.pathsep.join([str(HERE), str(libraries)])}
    return process.run([sys.executable, "-m", f"peers.{name}", *arguments], env)
