"""The maps of one cube: the unit of work that a campaign resumes, or sends to a cluster."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from ..arrays import Integers
from ..bands import Bands
from ..cubes.cube import Cube
from ..cubes.grid import Grid
from ..errors import LeafcubeError
from ..models.cache import fingerprint
from ..models.model import Fitted, Model
from ..progress import SILENT, Progress
from .engine import Painter, Pass, write_maps
from .painter import ModelPainter, Rules, painters_for
from .saved import JOB_TAG, MODEL_TAG
from .summary import MapSummary
from .verdict import check_map, doubts_of

# How much wider an interval must be on reflectance that was estimated from the image alone.
APPROXIMATE_WIDENING = 1.5
# Smaller pixels than this show single leaves.
_LEAF_M, _M_PER_RADIAN = 0.15, 6.37e6


@dataclass(frozen=True)
class Overlays:
    """The layers that limit a map, or give each pixel's class."""

    area: Path | None = None
    mask: Path | None = None
    classes: Path | None = None
    class_field: str | None = None

    @property
    def files(self) -> tuple[Path, ...]:
        if not (self.area or self.mask or self.classes):
            return ()
        from ..cubes.vector_files import files_of

        return tuple(files_of(self.area, self.mask, self.classes))

    def absolute(self) -> "Overlays":
        area, mask, classes = (
            path and path.absolute() for path in (self.area, self.mask, self.classes)
        )
        return Overlays(area, mask, classes, self.class_field)


@dataclass(frozen=True)
class Mapped:
    """A cube's maps, with what was assumed about its overlays and what is doubtful."""

    maps: tuple[MapSummary, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Task:
    """Map each of `models`, with its `origins` in the tags, to the path at its place in `outputs`.

    `bands` are those that the models were adapted to, and lie at `indexes` in the cube's file.
    """

    bands: Bands
    indexes: Integers
    models: tuple[Fitted, ...]
    rules: Rules
    overlays: Overlays = Overlays()
    outputs: tuple[Path, ...] = ()
    origins: tuple[dict[str, str], ...] = ()

    def painters(self, cube: Cube) -> tuple[Integers, list[ModelPainter]]:
        """The bands to read from the cube, and each model's painter for them."""
        widening = APPROXIMATE_WIDENING if cube.approximate else 1.0
        rules = replace(
            self.rules, widening=widening, single_leaves=_shows_single_leaves(cube.grid)
        )
        columns, painters = painters_for(list(self.models), self.bands, rules)
        for number, fitted in enumerate(self.models):
            if fitted.card.classes:
                from .classes import classes_of

                path, field = self._class_layer(fitted), self.overlays.class_field
                classes = classes_of(cube.grid, path, field, fitted.card.classes)
                painters[number] = replace(painters[number], classes=classes)
        return self.indexes[columns], painters

    def run(self, cube: Cube, progress: Progress = SILENT) -> Mapped:
        """Write the maps. A cube with nothing to map is an error, and leaves no file."""
        region = None
        if self.overlays.area or self.overlays.mask:
            from .region import region_of

            region = region_of(cube.grid, self.overlays.area, self.overlays.mask)
        indexes, painters = self.painters(cube)
        signature = self.signature(cube)
        tagged: dict[Path, Painter] = {
            path: replace(painter, tags=origin | _tags(painter.fitted, signature))
            for path, painter, origin in zip(self.outputs, painters, self.origins, strict=True)
        }
        job = Pass(cube, indexes, tagged, region, self.rules.value_only)
        cards = {path: each.card for path, each in zip(self.outputs, self.models, strict=True)}
        maps = write_maps(
            job, progress, lambda each: check_map(each, cards[each.path], self.rules.mask)
        )
        doubts = (note for each in maps for note in doubts_of(each, cards[each.path]))
        return Mapped(maps, (*(region.notes if region else ()), *doubts))

    def signature(self, cube: Cube) -> str:
        """The tag that a map has only if it is from this very cube, model and options."""
        files = [path.stat() for path in (*cube.files, *self.overlays.files) if path.exists()]
        stamps = [(each.st_size, each.st_mtime_ns) for each in files]
        fits = [
            (each.fits, each.calibration, each.card.trait, each.card.units) for each in self.models
        ]
        reading = (self.bands, self.indexes, cube.gain, cube.offset, cube.nodata, cube.grid)
        return fingerprint(
            stamps, fits, reading, str(cube.acquired), self.rules, self.overlays.absolute()
        )

    def _class_layer(self, fitted: Fitted) -> Path:
        if self.overlays.classes is None:
            raise LeafcubeError(
                f"This model has one fit for each of {', '.join(fitted.card.classes)}. Say which "
                "pixel is which with --classes: a class raster, or polygons with the class in an "
                "attribute.",
                "classes",
            )
        return self.overlays.classes


def _shows_single_leaves(grid: Grid) -> bool:
    if not (grid.crs and grid.transform):
        return False
    from rasterio.crs import CRS

    crs = CRS.from_wkt(grid.crs)
    unit_m = crs.units_factor[1] * (_M_PER_RADIAN if crs.is_geographic else 1)
    return math.hypot(grid.transform[1], grid.transform[4]) * unit_m < _LEAF_M


def origin_of(model: Model, name: str) -> dict[str, str]:
    """The tags that name a model, and tell it from another that was saved under its name."""
    learnt = model.sources or [(each.fits, each.calibration) for each in model.fitted]
    digest = fingerprint(model.trait, model.units, model.level, model.starter, learnt)
    return {"model": Path(name).name, MODEL_TAG: digest}


def _tags(fitted: Fitted, signature: str) -> dict[str, str]:
    card = fitted.card
    return {
        "method": card.method,
        "level": card.level,
        "lifted": "yes" if card.lifted else "no",
        "simulated_training_data": "yes" if card.simulated else "no",
        "calibrated": "yes" if fitted.calibration else "no",
        "validation_rmse": f"{card.metrics.rmse:.4g}",
        "validation_r2": f"{card.metrics.r2:.3f}",
        JOB_TAG: signature,
    }
