"""What the window shows while no transcript is open."""

from PySide6.QtCore import Qt
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QFrame, QLayout

from editor.shell.commands import Commands
from editor.shell.widgets import button, column, label, row
from resources import resource


class Welcome(QFrame):
    def __init__(self, commands: Commands, recent: QLayout) -> None:
        super().__init__()
        self.setObjectName("welcome")
        logo = QSvgWidget(str(resource("icons", "stet.svg")))
        logo.setFixedSize(84, 84)
        self.transcribe = button("Transcribe a recording…", commands["audio.transcribe"], "primary")
        self.open = button("Open a transcript…", commands["file.open"])
        self.sample = button("Try the sample", commands["file.sample"])
        lines = (
            label("Stet", "title"),
            label("From a recording or a rough transcript to one that you can hand over."),
            label("Or drop either here, or paste text. Nothing leaves this computer.", "muted"),
        )
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(None, self.transcribe, self.open, self.sample, None, spacing=10)
        extras = row(None, recent, None)
        self.setLayout(
            column(None, row(None, logo, None), *lines[:2], 22, buttons, 10, lines[2], 18, extras, None, 40)
        )
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
