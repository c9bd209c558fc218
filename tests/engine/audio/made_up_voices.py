"""Speaker embeddings and timed words that are made up, so that labelling is tested without any model."""

import numpy as np

from engine.transcript.blocks import make_turn
from engine.transcript.model import TimedWord, Transcript
from engine.transcript.speaker_embeddings import (
    FRAMES_PER_SECOND,
    WINDOW,
    EncoderName,
    SpeakerEmbeddings,
    SpeakerSegment,
)

JUST_ONE, JUST_TWO = 0.66, 0.58
"""Similarities at which two voices of a quarter of a minute each only just count as one, and as two."""


def seconds_by(people):
    """Voices in which each second is plainly spoken by the person of that number."""
    return _voices(people, np.eye(192), people)


def alike_voices(people, similarity):
    """Two voices with this cosine, which the segmentation took for one."""
    vectors = np.eye(2, 192)
    vectors[1, :2] = similarity, np.sqrt(1 - similarity**2)
    return _voices(people, vectors, [0] * len(people))


def _voices(people, vectors, local_voices):
    segments = []
    for second, (person, voice) in enumerate(zip(people, local_voices, strict=True)):
        start, embedding = (
            second * FRAMES_PER_SECOND,
            bytes(np.rint(128 + 127 * vectors[person]).astype("u1")),
        )
        window = start // WINDOW * WINDOW
        segments.append(SpeakerSegment(start, b"\xff" * FRAMES_PER_SECOND, embedding, 1.0, window, voice))
    return SpeakerEmbeddings("", tuple(segments), encoder=EncoderName.CAM_PLUS_PLUS)


def a_word_a_second(text):
    starts = np.cumsum([0, *(len(word) + 1 for word in text.split())]).tolist()
    words = [TimedWord(starts[at], starts[at + 1] - 1, at + 0.05, at + 0.95) for at in range(len(starts) - 1)]
    return Transcript((make_turn(text, None, 0, len(words), words),))


def talk(sentences):
    """Two people who take turns at sentences of five words: the text, and the person of each second."""
    text = " ".join(
        "We drove to the coast." if at % 2 else "Where did you go then?" for at in range(sentences)
    )
    return a_word_a_second(text), [at % 2 for at in range(sentences) for _ in range(5)]
