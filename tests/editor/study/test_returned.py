"""A study offers to merge a Word file that has come back."""

from PySide6.QtWidgets import QPushButton

from tests.editor.study.test_study import listed
from tests.engine.formats.returned.reviewer import Reviewer
from tests.engine.study.folders import brought_forward, study_in


def test_a_returned_file_is_offered_and_one_click_merges_it(user, window, tmp_path):
    brought_forward(study := study_in(tmp_path / "study"))
    Reviewer(study.exports / "ana.docx").change("Hull", "York").save(study.folder / "from Dana.docx")
    window.files.open_paths([study.folder])
    assert listed(user)[2:] == [("from Dana.docx", "returned")]
    next(it for it in window.notices.findChildren(QPushButton) if it.text() == "Take Changes Back").click()
    assert "Hull. York." in user.sees
    assert listed(user)[2:] == [("from Dana.docx", "merged")]
    assert '"author": "Dana Roy"' in (study.folder / "ana.stet").read_text()
