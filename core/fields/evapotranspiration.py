"""Reference evapotranspiration (ETo) from daily weather.

Equation numbers are those of FAO Irrigation and Drainage Paper 56 (Allen et al. 1998).
"""

from dataclasses import dataclass

import numpy as np
import refet
from refet import calcs

from ..arrays import Flags, Floats
from ..errors import LeafcubeError
from ..spectra.cells import listing
from .dates import day_name
from .weather import Weather

MAX_GAP_DAYS = 3

_USUAL_WIND_M_S = 2.0
_MM_PER_MJ_M2 = 0.408
# The sun above the atmosphere gives less than this in the winters beyond about 35° of latitude.
_WINTER_MJ = 17.0


@dataclass(frozen=True)
class Station:
    """Where the weather was measured, as far as the user has said."""

    latitude_deg: float | None = None
    elevation_m: float | None = None
    wind_height_m: float | None = None


@dataclass(frozen=True, eq=False)
class DailyEto:
    """Each day's ETo, the method that gave it, and notes on what was assumed."""

    eto_mm: Floats
    methods: tuple[str, ...]
    notes: tuple[str, ...]


def daily_eto(weather: Weather, station: Station, cube_latitude_deg: float | None) -> DailyEto:
    """Each day's ETo: the table's own, else Penman-Monteith, else Hargreaves, else interpolated."""
    eto_mm = np.maximum(weather.values["eto"], 0)
    methods = np.where(np.isnan(eto_mm), "interpolated", "from the table").astype(object)
    todo = np.isnan(eto_mm) & np.isfinite(weather.values["t_min"] + weather.values["t_max"])
    notes: list[str] = []
    if todo.any():
        latitude_deg = _first(station.latitude_deg, _usual(weather, "latitude"), cube_latitude_deg)
        if latitude_deg is None:
            raise LeafcubeError(
                "The cube is not georeferenced, so its latitude is not known, and ETo depends on "
                "it. Give it with --latitude.",
                "latitude",
            )
        computed, is_full = _compute(weather, station, latitude_deg, todo, notes)
        eto_mm[todo] = np.maximum(computed[todo], 0)
        methods[todo] = np.where(is_full, "Penman-Monteith", "Hargreaves")[todo]
    return DailyEto(_fill_gaps(weather, eto_mm, notes), tuple(methods), tuple(notes))


def _first(*choices: float | None) -> float | None:
    return next((each for each in choices if each is not None), None)


def _usual(weather: Weather, key: str) -> float | None:
    values = weather.values[key]
    return float(np.nanmedian(values)) if np.isfinite(values).any() else None


def _either(*choices: Floats) -> Floats:
    """For each day, the first of the choices that is known."""
    stacked = np.array(choices)
    return stacked[np.isfinite(stacked).argmax(axis=0), np.arange(stacked.shape[1])]


def _compute(
    weather: Weather, station: Station, latitude_deg: float, todo: Flags, notes: list[str]
) -> tuple[Floats, Flags]:
    """ETo, and the days that had more than temperatures and so could use Penman-Monteith."""
    t_min, t_max = weather.values["t_min"], weather.values["t_max"]
    day_of_year = np.array([day.timetuple().tm_yday for day in weather.days])
    latitude = np.radians(latitude_deg)
    top_mj = calcs.ra_daily(latitude, day_of_year)
    daylight_h = 24 / np.pi * calcs.sunset_hour_angle(latitude, calcs.declination(day_of_year))
    if not weather.columns["t_max"].stated:
        # 25 to 40 °F would pass for a summer's day in °C.
        is_hot_winter = (t_max > 32) & (top_mj < _WINTER_MJ)
        weather.refuse("t_max", is_hot_winter, "which is unusually high in winter at this latitude")
    # Equation 52.
    hargreaves = 0.0023 * ((t_min + t_max) / 2 + 17.8) * np.sqrt(t_max - t_min) * top_mj
    measured = {
        "solar radiation": _radiation_mj(weather, top_mj, daylight_h),
        "humidity": _vapour_pressure_kpa(weather),
        "wind": weather.values["wind"],
    }
    is_full = np.isfinite(list(measured.values())).sum(axis=0) > 0
    if not (is_full & todo).any():
        return _MM_PER_MJ_M2 * hargreaves, is_full

    for name, values in measured.items():
        if lacking := np.count_nonzero(np.isnan(values) & is_full & todo):
            notes.append(f"The {name} of {lacking} of the days was estimated, as FAO-56 advises.")
    elevation_m = _first(station.elevation_m, _usual(weather, "elevation"))
    if elevation_m is None:
        notes.append("The station was taken to be at sea level. Give --elevation if it is high.")
    height_m = 2.0
    if "wind" in weather.columns:
        given_m = _first(
            station.wind_height_m, _usual(weather, "wind_height"), weather.columns["wind"].height_m
        )
        height_m = given_m or height_m
        if given_m is None:
            notes.append("The wind was taken as measured at 2 m. If not, give --wind-height.")
    wind_2m = calcs.wind_height_adjust(measured["wind"], height_m)
    with np.errstate(invalid="ignore", divide="ignore"):
        penman = refet.Daily(
            tmin=t_min,
            tmax=t_max,
            # Equations 50 and 48, for days without a measurement.
            rs=_either(measured["solar radiation"], 0.16 * np.sqrt(t_max - t_min) * top_mj),
            ea=_either(measured["humidity"], calcs.sat_vapor_pressure(t_min)),
            uz=np.nan_to_num(wind_2m, nan=_USUAL_WIND_M_S),
            zw=2.0,
            elev=float(elevation_m or 0),
            lat=float(latitude_deg),
            doy=day_of_year,
        ).eto()
    return np.where(is_full, penman, _MM_PER_MJ_M2 * hargreaves), is_full


