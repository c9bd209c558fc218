"""Short ways to open a made-up file and to say what came of it."""

import json

import pytest

from engine.errors import StetError
from engine.formats.readers.parts.outcome import ReadAs
from engine.formats.reading import open_bytes
from engine.transcript.blocks import join
from engine.transcript.model import Block
from engine.transcript.view import render


def opened(content):
    """Bytes and text as they are, and any other value as JSON."""
    return open_bytes(_bytes(content), "talk.dat").transcript


def notice(content, **way):
    """What the user is told of it, or nothing."""
    return open_bytes(_bytes(content), "talk.dat", ReadAs(**way)).notice or ""


def reopened(content, **way):
    return turns(open_bytes(_bytes(content), "talk.dat", ReadAs(**way)).transcript)


def _bytes(content):
    if not isinstance(content, bytes | str):
        content = json.dumps(content)
    return content if isinstance(content, bytes) else content.encode()


def spans(transcript):
    return [(turn.speaker, turn.begins, turn.ends, turn.text) for turn in transcript.turns]


def turns(transcript):
    return [(turn.speaker, turn.begins, _with_tracked_changes(turn)) for turn in transcript.turns]


def _with_tracked_changes(turn):
    edits = tuple(item for item in join(turn.blocks).suggestions if item.author)
    return render(Block(turn.text, edits)).text


def words(transcript):
    blocks = (block for turn in transcript.turns for block in turn.blocks)
    return [(block.text[w.start : w.end], w.begins, w.ends) for block in blocks for w in block.words]


def cues(transcript):
    found = []
    for block in (join(turn.blocks) for turn in transcript.turns):
        limits = [*(cue.start for cue in block.cues), None][1:]
        found += [
            (block.text[cue.start : limit].strip(), cue.begins, cue.ends)
            for cue, limit in zip(block.cues, limits, strict=True)
        ]
    return found


def refusal(content):
    """The cause, from a message of one line that names the file."""
    with pytest.raises(StetError) as caught:
        opened(content)
    name, _, cause = str(caught.value).partition(": ")
    assert name == "talk.dat"
    assert len(cause.splitlines()) == 1
    return cause
