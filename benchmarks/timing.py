"""Timing whole processes, and the simulated cubes that they run on."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from leafcube.core.bands import Bands
from leafcube.core.canopy.constants import constants_at
from leafcube.core.canopy.sail import Foliage, geometry_of
from leafcube.core.canopy.simulated import simulate_leaves

LEAFCUBE = (sys.executable, "-m", "leafcube")
BANDS = Bands(np.round(np.linspace(400, 1000, 270), 2), np.full(270, 6.0))
_AXES = {"bil": (0, 2, 1), "bip": (0, 1, 2)}
# A process starts with its parent's peak memory, so a small parent starts the one to measure.
_MEASURE = (
    "import os, subprocess, sys, time; start = time.perf_counter(); "
    "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL); "
    "_, status, usage = os.wait4(child.pid, 0); "
    "print(time.perf_counter() - start, usage.ru_maxrss / 1024); sys.exit(bool(status))"
)


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.peak_mb:5.0f} MB"


def timed(*command: object, repeats: int = 3, patience_s: float = 10) -> Timing:
    """The best of a few runs; of one, if it takes longer than `patience_s`."""
    runs: list[Timing] = []
    while len(runs) < repeats and not (runs and runs[0].seconds > patience_s):
        arguments = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
        printed = subprocess.run(arguments, stdout=subprocess.PIPE, check=True, text=True).stdout
        runs.append(Timing(*map(float, printed.split())))
    return min(runs, key=lambda run: run.seconds)


def canopies(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Simulated canopies at `BANDS`, as reflectance × 10000 with noise, and their chlorophyll."""
    random = np.random.default_rng(seed)
    leaves = simulate_leaves(BANDS, count, random)
    geometry = geometry_of(
        *random.uniform((30, 0.02, 20, 0, 0), (70, 0.2, 55, 15, 180), (count, 5)).T
    )
    soils = random.dirichlet((1, 1), count) @ constants_at(BANDS).soils
    foliage = Foliage(np.maximum(leaves.reflectance, 0.01), leaves.transmittance * 0.95, geometry)
    spectra = foliage.over(soils, random.uniform(1, 6, (count, 1))).in_sun
    spectra += random.normal(0, 0.002 + 0.01 * np.abs(spectra))
    return np.clip(1e4 * spectra, 1, None).astype(np.uint16), leaves.contents[:, 0]


def write_cube(
    path: Path, lines: int, samples: int, interleave: str = "bil", dtype: str = "u2"
) -> Path:
    """An ENVI cube whose pixels are drawn at random from 50,000 canopies."""
    library = canopies(min(50_000, lines * samples), seed=1)[0]
    library = library if dtype == "u2" else (library / 1e4).astype(dtype)
    chosen = np.random.default_rng(2).integers(len(library), size=(lines, samples), dtype=np.int32)
    with path.open("wb") as file:
        if interleave == "bsq":
            for band in library.T.copy():
                file.write(band[chosen].tobytes())
        else:
            for line in chosen:
                file.write(library[line][None].transpose(_AXES[interleave]).tobytes())
        os.fsync(file.fileno())
    header = {
        "samples": samples,
        "lines": lines,
        "bands": len(BANDS),
        "header offset": 0,
        "file type": "ENVI Standard",
        "data type": {"u2": 12, "f4": 4}[dtype],
        "interleave": interleave,
        "byte order": 0,
        "map info": "{UTM, 1, 1, 500000, 4000000, 0.5, 0.5, 33, North, WGS-84, units=Meters}",
        "reflectance scale factor": 10000 if dtype == "u2" else 1,
        "data ignore value": 0,
        "wavelength units": "Nanometers",
        "wavelength": "{" + ", ".join(map(str, BANDS.centres_nm)) + "}",
        "fwhm": "{" + ", ".join(map(str, BANDS.widths_nm)) + "}",
    }
    text = "".join(f"{key} = {value}\n" for key, value in header.items())
    path.with_suffix(".hdr").write_text(f"ENVI\n{text}")
    return path


def write_samples(path: Path, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A table of canopies with their chlorophyll. Gives what it holds."""
    stored, chlorophyll = canopies(count, seed=0)
    spectra, chlorophyll = stored / 1e4, chlorophyll.round(3)
    header = ",".join(["chlorophyll", *map(str, BANDS.centres_nm)])
    np.savetxt(
        path, np.column_stack([chlorophyll, spectra]), "%.6g", ",", header=header, comments=""
    )
    return spectra, chlorophyll
