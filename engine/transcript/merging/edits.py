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
    """Returns the turns with the colleague's changes of words and paragraph breaks as pending edits."""
    return _EditMaker(turns, comparison).edited_turns()


class _EditMaker:
    def __init__(self, turns: Sequence[Turn], comparison: Comparison) -> None:
        self._turns, self._comparison = list(turns), comparison
        self._current_words, self._returned_words = (
            words_of(turns, comparison.features),
            comparison.returned.words,
        )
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
        old, new = (
            words_in_range(self._current_words, region.current),
            words_in_range(self._returned_words, region.returned),
        )
        if pseudonym_map.with_real_names(text_of(new), region.swaps) == text_of(old):
            return
        before, after = _words_around_range(self._current_words, region.current)
        returned_before, returned_after = _words_around_range(self._returned_words, region.returned)
        author = _joined_author_names(new or filter(None, (returned_before, returned_after)))
        author = author or self._comparison.untracked_author
        for turn, words in self._new_words_by_turn(region, author).items():
            start, end = 0, len(self._shown_turn(turn).text.rstrip())
            text = pseudonym_map.with_real_names(text_of(words), region.swaps)
            if before and before.turn == turn:
                start, text = before.end, words[0].gap + text if words else ""
            if after and after.turn == turn:
                end = after.start
                if words or start:
                    text += returned_after.gap if returned_after else " "
            item = Rewording(start, end, text, _joined_author_names(words) or author, region.is_conflict)
            self._rewordings[turn].append(item)

    def _new_words_by_turn(self, region: ChangedRegion, author: str) -> dict[int, list[Word]]:
        """Returns the region's new words for each existing turn, and adds new turns for any other words."""
        before, after = _words_around_range(self._current_words, region.current)
        returned_before, returned_after = _words_around_range(self._returned_words, region.returned)
        words_by_turn: dict[int, list[Word]] = {
            word.turn: [] for word in words_in_range(self._current_words, region.current)
        }
        latest, limit = before.turn if before else -1, after.turn if after else len(self._turns)
        new, closing = list(words_in_range(self._returned_words, region.returned)), list[Word]()
        # If the region ends in mid-paragraph, that paragraph's first words go to the following turn.
        openings = [at for at, word in enumerate(new) if word.gap == "\n"]
        if openings and after and returned_after and returned_after.gap != "\n":
            new, closing = new[: openings[-1]], new[openings[-1] :]
        is_within_turn = latest == limit
        for returned_turn, group in groupby(new, key=lambda word: word.turn):
            words = list(group)
            speaker = self._comparison.real_speaker_name(words[0].speaker)
            turns_between = range(latest + 1, limit)
            candidate_turns = [turn for turn in turns_between if self._turns[turn].speaker == speaker]
            candidate_turns += (turn for turn in turns_between if turn in words_by_turn)
            continues_previous_turn = returned_before and returned_before.turn == returned_turn
            if before and (continues_previous_turn or (is_within_turn and speaker == before.speaker)):
                latest = before.turn
            elif after and returned_after and returned_after.turn == returned_turn:
                latest = after.turn
            elif candidate_turns:
                turn = self._turns[latest := candidate_turns[0]]
                if turn.speaker != speaker and not region.is_conflict:
                    self._turns[latest] = revise_turn(turn, author, speaker=speaker, is_guess=False)
            else:
                self._add_turn(words, latest, limit, _joined_author_names(words) or author)
                continue
            words_by_turn.setdefault(latest, []).extend(words)
        if closing:
            words_by_turn.setdefault(limit, []).extend(closing)
        return words_by_turn

    def _add_turn(self, words: Sequence[Word], previous: int, following: int, author: str) -> None:
        """Adds a turn after the turn `previous`, unless an earlier merge did and the user rejected it."""
        text = self._comparison.pseudonym_map.with_real_names(text_of(words))
        edit = Suggestion(Feature.EDITS, 0, "", text, 1.0, author=author)
        rejected = Block("", (edit.with_start_and_state(0, State.REJECTED),))
        if not any(rejected in other.blocks for other in self._turns[previous + 1 : following]):
            speaker = self._comparison.real_speaker_name(words[0].speaker)
            self._added_after[previous].append(Turn(speaker, (Block("", (edit,)),)))

    def _merge_paragraph_breaks(self) -> None:
        """Records the paragraph breaks that were added or removed between two unchanged words."""
        for earlier, unchanged in pairwise(self._comparison.unchanged_words):
            if earlier != (unchanged.returned - 1, unchanged.sent - 1, unchanged.current - 1):
                continue
            returned_word = self._returned_words[unchanged.returned]
            previous, current_word = (
                self._current_words[earlier.current],
                self._current_words[unchanged.current],
            )
            was_break = self._comparison.sent.words[unchanged.sent].gap == "\n"
            if previous.turn == current_word.turn and (returned_word.gap == "\n") != was_break == (
                current_word.gap == "\n"
            ):
                author = returned_word.author or self._comparison.untracked_author
                self._rewordings[current_word.turn].append(
                    Rewording(previous.end, current_word.start, returned_word.gap, author)
                )


def _words_around_range(words: Sequence[Word], indices: range) -> tuple[Word | None, Word | None]:
    """Returns the word just before the range and the word just after it, or None where there is none."""
    before = words[indices.start - 1] if indices.start else None
    return before, words[indices.stop] if indices.stop < len(words) else None


def _joined_author_names(words: Iterable[Word]) -> str:
    return ", ".join(dict.fromkeys(word.author for word in words if word.author))
