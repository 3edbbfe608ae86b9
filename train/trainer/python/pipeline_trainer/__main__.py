"""Trains what a job file describes: python -m pipeline_trainer JOB.json"""

import os
import sys
import traceback
from pathlib import Path

from .parent import Parent, TrainingError


def main() -> int:
    parent = Parent()  # before the slow imports, so that its death is noticed during them
    try:
        from .job import Job
        from .loop import Training

        Training(Job.read(Path(sys.argv[1])), parent).run()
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
