"""The options and the read-process-write loop shared by all commands that write transcripts."""

import errno
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from engine.audio.files import is_recording
from engine.cli.shaping import unused_options_warning
from engine.errors import StetError
from engine.formats import batch
from engine.formats.options import ExportOptions
from engine.formats.projects.project import ABSENT, PROJECT_EXTENSION, SIZE_LIMIT, Project, save_project
from engine.formats.readers.parts.outcome import AS_FOUND, ReadAs
from engine.formats.reading import group_meetings, open_bytes, open_files
from engine.formats.writing import (
    FORMATS,
    check_output,
    check_quotes,
    known_extension,
)
from engine.names.gate import Gate, HeldBack
from engine.storage.atomic import errors_prefixed_with, save_error
from engine.storage.lists import ListContents, ListFile, ListKind
from engine.study.study import Study, refuse_path_in_exports_folder

STANDARD_INPUT = Path("-")

_Entry = TypeVar("_Entry")
Process = Callable[[Project], Project]
"""A function that is applied to each input between reading and writing it, such as a Restore."""

# `readable=False` turns off Typer's own check, which would abort a whole batch for one unreadable file.
Inputs = Annotated[
    list[Path],
    typer.Argument(metavar="INPUT...", readable=False, help="Transcripts or projects; - is standard input."),
]
Input = Annotated[Path, typer.Argument(readable=False, help="A transcript or project; - is standard input.")]
Recording = Annotated[Path, typer.Argument(readable=False, help="Its recording: a sound or video file.")]
Output = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUTPUT",
        help="A file, whose extension picks the format, or a folder. Standard output if left out.",
    ),
]
To = Annotated[
    str | None,
    typer.Option(
        metavar="EXT",
        help=f"The format for a folder or a pipe: {' '.join(FORMATS)} {PROJECT_EXTENSION}. Default: txt.",
    ),
]
Pseudonyms = Annotated[
    Path | None,
    typer.Option(metavar="FILE", readable=False, help="A name and its pseudonym on each line: Ana Reyes, P1"),
]


@dataclass(frozen=True)
class Destination:
    path: Path | None
    """The output file or folder, or None for standard output."""
    extension: str
    is_folder: bool = False

    @property
    def example(self) -> Path:
        """The output file or, for an output folder, a placeholder path inside that folder."""
        assert self.path
        return self.path / "*" if self.is_folder else self.path


def resolve_destination(inputs: Sequence[Path], output: str | None, to: str | None) -> Destination:
    """Works out the output path and format from `-o` and `--to`. Raises StetError if they conflict."""
    extension = known_extension(to, f"--to {to}") if to is not None else None
    several = len(group_meetings(inputs)) > 1
    if output is None or output == "-":
        extension = extension or ".txt"
        if extension not in FORMATS or (FORMATS[extension].binary and sys.stdout.isatty()):
            raise StetError(f"--to {to}: name a file or folder for this format with -o")
        if several and extension not in (".txt", ".md", ".json"):
            raise StetError(f"--to {to}: several inputs need a folder; name one with -o")
        return Destination(None, extension)

    path = Path(output)
    names_a_format = path.suffix.lower() in (*FORMATS, PROJECT_EXTENSION)
    is_folder = output.endswith(("/", os.sep)) or os.path.isdir(path)  # noqa: PTH112
    if is_folder or (not names_a_format and (several or extension)):
        if STANDARD_INPUT in inputs:
            raise StetError(
                f"{path}: standard input has no name to give a file in a folder; name a file with -o"
            )
        return Destination(path, extension or ".txt", is_folder=True)
    if several:
        raise StetError(f"{path}: several inputs need a folder, as in: -o out --to {path.suffix[1:]}")
    if extension not in (None, known_extension(path.suffix, path)):
        raise StetError(f"{path}: its extension and --to {to} name different formats")
    return Destination(path, path.suffix.lower())


def export_inputs(
    inputs: Sequence[Path],
    target: Destination,
    options: ExportOptions,
    gate: Gate,
    process: Process | None = None,
    protected: Sequence[Path | None] = (),
    warnings: list[str] | None = None,
    read_as: ReadAs = AS_FOUND,
    transcribe: Callable[[Path], Project] | None = None,
) -> None:
    """Reads, processes and writes each input.

    A failed input is reported and skipped, and the command then exits with status 2. Messages that `process`
    appends to `warnings` are printed with the input's name.
    """

    def open_and_process(group: Sequence[Path]) -> Project:
        project = (
            transcribe(group[0]) if transcribe and is_recording(group[0]) else open_input(group, read_as)
        )
        try:
            with errors_prefixed_with(_input_name(group)):
                return process(project) if process else project
        finally:
            while warnings:
                say(f"{_input_name(group)}: {warnings.pop(0)}")

    check_quotes(target.extension, options)
    if warning := unused_options_warning(options, target.extension):
        say(warning)
    jobs, failures = plan_outputs(inputs, target, gate), 0
    for number, (group, path) in enumerate(jobs, 1):
        try:
            if path:
                check_output(path, [*inputs, *filter(None, protected)])
                gate.check_name(path)
            progress = f"[{number}/{len(jobs)}]" if target.is_folder else ""
            write_through_gate(
                open_and_process(group), group, path, target.extension, options, gate, progress
            )
        except StetError as error:
            say(str(error))
            failures += 1
    if failures:
        raise typer.Exit(2)


