"""XML that describes a raster."""

from pathlib import Path
from typing import Any

from ...spectra.text import read_bytes
from ..stored import unreadable

MAX_XML_BYTES = 200_000_000


def read_xml(path: Path) -> Any:
    """The root element. Entities, which can expand without end, are refused."""
    from defusedxml import ElementTree

    try:
        return ElementTree.fromstring(read_bytes(path, MAX_XML_BYTES))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise unreadable(path, error) from error
