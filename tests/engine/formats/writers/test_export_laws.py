"""Every export has every word in order, and subtitles have valid times, whatever was typed or timed."""

import io
import json
import random
import re

import docx
import openpyxl
import pytest

from engine.formats.writing import to_bytes
from engine.transcript.blocks import make_turn
from engine.transcript.document import Document
from engine.transcript.editing.edits import edit
from engine.transcript.editing.speakers import assign_turn_to_speaker
from engine.transcript.editing.turns import auto_merge, join_turns, split_turn
from engine.transcript.model import Cue, Position, TimedWord, Transcript, ViewPosition
from tests.engine.formats.writers.laws import assert_sound_subtitles, spoken

PLAIN = ["we", "rowed", "home.", "no", "no", "café", "🙂", "extraordinarily", "x" * 100]
AWKWARD = [">>", ">>>", "-", "Ben:", "Speaker 2:", "[SPEAKER_00]", "(Ben)", "NOTE", "STYLE", "WEBVTT", "42"]
AWKWARD += ["[0:04]", "0:01 --> 0:02", "0:01 → 0:02", "0:00:01.000,0:00:02.000", "<00:01.000>", "<v Cy>"]
AWKWARD += ["<i></i>", "<u>", "{\\an8}", "&amp;", "&gt;&gt;", "**Cy:**", "#", "```", "\\*", "<r>a</r>", "\n"]
NAMES = [None, None, "Ann", "Bo Lund", "pete", "Note", "we said", "a: b", "<Cy> & co", "Di--", "7"]


def edited(seed, vocabulary):
    """Turns with any mix of times, which overlap, stand still or run backwards, after a few random edits."""
    chance, now = random.Random(seed), 0.0

    def times():
        nonlocal now
        begins = max(now + chance.choice((0, 0, 0, 0.3, 3, -1, -20)), 0)
        now = max(begins + chance.choice((0.4, 0.4, 2, 0, 0.0001, -0.8)), 0)
        return (9000, 9001) if chance.random() < 0.03 else (begins, now)

    def turn(is_first):
        text = " ".join(chance.choices(vocabulary, k=chance.choice((1, 1, 3, 20)))).strip() or "oh"
        spans = [word.span() for word in re.finditer(r"\S+", text)]
        words = [TimedWord(*span, *times()) for span in spans] if chance.random() < 0.5 else []
        starts = [start for start, _ in spans[:: chance.choice((1, 2, 9))]] if chance.random() < 0.5 else []
        cues = [Cue(start, (both := times())[0], chance.choice((both[1], both[1], None))) for start in starts]
        own = times() if is_first or chance.random() < 0.6 else (None, None)
        return make_turn(text, chance.choice(names), *own, words, cues)

    names = chance.sample(NAMES, chance.randint(1, 3))
    document = Document(Transcript(tuple(turn(at == 0) for at in range(chance.randint(1, 5)))))
    for _ in range(chance.randint(0, 6)):
        at = chance.randrange(len(document.turns))
        length = len(document.block(at, 0).text)
        start = chance.randint(0, length)
        end = min(start + chance.choice((0, 1, 5)), length)
        match chance.randrange(8):
            case 0 | 1:
                document.apply(split_turn(document, Position(at, 0, start)))
            case 2:
                document.apply(chance.choice((join_turns(document, at), auto_merge(document))))
            case 3:
                document.apply(assign_turn_to_speaker(document, at, chance.choice(names)))
            case _:
                typed = chance.choice(("", chance.choice(vocabulary), "ONE TWO "))
                document.apply(edit(document, ViewPosition(at, 0, start), ViewPosition(at, 0, end), typed))
    return document.transcript


@pytest.mark.parametrize("extension", [".srt", ".vtt"])
@pytest.mark.parametrize("vocabulary", [PLAIN, PLAIN + AWKWARD, AWKWARD], ids=["plain", "mixed", "awkward"])
def test_subtitles_keep_every_word_and_speaker_in_order_with_valid_times(extension, vocabulary):
    for seed in range(150):
        assert_sound_subtitles(edited(seed, vocabulary), extension)


def _word_speech(data):
    return [item.text for item in docx.Document(io.BytesIO(data)).paragraphs if item.style.name == "Speech"]


def _excel_speech(data):
    return [row[-1] or "" for row in openpyxl.load_workbook(io.BytesIO(data)).active.values][1:]


SPEECH_IN = {
    ".docx": _word_speech,
    ".xlsx": _excel_speech,
    ".json": lambda data: [turn["text"] for turn in json.loads(data)["turns"]],
}


@pytest.mark.parametrize("extension", SPEECH_IN)
def test_word_excel_and_json_have_every_word_in_order(extension):
    for seed in range(15):
        transcript = edited(seed, PLAIN + AWKWARD)
        found = " ".join(SPEECH_IN[extension](to_bytes(transcript, extension)))
        assert found.split() == [word for _, word in spoken(transcript)]


@pytest.mark.parametrize("extension", [".txt", ".md"])
def test_text_and_markdown_have_every_word_in_order_among_the_labels(extension):
    for seed in range(50):
        transcript = edited(seed, PLAIN + AWKWARD)
        text = to_bytes(transcript, extension).decode()
        found = iter((re.sub(r"\\(.)", r"\1", text) if extension == ".md" else text).split())
        assert all(word in found for _, word in spoken(transcript))
