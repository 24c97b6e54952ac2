"""A worked example on simulated data, through the same jobs that users run."""

from ..errors import LeafcubeError
from ..outputs import check_output
from ..progress import Progress
from ..reports.map_report import write_map_picture
from . import catalogue
from .demo_files import INPUTS, write_inputs
from .requests.demo import DemoRequest, DemoResult
from .requests.fields import FieldsRequest, WaterDemandRequest
from .requests.mapping import MapRequest
from .requests.training import TrainRequest
from .wording import describe_map

_TRAITS = (("chlorophyll", "chlorophyll", "µg/cm²"), ("dust", "(W2 - W1) / area", "g/m²"))
_RESULTS = (
    *(f"{name}.{suffix}" for name, _, _ in _TRAITS for suffix in ("leafcube", "tif")),
    "water_demand.tif",
    "chlorophyll_by_field.csv",
    "maps.png",
)


def run(request: DemoRequest, progress: Progress) -> DemoResult:
    folder = request.folder
    if folder.is_file():
        raise LeafcubeError(f"{folder} is a file. Give the name of a folder.", "folder")
    for name in (*INPUTS, "field.img", *_RESULTS):
        check_output(folder / name, (), request.overwrite, "folder")
    progress("Simulating leaves and fields", 0)
    write_inputs(folder)

    leaves, cube, polygons = (folder / name for name in ("leaves.csv", "field.hdr", "fields.gpkg"))
    maps = []
    for number, (name, target, units) in enumerate(_TRAITS):
        start, model = 0.1 + 0.4 * number, folder / f"{name}.leafcube"
        training = TrainRequest(
            spectra=(leaves,),
            traits=folder / "lab.csv",
            target=target,
            name=name,
            units=units,
            output=model,
            overwrite=True,
        )
        catalogue.run(training, progress.part(start, start + 0.2))
        mapping = MapRequest(
            model=str(model), cubes=(cube,), output=folder / f"{name}.tif", overwrite=True
        )
        maps += catalogue.run(mapping, progress.part(start + 0.2, start + 0.4)).maps
    demand = WaterDemandRequest(
        cube=cube,
        weather=folder / "weather.csv",
        output=folder / "water_demand.tif",
        overwrite=True,
    )
    maps[1:1] = catalogue.run(demand, progress.part(0.9, 0.95)).maps
    table, picture = folder / "chlorophyll_by_field.csv", folder / "maps.png"
    catalogue.run(FieldsRequest(map=maps[0].path, polygons=polygons, output=table, overwrite=True))
    write_map_picture(picture, maps)

    lines = (
        f"Simulated leaves, fields and weather in {folder}. Nothing in it was measured.",
        *map(describe_map, maps),
        f"Wrote {table}",
        f"Wrote {picture}, a picture of the three maps",
    )
    return DemoResult(
        text="\n".join(lines),
        leaves=leaves,
        cube=cube,
        model=folder / "chlorophyll.leafcube",
        polygons=polygons,
        maps=tuple(maps),
        picture=picture,
    )
