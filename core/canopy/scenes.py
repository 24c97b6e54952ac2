"""Simulated pixels of vegetation: 4SAIL, and what real scenes have that it lacks."""

import numpy as np

from ..arrays import Floats, Integers
from .conditions import Conditions
from .constants import FLUORESCENCE, bumps
from .draws import Draws
from .kinds import Kind
from .leaves import Leaves
from .prospect import Prospect
from .sail import Foliage, geometry_of
from .tissues import dead_leaves, petals, stems

_SOIL_DRYNESS = {"dark": (0.0, 0.25), "bright": (0.6, 1.0)}
# The most of a pixel that flowers, or the ground between rows, take up.
_MOST_FLOWERS, _MOST_GROUND = 0.35, 0.55
# Sparse stands lie in this lowest part of the range of leaf area.
_SPARSE = 0.1


class Scenes:
    """Call it with each pixel's leaf and `Kind`, for their (pixels, bands) reflectance."""

    def __init__(self, leaves: Leaves, conditions: Conditions) -> None:
        self._leaves, self._conditions = leaves, conditions
        bands = leaves.constants.bands
        self._nm = bands.centres_nm.astype(np.float32)
        self._glow = bumps(self._nm, FLUORESCENCE).sum(axis=0)
        model = Prospect(leaves.constants)
        self._dead, self._petals, self._stems = dead_leaves(model), petals(model), stems(model)
        bare = conditions.bare_soil
        self._bare = (
            (bare.reflectance @ bare.bands.weights(bands)).astype(np.float32) if bare else None
        )

    def __call__(self, which: Integers, kinds: Integers, draw: Draws) -> Floats:
        conditions, kinds = self._conditions, kinds[:, None]
        geometry = geometry_of(
            leaf_angle_deg=draw.uniform(*conditions.leaf_angle_deg)[:, 0],
            leaf_size=draw.uniform(0.01, 0.25)[:, 0],
            sun_deg=draw.uniform(*conditions.sun_zenith_deg)[:, 0],
            view_deg=np.minimum(np.abs(draw.normal(10)), 30)[:, 0],
            apart_deg=draw.uniform(0, 180)[:, 0],
        )
        foliage = Foliage(*self._optics(which, draw), geometry)
        soil = self._soil(draw)
        low, high = conditions.leaf_area
        place = draw.uniform()
        place = np.where(kinds & Kind.SPARSE, _SPARSE * place, _SPARSE + (1 - _SPARSE) * place**1.2)
        leaf_area = low + (high - low) * place
        sky_share = np.minimum(draw.uniform(0.05, 0.35) * (self._nm / 550) ** -1.3, 1)

        light = foliage.over(soil, leaf_area)
        pixels = light.in_sun + sky_share * (light.in_sky - light.in_sun)
        pixels = np.where(kinds & Kind.CROWN, _crowns(foliage, soil, leaf_area, draw), pixels)
        leaves = _single_leaves(foliage, soil, leaf_area, sky_share, draw)
        leaves += draw.uniform() ** 2 * (pixels - leaves)
        pixels = np.where(kinds & Kind.SINGLE_LEAF, leaves, pixels)
        flowering = _flowering(pixels, draw.rows_of(self._petals), draw)
        pixels = np.where(kinds & Kind.IN_FLOWER, flowering, pixels)
        # Any stand has some gaps, in sun or in shade.
        gaps = draw.mostly_small(0.35) * (soil * draw.uniform(0.2, 1) - pixels)
        rows = draw.uniform(0, _MOST_GROUND) * (self._open_ground(soil, draw) - pixels)
        return pixels + np.where(kinds & Kind.IN_ROWS, rows, gaps)

    def _open_ground(self, soil: Floats, draw: Draws) -> Floats:
        """Sunlit soil. Between rows it may be paler, as sand, a dry crust or a mulch is."""
        share = 0.5 if self._conditions.soil in ("any", "bright") else 0
        paler = draw.chance(share) * draw.uniform(0, 0.6)
        return (soil + paler * (0.6 - soil)) * draw.uniform(0.7, 1.1)

    def _optics(self, which: Integers, draw: Draws) -> tuple[Floats, Floats]:
        """The reflectance and transmittance of a canopy's foliage."""
        leaves = self._leaves
        mottled = draw.mostly_small(1, power=4)
        reflectance = leaves.reflectance[which] + mottled * leaves.mottling[0][which]
        # Leaves glow less under the sun than they did under the spectrometer's lamp, or more.
        reflectance = np.maximum(
            reflectance - draw.uniform(-0.3, 1) * draw.rough * self._glow, 0.002
        )
        through = leaves.transmittance[which] + mottled * leaves.mottling[1][which]

        # Transmittance is only an estimate; twigs stop light, and veins and pale dust leak it.
        through *= (1 + draw.normal(0.04)) * (
            1 - draw.uniform() * (0.06 * leaves.doubt + 0.15 * draw.rough)
        )
        # Reflected light crosses a coating twice, and transmitted light may meet it only once.
        through *= leaves.clear[which] ** draw.uniform(-0.5, 0.15)
        through += draw.uniform(0, 0.03 * leaves.doubt) * (1 - 2 * through)
        through = np.clip(through, 0, 0.995 - reflectance)

        # Curled and backlit leaves show the sensor more of the light that they transmit.
        swapped = draw.uniform(-0.08, 0.4) * draw.rough * (through - reflectance)
        reflectance, through = reflectance + swapped, np.maximum(through - swapped, 0)

        optics = np.stack([reflectance, through], axis=1)
        # Stems would be taken for the leaves' own water and dry matter. They do little to a
        # pigment's bands, where drawing them only blunts the model.
        if leaves.trait_is_bulk:
            optics += draw.mostly_small(0.35, 2)[:, None] * (draw.rows_of(self._stems) - optics)
        dead, share = draw.rows_of(self._dead), draw.mostly_small(0.25)
        dead[:, 1] *= draw.uniform()
        optics += share[:, None] * (dead - optics)
        return optics[:, 0], optics[:, 1]

    def _soil(self, draw: Draws) -> Floats:
        if self._bare is not None:
            return np.clip(draw.rows_of(self._bare) * draw.uniform(0.7, 1.15), 0, 0.8)
        dry, wet = self._leaves.constants.soils.astype(np.float32)
        dryness = draw.uniform(*_SOIL_DRYNESS.get(self._conditions.soil, (0, 1)))
        redness = draw.normal(0.125) * np.tanh((self._nm - 600) / 150)
        soil = (wet + dryness * (dry - wet)) * draw.uniform(0.4, 1.3) * np.exp(redness)
        litter = draw.rows_of(self._dead)[:, 0] * draw.uniform(0.4, 0.9)
        return np.minimum(soil + draw.chance(0.3) * draw.uniform() * (litter - soil), 0.8)


