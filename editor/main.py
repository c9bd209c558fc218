"""The `stet-editor` command."""

import argparse
import gc
import signal
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from resources import resource

if TYPE_CHECKING:
    from editor.window import MainWindow

_COLLECTION_INTERVAL_MS = 1000
_TICKS_PER_FULL_COLLECTION = 600


def main() -> None:
    parser = argparse.ArgumentParser(prog="stet-editor", description="Open Stet's window.")
    parser.add_argument(
        "transcript",
        nargs="*",
        type=Path,
        metavar="TRANSCRIPT",
        help="a transcript, project or recording, or a study's folder",
    )
    parser.add_argument("--audio", type=Path, metavar="FILE", help="its recording")
    arguments = parser.parse_args()

    app = make_application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = make_window()
    window.error_reporter.install()
    window.show()
    # Paint the window now, so that it appears before the slow work of reading files and importing torch.
    app.processEvents()
    QTimer.singleShot(0, window, lambda: window.start(arguments.transcript, arguments.audio))
    status = app.exec()
    # Wait for the model thread, because Python can crash if it exits while torch is running.
    window.scheduler.models.stop()
    sys.exit(status)


def make_window() -> "MainWindow":
    # Import these late: it is faster once `make_application` has switched garbage collection off.
    from editor.shell.settings import Settings
    from editor.window import MainWindow

    return MainWindow(Settings.load())


def make_application() -> QApplication:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Stet")
    app.setDesktopFileName("stet-editor")
    app.setWindowIcon(QIcon(str(resource("icons", "stet.svg"))))
    _collect_garbage_on_this_thread(app)
    # Make threads release the GIL after 0.5 ms instead of 5 ms. Painting acquires the GIL many times, and
    # would otherwise wait 5 ms each time while a model is running.
    sys.setswitchinterval(0.0005)
    return app


def _collect_garbage_on_this_thread(app: QApplication) -> None:
    """Replace automatic garbage collection with a timer on the GUI thread.

    Automatic collection can run on any thread, and Qt can crash if a background thread destroys a QObject.
    """
    gc.disable()
    ticks = count(1)
    timer = QTimer(app, interval=_COLLECTION_INTERVAL_MS)
    timer.timeout.connect(lambda: gc.collect(1 if next(ticks) % _TICKS_PER_FULL_COLLECTION else 2))
    timer.start()
