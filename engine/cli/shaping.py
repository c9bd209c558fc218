"""The options that shape an exported file, declared once for every command that takes them."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from engine.cli.studies import NoStudy, study_of
from engine.errors import StetError
from engine.formats.options import Details, ExportOptions, Layout, Paper, Stamps
from engine.formats.stored_options import stored_options
from engine.study.study import Study

_FEWEST_MINUTES, _MOST_MINUTES = 0.1, 1440


def _options(
    track_changes: Annotated[
        bool, Option("--track-changes", help="In Word, write pending suggestions as tracked changes.")
    ] = False,
    layout: Annotated[
        Layout, Option(help="In Word, running text or a table that NVivo imports.")
    ] = Layout.TEXT,
    times: Annotated[bool, Option(help="Show when each turn begins.")] = True,
    stamps: Annotated[
        str,
        Option(metavar="turn|paragraph|N", help="Show the time at each paragraph too, or every N minutes."),
    ] = Stamps.TURN.value,
    turn_numbers: Annotated[bool, Option("--turn-numbers", help="Number the turns.")] = False,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="Takes the place of the transcript's title.")
    ] = None,
    quotes: Annotated[
        bool, Option("--quotes", help="In Word or Excel, only a table of the commented passages.")
    ] = False,
    template: Annotated[
        Path | None,
        Option(metavar="FILE", readable=False, help="A Word file whose styles, header and footer to use."),
    ] = None,
    paper: Annotated[
        Paper | None, Option(case_sensitive=False, help="In Word. Default: the template's, or a4.")
    ] = None,
    line_numbers: Annotated[bool, Option("--line-numbers", help="In Word, number the lines.")] = False,
    date: Annotated[str | None, Option(metavar="TEXT", help="In Word, for a block under the title.")] = None,
    place: Annotated[str | None, Option(metavar="TEXT", help="For that block.")] = None,
    participants: Annotated[
        str | None, Option(metavar="TEXT", help="For that block. Default: the speakers.")
    ] = None,
) -> ExportOptions:
    if template:
        from engine.formats.writers.word_template import open_template

        open_template(template)
    details = date, place, participants
    return ExportOptions(
        track_changes=track_changes,
        layout=layout,
        times=times,
        stamps=_stamps(stamps),
        turn_numbers=turn_numbers,
        title=title,
        quotes=quotes,
        template=template,
        paper=paper,
        line_numbers=line_numbers,
        details=None if details == (None, None, None) else Details(*(text or "" for text in details)),
    )


def shaped(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command all these options, in the place of its keyword-only parameters `options` and `study`."""
    shared, about = (inspect.signature(each).parameters for each in (_options, _study))
    own = [
        item for item in inspect.signature(command).parameters.values() if item.kind is not item.KEYWORD_ONLY
    ]

    @wraps(command)
    def run(context: Context, no_study: bool, **arguments: Any) -> None:
        options = _options(**{name: arguments.pop(name) for name in shared})
        if study := study_of(arguments["inputs"], no_study):
            options = _with_study(options, study, context)
        command(**arguments, options=options, study=study)

    # Typer reads both of these.
    run.__signature__ = inspect.Signature([about["context"], *own, *shared.values(), about["no_study"]])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | _options.__annotations__ | _study.__annotations__
    return run


def _study(context: Context, no_study: NoStudy = False) -> None:
    """Declares the rest of the parameters."""


def _with_study(options: ExportOptions, study: Study, context: Context) -> ExportOptions:
    """The study's options stand in for those that were not given."""
    stored = stored_options(study.settings, study.folder)
    names = "track_changes", "layout", "times", "stamps", "turn_numbers", "template", "paper", "line_numbers"
    unset = (name for name in names if getattr(context.get_parameter_source(name), "name", "") == "DEFAULT")
    return replace(
        options, details=options.details or stored.details, **{name: getattr(stored, name) for name in unset}
    )


def unused(options: ExportOptions, extension: str) -> str | None:
    """A warning about options that this format or layout has no use for."""
    if extension == ".docx":
        is_table = options.layout is Layout.TABLE or options.quotes
        return (
            "--line-numbers: Word numbers no lines in a table" if options.line_numbers and is_table else None
        )
    if options.track_changes or options.layout is Layout.TABLE:
        return "--track-changes and --layout shape only Word files"
    if options.template or options.paper or options.line_numbers or options.details:
        return "--template, --paper, --line-numbers, --date, --place and --participants shape only Word files"
    return None


def _stamps(text: str) -> Stamps | float:
    try:
        if text in set(Stamps):
            return Stamps(text)
        if _FEWEST_MINUTES <= float(text) <= _MOST_MINUTES:
            return float(text)
    except ValueError:
        pass
    limits = f"from {_FEWEST_MINUTES} to {_MOST_MINUTES}"
    raise StetError(f"--stamps {text}: should be turn, paragraph, or a number of minutes {limits}")
