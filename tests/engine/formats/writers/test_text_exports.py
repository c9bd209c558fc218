import json
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.errors import StetError
from engine.formats.readers.registry import parse_text
from engine.formats.reading import open_bytes
from engine.formats.writers.turns import rendered_turns
from engine.formats.writing import to_bytes
from engine.transcript.blocks import make_turn
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.model import Transcript, Turn
from engine.transcript.suggestion import State
from tests.engine.formats.examples import INTERVIEW, exported, marked, pandoc, reviewed, said, timed, write


def test_text_has_a_passage_for_each_turn():
    assert exported(INTERVIEW, "txt") == (
        "Moving house\n\n[0:04] Ines Varga: When did you move?\n\n[1:15:30] Tom: In spring.\nIt rained.\n"
    )


def test_text_with_no_speakers_or_times_is_only_the_text():
    assert exported(said("{i>I}t rained{>.}"), "txt") == "It rained.\n"


@pytest.mark.parametrize("title", ["PLANS FOR THE GARDEN", "Notes", "What we did next"])
def test_the_first_heading_is_in_the_text_and_opens_as_the_title_again(title):
    text = exported(replace(said("{i>I}t rained{>.}"), title=title), "txt")
    opened = parse_text(text).transcript
    assert text.startswith(f"{title}\n")
    assert (opened.title, [turn.text for turn in opened.turns]) == (title, ["It rained."])


def test_a_feature_that_is_off_stays_out_unless_it_was_accepted():
    text = exported(INTERVIEW, "txt", features=ALL_FEATURES - {Feature.PERIODS, Feature.DISFLUENCIES})
    assert text.endswith("Tom: um In spring.\nIt rained\n")


@pytest.mark.parametrize("extension", ["txt", "md", "json", "srt", "vtt"])
def test_an_export_opens_again_with_its_speakers_times_and_words(extension):
    again = open_bytes(to_bytes(INTERVIEW, extension), "again").transcript
    turns = rendered_turns(again, ALL_FEATURES)
    assert [(turn.speaker, int(turn.begins), " ".join(turn.view.text.split())) for turn in turns] == [
        ("Ines Varga", 4, "When did you move?"),
        ("Tom", 4530, "In spring. It rained."),
    ]


def test_markdown_has_a_heading_and_names_in_bold():
    assert exported(INTERVIEW, "md", turn_numbers=True, times=False).split("\n\n") == [
        "# Moving house",
        "1\\. **Ines Varga:** When did you move?",
        "2\\. **Tom:** In spring.",
        "It rained.\n",
    ]


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.lists(st.text("ab1 *_`#[]()<>&;!|~-+=.\\", min_size=1).filter(str.strip), min_size=10))
@example(["1. not a list", "- nor this", "# or *this*", "[a](b) <i>&amp;</i>", "===", "    code"])
def test_speech_is_never_taken_for_markdown(lines):
    data = to_bytes(Transcript(tuple(map(make_turn, lines))), "md")
    assert pandoc(data, reader="commonmark+strikeout+pipe_tables") == [
        " ".join(line.split()) for line in lines
    ]


def test_json_has_the_documented_shape():
    block = timed(marked("{um >}{i>I}t rained{>.}"))
    (turn,) = json.loads(exported(Transcript((Turn(None, (block,), 0.1, 1.5),)), "json"))["turns"]
    pending = {"confidence": 0.9, "state": "pending"}
    assert turn == {
        "speaker": None,
        "start": 0.1,
        "end": 1.5,
        "language": "en",
        "text": "It rained.",
        "checks": [],
        "words": [{"text": "It", "start": 0.5, "end": 1.0}, {"text": "rained.", "start": 1.0, "end": 1.5}],
        "suggestions": [
            {"feature": "disfluencies", "start": 0, "end": 0, "original": "um ", **pending},
            {"feature": "capitals", "start": 0, "end": 1, "original": "i", **pending},
            {"feature": "periods", "start": 9, "end": 10, "original": "", **pending},
        ],
    }


@settings(max_examples=60, derandomize=True, deadline=None)
@given(reviewed())
def test_undoing_the_suggestions_in_json_gives_the_opened_text_and_its_words_spell_the_text(turn):
    (written,) = json.loads(exported(Transcript((turn,)), "json"))["turns"]
    text = written["text"]
    assert [word["text"] for word in written["words"]] == text.split()[:-1]
    for item in reversed(written["suggestions"]):
        assert item["state"] != State.REJECTED
        text = text[: item["start"]] + item["original"] + text[item["end"] :]
    assert text == turn.text


def test_an_unknown_extension_lists_the_known_ones_and_writes_nothing(tmp_path):
    with pytest.raises(StetError, match=r"out\.pdf: not a format .*\.docx"):
        write(INTERVIEW, tmp_path / "out.pdf")
    assert not list(tmp_path.iterdir())
