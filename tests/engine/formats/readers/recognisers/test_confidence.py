"""Each recogniser's confidence in a word reaches that word."""

import json

import pytest

from engine.formats.options import ExportOptions
from engine.formats.reading import open_bytes
from engine.formats.writing import to_bytes

SAID = (("we", 0, 1, 0.9), ("left", 1, 2, 0.25))


def listed(word, start, end, chance, scale=1, form=lambda time: time):
    return [
        {word: text, start: form(a * scale), end: form(b * scale), chance: sure} for text, a, b, sure in SAID
    ]


AMAZON = [
    {
        "type": "pronunciation",
        "start_time": f"{a}",
        "end_time": f"{b}",
        "alternatives": [{"content": text, "confidence": f"{sure}"}],
    }
    for text, a, b, sure in SAID
]
GOOGLE = listed("word", "startTime", "endTime", "confidence", form="{}s".format)
TOKENS = [
    {"text": f" {text}", "offsets": {"from": 1000 * a, "to": 1000 * b}, "p": sure}
    for text, a, b, sure in SAID
]
FILES = {
    "whisper": {
        "segments": [
            {"start": 0, "end": 2, "text": "We left.", "words": listed("word", "start", "end", "probability")}
        ]
    },
    "whisper.cpp": {
        "transcription": [{"text": " we left", "offsets": {"from": 0, "to": 2000}, "tokens": TOKENS}]
    },
    "vosk": {"text": "we left", "result": listed("word", "start", "end", "conf")},
    "assemblyai": {"audio_url": "", "words": listed("text", "start", "end", "confidence", 1000)},
    "deepgram": {
        "results": {"channels": [{"alternatives": [{"words": listed("word", "start", "end", "confidence")}]}]}
    },
    "rev": {
        "monologues": [
            {"elements": [it | {"type": "text"} for it in listed("value", "ts", "end_ts", "confidence")]}
        ]
    },
    "amazon": {"results": {"transcripts": [{"transcript": "we left"}], "items": AMAZON}},
    "google": {"results": [{"alternatives": [{"transcript": "we left", "words": GOOGLE}]}]},
    "azure": {
        "DisplayText": "We left.",
        "Offset": 0,
        "Duration": 2 * 10**7,
        "NBest": [
            {
                "Display": "We left.",
                "Words": [
                    {"Word": text, "Offset": a * 10**7, "Duration": 10**7, "Confidence": sure}
                    for text, a, _, sure in SAID
                ],
            }
        ],
    },
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_it_is_read_and_lasts_through_stets_json(content):
    opened = open_bytes(json.dumps(content).encode(), "a.json").transcript
    again = open_bytes(to_bytes(opened, ".json", ExportOptions()), "b.json").transcript
    for transcript in (opened, again):
        assert [word.confidence for word in transcript.turns[0].blocks[0].words] == [0.9, 0.25]
