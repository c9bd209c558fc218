import io
import shutil
import subprocess

import docx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import StetError
from engine.formats.options import ExportOptions, Layout
from engine.formats.reading import read
from engine.formats.writing import to_bytes
from engine.transcript.blocks import join, make_turn
from engine.transcript.model import Block, Comment, Cue, Transcript, Turn
from tests.engine.formats.examples import INTERVIEW, reviewed, write
from tests.engine.formats.readers.opened import cues, opened, turns

FINISHED = [("Ines Varga", 4, "When did you move?"), ("Tom", 4530, "In spring.\nIt rained.")]
LAYOUTS = [
    (".txt", Layout.TEXT),
    (".md", Layout.TEXT),
    (".xlsx", Layout.TEXT),
    *((".docx", x) for x in Layout),
]
NAMES = [
    "Ola Berg",
    "Mark",
    "pete",
    "Speaker 2",
    "spk_0",
    "Berg, Ola (she/her)",
    "Dr. Żak",
    "李明",
    "R&D <2>",
]
SPEECH = [
    "Note: it sticks.",
    "10:30 suits me",
    "=1+1",
    "a <b> & *c* &amp;",
    "42",
    "- not yet",
    "Yes.\nOr no.",
]


def exported(transcript, extension, **options):
    return to_bytes(transcript, extension, ExportOptions(**options))


def to_the_second(transcript):
    return [(speaker, int(begins), text) for speaker, begins, text in turns(transcript)]


@pytest.mark.parametrize(("extension", "layout"), LAYOUTS)
@pytest.mark.parametrize("turn_numbers", [False, True])
def test_an_export_opens_with_its_title_speakers_and_times(extension, layout, turn_numbers):
    options = {"layout": layout, "turn_numbers": turn_numbers, "track_changes": True}
    transcript = opened(exported(INTERVIEW, extension, **options))
    assert (transcript.title, to_the_second(transcript)) == ("Moving house", FINISHED)
    untimed = opened(exported(INTERVIEW, extension, times=False, **options))
    assert (untimed.title, turns(untimed)) == (
        "Moving house",
        [(who, None, text) for who, _, text in FINISHED],
    )


@st.composite
def conversations(draw, speech=SPEECH):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=3, unique=True))
    texts = draw(st.lists(st.sampled_from(speech), min_size=2, max_size=5))
    return Transcript(
        tuple(
            make_turn(
                text,
                names[at % len(names)],
                at * 1000,
                at * 1000 + 3,
                cues=[Cue(0, at * 1000, at * 1000 + 3)],
            )
            for at, text in enumerate(texts)
        )
    )


@pytest.mark.parametrize(("extension", "layout"), LAYOUTS)
@settings(max_examples=25, deadline=None, derandomize=True)
@given(transcript=conversations())
def test_awkward_names_and_speech_survive_an_export(extension, layout, transcript):
    assert turns(opened(exported(transcript, extension, layout=layout))) == turns(transcript)


@pytest.mark.parametrize("extension", [".srt", ".vtt"])
@settings(max_examples=50, deadline=None, derandomize=True)
@given(transcript=conversations(SPEECH[:-1]))
def test_subtitles_open_with_their_speakers_and_cues(extension, transcript):
    again = opened(exported(transcript, extension))
    assert (turns(again), cues(again)) == (turns(transcript), cues(transcript))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(reviewed())
def test_json_opens_with_its_suggestions_and_exports_the_same(turn):
    data = exported(Transcript((turn,)), ".json")
    assert exported(opened(data), ".json") == data


@pytest.mark.parametrize("extension", [".txt", ".md", ".docx", ".xlsx"])
@pytest.mark.parametrize(
    "text", ["[laughs] it cost $5_000", "row on " * 6000 + "home"], ids=["marks", "long"]
)
def test_speech_with_no_name_opens_as_it_was(extension, text):
    transcript = Transcript((make_turn(text, begins=4),))
    assert turns(opened(exported(transcript, extension))) == [(None, 4, text)]


@pytest.mark.parametrize("extension", [".docx", ".xlsx"])
def test_a_line_of_11_mb_with_no_spaces_opens_as_it_was(extension):
    text = "rowing" * 1_900_000
    (turn,) = opened(exported(Transcript((Turn("Ann", (Block(text),)),)), extension)).turns
    is_same = turn.text == text  # Compared here, since pytest would take minutes to show a difference.
    assert is_same


