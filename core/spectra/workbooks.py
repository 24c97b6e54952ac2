"""The sheets of an Excel or OpenDocument workbook, as rows of text."""

import datetime
import io
import re
import zipfile
from pathlib import Path
from typing import Any

from ..errors import LeafcubeError
from .delimited import JOINT

MAX_CELLS = 100_000_000
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_MAX_UNPACKED_BYTES = 2_000_000_000
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"')


def read_sheets(path: Path, content: bytes) -> dict[str, list[str]]:
    """The rows of each visible sheet, their cells joined by `JOINT`."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(SIGNATURES[0]):
            _check_size(path, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        merges = b"opendocument" not in content[:200]  # the library has none for that format
        return {
            sheet.name: _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=merges))
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except (LeafcubeError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # the library's panics are not Exceptions
        raise LeafcubeError(
            f"{path} is damaged, has a password, or is not a workbook. Open it in a spreadsheet "
            "program and save it as xlsx or CSV."
        ) from error


def _rows(sheet: Any) -> list[str]:
    cells = sheet.to_python(skip_empty_area=False)
    # A cell merged down several rows, as a species or a date often is, belongs to each of them.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top < len(cells) and left < len(cells[top]):
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]
    return [JOINT.join(map(_text, row)) for row in cells]


def _check_size(path: Path, content: bytes) -> None:
    """Refuse a workbook that would not fit in memory: a sheet is held as a full rectangle."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        too_large = sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    last = _LAST_CELL.search(sheet.read(4096))
                if last:
                    columns = sum((each - 64) * 26**i for i, each in enumerate(last[1][::-1]))
                    too_large |= columns * int(last[2]) > MAX_CELLS
    if too_large:
        raise LeafcubeError(
            f"{path} spans more than {MAX_CELLS:,} cells or 2 GB. Delete stray cells far from the "
            "table, or save the sheet as CSV."
        )


def _text(value: object) -> str:
    if type(value) is float:
        text = f"{value:.15g}"
        # A stored 1.234 is never a thousand, whatever text cells around it hold.
        return text + "0" if text[-4:-3] == "." and text[0] != "0" and "e" not in text else text
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return str(value).replace(JOINT, " ")
