"""A simulated survey in the files that users bring, and the truth behind them."""

import json

import numpy as np
import shapely
from builders import hyperion
from builders.cubes import TRANSFORM, green, soil, write_envi
from builders.ground import UTM, moved, write_layer
from builders.spectra import as_workbook, asd, save
from leafcube.core.bands import Bands
from leafcube.core.canopy import farm

# The rows of each flight line. Neighbours overlap.
_LINES = (slice(0, 60), slice(50, 115), slice(105, 160))
_LEAF_NM = np.arange(400.0, 1001, 2)


def write_survey(folder):
    """Write it all into `folder`. truth.json gives the mean of each plot and field."""
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(3)
    scene = farm.simulate_farm(random)
    _write_leaves(folder, random)
    _write_cube(folder / "flight.bil", scene.reflectance, slice(0, farm.ROWS))
    for number, rows in enumerate(_LINES, 1):
        _write_cube(folder / f"line{number}.bil", scene.reflectance, rows)

    fields = [(field.rows, field.columns) for field in farm.FIELDS]
    names, species = zip(*((field.name, field.species) for field in farm.FIELDS), strict=True)
    write_layer(folder / "fields.gpkg", _boxes(fields, TRANSFORM), name=names, species=species)
    plots = [
        (slice(row, row + 6), slice(column, column + 4))
        for field in farm.FIELDS
        for row in range(field.rows.start + 4, field.rows.stop - 8, 13)[:5]
        for column in range(field.columns.start + 3, field.columns.stop - 6, 6)[:15]
    ]
    ids = [f"P{number:03}" for number in range(1, len(plots) + 1)]
    write_layer(folder / "plots.gpkg", _boxes(plots, TRANSFORM), UTM, plot=ids)
    chlorophyll = np.array([scene.chlorophyll_ug_cm2[plot].mean() for plot in plots])
    spad = 14 + 0.6 * chlorophyll
    read = random.choice(len(plots), 40, replace=False)
    rows = [(ids[each], round(spad[each] + random.normal(), 1)) for each in sorted(read)]
    save(folder / "spad.xlsx", as_workbook(readings=[("Plot", "SPAD"), *rows]))
    _write_hyperion(folder)
    truth = {"chlorophyll": chlorophyll.tolist(), "spad": spad.tolist()}
    truth["dust"] = [float(scene.dust_g_m2[field].mean()) for field in fields]
    (folder / "truth.json").write_text(json.dumps(truth))
    return folder


def _boxes(parts, transform):
    size, _, west, _, _, north = transform
    return [
        shapely.box(
            *(west + size * columns.start, north - size * rows.stop),
            *(west + size * columns.stop, north - size * rows.start),
        )
        for rows, columns in parts
    ]


def _write_cube(path, reflectance, rows):
    size, _, west, _, _, north = TRANSFORM
    place = ("UTM", 1, 1, west, north - size * rows.start, size, size, 33, "North", "WGS-84")
    write_envi(
        path,
        np.round(1e4 * reflectance[rows]).astype("<i2"),
        farm.CAMERA.centres_nm,
        fwhm=list(farm.CAMERA.fwhm_nm),
        map_info=list(place),
        reflectance_scale_factor=10000,
        sun_elevation=90 - farm.SUN_ZENITH_DEG,
    )


def _write_leaves(folder, random, count=120):
    chlorophyll, dust = random.uniform((10, 0), (90, 6), (count, 2)).T
    spectra, _ = farm.simulate_leaves_of_farm(Bands(_LEAF_NM), chlorophyll, dust, random)
    rows = [("Sample", "Species", "Chl (µg/cm²)", "W1", "W2", "area")]
    for number, spectrum in enumerate(spectra + random.normal(0, 0.001, spectra.shape)):
        name, area = f"leaf{number:05}", round(random.uniform(0.004, 0.012), 5)
        save(folder / "leaves" / f"{name}.asd", asd(spectrum, nm=_LEAF_NM))
        weights = np.round([180 * area, (180 + dust[number]) * area], 4).tolist()
        species = ("maize", "soybean")[number % 2]
        rows.append((name, species, round(chlorophyll[number], 1), *weights, area))
    save(folder / "lab.xlsx", as_workbook(lab=rows))


def _write_hyperion(folder):
    """Three fields beside a lake, and a week whose ETo comes to 35 mm."""
    nm = hyperion.CENTRES_NM
    fields = [(slice(8, 56), slice(left, left + 16)) for left in (18, 38, 58)]
    cover = np.zeros((64, 90, 1))
    for field, share in zip(fields, (0.3, 0.6, 0.95), strict=True):
        cover[field] = share + np.linspace(-0.05, 0.05, 48)[:, None, None]
    ground = cover * green(nm) + (1 - cover) * soil(nm)
    ground[:, :10] = np.interp(nm, [450, 750], [0.03, 0.002])
    hyperion.write_scene(folder / f"{hyperion.SCENE}_1T.ZIP", hyperion.digital_numbers(ground))
    outlines = [moved(box, "EPSG:32612", "EPSG:4326") for box in _boxes(fields, hyperion.TRANSFORM)]
    write_layer(folder / "farms.shp", outlines, "EPSG:4326", name=["West", "Middle", "East"])
    days = (f"2003-06-{19 + day},{eto}\n" for day, eto in enumerate((4, 5, 6, 5, 5, 4.5, 5.5)))
    save(folder / "weather.csv", "Date,ETo (mm)\n" + "".join(days))