def _radiation_mj(weather: Weather, top_mj: Floats, daylight_h: Floats) -> Floats:
    """Solar radiation as measured, or from the hours of sunshine by equation 35."""
    radiation, sunshine = weather.values["radiation"], weather.values["sunshine"]
    column = weather.columns.get("radiation")
    if column and column.unit.label == "W/m²" and "daylight" in weather.columns:
        # Daymet's "srad", beside its "dayl", is the mean over the hours of daylight alone.
        radiation = radiation * weather.values["daylight"] / 24
    place = "on that date at this latitude"
    weather.refuse("radiation", radiation > top_mj + 1, f"more than the sun gives {place}")
    weather.refuse("sunshine", sunshine > daylight_h + 1, f"longer than the day {place}")
    # Numbers in kWh/m² are 3.6 times smaller, so that no day would look even partly sunny.
    if column and not column.stated and not np.any(radiation > 0.23 * top_mj):
        weather.refuse("radiation", radiation > 0, "and no day is brighter than deep overcast")
    sunny_share = np.minimum(sunshine / np.maximum(daylight_h, 0.1), 1)
    return _either(radiation, (0.25 + 0.5 * sunny_share) * top_mj)


def _vapour_pressure_kpa(weather: Weather) -> Floats:
    """As measured, or by equations 14, 17, 19 and 18, in that order."""
    values = weather.values
    at_coldest, at_warmest = (calcs.sat_vapor_pressure(values[key]) for key in ("t_min", "t_max"))
    weather.refuse("vapour", values["vapour"] > 1.1 * at_warmest, "more than the air can hold")
    weather.refuse("dew", values["dew"] > values["t_max"] + 2, "above the day's highest")
    return _either(
        values["vapour"],
        calcs.sat_vapor_pressure(values["dew"]),
        (at_coldest * values["rh_max"] + at_warmest * values["rh_min"]) / 200,
        (at_coldest + at_warmest) * values["rh"] / 200,
        at_coldest * values["rh_max"] / 100,
    )


def _fill_gaps(weather: Weather, eto_mm: Floats, notes: list[str]) -> Floats:
    """Bridge short gaps, which would otherwise leave the total short of those days."""
    known = np.flatnonzero(np.isfinite(eto_mm))
    missing = [day_name(weather.days[day]) for day in np.flatnonzero(np.isnan(eto_mm))]
    if not missing:
        return eto_mm
    longest = np.diff([-1, *known, len(eto_mm)]).max() - 1
    if longest > MAX_GAP_DAYS or len(missing) >= len(known):
        raise LeafcubeError(
            f"{weather.path} has no weather for {listing(missing, 5)}: too many days to estimate. "
            "Fill them in, or choose other days with --start and --end."
            + "".join(f" {note}" for note in weather.faults)
        )
    notes.append(f"No weather for {listing(missing)}: ETo was interpolated from the days around.")
    return np.interp(np.arange(len(eto_mm)), known, eto_mm[known])
