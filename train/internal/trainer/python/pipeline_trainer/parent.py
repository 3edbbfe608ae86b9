"""The line to the Go process that started this one."""

import json
import os
import queue
import signal
import sys
import threading


class TrainingError(Exception):
    """A failure that the message explains to the user, with no need of a traceback."""


class Parent:
    """Sends events as JSON lines on standard output, and listens on standard input.

    A zero byte there asks for a checkpoint and a stop, and a line is a request. The end
    of it means that the parent has died and its lock on the output is gone, so nothing more may be written.
    """

    def __init__(self) -> None:
        self.wants_stop = False
        self.requests: queue.Queue[str] = queue.Queue()
        self._events = os.dup(sys.stdout.fileno())
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's print is no event
        # A scheduler signals every process of a job.
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "wants_stop", True))
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        line = b""
        while byte := os.read(0, 1):
            if byte == b"\0":
                self.wants_stop = True
            elif byte == b"\n":
                self.requests.put(os.fsdecode(line))
                line = b""
            else:
                line += byte
        os._exit(1)

    def tell(self, event: str, **fields: object) -> None:
        os.write(self._events, json.dumps({"event": event, **fields}).encode() + b"\n")
