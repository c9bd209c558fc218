"""Closing asks nothing after an export only if the export holds all the work."""

import pytest

from engine.names.lists import read_named_pseudonyms
from engine.transcript.blocks import make_turn
from engine.transcript.model import TimedWord, Transcript
from tests.editor.files.desk import call_in, edited, in_turn, pressing
from tests.engine.transcript import marked


def question_on_closing(user):
    seen = []
    in_turn(user, pressing("Cancel", seen))
    return None if user.window.close() else seen[0]


def comment(user):
    user.reply("ask her again")
    user.press("Ctrl+M")


def add_speaker(user):
    user.reply("Noor")
    user.press("Shift+F2")


def time_words(user):
    user.open_transcript(
        Transcript((make_turn("yes", "Tom", 1, 2, [TimedWord(0, 3, 1, 2)]),)), is_saved=False
    )


def review_half(user):
    user.open_transcript(marked.transcript("well{>,} it rained{>.}"), is_saved=False)
    user.press("F8", "Return")


@pytest.mark.parametrize(
    ("work", "extensions", "lacking"),
    [
        (comment, [".txt"], "the comments"),
        (comment, [".docx", ".txt"], None),
        (time_words, [".docx"], "the time of each word"),
        (time_words, [".json"], None),
        (review_half, [".md"], "your place in the review"),
        (add_speaker, [".docx"], "the speakers who have no turn yet"),
        (lambda user: user.press("Return"), [".srt"], "the paragraphs"),
    ],
)
def test_closing_names_what_the_exports_lack(user, tmp_path, work, extensions, lacking):
    edited(user, call_in(tmp_path))
    work(user)
    for extension in extensions:
        user.export(tmp_path / f"out{extension}")
    question = question_on_closing(user)
    assert f"you lose {lacking}." in question if lacking else question is None


def test_an_export_with_pseudonyms_leaves_the_question_and_the_recovery_copy(user, tmp_path, home):
    edited(user, call_in(tmp_path))
    (tmp_path / "names.csv").write_text("Tom,P1\n")
    user.window.files.autosave.flush()
    user.export(tmp_path / "out.docx", pseudonyms=read_named_pseudonyms(tmp_path / "names.csv").entries)
    assert "you lose the real names." in question_on_closing(user)
    assert any(b"so where" in path.read_bytes() for path in (home / "recovery").rglob("*") if path.is_file())


def test_exporting_from_the_question_asks_again_if_some_work_is_left_out(user, tmp_path):
    edited(user, call_in(tmp_path))
    add_speaker(user)
    seen = []
    in_turn(user, pressing("Export…"), pressing("Export"), pressing("Cancel", seen))
    assert not user.window.close()
    assert "you lose" in seen[0] and (tmp_path / "call.docx").exists()
