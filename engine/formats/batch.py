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
from engine.storage.atomic import fit_file_name, save_error


@dataclass(frozen=True)
class ConversionJob:
    inputs: tuple[Path, ...]
    """One file, or the files of one meeting."""
    output: Path


def plan_jobs(
    inputs: Sequence[Path], folder: Path, extension: str, rename: Callable[[str], str] = str
) -> list[ConversionJob]:
    """A job for each input or meeting, named `STEM.EXT`. A later one of the same stem is `STEM-2.EXT`."""
    extension = known_extension(extension)
    groups = [tuple(group) for group in group_meetings(inputs)]
    # A stem that is too long for a file's name is cut, with room for a number.
    ending = f"-{len(groups)}{extension}"
    stems = [fit_file_name(rename(stem_of_inputs(group)), ending).removesuffix(ending) for group in groups]
    reserved = set(map(_case_insensitive_stem, stems))
    used: set[str] = set()
    jobs = []
    for group, stem in zip(groups, stems, strict=True):
        if _case_insensitive_stem(stem) in used:
            stem = next(
                name for n in count(2) if _case_insensitive_stem(name := f"{stem}-{n}") not in reserved
            )
        used.add(_case_insensitive_stem(stem))
        reserved.add(_case_insensitive_stem(stem))
        jobs.append(ConversionJob(group, folder / (stem + extension)))
    return jobs


def export_options_for(project: Project, inputs: Sequence[Path], options: ExportOptions) -> ExportOptions:
    """Returns `options` limited to the project's enabled features, with the inputs' name as fallback
    title."""
    name = stem_of_inputs(inputs) if inputs else None
    return replace(options, features=options.features & project.features, name=name)


def stem_of_inputs(inputs: Sequence[Path]) -> str:
    """A file's stem, or the name of the meeting that several files make up."""
    return inputs[0].name.partition(".")[0] if len(inputs) > 1 else inputs[0].stem


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise StetError(f"{folder}: is a file, and a folder is needed for the outputs") from error
    except OSError as error:
        raise save_error(folder, error) from error


def _case_insensitive_stem(stem: str) -> str:
    """The stem as Windows and macOS compare it, ignoring case and how accents are composed."""
    return unicodedata.normalize("NFC", stem).casefold()
