"""Restoring small texts with the shipped weights."""

from functools import cache

from engine.models.hub import download
from engine.restore.request import Request
from engine.transcript.blocks import join, make_turn
from engine.transcript.model import MarksBy, Transcript
from engine.transcript.view import render
from engine.workflow.loading import load_engine

TALK = (
    "Good morning, everyone. Thank you for coming. Last year, we moved the library to a new building in "
    "London. It was a lot of work, but it was worth it. Why did we do it? The old roof was leaking, and we "
    "didn't have the money to mend it. I think you'll like the new place. If you have any questions, please "
    "ask Mary."
)


def bare(text):
    return "".join(sign for sign in text.lower() if sign not in ",.?")


@cache
def engine(name="gru", language=""):
    return load_engine(name, "cpu", language=language, find_model_folder=download)


def as_transcript(given):
    return Transcript((make_turn(given),)) if isinstance(given, str) else given


def restore(given, name="gru", **request):
    return engine(name).restore(as_transcript(given), Request(**request))


def text_of(transcript):
    return "|".join(render(join(turn.blocks)).text for turn in transcript.turns)


def restored(given, name="gru", **request):
    return text_of(restore(given, name, **request))


def suggestions_of(transcript):
    return [item for turn in transcript.turns for item in join(turn.blocks).suggestions]


def warnings_for(given, pipeline=None):
    batches = (pipeline or engine()).run(as_transcript(given), Request())
    return [warning for batch in batches for warning in batch.warnings]


def said(*texts, marks_by=MarksBy.AUTO):
    turns = (make_turn(text, ("Ana", "Ben")[number % 2]) for number, text in enumerate(texts))
    return Transcript(tuple(turns), marks_by=marks_by, language="en")
