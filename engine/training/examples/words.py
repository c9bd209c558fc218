"""Training batches for the word taggers: corrupted windows of the corpora, with their correct labels."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.restore.inputs.evidence import ENDS, SHORTEST_PAUSE, Boundary, Evidence, encode_words
from engine.restore.inputs.vocabulary import Vocabulary
from engine.restore.manifest import Disfluency
from engine.text.marks import Mark
from engine.text.words import APOSTROPHE_PLACES, Case, apostrophe_place
from engine.training.examples.damage import (
    DAMAGE_SHARES,
    BatchRandom,
    Damage,
    corrupt,
    draw_cue_ends,
    with_fewer_commas,
)
from engine.training.examples.languages import is_debate
from engine.training.examples.lookalikes import Lookalikes
from engine.training.examples.sampling import Sampler
from engine.training.examples.stream import IGNORED, WordStream
from engine.training.loop import Examples

HEADS = {"mark": len(Mark), "case": len(Case), "apostrophe": APOSTROPHE_PLACES, "paragraph": 2}
MULTILINGUAL_HEADS = {**HEADS, "opener": 2}
DISFLUENCY_HEADS = {"disfluency": len(Disfluency)}
WORDS_PER_BATCH = 4608
_SMALLEST_BATCH = 1152
WINDOWS = (72, 72, 96, 96, 128)
_LOOKALIKE_SHARE = 0.05
_PLANTED_LOOKALIKE_SHARE = 0.02
OWN = "own"
"""The source name for a user's own transcripts."""
PARAGRAPHED = ("changelog", "whitehouse", "wikipedia", OWN)
"""The sources whose long turns were cut into paragraphs."""


