"""`stet transcribe`: turns recordings into timed transcripts."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from engine.audio.catalogue import OPTIONAL_MODELS, PARAKEET
from engine.cli import exporting
from engine.cli.running import (
    MODELS,
    Device,
    find_or_download_model,
    run_steps_with_progress,
    transcriber_for,
)
from engine.cli.studies import Anyway, NoStudy, gate_for_source, study_containing
from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project
from engine.formats.word_lists import GLOSSARY
from engine.formats.writing import FORMATS, check_output
from engine.names.gate import Gate
from engine.transcript.speaker_embeddings import MOST_SPEAKERS
from engine.workflow.diarization import diarization_steps
from engine.workflow.missing_speech import CheckMissingSpeech
from engine.workflow.recognition import transcription_steps
from engine.workflow.steps import Plan, Step, Update, models_for


def transcribe(
    audio: Annotated[
        list[Path], typer.Argument(metavar="AUDIO...", readable=False, help="Sound or video files.")
    ],
    output: exporting.Output = None,
    to: exporting.To = None,
    model: Annotated[str, typer.Option(metavar="NAME", help=f"{MODELS}.")] = PARAKEET,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Such as en or de. By default it is told from the first speech."),
    ] = None,
    speakers: Annotated[
        str | None,
        typer.Option(metavar="auto|N", help="Label the speakers by their voices. N is how many there are."),
    ] = None,
    glossary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", readable=False, help="Names and terms that recognition should favour."),
    ] = None,
    device: Device = "auto",
    no_study: NoStudy = False,
    anyway: Anyway = False,
) -> None:
    """Turn recordings into timed transcripts, with Parakeet or Whisper."""
    target, recordings = exporting.resolve_destination(audio, output, to), list(dict.fromkeys(audio))
    study = study_containing(recordings, no_study)
    gate = gate_for_source(target, study, anyway)
    paths = [path for _, path in exporting.plan_outputs(recordings, target, gate)]
    for named in filter(None, paths):
        check_output(named, [*recordings, *filter(None, [glossary])])
        gate.check_name(named)
    terms: tuple[str, ...] = ()
    if study:
        terms, language = study.request().glossary, language or study.language
    if glossary:
        terms = exporting.read_list(GLOSSARY, glossary)
    plan = Plan(transcriber_for(device, model, terms), language)
    if speakers not in (None, "auto", *map(str, range(1, MOST_SPEAKERS + 1))):
        raise StetError(f"--speakers {speakers}: give auto, or a number from 1 to {MOST_SPEAKERS}")
    _require_device(model, device)
    labelling = diarization_steps(plan, None if speakers == "auto" else int(speakers)) if speakers else []
    failures = 0
    for number, (recording, path) in enumerate(zip(recordings, paths, strict=True), 1):
        steps = [*transcription_steps(plan), *labelling, CheckMissingSpeech()]
        try:
            _transcribe_to_file(recording, steps, path, target.extension, gate)
            if path and len(recordings) > 1:
                exporting.say(f"[{number}/{len(recordings)}] wrote {path}")
        except StetError as error:
            exporting.say(str(error))
            failures += 1
    if failures:
        raise typer.Exit(2)


def _require_device(model: str, device: str) -> None:
    """Raises StetError if the device can't be used. For Whisper this avoids importing torch."""
    if device in ("auto", "cpu"):  # These two always work, so skip the slow import of torch.
        return
    if model == PARAKEET:
        from engine.models.device import require_device

        require_device(device)
    else:
        from engine.audio.asr.whisper import whisper_device

        whisper_device(device)


def _transcribe_to_file(
    audio: Path, steps: list[Step], path: Path | None, extension: str, gate: Gate
) -> None:
    from engine.audio.decoding import probe

    project = Project.of_recording(audio)

    def keep_latest_project(update: Update) -> None:
        nonlocal project
        project = update.project

    probe(audio)
    # Download all models first, so that a failed download doesn't waste a long transcription.
    for model in models_for(steps, project):
        if model not in OPTIONAL_MODELS:
            find_or_download_model(model)
    try:
        run_steps_with_progress(steps, project, store=keep_latest_project)
    except (KeyboardInterrupt, StetError):
        if project.has_text:
            partial = path and _unfinished_transcript_path(path)
            exporting.write_through_gate(project, [audio], partial, extension, ExportOptions(), gate)
            exporting.say(f"stopped early; what was done is in {partial or 'standard output'}")
        raise
    if not project.has_text:
        if extension in FORMATS and FORMATS[extension].needs_times:
            raise StetError(f"{audio}: no speech was heard, so there are no subtitles to write")
        exporting.say(f"{audio}: no speech was heard, so the transcript is empty")
    exporting.write_through_gate(project, [audio], path, extension, ExportOptions(), gate)


def _unfinished_transcript_path(path: Path) -> Path:
    """Returns an unused path such as "talk.partial.txt" for a transcript that was stopped early."""
    names = (path.with_stem(f"{path.stem}.partial{number or ''}") for number in count())
    return next(name for name in names if not name.exists())
