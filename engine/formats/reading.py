"""Opens transcripts. The format is detected from the content; the file's name is used only in messages."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from engine.errors import StetError
from engine.formats.projects.project import Project, is_project, is_project_file, load_project, parse_project
from engine.formats.readers import misreading
from engine.formats.readers.corpora import nite
from engine.formats.readers.parts.outcome import AS_FOUND, ReadAs, Reading, Role, quote_names
from engine.formats.readers.parts.xml_tree import parse_xml
from engine.formats.readers.registry import parse_bytes, parse_text
from engine.storage.decoding import (
    UnreadableError,
    check_size,
    decode_text,
    peek_first_bytes,
    read_file_bytes,
)
from engine.transcript.features import DEFAULT_FEATURES
from engine.transcript.model import Transcript


def open_files(paths: Sequence[Path], read_as: ReadAs = AS_FOUND) -> Project:
    """Opens a saved project, or makes a new one from a transcript or the files of an AMI or ICSI meeting."""
    paths = _require_one_transcript(paths)
    if len(paths) > 1:
        return _new_project(read_files(paths, read_as))
    if is_project_file(paths[0]):
        return load_project(paths[0])[0]
    with _reading_file(paths[0]):
        data = read_file_bytes(paths[0])
    return open_bytes(data, paths[0], read_as)


def open_bytes(data: bytes, name: Path | str, read_as: ReadAs = AS_FOUND) -> Project:
    """Like `open_files`, but for bytes in memory, such as standard input."""
    with _reading_file(name):
        if is_project(data):
            return parse_project(data, Path(name))
        check_size(len(data))
        return _new_project(_check_reading(parse_bytes(data, read_as), read_as))


def read_files(paths: Sequence[Path], read_as: ReadAs = AS_FOUND) -> Reading:
    """Reads a file that is not a saved project. The result also reports the format and any warnings."""
    paths = _require_one_transcript(paths)
    channels = []
    for path in paths:
        with _reading_file(path):
            if len(paths) == 1:
                return _check_reading(parse_bytes(read_file_bytes(path), read_as), read_as)
            channels.append(
                nite.parse_channel(parse_xml(decode_text(read_file_bytes(path)).lstrip().encode(), "utf-8"))
            )
    with _reading_file(paths[0]):
        return _check_reading(Reading(nite.merge_channels(channels), nite.KIND), read_as)


def read_pasted(text: str, read_as: ReadAs = AS_FOUND) -> Reading:
    with _reading_file("The pasted text"):
        check_size(len(text))
        return _check_reading(parse_text(text, read_as), read_as)


def read_transcript_from_files(
    paths: Sequence[Path], warn: Callable[[str], None] | None = None
) -> Transcript:
    """Returns the transcript in one file, or in the files of one AMI or ICSI meeting.

    `warn` is called if anything was left out or may be misread.
    """
    project = open_files(paths)
    if warn and project.notice:
        warn(f"{paths[0]}: {project.notice}")
    return project.transcript


def read(path: Path) -> Transcript:
    return read_transcript_from_files([path])


def group_meetings(paths: Sequence[Path]) -> list[list[Path]]:
    """Puts the files of each AMI or ICSI meeting in one group, and every other file in a group of its own.

    It never raises. An unreadable file gets its own group, and `open_files` reports the error later.
    """
    groups: dict[tuple[Path, str] | int, list[Path]] = {}
    for index, path in enumerate(dict.fromkeys(paths)):
        meeting = meeting_name(path)
        groups.setdefault((path.absolute().parent, meeting) if meeting else index, []).append(path)
    return list(groups.values())


def meeting_name(path: Path) -> str | None:
    """Returns the id, such as "ES2003a", of an AMI or ICSI file's meeting, or None for any other file."""
    return nite.meeting_name_in(peek_first_bytes(path))


def _require_one_transcript(paths: Sequence[Path]) -> list[Path]:
    """Returns the paths without duplicates. Raises StetError unless they form exactly one transcript."""
    groups = group_meetings(paths)
    if len(groups) != 1:
        names = ", ".join(path.name for path in dict.fromkeys(paths))
        raise StetError(f"{names}: only the AMI or ICSI files of one meeting can be opened together")
    return groups[0]


def _check_reading(reading: Reading, read_as: ReadAs) -> Reading:
    """Raises if the file has no speech or doesn't fit `read_as`. Otherwise adds any misreading warnings."""
    if read_as.prose and not reading.is_text:
        raise UnreadableError(f"it is {reading.kind}, which can't be read as prose")
    if read_as.columns and not any(column.role is Role.SPEECH for column in reading.columns):
        raise UnreadableError("it has no table with a column in the place that is given for the speech")
    if read_as.speakers:
        if reading.labels is None:
            raise UnreadableError(f"it is {reading.kind}, which has no labels to choose speakers from")
        found = {*reading.tiers, *(turn.speaker for turn in reading.transcript.turns)}
        if found.isdisjoint(read_as.speakers):
            raise UnreadableError(f"it has no label or tier {quote_names(read_as.speakers)}")
    if not reading.transcript.turns:
        raise UnreadableError(" ".join(["there is no speech in it.", *reading.remarks]).removesuffix("."))
    return replace(reading, doubts=()) if read_as.prose else misreading.with_misreading_warnings(reading)


def _new_project(reading: Reading) -> Project:
    remarks = " ".join(reading.remarks).removesuffix(".")
    notice = f"opened as {reading.summary}. {remarks}" if remarks else None
    if reading.doubts and reading.has_choices:
        notice = f"{notice}. It can be read another way, with --read-as or File > Reopen As"
    transcript = reading.transcript
    return Project(transcript, transcript, None, DEFAULT_FEATURES | transcript.features, notice)


@contextmanager
def _reading_file(name: Path | str) -> Iterator[None]:
    """Prefixes errors with the file's name, and pauses garbage collection to speed up large files."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    except UnreadableError as error:
        raise StetError(" ".join(f"{name}: {error}".splitlines())) from error
    finally:
        if collecting:
            gc.enable()
