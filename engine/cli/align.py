"""`stet align`: adds word times to a transcript, using its recording."""

from dataclasses import replace
from typing import Annotated

import typer

from engine.audio.catalogue import PARAKEET
from engine.cli import exporting
from engine.cli.reading import Language, ReadAsOption, parse_language, parse_read_as, with_chosen_language
from engine.cli.running import Device, run_steps_with_progress, transcriber_for
from engine.cli.studies import Anyway, NoStudy, gate_for_source, study_containing
from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project
from engine.workflow.alignment import Align
from engine.workflow.missing_speech import CheckMissingSpeech
from engine.workflow.steps import Plan


def align(
    transcript: exporting.Input,
    audio: exporting.Recording,
    output: exporting.Output = None,
    to: exporting.To = None,
    model: Annotated[
        str, typer.Option(help="The recogniser that hears the words, as for transcribe.")
    ] = PARAKEET,
    language: Language = None,
    device: Device = "auto",
    way: ReadAsOption = None,
    no_study: NoStudy = False,
    anyway: Anyway = False,
) -> None:
    """Give each word of a transcript its time in the recording."""
    code = parse_language(language)

    def align_project(project: Project) -> Project:
        plan, project = (
            Plan(transcriber_for(device, model)),
            replace(with_chosen_language(project, code), audio=audio),
        )
        return run_steps_with_progress([Align(plan), CheckMissingSpeech()], project)

    target = exporting.resolve_destination([transcript], output, to)
    gate = gate_for_source(target, study_containing([transcript], no_study), anyway)
    exporting.export_inputs(
        [transcript], target, ExportOptions(), gate, align_project, [audio], read_as=parse_read_as(way)
    )
