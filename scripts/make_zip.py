"""Build the plugin's ZIP: `python scripts/make_zip.py [FILE]`, by default dist/leafcube.zip."""

import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILES = ("__init__.py", "__main__.py", "metadata.txt", "LICENSE", "README.md", "py.typed")
FOLDERS = ("core", "plugin", "resources")


def contents() -> list[Path]:
    """The files that ship: no caches, and nothing hidden."""
    found = (path.relative_to(ROOT) for name in FOLDERS for path in (ROOT / name).rglob("*"))
    shipped = (
        path
        for path in found
        if (ROOT / path).is_file()
        and not any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    )
    return sorted([*map(Path, FILES), *shipped])


def build(target: Path) -> None:
    """The same sources give the same bytes: every entry has one date and one mode."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w") as archive:
        for path in contents():
            entry = zipfile.ZipInfo(f"leafcube/{path.as_posix()}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, (ROOT / path).read_bytes(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist" / "leafcube.zip"
    build(target)
    print(target)
