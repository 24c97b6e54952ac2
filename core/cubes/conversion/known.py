"""What the user knows of a reference surface: one reflectance, or a spectrum."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Floats
from ...bands import Bands
from ...errors import LeafcubeError

if TYPE_CHECKING:
    from ..vector_files import Features

# A certificate may stop a little short of a camera's range; reference surfaces are flat there.
_REACH_NM = 60.0


def flat_reflectances(texts: list[str]) -> Floats | None:
    """Fractions from numbers that are all fractions or all percent. None if one is no number."""
    found = [re.fullmatch(r"(\d*[.,]?\d+(?:e-?\d+)?)\.?\s*(%?)", text.strip()) for text in texts]
    if not found or not all(found):
        return None
    values = np.array([float(each[1].replace(",", ".")) for each in found if each])
    percent = np.array([bool(each[2]) for each in found if each])
    if np.any(values[~percent] > 1.2):
        if np.any((values[~percent] > 0) & (values[~percent] < 1)):
            raise LeafcubeError(
                f"The reflectances {', '.join(texts)[:80]} mix fractions and percent. Give all of "
                'them from 0 to 1, or each with "%".'
            )
        percent[:] = True
    values = np.where(percent, values / 100, values)
    if values.max() > 1.2 or values.max() == 0:
        raise LeafcubeError(
            f"A reflectance cannot be {texts[int(values.argmax())]}. Give it from 0 to 1, or in "
            "percent."
        )
    return values


def spectral_reflectances(path: Path, bands: Bands) -> tuple[tuple[str, ...], Floats]:
    """The ids in a file of spectra, and (spectra, bands) of them; NaN past their reach."""
    from ...spectra.reading import read_spectra

    samples = read_spectra([path])
    values = samples.reflectance @ samples.bands.weights(bands)
    values[:, samples.bands.distance_nm(bands.centres_nm) > _REACH_NM] = np.nan
    return tuple(samples.ids), values


def panel_reflectances(
    features: "Features", given: str | None, bands: Bands
) -> tuple[Floats, tuple[Path, ...]]:
    """(panels, bands) of reflectance, and the files that it was read from."""
    count, names = len(features.geometries), list(features.attributes)
    if given is not None and Path(given).exists():
        return _matched(features, Path(given), bands), (Path(given),)
    if given is not None and re.fullmatch(r"[\d\s.,;%]+", given):
        texts = re.split(r"\s*;\s*" if ";" in given else r"\s*,\s*|\s+(?!%)", given.strip())
        if len(texts) not in (1, count):
            raise LeafcubeError(
                f"--panel-reflectance lists {len(texts)} values, but {features.path.name} has "
                f"{count} panels. Give one for each, in the file's order."
            )
    else:
        fitting = [features.find(given)] if given else [n for n in names if "refl" in n.lower()]
        if len(fitting) != 1:
            raise LeafcubeError(
                f'{features.path.name} needs one attribute "reflectance"; it has '
                f"{', '.join(names) or 'none'}. Add it, or give --panel-reflectance with an "
                "attribute's name, a list as 0.05,0.5, or a file of spectra."
            )
        texts = list(features.text(fitting[0]))
    if (flat := flat_reflectances(texts)) is not None:
        return np.broadcast_to(flat[:, None], (count, len(bands))), ()
    files = tuple(features.path.parent / text for text in texts)
    if lacking := [i for i, file in enumerate(files) if not file.is_file()]:
        panel = next((i for i in lacking if flat_reflectances([texts[i]]) is None), lacking[0])
        raise LeafcubeError(
            f'Panel {panel + 1} in {features.path.name} has the reflectance "{texts[panel][:40]}". '
            "Give every panel a number, or every panel the name of a spectrum's file."
        )
    spectra = [spectral_reflectances(file, bands)[1].mean(axis=0) for file in files]
    return np.array(spectra), files


def _matched(features: "Features", path: Path, bands: Bands) -> Floats:
    """Each panel's spectrum in a file, by the attribute that holds the spectra's ids."""
    ids, spectra = spectral_reflectances(path, bands)
    places = {name.casefold(): place for place, name in enumerate(ids)}
    for attribute in features.attributes:
        wanted = [places.get(text.casefold(), -1) for text in features.text(attribute)]
        if min(wanted) >= 0:
            return spectra[wanted]
    if len(ids) == 1:
        return spectra[[0] * len(features.geometries)]
    raise LeafcubeError(
        f"No attribute of {features.path.name} names each panel's spectrum in {path.name} "
        f"({', '.join(ids[:5])}). Add one with those names."
    )
