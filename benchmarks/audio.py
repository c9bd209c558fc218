"""Accuracy, speed and memory of alignment, transcription and the waveform.

    python -m benchmarks.audio align RECORDING REFERENCE... [--model parakeet]
    python -m benchmarks.audio speech PROJECT...
    python -m benchmarks.audio transcribe RECORDING REFERENCE... [--model base] [--compare]
    python -m benchmarks.audio long RECORDING

A REFERENCE is a transcript of the recording with word times, or the AMI files of one meeting. Speeds are
the recording's length over the CPU time, without loading; set OMP_NUM_THREADS=1 to compare them.
"""

import os
import tempfile
import time
from bisect import bisect_left
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

import numpy as np
import soundfile
import typer
from rapidfuzz.distance import Levenshtein

from engine.audio.asr import transcription
from engine.audio.asr.whisper import Whisper
from engine.audio.asr.whisper_conversion import ctranslate2_folder
from engine.audio.catalogue import PARAKEET, SEGMENTATION, WHISPERS
from engine.audio.decoding import RATE, Recording, probe, stream_mono
from engine.audio.vad import SpeechDetector
from engine.cli.running import find_or_download_model, run_steps_with_progress, transcriber_for
from engine.formats.projects.project import Project, load_project
from engine.formats.reading import read_transcript_from_files
from engine.restore.decode.missing_speech import speech_checks
from engine.text.alignment import align as align_words
from engine.text.spoken_forms import spell_out
from engine.text.words import TOKEN, letters_of
from engine.transcript.asr_alignment import text_words
from engine.transcript.blocks import join, make_turn
from engine.transcript.model import Transcript
from engine.workflow.alignment import Align
from engine.workflow.steps import Plan

T = TypeVar("T")
app = typer.Typer(add_completion=False, rich_markup_mode=None, help=__doc__)


@app.command()
def align(audio: Path, references: list[Path], model: str = PARAKEET) -> None:
    """How near to the reference's times the words of its bare text are placed."""
    bare, starts = _reference(references, probe(audio))
    result = run_steps_with_progress([Align(Plan(transcriber_for("cpu", model)))], Project(bare, bare, audio))
    print(f"{audio.name}: {_accuracy(result.transcript, starts)}")


@app.command()
def speech(projects: list[Path]) -> None:
    """Checks for missing speech in transcriptions, against the JSON transcript beside each recording."""
    right = checks = in_references = words = 0
    for project in (load_project(path)[0] for path in projects):
        assert project.audio and project.asr_result
        reference = read_transcript_from_files([project.audio.with_suffix(".json")])
        own, said = list(text_words(project.transcript)), list(text_words(reference))
        stretches = align_words(*([letters_of(word.text) for word in side] for side in (own, said)))
        holes = [stretch.first for stretch in stretches if len(stretch.second) > len(stretch.first)]
        for turn, check in speech_checks(project.transcript, project.asr_result):
            index = bisect_left(own, (turn, check.start), key=lambda word: word[:2])
            right += any(hole.start - 1 <= index <= hole.stop + 1 for hole in holes)
            checks += 1
        in_references += len(list(speech_checks(reference, project.asr_result)))
        words += len(said)
    print(f"{right} of {checks} checks are right; the person's {words} words get {in_references}")


@app.command()
def transcribe(audio: Path, references: list[Path], model: str = "base", compare: bool = False) -> None:
    """Word error rate and speed; with --compare, of transformers on the same weights too."""
    recording, folder = probe(audio), find_or_download_model(WHISPERS[model])
    wanted = _spoken_words(_text(_reference(references, recording)[0]))
    ctranslate2_folder(folder)
    for load in (_ctranslate2, _transformers)[: 1 + compare]:
        print(f"{model}, {load.__name__[1:]}: {_fresh(_score, load, folder, recording, wanted)}", flush=True)


@app.command()
def long(audio: Path) -> None:
    """The recording over and over, as three hours in the window."""
    recording = probe(audio)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.wav")
        with soundfile.SoundFile(path, "w", RATE, 1) as file:
            sound = np.concatenate(list(stream_mono(recording)))
            while file.frames < 3 * 3600 * RATE:
                file.write(sound)
        print(_fresh(_in_the_window, path))


