"""Which column of a weather table is which, and in what units."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from ..spectra.tables import Table


class Unit(NamedTuple):
    """Value × `factor` + `offset` is in the first unit of its list, which is the default."""

    label: str
    pattern: str
    factor: float = 1.0
    offset: float = 0.0


_TEMPERATURE = (
    Unit("°C", "(deg|o)?c|celsius"),
    Unit("°F", "(deg|o)?f|fahrenheit", 5 / 9, -160 / 9),
    Unit("K", "k|kelvin", 1, -273.15),
)
_RADIATION = (
    Unit("MJ/m²", r"mj\w*"),
    Unit("W/m²", "w|wm|watts?", 0.0864),
    Unit("kWh/m²", "kw ?hr?m?", 3.6),
    Unit("Wh/m²", "whm?", 0.0036),
    Unit("kJ/m²", "kjm?", 0.001),
    Unit("J/cm²", "j ?cm", 0.01),
    Unit("J/m²", "j ?m", 1e-6),
    Unit("ly", "ly|langleys?|cal", 0.041868),
)
_SPEED = (
    Unit("m/s", "m ?s(ec)?|mps|met(er|re)s sec(ond)?"),
    Unit("km/h", "km ?hr?|kph|kmph", 1 / 3.6),
    Unit("mph", "mph|mi(les)? hr?", 0.44704),
    Unit("knots", "kn|kts?|knots?", 0.514444),
    Unit("km/day", "km( ?d(ay)?)?", 1 / 86.4),
    Unit("miles/day", "mi|miles", 1.609344 / 86.4),
)
_PRESSURE = (Unit("kPa", "kpa"), Unit("hPa", "hpa|mb|mbars?", 0.1), Unit("Pa", "pa", 0.001))
_DEPTH = (
    Unit("mm", "mm|mmd(ay)?|l m"),
    Unit("in", "in$|in d(ay)?|inch(es)?", 25.4),
    Unit("cm", "cm", 10),
)
_DURATION = (
    Unit("h", "h|hrs?|hours?"),
    Unit("min", "min|minutes", 1 / 60),
    Unit("s", "s|sec|seconds", 1 / 3600),
)
_PERCENT = (Unit("%", "percent|pct"),)
_HEIGHT = (Unit("m", "m|masl|metres|meters"), Unit("ft", "ft|feet", 0.3048))
_ANGLE = (Unit("°", "n|deg|degrees|dd"),)


class Variable(NamedTuple):
    """A heading is this variable if its words match all `patterns`. `span` is what is possible."""

    label: str
    patterns: tuple[str, ...]
    units: tuple[Unit, ...]
    span: tuple[float, float]


_LOW, _HIGH = r"min(?!ut)|\blow?\b", r"max|\bhi(gh)?\b"
_AIR = (
    r"temp|\bt\b|\btair|\bair ?t|\bta\b|\bt(min|max|n|x)|(min|max)t\b"
    r"|^(min|max|low|high)\w*( deg)?( [cf])?$"
)
_HUMIDITY = r"\brh|rh\b|^(hr|ur)\b|hum|umid|feuchte"

# A heading is the first of these that it matches.
VARIABLES = {
    "eto": Variable(
        "ETo",
        (r"\b(eto|et 0|etos|pet|etp|et ?ref|ref\w* ?e(t|vap))|^(et\b|evapotr)",),
        _DEPTH,
        (-1, 25),
    ),
    "rain": Variable(
        "rain",
        (
            r"rain|prec|prcp|\bppt\b|^(p|rr|pr)\b(?!.*(pa|mb|bar)\b)|niederschlag"
            r"|pluie|lluvia|chuva|pioggia",
        ),
        _DEPTH,
        (0, 2000),
    ),
    "dew": Variable("dew point", (r"dew|\btd\b|taupunkt",), _TEMPERATURE, (-80, 40)),
    "vapour": Variable(
        "vapour pressure", (r"vap\w* ?pres|^(ea|e a|vp|avp|vap)\b|dampfdruck",), _PRESSURE, (0, 7)
    ),
    "rh_min": Variable("lowest humidity", (_HUMIDITY, _LOW), _PERCENT, (0, 105)),
    "rh_max": Variable("highest humidity", (_HUMIDITY, _HIGH), _PERCENT, (0, 105)),
    "rh": Variable("mean humidity", (_HUMIDITY,), _PERCENT, (0, 105)),
    "sunshine": Variable(
        "sunshine",
        (r"\bsun(shine|hours)?\b|^(n|ssd|ssh|bss)\b|sonnensch|insolation h",),
        _DURATION,
        (0, 24),
    ),
    "daylight": Variable("day length", (r"^dayl\b",), _DURATION, (0, 24)),
    "radiation": Variable(
        "solar radiation",
        (r"rad\b|radia|solar|irrad|strahlung|rayonn|^(rs|sr|slr|rg|ghi|r s)\b|allsky sfc sw",),
        _RADIATION,
        (0, 80),
    ),
    "wind_height": Variable("wind height", (r"(wind|anemo).*height|^zw\b",), _HEIGHT, (0.5, 100)),
    "wind": Variable(
        "wind speed", (r"wind|^(u|uz|ws|wspd|awnd|ff)\b|\bvento?\b|viento",), _SPEED, (0, 40)
    ),
    "t_min": Variable("lowest temperature", (_AIR, _LOW + r"|\btn\b"), _TEMPERATURE, (-70, 45)),
    "t_max": Variable("highest temperature", (_AIR, _HIGH + r"|\btx\b"), _TEMPERATURE, (-60, 57)),
    "latitude": Variable("latitude", (r"^lat(itude)?\b",), _ANGLE, (-90, 90)),
    "elevation": Variable("elevation", (r"^(elev(ation)?|alt(itude)?)\b",), _HEIGHT, (-450, 6000)),
}

# Look-alikes that stations export beside these variables.
_OTHER = re.compile(
    r"soil|ground|grass min|apparent|feel|chill|bulb|gust|(\b|wind)dir|deficit|\bnet\b|long ?wave"
    r"|\buv\b|extrat|clear|diffuse|satur|specific|absolute|prob(?!e)|cover|\btype|\btime\b|\bqc\b"
    r"|flag|attributes|cumul|\bts\b|precip\w* hours|sun ?(rise|set)|source|\beff?e[ck]t"
    r"|humidex|indoor|inside|^in (hum|temp|dew)"
    # Other kinds of evapotranspiration than that of the short grass reference.
    r"|\b(et|evapotr).*(actual|alfalfa|tall|(?<!short )crop)"
    r"|(actual|alfalfa|tall) (ref|et\b|evapotr)"
)
# What loggers and archives write for a missing value, beside those that any table may hold.
_MISSING = (-99, -99.9, -99.99, -999.9, -9999.9, 99.99, 999.9, 9999.9)
# These are missing values only where they cannot be readings: 99 may be a humidity.
_CODES = (99, 99.9, 999, 6999, 7999, 8888, 9999, 32767, 65535, 99999, 999999)
_ELEVATION = re.compile(
    r"^\W{0,3}(?:elevation|altitude)\b.{0,99}?(?<![\d.,])(-?\d+(?:\.\d+)?) ?(m|met\w+|ft|feet)\b",
    re.IGNORECASE | re.MULTILINE,
)
_DAILY_MEANS = ("dew", "vapour", "radiation", "wind")


@dataclass(frozen=True, eq=False)
class Column:
    """A variable's values in its first unit. `stated` is whether the table named its `unit`.

    `others` are the headings of further readings that went into the values.
    """

    heading: str
    values: Floats
    unit: Unit
    stated: bool
    others: tuple[str, ...] = ()

    @property
    def height_m(self) -> float | None:
        """The instrument's height, from a heading such as "u2", "WS10M" or "Wind at 10 m"."""
        found = re.search(
            r"^(?:u|ws|wind|wind ?speed) ([1-9]\d?)\b(?!\.)|\b([1-9][\d.]*) m\b(?! s)",
            _words(self.heading),
        )
        return float(found[1] or found[2]) if found else None


