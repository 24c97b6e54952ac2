"""Fields, zones and a map's making, as the tables that people read in a terminal or a report."""

from collections.abc import Mapping

import numpy as np

from ..training.evidence import ResultTable

# As many as a report shows.
_MOST_ROWS = 1000
_TAGS = {
    "model": "Model",
    "method": "Method",
    "validation_rmse": "Held-out RMSE",
    "validation_r2": "Held-out R²",
    "lifted": "Validated on simulated canopies",
    "simulated_training_data": "Trained on simulated leaves",
    "calibrated": "Calibrated on plots",
    "period": "Period",
    "cube_date": "Cube taken on",
    "days": "Days",
    "eto_mm": "ETo (mm)",
    "effective_rain_mm": "Effective rain (mm)",
    "kc": "Kc",
    "kc_rmse": "RMSE of Kc",
}
_HEADINGS = {name: name for name in ("mean", "median", "std", "p10", "p90", "uncertainty")} | {
    "volume_m3": "volume (m³)",
    "area_m2": "area (m²)",
    "area_ha": "area (ha)",
}


def field_table(title: str, columns: Mapping[str, np.ndarray]) -> ResultTable:
    """The columns that matter most, of the first rows."""
    shown: dict[str, list[str | float]] = {}
    for name, column in columns.items():
        values = column[:_MOST_ROWS].tolist()
        if name in ("mapped", "mapped_share"):
            shown["mapped"] = [f"{share:.0%}" for share in values]
        elif name == "unlike_share" and any(share >= 0.005 for share in values):
            shown["unlike"] = [f"{share:.0%}" for share in values]
        elif name == "poorly_covered":
            shown["flag"] = ["poorly covered" if flag else "" for flag in values]
        elif name in ("field", "zone"):
            shown[name] = [" ".join(str(each).split()) for each in values]
        elif name in _HEADINGS and np.isfinite(column).any():
            shown[_HEADINGS[name]] = [each if np.isfinite(each) else "" for each in values]
    if len(columns["field"]) > _MOST_ROWS:
        title += f": the first {_MOST_ROWS:,} of {len(columns['field']):,}"
    return ResultTable(title, tuple(shown), tuple(zip(*shown.values(), strict=True)))


def making_tables(tags: Mapping[str, str]) -> list[ResultTable]:
    """How a map was made, if its tags say."""
    rows = tuple((label, tags[tag]) for tag, label in _TAGS.items() if tag in tags)
    return [ResultTable("How the map was made", ("Item", "Value"), rows)] if rows else []
