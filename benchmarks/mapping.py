"""`leafcube map` beside its peers, whole process, on a simulated 2000 × 1000 × 270 uint16 cube.

Run `python benchmarks/mapping.py [--quick] [--alone]` with nothing else running. `--alone` leaves
out the peers and the large cubes. It needs 13 GB of disk, and as much page cache.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import leafcube
import numpy as np
import rasterio
from real_data import DATA, private_cache
from skl2onnx import to_onnx
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from timing import LEAFCUBE, Timing, timed, write_cube, write_samples

PEERS = (sys.executable, Path(__file__).with_name("peers.py"))
PLAIN = ("--value-only", "--no-mask")
# Each model's parameters, its twin in scikit-learn, and how many times faster it is meant to be.
FOREST = {"n_estimators": 120, "min_samples_leaf": 5, "max_features": 0.33}
KERNEL = {"C": 100, "gamma": 1 / 270, "epsilon": 0.1}
MODELS = {
    "plsr": ({"n_components": 10}, PLSRegression(10), 3),
    "rf": (FOREST, RandomForestRegressor(**FOREST, random_state=0), 3),
    "svr": (KERNEL, make_pipeline(StandardScaler(), SVR(**KERNEL)), 10),
}


def first_band(path: Path) -> np.ndarray:
    with rasterio.open(path) as raster:
        return raster.read(1)


def compare(
    name: str, ours: Timing, peers: dict[str, Timing], target: float, agreement: str
) -> None:
    print(f"{name:<28} Leafcube     {ours}", flush=True)
    for peer, timing in peers.items():
        print(f"{'':<28} {peer:<12} {timing}")
    if peers:
        ratio = min(each.seconds for each in peers.values()) / ours.seconds
        print(
            f"{'':<28} {ratio:.1f}× faster than the fastest (target {target}×). {agreement}",
            flush=True,
        )


def run(folder: Path, lines: int, alone: bool, repeats: int) -> None:
    cube, table, ours = (
        write_cube(folder / "cube.bil", lines, 1000),
        folder / "samples.csv",
        folder / "ours.tif",
    )
    spectra, chlorophyll = write_samples(table, 300)
    print(f"Cube of {lines} × 1000 × 270, {cube.stat().st_size / 1e9:.2f} GB")

    def mapped(model: object, cube: Path, *options: str) -> Timing:
        return timed(
            *LEAFCUBE, "map", model, cube, "-o", ours, "--overwrite", *options, repeats=repeats
        )

    peers: dict[str, dict[str, Timing]] = {}
    for name, (parameters, twin, target) in MODELS.items():
        model = folder / f"{name}.leafcube"
        options = {"learner": name, "features": "bands", "set": parameters, "level": "canopy"}
        leafcube.run("train", spectra=table, target="chlorophyll", output=model, **options)
        own, peers[name], apart = mapped(model, cube, *PLAIN), {}, []
        twin.fit(spectra.astype(np.float32).astype(float), chlorophyll)
        files = {"scikit-learn": folder / "twin.joblib", "onnxruntime": folder / "twin.onnx"}
        joblib.dump(twin, files["scikit-learn"])
        files["onnxruntime"].write_bytes(
            to_onnx(twin, spectra[:1].astype(np.float32)).SerializeToString()
        )
        for peer, file in {} if alone else files.items():
            theirs = folder / "theirs.tif"
            peers[name][peer] = timed(*PEERS, peer, file, cube, theirs, repeats=repeats)
            apart.append(np.abs(first_band(ours) - first_band(theirs)) / np.ptp(chlorophyll))
        agreeing = np.mean(np.array(apart or 0) <= 1e-4)
        compare(
            name, own, peers[name], target, f"{agreeing:.3%} of pixels agree to 1e-4 of the range."
        )

    published = DATA / "models" / "sister_chlorophyll.json"
    if published.exists():
        own, hytools, agreement = mapped(published, cube, "--no-mask"), {}, ""
        if not alone:
            hytools["HyTools"] = timed(
                *PEERS, "hytools", published, cube, folder / "raw", repeats=repeats
            )
            theirs = np.fromfile(folder / "raw", np.float32).reshape(2, lines, -1)[0]
            agreement = (
                f"Median difference {np.median(np.abs(first_band(ours) - theirs)):.2f} µg/cm²."
            )
        compare("SISTER, mean and spread", own, hytools, 15, agreement)

    default = folder / "default.leafcube"
    leaves = DATA / "leaves" / "angers.csv"
    if leaves.exists():
        leafcube.run("train", spectra=leaves, target="chl_ab_ug_cm2", for_cube=cube, output=default)
    else:
        leafcube.run("train", spectra=table, target="chlorophyll", level="canopy", output=default)
    compare(
        "default, masks, three bands",
        mapped(default, cube),
        peers["rf"],
        2,
        "Peers: forest, value only.",
    )
    if alone:
        return

    print("Time a million pixels, less the start-up that a cube of one line takes")
    cases = {
        "plsr": (folder / "plsr.leafcube", *PLAIN),
        "rf": (folder / "rf.leafcube", *PLAIN),
        "default": (default,),
    }
    line = write_cube(folder / "line.bil", 1, 1000)
    idle = {
        name: mapped(model, line, *options).seconds for name, (model, *options) in cases.items()
    }
    for shape in ((lines, 1000), (10 * lines, 1000), (-(-lines // 20), 20_000)):
        write_cube(cube, *shape)
        for name, (model, *options) in cases.items():
            timing = mapped(model, cube, *options)
            each = 1e6 * (timing.seconds - idle[name]) / np.prod(shape)
            print(f"{shape[0]:>6} × {shape[1]:<6} {name:<8} {timing}  {each:.3f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only show that it runs")
    parser.add_argument("--alone", action="store_true")
    given = parser.parse_args()
    with private_cache(), TemporaryDirectory() as scratch:
        run(Path(scratch), 8 if given.quick else 2000, given.alone, 1 if given.quick else 3)