@pytest.mark.parametrize(
    ("extension", "limit"), [(".docx", "word._BODY_LIMIT"), (".xlsx", "excel._ROW_LIMIT")]
)
def test_what_word_or_excel_cant_hold_is_refused_and_nothing_is_written(
    extension, limit, monkeypatch, tmp_path
):
    monkeypatch.setattr(f"engine.formats.writers.{limit}", 2)
    with pytest.raises(StetError, match=rf"talk{extension}: .*export it as plain text"):
        write(INTERVIEW, tmp_path / f"talk{extension}")
    assert not list(tmp_path.iterdir())


def test_a_project_opens_as_its_transcript(tmp_path):
    write(INTERVIEW, tmp_path / "talk.stet")
    assert read(tmp_path / "talk.stet") == INTERVIEW


def test_a_word_export_opens_after_editing():
    document = docx.Document(io.BytesIO(exported(INTERVIEW, ".docx")))
    heading, speech = document.paragraphs[3:5]
    heading.runs[0].text = "Tom Hale"
    speech.insert_paragraph_before("Let me think: when?", "Normal")
    document.add_paragraph("Ines Varga\t1:16:00", "Speaker")
    document.add_paragraph("Thank you.", "Speech")
    content = io.BytesIO()
    document.save(content)
    assert turns(opened(content.getvalue()))[1:] == [
        ("Tom Hale", 4530, "Let me think: when?\nIn spring.\nIt rained."),
        ("Ines Varga", 4560, "Thank you."),
    ]


def test_an_excel_export_shows_whole_turns_and_opens_behind_a_sheet_of_notes():
    transcript = Transcript((make_turn("row on " * 40 + "home", "Ann", 4),))
    book = openpyxl.load_workbook(io.BytesIO(exported(transcript, ".xlsx")))
    assert book.active.row_dimensions[2].height >= 45
    book.create_sheet("Notes", 0).append(["Coded in May"])
    content = io.BytesIO()
    book.save(content)
    assert turns(opened(content.getvalue())) == turns(transcript)


def comments(transcript):
    blocks = (join(turn.blocks) for turn in transcript.turns)
    return [[(block.text[item.start : item.end], item.text) for item in block.comments] for block in blocks]


@pytest.mark.parametrize("layout", Layout)
def test_comments_come_back_from_word_on_their_passages(layout):
    notes = Comment(0, 10, "Which\nday?"), Comment(4, 7, "Unclear"), Comment(8, 14, "Twice")
    transcript = Transcript(
        (make_turn("Yes. Yes.", "Ann", 1), Turn("Bo", (Block("Yes yes we\ndid", comments=notes),), 2))
    )
    again = opened(exported(transcript, ".docx", layout=layout))
    assert (turns(again), comments(again)) == (turns(transcript), comments(transcript))


def test_comments_made_in_word_go_to_the_nearest_speech():
    document = docx.Document(
        io.BytesIO(
            exported(Transcript((make_turn("Ready now?", "Ann"), make_turn("Oh yes.", "Bo"))), ".docx")
        )
    )
    _, _, question, name, answer = document.paragraphs
    document.add_comment(name.runs, "This is Cy")
    document.add_comment([*question.runs, *answer.runs], "Too quiet")
    content = io.BytesIO()
    document.save(content)
    transcript = opened(content.getvalue())
    assert turns(transcript) == [("Ann", None, "Ready now?"), ("Bo", None, "Oh yes.")]
    assert comments(transcript) == [
        [("Ready now?", "Too quiet")],
        [("Oh", "This is Cy"), ("Oh yes.", "Too quiet")],
    ]


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_word_exports_open_after_libreoffice_has_saved_them(tmp_path):
    paths = [tmp_path / f"{layout}.docx" for layout in Layout]
    for path, layout in zip(paths, Layout, strict=True):
        write(INTERVIEW, path, ExportOptions(layout=layout, track_changes=True, turn_numbers=True))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "docx",
        "--outdir",
        tmp_path / "saved",
        *paths,
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=240)
    assert [turns(read(tmp_path / "saved" / path.name)) for path in paths] == [FINISHED] * len(Layout)
