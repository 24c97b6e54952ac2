"""How a plot's pixels differ from its mean, so that a model of plot means can learn its pixels.

In centimetre pixels, a sunlit and a shaded leaf differ far more than any two plots do. A pixel's
log reflectance less its plot's is fitted with four terms: brightness, two for light that other
leaves scattered, and a tilt for skylight and soil. What is left is noise.
"""

from collections.abc import Iterable

import numpy as np

from ..arrays import Floats, evenly
from ..bands import Bands
from ..cubes.vegetation import unmasked
from ..spectra.cells import to_number
from ..training.data import TrainingSet

TEXTURE_COLUMN = "texture"
LEAST_PIXELS = 9
_TERMS, _DESCRIBED = 4, 4
NUMBERS = 1 + _TERMS * _DESCRIBED
# Added before the logarithm, so that noise in the darkest bands does not rule.
_FLOOR = 0.01
# Where brightness varies less than this, the terms may be the trait's own variation, which a model
# must not learn to ignore. Only the noise is then kept.
_SUN_AND_SHADE = 0.2
_COPIES, _MOST_ROWS = 24, 6000
_AT_ONCE = 100


def glimpse_of(pixels: Floats) -> Floats:
    """What `describe_textures` needs of a plot's (pixels, bands): four of them."""
    return pixels[np.arange(1, _DESCRIBED + 1) * len(pixels) // (_DESCRIBED + 1)]


def describe_textures(bands: Bands, means: Floats, glimpses: dict[int, Floats]) -> dict[int, str]:
    """A table's cell for each of the (plots, bands) `means` that has a glimpse."""
    plots, cells = list(glimpses), []
    for start in range(0, len(plots), _AT_ONCE):
        some = plots[start : start + _AT_ONCE]
        cells += _cells(bands, means[some], np.array([glimpses[plot] for plot in some]))
    return dict(zip(plots, cells, strict=True))


def _cells(bands: Bands, means: Floats, glimpses: Floats) -> list[str]:
    """For each plot: the noise, and then the terms of each pixel of its glimpse."""
    means, some = np.maximum(means, 0) + _FLOOR, np.maximum(glimpses, 0) + _FLOOR
    shapes = _shapes(bands, means).transpose(1, 0, 2)
    gram = shapes @ shapes.transpose(0, 2, 1) + 1e-4 * len(bands) * np.eye(_TERMS)
    logs = np.log(some / means[:, None]).transpose(0, 2, 1)
    terms = np.linalg.solve(gram, shapes @ logs).transpose(0, 2, 1)
    noise = np.std((some - means[:, None] * np.exp(terms @ shapes)) / np.sqrt(some), axis=(1, 2))
    rows = np.column_stack([100 * noise, terms.reshape(len(terms), -1)]).tolist()
    return [" ".join(f"{each:.3f}" for each in row) for row in rows]


def read_texture(cells: Iterable[str]) -> Floats | None:
    """The (plots, numbers) in those cells that `describe_textures` wrote, if there are any."""
    rows = [[to_number(word) for word in cell.split()] for cell in cells]
    rows = [row for row in rows if len(row) == NUMBERS and np.isfinite(row).all()]
    return np.array(rows)[evenly(len(rows), 500)] if rows else None


def as_pixels(data: TrainingSet, texture: Floats) -> TrainingSet:
    """Pixels that plots with these means and this texture could hold."""
    random = np.random.default_rng(0)
    rows = np.tile(np.arange(len(data)), max(1, min(_COPIES, _MOST_ROWS // len(data))))
    pixels = np.maximum(data.reflectance[rows], 0) + _FLOOR
    seen = texture[:, 1:].reshape(-1, _TERMS)
    if np.std(seen[:, 0] + seen[:, 1]) > _SUN_AND_SHADE:
        terms = random.multivariate_normal(seen.mean(axis=0), np.cov(seen.T), len(rows))
        pixels *= np.exp(np.einsum("pt,tpb->pb", terms, _shapes(data.bands, pixels)))
    noise = np.abs(texture[random.integers(len(texture), size=len(rows)), :1]) / 100
    pixels += random.normal(0, noise * np.sqrt(pixels))
    copies = TrainingSet(data.bands, pixels - _FLOOR, data.target[rows], data.groups[rows])
    return copies.take(unmasked(data.bands, copies.reflectance))


def _shapes(bands: Bands, means: Floats) -> Floats:
    """What each term multiplies, as (terms, ..., bands)."""
    share = means / means.max(axis=-1, keepdims=True)
    tilt = np.broadcast_to(np.tanh((bands.centres_nm - 750) / 400), share.shape)
    return np.stack([np.ones_like(share), share, np.log(share), tilt])
