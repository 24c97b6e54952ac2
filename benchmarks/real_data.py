"""What the benchmarks share: the real data, and a cache that no earlier run has filled."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

DATA = Path(os.environ.get("LEAFCUBE_DATA") or Path(__file__).parents[2] / "shared" / "data")


def real_data() -> Path:
    """The folder of real leaves and cubes. Without it, the benchmark says so and ends."""
    if not DATA.is_dir():
        print("Skipped: the real data are absent. Set LEAFCUBE_DATA to their folder.")
        sys.exit(0)
    return DATA


@contextmanager
def private_cache() -> Iterator[None]:
    with TemporaryDirectory() as folder:
        os.environ["LEAFCUBE_CACHE"] = folder
        yield
