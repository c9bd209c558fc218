"""Someone at the window, with a keyboard and a mouse."""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from editor.files.export_dialog import export_work
from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project
from engine.names.gate import Gate
from engine.transcript.features import DEFAULT_FEATURES, ENGINE_FEATURES
from tests.engine.transcript import marked


class User:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot

    def open(self, *lines, features=ENGINE_FEATURES):
        """Open turns written in the shorthand of `marked`."""
        self.open_transcript(marked.transcript(*lines), features)

    def open_transcript(self, transcript, features=DEFAULT_FEATURES, is_saved=True):
        self.window.session.open(Project(transcript, transcript, None, features), is_saved=is_saved)

    def export(self, path, pseudonyms=None, **options):
        """Export with no dialog."""
        export_work(
            self.window.session.work, self.window.status, path, ExportOptions(**options), Gate(pseudonyms)
        )

    @property
    def sees(self):
        """The page's own text, with `|` between rows."""
        return self.window.text.document().toRawText().replace("\u2029", "|")

    @property
    def told(self):
        return self.window.status.message.text()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._focus(), combination.key(), combination.keyboardModifiers())

    def type(self, text):
        for char in text:
            if char.isascii():
                QTest.keyClicks(self._focus(), char)
            else:
                event = QKeyEvent(QKeyEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, char)
                QApplication.sendEvent(self._focus(), event)

    def select(self, words):
        """Select the first place where the page has these words."""
        self.window.text.setTextCursor(self._find(words))

    def go_before(self, words):
        cursor = self._find(words)
        cursor.setPosition(cursor.selectionStart())
        self.window.text.setTextCursor(cursor)
        self.window.text.moved.emit()

    def click(self, words, modifier=Qt.KeyboardModifier.NoModifier):
        """Click on the first character of these words."""
        text, cursor = self.window.text, self._find(words)
        cursor.setPosition(cursor.selectionStart())
        point = text.cursorRect(cursor).center() + QPoint(2, 0)
        QTest.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, modifier, point)

    def wait_for_jobs(self):
        window = self.window
        self.qtbot.waitUntil(
            lambda: window.scheduler.language.is_idle and window.jobs.is_idle, timeout=300_000
        )

    def on_dialog(self, act):
        """Call `act` with the next modal dialog, once it is up."""

        def look():
            if dialog := QApplication.activeModalWidget():
                timer.stop()
                dialog.finished.connect(lambda: QTimer.singleShot(0, self.window.activateWindow))
                try:
                    act(dialog)
                except BaseException:
                    dialog.reject()
                    raise

        timer = QTimer(self.window, interval=5)
        timer.timeout.connect(look)
        timer.start()

    def answer(self, label):
        """Press this button in the next dialog."""

        def press(dialog):
            buttons = dialog.findChildren(QAbstractButton)
            next(button for button in buttons if button.text().replace("&", "") == label).click()

        self.on_dialog(press)

    def reply(self, text):
        """Type a line into the next dialog, and confirm it."""
        self.on_dialog(lambda dialog: (dialog.setTextValue(text), dialog.accept()))

    def _focus(self):
        if QApplication.activeModalWidget() is None and not self.window.isActiveWindow():
            self.window.activateWindow()
            self.qtbot.waitUntil(self.window.isActiveWindow)
        return QApplication.focusWidget() or self.window

    def _find(self, words):
        text = self.window.text.document()
        cursor = text.find(words, 0, text.FindFlag.FindCaseSensitively)
        assert not cursor.isNull(), f"{words!r} is not in {self.sees!r}"
        return cursor
