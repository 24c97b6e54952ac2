"""Fixtures for every test: the real data where it is present, and a cache of the run's own."""

import gc
import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("LEAFCUBE_DATA") or Path(__file__).parents[2] / "shared" / "data")


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the real leaves and cubes are absent: set LEAFCUBE_DATA to their folder")
    return DATA


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAFCUBE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module", autouse=True)
def no_leftovers():
    """What one module leaves unclosed must not warn inside another that forbids warnings."""
    yield
    gc.collect()
