"""Replaces a phrase in all the transcripts of a study, and undoes the replacement."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.errors import StetError
from engine.formats.projects.project import Fingerprint, Project, fingerprint_of, save_project
from engine.storage.atomic import atomic_save, read_error, save_error
from engine.study.entries import Entry
from engine.study.study import Study
from engine.text.words import change_letter_case
from engine.transcript.document import Document
from engine.transcript.editing.edits import text_between
from engine.transcript.editing.search import Match, Query, find_matches, replace_matches

_CONTEXT_CHARACTERS = 40


@dataclass(frozen=True, eq=False)
class PhraseUse:
    match: Match
    before: str
    found: str
    after: str


@dataclass(frozen=True)
class TranscriptUses:
    """The uses of a phrase in one transcript, with the project as it was when they were found."""

    entry: Entry
    project: Project
    fingerprint: Fingerprint
    uses: tuple[PhraseUse, ...]


def find_phrase_uses(study: Study, entry: Entry, phrase: str, speaker: str | None = None) -> TranscriptUses:
    """Finds the phrase as whole words, ignoring punctuation and case."""
    project, fingerprint = entry.load(study)
    document, uses = Document(project.transcript, project.features), []
    for match in find_matches(document, Query(" ".join(phrase.split()), whole_word=True, over_marks=True)):
        if speaker in (None, document.turns[match.start.turn].speaker):
            before = document.view(*match.start[:2]).text[: match.start.offset][-_CONTEXT_CHARACTERS:]
            after = document.view(*match.end[:2]).text[match.end.offset :][:_CONTEXT_CHARACTERS]
            uses.append(PhraseUse(match, before, text_between(document, match.start, match.end), after))
    return TranscriptUses(entry, project, fingerprint, tuple(uses))


@dataclass
class Replacement:
    """One find-and-replace across a study's transcripts, which can be undone.

    A project that changed on disk since the search is skipped, and reported in `faults`.
    """

    study: Study
    count: int = 0
    faults: list[str] = field(default_factory=list)
    _written: list[tuple[Path, bytes | None, Fingerprint]] = field(default_factory=list)
    """For undo: each saved project's path, its earlier bytes (None if it is new) and its new fingerprint."""

    @property
    def files(self) -> int:
        """The number of projects that were changed."""
        return len(self._written)

    def make(self, found: Sequence[TranscriptUses], chosen: Container[PhraseUse], text: str) -> None:
        """Replaces the `chosen` uses of the phrase with `text`, and saves each changed project."""
        for each in found:
            if uses := [use for use in each.uses if use in chosen]:
                try:
                    self._replace_in_transcript(each, uses, text)
                except StetError as error:
                    self.faults.append(str(error))

    def undo(self) -> None:
        self.faults = []
        while self._written:
            try:
                _restore_earlier_content(*self._written.pop())
            except StetError as error:
                self.faults.append(str(error))

    def _replace_in_transcript(self, found: TranscriptUses, uses: Sequence[PhraseUse], text: str) -> None:
        document = Document(found.project.transcript, found.project.features)
        # Capitalise a lower-case replacement where the old phrase began a sentence.
        texts = [
            change_letter_case(text[0], True) + text[1:] if text.islower() and _opens_sentence(use) else text
            for use in uses
        ]
        document.apply(replace_matches(document, [use.match for use in uses], texts))
        path = self.study.folder / found.entry.project
        before = _read_bytes(path) if path.exists() else None
        saved = save_project(replace(found.project, transcript=document.transcript), path, found.fingerprint)
        self._written.append((path, before, saved.fingerprint))
        self.count += len(uses)


def _opens_sentence(use: PhraseUse) -> bool:
    return use.found[0].isupper() and use.before.rstrip(' "“¿')[-1:] in ".?!\n"


def _restore_earlier_content(path: Path, before: bytes | None, written: Fingerprint) -> None:
    if fingerprint_of(_read_bytes(path)) != written:
        raise StetError(f"{path.name} has been changed since, so it is left as it is")
    if before is not None:
        with atomic_save(path) as file:
            file.write(before)
        return
    try:
        path.unlink()
    except OSError as error:
        raise save_error(path, error) from error


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise read_error(path, error) from error
