"""What a real sensor, and the correction of its data, make of a spectrum."""

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from .constants import bumps
from .draws import Draws

# What is left of gases after a correction: centre and width in nm, and strength.
_GASES = (
    (688, 4, 0.4),
    (723, 9, 0.5),
    (761, 5, 1.5),
    (820, 12, 0.7),
    (940, 25, 3),
    (1135, 25, 3),
    (1268, 8, 1),
    (2010, 12, 2),
    (2060, 12, 1.5),
)
_RIPPLES_NM = range(400, 2501, 100)


class Sensor:
    """Takes (pixels, bands) spectra at `source` to the `seen` bands, with a sensor's faults."""

    def __init__(self, source: Bands, seen: Bands) -> None:
        centres_nm, widths_nm = seen.centres_nm, seen.widths_nm
        self._nm = centres_nm.astype(np.float32)
        self._exact = source.weights(seen).astype(np.float32)
        longer, shorter = (source.weights(Bands(centres_nm + nm, widths_nm)) for nm in (1, -1))
        self._per_nm_of_shift = ((longer - shorter) / 2).astype(np.float32)
        wider = source.weights(Bands(centres_nm, np.hypot(widths_nm, 20)))
        self._blur = wider.astype(np.float32) - self._exact
        self._ripples = bumps(self._nm, [(nm, 70, 1) for nm in _RIPPLES_NM])
        self._gases = bumps(self._nm, _GASES)

    def indoors(self, spectra: Floats, draw: Draws) -> Floats:
        """With uneven light and noise, as any camera has them."""
        lit = spectra.astype(np.float32) * np.exp(draw.normal(0.12) * draw.rough)
        return self._noisy(lit @ self._exact, draw, draw.rough)

    def outdoors(self, spectra: Floats, draw: Draws, hazy: bool) -> Floats:
        """With shade, wrong wavelengths and widths, calibration error, and gases; and if `hazy`,
        with glare and stray light, which add to every band."""
        fault = 0.15 + 0.85 * draw.rough
        spectra = spectra * np.exp(draw.normal(0.3 if hazy else 0.12))
        seen = spectra @ self._exact
        seen += fault * draw.normal(0.8) * (spectra @ self._per_nm_of_shift)
        seen += draw.mostly_small(0.5) * (spectra @ self._blur)

        glare = (
            0.008 * (2 * draw.uniform() ** 2 - 0.3) + draw.normal(0.006) * (self._nm / 450) ** -3
        )
        seen += (1 if hazy else 0.15) * fault * glare * spectra.max(axis=1, keepdims=True) / 0.4
        gain = draw.normal(0.04) * np.tanh((self._nm - 700) / 300)
        gain += draw.normal(0.016, len(self._ripples)) @ self._ripples
        gain += draw.normal(0.03, len(self._gases)) @ self._gases * draw.uniform()
        return self._noisy(seen * np.exp(fault * gain), draw, fault)

    def _noisy(self, seen: Floats, draw: Draws, fault: Floats) -> Floats:
        # Each band's noise follows its own seed, so leaving one out changes no other.
        by_band = (np.random.default_rng([*draw.seed, round(10 * nm)]) for nm in self._nm.tolist())
        gain, shot, dark = np.stack(
            [random.standard_normal((3, draw.pixels), np.float32) for random in by_band], axis=2
        )
        seen = seen * (1 + fault * draw.uniform(0, 0.016) * gain)
        return seen + draw.uniform(0.2, 1.6) * (0.01 * seen * shot + 0.002 * dark)
