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
"""The fingerprint to expect when saving a new project, so that the save fails if the file exists."""

_SIGNATURE = re.compile(rb'[{,]\s*"stet_project"\s*:')
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")


class ChangedOnDisk(StetError):
    """Another program has changed the file.

    To overwrite it anyway, call `save_project` without `expected`.
    """


@dataclass(frozen=True)
class Project:
    transcript: Transcript
    source: Transcript
    """The transcript as first imported, before any editing."""
    audio: Path | None = None
    """The recording. Its path is stored relative to the project file, so that the two can move together."""
    features: Set[Feature] = DEFAULT_FEATURES
    """The features that the user has switched on."""
    notice: str | None = field(default=None, compare=False)
    """A warning from opening the file, such as what was left out. It is shown after the file's name."""
    voices: SpeakerEmbeddings | None = None
    """The speakers' voice embeddings. They are personal data, and so are never exported."""
    asr_result: AsrResult | None = None
    """The speech recogniser's raw result. It contains real names, and so is never exported."""
    is_restored: bool = False
    """Whether Restore has run over the whole transcript, or the user has marked it as done."""
    is_unread: bool = False
    """Whether Stet ran Restore on the project unattended, and the user has not saved it since."""

    @classmethod
    def of_recording(cls, audio: Path) -> "Project":
        """Returns a new project that has this recording and no text yet."""
        return cls(Transcript(()), Transcript(()), audio)

    @property
    def has_text(self) -> bool:
        return any(block.text.strip() for turn in self.transcript.turns for block in turn.blocks)

    @property
    def is_transcribed(self) -> bool:
        """Whether the text came from Stet's own transcription of the recording."""
        return self.asr_result is not None and self.asr_result.is_source

    @property
    def awaits_transcription(self) -> bool:
        """Whether the project's recording is still untranscribed, or its transcription stopped midway."""
        if self.audio is None or (self.asr_result and self.asr_result.is_finished):
            return False
        if not (self.has_text and self.asr_result and self.is_transcribed):
            return not self.has_text
        # Resume only if the text doesn't run past the point where transcription stopped. If it does, the user
        # has typed on from there.
        ends = max(turn.ends or 0.0 for turn in self.transcript.turns)
        return 0 < ends < self.asr_result.last_word_end + 1


@dataclass(frozen=True)
class SaveResult:
    fingerprint: Fingerprint
    notice: str | None
    """A warning about data that could not be saved, to be shown after the file's name."""


@dataclass(frozen=True)
class Origin:
    """The files that an open transcript was imported from and is saved to. For pasted text, all are empty."""

    inputs: tuple[Path, ...] = ()
    """The file that was imported or, for an AMI or ICSI meeting, the files."""
    project: Path | None = None
    fingerprint: Fingerprint | None = None

    @property
    def path(self) -> Path | None:
        return self.project or next(iter(self.inputs), None)


def is_project(data: bytes) -> bool:
    """Whether the bytes look like a Stet project, even a damaged one."""
    return bool(_JSON_START.match(data) and _SIGNATURE.search(data))


def is_project_file(path: Path) -> bool:
    """Whether the file is a Stet project, judging by its extension or its first bytes."""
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
    """Saves the project atomically. Raises `ChangedOnDisk` if the file's fingerprint is not `expected`."""
    # Before the slow encoding, fail early if the text alone exceeds the size limit.
    turns = (*project.transcript.turns, *project.source.turns)
    check_project_size(sum(len(block.text) for turn in turns for block in turn.blocks), path)
    pieces, notice = encode_project(project, path, encoder)
    check_project_size(sum(map(len, pieces)), path)
    digest = hashlib.sha256()
    with atomic_save(path) as file:
        for piece in pieces:
            file.write(piece)
            digest.update(piece)
        # Check just before replacing the file, to minimise the time in which another program could change it.
        if expected is not None and path.exists() and fingerprint_of(path.read_bytes()) != expected:
            raise ChangedOnDisk(f"{path}: another program has changed it since Stet opened or saved it")
    return SaveResult(Fingerprint(digest.hexdigest()), notice)


def encode_project(
    project: Project, path: Path, encoder: Encoder | None = None
) -> tuple[list[bytes], str | None]:
    """Returns the content of a project to be saved at `path`, and a notice if anything was left out.

    The content is a list of small byte strings, so that a thread that writes it never blocks others for long.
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
    pieces = (encoder or Encoder()).encode_in_pieces(heading, parts, left_out)
    return pieces, left_out_notice(left_out)


def parse_project(data: bytes, path: Path) -> Project:
    """Parses a project that was read from `path`. Invalid suggestions, times and comments are dropped."""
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
    transcript, source = stored.transcript.to_transcript(left_out), stored.source.to_transcript(left_out)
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


def check_project_size(size: int, path: Path) -> None:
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
        # On Windows, there is no relative path to another drive, so store the absolute path.
        return located.as_posix()


def fingerprint_of(data: bytes) -> Fingerprint:
    return Fingerprint(hashlib.sha256(data).hexdigest())
