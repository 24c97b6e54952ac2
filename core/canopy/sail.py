"""4SAIL (Verhoef, Jia, Xiao and Su 2007), for many canopies at once.

It follows four streams through a layer of leaves: the sun's beam, diffuse light going down and
going up, and the radiance towards the sensor. Leaf angles follow Campbell's ellipsoid.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

_ANGLE_EDGES = np.radians(np.linspace(0, 90, 19))
_AZIMUTHS = np.radians(np.arange(5, 360, 10))


@dataclass(frozen=True, eq=False)
class Geometry:
    """What does not depend on wavelength, each as (canopies, 1).

    `sun` and `view` are extinction coefficients, and `flatness` is the leaves' mean squared
    cosine. `reflected` and `transmitted` weigh a leaf's optics in sunlight that it sends straight
    to the sensor. `hotspot` is how fast the sun's and the sensor's gaps part with depth.
    """

    sun: Floats
    view: Floats
    flatness: Floats
    reflected: Floats
    transmitted: Floats
    hotspot: Floats


@dataclass(frozen=True, eq=False)
class Light:
    """A canopy's (canopies, bands) reflectance towards the sensor, in sunlight and in skylight."""

    in_sun: Floats
    in_sky: Floats


def geometry_of(
    leaf_angle_deg: Floats, leaf_size: Floats, sun_deg: Floats, view_deg: Floats, apart_deg: Floats
) -> Geometry:
    """`leaf_size` is over canopy height, and `apart_deg` the azimuth between sun and sensor."""
    shares = _angle_shares(leaf_angle_deg).astype(np.float32)
    tilt = (_ANGLE_EDGES[1:] + _ANGLE_EDGES[:-1]) / 2
    sun, view, apart = (
        np.tan(np.radians(sun_deg)),
        np.tan(np.radians(view_deg)),
        np.radians(apart_deg),
    )

    def facing(tangent: Floats, azimuth: Floats) -> Floats:
        """Each (tilt, azimuth) of leaf's cosine to a direction, over that direction's own."""
        sideways = (tangent[:, None] * np.cos(_AZIMUTHS - azimuth[:, None])).astype(np.float32)
        upright, level = (each(tilt).astype(np.float32)[:, None] for each in (np.sin, np.cos))
        return level + upright * sideways[:, None]

    def mean(values: Floats) -> Floats:
        return (values.mean(axis=2) * shares).sum(axis=1, keepdims=True)

    to_sun, to_view = facing(sun, np.zeros_like(sun)), facing(view, apart)
    both = to_sun * to_view
    sun_stop, view_stop = mean(np.abs(to_sun)), mean(np.abs(to_view))
    parting = np.sqrt(np.maximum(sun**2 + view**2 - 2 * sun * view * np.cos(apart), 1e-12))
    return Geometry(
        sun=sun_stop,
        view=view_stop,
        flatness=(shares @ np.cos(tilt) ** 2).astype(np.float32)[:, None],
        reflected=mean(np.maximum(both, 0)),
        transmitted=mean(np.maximum(-both, 0)),
        hotspot=(parting / leaf_size).astype(np.float32)[:, None] * 2 / (sun_stop + view_stop),
    )


def _angle_shares(mean_deg: Floats) -> Floats:
    """The share of leaves in each 5° of tilt, for Campbell's (1990) ellipsoidal distribution."""
    ratio = np.exp(np.polyval([-1.6184e-5, 2.1145e-3, -1.2390e-1, 3.2491], mean_deg))[:, None]
    tilt = np.radians(np.arange(0.5, 90))
    density = np.sin(tilt) / (np.cos(tilt) ** 2 + (ratio * np.sin(tilt)) ** 2) ** 2
    return density.reshape(len(ratio), -1, 5).sum(axis=2) / density.sum(axis=1, keepdims=True)


