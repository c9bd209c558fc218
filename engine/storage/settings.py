"""Typed settings in one versioned JSON file: the user's, or a study's.

Each setting is declared once, beside the code that uses it:

    FINDS_SPEAKERS = Setting("study.speakers", True)

    if settings[FINDS_SPEAKERS]: ...
    settings[FINDS_SPEAKERS] = False
"""

import json
import threading
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, Generic, TypeVar

from engine.errors import StetError
from engine.storage.atomic import read_error, retry_while_locked, save_text

VERSION = 1

_Value = TypeVar("_Value")
_write_lock = threading.Lock()
"""Makes each read-modify-write atomic, since the GUI thread and a background job may both write."""


@dataclass(frozen=True, eq=False)
class Setting(Generic[_Value]):
    key: str
    """The key in the JSON file. Never rename it, or users lose their stored value."""
    default: _Value
    """The default value, which also sets the type: bool, int, float, str, list, dict or a string enum."""
    choices: Collection[_Value] | None = None
    """The allowed values, if they are restricted. An enum setting doesn't need this."""

    def parse(self, stored: object) -> _Value:
        """Validates a stored value and returns it as the setting's type.

        Raises ValueError if it is invalid.
        """
        kind: type[Any] = type(self.default)
        if issubclass(kind, Enum) or (kind is float and type(stored) is int):
            stored = kind(stored)
        if not isinstance(stored, kind) or isinstance(stored, bool) != (kind is bool):
            raise ValueError(f"{self.key} must be of the type {kind.__name__}")
        if self.choices is not None and stored not in self.choices:
            raise ValueError(f"{self.key} has no such choice")
        value: _Value = deepcopy(stored)
        return value


class SettingsFile:
    """A JSON file of settings, cached in memory as of the last read or write.

    Unknown keys are preserved, since another release of Stet may use them.
    """

    def __init__(
        self,
        path: Path,
        *,
        strict: bool = False,
        must_exist: bool = False,
        declared: Iterable[Setting[Any]] = (),
    ) -> None:
        """Reads the settings file at `path`.

        By default, an invalid value gives the setting's default, and a read error is stored in `fault`. A
        damaged file is renamed to end in `.damaged` at the next write.

        With `strict`, StetError is raised and the file is never overwritten if it is unreadable, damaged or
        too new, or holds an invalid value. A missing file raises too if `must_exist` is set or it was read
        before. The `declared` settings are validated at every read, and the others when they are accessed.
        """
        self.path, self._strict, self._declared = path, strict, tuple(declared)
        self._must_exist = must_exist
        self._values: dict[str, Any] = {}
        self.fault: StetError | None = None
        self.reload()

    def __getitem__(self, setting: Setting[_Value]) -> _Value:
        return self._parse_stored_value(self._values, setting)

    def __contains__(self, setting: Setting[Any]) -> bool:
        """Whether a value has been stored."""
        return setting.key in self._values

    def __setitem__(self, setting: Setting[_Value], value: _Value) -> None:
        self.update({setting: value})

    def update(self, values: Mapping[Setting[Any], object]) -> None:
        """Saves several settings at once, keeping any changes that another window has saved meanwhile.

        On failure it raises StetError, and nothing changes on disk or in memory. Calling it with no values
        creates the file if it is missing.
        """
        self._write_changes({setting.key: setting.parse(value) for setting, value in values.items()})

    def reload(self) -> None:
        """Rereads the file, to pick up changes made by other windows or programs."""
        try:
            self._values, self.fault = self._read_stored_values(), None
        except StetError as error:
            if self._strict:
                raise
            self.fault = error

    def _write_changes(self, changes: Mapping[str, object]) -> None:
        with _write_lock:
            try:
                stored = self._read_stored_values()
            except _DamagedFileError:
                if self._strict:
                    raise
                with suppress(OSError):
                    self.path.replace(self.path.with_suffix(".damaged"))
                stored = {}
            text = json.dumps({"version": VERSION, **(stored or self._values), **changes}, indent=1)
            if (values := json.loads(text)) != stored:
                save_text(self.path, text)
            self._values, self._must_exist = values, True

    def _parse_stored_value(self, values: Mapping[str, object], setting: Setting[_Value]) -> _Value:
        if setting.key in values:
            try:
                return setting.parse(values[setting.key])
            except (ValueError, OverflowError) as error:
                if self._strict:
                    found, example = json.dumps(values[setting.key])[:40], json.dumps(setting.default)
                    raise StetError(
                        f"{self.path}: “{setting.key}” can't be {found}; give it a value such as {example}"
                    ) from error
        return deepcopy(setting.default)

    def _read_stored_values(self) -> dict[str, Any]:
        try:
            values = json.loads(retry_while_locked(self.path.read_bytes))
        except (FileNotFoundError, NotADirectoryError) as error:
            if self._strict and self._must_exist:
                raise MissingSettingsError(
                    f"{self.path}: these settings are gone; put the file back"
                ) from error
            return {}
        except OSError as error:
            raise read_error(self.path, error) from error
        except (ValueError, RecursionError) as error:
            raise _DamagedFileError(
                f"{self.path}: it is not valid JSON; mend it, or put back a copy"
            ) from error
        if not isinstance(values, dict):
            raise _DamagedFileError(f"{self.path}: it holds no settings; mend it, or put back a copy")
        if self._strict and values.get("version", VERSION) not in (VERSION, str(VERSION)):
            raise StetError(f"{self.path}: a newer Stet wrote it (version {values['version']}); update Stet")
        for setting in self._declared:
            self._parse_stored_value(values, setting)
        self._must_exist = True
        return values


class MissingSettingsError(StetError):
    """A strict settings file that should exist is missing."""


class _DamagedFileError(StetError):
    """The file could be read, but is not a JSON object."""
