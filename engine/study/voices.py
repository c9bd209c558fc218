"""Remembers the voices that the user has named in a study, and recognises them in its other recordings."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import starmap
from threading import RLock
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from msgspec import Struct

from engine.errors import StetError
from engine.formats.projects.project import Project, load_project, save_project
from engine.storage.atomic import read_error, retry_while_locked, save_text
from engine.study.entries import Entry
from engine.study.study import Study
from engine.study.summary import short_hash
from engine.transcript.editing.name_proposals import with_name_proposals
from engine.transcript.editing.speakers import PLACEHOLDER_NAME
from engine.transcript.model import Transcript
from engine.transcript.speaker_embeddings import EncoderName

if TYPE_CHECKING:
    from engine.audio.diarization.profiles import VoiceProfile

VERSION = 1
LEAST_SIMILARITY = {EncoderName.CAM_PLUS_PLUS: 0.55, EncoderName.BUNDLED: 0.9}
"""For each encoder, the least cosine similarity at which two voice profiles count as one person's."""
LEAST_SECONDS = 3.0
"""A voice with less speech than this is neither remembered nor recognised."""
_lock = RLock()


class KnownVoice(Struct, frozen=True):
    """One named speaker of one recording."""

    name: str
    recording: str
    """The recording's fingerprint."""
    encoder: EncoderName
    embedding: tuple[float, ...]


class _VoicesFile(Struct):
    version: int = VERSION
    voices: list[KnownVoice] = []
    forgotten: list[str] = []
    """A digest of the recording and name of each forgotten voice, so that it is not remembered again."""


class StudyVoices:
    """The study's file of known voices. Its methods raise StetError if the file can't be read or written."""

    def __init__(self, study: Study) -> None:
        self._study = study

    def known_voices(self) -> list[KnownVoice]:
        return self._read().voices

    def remember(self, project: Project) -> None:
        """Stores the voices of the project's named speakers, replacing any stored for its recording."""
        if project.voices is None:
            return
        recording, encoder = project.voices.recording, project.voices.encoder
        named = [
            KnownVoice(name, recording, encoder, tuple(np.round(profile.embedding.tolist(), 4).tolist()))
            for name, profile in _usable_profiles(project).items()
            if not PLACEHOLDER_NAME.fullmatch(name)
        ]
        with _lock:
            stored = self._read()
            others = [voice for voice in stored.voices if voice.recording != recording]
            wanted = [it for it in named if short_hash(recording, it.name) not in stored.forgotten]
            self._write_if_changed(stored, others + wanted)

    def sync_with_entries(self, entries: Sequence[Entry]) -> None:
        """Updates the file for rows whose speakers were renamed, or that were deleted, since it was saved."""
        known = self.known_voices()
        for entry in entries:
            recording = entry.summary.fingerprint
            if _named_speakers(entry) != {voice.name for voice in known if voice.recording == recording}:
                # An unreadable project is reported later, when the run processes its row.
                with suppress(StetError, OSError):
                    self.remember(entry.load(self._study)[0])
        # Drop the voices of deleted interviews, but only if the whole study is open and every row was read.
        if not (self._study.prefix or any(entry.summary.fault for entry in entries)):
            present = {entry.summary.fingerprint for entry in entries}
            with _lock:
                stored = self._read()
                self._write_if_changed(
                    stored, [voice for voice in stored.voices if voice.recording in present]
                )

    def transcript_with_name_proposals(self, project: Project) -> Transcript:
        """The project's transcript, with a check for each unnamed speaker whose voice is known."""
        if project.voices is None:
            return project.transcript
        recording, encoder = project.voices.recording, project.voices.encoder
        known = [it for it in self.known_voices() if it.encoder is encoder and it.recording != recording]
        proposals = recognise_voices(_usable_profiles(project), known) if known else {}
        return with_name_proposals(project.transcript, proposals, {voice.name for voice in known})

    def forget_all_voices(self, entries: Sequence[Entry]) -> None:
        """Deletes every known voice, and the speaker embeddings in the study's projects.

        Only a speaker who is named after this is remembered again. If a project can't be rewritten, the
        others still are, and then the error is raised.
        """
        with _lock:
            stored = self._read()
            named = [(voice.recording, voice.name) for voice in stored.voices]
            named += ((it.summary.fingerprint, name) for it in entries for name in _named_speakers(it))
            forgotten = sorted({*stored.forgotten, *starmap(short_hash, named)})
            save_text(self._study.voices, msgspec.json.encode(_VoicesFile(forgotten=forgotten)).decode())
        errors = []
        for entry in entries:
            try:
                self._remove_embeddings(entry)
            except StetError as error:
                errors.append(str(error))
        if errors:
            raise StetError(f"some projects may still have voice prints: {'; '.join(errors)}")

    def _remove_embeddings(self, entry: Entry) -> None:
        """Takes the embeddings out of a row's project, and the names that were proposed from them."""
        if (path := self._study.folder / entry.project).exists():
            project, fingerprint = load_project(path)
            if project.voices:
                transcript = with_name_proposals(project.transcript, {}, ())
                save_project(replace(project, transcript=transcript, voices=None), path, fingerprint)

    def _read(self) -> _VoicesFile:
        path = self._study.voices
        try:
            data = retry_while_locked(path.read_bytes)
        except FileNotFoundError:
            return _VoicesFile()
        except OSError as error:
            raise read_error(path, error) from error
        try:
            if (version := msgspec.json.decode(data, type=_VersionHeader).version) > VERSION:
                raise StetError(f"{path}: a newer Stet wrote it (version {version}); update Stet")
            stored = msgspec.json.decode(data, type=_VoicesFile)
        except msgspec.DecodeError:
            return _VoicesFile()  # Nothing is lost: the voices are remembered again from the projects.
        stored.voices = [it for it in stored.voices if len(it.embedding) == it.encoder.dimensions]
        return stored

    def _write_if_changed(self, stored: _VoicesFile, voices: list[KnownVoice]) -> None:
        if set(voices) != set(stored.voices):
            content = _VoicesFile(voices=voices, forgotten=stored.forgotten)
            save_text(self._study.voices, msgspec.json.encode(content).decode())


