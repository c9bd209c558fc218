"""`Study`: a folder of interviews, with one subfolder for its settings and another for its exports."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import StetError
from engine.formats.options import SETTINGS, ExportOptions, stored_options
from engine.restore.catalogue import DEFAULT
from engine.restore.request import Request
from engine.storage.atomic import same_file, save_error
from engine.storage.settings import MissingSettingsError, Setting, SettingsFile
from engine.study.settings import DECLARED, HIDES_NAMES, LANGUAGE, PRESET, Lists
from engine.text.language_codes import language_code
from engine.transcript.features import Preset
from engine.transcript.model import Transcript

if TYPE_CHECKING:
    from engine.names.gate import Gate
    from engine.names.matching import Pseudonym
    from engine.storage.lists import ListFile

DATA_FOLDER, EXPORTS = "Stet study", "Exports"
"""The names of a study's subfolders for Stet's own files and for exports."""


class MissingListError(StetError):
    """The study is set to export with pseudonyms, but its pseudonym list is missing."""


class _StudySettings(SettingsFile):
    """A study's settings file. A read error is stored in `fault`, not raised, so the study still opens."""

    def reload(self) -> None:
        try:
            super().reload()
        except MissingSettingsError:
            self.fault = MissingSettingsError(
                f"{self.path}: the study's settings are missing, so Stet can't tell whether to hide names,"
                " and exports nothing. Put the file back, or start anew in the study's window"
            )
        except StetError as error:
            self.fault = error


class Study:
    def __init__(self, folder: Path, *, may_be_faulty: bool = False) -> None:
        """Opens a folder as a study. A subfolder of a study shares that study's lists, settings and exports.

        Raises StetError if the settings are damaged or missing. With `may_be_faulty`, the error is raised
        only later, when the settings are needed.
        """
        if not os.path.isdir(folder):  # noqa: PTH112
            raise StetError(f"{folder}: there is no such folder")
        absolute = Path(os.path.abspath(folder))  # noqa: PTH100
        self.folder, self.opened_folder = _enclosing_study(absolute) or (absolute, absolute)
        """The study's root folder, and the folder that was opened: the root or one of its subfolders."""
        self.prefix = "".join(f"{part}/" for part in self.opened_folder.relative_to(self.folder).parts)
        """The opened subfolder's path within the study, such as "wave 1/". It is "" for the whole study."""
        self.data_folder, self.exports = self.folder / DATA_FOLDER, self.folder / EXPORTS
        self.lists = Lists(
            self.data_folder / "glossary - REAL NAMES.txt",
            self.data_folder / "replacements.txt",
            self.data_folder / "pseudonyms - REAL NAMES.txt",
        )
        self.adapted_engine_folder = self.data_folder / "engine - REAL NAMES"
        """The folder of the restoration engine that was adapted to this study."""
        self.voices = self.data_folder / "voices - PERSONAL DATA.json"
        self.set_aside = self.data_folder / "taken out of Exports - REAL NAMES"
        self.is_new = not any(_has_files(it) for it in (self.data_folder, self.exports))
        self.settings = self._settings_file(must_exist=not self.is_new)
        if self.settings.fault and not may_be_faulty:
            raise self.settings.fault

    @staticmethod
    def folder_of(path: Path) -> Path | None:
        """Returns the folder of the study that contains `path`.

        Returns None if there is none, or if `path` is in the study's Exports folder.
        """
        found = _enclosing_study(Path(os.path.abspath(path)))  # noqa: PTH100
        return found[0] if found else None

    def initialise_if_new(self, settings: Mapping[Setting[Any], object] = {}) -> None:
        """If the study is new, creates its settings and pseudonym list, which mark the folder as a study."""
        if self.is_new:
            refuse_path_in_exports_folder(self.data_folder)
            self.settings.update(settings)
            self.is_new = False
            self.create_pseudonym_list()

    def recreate_lost_files(self) -> None:
        """Recreates missing settings or a missing pseudonym list.

        Pseudonyms are switched on to be safe, because they may have been on before.
        """
        self.create_pseudonym_list()
        self._settings_file(must_exist=False).update({HIDES_NAMES: True})
        self.reload()

    def reload(self) -> None:
        """Rereads the settings from disk. Raises StetError if they are damaged or missing."""
        self.settings.reload()
        if self.settings.fault:
            raise self.settings.fault

    @property
    def language(self) -> str | None:
        return language_code(self.settings[LANGUAGE])

    @property
    def preset(self) -> Preset:
        return self.settings[PRESET]

    @property
    def has_adapted_engine(self) -> bool:
        return (self.adapted_engine_folder / "engine.json").is_file()

    def engine_for(self, chosen: str) -> str:
        """Returns the engine to use: `chosen`, or the study's adapted engine in place of the default one."""
        return str(self.adapted_engine_folder) if chosen == DEFAULT and self.has_adapted_engine else chosen

    def delete_adapted_engine(self) -> None:
        """Deletes the engine that was adapted to this study."""
        try:
            if self.adapted_engine_folder.exists():
                shutil.rmtree(self.adapted_engine_folder)
        except OSError as error:
            raise save_error(self.adapted_engine_folder, error) from error

    def create_pseudonym_list(self) -> None:
        """Creates an empty pseudonym list. A study needs one, because a missing list is treated as lost."""
        self.pseudonym_list.create()

    @property
    def pseudonym_list(self) -> "ListFile[Pseudonym]":
        from engine.names.lists import PSEUDONYMS
        from engine.storage.lists import ListFile

        return ListFile(PSEUDONYMS, self.lists.pseudonyms)

    def with_default_language(self, transcript: Transcript) -> Transcript:
        """Returns the transcript with the study's language, unless it has a language already."""
        return replace(transcript, language=transcript.language or self.language)

    def request(self) -> Request:
        """Returns the `Request` for Restore, with the study's features, glossary and replacements."""
        from engine.formats.word_lists import GLOSSARY, REPLACEMENTS
        from engine.storage.lists import ListFile

        terms, pairs = dict[str, str](), dict[str, tuple[str, str]]()
        for study in reversed(list(self._self_and_enclosing_studies())):
            terms |= {it: it for it in ListFile(GLOSSARY, study.lists.glossary).read().entries}
            listed = ListFile(REPLACEMENTS, study.lists.replacements).read().entries
            pairs |= {REPLACEMENTS.key(it): it for it in listed}
        return Request(self.preset.features, glossary=tuple(terms), replacements=tuple(pairs.values()))

    def export_options(self) -> ExportOptions:
        return stored_options(self.settings, self.folder)

    def gate(self) -> "Gate":
        """Returns the `Gate` that hides names in the study's exports, using the settings now on disk.

        Raises StetError if damaged or missing files leave it unclear which names to hide.
        """
        from engine.names.gate import Gate

        studies = list(self._self_and_enclosing_studies())
        for study in studies:
            study.reload()
        if not any(study.settings[HIDES_NAMES] for study in studies):
            return Gate(drafts=self.data_folder)
        listed: dict[str, Pseudonym] = {}
        for study in studies:
            file = study.pseudonym_list
            if study.settings[HIDES_NAMES] and not os.path.lexists(file.path):
                raise MissingListError(
                    f"{file.path}: the study exports with pseudonyms, and their list is gone, so nothing is"
                    " exported. Put the file back, or start a new list in the study's window"
                )
            for entry in file.read(must_exist=study.settings[HIDES_NAMES]).entries:
                if listed.setdefault(file.kind.key(entry), entry).is_kept:
                    listed[file.kind.key(entry)] = entry
        return Gate(tuple(listed.values()), holds_undecided=True, drafts=self.data_folder)

    def notices(self) -> list[str]:
        """Returns warnings about the study's word lists, for example that a sync left a conflicting copy."""
        from engine.formats.word_lists import GLOSSARY, REPLACEMENTS
        from engine.storage.lists import ListFile

        others = ListFile(GLOSSARY, self.lists.glossary), ListFile(REPLACEMENTS, self.lists.replacements)
        files: list[ListFile[Any]] = [
            *(study.pseudonym_list for study in self._self_and_enclosing_studies()),
            *others,
        ]
        return [notice for file in files if file.copies() for notice in file.read().notices]

    def _self_and_enclosing_studies(self) -> Iterator["Study"]:
        """Yields this study, then each study whose folder contains it. The outer studies' lists apply too."""
        yield self
        for folder in filter(_is_study, self.folder.parents):
            yield Study(folder, may_be_faulty=True)

    def _settings_file(self, *, must_exist: bool) -> SettingsFile:
        return _StudySettings(
            self.data_folder / "settings.json",
            strict=True,
            must_exist=must_exist,
            declared=(*DECLARED, *SETTINGS.values()),
        )


