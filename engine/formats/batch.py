"""Many inputs to one folder. A bad one is reported, the rest go on, and no input is ever overwritten."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from engine.errors import StetError
from engine.formats.options import DEFAULT_OPTIONS, ExportOptions
from engine.formats.projects.project import Project
from engine.formats.reading import group_meetings, open_files
from engine.formats.writing import check_output, known_extension, write_output
from engine.names.matching import Names, Pseudonym
from engine.storage.atomic import blaming, cannot_save
from engine.transcript.model import Transcript

Open = Callable[[Sequence[Path]], Project]
Process = Callable[[Project], Project]
"""What is done to each input between reading and writing it, such as a Restore."""
Inspect = Callable[[Transcript, ExportOptions, str], str | None]
"""Given what was exported, how, and the output's stem: a warning, such as of names that are undecided."""


@dataclass(frozen=True)
class Job:
    inputs: tuple[Path, ...]
    """One file, or the files of one meeting."""
    output: Path


@dataclass(frozen=True)
class Outcome:
    job: Job
    error: str | None
    """One line that names the file and the cause."""
    notices: tuple[str, ...] = ()
    """A line for the input or the output, if something of it was left out or may be misread."""
    warning: str | None = None


def plan(
    inputs: Sequence[Path], folder: Path, extension: str, pseudonyms: Sequence[Pseudonym] = ()
) -> list[Job]:
    """A job for each input or meeting, named `STEM.EXT`. A later one of the same stem is `STEM-2.EXT`."""
    extension = known_extension(extension)
    groups = [tuple(group) for group in group_meetings(inputs)]
    names = Names(pseudonyms)
    stems = [names.in_file_name(stem_of(group)) for group in groups]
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


def run_batch(
    jobs: Sequence[Job],
    options: ExportOptions = DEFAULT_OPTIONS,
    process: Process | None = None,
    protected: Sequence[Path] = (),
    opened: Open = open_files,
    inspect: Inspect | None = None,
) -> Iterator[Outcome]:
    """Run the jobs one at a time, as their outcomes are iterated over. Missing folders are made.

    `protected` are other files that no output may replace, such as the glossary.
    """
    inputs = [*protected, *(path for job in jobs for path in job.inputs)]
    for job in jobs:
        try:
            outcome = _run(job, options, process, inputs, opened, inspect)
        except StetError as error:
            outcome = Outcome(job, str(error))
        yield outcome


def options_for(project: Project, inputs: Sequence[Path], options: ExportOptions) -> ExportOptions:
    """`options` with the project's toggles, and with the inputs' name as the title if there is no other."""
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


def _run(
    job: Job,
    options: ExportOptions,
    process: Process | None,
    inputs: Sequence[Path],
    opened: Open,
    inspect: Inspect | None,
) -> Outcome:
    project = opened(job.inputs)
    on_opening = project.notice
    make_folder(job.output.parent)
    check_output(job.output, inputs)
    if process:
        with blaming(job.inputs[0]):
            project = process(project)
    options = options_for(project, job.inputs, options)
    on_saving = write_output(project, job.output, options)
    warning = inspect(project.transcript, options, job.output.stem) if inspect else None
    notices = (job.inputs[0], on_opening), (job.output, on_saving)
    return Outcome(job, None, tuple(f"{path}: {notice}" for path, notice in notices if notice), warning)


def _folded(stem: str) -> str:
    """The stem as Windows and macOS compare it, ignoring case and how accents are composed."""
    return unicodedata.normalize("NFC", stem).casefold()
