import os

import docx
import pytest

from engine.formats.projects.project import Project, load_project, save_project
from engine.transcript.features import ALL_FEATURES, Feature
from tests.engine.cli.terminal import CUES, refused_without_torch, stet
from tests.engine.formats.examples import INTERVIEW, pandoc, said


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.srt").write_text(CUES)
    (tmp_path / "b.txt").write_text("Ines: hello Tom\nTom: hello Ines\n")
    (tmp_path / "names.txt").write_text("Ines, P1\n")
    (tmp_path / "bad.txt").write_bytes(bytes(range(256)))
    return tmp_path


def test_subtitles_replace_an_older_output_without_torch(folder):
    (folder / "out.VTT").write_text("older")
    done = stet(folder, "convert", "a.srt", "-o", "out.VTT", PYTHONPROFILEIMPORTTIME="1")
    assert (done.returncode, b" torch\n" in done.stderr) == (0, False)
    assert "00:00:03.500 --> 00:00:06.000\nlondon last week" in (folder / "out.VTT").read_text()


def test_a_pipe_carries_utf8_in_any_locale(tmp_path):
    text = "a café in 東京 🙂\n".encode()
    done = stet(tmp_path, "convert", "-", piped=text, LC_ALL="C", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stdout, done.stderr) == (0, text, b"")


def test_a_closed_pipe_ends_quietly(folder):
    reading, writing = os.pipe()
    os.close(reading)
    done = stet(folder, "convert", "b.txt", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_word_options_and_pseudonyms_reach_the_file(folder):
    options = "--layout table --no-times --turn-numbers --pseudonyms names.txt --title Ines"
    assert stet(folder, "convert", "b.txt", "-o", "out.docx", *options.split()).returncode == 0
    document = docx.Document(folder / "out.docx")
    assert document.paragraphs[0].text == "P1"
    assert [cell.text for cell in document.tables[0].rows[2].cells] == ["2", "Tom", "hello P1"]


@pytest.mark.parametrize(
    ("flag", "rejected"), [("--track-changes", "it rained"), ("--track-checks", "It rained.")]
)
def test_either_tracking_flag_tracks_by_itself(tmp_path, flag, rejected):
    transcript = said("{i>I}t {um >}rained{>.}")
    save_project(Project(transcript, transcript, features=ALL_FEATURES), tmp_path / "a.stet")
    assert stet(tmp_path, "convert", "a.stet", "-o", "a.docx", flag).returncode == 0
    assert pandoc((tmp_path / "a.docx").read_bytes(), "--track-changes=reject") == [
        rejected.replace(" ", " um ")
    ]


def test_the_flags_for_subtitles_shape_them_and_are_noted_elsewhere(folder):
    (folder / "c.txt").write_text(
        "[0:01] Ines: we rowed out to the island\n\n[0:05] Tom: and then back again\n"
    )
    flags = "--no-speakers", "--line-length", "20"
    assert stet(folder, "convert", "c.txt", "-o", "c.srt", *flags).stderr == b""
    assert (folder / "c.srt").read_text().splitlines()[2:4] == ["we rowed", "out to the island"]
    assert b"shape only subtitles" in stet(folder, "convert", "c.txt", "-o", "c.md", *flags).stderr
    assert b"from 16 to 200" in stet(folder, "convert", "c.txt", "-o", "c.srt", "--line-length", "2").stderr


def test_a_batch_goes_on_past_a_bad_file_and_ends_with_status_2(folder):
    done = stet(folder, "convert", "a.srt", "bad.txt", "b.txt", "-o", "out", "--to", "docx")
    assert done.returncode == 2
    assert [b"bad.txt" in line for line in done.stderr.splitlines()] == [False, True, False]
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["a.docx", "b.docx"]


def test_a_project_keeps_its_toggles_and_recording(tmp_path):
    project = Project(INTERVIEW, INTERVIEW, tmp_path / "call.mp3", ALL_FEATURES - {Feature.DISFLUENCIES})
    save_project(project, tmp_path / "a.stet")
    assert stet(tmp_path, "convert", "a.stet", "-o", "copies/", "--to", "stet").returncode == 0
    assert load_project(tmp_path / "copies" / "a.stet")[0] == project
    assert (
        b"Tom: um In spring."
        in stet(tmp_path, "convert", "-", piped=(tmp_path / "a.stet").read_bytes()).stdout
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("bad.txt -o b.txt", "bad.txt"),
        ("b.txt -o ./b.txt", "never overwrites"),
        ("b.txt -o . --to txt", "never overwrites"),
        ("b.txt -o names.txt --pseudonyms names.txt", "never overwrites"),
        ("b.txt -o out.srt", "subtitles need times"),
        ("a.srt b.txt -o out.docx", "several inputs need a folder"),
        ("a.srt -o out.docx --to md", "different formats"),
        ("a.srt -o nowhere/out.docx", "folder does not exist"),
    ],
)
def test_a_fault_is_one_line_and_replaces_nothing(folder, arguments, cause):
    assert cause in refused_without_torch(folder, "convert", *arguments.split())


@pytest.mark.skipif(os.name == "nt", reason="Wine resolves no path of more than 260 characters")
def test_a_stem_that_is_too_long_for_its_new_extension_is_cut(tmp_path):
    (source := tmp_path / f"{'a' * 251}.txt").write_text("We left.")
    (folder := tmp_path / "out").mkdir()
    assert stet(tmp_path, "convert", source, "-o", folder, "--to", "docx").returncode == 0
    assert [path.suffix for path in folder.iterdir()] == [".docx"]
