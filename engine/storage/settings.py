"""Settings in one versioned JSON file: the user's, or a study's."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from engine.errors import StetError
from engine.storage.atomic import atomic_save, cannot_read

VERSION = 1

_Value = TypeVar("_Value")


class SettingsFile:
    """Keys are dotted names. Those that this release doesn't know are kept, for the release that does."""

    def __init__(self, path: Path, *, strict: bool = False) -> None:
        """If it is `strict`, a file that is damaged or too new is an error, and is never written over."""
        self.path, self._strict = path, strict
        self._values = self._read()

    def get(self, key: str, default: _Value) -> _Value:
        """The stored value, if it is of the default's type."""
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def get_choice(self, key: str, choices: Collection[str]) -> str:
        """The stored value if it is one of `choices`, and otherwise the first of them."""
        value = self.get(key, "")
        return value if value in choices else next(iter(choices))

    def set(self, key: str, value: object) -> None:
        """Store a JSON value at once, beside whatever another window has stored meanwhile."""
        if self._values.get(key) == value:
            return
        self._values[key] = value
        # A read-only folder is no reason to interrupt the work: the value holds for this run.
        with suppress(OSError, StetError):
            self._values = {"version": VERSION, **self._values, **self._read(), key: value}
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_save(self.path) as file:
                file.write(json.dumps(self._values, indent=1).encode())

    def reload(self) -> None:
        self._values |= self._read()

    def _read(self) -> dict[str, Any]:
        try:
            return self._parsed()
        except StetError:
            if self._strict:
                raise
            return {}

    def _parsed(self) -> dict[str, Any]:
        try:
            values = json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise cannot_read(self.path, error) from error
        except (ValueError, RecursionError) as error:
            raise StetError(f"{self.path}: it is not valid JSON; mend or delete it") from error
        if not isinstance(values, dict):
            raise StetError(f"{self.path}: it holds no settings; mend or delete it")
        if self._strict and values.get("version", VERSION) not in (VERSION, str(VERSION)):
            raise StetError(f"{self.path}: a newer Stet wrote it (version {values['version']}); update Stet")
        return values
