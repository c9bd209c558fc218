"""The privacy check for every export: files, tables of quotes, audio clips, pipes and copied quotes.

With pseudonyms on, `Gate` replaces the names, searches the finished bytes and the file name for any that
remain, and writes the file only if there are none. Until then, everything stays in memory.
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import astuple, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import StetError
from engine.formats.options import DEFAULT_OPTIONS, Details, ExportOptions, Quote
from engine.formats.projects.project import PROJECT_EXTENSION, Project
from engine.formats.writers.quotes import commented_quotes, format_citation, marked_quotes, with_ends_marked
from engine.formats.writers.turns import encode_utf8
from engine.formats.writing import check_quotes, known_extension, project_bytes, to_bytes
from engine.names.contents import Passage, audio_tags_passage, extract_passages
from engine.names.leaks import Leak, LeakSearch
from engine.names.matching import NameMatcher, Pseudonym
from engine.names.replacing import pseudonymise
from engine.names.undecided import undecided_in_citation, undecided_in_quotes, undecided_names_warning
from engine.storage.atomic import atomic_save, errors_prefixed_with, refuse_to_overwrite_input
from engine.transcript.conflicts import with_conflicts_as_comments
from engine.transcript.features import Feature
from engine.transcript.model import Block, Position, Transcript
from engine.transcript.revisions import complete_splits_and_joins
from engine.transcript.typed_times import with_typed_times

if TYPE_CHECKING:
    from docx.document import Document

_MAX_NAMES_IN_MESSAGE = 5


class NameFound(StetError):
    """The export would have revealed a name from the pseudonym list, so nothing was written."""


class HeldBack(StetError):
    """Nothing was written, because the user has not yet decided whether to keep or replace some names.

    `Gate.allowing_undecided` lets such an export through.
    """

    def __init__(self, output: object, note: str) -> None:
        super().__init__(f"{output}: held back, since {note}")
        self.note = note


class Source(NamedTuple):
    """The transcript that quotes or a clip are taken from."""

    name: str
    """The name of the transcript's file, with any real names still in it."""
    transcript: Transcript
    features: Set[Feature]


@dataclass(frozen=True)
class CheckedExport:
    """The content of an export that `Gate` has checked for leaked names."""

    data: bytes
    undecided: Callable[[], str | None] = lambda: None
    """A function that computes the warning about undecided names. Use `warning`, which caches it."""
    notice: str | None = None
    """A warning about any data that had to be left out of a project file."""
    quotes: int = 0
    """The number of rows, if the content is a table from `export_quotes`."""

    @cached_property
    def warning(self) -> str | None:
        """A warning about undecided names in the content, or None. It is slow, so it is computed lazily."""
        return self.undecided()