def find_columns(table: Table, besides: Sequence[str]) -> dict[str, Column]:
    """The table's columns under the keys of `VARIABLES`, other than those named in `besides`."""
    alike: dict[str, list[Column]] = {}
    for heading in table.header:
        key = None if heading in besides else _variable_of(heading)
        if key is not None and any(table.text(heading)):
            alike.setdefault(key, []).append(_read(table, heading, VARIABLES[key]))
    found = {}
    for key, (first, *others) in alike.items():
        rivals = [each for each in others if not _is_second_choice(first, each)]
        if key == "rh":  # read in the morning and in the afternoon
            readings = np.array([each.values for each in alike[key]])
            # A failed reading's 0 must stay in sight, and not halve the mean.
            mean = np.where(readings.all(axis=0), readings.mean(axis=0), 0)
            first = replace(first, values=mean, others=tuple(each.heading for each in others))
        elif rivals and key != "rain":  # precipitation, and then the part of it that was rain
            raise LeafcubeError(
                f'{table.path}: both "{first.heading}" and "{rivals[0].heading}" look like the '
                f"{VARIABLES[key].label}. Delete or rename one of them."
            )
        found[key] = first
    return found


def stated_elevation_m(table: Table) -> float:
    """The elevation in a title above the table, such as "Elevation: 650 m", or NaN."""
    found = _ELEVATION.search("\n".join(table.titles))
    return float(found[1]) * (0.3048 if found[2][0] in "fF" else 1) if found else np.nan


