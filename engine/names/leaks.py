"""Searches an exported file for listed names that should have been replaced.

Some occurrences are legitimate: the user chose to keep one, or it is an ordinary word there, or it is part of
a pseudonym. These are counted in the original transcript, and any excess in the export is a leak.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property

from engine.clock import clock
from engine.names.contents import Passage, PassageKind
from engine.names.homonyms import is_also_ordinary_word
from engine.names.matching import Mention, NameMatcher
from engine.names.mentions import speaker_runs
from engine.names.spellings import folded, folded_pieces
from engine.transcript.features import Feature
from engine.transcript.model import Transcript
from engine.transcript.places import position_at_offset
from engine.transcript.timing import time_span

_CHUNK, _OVERLAP = 50_000, 400
"""A long text is searched in chunks, to save memory. These are their length and overlap in characters."""
_STET_FILE_NAME_SUFFIX = re.compile(r" \d+(?:\.\d\d)+-\d+(?:\.\d\d)+$|-\d+$")
"""Matches the suffixes that Stet adds to file names: a clip's times, or a number such as "-2"."""
_SHORTEST_IN_MARKUP = 6
"""In markup and binary data, names shorter than this are ignored, because they occur there by chance."""
_SYLLABLE_SECONDS = 0.2
"""An audio clip reveals a name if it overlaps the spoken name by more than this many seconds."""
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Leak:
    name: str
    """The name as it is spelt in the file."""
    place: str


