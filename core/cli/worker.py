"""The engine's process for the dialogs: jobs in, progress and results out, as JSON lines.

In: {"job": name, "request": ...}. Out: {"ready": process id} once, then for each job any number
of {"step": ...} and one {"result": ...} or {"error": message, "field": name or null}.
Before it replaces files it sends {"close": paths}, and reads a line: "" or why it may not. When
that is over it sends {"reopen": true}.
"""

import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from .. import outputs
from ..codec import decode, encode
from ..errors import LeafcubeError
from ..jobs.catalogue import job_named, run
from ..progress import Progress, Step

_STEP_SECONDS = 0.05


def serve() -> None:
    """Do the jobs on standard input, one at a time, until it closes."""
    # Libraries print to standard output, so the messages get a private copy of it.
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    lock = threading.Lock()

    def send(message: dict[str, Any]) -> None:
        with lock:
            print(json.dumps(message), file=channel, flush=True)

    outputs.while_replacing = partial(_closed, send)
    send({"ready": os.getpid()})
    for line in sys.stdin.buffer:
        send(_answer(line, Progress(_throttled(send))))


def _answer(line: bytes, progress: Progress) -> dict[str, Any]:
    try:
        message = json.loads(line)
        job = job_named(message["job"])
        return {"result": encode(run(decode(job.request, message["request"]), progress))}
    except LeafcubeError as error:
        return {"error": str(error), "field": error.field}
    except Exception as error:
        traceback.print_exc()
        return {"error": f"Leafcube met a fault of its own: {error!r}.", "field": None}


@contextmanager
def _closed(send: Callable[[dict[str, Any]], None], paths: list[Path]) -> Iterator[None]:
    """Windows cannot replace an open file, and elsewhere its layer would show the old one."""
    taken = [str(path.absolute()) for path in paths if path.exists()]
    if taken:
        send({"close": taken})
        if refusal := json.loads(sys.stdin.buffer.readline() or '""'):
            raise LeafcubeError(refusal, "output")
    try:
        yield
    finally:
        if taken:
            send({"reopen": True})


def _throttled(send: Callable[[dict[str, Any]], None]) -> Callable[[Step], None]:
    """Pass on every new stage and leaderboard, and a few of the steps between."""
    stage, sent_at = "", 0.0

    def listen(step: Step) -> None:
        nonlocal stage, sent_at
        if step.stage != stage or step.leaderboard or time.monotonic() > sent_at + _STEP_SECONDS:
            stage, sent_at = step.stage, time.monotonic()
            send({"step": encode(step)})

    return listen
