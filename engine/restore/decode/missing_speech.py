"""Finds places where the recording has speech but the text has no words, using fixed rules only.

A gap between two words always gets a visible check if it holds any of these: `LEAST_SECONDS` of speech that
no word covers, an isolated utterance of `LEAST_ALONE` seconds, or `LEAST_WORDS` recognised words that the
text lacks. The only exceptions are fillers, repetitions and places with an annotation such as "[inaudible]".
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from engine.restore.inputs.speech import Speech
from engine.text.annotations import ANNOTATION
from engine.text.variants import is_stumble, normalised_words
from engine.transcript.asr_alignment import (
    AsrAlignment,
    Times,
    merge_intervals,
    seconds_in,
    subtract_intervals,
)
from engine.transcript.asr_result import AsrResult, AsrWord
from engine.transcript.checks import LIKELY_RISK, Check, CheckKind
from engine.transcript.model import Transcript
from engine.transcript.speech_checks import adds_words_at, has_decided_insertion_at

LEAST_SECONDS, LEAST_ALONE, LEAST_WORDS = 0.8, 0.3, 3
"""The least speech that gets a check: seconds in all, seconds of an isolated utterance, and words."""
_MARGIN = 0.15
"""The seconds of speech before and after a word that count as part of it, since word times are inexact."""
_LONGEST_WORD = 1.5
"""The most seconds of speech that one word can cover.

A recogniser that skips speech may stretch the previous word's time over all the skipped part.
"""
_LONGEST_MISHEARING = 8
"""The most consecutive differing words that count as a mishearing. More count as missing speech."""
_RISK = 0.55
"""The risk of a missing-speech check: the share of such checks that `benchmarks.audio speech` found right."""


class MissingSpeech:
    """The checks for missing speech in one Restore. Their offsets refer to `Speech.text`."""

    def __init__(self, speech: Speech, result: AsrResult | None) -> None:
        self._text, self._unreported = speech.text, list[Check]()
        turn_starts: dict[int, int] = {}
        for placed in speech.blocks:
            earlier = speech.transcript.turns[placed.turn].blocks[: placed.index]
            turn_starts.setdefault(placed.turn, placed.start - sum(len(block.text) for block in earlier))
        for turn, check in speech_checks(speech.transcript, result) if result else ():
            if turn in turn_starts and speech.start <= turn_starts[turn] + check.start <= speech.end:
                self._unreported.append(check.shifted(turn_starts[turn]))
        self._speech = speech

    def merge_into_checks(self, checks: Sequence[Check], reached: int) -> list[Check]:
        """Returns `checks` plus the missing-speech checks up to the offset `reached`, one per gap."""
        found = list(checks)
        while self._unreported and self._unreported[0].start <= reached:
            missing = self._unreported.pop(0)
            same_gap_checks = [check for check in found if self._adds_words(check, missing.start)]
            if not any(check.risk >= LIKELY_RISK for check in same_gap_checks):
                found = [check for check in found if check not in same_gap_checks]
                found.append(replace(missing, heard=missing.heard or _heard_text_of(same_gap_checks)))
        return [check for check in found if check.kind is not CheckKind.SPEECH or self._is_unanswered(check)]

    def _adds_words(self, check: Check, offset: int) -> bool:
        proposed = check.heard or ("…" if check.kind is CheckKind.SPEECH else "")
        return adds_words_at(self._text, check.start, check.end, proposed, offset)

    def _is_unanswered(self, check: Check) -> bool:
        """False if the user already answered this check, or if Restore keeps an old check in its place."""
        for placed in self._speech.blocks:
            if placed.start <= check.start <= placed.end:
                offset = check.start - placed.start
                is_kept = check.start == self._speech.start and any(
                    old.kind is CheckKind.SPEECH and old.start == offset for old in placed.block.checks
                )
                if is_kept or has_decided_insertion_at(placed.block, offset):
                    return False
        return True


def _heard_text_of(checks: Sequence[Check]) -> str:
    return next((check.heard or "" for check in checks if check.kind is CheckKind.SPEECH), "")


@dataclass
class _Gap:
    """The detected speech and the recognised words that lie between two adjacent words of the text."""

    speech: list[Times] = field(default_factory=list)
    words: list[AsrWord] = field(default_factory=list)


def speech_checks(transcript: Transcript, result: AsrResult) -> Iterator[tuple[int, Check]]:
    """Yields (turn index, check) for each place with missing speech. Offsets refer to the turn's text."""
    alignment = AsrAlignment(transcript, result.words, result.speech)
    if not alignment.pairings:
        return
    regions = set(alignment.speech)
    for before, gap in sorted(_gaps_by_preceding_word(alignment).items()):
        gap_words = normalised_words("".join(word.text for word in gap.words), alignment.language)
        has_words = len(gap_words) >= LEAST_WORDS
        is_isolated_utterance = any(it in regions and seconds_in([it]) >= LEAST_ALONE for it in gap.speech)
        is_enough = has_words or is_isolated_utterance or seconds_in(gap.speech) >= LEAST_SECONDS
        if not is_enough or _is_repeat(gap_words, before, alignment):
            continue
        intervals = merge_intervals([*gap.speech, *((word.begins, word.ends) for word in gap.words)])
        begins, ends = round(intervals[0][0], 3), round(intervals[-1][1], 3)
        skipped = _text_in_gap_after(before, alignment, transcript)
        # Skip a gap that spans an emptied turn, which is in another language. Also skip one where an
        # annotation such as "[inaudible]" already accounts for speech with few recognised words.
        if skipped is None or (not has_words and ANNOTATION.search(skipped)):
            continue
        turn, offset = _position_of_check(before, (begins, ends), alignment, transcript)
        heard = "".join(word.text for word in gap.words).strip()
        yield turn, Check(offset, offset, CheckKind.SPEECH, _RISK, heard=heard, begins=begins, ends=ends)


