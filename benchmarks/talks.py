"""Talks of several voices, mixed from LibriSpeech's readers, in which each word's speaker is known."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import butter, fftconvolve, sosfilt

from engine.audio.asr.transcriber import Transcriber
from engine.audio.asr.turns import AsrWord, TurnBuilder, group_into_phrases
from engine.audio.decoding import RATE, Samples, probe, stream_mono
from engine.cli.running import run_steps_with_progress, transcriber_for
from engine.formats.projects.project import Project, load_project, save_project
from engine.transcript.model import Transcript
from engine.workflow.recognition import transcription_steps
from engine.workflow.steps import Plan

_BREATH = 0.12
"""The shortest pause, in seconds, at which a reader's speech is cut."""


@dataclass(frozen=True)
class Clip:
    """A few words of one reader, timed from the start of their sound."""

    samples: Samples
    words: list[AsrWord]


@dataclass(frozen=True)
class Talk:
    samples: Samples
    transcript: Transcript
    """In turns as Transcribe makes them, with no speakers."""
    speakers: list[str]
    """Of each word."""


def transcribed(audio: Path, work: Path, language: str = "en") -> Transcript:
    """By Parakeet. The project is kept in `work`, since transcribing takes far longer than all else."""
    path = work / f"{audio.stem}.stet"
    if not path.exists():
        steps = transcription_steps(Plan(_transcriber(), language))
        save_project(run_steps_with_progress(steps, Project.of_recording(audio)), path)
    return load_project(path)[0].transcript


@cache
def _transcriber() -> Transcriber:
    return transcriber_for("cpu")


def spoken(transcript: Transcript) -> list[AsrWord]:
    return [
        AsrWord(f" {block.text[word.start : word.end]}", word.begins, word.ends)
        for turn in transcript.turns
        for block in turn.blocks
        for word in block.words
    ]


def readers(corpora: Path, work: Path) -> dict[str, list[Clip]]:
    """All that each reads, in order, cut at every breath."""
    found = {}
    paths = sorted((corpora / "voices" / "librispeech").glob("*.opus"))
    for reader, own in groupby(paths, lambda path: path.name.split("-")[0]):
        samples = np.concatenate([block for path in own for block in stream_mono(probe(path))])
        soundfile.write(audio := work / f"reader-{reader}.wav", samples, RATE)
        found[reader] = _clips(samples, spoken(transcribed(audio, work)))
    return found


def _clips(samples: Samples, words: list[AsrWord]) -> list[Clip]:
    clips, first = [], 0
    for after in range(1, len(words) + 1):
        pause = words[after].begins - words[after - 1].ends if after < len(words) else 1.0
        if pause >= _BREATH:
            begins = max(words[first].begins - _BREATH / 2, 0)
            ends = words[after - 1].ends + min(pause - _BREATH / 2, 0.3)
            sound = samples[round(begins * RATE) : round(ends * RATE)]
            clips.append(Clip(sound, _later(words[first:after], -begins)))
            first = after
    return clips


def mix(clips: dict[str, list[Clip]], voices: int, seed: int, *, in_one_room: bool) -> Talk:
    """Up to two and a half minutes, in which nothing is said twice.

    Each reader has a microphone of their own, which helps to tell them apart. `in_one_room` takes that help
    away, with one echo, noise and band for all, and has shorter turns that sometimes overlap.
    """
    random = np.random.default_rng([voices, seed, in_one_room])
    left = {name: clips[name][random.integers(4) :] for name in random.permutation(list(clips))[:voices]}
    order, samples, at = list(left), np.zeros(200 * RATE, np.float32), 0.5
    words, speakers = list[AsrWord](), list[str]()
    while at < 150 and (
        order or (able := [name for name in left if left[name] and (name != speakers[-1] or voices == 1)])
    ):
        name = order.pop() if order else able[random.integers(len(able))]
        is_first = name not in speakers
        until = at + (random.exponential(4) + 3 * is_first if in_one_room else random.uniform(2, 14))
        gain = 10 ** random.uniform(-0.2, 0.2) * 0.05 / np.concatenate([c.samples for c in clips[name]]).std()
        while left[name] and at < min(until, 175):
            clip, start = left[name].pop(0), round(at * RATE)
            samples[start : start + len(clip.samples)] += gain * clip.samples
            words += _later(clip.words, at)
            speakers += [name] * len(clip.words)
            at += len(clip.samples) / RATE
        # Most turns close a sentence, though a recogniser misses some.
        if random.random() < 0.85 and words[-1].text[-1] not in ".?!":
            words[-1] = AsrWord(words[-1].text.rstrip(",;:") + ".", words[-1].begins, words[-1].ends)
        at += random.uniform(-0.3, 0.6) if in_one_room else random.uniform(0.1, 0.8)
    samples = samples[: round((at + 1) * RATE)]
    return Talk(_in_a_room(samples, random) if in_one_room else samples, _in_turns(words), speakers)


def _in_a_room(samples: Samples, random: np.random.Generator) -> Samples:
    echo = random.normal(size=RATE // 2) * 10 ** (-3 * np.arange(RATE // 2) / RATE / random.uniform(0.2, 0.5))
    echo *= 0.5 / np.linalg.norm(echo)
    echo[0] = 1
    heard = fftconvolve(samples, echo)[: len(samples)]
    hum = sosfilt(butter(1, 500, fs=RATE, output="sos"), random.normal(size=len(samples)))
    heard += hum / hum.std() * heard.std() * 10 ** (-random.uniform(15, 30) / 20)
    band = butter(4, (random.uniform(80, 300), random.uniform(3400, 7000)), "band", fs=RATE, output="sos")
    return sosfilt(band, heard).astype(np.float32)


def _in_turns(words: list[AsrWord]) -> Transcript:
    builder = TurnBuilder()
    for phrase in group_into_phrases(words, None):
        builder.add(phrase)
    return Transcript(tuple(builder.turns))


def _later(words: list[AsrWord], by: float) -> list[AsrWord]:
    return [AsrWord(word.text, word.begins + by, word.ends + by) for word in words]
