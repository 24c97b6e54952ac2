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


def describe_texture(bands: Bands, pixels: Floats) -> str:
    """A table's cell for a plot's (pixels, bands): the noise, then the terms of four pixels."""
    mean = np.maximum(pixels.mean(axis=0), 0) + _FLOOR
    places = np.linspace(0, len(pixels), _DESCRIBED + 2)[1:-1].astype(int)
    some = np.maximum(pixels[places], 0) + _FLOOR
    shapes = _shapes(bands, mean)
    gram = shapes @ shapes.T + 1e-4 * len(bands) * np.eye(_TERMS)
    terms = np.linalg.solve(gram, shapes @ np.log(some / mean).T).T
    noise = np.std((some - mean * np.exp(terms @ shapes)) / np.sqrt(some))
    return " ".join(f"{each:.3f}" for each in (100 * noise, *terms.ravel().tolist()))


def read_texture(cells: Iterable[str]) -> Floats | None:
    """The (plots, numbers) in those cells that `describe_texture` wrote, if there are any."""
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
