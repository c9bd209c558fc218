"""Keys, names for screen readers, themes, what is remembered, and unexpected errors."""

import json
import re
import runpy
import sys
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible, QColor, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QLineEdit,
    QSlider,
    QTextEdit,
    QWidget,
)

from editor.shell.colours import DARK, DOUBTFUL_TINT, LIGHT, MARKER_TINT, SPOTLIGHT_TINT
from editor.shell.commands import Command
from editor.shell.settings import Settings
from editor.shell.theme import _load_tinted_icon
from editor.window import MainWindow
from engine.transcript.features import Feature
from resources import resource
from tests.editor.user import User


def luminance(colour):
    linear = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(*colours):
    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


def over(surface, colour, strength):
    pairs = zip(QColor(surface).getRgbF(), QColor(colour).getRgbF(), strict=True)
    return QColor.fromRgbF(*(under + (above - under) * strength for under, above in pairs))


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=["light", "dark"])
def test_text_meets_wcag_aa_on_every_surface(colours):
    surfaces = colours.page, colours.panel, colours.raised, colours.hover, colours.notice
    pairs = [(ink, surface) for ink in (colours.text, colours.muted, colours.accent) for surface in surfaces]
    pairs += [
        (ink, colours.page) for ink in (*colours.speakers, *map(colours.feature, Feature), colours.error)
    ]
    pairs += [(colours.on_accent, colours.accent), (colours.on_accent, colours.accent_hover)]
    lit = over(colours.page, colours.accent, SPOTLIGHT_TINT)
    pairs += [(colours.text, over(lit, colour, DOUBTFUL_TINT)) for colour in map(colours.feature, Feature)]
    pairs += [
        (colours.text, over(colours.page, colour, MARKER_TINT)) for colour in (colours.accent, colours.marker)
    ]
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []


def test_every_control_has_a_name_and_takes_the_keyboard(user, window):
    user.open("Ana: one")
    user.press("Ctrl+D", "F1")
    kinds = QAbstractButton, QAbstractItemView, QLineEdit, QSlider, QTextEdit
    controls = [
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, kinds)
        and not widget.objectName().startswith(("qt_", "Scroll"))
        and not widget.inherits("QHeaderView")
        and not widget.window().inherits("QComboBoxPrivateContainer")
    ]
    assert len(controls) > 50
    names = {
        item: QAccessible.queryAccessibleInterface(item).text(QAccessible.Text.Name) for item in controls
    }
    assert [item for item, name in names.items() if not re.search(r"\w", name)] == []
    assert [name for item, name in names.items() if not item.focusPolicy() & Qt.FocusPolicy.TabFocus] == []


def test_no_two_commands_share_a_key(window):
    commands = window.commands
    keys = [(command.id, key) for command in commands for key in commands[command.id].shortcuts()]
    assert [(id, key.toString()) for id, key in keys if commands.conflicting_commands(id, key)] == []


