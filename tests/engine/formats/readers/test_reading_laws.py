import contextlib
import json
import random
import string
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.reading_files import FORMATS, conversation
from engine.errors import StetError
from engine.formats.readers.parts.outcome import ReadAs
from engine.formats.reading import read_pasted
from tests.engine.formats.readers.opened import opened, turns, words

TALK = conversation(50)
ODD_VALUES = [None, True, -1, 1e308, float("nan"), 10**30, "", "x", "\ud800", [], [[]], {}, [{}], {"a": 1}]


@cache
def sample(name):
    return FORMATS[name].make(TALK)


TEXT_FORMATS = [name for name in FORMATS if not sample(name).startswith((b"PK", b"%PDF", b"{\\rtf"))]
JSON_FORMATS = [name for name in FORMATS if sample(name).startswith(b'{"') and name != "Vosk"]


def assert_sound(content):
    """Either a refusal, or a transcript whose times lie in order within its text."""
    with contextlib.suppress(StetError):
        for block in (block for turn in opened(content).turns for block in turn.blocks):
            edges = [0, *(edge for word in block.words for edge in (word.start, word.end)), len(block.text)]
            starts = [0, *(cue.start for cue in block.cues), len(block.text)]
            assert edges == sorted(edges) and starts == sorted(starts)
            assert all(0 <= word.begins <= word.ends for word in block.words)
            assert all(cue.ends is None or 0 <= cue.begins <= cue.ends for cue in block.cues)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("seed", range(3))
def test_every_format_gives_the_same_conversation(name, seed):
    talk, layout = conversation(40 + 400 * seed, seed), FORMATS[name]
    transcript = opened(layout.make(talk))
    assert " ".join(turn.text for turn in transcript.turns) == " ".join(line.text for line in talk)
    if layout.speakers:
        assert [turn.text for turn in transcript.turns] == [line.text for line in talk]
        speakers = {(line.speaker, turn.speaker) for line, turn in zip(talk, transcript.turns, strict=True)}
        assert len(speakers) == len({speaker for _, speaker in speakers} - {None}) == 3
    if layout.times:
        starts = [turn.begins for turn in transcript.turns]
        assert starts == [line.start for line in talk][: None if layout.speakers else 1]
    if layout.word_times:
        assert words(transcript) == [word for line in talk for word in line.timed()]


@pytest.mark.parametrize("name", TEXT_FORMATS)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("cp1252", "\r\n"), ("utf-16", "\r"), ("utf-8-sig", "\n")]
)
def test_a_file_saved_another_way_reads_the_same(name, encoding, line_end):
    text = f"\n\n{sample(name).decode()}\n\n".replace("\n", line_end)
    assert opened(text.encode(encoding)) == opened(sample(name))


@pytest.mark.parametrize("name", [name for name in TEXT_FORMATS if name not in ("Evaluation TSV", "AMI XML")])
def test_a_title_above_a_file_is_its_title(name):
    transcript = opened(b"Harbour interview\n\n" + sample(name))
    assert (transcript.title, transcript.turns) == ("Harbour interview", opened(sample(name)).turns)


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_is_read_soundly_or_refused(name):
    chance, data = random.Random(name), sample(name)
    for _ in range(25):
        first, second = sorted(chance.choices(range(len(data)), k=2))
        assert_sound(data[:first])
        assert_sound(data[:first] + data[second:])
        assert_sound(data[:first] + bytes([chance.choice(b'\n\t :-<>"09\xff')]) + data[first + 1 :])


def places(value):
    for key in value if isinstance(value, dict) else range(min(len(value), 2)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("name", JSON_FORMATS)
def test_json_with_any_value_swapped_is_read_soundly_or_refused(name):
    tree = json.loads(FORMATS[name].make(TALK[:2]))
    for parent, key in list(places(tree)):
        kept = parent[key]
        for parent[key] in ODD_VALUES:
            assert_sound(tree)
        parent[key] = kept


# A backslash before a mark is read as Markdown's escape.
VISIBLE = st.characters(exclude_categories=("C", "Z"), exclude_characters="\\")


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text(VISIBLE | st.sampled_from(" :.1\u00a0"), max_size=60))
def test_a_sentence_in_any_script_comes_through_unchanged(middle):
    line = f"so we said {middle} and left"
    assert turns(opened(line)) == [(None, None, line)]


@pytest.mark.parametrize("character", string.punctuation + "an1 ")
def test_a_backslash_stays_or_the_user_is_told_that_it_was_left_out(character):
    line = f"so we typed C\\{character} and left"
    reading = read_pasted(line)
    assert (turns(reading.transcript) == [(None, None, line)]) != ("backslashes" in " ".join(reading.remarks))
    assert turns(read_pasted(line, ReadAs(prose=True)).transcript) == [(None, None, line)]


PIECES = ["Ola", "pete", ": ", "\n", "\n\n", " ", "   ", "\t", "0:03", "[00:01:02]", "00:00:01,000", " --> "]
PIECES += [
    "WEBVTT",
    "1. ",
    "<v Ola>",
    "<00:01.500>",
    ">>",
    "**",
    "# ",
    "Date: ",
    "text",
    "start",
    "end",
    ",",
    "()",
]


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_jumble_of_layouts_is_read_soundly_or_refused(pieces):
    assert_sound("".join(pieces))
