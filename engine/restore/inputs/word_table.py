"""A text as a table of words, with each word's spelling, speaker and timing, and the gap after it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.restore.inputs.evidence import SHORTEST_PAUSE, Boundary, Evidence, usual_duration
from engine.restore.inputs.speech import Speech
from engine.restore.inputs.trust import NEAR_MARKS_REACH, Trust, has_marks_on_both_sides
from engine.restore.inputs.vocabulary import Vocabulary
from engine.text.gaps import Gap, gap_after, read_gap
from engine.text.language import Language
from engine.text.lexicon import Lexicon
from engine.text.words import Case, WordKind, case_of, has_lower_case, key_of, kind_of, spelling_of

_SPACE = read_gap(" ")
COMMON = 48
"""The frequency (Zipf value times ten) from which a word in ALL CAPS is not taken for an acronym."""
_MAX_EMPHASISED_WORDS = 4
"""In mostly lower-case text, up to this many ALL CAPS words in a row are taken as emphasis."""


class WordTable:
    """The words of a text, as parallel lists and arrays that have one entry per word.

    Loops should read the arrays with `.item()`, because comparing a NumPy scalar with an enum is slow.
    """

    def __init__(
        self,
        speech: Speech,
        spans: Sequence[tuple[int, int]],
        lexicon: Lexicon,
        language: Language,
        joined: Sequence[int],
    ) -> None:
        """`spans` are the words' offsets. `joined` lists word ends at which no mark may be added."""
        self.speech, self.lexicon, self.language = speech, lexicon, language
        self.starts = [start for start, _ in spans]
        self.ends = [end for _, end in spans]
        self.forms = [speech.text[start:end] for start, end in spans]
        starts = np.array(self.starts, np.int64)
        self.turns: Ints = np.searchsorted([turn.start for turn in speech.turns], starts, side="right") - 1
        self.ends_turn: Flags = np.diff(self.turns, append=-1) != 0
        names: dict[str | None, int] = {}
        speakers = np.array([names.setdefault(turn.speaker, len(names)) for turn in speech.turns], np.int64)[
            self.turns
        ]
        self.previous, self.following = _same_speaker_neighbours(speakers)
        """`previous` and `following` hold the index of the same speaker's previous and next word, or -1."""

        turn_ends = np.array([turn.end for turn in speech.turns], np.int64)[self.turns]
        gap_ends = np.where(self.ends_turn, turn_ends, np.roll(starts, -1)).tolist()
        self.between = [speech.text[start:end] for start, end in zip(self.ends, gap_ends, strict=True)]
        """The text between the word and the next word, or the end of the turn."""
        self.gaps: list[Gap] = [_SPACE] * len(spans)
        marks, boundary = np.zeros((2, len(spans)), np.int64)
        self.has_editable_gap: Flags = np.ones(len(spans), np.bool_)
        """Whether the engine may add or change the mark after the word."""
        self.in_spaced_form: Flags = np.zeros(len(spans), np.bool_)
        """Whether the word is half of an abbreviation like the French "p. ex.". Its dots end no sentence."""
        for index, between in enumerate(self.between):
            if between == ". " and not self.ends_turn[index] and self.between[index + 1].startswith("."):
                self.in_spaced_form[index : index + 2] |= language.is_spaced_abbreviation(
                    *self.forms[index : index + 2]
                )
            if between != " ":
                gap = gap_after(self.forms[index], between, language)
                self.gaps[index] = gap = read_gap(between, True) if self.in_spaced_form[index] else gap
                marks[index] = gap.mark_before("" if self.ends_turn[index] else self.forms[index + 1])
                self.has_editable_gap[index] = gap.is_editable
                boundary[index] = Boundary.PARAGRAPH if "\n" in between else Boundary.NONE
        before_cues = np.searchsorted(starts, cue_starts(speech)) - 1
        np.maximum.at(boundary, before_cues[before_cues >= 0], Boundary.CUE)
        same_speaker_follows = self.following == np.arange(len(spans)) + 1
        boundary[self.ends_turn] = np.where(same_speaker_follows, Boundary.PARAGRAPH, Boundary.TURN)[
            self.ends_turn
        ]

        numbers: dict[str, int] = {}
        form = np.array([numbers.setdefault(word, len(numbers)) for word in self.forms], np.int64)
        spellings: dict[str, int] = {}
        read = (language.short_for.get(word, word) for word in map(spelling_of, numbers))
        spelling = np.array([spellings.setdefault(word, len(spellings)) for word in read], np.int64)[form]
        self.spellings = list(spellings)
        """The text's distinct spellings. `evidence.spelling` holds each word's index in this list."""
        self._tables: dict[Vocabulary, Ints] = {}
        self.kinds: Ints = np.array([kind_of(word, language.script) for word in numbers], np.int64)[form]
        self.has_editable_gap &= self.kinds != WordKind.FOREIGN
        self.has_editable_gap &= ~np.isin(self.ends, joined)
        self.in_murmur: Flags = np.zeros(len(spans), np.bool_)
        """Whether the word is a murmur such as "mhm", or half of one such as "uh huh"."""
        self.starts_two_word_murmur: Flags = np.zeros(len(spans), np.bool_)
        """Whether the word is the first half of a two-word murmur such as "uh huh"."""
        for murmur in self._find_murmurs():
            self.in_murmur[murmur.start : murmur.stop] = True
            self.starts_two_word_murmur[murmur.start : murmur.stop - 1] = True
        self.zipf: Ints = np.array([lexicon.zipf.get(key_of(word), 0) for word in numbers], np.int64)[form]
        case = np.array([case_of(word) for word in numbers], np.int64)[form]
        has_lower = np.array([has_lower_case(word) for word in numbers], np.bool_)[form]
        self.in_all_caps: Flags = self._flag_all_caps_passages(
            case, has_lower & (self.kinds == WordKind.WORD)
        )
        """Whether the word is in an ALL CAPS passage, so that its capitals carry no information."""
        pause, drawl = pauses_and_drawls(speech, starts, np.array(self.ends, np.int64), self.following)
        case[self.in_all_caps] = Case.LOWER
        self.evidence = Evidence(spelling, marks, case, boundary, pause, drawl, speech.opens)
        self.trust = Trust.full(len(spans))
        """How far the text's own marks and capitals are trusted. The engine sets this after judging them."""

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def among_marks(self) -> Flags:
        """Whether the gap after each word has existing marks close by on both sides."""
        return has_marks_on_both_sides(self.evidence.mark, NEAR_MARKS_REACH)

    @cached_property
    def ends_murmur_only_turn(self) -> Flags:
        """Whether each word is the end of a turn that consists only of a murmur such as "mhm"."""
        opens_turn = np.roll(self.ends_turn, 1)
        alone: Flags = self.ends_turn & self.in_murmur
        return alone & (opens_turn | np.roll(opens_turn & self.starts_two_word_murmur, 1))

    def pieces(self, vocabulary: Vocabulary) -> Ints:
        """Returns `vocabulary.table` for the text's spellings, cached since several scorers need it."""
        if vocabulary not in self._tables:
            self._tables[vocabulary] = vocabulary.table(self.spellings)
        return self._tables[vocabulary]

    def _find_murmurs(self) -> Iterator[range]:
        """Yields the word index range of each murmur, such as "mhm" or "uh huh".

        ASR may write one murmur as "Mm. Hmm.", but "uh, uh" is two fillers. A murmur never spans a line
        break.
        """
        lower, start = [form.lower() for form in self.forms], 0
        for index, between in enumerate(self.between):
            if not self.ends_turn[index] and (
                between == " " or (between in (", ", ". ") and lower[index] != lower[index + 1])
            ):
                continue
            for murmur in self.language.murmurs_in(lower[start : index + 1]):
                yield range(start + murmur.start, start + murmur.stop)
            start = index + 1

    def _flag_all_caps_passages(self, case: Ints, has_lower: Flags) -> Flags:
        """Flags the words of ALL CAPS passages.

        A run of capitals counts if it has three common words, or one common word and fills its turn.
        """
        is_upper = (case == Case.UPPER) & (self.kinds == WordKind.WORD)
        one_letter = (case == Case.TITLE) & ~has_lower & np.roll(is_upper, 1)
        runs = np.cumsum(has_lower)
        common_words_in_run = np.bincount(runs, (is_upper | one_letter) & (self.zipf >= COMMON))[runs]
        turn_has_lower = np.bincount(self.turns, has_lower)[self.turns] > 0
        long_enough = (
            np.bincount(self.turns, is_upper * (np.subtract(self.ends, self.starts)))[self.turns] > 3
        )
        in_all_caps: Flags = (
            ~has_lower
            & (self.kinds == WordKind.WORD)
            & ((common_words_in_run >= 3) | ((common_words_in_run >= 1) & ~turn_has_lower & long_enough))
        )
        is_emphasis = np.bincount(runs, ~has_lower)[runs] <= _MAX_EMPHASISED_WORDS
        return in_all_caps & ~is_emphasis if 2 * has_lower.sum() > len(has_lower) else in_all_caps