@dataclass(frozen=True)
class Gate:
    """Pseudonymises an export, and refuses to write it if a listed name remains."""

    pseudonyms: tuple[Pseudonym, ...] | None = None
    """The pseudonym list, or None if pseudonyms are off.

    With an empty list, pseudonyms are on, so names that the user replaced one by one are still replaced.
    """
    holds_undecided: bool = False
    """Whether undecided names stop the export with `HeldBack`, instead of only giving a warning."""
    drafts: Path | None = None
    """The folder for temporary files during a save. A study sets this to its own folder."""

    @property
    def is_on(self) -> bool:
        """Whether pseudonyms are switched on."""
        return self.pseudonyms is not None

    def allowing_undecided(self) -> "Gate":
        """Returns a copy that only warns of undecided names.

        Names on the pseudonym list are still blocked.
        """
        return replace(self, holds_undecided=False)

    def merged_with(self, other: "Gate") -> "Gate":
        """Returns a gate with the pseudonym lists of both gates.

        If both list a name, this gate's entry wins, except that replacing a name always wins over keeping it.
        """
        if other.pseudonyms is None:
            return self
        entries = {entry.name.casefold(): entry for entry in other.pseudonyms}
        for entry in self.pseudonyms or ():
            if not (entry.is_kept and entry.name.casefold() in entries):
                entries[entry.name.casefold()] = entry
        return replace(self, pseudonyms=tuple(entries.values()))

    def file_stem(self, stem: str) -> str:
        """Returns a file stem with its real names replaced. The result always passes `check_name`."""
        stem = self._name_matcher.replace_in_file_name(stem)
        # If names were run together, replacing one can expose another. Cut those out too.
        while spans := LeakSearch(self._name_matcher).spans_in_file_name(stem):
            stem = f"{stem[: spans[0][0]]}-{stem[spans[0][1] :]}"
        return stem

    def pseudonymise_title(self, text: str) -> str:
        """Returns the title with its real names replaced by pseudonyms."""
        return self._name_matcher.replace_in_title(text)

    def export(self, project: Project, path: Path, options: ExportOptions = DEFAULT_OPTIONS) -> CheckedExport:
        """Checks and writes an export, in the format given by the extension of `path`."""
        checked = self.build_and_check(project, path, options)
        self.save(checked, path)
        return checked

    def build_and_check(
        self, project: Project, path: Path, options: ExportOptions = DEFAULT_OPTIONS
    ) -> CheckedExport:
        """Builds and checks an export without writing it. Pass the result to `save`."""
        refuse_to_overwrite_input(path, filter(None, [options.template]))
        with errors_prefixed_with(path):
            check_quotes(path.suffix, options)
        extension = known_extension(path.suffix, path)
        return self._build_and_check_export(project, extension, options, path, path)

    def build_for_stdout(
        self, project: Project, extension: str, options: ExportOptions, name: str
    ) -> CheckedExport:
        """Builds and checks an export for standard output. `name` identifies the input in error messages."""
        return self._build_and_check_export(project, known_extension(extension), options, None, name)

    def export_quotes(self, sources: Iterable[Source], path: Path, options: ExportOptions) -> CheckedExport:
        """Writes one table of the commented passages of several transcripts."""
        options = replace(options, quotes=True)
        named = [source._replace(name=self.file_stem(source.name)) for source in sources]
        refuse_to_overwrite_input(path, filter(None, [options.template]))
        search, quotes = LeakSearch(self._name_matcher), list[Quote]()
        for name, transcript, features in named:
            if count := _comment_count(transcript):
                search.allow_speech(transcript, features, count)
                search.allow_label(name)
                pseudonymised = commented_quotes(
                    self._pseudonymised_transcript(transcript, features), ExportOptions(features)
                )
                quotes += (replace(quote, file=name) for quote in pseudonymised)
        if not quotes:
            raise StetError("There is nothing to export")
        self._check_file_name(search, path)
        undecided = self._check_undecided(
            lambda listed: undecided_in_quotes(named, listed, options, path.stem), path
        )
        with errors_prefixed_with(path):
            check_quotes(path.suffix, options)
            shaped = replace(self._pseudonymised_options(options, path, search), gathered=tuple(quotes))
            data = to_bytes(Transcript(()), path.suffix, shaped)
        self._check_for_leaks(search, extract_passages(data, path.suffix.lower()), path)
        self.save(checked := CheckedExport(data, undecided, quotes=len(quotes)), path)
        return checked

    def quote(self, source: Source, start: Position, end: Position, form: str) -> CheckedExport:
        """Returns a passage for the clipboard, in UTF-8, with each turn filled into the template `form`."""
        real, features, file = source.transcript, source.features, self.file_stem(source.name)
        undecided = self._check_undecided(
            lambda listed: undecided_in_citation(real, features, (start, end), listed, form, file),
            "The quote",
        )
        marked = with_ends_marked(real, start, end)
        transcript = self._pseudonymised_transcript(marked, features)
        quotes = marked_quotes(transcript, ExportOptions(features))
        data = encode_utf8(
            "\n\n".join(format_citation(quote, form, file, transcript.title or "") for quote in quotes)
        )
        search = LeakSearch(self._name_matcher)
        search.allow_speech(marked, features, form.count("{words}"))
        for text in (form, file):
            search.allow_label(text)
        self._check_for_leaks(search, extract_passages(data, ".txt"), "The quote")
        return CheckedExport(data, undecided)

    def export_clip(self, sound: bytes, source: Source, span: tuple[float, float], path: Path) -> None:
        """Writes an audio clip. Raises `NameFound` if a listed name is spoken within `span` (in seconds)."""
        if self.is_on:
            search = LeakSearch(self._name_matcher)
            spoken = search.leaks_in_clip(source.transcript, source.features, *span)
            _raise_if_leaked(
                [
                    *search.leaks_in_file_name(path.stem),
                    *search.leaks_in_passages([audio_tags_passage(sound)]),
                    *spoken,
                ],
                path,
            )
        self.save(CheckedExport(sound), path)

    def check_name(self, path: Path) -> None:
        """Raises `NameFound` if the file name contains a listed name. Call it before any slow work."""
        self._check_file_name(LeakSearch(self._name_matcher), path)

    def save(self, checked: CheckedExport, path: Path) -> None:
        """Writes checked content atomically. Where possible, the temporary file is not put beside `path`."""
        with atomic_save(path, drafts=self._temporary_folder()) as file:
            file.write(checked.data)

    def _temporary_folder(self) -> Path | None:
        """Returns the folder for temporary files: `drafts`, or else the system's if pseudonyms are on."""
        if self.drafts and os.access(self.drafts, os.W_OK):
            return self.drafts
        return Path(tempfile.gettempdir()) if self.is_on else None

    @cached_property
    def _name_matcher(self) -> NameMatcher:
        return NameMatcher(self.pseudonyms or ())

    def _build_and_check_export(
        self, project: Project, extension: str, options: ExportOptions, path: Path | None, output: Path | str
    ) -> CheckedExport:
        timed = with_typed_times(project.transcript, project.asr_result)
        real = replace(timed, title=options.title or timed.title)
        if extension != ".docx":
            options = replace(options, template=None)
        is_project = extension == PROJECT_EXTENSION and path is not None
        if self.is_on or not is_project:
            real = complete_splits_and_joins(real)
        if extension == ".docx" and not options.quotes:
            real = with_conflicts_as_comments(real)
        search, notice, stem = LeakSearch(self._name_matcher), None, path.stem if path else ""
        if self.is_on:
            # A name that is rightly kept may appear in the file more often than in the transcript, because
            # a project stores its text twice, and quotes can overlap.
            copies = 2 if is_project else _comment_count(real) if options.quotes else 1
            search.allow_speech(real, options.features, copies)
        if path:
            self._check_file_name(search, path)
        undecided = self._check_undecided(
            lambda listed: undecided_names_warning(real, listed, options, stem), output
        )
        transcript = self._pseudonymised_transcript(real, options.features)
        if is_project and path:
            data, notice = project_bytes(self._pseudonymised_project(project, transcript), path)
        else:
            with errors_prefixed_with(output):
                data = to_bytes(transcript, extension, self._pseudonymised_options(options, path, search))
        self._check_for_leaks(search, extract_passages(data, extension), output)
        if extension == ".docx" and not options.quotes:
            from engine.formats.word_record import with_record

            # Embed a record of the exported text, which is needed to merge the file after someone edits it.
            # The record is built from the bytes that were just searched for leaks, so it is not searched.
            data = with_record(
                data, project, options.features, _pseudonyms_used(real, transcript) if self.is_on else ()
            )
        return CheckedExport(data, undecided, notice)

    def _pseudonymised_transcript(self, transcript: Transcript, features: Set[Feature]) -> Transcript:
        return pseudonymise(transcript, self._name_matcher, features) if self.is_on else transcript

    def _pseudonymised_project(self, project: Project, transcript: Transcript) -> Project:
        if not self.is_on:
            return replace(project, transcript=transcript)
        # Leave out the original text, the recording's path and the voice data, which could identify someone.
        return Project(transcript, _without_suggestions(transcript), None, project.features)

    def _pseudonymised_options(
        self, options: ExportOptions, path: Path | None, search: LeakSearch
    ) -> ExportOptions:
        """Returns the options with pseudonyms in the title, the details and the Word template.

        The original texts are passed to `search`, so that names rightly kept in them don't count as leaks.
        """
        if not self.is_on:
            return options
        for text in (options.title or "", *astuple(options.details or Details())):
            search.allow_label(text)
        details = options.details and Details(
            self.pseudonymise_title(options.details.date),
            self.pseudonymise_title(options.details.place),
            self._name_matcher.replace_in_speaker_label(options.details.participants),
        )

        def adapt_template(template: "Document") -> None:
            from engine.names.templates import replace_names

            replace_names(template, self._name_matcher, search.allow_label)

        # Use the output's file name as the fallback title, and never the input's. An input name such as
        # "AReyesFinal" can hide a real name in a form that the list doesn't match.
        name = path.stem if path and path.suffix.lower() == ".docx" else None
        title = options.title and self.pseudonymise_title(options.title)
        search.allow_label(name or "")
        return replace(options, title=title, details=details, name=name, adapt_template=adapt_template)

    def _check_undecided(
        self, find: Callable[[Sequence[Pseudonym]], str | None], output: Path | str
    ) -> Callable[[], str | None]:
        """Raises `HeldBack` if undecided names block the export.

        Otherwise returns a function that computes the warning about undecided names when it is needed.
        """
        if self.pseudonyms is not None and not self.holds_undecided:
            return partial(find, self.pseudonyms)
        if self.pseudonyms is not None and (note := find(self.pseudonyms)):
            raise HeldBack(output, note)
        return lambda: None

    def _check_file_name(self, search: LeakSearch, path: Path) -> None:
        if self.is_on:
            _raise_if_leaked(search.leaks_in_file_name(path.stem), path)

    def _check_for_leaks(self, search: LeakSearch, found: Iterable[Passage], output: Path | str) -> None:
        if self.is_on:
            _raise_if_leaked(search.leaks_in_passages(found), output)


