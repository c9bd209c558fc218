"""File > Take Changes Back from Word."""

from tests.editor.files.desk import call_in, choosing, error_shown, in_turn
from tests.engine.formats.returned.reviewer import Reviewer


def take_back(user, path):
    in_turn(user, choosing(path))
    user.window.commands["file.merge"].trigger()


def test_a_returned_files_edits_are_suggestions_and_one_undo_takes_them_out(user, window, tmp_path):
    window.files.open_paths([call_in(tmp_path)])
    before = window.session.document.transcript
    user.export(tmp_path / "sent.docx")
    reviewer = Reviewer(tmp_path / "sent.docx").change("leeds", "York").change("where", "When")
    take_back(user, reviewer.comment("York", "Not Leeds").save())
    assert "sent.docx: 2 edits, 1 comment." in window.notices.texts
    assert "to leeds York with" in user.sees
    assert window.session.document.tally.stops(window.session.document.features) == 2
    user.press("Ctrl+Z")
    assert window.session.document.transcript == before


def test_a_file_that_is_no_word_file_is_refused_by_name(user, window, tmp_path):
    window.files.open_paths([call_in(tmp_path)])
    window.files.merging.take_back(call_in(tmp_path, "notes.docx"))
    assert "notes.docx: it is not a Word file" in error_shown(window)
