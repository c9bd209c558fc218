"""What the window remembers between runs."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from platformdirs import user_config_path

from engine.audio.catalogue import PARAKEET, RECOGNISERS
from engine.storage.settings import Setting, SettingsFile
from engine.study.lists import Lists
from engine.transcript.features import Preset

if TYPE_CHECKING:
    from engine.study.study import Study

DEVICES = {"auto": "&Automatic", "cpu": "&CPU"} | (
    {"mps": "Apple's &GPU"} if sys.platform == "darwin" else {}
)
"""CUDA is not listed, since `auto` always takes it. Apple's GPU is, since `auto` may find it slower."""

_Value = TypeVar("_Value")


_OF_A_STUDY = ("export.", "review.preset")


class Settings(SettingsFile):
    """While a study is open, the preset, the export options and the lists are its own."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "settings.json")
        self.folder = folder
        self.study: Study | None = None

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
        """What the switches of a newly opened transcript are set to."""
        return Preset(self.get_choice("review.preset", list(Preset)))

    @preset.setter
    def preset(self, preset: Preset) -> None:
        self.set("review.preset", preset.value)

    @property
    def lists(self) -> Lists:
        names = "glossary.txt", "replacements.txt", "pseudonyms.txt"
        return self.study.lists if self.study else Lists(*(self.folder / name for name in names))

    @property
    def home(self) -> Path:
        """The folder from which a stored path may count."""
        return self.study.folder if self.study else self.folder

    def __getitem__(self, setting: Setting[_Value]) -> _Value:
        if self.study and setting.key.startswith(_OF_A_STUDY):
            return self.study.settings[setting]
        return super().__getitem__(setting)

    def update(self, values: Mapping[Setting[Any], object]) -> None:
        own = dict(values)
        if self.study and (shared := [it for it in values if it.key.startswith(_OF_A_STUDY)]):
            self.study.settings.update({setting: own.pop(setting) for setting in shared})
        if own:
            super().update(own)

    def get(self, key: str, default: _Value) -> _Value:
        return (
            self.study.settings.get(key, default)
            if self.study and key.startswith(_OF_A_STUDY)
            else super().get(key, default)
        )

    def get_stored(self, key: str) -> object:
        """The user's own value, of whatever type."""
        return self._values.get(key)

    def set(self, key: str, value: object) -> None:
        (self.study.settings.set if self.study and key.startswith(_OF_A_STUDY) else super().set)(key, value)
