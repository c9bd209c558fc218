"""Converts export options to and from settings, whose keys begin with `export.`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.formats.options import OPTIONS, Details, ExportOptions, Option
from engine.storage.settings import Setting, SettingsFile


def _setting(name: str, option: Option) -> Setting[Any]:
    choices = [option.first, *option.choices] if option.choices else None
    return Setting(f"export.{name}", option.first, choices)


SETTINGS = {name: _setting(name, option) for name, option in OPTIONS.items() if option.first is not None}
"""The setting that stores each export option, keyed by field name."""


def stored_options(settings: SettingsFile, folder: Path) -> ExportOptions:
    """Returns the export options in `settings`. A relative template path is resolved against `folder`."""
    return ExportOptions(**from_stored({name: settings[it] for name, it in SETTINGS.items()}, folder))


def from_stored(stored: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """Converts stored values to the values of `ExportOptions` fields, keyed by field name."""
    values = dict(stored)
    for name, value in stored.items():
        if parse := OPTIONS[name].parse:
            parsed = parse(value) if value else None
            values[name] = folder / parsed if isinstance(parsed, Path) else parsed
    if "details" in values:
        values["details"] = Details() if values["details"] else None
    return values


def to_stored(options: ExportOptions, folder: Path | None = None) -> dict[str, bool | str]:
    """Converts options to stored values. Paths in `folder` become relative, so that a study can be moved."""
    stored: dict[str, bool | str] = {}
    for name in SETTINGS:
        value = getattr(options, name)
        if OPTIONS[name].parse is None:
            stored[name] = bool(value)
        elif isinstance(value, Path):
            stored[name] = (
                value.relative_to(folder) if folder and value.is_relative_to(folder) else value
            ).as_posix()
        else:
            stored[name] = f"{value:g}" if isinstance(value, float) else str(value or "")
    return stored
