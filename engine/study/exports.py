"""A study's folder of exports. Stet replaces there only what is as it left it."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engine.errors import StetError
from engine.formats import batch
from engine.formats.projects.project import Fingerprint, Project
from engine.formats.writing import FORMATS
from engine.storage.settings import SettingsFile
from engine.study.entries import Entry
from engine.study.study import Study
from engine.study.summary import digest_of


class Exports:
    def __init__(self, study: Study, entries: Sequence[Entry]) -> None:
        self._study, self.options, self._record = study, study.export_options(), _record_of(study)
        self.gate = study.gate().anyway()
        extension = study.settings.get_choice("export.format", FORMATS)
        named = [study.folder / f"{entry.name.replace('/', ' - ')}.stet" for entry in entries]
        jobs = batch.plan(named, study.exports, extension, self.gate.file_stem)
        self._paths = {entry.project: job.output for entry, job in zip(entries, jobs, strict=True)}
        self._current: set[Path] = set()
        """Those that were written, or found to be up to date."""

    def path_of(self, entry: Entry) -> Path:
        return self._paths[entry.project]

    def write(self, entry: Entry, project: Project, fingerprint: Fingerprint) -> bool:
        """False if the file was up to date. `fingerprint` is the saved project's."""
        path, template = self.path_of(entry), self.options.template
        options = replace(self.options, features=project.features, name=Path(entry.name).name)
        shape = replace(options, features=frozenset()), self.gate.pseudonyms, template and _checksum(template)
        recipe = hashlib.sha256(f"{fingerprint}{shape}".encode(errors="replace")).hexdigest()[:20]
        self._record.reload()
        written, _, earlier = self._noted(path)
        if path.exists() and _checksum(path) != written:
            raise StetError(f"{path.name} in Exports is not as Stet left it; move or delete it")
        if path.exists() and recipe == earlier and fingerprint:
            self._current.add(path)
            return False
        batch.make_folder(path.parent)
        self.gate.export(project, path, options)
        source = digest_of(project.source) or (project.hearing.recording if project.hearing else "")
        self._record.set(_key(path), [_checksum(path), source, recipe])
        self._current.add(path)
        self._remove_earlier(source, path)
        return True

    def tidy(self, left_out: Sequence[Entry]) -> list[str]:
        """After a run, delete what Stet made of entries that are now left out.

        Returns the names of the other files that the run can't vouch for, since they may hold real names.
        """
        sources, paths = {it.identity for it in left_out} - {""}, {self.path_of(it) for it in left_out}
        others = []
        for path in sorted(set(self._study.exports.glob("[!.~]*")) - self._current):
            written, source, _ = self._noted(path)
            if (source in sources or path in paths) and _checksum(path) == written:
                with suppress(OSError):
                    path.unlink()
            others += [path.name] * path.exists()
        return others

    def _remove_earlier(self, source: str, path: Path) -> None:
        """An export from before a name had its pseudonym still has that name."""
        for other in path.parent.iterdir() if source else ():
            written, made_from, _ = self._noted(other)
            is_outdated = other.suffix == path.suffix or self.gate.is_on
            if (
                made_from == source
                and is_outdated
                and other not in self._paths.values()
                and _checksum(other) == written
            ):
                with suppress(OSError):
                    other.unlink()

    def _noted(self, path: Path) -> tuple[str, str, str]:
        """A checksum of the file as it was written, a digest of its source, and one of how it was made."""
        match self._record.get(_key(path), list[object]()):
            case [str(written), str(source), str(recipe)]:
                return written, source, recipe
        return "", "", ""


def note_export(study: Study, path: Path, project: Project) -> None:
    """For an export that the user made by hand, so that it may be brought up to date."""
    if path.parent == study.exports:
        _record_of(study).set(_key(path), [_checksum(path), digest_of(project.source), ""])


def _record_of(study: Study) -> SettingsFile:
    """If it is lost, no export is replaced."""
    return SettingsFile(study.own / "exports.json")


def _key(path: Path) -> str:
    """Not the name itself, which may be a person's."""
    return hashlib.sha256(path.name.encode(errors="replace")).hexdigest()[:20]


def _checksum(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()[:20]
    except OSError:
        return "unreadable"
