"""The Settings dialog. It has no OK button: each control triggers a command, which takes effect at once."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from editor.shell.commands import Commands
from editor.shell.widgets import bind_check_box, column, dialog_button, label, row, with_accessible_name


class CommandChoice(QComboBox):
    """A combo box of mutually exclusive commands. It shows the checked command and runs the chosen one."""

    def __init__(self, commands: Commands, prefix: str) -> None:
        """List every checkable command whose id starts with `prefix`."""
        super().__init__()
        listed = [command for command in commands if command.id.startswith(prefix) and command.checked]
        self._actions = [commands[command.id] for command in listed]
        # Convert the Title Case of menu commands to the sentence case that combo boxes use.
        self.addItems([item.name.capitalize() if item.menu else item.label for item in listed])
        for action in self._actions:
            action.changed.connect(self._show_checked_action)
        self.activated.connect(self._trigger_chosen_action)
        self._show_checked_action()

    def _trigger_chosen_action(self, index: int) -> None:
        self._actions[index].trigger()
        self._show_checked_action()

    def _show_checked_action(self) -> None:
        checked = [action.isChecked() for action in self._actions]
        self.setCurrentIndex(checked.index(True) if any(checked) else -1)
        self.setEnabled(any(action.isEnabled() for action in self._actions))


class SettingsDialog(QDialog):
    models_dialog_requested = Signal()

    def __init__(self, parent: QWidget, commands: Commands, verdict: str, threshold: QWidget) -> None:
        """Build the dialog.

        `verdict` is a sentence that says whether a person or a program seems to have punctuated the open
        text. `threshold` is the control for the confidence below which a suggestion is doubtful.
        """
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self._commands, self._form = commands, QFormLayout(horizontalSpacing=14, verticalSpacing=7)
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignRight)
        self.engine_note, self.device_note = label(role="muted", wrap=True), label(role="muted")
        self.engine_note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdict, self.threshold = label(verdict, "muted"), threshold

        self._form.addRow(label("Restore", "section"))
        self.engine = self._add_combo_box("&Engine", "engine.")
        self._form.addRow("", self.engine_note)
        self.marks_by = self._add_combo_box("This text was &punctuated by", "restore.marks_by.")
        self._form.addRow("", self.verdict)
        self._form.setRowVisible(self.verdict, bool(verdict))
        self.device = self._add_combo_box("&Run on", "device.")
        self._form.addRow("", self.device_note)
        self._form.addRow(label("Review", "section"))
        self.order = self._add_combo_box("&Go through", "review.order.")
        self._add_check_box("Also check less &likely mistakes", "review.unlikely")
        self._form.addRow("&Doubtful below", self.threshold)
        self._add_check_box("Play the recording at each &check", "audio.each_check")
        self._form.addRow(label("Typing", "section"))
        self._add_check_box(
            "Curl &quotes, and turn -- into a dash and ... into an ellipsis", "edit.typography"
        )
        self._form.addRow(label("Look", "section"))
        self._add_combo_box("&Theme", "view.theme.")
        self._add_check_box("Calmer &highlights", "view.calm")
        self._form.addRow(label("Models", "section"))
        self.models = dialog_button("&Models…", self.models_dialog_requested.emit)
        about_models = label("Download, delete or add them", "muted")
        self.models.setAccessibleDescription(about_models.text())
        self._form.addRow("", row(self.models, about_models, None, spacing=10))

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(self._form, None, row(None, buttons), spacing=10, margins=(22, 18)))
        self.setMinimumWidth(600)
        commands["review.order.every"].toggled.connect(self._update_threshold_visibility)
        self._update_threshold_visibility()

    def describe_engine(self, about: str, device: str) -> None:
        self.engine_note.setText(about)
        self.device_note.setText(f"In use now: {device or 'none yet'}")

    def _add_combo_box(self, text: str, prefix: str) -> CommandChoice:
        choice = with_accessible_name(text.replace("&", ""), CommandChoice(self._commands, prefix))
        self._form.addRow(text, choice)
        return choice

    def _add_check_box(self, text: str, id: str) -> None:
        box = QCheckBox(text)
        bind_check_box(box, self._commands[id])
        self._form.addRow("", box)

    def _update_threshold_visibility(self) -> None:
        self._form.setRowVisible(self.threshold, self._commands["review.order.every"].isChecked())