def _same_speaker_neighbours(speakers: Ints) -> tuple[Ints, Ints]:
    order = np.argsort(speakers, kind="stable")
    same = speakers[order[:-1]] == speakers[order[1:]]
    previous, following = np.full((2, len(speakers)), -1)
    previous[order[1:][same]] = order[:-1][same]
    following[order[:-1][same]] = order[1:][same]
    return previous, following


def cue_starts(speech: Speech) -> list[int]:
    return [placed.start + cue.start for placed in speech.blocks for cue in placed.block.cues]


def pauses_and_drawls(speech: Speech, starts: Ints, ends: Ints, following: Ints) -> tuple[Floats, Floats]:
    """Returns the pause after each word, and how much longer than usual each word took, in seconds.

    Unknown values are NaN. `following` holds the index of the same speaker's next word, or -1.
    """
    began, ended = _word_times(speech, starts, ends)
    drawl = ended - began - usual_duration(ends - starts)
    pause = _pauses_after_words(began, ended, following)
    # Without word times, use the gap between subtitle cues as the pause. Ignore a zero gap, because most
    # files let each cue last until the next.
    between_cues = _pauses_after_words(*_cue_times(speech, starts), following)
    pause = np.where(np.isnan(pause) & (between_cues > SHORTEST_PAUSE), between_cues, pause)
    return pause.astype(np.float32), drawl.astype(np.float32)


