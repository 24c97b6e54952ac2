import leafcube
import numpy as np
import pytest
from builders.spectra import NM, leaves

SPECTRA = leaves(12)
IMAGE = SPECTRA.reshape(3, 4, -1)


def cube():
    return leafcube.open_cube(IMAGE, NM)


def samples():
    return leafcube.make_spectra(SPECTRA, NM)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: leafcube.map_cube("chlorophyll", cube(), mask=np.ones((3, 4))), "Give True"),
        (lambda: leafcube.map_cube("chlorophyll", cube(), mask="plots.shp"), "mask=path"),
        (lambda: leafcube.map_cube("chlorophyll", cube(), classes=np.ones((3, 4))), "file's path"),
        (lambda: leafcube.map_cube("chlorophyll", cube(), leaf_area=3), "two numbers"),
        (lambda: leafcube.map_cube("chlorophyll", IMAGE), r"open_cube\(array"),
        (lambda: leafcube.predict(SPECTRA, samples()), "train or open_model"),
        (lambda: leafcube.predict("chlorophyll", SPECTRA), "make_spectra"),
        (lambda: leafcube.train(SPECTRA, "chl"), "make_spectra"),
        (lambda: leafcube.train(samples(), np.arange(12)), "column's name"),
        (lambda: leafcube.open_cube(np.moveaxis(IMAGE, 2, 0), NM), r"moveaxis\(array, 0, -1"),
        (lambda: leafcube.make_spectra(SPECTRA, NM, np.arange(12)), "by name"),
        (lambda: leafcube.make_spectra([["a"] * len(NM)], NM), "numbers alone"),
        (lambda: leafcube.map_cube("chlorophyll", cube(), leaf_area=(1, 2, 3)), "two numbers"),
        (lambda: leafcube.run("demo", folder=None), "Give folder"),
        (lambda: leafcube.read_spectra("leaves.csv", overwrite="False"), "True or False"),
        (lambda: leafcube.plot(IMAGE), "map_cube returns"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_told_what_to_give(call, advice):
    with pytest.raises(leafcube.LeafcubeError, match=advice):
        call()


def test_columns_may_be_a_data_frame():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"id": ["a", "b"], "chl": [30.5, np.nan], 7: pandas.array([None, "oak"], "string")}
    )
    made = leafcube.make_spectra(pandas.DataFrame(SPECTRA[:2]), NM, frame)
    assert (made.ids, made.columns) == (("a", "b"), {"chl": ("30.5", ""), "7": ("", "oak")})
    with pytest.raises(leafcube.LeafcubeError, match="by name"):
        leafcube.make_spectra(SPECTRA[:2], NM, frame["chl"])
