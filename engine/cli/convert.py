"""`stet convert`: from one format to another, with no model."""

from functools import partial

import typer

from engine.cli import exporting
from engine.cli.reading import Language, ReadAsOption, in_language, parse_language, parse_read_as
from engine.cli.shaping import given_options
from engine.cli.studies import Anyway, NoStudy, gate_for, study_of


def convert(
    context: typer.Context,
    inputs: exporting.Inputs,
    output: exporting.Output = None,
    to: exporting.To = None,
    language: Language = None,
    pseudonyms: exporting.Pseudonyms = None,
    way: ReadAsOption = None,
    no_study: NoStudy = False,
    anyway: Anyway = False,
) -> None:
    """Write transcripts in another format, leaving their text as it is."""
    study = study_of(inputs, no_study)
    options = given_options(context, study)
    target = exporting.destination(inputs, output, to)
    gate = gate_for(target, study, anyway, pseudonyms)
    process = partial(in_language, code=parse_language(language), study=study)
    exporting.export(
        inputs, target, options, gate, process, protected=[pseudonyms], read_as=parse_read_as(way)
    )
