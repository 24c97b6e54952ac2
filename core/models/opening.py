"""The model that a user names: a file of ours, a published file, or a starter."""

from pathlib import Path

from ..errors import LeafcubeError, blame
from .archive import read_archive
from .hytools import read_hytools
from .model import Model
from .starters import STARTERS


def open_model(name: str | Path) -> Model:
    """The model in a `.leafcube` or HyTools `.json` file, or the starter of that name."""
    path, key = Path(name), str(name).strip().lower().replace("_", "-")
    if not path.is_file():
        if key in STARTERS:
            return Model(STARTERS[key].trait, STARTERS[key].units, "leaf", (), starter=key)
        raise LeafcubeError(
            f"There is no model file {path}. Check the path, train one with `leafcube train`, or "
            f"name a starter model: {' or '.join(STARTERS)}.",
            "model",
        )
    with blame("model"):
        return read_hytools(path) if path.suffix.lower() == ".json" else read_archive(path, Model)
