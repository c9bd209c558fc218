import re

import docx
import pytest

from editor.files.export_dialog import ExportDialog
from editor.files.pseudonym_switch import HIDES_NAMES
from engine.formats.reading import read
from engine.formats.writing import FORMATS
from tests.editor.files.desk import CALL, call_in, choosing, edited, in_turn, pressing
from tests.engine.formats.examples import everything_in, pandoc
from tests.engine.formats.writers.test_stamps import lecture


def export_dialog(window, extension=None):
    dialog = ExportDialog(
        window, window.session.work, window.files.dialog_folder(), window.settings, window.status
    )
    dialog.show()
    if extension:
        dialog.form.format.setCurrentIndex(dialog.form.format.findData(extension))
    return dialog


def test_two_keys_export_to_word_beside_the_input_and_closing_then_asks_nothing(user, tmp_path):
    edited(user, call_in(tmp_path))
    in_turn(user, lambda dialog: user.qtbot.keyClick(dialog, "\r"))
    user.press("Ctrl+E")
    paragraphs = [paragraph.text for paragraph in docx.Document(tmp_path / "call.docx").paragraphs]
    assert paragraphs[:3] == ["call", "Ines Varga  0:01", "so where did you go"]
    assert user.window.close()


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_is_written_and_the_input_is_not(user, tmp_path, extension):
    edited(user, call_in(tmp_path))
    export_dialog(user.window, extension).confirm.click()
    (written,) = set(tmp_path.iterdir()) - {tmp_path / "call.vtt"}
    assert written.name == ("call (edited).vtt" if extension == ".vtt" else f"call{extension}")
    assert (read(written).turns[0].text, (tmp_path / "call.vtt").read_text()) == ("so where did you go", CALL)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("call.vtt", "never overwrites"), ("nowhere/a", "folder does not exist"), ("", "a name")],
)
def test_a_bad_place_is_explained_in_the_dialog_which_stays_open(user, tmp_path, typed, cause):
    edited(user, call_in(tmp_path))
    dialog = export_dialog(user.window)
    dialog.target.setText(typed)
    dialog.confirm.click()
    assert dialog.isVisible() and cause in dialog.fault.text()
    assert [path.read_text() for path in tmp_path.iterdir()] == [CALL]


@pytest.mark.parametrize(("answer", "is_kept"), [("Cancel", True), ("Replace", False)])
def test_an_existing_file_is_replaced_only_on_request(user, tmp_path, answer, is_kept):
    edited(user, call_in(tmp_path))
    (tmp_path / "call.docx").write_bytes(b"older")
    in_turn(user, pressing(answer))
    export_dialog(user.window).confirm.click()
    assert ((tmp_path / "call.docx").read_bytes() == b"older") is is_kept


def test_tracked_changes_reach_word_and_the_options_are_remembered(user, new_window, tmp_path):
    user.open("it rained{>.}")
    dialog = export_dialog(user.window)
    assert dialog.form.track_checks.isHidden()
    assert dialog.note.text() == "The highlighted changes go into the file, with no highlights."
    dialog.form.track_changes.click()
    assert dialog.form.options.track_checks
    dialog.form.track_checks.click()
    dialog.form.times.click()
    dialog.target.setText(str(tmp_path / "notes v1.2"))
    dialog.confirm.click()
    data = (tmp_path / "notes v1.2.docx").read_bytes()
    assert [pandoc(data, f"--track-changes={way}") for way in ("accept", "reject")] == [
        ["it rained."],
        ["it rained"],
    ]
    options = export_dialog(new_window()).form.options
    assert (options.track_changes, options.track_checks, options.times) == (True, False, False)


def test_subtitles_cant_be_chosen_without_times(user):
    user.open("no times here")
    dialog = export_dialog(user.window, ".srt")
    assert not dialog.confirm.isEnabled() and "needs times" in dialog.note.text()


