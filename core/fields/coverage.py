"""The exact share of each pixel that a polygon covers, and a map cut up by polygons."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..cubes import overlay
from ..cubes.grid import Window
from .maps import Map, tiles

# Polygons up to this many pixels across are read together with their neighbours.
_SMALL = 512
_BATCH_CELLS = 1_000_000
_ROUNDING = 1e-9


class Patch(NamedTuple):
    """A map under a polygon, in `window`. `cover` is each pixel's share inside the polygon."""

    window: Window
    cover: Floats
    values: Floats
    uncertainty: Floats | None
    is_unlike: Flags | None


def cut_up(source: Map, polygons: np.ndarray) -> Iterator[tuple[int, Iterator[Patch]]]:
    """Each polygon that meets the map, by its index, with its patches. Polygons are in pixels.

    They come in the order that reads the map fastest, and memory does not grow with their size.
    """
    outlines = overlay.outlines_of(polygons)
    boxes = overlay.bounding_boxes(polygons, Window(0, 0, source.grid.height, source.grid.width))
    sizes = boxes[:, 2:] - boxes[:, :2]
    present, small = (sizes > 0).all(axis=1), (sizes <= _SMALL).all(axis=1)
    for batch in _batches(boxes, np.flatnonzero(present & small)):
        around = overlay.window_around(boxes[batch])
        values, widths, is_unlike = _layers(source, around)
        for index, cover in zip(batch, coverage(outlines, batch, boxes[batch]), strict=True):
            left, top, right, bottom = boxes[index].tolist()
            part = np.s_[
                top - around.row : bottom - around.row, left - around.column : right - around.column
            ]
            patch = Patch(
                Window(top, left, *cover.shape),
                cover,
                values[part],
                None if widths is None else widths[part],
                None if is_unlike is None else is_unlike[part],
            )
            yield int(index), iter([patch])
    for index in np.flatnonzero(present & ~small).tolist():
        yield index, _tile_by_tile(source, outlines, index, boxes[index])


def _layers(source: Map, window: Window) -> tuple[Floats, Floats | None, Flags | None]:
    return source.values(window), source.uncertainty(window), source.is_unlike(window)


def _batches(boxes: Integers, which: Integers) -> list[Integers]:
    """Groups of neighbours whose boxes add up to a bounded number of pixels."""
    squares = boxes[which, :2] // _SMALL
    order = np.lexsort(squares.T)
    cells = np.cumsum(np.prod(boxes[which, 2:] - boxes[which, :2] + 2, axis=1)[order])
    keys = np.column_stack([squares[order], cells // _BATCH_CELLS])
    cuts = np.flatnonzero(np.diff(keys, axis=0).any(axis=1)) + 1
    return np.split(which[order], cuts) if len(which) else []


def _tile_by_tile(
    source: Map, outlines: overlay.Outlines, index: int, box: Integers
) -> Iterator[Patch]:
    for window in tiles(overlay.window_around(box[None])):
        row, column, height, width = window
        tile = np.array([[column, row, column + width, row + height]])
        (cover,) = coverage(outlines, np.array([index]), tile)
        if cover.any():
            yield Patch(window, cover, *_layers(source, window))


def coverage(outlines: overlay.Outlines, which: Integers, boxes: Integers) -> list[Floats]:
    """For each polygon, the covered share of each pixel of its box, as (rows, columns).

    By Green's theorem: every piece of an edge adds the area to its right, within its row, if the
    outline runs one way there, and takes it away if it runs the other. Edges are cut at the pixels'
    sides, each piece marks its own pixel and the next, and a sum along the row does the rest.
    """
    edges, owners = outlines.edges_of(which)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    x0, y0, x1, y1 = (edges - np.tile(boxes[owners, :2], 2)).T

    # Cut the edges at the rows.
    top, bottom = np.clip(np.sort([y0, y1], axis=0), 0, heights[owners])
    first = np.floor(top).astype(np.int64)
    rows, edge = overlay.count_up(first, np.ceil(bottom).astype(np.int64) - first)
    ends = np.array([np.maximum(top[edge], rows), np.minimum(bottom[edge], rows + 1)])
    left, right = np.sort(x0[edge] + (ends - y0[edge]) * ((x1 - x0) / (y1 - y0))[edge], axis=0)
    rise, owners = (ends[1] - ends[0]) * np.sign(y1 - y0)[edge], owners[edge]

    # Cut those at the columns. Column -1 stands for all to the left of the box, and the column
    # after the last for all to its right.
    first, last = np.clip(np.floor([left, right]), -1, widths[owners]).astype(np.int64)
    columns, piece = overlay.count_up(first, last - first + 1)
    low = np.where(columns == first[piece], left[piece], columns)
    high = np.where(columns == last[piece], right[piece], columns + 1)
    run = (right - left)[piece]
    rise = rise[piece] * np.divide(high - low, run, out=np.ones(len(run)), where=run > 0)
    behind = np.where(columns < 0, 1, np.clip((low + high) / 2 - columns, 0, 1))

    strides = widths + 3
    starts = np.concatenate([[0], np.cumsum(strides * heights)])
    cells = starts[owners[piece]] + rows[piece] * strides[owners[piece]] + columns + 1
    marks = np.concatenate([rise * (1 - behind), rise * behind])
    shares = np.bincount(np.concatenate([cells, cells + 1]), marks, starts[-1]).astype(float)
    shares = np.cumsum(shares, out=shares)
    shares[shares < _ROUNDING] = 0
    return [
        shares[start:stop].reshape(-1, stride)[:, 1:-2]
        for start, stop, stride in zip(starts[:-1], starts[1:], strides, strict=True)
    ]