def _fresh(work: Callable[..., str], *arguments: object) -> str:
    """In a process of its own, so that the peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def _score(
    load: Callable[[Path, Recording], Callable[[], str]],
    folder: Path,
    recording: Recording,
    wanted: list[str],
) -> str:
    text, seconds = _timed(load(folder, recording))
    rate = Levenshtein.distance(wanted, _spoken_words(text)) / len(wanted)
    speed = recording.duration / seconds
    return f"WER {rate:.1%} of {len(wanted)} words; {speed:.1f} times real time; peak {_memory('HWM'):.0f} MB"


def _in_the_window(path: Path) -> str:
    """Opening it, drawing all of the waveform, and playing from the middle."""
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "STET_RECOVERY_DIR": str(path.parent)}
    from PySide6.QtCore import QEventLoop, QTimer

    from editor.main import make_application
    from editor.shell.settings import Settings
    from editor.window import MainWindow

    def until(condition: Callable[[], bool]) -> None:
        while not condition():
            loop = QEventLoop()
            QTimer.singleShot(100, loop.quit)
            loop.exec()

    qt = make_application()
    window = MainWindow(Settings(path.parent))
    window.show()
    qt.processEvents()
    before, audio = _memory("RSS"), window.recordings
    window.files.open_paths([path])
    _, seconds = _timed(lambda: until(lambda: audio.bar is not None and audio.bar.envelope.jobs.is_idle))
    window.player.play(5400, 5402)
    until(lambda: not window.player.playing)
    window.close()
    return f"Three hours in the window: {seconds:.1f} s, {_memory('HWM') - before:.0f} MB"


def _ctranslate2(folder: Path, recording: Recording) -> Callable[[], str]:
    whisper = Whisper(folder, "cpu")

    def run() -> str:
        found = transcription.find_speech(recording, SpeechDetector(find_or_download_model(SEGMENTATION)))
        phrases = transcription.transcribe(recording, found, whisper, "en")
        return "".join(word.text for phrase in phrases for word in phrase.words)

    return run


def _transformers(folder: Path, recording: Recording) -> Callable[[], str]:
    """Its own long-form decoding, with the same five beams but without word times, which would slow it."""
    from tokenizers import Tokenizer
    from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

    model = WhisperForConditionalGeneration.from_pretrained(folder, use_safetensors=True, dtype="float32")
    extractor = WhisperFeatureExtractor(model.config.num_mel_bins)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def run() -> str:
        sound = np.concatenate(list(stream_mono(recording)))
        inputs = extractor(
            sound, sampling_rate=RATE, truncation=False, return_attention_mask=True, return_tensors="pt"
        )
        tokens = model.generate(**inputs, language="en", num_beams=5, return_timestamps=True)[0].tolist()
        return str(tokenizer.decode([t for t in tokens if t < tokenizer.token_to_id("<|endoftext|>")]))

    return run


def _reference(paths: list[Path], recording: Recording) -> tuple[Transcript, list[list[float]]]:
    """The words that begin within the recording, with no times, and apart from them the start of each."""
    turns, starts = [], []
    for turn in read_transcript_from_files(paths).turns:
        whole = join(turn.blocks)
        words = [
            (text, word.begins)
            for word in whole.words
            if word.begins < recording.duration and (text := whole.text[word.start : word.end])[0] != "["
        ]
        if words:
            turns.append(make_turn(" ".join(text for text, _ in words), turn.speaker))
            starts.append([begins for _, begins in words])
    return Transcript(tuple(turns)), starts


def _accuracy(result: Transcript, starts: list[list[float]]) -> str:
    """A word that was given no time counts as a miss."""
    errors = []
    for turn, wanted in zip(result.turns, starts, strict=True):
        found = {word.start: word.begins for word in join(turn.blocks).words}
        offsets = [match.start() for match in TOKEN.finditer(turn.text)]
        errors += [abs(found.get(at, np.inf) - begins) for at, begins in zip(offsets, wanted, strict=True)]
    near = np.mean(np.array(errors) <= 0.3)
    return f"{near:.1%} of {len(errors)} words start within 0.3 s, median error {np.median(errors):.2f} s"


def _text(transcript: Transcript) -> str:
    return " ".join(turn.text for turn in transcript.turns)


def _spoken_words(text: str) -> list[str]:
    return [part for word in text.split() for part in spell_out(word)]


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def _memory(kind: str) -> float:
    """In MB, on Linux: RSS now, or HWM at the peak. `getrusage` would count the parent's peak."""
    return int(Path("/proc/self/status").read_text().partition(f"Vm{kind}:")[2].split()[0]) / 1024


if __name__ == "__main__":
    app()