class Foliage:
    """Leaves of given (canopies, bands) optics, set out as a geometry says."""

    def __init__(self, reflectance: Floats, transmittance: Floats, geometry: Geometry) -> None:
        self.reflectance, self.transmittance, self.geometry = reflectance, transmittance, geometry
        self.even = (reflectance + transmittance) / 2
        self.odd = (reflectance - transmittance) / 2 * geometry.flatness
        back, lost = self.even + self.odd, 1 - self.even + self.odd
        self.decay = np.sqrt(np.maximum(lost**2 - back**2, 1e-6))
        self.deep = back / (lost + self.decay)

    def over(self, soil: Floats, leaf_area: Floats) -> Light:
        """The canopy of (canopies, 1) leaf area index over a soil."""
        geometry, deep = self.geometry, self.deep
        layer = _Layer(self, leaf_area)
        sun, view = _Beam(layer, geometry.sun), _Beam(layer, geometry.view)

        both = -np.expm1(-(geometry.sun + geometry.view) * leaf_area) / (
            geometry.sun + geometry.view
        )
        first = (both - sun.entering * view.gap) / (geometry.view + self.decay)
        second = (both - view.entering * sun.gap) / (geometry.sun + self.decay)
        repeated = view.backward * first * sun.forward + view.forward * second * sun.backward
        repeated -= (view.reflected * sun.rising + view.transmitted * sun.falling) * deep
        seen_lit, seen_lit_soil = _sunlit_and_seen(geometry, leaf_area)
        once = geometry.reflected * self.reflectance + geometry.transmitted * self.transmittance

        bounced = soil / (1 - soil * layer.reflected)
        from_soil = (sun.gap + sun.transmitted) * view.transmitted
        from_soil += (sun.transmitted + sun.gap * soil * layer.reflected) * view.gap
        return Light(
            in_sun=once * seen_lit
            + repeated / (1 - deep**2)
            + seen_lit_soil * soil
            + from_soil * bounced,
            in_sky=view.reflected + layer.transmitted * bounced * (view.transmitted + view.gap),
        )

    def diffuse_at(
        self, depth: Floats, soil: Floats, leaf_area: Floats, sky_share: Floats
    ) -> tuple[Floats, Floats]:
        """Diffuse light going down and going up under `depth` of leaf area, as a share of all
        that falls on the canopy."""
        above, below = _Layer(self, depth), _Layer(self, leaf_area - depth)
        sun_above, sun_below = _Beam(above, self.geometry.sun), _Beam(below, self.geometry.sun)
        returned = below.transmitted * soil / (1 - soil * below.reflected)
        of_diffuse = below.reflected + below.transmitted * returned
        of_beam = sun_below.reflected + (sun_below.gap + sun_below.transmitted) * returned
        of_beam *= (1 - sky_share) * sun_above.gap
        down = sky_share * above.transmitted + (1 - sky_share) * sun_above.transmitted
        down = (down + above.reflected * of_beam) / (1 - above.reflected * of_diffuse)
        return down, of_beam + of_diffuse * down


class _Layer:
    """What a layer of foliage does to diffuse light."""

    def __init__(self, foliage: Foliage, leaf_area: Floats) -> None:
        self.foliage, self.leaf_area = foliage, leaf_area
        self.fading = np.exp(-foliage.decay * leaf_area)
        self.echo = foliage.deep * self.fading
        self.reflected = foliage.deep * (1 - self.fading**2) / (1 - self.echo**2)
        self.transmitted = (1 - foliage.deep**2) * self.fading / (1 - self.echo**2)


class _Beam:
    """What a layer does to a beam with some extinction; by reciprocity, also to a line of sight."""

    def __init__(self, layer: _Layer, extinction: Floats) -> None:
        foliage, leaf_area = layer.foliage, layer.leaf_area
        back, on = (extinction * foliage.even + sign * foliage.odd for sign in (1, -1))
        self.forward, self.backward = on + back * foliage.deep, on * foliage.deep + back
        self.gap = np.exp(-extinction * leaf_area)
        excess = (extinction - foliage.decay) * leaf_area
        excess[np.abs(excess) < 1e-6] = 1e-6
        self.entering = layer.fading * leaf_area * -np.expm1(-excess) / excess
        self.falling = self.forward * self.entering
        self.rising = self.backward * (1 - self.gap * layer.fading) / (extinction + foliage.decay)
        self.transmitted = (self.falling - layer.echo * self.rising) / (1 - layer.echo**2)
        self.reflected = (self.rising - layer.echo * self.falling) / (1 - layer.echo**2)


def _sunlit_and_seen(geometry: Geometry, leaf_area: Floats) -> tuple[Floats, Floats]:
    """The leaf area, and the share of the soil, that both the sun and the sensor reach."""
    depth = (np.arange(49, dtype=np.float32) / 48) ** 2
    shared = np.sqrt(geometry.sun * geometry.view) * -np.expm1(-geometry.hotspot * depth)
    chance = np.exp(
        leaf_area * (shared / geometry.hotspot - (geometry.sun + geometry.view) * depth)
    )
    slices = (chance[:, 1:] + chance[:, :-1]) / 2 * np.diff(depth)
    return leaf_area * slices.sum(axis=1, keepdims=True), chance[:, -1:]
