"""A map of the crop's water requirement."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from ..cubes.cube import Cube
from ..cubes.opening import open_cube
from ..cubes.reflectance import as_reflectance
from ..cubes.vector_files import files_of
from ..errors import LeafcubeError, blame
from ..fields.dates import day_name, span_name
from ..fields.demand import Budget, DemandPainter, KcLine, ndvi_bands
from ..fields.timing import IMAGE_DAYS, mismatch
from ..fields.weather import MAX_DAYS, Period, Weather, read_weather
from ..fields.weather_columns import VARIABLES
from ..mapping.engine import Pass, write_maps
from ..mapping.region import region_of
from ..mapping.status import LABELS, Status
from ..mapping.summary import MapSummary
from ..progress import Progress
from ..reports.wording import figure
from ..spectra.cells import listing
from ..training.evidence import ResultTable
from .checks import check_needs, check_outputs, check_ranges
from .requests.fields import WaterDemandRequest
from .requests.mapping import MapResult
from .wording import describe_map, describe_shares

_RANGES = {
    "eto": (0, 25),
    "days": (1, MAX_DAYS),
    "rain": (0, 5000),
    "rain_share": (0, 1),
    **{name: VARIABLES[name].span for name in ("latitude", "elevation", "wind_height")},
    "kc_slope": (0, 5),
    "kc_intercept": (-3, 2),
    "kc_error": (0, 1),
}
_NEEDS = {
    "weather": ("start", "end", "rain_share"),
    "kc_fields": ("kc_attribute", "kc_table"),
}


@dataclass(frozen=True)
class _Account:
    """A budget, and where it came from."""

    budget: Budget
    source: str
    tables: tuple[ResultTable, ...] = ()
    notes: tuple[str, ...] = ()


def run(request: WaterDemandRequest, progress: Progress) -> MapResult:
    _check(request)
    with blame("cube"):
        cube = open_cube(request.cube, request.overrides)
    given = (request.area, request.mask, request.kc_fields, request.weather, request.kc_table)
    check_outputs(request, (*cube.files, *files_of(*given)))
    if request.weather:
        with blame("weather"):
            account = _from_weather(request, _read_weather(request.weather, request), cube)
    else:
        days = request.days or 1
        account = _Account(Budget((request.eto or 0) * days, request.rain or 0, days), "as given")
    with blame("cube"):
        cube = as_reflectance(cube)
        bands = ndvi_bands(cube)
    region = region_of(cube.grid, request.area, request.mask)
    own_kc = None
    if request.kc_fields:
        from ..fields.coefficients import field_kc

        own_kc = field_kc(cube.grid, request.kc_fields, request.kc_attribute, request.kc_table)
    line = KcLine(request.kc_slope, request.kc_intercept, request.kc_error)
    painter = DemandPainter(bands, line, account.budget, cube.approximate, own_kc)
    job = Pass(cube, bands.indexes, {request.output: painter}, region)
    maps = write_maps(job, progress.part(0, 0.8 if request.report else 1), _need_values)
    sources = (cube, bands, region, account, own_kc)
    notes = tuple(note for each in sources if each is not None for note in each.notes)
    if account.budget.days > IMAGE_DAYS:
        notes += (f"One image gave the Kc of all {account.budget.days} days.",)
    taken = day_name(cube.acquired) if cube.acquired else "unknown date"
    basis = f"{_describe(account)}; Kc {painter.tags['kc']}; cube of {taken}"
    lines = [describe_map(maps[0]), f"  {basis}"]
    if request.report:
        from ..reports.map_report import write_map_report

        progress("Writing the report", 0.8)
        write_map_report(request.report, maps, None, account.tables, (f"{basis}.", *notes))
        lines.append(f"Wrote {request.report}")
    return MapResult(
        text="\n".join(lines), notes=notes, maps=maps, failed={}, report=request.report
    )


def _check(request: WaterDemandRequest) -> None:
    if (request.eto is None) == (request.weather is None):
        raise LeafcubeError(
            "Give either the reference evapotranspiration (--eto) or a table of daily weather "
            "(--weather), and not both.",
            "eto",
        )
    if request.rain is not None and request.rain_share is not None:
        raise LeafcubeError("Give the rain in mm or as a share of the table's, not both.", "rain")
    if request.start and request.end and request.days:
        raise LeafcubeError("Give only two of --start, --end and --days.", "days")
    check_ranges(request, _RANGES)
    check_needs(request, _NEEDS)


def _from_weather(request: WaterDemandRequest, weather: Weather, cube: Cube) -> _Account:
    from ..cubes.projection import centre_latitude
    from ..fields.evapotranspiration import Station, daily_eto

    station = Station(request.latitude, request.elevation, request.wind_height)
    daily = daily_eto(weather, station, centre_latitude(cube.grid))
    rain_mm, rain_note = _effective_rain_mm(request, weather)
    date_note = mismatch(cube.acquired, weather.days) if cube.acquired else None
    notes = (*weather.notes, *daily.notes, rain_note, date_note)
    methods, span = Counter(daily.methods), span_name(weather.days)
    source = ", ".join(
        f"{count} {name}" if len(methods) > 1 else name for name, count in methods.items()
    )
    rows = zip(map(day_name, weather.days), daily.eto_mm.tolist(), daily.methods, strict=True)
    table = ResultTable("Reference evapotranspiration", ("Day", "ETo (mm)", "Method"), tuple(rows))
    budget = Budget(float(daily.eto_mm.sum()), rain_mm, len(weather.days), span)
    return _Account(budget, f"{span}; {source}", (table,), tuple(filter(None, notes)))


def _read_weather(path: Path, request: WaterDemandRequest) -> Weather:
    period = Period(_day(request.start, "start"), _day(request.end, "end"), request.days)
    weather = read_weather(path, period)
    if period == Period() and (count := len(weather.days)) > IMAGE_DAYS:
        raise LeafcubeError(
            f"{weather.path} holds {count} days, {span_name(weather.days)}, but one image shows a "
            f"crop's cover for about {IMAGE_DAYS}. Choose the days with --start and --end, or the "
            f"last week with --days 7. To total them all, give --days {count}.",
            "days",
        )
    return weather


def _effective_rain_mm(request: WaterDemandRequest, weather: Weather) -> tuple[float, str | None]:
    """The rain to subtract, and any note on it."""
    if request.rain is not None:
        return request.rain, None
    fallen_mm = float(np.nansum(weather.values["rain"]))
    if request.rain_share is None:
        note = (
            f"The table's {figure(fallen_mm, 'mm')} of rain was not subtracted. To get the "
            "irrigation need, give the share that the crop can use, as --rain-share 0.8."
        )
        return 0, note if fallen_mm else None
    if "rain" not in weather.columns:
        raise LeafcubeError(f'{request.weather} has no column "rain". Add one, or give --rain.')
    blank = [
        day_name(weather.days[day]) for day in np.flatnonzero(np.isnan(weather.values["rain"]))
    ]
    note = f"Days without a reading of rain were taken as dry: {listing(blank)}."
    return fallen_mm * request.rain_share, note if blank else None


def _day(text: str | None, field: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text else None
    except ValueError as error:
        raise LeafcubeError(f'Write the day "{text}" as 2024-07-31.', field) from error


def _describe(account: _Account) -> str:
    budget = account.budget
    units = "mm/day" if budget.days == 1 else f"mm in {budget.days} days"
    rain = f", less {figure(budget.rain_mm, 'mm')} of rain" if budget.rain_mm else ""
    return f"ETo {figure(budget.eto_mm, units)} ({account.source}){rain}"


def _need_values(summary: MapSummary) -> None:
    if not summary.shares[LABELS[Status.MAPPED]]:
        raise LeafcubeError(
            f"Nothing to map in {summary.cube.name}: {describe_shares(summary.shares)}. Check the "
            "area, the mask and the cube's scale.",
            "cube",
        )
