"""How long the installed plugin takes to load, in a QGIS that has just started without it."""

import sys
import time

from qgis import utils


def load(session):
    assert "leafcube" not in sys.modules
    started, cpu = time.perf_counter(), time.thread_time()
    assert utils.loadPlugin("leafcube") and utils.startPlugin("leafcube")
    return {"by the clock": time.perf_counter() - started, "seconds": time.thread_time() - cpu}


STEPS = (load,)
