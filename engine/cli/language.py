"""`--language`, for the commands that read a transcript."""

from dataclasses import replace
from typing import Annotated

import typer

from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.study.study import Study
from engine.text.language_codes import AUTO, code_of

Language = Annotated[
    str | None,
    typer.Option(
        metavar="auto|CODE",
        help="The language of all the text, such as en or de. Default: auto, which tells each turn's, "
        "unless a project has one set.",
    ),
]


def parse_language(given: str | None) -> str | None:
    """A code, `AUTO`, or None if the option was not given."""
    if given is None:
        return None
    if code := AUTO if given.lower() == AUTO else code_of(given):
        return code
    raise StetError(f"--language {given}: not a language; give a code such as en or de, or auto")


def in_language(project: Project, code: str | None, study: Study | None = None) -> Project:
    """`code` is what `parse_language` gave."""
    if code is None:
        return replace(project, transcript=study.in_language(project.transcript)) if study else project
    return replace(project, transcript=replace(project.transcript, language=None if code == AUTO else code))
