"""Compares a chunk's words with other readings: alternative ASR decodings of the same audio."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from engine.audio.asr.recogniser import RecognisedWord
from engine.text.words import letters_of


def with_readings(
    words: Sequence[RecognisedWord], readings: Sequence[Sequence[RecognisedWord]]
) -> list[RecognisedWord]:
    """Returns the words. Where any reading differs from a word, the word gets each reading's text there."""
    if not words:
        return []
    compared = []
    for word, *others in zip(
        words, *(_align_reading_to_words(words, reading) for reading in readings), strict=True
    ):
        agree = all(letters_of(other) == letters_of(word.text) for other in others)
        compared.append(word if agree else replace(word, readings=tuple(others)))
    return compared


def _align_reading_to_words(words: Sequence[RecognisedWord], reading: Sequence[RecognisedWord]) -> list[str]:
    """Returns the reading's text for each word. An extra word is joined to its nearer neighbour."""
    texts = [""] * len(words)
    keys = ([letters_of(word.text) for word in each] for each in (words, reading))
    for step in Levenshtein.opcodes(*keys):
        index = step.src_start
        for count, other in enumerate(reading[step.dest_start : step.dest_end]):
            if step.tag != "insert":
                texts[index + count] += other.text
            elif index == len(words) or (
                index and other.start - words[index - 1].end < words[index].start - other.end
            ):
                texts[index - 1] += other.text
            else:
                texts[index] += other.text
    return [text.strip() for text in texts]
