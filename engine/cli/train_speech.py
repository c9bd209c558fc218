"""`stet train speech`: fits the model of misheard words, by comparing ASR with human transcripts."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from engine.audio.asr.transcriber import Transcriber
from engine.audio.catalogue import PARAKEET, PARAKEET_LANGUAGES, RECOGNISERS
from engine.cli.exporting import say
from engine.cli.running import find_or_download_model, run_steps_with_progress, transcriber_for
from engine.errors import StetError
from engine.formats.projects.project import Project, load_project, save_project
from engine.text.records import ENGLISH, conventions_of
from engine.training.speech import RecordingTranscripts, RiskExamples, fit_risk, write_token_frequencies
from engine.workflow.recognition import transcription_steps
from engine.workflow.steps import Plan

_OTHER_RECOGNISER = "base"
_EXCLUDED_PREFIXES = ("osce-", "de-roleplay-3")
"""Prefixes of the recordings that are not used.

The "osce-" ones are acted and would outweigh the natural speech. In "de-roleplay-3", two voices talk at once.
"""


class _Turn(msgspec.Struct):
    text: str


class _Reference(msgspec.Struct):
    language: str
    turns: list[_Turn]


def train_speech(corpora: Path, output: Path, device: str) -> None:
    recordings = list(load_or_make_transcripts(corpora, output, device))
    if not any(heard.whisper for heard in recordings):
        raise StetError(f"{corpora / 'recordings'}: it has no English NAME.opus with its NAME.json")
    fit_risk([RiskExamples(heard) for heard in recordings]).save(output)
    write_token_frequencies(find_or_download_model(RECOGNISERS[PARAKEET]), output)
    say(f"the two files in {output} take the place of those in resources/speech")


def load_or_make_transcripts(corpora: Path, folder: Path, device: str) -> Iterator[RecordingTranscripts]:
    """Yields each recording's human and ASR transcripts. ASR is cached as `folder`/MODEL/NAME.stet."""
    parakeet, whisper = (transcriber_for(device, model) for model in (PARAKEET, _OTHER_RECOGNISER))
    for path in sorted((corpora / "recordings").glob("*.opus")):
        if path.name.startswith(_EXCLUDED_PREFIXES):
            continue
        reference = _read_reference(path.with_suffix(".json"))
        if (code := reference.language) in PARAKEET_LANGUAGES:
            by_parakeet = _load_or_transcribe_project(parakeet, path, code, folder)
            by_whisper = (
                _load_or_transcribe_project(whisper, path, code, folder) if code == ENGLISH.code else None
            )
            yield RecordingTranscripts(
                path.stem,
                conventions_of(code),
                tuple(it.text for it in reference.turns),
                by_parakeet,
                by_whisper,
            )


def _read_reference(path: Path) -> _Reference:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Reference)
    except (OSError, msgspec.DecodeError) as error:
        raise StetError(f"{path}: not a transcript with a language and turns ({error})") from error


def _load_or_transcribe_project(
    transcriber: Transcriber, recording: Path, language: str, folder: Path
) -> Project:
    path = folder / transcriber.model / f"{recording.stem}.stet"
    if not path.exists():
        project = run_steps_with_progress(
            transcription_steps(Plan(transcriber, language)), Project.of_recording(recording)
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        save_project(project, path)
    return load_project(path)[0]
