"""The flags that say how to read a transcript: `--language` and `--read-as`."""

import csv
from dataclasses import replace
from typing import Annotated

import typer

from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.formats.readers.parts.outcome import AS_FOUND, ReadAs, Role
from engine.study.study import Study
from engine.text.language_codes import AUTO, language_code

Language = Annotated[
    str | None,
    typer.Option(
        metavar="auto|CODE",
        help="The language of all the text, such as en or de. Default: auto, which tells each turn's, "
        "unless a project has one set.",
    ),
]
ReadAsOption = Annotated[
    str | None,
    typer.Option(
        "--read-as",
        metavar="WAY",
        help="Overrule how the input is read: prose, speakers=Ana,Ben or columns=start,speaker,skip,speech.",
    ),
]


def parse_language(given: str | None) -> str | None:
    """Parses `--language` into a language code or `AUTO`. Returns None if the option was not given."""
    if given is None:
        return None
    if code := AUTO if given.lower() == AUTO else language_code(given):
        return code
    raise StetError(f"--language {given}: not a language; give a code such as en or de, or auto")


def with_chosen_language(project: Project, code: str | None, study: Study | None = None) -> Project:
    """Sets the project's language from `code`, the result of `parse_language`, or from the study."""
    if code is None:
        return (
            replace(project, transcript=study.with_default_language(project.transcript)) if study else project
        )
    return replace(project, transcript=replace(project.transcript, language=None if code == AUTO else code))


def parse_read_as(way: str | None) -> ReadAs:
    if way is None:
        return AS_FOUND
    kind, _, listed = " ".join(way.split()).partition("=")
    kind = kind.strip().lower()
    # As in CSV, a name with a comma goes in quotation marks.
    values = tuple(value.strip() for value in next(csv.reader([listed], skipinitialspace=True)))
    if kind == "prose" and not values:
        return ReadAs(prose=True)
    if kind == "speakers" and any(values):
        return ReadAs(speakers=tuple(filter(None, values)))
    if kind != "columns" or not values:
        raise StetError(f"--read-as {way}: should be prose, speakers=NAME,NAME or columns=ROLE,ROLE")
    roles = [value.lower() or Role.SKIP for value in values]
    if Role.SPEECH not in roles or not set(roles) <= set(Role):
        raise StetError(f"--read-as {way}: each column is one of {', '.join(Role)}, and one must be speech")
    return ReadAs(columns=tuple(map(Role, roles)))
