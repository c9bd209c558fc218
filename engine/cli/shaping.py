"""The command-line flags for export options, generated from the tables in `engine.formats.options`."""

from dataclasses import replace
from typing import Any

import typer
from typer.core import TyperCommand
from typer.main import get_command

from engine.errors import StetError
from engine.formats.options import (
    DEFAULT_OPTIONS,
    DETAILS,
    OPTIONS,
    SUBTITLE_EXTENSIONS,
    Details,
    ExportOptions,
    Layout,
    Option,
)
from engine.study.study import Study

_FLAGS = {name: option for name, option in (OPTIONS | DETAILS).items() if option.help}


class CommandWithExportFlags(TyperCommand):
    """A Typer command that also takes the export flags. Read their values with `given_export_options`."""

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.params += (_make_typer_parameter(name, option) for name, option in _FLAGS.items())


def given_export_options(context: typer.Context, study: Study | None) -> ExportOptions:
    """Returns the export options from the flags. Options not given come from the study or the defaults."""
    given = {
        name: _parse_option_value(name, context.meta[name])
        for name in _FLAGS
        if context.meta.get(name) is not None
    }
    if details := {name: given.pop(name) for name in DETAILS if name in given}:
        given["details"] = Details(**details)
    if "track_changes" in given or "track_checks" in given:
        given |= {"track_changes": True, "track_checks": "track_checks" in given}
    if "template" in given:
        from engine.formats.writers.word_template import open_template

        open_template(given["template"])
    return replace(study.export_options() if study else DEFAULT_OPTIONS, **given)


def unused_options_warning(options: ExportOptions, extension: str) -> str | None:
    """Returns a warning about given options that have no effect in this format or layout, or None."""
    changed = [name for name in OPTIONS if getattr(options, name) != getattr(DEFAULT_OPTIONS, name)]
    changed += [name for name in DETAILS if getattr(options.details, name, "")]
    if options.track_checks:
        # Report these two options as one flag. `--track-checks` sets both, and in a study's settings
        # `track_checks` has no effect without `track_changes`.
        changed.remove("track_changes" if options.track_changes else "track_checks")
    given = {_flag_for_option(name): _FLAGS[name] for name in changed if name in _FLAGS}
    warnings = []
    if extension != ".docx":
        if flags := [flag for flag, option in given.items() if option.word_only]:
            warnings.append(f"{', '.join(flags)}: such options shape only Word files")
    elif options.line_numbers and (options.layout is Layout.TABLE or options.quotes):
        warnings.append("--line-numbers: Word numbers no lines in a table")
    flags = [flag for flag, option in given.items() if option.subtitles_only]
    if flags and extension not in SUBTITLE_EXTENSIONS:
        warnings.append(f"{', '.join(flags)}: such options shape only subtitles")
    return "; ".join(warnings) or None


def _flag_for_option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _make_typer_parameter(name: str, option: Option) -> Any:
    """Builds the command-line parameter for one export option.

    Typer can only derive parameters from a function's signature, so this makes a dummy function and command.
    """

    def store_value(context: typer.Context, value: object) -> None:
        context.meta[name] = value

    flags = _flag_for_option(name) + (
        f"/{_flag_for_option(f'no_{name}')}" if getattr(DEFAULT_OPTIONS, name, None) is True else ""
    )
    metavar = "|".join(option.choices) if option.choices and not option.expects else option.metavar
    declared = typer.Option(
        None,
        flags,
        help=option.help,
        metavar=metavar if option.parse else None,
        callback=store_value,
        expose_value=False,
    )

    def switch_signature(value: bool | None = declared) -> None: ...

    def text_signature(value: str | None = declared) -> None: ...

    holder = typer.Typer(add_completion=False)
    holder.command()(text_signature if option.parse else switch_signature)
    parameter = get_command(holder).params[0]
    parameter.name = name
    return parameter


def _parse_option_value(name: str, typed: Any) -> Any:
    option = _FLAGS[name]
    try:
        return option.parse(typed) if option.parse else typed
    except ValueError as error:
        raise StetError(
            f"{_flag_for_option(name)} {typed}: should be {option.expects or ' or '.join(option.choices)}"
        ) from error
