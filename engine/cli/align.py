"""`stet align`: word times for a transcript, from its recording."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from engine.cli import exporting, read_as
from engine.cli.downloading import fetch, progress_bar
from engine.cli.language import Language, in_language, parse_language
from engine.cli.studies import Anyway, NoStudy, gate_for_source, study_of
from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project

Device = Annotated[Literal["auto", "cpu", "cuda", "mps"], typer.Option(help="Where the model runs.")]


def align(
    transcript: Annotated[
        Path, typer.Argument(readable=False, help="A transcript or project; - is standard input.")
    ],
    audio: Annotated[Path, typer.Argument(readable=False, help="Its recording: a sound or video file.")],
    output: exporting.Output = None,
    to: exporting.To = None,
    language: Language = None,
    device: Device = "auto",
    way: read_as.Option = None,
    no_study: NoStudy = False,
    anyway: Anyway = False,
) -> None:
    """Give each word of a transcript its time in the recording."""
    code = parse_language(language)

    def process(project: Project) -> Project:
        return aligned(in_language(project, code), audio, device)

    target = exporting.destination([transcript], output, to)
    gate = gate_for_source(target, study_of([transcript], no_study), anyway)
    exporting.export(
        [transcript], target, ExportOptions(), gate, process, [audio], read_as=read_as.parse(way)
    )


def aligned(project: Project, audio: Path, device: str) -> Project:
    """Everything is checked before the model is downloaded. Progress goes to standard error."""
    from engine.audio.alignment.word_times import WordTimer
    from engine.audio.decoding import probe

    recording, asr_result = probe(audio), project.asr_result
    timer = WordTimer(
        project.transcript,
        asr_result if asr_result and asr_result.recording == recording.fingerprint else None,
    )
    from engine.models.device import require_device

    require_device(device)
    if timer.model:
        fetch(timer.model)
    with progress_bar("Aligning") as report:
        result = timer.align(project.transcript, recording, device, report, exporting.say)
    if missing := timer.untimed_words(result):
        exporting.say(f"words that were not found in the recording, and have no times: {missing}")
    if timer.notice:
        exporting.say(timer.notice)
    return replace(project, transcript=result, audio=audio, asr_result=timer.asr_result)
