"""A quick map of the part of a cube that is on the screen."""

from ..cubes.grid import Window
from ..cubes.thinning import thinned
from ..mapping.engine import Pass, write_maps
from ..outputs import check_output
from ..progress import Progress
from .requests.mapping import PreviewRequest, ViewResult
from .scenes import task_for


def run(request: PreviewRequest, progress: Progress) -> ViewResult:
    cube, task = task_for(request.cube, request, progress.part(0, 0.8))
    check_output(request.output, cube.files, request.overwrite)
    cube = thinned(cube, Window(*request.window) if request.window else None, request.size)
    indexes, (painter,) = task.painters(cube)
    (summary,) = write_maps(Pass(cube, indexes, {request.output: painter}), progress.part(0.8, 1))
    return ViewResult(output=request.output, summary=summary)