class LeakSearch:
    """Searches one exported file for leaked names.

    First pass the export's original texts to `allow_speech` and `allow_label`, so that legitimate uses are
    known.
    """

    def __init__(self, names: NameMatcher) -> None:
        self._names = names
        self._kept = {entry.name for entry in names.entries if entry.is_kept}
        self._pseudonyms = {entry.pseudonym for entry in names.entries if not entry.is_kept}
        self._sources: list[tuple[Transcript, Set[Feature], int]] = []
        self._kept_in_labels: set[str] = set()

    def allow_speech(self, transcript: Transcript, features: Set[Feature], copies: int = 1) -> None:
        """Records the listed names that rightly stay in the transcript, so that they don't count as leaks.

        `copies` is how many times the export may contain each part of the speech.
        """
        self._sources.append((transcript, features, copies))
        blocks = [block for turn in transcript.turns for block in turn.blocks]
        self._pseudonyms.update(item.stand_in for block in blocks for item in block.names if item.stand_in)
        speakers = {turn.speaker for turn in transcript.turns} | set(transcript.speakers)
        for speaker in filter(None, speakers):
            self._allow_kept_mentions(speaker, self._names.label_mentions(speaker))
        proposed = {it.proposed for block in blocks for it in block.suggestions if it.feature.rewords}
        headings = (heading.text for turn in transcript.turns for heading in turn.headings)
        for text in (transcript.title or "", *proposed, *headings):
            self.allow_label(text)

    def allow_label(self, text: str) -> None:
        """Records the listed names that rightly stay in a title or label, given its original `text`."""
        self._allow_kept_mentions(text, self._names.title_mentions(text))

    def leaks_in_file_name(self, stem: str) -> list[Leak]:
        """Returns a `Leak` for each listed name in a file's stem."""
        return [Leak(stem[start:end], "the file's name") for start, end in self.spans_in_file_name(stem)]

    def spans_in_file_name(self, stem: str) -> list[tuple[int, int]]:
        """Returns the spans of listed names in a file name, where every whole-word match counts as a name."""
        rest = _STET_FILE_NAME_SUFFIX.sub("", stem)
        for pseudonym in sorted(self._pseudonyms, key=len, reverse=True):
            # Mask the pseudonyms first. Their punctuation is matched loosely, because file names have hyphens
            # in place of forbidden characters.
            if (words := re.findall(r"\w+", pseudonym)) and words[0] in rest:
                pattern = r"(?<![^\W\d_]){}(?![a-z])".format(r"\W*".join(map(re.escape, words)))
                rest = re.sub(pattern, lambda found: "*" * len(found[0]), rest)
        whole = self._names.label_mentions(rest)
        # A name may be run together with other letters, but ignore one inside an ordinary word, such as
        # "Roman" in "romance".
        ordinary = [word.span() for word in _WORD.finditer(rest) if is_also_ordinary_word(word[0])]
        return [
            (item.start, item.end)
            for item in self._names.file_name_mentions(rest)
            if item.pseudonym is not None
            and (item in whole or not any(start <= item.start < end for start, end in ordinary))
        ]

    def leaks_in_clip(
        self, transcript: Transcript, features: Set[Feature], begins: float, ends: float
    ) -> list[Leak]:
        """Returns the names spoken from `begins` to `ends` (in seconds) that a text export would replace."""
        leaks = []
        for run in speaker_runs(transcript):
            for item in (it for it in run.mentions(self._names, features) if it.pseudonym is not None):
                for index, *offsets in run.split_span_by_turn(item.start, item.end):
                    edges = (
                        position_at_offset((run.first + index, 0), run.turns[index].blocks, at)
                        for at in offsets
                    )
                    span = time_span(transcript.turns, *edges)
                    # Ignore a name that the clip barely overlaps, because every clip includes a little audio
                    # from the words on each side.
                    if span and (
                        begins < sum(span) / 2 < ends
                        or min(ends, span[1]) - max(begins, span[0]) > _SYLLABLE_SECONDS
                    ):
                        name = " ".join(run.whole.text[item.start : item.end].split())
                        leaks.append(Leak(name, f"the sound at {clock(span[0])}"))
        return leaks

    def leaks_in_passages(self, passages: Iterable[Passage]) -> list[Leak]:
        return list(dict.fromkeys(leak for passage in passages for leak in self._leaks_in_passage(passage)))

    def _leaks_in_passage(self, passage: Passage) -> Iterator[Leak]:
        counts, suspects = Counter[tuple[str, str]](), dict[tuple[str, str], None]()
        is_speech = passage.kind is PassageKind.SPEECH
        for spelling, mention in self._mentions_in_passage(passage):
            if self._is_allowed_everywhere(spelling) or (
                passage.kind is PassageKind.MARKUP and not _is_full_name(spelling, mention.name)
            ):
                continue
            counts.update(_counting_keys(mention.name, spelling))
            # In speech, also suspect a capitalised match that was judged an ordinary word. A speaker's name
            # on its own line has no context, and can be misjudged.
            is_replaced = mention.pseudonym is not None
            if is_replaced or (is_speech and spelling[0].isupper() and mention.name not in self._kept):
                suspects[mention.name, spelling] = None
        for name, spelling in suspects:
            if not is_speech or all(
                counts[key] > self._allowed_counts[key] for key in _counting_keys(name, spelling)
            ):
                yield Leak(" ".join(spelling.split()), passage.place)

    def _mentions_in_passage(self, passage: Passage) -> Iterator[tuple[str, Mention]]:
        find = self._names.mentions if passage.kind is PassageKind.SPEECH else self._names.title_mentions
        whole = self._without_pseudonyms(passage.text)
        for start in range(0, len(whole), _CHUNK):
            lead = min(start, _OVERLAP)
            text = whole[start - lead : start + _CHUNK + _OVERLAP]
            yield from (
                (text[it.start : it.end], it) for it in find(text) if lead <= it.start < lead + _CHUNK
            )

    def _without_pseudonyms(self, text: str) -> str:
        """Masks pseudonyms that contain a listed name, which could combine with the next word and match."""
        for pseudonym in self._pseudonyms_with_names:
            text = re.sub(
                r"(?<!\w){}(?!\w)".format(r"\s+".join(map(re.escape, pseudonym.split()))), "x", text
            )
        return text

    @cached_property
    def _pseudonyms_with_names(self) -> list[str]:
        return sorted(filter(self._names.label_mentions, self._pseudonyms), key=len, reverse=True)

    def _allow_kept_mentions(self, text: str, mentions: Iterable[Mention]) -> None:
        self._kept_in_labels.update(
            text[item.start : item.end] for item in mentions if item.pseudonym is None
        )

    def _is_allowed_everywhere(self, spelling: str) -> bool:
        return spelling in self._kept_in_labels or folded(spelling) in self._names_inside_pseudonyms

    @cached_property
    def _names_inside_pseudonyms(self) -> set[str]:
        """The listed names that occur within pseudonyms, and so are not leaks.

        Each word of a pseudonym is also checked alone, because subtitles can split a pseudonym between cues.
        """
        return {
            folded(text[item.start : item.end])
            for pseudonym in self._pseudonyms
            for text in {pseudonym, *pseudonym.split()}
            for item in self._names.label_mentions(text)
        }

    @cached_property
    def _allowed_counts(self) -> Counter[tuple[str, str]]:
        """How many times each name may appear in the speech and comments, keyed as in `_counting_keys`."""
        counts = Counter[tuple[str, str]]()
        for transcript, features, copies in self._sources:
            for key in (
                key for use in self._allowed_uses(transcript, features) for key in _counting_keys(*use)
            ):
                counts[key] += copies
        return counts

    def _allowed_uses(self, transcript: Transcript, features: Set[Feature]) -> Iterator[tuple[str, str]]:
        """Yields (listed name, spelling in the text) for each occurrence that is rightly not replaced."""
        for run in speaker_runs(transcript):
            found = [(run.whole.text, run.mentions(self._names, features))]
            found += ((note.text, self._names.mentions(note.text)) for note in run.whole.comments)
            for text, mentions in found:
                for item in (item for item in mentions if item.pseudonym is None):
                    spelling = text[item.start : item.end]
                    if item.is_decided:
                        inner = self._names.label_mentions(spelling)
                        yield from ((it.name, spelling[it.start : it.end]) for it in inner)
                    else:
                        yield item.name, spelling


def _is_full_name(spelling: str, listed: str) -> bool:
    """Whether `spelling` has every word of a multi-word listed name. "Roman" alone is not "Roman Berg"."""
    wanted = set(folded_pieces(listed))
    is_whole = len(wanted) > 1 and wanted <= set(folded_pieces(spelling))
    return is_whole and not spelling.isalnum() and sum(map(len, wanted)) >= _SHORTEST_IN_MARKUP


def _counting_keys(name: str, spelling: str) -> list[tuple[str, str]]:
    """Returns the counter keys for one occurrence of a name: the whole name, and each of its words.

    Words are counted too, because an export can split a name between table cells.
    """
    return [("name", name), *(("word", folded(word)) for word in re.findall(r"\w+", spelling))]
