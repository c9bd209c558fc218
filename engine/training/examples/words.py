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
    SHARES,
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
_PLANTED_SHARE = 0.02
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
        self.paragraphed = np.array([name in PARAGRAPHED or is_debate(name) for name in mix])
        self.opens_questions = bool(stream.words["opens_question"].any())
        spellings = stream.spellings.words
        self.spelling, self.bare = stream.spellings.whole, stream.spellings.bare
        self.apostrophe = np.array([apostrophe_place(form) for form in stream.forms])
        rare = lookalikes.outnumbered if lookalikes else []
        self.planted = np.array([spellings.index(word) for word in rare], np.int64)
        self.table = vocabulary.table(spellings)
        timed = stream.words[~np.isnan(stream.words["pause"])]
        self.timings = [
            _stack_pause_and_duration(timed[_mark_and_boundary_class(timed) == number])
            for number in range(2 * len(Mark))
        ]

    def __call__(self, rng: np.random.Generator) -> Examples:
        sources, places, whole = self.sampler.windows(rng)
        draw = BatchRandom(rng, places.shape)
        has_lookalike = draw.windows(_LOOKALIKE_SHARE if self.lookalikes and not whole else 0)
        if self.lookalikes:
            places = np.where(has_lookalike, self.lookalikes.windows(rng, *places.shape), places)
        damage = rng.choice(len(Damage), (len(places), 1), p=SHARES)
        misheard = draw.windows(np.where(damage == Damage.CAPTIONS, 0.5, 0.2)) * draw.level(0, 0.05)
        words = self.sampler.words_with_asr_errors(draw, places, 0 if whole else misheard)
        evidence, labels = self._damaged_input_and_labels(draw, words, damage, whole, has_lookalike)
        if self.lookalikes:
            evidence.case[has_lookalike & self.lookalikes.acronyms[words["form"]]] = Case.LOWER
        swapped = draw.words(misheard)
        evidence.spelling[swapped] = rng.permutation(evidence.spelling.ravel())[: swapped.sum()]
        labels["case"][swapped] = labels["apostrophe"][swapped] = IGNORED
        if len(self.planted):
            # In careful text "id" is not "I'd". Real examples are too few to teach that, so some are
            # inserted.
            planted = (
                (damage == Damage.UNTOUCHED) & (evidence.case == Case.LOWER) & draw.words(_PLANTED_SHARE)
            )
            evidence.spelling[planted] = rng.choice(self.planted, planted.sum())
            labels["case"][planted], labels["apostrophe"][planted] = IGNORED, 0
        labels["paragraph"][~self.paragraphed[sources] | has_lookalike[:, 0]] = IGNORED
        if self.opens_questions:
            labels["opener"] = words["opens_question"].astype(np.int64)
        return Examples(encode_words(evidence, self.table), labels)

    def disfluent(self, rng: np.random.Generator) -> Examples:
        """Draws a batch for the disfluency tagger. It has no ASR errors, which would look like repeats."""
        _, places, whole = self.sampler.windows(rng)
        words = self.stream.words.take(places, mode="clip")
        damage = rng.choice(
            [Damage.BARE, Damage.UNTOUCHED, Damage.CAPTIONS], (len(places), 1), p=(0.5, 0.4, 0.1)
        )
        evidence, _ = self._damaged_input_and_labels(BatchRandom(rng, places.shape), words, damage, whole)
        return Examples(
            encode_words(evidence, self.table), {"disfluency": words["disfluency"].astype(np.int64)}
        )

    def _damaged_input_and_labels(
        self,
        draw: BatchRandom,
        words: NDArray[np.void],
        damage: Ints,
        whole: bool,
        no_apostrophes: Flags | bool = False,
    ) -> tuple[Evidence, dict[str, Ints]]:
        """Returns the input that a file with this damage would give, and the correct labels."""
        form, mark = words["form"], words["mark"].astype(np.int64)
        real = (words["recognised_mark"] != IGNORED) & (damage != Damage.BARE)
        mark = np.where((damage == Damage.UNTOUCHED) & ~real, with_fewer_commas(draw, mark), mark)
        written = self.stream.written_case[form]
        own = self.stream.own_case(words)

        timed = draw.windows(np.where(np.isnan(words["drawl"]).all(axis=1, keepdims=True), 0.07, 0.4))
        has_turns = draw.windows(np.where(timed, 0.85, np.where(damage == Damage.BARE, 0.35, 0.65)))
        has_cues = draw.windows(np.where(damage == Damage.CAPTIONS, 0.7, 0.15))
        boundary = np.where(has_turns, words["boundary"], 0).astype(np.int64)
        boundary[(boundary == 0) & draw_cue_ends(draw, mark)] = Boundary.CUE
        if whole:
            boundary[:, -1] = Boundary.TURN
        given, case = corrupt(draw, damage, mark, written, own, boundary, words["pause"])
        given = np.where(real, words["recognised_mark"], given)
        case = np.where(real, words["recognised_case"], case)
        at_cue = boundary == Boundary.CUE
        # Pasted captions have a line for each cue, which looks like a paragraph.
        boundary = np.where(
            at_cue, np.where(draw.windows(0.08), Boundary.PARAGRAPH, Boundary.CUE) * has_cues, boundary
        )
        cue_gaps = has_cues & draw.windows(0.5) & (at_cue | (boundary > 0))
        pause, drawl = self._pauses_and_durations(draw, words, timed, cue_gaps)

        dropped = draw.windows(np.where(np.isin(damage, (Damage.BARE, Damage.SHOUTED)), 0.14, 0.02))
        dropped = dropped | no_apostrophes | draw.words(np.where(draw.windows(0.08), 0.3, 0.0))
        spelling = np.where(dropped, self.bare[form], self.spelling[form])
        labels = {
            "mark": mark,
            "case": own,
            "apostrophe": np.where(spelling == self.bare[form], self.apostrophe[form], IGNORED),
            "paragraph": np.where(ENDS[mark] & ~has_turns & (not whole), words["boundary"] > 0, IGNORED),
        }
        return Evidence(spelling, given, case, boundary, pause, drawl, whole), labels

    def _pauses_and_durations(
        self, draw: BatchRandom, words: NDArray[np.void], timed: Flags, cue_gaps: Flags
    ) -> tuple[Floats, Floats]:
        """Returns pauses and durations. Untimed words borrow them from timed words with the same mark."""
        times = _stack_pause_and_duration(words)
        untimed, situations = np.isnan(words["drawl"]), _mark_and_boundary_class(words)
        for situation, pool in enumerate(self.timings):
            wanting = untimed & (situations == situation)
            if len(pool):
                times[wanting] = pool.take(draw.rng.integers(len(pool), size=wanting.sum()), axis=0)
        pause, drawl = times[..., 0], times[..., 1]
        # Some ASR systems stretch each word up to the next, and most are less exact than the corpora.
        stretched = draw.windows(0.15) * np.nan_to_num(pause).clip(0, 2)
        noise = draw.windows(0.3) * draw.rng.normal(0, 0.04, draw.shape)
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
