"""What the window shows while no transcript is open."""

from PySide6.QtCore import Qt
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from editor.shell.commands import Commands
from editor.shell.widgets import button, column, frame, label, row
from resources import resource


class Welcome(QFrame):
    def __init__(self, commands: Commands, recent: QLayout) -> None:
        super().__init__()
        self.setObjectName("welcome")
        self.setAccessibleName("Welcome to Stet")
        logo = QSvgWidget(str(resource("icons", "stet.svg")))
        logo.setFixedSize(84, 84)
        self.transcribe = button("Transcribe a recording…", commands["audio.transcribe_now"], "primary")
        self.open = button("Open a transcript…", commands["file.open"])
        self.sample = button("Try the sample", commands["file.sample"])
        self.study = button("Open a folder as a study…", commands["study.open"], "quiet")
        self._hint = label("Choose a transcript from the list, or process them all.")
        lines = (
            label("Stet", "title"),
            label("From a recording or a rough transcript to one that you can hand over."),
            label("Or drop either here, or paste text. Nothing leaves this computer.", "muted"),
        )
        self._hidden_in_study: tuple[QWidget, ...] = (
            *lines[1:],
            self.transcribe,
            self.open,
            self.sample,
            self.study,
        )
        for line in (*lines, self._hint):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(None, self.transcribe, self.open, self.sample, None, spacing=10)
        extras = frame("", row(None, recent, None))
        self._hidden_in_study += (extras,)
        self.setLayout(
            column(
                None,
                row(None, logo, None),
                *lines[:2],
                self._hint,
                22,
                buttons,
                10,
                lines[2],
                row(None, self.study, None),
                18,
                extras,
                None,
                40,
            )
        )
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.set_in_study(False)

    def set_in_study(self, is_in_study: bool) -> None:
        self._hint.setVisible(is_in_study)
        for widget in self._hidden_in_study:
            widget.setVisible(not is_in_study)
