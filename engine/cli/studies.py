"""Finds the study that a command's inputs or output belong to, and applies its pseudonyms."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from engine.cli.exporting import Destination, entries_after_printing_notices, say
from engine.errors import StetError
from engine.formats.projects.project import PROJECT_EXTENSION
from engine.names.gate import Gate
from engine.names.lists import read_named_pseudonyms
from engine.storage.atomic import same_file
from engine.study.study import EXPORTS, Study

NoStudy = Annotated[
    bool, typer.Option("--no-study", help="Ignore the lists and options of the study that the inputs lie in.")
]
Anyway = Annotated[
    bool,
    typer.Option("--export-anyway", help="In a study, export even if some possible names are undecided."),
]


def study_containing(inputs: Sequence[Path], ignored: bool) -> Study | None:
    """Returns the study that the inputs lie in, or None if there is none or `ignored` (--no-study) is set."""
    folders = {None if path == Path("-") or ignored else Study.folder_of(path) for path in inputs}
    if len(folders) > 1:
        study = next(filter(None, folders))
        raise StetError(f"{study}: only some inputs lie in this study; give them apart, or --no-study")
    return Study(folder) if (folder := folders.pop()) else None


def export_gate_for(
    target: Destination, study: Study | None, anyway: bool, listed: Path | None = None
) -> Gate:
    """Returns a gate that applies the pseudonyms in the file `listed`, and those of the studies involved.

    The studies involved are `study`, which holds the inputs, and any study whose Exports folder receives the
    output. A .stet project is a working file, so it keeps its real names unless `listed` is given.
    """
    gate = Gate(entries_after_printing_notices(read_named_pseudonyms(listed)) if listed else None)
    if target.extension == PROJECT_EXTENSION and not listed:
        return gate
    receiving = _study_exported_into(target)
    for each in {it.folder: it for it in (study, receiving) if it}.values():
        study_gate = each.gate()
        for notice in each.notices():
            say(notice)
        gate = replace(gate.merged_with(study_gate), holds_undecided=not anyway, drafts=study_gate.drafts)
    return gate


def gate_for_source(target: Destination, study: Study | None, anyway: bool) -> Gate:
    """Returns the gate for `align` or `transcribe`. Output that stays inside its study keeps real names."""
    stays_in_study = study and target.path and Study.folder_of(target.example) == study.folder
    return Gate() if stays_in_study else export_gate_for(target, study, anyway)


def _study_exported_into(target: Destination) -> Study | None:
    """Returns the study whose Exports folder contains the destination, or None."""
    for path in (target.example.absolute(), target.example.resolve()) if target.path else ():
        for folder in path.parents:
            around = Study.folder_of(folder.parent / "*")
            if around and around == folder.parent:
                exports = around / EXPORTS
                if folder == exports or same_file(folder, exports):
                    return Study(around)
    return None
