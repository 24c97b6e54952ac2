"""`leafcube gui`: the same screens without QGIS."""

import os
import signal
import sys

from ..core.errors import LeafcubeError


def run() -> int:
    """Open the window, and give the exit status when it closes."""
    try:
        from .qt import Qt, QtCore, QtWidgets, install_translation
    except ImportError as error:
        raise LeafcubeError(
            f'The window needs PyQt5 ({error}). Install it with: pip install "PyQt5>=5.15"'
        ) from error
    from .window.main_window import MainWindow

    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise LeafcubeError("There is no display to open a window on. Run this from a desktop.")
    if QtCore.QT_VERSION < 0x060000:
        QtCore.QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
        QtCore.QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_UseHighDpiPixmaps)
    application = QtWidgets.QApplication(sys.argv[:1])
    application.setOrganizationName("Leafcube")
    application.setApplicationName("Leafcube")
    install_translation(QtCore.QLocale()).setParent(application)
    # Without a hook of our own, PyQt ends the program at the first exception in a slot.
    sys.excepthook = lambda *fault: sys.__excepthook__(*fault)
    window = MainWindow()
    window.show()
    # Python sees Ctrl+C only while it runs, which the timer has it do.
    signal.signal(signal.SIGINT, lambda *_: application.closeAllWindows())
    pulse = QtCore.QTimer(application)
    pulse.timeout.connect(lambda: None)
    pulse.start(300)
    return application.exec()
