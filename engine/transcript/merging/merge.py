"""A three-way merge of what was sent, what came back, and the transcript as it is now.

What only the other person changed becomes an edit or a revision. What only the user changed stays. Words that
both changed stay too, and get a check that offers the other person's wording.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.errors import counted
from engine.transcript.checks import Revised, Revision
from engine.transcript.editing.comments import whole_comments
from engine.transcript.features import Feature
from engine.transcript.merging.comparison import Comparison
from engine.transcript.merging.edits import with_edits
from engine.transcript.merging.notes import with_comments, with_revised_headings
from engine.transcript.merging.speakers import with_speakers
from engine.transcript.model import Transcript
from engine.transcript.revisions import with_revision

_CONFLICT = "conflict"
_NOUNS = "edit", "comment", "heading", "changed speaker", "split turn", "joined turn", "new title"


@dataclass(frozen=True)
class Merged:
    transcript: Transcript
    counts: Counter[str]
    """The number of merged changes of each kind."""

    @property
    def summary(self) -> str:
        parts = [counted(self.counts[noun], noun) for noun in _NOUNS if self.counts[noun]]
        if conflicts := self.counts[_CONFLICT]:
            parts.append(f"{counted(conflicts, 'check')} where you both changed the same thing")
        return ", ".join(parts) or "no changes that the transcript lacks"


def merge(transcript: Transcript, comparison: Comparison) -> Merged:
    """Merges the colleague's speakers, words, headings, comments and title into the transcript."""
    turns = with_edits(with_speakers(transcript.turns, comparison), comparison)
    turns = with_revised_headings(turns, comparison)
    turns = with_comments(
        turns, comparison.features, comparison.sent, comparison.returned, comparison.pseudonym_map
    )
    merged = _with_revised_title(replace(transcript, turns=tuple(turns)), comparison)
    return Merged(merged, Counter(_kinds_of_changes(merged)) - Counter(_kinds_of_changes(transcript)))


def _with_revised_title(transcript: Transcript, comparison: Comparison) -> Transcript:
    sent, returned = comparison.sent, comparison.returned
    title = comparison.pseudonym_map.with_real_names(returned.title) or None
    if not (sent.title and transcript.turns) or returned.title == sent.title or title == transcript.title:
        return transcript
    first, *rest = transcript.turns
    author = returned.title_author or comparison.untracked_author
    first = with_revision(first, Revision(Revised.TITLE, transcript.title, title), author)
    return replace(transcript, turns=(first, *rest), title=title)


def _kinds_of_changes(transcript: Transcript) -> Iterator[str]:
    """Yields the kind of each edit, comment, revision and conflict in the transcript, for counting."""
    blocks = [block for turn in transcript.turns for block in turn.blocks]
    yield from ("comment" for _ in whole_comments((0, index, block) for index, block in enumerate(blocks)))
    for block in blocks:
        yield from ("edit" for item in block.suggestions if item.feature is Feature.EDITS)
        for check in block.checks:
            if check.revision:
                yield from _kinds_in_revision(check.revision)
            elif check.author:
                yield _CONFLICT


def _kinds_in_revision(revision: Revision) -> Iterator[str]:
    old, new = set(revision.old_headings), set(revision.new_headings)
    yield from ["heading"] * max(len(old - new), len(new - old))
    if revision.subject is Revised.TITLE:
        yield "new title"
    elif revision.joint:
        yield "joined turn"
    elif revision.old != revision.new:
        yield "changed speaker"
    elif revision.is_split and old == new:
        yield "split turn"
