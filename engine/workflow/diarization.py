"""The step that labels the speakers by their voices, and the steps that have to come before it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from engine.audio.catalogue import SEGMENTATION, VOICE_MODEL
from engine.errors import StetError, counted
from engine.formats.projects.project import Project
from engine.models.hub import HubModel
from engine.progress import Report
from engine.transcript.model import Transcript, Turn
from engine.transcript.speaker_embeddings import FRAMES_PER_SECOND, EncoderName, SpeakerEmbeddings
from engine.transcript.timing import timed_words
from engine.workflow.alignment import Align
from engine.workflow.recognition import VerifyRecording
from engine.workflow.steps import Activity, Plan, Step, Update

if TYPE_CHECKING:
    from engine.audio.diarization.encoders import SpeakerEncoder

_VOICE_MODEL_VARIABLE = "STET_VOICE_MODEL"
"""This environment variable may name CAM++'s ONNX file, which then takes the place of the download."""
_LONGEST_CUE = 200
"""A cue or turn with more characters than this is too long for its word times to be interpolated."""
_USUALLY_UNTIMED = 0.03
"""Up to this share of words may lack a time after alignment without the user being warned."""


def diarization_steps(plan: Plan, count: int | None = None, *, everywhere: bool = False) -> list[Step]:
    """Returns the steps that verify the recording, align the text if necessary, and label the speakers."""

    def lacks_times(project: Project) -> bool:
        return needs_aligning(project.transcript, everywhere=everywhere)

    diarize = Diarize(plan, count, everywhere)
    verify = VerifyRecording(plan, when=lambda project: diarize.is_due(project) and not lacks_times(project))
    return [verify, Align(plan, when=lacks_times), diarize]


@dataclass(eq=False)
class Diarize(Step):
    """The step that labels speakers. It keeps their embeddings in the project, so a rerun is quick."""

    activity = Activity.DIARIZING
    plan: Plan
    count: int | None = None
    """The number of speakers, if the user knows it."""
    everywhere: bool = False
    """Whether to also relabel turns that already have a speaker."""

    def has_work(self, project: Project) -> bool:
        return project.awaits_transcription or any(
            turns_to_label(project.transcript, everywhere=self.everywhere)
        )

    def models(self, project: Project) -> list[HubModel]:
        if _cannot_be_improved(self._stored_embeddings(project)):
            return []
        return [SEGMENTATION] if os.environ.get(_VOICE_MODEL_VARIABLE) else [SEGMENTATION, VOICE_MODEL]

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        from engine.audio.diarization.labelling import find_speakers

        voices = self.embeddings(project, report)
        labelled = find_speakers(project.transcript, voices, self.count, everywhere=self.everywhere)
        project = replace(project, transcript=labelled, voices=voices)
        yield Update(project, summary=f"Stet {describe_labelling(labelled, voices, self.count)}.")

    def embeddings(self, project: Project, report: Report) -> SpeakerEmbeddings:
        """Returns the stored speaker embeddings, or new ones if they are missing or can be improved."""
        from engine.audio.diarization.embedding import embed_speakers, speakers_from_channels
        from engine.audio.diarization.encoders import BundledEncoder
        from engine.audio.diarization.words import sentence_gaps

        stored, recording = self._stored_embeddings(project), self.plan.recording(project)
        if stored and (
            _cannot_be_improved(stored) or (stored.encoder is EncoderName.BUNDLED and not self._cam_plus_plus)
        ):
            return stored
        if by_channel := speakers_from_channels(recording, report):
            return by_channel
        folder = self.plan.transcriber.find_model_folder(SEGMENTATION)
        encoder = self._cam_plus_plus or BundledEncoder()
        return embed_speakers(recording, folder, encoder, sentence_gaps(project.transcript), report)

    def _stored_embeddings(self, project: Project) -> SpeakerEmbeddings | None:
        voices = project.voices
        return voices if voices and voices.recording == self.plan.recording(project).fingerprint else None

    @cached_property
    def _cam_plus_plus(self) -> "SpeakerEncoder | None":
        """The CAM++ encoder, or None if it can't be loaded. It is cached, so the user is warned once."""
        from engine.audio.diarization.encoders import CamPlusPlus

        transcriber, chosen = self.plan.transcriber, os.environ.get(_VOICE_MODEL_VARIABLE)
        try:
            return CamPlusPlus(
                Path(chosen)
                if chosen
                else transcriber.find_model_folder(VOICE_MODEL) / VOICE_MODEL.files[0].name
            )
        except StetError as error:
            transcriber.warn(f"{error}. Stet's built-in model serves, so speakers will be less reliable.")
            return None


def _cannot_be_improved(voices: SpeakerEmbeddings | None) -> bool:
    """Whether the embeddings come from separate channels or CAM++, so that recomputing can't improve them."""
    return voices is not None and (voices.channels > 0 or voices.encoder is EncoderName.CAM_PLUS_PLUS)


class Relabel(Step):
    """The step that relabels the turns with a guessed speaker, using those that the user has labelled."""

    activity = Activity.DIARIZING

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        from engine.audio.diarization.labelling import relabel_guessed_turns

        if project.voices:
            yield Update(
                replace(project, transcript=relabel_guessed_turns(project.transcript, project.voices))
            )


def turns_to_label(transcript: Transcript, *, everywhere: bool = False) -> Iterator[Turn]:
    """Yields the non-empty turns whose speaker is missing or guessed, or all of them with `everywhere`."""
    for turn in transcript.turns:
        if (everywhere or turn.speaker is None or turn.is_guess) and any(map(str.isalnum, turn.text)):
            yield turn


def needs_aligning(transcript: Transcript, *, everywhere: bool = False) -> bool:
    """Whether over a fifth of the text to label has no times, or only rough ones."""
    rough = whole = 0
    for turn in turns_to_label(transcript, everywhere=everywhere):
        length = len(turn.text)
        whole += length
        stamps = sum(len(block.cues) for block in turn.blocks) or int(turn.begins is not None)
        if not any(block.words for block in turn.blocks) and length > stamps * _LONGEST_CUE:
            rough += length
    return 5 * rough > whole


def describe_labelling(labelled: Transcript, voices: SpeakerEmbeddings, count: int | None) -> str:
    """Describes the result for the user, in words that follow "Stet", such as "found 2 speakers"."""
    found = len({turn.speaker for turn in labelled.turns} - {None})
    description = f"found {counted(found, 'speaker')}"
    if voices.channels:
        description += ", by their channels"
    elif count and found < count:
        description += f", as no more of the {count} could be told apart"
    elif count and found > count:
        description += ", with those that the transcript names"
    elif not count and found == 1:
        description += "; if more people speak, give their number"
    if missing := _count_words_outside_recording(labelled, voices):
        description += f"; about {missing:,} words are not in the recording, so their speakers are unknown"
    return description


def _count_words_outside_recording(labelled: Transcript, voices: SpeakerEmbeddings) -> int:
    """Counts the words that have no time or come after the last speech. Returns 0 if there are only a few."""
    last = max(item.start + len(item.activity) for item in voices.heard) / FRAMES_PER_SECOND
    missing = whole = 0
    for turn in turns_to_label(labelled):
        has_word_times = any(block.words for block in turn.blocks)
        for index, block in enumerate(turn.blocks):
            timed = block.words if has_word_times else timed_words([turn], 0, index)
            whole += (words := len(block.text.split()))
            missing += max(words - sum(word.begins <= last + 1 for word in timed), 0)
    return missing if missing > max(_USUALLY_UNTIMED * whole, 2) else 0
