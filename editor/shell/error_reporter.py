"""Reports uncaught exceptions in a dialog, and logs them without any text from the user's transcript."""

import platform
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

from platformdirs import user_log_path
from PySide6 import __version__ as qt_version
from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtWidgets import QWidget

from editor.shell.dialogs import show_error
from engine.errors import StetError


class ErrorReporter(QObject):
    _unexpected_error = Signal(str)
    _user_error = Signal(str)

    def __init__(self, parent: QWidget, rescue_work: Callable[[], None]) -> None:
        super().__init__(parent)
        self._parent, self._rescue_work = parent, rescue_work
        self._reported_tracebacks: set[str] = set()
        self._messages_on_screen: set[str] = set()
        self.log = user_log_path("Stet", appauthor=False) / "errors.log"
        # Open the dialogs later, through the event loop: an exception may occur during painting, when opening
        # a dialog is unsafe.
        self._unexpected_error.connect(self._log_and_show_crash, Qt.ConnectionType.QueuedConnection)
        self._user_error.connect(self._show_user_error, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self._handle_uncaught_exception

    def _handle_uncaught_exception(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, StetError):
            self._user_error.emit(str(error))
            return
        report = "".join(_traceback_without_messages(error))
        if report not in self._reported_tracebacks:
            self._reported_tracebacks.add(report)
            self._unexpected_error.emit(report)

    @Slot(str)
    def _show_user_error(self, message: str) -> None:
        """Show an uncaught `StetError` in a dialog, unless the same message is already showing."""
        if message not in self._messages_on_screen:
            self._messages_on_screen.add(message)
            show_error(self._parent, message).finished.connect(
                lambda: self._messages_on_screen.discard(message)
            )

    @Slot(str)
    def _log_and_show_crash(self, report: str) -> None:
        heading = f"{datetime.now():%Y-%m-%d %H:%M:%S} Python {platform.python_version()} Qt {qt_version}"
        where = "The log could not be written."
        with suppress(OSError):
            self.log.parent.mkdir(parents=True, exist_ok=True)
            with self.log.open("a", encoding="utf-8") as file:
                file.write(f"{heading} {sys.platform}\n{report}\n")
            where = f"The details, with no text from your transcript, are in {self.log}"
        show_error(self._parent, "Stet met an unexpected error. Your work is still here.", where)
        self._rescue_work()


def _traceback_without_messages(error: BaseException | None) -> Iterator[str]:
    """Yield the type and stack frames of each exception in the chain.

    Exception messages are left out, because they can quote the user's transcript.
    """
    while error is not None:
        yield f"{type(error).__name__}\n"
        for frame in traceback.extract_tb(error.__traceback__):
            yield f"  {'/'.join(Path(frame.filename).parts[-3:])}:{frame.lineno} in {frame.name}\n"
        error = error.__cause__ or error.__context__
