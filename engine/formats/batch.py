"""Chooses the output file names when many inputs are converted into one folder."""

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
    """The input file or, for an AMI or ICSI meeting, the files of all its speakers."""
    output: Path


def plan_jobs(
    inputs: Sequence[Path], folder: Path, extension: str, rename: Callable[[str], str] = str
) -> list[ConversionJob]:
    """Returns a job for each input, with the output `STEM.EXT`. Repeated stems get `STEM-2.EXT` and so on."""
    extension = known_extension(extension)
    groups = [tuple(group) for group in group_meetings(inputs)]
    # Shorten any stem that is too long for a file name, leaving room for a suffix such as "-2".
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
    """Returns `options` limited to the project's enabled features, with the inputs' stem as `name`."""
    name = stem_of_inputs(inputs) if inputs else None
    return replace(options, features=options.features & project.features, name=name)


def stem_of_inputs(inputs: Sequence[Path]) -> str:
    """Returns a single file's stem, or the meeting name shared by the files of an AMI or ICSI meeting."""
    return inputs[0].name.partition(".")[0] if len(inputs) > 1 else inputs[0].stem


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise StetError(f"{folder}: is a file, and a folder is needed for the outputs") from error
    except OSError as error:
        raise save_error(folder, error) from error


def _case_insensitive_stem(stem: str) -> str:
    """Normalises a stem's case and Unicode form, so that names equal on Windows or macOS compare equal."""
    return unicodedata.normalize("NFC", stem).casefold()
