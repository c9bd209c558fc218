import subprocess
import sys

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMessageBox

from engine.audio.decoding import RATE
from tests.editor.audio.listener import CUES, notices, open_files, open_talk, settle, take_offer
from tests.engine.audio.sounds import encoded, silence, tone, wav
from tests.engine.cli.terminal import ROOT


def test_the_recording_of_the_same_name_is_offered(user, tmp_path):
    (tmp_path / "talk.vtt").write_text(CUES)
    sound = wav(tmp_path / "talk.wav", tone(1))
    open_files(user, tmp_path / "talk.vtt")
    assert "talk.wav is in the same folder" in notices(user)
    assert not user.window.commands["audio.play"].isEnabled()
    take_offer(user, "Open It")
    settle(user)
    assert user.window.session.recording.path == sound
    assert user.window.recordings.bar.isVisible()


def test_a_recording_dropped_later_joins_the_open_transcript(user, tmp_path):
    user.open("Ana: it rained")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(wav(tmp_path / "a #1.wav", tone(1)))])
    modifiers = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.answer("Yes, Play It with This Text")
    user.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, *modifiers))
    settle(user)
    assert (user.sees, user.window.session.work.audio.name) == ("it rained", "a #1.wav")
    assert "has no times" in notices(user)


def test_transcribing_another_recording_does_not_link_it_to_the_open_text(user, tmp_path, monkeypatch):
    user.open("Ana: it rained")
    path = wav(tmp_path / "other.wav", tone(1))
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getOpenFileName", lambda *_: (str(path), ""))
    user.on_dialog(lambda question: question.reject())
    user.press("Ctrl+Shift+T")
    settle(user)
    assert (user.sees, user.window.session.work.audio) == ("it rained", None)


def test_a_recording_alone_opens_a_page_to_type_on(user, tmp_path):
    open_files(user, wav(tmp_path / "tape.wav", tone(1)))
    assert "Stet writes the text" in notices(user)
    assert user.window.player.is_loaded
    assert not user.window.isWindowModified()
    user.type("hello")
    assert (user.sees, user.window.session.work.name) == ("hello", "tape")


def test_a_bad_recording_is_explained_and_the_transcript_and_its_recording_stay(user, tmp_path):
    open_talk(user, tmp_path)
    before = user.sees
    (tmp_path / "bad.mp3").write_text("not a sound")
    encoded(tmp_path / "film.mp4", None, silence(1), RATE, picture="mpeg4")
    for name, cause in (("bad.mp3", "damaged"), ("film.mp4", "has no sound")):
        open_files(user, tmp_path / name)
        (box,) = (box for box in user.window.findChildren(QMessageBox) if box.isVisible())
        assert name in box.text()
        assert cause in box.text()
        box.accept()
        assert (user.sees, user.window.session.recording.path.name) == (before, "talk.wav")


def saved_project(user, folder):
    from engine.formats.projects.project import save_project

    folder.mkdir()
    open_talk(user, folder)
    save_project(user.window.session.work.project, folder / "talk.stet")
    user.press("Ctrl+W")
    assert not user.window.recordings.bar.isVisible()
    user.qtbot.waitUntil(lambda: can_be_moved(folder / "talk.wav"))


def can_be_moved(path):
    """Windows moves no open file, and Qt's player closes its file on another thread."""
    try:
        path.rename(path.with_suffix(".moved")).rename(path)
    except PermissionError:
        return False
    return True


def test_the_link_to_the_recording_survives_a_move_of_the_folder(user, tmp_path):
    saved_project(user, tmp_path / "old")
    open_files(user, (tmp_path / "old").rename(tmp_path / "new") / "talk.stet")
    assert user.window.session.recording.path == tmp_path / "new" / "talk.wav"


def test_a_recording_that_is_gone_is_asked_for(user, tmp_path, monkeypatch):
    saved_project(user, tmp_path / "old")
    moved = (tmp_path / "old" / "talk.wav").rename(tmp_path / "moved.wav")
    open_files(user, tmp_path / "old" / "talk.stet")
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getOpenFileName", lambda *_: (str(moved), ""))
    take_offer(user, "Find It…")
    settle(user)
    assert user.window.session.recording.path == user.window.session.work.audio == moved


def test_the_sample_comes_with_its_recording_and_says_that_it_is_synthesised(user):
    user.window.commands["file.sample"].trigger()
    settle(user)
    assert "synthesised" in user.window.recordings.bar.name.text()


def test_without_its_system_libraries_only_playing_is_lost(user, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtMultimedia", None)
    open_talk(user, tmp_path)
    commands = user.window.commands
    assert "a system library is missing" in notices(user)
    assert (commands["audio.play"].isEnabled(), commands["audio.align"].isEnabled()) == (False, True)


def test_a_window_with_no_recording_loads_nothing_for_sound(home):
    script = (
        "import sys; from editor.main import make_application;"
        "from editor.window import MainWindow, Settings;"
        "app = make_application(); window = MainWindow(Settings.load());"
        "print(sys.modules.keys() & {'PySide6.QtMultimedia', 'av', 'soundfile', 'huggingface_hub'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "set()\n"
