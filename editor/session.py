"""The open transcript: its document, the files that it came from, its recording and its settings."""

from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from engine.formats.projects.encoder import Encoder
from engine.formats.projects.project import Origin, Project
from engine.transcript.asr_result import AsrResult
from engine.transcript.change import Change
from engine.transcript.document import Document
from engine.transcript.features import DEFAULT_FEATURES, Feature
from engine.transcript.model import MarksBy, Transcript
from engine.transcript.speaker_embeddings import SpeakerEmbeddings

if TYPE_CHECKING:
    from engine.audio.decoding import Recording
    from engine.formats.options import Details

Version = tuple[int, Set[Feature], str | None, MarksBy]
"""Identifies a state of the open transcript.

It holds the document's revision, and the three settings that undo does not cover: the enabled features, the
language, and who punctuated the text.
"""

_BLANK_PROJECT = Project(Transcript(()), Transcript(()), None, DEFAULT_FEATURES)


@dataclass(eq=False)
class Work:
    """An open document, its files, and how much of it has been saved or exported."""

    document: Document
    source: Transcript
    """The transcript as it was first opened."""
    origin: Origin = field(default_factory=Origin)
    audio: Path | None = None
    """The path of the linked recording. It is kept even if the file is currently missing."""
    voices: SpeakerEmbeddings | None = None
    asr_result: AsrResult | None = None
    is_restored: bool = False
    saved_version: Version | None = None
    """The version that was last saved or opened, or None if no file matches the current state."""
    exported_version: Version | None = None
    omitted_from_exports: frozenset[str] = frozenset()
    """The parts, such as "the comments", that no export of `exported_version` contains."""
    details: "Details | None" = None
    """The date, place and participants that were typed for the last Word export."""
    encoder: Encoder = field(default_factory=Encoder)

    @property
    def path(self) -> Path | None:
        """The path of the project or, if there is none, of the file that was opened."""
        return self.origin.path

    @property
    def stem(self) -> str:
        """The file name, without an extension, that is suggested for exports and projects."""
        if len(self.origin.inputs) > 1 and not self.origin.project:
            return self.origin.inputs[0].name.partition(".")[0]
        path = self.path or self.audio
        return path.stem if path else "Transcript"

    @property
    def name(self) -> str:
        """The name that the title bar and messages use for this transcript."""
        is_one_file = self.origin.project or len(self.origin.inputs) == 1
        return self.path.name if self.path and is_one_file else self.stem

    @property
    def protected_paths(self) -> list[Path]:
        """The files that no export may replace."""
        return [path for path in (*self.origin.inputs, self.origin.project, self.audio) if path]

    @property
    def version(self) -> Version:
        document = self.document
        return document.revision, document.features, document.language, document.marks_by

    @property
    def project(self) -> Project:
        """An immutable snapshot of the work, which any thread may read."""
        document = self.document
        return Project(
            document.transcript,
            self.source,
            self.audio,
            document.features,
            None,
            self.voices,
            self.asr_result,
            self.is_restored,
        )

    @property
    def is_modified(self) -> bool:
        # Only a .stet project stores the enabled features and the language. For a transcript that was opened
        # from another kind of file, changing them is therefore not a modification.
        if self.saved_version is None or self.origin.project:
            return self.saved_version != self.version
        return self.saved_version[0] != self.document.revision

    @property
    def has_changes_to_lose(self) -> bool:
        """Whether closing now would lose changes.

        An export that omits nothing counts as a save, unless the transcript has a project file.
        """
        is_exported = self.exported_version == self.version and not self.omitted_from_exports
        return self.is_modified and (self.origin.project is not None or not is_exported)

    def record_export(self, version: Version, omitted: frozenset[str]) -> None:
        """Record that `version` was exported without the `omitted` parts, such as the comments.

        If the same version is exported several times, a part counts as omitted only if every export lacks it.
        """
        self.omitted_from_exports = (
            omitted & self.omitted_from_exports if version == self.exported_version else omitted
        )
        self.exported_version = version


