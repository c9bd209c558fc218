import subprocess
import sys

import pytest

from editor.files import autosave
from engine.formats.projects.project import Origin, Project, load_project, save_project
from engine.formats.projects.recovery import RecoveryStore
from engine.transcript.features import Feature
from engine.transcript.model import Block, Transcript, Turn
from engine.transcript.suggestion import Suggestion
from tests.editor.files.desk import call_in, edited, in_turn, pressing, save_as
from tests.engine.cli.terminal import ROOT
from tests.engine.formats.examples import INTERVIEW

ENDLESS_TYPIST = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from editor.main import make_application
from editor.shell.settings import Settings
from editor.window import MainWindow

app = make_application()
window = MainWindow(Settings(Path(sys.argv[1]).parent / "settings"))
window.show()
window.files.open_paths([Path(sys.argv[1])])
timer = QTimer(interval=100)
timer.timeout.connect(lambda: QTest.keyClicks(window.text, "z"))
timer.start()
app.exec()
"""


@pytest.fixture
def user(monkeypatch, request):
    monkeypatch.setattr(autosave, "DELAY_MS", 10)
    return request.getfixturevalue("user")


@pytest.fixture
def copies(home):
    return lambda: list(home.glob("recovery/*/snapshot"))


def abandon(origin):
    """Leave a copy as a killed window would."""
    store = RecoveryStore()
    store.save(Project(INTERVIEW, INTERVIEW), origin)
    store._lock.release()


def test_work_comes_back_after_a_kill_in_mid_typing(user, qtbot, copies, tmp_path):
    path = tmp_path / "a.stet"
    save_project(Project(INTERVIEW, INTERVIEW), path)
    with subprocess.Popen([sys.executable, "-c", ENDLESS_TYPIST, path], cwd=ROOT) as window:
        try:
            qtbot.waitUntil(lambda: bool(copies()) or window.poll() is not None, timeout=120_000)
        finally:
            window.kill()
    (left,) = copies()

    seen = []
    in_turn(user, pressing("Recover", seen))
    user.window.commands["file.recover"].trigger()
    assert "your work on a.stet" in seen[0]
    assert "z" in user.sees and user.window.isWindowModified()
    qtbot.waitUntil(lambda: len(copies()) == 1 and not left.exists())
    user.press("Ctrl+S")
    assert "z" in load_project(path)[0].transcript.turns[0].text
    qtbot.waitUntil(lambda: not copies())


def test_a_start_offers_work_until_it_is_recovered_or_discarded(user, copies, monkeypatch):
    abandon(Origin())
    monkeypatch.setattr(user.window.engines, "warm_up", lambda: None)
    in_turn(user, pressing("Cancel"))
    user.window.start()
    assert (len(copies()), user.window.session.is_open) == (1, False)
    in_turn(user, pressing("Discard"))
    user.window.start()
    assert not copies()


def test_recovered_work_doesnt_silently_replace_a_project_that_has_changed_since(user, tmp_path):
    path = tmp_path / "a.stet"
    abandon(Origin((), path, save_project(Project(INTERVIEW, INTERVIEW), path).fingerprint))
    path.write_text("later work")
    in_turn(user, pressing("Recover"))
    user.window.commands["file.recover"].trigger()
    in_turn(user, pressing("Cancel"))
    user.press("Ctrl+S")
    assert path.read_text() == "later work"


@pytest.mark.parametrize("ending", ["save", "undo", "discard"])
def test_no_copy_outlasts_the_unsaved_work(user, qtbot, copies, tmp_path, ending):
    edited(user, call_in(tmp_path), "x")
    qtbot.waitUntil(lambda: bool(copies()))
    if ending == "save":
        save_as(user, tmp_path / "a.stet")
    elif ending == "undo":
        user.press("Ctrl+Z")
    else:
        in_turn(user, pressing("Discard"))
        user.window.close()
    qtbot.waitUntil(lambda: not copies())


def test_a_copy_that_cant_be_kept_is_told_of_once_and_tried_again(user, qtbot, home, copies, tmp_path):
    (home / "recovery").touch()
    edited(user, call_in(tmp_path))
    qtbot.waitUntil(lambda: bool(user.window.notices.texts))
    (notice,) = user.window.notices.texts
    assert notice.startswith("No recovery copy is being kept")
    (home / "recovery").unlink()
    qtbot.waitUntil(lambda: bool(copies()) and not user.window.notices.texts)


def test_a_project_with_misfits_opens_with_all_its_text_and_a_notice(user):
    user.window.files.open_paths([ROOT / "tests/engine/formats/fixtures/misfit-suggestion.stet"])
    assert "Whe sailed at dawn with Ingrid." in user.sees
    (notice,) = user.window.notices.texts
    assert notice.startswith("misfit-suggestion.stet: all the text is kept, but Stet left out 2 suggestions")


def test_a_misfit_is_left_out_of_the_copy_and_the_project_and_each_says_so(user, qtbot, tmp_path):
    block = Block("we rowed", (Suggestion(Feature.CAPITALS, 3, "x", "X", 0.9),))
    user.open_transcript(Transcript((Turn(None, (block,)),)), is_saved=False)
    qtbot.waitUntil(lambda: bool(user.window.notices.texts))
    save_as(user, tmp_path / "a.stet")
    assert [text.partition(" all the text is kept")[0] for text in user.window.notices.texts] == [
        "In the recovery copy,",
        "a.stet:",
    ]
    assert load_project(tmp_path / "a.stet")[0].transcript.turns[0].text == "we rowed"
