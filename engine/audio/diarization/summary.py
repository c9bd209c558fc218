"""What finding the speakers came to, and where it fell short, in the user's words."""

from engine.audio.diarization.needs import open_turns
from engine.transcript.model import Transcript
from engine.transcript.speaker_embeddings import FRAMES_PER_SECOND, SpeakerEmbeddings
from engine.transcript.timing import timed_words

_FEW = 0.03
"""Up to this share of the words lack a time in any aligned text, and their neighbours speak for them."""


def summary(labelled: Transcript, voices: SpeakerEmbeddings, number: int | None) -> str:
    """A sentence without its subject and its period."""
    found = len({turn.speaker for turn in labelled.turns} - {None})
    said = f"found {found} speaker{'s' * (found != 1)}"
    if voices.channels:
        said += ", by their channels"
    elif number and found < number:
        said += f", as no more of the {number} could be told apart"
    elif number and found > number:
        said += ", with those that the transcript names"
    elif not number and found == 1:
        said += "; if more people speak, give their number"
    if unheard := _unheard_words(labelled, voices):
        said += f"; about {unheard:,} words are not in the recording, so their speakers are unknown"
    return said


def _unheard_words(labelled: Transcript, voices: SpeakerEmbeddings) -> int:
    """Those that have no time, or one after the last speech. 0 if they are few."""
    last = max(item.start + len(item.activity) for item in voices.heard) / FRAMES_PER_SECOND
    unheard = whole = 0
    for turn in open_turns(labelled):
        has_word_times = any(block.words for block in turn.blocks)
        for index, block in enumerate(turn.blocks):
            timed = block.words if has_word_times else timed_words([turn], 0, index)
            whole += (words := len(block.text.split()))
            unheard += max(words - sum(word.begins <= last + 1 for word in timed), 0)
    return unheard * (unheard > max(_FEW * whole, 2))