def _raise_if_leaked(leaks: Sequence[Leak], output: Path | str) -> None:
    if leaks:
        named = ", ".join(f"“{leak.name}” in {leak.place}" for leak in leaks[:_MAX_NAMES_IN_MESSAGE])
        more = f", and {len(leaks) - _MAX_NAMES_IN_MESSAGE} more" if leaks[_MAX_NAMES_IN_MESSAGE:] else ""
        raise NameFound(f"{output}: stopped, since it would give away a listed name: {named}{more}")


def _pseudonyms_used(real: Transcript, pseudonymised: Transcript) -> list[str]:
    """Returns the pseudonyms that appear in the speech or as speakers' names."""
    found = {item.name for turn in pseudonymised.turns for block in turn.blocks for item in block.names}
    for real_turn, turn in zip(real.turns, pseudonymised.turns, strict=True):
        if turn.speaker and turn.speaker != real_turn.speaker:
            found.add(turn.speaker)
    return sorted(found)


def _comment_count(transcript: Transcript) -> int:
    return sum(len(block.comments) for turn in transcript.turns for block in turn.blocks)


def _without_suggestions(transcript: Transcript) -> Transcript:
    turns = (
        replace(turn, blocks=tuple(Block(block.text, (), block.words, block.cues) for block in turn.blocks))
        for turn in transcript.turns
    )
    return replace(transcript, turns=tuple(turns))
