"""A study in the real window."""

import numpy as np
import pytest
from openpyxl import load_workbook
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QPlainTextEdit

from editor.study.processing import UNFINISHED_STUDY
from engine.audio.catalogue import SEGMENTATION, WHISPERS
from engine.formats.projects.project import load_project, save_project
from engine.formats.reading import read
from engine.models.hub import download
from engine.study.settings import FORMAT, HIDES_NAMES
from engine.transcript.editing.comments import add_comment
from engine.transcript.model import Position
from tests.editor.audio.listener import notices, take_offer
from tests.editor.files.desk import error_shown, in_turn, pressing
from tests.engine.audio.sounds import interview, tone, wav
from tests.engine.study.folders import put, study_in
from tests.engine.training.material import transcripts_in_a_style


@pytest.fixture
def study(user, tmp_path):
    study = study_in(tmp_path / "study")
    user.window.files.open_paths([study.folder])
    settle(user)
    return study


def settle(user, window=None):
    window = window or user.window
    window.studies.opened.refresh()
    studies = window.studies
    threads = (
        studies.opened.jobs,
        studies.processing.jobs,
        studies.watching.jobs,
        window.jobs,
        window.recordings.opening,
    )
    user.qtbot.waitUntil(lambda: all(jobs.is_idle for jobs in threads), timeout=300_000)


def listed(user):
    settle(user)
    return [(line.heading, line.aside) for line in user.window.studies.panel.list.lines]


def search(user, phrase):
    user.press("Alt+Shift+F")
    user.type(phrase)
    settle(user)
    return [(line.heading, line.aside) for line in user.window.studies.search.list.lines]


def process_all(user, adjust=lambda dialog: None):
    started = []
    user.on_dialog(lambda dialog: (adjust(dialog), dialog.confirm.click(), started.append(True)))
    user.press("Ctrl+Shift+E")
    user.qtbot.waitUntil(lambda: bool(started))
    settle(user)


def test_without_a_study_the_window_shows_nothing_of_one(window):
    assert not window.studies.panel.isVisible()
    assert "S&tudy" not in [menu.text() for menu in window.menuBar().actions() if menu.isVisible()]


def test_moving_between_transcripts_keeps_each_ones_work_and_place(user, study):
    assert listed(user) == [("ana", "not restored"), ("ben", "not restored")]
    assert user.window.studies.panel.list.lines[0].detail == "0:14 · Interviewer, Ana Reyes"
    user.press("Ctrl+PgDown")
    user.go_before("Hull")
    user.type("old ")
    user.press("Ctrl+PgDown", "Ctrl+R")
    settle(user)
    user.press("Ctrl+Shift+A", "Ctrl+PgUp")
    user.type("East ")
    assert "to old East Hull" in user.sees
    assert listed(user) == [("ana", "not restored"), ("ben", "done")]


def test_a_study_has_its_own_lists_and_options_and_a_file_brings_its_study_along(
    user, window, study, tmp_path
):
    window.glossary.add("Okafor")
    window.pseudonym_list.set_pseudonym("Ana", "P1")
    window.settings[HIDES_NAMES] = True
    (other := tmp_path / "other.txt").write_text("it rained")
    window.files.open_paths([other])
    assert (window.glossary.terms, window.pseudonym_list.entries(), window.studies.panel.isVisible()) == (
        (),
        (),
        False,
    )
    assert not window.settings[HIDES_NAMES]
    window.files.open_paths([study.folder / "ben.txt"])
    assert (window.glossary.terms, len(window.pseudonym_list.entries())) == (("Okafor",), 1)
    assert window.settings[HIDES_NAMES]


def test_a_list_that_someone_else_edits_meanwhile_keeps_both_edits(user, window, study):
    def edit(dialog):
        dialog.findChild(QPlainTextEdit).setPlainText("Mine")
        study.lists.glossary.write_text("Theirs\n")
        dialog.accept()
        assert "Someone else" in error_shown(window)
        dialog.accept()

    user.on_dialog(edit)
    user.press("Ctrl+L")
    assert window.glossary.terms == ("Mine", "Theirs")


