"""What a file is: a model, a map, a cube or spectra."""

from dataclasses import asdict
from pathlib import Path

from ..errors import LeafcubeError, blame
from ..mapping.status import MASKED_TAG
from ..models.card import ModelCard
from ..progress import Progress
from .requests.info import InfoRequest, MapInfo, ModelInfo
from .requests.inputs import Result
from .wording import describe_error, describe_values

_MODEL_SUFFIXES = (".leafcube", ".json")
_UNSAID_TAGS = ("job", "trait", "units", MASKED_TAG, "AREA_OR_POINT")


def run(request: InfoRequest, progress: Progress) -> Result:
    path = request.file
    with blame("file"):
        if not path.exists():
            raise LeafcubeError(f"There is no file {path}. Check the path.")
        if path.suffix.lower() in _MODEL_SUFFIXES:
            from ..models.opening import open_model

            return describe_model(open_model(path).card)

        from ..cubes.opening import is_cube_file
        from ..spectra.reading import is_spectra_file, read_spectra

        if is_cube_file(path) and not (path.is_file() and is_spectra_file(path)):
            from .cube_info import describe_cube

            return _describe_map(path) or describe_cube(path, request)

        from .spectra import describe_samples

        return describe_samples(read_spectra([path]))


def describe_model(card: ModelCard) -> ModelInfo:
    """A model in a few lines, with its card."""
    low_nm, high_nm = card.range_nm
    lines = [
        f"Model of {card.trait}{f' in {card.units}' if card.units else ''}, "
        f"at {card.level} level{', lifted from leaves' if card.lifted else ''}",
        f"  {card.method} (recipe: {card.recipe})",
        f"  {card.band_count:,} bands, {low_nm:.0f} to {high_nm:.0f} nm",
        f"  {describe_error(card)}",
    ]
    if card.validation:
        lines.append(f"  Validation: {card.validation.method}")
    if card.classes:
        lines.append(f"  One fit for each of: {', '.join(card.classes)}")
    return ModelInfo(
        text="\n".join(lines),
        notes=card.notes,
        trait=card.trait,
        units=card.units,
        level=card.level,
        recipe=card.recipe,
        method=card.method,
        card=card,
        **asdict(card.metrics),
    )


def _describe_map(path: Path) -> MapInfo | None:
    if path.suffix.lower() not in (".tif", ".tiff", ".vrt"):
        return None
    from ..fields.maps import open_map
    from ..mapping.saved import map_tags

    if not (tags := map_tags(path)):
        return None
    with open_map(path) as found:
        summary = found.summary()
    made = [f"  {key}: {value}" for key, value in tags.items() if key not in _UNSAID_TAGS]
    text = "\n".join([f"Map of {summary.trait}", describe_values(summary), *made])
    return MapInfo(text=text, summary=summary, tags=tags)
