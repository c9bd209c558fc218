"""Replaces real names with their pseudonyms throughout a transcript.

The names are replaced in each block's stored text, before any writer sees it. So no format can leak a name,
even in a tracked deletion, a timed word or a suggestion's original text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from engine.names.matching import NameMatcher, join_adjacent_mentions
from engine.names.mentions import SpeakerRun, speaker_runs
from engine.transcript.blocks import cut_long_block, join, split_block
from engine.transcript.checks import CheckKind
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.model import Block, Comment, NameDecision, TimedWord, Transcript, Turn
from engine.transcript.stories import is_removed_murmur
from engine.transcript.suggestion import State, Suggestion
from engine.transcript.view import is_emptied, render

_TRAILING = re.compile(r"(?:['’][sS])?[^\w\s]*\s*")

_REMOVED_TURN = Block("um", (Suggestion(Feature.DISFLUENCIES, 0, "um", "", 1.0, State.ACCEPTED),))
"""A placeholder for a turn that the export leaves out. Its text is fully removed, so the window hides it."""
_REMOVED_BACKCHANNEL = Block("mm", (Suggestion(Feature.BACKCHANNELS, 0, "mm", "", 1.0, State.ACCEPTED),))
"""Like `_REMOVED_TURN`, but the window also joins the turns on either side."""
_ANONYMOUS_AUTHOR = "Reviewer"
"""Replaces the author of every edit and comment, since the author could be the person interviewed."""


class _NameReplacement(NamedTuple):
    start: int
    end: int
    pseudonym: str


def pseudonymise(
    transcript: Transcript, names: NameMatcher, features: Set[Feature] = ALL_FEATURES
) -> Transcript:
    """Returns the transcript with pseudonyms in its speech, speakers, comments, headings and title.

    Each pseudonym in the result is marked as a kept name, so that it can be highlighted and is not replaced
    again.
    """
    turns: list[Turn] = []
    for run in speaker_runs(transcript):
        speaker = run.turns[0].speaker and names.replace_in_speaker_label(run.turns[0].speaker)
        for turn, block, swaps in zip(
            run.turns, run.blocks, _replacements_by_turn(run, names, features), strict=True
        ):
            headings = tuple(replace(item, text=names.replace_in_title(item.text)) for item in turn.headings)
            blocks = cut_long_block(_BlockRewriter(block, swaps).rewritten_block(names))
            turns.append(replace(turn, speaker=speaker, blocks=blocks, headings=headings))
    title = transcript.title and names.replace_in_title(transcript.title)
    speakers = tuple(map(names.replace_in_speaker_label, transcript.speakers))
    return replace(transcript, turns=tuple(turns), title=title, speakers=speakers)


def _replacements_by_turn(
    run: SpeakerRun, names: NameMatcher, features: Set[Feature]
) -> list[list[_NameReplacement]]:
    """Returns a list of non-overlapping replacements for each turn.

    If a name spans several turns, the pseudonym goes in the first, and the rest of the name is deleted.
    """
    by_turn: list[list[_NameReplacement]] = [[] for _ in run.turns]
    done = 0
    for mention in join_adjacent_mentions(run.whole.text, run.mentions(names, features)):
        if (pseudonym := mention.pseudonym) is not None:
            for index, start, end in run.split_span_by_turn(max(mention.start, done), mention.end):
                by_turn[index].append(_NameReplacement(start, end, pseudonym))
                pseudonym = ""
            done = mention.end
    return by_turn


class _BlockRewriter:
    """Replaces the names in a block's text, and maps the block's old offsets to the new text."""

    def __init__(self, block: Block, mentions: Sequence[_NameReplacement]) -> None:
        self._old, self._replacements = block, mentions
        self._shifts = [0, *accumulate(len(item.pseudonym) - (item.end - item.start) for item in mentions)]
        parts: list[str] = []
        done = 0
        for mention in mentions:
            parts += (block.text[done : mention.start], mention.pseudonym)
            done = mention.end
        self._text = "".join(parts) + block.text[done:]

    def rewritten_block(self, names: NameMatcher) -> Block:
        old = self._old
        comments = tuple(
            Comment(
                self._new_start(item.start),
                self._new_end(item.end),
                names.replace(item.text),
                item.author and _ANONYMOUS_AUTHOR,
            )
            for item in old.comments
        )
        suggestions = tuple(sorted(self._remapped_suggestions(names), key=lambda item: item.order))
        if not self._replacements:
            # Clear `heard`, the recogniser's alternative for a misheard word, because it may be a real name.
            # Drop revisions and proposed names too, since they hold the real names of speakers.
            checks = tuple(
                replace(it, heard=it.heard and "", author=None)
                for it in old.checks
                if not (it.revision or it.proposed_name)
            )
            return replace(old, suggestions=suggestions, comments=comments, checks=checks, names=())
        cues = tuple(replace(cue, start=self._new_cue_start(cue.start)) for cue in old.cues)
        pseudonyms = tuple(
            NameDecision(start := item.start + shift, start + len(item.pseudonym), item.pseudonym, None)
            for item, shift in zip(self._replacements, self._shifts, strict=False)
            if item.pseudonym
        )
        speech_checks = tuple(
            replace(item, start=(place := self._new_start(item.start)), end=place, heard="")
            for item in old.checks
            if item.kind is CheckKind.SPEECH
        )
        return Block(
            self._text, suggestions, self._remapped_words(), cues, comments, speech_checks, pseudonyms
        )

    def _locate_among_replacements(self, offset: int) -> tuple[int, _NameReplacement | None]:
        """Returns the number of replacements that end by `offset`, and the one that contains it, or None."""
        index = bisect_right(self._replacements, offset, key=lambda mention: mention.end)
        inside = index < len(self._replacements) and self._replacements[index].start < offset
        return index, self._replacements[index] if inside else None

    def _new_start(self, offset: int) -> int:
        """Maps an offset to the new text. An offset inside a name moves to the start of its pseudonym."""
        index, mention = self._locate_among_replacements(offset)
        return (mention.start if mention else offset) + self._shifts[index]

    def _new_end(self, offset: int) -> int:
        """Maps an offset to the new text. An offset inside a name moves to the end of its pseudonym."""
        _, mention = self._locate_among_replacements(offset)
        return self._new_start(offset) + (len(mention.pseudonym) if mention else 0)

    def _new_cue_start(self, offset: int) -> int:
        """Maps a cue's start to the new text. A start within a name moves past the pseudonym and any "'s"."""
        start = self._new_end(offset)
        trailing = self._locate_among_replacements(offset)[1] and _TRAILING.match(self._text, start)
        return trailing.end() if trailing else start

    def _remapped_suggestions(self, names: NameMatcher) -> Iterator[Suggestion]:
        """Yields the suggestions at their new offsets, pseudonymised. Those that split a name are dropped."""
        for item in self._old.suggestions:
            (first, cut_start), (last, cut_end) = (
                self._locate_among_replacements(item.start),
                self._locate_among_replacements(item.end),
            )
            if item.feature is Feature.EDITS:
                yield self._pseudonymised_edit(item, names)
                continue
            if cut_start or cut_end:
                continue
            start, end = self._new_start(item.start), self._new_start(item.end)
            if first == last and item.feature.rewords:
                # Pseudonymise the proposed text too, because a project saves even rejected suggestions.
                yield replace(item, start=start, proposed=names.replace_in_title(item.proposed))
            elif first == last:
                yield item.with_start_and_state(start, item.state)
            elif item.feature.rewords and item.original in item.proposed and start < end:
                # The suggestion adds words beside a name. Keep it, unless the pseudonym already includes
                # those words.
                original = self._text[start:end]
                proposed = original.join(map(names.replace_in_title, item.proposed.split(item.original)))
                if original != names.replace_in_title(item.proposed):
                    yield replace(item, start=start, original=original, proposed=proposed)
            elif item.is_removal and start < end:
                yield replace(item, start=start, original=self._text[start:end])

    def _pseudonymised_edit(self, item: Suggestion, names: NameMatcher) -> Suggestion:
        """Returns the edit with pseudonyms in its old and new text, widened to cover whole names."""
        text, (_, first), (_, last) = (
            self._old.text,
            self._locate_among_replacements(item.start),
            self._locate_among_replacements(item.end),
        )
        low, high = first.start if first else item.start, last.end if last else item.end
        proposed = text[low : item.start] + item.proposed + text[item.end : high]
        for decision in self._old.names:
            if decision.stand_in is not None and decision.start < high and low < decision.end:
                for name in (decision.name, *decision.name.split()):
                    pseudonym = decision.stand_in.replace("\\", r"\\")
                    proposed = re.sub(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", pseudonym, proposed)
        start, end = self._new_start(low), self._new_start(high)
        original, author = self._text[start:end], item.author and _ANONYMOUS_AUTHOR
        return replace(
            item, start=start, original=original, proposed=names.replace_in_title(proposed), author=author
        )

    def _remapped_words(self) -> tuple[TimedWord, ...]:
        """Returns the timed words at their new offsets. The words of a replaced name merge into one."""
        words: list[TimedWord] = []
        for word in self._old.words:
            start, end = self._new_start(word.start), self._new_end(word.end)
            if words and start < words[-1].end:
                words[-1] = replace(words[-1], end=end, ends=word.ends)
            elif start < end:
                words.append(replace(word, start=start, end=end))
        return tuple(words)


def as_exported(transcript: Transcript, names: NameMatcher, features: Set[Feature]) -> Transcript:
    """Returns a preview of the pseudonymised export, with the same turns and blocks as `transcript`.

    Each block's `names` marks where its pseudonyms are.
    """
    # Put an empty comment at the start of each block, to track where that start moves to.
    edge = (Comment(0, 0, ""),)
    turns = (
        replace(turn, blocks=tuple(replace(block, comments=edge) for block in turn.blocks))
        for turn in transcript.turns
    )
    result = pseudonymise(replace(transcript, turns=tuple(turns)), names, features)
    return replace(result, turns=tuple(_with_suggestions_applied(turn, features) for turn in result.turns))


def _with_suggestions_applied(turn: Turn, features: Set[Feature]) -> Turn:
    whole = join(turn.blocks)
    if is_emptied(whole, features):
        is_murmur = is_removed_murmur(replace(turn, blocks=(replace(whole, comments=()),)), features)
        return replace(
            turn, blocks=(_REMOVED_BACKCHANNEL if is_murmur else _REMOVED_TURN,) * len(whole.comments)
        )
    view = render(whole, features)
    place = view.view_offset
    shown = Block(
        view.text,
        words=tuple(replace(word, start=place(word.start), end=place(word.end)) for word in whole.words),
        cues=tuple(replace(cue, start=place(cue.start)) for cue in whole.cues),
        names=tuple(
            replace(item, start=place(item.start), end=place(item.end - 1) + 1)
            for item in whole.names
            if place(item.start) < place(item.end)
        ),
    )
    return replace(turn, blocks=split_block(shown, [place(comment.start) for comment in whole.comments[1:]]))
