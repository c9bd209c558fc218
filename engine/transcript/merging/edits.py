"""Turns the words and paragraph breaks that were changed in the returned version into edits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby, pairwise

from engine.transcript.features import Feature
from engine.transcript.merging.comparison import ChangedRegion, Comparison
from engine.transcript.merging.placing import Rewording, ShownTurn
from engine.transcript.merging.versions import Word, text_of, words_in_range, words_of
from engine.transcript.model import Block, Turn
from engine.transcript.revisions import revise_turn
from engine.transcript.suggestion import State, Suggestion


def with_edits(turns: Sequence[Turn], comparison: Comparison) -> list[Turn]:
    return _EditMaker(turns, comparison).edited_turns()


class _EditMaker:
    def __init__(self, turns: Sequence[Turn], comparison: Comparison) -> None:
        self._turns, self._comparison = list(turns), comparison
        self._ours, self._theirs = words_of(turns, comparison.features), comparison.returned.words
        self._shown_turn = cache(lambda number: ShownTurn(self._turns[number], comparison.features))
        self._rewordings: defaultdict[int, list[Rewording]] = defaultdict(list)
        self._added_after: defaultdict[int, list[Turn]] = defaultdict(list)
        """The new turns that follow each turn. Those before the first turn have the key -1."""

    def edited_turns(self) -> list[Turn]:
        for region in self._comparison.regions:
            self._merge_words(region)
        self._merge_paragraph_breaks()
        result = list(self._added_after[-1])
        for number, turn in enumerate(self._turns):
            if rewordings := self._rewordings.get(number):
                turn = ShownTurn(turn, self._comparison.features).with_changes(rewordings, ())
            result += (turn, *self._added_after[number])
        return result

    def _merge_words(self, region: ChangedRegion) -> None:
        """Records a `Rewording` for each turn that the changed region touches."""
        pseudonym_map = self._comparison.pseudonym_map
        old, new = words_in_range(self._ours, region.ours), words_in_range(self._theirs, region.theirs)
        if pseudonym_map.with_real_names(text_of(new), region.swaps) == text_of(old):
            return
        before, after = _words_around_range(self._ours, region.ours)
        their_before, their_after = _words_around_range(self._theirs, region.theirs)
        author = _author_of(new or filter(None, (their_before, their_after)))
        author = author or self._comparison.untracked_author
        for turn, words in self._new_words_by_turn(region, author).items():
            start, end = 0, len(self._shown_turn(turn).text.rstrip())
            text = pseudonym_map.with_real_names(text_of(words), region.swaps)
            if before and before.turn == turn:
                start, text = before.end, words[0].gap + text if words else ""
            if after and after.turn == turn:
                end = after.start
                if words or start:
                    text += their_after.gap if their_after else " "
            item = Rewording(start, end, text, _author_of(words) or author, region.is_conflict)
            self._rewordings[turn].append(item)

    def _new_words_by_turn(self, region: ChangedRegion, author: str) -> dict[int, list[Word]]:
        """Shares a region's new words among the turns that it touches, and makes new turns of the rest."""
        before, after = _words_around_range(self._ours, region.ours)
        their_before, their_after = _words_around_range(self._theirs, region.theirs)
        shares: dict[int, list[Word]] = {word.turn: [] for word in words_in_range(self._ours, region.ours)}
        latest, limit = before.turn if before else -1, after.turn if after else len(self._turns)
        new, closing = list(words_in_range(self._theirs, region.theirs)), list[Word]()
        # If the region ends in mid-paragraph, that paragraph's first words go to the following turn.
        openings = [at for at, word in enumerate(new) if word.gap == "\n"]
        if openings and after and their_after and their_after.gap != "\n":
            new, closing = new[: openings[-1]], new[openings[-1] :]
        is_within_turn = latest == limit
        for their_turn, group in groupby(new, key=lambda word: word.turn):
            words = list(group)
            speaker = self._comparison.real_speaker(words[0].speaker)
            free = range(latest + 1, limit)
            fitting = [turn for turn in free if self._turns[turn].speaker == speaker]
            fitting += (turn for turn in free if turn in shares)
            goes_on = their_before and their_before.turn == their_turn
            if before and (goes_on or (is_within_turn and speaker == before.speaker)):
                latest = before.turn
            elif after and their_after and their_after.turn == their_turn:
                latest = after.turn
            elif fitting:
                turn = self._turns[latest := fitting[0]]
                if turn.speaker != speaker and not region.is_conflict:
                    self._turns[latest] = revise_turn(turn, author, speaker=speaker, is_guess=False)
            else:
                self._add_turn(words, latest, limit, _author_of(words) or author)
                continue
            shares.setdefault(latest, []).extend(words)
        if closing:
            shares.setdefault(limit, []).extend(closing)
        return shares

    def _add_turn(self, words: Sequence[Word], previous: int, following: int, author: str) -> None:
        """Adds a turn after the turn `previous`, unless an earlier merge did and the user rejected it."""
        text = self._comparison.pseudonym_map.with_real_names(text_of(words))
        edit = Suggestion(Feature.EDITS, 0, "", text, 1.0, author=author)
        rejected = Block("", (edit.at(0, State.REJECTED),))
        if not any(rejected in own.blocks for own in self._turns[previous + 1 : following]):
            speaker = self._comparison.real_speaker(words[0].speaker)
            self._added_after[previous].append(Turn(speaker, (Block("", (edit,)),)))

    def _merge_paragraph_breaks(self) -> None:
        """Records the paragraph breaks that were added or removed between two unchanged words."""
        for earlier, kept in pairwise(self._comparison.kept):
            if earlier != (kept.theirs - 1, kept.sent - 1, kept.ours - 1):
                continue
            theirs = self._theirs[kept.theirs]
            previous, ours = self._ours[earlier.ours], self._ours[kept.ours]
            was_break = self._comparison.sent.words[kept.sent].gap == "\n"
            if previous.turn == ours.turn and (theirs.gap == "\n") != was_break == (ours.gap == "\n"):
                author = theirs.author or self._comparison.untracked_author
                self._rewordings[ours.turn].append(Rewording(previous.end, ours.start, theirs.gap, author))


def _words_around_range(words: Sequence[Word], indices: range) -> tuple[Word | None, Word | None]:
    before = words[indices.start - 1] if indices.start else None
    return before, words[indices.stop] if indices.stop < len(words) else None


def _author_of(words: Iterable[Word]) -> str:
    return ", ".join(dict.fromkeys(word.author for word in words if word.author))