def with_study_folders(stem: str, path: Path | None) -> str:
    """Prefixes `stem` with the file's subfolders in its study, as exports are named: "wave 1 - ana"."""
    study = Study.folder_of(path) if path else None
    if path is None or study is None:
        return stem
    return " - ".join((*path.absolute().parent.parts[len(study.parts) :], stem))


def refuse_path_in_exports_folder(path: Path) -> None:
    """Raises StetError if `path` is inside a study's Exports folder.

    Call it before saving a file that holds real names, because users share that folder with others.
    """
    spellings = Path(os.path.abspath(path)), Path(os.path.realpath(path))  # noqa: PTH100
    for folder in (folder for spelling in spellings for folder in spelling.parents):
        is_named_so = folder.name.casefold() == EXPORTS.casefold() and _is_study(folder.parent)
        # Compare the folders themselves too, as Exports may be a link to another folder in the study.
        if is_named_so or any(_is_study(it) and same_file(it / EXPORTS, folder) for it in folder.parents):
            raise StetError(f"{path}: it would hold real names, so it can't lie among the study's exports")


def is_exports_folder(study: Path, name: str) -> bool:
    """Whether `name` in the study's folder is its Exports folder, allowing for case-insensitive disks."""
    is_named_so = name.casefold() == EXPORTS.casefold()
    return name == EXPORTS or (is_named_so and same_file(study / name, study / EXPORTS))


def _has_files(folder: Path) -> bool:
    with suppress(OSError):
        return any(not item.name.startswith(".") for item in folder.iterdir())
    return os.path.isdir(folder)  # noqa: PTH112


def _is_study(folder: Path) -> bool:
    return os.path.isdir(folder / DATA_FOLDER)  # noqa: PTH112


def _enclosing_study(path: Path) -> tuple[Path, Path] | None:
    """Returns (folder of the nearest study that contains `path`, `path` spelt so as to lie under it).

    Links are resolved if necessary. Returns None if `path` is in no study, or is in its Exports folder.
    """
    for spelling in (path, Path(os.path.realpath(path))):
        for folder in filter(_is_study, (spelling, *spelling.parents)):
            inside = spelling.relative_to(folder).parts
            return None if inside and is_exports_folder(folder, inside[0]) else (folder, spelling)
    return None
