"""Restores missing spaces, by splitting runs of letters that are in neither the lexicon nor the glossary."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import groupby, pairwise

import numpy as np
import regex

from engine.arrays import Floats, Ints
from engine.models.predictor import Predictor, Windows
from engine.restore.inputs.letters import encode_letters, tagger_symbols
from engine.restore.inputs.speech import Speech
from engine.restore.inputs.terms import GlossaryTerms
from engine.restore.inputs.trust import count_flags_nearby
from engine.restore.request import Request
from engine.text.lexicon import LONGEST_WORD, Lexicon
from engine.text.words import WordKind, find_words, is_web_or_email_address, key_of, kind_of
from engine.transcript.features import Feature
from engine.transcript.suggestion import State

_WINDOWS = Windows(size=240, margin=20)
_CONTEXT_WORDS = 4
_NEIGHBOURHOOD = 80
"""How many characters on each side of a word are examined to decide whether the text lacks spaces."""
_KNOWN_ZIPF = 30
"""The lowest frequency (Zipf value times ten) of a word that most people know."""
_MAX_URL_LENGTH = 100
_CAMEL = regex.compile(r"\p{Ll}\p{Lu}")


class SplitReason(IntEnum):
    """The reason for suspecting that an unbroken run of letters is several words without spaces."""

    NONE = 0
    UNKNOWN = 1
    """An unknown word in normally spaced text. It is split only if the tagger is nearly certain."""
    UNSPACED = 2


@dataclass
class _LetterSequence:
    """The tagger's input: the letters of the runs that may need splitting and of their neighbouring words."""

    symbols: str
    offsets: Ints
    """The offset of each letter in the text."""
    runs: Ints
    """For each letter, the index of the unbroken run of letters that it belongs to."""
    reasons: Ints
    has_known_break: Ints
    """For each letter, 1 if it is followed by a space, a mark or a hyphen, and otherwise 0."""


