import json

import leafcube
import numpy as np
import pytest
from builders import farm


def by_the_book(content, spectra):
    for transform in content["model"]["transform"]:
        spectra = {
            "vector": lambda x: x / np.linalg.norm(x, axis=1, keepdims=True),
            "mean": lambda x: x / x.mean(axis=1, keepdims=True),
            "absorb": lambda x: np.log(1 / x),
        }[transform](spectra)
    members = (
        spectra @ np.transpose(content["model"]["coefficients"]) + content["model"]["intercepts"]
    )
    return members.mean(axis=1), members.std(axis=1)


def check(path):
    content = json.loads(path.read_text(encoding="utf-8"))
    spectra = farm.through_bands(farm.leaves()[1], np.array(content["wavelengths"], float))
    found = leafcube.predict(path, leafcube.make_spectra(spectra, content["wavelengths"]))
    mean, spread = by_the_book(content, spectra)
    np.testing.assert_allclose(found.value, mean, atol=1e-4 * np.abs(mean).max())
    rmse = content["model_diagnostics"]["rmse"]
    np.testing.assert_allclose(found.uncertainty, 1.6449 * np.hypot(spread, rmse), rtol=1e-3)


@pytest.mark.parametrize(
    "name", ["enspec_chlorophyll", "enspec_lma", "sister_chlorophyll", "sister_lma"]
)
def test_published_models_give_their_members_mean_and_spread(data, name):
    check(data / "models" / f"{name}.json")


def made_up(path, **changes):
    random = np.random.default_rng(0)
    members = {
        "coefficients": random.normal(size=(40, 9)).tolist(),
        "intercepts": random.normal(size=40).tolist(),
        "transform": ["absorb", "vector"],
    }
    content = {
        "wavelengths": list(range(600, 761, 20)),
        "model": members,
        "model_diagnostics": {"rmse": 0.5},
    }
    path.write_text(json.dumps(content | changes))
    return path


def test_transforms_are_applied_in_order(tmp_path):
    check(made_up(tmp_path / "model.json"))


@pytest.mark.parametrize(
    "changes", [{"model": {}}, {"wavelengths": [500]}, {"type": "forest"}, {"wavelengths": "a"}]
)
def test_other_json_is_refused(tmp_path, changes):
    with pytest.raises(leafcube.LeafcubeError, match="is not a HyTools PLSR model"):
        leafcube.open_model(made_up(tmp_path / "model.json", **changes))


NEON, ENMAP = "neon_sjer/ex.h5", "enmap_potsdam/enmap_potsdam_tile_96_96.tif"


def test_values_outside_a_published_model_s_range_get_no_value(data):
    # Applied by the book, with linear resampling, this model's median here is -85 g/m².
    found = leafcube.map_cube(data / "models" / "enspec_lma.json", data / "cubes" / NEON, False)
    assert found.summary.median == pytest.approx(-85, abs=10)
    assert not np.any((found.value < 0) & (found.status == 0))


@pytest.mark.parametrize(
    ("name", "cube"), [("enspec_lma", ENMAP), ("sister_lma", ENMAP), ("sister_lma", NEON)]
)
def test_the_published_infrared_models_map_real_cubes(data, name, cube):
    found = leafcube.map_cube(data / "models" / f"{name}.json", data / "cubes" / cube)
    assert found.summary.shares["mapped"] > 0.5
    assert 40 < found.summary.median < 250
