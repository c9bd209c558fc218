"""Converts punctuated documents to one long array of labelled words, from which batches are cut."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.formats.corpora import ABANDONED, CRUTCH, FILLER, UNSURE, CorpusTurn
from engine.restore.inputs.evidence import Boundary, usual_duration
from engine.restore.manifest import Disfluency
from engine.storage.atomic import atomic_save
from engine.text.gaps import gap_after
from engine.text.language import Language
from engine.text.marks import Mark
from engine.text.records import ENGLISH
from engine.text.words import APOSTROPHES, Case, case_of, find_words, key_of, spelling_of

IGNORED = -100
"""The label that the loss ignores."""
_DISFLUENCIES = {
    FILLER: Disfluency.FILLER,
    CRUTCH: Disfluency.CRUTCH,
    ABANDONED: Disfluency.ABANDONED,
    UNSURE: IGNORED,
}

_RECORD = np.dtype(
    [
        ("form", np.int32),
        ("mark", np.int8),
        ("boundary", np.int8),
        ("first", np.bool_),
        ("opens_question", np.bool_),
        ("disfluency", np.int8),
        ("recognised_mark", np.int8),
        ("recognised_case", np.int8),
        ("pause", np.float16),
        ("drawl", np.float16),
    ]
)


@dataclass(frozen=True)
class Spellings:
    """The lower-case spellings of a stream's words, which are what a tagger reads."""

    words: list[str]
    with_apostrophes: Ints
    without_apostrophes: Ints
    """For each written form, the index in `words` of its spelling with and without its apostrophes."""


@dataclass
class WordStream:
    forms: list[str]
    """The distinct words, as they were written."""
    words: NDArray[np.void]
    """A record for each word.

    `first` is set if the word may start a sentence, so that its capital is no sign of a name.
    `opens_question` is set if a sign such as ¿ comes before it. `recognised_mark` and `recognised_case` are
    what a real ASR system wrote, or IGNORED.
    """
    sources: dict[str, tuple[int, int]]
    """Where each source's words start and end."""

    @cached_property
    def spellings(self) -> Spellings:
        numbers: dict[str, int] = {}
        whole, bare = (
            np.array([numbers.setdefault(spell(form), len(numbers)) for form in self.forms])
            for spell in (spelling_of, key_of)
        )
        return Spellings(list(numbers), whole, bare)

    @cached_property
    def written_case(self) -> Ints:
        """The case in which each form is written."""
        return np.array([case_of(form) for form in self.forms])

    @cached_property
    def mid_sentence_counts(self) -> Ints:
        """How often each form occurs inside a sentence, where a capital is informative."""
        return np.bincount(self.words["form"][~self.words["first"]], minlength=len(self.forms))

    @cached_property
    def opening_case(self) -> Ints:
        """The mid-sentence case to assume for each form when it starts a sentence.

        It is IGNORED if the form is ambiguous, as "Will" is.
        """
        counts = dict(zip(self.forms, self.mid_sentence_counts.tolist(), strict=True))
        lower = np.array([counts.get(form.lower(), 0) for form in self.forms])
        share = lower / np.maximum(lower + self.mid_sentence_counts, 1)
        case = np.select(
            [share > 0.8, (share < 0.1) & (self.mid_sentence_counts > 0)], [Case.LOWER, Case.TITLE], IGNORED
        )
        return np.where(self.written_case == Case.TITLE, case, self.written_case)

    def mid_sentence_case(self, words: NDArray[np.void]) -> Ints:
        """The case that each of these words would have inside a sentence."""
        form = words["form"]
        case: Ints = np.where(words["first"], self.opening_case[form], self.written_case[form])
        return case

    def save(self, path: Path) -> None:
        forms = np.frombuffer("\n".join(self.forms).encode(), np.uint8)
        with atomic_save(path) as file:
            np.savez(
                file,
                forms=forms,
                words=self.words,
                names=list(self.sources),
                spans=list(self.sources.values()),
            )

    @classmethod
    def load(cls, path: Path) -> "WordStream":
        with np.load(path) as saved:
            sources = dict(zip(saved["names"].tolist(), map(tuple, saved["spans"].tolist()), strict=True))
            return cls(saved["forms"].tobytes().decode().split("\n"), saved["words"], sources)


def build_stream(
    sources: Mapping[str, Iterable[list[CorpusTurn]]],
    language_of: Callable[[str], Language] = lambda _: ENGLISH,
) -> WordStream:
    """Builds a stream from named sources. `language_of` gives the language for a source's name."""
    forms: dict[str, int] = {}
    parts, spans, length = [np.zeros(0, _RECORD)], {}, 0
    for name, documents in sources.items():
        records = [_word_rows(document, forms, language_of(name)) for document in documents]
        parts += records
        if size := sum(map(len, records)):
            spans[name] = (length, length := length + size)
    return WordStream(list(forms), np.concatenate(parts), spans)


