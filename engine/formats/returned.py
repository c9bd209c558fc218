"""Merges an edited Word export into its project, by comparing it with the text that was exported."""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from pathlib import Path

from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.formats.readers.documents.word_body import styles_in_use
from engine.formats.readers.documents.word_libreoffice import restore_lost_styles
from engine.formats.readers.documents.word_review import UNKNOWN_AUTHOR, ReviewedWordFile, last_saved_by
from engine.formats.readers.parts.office import SIGNATURE, OfficePackage
from engine.formats.word_record import ExportedTextRecord, has_record, read_record
from engine.storage.decoding import UnreadableError, read_file_bytes
from engine.text.alignment import align
from engine.transcript.features import Feature, Preset
from engine.transcript.merging.comparison import Comparison
from engine.transcript.merging.merge import Merged, merge
from engine.transcript.merging.pseudonyms import PseudonymMap
from engine.transcript.merging.unrecorded import guess_exported_version
from engine.transcript.merging.versions import Overlap, Version, Word, text_of, words_of

_MIN_OVERLAP_WITH_RECORD, _MIN_OVERLAP_NO_RECORD, _MIN_OVERLAP_OTHER_RECORD = 0.1, 0.5, 0.8
"""The least share of words that a Word file must have in common with a project to count as its export.

It depends on whether the file embeds this project's `ExportedTextRecord`, no record, or another project's.
In the last two cases it must hold for each main speaker too.
"""


class ReturnedFile:
    """A Word file that may be an export from Stet, which a reviewer has edited and sent back."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            data = read_file_bytes(path)
            if not data.startswith(SIGNATURE) or (package := OfficePackage(data)).is_workbook:
                raise UnreadableError("it is not a Word file; save it in Word as .docx")
            restore_lost_styles(package)
            self._package, self._returned = package, ReviewedWordFile(package).version
            self.has_record, self._saved_by = has_record(package), last_saved_by(package)
        except UnreadableError as error:
            raise StetError(f"{path}: {error}") from error

    @property
    def is_export(self) -> bool:
        """Whether Stet wrote the file, judging by its embedded export record or its paragraph styles."""
        return self.has_record or any(style.endswith("speech") for style in styles_in_use(self._package))

    @property
    def text(self) -> str:
        return text_of(self._returned.words)

    def has_record_of(self, project: Project) -> bool:
        """Whether the file's embedded export record was written by this project."""
        return read_record(self._package, project) is not None

    def is_edited(self, project: Project) -> bool:
        """Whether the file differs from its embedded export record or, if it has none, the transcript."""
        record = read_record(self._package, project)
        if record is None:
            return self.merged_into(project, "").transcript != project.transcript
        return record != ExportedTextRecord.of(self._returned, record.features, record.pseudonyms)

    def is_from(self, project: Project) -> bool:
        """Whether the file is an export of this project's transcript, judging by the words they share."""
        returned = self._without_tracked_changes.words
        if record := read_record(self._package, project):
            return Overlap(record.version.words, returned).share >= _MIN_OVERLAP_WITH_RECORD
        least = _MIN_OVERLAP_OTHER_RECORD if self.has_record else _MIN_OVERLAP_NO_RECORD
        overlap = Overlap(self._guess_export_features(project)[1], returned)
        return min(overlap.share, overlap.lowest_share_of_a_main_speaker) >= least

    def merged_into(self, project: Project, name: str, listed: Mapping[str, Sequence[str]] = {}) -> Merged:
        """Merges the file's changes into the project's transcript.

        Raises StetError if it isn't an export of that. `name` is the project's name, for the error message.
        `listed` maps pseudonyms to real names.
        """
        if not self.is_from(project):
            raise StetError(f"{self.path}: it is not an export of {name}, so nothing was merged")
        features: Set[Feature]
        if record := read_record(self._package, project):
            # Ignore the pseudonym list if the file was exported with real names.
            pseudonym_map = PseudonymMap(record.pseudonyms, listed if record.pseudonyms else {})
            features, sent = record.features, record.version
            if record.headings:
                restore_lost_styles(self._package, record.headings)
                self._returned = ReviewedWordFile(self._package).version
        else:
            pseudonym_map, features = PseudonymMap((), listed), self._guess_export_features(project)[0]
            sent = guess_exported_version(
                project.transcript, project.source, features, self._without_tracked_changes, pseudonym_map
            )
        # Untracked changes have no known author: they may predate the person who last saved the file.
        author = f"Unknown (saved by {self._saved_by})" if self._saved_by else UNKNOWN_AUTHOR
        comparison = Comparison(
            project.transcript.turns, features, sent, self._returned, pseudonym_map, author
        )
        return merge(project.transcript, comparison)

    @cached_property
    def _without_tracked_changes(self) -> Version:
        """The file with the reviewers' tracked changes rejected."""
        return ReviewedWordFile(self._package, accepts=False).version

    def _guess_export_features(self, project: Project) -> tuple[Set[Feature], list[Word]]:
        """Guesses which features the file was exported with.

        Returns them, and the words they would export.
        """
        texts = [word.text for word in self._without_tracked_changes.words]

        def distance_from_file(export: tuple[Set[Feature], list[Word]]) -> int:
            # A passage missing from the file costs 1, whatever its length. Otherwise the features that remove
            # the most words would always seem closest.
            runs = align([word.text for word in export[1]], texts)
            return sum(1 + len(run.second) for run in runs if not run.is_same)

        choices = dict.fromkeys([frozenset(project.features), *(it.features for it in Preset), frozenset()])
        return min(((on, words_of(project.transcript.turns, on)) for on in choices), key=distance_from_file)
