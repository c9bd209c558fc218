"""A three-way merge of what was sent, what came back, and the transcript as it is now.

Words that only the other person changed become edits. Words that only the user changed stay. Words that both
changed stay too, and get a check that offers the other person's wording.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from engine.errors import counted
from engine.text.alignment import Stretch
from engine.transcript.checks import Check, CheckKind, in_reading_order
from engine.transcript.editing.comments import whole_comments
from engine.transcript.editing.turns import halves_of_turn
from engine.transcript.features import Feature
from engine.transcript.merging.notes import has_comment, with_notes
from engine.transcript.merging.placing import CONFLICT_RISK, Rewording, ShownTurn
from engine.transcript.merging.stand_ins import StandIns, Swaps
from engine.transcript.merging.versions import Version, Word, align_versions, text_of, words_of
from engine.transcript.model import Block, Comment, Turn
from engine.transcript.places import position_at_offset
from engine.transcript.suggestion import State, Suggestion


@dataclass(frozen=True)
class Merged:
    turns: tuple[Turn, ...]
    edits: int
    comments: int
    headings: int
    speakers: int
    """How many passages have another speaker now."""
    conflicts: int

    @property
    def summary(self) -> str:
        counts = {
            "edit": self.edits,
            "comment": self.comments,
            "heading": self.headings,
            "changed speaker": self.speakers,
        }
        parts = [counted(count, noun) for noun, count in counts.items() if count]
        if self.conflicts:
            parts.append(f"{counted(self.conflicts, 'check')} where you both changed the same thing")
        return ", ".join(parts) or "no changes that the transcript lacks"


class _ChangedRegion(NamedTuple):
    """Corresponding words of the transcript and of the returned version, where those were changed."""

    ours: range
    theirs: range
    is_conflict: bool
    swaps: Swaps


class _Difference(NamedTuple):
    sent: range
    growth: int
    is_theirs: bool
    swaps: Swaps
    """If there are any, the transcript differs here only by having the real names."""


@dataclass
class _TurnChanges:
    """What is to happen to one turn. Offsets count in its shown text, except those of the comments."""

    rewordings: list[Rewording] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    speakers: dict[int, str | None] = field(default_factory=dict)
    """Who speaks from each offset on."""
    added: dict[int, list[Turn]] = field(default_factory=dict)
    """The new turns that go before each offset."""
    speaker_check: str | None = None
    """Who changed the speaker, if the user should look at that."""


def merge(
    turns: Sequence[Turn],
    features: Set[Feature],
    sent: Version,
    returned: Version,
    stand_ins: StandIns,
    author: str,
) -> Merged:
    """`features` are those of the export. `author` is named for the changes that were not tracked."""
    words = _WordMerge(turns, features, sent, returned, stand_ins, author)
    merged = with_notes(words.turns(), features, sent, returned, stand_ins)
    edits, comments, conflicts = (
        new - old
        for new, old in zip(
            _count_edits_comments_conflicts(merged), _count_edits_comments_conflicts(turns), strict=True
        )
    )
    old, new = (Counter(item for turn in version for item in turn.headings) for version in (turns, merged))
    headings = max((new - old).total(), (old - new).total())
    return Merged(
        merged, edits, comments, headings, words.changed_speakers, conflicts + words.speaker_conflicts
    )


class _WordMerge:
    def __init__(
        self,
        turns: Sequence[Turn],
        features: Set[Feature],
        sent: Version,
        returned: Version,
        stand_ins: StandIns,
        author: str,
    ) -> None:
        self._turns, self._features, self._stand_ins, self._author = turns, features, stand_ins, author
        self._ours, self._sent, self._theirs = words_of(turns, features), sent.words, returned.words
        self._shown_turns: dict[int, ShownTurn] = {}
        self._changes: defaultdict[int, _TurnChanges] = defaultdict(_TurnChanges)
        self.changed_speakers = self.speaker_conflicts = 0
        to_ours, to_theirs = align_versions(self._sent, self._ours), align_versions(self._sent, self._theirs)
        in_ours, in_theirs = _matching_word_indices(to_ours), _matching_word_indices(to_theirs)
        self._real_speakers = self._learn_speakers(in_ours)
        self._regions = list(self._changed_regions(to_ours, to_theirs))
        reworded = {index for region in self._regions for index in region.theirs}
        self._kept = {
            in_theirs[at]: (at, in_ours[at])
            for at in in_theirs
            if at in in_ours and in_theirs[at] not in reworded
        }
        """For each returned word that nobody changed, its index in what was sent and in the transcript."""

    def turns(self) -> tuple[Turn, ...]:
        for region in self._regions:
            self._take_words(region)
        self._take_paragraphs()
        self._take_speakers()
        return tuple(made for number in range(len(self._turns)) for made in self._turn_with_changes(number))

    def _shown_turn(self, turn: int) -> ShownTurn:
        if turn not in self._shown_turns:
            self._shown_turns[turn] = ShownTurn(self._turns[turn], self._features)
        return self._shown_turns[turn]

    def _learn_speakers(self, in_ours: dict[int, int]) -> dict[str | None, str | None]:
        """For each speaker of the export, the name that most of their words have in the transcript."""
        names: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
        for at, own in in_ours.items():
            names[self._sent[at].speaker][self._ours[own].speaker] += 1
        return {
            sent: own.most_common(1)[0][0] for sent, own in names.items() if sent and sent in self._stand_ins
        }

    def _real_speaker(self, name: str | None) -> str | None:
        return self._real_speakers.get(name) or (name and self._stand_ins.with_real_names(name))

    def _changed_regions(self, to_ours: list[Stretch], to_theirs: list[Stretch]) -> Iterator[_ChangedRegion]:
        differences = [
            _Difference(it.first, len(it.second) - len(it.first), True, [])
            for it in to_theirs
            if not it.is_same
        ]
        for it in (stretch for stretch in to_ours if not stretch.is_same):
            texts = (
                text_of(_words_in_range(self._sent, it.first)),
                text_of(_words_in_range(self._ours, it.second)),
            )
            differences.append(
                _Difference(it.first, len(it.second) - len(it.first), False, self._stand_ins.learn(*texts))
            )
        own_shift = their_shift = 0
        for cluster in _group_overlapping(differences):
            start, stop = cluster[0].sent.start, max(item.sent.stop for item in cluster)
            own = [item for item in cluster if not item.is_theirs]
            ours = range(start + own_shift, stop + (own_shift := own_shift + sum(it.growth for it in own)))
            growth = sum(item.growth for item in cluster if item.is_theirs)
            theirs = range(start + their_shift, stop + (their_shift := their_shift + growth))
            if len(own) < len(cluster):
                swaps = [swap for item in own for swap in item.swaps]
                yield _ChangedRegion(ours, theirs, any(not item.swaps for item in own), swaps)

    def _take_words(self, region: _ChangedRegion) -> None:
        """Makes a rewording in each turn that the region touches."""
        old, new = _words_in_range(self._ours, region.ours), _words_in_range(self._theirs, region.theirs)
        if self._stand_ins.with_real_names(text_of(new), region.swaps) == text_of(old):
            return
        before, after = _words_around_range(self._ours, region.ours)
        their_before, their_after = _words_around_range(self._theirs, region.theirs)
        author = _author_of(new or filter(None, (their_before, their_after))) or self._author
        for turn, words in self._by_turn(region, author).items():
            start, end = 0, len(self._shown_turn(turn).text)
            text = self._stand_ins.with_real_names(text_of(words), region.swaps)
            if before and before.turn == turn:
                start, text = before.end, words[0].gap + text if words else ""
            if after and after.turn == turn:
                end = after.start
                if words or start:
                    text += their_after.gap if their_after else " "
            item = Rewording(start, end, text, _author_of(words) or author, region.is_conflict)
            self._changes[turn].rewordings.append(item)

    def _by_turn(self, region: _ChangedRegion, author: str) -> dict[int, list[Word]]:
        """Shares a region's new words among the turns that it touches, and makes new turns of the rest."""
        before, after = _words_around_range(self._ours, region.ours)
        their_before, their_after = _words_around_range(self._theirs, region.theirs)
        shares: dict[int, list[Word]] = {word.turn: [] for word in _words_in_range(self._ours, region.ours)}
        latest, limit = before.turn if before else -1, after.turn if after else len(self._turns)
        new, closing = list(_words_in_range(self._theirs, region.theirs)), list[Word]()
        # The start of the paragraph that the region ends in belongs to the same turn as the rest of it.
        openings = [at for at, word in enumerate(new) if word.gap == "\n"]
        if openings and after and their_after and their_after.gap != "\n":
            new, closing = new[: openings[-1]], new[openings[-1] :]
        is_within_turn = latest == limit
        for their_turn, group in groupby(new, key=lambda word: word.turn):
            words = list(group)
            speaker = self._real_speaker(words[0].speaker)
            free = range(latest + 1, limit)
            fitting = [turn for turn in free if self._turns[turn].speaker == speaker]
            fitting += (turn for turn in free if turn in shares)
            goes_on = their_before and their_before.turn == their_turn
            if before and (goes_on or (is_within_turn and speaker == before.speaker)):
                latest = before.turn
            elif after and their_after and their_after.turn == their_turn:
                latest = after.turn
            elif fitting:
                latest = fitting[0]
                if self._turns[latest].speaker != speaker and not region.is_conflict:
                    self._assign_speaker_from(latest, 0, speaker, author)
            else:
                self._add_turn(words, latest, after, _author_of(words) or author)
                continue
            shares.setdefault(latest, []).extend(words)
        if closing:
            shares.setdefault(limit, []).extend(closing)
        return shares

    def _add_turn(self, words: Sequence[Word], latest: int, after: Word | None, author: str) -> None:
        text = self._stand_ins.with_real_names(text_of(words))
        edit = Suggestion(Feature.EDITS, 0, "", text, 1.0, author=author)
        turn = Turn(self._real_speaker(words[0].speaker), (Block("", (edit,)),))
        rejected = Block("", (edit.at(0, State.REJECTED),))
        if any(rejected in own.blocks for own in self._turns[latest + 1 : after.turn if after else None]):
            return
        if after and after.turn == latest:
            number, offset = latest, after.start
        else:
            number, offset = (latest, len(self._shown_turn(latest).text)) if latest >= 0 else (0, 0)
        self._changes[number].added.setdefault(offset, []).append(turn)

    def _take_paragraphs(self) -> None:
        """Takes the paragraph breaks that were put in or taken out between two unchanged words."""
        for index, (at, own) in self._kept.items():
            word, ours = self._theirs[index], self._ours[own]
            is_changed = (word.gap == "\n") != (self._sent[at].gap == "\n") == (ours.gap == "\n")
            if is_changed and self._kept.get(index - 1) == (at - 1, own - 1):
                previous = self._ours[own - 1]
                if previous.turn == ours.turn and word.speaker == self._theirs[index - 1].speaker:
                    item = Rewording(previous.end, ours.start, word.gap, word.author or self._author)
                    self._changes[ours.turn].rewordings.append(item)

    def _take_speakers(self) -> None:
        kept = [
            (self._theirs[index], self._sent[at], self._ours[own]) for index, (at, own) in self._kept.items()
        ]
        fates: defaultdict[str | None, set[str | None]] = defaultdict(set)
        for theirs, sent, _ in kept:
            fates[sent.speaker].add(theirs.speaker)
        for turn, words in groupby(kept, key=lambda triple: triple[2].turn):
            own = speaking = self._turns[turn].speaker
            passages = groupby(words, key=lambda triple: (triple[0].speaker, triple[1].speaker))
            for number, ((new, old), passage) in enumerate(passages):
                theirs, _, ours = next(passage)
                author, wanted = theirs.author or self._author, own if new == old else self._real_speaker(new)
                if wanted != own and own != self._real_speaker(old):
                    self._question_speaker(ours, wanted, author)
                    wanted = own
                if wanted != speaking:
                    is_renamed = fates[old] == {new} and new not in fates
                    self._assign_speaker_from(
                        turn, ours.start if number else 0, wanted, None if is_renamed else author
                    )
                    speaking = wanted

    def _assign_speaker_from(self, turn: int, offset: int, speaker: str | None, author: str | None) -> None:
        changes = self._changes[turn]
        changes.speakers[offset], changes.speaker_check = speaker, author
        self.changed_speakers += speaker != self._turns[turn].speaker

    def _question_speaker(self, word: Word, wanted: str | None, author: str) -> None:
        """The user's speaker stays, with a check, and with a comment that names the other."""
        start, end = self._shown_turn(word.turn).own_range(word.start, word.end)
        comment = Comment(start, end, f"Changed the speaker to {wanted or 'nobody'}.", author)
        if not has_comment(self._turns[word.turn], comment):
            self._changes[word.turn].comments.append(comment)
            self._changes[word.turn].speaker_check = author
            self.speaker_conflicts += 1

    def _turn_with_changes(self, number: int) -> list[Turn]:
        """The turn with its changes. Other speakers' passages and new turns split it."""
        if number not in self._changes:
            return [self._turns[number]]
        changes, shown = self._changes[number], self._shown_turn(number)
        turns = [shown.with_changes(changes.rewordings, changes.comments)]
        for offset in sorted({*changes.speakers, *changes.added}, reverse=True):
            place = 0 if offset == 0 else 1
            if 0 < offset < len(shown.text):
                own = shown.own_range(offset, offset + 1)[0]
                turns[:1] = (
                    halves := halves_of_turn(turns, position_at_offset((0, 0), turns[0].blocks, own))
                )
                if len(halves) == 1:
                    turns[1:1] = changes.added.get(offset, ())
                    continue
            if offset in changes.speakers:
                given = replace(turns[place], speaker=changes.speakers[offset], is_guess=False)
                turns[place] = _with_speaker_check(given, changes.speaker_check)
            turns[place:place] = changes.added.get(offset, ())
        if not changes.speakers:
            turns[0] = _with_speaker_check(turns[0], changes.speaker_check)
        return turns


