import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project, load_project
from engine.formats.writing import FORMATS
from engine.names.gate import Gate
from engine.names.lists import read_named_pseudonyms
from engine.names.matching import Pseudonym, numbered_pseudonyms_for
from engine.transcript.blocks import make_turn, split_block
from engine.transcript.features import ALL_FEATURES
from engine.transcript.model import Block, Comment, Cue, Transcript, Turn
from tests.engine.formats.examples import everything_in, exported, marked, reviewed, said, timed

PAIRS = {"Ines": "Kim", "Ines Varga": "Kim Lowe", "Don": "Ines", "Zoë O'Hara": "P3", "P1": "Q", "王伟": "P4"}
LISTED = tuple(Pseudonym(*pair) for pair in PAIRS.items())


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("INES met ines varga", "Kim met Kim Lowe"),
        ("Ines's and Ines Varga’s", "Kim's and Kim Lowe’s"),
        ("the business lines of Inessa", "the business lines of Inessa"),
        ("I don't know Don", "I don't know Ines"),
        ("ines.varga@example.org", "Kim Lowe@example.org"),
        ("zoe\u0308 o’hara and zoë ohara", "P3 and P3"),
        ("P1 and P10", "Q and P10"),
        ("我见到王伟了", "我见到P4了"),
        ("we{> }met{> }{i>I}nes{> }{v>V}arga{>.}{> }{s>S}o", "we met Kim Lowe. So"),
        ("{i>I}nes{>'}s hat", "Kim's hat"),
        ("{um >}ines {uh >}varga {um >}left", "Kim Lowe left"),
        ("ines{>.}{ >\n}{v>V}arga", "Kim Lowe"),
    ],
)
def test_names_are_replaced_as_whole_words_in_any_case(markup, expected):
    assert exported(said(markup), "txt", pseudonyms=LISTED) == expected + "\n"


def test_a_name_is_found_across_blocks_cues_and_turns():
    block = Block("ask ines varga. then go", cues=(Cue(0, 0, 1), Cue(9, 1, 2)))
    subtitles = exported(Transcript((Turn(None, split_block(block, [9])),)), "srt", pseudonyms=LISTED)
    assert subtitles.splitlines()[2::4] == ["ask Kim Lowe.", "then go"]
    turns = (make_turn("ask ines"), make_turn("varga today"))
    assert exported(Transcript(turns), "txt", pseudonyms=LISTED).split() == ["ask", "Kim", "Lowe", "today"]


def test_a_pseudonym_takes_the_time_of_the_whole_name():
    transcript = Transcript((Turn(None, (timed(marked("ask ines varga{>.}")),)),))
    (turn,) = json.loads(exported(transcript, "json", pseudonyms=LISTED))["turns"]
    assert turn["words"][1:] == [{"text": "Kim Lowe.", "start": 0.5, "end": 1.5}]


@pytest.mark.parametrize("extension", [*FORMATS, ".stet"])
@pytest.mark.parametrize("title", ["Talk with Ines Varga", None])
def test_no_format_keeps_a_trace_of_a_real_name(tmp_path, extension, title):
    block = marked(
        "{ines >}{i>I}nes met{> }{i>I}nes{> }varga{>.}", comments=(Comment(5, 9, "Is Ines sure?"),)
    )
    transcript = Transcript((Turn("Ines Varga", (timed(block),)),), title, ("Ines",))
    project = Project(transcript, transcript, tmp_path / "varga.mp3")
    path = tmp_path / f"out{extension}"
    Gate(LISTED).export(project, path, ExportOptions(track_changes=True, name="IVargaFinal"))
    content = everything_in(path.read_bytes())
    assert "Kim Lowe" in content
    assert not re.search(r"(?i)\bi?nes\b|varga|metines", content)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(reviewed(("ines", "varga", "ines varga", "we", "lines")))
