"""Filling the HTML templates. A page holds its pictures and styles, and runs no script."""

import base64
import datetime
import io
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..folders import RESOURCES
from ..outputs import whole_file
from ..training.metrics import rpd_class
from ..version import VERSION
from .plots import Plot
from .trust import trust_paragraph
from .wording import figure, percentage, with_units

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INK = "#26312b"
_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "text.color": _INK,
    "axes.labelcolor": _INK,
    "axes.edgecolor": "#9aa59e",
    "xtick.color": "#5b675f",
    "ytick.color": "#5b675f",
    "svg.fonttype": "none",
    "svg.hashsalt": "leafcube",
}
_PLOT_INCHES = 5.2
_TYPES = {"png": "image/png", "svg": "image/svg+xml"}


@contextmanager
def on_paper() -> Iterator[None]:
    """Draw for a white page, whatever the user's own matplotlib settings are."""
    from matplotlib import rc_context, rcParamsDefault

    defaults = {key: value for key, value in rcParamsDefault.items() if "backend" not in key}
    with rc_context(defaults | _STYLE), warnings.catch_warnings():
        # The browser draws an SVG's text in its own fonts, which have the letters that ours lack.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        yield


def picture(draw: Callable[["Figure"], None], inches: tuple[float, float], kind: str) -> bytes:
    """What `draw` puts on a figure of that size, as "png" or "svg"."""
    from matplotlib.figure import Figure

    with on_paper():
        canvas = Figure(inches)
        draw(canvas)
        content = io.BytesIO()
        canvas.savefig(content, format=kind, dpi=150)
    return content.getvalue()


def data_address(content: bytes, kind: str) -> str:
    """A picture as an address that holds the picture itself."""
    return f"data:{_TYPES[kind]};base64,{base64.b64encode(content).decode()}"


def write_page(path: Path, template: str, **values: Any) -> None:
    """Write one of the templates in `resources/reports`. All text in `values` is escaped."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        figure=figure,
        percentage=percentage,
        with_units=with_units,
        cell=_cell,
        drawn=_drawn,
        trust=trust_paragraph,
        rpd_class=rpd_class,
    )
    environment.tests["finite"] = math.isfinite
    page = environment.get_template(template).render(
        version=VERSION, date=datetime.date.today(), **values
    )
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _drawn(plot: Plot) -> str:
    inches = (_PLOT_INCHES, _PLOT_INCHES * plot.aspect)
    return data_address(picture(plot.draw, inches, "svg"), "svg")


def _cell(value: str | float | None) -> str:
    return value if isinstance(value, str) else figure(math.nan if value is None else value)
