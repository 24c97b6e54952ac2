"""Run as a script, it starts the worker of the Leafcube that it lies in, under any folder name."""

import sys
from importlib import import_module, util
from pathlib import Path


def main() -> None:
    here = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]
    spec = util.spec_from_file_location("leafcube", here.parent.parent / "__init__.py")
    if spec is None or spec.loader is None:
        sys.exit(f"{here} is not inside Leafcube.")
    sys.modules["leafcube"] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["leafcube"])
    import_module("leafcube.core.cli.worker").serve()


if __name__ == "__main__":
    main()
