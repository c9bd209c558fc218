"""A `.stet` project: all the work on one transcript, in one versioned JSON file."""

import hashlib
import json
import os
import re
from collections.abc import Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NewType

from msgspec import convert, to_builtins

from engine.errors import StetError
from engine.formats.projects.encoder import Encoder
from engine.formats.projects.schema import (
    LeftOut,
    ProjectVersion,
    StoredProject,
    is_valid_path,
    left_out_notice,
    valid_asr_result,
    valid_embeddings,
)
from engine.storage.atomic import atomic_save, read_error
from engine.storage.decoding import peek_first_bytes
from engine.transcript.asr_result import AsrResult
from engine.transcript.features import DEFAULT_FEATURES, Feature
from engine.transcript.model import Transcript
from engine.transcript.speaker_embeddings import SpeakerEmbeddings

PROJECT_EXTENSION = ".stet"
VERSION = 3
SIZE_LIMIT = 500_000_000

Fingerprint = NewType("Fingerprint", str)
"""The SHA-256 of a file when Stet last read or wrote it."""
ABSENT = Fingerprint("")
"""The expected fingerprint of a new project: saving fails if a file has appeared in its place."""

_SIGNATURE = re.compile(rb'[{,]\s*"stet_project"\s*:')
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")


class ChangedOnDisk(StetError):
    """Saving would overwrite what another program wrote. Save with no `expected` to do so all the same."""


@dataclass(frozen=True)
class Project:
    transcript: Transcript
    source: Transcript
    """The transcript as it was opened."""
    audio: Path | None = None
    """The recording. The file holds its path from the project's folder, so the two can move together."""
    features: Set[Feature] = DEFAULT_FEATURES
    """The switches that are on."""
    notice: str | None = field(default=None, compare=False)
    """What was left out when it was read from its file, to be said after that file's name."""
    voices: SpeakerEmbeddings | None = None
    """Speaker embeddings are personal data, so they are kept outside the transcript, and never exported."""
    asr_result: AsrResult | None = None
    """It has every real name that was said, so it is never exported either."""
    is_restored: bool = False
    """Restore has run over all of it, or the user has called it done."""
    is_unread: bool = False
    """Stet restored it unattended, and nobody has saved it since."""

    @classmethod
    def of_recording(cls, audio: Path) -> "Project":
        """A project for this recording, with no text yet."""
        return cls(Transcript(()), Transcript(()), audio)

    @property
    def has_text(self) -> bool:
        return any(block.text.strip() for turn in self.transcript.turns for block in turn.blocks)

    @property
    def is_transcribed(self) -> bool:
        """Whether Stet wrote its text from the recording."""
        return self.asr_result is not None and self.asr_result.is_source

    @property
    def awaits_transcription(self) -> bool:
        """Whether it has a recording and no text, or its transcription stopped midway."""
        if self.audio is None or (self.asr_result and self.asr_result.is_finished):
            return False
        if not (self.has_text and self.asr_result and self.is_transcribed):
            return not self.has_text
        # If the text no longer ends where the transcription stopped, the user has taken it over.
        ends = max(turn.ends or 0.0 for turn in self.transcript.turns)
        return 0 < ends < self.asr_result.reached + 1


@dataclass(frozen=True)
class SaveResult:
    fingerprint: Fingerprint
    notice: str | None
    """What was left out of the file, to be said after its name."""


@dataclass(frozen=True)
class Origin:
    """The files that a piece of work belongs to. Pasted text has none."""

    inputs: tuple[Path, ...] = ()
    """The transcript, or the files of a meeting, that it was read from."""
    project: Path | None = None
    fingerprint: Fingerprint | None = None

    @property
    def path(self) -> Path | None:
        return self.project or next(iter(self.inputs), None)


def is_project(data: bytes) -> bool:
    """Whether this is meant to be a project, even a damaged one."""
    return bool(_JSON_START.match(data) and _SIGNATURE.search(data))


def is_project_file(path: Path) -> bool:
    """Whether `load_project` is the way to open this file, by its name or how it begins."""
    return path.suffix.lower() == PROJECT_EXTENSION or is_project(peek_first_bytes(path))


