"""What must hold for the subtitles of any transcript."""

import re

import regex

from engine.formats.writers.turns import one_line, strip_control_characters
from engine.formats.writing import to_bytes
from engine.transcript.view import render
from tests.engine.formats.readers.opened import opened

_TIMES = re.compile(r"^(\d+):(\d\d):(\d\d)[.,](\d{3}) --> (\d+):(\d\d):(\d\d)[.,](\d{3})$", re.MULTILINE)


def spoken(transcript):
    """Each word with its speaker, less the control characters that no export can hold."""
    texts = (
        (turn.speaker, "".join(render(block).text for block in turn.blocks)) for turn in transcript.turns
    )
    return [
        (one_line(speaker or ""), word)
        for speaker, text in texts
        for word in strip_control_characters(text).split()
    ]


def cue_times(data):
    """When each cue of a subtitle file begins and ends, in milliseconds."""

    def time(hours, minutes, seconds, milliseconds):
        return ((int(hours) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(milliseconds)

    return [(time(*fields[:4]), time(*fields[4:])) for fields in _TIMES.findall(data.decode())]


def assert_sound_subtitles(transcript, extension):
    data = to_bytes(transcript, extension)
    times = cue_times(data)
    assert len(times) == data.count(b"-->")
    assert all(begins < ends for begins, ends in times)
    assert times == sorted(times, key=lambda cue: (cue[0], -cue[1])), "WebVTT's order of cues is the file's"
    found, meant = spoken(opened(data)) if times else [], spoken(transcript)
    if any(regex.search(r"\p{Han}", word) for _, word in meant):  # Its cues end between characters.
        found, meant = _letters(found), _letters(meant)
    assert found == meant


def _letters(words):
    return [(speaker, letter) for speaker, word in words for letter in word]
