"""Speechmatics, Gladia, ElevenLabs, OpenAI, Soniox and Watson, in the layouts that their makers document."""

import json

import pytest

from engine.formats.reading import read_pasted
from tests.engine.formats.readers.opened import opened, refusal, turns, words


def lines(*messages, form="{}\n"):
    return "".join(form.format(json.dumps(message)) for message in messages)


def confidences(transcript):
    return [word.confidence for turn in transcript.turns for block in turn.blocks for word in block.words]


def result(content, at, kind="word", speaker="UU", **more):
    best = {"content": content, "confidence": 0.5, "speaker": speaker}
    return {"type": kind, "start_time": at, "end_time": at + 0.5, "alternatives": [best], **more}


def mark(content, side):
    return result(content, 0, "punctuation", attaches_to=side)


def job(*results):
    return {"format": "2.9", "metadata": {"transcription_config": {"language": "en"}}, "results": results}


def test_speechmatics_marks_attach_where_they_say():
    transcript = opened(
        job(
            *(result("Oye", 1), mark(",", "previous"), mark("¿", "next"), result("ex", 2)),
            *(mark("-", "both"), result("marino", 3), mark("?", "previous")),
        )
    )
    assert turns(transcript) == [(None, 1, "Oye, ¿ex-marino?")]
    assert words(transcript) == [("Oye,", 1, 1.5), ("¿ex-marino?", 2, 3.5)]
    assert confidences(transcript) == [0.5, 0.5]


def test_a_speechmatics_entity_is_read_once_in_its_written_form():
    spoken = [result("third", 2), result("of", 3), result("May", 4)]
    forms = {"spoken_form": spoken, "written_form": [result("3", 2), result("May", 4)]}
    transcript = opened(job(result("By", 1), result("3 May", 2, "entity", **forms)))
    assert words(transcript) == [("By", 1, 1.5), ("3", 2, 2.5), ("May", 4, 4.5)]


def test_speechmatics_channels_are_speakers_in_the_order_of_time():
    said = [("Ahoy", 1, "Skipper"), ("Good", 9, "Skipper"), ("Here", 5, "Harbour")]
    found = opened(job(*(result(text, at, channel=name) for text, at, name in said)))
    assert turns(found) == [("Skipper", 1, "Ahoy"), ("Harbour", 5, "Here"), ("Skipper", 9, "Good")]


def test_a_live_speechmatics_session_loses_its_drafts_and_keeps_its_changes_of_speaker():
    stream = lines(
        {"message": "RecognitionStarted"},
        {"message": "AddPartialTranscript", "results": [result("Red", 1)]},
        {"message": "AddTranscript", "results": [result("Ready", 1)]},
        {"message": "AddTranscript", "results": [mark("?", "previous"), {"type": "speaker_change"}]},
        {"message": "AddTranscript", "results": [result("No", 2)]},
    )
    assert turns(opened(stream)) == [(None, 1, "Ready?"), (None, 2, "No")]


def test_a_silent_recording_is_said_to_have_no_speech():
    assert refusal(job()) == "there is no speech in it"


def utterance(text, at, **more):
    timed = [
        {"word": f" {word}", "start": at + n, "end": at + n + 1, "confidence": 0.7}
        for n, word in enumerate(text.split())
    ]
    return {"text": text, "start": at, "end": timed[-1]["end"], "channel": 0, "words": timed, **more}


SAID = [utterance("Cast off.", 1, speaker=0), utterance("Aye.", 4, speaker=1)]
WHOLE = {"transcription": {"full_transcript": "Cast off. Aye.", "utterances": SAID}}
LIVE = [{"type": "transcript", "data": {"is_final": True, "utterance": each}} for each in SAID]
DRAFT = {"type": "transcript", "data": {"is_final": False, "utterance": utterance("Cast", 1)}}


@pytest.mark.parametrize(
    "content",
    [
        lines(
            {"status": "done", "result": {**WHOLE, "translation": {"results": [{"utterances": SAID * 2}]}}}
        ),
        lines({"event": "transcription.success", "payload": WHOLE}),
        lines(WHOLE),
        lines(DRAFT, *LIVE),
        lines(DRAFT, *LIVE, {"type": "post_final_transcript", "data": WHOLE}),
    ],
)
def test_gladia_gives_speakers_word_times_and_confidences(content):
    found = read_pasted(content)
    assert found.kind == "Gladia JSON"
    assert turns(found.transcript) == [("Speaker 0", 1, "Cast off."), ("Speaker 1", 4, "Aye.")]
    assert words(found.transcript) == [("Cast", 1, 2), ("off.", 2, 3), ("Aye.", 4, 5)]
    assert confidences(found.transcript) == [0.7] * 3


