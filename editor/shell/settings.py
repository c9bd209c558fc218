"""The settings that the window stores between runs."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from platformdirs import user_config_path
from PySide6.QtCore import QObject, Signal

from engine.audio.catalogue import PARAKEET, RECOGNISERS
from engine.errors import StetError
from engine.storage.settings import Setting, SettingsFile
from engine.study.settings import PRESET, Lists
from engine.transcript.features import Preset

if TYPE_CHECKING:
    from engine.study.study import Study

DEVICES = {"auto": "The graphics card, if there is one", "cpu": "The processor (CPU)"} | (
    {"mps": "Apple's graphics (GPU)"} if sys.platform == "darwin" else {}
)
"""The devices that the user can choose from.

CUDA needs no entry, because "auto" always uses it if present. Apple's GPU has an entry, because "auto" may
prefer the CPU.
"""

DEVICE = Setting("engine.device", "auto", DEVICES)
RECOGNISER = Setting("audio.whisper", PARAKEET)
"""The name of the ASR model. Any other value means the model in `RECOGNISER_FOLDER`."""
RECOGNISER_FOLDER = Setting("audio.whisper_folder", "")

_STUDY_KEY_PREFIXES = ("export.", PRESET.key)
_Value = TypeVar("_Value")


class _ProblemSignals(QObject):
    """Signals that report problems with the user's settings and lists. Any thread may emit them."""

    failed = Signal(str, str)
    """Emitted with an error message and a sentence that explains the consequence to the user."""
    warned = Signal(str)


class Settings(SettingsFile):
    """The window's settings. While a study is open, it supplies the preset, export options and lists.

    There are three ways to store a value, which differ in what a failure does: `settings[X] = value` raises,
    `store_choice` shows an error, and `remember` posts one notice.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "settings.json")
        self.folder = folder
        self.study: Study | None = None
        self.reports = _ProblemSignals()
        self._unsaved: dict[str, Any] = {}
        """The values that `remember` failed to write, by setting key. They apply until the window closes."""
        self._shown_notices: set[str] = set()

    @classmethod
    def load(cls) -> "Settings":
        return cls(user_config_path("Stet", appauthor=False))

    def __getitem__(self, setting: Setting[_Value]) -> _Value:
        if self.study and setting.key.startswith(_STUDY_KEY_PREFIXES):
            return self.study.settings[setting]
        if setting.key in self._unsaved:
            return setting.parse(self._unsaved[setting.key])
        return super().__getitem__(setting)

    def update(self, values: Mapping[Setting[Any], object]) -> None:
        user_values = dict(values)
        if self.study and (study_settings := [it for it in values if it.key.startswith(_STUDY_KEY_PREFIXES)]):
            self.study.settings.update({setting: user_values.pop(setting) for setting in study_settings})
        if user_values:
            super().update(user_values)

    def store_choice(self, values: Mapping[Setting[Any], object]) -> None:
        """Store settings that the user chose. If writing fails, show an error and keep the old values."""
        try:
            self.update(values)
        except StetError as error:
            if any(self[setting] != value for setting, value in values.items()):
                self.reports.failed.emit(str(error), "Your choice has not been saved.")

    def remember(self, setting: Setting[_Value], value: _Value) -> None:
        """Store incidental state, such as the window's size.

        If writing fails, the value is kept in memory, and the user is told of the first such failure only.
        """
        try:
            self[setting] = value
        except StetError as error:
            if not self._unsaved:
                self.reports.warned.emit(f"{error}. Stet won't remember recent files or how it looks.")
            self._unsaved[setting.key] = value
        else:
            self._unsaved.pop(setting.key, None)

    def show_warnings_once(self, notices: Iterable[str]) -> None:
        """Show the warnings from reading a list file, skipping those shown since `forget_shown_notices`."""
        for notice in notices:
            if notice not in self._shown_notices:
                self._shown_notices.add(notice)
                self.reports.warned.emit(notice)

    def forget_shown_notices(self) -> None:
        self._shown_notices.clear()

    @property
    def device(self) -> str:
        """The device on which Restore, Align and Transcribe run, named as on the command line."""
        return self[DEVICE]

    @property
    def recogniser(self) -> str:
        """The ASR model that Transcribe and Listen use: its name, or the folder of a Whisper model."""
        name = self[RECOGNISER]
        return name if name in RECOGNISERS else self[RECOGNISER_FOLDER] or PARAKEET

    @property
    def preset(self) -> Preset:
        """The preset that decides which features are on in a newly opened transcript."""
        return self[PRESET]

    @property
    def lists(self) -> Lists:
        names = "glossary.txt", "replacements.txt", "pseudonyms.txt"
        return self.study.lists if self.study else Lists(*(self.folder / name for name in names))

    @property
    def base_folder(self) -> Path:
        """The folder that relative paths in the settings start from."""
        return self.study.folder if self.study else self.folder
