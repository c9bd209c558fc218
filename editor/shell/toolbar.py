"""The toolbar, with buttons for Transcribe, Restore, Review and Export, of which the next is highlighted."""

from enum import Enum

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from editor.shell.commands import Commands
from editor.shell.theme import Theme
from editor.shell.widgets import button, set_property, tool_button


class Step(Enum):
    """A step of the workflow. Its value is the id of its command and the name of its icon."""

    TRANSCRIBE = "audio.transcribe_now", "mic"
    RESTORE = "restore.all", "wand-sparkles"
    REVIEW = "review.start", "check-check"
    EXPORT = "file.export", "file-output"


class ToolBar(QToolBar):
    def __init__(self, commands: Commands, theme: Theme, engine_button: QWidget) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.setIconSize(QSize(18, 18))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._theme = theme
        self.open = button(" Open", commands["file.open"], "tool")
        theme.set_themed_icon(self.open, "folder-open")
        self.addWidget(self.open)
        self.addSeparator()
        self.steps = {step: button(f" {step.name.title()}", commands[step.value[0]]) for step in Step}
        # Give each button the width that it needs when highlighted in bold, so that the buttons never shift.
        for step, widget in self.steps.items():
            self.addWidget(widget)
            self.highlight_step(step)
            widget.setMinimumWidth(widget.sizeHint().width())
        self.highlight_step(None)
        self.addSeparator()
        for id in ("edit.undo", "edit.redo"):
            self.addWidget(tool_button(commands[id]))
        slack = QWidget()
        slack.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(slack)
        self.addWidget(engine_button)
        for id in ("find.open", "view.original", "view.side", "file.settings"):
            self.addWidget(tool_button(commands[id]))

    def highlight_step(self, next_step: Step | None) -> None:
        self.next_step = next_step
        for step, widget in self.steps.items():
            is_next = step is next_step
            set_property(widget, "role", "primary" if is_next else "tool")
            widget.setAccessibleDescription("The next step" if is_next else "")
            self._theme.set_themed_icon(widget, step.value[1], "on_accent" if is_next else "text")
