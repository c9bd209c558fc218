"""Recordings made for tests: tones, and pieces of the sample's synthesised interview."""

import re
from dataclasses import replace
from functools import cache

import av
import numpy as np
import soundfile

from engine.audio.catalogue import SEGMENTATION
from engine.audio.decoding import RATE, probe, stream_mono
from engine.audio.diarization.embedding import embed_speakers
from engine.audio.diarization.encoders import CamPlusPlus
from engine.formats.reading import read
from engine.models.hub import download
from engine.transcript.blocks import join
from engine.transcript.model import Transcript
from engine.transcript.turn_boundaries import concatenate_turns
from resources import resource
from tests.voice_model import voice_model


def tone(seconds, pitch=440, rate=RATE):
    return (0.5 * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def silence(seconds, rate=RATE):
    return np.zeros(round(seconds * rate), np.float32)


def pitch_of(samples, rate=RATE):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def wav(path, *channels):
    soundfile.write(path, np.stack(channels, axis=1), RATE)
    return path


def encoded(path, codec, samples, rate, *, picture=None):
    """A file with a track of sound, of pictures or of both."""
    with av.open(str(path), "w") as container:
        video = picture and container.add_stream(picture, rate=10, width=32, height=32)
        if codec:
            sound = container.add_stream(codec, rate=rate, layout="mono", bit_rate=64_000)
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.sample_rate, frame.pts = rate, 0
            container.mux([*sound.encode(frame), *sound.encode(None)])
        if video:
            for _ in range(len(samples) * 10 // rate):
                container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
            container.mux(video.encode(None))
    return path


@cache
def interview():
    return np.concatenate(list(stream_mono(probe(resource("sample", "interview.opus")))))


@cache
def lines():
    """Each cue's text and times. A cue begins and ends where its synthesised sound does."""
    found = []
    for turn in read(resource("sample", "interview.vtt")).turns:
        cues = join(turn.blocks).cues
        for cue, end in zip(cues, [*(cue.start for cue in cues[1:]), None], strict=True):
            found.append((turn.text[cue.start : end].strip(), cue.begins, cue.ends))
    return found


def line(number):
    _, begins, ends = lines()[number]
    return interview()[round(begins * RATE) : round(ends * RATE)]


def speech(*numbers, pause=0.5):
    """These lines of the interview, each after a pause; and the second at which each begins."""
    parts = [part for number in numbers for part in (silence(pause), line(number))]
    starts = np.cumsum([len(part) for part in parts])[::2] / RATE
    return np.concatenate([*parts, silence(0.5)]), starts.tolist()


def said(*numbers):
    return " ".join(lines()[number][0] for number in numbers)


def bare(text):
    return re.sub(r"[^a-z0-9 ]", "", text.lower()).split()


@cache
def interview_turns():
    """As its subtitles have them, with the speakers Nora and Sam."""
    return read(resource("sample", "interview.vtt")).turns


def unlabelled():
    """The interview as one turn, with its cues and no speaker."""
    return Transcript((replace(concatenate_turns(interview_turns()), speaker=None),))


def word_speakers(transcript):
    return [turn.speaker for turn in transcript.turns for _ in turn.text.split()]


def nora_and_sam(first="Nora", second="Sam"):
    """Who says each word of the interview."""
    return [{"Nora": first, "Sam": second}[name] for name in word_speakers(Transcript(interview_turns()))]


def share_alike(first, second):
    return np.mean([a == b for a, b in zip(first, second, strict=True)])


@cache
def voice_encoder():
    return CamPlusPlus(voice_model())


@cache
def interview_voices():
    return embed_speakers(
        probe(resource("sample", "interview.opus")), download(SEGMENTATION), voice_encoder()
    )