def plan_outputs(
    inputs: Sequence[Path], target: Destination, gate: Gate
) -> list[tuple[Sequence[Path], Path | None]]:
    """Pairs each input (or group of one meeting's files) with its output path, creating the folder."""
    if target.path and target.extension == PROJECT_EXTENSION and not gate.is_on:
        refuse_path_in_exports_folder(target.example)
    if not (target.path and target.is_folder):
        return [(group, target.path) for group in group_meetings(inputs)]
    batch.make_folder(target.path)
    jobs = batch.plan_jobs(inputs, target.path, target.extension, gate.file_stem)
    return [(job.inputs, job.output) for job in jobs]


def write_through_gate(
    project: Project,
    group: Sequence[Path],
    path: Path | None,
    extension: str,
    options: ExportOptions,
    gate: Gate,
    progress: str = "",
) -> None:
    """Exports a project to `path` or standard output, with the gate applying and checking pseudonyms.

    `group` holds the input files that the project was read from.
    """
    options = batch.export_options_for(project, [each for each in group if each != STANDARD_INPUT], options)
    try:
        if path:
            checked = gate.export(project, path, options)
        else:
            checked = gate.build_for_stdout(project, extension, options, _input_name(group))
            write_standard_output(checked.data)
    except HeldBack as error:
        advice = "Decide them in the window's Names panel or the list of pseudonyms, or give --export-anyway"
        raise StetError(f"{error}. {advice}{_save_transcription_as_project(project, group[0])}") from error
    if progress:
        say(f"{progress} wrote {path}")
    for remark in filter(None, (checked.notice, checked.warning)):
        say(f"{path or _input_name(group)}: {remark}")


def _save_transcription_as_project(project: Project, source: Path) -> str:
    """Saves a newly transcribed recording in a study as a project, so a blocked export doesn't lose it.

    Returns text to append to the error message, or "" if nothing was saved.
    """
    path = source.with_suffix(PROJECT_EXTENSION)
    if is_recording(source) and Study.folder_of(source):
        with suppress(StetError):
            save_project(project, path, ABSENT)
            return f". The transcript is kept in {path}"
    return ""


def entries_after_printing_notices(listed: ListContents[_Entry]) -> tuple[_Entry, ...]:
    """Prints a word list's warnings, such as that of a sync conflict, and returns the list's entries."""
    for notice in listed.notices:
        say(notice)
    return listed.entries


def read_list(kind: ListKind[_Entry], path: Path) -> tuple[_Entry, ...]:
    """Reads a word list, such as a glossary, from a path that was given on the command line."""
    return entries_after_printing_notices(ListFile(kind, path, named_by_user=True).read())


def open_input(group: Sequence[Path], read_as: ReadAs = AS_FOUND) -> Project:
    """Opens a file, one meeting's files or standard input, and prints any notice about skipped content."""
    if files := [path for path in group if path != STANDARD_INPUT]:
        project = open_files(files, read_as)
    else:
        project = open_bytes(sys.stdin.buffer.read(SIZE_LIMIT + 1), "standard input", read_as)
    if project.notice:
        say(f"{_input_name(group)}: {project.notice}")
    return project


def _input_name(group: Sequence[Path]) -> str:
    return "standard input" if group[0] == STANDARD_INPUT else str(group[0])


def say(message: str) -> None:
    """Prints a message as one line on standard error. Control characters and line breaks are escaped."""
    line = "".join(sign if sign.isprintable() or sign == "\xa0" else ascii(sign)[1:-1] for sign in message)
    # Ignore a closed standard error, so that the rest of a batch is still processed.
    with suppress(OSError):
        print(f"stet: {line}", file=sys.stderr)


def write_standard_output(data: bytes) -> None:
    """Writes bytes to standard output without re-encoding, so that text stays UTF-8 in any locale."""
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Redirect standard output to the null device, or Python's flush at exit would report the error again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # Windows reports a closed pipe as an invalid argument.
        if error.errno in (errno.EPIPE, errno.EINVAL):
            raise typer.Exit from None
        raise save_error(Path("standard output"), error) from error
