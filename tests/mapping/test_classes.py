import numpy as np
import pytest
from builders.ground import pixel_box, utm_grid, write_layer, write_raster
from leafcube.core.cubes.grid import Window
from leafcube.core.errors import LeafcubeError
from leafcube.core.mapping.classes import classes_of

GRID, ROW = utm_grid(4, 1), Window(0, 0, 1, 4)
BOXES = [pixel_box(GRID, left, 0, left + 1, 1) for left in range(3)]


def test_the_attribute_is_found_whatever_the_case(tmp_path):
    path = write_layer(tmp_path / "a.gpkg", BOXES, n=[1, 2, 3], tree=["OAK ", "ash", "Lime"])
    assert classes_of(GRID, path, None, ["lime", "oak"])(ROW).tolist() == [1, -1, 0, -1]
    assert classes_of(GRID, path, "N", ["3.0", "2"])(ROW).tolist() == [-1, 1, 0, -1]
    with pytest.raises(LeafcubeError, match="none of the classes elm"):
        classes_of(GRID, path, "tree", ["elm"])


def test_two_attributes_that_could_hold_the_class(tmp_path):
    path = write_layer(tmp_path / "a.gpkg", BOXES, now=["oak"] * 3, before=["ash"] * 3)
    with pytest.raises(LeafcubeError, match="now, before") as error:
        classes_of(GRID, path, None, ["oak", "ash"])
    assert error.value.field == "class_field"


def test_a_raster_by_its_values_or_its_category_names(tmp_path):
    path = write_raster(tmp_path / "a.tif", GRID, np.array([2, 1, 0, 9], np.uint8), 0)
    assert classes_of(GRID, path, None, ["1", "2", "0"])(ROW).tolist() == [1, 0, -1, -1]
    with pytest.raises(LeafcubeError, match="only numbers"):
        classes_of(GRID, path, None, ["oak"])
    names = "<Category></Category><Category>Oak</Category><Category>R&amp;D</Category>"
    (tmp_path / "a.tif.aux.xml").write_text(
        f'<PAMDataset><PAMRasterBand band="1"><CategoryNames>{names}</CategoryNames>'
        "</PAMRasterBand></PAMDataset>"
    )
    assert classes_of(GRID, path, None, ["r&d", "oak"])(ROW).tolist() == [0, 1, -1, -1]
