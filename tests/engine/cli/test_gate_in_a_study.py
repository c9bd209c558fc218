"""Whatever the terminal writes of a study passes that study's gate."""

import json

import docx
import pytest

from engine.study.settings import HIDES_NAMES
from tests.engine.cli.terminal import refused_without_torch, stet
from tests.engine.study.folders import put, saved, study_in
from tests.links import symlink

TALK = "Ilse Brandt: We moved to Glasgow.\n\nInterviewer: When?\n"


@pytest.fixture
def study(tmp_path, home):
    study = study_in(tmp_path / "study")
    put(study, "a/b/c/d/e/Ilse Brandt.txt", TALK)
    study.lists.pseudonyms.write_text("Ilse Brandt = P1\n")
    (study.data_folder / "settings.json").write_text(json.dumps({"version": 1, "export.pseudonyms": True}))
    study.exports.mkdir()
    return study


DEEP = "a/b/c/d/e/Ilse Brandt.txt"


def test_undecided_names_hold_an_export_back_until_it_is_wanted_anyway(study):
    for output in ((), ("-o", "Exports/")):
        message = refused_without_torch(study.folder, "convert", DEEP, *output)
        assert "undecided: Glasgow" in message and "--export-anyway" in message
    done = stet(study.folder, "convert", DEEP, "-o", "Exports/", "--to", "docx", "--export-anyway")
    assert (done.returncode, b"undecided: Glasgow" in done.stderr) == (0, True)
    written = docx.Document(study.exports / "P1.docx")
    assert [paragraph.text for paragraph in written.paragraphs[:2]] == ["P1", "P1"]


def test_a_list_on_the_command_line_adds_to_the_studys(study, tmp_path):
    (tmp_path / "more.txt").write_text("Glasgow = Northtown\nIlse Brandt = Ilse Brandt\n")
    done = stet(study.folder, "convert", DEEP, "--pseudonyms", "../more.txt")
    assert done.stdout.startswith(b"P1: We moved to Northtown.")


def test_what_is_written_among_the_exports_passes_the_gate_wherever_it_came_from(study):
    done = stet(study.folder, "convert", "-", "-o", "Exports/a.txt", piped=b"We met Ilse Brandt.")
    assert (study.exports / "a.txt").read_text() == "We met P1.\n", done.stderr


@pytest.mark.parametrize(
    ("file", "content"), [("settings.json", "{"), ("pseudonyms - REAL NAMES.txt", "Ilse Brandt")]
)
def test_nothing_leaves_while_the_settings_or_the_list_cant_be_read(study, file, content):
    (study.data_folder / file).write_text(content)
    assert file in refused_without_torch(study.folder, "convert", DEEP, "--export-anyway")
    assert file in refused_without_torch(study.folder, "transcribe", "talk.wav")


def test_a_listed_name_is_refused_as_the_outputs_name(study):
    message = refused_without_torch(study.folder, "restore", DEEP, "-o", "../brandt.txt")
    assert "“brandt” in the file's name" in message


@pytest.mark.parametrize("folder", ["exports", "link"])
def test_the_key_is_kept_out_of_the_exports_by_any_spelling(study, folder):
    if folder == "link":
        symlink(study.folder / "link", study.exports)
    assert "real names" in refused_without_torch(study.folder, "names", DEEP, "--key", f"{folder}/key.csv")


def test_processing_says_which_names_are_undecided_and_that_the_list_has_a_conflicted_copy(tmp_path, home):
    study = study_in(tmp_path / "study", talk_txt=TALK)
    for name in ("ana.vtt", "ben.txt"):
        (study.folder / name).unlink()
    saved(study, "talk", is_restored=True)
    study.settings[HIDES_NAMES] = True
    put(study, "Stet study/pseudonyms - REAL NAMES (Kim's conflicted copy).txt", "Ilse Brandt = P1\n")
    said = stet(study.folder, "process", ".").stderr.decode()
    assert "conflicted copy" in said and "1 possible name is undecided: Glasgow;" in said
