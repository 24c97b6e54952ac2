"""The `leafcube` command: the engine's command line, and `gui`."""

import gc
import sys


def _open_window() -> int:
    from .plugin.desktop import run

    return run()


def main() -> None:
    """Run the command that the process's arguments name, and exit with its status."""
    # Start-up makes many lasting objects and no garbage, so collecting it often only costs time.
    gc.set_threshold(50_000)
    from .core.cli.commands import run

    status = run(sys.argv[1:], gui=_open_window)
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
