import os

import pytest
from leafcube.core.errors import LeafcubeError
from leafcube.core.outputs import check_output, remove_drafts, whole_file


def test_a_failed_write_keeps_the_earlier_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "map.tif"
    path.write_text("earlier")
    with pytest.raises(LeafcubeError, match="No space left"), whole_file(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_an_input_is_never_replaced_even_through_a_link(tmp_path):
    cube = tmp_path / "cube.tif"
    cube.write_text("data")
    (tmp_path / "link.tif").symlink_to(cube)
    with pytest.raises(LeafcubeError, match="is an input"):
        check_output(tmp_path / "link.tif", [cube], overwrite=True)
    with pytest.raises(LeafcubeError, match="--overwrite"):
        check_output(cube, [], overwrite=False)


def test_a_read_only_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write anywhere.
    with pytest.raises(LeafcubeError, match="Cannot write in"):
        check_output(tmp_path / "new" / "map.tif", [], overwrite=False)


def test_only_a_given_process_s_drafts_are_removed(tmp_path):
    with whole_file(tmp_path / "map.tif") as draft:
        draft.write_text("ours")
        (tmp_path / ".leafcube-draft-1-x").mkdir()
        remove_drafts(tmp_path, 1)
    assert [each.name for each in tmp_path.iterdir()] == ["map.tif"]


def test_a_day_old_draft_goes_and_a_fresh_one_stays(tmp_path):
    old, fresh = tmp_path / ".leafcube-draft-1-x", tmp_path / ".leafcube-draft-2-x"
    for draft in (old, fresh):
        draft.mkdir()
        (draft / "map.tif").touch()
        os.utime(draft, (0, 0))
    os.utime(old / "map.tif", (0, 0))
    with whole_file(tmp_path / "map.tif") as draft:
        draft.touch()
    assert (old.exists(), fresh.exists()) == (False, True)
