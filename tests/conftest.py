"""Fixtures for driving the real window. It needs no screen, and touches none of the user's files."""

import gc
import os

import pytest

pytest_plugins = ["tests.isolation", "tests.marks", "tests.voice_model"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    """Settings, recovery files and logs go to a folder of the test's own."""
    from tests.isolation import home_variables

    folder = tmp_path_factory.mktemp("home")
    for variable, value in home_variables(folder).items():
        monkeypatch.setenv(variable, value)
    return folder


@pytest.fixture
def new_window(qtbot, home):
    """Makes a window, shown and active, as a new start of the program would."""
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication

    from editor.shell.settings import Settings
    from editor.window import SIZE, MainWindow

    windows = []

    def make():
        windows.append(window := MainWindow(Settings(home / "config" / "Stet")))
        window.resize(SIZE)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    # As in the program, the engine thread must never be the one to collect Qt's objects.
    gc.disable()
    yield make
    for window in windows:
        window.jobs.stop()
        QApplication.processEvents()
        window.session.close()
        window.closing.emit()
        window.hide()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def user(window, qtbot):
    from tests.editor.user import User

    return User(window, qtbot)