def test_a_hit_opens_at_its_place_and_plays(user, window, study):
    wav(study.folder / "ana.wav", tone(15) / 50)
    assert search(user, "moved later") == [("ana", "0:11"), ("ben", "")]
    line = window.studies.search.list.lines[0]
    assert line.detail[slice(*line.highlighted_range)] == "moved, later"
    user.press("Return")
    settle(user)
    assert window.text.selected_text == "moved, later"
    assert window.player.position == pytest.approx(11.4, abs=0.6)


def test_what_was_just_typed_is_found(user, study):
    user.press("Ctrl+PgDown")
    user.go_before("Hull")
    user.type("Beverley and ")
    assert [name for name, _ in search(user, "beverley")] == ["ana"]


def test_replacing_shows_every_use_first_and_can_be_undone(user, window, study):
    def replace(dialog):
        assert dialog.list.topLevelItemCount() == 2
        dialog.field.setText("by the river")
        dialog.confirm.click()

    user.press("Ctrl+PgDown")
    search(user, "near the canal")
    user.on_dialog(replace)
    window.commands["study.replace"].trigger()
    settle(user)
    assert "In Leeds, by the river. Dr." in user.sees
    assert "born by the river" in read(study.folder / "ben.stet").turns[1].text
    take_offer(user, "Undo")
    settle(user)
    assert "near the canal" in user.sees
    assert sorted(path.name for path in study.folder.glob("*.*")) == ["ana.vtt", "ben.txt"]
    assert not window.isWindowModified()


def test_a_use_that_is_unticked_stays(user, window, study):
    def replace(dialog):
        dialog.list.topLevelItem(0).setCheckState(0, Qt.CheckState.Unchecked)
        dialog.field.setText("river")
        dialog.confirm.click()

    search(user, "canal")
    user.on_dialog(replace)
    window.commands["study.replace"].trigger()
    assert [path.name for path in study.folder.glob("*.stet")] == ["ben.stet"]


def test_hits_and_comments_export_as_quotes_with_their_sources_and_pseudonyms(user, window, study):
    def agree(dialog):
        if isinstance(dialog, QMessageBox):
            pressing("Export Anyway", asked)(dialog)
        else:
            user.on_dialog(agree)

    def export(dialog):
        dialog.form.format.setCurrentIndex(dialog.form.format.findData(".xlsx"))
        user.on_dialog(agree)
        dialog.confirm.click()

    def rows(name):
        heading, *cells = load_workbook(study.exports / name).active.values
        return [
            {key: cell for key, cell in zip(heading, row, strict=True) if isinstance(cell, str)}
            for row in cells
        ]

    study.lists.pseudonyms.write_text("Ana Reyes = P1\nAna = P1\nLeeds = Northtown\n")
    window.settings[HIDES_NAMES] = True
    user.press("Ctrl+PgDown")
    window.session.apply(
        add_comment(window.session.document, Position(1, 0, 3), Position(1, 0, 8), "Ask Zbigniew Nowak")
    )
    search(user, "canal")
    asked = []
    for id in ("study.export_hits", "study.export_comments"):
        user.on_dialog(export)
        window.commands[id].trigger()
    assert rows("Hits.xlsx") == [
        {"Speaker": "P1", "Quote": "In Northtown, near the canal.", "File": "P1"},
        {"Speaker": "Ben", "Quote": "we moved later on but i was born near the canal", "File": "ben"},
    ]
    assert rows("Comments.xlsx") == [
        {"Speaker": "P1", "Quote": "Northtown", "Comment": "Ask Zbigniew Nowak", "File": "P1"}
    ]
    assert asked[1].startswith("In these quotes, 1 possible name is undecided: Zbigniew Nowak")


def test_one_command_brings_all_forward_and_reports_each_failure(user, window, study):
    download(WHISPERS["tiny"]), download(SEGMENTATION)
    wav(study.folder / "sam.wav", np.array(interview()[: 20 * 16_000]))
    (study.folder / "bad.txt").write_bytes(bytes(range(256)))
    process_all(user, lambda dialog: dialog.model.setCurrentIndex(dialog.model.findData("tiny")))
    assert notices(user) == "3 transcripts are in Exports. 1 failed; the list says why."
    assert sorted(path.name for path in study.exports.iterdir()) == ["ana.docx", "ben.docx", "sam.docx"]
    assert not {"not restored", "not transcribed"} & {state for _, state in listed(user)}
    assert "binary" in window.studies.panel.list.lines[1].detail


