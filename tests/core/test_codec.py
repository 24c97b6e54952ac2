import json
import math

import numpy as np
import pytest
from leafcube.core.codec import decode, encode
from leafcube.core.training.evidence import Curve, ResultTable


def through_json(value):
    return decode(type(value), json.loads(json.dumps(encode(value), allow_nan=False)))


def test_not_a_number_survives_beside_text_and_in_arrays():
    text, number, missing = through_json(ResultTable("t", ("a",), (("1", 1, math.nan),))).rows[0]
    assert (text, number) == ("1", 1.0) and math.isnan(missing)
    curve = through_json(Curve("c", np.arange(2.0), np.array([np.nan, 3])))
    np.testing.assert_array_equal(curve.y, [np.nan, 3])


@pytest.mark.parametrize("data", [None, [], {"title": 3}, {"title": "t", "other": 1}])
def test_data_of_another_shape_is_refused(data):
    with pytest.raises(ValueError):
        decode(ResultTable, data)
