"""Running one command: its progress bar, its result, and its exit status."""

import dataclasses
import json
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from ..errors import LeafcubeError
from ..jobs import catalogue
from ..progress import SILENT, Progress, Step
from .parser import build_parser

PARTLY_DONE, BAD_INPUT, INTERRUPTED = 1, 2, 130


def run(arguments: Sequence[str], gui: Callable[[], int]) -> int:
    """Run the command in `arguments`, and give its exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        parser = build_parser(arguments[0] if arguments else None)
        options = vars(parser.parse_args(arguments or ["--help"]))
        name, as_json = options.pop("command"), options.pop("json", False)
        if name == "gui":
            return gui()
        values = {key: tuple(each) if type(each) is list else each for key, each in options.items()}
        with _progress_bar() as progress:
            result = catalogue.run(catalogue.job_named(name).request(**values), progress)
    except LeafcubeError as error:
        print(f"leafcube: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("leafcube: Stopped. Unfinished outputs were removed.", file=sys.stderr)
        return INTERRUPTED
    with suppress(BrokenPipeError):
        print(json.dumps(_public(result)) if as_json else _text(result), flush=True)
    return PARTLY_DONE if getattr(result, "failed", None) else 0


def _public(result: Any) -> dict[str, Any]:
    from ..codec import encode

    return {
        field.name: encode(getattr(result, field.name), tags=False)
        for field in dataclasses.fields(result)
        if not field.metadata.get("detail")
    }


def _text(result: Any) -> str:
    return "\n".join([result.text, *(f"Note: {note}" for note in result.notes)])


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """A bar on standard error, where that is a terminal."""
    if not sys.stderr.isatty():
        yield SILENT
        return

    from tqdm import tqdm

    layout = "{desc:<34.34} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1.0, bar_format=layout, leave=False, miniters=0) as bar:

        def show(step: Step) -> None:
            bar.set_description_str(step.stage, refresh=False)
            bar.update(min(step.fraction, 1.0) - bar.n)

        yield Progress(show)
