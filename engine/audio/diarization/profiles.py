"""What each speaker of a transcript sounds like, so that a voice can be recognised in another recording."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.audio.diarization.assignment import WordTimeline
from engine.audio.diarization.clustering import EmbeddingTable
from engine.audio.diarization.words import collect_speaker_words
from engine.transcript.model import Transcript
from engine.transcript.speaker_embeddings import SpeakerEmbeddings


@dataclass(frozen=True)
class VoiceProfile:
    embedding: Floats
    """The mean of the speaker's embeddings, scaled to length 1."""
    seconds: float
    """How much speech the mean was taken over."""


def voice_profiles(transcript: Transcript, voices: SpeakerEmbeddings) -> dict[str, VoiceProfile]:
    """The profile of each speaker whose timed words coincide with speech.

    Compare only profiles of one encoder. There are none if the speakers were told apart by their channels,
    since no voice was embedded then.
    """
    words = collect_speaker_words(transcript)
    names = list(dict.fromkeys(turn.speaker for turn in transcript.turns if turn.speaker is not None))
    if voices.channels or not (voices.heard and words.items and names):
        return {}
    table = EmbeddingTable(voices)
    turn_speakers = np.array(
        [-1 if it.speaker is None else names.index(it.speaker) for it in transcript.turns]
    )
    shares = WordTimeline(table, words).overlap_with_each_speaker(turn_speakers[words.turns], len(names))
    # A segment that overlaps the words of two speakers would blur both profiles.
    is_sole_speaker = (shares > 0.5) & ((shares > 0.25).sum(axis=1, keepdims=True) == 1)
    embeddings, seconds = table.centroids(is_sole_speaker.astype(np.float32)), table.seconds @ is_sole_speaker
    return {
        name: VoiceProfile(embeddings[at], float(seconds[at])) for at, name in enumerate(names) if seconds[at]
    }
