"""Merges the returned version's changed speakers, split turns and joined turns, as revisions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from engine.transcript.checks import Check, CheckKind, Revised, Revision, in_reading_order
from engine.transcript.merging.comparison import Comparison, UnchangedWord
from engine.transcript.merging.notes import has_comment
from engine.transcript.merging.placing import ShownTurn
from engine.transcript.merging.versions import Word, words_of
from engine.transcript.model import Comment, Turn
from engine.transcript.revisions import MERGE_RISK, revise_turn, split_turn_as_revision, with_revision


def with_speakers(turns: Sequence[Turn], comparison: Comparison) -> list[Turn]:
    """Returns the turns with the colleague's speaker changes, splits and joins as pending revisions."""
    return _SpeakerMerge(turns, comparison).revised_turns()


class _SpeakerMerge:
    def __init__(self, turns: Sequence[Turn], comparison: Comparison) -> None:
        self._turns, self._comparison = list(turns), comparison
        self._current_words = words_of(turns, comparison.features)
        self._sent_words, self._returned_words = comparison.sent.words, comparison.returned.words
        self._new_names: dict[str | None, str | None] = {}
        """The speakers who were renamed throughout, by their names in the export."""

    def revised_turns(self) -> list[Turn]:
        self._merge_renamed_speakers()
        self._merge_splits()
        self._merge_reassigned_turns()
        self._merge_joins()
        return self._turns

    def _merge_renamed_speakers(self) -> None:
        """Finds the speakers whose words all got one new, unused name, and renames each in one revision."""
        labelled: defaultdict[str | None, dict[str | None, UnchangedWord]] = defaultdict(dict)
        for unchanged in self._comparison.unchanged_words:
            labelled[self._sent_words[unchanged.sent].speaker].setdefault(
                self._returned_words[unchanged.returned].speaker, unchanged
            )
        for sent_name, labels in labelled.items():
            (label, first), *others = labels.items()
            if others or label in labelled or sum(label in it for it in labelled.values()) > 1:
                continue
            old, new = map(self._comparison.real_speaker_name, (sent_name, label))
            if any(turn.speaker == new for turn in self._turns):
                continue
            self._new_names[sent_name] = label
            numbers = [number for number, turn in enumerate(self._turns) if turn.speaker == old]
            if not numbers:
                self._add_speaker_check(first, new)
                continue
            for number in numbers:
                self._turns[number] = replace(self._turns[number], speaker=new)
            revision, author = (
                Revision(Revised.NAME, old, new),
                self._comparison.author_of_change_above(first.returned),
            )
            self._turns[numbers[0]] = with_revision(self._turns[numbers[0]], revision, author)

    def _colleague_changed_speaker(self, unchanged: UnchangedWord) -> bool:
        sent_name = self._sent_words[unchanged.sent].speaker
        return self._returned_words[unchanged.returned].speaker != self._new_names.get(sent_name, sent_name)

    def _merge_splits(self) -> None:
        # Split from the end backwards, so that the positions of earlier words stay valid.
        for earlier, unchanged in reversed(list(pairwise(self._comparison.unchanged_words))):
            if self._current_words[earlier.current].turn == self._current_words[
                unchanged.current
            ].turn and self._is_split(earlier, unchanged):
                opening = unchanged.returned
                while self._returned_words[opening - 1].turn == self._returned_words[unchanged.returned].turn:
                    opening -= 1
                index = min(
                    max(self._comparison.transcript_index(opening), earlier.current + 1), unchanged.current
                )
                self._split_before(
                    self._current_words[index], self._comparison.author_of_change_above(opening)
                )
        self._current_words = words_of(self._turns, self._comparison.features)

    def _is_split(self, earlier: UnchangedWord, unchanged: UnchangedWord) -> bool:
        """Whether the colleague started a new turn between two unchanged words."""
        returned_words = self._returned_words[earlier.returned : unchanged.returned + 1]
        if returned_words[0].turn == returned_words[-1].turn:
            return False
        sent = self._sent_words[earlier.sent : unchanged.sent + 1]
        # The export itself may begin a turn here: the table layout has a new row at each timestamp.
        has_more_speakers = len({word.speaker for word in returned_words}) > len(
            {word.speaker for word in sent}
        )
        has_heading = any(
            earlier.returned < at <= unchanged.returned for at, _ in self._comparison.returned.headings
        )
        had_heading = any(earlier.sent < at <= unchanged.sent for at, _ in self._comparison.sent.headings)
        return sent[0].turn == sent[-1].turn or has_more_speakers or has_heading > had_heading

    def _split_before(self, word: Word, author: str) -> None:
        """Splits the turn before `word`. If a suggested replacement spans that point, it splits after it."""
        turn, features = self._turns[word.turn], self._comparison.features
        shown, words = ShownTurn(turn, features), words_of([turn], features)
        for first in (it for it in words if it.start >= word.start):
            halves = split_turn_as_revision(turn, shown.source_range(first.start, first.end)[0], author)
            later = words_of(halves, features)
            if [it.text for it in later] == [it.text for it in words] and later[words.index(first)].turn:
                self._turns[word.turn : word.turn + 1] = halves
                return

    def _merge_reassigned_turns(self) -> None:
        for number, group in groupby(
            self._comparison.unchanged_words,
            key=lambda unchanged: self._current_words[unchanged.current].turn,
        ):
            turn, words = self._turns[number], list(group)
            changed = [unchanged for unchanged in words if self._colleague_changed_speaker(unchanged)]
            if not changed:
                continue
            sent_name, label = (
                self._sent_words[changed[0].sent].speaker,
                self._returned_words[changed[0].returned].speaker,
            )
            wanted = self._comparison.real_speaker_name(label)
            if wanted == turn.speaker:
                continue
            user_kept_speaker = turn.speaker == self._comparison.real_speaker_name(sent_name)
            if user_kept_speaker and changed[0] == words[0]:
                author = self._comparison.author_of_change_above(changed[0].returned)
                self._turns[number] = revise_turn(turn, author, speaker=wanted, is_guess=False)
            else:
                self._add_speaker_check(changed[0], wanted)

    def _merge_joins(self) -> None:
        for earlier, unchanged in pairwise(self._comparison.unchanged_words):
            returned_words, number = (
                self._returned_words[earlier.returned : unchanged.returned + 1],
                self._current_words[unchanged.current].turn,
            )
            is_joined = returned_words[0].turn == returned_words[-1].turn
            was_apart = self._sent_words[earlier.sent].turn != self._sent_words[unchanged.sent].turn
            if is_joined and was_apart and self._current_words[earlier.current].turn == number - 1:
                previous, turn = self._turns[number - 1 : number + 1]
                if previous.speaker == turn.speaker:
                    joint = "\n" if any(word.gap == "\n" for word in returned_words[1:]) else " "
                    author = returned_words[-1].author or self._comparison.untracked_author
                    self._turns[number] = revise_turn(turn, author, joint=joint)

    def _add_speaker_check(self, unchanged: UnchangedWord, wanted: str | None) -> None:
        """Keeps the user's speaker, and adds a check and a comment that names the colleague's choice."""
        word, author = (
            self._current_words[unchanged.current],
            self._comparison.author_of_change_above(unchanged.returned),
        )
        turn = self._turns[word.turn]
        shown = ShownTurn(turn, self._comparison.features)
        text = f"Changed the speaker to {wanted or 'nobody'}."
        comment = Comment(*shown.source_range(word.start, word.end), text, author)
        if has_comment(turn, comment):
            return
        first, *rest = shown.with_changes((), [comment]).without_speaker_checks().blocks
        if first.text:
            check = Check(0, len(first.text), CheckKind.SPEAKER, MERGE_RISK, author=author)
            first = replace(first, checks=in_reading_order((*first.checks, check)))
        self._turns[word.turn] = replace(turn, blocks=(first, *rest))
