"""Fitting a model again for a sensor: at its bands and, for canopies, on lifted leaves."""

from dataclasses import replace

import numpy as np

from ..arrays import Flags
from ..bands import WATER_VAPOUR_NM, Bands
from ..canopy.leaves import GRID
from ..canopy.lift import as_imaged, lift
from ..canopy.texture import as_pixels
from ..errors import LeafcubeError
from ..progress import Progress
from ..training.data import TrainingSet
from ..training.recipe import Recipe, fixes_features, load_recipe
from ..training.train import train
from .adapting import Sight, needs_lift, needs_noise, needs_texture
from .assembling import Finding, assemble
from .canopy_search import search_canopies
from .card import blank_card
from .model import Fitted, Model, Source
from .starters import starter_leaves

# Outdoors, the flanks of the vapour bands keep errors of 10 to 30% after a correction, and field
# spectra are often bridged across them.
_AROUND_VAPOUR_NM = ((1310, 1505), (1775, 2095), (2345, np.inf))
_STARTER_NOTE = (
    "This starter model learnt from simulated leaves alone. Train on your own leaves, or calibrate "
    "it on a few plots, before you rely on its values."
)


def refit(model: Model, sight: Sight, setting: str, progress: Progress) -> Fitted:
    """The model fitted and validated afresh for this sight."""
    sources = model.sources or (Source(starter_leaves(model.starter), load_recipe("auto")),)
    findings = [
        _refit(model, source, sight, progress.part(i / len(sources), (i + 1) / len(sources)))
        for i, source in enumerate(sources)
    ]
    lifted = needs_lift(model, sight)
    level, recipe = (
        "canopy" if lifted else model.level,
        model.recipe.name if model.recipe else "starter",
    )
    notes = (_STARTER_NOTE,) if model.starter else ()
    card = blank_card(model.trait, model.units, level, recipe, model.classes, notes)
    card = replace(card, lifted=lifted, simulated=bool(model.starter))
    return replace(assemble(findings, card, exact=model.pinned), setting=setting)


def _refit(model: Model, source: Source, sight: Sight, progress: Progress) -> Finding:
    own, searching = source.data, progress.part(0.3, 1)
    leaves = len(own) if own.leaves is None else len(np.unique(own.leaves))
    if not needs_lift(model, sight):
        texture = source.texture if needs_texture(model, sight) else None
        noisy = texture is None and not model.pinned
        data = _matched(own, sight.bands, noisy, too_smooth=noisy and needs_noise(model, sight))
        data = data if texture is None else as_pixels(data, texture)
        return replace(_trained(data, source.winner, searching), samples=leaves)
    as_given = model.pinned and fixes_features(model.recipe or source.winner)
    hidden = sight.bands.between(*(WATER_VAPOUR_NM if as_given else _AROUND_VAPOUR_NM))
    bands = _shared(own.bands, sight.bands, GRID.covers(sight.bands) & ~hidden)
    lifted = lift(own, bands, sight.conditions, progress.part(0, 0.3))
    if as_given:
        found = _trained(lifted.data, source.winner, searching)
    else:
        recipe = source.winner if model.pinned else None
        found = search_canopies(lifted.data, lifted.coated, recipe, searching)
    notes = lifted.notes + found.notes
    return replace(found, samples=leaves, notes=notes, kinds=lifted.kinds, anchor=lifted.anchor)


def _trained(data: TrainingSet, recipe: Recipe, progress: Progress) -> Finding:
    found = train(data, recipe, progress)
    return Finding(
        data, len(data), found.pipeline, found.validation, found.leaderboard, (), found.notes
    )


def _matched(data: TrainingSet, seen: Bands, noisy: bool, too_smooth: bool) -> TrainingSet:
    """The training spectra at the bands that a sensor shares with them."""
    found = Bands(data.bands.centres_nm).find(seen)
    spacing_nm = [
        np.median(np.diff(each.centres_nm)) for each in (data.bands, seen) if len(each) > 1
    ]
    if not too_smooth and np.mean(found >= 0) > 0.9 and spacing_nm[0] > 0.9 * spacing_nm[-1]:
        # They come from this very sensor, which has only lost some bands.
        kept = found[found >= 0]
        return replace(data, bands=seen.take(found >= 0), reflectance=data.reflectance[:, kept])
    bands = _shared(data.bands, seen)
    if noisy:
        return as_imaged(data, bands)
    return replace(data, bands=bands, reflectance=data.reflectance @ data.bands.weights(bands))


def _shared(own: Bands, seen: Bands, usable: Flags | bool = True) -> Bands:
    """Those of the `usable` seen bands that lie within the training spectra."""
    inside = own.covers(seen) & usable
    if inside.sum() < 2:
        raise LeafcubeError(
            f"The training spectra ({own}) and these bands ({seen}) have too little in common. "
            "Check both with `leafcube info`, or train on spectra that cover the bands.",
            "model",
        )
    return seen.take(inside)