def load_project(path: Path) -> tuple[Project, Fingerprint]:
    try:
        if path.stat().st_size > SIZE_LIMIT:
            raise StetError(f"{path}: a project can be {SIZE_LIMIT // 1_000_000} MB at most")
        data = path.read_bytes()
    except OSError as error:
        raise read_error(path, error) from error
    return parse_project(data, path), fingerprint_of(data)


def save_project(
    project: Project, path: Path, expected: Fingerprint | None = None, encoder: Encoder | None = None
) -> SaveResult:
    """Replace `path` atomically, unless it exists and its content is no longer what was `expected`."""
    # The text alone is quick to measure, and a project is never smaller than that.
    turns = (*project.transcript.turns, *project.source.turns)
    _refuse_too_large(sum(len(block.text) for turn in turns for block in turn.blocks), path)
    pieces, notice = encode_project(project, path, encoder)
    _refuse_too_large(sum(map(len, pieces)), path)
    digest = hashlib.sha256()
    with atomic_save(path) as file:
        for piece in pieces:
            file.write(piece)
            digest.update(piece)
        # Checked last, to leave another program the least time to slip in.
        if expected is not None and path.exists() and fingerprint_of(path.read_bytes()) != expected:
            raise ChangedOnDisk(f"{path}: another program has changed it since Stet opened or saved it")
    return SaveResult(Fingerprint(digest.hexdigest()), notice)


def encode_project(
    project: Project, path: Path, encoder: Encoder | None = None
) -> tuple[list[bytes], str | None]:
    """The content of a project file that is to lie at `path`, and a notice if anything was left out.

    It comes in small pieces, so that a thread that writes it never holds up the others for long.
    """
    heading = {
        "stet_project": VERSION,
        "audio": project.audio and _relative_path(project.audio, path),
        "features": [feature for feature in Feature if feature in project.features],
        **({"voices": to_builtins(project.voices)} if project.voices else {}),
        **({"hearing": to_builtins(project.asr_result)} if project.asr_result else {}),
        **({"is_restored": True} if project.is_restored else {}),
        **({"is_unread": True} if project.is_unread else {}),
    }
    parts = {"transcript": project.transcript, "source": project.source}
    left_out = LeftOut()
    pieces = (encoder or Encoder()).pieces(heading, parts, left_out)
    return pieces, left_out_notice(left_out)


def parse_project(data: bytes, path: Path) -> Project:
    """The project in `data`, which was read from `path`. What doesn't fit its text is left out."""
    if not is_project(data):
        raise StetError(f"{path}: not a Stet project")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise StetError(f"{path}: the project is damaged: it is cut off, or is not valid JSON") from error
    try:
        if (version := convert(content, ProjectVersion).stet_project) > VERSION:
            raise StetError(
                f"{path}: saved by a newer Stet (project version {version}; this one reads up to {VERSION})."
                " Update Stet to open it"
            )
        stored = convert(content, StoredProject)
    except ValueError as error:
        raise StetError(f"{path}: the project is damaged: {error}") from error
    if not is_valid_path(stored.audio or ""):
        raise StetError(f'{path}: the project is damaged: "audio" is not a path')
    left_out = LeftOut()
    transcript, source = stored.transcript.transcript(left_out), stored.source.transcript(left_out)
    audio = Path(os.path.normpath(_real_parent_folder(path) / stored.audio)) if stored.audio else None
    return Project(
        transcript,
        source,
        audio,
        stored.features or frozenset(),
        left_out_notice(left_out),
        valid_embeddings(stored.voices),
        valid_asr_result(stored.hearing, transcript, source),
        stored.is_restored is True,
        stored.is_unread is True,
    )


def _refuse_too_large(size: int, path: Path) -> None:
    if size > SIZE_LIMIT:
        raise StetError(
            f"{path}: can't be saved: a project holds its text twice and can be"
            f" {SIZE_LIMIT // 1_000_000} MB at most; export it in another format"
        )


def _real_parent_folder(path: Path) -> Path:
    return Path(os.path.realpath(path)).parent


def _relative_path(audio: Path, path: Path) -> str:
    located = Path(os.path.realpath(audio.parent), audio.name)
    try:
        return Path(os.path.relpath(located, _real_parent_folder(path))).as_posix()
    except ValueError:
        # On Windows no relative path leads to another drive.
        return located.as_posix()


def fingerprint_of(data: bytes) -> Fingerprint:
    return Fingerprint(hashlib.sha256(data).hexdigest())