class Session(QObject):
    """Holds the open transcript and announces changes to it.

    Components connect to the session's signals rather than the document's, because opening a file replaces
    the document.
    """

    about_to_replace = Signal()
    """The document is about to be replaced."""
    replaced = Signal()
    """Another transcript was opened, or none is open now."""
    changed = Signal(object)
    """Emitted with the `Change` after every edit, decision, Restore result, undo and redo."""
    features_changed = Signal()
    """A feature was switched on or off."""
    updated = Signal()
    """Emitted after `replaced`, `changed`, `features_changed`, `set_language` and `set_marks_by`."""
    files_changed = Signal()
    """Emitted after a save, or a change of the linked recording, the ASR result or the restored flag."""
    recording_changed = Signal()

    def __init__(
        self, parent: QObject, features: Callable[[], Set[Feature]] = lambda: DEFAULT_FEATURES
    ) -> None:
        """`features` returns the features that are switched on for a new, empty transcript."""
        super().__init__(parent)
        self._default_features = features
        self.is_study_entry: Callable[[], bool] = lambda: False
        """Returns whether the open transcript belongs to a study.

        If so, even a Restore that changes nothing needs saving.
        """
        self.recording: Recording | None = None
        self.close()

    @property
    def document(self) -> Document:
        return self.work.document

    @property
    def is_blank(self) -> bool:
        return not any(block.text.strip() for _, _, block in self.document.blocks())

    @property
    def has_been_restored(self) -> bool:
        """Whether Restore has run on this text, or the text was opened with suggestions from Restore."""
        return self.work.is_restored or self.document.tally.restored_blocks > 0

    def open(self, project: Project, origin: Origin | None = None, *, is_saved: bool = True) -> None:
        self._replace_work(project, origin or Origin(), is_open=True, is_saved=is_saved)

    def open_blank(self, audio: Path) -> None:
        """Open an empty transcript for a recording."""
        self.open(replace(_BLANK_PROJECT, audio=audio, features=self._default_features()))

    def close(self) -> None:
        self._replace_work(_BLANK_PROJECT, Origin(), is_open=False, is_saved=True)

    def set_recording(self, recording: "Recording | None") -> None:
        self.recording = recording
        self.recording_changed.emit()

    def link_audio(self, path: Path | None) -> None:
        """Link the project to a recording. Passing None also drops the speaker embeddings and the ASR result.

        Replacing the recording of a saved project marks the project as modified.
        """
        work = self.work
        if path != work.audio:
            if work.origin.project and work.audio:
                work.saved_version = work.exported_version = None
            work.audio = path
            if path is None:
                work.voices = work.asr_result = None
            self.files_changed.emit()

    @property
    def asr_result(self) -> AsrResult | None:
        """The stored ASR result, or None while a different recording is open (perhaps by mistake)."""
        asr_result, recording = self.work.asr_result, self.recording
        return (
            None if asr_result and recording and asr_result.recording != recording.fingerprint else asr_result
        )

    def store_asr_result(self, asr_result: AsrResult | None) -> None:
        """Store an ASR result. The project counts as modified, since the result takes minutes to compute."""
        if asr_result is not self.work.asr_result:
            self.work.asr_result, self.work.saved_version = asr_result, None
            self.files_changed.emit()

    def mark_restored(self) -> None:
        """Record that Restore has run on this transcript, even if it suggested nothing."""
        if not self.work.is_restored:
            self.work.is_restored = True
            if self.is_study_entry():
                self.work.saved_version = None
            self.files_changed.emit()

    def apply(self, change: Change) -> None:
        self.document.apply(change)

    def toggle_feature(self, feature: Feature) -> None:
        self.set_features(self.document.features ^ {feature})

    def set_features(self, features: Set[Feature]) -> None:
        self.document.features = frozenset(features)
        self.features_changed.emit()
        self.updated.emit()

    def set_language(self, code: str | None) -> None:
        self.document.language = code
        self.updated.emit()

    def set_marks_by(self, choice: MarksBy) -> None:
        self.document.marks_by = choice
        self.updated.emit()

    def _replace_work(self, project: Project, origin: Origin, *, is_open: bool, is_saved: bool) -> None:
        self.about_to_replace.emit()
        document = Document(project.transcript, project.features)
        self.work = Work(
            document,
            project.source,
            origin,
            project.audio,
            project.voices,
            project.asr_result,
            project.is_restored,
        )
        self.is_open, self._restored_blocks = is_open, document.tally.restored_blocks
        self.work.saved_version = self.work.version if is_saved else None
        document.subscribe(self._emit_changed)
        self.replaced.emit()
        self.updated.emit()

    def _emit_changed(self, change: Change) -> None:
        restored_blocks, was_undo = self.document.tally.restored_blocks, self.document.next_redo is not None
        if was_undo and self._restored_blocks and not restored_blocks:
            # The user has undone Restore, which makes Restore the next step again.
            self.work.is_restored = False
        self._restored_blocks = restored_blocks
        self.changed.emit(change)
        self.updated.emit()
