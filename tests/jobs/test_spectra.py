import numpy as np
import pytest
from builders.ground import canopy, pixel_box, utm_grid, write_cube, write_layer
from leafcube.core.errors import LeafcubeError
from leafcube.core.jobs.catalogue import run
from leafcube.core.jobs.requests.spectra import SpectraRequest
from leafcube.core.spectra.reading import read_spectra

GRID, NDVI = utm_grid(), np.array([0.5, 0.6, 0.7, 0.8])


@pytest.fixture
def cube(tmp_path):
    return write_cube(tmp_path / "cube.img", GRID, canopy(NDVI.repeat(10)))


def test_plots_and_a_sheet_make_a_table_that_reads_back_as_canopy(tmp_path, cube):
    boxes = [pixel_box(GRID, left, 0, left + 10, 10) for left in (0, 10, 20, 30)]
    attributes = {"id": [1, 2, 3, 4], "plot": [4, 3, 2, 1], "2024": ["=A1"] * 4}
    at = write_layer(tmp_path / "plots.gpkg", boxes, **attributes)
    (tmp_path / "spad.csv").write_text("Plot no;SPAD\n1;51,5\n3;40\n")
    output, twice = tmp_path / "out.csv", (cube, cube.with_suffix(".img"))
    info = run(SpectraRequest(spectra=twice, at=at, traits=tmp_path / "spad.csv", output=output))
    samples = read_spectra([output])
    assert (info.samples, samples.level, set(samples.bands.fwhm_nm)) == (4, "canopy", {10})
    assert samples.reflectance == pytest.approx(canopy(NDVI))
    assert samples.columns["SPAD"] == ("", "40", "", "51.5")
    assert samples.columns["pixels"] == ("100",) * 4
    assert samples.columns["attribute 2024"] == ("=A1",) * 4


def test_a_cube_needs_plots_and_a_table_needs_none(tmp_path, cube):
    with pytest.raises(LeafcubeError, match="is a cube") as error:
        run(SpectraRequest(spectra=(cube,)))
    assert error.value.field == "at"
    table = tmp_path / "leaves" / "a.csv"
    table.parent.mkdir()
    table.write_text(f"id,{','.join(map(str, range(400, 1001)))}\nleaf{',0.25' * 601}\n")
    info = run(SpectraRequest(spectra=(table.parent,)))
    assert (info.bands, info.range_nm, len(info.table.bands)) == (601, (400, 1000), 201)
    with pytest.raises(LeafcubeError, match="is an input"):
        run(SpectraRequest(spectra=(table.parent,), output=table, overwrite=True))
