"""Trains what a job file describes: python -m pipeline_trainer [JOB.json]

With no file, it does one request after another from its parent, and so imports its libraries once.
"""

import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .parent import Parent, TrainingError


@contextmanager
def no_collecting() -> Iterator[None]:
    """Collecting garbage would take a third of the time of the imports."""
    gc.disable()
    yield
    gc.enable()


def train(path: str, parent: Parent) -> None:
    with no_collecting():
        from .job import Job
        from .loop import Training

        training = Training(Job.read(Path(path)), parent)
    training.run()


def serve(parent: Parent) -> None:
    with no_collecting():
        from .device import release_memory
        from .peers import TASKS
    while True:
        task, path = parent.requests.get().split(" ", 1)
        if task == "train":
            train(path, parent)
        else:
            parent.tell("answer", **TASKS[task](Path(path)))
        release_memory()
        parent.tell("idle")


def main() -> int:
    parent = Parent()  # before the slow imports, so that its death is noticed during them
    try:
        train(sys.argv[1], parent) if sys.argv[1:] else serve(parent)
    except ModuleNotFoundError as error:
        parent.tell(
            "error", message=f"{sys.executable} lacks {error.name}; install it, or leave out --python"
        )
    except TrainingError as error:
        parent.tell("error", message=str(error))
    except Exception:
        traceback.print_exc()
        parent.tell("error", message=f"the trainer failed:\n{traceback.format_exc(limit=-3)}")
    else:
        return 0
    return 1


if __name__ == "__main__":
    os._exit(main())  # threads may still be reading the feed, and everything of value is on disk
