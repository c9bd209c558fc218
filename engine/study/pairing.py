"""Pairs recordings with their transcripts. If a match is uncertain, no recording is used."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath
from statistics import StatisticsError, correlation
from typing import NamedTuple

from engine.audio.files import EXTENSIONS, NAME_TAG
from engine.study.files import case_insensitive_name, stem_of
from engine.study.summary import Summary

OTHER_WORDS = "it has other words"
"""The reason shown to the user when ASR has found that a recording doesn't match a transcript."""
_SLACK_SECONDS = 5
"""How many seconds a transcript's last timestamp may lie beyond the end of its recording."""
_MAX_WORDS_PER_SECOND = 7
_MAX_DUPLICATE_LENGTH_DIFFERENCE = 1.0
"""Two recordings can be the same audio only if their lengths differ by at most this many seconds."""
_MIN_DUPLICATE_CORRELATION = 0.95
"""Two recordings can be the same audio only if their loudness curves correlate better than this."""


class Pairing(NamedTuple):
    recording: str | None = None
    warning: str = ""
    """Why a recording that seems to belong to the transcript was not paired with it."""


class Recordings:
    """Finds the recording for each transcript of a study. Paths are relative to the study's folder."""

    def __init__(self, folder: Path, summaries: Mapping[str, Summary], mismatches: Collection[str]) -> None:
        """`mismatches` holds the `pair_key` of each transcript and recording that ASR found to differ."""
        self._summaries, self._mismatches = summaries, mismatches
        self.names = sorted(
            (name for name in summaries if _lower_case_extension(name) in EXTENSIONS),
            key=lambda name: (EXTENSIONS.index(_lower_case_extension(name)), name),
        )
        root = os.path.realpath(folder)
        self._by_path = {case_insensitive_name(os.fspath(Path(root, name))): name for name in self.names}
        self._by_path |= {os.fspath(Path(root, name)): name for name in self.names}
        self._by_fingerprint, self._by_name = (
            defaultdict[str, list[str]](list),
            defaultdict[str, list[str]](list),
        )
        self.copies: dict[str, str] = {}
        """Maps a duplicate recording to the first one with the same name and audio, as when Zoom saves both a
        video and an audio file.
        """
        for name in self.names:
            namesakes = self._by_name[case_insensitive_name(stem_of(name))]
            if first := next(
                (it for it in namesakes if _have_same_audio(summaries[it], summaries[name])), None
            ):
                self.copies[name] = first
            else:
                namesakes.append(name)
            self._by_name[case_insensitive_name(name)].append(name)
            self._by_fingerprint[summaries[name].fingerprint].append(name)

    def pair_with_project(self, project: Summary, names: Sequence[str]) -> Pairing:
        """Finds a project's recording by its stored fingerprint, else its stored path, else its name."""
        linked = self._by_path.get(project.audio) or self._by_path.get(case_insensitive_name(project.audio))
        if project.fingerprint and (same := self._by_fingerprint.get(project.fingerprint)):
            return Pairing(linked if linked in same else same[0])
        candidates = [linked] if linked else self._recordings_named_like(names)
        return self._choose_recording(project, candidates)

    def pair_with_text(self, text: Summary, name: str) -> Pairing:
        return self._choose_recording(text, self._recordings_named_like([name]))

    def _recordings_named_like(self, texts: Sequence[str]) -> list[str]:
        """Returns the recordings that lie beside one of the transcripts `texts` and share its name.

        For example, "talk.mp3" matches "talk.vtt", "talk.mp3.json" and "talk.en.vtt".
        """
        stems = [case_insensitive_name(stem_of(text)) for text in texts]
        stems += [NAME_TAG.sub("", stem) for stem in stems]
        return next((self._by_name[stem] for stem in stems if self._by_name.get(stem)), [])

    def _choose_recording(self, text: Summary, candidates: Sequence[str]) -> Pairing:
        reasons = {name: self._mismatch_reason(text, self._summaries[name]) for name in candidates}
        fitting = [name for name in candidates if not reasons[name]]
        if len(fitting) > 1:
            return Pairing(
                None, f"{' and '.join(map(_base_name, fitting))} differ, so neither is used with it"
            )
        if fitting or not candidates:
            return Pairing(next(iter(fitting), None))
        return Pairing(
            None, f"{_base_name(candidates[0])} is not used with it, since {reasons[candidates[0]]}"
        )

    def _mismatch_reason(self, text: Summary, recording: Summary) -> str | None:
        if recording.is_locked or recording.is_in_cloud:
            # The recording can't be read now, so assume that it matches. It is checked again before use.
            return None
        if pair_key(text, recording) in self._mismatches:
            return OTHER_WORDS
        return obvious_mismatch_reason(text, recording)


def obvious_mismatch_reason(text: Summary, recording: Summary) -> str | None:
    """Returns why the recording can't belong to the transcript, or None. It runs no speech recognition."""
    if recording.fault:
        return "it can't be read"
    if text.fingerprint:
        return None if text.fingerprint == recording.fingerprint else "it is not the one that Stet heard"
    length = recording.seconds + _SLACK_SECONDS
    if text.seconds > length or text.words > length * _MAX_WORDS_PER_SECOND:
        return "it is too short for the text"
    return None


def pair_key(text: Summary, recording: Summary) -> str:
    """Returns the key under which a study remembers that this transcript and recording don't match."""
    return f"{text.source} {recording.fingerprint}"


def _have_same_audio(first: Summary, second: Summary) -> bool:
    if not first.fingerprint or abs(first.seconds - second.seconds) > _MAX_DUPLICATE_LENGTH_DIFFERENCE:
        return False
    length = min(len(first.loudness), len(second.loudness))
    try:
        return correlation(first.loudness[:length], second.loudness[:length]) > _MIN_DUPLICATE_CORRELATION
    except StatisticsError:  # One of the recordings is silent, or its loudness has not been measured.
        return False


def _base_name(name: str) -> str:
    return PurePosixPath(name).name


def _lower_case_extension(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
