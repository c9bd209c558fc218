"""A study is a folder. Its own settings and lists lie in a folder inside it, and its exports in another."""

import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.stored_options import stored_options
from engine.restore.catalogue import DEFAULT
from engine.restore.request import Request
from engine.storage.atomic import atomic_save, cannot_save
from engine.storage.settings import VERSION, SettingsFile
from engine.study.lists import Lists
from engine.text.language_codes import code_of
from engine.transcript.features import Preset
from engine.transcript.model import Transcript

OWN_FOLDER, EXPORTS = "Stet study", "Exports"
DEEPEST = 3
"""How many folders down a study's files may lie."""


class Study:
    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.abspath(folder))  # noqa: PTH100
        if not self.folder.is_dir():
            raise StetError(f"{folder}: there is no such folder")
        self.own, self.exports = self.folder / OWN_FOLDER, self.folder / EXPORTS
        self.settings = SettingsFile(self.own / "settings.json", strict=True)
        self.lists = Lists(
            self.own / "glossary - REAL NAMES.txt",
            self.own / "replacements.txt",
            self.own / "pseudonyms - REAL NAMES.txt",
        )
        self.learnt = self.own / "engine - REAL NAMES"

    @staticmethod
    def folder_of(path: Path) -> Path | None:
        """That of the study which a file belongs to. Its exports don't."""
        path = Path(os.path.abspath(path))  # noqa: PTH100
        for folder in path.parents[: DEEPEST + 1]:
            if os.path.isdir(folder / OWN_FOLDER):  # noqa: PTH112
                return None if path.is_relative_to(folder / EXPORTS) else folder
        return None

    def mark(self) -> None:
        """From now on the terminal and the window know the folder for a study."""
        from engine.names.lists import HEADING, save_list

        if not self.settings.get("version", 0):
            self.settings.set("version", VERSION)
            with suppress(StetError):
                if not self.lists.pseudonyms.exists():
                    save_list(self.lists.pseudonyms, HEADING)

    @property
    def language(self) -> str | None:
        return code_of(self.settings.get("study.language", ""))

    @property
    def preset(self) -> Preset:
        return Preset(self.settings.get_choice("review.preset", list(Preset)))

    @property
    def has_learnt(self) -> bool:
        return (self.learnt / "engine.json").is_file()

    def engine_for(self, chosen: str) -> str:
        """What it has learnt takes the place of Fast."""
        return str(self.learnt) if chosen == DEFAULT and self.has_learnt else chosen

    def forget(self) -> None:
        """Drop what it has learnt."""
        try:
            if self.learnt.exists():
                shutil.rmtree(self.learnt)
        except OSError as error:
            raise cannot_save(self.learnt, error) from error

    def begin_pseudonyms(self) -> None:
        """An empty list, since one that is missing is taken to be lost."""
        from engine.names.lists import HEADING

        if not self.lists.pseudonyms.exists():
            with atomic_save(self.lists.pseudonyms) as file:
                file.write(HEADING.encode())

    def in_language(self, transcript: Transcript) -> Transcript:
        return replace(transcript, language=transcript.language or self.language)

    def request(self) -> Request:
        from engine.formats.glossary import read_glossary
        from engine.formats.replacements import read_replacements

        glossary, replacements = self.lists.glossary, self.lists.replacements
        return Request(
            self.preset.features,
            glossary=read_glossary(glossary) if glossary.exists() else (),
            replacements=read_replacements(replacements) if replacements.exists() else (),
        )

    def export_options(self) -> ExportOptions:
        from engine.names.lists import read_pseudonyms

        options = stored_options(self.settings, self.folder)
        if not options.decided_names:
            return options
        if not self.lists.pseudonyms.exists():
            raise StetError(
                f"{self.lists.pseudonyms}: the study exports with pseudonyms, and their list is gone"
            )
        return replace(options, pseudonyms=read_pseudonyms(self.lists.pseudonyms, needed=False))


def refuse_among_exports(path: Path) -> None:
    """For a file that holds real names. A study's exports are what gets handed over."""
    for folder in path.absolute().parents:
        if folder.name == EXPORTS and os.path.isdir(folder.parent / OWN_FOLDER):  # noqa: PTH112
            raise StetError(f"{path}: it would hold real names, so it can't lie among the study's exports")
