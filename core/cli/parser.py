"""The command line's grammar, made from the jobs' requests."""

import argparse
from typing import TYPE_CHECKING, Any, NoReturn

from ..errors import LeafcubeError
from ..jobs.catalogue import JOBS
from ..version import VERSION

if TYPE_CHECKING:
    from ..jobs.requests.inputs import Input

_FLAGS = {"output": ("-o", "--output"), "for_cube": ("--for",)}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LeafcubeError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def build_parser(only: str | None = None) -> argparse.ArgumentParser:
    """The parser. To start quickly, it knows the options of the `only` command alone."""
    parser = _Parser(
        prog="leafcube",
        description="Maps of chlorophyll, water demand and dust from hyperspectral cubes.",
        epilog="Start with `leafcube demo FOLDER`. Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"Leafcube {VERSION}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for job in JOBS:
        if job.help:
            text = job.help.replace("%", "%%")
            command = commands.add_parser(job.name, help=text, description=job.help)
            if job.name == only:
                _add_inputs(command, job.request)
    commands.add_parser("gui", help="Open the dialogs in a window of their own, without QGIS.")
    return parser


def _add_inputs(command: argparse.ArgumentParser, request: type) -> None:
    from ..jobs.requests.inputs import inputs_of

    advanced = command.add_argument_group("advanced")
    for each in inputs_of(request):
        options = _options(each)
        if each.positional:
            command.add_argument(each.name, **options)
        else:
            flags = _FLAGS.get(each.name, ("--" + each.name.replace("_", "-"),))
            group = advanced if each.advanced else command
            group.add_argument(*flags, dest=each.name, required=each.required, **options)
    command.add_argument("--json", action="store_true", help="Print the result as JSON.")


def _options(each: "Input") -> dict[str, Any]:
    shown = each.default is not None and each.default not in ("", ()) and each.kind is not bool
    text = each.help + (f" Default: {each.default}." if shown else "")
    options: dict[str, Any] = {"help": text.replace("%", "%%"), "default": argparse.SUPPRESS}
    if each.kind is bool:
        return options | {"action": "store_false" if each.default else "store_true"}
    options["type"] = str.lower if each.choices else each.kind
    if each.choices:
        options["choices"] = each.choices
    else:
        by_kind = {int: "N", float: "NUMBER"}.get(each.kind) or each.role or "TEXT"
        options["metavar"] = (each.name if each.positional else by_kind).upper()
    if each.pair:
        options |= {"nargs": 2, "metavar": ("LOW", "HIGH")}
    elif each.many:
        options |= {"nargs": "+"} if each.positional else {"action": "append"}
    return options
