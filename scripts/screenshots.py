"""Make the manual's screenshots in a real QGIS: `python scripts/screenshots.py [FOLDER]`.

It takes the first QGIS in `LEAFCUBE_QGIS`, runs the engine on this Python, and needs the public
data in `LEAFCUBE_DATA`. The manual's pictures go in docs/images; FOLDER gets every screen, light
and dark.
"""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
IN_THE_MANUAL = ("map-in-qgis", "probe", "training")
SCRIPTS = ("install.py", "screens.py", "jobs.py")


def photograph(theme: str, folder: Path) -> Path:
    """Photograph every screen in one of QGIS's themes, and give the folder of pictures."""
    sys.path.append(str(ROOT / "tests"))
    from builders.real_qgis import Qgis, installations
    from builders.survey import write_survey

    if not (installations() and os.environ.get("LEAFCUBE_DATA")):
        sys.exit("Set LEAFCUBE_QGIS and LEAFCUBE_DATA, as docs/qgis.md says.")
    record = Qgis(installations()[0], folder, theme).drive(
        *(ROOT / "tests" / "qgis" / "inside" / name for name in SCRIPTS),
        engine=sys.executable,
        survey=write_survey(folder / "survey"),
        pictures=folder / "screens",
        data=os.environ["LEAFCUBE_DATA"],
    )
    faults = "".join(step["fault"] for step in record.values() if isinstance(step, dict))
    if faults or record["exit"]:
        sys.exit(faults or record["stderr"])
    return folder / "screens"


if __name__ == "__main__":
    # QGIS marks the layers in the system's temporary folder with a warning sign.
    (ROOT / "build").mkdir(exist_ok=True)
    with TemporaryDirectory(dir=ROOT / "build") as name:
        light = photograph("default", Path(name) / "light")
        for screen in IN_THE_MANUAL:
            shutil.copy(light / f"{screen}.png", ROOT / "docs" / "images")
        if len(sys.argv) > 1:
            dark = photograph("Night Mapping", Path(name) / "dark")
            for screens in (light, dark):
                shutil.copytree(screens, Path(sys.argv[1], screens.parent.name), dirs_exist_ok=True)
