"""Export options as settings hold them, under keys that begin with `export.`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.formats.options import OPTIONS, Details, ExportOptions, Option
from engine.storage.settings import Setting, SettingsFile


def _setting(name: str, option: Option) -> Setting[Any]:
    choices = [option.first, *option.choices] if option.choices else None
    return Setting(f"export.{name}", option.first, choices)


SETTINGS = {name: _setting(name, option) for name, option in OPTIONS.items() if option.first is not None}
"""By their fields' names."""


def stored_options(settings: SettingsFile, folder: Path) -> ExportOptions:
    """A template's path may be from `folder`."""
    return ExportOptions(**from_stored({name: settings[it] for name, it in SETTINGS.items()}, folder))


def from_stored(stored: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """The fields' values, by their names."""
    values = dict(stored)
    for name, value in stored.items():
        if parse := OPTIONS[name].parse:
            parsed = parse(value) if value else None
            values[name] = folder / parsed if isinstance(parsed, Path) else parsed
    if "details" in values:
        values["details"] = Details() if values["details"] else None
    return values


def to_stored(options: ExportOptions, folder: Path | None = None) -> dict[str, bool | str]:
    """A path inside `folder` is stored from there, so that a study can be moved."""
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
