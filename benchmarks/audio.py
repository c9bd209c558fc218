"""Accuracy, speed and memory of alignment, transcription and the waveform.

    python -m benchmarks.audio align RECORDING REFERENCE...
    python -m benchmarks.audio transcribe RECORDING REFERENCE... [--model base] [--compare]
    python -m benchmarks.audio long RECORDING REFERENCE...

A REFERENCE is a transcript of the recording with word times, or the AMI files of one meeting. Speeds are
the recording's length over the CPU time, without loading; set OMP_NUM_THREADS=1 to compare them.
"""

import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

import numpy as np
import soundfile
import typer
from rapidfuzz.distance import Levenshtein

from engine.audio.alignment import forced
from engine.audio.alignment.emissions import emissions
from engine.audio.asr import transcription
from engine.audio.asr.transcriber import Transcriber
from engine.audio.asr.whisper import Whisper
from engine.audio.asr.whisper_conversion import converted
from engine.audio.catalogue import ALIGNER, DEFAULT_WHISPER, WHISPERS
from engine.audio.decoding import RATE, Recording, Samples, mono, probe
from engine.audio.vad import FRAMES_PER_SECOND
from engine.cli.running import fetch
from engine.formats.projects.project import Project
from engine.formats.reading import read_together
from engine.progress import ignore
from engine.text.spoken_forms import spoken
from engine.text.words import TOKEN
from engine.transcript.blocks import join, make_turn
from engine.transcript.model import Transcript
from engine.workflow.alignment import Align
from engine.workflow.steps import Plan, finished

T = TypeVar("T")
app = typer.Typer(add_completion=False, rich_markup_mode=None, help=__doc__)


@app.command()
def align(audio: Path, references: list[Path]) -> None:
    """How near to the reference's times the words of its bare text are placed."""
    recording = probe(audio)
    bare, starts = _reference(references, recording)
    import transformers.models.wav2vec2.modeling_wav2vec2  # noqa: F401  # So that it is not timed.

    fetch(ALIGNER)
    step = Align(Plan(Transcriber("base", "cpu")))
    result, seconds = _timed(lambda: finished([step], Project(bare, bare, audio)).transcript)
    print(f"{audio.name}: {_accuracy(result, starts)}; {recording.duration / seconds:.1f} times real time")


@app.command()
def transcribe(
    audio: Path, references: list[Path], model: str = DEFAULT_WHISPER, compare: bool = False
) -> None:
    """Word error rate and speed; with --compare, of transformers on the same weights too."""
    recording, folder = probe(audio), fetch(WHISPERS[model])
    wanted = _spoken_words(_text(_reference(references, recording)[0]))
    converted(folder)
    for load in (_ctranslate2, _transformers)[: 1 + compare]:
        print(f"{model}, {load.__name__[1:]}: {_fresh(_score, load, folder, recording, wanted)}", flush=True)


@app.command()
def long(audio: Path, references: list[Path]) -> None:
    """The recording over and over: the alignment of an hour, and three hours in the window."""
    recording = probe(audio)
    bare, starts = _reference(references, recording)
    print(_fresh(_hour, bare, starts, emissions(recording, fetch(ALIGNER), "cpu", ignore)), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.wav")
        with soundfile.SoundFile(path, "w", RATE, 1) as file:
            sound = np.concatenate(list(mono(recording)))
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


def _hour(bare: Transcript, starts: list[list[float]], letters: Samples) -> str:
    """The model hears 18 seconds at a time, so only the fitting of words to its output grows with length."""
    length = len(letters) / FRAMES_PER_SECOND
    copies = int(3600 / length) + 1
    before = _memory("RSS")
    whole = replace(bare, turns=bare.turns * copies)
    result, seconds = _timed(lambda: forced.timed(whole, np.tile(letters, (copies, 1))))
    moved = [[start + copy * length for start in turn] for copy in range(copies) for turn in starts]
    return f"Fitting an hour: {seconds:.1f} s, {_memory('HWM') - before:.0f} MB; {_accuracy(result, moved)}"


def _in_the_window(path: Path) -> str:
    """Opening it, drawing all of the waveform, and playing from the middle."""
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "STET_RECOVERY_DIR": str(path.parent)}
    from PySide6.QtCore import QEventLoop, QTimer

    from editor.main import application
    from editor.shell.settings import Settings
    from editor.window import MainWindow

    def until(condition: Callable[[], bool]) -> None:
        while not condition():
            loop = QEventLoop()
            QTimer.singleShot(100, loop.quit)
            loop.exec()

    qt = application()
    window = MainWindow(Settings(path.parent))
    window.show()
    qt.processEvents()
    before, audio = _memory("RSS"), window.recordings
    window.files.open_paths([path])
    _, seconds = _timed(lambda: until(lambda: audio.bar is not None and audio.bar.envelope.jobs.idle))
    window.player.play(5400, 5402)
    until(lambda: not window.player.playing)
    window.close()
    return f"Three hours in the window: {seconds:.1f} s, {_memory('HWM') - before:.0f} MB"


def _ctranslate2(folder: Path, recording: Recording) -> Callable[[], str]:
    whisper = Whisper(folder, "cpu")

    def run() -> str:
        phrases = transcription.transcribe(recording, whisper, "en")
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
        sound = np.concatenate(list(mono(recording)))
        inputs = extractor(
            sound, sampling_rate=RATE, truncation=False, return_attention_mask=True, return_tensors="pt"
        )
        tokens = model.generate(**inputs, language="en", num_beams=5, return_timestamps=True)[0].tolist()
        return str(tokenizer.decode([t for t in tokens if t < tokenizer.token_to_id("<|endoftext|>")]))

    return run


def _reference(paths: list[Path], recording: Recording) -> tuple[Transcript, list[list[float]]]:
    """The words that begin within the recording, with no times, and apart from them the start of each."""
    turns, starts = [], []
    for turn in read_together(paths).turns:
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
    return [part for word in text.split() for part in spoken(word)]


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def _memory(kind: str) -> float:
    """In MB, on Linux: RSS now, or HWM at the peak. `getrusage` would count the parent's peak."""
    return int(Path("/proc/self/status").read_text().partition(f"Vm{kind}:")[2].split()[0]) / 1024


if __name__ == "__main__":
    app()