class Segmentation:
    def __init__(self, speech: Speech, request: Request, lexicon: Lexicon, terms: GlossaryTerms) -> None:
        self._speech, self._request, self._lexicon, self._terms = speech, request, lexicon, terms
        self._runs = [
            (turn.start + start, turn.start + end)
            for turn in speech.turns
            for start, end in find_words(speech.text[turn.start : turn.end], lexicon)
        ]
        decided = [
            item for item in speech.kept_suggestions if item.feature is Feature.SPACES and not item.original
        ]
        self._decided = {item.start for item in decided}
        self.cuts = {item.start: 1.0 for item in decided if item.state is not State.REJECTED}
        """Maps the offset of each missing space to the confidence that a space belongs there."""

    def split(self, predictor: Predictor, tagger: str) -> Iterator[float]:
        """Runs the tagger and adds the spaces that it finds to `cuts`. Yields the progress, from 0 to 1."""
        if not any(reasons := self._split_reasons()):
            return
        letters = self._letters_to_tag(reasons)
        probs = np.zeros(len(letters.symbols), np.float32)
        for done, scores in predictor.predict_in_windows(
            tagger, len(probs), _WINDOWS, partial(self._encode_windows, letters)
        ):
            probs[done] = 1 / (1 + np.exp((scores["space"][:, 0] - scores["space"][:, 1]).clip(-30, 30)))
            yield done.stop / len(probs)
        self._add_cuts(letters, self._adjust_for_camel_case_and_terms(letters, probs))

    def words(self) -> list[tuple[int, int]]:
        """Returns the start and end offset of each word, with runs split at the missing spaces."""
        if not self.cuts:
            return self._runs
        cuts, words, taken = sorted(self.cuts), [], 0
        for start, end in self._runs:
            while taken < len(cuts) and (cut := cuts[taken]) < end:
                if cut > start:
                    words.append((start, cut))
                    start = cut
                taken += 1
            words.append((start, end))
        return words

    def cuts_in_hashtags(self) -> list[int]:
        """Returns the offsets of the new spaces inside hashtags. No punctuation may be added at those."""
        text = self._speech.text
        tags = (
            run
            for run in self._runs
            if text[run[0]] == "#" and not _is_very_long_latin_run(text[slice(*run)])
        )
        return [offset for tag in tags for offset in range(*tag) if offset in self.cuts]

    def _split_reasons(self) -> list[SplitReason]:
        text = self._speech.text
        forms = [text[start:end] for start, end in self._runs]
        unknown = {form for form in set(forms) if self._is_unknown_word(form)}
        run_together = {form for form in unknown if self._is_run_together(form)}
        reasons = [SplitReason.NONE] * len(forms)
        for number, form in enumerate(forms):
            if form not in unknown:
                continue
            start, end = self._runs[number]
            is_selected = self._request.split_hashtags and self._speech.is_in_restore_range(start, end)
            if is_web_or_email_address(
                form.removeprefix("#") if is_selected else form
            ) and not _is_very_long_latin_run(form):
                continue
            around = text[max(start - _NEIGHBOURHOOD, 0) : end + _NEIGHBOURHOOD]
            has_few_spaces = len(around) / len(around.split()) > (LONGEST_WORD if " " in around else 6)
            is_hashtag_or_whole_selection = is_selected and (
                form[0] == "#" or (start, end) == (self._speech.start, self._speech.end)
            )
            if (
                has_few_spaces
                or is_hashtag_or_whole_selection
                or (len(form) > LONGEST_WORD and _is_unspaced_prose(form))
            ):
                reasons[number] = SplitReason.UNSPACED
            elif form in run_together:
                reasons[number] = SplitReason.UNKNOWN
        return reasons

    def _is_unknown_word(self, form: str) -> bool:
        if len(form) < 3 or key_of(form) in self._terms:
            return False
        if kind_of(form) is WordKind.FOREIGN:
            return _is_very_long_latin_run(form)
        return not all(
            self._is_known_word(key_of(part)) or self._is_known_word(regex.sub(r"['’]s$", "", part.lower()))
            for part in form.split("-")
        )

    def _is_known_word(self, key: str) -> bool:
        return key in self._lexicon or key in self._terms or not any(map(str.isalpha, key))

    def _is_run_together(self, form: str) -> bool:
        """Whether the run splits into common words. This cheap test keeps most names away from the tagger."""
        return not _CAMEL.search(form) and self._lexicon.splits_into_words(
            key_of(form).replace("-", ""), _KNOWN_ZIPF, self._terms
        )

    def _letters_to_tag(self, reasons: list[SplitReason]) -> _LetterSequence:
        near = count_flags_nearby(np.array(reasons) > 0, -_CONTEXT_WORDS, _CONTEXT_WORDS + 1)
        text, offsets, runs = self._speech.text, [], []
        for number in np.flatnonzero(near).tolist():
            found = [offset for offset in range(*self._runs[number]) if text[offset].isalnum()]
            offsets += found
            runs += [number] * len(found)
        has_known_break = [text[offset + 1 : offset + 2] in "-/" for offset in offsets] | (
            np.diff(runs, append=-1) != 0
        )
        letters = tagger_symbols("".join(text[offset] for offset in offsets))
        return _LetterSequence(
            letters,
            np.array(offsets),
            np.array(runs),
            np.array(reasons)[runs],
            has_known_break.astype(np.int64),
        )

    def _encode_windows(self, letters: _LetterSequence, places: Ints) -> Ints:
        windows = (slice(row[0], row[-1] + 1) for row in places)
        return np.stack(
            [
                encode_letters(
                    letters.symbols[at],
                    letters.has_known_break[at],
                    SplitReason.UNSPACED not in letters.reasons[at],
                    self._lexicon,
                )
                for at in windows
            ]
        )

    def _adjust_for_camel_case_and_terms(self, letters: _LetterSequence, probs: Floats) -> Floats:
        """Adjusts the probabilities by what the tagger cannot see: camelCase and the glossary's terms."""
        camels = [match.start() for match in _CAMEL.finditer(self._speech.text)]
        hinted = np.isin(letters.offsets, camels)
        probs[hinted] = np.where(probs[hinted] > 0.02, np.maximum(probs[hinted], 0.9), probs[hinted])
        probs[letters.has_known_break > 0] = 1
        for edges in self._terms.find_in_letters(letters.symbols):
            first, last = edges[0] - 1, edges[-1] - 1
            # Force spaces around a long term. A short one also needs the tagger's support, because it may be
            # part of another word, as "Ann" is of "planning".
            if last - first > 6 or min(probs[first], probs[last]) > 0.1:
                takes_s = letters.symbols[last + 1 : last + 2] == "s" and probs[last + 1] > 0.5 > probs[last]
                probs[first + 1 : last + 1] = 0
                probs[np.array(edges[: len(edges) - takes_s]) - 1] = 1
        return probs

    def _add_cuts(self, letters: _LetterSequence, probs: Floats) -> None:
        text = self._speech.text
        wanted = np.flatnonzero((probs > 0.5) & (letters.reasons > 0) & (letters.has_known_break == 0))
        for number, places in groupby(wanted.tolist(), key=letters.runs.__getitem__):
            offsets = ((int(letters.offsets[place]) + 1, place) for place in places)
            cuts = {
                offset: place
                for offset, place in offsets
                if _can_split_between(text[offset - 1 : offset + 1])
            }
            confidences = {offset: round(float(probs[place]), 3) for offset, place in cuts.items()}
            if any(letters.reasons[place] == SplitReason.UNSPACED for place in cuts.values()) or (
                confidences
                and min(confidences.values()) > 0.8
                and self._cuts_give_known_words(self._runs[number], list(confidences))
            ):
                self.cuts |= {
                    offset: probability
                    for offset, probability in confidences.items()
                    if offset not in self._decided
                }

    def _cuts_give_known_words(self, run: tuple[int, int], cuts: list[int]) -> bool:
        """Whether splitting the run at `cuts` gives only common words or glossary terms.

        It is False if the first part is capitalised, since the run may then be a name.
        """
        parts = [self._speech.text[start:end] for start, end in pairwise([run[0], *cuts, run[1]])]
        zipf = self._lexicon.zipf
        if parts[0].istitle():
            return False
        keys = [key_of(piece) for part in parts for piece in part.split("-")]
        return all(zipf.get(key, 0) >= _KNOWN_ZIPF or key in self._terms for key in keys)


def _can_split_between(pair: str) -> bool:
    return (
        pair.isalnum() and not pair.isdigit() and any(kind_of(sign) is not WordKind.FOREIGN for sign in pair)
    )


def _is_very_long_latin_run(form: str) -> bool:
    """Whether the run is too long to be a URL and is nearly all Latin letters, so is unspaced text."""
    return len(form) > _MAX_URL_LENGTH and len(regex.findall(r"\p{Latin}", form)) > 0.93 * len(form)


def _is_unspaced_prose(form: str) -> bool:
    """Whether a long run is unspaced prose, and not a code or a chain of hyphenated words."""
    longest = max(map(len, form.split("-")))
    return longest > LONGEST_WORD and sum(map(str.isalpha, form)) > 0.85 * len(form)
