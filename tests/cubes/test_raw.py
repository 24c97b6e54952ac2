"""Every kind of source gives any window and bands as numpy does."""

import os

import numpy as np
import pytest
from builders.cubes import write_envi, write_geotiff
from leafcube.core.cubes import raw, tiles
from leafcube.core.cubes.grid import Window
from leafcube.core.cubes.opening import read_stored
from leafcube.core.cubes.readers import geotiff

VALUES = np.random.default_rng(0).integers(1, 30000, (37, 45, 50)).astype("u2")
TILES = {"tiled": True, "blockxsize": 16, "blockysize": 32}


def check_reads(path):
    random = np.random.default_rng(1)
    lists = [np.arange(50), np.arange(5, 20), np.r_[1:20, 25:49], random.permutation(50)[:9]]
    with read_stored(path).source.open() as read:
        for indexes in [*lists, np.array([7]), np.arange(50)[::-1]]:
            for _ in range(6):
                top, bottom = np.sort(random.choice(38, 2, replace=False)).tolist()
                left, right = np.sort(random.choice(46, 2, replace=False)).tolist()
                for window in (
                    Window(top, left, bottom - top, right - left),
                    Window(top, 0, 1, 45),
                ):
                    got = read(window, indexes)
                    wanted = VALUES[window.row :, window.column :][: window.height, : window.width]
                    assert got.dtype.isnative
                    np.testing.assert_array_equal(got, wanted[..., indexes].transpose(2, 0, 1))


@pytest.mark.parametrize("interleave", ["bsq", "bil", "bip"])
@pytest.mark.parametrize("call_bytes", [0, 200, 10**6])
def test_envi_by_every_plan(tmp_path, monkeypatch, interleave, call_bytes):
    monkeypatch.setattr(raw, "_CALL_BYTES", call_bytes)
    check_reads(write_envi(tmp_path / "x.img", VALUES.astype(">u2"), None, interleave))


def test_envi_where_there_is_no_preadv(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "preadv", raising=False)
    check_reads(write_envi(tmp_path / "x.img", VALUES, None))


@pytest.mark.parametrize(
    "profile",
    [
        {},
        {"blockysize": 5, "endianness": "big"},
        {"interleave": "band"},
        {"nbits": 15},
        TILES,
        TILES | {"compress": "lzw", "predictor": 2},
    ],
)
def test_geotiff(tmp_path, profile):
    check_reads(write_geotiff(tmp_path / "x.tif", VALUES, None, **profile))


def test_large_tiles_are_shared_in_slabs(tmp_path, monkeypatch):
    monkeypatch.setattr(tiles, "BLOCK_VALUES", 100)
    monkeypatch.setattr(tiles, "_SLAB_BYTES", 16 * 50 * 2 * 10)
    check_reads(write_geotiff(tmp_path / "x.tif", VALUES, None, compress="deflate", **TILES))


def test_bands_in_tall_strips_are_unpacked_once(tmp_path, monkeypatch):
    monkeypatch.setattr(geotiff, "BANDWISE_SLAB_BYTES", 1000)
    profile = {"compress": "deflate", "interleave": "band", "blockysize": 30}
    path = write_geotiff(tmp_path / "x.tif", VALUES, None, **profile)
    assert isinstance(read_stored(path).source, raw.RawSource)
    check_reads(path)
