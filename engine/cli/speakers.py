"""`stet speakers`: labels the speakers of a transcript, using its recording."""

from dataclasses import replace
from typing import Annotated

import typer

from engine.cli import exporting
from engine.cli.reading import Language, ReadAsOption, parse_language, parse_read_as, with_chosen_language
from engine.cli.running import Device, run_steps_with_progress, transcriber_for
from engine.cli.studies import Anyway, NoStudy, gate_for_source, study_containing
from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project
from engine.transcript.speaker_embeddings import MOST_SPEAKERS
from engine.workflow.diarization import diarization_steps, turns_to_label
from engine.workflow.steps import Plan


def speakers(
    transcript: exporting.Input,
    audio: exporting.Recording,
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
    way: ReadAsOption = None,
    no_study: NoStudy = False,
    anyway: Anyway = False,
) -> None:
    """Label a transcript's speakers by their voices, aligning it first if it has no times."""
    code = parse_language(language)

    def label_speakers(project: Project) -> Project:
        plan, project = Plan(transcriber_for(device)), with_chosen_language(project, code)
        linked = replace(project, audio=audio)
        plan.recording(linked)  # A faulty recording is an error even if there is nothing to label.
        if not any(turns_to_label(project.transcript, everywhere=everywhere)):
            exporting.say("no turn lacks a speaker, so nothing was labelled; --all labels every turn anew")
            return project
        return run_steps_with_progress(diarization_steps(plan, count, everywhere=everywhere), linked)

    target = exporting.resolve_destination([transcript], output, to)
    gate = gate_for_source(target, study_containing([transcript], no_study), anyway)
    exporting.export_inputs(
        [transcript], target, ExportOptions(), gate, label_speakers, [audio], read_as=parse_read_as(way)
    )
