"""The one way out for a transcript: as a file, a table of quotes, a clip, a pipe or the clipboard's quote.

With pseudonyms on, the gate replaces the names, searches the finished bytes and the file's name for any that
is left, and only then writes. All of that is done in memory.
"""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from engine.errors import StetError
from engine.formats.options import DEFAULT_OPTIONS, Details, ExportOptions, Quote
from engine.formats.projects.project import PROJECT_EXTENSION, Project
from engine.formats.writers.quotes import cite, commented_quotes, marked_quotes
from engine.formats.writing import check_quotes, known_extension, project_bytes, to_bytes
from engine.names.contents import Passage, passages
from engine.names.leaks import Leak, LeakSearch
from engine.names.matching import Names, Pseudonym
from engine.names.replacing import pseudonymise
from engine.names.undecided import undecided_in, undecided_in_quotes
from engine.storage.atomic import atomic_save, blaming, cannot_save, refuse_input
from engine.transcript.features import Feature
from engine.transcript.model import Block, Transcript

_MOST_NAMED = 5


class NameFound(StetError):
    """A listed name would have got out, so nothing was written."""


class HeldBack(StetError):
    """Nothing was written, because of undecided names. `Gate.anyway` lets the export through."""

    def __init__(self, output: object, note: str) -> None:
        super().__init__(f"{output}: held back, since {note}")
        self.note = note


class Source(NamedTuple):
    """A transcript whose commented passages go into a table of quotes."""

    name: str
    """Its file's real name."""
    transcript: Transcript
    features: Set[Feature]


@dataclass(frozen=True)
class Cleared:
    """Content that has passed the gate."""

    data: bytes
    warning: str | None = None
    """Which names in it are undecided."""
    notice: str | None = None
    """What a project was written without."""
    quotes: int = 0
    """How many rows a table from `export_quotes` has."""


