"""Leafcube's menu, the same in QGIS and in the desktop window."""

from collections.abc import Callable

from ..core.jobs.catalogue import JOBS
from .qt import QtWidgets, icon, tr


def fill_menu(menu: QtWidgets.QMenu, open_screen: Callable[[str], object]) -> None:
    """Add an action for each screen, under the name that `Workbench.open` knows it by."""
    titles = {job.name: tr(job.title) + "…" for job in JOBS if job.help}
    titles["map"] = tr("Map many cubes") + "…"
    groups = (
        {"panel": tr("Map a trait"), "train": titles.pop("train")},
        {name: title for name, title in titles.items() if name != "demo"},
        {"demo": tr("Try with sample data"), "settings": tr("Settings…")},
    )
    icons = {"panel": icon(), "train": icon("train")}
    for group in groups:
        if menu.actions():
            menu.addSeparator()
        for name, title in group.items():
            action = menu.addAction(title, lambda name=name: open_screen(name))
            action.setObjectName(f"leafcube_{name}")
            action.setMenuRole(action.MenuRole.NoRole)
            if name in icons:
                action.setIcon(icons[name])
