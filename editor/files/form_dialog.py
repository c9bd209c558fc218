"""The base class of the file dialogs, which stay open and show the error if their action fails."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QWidget,
)

from editor.shell.widgets import announce, column, dialog_button, label, row, with_accessible_name
from engine.errors import StetError
from engine.formats.options import Option

_WIDTH = 560


def checkbox_for(option: Option, on: bool) -> QCheckBox:
    box = QCheckBox(option.label)
    box.setChecked(on)
    return box


def combo_box_for(option: Option, chosen: str) -> QComboBox:
    box = with_accessible_name(option.label.replace("&", ""), QComboBox())
    for value, text in option.choices.items():
        box.addItem(text, str(value))
    box.setCurrentIndex(max(box.findData(chosen), 0))
    return box


def line_edit_for(option: Option, text: str, hint: str = "") -> QLineEdit:
    return with_accessible_name(
        option.label.replace("&", ""), QLineEdit(text, placeholderText=hint, clearButtonEnabled=True)
    )


class Form(QFormLayout):
    def __init__(self) -> None:
        super().__init__(horizontalSpacing=14, verticalSpacing=10)
        self.setLabelAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add_path_row(self, text: str, field: QLineEdit, browse: Callable[[], object]) -> None:
        self.add_row_with_button(text, field, dialog_button("&Browse…", browse))

    def add_row_with_button(self, text: str, field: QWidget, button: QWidget) -> None:
        caption, both = QLabel(text), row(field, button)
        caption.setBuddy(field)
        both.setStretch(0, 1)
        self.addRow(caption, both)


class FormDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.fault = label(role="error", wrap=True)
        self.fault.hide()
        self._buttons = QDialogButtonBox()
        self.confirm = self._buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.cancel = self._buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        self._buttons.accepted.connect(lambda: self.run_and_show_errors(self.on_confirm))
        self._buttons.rejected.connect(self.reject)

    def on_confirm(self) -> None:
        """Carry out the dialog's action, such as exporting. The dialog shows any `StetError` raised here."""
        raise NotImplementedError

    def lay_out(self, content: QLayout, *tools: QWidget) -> None:
        foot = row(*tools, None, self._buttons)
        self.setLayout(column(content, self.fault, 4, foot, spacing=10, margins=(20, 18)))
        self.confirm.setDefault(True)
        self.setMinimumWidth(_WIDTH)

    def showEvent(self, event: QShowEvent) -> None:
        # On a small screen Qt opens a dialog too low for its wrapped labels, which squashes the controls.
        self.grow_to_fit_text()
        super().showEvent(event)

    def run_and_show_errors(self, step: Callable[[], object]) -> None:
        self.fault.hide()
        try:
            step()
        except StetError as error:
            self.show_error_text(error)

    def show_error_text(self, error: StetError) -> None:
        self.fault.setText(f"{error}.")
        self.fault.show()
        self.grow_to_fit_text()
        announce(self, str(error))

    def grow_to_fit_text(self) -> None:
        """Make the dialog taller if a word-wrapped label now needs more lines."""
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