def channel(index, *timed, logprob=-0.5):
    items = []
    for text, at in timed:
        shared = {"start": at, "end": at + 0.5, "speaker_id": f"speaker_{index}", "logprob": logprob}
        items += [{"text": text, "type": "word", **shared}, {"text": " ", "type": "spacing", **shared}]
    return {"language_code": "en", "language_probability": 1, "channel_index": index, "words": items}


def test_the_channels_of_elevenlabs_are_merged_by_time():
    found = opened({"transcripts": [channel(0, ("Ready?", 1), ("Why?", 5)), channel(1, ("No.", 3))]})
    assert turns(found) == [("speaker_0", 1, "Ready?"), ("speaker_1", 3, "No."), ("speaker_0", 5, "Why?")]
    assert confidences(found) == [0.607] * 3


def test_words_that_elevenlabs_did_not_rate_have_no_confidence():
    webhook = {"data": {"transcription": channel(0, ("Cast", 1), ("off.", 2), logprob=0.0)}}
    assert confidences(opened(webhook)) == [None, None]


EVENTS = [
    {"type": "transcript.text.delta", "delta": "Ready?", "segment_id": "a"},
    {"type": "transcript.text.segment", "id": "a", "start": 1, "end": 2, "text": "Ready?", "speaker": "A"},
    {"type": "transcript.text.delta", "delta": " No.", "segment_id": "b"},
    {"type": "transcript.text.segment", "id": "b", "start": 3, "end": 4, "text": "No.", "speaker": "B"},
    {"type": "transcript.text.done", "text": "Ready? No."},
]


@pytest.mark.parametrize(
    "content",
    [
        lines(*EVENTS),
        lines(*EVENTS[1::2], EVENTS[-1]),
        lines(*EVENTS, form="data: {}\n\n") + "data: [DONE]\n",
    ],
)
def test_openais_stream_is_read_once(content):
    assert turns(opened(content)) == [("Speaker A", 1, "Ready?"), ("Speaker B", 3, "No.")]


def test_openais_stream_keeps_the_words_that_are_in_no_segment():
    assert turns(opened(lines(*EVENTS[:3]))) == [("Speaker A", 1, "Ready?"), (None, None, "No.")]
    assert turns(opened(lines(*EVENTS[::2]))) == [(None, None, "Ready? No.")]


def test_the_export_of_elevenlabs_gives_its_speakers_names():
    timed = [{"text": "Aye.", "start_time": 1, "end_time": 2}, {"text": " ", "start_time": 2, "end_time": 2}]
    said = {**timed[0], "speaker": {"id": "speaker_0", "name": "Ola"}, "words": timed}
    found = opened({"language_code": "eng", "segments": [said]})
    assert (turns(found), words(found)) == ([("Ola", 1, "Aye.")], [("Aye.", 1, 2)])


def test_the_pieces_of_soniox_become_words_without_drafts_or_translations():
    def token(text, at, speaker="1", **more):
        return {"text": text, "start_ms": at * 1000, "end_ms": at * 1000 + 500, "speaker": speaker, **more}

    translated = {"text": " Bereit?", "translation_status": "translation"}
    stream = lines(
        {"tokens": [token("Rea", 1), token("l", 2, is_final=False)]},
        {"tokens": [token("dy?", 2), translated, token("<end>", 3), token("No.", 4, "2")]},
    )
    assert turns(opened(stream)) == [("Speaker 1", 1, "Ready?"), ("Speaker 2", 4, "No.")]


def test_watsons_speakers_are_joined_to_its_words_by_time():
    best = {
        "transcript": "ready no ",
        "timestamps": [["ready", 1, 2], ["no", 3, 4]],
        "word_confidence": [["ready", 0.9], ["no", 0.4]],
    }
    labels = [{"from": 1, "to": 2, "speaker": 0}, {"from": 3, "to": 4, "speaker": 1}]
    found = opened({"results": [{"final": True, "alternatives": [best]}], "speaker_labels": labels})
    assert turns(found) == [("Speaker 0", 1, "ready"), ("Speaker 1", 3, "no")]
    assert confidences(found) == [0.9, 0.4]
