import json
import re

import pytest

from engine.formats.projects.project import load_project
from tests.engine.cli.terminal import CUES, in_process, refused_without_torch, stet
from tests.engine.formats.examples import pandoc

SPEECH = "we went to london last week it rained all day did you go there too"


def words(text):
    return re.findall(r"\w+", text.lower())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.txt").write_text(SPEECH)
    (tmp_path / "b.srt").write_text(CUES)
    return tmp_path


def test_piped_text_comes_back_restored_and_with_nothing_else(tmp_path):
    done = stet(tmp_path, "restore", "-", "--device", "cpu", piped=f"{SPEECH}\n".encode())
    text = done.stdout.decode()
    assert (done.returncode, words(text)) == (0, SPEECH.split())
    assert text.startswith("We went") and text.endswith((".\n", "?\n"))


def test_a_warning_names_its_file(folder):
    (folder / "c.txt").write_text("vi pratade länge om den nya bron i går och ingen visste varför", "utf-8")
    done = in_process(folder, "restore", "a.txt", "c.txt", "-o", "out")
    assert re.findall(r"(\S+) The text in Swedish was left as it is", done.stderr.decode()) == ["c.txt:"]


def test_tracked_changes_can_all_be_rejected_in_word(folder):
    assert in_process(folder, "restore", "a.txt", "-o", "a.docx", "--track-changes").returncode == 0
    data = (folder / "a.docx").read_bytes()
    assert pandoc(data, "--track-changes=reject") == [SPEECH]
    assert pandoc(data, "--track-changes=accept")[0].startswith("We went")


def test_a_batch_keeps_to_the_features_and_glossary_and_passes_over_a_bad_file(folder):
    (folder / "terms.txt").write_text("LonDon\n")
    options = "-o out --to json --features capitals --glossary terms.txt"
    done = in_process(folder, "restore", "gone.txt", "a.txt", "b.srt", *options.split())
    assert done.returncode == 2
    for name in ("a.json", "b.json"):
        (turn,) = json.loads((folder / "out" / name).read_bytes())["turns"]
        assert {item["feature"] for item in turn["suggestions"]} == {"capitals"}
        assert "LonDon" in turn["text"]


def test_a_project_holds_the_source_and_the_suggestions_that_are_sure_enough(folder):
    assert in_process(folder, "restore", "a.txt", "-o", "a.stet", "--min-confidence", "0.6").returncode == 0
    project, _ = load_project(folder / "a.stet")
    assert project.source.turns[0].text == project.transcript.turns[0].text == SPEECH
    assert min(item.confidence for item in project.transcript.turns[0].blocks[0].suggestions) >= 0.6


def test_an_unknown_engine_ends_a_batch_with_one_line(folder):
    done = in_process(folder, "restore", "a.txt", "b.srt", "-o", "out", "--engine", "oracle")
    (line,) = done.stderr.splitlines()
    assert (done.returncode, b"oracle" in line) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.txt", "gone.txt"),
        ("a.txt -o out.pdf", "not a format"),
        ("a.txt -o out.vtt", "subtitles need times"),
        ("a.txt --features commas,colons", "no feature called colons"),
        ("a.txt --min-confidence 90", "from 0 to 1"),
        ("a.txt --glossary gone.txt", "gone.txt"),
        ("a.txt --audio gone.mp3", "gone.mp3"),
        ("a.txt b.srt --audio call.mp3", "one transcript"),
    ],
)
def test_a_fault_is_found_before_the_model_loads(folder, arguments, cause):
    assert cause in refused_without_torch(folder, "restore", *arguments.split())


def test_a_preset_and_replacements_give_a_readable_transcript(tmp_path):
    (tmp_path / "mine.txt").write_text("gonna = going to\n")
    said = b"Um, we're gonna need twenty five chairs."
    (tmp_path / "talk.txt").write_bytes(said)
    done = in_process(tmp_path, "restore", "talk.txt", "--preset", "readable", "--replacements", "mine.txt")
    assert done.stdout == b"We're going to need 25 chairs.\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--preset clean --features commas", "give one of them"),
        ("--features commas --replacements talk.txt", "needs the feature words"),
        ("--replacements talk.txt", "talk.txt: line 1 should have"),
    ],
)
def test_a_wrong_choice_of_features_or_replacements_is_refused_at_once(tmp_path, options, cause):
    (tmp_path / "talk.txt").write_text("we left")
    assert cause in refused_without_torch(tmp_path, "restore", "talk.txt", *options.split())
