"""The first run: installing the engine's libraries, unless another Python was given."""

import sys
import time
from pathlib import Path

from builders import driving


def install_the_engine(session):
    engine, setup = session.workbench.host.engine, session.panel.setup
    if "python" in session.given:
        engine.check()
        assert driving.wait_until(lambda: engine.finding).runtime
        return None
    own = {
        folder: sorted(Path(folder).iterdir())
        for folder in sys.path
        if "-packages" in folder and Path(folder).is_dir()
    }
    driving.press(setup.install_button)
    driving.wait_until(setup.log.toPlainText)
    driving.press(setup.cancel_button)
    driving.wait_until(setup.install_button.isVisible)
    started = time.perf_counter()
    driving.press(setup.install_button)
    driving.wait_until(lambda: engine.ready or setup.install_button.isVisible(), 1200)
    assert engine.ready, setup.log.toPlainText()
    assert own == {folder: sorted(Path(folder).iterdir()) for folder in own}
    size = sum(path.stat().st_size for path in session.workbench.host.profile.rglob("*"))
    return {"seconds": time.perf_counter() - started, "megabytes": size / 1e6}


STEPS = (install_the_engine,)