def _flowering(pixels: Floats, petals: Floats, draw: Draws) -> Floats:
    """Flowers stand above the leaves, and pass some light down to them and back."""
    reflected, through = petals[:, 0], petals[:, 1]
    flowers = reflected + through**2 * pixels / (1 - reflected * pixels)
    cover = _MOST_FLOWERS * draw.uniform() ** 1.5
    return pixels + cover * (flowers * draw.uniform(0.7, 1.2) - pixels)


def _crowns(foliage: Foliage, soil: Floats, leaf_area: Floats, draw: Draws) -> Floats:
    """Shoots and tree crowns, where a scattered photon meets another leaf with some chance p.

    They scatter ω (1 - p) / (1 - p ω) of the light that they stop, for a leaf albedo ω.
    """
    albedo, geometry = foliage.reflectance + foliage.transmittance, foliage.geometry
    again = draw.uniform(0.4, 0.85)
    scattered = -np.expm1(-geometry.sun * leaf_area) * albedo * (1 - again) / (1 - again * albedo)
    gaps = np.exp(-(geometry.sun + geometry.view) * leaf_area)
    return draw.uniform(0.45, 0.75) * scattered + gaps * soil


def _single_leaves(
    foliage: Foliage, soil: Floats, leaf_area: Floats, sky_share: Floats, draw: Draws
) -> Floats:
    """A centimetre pixel: one leaf at some depth, in sun or in shade, lit from either side."""
    # Leaves clump, so one that can be seen has fewer around it than an even layer would give it.
    geometry, leaf_area = foliage.geometry, 0.6 * leaf_area
    depth = -np.log1p(draw.uniform() * np.expm1(-geometry.view * leaf_area)) / geometry.view
    depth = np.minimum(depth, leaf_area)
    down, up = foliage.diffuse_at(depth, soil, leaf_area, sky_share)
    sunlit = np.clip((draw.uniform() < np.exp(-geometry.sun * depth)) + draw.normal(0.2), 0, 1)
    beam = sunlit * (1 - sky_share) * draw.uniform(0.1, 1.3)
    from_front, tilt = draw.chance(0.85), draw.uniform(0, 0.45)
    # A leaf that stands clear of its neighbours gets less of their light.
    crowding = np.clip(draw.uniform(-0.5, 3), 0, 1)
    front = beam * from_front + 0.1 * (1 - crowding) + crowding * (down + tilt * (up - down))
    back = crowding * (beam * ~from_front + up + tilt * (down - up))
    return foliage.reflectance * front + foliage.transmittance * back
