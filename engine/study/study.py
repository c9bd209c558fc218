"""A study is a folder. Its own settings and lists lie in a folder inside it, and its exports in another."""

import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.stored_options import stored_options
from engine.restore.catalogue import DEFAULT
from engine.restore.request import Request
from engine.storage.atomic import atomic_save, cannot_save, same_file
from engine.storage.settings import VERSION, SettingsFile
from engine.study.lists import Lists
from engine.text.language_codes import code_of
from engine.transcript.features import Preset
from engine.transcript.model import Transcript

if TYPE_CHECKING:
    from engine.names.gate import Gate

OWN_FOLDER, EXPORTS = "Stet study", "Exports"


class Study:
    def __init__(self, folder: Path) -> None:
        """A folder that lies in a study is a part of that one, and has its lists, options and exports."""
        if not os.path.isdir(folder):  # noqa: PTH112
            raise StetError(f"{folder}: there is no such folder")
        absolute = Path(os.path.abspath(folder))  # noqa: PTH100
        self.folder, self.opened = _study_around(absolute) or (absolute, absolute)
        self.prefix = "".join(f"{part}/" for part in self.opened.relative_to(self.folder).parts)
        """How the paths of the files in the opened folder begin."""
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
        """That of the study which a file lies in, however deep. Its exports belong to none."""
        found = _study_around(Path(os.path.abspath(path)))  # noqa: PTH100
        return found[0] if found else None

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
    def mismatches(self) -> list[str]:
        """The pairs of a text and a recording that were heard to have different words."""
        return self.settings.get("study.mismatches", list[str]())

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
        return stored_options(self.settings, self.folder)

    def gate(self) -> "Gate":
        """What everything that leaves the study passes."""
        from engine.names.gate import Gate
        from engine.names.lists import read_pseudonyms

        if not self.settings.get("export.pseudonyms", False):
            return Gate(drafts=self.own)
        if not self.lists.pseudonyms.exists():
            raise StetError(
                f"{self.lists.pseudonyms}: the study exports with pseudonyms, and their list is gone"
            )
        return Gate(
            read_pseudonyms(self.lists.pseudonyms, needed=False), holds_undecided=True, drafts=self.own
        )


def refuse_among_exports(path: Path) -> None:
    """For a file that holds real names. A study's exports are what gets handed over."""
    spellings = Path(os.path.abspath(path)), Path(os.path.realpath(path))  # noqa: PTH100
    for folder in (folder for spelling in spellings for folder in spelling.parents):
        is_named_so = folder.name.casefold() == EXPORTS.casefold() and _is_study(folder.parent)
        # A study's folder Exports may itself be a link to another of its folders.
        if is_named_so or any(_is_study(it) and same_file(it / EXPORTS, folder) for it in folder.parents):
            raise StetError(f"{path}: it would hold real names, so it can't lie among the study's exports")


def is_exports(study: Path, name: str) -> bool:
    """Whether this name in a study's folder leads to its exports, as `exports` does on most disks."""
    is_named_so = name.casefold() == EXPORTS.casefold()
    return name == EXPORTS or (is_named_so and same_file(study / name, study / EXPORTS))


def _is_study(folder: Path) -> bool:
    return os.path.isdir(folder / OWN_FOLDER)  # noqa: PTH112


def _study_around(path: Path) -> tuple[Path, Path] | None:
    """The nearest study's folder, and `path` as it lies in that one, which may be by way of a link."""
    for spelling in (path, Path(os.path.realpath(path))):
        for folder in filter(_is_study, (spelling, *spelling.parents)):
            inside = spelling.relative_to(folder).parts
            return None if inside and is_exports(folder, inside[0]) else (folder, spelling)
    return None
