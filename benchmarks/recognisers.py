"""The recognisers' word errors, speed and memory on real recordings.

    python -m benchmarks.recognisers CORPORA MODEL... [--only PREFIX] [--keep FOLDER]

A MODEL is one that `stet transcribe` takes, or `plain` for Parakeet in transformers in float32. FOLDER gets
MODEL/NAME.stet, which `benchmarks.listening` can use. Speeds are the recordings' length over the CPU time,
without loading; set OMP_NUM_THREADS=1 to compare them. docs/measurements/audio.md gives the method.
"""

import argparse
import json
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.audio import _memory
from engine.audio.asr.transcriber import Transcriber
from engine.audio.catalogue import PARAKEET, RECOGNISERS
from engine.audio.decoding import RATE, Recording, probe, stream_mono
from engine.cli.running import find_or_download_model, run_steps_with_progress
from engine.evaluation.tables import markdown_table
from engine.formats.projects.project import Project, save_project
from engine.text.records import conventions_of
from engine.text.variants import normalised_words
from engine.workflow.recognition import transcription_steps
from engine.workflow.steps import Plan

_OVERLAPPING = "de-roleplay-3"
"""Its two voices talk at once, so its words have no one order."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("models", nargs="+", choices=[*RECOGNISERS, "plain"])
    parser.add_argument("--only", nargs="+", default=[""])
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    paths = sorted((options.corpora / "recordings").glob("*.opus"))
    paths = [
        path for path in paths if path.name.startswith(tuple(options.only)) and path.stem != _OVERLAPPING
    ]
    rows = []
    for model in options.models:
        # In a process of its own, so that the peak of memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            rows += process.submit(measured, model, paths, options.keep).result()
    print(
        markdown_table([["Model", "Recording", "Words", "Word errors", "Times real time", "Peak MB"], *rows])
    )


def reference_of(path: Path) -> dict:
    return json.loads(path.with_suffix(".json").read_bytes())


def word_errors(text: str, reference: dict) -> tuple[int, int]:
    """How many there are, and the reference's words."""
    language = conventions_of(reference["language"])
    due = normalised_words(" ".join(turn["text"] for turn in reference["turns"]), language)
    return Levenshtein.distance(due, normalised_words(text, language)), len(due)


def measured(model: str, paths: list[Path], keep: Path | None) -> list[list[str]]:
    hear = _plain() if model == "plain" else _stet(model, keep)
    results = {}
    for path in paths:
        reference, recording = reference_of(path), probe(path)
        if reference["language"] == "en" or model != "plain":
            began = time.process_time()
            errors, words = word_errors(hear(recording, reference["language"]), reference)
            results[path.stem] = np.array([errors, words, recording.duration, time.process_time() - began])
    results["All"] = sum(results.values())
    return [
        [
            model,
            name,
            f"{words:.0f}",
            f"{errors / words:.1%}",
            f"{length / spent:.1f}",
            f"{_memory('HWM'):.0f}",
        ]
        for name, (errors, words, length, spent) in results.items()
    ]


def _stet(model: str, keep: Path | None) -> Callable[[Recording, str], str]:
    transcriber = Transcriber(model, "cpu", find_model_folder=find_or_download_model)
    # Recognising a second of silence waits until the model has loaded.
    transcriber.recogniser(model).recognise([np.zeros(RATE, np.float32)], "en")

    def hear(recording: Recording, language: str) -> str:
        steps = transcription_steps(Plan(transcriber, language))
        project = run_steps_with_progress(steps, Project.of_recording(recording.path))
        if keep:
            (keep / model).mkdir(parents=True, exist_ok=True)
            save_project(project, keep / model / f"{recording.path.stem}.stet")
        return " ".join(turn.text for turn in project.transcript.turns)

    return hear


def _plain() -> Callable[[Recording, str], str]:
    """The recording is cut into equal chunks of up to 30 seconds, since a long one takes too much memory."""
    from transformers import AutoProcessor, ParakeetForTDT

    hub = RECOGNISERS[PARAKEET]
    processor = AutoProcessor.from_pretrained(hub.repository, revision=hub.revision)
    model = ParakeetForTDT.from_pretrained(hub.repository, revision=hub.revision, dtype="float32")

    def hear(recording: Recording, _: str) -> str:
        sound = np.concatenate(list(stream_mono(recording)))
        chunks = np.array_split(sound, len(sound) // (30 * RATE) + 1)
        heard = (model.generate(**processor(chunk, sampling_rate=RATE)).sequences for chunk in chunks)
        return " ".join(processor.decode(tokens[0], skip_special_tokens=True) for tokens in heard)

    return hear


if __name__ == "__main__":
    main()
