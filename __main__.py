"""The `leafcube` command: the engine's command line, and `gui`."""

import sys


def _open_window() -> int:
    from .plugin.desktop import run

    return run()


def main() -> None:
    """Run the command that the process's arguments name, and exit with its status."""
    from .core.cli.commands import run

    sys.exit(run(sys.argv[1:], gui=_open_window))


if __name__ == "__main__":
    main()