def _gaps_by_preceding_word(alignment: AsrAlignment) -> dict[int, _Gap]:
    """Groups the speech that the text lacks by the index of the preceding word (-1 at the start)."""
    missing_indices, times = _heard_words_missing_from_text(alignment), dict(alignment.times)
    for pairing in alignment.pairings:
        if pairing.heard.start in missing_indices:
            for index in pairing.text_range:
                del times[index]
    order = sorted(times, key=lambda index: (times[index][0], index))
    heard = [alignment.heard[index] for index in sorted(missing_indices)]
    fillers = [(it.begins, it.ends) for it in heard if not normalised_words(it.text, alignment.language)]
    spoken = [*times.values(), *fillers]
    covered = merge_intervals(
        (begins - _MARGIN, min(ends, begins + _LONGEST_WORD) + _MARGIN) for begins, ends in spoken
    )
    gaps: dict[int, _Gap] = {}

    def gap_at(seconds: float) -> _Gap:
        count = bisect_right(order, seconds, key=lambda index: times[index][0])
        return gaps.setdefault(order[count - 1] if count else -1, _Gap())

    for interval in subtract_intervals(alignment.speech, covered):
        gap_at(interval[0]).speech.append(interval)
    for word in heard:
        gap_at(word.begins).words.append(word)
    return gaps


def _heard_words_missing_from_text(alignment: AsrAlignment) -> set[int]:
    """Returns the indices of the recognised words that have no counterpart in the text."""
    everything = range(len(alignment.heard))
    missing_indices = set(everything).difference(*(pairing.heard for pairing in alignment.pairings))
    alike = {index for pairing in alignment.pairings if pairing.is_alike for index in pairing.heard}
    # A long run of recognised words that are unlike the text counts as missing. One similar word does not end
    # the run, since it may be chance.
    for is_shared, indices in groupby(everything, lambda at: at in alike and bool({at - 1, at + 1} & alike)):
        if not is_shared and len(run := list(indices)) > _LONGEST_MISHEARING:
            missing_indices.update(run)
    return missing_indices


def _is_repeat(gap_words: list[str], before: int, alignment: AsrAlignment) -> bool:
    """Whether `gap_words` only repeat the neighbouring words. Typists leave such repetitions out."""
    earlier, later = (
        alignment.words[max(before - 3, 0) : before + 1],
        alignment.words[before + 1 : before + 5],
    )
    sides = (
        normalised_words(" ".join(it.text for it in side), alignment.language) for side in (earlier, later)
    )
    return bool(gap_words) and is_stumble(gap_words, *sides)


def _text_in_gap_after(before: int, alignment: AsrAlignment, transcript: Transcript) -> str | None:
    """Returns the text between the word at index `before` and the next, or None if it spans an empty turn."""
    words, turns = alignment.words, transcript.turns
    first, start = (words[before].turn, words[before].end) if before >= 0 else (0, 0)
    last, end = words[before + 1][:2] if before + 1 < len(words) else (len(turns) - 1, len(turns[-1].text))
    texts = [turn.text for turn in turns[first : last + 1]]
    return "".join([*texts[:-1], texts[-1][:end]])[start:] if all(texts) else None


def _position_of_check(
    before: int, interval: Times, alignment: AsrAlignment, transcript: Transcript
) -> tuple[int, int]:
    """Returns the turn index and offset for a check. Speech between two turns goes to the nearer in time."""
    words, times = alignment.words, alignment.times
    if before + 1 < len(words):
        if before < 0 or words[before].turn == words[before + 1].turn:
            return words[before + 1][:2]
        if before + 1 in times and times[before + 1][0] - interval[1] < interval[0] - times[before][1]:
            return words[before + 1][:2]
    return words[before].turn, len(transcript.turns[words[before].turn].text.rstrip())
