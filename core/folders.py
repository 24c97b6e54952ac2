"""Where Leafcube keeps its own files."""

import os
from pathlib import Path

RESOURCES = Path(__file__).parent.parent / "resources"


def cache_folder() -> Path:
    """Adapted models and compiled kernels: `LEAFCUBE_CACHE`, or the user's cache folder."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("LEAFCUBE_CACHE") or user_cache_path("leafcube", appauthor=False))
