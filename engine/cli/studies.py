"""A study's lists and options, for inputs that lie in one. What is given on the command line comes first."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import StetError
from engine.formats.projects.project import PROJECT_EXTENSION
from engine.names.gate import Gate
from engine.names.lists import read_pseudonyms
from engine.study.study import Study

NoStudy = Annotated[
    bool, typer.Option("--no-study", help="Ignore the lists and options of the study that the inputs lie in.")
]


def study_of(inputs: Sequence[Path], ignored: bool) -> Study | None:
    folders = {None if path == Path("-") or ignored else Study.folder_of(path) for path in inputs}
    if len(folders) > 1:
        study = next(filter(None, folders))
        raise StetError(f"{study}: only some inputs lie in this study; give them apart, or --no-study")
    return Study(folder) if (folder := folders.pop()) else None


def gate_for(listed: Path | None, study: Study | None, extension: str) -> Gate:
    """A project is the study's own work, so it keeps its names unless a list is given."""
    if listed:
        return Gate(read_pseudonyms(listed))
    if study is None or extension == PROJECT_EXTENSION:
        return Gate()
    return study.gate().anyway()
