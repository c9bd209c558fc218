"""Who speaks when in a recording, as one pass over it heard. It is plain data, kept with the project.

Nothing here names a speaker. Naming them from it takes no sound and hardly any time.
"""

from dataclasses import dataclass

FRAMES_PER_SECOND = 20
WINDOW = 10 * FRAMES_PER_SECOND
"""The frames that are heard at once."""
EMBEDDING_SIZE = 256
MOST_SPEAKERS = 20


@dataclass(frozen=True, slots=True)
class SpeakerSegment:
    """A few seconds of one voice."""

    start: int
    """Its first frame."""
    activity: bytes
    """For each of its frames, the chance that this voice speaks, from 0 to 255."""
    voice_print: bytes
    """A direction, which is alike for all speech of one person."""
    seconds: float
    """How much speech the print was made from."""
    window: int
    """The first frame of the window that it was heard in. Windows overlap."""
    voice: int
    """Its number among the voices of that window, which are likely to be different people."""


@dataclass(frozen=True, slots=True)
class SpeakerEmbeddings:
    recording: str
    """The fingerprint of the recording that they were heard in."""
    heard: tuple[SpeakerSegment, ...]
    """In the order of their windows."""
    channels: int = 0
    """If each speaker has a channel, how many there are. A print then tells only the channel."""