def test_the_run_follows_the_studys_preset_and_lists_and_leaves_the_open_work_alone(user, window, study):
    def adjust(dialog):
        dialog.preset.setCurrentIndex(dialog.preset.findData("readable"))
        dialog.form.format.setCurrentIndex(dialog.form.format.findData(".txt"))

    study.lists.replacements.write_text("born = raised\n")
    user.press("Ctrl+PgDown")
    user.type("So ")
    process_all(user, adjust)
    assert "was raised near" in (study.exports / "ben.txt").read_text()
    assert "ana is open, so it was left to you" in notices(user)
    assert user.sees.startswith("So Where")


def test_undecided_names_hold_an_export_back_also_after_a_restart_and_one_click_shows_them(
    user, window, study, new_window
):
    process_all(user, lambda dialog: dialog.form.pseudonyms.click())
    assert notices(user) == "0 transcripts are in Exports. 2 are held back until you decide on the names."
    assert not study.exports.exists()
    later = new_window()
    later.files.open_paths([study.folder])
    settle(user, later)
    panel = later.studies.panel
    assert [(line.aside, line.detail[:15]) for line in panel.list.lines] == [
        ("held back", "Names to decide")
    ] * 2
    place = panel.list.visualItemRect(panel.list.item(1)).center()
    user.qtbot.mouseClick(panel.list.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert later.names_panel.isVisible()
    assert "undecided: Ben" in panel.note.text()
    later.pseudonym_list.set_pseudonym("Ben", "P2")
    settle(user, later)
    assert panel.list.lines[1].detail.startswith("Ready to export")


def test_an_export_that_was_made_anyway_goes_once_a_name_in_it_is_listed(user, window, study):
    process_all(user, lambda dialog: dialog.form.pseudonyms.click())
    window.studies.panel.list.setCurrentRow(0)
    window.commands["study.anyway"].trigger()
    user.qtbot.waitUntil((study.exports / "ana.docx").exists)
    assert [state for _, state in listed(user)][1] == "held back"
    put(study, "Exports/notes.txt", "Ask Okafor.")
    window.pseudonym_list.set_pseudonym("Okafor", "Smith")
    settle(user)
    assert list(study.exports.iterdir()) == []
    assert "for a listed name: notes.txt" in notices(user)


def test_the_export_of_a_row_that_is_left_out_goes_and_what_may_still_have_names_is_named(
    user, window, study
):
    put(study, "form.txt", "I live at 12 Quay Street.")
    process_all(user)
    (study.exports / "ana.docx").write_text("as someone has edited it")
    study.lists.pseudonyms.write_text("Ben = P2\n")
    window.studies.panel.list.setCurrentRow(2)
    window.commands["study.leave_out"].trigger()
    (study.folder / "form.stet").rename(study.folder / "paper.stet")
    process_all(user, lambda dialog: dialog.form.pseudonyms.click())
    assert sorted(path.name for path in study.exports.iterdir()) == ["P2.docx", "ana.docx"]
    assert notices(user).endswith("Look for real names in what else is there: ana.docx.")


def test_with_its_settings_lost_a_study_says_so_exports_nothing_and_can_start_anew(user, window, study):
    study.settings.update({HIDES_NAMES: True, FORMAT: ".txt"})
    study.settings.path.unlink()
    settle(user)
    user.press("Ctrl+Shift+E")
    settle(user)
    assert "settings are missing" in notices(user)
    assert not (study.exports.exists() or study.settings.path.exists())
    take_offer(user, "Start Again")
    settle(user)
    assert (window.settings[HIDES_NAMES], "missing" in notices(user)) == (True, False)


def test_the_window_names_files_that_it_does_not_use_and_a_conflicted_list(user, window, study):
    put(study, "cy.doc", "")
    put(study, "Stet study/pseudonyms - REAL NAMES (conflicted copy).txt", "Ben = P2")
    assert listed(user)[2] == ("cy.doc", "not used")
    window.studies.panel.list.setCurrentRow(2)
    assert window.studies.panel.note.text() == "cy.doc: Stet can't read .doc files; save it as .docx."
    user.qtbot.waitUntil(lambda: notices(user).count("looks like a conflicted copy") == 1)


def test_a_subfolder_that_is_opened_as_a_study_has_the_studys_list(user, window, study):
    put(study, "2024/cy.txt", "Ben: it rained")
    study.lists.pseudonyms.write_text("Ben = P2\n")
    study.settings.update({HIDES_NAMES: True, FORMAT: ".txt"})
    window.files.open_paths([study.folder / "2024"])
    assert listed(user) == [("cy", "not restored")]
    window.pseudonym_list.set_pseudonym("cy", "P3")
    process_all(user)
    assert (study.exports / "2024 - P3.txt").read_text().startswith("P2: ")


def test_what_nobody_has_read_is_not_done_and_its_first_file_leads_to_its_project(user, window, study):
    (study.folder / "cy.txt").write_text("Thank you very much.")
    process_all(user)
    assert listed(user)[2] == ("cy", "to review")
    window.files.open_paths([study.folder / "cy.txt"])
    settle(user)
    take_offer(user, "Open That")
    window.commands["study.done"].trigger()
    assert listed(user)[2] == ("cy", "done")


def test_a_run_that_was_cut_short_goes_on_at_the_next_start(user, window, study, new_window):
    window.settings[UNFINISHED_STUDY] = str(study.folder)
    later = new_window()
    later.start()
    user.qtbot.waitUntil(lambda: (study.exports / "ben.docx").exists(), timeout=120_000)
    settle(user, later)
    assert later.studies.processing.unfinished_study_folder is None


def test_someone_elses_save_is_taken_up_or_asked_about_and_never_overwritten(user, window, study):
    def they_save(title):
        project, _ = load_project(path)
        save_project(project.__class__(read(study.folder / title), project.source), path)
        settle(user)

    path = study.folder / "ana.stet"
    user.press("Ctrl+PgDown")
    user.type("So ")
    user.press("Ctrl+S")
    they_save("ben.txt")
    assert "born near" in user.sees
    user.type("Mine ")
    they_save("ana.vtt")
    theirs, seen = path.read_bytes(), []
    in_turn(user, pressing("Cancel", seen))
    user.press("Ctrl+PgDown")
    assert "another program has changed it" in seen[0]
    assert ("Mine" in user.sees, path.read_bytes()) == (True, theirs)
    take_offer(user, "Drop My Changes")
    assert user.sees.startswith("Where did you grow up?|In Leeds")


def test_learning_is_offered_used_if_it_is_better_and_can_be_dropped(user, window, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.training.recipes.own._EXTRA_WORDS", 20_000)
    study = study_in(tmp_path / "study", **transcripts_in_a_style(3))
    window.files.open_paths([study.folder])
    for number in range(3):
        window.files.open_paths([study.folder / f"styled{number}.txt"])
        settle(user)
        window.commands["study.done"].trigger()
        settle(user)
    take_offer(user, "Learn")
    settle(user)
    assert "now follows this study's style" in notices(user)
    assert window.engines.effective_name == str(study.adapted_engine_folder)
    take_offer(user, "Forget It")
    assert (window.engines.effective_name, study.adapted_engine_folder.exists()) == ("gru", False)


def test_ticking_pseudonyms_in_the_studys_dialog_squashes_nothing(user, study):
    heights = []

    def tick(dialog):
        heights.append(dialog.form.stamps.height())
        dialog.form.pseudonyms.click()
        user.qtbot.wait(20)
        heights.append(dialog.form.stamps.height())
        dialog.reject()

    user.on_dialog(tick)
    user.press("Ctrl+Shift+E")
    user.qtbot.waitUntil(lambda: len(heights) == 2)
    assert heights[0] == heights[1]
