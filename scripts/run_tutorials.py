"""Run the commands of each tutorial in the manual, in order, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

DOCS = Path(__file__).parents[1] / "docs"
TUTORIALS = ("chlorophyll.md", "water-demand.md", "dust.md", "api.md")


def main() -> None:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "MPLBACKEND": "agg"}
    for name in TUTORIALS:
        blocks = re.findall(
            r"^```(sh|python)\n(.*?)^```", (DOCS / name).read_text("utf-8"), re.S | re.M
        )
        if not blocks:
            sys.exit(f"{name} has no commands.")
        print(f"== {name}", flush=True)
        with TemporaryDirectory() as folder:
            for language, program in (("sh", ("sh", "-ex")), ("python", (sys.executable,))):
                script = "".join(code for each, code in blocks if each == language)
                subprocess.run([*program, "-c", script], cwd=folder, env=environment, check=True)


if __name__ == "__main__":
    main()
