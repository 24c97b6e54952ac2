"""PROSPECT and 4SAIL against the progeosail package, and the inversion against known leaves."""

import numpy as np
import progeosail
import pytest
from builders.farm import leaves
from leafcube.core.canopy.constants import FINE, constants_at
from leafcube.core.canopy.inversion import fit_leaves
from leafcube.core.canopy.prospect import Prospect
from leafcube.core.canopy.sail import Foliage, geometry_of

CONSTANTS = constants_at(FINE)


@pytest.mark.parametrize(
    "leaf", [(1.0, 5, 2, 0, 0, 0.004, 0.002), (2.6, 70, 14, 20, 0.6, 0.04, 0.015)]
)
def test_prospect_matches_progeosail(leaf):
    layers, chlorophyll, carotenoids, anthocyanins, *rest = leaf
    _, *expected = progeosail.run_prospect(
        layers, chlorophyll, carotenoids, *rest, ant=anthocyanins
    )
    found = Prospect(CONSTANTS)(np.array([layers]), np.array([leaf[1:]]))
    np.testing.assert_allclose(np.vstack(found), expected, atol=2e-6)


def foliage(angle, size, sun, view, apart, scale=1.0):
    _, reflectance, transmittance = leaves()
    geometry = geometry_of(*np.array([[angle], [size], [sun], [view], [apart]], float))
    return Foliage(scale * reflectance[:1], scale * transmittance[:1], geometry)


@pytest.mark.parametrize(
    "canopy", [(3, 57, 0.1, 30, 0, 0), (1, 30, 0.02, 55, 20, 120), (6, 70, 0.2, 20, 15, 10)]
)
def test_sail_matches_progeosail(canopy):
    cover, soil = foliage(*canopy[1:]), CONSTANTS.soils[0]
    light = cover.over(soil, np.array([[canopy[0]]], float))
    optics = cover.reflectance[0], cover.transmittance[0]
    for found, factor in ((light.in_sun, "SDR"), (light.in_sky, "HDR")):
        expected = progeosail.run_sail(*optics, *canopy, rsoil0=soil, factor=factor)
        np.testing.assert_allclose(found[0], expected, rtol=2e-3)


def test_the_light_that_leaves_the_top_is_the_canopy_s_albedo():
    cover, soil, area = foliage(50, 0.1, 40, 0, 0), CONSTANTS.soils[0], np.array([[3.0]])
    down, up = cover.diffuse_at(np.array([[1e-9]]), soil, area, np.array(0.3))
    optics = cover.reflectance[0], cover.transmittance[0]
    sun, sky = (
        progeosail.run_sail(*optics, 3, 50, 0.1, 40, 0, 0, rsoil0=soil, factor=factor)
        for factor in ("DHR", "BHR")
    )
    np.testing.assert_allclose(down, 0.3, atol=1e-6)
    np.testing.assert_allclose(up[0], 0.7 * sun + 0.3 * sky, rtol=2e-3)


def test_the_inversion_recovers_chlorophyll_and_transmittance():
    chlorophyll, reflectance, transmittance = (each[:20] for each in leaves())
    bands = FINE.take(slice(40, 2000, 10))
    model = Prospect(constants_at(bands))
    fit = fit_leaves(model, reflectance[:, 40:2000:10])
    through = fit.surface.clear * model(fit.layers, fit.contents)[1]
    np.testing.assert_allclose(fit.contents[:, 0], chlorophyll, rtol=0.02)
    np.testing.assert_allclose(through, transmittance[:, 40:2000:10], atol=0.01)
