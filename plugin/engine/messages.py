"""The lines that pass to and from a worker. `core/cli/worker.py` describes them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...core.codec import decode, encode
from ...core.errors import LeafcubeError
from ...core.jobs.catalogue import job_of
from ...core.progress import Step
from ..qt import tr


@dataclass(frozen=True)
class Ready:
    process_id: int


@dataclass(frozen=True)
class Replacing:
    """The worker waits for leave to replace these files. With none, it has finished doing so."""

    files: list[Path]


def line_of(data: Any) -> bytes:
    return json.dumps(data).encode() + b"\n"


def request_line(request: Any) -> bytes:
    return line_of({"job": job_of(request).name, "request": encode(request)})


def parse(line: bytes, request: Any) -> Any:
    """One of the messages above, a Step, or the result or error of `request`."""
    # Calling back into Python for each number lets the GUI thread run during a long parse.
    message = json.loads(line, parse_float=lambda text: float(text))
    if "ready" in message:
        return Ready(message["ready"])
    if "close" in message or "reopen" in message:
        return Replacing([Path(each) for each in message.get("close", ())])
    if "step" in message:
        return decode(Step, message["step"])
    if "error" in message or request is None:
        return LeafcubeError(message.get("error", ""), message.get("field"))
    kinds = {kind.__name__: kind for kind in job_of(request).results}
    try:
        return decode(kinds[message["result"]["type"]], message["result"], _array)
    except (KeyError, ValueError) as error:
        problem = tr("The engine's answer was not understood ({reason}). Restart QGIS.")
        return LeafcubeError(problem.format(reason=error))


def _array(data: list) -> np.ndarray:
    """A row at a time, which also lets the GUI thread run."""
    is_table = bool(data) and isinstance(data[0], list)
    rows = [decode(np.ndarray, row) for row in (data if is_table else [data])]
    return np.stack(rows) if is_table else rows[0]
