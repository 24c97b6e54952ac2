"""A polygon cut along the borders of a raster of classes, without gaps, overlaps or slivers."""

import numpy as np
import shapely

from ..arrays import Floats, Integers


def partition(
    field: shapely.Geometry, classes: Integers, corner: Floats, cell: float, smallest: float
) -> list[tuple[int, shapely.Polygon]]:
    """The (class, patch) pairs that tile `field`. `classes` has cells of size `cell` from `corner`.

    A patch under the `smallest` area joins the neighbour of the nearest class, or of two such the
    one that it shares the longer border with.
    """
    if not isinstance(field, shapely.Polygon):
        parts = shapely.get_parts(field)
        field = shapely.multipolygons(parts[shapely.get_dimensions(parts) == 2])
    borders = shapely.transform(_borders(classes), lambda xy: xy * cell + corner)
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all([borders, field.boundary])]))
    inner = shapely.get_coordinates(shapely.point_on_surface(faces))
    inside = shapely.contains_xy(field, *inner.T)
    columns, rows = ((inner[inside] - corner) // cell).astype(int).T
    labels = classes[rows.clip(0, classes.shape[0] - 1), columns.clip(0, classes.shape[1] - 1)]
    faces, labels = faces[inside], _absorb(faces[inside], labels, smallest)
    patches = []
    for label in sorted(set(labels.tolist())):
        own = faces[labels == label]
        joined = own if len(own) == 1 else shapely.get_parts(shapely.union_all(own))
        patches += [(label, patch) for patch in joined]
    return patches


def _borders(classes: Integers) -> shapely.Geometry:
    """The lines between unlike cells, with their stairs straightened and their junctions kept."""
    # A margin carries the lines past the field's outline, so that they do cut it.
    padded = np.pad(classes, 2, mode="edge")
    across = np.argwhere(padded[1:] != padded[:-1])[:, ::-1] + (0, 1)
    down = np.argwhere(padded[:, 1:] != padded[:, :-1])[:, ::-1] + (1, 0)
    starts, ends = (
        np.vstack([across, down]),
        np.vstack([across + np.array([1, 0]), down + np.array([0, 1])]),
    )
    if not len(starts):
        return shapely.MultiLineString()
    steps = shapely.linestrings(np.stack([starts, ends], axis=1) - 2.0)
    arcs = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(steps)))
    # The middles of the steps lie on the smooth border, where their corners lie to either side.
    points, arc = shapely.get_coordinates(arcs, return_index=True)
    times = 1 + (np.diff(arc, prepend=-1) > 0) + (np.diff(arc, append=len(arcs)) > 0)
    points, arc = points.repeat(times, axis=0), arc.repeat(times)
    along = arc[1:] == arc[:-1]
    smooth = shapely.linestrings((points[1:] + points[:-1])[along] / 2, indices=arc[1:][along])
    return shapely.simplify(shapely.multilinestrings(smooth), 0.5, preserve_topology=True)


def _absorb(faces: np.ndarray, labels: Integers, smallest: float) -> Integers:
    """The faces' labels, once every small patch has taken a neighbour's, the smallest first."""
    areas, patch_of = shapely.area(faces), np.arange(len(faces))
    if areas.min(initial=smallest) >= smallest:
        return labels
    borders: list[dict[int, float]] = [{} for _ in faces]
    pairs = shapely.STRtree(faces).query(faces)
    ones, others = pairs[:, (pairs[0] < pairs[1]) & (areas[pairs].min(axis=0) < smallest)]
    rims = shapely.boundary(faces)
    lengths = shapely.length(shapely.intersection(rims[ones], rims[others]))
    for one, other, length in zip(ones.tolist(), others.tolist(), lengths, strict=True):
        if length > 0:
            borders[one][other] = borders[other][one] = length

    def join(small: int, large: int) -> None:
        for other, length in borders[small].items():
            del borders[other][small]
            if other != large:
                borders[other][large] = borders[large][other] = (
                    borders[large].get(other, 0) + length
                )
        borders[small] = {}
        areas[large] += areas[small]
        areas[small] = np.inf
        patch_of[patch_of == small] = large

    while len(areas) and areas.min() < smallest:
        small = int(areas.argmin())
        if not borders[small]:
            areas[small] = np.inf
            continue
        large = min(
            (abs(labels[each] - labels[small]), -length, each)
            for each, length in borders[small].items()
        )[2]
        join(small, large)
        for other in [each for each in borders[large] if labels[each] == labels[large]]:
            join(other, large)
    return labels[patch_of]
