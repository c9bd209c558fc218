"""`stet merge`: adds the edits and comments of a returned Word file to its project, as suggestions."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from engine.cli import exporting
from engine.cli.studies import Anyway, NoStudy, export_gate_for, study_containing
from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.projects.project import (
    PROJECT_EXTENSION,
    Project,
    is_project_file,
    load_project,
    save_project,
)
from engine.names.lists import read_named_pseudonyms
from engine.names.matching import real_names
from engine.storage.atomic import same_file
from engine.study.returns import note_merged


def merge(
    project: Annotated[Path, typer.Argument(readable=False, help="The project that was exported.")],
    returned: Annotated[Path, typer.Argument(readable=False, help="The Word file that came back.")],
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUTPUT",
            help="A new project, or a file in another format. If left out, PROJECT itself is updated.",
        ),
    ] = None,
    to: exporting.To = None,
    pseudonyms: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            readable=False,
            help="The list that the export was made with. Any output but a project gets its pseudonyms.",
        ),
    ] = None,
    no_study: NoStudy = False,
    anyway: Anyway = False,
) -> None:
    """Take the edits, comments and speakers of a returned Word file into the project, as suggestions."""
    from engine.formats.returned import ReturnedFile

    study, file = study_containing([project], no_study), ReturnedFile(returned)
    listed = exporting.entries_after_printing_notices(read_named_pseudonyms(pseudonyms)) if pseudonyms else ()
    names = real_names([*listed, *((study.gate().pseudonyms or ()) if study else ())])

    def merge_into_project(opened: Project) -> Project:
        merged = file.merged_into(opened, project.name, names)
        exporting.say(f"{returned}: {merged.summary}")
        return replace(opened, transcript=merged.transcript)

    if to is not None or not (output is None or same_file(Path(output), project)):
        target = exporting.resolve_destination([project], output, to)
        is_project_output = target.extension == PROJECT_EXTENSION
        gate = export_gate_for(target, study, anyway, None if is_project_output else pseudonyms)
        exporting.export_inputs(
            [project], target, ExportOptions(), gate, merge_into_project, [returned, pseudonyms]
        )
    elif project.is_file() and not is_project_file(project):
        raise StetError(f"{project}: it is no project, so name a file for the result with -o")
    else:
        opened, fingerprint = load_project(project)
        if (changed := merge_into_project(opened)) != opened:
            save_project(changed, project, fingerprint)
        if study:
            note_merged(study, returned)