class _VersionHeader(Struct):
    version: int


def recognise_voices(profiles: Mapping[str, "VoiceProfile"], known: Iterable[KnownVoice]) -> dict[str, str]:
    """Maps unnamed speakers, such as "Speaker 2", to the names of the known voices that they sound like.

    The most similar pairs are matched first. A name goes to one speaker at most, and to nobody if a speaker
    of this recording has it already.
    """
    pairs = [
        (similarity, speaker, voice.name)
        for voice in known
        for speaker, profile in profiles.items()
        if PLACEHOLDER_NAME.fullmatch(speaker)
        and (similarity := float(profile.embedding @ voice.embedding)) >= LEAST_SIMILARITY[voice.encoder]
    ]
    names: dict[str, str] = {}
    for _, speaker, name in sorted(pairs, reverse=True):
        if speaker not in names and name not in (*profiles, *names.values()):
            names[speaker] = name
    return names


def _usable_profiles(project: Project) -> dict[str, "VoiceProfile"]:
    """The profiles of speakers with at least `LEAST_SECONDS` of speech. Outdated embeddings give none."""
    if project.voices is None or project.voices.encoder not in LEAST_SIMILARITY:
        return {}
    # This is imported late, since it needs scipy, which would slow the start of every command.
    from engine.audio.diarization.profiles import voice_profiles

    profiles = voice_profiles(project.transcript, project.voices)
    return {name: profile for name, profile in profiles.items() if profile.seconds >= LEAST_SECONDS}


def _named_speakers(entry: Entry) -> set[str]:
    """The names of a row's speakers, without placeholders. It is empty if no recording was processed."""
    speakers = entry.summary.speakers if entry.summary.fingerprint else ()
    return {name for name in speakers if not PLACEHOLDER_NAME.fullmatch(name)}