def test_the_manual_lists_the_keys_as_they_are(window):
    script = runpy.run_path(str(resource().parent / "docs" / "keys.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](window.commands), "Run python docs/keys.py"


def test_icons_have_a_pixel_for_each_of_a_dense_screens(window, monkeypatch):
    monkeypatch.setattr(QApplication, "screens", lambda: [SimpleNamespace(devicePixelRatio=lambda: 3.0)])
    icon = _load_tinted_icon.__wrapped__("search", "black", "grey")
    assert [icon.pixmap(QSize(18, 18), scale).width() for scale in (1.0, 1.5, 2.0, 3.0)] == [18, 27, 36, 54]


def test_no_two_entries_of_a_menu_share_a_letter(window):
    for title in window.menuBar().actions():
        letters = [QKeySequence.mnemonic(action.text()).toString() for action in title.menu().actions()]
        assert [letter for letter in letters if letter and letters.count(letter) > 1] == [], title.text()


def test_a_key_is_remapped_in_the_sheet_and_remembered(user, window, new_window, qtbot):
    user.press("F1")
    sheet = QApplication.activeModalWidget()
    sheet.filter.setText("next check")
    for key in ("N", "F9"):
        sheet.key.setKeySequence(QKeySequence(key))
        sheet.key.editingFinished.emit()
        assert ("needed for typing" in sheet.note.text()) == (key == "N")
    assert (
        sheet.note.text()
        == "“Next Check or Suggestion” is now F9. “Accept Selection or Turn” no longer has it."
    )
    sheet.accept()
    later = User(new_window(), qtbot)
    later.open("one{>,} two")
    later.window.commands["review.order.every"].trigger()
    later.press("F8")
    assert later.window.review_panel.card.advice.text().startswith("Press F9, or click")
    later.press("F9")
    assert later.window.review_panel.card.what.text() == "Add a comma"


def test_a_menus_letter_is_refused_as_a_commands_key(user, window):
    user.press("F1")
    sheet = QApplication.activeModalWidget()
    for command, key, menu in (("next suggestion", "Alt+A", "Audio"), ("delete comment", "Alt+F", "File")):
        sheet.filter.setText(command)
        sheet.key.setKeySequence(QKeySequence(key))
        sheet.key.editingFinished.emit()
        assert sheet.note.text() == f"{key} opens the {menu} menu. Choose another key."
    assert [window.commands.key_text(id) for id in ("review.next", "comment.delete")] == ["F8", "Del"]


def test_size_theme_level_and_place_are_remembered(user, window, new_window, tmp_path):
    path = tmp_path / "talk.txt"
    path.write_text("".join(f"Ana: line {number}\nBo: yes\n" for number in range(200)))
    window.files.open_paths([path])
    user.go_before("line 150")
    user.press("Ctrl+=", "Ctrl+\\")
    window.commands["view.theme.dark"].trigger()
    window.reviewer.queue.set_threshold(91)
    assert window.close()
    later = new_window()
    later.files.open_paths([path])
    assert (later.text.text_size, later.theme.colours, later.reviewer.queue.threshold) == (20, DARK, 91)
    assert later.workspace.side.isHidden()
    assert later.text.caret == (300, 0, 0) and later.text.is_caret_visible()
    assert later.text.grab().toImage().pixelColor(3, 3) == QColor(DARK.page)


@pytest.mark.parametrize(("key", "size"), [("Ctrl+=", 20), ("Ctrl+-", 16)])
def test_a_change_of_theme_keeps_the_text_size_and_the_place(user, window, tmp_path, key, size):
    path = tmp_path / "talk.txt"
    path.write_text("".join(f"Ana: line {number}\nBo: yes\n" for number in range(200)))
    window.files.open_paths([path])
    user.go_before("line 150")
    user.press(key)
    text, top = window.text, window.text.first_visible_position
    for theme in ("dark", "light"):
        window.commands[f"view.theme.{theme}"].trigger()
        QApplication.processEvents()
        assert (text.text_size, text.first_visible_position) == (size, top)


def test_the_theme_follows_the_system(window, monkeypatch):
    hints = QApplication.styleHints()
    monkeypatch.setattr(type(hints), "colorScheme", lambda _: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert window.theme.colours is DARK


@pytest.mark.parametrize(
    "stored", ["{", "[]", '{"view.text_size": "big", "keys": {"edit.undo": 3}, "later": 1}']
)
def test_damaged_settings_give_the_defaults_and_unknown_ones_are_kept(home, new_window, stored):
    path = home / "config" / "Stet" / "settings.json"
    path.parent.mkdir(parents=True)
    path.write_text(stored)
    window = new_window()
    assert (window.text.text_size, window.commands.key_text("edit.undo")) == (18, "Ctrl+Z")
    window.theme.set_mode("light")
    values = json.loads(path.read_text())
    assert (values["version"], "later" in values) == (1, "later" in stored)


def test_a_new_window_fits_a_small_screen(qtbot, tmp_path):
    qtbot.addWidget(window := MainWindow(Settings(tmp_path)))
    window.show()
    room = window.screen().availableSize()
    assert window.frameSize().boundedTo(room) == window.frameSize()


def test_lines_keep_a_comfortable_length_in_a_wide_window(user, window):
    user.open("so we went over to help and never really stopped " * 20)
    window.resize(2400, 800)
    QApplication.processEvents()
    assert 60 <= window.text.row(0).lines.lineAt(0).textLength() <= 85


def test_the_original_stands_beside_the_restored_text_and_keeps_level(user, window, qtbot):
    user.open(*["it rained{>.}{ >\n}{w>W^}e left"] * 100)
    user.press("Ctrl+D")
    page = window.original.page
    assert page.toPlainText().startswith("it rained we left\nit")
    window.text.select((70, 0, 0))
    qtbot.waitUntil(lambda: page.y_of((70, 0, 0)) + page.y() == window.text.y_of((70, 0, 0)))


def test_an_unexpected_error_is_told_and_logged_without_the_text(user, window, qtbot, monkeypatch):
    user.open("a private word")
    user.type("so ")
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    window.error_reporter.install()
    window.commands.add(Command("test.fail", "Fail", lambda: {}[user.sees], "F12"))
    window.commands["test.fail"].trigger()
    qtbot.waitUntil(lambda: QApplication.activeModalWidget() is not None)
    assert "Your work is still here" in QApplication.activeModalWidget().text()
    log = window.error_reporter.log.read_text()
    assert "KeyError" in log and "commands.py" in log and "private" not in log
    assert user.sees == "so a private word"