def token_indices(text: str, spans: Iterable[tuple[int, int]]) -> list[int]:
    """Returns the index of the space-separated token that holds each word, as corpora count them."""
    starts = [match.start() for match in regex.finditer(r"\S+", text)]
    return [bisect_right(starts, start) - 1 for start, _ in spans]


def disfluency_labels(passage: CorpusTurn, spans: list[tuple[int, int]]) -> Iterator[int]:
    """Yields each word's `Disfluency` or IGNORED. An unlabelled cut-off word counts as abandoned."""
    for chunk, (_, end) in zip(token_indices(passage.text, spans), spans, strict=True):
        labels = passage.labels[chunk] if passage.labels else []
        unlabelled = Disfluency.ABANDONED if _CUT_OFF.match(passage.text, end) else Disfluency.NONE
        yield next((number for label, number in _DISFLUENCIES.items() if label in labels), unlabelled)


def _word_rows(document: list[CorpusTurn], forms: dict[str, int], language: Language) -> NDArray[np.void]:
    numbers, ends, question_starts = array("i"), [], list[int]()
    disfluent: list[tuple[int, int]] = []
    recognised: list[tuple[int, tuple[str, int, bool]]] = []
    timed: list[tuple[int, str | None, float, float, int]] = []
    for index, passage in enumerate(document):
        spans = language.split_elisions(passage.text, find_words(passage.text))
        if not spans:
            continue
        if opener := language.question_opener:
            placed = enumerate(spans, len(numbers) // 3)
            question_starts += (at for at, (start, _) in placed if passage.text.endswith(opener, 0, start))
        if passage.times:
            for offset, (chunk, (start, end)) in enumerate(
                zip(token_indices(passage.text, spans), spans, strict=True)
            ):
                began, ended = passage.times[chunk]
                if began is not None and ended is not None:
                    timed.append((len(numbers) // 3 + offset, passage.speaker, began, ended, end - start))
        if passage.labels:
            disfluent += enumerate(disfluency_labels(passage, spans), len(numbers) // 3)
        if passage.recognised and len(recognised_spans := find_words(passage.recognised)) == len(spans):
            recognised += enumerate(
                _words_with_marks(passage.recognised, recognised_spans, language), len(numbers) // 3
            )
        for word, mark, first in _words_with_marks(passage.text, spans, language):
            numbers.extend((forms.setdefault(word, len(forms)), mark, first))
        same_speaker_follows = index + 1 < len(document) and document[index + 1].speaker == passage.speaker
        ends.append((len(numbers) // 3 - 1, Boundary.PARAGRAPH if same_speaker_follows else Boundary.TURN))
    records = np.zeros(len(numbers) // 3, _RECORD)
    records["form"], records["mark"], records["first"] = np.array(numbers).reshape(-1, 3).T
    records["opens_question"][question_starts] = True
    for last, boundary in ends:
        records["boundary"][last] = boundary
    for index, label in disfluent:
        records["disfluency"][index] = label
    records["recognised_mark"] = records["recognised_case"] = IGNORED
    for index, (word, mark, _) in recognised:
        records["recognised_mark"][index], records["recognised_case"][index] = mark, case_of(word)
    records["pause"], records["drawl"] = _pauses_and_durations(timed, len(records))
    return records


def _words_with_marks(
    text: str, spans: list[tuple[int, int]], language: Language
) -> Iterator[tuple[str, int, bool]]:
    """Yields (word, class of the mark after it, whether it may start a sentence)."""
    first = True
    for (start, end), (following, next_end) in zip(spans, [*spans[1:], (len(text), len(text))], strict=True):
        word, between = text[start:end], text[end:following]
        if between == " " or (between in tuple(APOSTROPHES) and following < next_end):
            yield word, 0, first
            first = False
            continue
        gap = gap_after(word, between, language)
        upcoming = text[following:next_end]
        mark = gap.mark_before(upcoming)
        opens = not upcoming or (upcoming[0].isupper() and upcoming.lower() in language.openers)
        if gap.starts_with_abbreviation_dot and not mark and opens and not language.is_title(word):
            mark = Mark.PERIOD
        if (
            between[:1] in ("'", "’")
            and word[-1] == "s"
            and not _OPENING_QUOTE.search(text, max(start - 80, 0), end)
        ):
            word += "'"
        yield word, mark, first
        first = mark.ends_sentence or (gap.allows_capital and not gap.starts_with_abbreviation_dot)


_CUT_OFF = regex.compile(r"-,? (?!and |or |to )")
_OPENING_QUOTE = regex.compile(r"(?<!\w)['‘]\w")


def _pauses_and_durations(
    timed: list[tuple[int, str | None, float, float, int]], length: int
) -> tuple[Floats, Floats]:
    pause, drawl = np.full((2, length), np.nan, np.float32)
    latest: dict[str | None, tuple[int, float]] = {}
    for index, speaker, began, ended, letters in timed:
        drawl[index] = ended - began - usual_duration(letters)
        if speaker in latest:
            pause[latest[speaker][0]] = began - latest[speaker][1]
        latest[speaker] = (index, ended)
    return pause, drawl
