"""The parts of a user's work that an export leaves out."""

from enum import StrEnum

from engine.formats.options import ExportOptions
from engine.formats.projects.project import PROJECT_EXTENSION
from engine.formats.writing import FORMATS
from engine.transcript.model import Transcript
from engine.transcript.suggestion import State
from engine.transcript.view import shown_text


class Omission(StrEnum):
    """Each value fits the sentence "The export lacks …"."""

    NAMES = "the real names"
    NAME_DECISIONS = "the decisions on single uses of names"
    COMMENTS = "the comments"
    TIMES = "the times"
    WORD_TIMES = "the word times"
    PARAGRAPHS = "the paragraphs"
    SPEAKERS = "the speakers who have no turn yet"
    REVIEW = "which suggestions are still to review"


def omissions(
    transcript: Transcript, extension: str, options: ExportOptions, *, has_input: bool, hides_names: bool
) -> frozenset[Omission]:
    """With `has_input`, the times of turns and cues are safe in the file that they were read from."""
    if extension == PROJECT_EXTENSION:
        return frozenset([Omission.NAMES] if hides_names else [])
    kind, turns = FORMATS[extension], transcript.turns
    blocks = [block for turn in turns for block in turn.blocks]
    suggestions = [item for block in blocks for item in block.suggestions]
    # Restore would make untouched suggestions again, so only a review that is half done counts as work.
    is_half_reviewed = any(item.state is not State.PENDING for item in suggestions) and any(
        item.state is State.PENDING and item.feature in options.features for item in suggestions
    )
    keeps_pending = extension == ".json" or (extension == ".docx" and options.track_changes)
    drops_times = kind.heads_turns and not options.times
    lacks = {
        Omission.NAMES: hides_names,
        Omission.NAME_DECISIONS: any(block.names for block in blocks),
        Omission.COMMENTS: extension != ".docx" and any(block.comments for block in blocks),
        Omission.TIMES: drops_times and not has_input and any(turn.begins is not None for turn in turns),
        Omission.WORD_TIMES: extension != ".json" and any(block.words for block in blocks),
        Omission.PARAGRAPHS: kind.needs_times
        and any("\n" in shown_text(block, options.features) for block in blocks),
        Omission.SPEAKERS: not {turn.speaker for turn in turns}.issuperset(transcript.speakers),
        Omission.REVIEW: is_half_reviewed and not keeps_pending,
    }
    return frozenset(omission for omission, applies in lacks.items() if applies)