def _is_second_choice(first: Column, second: Column) -> bool:
    """Whether the two are one measurement, given in two units or at two heights."""
    return first.unit != second.unit or first.height_m != second.height_m


def _words(heading: str) -> str:
    """A heading as lower-case words and numbers: "WS2M_max (m/s)" is "ws 2 m max m s"."""
    text = unicodedata.normalize("NFKD", heading.replace("º", "°")).replace("%", " percent ")
    text = "".join(each for each in text if not unicodedata.combining(each))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).casefold()
    return " ".join(re.findall(r"[^\W\d_]+|\d+(?:\.\d+)?", text))


def _variable_of(heading: str) -> str | None:
    words = _words(heading)
    if _OTHER.search(words):
        return None
    for key, variable in VARIABLES.items():
        if all(re.search(pattern, words) for pattern in variable.patterns):
            is_extreme = key in _DAILY_MEANS and re.search(f"{_LOW}|{_HIGH}", words)
            return None if is_extreme else key
    return None


def _read(table: Table, heading: str, variable: Variable) -> Column:
    # A key above the table may give a column's unit, as NASA POWER's does.
    keys = (line for line in table.titles if line.startswith(f"{heading} "))
    in_key = re.findall(r"\([^()]*\)$", next(keys, ""))
    spelled = " ".join([heading, table.units.get(heading, ""), *in_key])
    words = _words(spelled)
    unit = next(
        (each for each in variable.units if re.search(rf"\b({each.pattern})\b", words)), None
    )
    bracket = re.search(r"[(\[]([^)\]]*/[^)\]]*)[)\]]", spelled)
    if bracket and not unit:
        raise LeafcubeError(
            f'{table.path}: the unit "{bracket[1]}" of "{heading}" is not one of '
            f"{', '.join(each.label for each in variable.units)}. Convert the column to one."
        )
    used = unit or variable.units[0]
    tenths = 0.1 if re.search(r"(?<![\d.])0\.1\b|tenths", words) else 1.0
    written = table.numbers(heading)
    values = written * tenths * used.factor + used.offset
    low, high = variable.span
    is_code = np.isin(np.abs(written), _CODES) & ((values < low) | (values > high))
    values[np.isin(written, _MISSING) | is_code] = np.nan
    if variable.units is _PERCENT and not (values > 1).any():
        values = 100 * values
    # FAO-56's "u2" and NASA POWER's "WS2M" are in m/s by definition.
    is_defined = bool(re.fullmatch(r"u \d+|ws \d+ m", words))
    return Column(heading, values, used, unit is not None or is_defined)
