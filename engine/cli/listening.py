"""What `transcribe` and `restore` share: a recogniser by its name, and a recording as a project."""

from dataclasses import replace
from pathlib import Path

from engine.audio.catalogue import RECOGNISERS
from engine.audio.hearings import Listener
from engine.audio.turns import TurnBuilder
from engine.cli.downloading import fetch, progress_bar
from engine.cli.exporting import say
from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.storage.atomic import blaming
from engine.transcript.languages import languages_of

MODELS = f"{', '.join(RECOGNISERS)}, or a folder with a Whisper model"


def listener_for(option: str, model: str, device: str, glossary: tuple[str, ...]) -> Listener:
    if model not in RECOGNISERS and not Path(model).is_dir():
        raise StetError(f"{option} {model}: neither a folder nor one of {', '.join(RECOGNISERS)}")
    return Listener(model, device, glossary, fetch, say)


def transcribed(
    audio: Path, listener: Listener, language: str | None, done: TurnBuilder | None = None
) -> Project:
    """If it is stopped, `done` has the turns so far."""
    from engine.audio.decoding import probe

    recording, done = probe(audio), done or TurnBuilder()
    with progress_bar("Transcribing") as report:
        for phrase in listener.phrases(recording, language, report):
            done.add(phrase)
    return Project(done.transcript, done.transcript, audio, hearing=listener.hearing)


def listened(project: Project, audio: Path, listener: Listener) -> Project:
    """With a hearing of the recording, which also times the words if they have no times."""
    from engine.audio.decoding import probe
    from engine.audio.heard_times import lacks_word_times, timed_by_hearing

    recording, transcript = probe(audio), project.transcript
    with progress_bar("Listening") as report:
        hearing = listener.hear(recording, languages_of(transcript).used[0], report, project.hearing)
    with blaming(audio):
        timed = timed_by_hearing(transcript, hearing.words)
    return replace(
        project,
        transcript=timed if lacks_word_times(transcript) else transcript,
        audio=audio,
        hearing=hearing,
    )
