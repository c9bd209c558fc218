import io

import docx

from benchmarks.reading_files import word_file
from engine.formats.writing import to_bytes
from tests.engine.formats.readers.opened import cues, opened, turns


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def of_paragraphs(*texts):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    for text in texts:
        document.add_paragraph(text)
    return saved(document)


def run(text, tag="t"):
    return f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


def test_paragraphs_of_prose_come_through_without_the_page_header():
    assert turns(opened(of_paragraphs("the plan is: row", "", "Then\trest."))) == [
        (None, None, "the plan is: row"),
        (None, None, "Then\trest."),
    ]


def test_old_teams_times_are_unpadded_milliseconds():
    transcript = opened(
        of_paragraphs("0:0:0.0 --> 0:0:2.90\nOla Berg\nWe start", "0:0:2.90 --> 1:2:3.400\nOla Berg\nnow.")
    )
    assert turns(transcript) == [("Ola Berg", 0, "We start now.")]
    assert cues(transcript) == [("We start", 0, 2.09), ("now.", 2.09, 3723.4)]


def test_new_teams_loses_its_header_and_notices():
    transcript = opened(
        of_paragraphs(
            *(
                "Tides-Meeting Recording",
                "May 3, 2024, 1:47PM",
                "1h 7m 45s",
                "\nBerg, Ola started transcription",
            ),
            *("\nBerg, Ola   0:04\nWe start.\nHe left the meeting", "\nMay   1:02:03\nGood."),
            "\nBerg, Ola stopped transcription",
        )
    )
    assert transcript.title == "Tides-Meeting Recording"
    assert turns(transcript) == [("Berg, Ola", 4, "We start.\nHe left the meeting"), ("May", 3723, "Good.")]


def test_a_table_gives_a_turn_a_row_with_or_without_headings():
    rows = [("00:00:04 - 00:00:09", "Ola", "We start."), ("00:01:00 - 00:01:02", "Pete", "Good.")]
    for headings in ([], [("Timespan", "Speaker", "Content")]):
        document = docx.Document()
        table = document.add_table(0, 3)
        for row in headings + rows:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
        assert turns(opened(saved(document))) == [("Ola", 4, "We start."), ("Pete", 60, "Good.")]


def test_tracked_changes_are_pending_edits():
    body = (
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('we ')}<w:del>{run('walked', 'delText')}</w:del>"
        f"<w:ins>{run('rowed')}</w:ins><w:moveFrom>{run(' home')}</w:moveFrom></w:p>"
        f"<w:p><w:hyperlink>{run(' slowly')}</w:hyperlink><w:moveTo>{run(' home')}</w:moveTo>"
        f"{run('PAGE', 'instrText')}</w:p>"
    )
    transcript = opened(word_file(body))
    assert [turn.text for turn in transcript.turns] == ["we walked home", " slowly"]
    assert to_bytes(transcript, ".txt").split() == b"we rowed slowly home".split()
