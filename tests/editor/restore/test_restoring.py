"""Restore in the window, with the shipped weights."""

import json
import subprocess
import sys
from threading import Event

import docx
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from editor.shell.jobs import Job
from editor.shell.toolbar import Step
from engine.transcript.features import Feature
from resources import resource


def restore(user, key="Ctrl+R"):
    user.press(key)
    user.wait_for_jobs()


def pending(window, feature):
    return int(window.review_panel.counts[feature].text())


@pytest.fixture
def gate(window):
    """Holds the engine thread until it is set."""
    gate = Event()
    window.jobs.run(Job("", lambda _: gate.wait()))
    yield gate
    gate.set()


def test_from_open_to_the_exported_file(user, window, tmp_path):
    source = tmp_path / "talk.srt"
    source.write_text(
        "1\n00:00:01,000 --> 00:00:04,000\nAna: i didnt go to london on monday\n\n"
        "2\n00:00:05,000 --> 00:00:08,000\nBo: sowherewerewe\n"
    )
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(source)])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons))
    restore(user)
    first, second = user.sees.split("|")
    assert first.startswith("I didn't go to London on Monday") and "where were we" in second
    assert window.engines.device.startswith(("CPU", "GPU"))
    user.press("F8", "Backspace", "Ctrl+Shift+A")
    assert window.review_panel.left.text() == "All decided"
    user.export(tmp_path / "talk.docx")
    speech = [
        item.text for item in docx.Document(tmp_path / "talk.docx").paragraphs if item.style.name == "Speech"
    ]
    assert speech == ["i" + first[1:], second]


def test_the_sample_restores_in_one_undo_step_and_rejecting_gives_it_back(user, window):
    window.welcome.sample.click()
    opened = user.sees
    restore(user)
    assert min(pending(window, feature) for feature in (Feature.PERIODS, Feature.CAPITALS)) > 5
    assert user.told.endswith("Click Review, or press F8.")
    user.press("Ctrl+Shift+X")
    assert user.sees == opened
    user.press("Ctrl+Z", "Ctrl+Z")
    assert (user.sees, window.session.document.next_undo) == (opened, None)


def test_with_nothing_to_suggest_restore_counts_the_checks_that_the_review_will_ask(user, window):
    user.open("Ana: We left early.", "Bo: It was cold<70> the roads<10> were bad.")
    for count in ("1 check", "2 checks"):
        user.press("Ctrl+Home", "Shift+End")
        restore(user, "Ctrl+Shift+R")
        assert user.told == f"Restored, with {count} for you. Click Review, or press F8."
        window.commands["review.unlikely"].trigger()


def test_a_rejection_outlasts_a_second_restore(user):
    user.open("we went to london")
    restore(user)
    user.click("London")
    user.press("Del")
    restore(user)
    assert "We went to london" in user.sees


def test_text_typed_during_a_restore_is_kept_and_restored_too(user, window, gate):
    user.open("Ana: we went to", "Bo: i know")
    user.press("Ctrl+R", "End")
    user.type(" london")
    assert window.status.progress.isVisible()
    gate.set()
    user.wait_for_jobs()
    assert "We went to London" in user.sees and "I know" in user.sees
    assert not window.status.progress.isVisible()


def test_the_text_in_sight_fills_in_first(user, window):
    user.open(*[f"{name}: we went to london on monday and i stayed there" for name in ("Ana", "Bo") * 200])
    window.text.select((300, 0, 0))
    top, changes = window.text.first_visible_position[0], []
    window.session.changed.connect(changes.append)
    restore(user)
    assert changes[0].splices[0].turn == top > 250
    assert user.sees.count("London") == 400


def test_cancel_leaves_the_text_and_frees_the_button(user, window, gate):
    user.open("we went to london")
    user.press("Ctrl+R")
    assert not window.toolbar.steps[Step.RESTORE].isEnabled()
    user.press("Ctrl+.")
    gate.set()
    user.wait_for_jobs()
    assert (user.sees, window.toolbar.steps[Step.RESTORE].isEnabled()) == ("we went to london", True)


def test_results_never_reach_a_transcript_that_was_opened_meanwhile(user, gate):
    user.open("we went to london")
    user.press("Ctrl+R")
    user.open("we went to london")
    gate.set()
    user.wait_for_jobs()
    assert user.sees == "we went to london"


def test_restoring_a_selection_splits_a_hashtag_and_leaves_the_rest(user):
    user.open("in london i posted #savethewhales on monday")
    user.select("#savethewhales")
    restore(user, "Ctrl+Shift+R")
    assert user.sees.startswith("in london i posted") and user.sees.endswith("on monday")
    assert "save the whales" in user.sees.lower()


def test_the_glossary_reaches_the_engine_and_the_next_start(user, new_window):
    user.open("we use qualtrix every day")
    user.on_dialog(lambda dialog: (dialog.text.setPlainText("QualTrix\n"), dialog.accept()))
    user.press("Ctrl+L")
    restore(user)
    assert "QualTrix" in user.sees
    assert new_window().glossary.terms == ("QualTrix",)


def test_another_language_brings_a_warning(user, window):
    user.open("vi åkte hem med tåget i går och där åt vi ingenting alls " * 8)
    restore(user)
    assert any("Swedish" in text for text in window.notices.texts)
    user.press("Esc")
    assert not window.notices.texts


def test_pasting_into_an_empty_window_opens_the_text(user):
    QApplication.clipboard().setText("so where were we")
    user.press("Ctrl+V")
    assert user.sees == "so where were we"


def test_the_window_is_built_without_the_heavy_libraries(home):
    script = """
import json, sys
from editor import main
app = main.make_application()
main.make_window().show()
app.processEvents()
print(json.dumps([name for name in ("torch", "numpy", "docx", "av") if name in sys.modules]))
"""
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, check=True, cwd=resource().parent
    )
    assert json.loads(result.stdout) == []
