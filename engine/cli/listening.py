"""What `transcribe` and `restore` share: a recogniser by its name, and a recording as a project."""

from dataclasses import replace
from pathlib import Path

from engine.audio.asr.transcriber import Transcriber
from engine.audio.asr.turns import TurnBuilder
from engine.audio.catalogue import RECOGNISERS
from engine.cli.downloading import fetch, progress_bar
from engine.cli.exporting import say
from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.storage.atomic import blaming
from engine.transcript.languages import languages_of

MODELS = f"{', '.join(RECOGNISERS)}, or a folder with a Whisper model"


def transcriber_for(option: str, model: str, device: str, glossary: tuple[str, ...]) -> Transcriber:
    if model not in RECOGNISERS and not Path(model).is_dir():
        raise StetError(f"{option} {model}: neither a folder nor one of {', '.join(RECOGNISERS)}")
    return Transcriber(model, device, glossary, fetch, say)


def transcribed(
    audio: Path, transcriber: Transcriber, language: str | None, done: TurnBuilder | None = None
) -> Project:
    """If it is stopped, `done` has the turns so far."""
    from engine.audio.decoding import probe

    recording, done = probe(audio), done or TurnBuilder()
    with progress_bar("Transcribing") as report:
        for phrase in transcriber.phrases(recording, language, report):
            done.add(phrase)
    return Project(done.transcript, done.transcript, audio, asr_result=transcriber.asr_result)


def listened(project: Project, audio: Path, transcriber: Transcriber) -> Project:
    """With a hearing of the recording, which also times the words if they have no times."""
    from engine.audio.alignment.from_asr import lacks_word_times, timed_from_asr
    from engine.audio.decoding import probe

    recording, transcript = probe(audio), project.transcript
    with progress_bar("Listening") as report:
        asr_result = transcriber.hear(recording, languages_of(transcript).used[0], report, project.asr_result)
    with blaming(audio):
        timed = timed_from_asr(transcript, asr_result.words)
    return replace(
        project,
        transcript=timed if lacks_word_times(transcript) else transcript,
        audio=audio,
        asr_result=asr_result,
    )