def _with_speaker_check(turn: Turn, author: str | None) -> Turn:
    if author is None or not turn.blocks[0].text:
        return turn
    first, *rest = (turn := turn.without_speaker_checks()).blocks
    check = Check(0, len(first.text), CheckKind.SPEAKER, CONFLICT_RISK, author=author)
    return replace(turn, blocks=(replace(first, checks=in_reading_order((*first.checks, check))), *rest))


def _group_overlapping(differences: Sequence[_Difference]) -> list[list[_Difference]]:
    """Groups the differences that share a word, or that add words at the same place."""
    clusters: list[list[_Difference]] = []
    reached = -1
    for item in sorted(differences, key=lambda item: (item.sent.start, item.sent.stop)):
        adds_there = clusters and not item.sent and clusters[-1][-1].sent.start == item.sent.start
        if item.sent.start < reached or adds_there:
            clusters[-1].append(item)
        else:
            clusters.append([item])
        reached = max(reached, item.sent.stop)
    return clusters


def _matching_word_indices(stretches: Sequence[Stretch]) -> dict[int, int]:
    return {
        at: other for it in stretches if it.is_same for at, other in zip(it.first, it.second, strict=True)
    }


def _words_in_range(words: Sequence[Word], indices: range) -> Sequence[Word]:
    return words[indices.start : indices.stop]


def _words_around_range(words: Sequence[Word], indices: range) -> tuple[Word | None, Word | None]:
    before = words[indices.start - 1] if indices.start else None
    return before, words[indices.stop] if indices.stop < len(words) else None


def _author_of(words: Iterable[Word]) -> str:
    return ", ".join(dict.fromkeys(word.author for word in words if word.author))


def _count_edits_comments_conflicts(turns: Sequence[Turn]) -> tuple[int, int, int]:
    """How many edits, comments and checks of conflicting words there are."""
    blocks = [block for turn in turns for block in turn.blocks]
    return (
        sum(item.feature is Feature.EDITS for block in blocks for item in block.suggestions),
        len(whole_comments((0, index, block) for index, block in enumerate(blocks))),
        sum(bool(check.author and check.heard) for block in blocks for check in block.checks),
    )
