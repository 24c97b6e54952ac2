"""Write the strings to translate as a Qt Linguist file: `python scripts/list_strings.py FILE.ts`.

They are the texts in the plugin's `tr` calls, and the titles, labels and help of the jobs.
"""

import ast
import sys
from html import escape
from pathlib import Path

from leafcube.core.jobs.catalogue import JOBS
from leafcube.core.jobs.requests.inputs import inputs_of
from leafcube.core.mapping.status import LABELS

PLUGIN = Path(__file__).resolve().parent.parent / "plugin"


def strings() -> list[str]:
    found = list(LABELS.values())
    for path in PLUGIN.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(func=ast.Name(id="tr"), args=[ast.Constant(value=str(text))]):
                    found.append(text)
    for job in JOBS:
        if job.help:
            found += [job.title, job.help]
            found += [text for each in inputs_of(job.request) for text in (each.label, each.help)]
    return sorted(set(found))


if __name__ == "__main__":
    messages = (
        f'<message><source>{escape(text)}</source><translation type="unfinished"/></message>'
        for text in strings()
    )
    lines = ['<TS version="2.1"><context><name>Leafcube</name>', *messages, "</context></TS>\n"]
    Path(sys.argv[1]).write_text("\n".join(lines), encoding="utf-8")
