"""A Word file that comes back into a study."""

from contextlib import closing

import docx
import pytest

from engine.formats.reading import read
from engine.formats.writing import to_bytes
from engine.study.index import Index
from engine.study.returns import ReturnedExport, ReturnState
from engine.study.study import Study
from tests.engine.cli.terminal import in_process
from tests.engine.formats.returned.reviewer import Reviewer
from tests.engine.study.folders import brought_forward, study_in


@pytest.fixture
def study(tmp_path, home):
    brought_forward(study := study_in(tmp_path / "study"))
    return study


def listed(study):
    with closing(Index(Study(study.folder))) as index:
        index.refresh()
        return [(entry.name, entry.warning) for entry in index.entries], index.returned


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("place", ["ana.docx", "from Dana.docx", "Exports/ana (2).docx", "Exports/ana.docx"])
def test_a_returned_file_is_no_interview_and_no_failure_wherever_it_is_put(study, place, has_record):
    sent = study.exports / "ana.docx"
    if not has_record:
        sent = study.folder.parent / "sent.docx"
        sent.write_bytes(to_bytes(read(study.folder / "ana.stet"), ".docx"))
    path = Reviewer(sent).change("Hull", "York").save(study.folder / place)
    returned = path.read_bytes()
    assert listed(study) == (
        [("ana", ""), ("ben", "")],
        {place: ReturnedExport("ana.stet", ReturnState.WAITING)},
    )
    assert not any(outcome.fault for outcome in brought_forward(study).values())
    assert path.read_bytes() == returned

    assert in_process(study.folder, "merge", "ana.stet", place).returncode == 0
    assert not any(outcome.fault for outcome in brought_forward(study).values())
    assert "York" in read(study.exports / "ana.docx").turns[1].text
    assert all(found.state is ReturnState.MERGED for found in listed(study)[1].values())
    assert returned in [file.read_bytes() for file in study.folder.rglob("*.docx")]


def test_a_word_file_that_stet_did_not_write_keeps_its_row(study):
    document = docx.Document()
    document.add_paragraph("Interviewer: where did you grow up")
    document.add_paragraph("Cy: we moved later on but i was born near the sea")
    document.save(study.folder / "cy.docx")
    assert listed(study) == ([("ana", ""), ("ben", ""), ("cy", "")], {})
