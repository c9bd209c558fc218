import time

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from editor.files.files import MacFileOpenFilter
from tests.editor.files.desk import call_in, choosing, edited, error_shown, in_turn, pressing

WORDS = """<?xml version="1.0"?>
<nite:root nite:id="XY1000a.{0}.words" xmlns:nite="http://nite.sourceforge.net/">
<w nite:id="XY1000a.{0}.words0" starttime="{1}" endtime="{1}.5">{2}</w>
</nite:root>"""


def recent(window):
    return [action.text() for action in window.commands.menu("File/Open &Recent").actions()[:-2]]


def test_a_file_opens_from_the_menu_and_names_the_window(user, tmp_path):
    in_turn(user, choosing(call_in(tmp_path)))
    user.press("Ctrl+O")
    assert "where did you go" in user.sees
    assert (user.window.windowTitle(), user.window.isWindowModified()) == ("call.vtt[*] – Stet", False)


def test_a_file_that_cant_be_read_is_a_plain_dialog_and_replaces_nothing(user, tmp_path):
    edited(user, call_in(tmp_path))
    # Qt would take this name for HTML. Windows allows no "<" in a name.
    (tmp_path / "&lt;b.txt").write_bytes(bytes(range(256)))
    user.window.files.open_paths([tmp_path / "&lt;b.txt"])
    assert "&lt;b.txt: it is binary" in error_shown(user.window)
    assert "so where did" in user.sees
    assert len(recent(user.window)) == 1


def test_the_files_of_a_meeting_open_together(user, tmp_path):
    for speaker, seconds, word in (("A", 9, "later"), ("B", 1, "sooner")):
        (tmp_path / f"XY1000a.{speaker}.words.xml").write_text(WORDS.format(speaker, seconds, word))
    user.window.files.open_paths(sorted(tmp_path.iterdir()))
    assert [turn.text for turn in user.window.session.document.turns] == ["sooner", "later"]
    assert user.window.windowTitle().startswith("XY1000a[*]")


def test_of_several_transcripts_the_first_can_be_opened(user, tmp_path):
    in_turn(user, pressing("Open the First"))
    user.window.files.open_paths([call_in(tmp_path), call_in(tmp_path, "other.vtt")])
    assert user.window.session.work.path == tmp_path / "call.vtt"


def test_replacing_or_closing_unsaved_work_asks_first(user, tmp_path):
    edited(user, call_in(tmp_path))
    seen = []
    for attempt in (user.window.files.open_sample, user.window.close, lambda: user.press("Ctrl+W")):
        in_turn(user, pressing("Cancel", seen))
        attempt()
        assert user.window.isVisible() and "so where did" in user.sees
    assert [text.splitlines()[0] for text in seen] == ["Your work on call.vtt is not saved or exported."] * 3
    in_turn(user, pressing("Discard"))
    user.window.files.open_text("pasted words")
    assert user.sees == "pasted words"


def test_work_that_was_undone_closes_without_a_question(user, tmp_path):
    edited(user, call_in(tmp_path), "x")
    assert user.window.isWindowModified()
    user.press("Ctrl+Z")
    assert user.window.close()


def test_recent_files_are_offered_at_the_next_start_until_they_are_gone(window, new_window, tmp_path):
    for path in (call_in(tmp_path, "R&D.vtt"), call_in(tmp_path), tmp_path / "R&D.vtt"):
        window.files.open_paths([path])
    window.files.open_sample()
    window = new_window()
    assert [text.partition(" — ")[0] for text in recent(window)] == ["&1  R&&D.vtt", "&2  call.vtt"]

    (tmp_path / "call.vtt").unlink()
    window.commands.menu("File/Open &Recent").actions()[1].trigger()
    assert "no such file" in error_shown(window)
    assert len(recent(window)) == 1
    window.files.recent.links.itemAt(1).widget().click()
    assert window.session.work.path == tmp_path / "R&D.vtt"


def test_the_window_goes_on_while_a_file_is_being_read(window):
    ticks = []
    QTimer.singleShot(0, lambda: ticks.append(window.status.message.text()))

    def read():
        while not ticks:
            time.sleep(0.01)
        return "read"

    assert (window.status.wait_for("Opening", read), ticks) == ("read", ["Opening…"])


def test_files_from_the_finder_are_opened_together(window, qtbot, tmp_path):
    opened = []
    opener = MacFileOpenFilter(window, opened.append)
    for name in "ab":
        QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(tmp_path / name)))
    QApplication.instance().removeEventFilter(opener)
    qtbot.waitUntil(lambda: opened == [[tmp_path / "a", tmp_path / "b"]])
