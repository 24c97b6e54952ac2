import io
import json
import zipfile
from pathlib import Path

import leafcube
import numpy as np
import pytest
from builders.farm import canopy_model
from hypothesis import given, settings
from hypothesis import strategies as st
from leafcube.core.learners.catalogue import LEARNERS

FORMAT_1 = Path(__file__).with_name("format_1")
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text()) if FORMAT_1.exists() else {}


@pytest.fixture(scope="module")
def forest(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "forest.leafcube"
    leafcube.save_model(canopy_model(learner="rf", set={"n_estimators": 3}), path)
    return path


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old:
        files = {name: old.read(name) for name in old.namelist()}
    index = json.loads(files["model.json"])
    change(index, files)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in (files | {"model.json": json.dumps(index)}).items():
            new.writestr(name, content)
    return target


def as_npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def predictor_of(index):
    return index["content"]["fitted"][0]["fits"][0]["pipeline"]["members"][0]["predictor"]


@pytest.mark.parametrize("name", EXPECTED)
def test_files_of_format_1_still_give_their_predictions(name):
    model = leafcube.open_model(FORMAT_1 / f"{name}.leafcube")
    samples = leafcube.read_spectra(FORMAT_1 / "spectra.csv")
    found = leafcube.predict(model, samples, level="canopy")
    np.testing.assert_allclose([found.value, found.uncertainty], EXPECTED[name], rtol=1e-3)
    assert model.card.trait == "chlorophyll"


def test_every_learner_has_a_file_of_format_1():
    assert {each.name for each in LEARNERS.values()} <= set(EXPECTED)


def test_the_same_training_gives_the_same_bytes(forest, tmp_path):
    leafcube.save_model(canopy_model(learner="rf", set={"n_estimators": 3}), tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == forest.read_bytes()


def test_a_truncated_file_is_refused(forest, tmp_path):
    (tmp_path / "cut.leafcube").write_bytes(forest.read_bytes()[:-200])
    with pytest.raises(leafcube.LeafcubeError, match="is damaged"):
        leafcube.open_model(tmp_path / "cut.leafcube")


def newer(index, files):
    index["format_version"] = 2


def bomb(index, files):
    files["arrays/0.npy"] = as_npy(np.zeros(10**7))


def lying_header(index, files):
    files["arrays/0.npy"] = as_npy(np.zeros(5)).replace(
        b"(5,), }" + b" " * 11, b"(999999999999,), }"
    )


def objects(index, files):
    files["arrays/0.npy"] = as_npy(np.array([print], object))


def astray_tree(index, files):
    for name in predictor_of(index).values():
        if name in files and (array := np.load(io.BytesIO(files[name]))).dtype.kind == "i":
            files[name] = as_npy(array + 10**6)


def unknown_class(index, files):
    predictor_of(index)["type"] = "Popen"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (newer, "newer version"),
        (bomb, "would unpack to 80 MB"),
        (lying_header, "does not hold what its header says"),
        (objects, "does not hold what its header says"),
        (astray_tree, "point outside"),
        (unknown_class, "is damaged"),
    ],
)
def test_a_file_that_is_not_a_whole_model_is_refused(forest, tmp_path, change, message):
    with pytest.raises(leafcube.LeafcubeError, match=message):
        leafcube.open_model(rewritten(forest, tmp_path / "bad.leafcube", change))


def places(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list) and key != "names":
            yield from places(value)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.integers(0, 10**6), st.sampled_from([None, -1, 0, 10**9, 0.5, "x", [], {}, "arrays/3.npy"])
)
def test_any_changed_entry_gives_a_message_or_a_working_model(forest, place, value):
    def change(index, files):
        entries = list(places(index))
        node, key = entries[place % len(entries)]
        node[key] = value

    try:
        model = leafcube.open_model(rewritten(forest, forest.with_name("changed"), change))
        found = leafcube.predict(model, leafcube.read_spectra(FORMAT_1 / "spectra.csv"))
    except leafcube.LeafcubeError as error:
        assert str(error).endswith(".")
    else:
        assert len(found.value) == len(found.status) > 0