class WordExamples:
    def __init__(
        self,
        stream: WordStream,
        vocabulary: Vocabulary,
        mix: Mapping[str, float],
        batch: int = WORDS_PER_BATCH,
        lookalikes: Lookalikes | None = None,
    ) -> None:
        self.lookalikes = lookalikes if lookalikes and len(lookalikes.places) else None
        # A small corpus gets small batches, so that a pass over it takes more than a step or two.
        batch = min(batch, max(len(stream.words) // 20, _SMALLEST_BATCH))
        self.stream, self.sampler = stream, Sampler(stream, mix, batch, WINDOWS)
        self.source_has_paragraphs = np.array([name in PARAGRAPHED or is_debate(name) for name in mix])
        self.has_question_openers = bool(stream.words["opens_question"].any())
        spellings = stream.spellings.words
        self.spelling, self.bare = stream.spellings.with_apostrophes, stream.spellings.without_apostrophes
        self.apostrophe = np.array([apostrophe_place(form) for form in stream.forms])
        rare = lookalikes.outnumbered if lookalikes else []
        self.planted_lookalikes = np.array([spellings.index(word) for word in rare], np.int64)
        self.table = vocabulary.table(spellings)
        timed = stream.words[~np.isnan(stream.words["pause"])]
        self.timing_pools = [
            _stack_pause_and_duration(timed[_mark_and_boundary_class(timed) == number])
            for number in range(2 * len(Mark))
        ]

    def __call__(self, rng: np.random.Generator) -> Examples:
        sources, places, whole_sentences = self.sampler.windows(rng)
        draw = BatchRandom(rng, places.shape)
        has_lookalike = draw.window_flags(_LOOKALIKE_SHARE if self.lookalikes and not whole_sentences else 0)
        if self.lookalikes:
            places = np.where(has_lookalike, self.lookalikes.windows(rng, *places.shape), places)
        damage = rng.choice(len(Damage), (len(places), 1), p=DAMAGE_SHARES)
        error_rate = draw.window_flags(np.where(damage == Damage.CAPTIONS, 0.5, 0.2)) * draw.per_window(
            0, 0.05
        )
        words = self.sampler.words_with_asr_errors(draw, places, 0 if whole_sentences else error_rate)
        evidence, labels = self._damaged_input_and_labels(draw, words, damage, whole_sentences, has_lookalike)
        if self.lookalikes:
            evidence.case[has_lookalike & self.lookalikes.acronyms[words["form"]]] = Case.LOWER
        is_substituted = draw.word_flags(error_rate)
        evidence.spelling[is_substituted] = rng.permutation(evidence.spelling.ravel())[: is_substituted.sum()]
        labels["case"][is_substituted] = labels["apostrophe"][is_substituted] = IGNORED
        if len(self.planted_lookalikes):
            # In carefully typed text, "id" does not mean "I'd". Real examples are too few to teach that, so
            # replace some words with such lookalikes.
            planted_lookalikes = (
                (damage == Damage.UNTOUCHED)
                & (evidence.case == Case.LOWER)
                & draw.word_flags(_PLANTED_LOOKALIKE_SHARE)
            )
            evidence.spelling[planted_lookalikes] = rng.choice(
                self.planted_lookalikes, planted_lookalikes.sum()
            )
            labels["case"][planted_lookalikes], labels["apostrophe"][planted_lookalikes] = IGNORED, 0
        labels["paragraph"][~self.source_has_paragraphs[sources] | has_lookalike[:, 0]] = IGNORED
        if self.has_question_openers:
            labels["opener"] = words["opens_question"].astype(np.int64)
        return Examples(encode_words(evidence, self.table), labels)

    def draw_disfluency_batch(self, rng: np.random.Generator) -> Examples:
        """Draws a batch for the disfluency tagger. It has no ASR errors, which would look like repeats."""
        _, places, whole_sentences = self.sampler.windows(rng)
        words = self.stream.words.take(places, mode="clip")
        damage = rng.choice(
            [Damage.BARE, Damage.UNTOUCHED, Damage.CAPTIONS], (len(places), 1), p=(0.5, 0.4, 0.1)
        )
        evidence, _ = self._damaged_input_and_labels(
            BatchRandom(rng, places.shape), words, damage, whole_sentences
        )
        return Examples(
            encode_words(evidence, self.table), {"disfluency": words["disfluency"].astype(np.int64)}
        )

    def _damaged_input_and_labels(
        self,
        draw: BatchRandom,
        words: NDArray[np.void],
        damage: Ints,
        whole_sentences: bool,
        no_apostrophes: Flags | bool = False,
    ) -> tuple[Evidence, dict[str, Ints]]:
        """Returns the input that a file with this damage would give, and the correct labels."""
        form, mark = words["form"], words["mark"].astype(np.int64)
        has_asr_marks = (words["recognised_mark"] != IGNORED) & (damage != Damage.BARE)
        mark = np.where((damage == Damage.UNTOUCHED) & ~has_asr_marks, with_fewer_commas(draw, mark), mark)
        written = self.stream.written_case[form]
        mid_sentence_case = self.stream.mid_sentence_case(words)

        timed = draw.window_flags(np.where(np.isnan(words["drawl"]).all(axis=1, keepdims=True), 0.07, 0.4))
        has_turns = draw.window_flags(np.where(timed, 0.85, np.where(damage == Damage.BARE, 0.35, 0.65)))
        has_cues = draw.window_flags(np.where(damage == Damage.CAPTIONS, 0.7, 0.15))
        boundary = np.where(has_turns, words["boundary"], 0).astype(np.int64)
        boundary[(boundary == 0) & draw_cue_ends(draw, mark)] = Boundary.CUE
        if whole_sentences:
            boundary[:, -1] = Boundary.TURN
        given, case = corrupt(draw, damage, mark, written, mid_sentence_case, boundary, words["pause"])
        given = np.where(has_asr_marks, words["recognised_mark"], given)
        case = np.where(has_asr_marks, words["recognised_case"], case)
        at_cue = boundary == Boundary.CUE
        # Pasted captions have a line for each cue, which looks like a paragraph.
        boundary = np.where(
            at_cue, np.where(draw.window_flags(0.08), Boundary.PARAGRAPH, Boundary.CUE) * has_cues, boundary
        )
        cue_gaps = has_cues & draw.window_flags(0.5) & (at_cue | (boundary > 0))
        pause, drawl = self._pauses_and_durations(draw, words, timed, cue_gaps)

        dropped = draw.window_flags(np.where(np.isin(damage, (Damage.BARE, Damage.SHOUTED)), 0.14, 0.02))
        dropped = dropped | no_apostrophes | draw.word_flags(np.where(draw.window_flags(0.08), 0.3, 0.0))
        spelling = np.where(dropped, self.bare[form], self.spelling[form])
        labels = {
            "mark": mark,
            "case": mid_sentence_case,
            "apostrophe": np.where(spelling == self.bare[form], self.apostrophe[form], IGNORED),
            "paragraph": np.where(
                ENDS[mark] & ~has_turns & (not whole_sentences), words["boundary"] > 0, IGNORED
            ),
        }
        return Evidence(spelling, given, case, boundary, pause, drawl, whole_sentences), labels

    def _pauses_and_durations(
        self, draw: BatchRandom, words: NDArray[np.void], timed: Flags, cue_gaps: Flags
    ) -> tuple[Floats, Floats]:
        """Returns pauses and durations. Untimed words borrow them from timed words with the same mark."""
        times = _stack_pause_and_duration(words)
        untimed, situations = np.isnan(words["drawl"]), _mark_and_boundary_class(words)
        for situation, pool in enumerate(self.timing_pools):
            needs_times = untimed & (situations == situation)
            if len(pool):
                times[needs_times] = pool.take(draw.rng.integers(len(pool), size=needs_times.sum()), axis=0)
        pause, drawl = times[..., 0], times[..., 1]
        # Some ASR systems stretch each word up to the next, and most are less exact than the corpora.
        stretched = draw.window_flags(0.15) * np.nan_to_num(pause).clip(0, 2)
        noise = draw.window_flags(0.3) * draw.rng.normal(0, 0.04, draw.shape)
        pause, drawl = pause - stretched + noise, drawl + stretched - noise
        shown = timed | (cue_gaps & (pause > SHORTEST_PAUSE))
        return np.where(shown, pause, np.nan).astype(np.float32), np.where(timed, drawl, np.nan).astype(
            np.float32
        )


def _stack_pause_and_duration(words: NDArray[np.void]) -> Floats:
    return np.stack([words["pause"], words["drawl"]], axis=-1, dtype=np.float32)


def _mark_and_boundary_class(words: NDArray[np.void]) -> Ints:
    situation: Ints = words["mark"] + len(Mark) * (words["boundary"] > 0)
    return situation
