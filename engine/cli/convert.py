"""`stet convert`: converts transcripts between formats without running a model."""

from functools import partial

import typer

from engine.cli import exporting
from engine.cli.reading import Language, ReadAsOption, parse_language, parse_read_as, with_chosen_language
from engine.cli.shaping import given_export_options
from engine.cli.studies import Anyway, NoStudy, export_gate_for, study_containing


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
    study = study_containing(inputs, no_study)
    options = given_export_options(context, study)
    target = exporting.resolve_destination(inputs, output, to)
    gate = export_gate_for(target, study, anyway, pseudonyms)
    process = partial(with_chosen_language, code=parse_language(language), study=study)
    exporting.export_inputs(
        inputs, target, options, gate, process, protected=[pseudonyms], read_as=parse_read_as(way)
    )
