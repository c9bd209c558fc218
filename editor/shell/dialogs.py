"""Simple question and message dialogs. Their text is always shown as plain text, never as HTML."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QInputDialog, QLabel, QMessageBox, QWidget

from engine.errors import StetError


def run_dialog(dialog: QDialog) -> bool:
    """Show a modal dialog, schedule it for deletion once it closes, and return whether it was accepted."""
    result = dialog.exec()
    dialog.deleteLater()
    return result == QDialog.DialogCode.Accepted


def show_error(parent: QWidget, text: str, detail: str = "") -> QDialog:
    """Show an error without blocking. The dialog stays until it is dismissed."""
    box = _make_message_box(parent, QMessageBox.Icon.Warning, text, detail)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


@contextmanager
def showing_errors(parent: QWidget, detail: str = "") -> Iterator[None]:
    """Catch any `StetError` that the `with` block raises, and show it in a dialog."""
    try:
        yield
    except StetError as error:
        show_error(parent, str(error), detail)


def ask(parent: QWidget, text: str, choices: Sequence[str], detail: str = "") -> str | None:
    """Ask a question with a button for each choice. Return the chosen text, or None for Cancel.

    The first choice is the default button.
    """
    box = _make_message_box(parent, QMessageBox.Icon.NoIcon, text, detail)
    buttons = [box.addButton(choice, QMessageBox.ButtonRole.AcceptRole) for choice in choices]
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(buttons[0])
    run_dialog(box)
    clicked = box.clickedButton()
    return next((choice for choice, button in zip(choices, buttons, strict=True) if button is clicked), None)


def ask_text(parent: QWidget, title: str, prompt: str, text: str = "") -> str | None:
    """Ask for a line of text, and return it with its spaces tidied, or None for Cancel."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(prompt)
    dialog.setTextValue(text)
    for label in dialog.findChildren(QLabel):
        label.setTextFormat(Qt.TextFormat.PlainText)
    dialog.resize(420, dialog.sizeHint().height())
    return " ".join(dialog.textValue().split()) if run_dialog(dialog) else None


def _make_message_box(parent: QWidget, icon: QMessageBox.Icon, text: str, detail: str) -> QMessageBox:
    box = QMessageBox(icon, "Stet", f"{text}\n\n{detail}".strip(), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box
