"""What users would write without Leafcube. `mapping.py` runs each as a process of its own.

python benchmarks/peers.py scikit-learn|onnxruntime|hytools MODEL CUBE OUTPUT
"""

import json
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

ROWS, THREADS, SCALE = 64, 2, 10_000


def with_scikit_learn(path: str) -> Callable[[np.ndarray], np.ndarray]:
    import joblib

    return joblib.load(path).predict


def with_onnxruntime(path: str) -> Callable[[np.ndarray], np.ndarray]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return lambda pixels: session.run(None, {"X": np.ascontiguousarray(pixels)})[0]


def by_rasterio(predict: Callable[[np.ndarray], np.ndarray], cube: str, output: str) -> None:
    """Windows of 64 rows on two threads, each with its own reader."""
    import rasterio
    from threadpoolctl import threadpool_limits

    local = threading.local()

    def work(window: tuple[tuple[int, int], tuple[int, int]]) -> np.ndarray:
        with rasterio.Env(GDAL_ONE_BIG_READ="YES"):
            if not hasattr(local, "source"):
                local.source = rasterio.open(cube)
            block = local.source.read(window=window)
        pixels = block.reshape(len(block), -1).astype(np.float32)
        pixels /= SCALE
        return predict(pixels.T).reshape(1, *block.shape[1:]).astype(np.float32)

    with rasterio.open(cube) as source:
        height, width, crs, transform = *source.shape, source.crs, source.transform
    windows = [((row, min(row + ROWS, height)), (0, width)) for row in range(0, height, ROWS)]
    options = {"tiled": True, "compress": "deflate", "zlevel": 1}
    with (
        threadpool_limits(1),
        ThreadPoolExecutor(THREADS) as pool,
        rasterio.open(
            output, "w", "GTiff", width, height, 1, crs, transform, "float32", **options
        ) as out,
    ):
        for window, values in zip(windows, pool.map(work, windows), strict=True):
            out.write(values, window=window)


def by_hytools(path: str, cube: str, output: str) -> None:
    """HyTools' reader and linear resampling, with the ensemble's mean and spread, as raw floats."""
    import hytools

    model = json.loads(Path(path).read_text(encoding="utf-8"))
    coefficients, intercepts = (
        np.array(model["model"][key]) for key in ("coefficients", "intercepts")
    )
    image = hytools.HyTools()
    image.read_file(cube, "envi")
    image.create_bad_bands([])
    image.resampler = {
        "type": "linear",
        "out_waves": model["wavelengths"],
        "out_fwhm": model["fwhm"],
    }
    result = np.empty((2, image.lines, image.columns), np.float32)
    chunks = image.iterate(by="chunk", chunk_size=(ROWS, image.columns), resample=True)
    while not chunks.complete:
        chunk = chunks.read_next()
        members = chunk / chunk.mean(axis=2, keepdims=True) @ coefficients.T + intercepts
        rows = slice(chunks.current_line, chunks.current_line + len(chunk))
        result[:, rows] = members.mean(axis=2), members.std(axis=2, ddof=1)
    result.tofile(output)


if __name__ == "__main__":
    peer, model_path, *paths = sys.argv[1:]
    if peer == "hytools":
        by_hytools(model_path, *paths)
    else:
        load = {"scikit-learn": with_scikit_learn, "onnxruntime": with_onnxruntime}[peer]
        by_rasterio(load(model_path), *paths)