@dataclass(frozen=True)
class Gate:
    pseudonyms: tuple[Pseudonym, ...] | None = None
    """None if they are switched off. With an empty list, the decisions on single uses still apply."""
    holds_undecided: bool = False
    """As in a study: undecided names raise `HeldBack`, and are no mere warning."""
    drafts: Path | None = None
    """Where a file is written before it is moved into place. By default, the system's temporary folder."""

    @property
    def is_on(self) -> bool:
        return self.pseudonyms is not None

    def anyway(self) -> "Gate":
        """For a user who chooses to export in spite of undecided names. A listed name still can't pass."""
        return replace(self, holds_undecided=False)

    def file_stem(self, stem: str) -> str:
        """What to call the export of a file with this name."""
        return self._names.in_file_name(stem)

    def title(self, text: str) -> str:
        return self._names.in_title(text)

    def export(self, project: Project, path: Path, options: ExportOptions = DEFAULT_OPTIONS) -> Cleared:
        """Write a project or its transcript, in the format that the extension names."""
        cleared = self.clear(project, path, options)
        self.save(cleared, path)
        return cleared

    def clear(self, project: Project, path: Path, options: ExportOptions = DEFAULT_OPTIONS) -> Cleared:
        """The first half of `export`, for a caller that notes what it is about to `save`."""
        refuse_input(path, filter(None, [options.template]))
        with blaming(path):
            check_quotes(path.suffix, options)
        extension = known_extension(path.suffix, path)
        return self._cleared(project, extension, options, path, path)

    def stream(self, project: Project, extension: str, options: ExportOptions, name: str) -> Cleared:
        """For standard output. `name` is the input's, for a message."""
        return self._cleared(project, known_extension(extension), options, None, name)

    def export_quotes(self, sources: Iterable[Source], path: Path, options: ExportOptions) -> Cleared:
        """One table of the commented passages of several transcripts."""
        options, sources = replace(options, quotes=True), list(sources)
        refuse_input(path, filter(None, [options.template]))
        search, quotes = LeakSearch(self._names), list[Quote]()
        for name, transcript, features in sources:
            if count := _comment_count(transcript):
                search.allow_speech(transcript, features, count)
                own = commented_quotes(self._hidden(transcript, features), ExportOptions(features))
                quotes += (replace(quote, file=self.file_stem(name)) for quote in own)
        if not quotes:
            raise StetError("There is nothing to export")
        self._check_name(search, path)
        warning = None
        if self.pseudonyms is not None:
            named = [(self.file_stem(name), transcript, features) for name, transcript, features in sources]
            warning = self._held(undecided_in_quotes(named, self.pseudonyms, options, path.stem), path)
        with blaming(path):
            check_quotes(path.suffix, options)
            shaped = replace(self._hidden_options(options, path, search), gathered=tuple(quotes))
            data = to_bytes(Transcript(()), path.suffix, shaped)
        self._check(search, passages(data, path.suffix.lower()), path)
        self.save(cleared := Cleared(data, warning, quotes=len(quotes)), path)
        return cleared

    def quote(self, source: Source, form: str) -> str:
        """For the clipboard: the passage that `with_ends_marked` has marked, once for each of its turns."""
        transcript, file = self._hidden(source.transcript, source.features), self.file_stem(source.name)
        quotes = list(marked_quotes(transcript, ExportOptions(source.features)))
        text = "\n\n".join(cite(quote, form, file, transcript.title or "") for quote in quotes)
        search = LeakSearch(self._names)
        search.allow_speech(source.transcript, source.features, form.count("{words}"))
        search.allow_label(form)
        self._check(search, passages(text.encode(errors="replace"), ".txt"), "The quote")
        return text

    def export_clip(self, sound: bytes, path: Path) -> None:
        """A clip has no tags, so only its name is searched. What is said in it is not changed."""
        self._check_name(LeakSearch(self._names), path)
        self.save(Cleared(sound), path)

    def save(self, cleared: Cleared, path: Path) -> None:
        """Replace `path` atomically, with no draft beside it unless there is no other place on its disk."""
        target, drafts = Path(os.path.realpath(path)), self.drafts
        if drafts is None and self.is_on:
            drafts = Path(tempfile.gettempdir())
        if drafts is None or not _moved_in(cleared.data, drafts, target, path):
            with atomic_save(path) as file:
                file.write(cleared.data)

    @cached_property
    def _names(self) -> Names:
        return Names(self.pseudonyms or ())

    def _cleared(
        self, project: Project, extension: str, options: ExportOptions, path: Path | None, output: Path | str
    ) -> Cleared:
        real = replace(project.transcript, title=options.title or project.transcript.title)
        is_project = extension == PROJECT_EXTENSION and path is not None
        search, warning, notice = LeakSearch(self._names), None, None
        if self.pseudonyms is not None:
            # A project holds its text twice, and quotes can overlap.
            copies = 2 if is_project else _comment_count(real) if options.quotes else 1
            search.allow_speech(real, options.features, copies)
            if path:
                self._check_name(search, path)
            stem = path.stem if path else ""
            warning = self._held(undecided_in(real, self.pseudonyms, options, stem), output)
        transcript = self._hidden(real, options.features)
        if is_project and path:
            data, notice = project_bytes(self._hidden_project(project, transcript), path)
        else:
            with blaming(output):
                options = self._hidden_options(options, path, search)
                data = to_bytes(transcript, extension, options)
        self._check(search, passages(data, extension), output)
        return Cleared(data, warning, notice)

    def _hidden(self, transcript: Transcript, features: Set[Feature]) -> Transcript:
        return pseudonymise(transcript, self._names, features) if self.is_on else transcript

    def _hidden_project(self, project: Project, transcript: Transcript) -> Project:
        if not self.is_on:
            return replace(project, transcript=transcript)
        # The source, the recording's path and the voices are left out, as each could give a person away.
        return Project(transcript, _unrestored(transcript), None, project.features)

    def _hidden_options(self, options: ExportOptions, path: Path | None, search: LeakSearch) -> ExportOptions:
        if not self.is_on:
            return options
        for text in (options.title or "", *astuple(options.details or Details())):
            search.allow_label(text)
        details = options.details and Details(
            self.title(options.details.date),
            self.title(options.details.place),
            self._names.in_speaker(options.details.participants),
        )
        # The input's name can hold a person's in forms that no list foresees, such as "AReyesFinal".
        name = path.stem if path and path.suffix.lower() == ".docx" else None
        return replace(options, title=options.title and self.title(options.title), details=details, name=name)

    def _held(self, note: str | None, output: Path | str) -> str | None:
        if note and self.holds_undecided:
            raise HeldBack(output, note)
        return note

    def _check_name(self, search: LeakSearch, path: Path) -> None:
        if self.is_on:
            _refuse(search.in_file_name(path.stem), path)

    def _check(self, search: LeakSearch, found: Iterable[Passage], output: Path | str) -> None:
        if self.is_on:
            _refuse(search.in_passages(found), output)


def _refuse(leaks: Sequence[Leak], output: Path | str) -> None:
    if leaks:
        named = ", ".join(f"“{leak.name}” in {leak.place}" for leak in leaks[:_MOST_NAMED])
        more = f", and {len(leaks) - _MOST_NAMED} more" if leaks[_MOST_NAMED:] else ""
        raise NameFound(f"{output}: not written, since it would show a listed name: {named}{more}")


def _moved_in(data: bytes, drafts: Path, target: Path, named: Path) -> bool:
    """False if `drafts` can't serve, as when it is on another disk."""
    draft = drafts / f".stet-{secrets.token_hex(6)}.tmp"
    try:
        if drafts.stat().st_dev != target.parent.stat().st_dev or not os.access(drafts, os.W_OK):
            return False
    except OSError:
        return False
    try:
        if target.exists() and not os.access(target, os.W_OK):
            return False
        with draft.open("xb") as file:
            with suppress(OSError):
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise cannot_save(named, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return True


def _comment_count(transcript: Transcript) -> int:
    return sum(len(block.comments) for turn in transcript.turns for block in turn.blocks)


def _unrestored(transcript: Transcript) -> Transcript:
    turns = (
        replace(turn, blocks=tuple(Block(block.text, (), block.words, block.cues) for block in turn.blocks))
        for turn in transcript.turns
    )
    return replace(transcript, turns=tuple(turns))
