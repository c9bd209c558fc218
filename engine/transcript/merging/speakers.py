"""Merges the returned version's changed speakers, split turns and joined turns, as revisions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from engine.transcript.checks import Check, CheckKind, Revised, Revision, in_reading_order
from engine.transcript.merging.comparison import Comparison, KeptWord
from engine.transcript.merging.notes import has_comment
from engine.transcript.merging.placing import ShownTurn
from engine.transcript.merging.versions import Word, words_of
from engine.transcript.model import Comment, Turn
from engine.transcript.revisions import MERGE_RISK, revise_turn, split_pending, with_revision


def with_speakers(turns: Sequence[Turn], comparison: Comparison) -> list[Turn]:
    return _SpeakerMerge(turns, comparison).revised_turns()


class _SpeakerMerge:
    def __init__(self, turns: Sequence[Turn], comparison: Comparison) -> None:
        self._turns, self._comparison = list(turns), comparison
        self._ours = words_of(turns, comparison.features)
        self._sent, self._theirs = comparison.sent.words, comparison.returned.words
        self._new_names: dict[str | None, str | None] = {}
        """The speakers who were renamed throughout, by their names in the export."""

    def revised_turns(self) -> list[Turn]:
        self._merge_new_names()
        self._merge_splits()
        self._merge_speakers()
        self._merge_joins()
        return self._turns

    def _merge_new_names(self) -> None:
        """Renames a speaker in a single revision if all their words got one new, unused name."""
        labelled: defaultdict[str | None, dict[str | None, KeptWord]] = defaultdict(dict)
        for kept in self._comparison.kept:
            labelled[self._sent[kept.sent].speaker].setdefault(self._theirs[kept.theirs].speaker, kept)
        for sent_name, labels in labelled.items():
            (label, first), *others = labels.items()
            if others or label in labelled or sum(label in it for it in labelled.values()) > 1:
                continue
            old, new = map(self._comparison.real_speaker, (sent_name, label))
            if any(turn.speaker == new for turn in self._turns):
                continue
            self._new_names[sent_name] = label
            numbers = [number for number, turn in enumerate(self._turns) if turn.speaker == old]
            if not numbers:
                self._add_speaker_check(first, new)
                continue
            for number in numbers:
                self._turns[number] = replace(self._turns[number], speaker=new)
            revision, author = Revision(Revised.NAME, old, new), self._comparison.author_above(first.theirs)
            self._turns[numbers[0]] = with_revision(self._turns[numbers[0]], revision, author)

    def _has_other_speaker(self, kept: KeptWord) -> bool:
        sent_name = self._sent[kept.sent].speaker
        return self._theirs[kept.theirs].speaker != self._new_names.get(sent_name, sent_name)

    def _merge_splits(self) -> None:
        # Split from the end backwards, so that the positions of earlier words stay valid.
        for earlier, kept in reversed(list(pairwise(self._comparison.kept))):
            if self._ours[earlier.ours].turn == self._ours[kept.ours].turn and self._is_split(earlier, kept):
                opening = kept.theirs
                while self._theirs[opening - 1].turn == self._theirs[kept.theirs].turn:
                    opening -= 1
                index = min(max(self._comparison.own_index(opening), earlier.ours + 1), kept.ours)
                self._split_before(self._ours[index], self._comparison.author_above(opening))
        self._ours = words_of(self._turns, self._comparison.features)

    def _is_split(self, earlier: KeptWord, kept: KeptWord) -> bool:
        """Whether the colleague started a new turn between two unchanged words."""
        theirs = self._theirs[earlier.theirs : kept.theirs + 1]
        if theirs[0].turn == theirs[-1].turn:
            return False
        sent = self._sent[earlier.sent : kept.sent + 1]
        # The export itself may begin a turn here: the table layout has a new row at each timestamp.
        has_more_speakers = len({word.speaker for word in theirs}) > len({word.speaker for word in sent})
        has_heading = any(earlier.theirs < at <= kept.theirs for at, _ in self._comparison.returned.headings)
        had_heading = any(earlier.sent < at <= kept.sent for at, _ in self._comparison.sent.headings)
        return sent[0].turn == sent[-1].turn or has_more_speakers or has_heading > had_heading

    def _split_before(self, word: Word, author: str) -> None:
        """Splits the turn before the word or, if that is inside a suggested replacement, just after that."""
        turn, features = self._turns[word.turn], self._comparison.features
        shown, words = ShownTurn(turn, features), words_of([turn], features)
        for first in (it for it in words if it.start >= word.start):
            halves = split_pending(turn, shown.source_range(first.start, first.end)[0], author)
            later = words_of(halves, features)
            if [it.text for it in later] == [it.text for it in words] and later[words.index(first)].turn:
                self._turns[word.turn : word.turn + 1] = halves
                return

    def _merge_speakers(self) -> None:
        for number, group in groupby(self._comparison.kept, key=lambda kept: self._ours[kept.ours].turn):
            turn, words = self._turns[number], list(group)
            changed = [kept for kept in words if self._has_other_speaker(kept)]
            if not changed:
                continue
            sent_name, label = self._sent[changed[0].sent].speaker, self._theirs[changed[0].theirs].speaker
            wanted = self._comparison.real_speaker(label)
            if wanted == turn.speaker:
                continue
            is_as_sent = turn.speaker == self._comparison.real_speaker(sent_name)
            if is_as_sent and changed[0] == words[0]:
                author = self._comparison.author_above(changed[0].theirs)
                self._turns[number] = revise_turn(turn, author, speaker=wanted, is_guess=False)
            else:
                self._add_speaker_check(changed[0], wanted)

    def _merge_joins(self) -> None:
        for earlier, kept in pairwise(self._comparison.kept):
            theirs, number = self._theirs[earlier.theirs : kept.theirs + 1], self._ours[kept.ours].turn
            is_joined = theirs[0].turn == theirs[-1].turn
            was_apart = self._sent[earlier.sent].turn != self._sent[kept.sent].turn
            if is_joined and was_apart and self._ours[earlier.ours].turn == number - 1:
                previous, turn = self._turns[number - 1 : number + 1]
                if previous.speaker == turn.speaker:
                    joint = "\n" if any(word.gap == "\n" for word in theirs[1:]) else " "
                    author = theirs[-1].author or self._comparison.untracked_author
                    self._turns[number] = revise_turn(turn, author, joint=joint)

    def _add_speaker_check(self, kept: KeptWord, wanted: str | None) -> None:
        """Keeps the user's speaker, and adds a check and a comment that names the colleague's choice."""
        word, author = self._ours[kept.ours], self._comparison.author_above(kept.theirs)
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
