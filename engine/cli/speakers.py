"""`stet speakers`: who says what in a transcript, from its recording."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from engine.audio.diarization.needs import needs_aligning, open_turns
from engine.cli import exporting, read_as
from engine.cli.align import Device, aligned
from engine.cli.downloading import fetch, progress_bar
from engine.cli.language import Language, in_language, parse_language
from engine.cli.studies import Anyway, NoStudy, gate_for_source, study_of
from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project
from engine.transcript.speaker_embeddings import MOST_SPEAKERS


def speakers(
    transcript: Annotated[
        Path, typer.Argument(readable=False, help="A transcript or project; - is standard input.")
    ],
    audio: Annotated[Path, typer.Argument(readable=False, help="Its recording: a sound or video file.")],
    output: exporting.Output = None,
    to: exporting.To = None,
    count: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MOST_SPEAKERS, help="How many people speak, if you know."),
    ] = None,
    everywhere: Annotated[
        bool, typer.Option("--all", help="Label the turns that have a speaker anew, too.")
    ] = False,
    language: Language = None,
    device: Device = "auto",
    way: read_as.Option = None,
    no_study: NoStudy = False,
    anyway: Anyway = False,
) -> None:
    """Label a transcript's speakers by their voices, aligning it first if it has no times."""
    code = parse_language(language)

    def process(project: Project) -> Project:
        from engine.audio.decoding import probe

        project = in_language(project, code)
        probe(audio)
        if not any(open_turns(project.transcript, everywhere=everywhere)):
            exporting.say("no turn lacks a speaker, so nothing was labelled; --all labels every turn anew")
            return project
        if needs_aligning(project.transcript, everywhere=everywhere):
            project = aligned(project, audio, device)
        return with_speakers(project, audio, count, everywhere=everywhere)

    target = exporting.destination([transcript], output, to)
    gate = gate_for_source(target, study_of([transcript], no_study), anyway)
    exporting.export(
        [transcript], target, ExportOptions(), gate, process, [audio], read_as=read_as.parse(way)
    )


def with_speakers(project: Project, audio: Path, count: int | None, *, everywhere: bool = False) -> Project:
    """The recording is listened to only if the project does not hold its voices yet."""
    from engine.audio.catalogue import SEGMENTATION
    from engine.audio.decoding import probe
    from engine.audio.diarization.labelling import find_speakers
    from engine.audio.diarization.summary import summary

    recording, voices = probe(audio), project.voices
    if voices is None or voices.recording != recording.fingerprint:
        from engine.audio.diarization.embedding import embed_speakers

        folder = fetch(SEGMENTATION)
        with progress_bar("Finding speakers") as report:
            voices = embed_speakers(recording, folder, report)
    labelled = find_speakers(project.transcript, voices, count, everywhere=everywhere)
    exporting.say(summary(labelled, voices, count))
    return replace(project, transcript=labelled, audio=audio, voices=voices)
