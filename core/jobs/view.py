"""A picture of a cube, for the cubes that QGIS cannot draw and for the desktop program."""

import numpy as np

from ..cubes.blocks import plan_windows, stream, to_pixels
from ..cubes.display import display_bands
from ..cubes.grid import Window
from ..cubes.opening import open_cube
from ..cubes.thinning import thinned
from ..cubes.writer import Layer, write_raster
from ..errors import blame
from ..outputs import check_output
from ..progress import Progress
from .requests.mapping import ViewRequest, ViewResult


def run(request: ViewRequest, progress: Progress) -> ViewResult:
    with blame("cube"):
        whole = open_cube(request.cube, request.overrides)
    check_output(request.output, whole.files, request.overwrite)
    cube = thinned(whole, Window(*request.window) if request.window else None, request.size)
    indexes, grid = np.array(display_bands(cube, request.false_colour)) - 1, cube.grid
    picture = np.zeros((4, grid.height, grid.width), np.float32)

    def draw(window: Window, stored: np.ndarray) -> None:
        pixels, valid = to_pixels(cube, indexes, stored)
        layers = np.vstack([np.where(valid, pixels.T, 0), valid]).reshape(4, *stored.shape[1:])
        picture[:, window.row :, window.column :][:, : window.height, : window.width] = layers

    windows = plan_windows(cube)
    for done, _ in enumerate(stream(cube, indexes, draw, windows), 1):
        progress("Drawing the cube", done / len(windows))
    if (seen := picture[3] > 0).any():
        low, high = np.percentile(picture[:3, seen], (1, 99), axis=1)[:, :, None, None]
        picture[:3] = np.clip((picture[:3] - low) / np.maximum(high - low, 1e-9), 0, 1) ** 0.7
    layers = [Layer(name) for name in ("red", "green", "blue", "alpha")]
    with write_raster(
        request.output, grid, layers, {}, "uint8", None, photometric="RGB", alpha="YES"
    ) as write:
        write(Window(0, 0, grid.height, grid.width), np.round(255 * picture).astype(np.uint8))
    return ViewResult(output=request.output)
