"""Produces the bytes of an export in each format. Only `engine.names.gate` writes them to disk."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from engine.errors import StetError
from engine.formats.options import DEFAULT_OPTIONS, ExportOptions
from engine.formats.projects.project import PROJECT_EXTENSION, Project, check_project_size, encode_project
from engine.formats.writers import elan, f4, markdown, stet_json, subtitles, text
from engine.storage.atomic import refuse_to_overwrite_input
from engine.transcript.model import Transcript
from engine.transcript.stories import with_stories_joined
from engine.transcript.view import is_emptied

Writer = Callable[[Transcript, ExportOptions], bytes]
"""A function that returns an export's bytes. The transcript passed to it already has its final title."""


@dataclass(frozen=True)
class Format:
    label: str
    writer: Writer
    binary: bool = False
    needs_times: bool = False
    has_turn_label_options: bool = True
    """Whether the format honours the export options for timestamps and turn numbers."""
    has_quotes: bool = False
    has_headings: bool = False


def _lazy_writer(module: str) -> Writer:
    """Returns a writer that imports `module` on first use, because importing it would slow down start-up."""

    def write(transcript: Transcript, options: ExportOptions) -> bytes:
        writer: Writer = import_module(f"engine.formats.writers.{module}").write
        return writer(transcript, options)

    return write


FORMATS = {
    ".docx": Format("Word", _lazy_writer("word"), binary=True, has_headings=True, has_quotes=True),
    ".txt": Format("Plain text", text.write, has_headings=True),
    ".md": Format("Markdown", markdown.write, has_headings=True),
    ".xlsx": Format("Excel", _lazy_writer("excel"), binary=True, has_quotes=True),
    ".srt": Format("SubRip subtitles", subtitles.write_srt, needs_times=True, has_turn_label_options=False),
    ".vtt": Format("WebVTT subtitles", subtitles.write_vtt, needs_times=True, has_turn_label_options=False),
    ".rtf": Format("Text with f4's stamps, for MAXQDA and ATLAS.ti", f4.write, has_turn_label_options=False),
    ".eaf": Format("ELAN", elan.write, needs_times=True, has_turn_label_options=False),
    ".json": Format("JSON", stet_json.write, has_turn_label_options=False),
}


def to_bytes(transcript: Transcript, extension: str, options: ExportOptions = DEFAULT_OPTIONS) -> bytes:
    """Returns the transcript exported in the format of `extension`. Text formats are encoded as UTF-8."""
    chosen = FORMATS.get(known_extension(extension))
    if chosen is None:
        raise StetError("a project can only be written to a file")
    titled = replace(transcript, title=options.title or transcript.title)
    return chosen.writer(_without_emptied_turns(titled, known_extension(extension), options), options)


def project_bytes(project: Project, path: Path) -> tuple[bytes, str | None]:
    """Returns the bytes of a project to be saved at `path`, and a notice if anything had to be left out."""
    pieces, notice = encode_project(project, path)
    check_project_size(sum(map(len, pieces)), path)
    return b"".join(pieces), notice


def known_extension(extension: str, named: object = None) -> str:
    """Normalises `docx` or `.DOCX` to `.docx`. Raises StetError if Stet can't write that format.

    The error message starts with `named`, or else with the extension.
    """
    known = [*FORMATS, PROJECT_EXTENSION]
    dotted = "." + extension.lower().removeprefix(".")
    if dotted not in known:
        raise StetError(f"{named or extension}: not a format that Stet writes; use one of {', '.join(known)}")
    return dotted


def check_quotes(extension: str, options: ExportOptions) -> None:
    """Raises if the options ask for a table of quotes and the format can't write one."""
    kind = FORMATS.get(extension.lower())
    if options.quotes and not (kind and kind.has_quotes):
        raise StetError("a table of quotes is written as .docx or .xlsx")


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raises if `path` can't be written or is one of `inputs`. Call it before any slow work."""
    known_extension(path.suffix, path)
    refuse_to_overwrite_input(path, inputs)
    # os.path.isdir returns False where Path.is_dir would raise, such as for a name that is too long.
    if os.path.isdir(path):  # noqa: PTH112
        raise StetError(f"{path}: can't be saved: it is a folder")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise StetError(f"{path}: can't be saved: its folder does not exist")
    if not os.access(path.parent, os.W_OK):
        raise StetError(f"{path}: can't be saved: its folder is read-only")


def _without_emptied_turns(transcript: Transcript, extension: str, options: ExportOptions) -> Transcript:
    """Drops the turns whose words are all removed, and rejoins a turn that a removed "mm-hm" interrupted.

    An emptied turn is kept if the format still shows its heading, comment or tracked deletion.
    """
    if extension == ".json":
        return transcript
    is_word = extension == ".docx"
    features = frozenset() if is_word and options.track_changes else options.features
    turns = (
        turn
        for turn in with_stories_joined(transcript, features).turns
        if (turn.headings and FORMATS[extension].has_headings)
        or not all(is_emptied(block, features) and not (is_word and block.comments) for block in turn.blocks)
    )
    return replace(transcript, turns=tuple(turns) or transcript.turns)
