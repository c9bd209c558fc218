"""The flags that shape an exported file. They are made from the options in `engine.formats.options`."""

from dataclasses import replace
from typing import Any

import typer
from typer.core import TyperCommand
from typer.main import get_command

from engine.errors import StetError
from engine.formats.options import DEFAULT_OPTIONS, DETAILS, OPTIONS, Details, ExportOptions, Layout, Option
from engine.study.study import Study

_FLAGS = {name: option for name, option in (OPTIONS | DETAILS).items() if option.help}


class ShapedCommand(TyperCommand):
    """A command with these flags after its own. Its function reads them with `given_options`."""

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.params += (_parameter(name, option) for name, option in _FLAGS.items())


def given_options(context: typer.Context, study: Study | None) -> ExportOptions:
    """A study's options stand in for those that were not given."""
    given = {name: _parsed(name, context.meta[name]) for name in _FLAGS if context.meta.get(name) is not None}
    if details := {name: given.pop(name) for name in DETAILS if name in given}:
        given["details"] = Details(**details)
    if "template" in given:
        from engine.formats.writers.word_template import open_template

        open_template(given["template"])
    return replace(study.export_options() if study else DEFAULT_OPTIONS, **given)


def unused(options: ExportOptions, extension: str) -> str | None:
    """A warning about options that this format or layout has no use for."""
    if extension == ".docx":
        is_table = options.layout is Layout.TABLE or options.quotes
        return (
            "--line-numbers: Word numbers no lines in a table" if options.line_numbers and is_table else None
        )
    changed = [name for name in OPTIONS if getattr(options, name) != getattr(DEFAULT_OPTIONS, name)]
    changed += [name for name in DETAILS if getattr(options.details, name, "")]
    flags = [_flag(name) for name in changed if name in _FLAGS and _FLAGS[name].word_only]
    return f"{', '.join(flags)}: such options shape only Word files" if flags else None


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _parameter(name: str, option: Option) -> Any:
    """Typer makes a parameter only from a function's, so each flag has a function of its own."""

    def note(context: typer.Context, value: object) -> None:
        context.meta[name] = value

    flags = _flag(name) + (f"/{_flag(f'no_{name}')}" if getattr(DEFAULT_OPTIONS, name, None) is True else "")
    metavar = "|".join(option.choices) if option.choices and not option.expects else option.metavar
    declared = typer.Option(
        None,
        flags,
        help=option.help,
        metavar=metavar if option.parse else None,
        callback=note,
        expose_value=False,
    )

    def switch(value: bool | None = declared) -> None: ...

    def text(value: str | None = declared) -> None: ...

    holder = typer.Typer(add_completion=False)
    holder.command()(text if option.parse else switch)
    parameter = get_command(holder).params[0]
    parameter.name = name
    return parameter


def _parsed(name: str, typed: Any) -> Any:
    option = _FLAGS[name]
    try:
        return option.parse(typed) if option.parse else typed
    except ValueError as error:
        raise StetError(
            f"{_flag(name)} {typed}: should be {option.expects or ' or '.join(option.choices)}"
        ) from error
