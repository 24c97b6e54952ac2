"""Made-up leaf spectra, saved as tables and in each spectrometer's format."""

import csv
import io
import struct

import numpy as np
import openpyxl

NM = np.arange(400.0, 1301, 20)


def leaves(count=6, nm=NM):
    """Leaf-like (count, bands) reflectance with four decimals."""
    depth = np.linspace(0.03, 0.15, count)[:, None]
    green = depth * np.exp(-(((nm - 550) / 45) ** 2))
    return np.round(0.04 + green + (0.5 - depth) / (1 + np.exp((715 - nm) / 18)) - nm / 1e5, 4)


def wide_rows(heading="{:g}".format, scale=1, count=6):
    header = ["id", "species", "chl", "X15N", *map(heading, NM)]
    return [header] + [
        [
            f"leaf{row + 1}",
            "Érable, jeune",
            12.5 + row,
            0.25 * row,
            *np.round(values * scale, 4).tolist(),
        ]
        for row, values in enumerate(leaves(count))
    ]


def as_text(rows, separator=",", decimal=".", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", **options).writerows(
        [str(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def as_workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
        if merge:
            sheet.merge_cells(merge)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def asd(values, version=7, referenced=True, nm=NM):
    header = bytearray(484)
    header[:3] = b"ASD" if version == 1 else b"as%d" % version
    header[186] = 1
    struct.pack_into("<ffB", header, 191, nm[0], nm[1] - nm[0], 0 if version == 1 else 2)
    struct.pack_into("<H", header, 204, len(nm))
    if version == 1:
        return bytes(header) + values.astype("<f4").tobytes()
    white = 20_000 + 5 * nm
    between = struct.pack("<HddH", 0xFFFF * referenced, 0, 0, 5) + b"panel"
    return bytes(header) + (values * white).tobytes() + between + white.tobytes()


def _lines(*columns, separator="\t"):
    return "".join(
        separator.join(f"{v:.6g}" for v in row) + "\r\n" for row in zip(*columns, strict=True)
    )


def sed(values, column="Reflect. %"):
    columns = [NM, 0 * NM + 50, 50 * values] + [values * (100 if "%" in column else 1)] * bool(
        column
    )
    names = f"Wvl\tNorm. DN (Ref.)\tNorm. DN (Target)\t{column}".rstrip()
    return f"Comment: \r\nChannels: {len(NM)}\r\nData:\r\n{names}\r\n{_lines(*columns)}"


def sig(values, nm=NM, decimal="."):
    numbers = _lines(nm, 0 * nm + 900, 900 * values, 100 * values, separator="  ")
    return "/*** Spectra Vista SIG Data ***/\r\nname= a.sig\r\ndata= \r\n" + numbers.replace(
        ".", decimal
    )


def ecostress(values, y_units="Reflectance (percent)"):
    top = f"Name: Acer rubrum\nX Units: Wavelength (micrometers)\nY Units:{y_units}\n"
    return f"{top}Number of X Values: {len(NM)}\n\n{_lines(NM[::-1] / 1000, 100 * values[::-1])}"


def ocean_optics(values):
    numbers = _lines(NM, 100 * values).replace(".", ",")
    return (
        "Fichier de données SpectraSuite\r\n>>>>>Début Données Spectrales Traitées<<<<<\r\n"
        f"{numbers}>>>>>Fin Données Spectrales Traitées<<<<<\r\n"
    ).encode("cp1252")


def library_header(count):
    return (
        f"ENVI\nsamples = {len(NM)}\nlines = {count}\nbands = 1\ndata type = 2\nbyte order = 1\n"
        "file type = ENVI Spectral Library\nreflectance scale factor = 1\n"
        f"wavelength = {{{', '.join(map(str, NM / 1000))}}}\n"
        f"fwhm = {{{', '.join(['0.025'] * len(NM))}}}\n"
        f"spectra names = {{{', '.join(f'tree {row}' for row in range(count))}}}\n"
    )


def library(values):
    return np.round(values * 10_000).astype(">i2").tobytes()
