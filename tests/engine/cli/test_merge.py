"""`stet merge`, on exports that someone has edited."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from engine.formats.options import ExportOptions
from engine.formats.projects.project import load_project, save_project
from engine.formats.reading import open_files
from engine.formats.writing import to_bytes
from engine.restore.inputs.speech import Speech
from engine.restore.pipeline import _merge_into_block
from engine.transcript import checking, review
from engine.transcript.document import Document
from engine.transcript.editing.search import Query, find_matches, replace_matches
from engine.transcript.editing.speakers import assign_turn_to_speaker
from engine.transcript.editing.turns import split_turn
from engine.transcript.features import Feature
from engine.transcript.model import Position
from engine.transcript.suggestion import State, Suggestion
from tests.engine.cli.terminal import in_process
from tests.engine.formats.returned.reviewer import Reviewer
from tests.engine.transcript.marked import exported

TALK = """WEBVTT

00:00:01.000 --> 00:00:04.000
<v Ines Varga>Where did you grow up, Tomas?

00:00:05.000 --> 00:00:12.000
<v Tomas Brandt>On a farm near the coast. We kept sheep and a few goats.

00:00:13.000 --> 00:00:15.000
<v Ines Varga>And when did you leave?

00:00:16.000 --> 00:00:21.000
<v Tomas Brandt>In the spring, once Ines Varga had sold the boat.
"""
AUTHORS = {True: "Dana Roy", False: "Unknown (saved by Dana Roy)"}
"""Who is credited with a tracked edit, and with an untracked one."""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "talk.vtt").write_text(TALK)
    (tmp_path / "names.txt").write_text("Ines Varga, P1\nTomas Brandt, P2\n")
    save_project(open_files([tmp_path / "talk.vtt"]), tmp_path / "talk.stet")
    return tmp_path


def sent(folder, *options, has_record=True, **reviewer):
    assert in_process(folder, "convert", "talk.stet", "-o", "sent.docx", *options).returncode == 0
    if not has_record:
        with zipfile.ZipFile(folder / "sent.docx") as old:
            parts = {name: old.read(name) for name in old.namelist()}
        with zipfile.ZipFile(folder / "sent.docx", "w") as new:
            for name, data in (parts | {"customXml/item1.xml": b"<other/>"}).items():
                new.writestr(name, data)
    return Reviewer(folder / "sent.docx", **reviewer)


def merged(folder, reviewer, *options):
    done = in_process(folder, "merge", "talk.stet", reviewer.save(), *options)
    assert done.returncode == 0, done.stderr
    project = load_project(folder / "talk.stet")[0]
    return Document(project.transcript, project.features)


def edits(document):
    found = (item for _, _, block in document.blocks() for item in block.suggestions if item.author)
    return [(item.original, item.proposed, item.author) for item in found]


def change_project(folder, make_change):
    project = load_project(folder / "talk.stet")[0]
    document = Document(project.transcript, project.features)
    document.apply(make_change(document))
    save_project(replace(project, transcript=document.transcript), folder / "talk.stet")


def retype(folder, old, new):
    change_project(folder, lambda it: replace_matches(it, list(find_matches(it, Query(old))), new))


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("tracks", [True, False])
@pytest.mark.parametrize("layout", ["text", "table", "compact"])
def test_edits_and_comments_come_back_with_their_author_and_my_later_work_stays(
    folder, layout, tracks, has_record
):
    reviewer = sent(folder, "--layout", layout, "--turn-numbers", tracks=tracks, has_record=has_record)
    reviewer.change("sheep", "cows").change("a few ", "").comment("the boat", "Which one?")
    retype(folder, "spring", "autumn")
    before = load_project(folder / "talk.stet")[0].transcript
    document = merged(folder, reviewer)
    assert edits(document) == [("sheep", "cows", AUTHORS[tracks]), ("a few ", "", AUTHORS[tracks])]
    last = document.block(3, 0)
    assert [(last.text[it.start : it.end], it.text, it.author) for it in last.comments] == [
        ("the boat", "Which one?", "Dana Roy")
    ]
    assert [(it.speaker, it.begins, it.text) for it in document.turns] == [
        (it.speaker, it.begins, it.text) for it in before.turns
    ]
    assert merged(folder, reviewer).transcript == document.transcript
    change_project(folder, review.revert)
    assert not merged(folder, reviewer).tally.any_pending


@pytest.mark.parametrize("has_record", [True, False])
def test_words_that_we_both_changed_are_a_check_that_offers_theirs(folder, has_record):
    reviewer = sent(folder, has_record=has_record).change("sheep", "cows")
    retype(folder, "sheep", "pigs")
    document = merged(folder, reviewer)
    assert "kept pigs and" in exported(document) and not edits(document)
    stop = checking.next_check_stop(document, None, checking.Order.READING, 0.4)
    document.apply(checking.choose_alternative(document, stop))
    assert "kept cows and" in exported(document) and edits(document) == [("pigs", "cows", "Dana Roy")]
    assert not document.tally.checks


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("tracks", [True, False])
def test_pseudonyms_are_no_edit_and_turn_back_into_names(folder, tracks, has_record):
    reviewer = sent(folder, "--pseudonyms", "names.txt", tracks=tracks, has_record=has_record)
    reviewer.change("P1 had", "P1, I think, had").change("We kept", "P1 kept").comment("farm", "Ask P1.")
    document = merged(folder, reviewer, *(() if has_record else ("--pseudonyms", "names.txt")))
    assert [proposed for _, proposed, _ in edits(document)] == ["Ines Varga", "Varga, I think,"]
    assert [turn.speaker for turn in document.turns] == ["Ines Varga", "Tomas Brandt"] * 2
    assert document.block(1, 0).comments[0].text == "Ask Ines Varga."
    again = in_process(
        folder, "convert", "talk.stet", "--to", "json", "--pseudonyms", "names.txt"
    ).stdout.decode()
    assert "P1 kept" in again and "once P1, I think, had" in again
    assert "Ines" not in again and "Dana" not in again


def test_a_merge_into_an_export_keeps_the_pseudonyms_that_it_is_given(folder):
    returned = sent(folder, "--pseudonyms", "names.txt").change("We kept", "P1 kept").save()
    done = in_process(folder, "merge", "talk.stet", str(returned), "--pseudonyms", "names.txt", "--to", "txt")
    assert b"P1 kept" in done.stdout
    assert b"Ines" not in done.stdout and b"Tomas" not in done.stdout


def test_a_passage_that_the_reviewer_deletes_cannot_be_read_from_the_file(folder):
    with zipfile.ZipFile(sent(folder, tracks=False).change("sheep", "").save()) as package:
        assert not any(b"sheep" in package.read(name) for name in package.namelist())


@pytest.mark.parametrize("tracks", [True, False])
def test_speakers_and_whole_turns_come_back(folder, tracks):
    reviewer = sent(folder, "--no-times", tracks=tracks)
    headings, speech = reviewer.paragraphs("Speaker"), reviewer.paragraphs()
    reviewer.replace(headings[0], 0, len("Ines Varga"), "Mo")
    reviewer.delete_paragraph(headings[2])
    reviewer.delete_paragraph(speech[2])
    reviewer.add_paragraph(reviewer.add_paragraph(speech[3], "Speaker", "Ines Varga"), "Speech", "Thank you.")
    document = merged(folder, reviewer)
    assert [turn.speaker for turn in document.turns][::4] == ["Mo", "Ines Varga"]
    assert edits(document) == [
        ("And when did you leave?", "", AUTHORS[tracks]),
        ("", "Thank you.", AUTHORS[tracks]),
    ]
    assert "leave" not in to_bytes(document.transcript, ".txt").decode()
    document.apply(review.decide_all(document, State.REJECTED))
    assert document.turns[0].speaker == "Ines Varga"
    assert to_bytes(document.transcript, ".txt", ExportOptions(times=False)).decode().endswith("the boat.\n")


def test_a_speaker_whom_we_both_changed_stays_mine_with_a_check(folder):
    reviewer = sent(folder).change("Ines Varga", "Mo", "Speaker")
    change_project(folder, lambda document: assign_turn_to_speaker(document, 0, "Kim"))
    turn = merged(folder, reviewer).turns[0]
    assert turn.speaker == "Kim" and turn.blocks[0].checks
    assert turn.blocks[0].comments[0].text == "Changed the speaker to Mo."


def test_the_json_has_the_edit_with_its_author_whatever_the_preset(folder):
    sent(folder).change("sheep", "cows").save()
    assert in_process(folder, "merge", "talk.stet", "sent.docx", "-o", "merged.json").returncode == 0
    turn = json.loads((folder / "merged.json").read_text())["turns"][1]
    assert "kept cows and" in turn["text"]
    assert [(it["feature"], it["author"], it["state"]) for it in turn["suggestions"]] == [
        ("edits", "Dana Roy", "pending")
    ]
    assert edits(Document(open_files([folder / "merged.json"]).transcript, ())) == [
        ("sheep", "cows", "Dana Roy")
    ]
    assert not edits(Document(load_project(folder / "talk.stet")[0].transcript))


def test_restore_neither_drops_an_edit_nor_suggests_a_removal_over_it(folder):
    document = merged(folder, sent(folder).change("sheep", "cows"))
    speech, start = Speech(document.transcript), document.block(1, 0).text.index("kept")
    removal = Suggestion(Feature.CRUTCHES, start, "kept sheep ", "", 0.9)
    assert _merge_into_block(speech, speech.blocks[1], [removal], []) == document.block(1, 0)


@pytest.mark.parametrize("has_record", [True, False])
def test_a_file_of_another_transcript_is_refused_by_name(folder, has_record):
    sent(folder, has_record=has_record).save()
    (folder / "other.txt").write_text("Ines Varga: Where did you go to school?\nBo: In town, by bus.\n")
    save_project(open_files([folder / "other.txt"]), folder / "other.stet")
    before = (folder / "other.stet").read_bytes()
    done = in_process(folder, "merge", "other.stet", "sent.docx")
    assert (done.returncode, before) == (2, (folder / "other.stet").read_bytes())
    assert done.stderr == b"stet: sent.docx: it is not an export of other.stet, so nothing was merged\n"


def test_another_interview_with_the_same_questions_is_refused(folder):
    questions = (
        "Thank you for coming. Do you agree to this conversation being recorded for our study?",
        "Have you been given a diagnosis of any kind in the last twelve months?",
        "How would you rate the care that you were given at the clinic?",
    )
    for name, answers in {"Eva": ("Yes.", "Asthma.", "Good."), "Tom": ("Yes.", "No.", "Poor.")}.items():
        lines = (f"Nurse: {asked}\n{name}: {said}\n" for asked, said in zip(questions, answers, strict=True))
        (folder / f"{name}.txt").write_text("".join(lines))
    assert in_process(folder, "convert", "Eva.txt", "-o", "Eva.docx").returncode == 0
    assert in_process(folder, "convert", "Tom.txt", "-o", "Tom.stet").returncode == 0
    done = in_process(folder, "merge", "Tom.stet", "Eva.docx")
    assert (done.returncode, b"it is not an export of Tom.stet" in done.stderr) == (2, True)


@pytest.mark.parametrize("typed", ["", "Agreed."])
def test_a_file_without_a_record_is_merged_though_all_of_a_minor_speakers_words_have_changed(folder, typed):
    talk = "Ann: Is item {0} in the budget?\nBo: Item {0} is in it.\n"
    lines = [*map(talk.format, range(3)), "Cy: Mhm.\n", *map(talk.format, range(3, 6)), "Cy: Yeah.\n"]
    (folder / "talk.txt").write_text("".join(lines))
    (folder / "talk.stet").unlink()
    save_project(open_files([folder / "talk.txt"]), folder / "talk.stet")
    reviewer = sent(folder, has_record=False, tracks=False).change("Mhm.", typed).change("Yeah.", typed)
    assert [edit[:2] for edit in edits(merged(folder, reviewer))] == [("Mhm.", typed), ("Yeah.", typed)]


def test_splitting_a_turn_among_deleted_words_keeps_them_deleted(folder):
    document = merged(folder, sent(folder).change("near the coast. ", ""))
    document.apply(split_turn(document, Position(1, 0, len("On a farm near"))))
    assert "On a farm |We kept" in exported(document)


def test_a_file_with_the_first_version_of_the_record_is_merged_by_it(folder):
    stored = Path(__file__).parents[1] / "formats" / "fixtures" / "returned-version-1.docx"
    retype(folder, "spring", "autumn")
    # Only the record can tell that both changed this word.
    assert b"1 check where you both" in in_process(folder, "merge", "talk.stet", stored).stderr


def test_an_untracked_edit_is_not_credited_to_whoever_left_a_comment(folder):
    reviewer = sent(folder, tracks=False).change("sheep", "cows").comment("boat", "Which one?")
    reviewer.name = ""
    assert edits(merged(folder, reviewer)) == [("sheep", "cows", "Unknown author")]


@pytest.mark.parametrize("has_record", [True, False])
def test_a_changed_title_comes_back_and_can_be_rejected(folder, has_record):
    reviewer = sent(folder, "--title", "First talk", has_record=has_record).change("First", "Last", "Title")
    assert b"1 new title" in in_process(folder, "merge", "talk.stet", reviewer.save()).stderr
    document = merged(folder, reviewer)
    assert document.transcript.title == "Last talk"
    document.apply(review.revert(document))
    assert document.transcript == open_files([folder / "talk.vtt"]).transcript


@pytest.mark.parametrize("pseudonyms", [(), ("--pseudonyms", "names.txt")])
def test_word_output_has_the_colleagues_wording_where_we_both_changed_the_same_words(folder, pseudonyms):
    reviewer = sent(folder).change("sheep", "cows for Ines Varga")
    retype(folder, "sheep", "pigs")
    merged(folder, reviewer)
    (comment,) = sent(folder, *pseudonyms).document.comments
    name, author = ("P1", "Reviewer") if pseudonyms else ("Ines Varga", "Dana Roy")
    assert (comment.text, comment.author) == (f"Changed this to “cows for {name}”", author)


def test_only_the_words_that_change_are_highlighted_and_tracked(folder):
    document = merged(
        folder, sent(folder).change("the coast", "the north coast").change(" and a few goats.", "")
    )
    view = document.view(1, 0)
    assert view.text.startswith("On a farm near the north coast. We")
    assert [view.text[slice(*span.highlighted)] for span in view.spans] == ["north ", " and a few goats."]
    body = sent(folder, "--track-changes").document.element
    assert (body.xpath("//w:ins//w:t/text()"), body.xpath("//w:delText/text()")) == (
        ["north "],
        [" and a few goats."],
    )


def test_a_speaker_renamed_throughout_is_one_check(folder):
    document = merged(
        folder, sent(folder).change("Ines Varga", "Mo", "Speaker").change("Ines Varga", "Mo", "Speaker")
    )
    assert [turn.speaker for turn in document.turns][::2] == ["Mo", "Mo"] and document.tally.checks == 1
    stop = checking.next_check_stop(document, None, checking.Order.READING, 0.4)
    document.apply(checking.choose_alternative(document, stop))
    assert document.transcript == open_files([folder / "talk.vtt"]).transcript


def test_rejecting_all_keeps_a_speaker_whom_i_chose_after_the_merge(folder):
    document = merged(folder, sent(folder).change("Ines Varga", "Mo", "Speaker"))
    document.apply(assign_turn_to_speaker(document, 0, "Kim"))
    document.apply(review.decide_all(document, State.REJECTED))
    assert document.turns[0].speaker == "Kim"


def test_a_pseudonymised_project_has_no_old_speaker_in_a_revision(folder):
    merged(folder, sent(folder).change("Ines Varga", "Mo", "Speaker"))
    in_process(folder, "convert", "talk.stet", "-o", "out.stet", "--pseudonyms", "names.txt")
    assert "Ines" not in (folder / "out.stet").read_text()
