"""Searching a finished file for listed names that should not be there.

A listed name may rightly be in it: the user kept that use, it is an ordinary word there, or it is another
name's stand-in. Those uses are counted in the source, and any beyond them is a leak.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property

from engine.clock import clock
from engine.names.contents import Kind, Passage
from engine.names.homonyms import is_word
from engine.names.matching import Mention, Names
from engine.names.mentions import runs_of
from engine.names.spellings import folded, pieces_of
from engine.transcript.features import Feature
from engine.transcript.model import Transcript
from engine.transcript.places import locate
from engine.transcript.timing import time_span

_CHUNK, _OVERLAP = 50_000, 400
"""Characters. A long text is searched in pieces, which keeps the memory small."""
_NUMBERS_IN_FILE_NAME = re.compile(r" \d+(?:\.\d\d)+-\d+(?:\.\d\d)+$|-\d+$")
"""What Stet adds: a clip's times, or a number that tells two exports apart."""
_SHORTEST_IN_MARKUP = 6
"""Letters. Shorter names, such as initials, come up by chance in a picture's bytes."""
_SYLLABLE = 0.2
"""Seconds."""
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Leak:
    name: str
    """As the file has it."""
    place: str


class LeakSearch:
    """Is told what one file was made from, and then searches that file."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._kept = {entry.name for entry in names.entries if entry.is_kept}
        self._stand_ins = {entry.stand_in for entry in names.entries if not entry.is_kept}
        self._sources: list[tuple[Transcript, Set[Feature], int]] = []
        self._in_labels: set[str] = set()

    def allow_speech(self, transcript: Transcript, features: Set[Feature], copies: int = 1) -> None:
        """The transcript with its real names. The file may hold each passage of it `copies` times."""
        self._sources.append((transcript, features, copies))
        blocks = [block for turn in transcript.turns for block in turn.blocks]
        self._stand_ins.update(item.stand_in for block in blocks for item in block.names if item.stand_in)
        speakers = {turn.speaker for turn in transcript.turns} | set(transcript.speakers)
        for speaker in filter(None, speakers):
            self._allow(speaker, self._names.plain_mentions(speaker))
        proposed = {it.proposed for block in blocks for it in block.suggestions if it.feature.rewords}
        for text in (transcript.title or "", *proposed):
            self.allow_label(text)

    def allow_label(self, text: str) -> None:
        """A title or the like, as it was before its names were replaced."""
        self._allow(text, self._names.title_mentions(text))

    def in_file_name(self, stem: str) -> list[Leak]:
        return [Leak(stem[start:end], "the file's name") for start, end in self.spans_in_file_name(stem)]

    def spans_in_file_name(self, stem: str) -> list[tuple[int, int]]:
        """Nobody can tell a name from the same word here, so both count."""
        rest = _NUMBERS_IN_FILE_NAME.sub("", stem)
        for stand_in in sorted(self._stand_ins, key=len, reverse=True):
            # The file's name has a hyphen for each sign that it can't hold.
            if (words := re.findall(r"\w+", stand_in)) and words[0] in rest:
                pattern = r"(?<![^\W\d_]){}(?![a-z])".format(r"\W*".join(map(re.escape, words)))
                rest = re.sub(pattern, lambda found: "*" * len(found[0]), rest)
        whole = self._names.plain_mentions(rest)
        # A name may be run together with others, but "Roman" is not in "romance".
        ordinary = [word.span() for word in _WORD.finditer(rest) if is_word(word[0])]
        return [
            (item.start, item.end)
            for item in self._names.file_name_mentions(rest)
            if item.stand_in is not None
            and (item in whole or not any(start <= item.start < end for start, end in ordinary))
        ]

    def in_sound(
        self, transcript: Transcript, features: Set[Feature], begins: float, ends: float
    ) -> list[Leak]:
        """The names that are spoken between these times, and that an export would replace."""
        leaks = []
        for run in runs_of(transcript):
            for item in (it for it in run.mentions(self._names, features) if it.stand_in is not None):
                for index, *offsets in run.parts(item.start, item.end):
                    edges = (locate((run.first + index, 0), run.turns[index].blocks, at) for at in offsets)
                    span = time_span(transcript.turns, *edges)
                    # A clip has a little of the words on each side, so the name's middle decides.
                    if span and (
                        begins < sum(span) / 2 < ends or min(ends, span[1]) - max(begins, span[0]) > _SYLLABLE
                    ):
                        name = " ".join(run.whole.text[item.start : item.end].split())
                        leaks.append(Leak(name, f"the sound at {clock(span[0])}"))
        return leaks

    def in_passages(self, passages: Iterable[Passage]) -> list[Leak]:
        return list(dict.fromkeys(leak for passage in passages for leak in self._in_passage(passage)))

    def _in_passage(self, passage: Passage) -> Iterator[Leak]:
        counts, suspects = Counter[tuple[str, str]](), dict[tuple[str, str], None]()
        is_speech = passage.kind is Kind.SPEECH
        for spelling, mention in self._mentions(passage):
            if self._is_allowed(spelling) or (
                passage.kind is Kind.MARKUP and not _is_full_name(spelling, mention.name)
            ):
                continue
            counts.update(_keys(mention.name, spelling))
            # In a line of its own, as a speaker's name is, a name can look like a word.
            is_replaced = mention.stand_in is not None
            if is_replaced or (is_speech and spelling[0].isupper() and mention.name not in self._kept):
                suspects[mention.name, spelling] = None
        for name, spelling in suspects:
            if not is_speech or all(counts[key] > self._staying[key] for key in _keys(name, spelling)):
                yield Leak(" ".join(spelling.split()), passage.place)

    def _mentions(self, passage: Passage) -> Iterator[tuple[str, Mention]]:
        find = self._names.mentions if passage.kind is Kind.SPEECH else self._names.title_mentions
        whole = self._without_stand_ins(passage.text)
        for start in range(0, len(whole), _CHUNK):
            lead = min(start, _OVERLAP)
            text = whole[start - lead : start + _CHUNK + _OVERLAP]
            yield from (
                (text[it.start : it.end], it) for it in find(text) if lead <= it.start < lead + _CHUNK
            )

    def _without_stand_ins(self, text: str) -> str:
        """One that has a listed name in it could make another name with the word beside it."""
        for stand_in in self._like_names:
            text = re.sub(r"(?<!\w){}(?!\w)".format(r"\s+".join(map(re.escape, stand_in.split()))), "x", text)
        return text

    @cached_property
    def _like_names(self) -> list[str]:
        return sorted(filter(self._names.plain_mentions, self._stand_ins), key=len, reverse=True)

    def _allow(self, text: str, mentions: Iterable[Mention]) -> None:
        self._in_labels.update(text[item.start : item.end] for item in mentions if item.stand_in is None)

    def _is_allowed(self, spelling: str) -> bool:
        return spelling in self._in_labels or folded(spelling) in self._in_stand_ins

    @cached_property
    def _in_stand_ins(self) -> set[str]:
        """A stand-in may be a listed name, or have one in it. A subtitle may hold just one of its words."""
        return {
            folded(text[item.start : item.end])
            for stand_in in self._stand_ins
            for text in {stand_in, *stand_in.split()}
            for item in self._names.plain_mentions(text)
        }

    @cached_property
    def _staying(self) -> Counter[tuple[str, str]]:
        """How many uses the speech and its comments keep, by `_keys`. Few files need this count."""
        counts = Counter[tuple[str, str]]()
        for transcript, features, copies in self._sources:
            for key in (key for use in self._staying_uses(transcript, features) for key in _keys(*use)):
                counts[key] += copies
        return counts

    def _staying_uses(self, transcript: Transcript, features: Set[Feature]) -> Iterator[tuple[str, str]]:
        """Each with its listed name and its spelling."""
        for run in runs_of(transcript):
            found = [(run.whole.text, run.mentions(self._names, features))]
            found += ((note.text, self._names.mentions(note.text)) for note in run.whole.comments)
            for text, mentions in found:
                for item in (item for item in mentions if item.stand_in is None):
                    spelling = text[item.start : item.end]
                    if item.is_decided:
                        inner = self._names.plain_mentions(spelling)
                        yield from ((it.name, spelling[it.start : it.end]) for it in inner)
                    else:
                        yield item.name, spelling


def _is_full_name(spelling: str, listed: str) -> bool:
    """Whether a listed name stands here with all its words, and not just "Times" or "Roman"."""
    wanted = set(pieces_of(listed))
    is_whole = len(wanted) > 1 and wanted <= set(pieces_of(spelling))
    return is_whole and not spelling.isalnum() and sum(map(len, wanted)) >= _SHORTEST_IN_MARKUP


def _keys(name: str, spelling: str) -> list[tuple[str, str]]:
    """A use is counted under its listed name and each of its words, since a table's cells can cut it up."""
    return [("name", name), *(("word", folded(word)) for word in re.findall(r"\w+", spelling))]
