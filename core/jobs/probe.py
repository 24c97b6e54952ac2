"""One pixel's spectrum, value and interval."""

import math

from ..cubes.blocks import to_pixels
from ..cubes.grid import Window
from ..errors import LeafcubeError
from ..mapping.status import LABELS, Status
from ..progress import Progress
from ..reports.wording import figure
from .match import fit_envelope
from .requests.mapping import ProbeRequest, ProbeResult
from .scenes import task_for


def run(request: ProbeRequest, progress: Progress) -> ProbeResult:
    cube, task = task_for(request.cube, request, progress)
    if not (0 <= request.row < cube.grid.height and 0 <= request.column < cube.grid.width):
        raise LeafcubeError(f"That point lies outside {cube.path.name}.", "row")
    window = Window(request.row, request.column, 1, 1)
    indexes, (painter,) = task.painters(cube)
    with cube.source.open() as read:
        spectrum, _ = to_pixels(cube, task.indexes, read(window, task.indexes))
        painted = painter(window, *to_pixels(cube, indexes, read(window, indexes)))
    value, half_width, status = painted[:, 0].tolist()
    reading = f"{figure(value)} ± {figure(half_width, painter.units)}"
    return ProbeResult(
        text=LABELS[Status(int(status))].capitalize() if math.isnan(value) else reading,
        centres_nm=task.bands.centres_nm,
        reflectance=spectrum[0],
        training=fit_envelope(painter.fitted),
        trait=painter.trait,
        units=painter.units,
        value=value,
        uncertainty=half_width,
        status=int(status),
    )
