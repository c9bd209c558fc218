"""`stet process`: transcribes, restores and exports whatever in a study still needs it."""

from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from engine.audio.catalogue import PARAKEET
from engine.cli.exporting import say
from engine.cli.running import MODELS, Base, Device, EngineName, open_engine, progress_bar, transcriber_for
from engine.cli.studies import Anyway
from engine.errors import StetError
from engine.names.finding.survey import undecided_note
from engine.restore.catalogue import DEFAULT
from engine.study.entries import Entry
from engine.study.export_watch import undecided_names
from engine.study.index import Index
from engine.study.left_out import included_entries
from engine.study.settings import EXPORTS_ALL
from engine.study.study import Study
from engine.study.voices import StudyVoices
from engine.workflow.study_run import Outcome, StudyRun


def process(
    folder: Annotated[
        Path, typer.Argument(readable=False, help="A study, or a folder of transcripts and recordings.")
    ],
    model: Annotated[str, typer.Option(metavar="NAME", help=f"For recordings: {MODELS}.")] = PARAKEET,
    engine: EngineName = None,
    base: Base = None,
    device: Device = "auto",
    anyway: Anyway = False,
    forget_voices: Annotated[
        bool, typer.Option("--forget-voices", help="First delete all of the study's voice prints.")
    ] = False,
) -> None:
    """Transcribe, label, restore and export whatever in a study still needs it, by the study's options."""
    study = Study(folder)
    transcriber = transcriber_for(device, model, study.request().glossary)
    study.initialise_if_new()
    with closing(Index(study)) as index, progress_bar("Reading") as report:
        index.refresh(lambda done, count: report(done / count))
        all_entries, entries = index.entries, included_entries(study, index.entries)
        for name, reason in index.unused.items():
            say(f"passed over {study.folder / name}: {reason}")
    if forget_voices:
        StudyVoices(study).forget_all_voices(all_entries)
    for notice in study.notices():
        say(notice)
    load_engine = partial(open_engine, engine or study.engine_for(DEFAULT), device, base)
    run, failures = StudyRun(study, all_entries, transcriber, load_engine), 0

    def print_outcome(outcome: Outcome) -> None:
        nonlocal failures
        name, problem = outcome.entry.name, outcome.fault or outcome.entry.summary.fault
        if outcome.is_held_back:
            problem = _undecided_names_message(study, outcome.entry)
        for note in filter(None, (outcome.entry.warning, *outcome.notes)):
            say(f"{name}: {note}")
        say(f"{name}: {problem or ('in Exports' if study.settings[EXPORTS_ALL] else 'restored')}")
        failures += bool(problem)

    for entry in entries:
        if entry.summary.fault:
            print_outcome(Outcome(entry))
    readable = [entry for entry in entries if not entry.summary.fault]
    with progress_bar("Processing") as report:
        summary_of_run = run.process_all(
            readable, lambda progress: report(progress.share), print_outcome, anyway=anyway
        )
    withdrawal = summary_of_run.withdrawal
    if withdrawal.set_aside:
        say(f"moved to {study.set_aside} for a listed name: {', '.join(withdrawal.set_aside)}")
    for fault in withdrawal.faults:
        say(str(fault))
    if summary_of_run.others:
        say(f"{study.exports}: look for real names in what else is there: {', '.join(summary_of_run.others)}")
    if failures or withdrawal.faults:
        raise typer.Exit(2)


def _undecided_names_message(study: Study, entry: Entry) -> str:
    note = None
    # This only adds detail to a message, so an unreadable project or list must not end the run.
    with suppress(StetError):
        note = undecided_note(undecided_names(study, entry, entry.load(study)[0], study.gate()).values())
    return (
        f"not exported, since {note or 'some names are undecided'}; decide its names in the window's Names"
        " panel, or give --export-anyway"
    )
