"""EnMAP L2A products: an image, and `METADATA.XML` beside it with its bands."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Floats
from ...errors import LeafcubeError
from ..cube import Quantity
from ..stored import Labels, Stored, date_of, zenith_from
from .envi import DATA_SUFFIXES, TIFF_SUFFIXES, read_envi
from .geotiff import read_geotiff
from .xml_files import read_xml

_NODATA = -32768.0
_LEVELS: dict[str, Quantity] = {"L2A": "reflectance", "L1C": "radiance"}
_NAME = re.compile(r"(.*)(METADATA\.XML|SPECTRAL_IMAGE(_COG)?\.\w+)", re.IGNORECASE)


def is_enmap(path: Path) -> bool:
    """Whether the path is a product's folder, its metadata, or its image."""
    metadata = _metadata(path)
    if metadata is None or not path.is_dir():
        return metadata is not None
    return metadata.name.upper().startswith("ENMAP") or bool(_images(metadata))


def read_enmap(path: Path) -> Stored:
    """The image with the metadata's wavelengths, gains and sun angle."""
    metadata = _metadata(path) or path
    root, images = read_xml(metadata), _images(metadata)
    bands = root.findall(".//bandCharacterisation/bandID")
    if not bands:
        raise LeafcubeError(f"{metadata} lists no EnMAP bands. Give the METADATA.XML of an L2A.")
    if not images:
        raise LeafcubeError(
            f"{metadata} has no SPECTRAL_IMAGE file beside it, as GeoTIFF or ENVI. Unpack the "
            "whole product, and check that it is level L2A and not JPEG 2000."
        )
    image = path if path in images else images[0]
    stored = (read_geotiff if image.suffix.lower() in TIFF_SUFFIXES else read_envi)(image)
    try:
        elevation_deg = float(root.findtext(".//sunElevationAngle/center", ""))
    except ValueError:
        elevation_deg = None
    level = next((each for each in _LEVELS if f"_{each}-" in metadata.name.upper()), "")
    labels = Labels(
        centres=_numbers(metadata, bands, "wavelengthCenterOfBand"),
        fwhm=_numbers(metadata, bands, "FWHMOfBand"),
        units="nm",
        gain=_numbers(metadata, bands, "GainOfBand"),
        offset=_numbers(metadata, bands, "OffsetOfBand"),
        sun_zenith_deg=zenith_from(elevation_deg),
        acquired=date_of(root.findtext(".//temporalCoverage/startTime", "")),
        quantity=_LEVELS.get(level),
    ).over(stored.labels.over(Labels(nodata=_NODATA)))
    return replace(
        stored, path=path, format="EnMAP", labels=labels, files=(*stored.files, metadata), notes=()
    )


def _metadata(path: Path) -> Path | None:
    """The metadata of the product that the path is, or is part of."""
    if path.is_dir():
        found = [each for each in path.iterdir() if each.name.upper().endswith("METADATA.XML")]
        return found[0] if len(found) == 1 else None
    if (named := _NAME.fullmatch(path.name)) is None:
        return None
    wanted = f"{named[1]}METADATA.XML".upper()
    return next((each for each in path.parent.iterdir() if each.name.upper() == wanted), None)


def _images(metadata: Path) -> list[Path]:
    prefix = metadata.name[: -len("METADATA.XML")]
    return sorted(
        each
        for each in metadata.parent.iterdir()
        if (named := _NAME.fullmatch(each.name))
        and named[1] == prefix
        and each.suffix.lower() in (*TIFF_SUFFIXES, *DATA_SUFFIXES)
    )


def _numbers(metadata: Path, bands: list[Any], tag: str) -> Floats | None:
    texts = [band.findtext(tag) for band in bands]
    try:
        return np.array([float(text or "") for text in texts]) if any(texts) else None
    except ValueError as error:
        raise LeafcubeError(
            f"In {metadata}, a band's {tag} is missing or is not a number. Download it again."
        ) from error
