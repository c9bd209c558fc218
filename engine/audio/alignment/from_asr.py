"""Aligns a text in any language: each word takes the time of the ASR word that it matches."""

from collections.abc import Sequence
from dataclasses import replace

from engine.errors import StetError
from engine.transcript.asr_alignment import AsrAlignment, text_words
from engine.transcript.asr_result import AsrWord, SpeechRegion
from engine.transcript.blocks import join, with_word_times
from engine.transcript.model import TimedWord, Transcript

_LONGEST_WORD = 30


def require_words(transcript: Transcript) -> None:
    """Raises StetError if the transcript has no words, or lacks the spaces between them."""
    lengths = [sum(map(str.isalnum, word.text)) for word in text_words(transcript)]
    if not lengths:
        raise StetError("the transcript has no words to align")
    if sum(length for length in lengths if length > _LONGEST_WORD) > sum(lengths) / 2:
        raise StetError("the transcript lacks the spaces between its words; restore it first, then align")


def timed_from_asr(
    transcript: Transcript, recognised: Sequence[AsrWord], speech: Sequence[SpeechRegion] = ()
) -> Transcript | None:
    """Returns the transcript with new times, or None if its words are not those of the recording.

    Words that were never said get no times, and a turn made only of such words is returned as it was.
    """
    alignment = AsrAlignment(transcript, recognised, speech)
    if not alignment.pairings:
        return None
    by_turn: dict[int, list[TimedWord]] = {}
    for index, (begins, ends) in sorted(alignment.times.items()):
        word = alignment.words[index]
        words = by_turn.setdefault(word.turn, [])
        if words and words[-1].start == word.start:
            begins = words.pop().begins
        words.append(TimedWord(word.start, word.end, round(begins, 3), round(max(ends, begins), 3)))
    turns = list(transcript.turns)
    for number, words in by_turn.items():
        confidences = {word.start: word.confidence for word in join(turns[number].blocks).words}
        words = [replace(word, confidence=confidences.get(word.start)) for word in words]
        begins, ends = min(word.begins for word in words), max(word.ends for word in words)
        blocks = with_word_times(turns[number].blocks, words)
        turns[number] = replace(turns[number], blocks=blocks, begins=begins, ends=ends)
    return replace(transcript, turns=tuple(turns))


def lacks_word_times(transcript: Transcript) -> bool:
    """Whether most of the text has no word times."""
    blocks = [block for turn in transcript.turns for block in turn.blocks]
    return sum(len(it.text) for it in blocks if not it.words) > sum(len(it.text) for it in blocks if it.words)


def count_untimed_words(transcript: Transcript) -> int:
    starts = [{word.start for word in join(turn.blocks).words} for turn in transcript.turns]
    return sum(word.start not in starts[word.turn] for word in text_words(transcript))