def _pauses_after_words(began: Floats, ended: Floats, following: Ints) -> Floats:
    return np.where(following >= 0, began[following] - ended, np.nan)


def _word_times(speech: Speech, starts: Ints, ends: Ints) -> tuple[Floats, Floats]:
    rows = [
        (placed.start + word.start, placed.start + word.end, word.begins, word.ends)
        for placed in speech.blocks
        for word in placed.block.words
    ]
    first, last, begins, finishes = np.array([(-1, -1, np.nan, np.nan), *rows]).T
    opening = np.searchsorted(first, starts, side="right") - 1
    closing = np.searchsorted(first, ends) - 1
    # If several words share one time span, its start goes to the first word and its end to the last.
    is_first = (starts < last[opening]) & (np.diff(opening, prepend=-1) != 0)
    is_last = (ends <= last[closing]) & (np.diff(closing, append=-1) != 0)
    return np.where(is_first, begins[opening], np.nan), np.where(is_last, finishes[closing], np.nan)


def _cue_times(speech: Speech, starts: Ints) -> tuple[Floats, Floats]:
    rows = [(cue.begins, cue.ends) for placed in speech.blocks for cue in placed.block.cues]
    begins, finishes = np.array([(None, None), *rows], np.float64).T
    cues = np.searchsorted(cue_starts(speech), starts, side="right")
    is_first, is_last = np.diff(cues, prepend=-1) != 0, np.diff(cues, append=-1) != 0
    return np.where(is_first, begins[cues], np.nan), np.where(is_last, finishes[cues], np.nan)
