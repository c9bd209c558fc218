"""The user's list of replacements, and replacements and removals in the files that Stet writes."""

import json
import zipfile
from dataclasses import replace
from io import BytesIO

import pytest

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.word_lists import MOST_LINES, REPLACEMENTS
from engine.formats.writing import FORMATS, to_bytes
from engine.storage.lists import ListFile
from engine.text.words import TOKEN
from engine.transcript.model import TimedWord
from tests.engine.formats.readers.opened import opened
from tests.engine.transcript import marked

LISTED = (("gonna", "going to"), ("café", "the café"))


def timed(*lines):
    """Each word that was said lasts a second."""
    transcript, turns = marked.transcript(*lines), []
    for number, turn in enumerate(transcript.turns):
        tokens = enumerate(TOKEN.finditer(turn.text), 10 * number)
        words = tuple(TimedWord(*token.span(), second, second + 1) for second, token in tokens)
        turns.append(replace(turn, blocks=(replace(turn.blocks[0], words=words),)))
    return replace(transcript, turns=tuple(turns))


TALK = timed("Ann: in {twenty nineteen>2019}{>,} we {gonna>going to} ask {in grid>Ingrid}")


@pytest.mark.parametrize(
    "data",
    [
        "# Stet replacements, version 1\ngonna = going to\ncafé = the café\n".encode(),
        "# mine\r\n\r\n  gonna=going   to \r\ncafé = the café\r\ngonna = going to".encode("utf-16"),
        "- gonna -> going to\n- “café” => “the café”".encode("cp1252"),
        "gonna\tgoing to\ncafe\u0301\t=\tthe café".encode("utf-8-sig"),
    ],
)
def test_a_list_is_read_however_it_was_typed_and_saved(tmp_path, data):
    (tmp_path / "list.txt").write_bytes(data)
    assert ListFile(REPLACEMENTS, tmp_path / "list.txt").read().entries == LISTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = b\ngonna going to", "line 2 should have words on both sides"),
        ("gonna =", "line 1 should have words on both sides"),
        ("... = and", "line 1 should have words on both sides"),
        ("a = b = c", "line 1 should have words on both sides of one ="),
        ("gonna = going to\nGonna = will", "line 2 gives “Gonna” a second replacement"),
        ("a = " + "b" * 300, "line 1 is over 200 characters"),
        ("# Stet replacements, version 2\n", "a newer Stet"),
        pytest.param("a = b\n" * (MOST_LINES + 1), "20,000 lines", id="too long"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "list.txt").write_text(text)
    with pytest.raises(StetError, match=f"list.txt: .*{cause}"):
        ListFile(REPLACEMENTS, tmp_path / "list.txt").read()


def test_new_words_share_the_time_of_the_old_and_come_back_from_json_as_suggestions():
    data = to_bytes(TALK, ".json")
    (turn,) = json.loads(data)["turns"]
    assert [(word["text"], word["start"], round(word["end"], 2)) for word in turn["words"]] == [
        *(("in", 0, 1), ("2019,", 1, 3), ("we", 3, 4), ("going", 4, 4.62), ("to", 4.75, 5)),
        *(("ask", 5, 6), ("Ingrid", 6, 8)),
    ]
    assert opened(data).turns[0].text == TALK.turns[0].text
    assert json.loads(to_bytes(opened(data), ".json"))["turns"] == [turn]


def test_word_tracks_a_replacement_as_a_deletion_and_an_insertion():
    xml = zipfile.ZipFile(BytesIO(to_bytes(TALK, ".docx", ExportOptions(track_changes=True))))
    body = xml.read("word/document.xml").decode()
    assert body.index(">gonna</w:delText>") < body.index(">going to</w:t></w:r></w:ins>")


@pytest.mark.parametrize("extension", sorted(FORMATS.keys() - {".json"}))
def test_a_turn_whose_only_word_is_removed_is_left_out(extension):
    transcript = timed("Ann: We left.", "Bo: {Um.>}", "Cy: So did we.")
    assert [turn.speaker for turn in opened(to_bytes(transcript, extension)).turns] == ["Ann", "Cy"]


def test_such_a_turn_stays_while_its_removal_is_a_tracked_change():
    data = to_bytes(timed("Ann: We left.", "Bo: {Um.>}"), ".docx", ExportOptions(track_changes=True))
    assert b">Um.</w:delText>" in zipfile.ZipFile(BytesIO(data)).read("word/document.xml")
