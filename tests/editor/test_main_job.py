"""What a new user sees on the way from a text or a recording to a Word file."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QDesktopServices, QEnterEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QScrollArea, QSlider

from editor.shell.settings import RECOGNISER
from editor.shell.toolbar import Step
from engine.audio.catalogue import SEGMENTATION, WHISPERS
from engine.models.hub import download
from engine.transcript.features import Feature
from engine.transcript.model import Block, MarksBy, Transcript, Turn
from engine.transcript.suggestion import Suggestion
from tests.editor.audio.listener import CUES, notices, open_files, open_talk, settle, take_offer
from tests.engine.audio.sounds import speech, tone, wav
from tests.engine.models.hub_server import serving


def take_step(user, step):
    """Click the brightest button, which must be this one."""
    toolbar = user.window.toolbar
    user.qtbot.waitUntil(lambda: toolbar.next_step is step)
    assert [item for item, button in toolbar.steps.items() if button.property("role") == "primary"] == [step]
    QTest.mouseClick(toolbar.steps[step], Qt.MouseButton.LeftButton)
    user.wait_for_jobs()


def test_the_brightest_button_leads_from_the_sample_to_a_word_file(user, window, tmp_path, monkeypatch):
    window.resize(1280, 720)
    window.files.open_sample()
    settle(user)
    take_step(user, Step.RESTORE)
    take_step(user, Step.REVIEW)
    panel = window.review_panel
    area = next(item for item in window.findChildren(QScrollArea) if item.widget() is panel)
    while window.reviewer.current:
        controls = [it for kind in (QAbstractButton, QComboBox, QSlider) for it in panel.findChildren(kind)]
        besides_rows = [it for it in controls if it.isVisible() and it.parent() not in panel.rows.values()]
        assert len(besides_rows) <= 12 and area.verticalScrollBar().maximum() == 0
        user.press("Return")
    assert panel.rows[Feature.COMMAS].isVisible() and not panel.rows[Feature.SPACES].isVisible()
    panel.more.click()
    assert panel.rows[Feature.SPACES].isVisible()

    user.on_dialog(
        lambda dialog: (dialog.target.setText(str(tmp_path / "bees.docx")), dialog.confirm.click())
    )
    take_step(user, Step.EXPORT)
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.fileName()) or True)
    take_offer(user, "Open It")
    assert opened == ["bees.docx"] and (tmp_path / "bees.docx").exists()


@pytest.mark.model
def test_one_click_transcribes_finds_the_speakers_and_restores(user, window, tmp_path):
    for model in (WHISPERS["tiny"], SEGMENTATION):
        download(model)
    window.settings[RECOGNISER] = "tiny"
    open_files(user, wav(tmp_path / "a.wav", speech(4, 8)[0]))
    take_step(user, Step.TRANSCRIBE)
    user.qtbot.waitUntil(lambda: window.session.work.is_restored, timeout=300_000)
    assert "afraid" in user.sees and all(turn.speaker for turn in window.session.document.turns)


def test_a_hyphen_at_a_check_breaks_the_sentence_off(user):
    user.open("Ana: As a child<60>{>.} {w>W^}e moved")
    user.press("F8")
    user.type("-")
    assert user.sees == "As a child— we moved"
    user.press("Ctrl+Z")
    assert user.sees == "As a child. We moved"


def test_a_check_plays_when_the_review_comes_to_it(user, window, tmp_path):
    open_talk(user, tmp_path, CUES.replace("we drove to the coast", "Take twelve, I mean, twenty drops."))
    window.commands["review.preset.clean"].trigger()
    take_step(user, Step.RESTORE)
    take_step(user, Step.REVIEW)
    assert window.player.is_playing_excerpt and 1 <= window.player.position < 4


def test_pointing_at_a_row_picks_out_its_changes_and_the_page_can_be_calmer(user, window):
    def ink():
        image = window.text.viewport().grab().toImage()
        return -sum(bytes(image.constBits()))

    user.open("Well{>,} it rained{>,} and we left")
    window.text.clearFocus()
    plain, commas = ink(), window.review_panel.rows[Feature.COMMAS]
    QApplication.sendEvent(commas, QEnterEvent(QPointF(), QPointF(), QPointF()))
    pointed = ink()
    QApplication.sendEvent(commas, QEvent(QEvent.Type.Leave))
    assert ink() == plain
    window.commands["view.calm"].trigger()
    assert ink() < plain < pointed


def test_a_notice_hides_neither_the_current_check_nor_the_end_of_the_text(user, window):
    user.open(*["Ann: we left early"] * 30, "Bo: it rained<40> all day", *["Ann: we left early"] * 30)
    text, notice = window.text, window.notices

    def is_caret_clear():
        bottom = text.viewport().mapTo(window, text.cursorRect().bottomLeft()).y()
        return text.is_caret_visible() and bottom < notice.mapTo(window, notice.rect().topLeft()).y()

    user.press("F8")
    text.scroll_line_to(text.caret, text.viewport().height() - 40)
    notice.post("A long warning. " * 70)
    assert window.reviewer.current and is_caret_clear()
    for key in ("Esc", "Down", "Down", "Ctrl+End", "F8"):
        user.press(key)
        assert is_caret_clear(), key


def test_restore_is_next_for_a_text_with_only_edits_from_word_and_after_undoing_restore(user, window):
    edit = Suggestion(Feature.EDITS, 11, "monday", "friday", 1.0, author="Cy")
    user.open_transcript(Transcript((Turn("ann", (Block("we left on monday it rained", (edit,)),)),)))
    assert window.commands["review.start"].isEnabled()
    take_step(user, Step.RESTORE)
    user.qtbot.waitUntil(lambda: window.toolbar.next_step in (Step.REVIEW, Step.EXPORT))
    take_offer(user, "Capitalise Them")
    assert window.session.document.turns[0].speaker == "Ann"
    user.press("Ctrl+Z", "Ctrl+Z")
    user.qtbot.waitUntil(lambda: window.toolbar.next_step is Step.RESTORE)


def test_notices_show_one_at_a_time_and_move_nothing(user, window):
    user.open("Ana: it rained")
    before = window.text.mapToGlobal(QPointF()), window.text.size()
    for text in ("One.", "Two.", "Three."):
        window.notices.post(text)
    QApplication.processEvents()
    assert (window.text.mapToGlobal(QPointF()), window.text.size()) == before
    assert window.notices.message.text() == "Three."
    take_offer(user, "2 more")
    user.press("Esc")
    assert (window.notices.message.text(), len(window.notices.texts)) == ("One.", 2)


def test_settings_hold_what_left_the_toolbar(user, window):
    user.open("It rained.")
    listed = []

    def choose(dialog):
        listed.extend(dialog.engine.itemText(number) for number in range(dialog.engine.count()))
        for choice in (dialog.marks_by, dialog.device):
            QTest.keyClick(choice, Qt.Key.Key_Down)
        dialog.reject()

    user.on_dialog(choose)
    user.press("Ctrl+,")
    assert (window.session.document.marks_by, window.settings.device) == (MarksBy.PERSON, "cpu")
    assert "Cautious" in listed


def test_the_offer_to_listen_names_its_download(user, tmp_path, monkeypatch):
    open_talk(user, tmp_path)
    with serving(monkeypatch, tmp_path / "cache"):
        take_step(user, Step.RESTORE)
    assert "after a download of 2.5 GB" in notices(user)


@pytest.mark.parametrize(
    ("answer", "text"), [("No, Start a New Transcript", ""), ("Yes, Play It with This Text", "hi")]
)
def test_stet_asks_whether_an_opened_recording_is_that_of_the_text(user, window, tmp_path, answer, text):
    user.open("hi")
    user.answer(answer)
    window.files.open_paths([wav(tmp_path / "other.wav", tone(1))])
    settle(user)
    assert (user.sees, window.session.recording.path.name) == (text, "other.wav")


def test_a_comment_on_a_question_and_its_answer_keeps_both(user, window):
    user.open("Ana: So. Was it cold?", "Bo: It was. Very.")
    user.go_before("Was it")
    user.press(*["Shift+Right"] * len("Was it cold?|It was."))
    user.reply("Weather")
    user.press("Ctrl+M")
    blocks = [block for _, _, block in window.session.document.blocks()]
    assert [it.text[note.start : note.end] for it in blocks for note in it.comments] == [
        "Was it cold?",
        "It was.",
    ]


def write_video(path):
    """Sixteen silent seconds: red for eight, and then blue."""
    with av.open(path, "w") as container:
        video = container.add_stream("mpeg4", rate=5, width=64, height=48)
        audio = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        for number in range(80):
            colour = np.full((48, 64, 3), (255, 0, 0) if number < 40 else (0, 0, 255), np.uint8)
            container.mux(video.encode(av.VideoFrame.from_ndarray(colour, format="rgb24")))
            sound = av.AudioFrame.from_ndarray(np.zeros((1, 1600), np.int16), format="s16", layout="mono")
            sound.sample_rate, sound.pts, sound.time_base = 8000, number * 1600, Fraction(1, 8000)
            container.mux(audio.encode(sound))
        container.mux(video.encode())
    return path


def test_a_video_is_shown_in_step_with_the_text_and_can_be_hidden(user, window, qtbot, tmp_path):
    def shows(colour):
        return getattr(QColor(picture.grab().toImage().pixel(picture.rect().center())), colour)() > 200

    (text := tmp_path / "call.vtt").write_text(CUES)
    open_files(user, text, write_video(tmp_path / "call.mkv"))
    picture = window.recordings.bar.picture
    qtbot.waitUntil(lambda: picture.isVisible() and shows("red"), timeout=30_000)
    user.click("rained")
    qtbot.waitUntil(lambda: shows("blue"), timeout=30_000)
    user.press("Alt+Shift+V")
    assert picture.isHidden() and window.player.media.videoSink() is None
    user.press("Alt+Shift+V")
    qtbot.waitUntil(lambda: picture.isVisible() and shows("blue"), timeout=30_000)
    open_talk(user, tmp_path)
    assert picture.isHidden()


def test_the_export_dialog_leads_to_the_names_that_are_undecided(user, window):
    user.open("Ana: We met Priya Raman in Leeds.")
    window.pseudonym_list.set_pseudonym("Ana", "P1")
    user.answer("Decide the Names First")
    user.press("Ctrl+E")
    assert window.names_panel.isVisible()
