"""Made-up transcripts with suggestions on them, for the tests of exports and projects."""

import re
import subprocess
import zipfile
from dataclasses import replace
from io import BytesIO
from json import loads

from hypothesis import strategies as st

from engine.formats.options import DEFAULT_OPTIONS, ExportOptions
from engine.formats.projects.project import Project
from engine.names.gate import Gate
from engine.transcript.blocks import split_block
from engine.transcript.features import Feature
from engine.transcript.model import Block, Comment, Cue, TimedWord, Transcript, Turn
from engine.transcript.suggestion import MARK_FEATURES, State, Suggestion

_CHANGE = re.compile(r"\{(!?)([^{}>]*)>([^{}]*)\}")
_FEATURES = {**MARK_FEATURES, " ": Feature.SPACES, "\n": Feature.PARAGRAPHS, "'": Feature.APOSTROPHES}


def marked(markup, **anchors):
    """A block from `{i>I}t rained{>.}`: braces hold an original and its proposal. `{!...}` is accepted."""
    suggestions = []
    for match in _CHANGE.finditer(markup):
        accepted, original, proposed = match.groups()
        feature = _FEATURES.get(proposed or original, Feature.CAPITALS if proposed else Feature.DISFLUENCIES)
        start = len(_CHANGE.sub(r"\2", markup[: match.start()]))
        state = State.ACCEPTED if accepted else State.PENDING
        suggestions.append(Suggestion(feature, start, original, proposed, 0.9, state))
    return Block(_CHANGE.sub(r"\2", markup), tuple(suggestions), **anchors)


def timed(block, begins=0.0, pace=0.5):
    """The block with a word every `pace` seconds."""
    words = (
        TimedWord(*word.span(), begins + index * pace, begins + (index + 1) * pace)
        for index, word in enumerate(re.finditer(r"\S+", block.text))
    )
    return replace(block, words=tuple(words))


def said(markup, speaker=None, **anchors):
    return Transcript((Turn(speaker, (marked(markup, **anchors),)),))


def exported(transcript, extension, **options):
    return export_bytes(transcript, extension, **options).decode()


def export_bytes(transcript, extension, pseudonyms=None, **options):
    project = Project(transcript, transcript)
    return Gate(pseudonyms).build_for_stdout(project, extension, ExportOptions(**options), "a test").data


def everything_in(data):
    """All the text of a file, or of every part of a Word or Excel file with and without its tags."""
    if not data.startswith(b"PK"):
        return data.decode()
    with zipfile.ZipFile(BytesIO(data)) as package:
        xml = "\n".join(package.read(name).decode() for name in package.namelist())
    return xml + re.sub(r"<[^>]*>", "", xml)


def pandoc(data, *arguments, reader="docx"):
    """The paragraphs that pandoc finds, as plain text. Anything but words and spaces fails the test."""
    done = subprocess.run(
        ["pandoc", "-f", reader, "-t", "json", *arguments], input=data, capture_output=True, check=True
    )
    gaps = {"Space": " ", "SoftBreak": " "}
    paragraphs = []
    for block in loads(done.stdout)["blocks"]:
        assert block["t"] == "Para"
        assert {item["t"] for item in block["c"]} <= {"Str", *gaps}
        paragraphs.append("".join(gaps.get(item["t"]) or item["c"] for item in block["c"]))
    return paragraphs


INTERVIEW = Transcript(
    (
        Turn("Ines Varga", (marked("{w>W}hen did you move{>?}", cues=(Cue(0, 4.0, 6.5),)),), 4.0, 6.5),
        Turn(
            "Tom",
            (
                marked(
                    "{um >}{!i>I}n spring{!>.}{ >\n}{i>I}t rained{>.}",
                    cues=(Cue(0, 4530.25, 4532.0), Cue(13, 4532.0, 4534.0)),
                    comments=(Comment(6, 12, "Which year?"),),
                ),
            ),
            4530.25,
            4534.0,
        ),
    ),
    "Moving house",
)


@st.composite
def reviewed(draw, vocabulary=("we", "left", "café", "<b>", "a&b", "🙂", "17")):
    """A turn as a Restore and a part-done review leave it, timed, and cut into blocks between words."""
    text, suggestions, words, edges = "", [], [], []

    def perhaps(feature, start, original, proposed):
        if draw(st.booleans()):
            state, confidence = draw(st.sampled_from(State)), draw(st.floats(0, 1))
            suggestions.append(Suggestion(feature, start, original, proposed, confidence, state))

    for index, word in enumerate(draw(st.lists(st.sampled_from(vocabulary), min_size=1, max_size=8))):
        start, end = len(text), len(text) + len(word)
        text += word + " "
        words.append(TimedWord(start, end, index / 2, index / 2 + 0.25))
        if draw(st.booleans()):
            perhaps(Feature.DISFLUENCIES, start, word + " ", "")
        if word[0].islower():
            perhaps(Feature.CAPITALS, start, word[0], word[0].upper())
        mark = draw(st.sampled_from(",.?"))
        perhaps(MARK_FEATURES[mark], end, "", mark)
        if mark == ".":
            perhaps(Feature.PARAGRAPHS, end, " ", "\n")
        if draw(st.booleans()):
            edges.append(len(text))
    block = Block(text + "today", tuple(sorted(suggestions, key=lambda item: item.order)), tuple(words))
    return Turn(None, split_block(block, edges))


def write(transcript, path, options=DEFAULT_OPTIONS, pseudonyms=None):
    Gate(pseudonyms).export(Project(transcript, transcript), path, options)
