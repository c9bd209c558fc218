"""A recording's speech segments, with a speaker embedding for each. The project keeps them.

Speakers are labelled from this data quickly, without the recording. Field names are keys in project files.
"""

from dataclasses import dataclass
from enum import StrEnum

FRAMES_PER_SECOND = 20
WINDOW = 10 * FRAMES_PER_SECOND
"""The number of frames that the segmentation model processes at once."""
MOST_SPEAKERS = 20


class EncoderName(StrEnum):
    """The model that made an embedding. Embeddings of different encoders can't be compared."""

    CAM_PLUS_PLUS = "campplus"
    BUNDLED = "resemblyzer"
    OUTDATED = "resemblyzer-1"
    """The bundled encoder as an earlier Stet used it, which embedded all speech twice."""

    @property
    def dimensions(self) -> int:
        return 192 if self is EncoderName.CAM_PLUS_PLUS else 256

    @property
    def zero_byte(self) -> int:
        """The stored byte that stands for 0. The bundled encoder gives no negative numbers."""
        return 128 if self is EncoderName.CAM_PLUS_PLUS else 0


@dataclass(frozen=True, slots=True)
class SpeakerSegment:
    """A few seconds of one voice."""

    start: int
    """The segment's first frame."""
    activity: bytes
    """For each frame of the segment, the probability that this voice speaks, from 0 to 255."""
    voice_print: bytes
    """The speaker embedding, a byte for each dimension."""
    seconds: float
    """How much speech the embedding was made from."""
    window: int
    """The first frame of the window that the segment was found in. Windows overlap."""
    voice: int
    """The segmentation's number for this voice. Different numbers in one window suggest different people."""


@dataclass(frozen=True, slots=True)
class SpeakerEmbeddings:
    recording: str
    """The fingerprint of the recording that the embeddings were computed from."""
    heard: tuple[SpeakerSegment, ...]
    """The segments, in the order of their windows."""
    channels: int = 0
    """The number of channels, if each speaker has one. Each embedding then only identifies a channel."""
    encoder: EncoderName = EncoderName.OUTDATED
    """The model that made the embeddings. Older projects lack this field, and so load as `OUTDATED`."""
