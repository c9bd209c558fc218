"""Every export shows a story as one turn once the murmur in it is removed."""

import json
from dataclasses import replace

import pytest

from engine.formats.options import ExportOptions, Layout
from engine.formats.projects.project import Project
from engine.formats.readers.documents.word_review import ReviewedWordFile
from engine.formats.readers.parts.office import OfficePackage
from engine.formats.reading import read
from engine.formats.returned import ReturnedFile
from engine.formats.writing import to_bytes
from engine.names.gate import Gate
from engine.transcript import review
from engine.transcript.document import Document
from engine.transcript.features import Preset
from engine.transcript.merging.versions import text_of
from engine.transcript.model import MarksBy
from engine.transcript.suggestion import State
from tests.engine.formats.returned.reviewer import Reviewer
from tests.engine.restore.made_up import steered
from tests.engine.restore.restoring import said

READABLE = Preset.READABLE.features
TURNS = [("Ana", "We went down to the"), ("Ben", "Mm-hmm."), ("Ana", "office at noon."), ("Ben", "Why then?")]
JOINED = "[0:00] Ana: We went down to the office at noon.\n\n[0:15] Ben: Why then?\n"


@pytest.fixture
def story():
    given = said(*(text for _, text in TURNS), marks_by=MarksBy.PERSON)
    turns = (replace(turn, begins=at * 5.0, ends=at * 5.0 + 4) for at, turn in enumerate(given.turns))
    return steered(replace(given, turns=tuple(turns)), features=READABLE)


def as_text(transcript, features=READABLE):
    return to_bytes(replace(transcript, title=None), ".txt", ExportOptions(features)).decode()


def reopened(story, path, **options):
    path.write_bytes(to_bytes(story, path.suffix, ExportOptions(READABLE, **options)))
    return read(path)


def turns_after_rejecting(transcript):
    document = Document(transcript, READABLE)
    document.apply(review.revert(document))
    return as_text(document.transcript)


@pytest.mark.parametrize("extension", [".txt", ".md", ".docx", ".xlsx", ".vtt", ".json"])
def test_an_export_has_the_story_as_one_turn(story, tmp_path, extension):
    assert as_text(reopened(story, tmp_path / f"a{extension}")) == JOINED


def test_with_the_feature_off_the_turns_stay_apart(story):
    assert as_text(story, Preset.CLEAN.features).count("\n\n") == 3


def test_json_has_one_turn_and_can_give_back_the_three(story, tmp_path):
    again = reopened(story, path := tmp_path / "a.json")
    first, _ = json.loads(path.read_bytes())["turns"]
    assert [item["feature"] for item in first["suggestions"]] == ["backchannels"]
    assert turns_after_rejecting(again) == turns_after_rejecting(story)


@pytest.mark.parametrize("layout", [Layout.TEXT, Layout.COMPACT])
def test_word_tracks_the_removal_so_that_accepting_joins_and_rejecting_parts(story, layout):
    package = OfficePackage(
        to_bytes(story, ".docx", ExportOptions(READABLE, track_changes=True, layout=layout))
    )
    accepted = ReviewedWordFile(package).version.words
    assert text_of(accepted) == "We went down to the office at noon.\nWhy then?"
    assert [word.speaker for word in accepted] == ["Ana"] * 8 + ["Ben"] * 2
    rejected = ReviewedWordFile(package, accepts=False, is_export=False).version.words
    assert [text for _, text in TURNS] == text_of(rejected).split("\n")


@pytest.mark.parametrize("layout", Layout)
@pytest.mark.parametrize("tracked", [False, True])
def test_edits_on_both_sides_of_a_removed_murmur_come_back_from_word(story, tmp_path, layout, tracked):
    project, path = Project(story, story, None, READABLE), tmp_path / "a.docx"
    Gate().export(project, path, ExportOptions(READABLE, track_changes=tracked, layout=layout))
    assert ReturnedFile(path).merged_into(project, "it").transcript.turns == story.turns
    Reviewer(path).change("down", "up").change("noon", "night").save()
    merged = replace(story, turns=ReturnedFile(path).merged_into(project, "it").transcript.turns)
    assert as_text(merged) == JOINED.replace("down", "up").replace("noon", "night")
    assert turns_after_rejecting(merged) == turns_after_rejecting(story)


@pytest.mark.parametrize("layout", [Layout.TEXT, Layout.COMPACT])
def test_a_murmur_that_the_recipient_keeps_in_word_comes_back(story, tmp_path, layout):
    project, path = Project(story, story, None, READABLE), tmp_path / "a.docx"
    Gate().export(project, path, ExportOptions(READABLE, track_changes=True, layout=layout))
    reviewer = Reviewer(path)
    for change in reviewer.document.element.body.xpath(".//w:del | .//w:ins"):
        for run in change if change.tag.endswith("del") else ():
            for text in run.xpath("w:delText"):
                text.tag = text.tag.replace("delText", "t")
            change.addprevious(run)
        change.getparent().remove(change)
    document = Document(
        replace(story, turns=ReturnedFile(reviewer.save()).merged_into(project, "it").transcript.turns),
        READABLE,
    )
    document.apply(review.decide_all(document, State.ACCEPTED))
    assert as_text(document.transcript) == turns_after_rejecting(story)
