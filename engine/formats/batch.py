"""Naming the outputs when many inputs go to one folder."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project
from engine.formats.reading import group_meetings
from engine.formats.writing import known_extension
from engine.storage.atomic import cannot_save, file_name


@dataclass(frozen=True)
class Job:
    inputs: tuple[Path, ...]
    """One file, or the files of one meeting."""
    output: Path


def plan(
    inputs: Sequence[Path], folder: Path, extension: str, rename: Callable[[str], str] = str
) -> list[Job]:
    """A job for each input or meeting, named `STEM.EXT`. A later one of the same stem is `STEM-2.EXT`."""
    extension = known_extension(extension)
    groups = [tuple(group) for group in group_meetings(inputs)]
    # A stem that is too long for a file's name is cut, with room for a number.
    ending = f"-{len(groups)}{extension}"
    stems = [file_name(rename(stem_of(group)), ending).removesuffix(ending) for group in groups]
    reserved = set(map(_folded, stems))
    used: set[str] = set()
    jobs = []
    for group, stem in zip(groups, stems, strict=True):
        if _folded(stem) in used:
            stem = next(name for n in count(2) if _folded(name := f"{stem}-{n}") not in reserved)
        used.add(_folded(stem))
        reserved.add(_folded(stem))
        jobs.append(Job(group, folder / (stem + extension)))
    return jobs


def options_for(project: Project, inputs: Sequence[Path], options: ExportOptions) -> ExportOptions:
    """Returns `options` limited to the project's enabled features, with the inputs' name as fallback
    title."""
    name = stem_of(inputs) if inputs else None
    return replace(options, features=options.features & project.features, name=name)


def stem_of(inputs: Sequence[Path]) -> str:
    """A file's stem, or the name of the meeting that several files make up."""
    return inputs[0].name.partition(".")[0] if len(inputs) > 1 else inputs[0].stem


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise StetError(f"{folder}: is a file, and a folder is needed for the outputs") from error
    except OSError as error:
        raise cannot_save(folder, error) from error


def _folded(stem: str) -> str:
    """The stem as Windows and macOS compare it, ignoring case and how accents are composed."""
    return unicodedata.normalize("NFC", stem).casefold()