def test_the_speakers_become_pseudonyms_in_the_text_and_the_files_name(user, tmp_path):
    edited(user, call_in(tmp_path, "ines_varga.vtt"))
    dialog = export_dialog(user.window)
    in_turn(user, lambda names: (names.add_speakers.click(), names.confirm.click()))
    dialog.form.pseudonyms.click()
    assert dialog.form.names_note.text() == "The list has 2 names."
    dialog.confirm.click()
    content = everything_in((tmp_path / "P1.docx").read_bytes())
    assert "to leeds with P1" in content
    assert not [name for name in ("Ines", "Varga", "ines_", "Tom") if name in content]
    assert "with Ines" in user.sees


def test_an_imported_list_is_checked_and_speakers_that_it_misses_are_named(user, tmp_path):
    edited(user, call_in(tmp_path))
    (tmp_path / "names.csv").write_text("Name,Pseudonym\nTom,the teacher\n")
    dialog, faults = export_dialog(user.window), []

    def fill(names):
        names.text.setPlainText("Tom")
        names.confirm.click()
        faults.append(names.fault.text())
        names.text.clear()
        in_turn(user, choosing(tmp_path / "names.csv"))
        names.add_file.click()
        names.confirm.click()

    in_turn(user, fill)
    dialog.form.edit_list.click()
    assert faults[0].startswith("The list: line 1 should be a name and its pseudonym")
    assert dialog.form.names_note.text() == "The list has 1 name."
    assert "undecided: Ines Varga (speaker), Ines, leeds." in dialog.undecided.text()
    assert dialog.undecided.text().endswith("Replaced here: Tom.")


def test_nothing_is_exported_if_pseudonyms_are_on_and_their_list_is_lost(user, tmp_path):
    edited(user, call_in(tmp_path))
    user.window.settings[HIDES_NAMES] = True
    dialog = export_dialog(user.window)
    dialog.confirm.click()
    assert "pseudonyms.txt" in dialog.fault.text()
    assert not (tmp_path / "call.docx").exists()


def test_word_options_are_checked_shown_and_remembered_but_the_details_stay_with_their_transcript(
    user, tmp_path
):
    template = docx.Document()
    template.sections[0].header.paragraphs[0].text = "Harbour Study"
    template.save(tmp_path / "client.docx")
    user.window.files.open_paths([call_in(tmp_path)])

    def fill(options):
        options.template.setText(str(tmp_path / "call.vtt"))
        options.confirm.click()
        assert "no Word template" in options.fault.text()
        options.template.setText(str(tmp_path / "client.docx"))
        options.line_numbers.click()
        options.has_details.click()
        options.place.setText("Hull")
        options.confirm.click()

    dialog = export_dialog(user.window)
    assert not dialog.form.word_note.isVisible()
    in_turn(user, fill)
    dialog.form.word_options.click()
    dialog.confirm.click()
    written = docx.Document(tmp_path / "call.docx")
    assert written.sections[0].header.paragraphs[0].text == "Harbour Study"
    assert written.paragraphs[1].text == "Place:\tHull"
    assert export_dialog(user.window).form.options.details.place == "Hull"
    user.window.files.open_paths([call_in(tmp_path, "next.vtt")])
    form = export_dialog(user.window).form
    assert form.word_note.text() == "With the template client.docx, line numbers, details under the title."
    assert not form.options.details.place


def test_the_window_stamps_each_paragraph_until_told_otherwise(user, tmp_path):
    user.open_transcript(lecture(12))
    for choice, wanted in ((None, ["0:00", "1:00", "2:00"]), ("every 2 minutes", ["0:00", "2:00"])):
        dialog = export_dialog(user.window, ".txt")
        if choice:
            dialog.form.stamps.setCurrentText(choice)
        dialog.target.setText(str(path := tmp_path / f"{choice}.txt"))
        dialog.confirm.click()
        assert re.findall(r"\d:\d\d", path.read_text()) == wanted
