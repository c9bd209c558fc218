"""Opening a Word file that has tracked changes, comments and headings."""

import docx
import pytest

from engine.formats.options import ExportOptions, Layout
from engine.formats.projects.project import load_project, save_project
from engine.formats.reading import open_files
from engine.formats.returned import ReturnedFile
from engine.formats.writing import to_bytes
from engine.names.gate import Gate
from engine.names.matching import Pseudonym
from engine.transcript import review
from engine.transcript.document import Document
from engine.transcript.editing.turns import auto_merge, split_turn
from engine.transcript.model import Heading, Position
from engine.transcript.suggestion import State
from tests.engine.formats.returned.reviewer import Reviewer
from tests.engine.transcript.marked import exported

OUTLINE = [
    ("Ann", [Heading("Childhood", 1), Heading("With Marit Olsen", 2)]),
    ("Bo", []),
    ("Bo", [Heading("Why leave?", 1)]),
    ("Ann", []),
    ("Bo", []),
]


@pytest.fixture
def typed(tmp_path):
    document = docx.Document()
    for style, text in (
        ("Title", "The farm"),
        ("Heading 1", "Childhood"),
        ("Heading 2", "With Marit Olsen"),
        (None, "Ann: Where did you grow up?"),
        (None, "Bo: On a farm. We kept sheep."),
        ("Heading 1", "Why leave?"),
        (None, "Then the boat was sold."),
        (None, "Ann: And then?"),
        (None, "Bo: We moved to town."),
    ):
        document.add_paragraph(text, style)
    document.save(tmp_path / "typed.docx")
    return tmp_path / "typed.docx"


def outline(transcript):
    return [(turn.speaker, list(turn.headings)) for turn in transcript.turns]


def test_tracked_changes_are_pending_and_comments_keep_their_authors(typed):
    Reviewer(typed, "Dana").change("sheep", "cows", "Normal").save()
    reviewer = Reviewer(typed, "Eli").change("to town", "away", "Normal")
    reviewer.comment("boat", "Which one?", "Normal").save()
    document = Document(open_files([typed]).transcript)
    blocks = [block for _, _, block in document.blocks()]
    assert [(it.original, it.proposed, it.author, it.state) for b in blocks for it in b.suggestions] == [
        ("sheep.", "cows.", "Dana", State.PENDING),
        ("to town.", "away.", "Eli", State.PENDING),
    ]
    assert [(b.text[it.start : it.end], it.author) for b in blocks for it in b.comments] == [("boat", "Eli")]
    document.apply(review.decide_all(document, State.REJECTED))
    assert "kept sheep." in exported(document) and "moved to town." in exported(document)


@pytest.mark.parametrize("name", ["text.docx", "compact.docx", "table.docx", "text.json", "text.stet"])
def test_headings_stay_headings_through_an_export(typed, name):
    project, path = open_files([typed]), typed.with_name(name)
    assert (project.transcript.title, outline(project.transcript)) == ("The farm", OUTLINE)
    Gate().export(project, path, ExportOptions(layout=Layout(path.stem)))
    assert outline(open_files([path]).transcript) == OUTLINE


def test_text_and_markdown_set_headings_apart(typed):
    transcript = open_files([typed]).transcript
    assert "\n\nWhy leave?\n----------\n\nBo: Then" in to_bytes(transcript, ".txt").decode()
    assert "## Childhood\n\n### With Marit Olsen\n\n**Ann:**" in to_bytes(transcript, ".md").decode()


def test_a_name_in_a_heading_gets_its_pseudonym(typed):
    Gate((Pseudonym("Marit Olsen", "P3"),)).export(open_files([typed]), path := typed.with_name("out.docx"))
    assert open_files([path]).transcript.turns[0].headings[1].text == "With P3"


def test_splitting_and_merging_turns_neither_copies_nor_moves_a_heading(typed):
    document = Document(open_files([typed]).transcript)
    document.apply(split_turn(document, Position(0, 0, 6)))
    document.apply(auto_merge(document))
    assert outline(document) == OUTLINE


def test_headings_that_a_reviewer_adds_or_rewords_come_back(typed):
    save_project(open_files([typed]), typed.with_suffix(".stet"))
    project = load_project(typed.with_suffix(".stet"))[0]
    Gate().export(project, sent := typed.with_name("sent.docx"))
    reviewer = Reviewer(sent).change("Childhood", "Youth", "Heading 1")
    reviewer.add_paragraph(reviewer.find("boat")[0], "Heading 2", "In town")
    merged = ReturnedFile(reviewer.save()).merged_into(project, "it")
    assert [[it.text for it in turn.headings] for turn in merged.transcript.turns] == [
        ["Youth", "With Marit Olsen"],
        [],
        ["Why leave?"],
        ["In town"],
        [],
    ]
    assert merged.summary == "2 headings"


def test_tracked_speakers_and_headings_can_be_rejected_in_a_file_that_is_opened(typed):
    before = open_files([typed]).transcript
    reviewer = (
        Reviewer(typed).change("Childhood", "Youth", "Heading 1").change("Ann: And", "Cy: And", "Normal")
    )
    document = Document(open_files([reviewer.save()]).transcript)
    assert (document.turns[0].headings[0].text, document.turns[3].speaker) == ("Youth", "Cy")
    document.apply(review.decide_all(document, State.REJECTED))
    assert document.transcript == before