def test_whatever_the_review_no_name_is_left_and_the_result_is_a_sound_project(tmp_path_factory, turn):
    path = tmp_path_factory.getbasetemp() / "disguised.stet"
    transcript = Transcript((replace(turn, speaker="Ines"),))
    Gate(LISTED).export(Project(transcript, transcript), path)
    disguised = load_project(path)[0].transcript
    # A word that is struck from the middle of a name goes with the name.
    if "lines varga" not in turn.text:
        assert disguised.turns[0].text.count("lines") == turn.text.count("lines")
    for features in (ALL_FEATURES, frozenset()):
        assert not re.search(r"(?i)\bines\b", exported(disguised, "json", features=features))


@pytest.mark.parametrize(
    "data",
    [
        "Zoë Hart,P1\nTom,the teacher\n".encode(),
        "Pseudonym,Name\nP1,Zoë Hart\nthe teacher,Tom".encode(),
        "Key to study 4\n\nAge;Real name;Alias\n41;Zoë Hart;P1\n;Tom;the teacher".encode(),
        "Name,Stand-in\nZoë Hart,P1\nTom = the teacher".encode(),
        '\ufeffName,Pseudonym\r\n"Zoë Hart", "P1",\r\n,,\r\nTom , the teacher'.encode(),
        "Real name;Stand-in\rZoë Hart;P1\rTom;the teacher\r".encode("cp1252"),
        "Zoë Hart\tP1\r\nTom\t\tthe teacher\r\n".encode("utf-16"),
        "# my study\n\nZoë  Hart = P1\nTom -> the teacher\nTOM: the teacher".encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_typed_or_saved(tmp_path, data):
    (tmp_path / "names.csv").write_bytes(data)
    assert read_named_pseudonyms(tmp_path / "names.csv").entries == (
        Pseudonym("Zoë Hart", "P1"),
        Pseudonym("Tom", "the teacher"),
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Tom,P1\nInes\n", "line 2 should be a name and its pseudonym"),
        (b"Varga, Ines, P1", "line 1 should be"),
        (b"Name,Pseudonym\nVarga, Ines, P1", "line 2 should be"),
        (b"Tom,P1\ntom,P2", "line 2 gives tom a second pseudonym"),
        (b"", "lists no pseudonyms"),
        (b"PK\x03\x04\x00\x00\x00\x00\x01", "not a text file"),
    ],
)
def test_a_doubtful_list_is_refused_rather_than_half_applied(tmp_path, data, cause):
    (tmp_path / "names.csv").write_bytes(data)
    with pytest.raises(StetError, match=f"names.csv: {cause}"):
        read_named_pseudonyms(tmp_path / "names.csv")


def test_unlisted_speakers_get_new_pseudonyms():
    entries = numbered_pseudonyms_for(["Dr. Tom Hale", "Ann", "Tom", "Speaker 2"], [Pseudonym("ann", "P1")])
    expected = {"Dr. Tom Hale": "P2", "Tom": "P3"}
    assert entries == [Pseudonym(*pair) for pair in expected.items()]


def test_a_short_list_from_western_excel_keeps_its_accents(tmp_path):
    (tmp_path / "names.csv").write_bytes("Hélène,P0\r\nJosé Muñoz,P1\r\nInês,P2\r\n".encode("cp1252"))
    assert [entry.name for entry in read_named_pseudonyms(tmp_path / "names.csv").entries] == [
        "Hélène",
        "José Muñoz",
        "Inês",
    ]


@pytest.mark.parametrize(
    ("before", "name", "after"),
    [("မနေ့က", "အောင်ဆန်း", "ကိုတွေ့ခဲ့တယ်"), ("เมื่อวาน", "สมชาย", "มาหา"), ("ཁ་སང་", "བཀྲ་ཤིས", "་ཡོང")],
    ids=["Burmese", "Thai", "Tibetan"],
)
def test_a_name_is_replaced_in_a_script_without_spaces(before, name, after):
    text = exported(said(before + name + after), "txt", pseudonyms=(Pseudonym(name, "P1"),))
    assert text == f"{before}P1{after}\n"
