"""What the window remembers between runs, in one versioned JSON file."""

import json
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_config_path

from engine.atomic import atomic_save
from engine.audio.catalogue import PARAKEET, RECOGNISERS
from engine.errors import StetError
from engine.transcript.features import Preset

VERSION = 1
DEVICES = {"auto": "&Automatic", "cpu": "&CPU"} | (
    {"mps": "Apple's &GPU"} if sys.platform == "darwin" else {}
)
"""CUDA is not listed, since `auto` always takes it. Apple's GPU is, since `auto` may find it slower."""

_Value = TypeVar("_Value")


class Settings:
    """Keys are dotted names. Those that this release doesn't know are kept, for the release that does."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / "settings.json"
        self._values = self._read()

    @classmethod
    def load(cls) -> "Settings":
        return cls(user_config_path("Stet", appauthor=False))

    @property
    def device(self) -> str:
        """Where Restore, Align and Transcribe run, named as on the command line."""
        return self.get_choice("engine.device", DEVICES)

    @property
    def recogniser(self) -> str:
        """What Transcribe and Listen use: a model's name, or the folder of a Whisper."""
        name = self.get("audio.whisper", PARAKEET)
        return name if name in RECOGNISERS else self.get("audio.whisper_folder", "") or PARAKEET

    @property
    def preset(self) -> Preset:
        """What the switches of a newly opened transcript and of a batch are set to."""
        return Preset(self.get_choice("review.preset", list(Preset)))

    @preset.setter
    def preset(self, preset: Preset) -> None:
        self.set("review.preset", preset.value)

    def get_choice(self, key: str, choices: Collection[str]) -> str:
        """The stored value if it is one of `choices`, and otherwise the first of them."""
        value = self.get(key, "")
        return value if value in choices else next(iter(choices))

    def get(self, key: str, default: _Value) -> _Value:
        """The stored value, if it is of the default's type."""
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: object) -> None:
        """Store a JSON value at once, beside whatever another window has stored meanwhile."""
        if self._values.get(key) == value:
            return
        self._values = {"version": VERSION, **self._values, **self._read(), key: value}
        # A read-only home folder is no reason to interrupt the work: the value holds for this run.
        with suppress(OSError, StetError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with atomic_save(self._path) as file:
                file.write(json.dumps(self._values, indent=1).encode())

    def _read(self) -> dict[str, Any]:
        try:
            values = json.loads(self._path.read_bytes())
        except (OSError, ValueError):
            return {}
        return values if isinstance(values, dict) else {}
