import pytest
from leafcube.core.errors import LeafcubeError
from leafcube.core.spectra.envi_header import MAX_HEADER_BYTES, find_header, read_header


def header_of(tmp_path, content):
    path = tmp_path / "x.hdr"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_header(path)


@pytest.mark.parametrize(
    "content",
    [
        "ENVI\nwavelength = {550.4, 670.5}\n",
        "ENVI\r\n  WaveLength\t={550.4 ,670.5,}",
        "ENVI\rwavelength =\r{550.4,\r; a comment, with 5\r670.5\r}\r",
        "\ufeffENVI\nwavelength = {550.4 670.5}",
        "ENVI\nwavelength = {1, 2}\nwavelength = {550.4, 670.5}",
        "ENVI\nwavelength = {550.4, 670.5}\ndescription = {\nwavelength = 9\n}",
        "ENVI\nwavelength = {550.4, 670.5} ; in nm",
        "ENVI\nunits = µm, 25 °C\nwavelength = {550.4, 670.5}".encode("latin-1"),
        "ENVI\nwavelength = {550.4, 670.5}".encode("utf-16"),
    ],
)
def test_every_spelling_gives_the_same_list(tmp_path, content):
    assert header_of(tmp_path, content).numbers("wavelength").tolist() == [550.4, 670.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("NROWS 3\n", "not an ENVI header"),
        ("ENVI\nbands = {1, 2\n", "never closed"),
        ("ENVI\nbands = three\n", "only numbers, but is 'three'"),
        ("ENVI\nbands = 2.5\n", "whole number"),
        ("ENVI\n", "missing"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(LeafcubeError, match=message):
        header_of(tmp_path, content).integer("bands")


def test_an_enormous_header_is_refused_unread(tmp_path):
    with (tmp_path / "x.hdr").open("wb") as file:
        file.truncate(MAX_HEADER_BYTES + 1)
    with pytest.raises(LeafcubeError, match="limit"):
        read_header(tmp_path / "x.hdr")


def test_the_header_with_the_whole_name_comes_first(tmp_path):
    for name in ("x.hdr", "x.dat.hdr"):
        (tmp_path / name).touch()
    assert find_header(tmp_path / "x.dat").name == "x.dat.hdr"
    assert find_header(tmp_path / "x.img").name == "x.hdr"
    assert find_header(tmp_path / "y.img") is None
