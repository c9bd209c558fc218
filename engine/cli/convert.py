"""`stet convert`: from one format to another, with no model."""

from functools import partial

from engine.cli import exporting, read_as
from engine.cli.language import Language, in_language, parse_language
from engine.cli.shaping import shaped
from engine.cli.studies import gate_for
from engine.formats.options import ExportOptions
from engine.study.study import Study


@shaped
def convert(
    inputs: exporting.Inputs,
    output: exporting.Output = None,
    to: exporting.To = None,
    language: Language = None,
    pseudonyms: exporting.Pseudonyms = None,
    way: read_as.Option = None,
    *,
    options: ExportOptions,
    study: Study | None,
) -> None:
    """Write transcripts in another format, leaving their text as it is."""
    target = exporting.destination(inputs, output, to)
    gate = gate_for(pseudonyms, study, target.extension)
    process = partial(in_language, code=parse_language(language), study=study)
    exporting.export(
        inputs, target, options, gate, process, protected=[pseudonyms], read_as=read_as.parse(way)
    )
