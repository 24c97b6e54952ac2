from pathlib import Path

import numpy as np
import pytest
from leafcube.core.cubes.vector_files import Features
from leafcube.core.fields.naming import feature_names


@pytest.mark.parametrize(
    ("attributes", "names"),
    [
        ({"name": ["a", "b"], "id": [7, 9]}, ("7", "9")),
        ({"id": [1, 2], "Plot_No": [2.0, 1.0]}, ("2", "1")),
        ({"id": [0, 1], "crop": ["oat", "rye"]}, ("0", "1")),
        ({"kml_id": ["0F3A", "0F3B"], "Name": ["north", "south"]}, ("north", "south")),
        ({"fid": [5, 6], "Parzelle": [101, 102]}, ("101", "102")),
        ({"spad": [41.5, 39.0], "Schlag": ["A1", "A2"]}, ("A1", "A2")),
        ({"id": [0, 0], "plot": ["a", ""], "spad": [41.5, 39.0]}, ("1", "2")),
    ],
)
def test_features_are_named_as_people_know_them(attributes, names):
    columns = {name: np.ma.array(values) for name, values in attributes.items()}
    assert feature_names(Features(Path("a.gpkg"), np.empty(2, object), None, columns, ())) == names
