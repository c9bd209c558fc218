"""`stet names`: the names in transcripts that a list of pseudonyms misses."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli import exporting
from engine.cli.reading import ReadAsOption, parse_read_as
from engine.cli.studies import NoStudy, study_of
from engine.errors import StetError
from engine.formats.batch import stem_of
from engine.formats.reading import group_meetings
from engine.formats.writers.turns import one_line, utf8
from engine.names.finding.survey import Candidate, missed_names, survey
from engine.names.lists import PSEUDONYMS, read_named_pseudonyms, replaced_once, write_key
from engine.storage.atomic import refuse_input
from engine.storage.lists import ListFile
from engine.study.study import refuse_among_exports, with_study_folders


def names(
    inputs: exporting.Inputs,
    pseudonyms: exporting.Pseudonyms = None,
    key: Annotated[
        Path | None,
        typer.Option(metavar="FILE", readable=False, help="Also save each stand-in's real names, as CSV."),
    ] = None,
    way: ReadAsOption = None,
    no_study: NoStudy = False,
) -> None:
    """List what could identify someone and has no pseudonym, as NAME<TAB>COUNT."""
    reading = parse_read_as(way)
    listed = exporting.entries_of(read_named_pseudonyms(pseudonyms)) if pseudonyms else ()
    template = None
    if not pseudonyms and (study := study_of(inputs, no_study)):
        pseudonyms, template = study.lists.pseudonyms, study.export_options().template
        listed = exporting.entries_of(ListFile(PSEUDONYMS, pseudonyms).read())
    if key:
        refuse_among_exports(key)
        refuse_input(key, filter(None, (*inputs, pseudonyms)))
    found: list[Candidate] = []
    entries, failed = list(listed), False
    for group in group_meetings(inputs):
        try:
            project = exporting.open_input(group, reading)
        except StetError as error:
            exporting.say(str(error))
            failed = True
        else:
            stem = with_study_folders(stem_of(group), group[0])
            found += survey(project.transcript, listed, project.features, file_stem=stem, template=template)
            template = None  # Its names are counted once.
            entries += replaced_once(project.transcript) if key else ()
    lines = (f"{one_line(name)}\t{count}\n" for name, count in missed_names(found))
    exporting.write_standard_output(utf8("".join(lines)))
    if failed:
        raise typer.Exit(2)
    if key:
        write_key(key, entries)
