"""`stet names`: lists the names in transcripts that are not yet in the pseudonym list."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli import exporting
from engine.cli.reading import ReadAsOption, parse_read_as
from engine.cli.studies import NoStudy, study_containing
from engine.errors import StetError
from engine.formats.batch import stem_of_inputs
from engine.formats.reading import group_meetings
from engine.formats.writers.turns import encode_utf8, one_line
from engine.names.finding.survey import Candidate, find_name_candidates, missed_names
from engine.names.lists import PSEUDONYMS, names_replaced_individually, read_named_pseudonyms, write_key_csv
from engine.storage.atomic import refuse_to_overwrite_input
from engine.storage.lists import ListFile
from engine.study.study import refuse_path_in_exports_folder, with_study_folders


def names(
    inputs: exporting.Inputs,
    pseudonyms: exporting.Pseudonyms = None,
    key: Annotated[
        Path | None,
        typer.Option(metavar="FILE", readable=False, help="Also save each pseudonym's real names, as CSV."),
    ] = None,
    way: ReadAsOption = None,
    no_study: NoStudy = False,
) -> None:
    """List what could identify someone and has no pseudonym, as NAME<TAB>COUNT."""
    reading = parse_read_as(way)
    listed = exporting.entries_after_printing_notices(read_named_pseudonyms(pseudonyms)) if pseudonyms else ()
    template = None
    if not pseudonyms and (study := study_containing(inputs, no_study)):
        pseudonyms, template = study.lists.pseudonyms, study.export_options().template
        listed = exporting.entries_after_printing_notices(ListFile(PSEUDONYMS, pseudonyms).read())
    if key:
        refuse_path_in_exports_folder(key)
        refuse_to_overwrite_input(key, filter(None, (*inputs, pseudonyms)))
    found: list[Candidate] = []
    entries, failed = list(listed), False
    for group in group_meetings(inputs):
        try:
            project = exporting.open_input(group, reading)
        except StetError as error:
            exporting.say(str(error))
            failed = True
        else:
            stem = with_study_folders(stem_of_inputs(group), group[0])
            found += find_name_candidates(
                project.transcript, listed, project.features, file_stem=stem, template=template
            )
            # Search the Word template only with the first input, so that its names are counted once.
            template = None
            entries += names_replaced_individually(project.transcript) if key else ()
    lines = (f"{one_line(name)}\t{count}\n" for name, count in missed_names(found))
    exporting.write_standard_output(encode_utf8("".join(lines)))
    if failed:
        raise typer.Exit(2)
    if key:
        write_key_csv(key, entries)
